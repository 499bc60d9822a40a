((function_definition) @kernel
 (#set! name "unpadded")
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#measure? @kernel parameter-bytes ">" "{limit}")
 (#link? @kernel name @finding))

((function_definition) @kernel
 (#set! name "padded")
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#measure? @kernel padded-parameter-bytes ">" "{limit}")
 (#link? @kernel name @finding))
