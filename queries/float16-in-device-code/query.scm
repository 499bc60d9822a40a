([(parameter_declaration) (declaration) (subscript_expression) (pointer_expression)] @finding
 (#is? @finding generated)
 (#type? @finding "^{type}\\W*$"))

((cast_expression value: (_) @operand) @finding
 (#is? @finding generated)
 (#type? @finding "^{type}\\W*$")
 (#is? @operand runtime))

((call_expression function: (_) @function arguments: (argument_list . (_) @operand .)) @finding
 (#is? @finding generated)
 (#type? @finding "^{type}\\W*$")
 (#is? @operand runtime))

; A class that holds one, or a pointer to one, is translated whole once code copies it or touches any member.
((field_expression argument: (identifier) @object) @finding
 (#is? @finding generated)
 (#link? @object declaration @source)
 (#link? @finding class @class)
 (#link? @class member @member)
 (#type? @member "^{type}\\W*$"))

([(parameter_declaration) (declaration) (field_expression)] @finding
 (#is? @finding generated)
 (#link? @finding class @class)
 (#link? @class member @member)
 (#type? @member "^{type}\\W*$"))
