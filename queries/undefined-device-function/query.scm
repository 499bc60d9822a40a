([(function_definition) (lambda_expression)] @function
 (#is? @function emitted)
 (#link? @function undefined-call @finding))
