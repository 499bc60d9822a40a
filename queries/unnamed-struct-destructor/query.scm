((field_expression field: (destructor_name (_) @type)) @finding
 (#set! name "written")
 (#link? @type class @class)
 (#is? @class named-by-typedef))

; Through a template parameter, only where the front end must instantiate the body at once.
((field_expression field: (destructor_name (_) @type)) @finding
 (#set! name "written")
 (#link? @finding function @function function_definition)
 (#match? @function "^[^(]*\\b(constexpr|auto)\\b")
 (#is? @finding instantiated)
 (#link? @type class @class)
 (#is? @class named-by-typedef))

([(declaration) (call_expression) (compound_literal_expression) (assignment_expression) (delete_expression) (function_definition)] @use
 (#set! name "by-library")
 (#is-not? @use templated)
 (#link? @use destroyed-by-library @class)
 (#is? @class named-by-typedef)
 (#link? @class inner @finding))
