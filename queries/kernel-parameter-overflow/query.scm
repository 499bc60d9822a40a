((function_definition) @kernel
 (#set! name "unpadded")
 (#is? @kernel kernel)
 (#is? @kernel may-pass-much)
 (#is? @kernel emitted)
 (#measure? @kernel parameter-bytes ">" "{limit}")
 (#link? @kernel name @finding))

((function_definition) @kernel
 (#set! name "padded")
 (#is? @kernel kernel)
 (#is? @kernel may-pass-much)
 (#is? @kernel emitted)
 (#measure? @kernel padded-parameter-bytes ">" "{limit}")
 (#link? @kernel name @finding))

; The library copies a functor into the parameters of its own kernel.
((call_expression function: (qualified_identifier) @finding) @call
 (#set! name "functor")
 (#match? @finding "^(::)?(\\w+::)?(thrust|cub)::")
 (#is? @call may-pass-much)
 (#is-not? @call device-code)
 (#is? @call instantiated)
 (#measure? @call functor-bytes ">" "{limit}"))
