; libstdc++ keeps up to 15 characters inside the string object.
((declaration declarator: (init_declarator declarator: (reference_declarator (identifier) @finding) @reference value: (_) @value)) @declaration
 (#set! name "in-function")
 (#match? @value "^(\\{\\}|((std::)?string)?[({]?\"([^\"\\\\]|\\\\.){0,15}\"[)}]?)$")
 (#type? @declaration "^string$")
 (#is? @declaration library-type)
 (#is? @declaration static)
 (#link? @declaration function)
 (#is? @declaration instantiated))

((declaration declarator: (init_declarator declarator: (reference_declarator [(identifier) (qualified_identifier)] @finding) @reference value: (_) @value)) @declaration
 (#set! name "in-namespace")
 (#match? @value "^(\\{\\}|((std::)?string)?[({]?\"([^\"\\\\]|\\\\.){0,15}\"[)}]?)$")
 (#type? @declaration "^string$")
 (#is? @declaration library-type)
 (#not-link? @declaration function)
 (#is? @finding used))

((field_declaration declarator: (reference_declarator (field_identifier) @finding) @reference default_value: (_) @value) @declaration
 (#set! name "in-namespace")
 (#match? @value "^(\\{\\}|((std::)?string)?[({]?\"([^\"\\\\]|\\\\.){0,15}\"[)}]?)$")
 (#type? @declaration "^string$")
 (#is? @declaration library-type)
 (#is? @declaration static)
 (#is? @declaration instantiated)
 (#is? @finding used))
