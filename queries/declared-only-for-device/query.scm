((function_definition) @kernel
 (#is? @kernel kernel)
 (#link? @kernel name @finding)
 (#is? @finding missing-on-host)
 (#is? @kernel emitted))

((declaration) @declaration
 (#link? @declaration declared-name @finding)
 (#is? @finding registered-variable)
 (#is? @finding missing-on-host))
