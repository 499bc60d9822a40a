((call_expression) @finding
 (#link? @finding name @name identifier)
 (#match? @name "^({functions})$")
 ; `std::max` and `numeric_limits<T>::max` are plain templates.
 (#not-match? @finding "^\\(?(::)?((cuda|std|thrust|cub)::[^(]*|[^(]*>::)\\b(min|max)\\b")
 (#is? @finding library-call)
 (#is? @finding emitted)
 ; Asked again, as only an instance shows whether a template calls the project's own overload.
 (#is? @finding library-call))

; The front end drops an `assert` only if its condition is both constant and true.
((call_expression function: (identifier) @name arguments: (argument_list . (_) @condition)) @finding
 (#eq? @name "assert")
 (#is? @finding library-call)
 (#is? @finding emitted)
 (#not-is? @condition constant))

((call_expression function: (identifier) @name arguments: (argument_list . (_) @condition)) @finding
 (#eq? @name "assert")
 (#is? @finding library-call)
 (#is? @finding emitted)
 (#not-measure? @condition value "!=" 0))
