((lambda_expression) @lambda
 (#set! name "automatic")
 (#is? @lambda generic)
 (#link? @lambda parameter @finding)
 (#link? @finding array-bound @constant)
 (#link? @constant declaration @declaration declaration)
 (#link? @declaration function)
 (#is-not? @declaration static)
 (#is? @constant dependent))

((lambda_expression) @lambda
 (#set! name "static")
 (#is? @lambda generic)
 (#link? @lambda parameter @finding)
 (#link? @finding array-bound @constant)
 (#link? @constant declaration @declaration declaration)
 (#link? @declaration function)
 (#is? @declaration static)
 (#is? @constant dependent))
