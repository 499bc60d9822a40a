((call_expression) @finding
 (#link? @finding function @kernel)
 (#is? @kernel kernel)
 (#link? @finding name @name)
 (#link? @kernel name @bounded)
 (#is? @finding emitted)
 (#measure? @finding callee-registers ">" 0)
 (#link? @finding function @instance)
 (#measure? @instance register-limit ">" 0))
