//! Stands in front of nvcc in a real build: records each compile, starts it only when there is
//! memory for it, and recovers from its breakdown.

mod admission;
mod attempt;
mod build;
mod describe;
mod kept;
mod launcher;
mod neighbours;
mod recovery;
mod secrets;
mod shims;
mod store;
mod watch;
mod ways_in;

pub use admission::jobs_that_fit;
pub use build::{Finished, run_build};
pub use describe::is_for_tools;
pub use launcher::launch;
pub use recovery::describe as describe_recovery;
pub use secrets::Censor;
pub use store::Record;
pub use ways_in::line_that_lets_in;

/// `deice build` hands these to its launchers. Users may set the first two themselves.
const RECOVER: &str = "DEICE_RECOVER";
const MEMORY_MIB: &str = "DEICE_MEMORY_MIB";
const RECORD_FOLDER: &str = "DEICE_RECORD";
const BUILD_ID: &str = "DEICE_BUILD";
/// Is set for all that a launcher starts, so that no compile is taken twice.
const LAUNCHED: &str = "DEICE_LAUNCHED";

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub recovers: bool,
    /// Puts no script on `PATH`.
    pub keeps_path: bool,
    /// For all compiles together.
    pub memory_mib: Option<u64>,
}

impl Settings {
    /// Completed by the variables that stand for them.
    pub fn or_of_environment(self) -> Self {
        let variable = |name| std::env::var(name).ok();
        Self {
            recovers: self.recovers || variable(RECOVER).as_deref() == Some("1"),
            memory_mib: self.memory_mib.or_else(|| variable(MEMORY_MIB)?.parse().ok()),
            ..self
        }
    }
}
