((call_expression function: (identifier) @name arguments: (argument_list (_) @operand)) @finding @value
 (#set! name "sum")
 (#eq? @name "__vadd2")
 (#is? @finding emitted)
 (#is? @operand low-half-constant)
 (#is? @finding widened-as-short))

((call_expression function: (identifier) @name) @finding @value
 (#set! name "difference")
 (#eq? @name "__vsub2")
 (#is? @finding emitted)
 (#is? @finding widened-as-short))

((call_expression function: (identifier) @name) @finding @value
 (#set! name "negation")
 (#eq? @name "__vneg2")
 (#is? @finding emitted)
 (#is? @finding widened-as-short))
