((gnu_asm_expression) @finding
 (#match? @finding "brev.b32 %\\["))
