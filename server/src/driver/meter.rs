//! Measures a process and its descendants from outside.
//!
//! Resource limits would not do: Windows lacks them, they hold for each stage on its own, and a
//! stage that is refused memory often dies in a way that looks like a crash.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Invocation;

/// What a process and its descendants have used, as far as samples show.
#[derive(Default)]
pub struct Usage {
    /// Each one's name and CPU time. Stages that have ended still count.
    stages: FxHashMap<Pid, (String, Duration)>,
    /// At the last sample.
    pub memory_bytes: u64,
    pub peak_bytes: u64,
    /// The largest process at the peak.
    pub hungriest_stage: Option<String>,
}

impl Usage {
    pub fn total_cpu(&self) -> Duration {
        self.stages.values().map(|(_, cpu)| *cpu).sum()
    }

    /// The CPU time of the process that has used the most.
    pub fn longest_cpu(&self) -> Duration {
        self.stages.values().map(|(_, cpu)| *cpu).max().unwrap_or_default()
    }

    /// Whether a stage was seen that comes after the preprocessor.
    pub fn has_compiled(&self) -> bool {
        self.stages.values().any(|(name, _)| ["cudafe++", "cicc", "ptxas"].contains(&&**name))
    }

    /// The program whose runs took most together. cicc runs once for each architecture.
    pub fn slowest_stage(&self) -> Option<String> {
        let mut by_name: FxHashMap<&String, Duration> = FxHashMap::default();
        for (name, cpu) in self.stages.values() {
            *by_name.entry(name).or_default() += *cpu;
        }
        by_name.into_iter().max_by_key(|&(_, cpu)| cpu).map(|(name, _)| name.clone())
    }
}

pub struct Meter {
    root: Pid,
    system: System,
    /// The root and its descendants, at the last look.
    tree: Vec<Pid>,
}

impl Meter {
    pub fn new(root: u32) -> Result<Self> {
        let system = System::new().context("cannot watch processes on this system")?;
        Ok(Self { root: Pid::from_u32(root), system, tree: Vec::new() })
    }

    pub fn sample(&mut self, usage: &mut Usage) {
        self.look();
        self.measure(self.root.as_u32(), usage);
    }

    /// Lists the processes anew.
    pub fn look(&mut self) {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        let all = ProcessesToUpdate::All;
        self.system.refresh_processes_specifics(all, true, nothing.with_cpu().with_memory());
        let pids = self.system.processes().keys().copied();
        self.tree = pids.filter(|&pid| self.descends(pid, self.root)).collect();
        // A process that was seen between its fork and its exec has become another program.
        let (own, command) = (ProcessesToUpdate::Some(&self.tree), UpdateKind::Always);
        self.system.refresh_processes_specifics(own, false, nothing.with_cmd(command));
    }

    /// Adds what one process of the tree and its descendants used at the last look.
    pub fn measure(&self, top: u32, usage: &mut Usage) {
        let mut own: Vec<&Process> = self.processes().collect();
        own.retain(|process| self.descends(process.pid(), Pid::from_u32(top)));
        for process in &own {
            let cpu = Duration::from_millis(process.accumulated_cpu_time());
            usage.stages.insert(process.pid(), (name_of(process), cpu));
        }
        usage.memory_bytes = own.iter().map(|process| process.memory()).sum();
        if usage.memory_bytes > usage.peak_bytes {
            usage.peak_bytes = usage.memory_bytes;
            let largest = own.into_iter().max_by_key(|process| process.memory());
            usage.hungriest_stage = largest.map(name_of);
        }
    }

    /// The runs of a program in the tree, without the children that it has just forked.
    pub fn runs_of(&self, program: &str) -> Vec<u32> {
        let is_run = |process: &&Process| name_of(process) == program;
        let parent = |process: &Process| self.system.process(process.parent()?);
        let runs = self.processes().filter(is_run);
        let outermost = runs.filter(|run| !parent(run).is_some_and(|parent| is_run(&parent)));
        outermost.map(|process| process.pid().as_u32()).collect()
    }

    /// How a process was started, with its whole environment. `None` if it has ended.
    pub fn invocation_of(&mut self, pid: u32) -> Option<Invocation> {
        let (pid, always) = (Pid::from_u32(pid), UpdateKind::Always);
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        let wanted = wanted.with_cwd(always).with_environ(always).with_exe(always);
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let process = self.system.process(pid)?;
        let arguments = process.cmd().get(1..)?.iter().map(|word| word.to_string_lossy());
        let variables =
            process.environ().iter().filter_map(|entry| entry.to_str()?.split_once('='));
        let named = Path::new(process.cmd().first()?);
        Some(Invocation {
            folder: process.cwd()?.to_owned(),
            environment: variables.map(|(name, value)| (name.into(), Some(value.into()))).collect(),
            ..Invocation::new(if named.is_absolute() { named } else { process.exe()? }, arguments)
        })
    }

    /// The root and its descendants.
    pub fn pids(&self) -> impl Iterator<Item = u32> {
        self.tree.iter().map(|pid| pid.as_u32())
    }

    fn processes(&self) -> impl Iterator<Item = &Process> {
        self.tree.iter().filter_map(|&pid| self.system.process(pid))
    }

    fn descends(&self, pid: Pid, from: Pid) -> bool {
        let processes = self.system.processes();
        let ancestors = std::iter::successors(Some(pid), |pid| processes.get(pid)?.parent());
        // Windows reuses the numbers of dead parents, which can close a loop.
        ancestors.take(processes.len()).any(|pid| pid == from)
    }
}

fn name_of(process: &Process) -> String {
    let program = process.cmd().first().map_or(process.name(), |word| word);
    Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The memory that new processes can take, within the limit of this one's cgroup.
pub fn available_memory_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    let limits = system.process(own).and_then(Process::cgroup_limits);
    // A cgroup's own figure of free memory counts the file cache as used.
    let in_cgroup = limits.map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    Some(system.available_memory().min(in_cgroup))
}
