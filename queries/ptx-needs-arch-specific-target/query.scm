; `ptx_needs` in rule.toml picks the statements that a target rejects.
((gnu_asm_expression) @asm @finding
 (#set! name "asm")
 (#is? @finding emitted))

((call_expression function: (qualified_identifier) @wrapper) @finding
 (#set! name "wrapper")
 (#match? @wrapper "^((::)?cuda::)?ptx::({wrappers})")
 ; These two need other chips than the rest of their groups.
 (#not-match? @wrapper "_ld_red|_swizzle_atomicity")
 (#is? @finding library-call)
 (#is? @finding emitted))
