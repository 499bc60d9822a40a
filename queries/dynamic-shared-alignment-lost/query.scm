((declaration (storage_class_specifier) @storage) @finding
 (#eq? @storage "extern")
 (#is? @finding device-variable)
 (#is? @finding emitted)
 (#measure? @finding lost-alignment ">" 16))
