; `offsetof(T, m)` is parsed as `__builtin_offsetof<T>(m)`.
((call_expression function: (template_function name: (_) @name) arguments: (argument_list (subscript_expression) @member)) @finding
 (#eq? @name "__builtin_offsetof")
 (#link? @member descendant @index binary_expression)
 (#is? @index dependent)
 (#is? @index constant)
 (#not-link? @index descendant call_expression))

((call_expression function: (template_function name: (_) @name) arguments: (argument_list (field_expression) @member)) @finding
 (#set! name "member")
 (#eq? @name "__builtin_offsetof")
 (#link? @member descendant @index binary_expression)
 (#is? @index dependent)
 (#is? @index constant)
 (#not-link? @index descendant call_expression))
