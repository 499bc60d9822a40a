((function_definition) @kernel
 (#is? @kernel kernel)
 (#is? @kernel emitted)
 (#measure? @kernel register-limit "<" 255)
 (#link? @kernel oversized-wgmma @asm)
 (#measure? @asm wgmma-registers ">" 0)
 (#link? @kernel name @finding))
