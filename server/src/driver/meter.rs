//! Measures a process and its descendants from outside.
//!
//! Resource limits would not do: Windows lacks them, they hold for each stage on its own, and a
//! stage that is refused memory often dies in a way that looks like a crash.

use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub struct Sample {
    /// The CPU time of all processes so far.
    pub total_cpu: Duration,
    /// The CPU time of the process that has used the most.
    pub longest_cpu: Duration,
    pub memory_bytes: u64,
}

pub struct Meter {
    root: Pid,
    system: System,
    /// Stages that have ended still count.
    cpu_millis: FxHashMap<Pid, u64>,
}

impl Meter {
    pub fn new(root: u32) -> Result<Self> {
        let system = System::new().context("cannot watch processes on this system")?;
        Ok(Self { root: Pid::from_u32(root), system, cpu_millis: FxHashMap::default() })
    }

    pub fn sample(&mut self) -> Sample {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let processes = self.system.processes();
        let is_in_tree = |process: &&Process| {
            let ancestors =
                std::iter::successors(Some(process.pid()), |pid| processes.get(pid)?.parent());
            // Windows reuses the numbers of dead parents, which can close a loop.
            ancestors.take(processes.len()).any(|pid| pid == self.root)
        };
        let mut memory_bytes = 0;
        for process in processes.values().filter(is_in_tree) {
            memory_bytes += process.memory();
            self.cpu_millis.insert(process.pid(), process.accumulated_cpu_time());
        }
        Sample {
            total_cpu: Duration::from_millis(self.cpu_millis.values().sum()),
            longest_cpu: Duration::from_millis(
                self.cpu_millis.values().copied().max().unwrap_or(0),
            ),
            memory_bytes,
        }
    }
}
