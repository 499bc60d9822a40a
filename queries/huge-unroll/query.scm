((for_statement) @finding
 (#is? @finding may-unroll-far)
 (#is? @finding emitted)
 (#is? @finding may-unroll-far)
 (#measure? @finding unrolled-accesses ">=" 4096)
 (#measure? @finding unroll-factor ">" 0))

((for_statement) @finding
 (#set! name "carries")
 (#is? @finding carry-nest)
 (#is? @finding emitted)
 (#measure? @finding unrolled-carries ">=" 4096)
 (#measure? @finding unroll-factor ">" 0))
