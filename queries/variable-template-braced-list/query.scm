((template_declaration
   parameters: (template_parameter_list . (_))
   (declaration
     type: (_) @type
     declarator: [
       (init_declarator declarator: (identifier) @finding "=" @equals value: (initializer_list) @list)
       (init_declarator declarator: (identifier) @finding @direct . value: (initializer_list) @list) @whole]))
 (#is-not? @type dependent)
 (#is-not? @list dependent)
 (#measure? @finding surplus-entries ">" 0))

; With entries that depend on the template's parameters, naming the type is not enough.
((template_declaration
   parameters: (template_parameter_list . (_))
   (declaration
     type: (_) @type
     declarator: [
       (init_declarator declarator: (identifier) @finding "=" @dependent-equals value: (initializer_list) @list)
       (init_declarator declarator: (identifier) @finding @dependent-direct . value: (initializer_list) @list)]))
 (#is-not? @type dependent)
 (#is? @list dependent)
 (#measure? @finding surplus-entries ">" 0))
