((gnu_asm_expression) @asm @finding
 (#set! name "asm")
 (#ptx? @asm "{instructions}")
 (#is? @finding emitted))

((call_expression function: (_) @name) @finding
 (#set! name "intrinsic")
 (#match? @name "^(::)?cuda(GridDependencySynchronize|TriggerProgrammaticLaunchCompletion)$")
 (#is? @finding library-call)
 (#is? @finding emitted))

((call_expression function: (qualified_identifier) @wrapper) @finding
 (#set! name "wrapper")
 (#match? @wrapper "^((::)?cuda::)?ptx::({wrappers})")
 (#is? @finding library-call)
 (#is? @finding emitted))
