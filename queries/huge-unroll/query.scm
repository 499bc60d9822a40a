((for_statement) @finding
 (#is? @finding may-unroll-far)
 (#is? @finding emitted)
 (#measure? @finding unrolled-accesses ">=" 4096)
 (#measure? @finding unroll-factor ">" 0))
