//! Runs a program under limits, and leaves none of its descendants behind.

use std::ffi::OsStr;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};
use rustc_hash::FxHashMap;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};
use tempfile::TempDir;

use crate::failure::{Cause, Failure};

/// For a program and its descendants together.
#[derive(Clone, Copy)]
pub struct Limits {
    pub cpu: Duration,
    /// Makes `cpu` hold for each process on its own, so that many architectures do not add up to a hang.
    pub is_cpu_per_stage: bool,
    pub wall: Duration,
    pub memory_bytes: u64,
}

pub enum Ending {
    /// With no code if a signal ended it.
    Exited {
        code: Option<i32>,
        signal: Option<i32>,
    },
    OverCpu,
    OverWall,
    OverMemory,
}

impl Ending {
    /// The limit that stopped the compiler, if one did. Running out of wall time tells only of the machine.
    pub fn stoppage(&self, limits: Limits) -> Result<Option<Failure>> {
        let (cause, key_line) = match self {
            Self::Exited { .. } => return Ok(None),
            Self::OverCpu => (Cause::Hang, format!("stopped after {} s of CPU time", limits.cpu.as_secs())),
            Self::OverMemory => (Cause::OutOfMemory, format!("stopped above {} MiB", limits.memory_bytes >> 20)),
            Self::OverWall => bail!(
                "the compiler neither ended nor used up its CPU time in {} s; free the machine, or raise --wall-seconds",
                limits.wall.as_secs()
            ),
        };
        Ok(Some(Failure { cause, key_line }))
    }

    pub fn code(&self) -> Option<i32> {
        if let Self::Exited { code, .. } = self { *code } else { None }
    }
}

pub fn scratch_folder() -> Result<TempDir> {
    tempfile::Builder::new().prefix("deice-").tempdir().context("cannot create a scratch folder")
}

/// A killed nvcc cannot remove its temporary files, so they must go with the folder.
pub fn confine(command: &mut Command, folder: &Path) {
    command.current_dir(folder).env("LC_ALL", "C").envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, folder)));
}

/// Stops the runs that were given it, from any thread.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The error of a run that was cancelled.
#[derive(Debug)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Cancelled {}

const EXIT_POLL: Duration = Duration::from_millis(10);
/// Measuring lists every process of the machine, so it is done no more often than a stage could fill its memory.
const BYTES_FILLED_A_SECOND: f64 = 4e9;
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

/// Makes Ctrl-C cancel. The terminal's own signal misses children in groups of their own.
pub fn cancel_on_interrupt(cancel: &Cancel) -> Result<()> {
    let cancel = cancel.clone();
    ctrlc::set_handler(move || cancel.cancel()).context("cannot watch for Ctrl-C")
}

/// Also gives what the program printed, stdout and stderr together.
pub fn run(mut command: Command, limits: Limits, cancel: &Cancel) -> Result<(Ending, String)> {
    ensure!(!cancel.is_cancelled(), Cancelled);
    // Unlike a pipe, a file needs no reader while the program runs.
    let mut log = tempfile::tempfile().context("cannot create a temporary file")?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let program = command.get_program().to_owned();
    let tree = Tree::spawn(command).with_context(|| format!("cannot start {}", program.display()))?;
    let ending = watch(tree, limits, cancel)?;
    let mut output = Vec::new();
    // A failure is told last, after any number of warnings.
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    log.take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
    Ok((ending, String::from_utf8_lossy(&output).into_owned()))
}

fn watch(mut tree: Tree, limits: Limits, cancel: &Cancel) -> Result<Ending> {
    let _orphans = LastWill::new(r#"kill -KILL "-$1""#, tree.0.id().to_string());
    let mut meter = Meter::new(Pid::from_u32(tree.0.id()))?;
    let usage_poll = Duration::from_secs_f64((limits.memory_bytes as f64 / BYTES_FILLED_A_SECOND).clamp(0.25, 1.0));
    let (started, mut measured) = (Instant::now(), Instant::now());
    loop {
        ensure!(!cancel.is_cancelled(), Cancelled);
        if let Some(status) = tree.0.try_wait()? {
            #[cfg(unix)]
            let signal = std::os::unix::process::ExitStatusExt::signal(&status);
            #[cfg(not(unix))]
            let signal = None;
            return Ok(Ending::Exited { code: status.code(), signal });
        }
        if measured.elapsed() >= usage_poll {
            measured = Instant::now();
            match meter.read(limits.is_cpu_per_stage) {
                Usage { memory_bytes, .. } if memory_bytes > limits.memory_bytes => return Ok(Ending::OverMemory),
                Usage { cpu, .. } if cpu > limits.cpu => return Ok(Ending::OverCpu),
                _ if started.elapsed() > limits.wall => return Ok(Ending::OverWall),
                _ => {}
            }
        }
        std::thread::sleep(EXIT_POLL);
    }
}

/// A shell command that runs only if deice dies without dropping this, as when an editor kills its server.
pub struct LastWill(Option<Child>);

impl LastWill {
    /// The script reads `argument` as `$1`. Windows has no shell for it, and goes without.
    pub fn new(script: &str, argument: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new("/bin/sh");
        // The read ends when the pipe's other end closes.
        command.args(["-c", &format!("read -r _; {script}"), "deice"]).arg(argument);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self(cfg!(unix).then(|| command.spawn().ok()).flatten())
    }
}

impl Drop for LastWill {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

/// A child and its descendants, all killed when this is dropped.
struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    fn spawn(command: Command) -> std::io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        {
            // Children inherit it. Crashes are expected here, and each dump would take hundreds of megabytes.
            rlimit::Resource::CORE.set(0, 0)?;
            command.wrap(process_wrap::std::ProcessGroup::leader());
        }
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // This fails only when all have ended already.
        let _ = self.0.kill();
    }
}

struct Usage {
    cpu: Duration,
    memory_bytes: u64,
}

/// Watches a tree from outside. Resource limits would not do: Windows lacks them, they hold for each stage on its
/// own, and a stage that is refused memory often dies in a way that looks like a crash.
struct Meter {
    root: Pid,
    system: System,
    /// Stages that have ended still count.
    cpu_millis: FxHashMap<Pid, u64>,
}

impl Meter {
    fn new(root: Pid) -> Result<Self> {
        let system = System::new().context("cannot watch processes on this system")?;
        Ok(Self { root, system, cpu_millis: FxHashMap::default() })
    }

    fn read(&mut self, is_cpu_per_stage: bool) -> Usage {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let processes = self.system.processes();
        let is_in_tree = |process: &&Process| {
            let ancestors = std::iter::successors(Some(process.pid()), |pid| processes.get(pid)?.parent());
            // Windows reuses the numbers of dead parents, which can close a loop.
            ancestors.take(processes.len()).any(|pid| pid == self.root)
        };
        let mut memory_bytes = 0;
        for process in processes.values().filter(is_in_tree) {
            memory_bytes += process.memory();
            self.cpu_millis.insert(process.pid(), process.accumulated_cpu_time());
        }
        let stages = self.cpu_millis.values().copied();
        let millis = if is_cpu_per_stage { stages.max().unwrap_or(0) } else { stages.sum() };
        Usage { cpu: Duration::from_millis(millis), memory_bytes }
    }
}
