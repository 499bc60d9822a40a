((function_definition) @kernel
 (#is? @kernel kernel)
 (#link? @kernel ambiguous-using @finding)
 (#is? @kernel emitted)
 (#link? @kernel name @name))
