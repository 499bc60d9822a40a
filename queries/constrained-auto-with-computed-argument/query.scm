; A template head of the member's own, or a constructor, is safe.
((field_declaration_list [(function_definition type: (_)) @function (friend_declaration (function_definition) @function)])
 (#link? @function parameter @parameter)
 (#field? @parameter type @finding placeholder_type_specifier)
 (#field? @finding constraint @concept)
 (#is? @concept computed-arguments)
 (#is? @function instantiated))

; Outside its class, such a member has just the head of that class.
((translation_unit (template_declaration (function_definition type: (_)) @function))
 (#field? @function declarator @declarator)
 (#match? @declarator "^[^(]*>\\s*::")
 (#link? @function parameter @parameter)
 (#field? @parameter type @finding placeholder_type_specifier)
 (#field? @finding constraint @concept)
 (#is? @concept computed-arguments)
 (#is? @function instantiated))

((lambda_expression !template_parameters) @function
 (#link? @function parameter @parameter)
 (#field? @parameter type @finding placeholder_type_specifier)
 (#field? @finding constraint @concept)
 (#is? @concept computed-arguments)
 (#is? @function instantiated))
