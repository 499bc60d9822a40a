((call_expression arguments: (argument_list . (_) @pointer . (_) @value .)) @finding @splittable
 (#set! name "crash")
 (#link? @finding name @name)
 (#match? @name "^atomicAdd(_block|_system)?$")
 (#is? @finding emitted)
 (#is? @finding library-call)
 (#link? @finding descendant @either)
 (#any-of? @either @pointer @value)
 (#type? @either "^float[24]\\*?$")
 (#is? @pointer cluster-pointer))

((call_expression arguments: (argument_list . (_) @pointer . (_) @value .)) @finding @splittable
 (#set! name "wrong")
 (#link? @finding name @name)
 (#match? @name "^atomicAdd(_block|_system)?$")
 (#is? @finding emitted)
 (#is? @finding library-call)
 (#link? @finding descendant @either)
 (#any-of? @either @pointer @value)
 (#type? @either "^float[24]\\*?$")
 (#is? @pointer cluster-pointer))

; Here the scalar atomics are wrong too, so they are no cure.
((call_expression arguments: (argument_list . (_) @pointer . (_) @value .)) @finding
 (#set! name "wrong-in-each-lane")
 (#link? @finding name @name)
 (#match? @name "^atomicAdd(_block|_system)?$")
 (#is? @finding emitted)
 (#is? @finding library-call)
 (#link? @finding descendant @either)
 (#any-of? @either @pointer @value)
 (#type? @either "^float[24]\\*?$")
 (#is? @pointer cluster-pointer))
