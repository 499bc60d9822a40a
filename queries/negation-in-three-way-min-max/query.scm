([(call_expression) (conditional_expression) (if_statement)] @finding
 (#set! name "mirror")
 (#is? @finding emitted)
 (#link? @finding dropped-mirror @pair))

([(call_expression) (conditional_expression) (if_statement)] @finding
 (#set! name "other")
 (#is? @finding emitted)
 (#link? @finding dropped-negation @value))
