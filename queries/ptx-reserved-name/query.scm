([(declaration) (function_definition)] @declaration
 (#link? @declaration declared-name @finding)
 (#match? @finding "^({names})$")
 (#is? @finding unmangled))
