//! From an `Invocation` that fails: confirms, locates, works around, reduces and reports.

mod arguments;
mod build;
mod cache;
mod confirm;
mod copies;
mod device_code;
mod investigate;
mod locate;
mod monitor;
mod options;
mod outline;
mod probe;
mod rate;
mod reduce;
mod remedy;
mod report;
mod resources;
mod result;
mod run;
mod runner;
mod splice;
mod stepwise;
mod verdict;
mod workarounds;

pub use build::{Build, Compiler, Producer};
pub use copies::Sources;
pub use device_code::compile_device_code;
pub use locate::Culprit;
pub use monitor::{Monitor, Progress, in_parallel};
pub use options::Options;
pub use remedy::{Remedy, Workaround};
pub use report::{Outputs, Written};
pub use result::{Incident, Triage};
pub use run::{Listeners, Request, triage};
pub use verdict::Verdict;
pub use workarounds::as_words;
