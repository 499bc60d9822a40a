((gnu_asm_expression) @finding
 (#ptx? @finding "^cvt\\S*\\.scaled::n2::ue8m0\\.s2f6x2\\.f32 .*, (?<scale>%\\d+):h$")
 (#is? @finding emitted)
 (#is-not? @scale per-thread)
 ; A scale that is loaded from memory compiles.
 (#not-match? @scale "\\[|->|(^|\\()\\*")
 (#link? @scale descendant @name identifier)
 (#link? @name source @source)
 (#not-match? @source "\\[|->|(^|\\()\\*")
 (#link? @source descendant @origin identifier)
 (#link? @origin declaration @parameter parameter_declaration)
 (#not-type? @parameter "\\*")
 (#link? @parameter function @function)
 (#is? @function kernel))
