//! The options that bound the compilers which a command runs.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use crate::driver::Limits;
use crate::triage;

#[derive(clap::Args)]
#[group(id = "limits")]
pub struct Options {
    /// How many compilers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The CPU time after which a stage is a hang [default: 60]
    #[arg(long, value_name = "N")]
    cpu_seconds: Option<NonZeroU32>,
    /// The time after which a compile is given up [default: 3600]
    #[arg(long, value_name = "N")]
    wall_seconds: Option<NonZeroU32>,
    /// The memory above which a compile is out of memory [default: 8192]
    #[arg(long, value_name = "N")]
    memory_mib: Option<NonZeroU32>,
}

impl Options {
    /// The usual options, with these limits.
    pub fn for_triage(&self) -> triage::Options {
        let usual = triage::Options::default();
        let seconds = |given: Option<NonZeroU32>| {
            given.map(|seconds| Duration::from_secs(seconds.get().into()))
        };
        let memory_bytes = self.memory_mib.map(|mib| u64::from(mib.get()) << 20);
        let limits = Limits {
            cpu: seconds(self.cpu_seconds).unwrap_or(usual.limits.cpu),
            wall: seconds(self.wall_seconds).unwrap_or(usual.limits.wall),
            memory_bytes: memory_bytes.unwrap_or(usual.limits.memory_bytes),
            ..usual.limits
        };
        triage::Options { limits, jobs: self.jobs.map_or(usual.jobs, usize::from), ..usual }
    }
}
