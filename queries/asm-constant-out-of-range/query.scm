((gnu_asm_expression) @finding @copy
 (#set! name "copy")
 (#ptx? @finding "^cp\\.async\\.c[ag]\\.")
 (#is? @finding may-have-invalid-constant)
 (#is? @finding emitted)
 (#measure? @finding invalid-copy-size ">=" 0))

((gnu_asm_expression) @finding
 (#set! name "barrier")
 (#ptx? @finding "^bar(rier)?\\.")
 (#is? @finding may-have-invalid-constant)
 (#is? @finding emitted)
 (#measure? @finding invalid-barrier ">=" 0))

((gnu_asm_expression) @finding
 (#set! name "threads")
 (#ptx? @finding "^bar(rier)?\\.")
 (#is? @finding may-have-invalid-constant)
 (#is? @finding emitted)
 (#measure? @finding invalid-thread-count ">=" 0))

((gnu_asm_expression) @finding
 (#set! name "registers")
 (#ptx? @finding "^setmaxnreg\\.")
 (#is? @finding may-have-invalid-constant)
 (#is? @finding emitted)
 (#measure? @finding invalid-register-count ">=" 0))
