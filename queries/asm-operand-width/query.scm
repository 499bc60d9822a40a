; Operands in `{ }` are parts of a value, and so are narrower.
((gnu_asm_expression) @finding
 (#ptx? @finding "^{uniform}\\.([bsuf]16|bf16) ([^{]*, )?(?<operand>%\\d+):[rfld](,|$)")
 (#is? @finding emitted))

((gnu_asm_expression) @finding
 (#ptx? @finding "^{uniform}\\.([bsuf]32|b?f16x2) ([^{]*, )?(?<operand>%\\d+):[hld](,|$)")
 (#is? @finding emitted))

((gnu_asm_expression) @finding
 (#ptx? @finding "^{uniform}\\.[bsuf]64 ([^{]*, )?(?<operand>%\\d+):[hrf](,|$)")
 (#is? @finding emitted))

; These take only 32 bits, whatever type they name.
((gnu_asm_expression) @finding
 (#ptx? @finding "^(shfl|vote|redux|bar|barrier|lop3|prmt|shf|dp4a|nanosleep)\\.\\S* ([^{]*, )?(?<operand>%\\d+):[hld](,|$)")
 (#is? @finding emitted))

; A load or a store may use a register that is wider than its type, but no narrower one.
((gnu_asm_expression) @finding
 (#ptx? @finding "^(ld|st)\\b\\S*\\.[bsuf]32 (\\[[^\\]]*\\], )?(?<operand>%\\d+):h(,|$)")
 (#is? @finding emitted))

((gnu_asm_expression) @finding
 (#ptx? @finding "^(ld|st)\\b\\S*\\.[bsuf]64 (\\[[^\\]]*\\], )?(?<operand>%\\d+):[hrf](,|$)")
 (#is? @finding emitted))
