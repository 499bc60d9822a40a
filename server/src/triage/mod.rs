//! Runs nvcc. This is the only code that starts compiles.

mod arguments;
mod compiler;
mod confirm;
mod copies;
mod directives;
mod doubts;
mod investigate;
mod lab;
mod locate;
mod monitor;
mod outline;
mod probe;
mod process;
mod rate;
mod reduce;
mod report;
mod resources;
mod run;
mod script;
mod toolkits;
mod verdict;
pub mod verify;
mod workarounds;

pub use compiler::Compiler;
pub use doubts::Doubt;
pub use locate::Culprit;
pub use monitor::Progress;
pub use process::{Cancel, Limits, cancel_on_interrupt};
pub use report::{Outputs, Written};
pub use run::{Incident, Options, Triage, triage, triage_then};
pub use toolkits::{NoCompiler, installed as installed_toolkits};
pub use workarounds::{Remedy, Workaround, as_words};
