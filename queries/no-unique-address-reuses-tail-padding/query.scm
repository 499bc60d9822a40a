([(parameter_declaration) (declaration) (field_expression) (assignment_expression)] @use
 (#set! name "padding")
 (#is? @use generated)
 (#link? @use class @class)
 (#link? @class overlapping-member @attribute)
 (#link? @attribute inner @finding))

([(parameter_declaration) (declaration) (field_expression) (assignment_expression)] @use
 (#set! name "empty")
 (#is? @use generated)
 (#link? @use class @class)
 (#link? @class member @member)
 (#link? @member descendant @finding attribute)
 (#eq? @finding "no_unique_address")
 (#link? @member class @type)
 (#measure? @type members "<" 1))
