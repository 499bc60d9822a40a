((call_expression) @finding
 (#set! name "recursive")
 (#is? @finding device-code)
 (#is? @finding recursive-call))

((call_expression) @finding
 (#set! name "indirect")
 (#is? @finding device-code)
 (#is? @finding instantiated)
 (#is? @finding indirect-call))
