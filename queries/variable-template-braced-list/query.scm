((template_declaration
   parameters: (template_parameter_list . (_))
   (declaration
     type: (_) @type
     declarator: [
       (init_declarator declarator: (identifier) @finding "=" @equals value: (initializer_list) @list)
       (init_declarator declarator: (identifier) @finding @direct . value: (initializer_list) @list) @whole]))
 (#is-not? @type dependent)
 (#measure? @finding surplus-entries ">" 0))
