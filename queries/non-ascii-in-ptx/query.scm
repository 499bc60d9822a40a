((gnu_asm_expression assembly_code: (_) @template) @finding
 (#set! name "asm")
 (#match? @template "[^\\x00-\\x7f]")
 (#is? @finding emitted))

([(expression_statement (_)) (return_statement) (init_declarator) (field_initializer) (condition_clause) (function_declarator)] @quoted @finding
 (#set! name "quoted-source")
 (#is? @finding after-non-ascii)
 (#is? @finding emitted)
 (#is? @finding leaves-code))
