//! Bounds on the work that one file can cause. Each is far above what real projects need; passing
//! one is a gap.

pub const FILE_BYTES: u64 = 16 << 20;
/// Tokens before macro expansion. The skipped ends of tables longer than `ITEM_TOKENS` do not
/// count.
pub const FILE_TOKENS: usize = 2_000_000;
/// One top-level declaration, after macro expansion.
pub const ITEM_BYTES: usize = 2 << 20;
pub const ITEM_TOKENS: usize = 1_000_000;
/// Tokens that macros produce in one file, and in the directives of one unit.
pub const EXPANDED_TOKENS: usize = 2_000_000;
pub const MACRO_NESTING: usize = 200;
pub const INCLUDE_DEPTH: usize = 100;
pub const INCLUDES_PER_UNIT: usize = 20_000;
pub const BRACKET_DEPTH: i32 = 500;
pub const CONDITIONAL_DEPTH: usize = 500;
/// Levels of a declaration's tree. Each term of a sum and each `if` of a chain adds some.
pub const TREE_DEPTH: usize = 5_000;
/// In hundreds of the parser's operations, for one declaration.
pub const PARSE_STEPS: usize = 20_000;
/// Steps of looking ahead through the tokens of one file; see `budget`.
pub const SCAN_STEPS: u32 = 100_000_000;
/// Steps through the trees of one unit, for all its rules and passes.
pub const ANALYSIS_STEPS: u32 = 800_000_000;
/// The analysis recurses to a fixed depth, which needs more than a thread's default.
pub const STACK_BYTES: usize = 32 << 20;
/// A file with the headers inside its declarations. So few bytes cannot pass a limit on tokens.
pub const SPLICED_BYTES: usize = ITEM_TOKENS;
