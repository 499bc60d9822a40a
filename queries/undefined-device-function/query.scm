([(function_definition) (lambda_expression)] @function
 (#is? @function emitted)
 (#link? @function undefined-call @finding))

((function_definition) @function
 (#is-not? @function device-code)
 (#is? @function instantiated)
 (#link? @function undefined-for-library @finding))
