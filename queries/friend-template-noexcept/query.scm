((template_declaration
   parameters: (template_parameter_list (_)) @parameters
   (friend_declaration (declaration) @friend)) @template
 (#link? @template parent @members field_declaration_list)
 (#is? @members templated)
 (#link? @friend descendant @finding noexcept)
 (#link? @finding child)
 ; The friend's own, and not that of a parameter's type.
 (#not-link? @finding ancestor @parameter parameter_list))

; An `auto` parameter makes it a template too.
((friend_declaration (declaration) @friend) @template
 (#is? @friend generic)
 (#link? @template parent @members field_declaration_list)
 (#is? @members templated)
 (#link? @friend descendant @finding noexcept)
 (#link? @finding child)
 (#not-link? @finding ancestor @parameter parameter_list))
