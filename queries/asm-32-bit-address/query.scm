((gnu_asm_expression) @finding
 (#ptx? @finding "^(ld|st|atom|red|prefetch|mbarrier)\\.\\S* [^\\[]*\\[ ?%\\d+:r\\b")
 (#not-ptx? @finding "^\\S*\\.(shared|local|const|param|async|bulk)\\b")
 (#is? @finding emitted))
