((function_definition) @kernel
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#is? @kernel may-share-much)
 (#measure? @kernel shared-bytes ">" "{limit}")
 (#link? @kernel name @name)
 (#link? @kernel largest-shared @finding))
