((function_definition) @kernel
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#link? @kernel ambiguous-using @finding)
 (#link? @kernel name @name))
