((gnu_asm_expression) @asm @finding
 (#ptx? @asm "^(shfl|vote)\\.")
 (#not-ptx? @asm "^\\S*\\.sync\\b")
 (#is? @finding emitted))

((call_expression function: (_) @name arguments: (argument_list . (_) @predicate .)) @finding
 (#match? @name "^(::)?__(any|all|ballot)$")
 (#is? @finding library-call)
 (#is? @finding emitted))
