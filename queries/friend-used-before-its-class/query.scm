((friend_declaration (function_definition) @finding)
 (#is? @finding templated)
 (#link? @finding name @name)
 (#link? @finding early-destructor @keyword))
