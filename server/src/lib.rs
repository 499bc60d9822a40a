//! deice finds the code that crashes nvcc, and fixes it. docs/architecture.md describes the
//! modules.

// These macros panic on a closed pipe, and pass on control characters. `terminal` does neither.
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr))]

mod check;
mod cli;
mod diagnosis;
mod disk;
mod driver;
mod facts;
mod file_triage;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
#[cfg(test)]
mod generated_docs;
mod launch;
mod log;
mod lsp;
mod project;
mod ptx;
mod releases;
mod rule_tests;
mod rules;
mod signals;
mod sync;
mod syntax;
mod terminal;
mod text;
mod toolchain;
mod triage;
mod workspace;

pub use cli::run;
