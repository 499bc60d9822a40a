//! From an `Invocation` that fails: confirms, locates, works around, reduces and reports.

mod arguments;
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
mod report;
mod resources;
mod result;
mod run;
mod runner;
mod splice;
mod verdict;
mod workarounds;

pub use copies::Sources;
pub use device_code::compile_device_code;
pub use locate::Culprit;
pub use monitor::{Monitor, Progress, in_parallel};
pub use options::Options;
pub use report::{Outputs, Written};
pub use result::{Incident, Triage};
pub use run::{Request, triage};
pub use runner::Build;
pub use workarounds::{Remedy, Workaround, as_words};
