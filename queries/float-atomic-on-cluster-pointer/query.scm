((call_expression function: (identifier) @name arguments: (argument_list . (_) @pointer)) @finding
 (#eq? @name "atomicAdd")
 (#is? @finding emitted)
 (#is? @finding library-call)
 (#type? @pointer "^float\\*$")
 (#is? @pointer cluster-pointer))
