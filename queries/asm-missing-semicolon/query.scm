((gnu_asm_expression) @finding
 (#is? @finding lacks-semicolon)
 (#is? @finding emitted))
