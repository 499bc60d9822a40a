; Only an instance shows whether a template's call is of the project's own overload.
((call_expression) @finding
 (#link? @finding name @name identifier)
 (#match? @name "^({functions})$")
 ; `std::max` and `numeric_limits<T>::max` are plain templates.
 (#not-match? @finding "^\\(?[^(]+::(min|max)\\b")
 (#is? @finding library-call)
 (#is? @finding emitted)
 (#is? @finding library-call))

; The front end drops an `assert` that it knows to hold.
((call_expression function: (identifier) @name arguments: (argument_list . (_) @condition)) @finding
 (#eq? @name "assert")
 (#is? @finding library-call)
 (#is? @finding emitted)
 (#not-measure? @condition value "!=" 0))
