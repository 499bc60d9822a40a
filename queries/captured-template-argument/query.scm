((call_expression) @call
 (#link? @call template-argument @finding identifier type_identifier)
 (#link? @finding declaration @tag)
 (#link? @call function @lambda lambda_expression)
 (#link? @lambda captured @tag)
 (#is? @finding needs-capture)
 (#not-type? @tag "^(bool|char|short|int|long|unsigned)\\b")
 (#is? @call instantiated))

((call_expression) @call
 (#link? @call template-argument @finding identifier type_identifier)
 (#link? @finding declaration @variable)
 (#link? @call function @lambda lambda_expression)
 (#link? @lambda captured @variable)
 (#is? @finding needs-capture)
 (#is? @call instantiated))
