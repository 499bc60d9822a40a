((gnu_asm_expression) @finding
 (#set! name "parameter")
 (#ptx? @finding "^st\\b\\S*{store} [^,]*, \\{? ?(?<value>%\\d+):q")
 (#is? @finding emitted)
 (#link? @value source @source)
 (#link? @source declaration @parameter parameter_declaration)
 (#link? @parameter function @function)
 (#is? @function kernel))

((gnu_asm_expression) @finding
 (#set! name "computed")
 (#ptx? @finding "^st\\b\\S*{store} [^,]*, \\{? ?(?<value>%\\d+):q")
 (#is? @finding emitted)
 (#is? @value runtime))

((gnu_asm_expression) @finding
 (#set! name "wrong")
 (#ptx? @finding "^st\\b\\S*\\.v2\\.f64 [^,]*, \\{? ?(?<value>%\\d+):q")
 (#is? @finding emitted)
 (#is? @value runtime)
 (#not-is? @value kernel-argument))
