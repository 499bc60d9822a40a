//! deice finds the code that crashes nvcc, and fixes it. docs/architecture.md describes the modules.

mod build;
mod check;
mod cli;
mod diagnosis;
mod facts;
mod failure;
mod fixes;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
#[cfg(test)]
mod generated_docs;
mod log;
mod lsp;
mod rule_tests;
mod rules;
mod syntax;
mod target;
mod text;
mod triage;
mod workspace;

pub use cli::run;
