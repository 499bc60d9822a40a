; `ptx_needs` in rule.toml picks the statements that a target rejects.
((gnu_asm_expression) @asm @finding
 (#set! name "asm")
 (#is? @finding emitted))

((call_expression function: (_) @name) @finding
 (#set! name "intrinsic")
 (#match? @name "^(::)?cuda(GridDependencySynchronize|TriggerProgrammaticLaunchCompletion)$")
 (#is? @finding library-call)
 (#is? @finding emitted))

((call_expression function: (qualified_identifier) @wrapper) @finding
 (#set! name "wrapper")
 (#match? @wrapper "^((::)?cuda::)?(ptx|device)::({wrappers})")
 (#is? @finding library-call)
 (#is? @finding emitted))
