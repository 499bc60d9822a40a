((function_definition) @kernel
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#measure? @kernel double-constants ">" 8192)
 (#link? @kernel name @finding))
