([(binary_expression operator: ["==" "!="]) (call_expression)] @finding
 (#set! name "written")
 (#is? @finding emitted)
 (#link? @finding compared-clamp @clamp)
 (#not-match? @clamp "^__vi"))

([(binary_expression operator: ["==" "!="]) (call_expression)] @finding
 (#set! name "intrinsic")
 (#is? @finding emitted)
 (#link? @finding compared-clamp @clamp)
 (#match? @clamp "^__vi"))
