((call_expression) @finding
 (#link? @finding name @name identifier)
 (#match? @name "^({functions})$")
 ; `std::max` and `numeric_limits<T>::max` are plain templates.
 (#not-match? @finding "^\\(?[^(]+::(min|max)\\b")
 (#is? @finding library-call)
 (#is? @finding generated))
