((declaration
   type: (placeholder_type_specifier)
   declarator: (init_declarator declarator: (identifier) @finding value: [(argument_list) (initializer_list)] @initializer) @declarator)
 (#set! name "capturing")
 (#match? @declarator "^\\w+[({]")
 (#link? @initializer child @lambda lambda_expression)
 (#is-not? @finding templated)
 (#is? @lambda capturing))

((declaration
   type: (placeholder_type_specifier)
   declarator: (init_declarator declarator: (identifier) @finding value: [(argument_list) (initializer_list)] @initializer) @declarator)
 (#set! name "idle")
 (#match? @declarator "^\\w+[({]")
 (#link? @initializer child @lambda lambda_expression)
 (#is-not? @finding templated)
 (#match? @lambda "^\\[ ?[&=]")
 (#is-not? @lambda capturing))
