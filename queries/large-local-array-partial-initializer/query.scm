((declaration declarator: (init_declarator value: (initializer_list . (_)) @list) @declarator) @declaration
 (#is-not? @declaration static)
 (#link? @declaration function)
 (#link? @declaration declared-name @finding)
 (#link? @declarator descendant @finding)
 ; Asked before the instances too, so that a small array has no call followed.
 (#type? @finding "\\[\\]$")
 (#not-measure? @finding scalars "<" 32768)
 (#is? @list nonzero-constants)
 (#is? @declaration emitted)
 (#measure? @finding scalars ">=" 32768)
 (#is? @list nonzero-constants)
 (#is? @finding used))
