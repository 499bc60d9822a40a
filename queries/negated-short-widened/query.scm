((unary_expression operator: "-") @finding @value
 (#set! name "widened")
 (#is? @finding emitted)
 (#is? @finding negated-short))
