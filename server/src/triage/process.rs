//! Runs a program under limits, and leaves none of its descendants behind.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{PipeReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};
use rustc_hash::FxHashMap;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};
use tempfile::TempDir;

use crate::log::is_disk_full;
use crate::signals::{self, Job, running_time};
use crate::sync::lock;
use crate::text::pattern;
use crate::toolchain::{Cause, Failure};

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
    tempfile::Builder::new()
        .prefix("deice-")
        .tempdir()
        .context("cannot create a scratch folder; point TMPDIR at a writable one with room")
}

/// A killed nvcc cannot remove its temporary files, so they must go with the folder.
pub fn confine(command: &mut Command, folder: &Path) {
    command.current_dir(folder).env("LC_ALL", "C").envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, folder)));
}

/// A compiler that could not write its files has said nothing about the code. It may blame the code, or even crash.
/// `is_in_source` tells whether the user's own text speaks of a full disk, which the compiler may merely repeat.
pub fn ensure_room(folder: &Path, output_of_failure: &str, is_in_source: impl Fn() -> bool) -> Result<()> {
    const PROBE_FILES: usize = 16;
    const PROBE_BYTES: usize = 4096;
    let is_own_wording =
        |line: &str| pattern!("when writing output to|error while writing|IO failure on").is_match(line);
    let complaint =
        output_of_failure.lines().find(|line| is_disk_full(line) && (is_own_wording(line) || !is_in_source()));
    // Some stages do not say why they could not write. nvcc has removed its temporary files by now, so this makes as many.
    let probe = || -> std::io::Result<Vec<File>> {
        let filled = |mut file: File| file.write_all(&[1; PROBE_BYTES]).map(|()| file);
        (0..PROBE_FILES).map(|_| filled(tempfile::tempfile_in(folder)?)).collect()
    };
    let Some(why) = complaint.map(str::to_owned).or_else(|| probe().err().map(|error| error.to_string())) else {
        return Ok(());
    };
    bail!(
        "the compiler could not run, since its scratch folder has no room ({why}); free some space, or point TMPDIR at a larger disk"
    )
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
const MAX_OUTPUT_BYTES: usize = 4 << 20;

/// Makes Ctrl-C cancel. The terminal's own signal misses children in groups of their own.
pub fn cancel_on_interrupt(cancel: &Cancel) -> Result<()> {
    let cancel = cancel.clone();
    signals::on_interrupt(move || cancel.cancel())
}

/// Also gives what the program printed, stdout and stderr together.
pub fn run(mut command: Command, limits: Limits, cancel: &Cancel) -> Result<(Ending, String)> {
    ensure!(!cancel.is_cancelled(), Cancelled);
    // Not a file, where a full disk would swallow the message that says so.
    let (reader, writer) = std::io::pipe().context("cannot create a pipe")?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let program = command.get_program().to_owned();
    let output = Output::collect(reader)?;
    let tree = Tree::spawn(command).with_context(|| format!("cannot start {}", program.display()))?;
    let ending = watch(tree, limits, cancel)?;
    Ok((ending, output.finish()))
}

/// The end of what a program prints. A failure is told last, after any number of warnings.
struct Output {
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Closed when the pipe is.
    reading: mpsc::Receiver<()>,
}

impl Output {
    fn collect(mut pipe: PipeReader) -> Result<Self> {
        let (tail, (is_reading, reading)) = (Arc::<Mutex<VecDeque<u8>>>::default(), mpsc::channel());
        let shared = Arc::clone(&tail);
        let read = move || {
            let (_is_reading, mut chunk) = (is_reading, [0; 8192]);
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                let mut tail = lock(&shared);
                tail.extend(&chunk[..count]);
                let excess = tail.len().saturating_sub(MAX_OUTPUT_BYTES);
                tail.drain(..excess);
            }
        };
        std::thread::Builder::new().name("output".into()).spawn(read).context("cannot start a thread")?;
        Ok(Self { tail, reading })
    }

    fn finish(self) -> String {
        // A compiler cache's daemon may have left the group, and keep the pipe open for good.
        const PATIENCE: Duration = Duration::from_secs(2);
        let _ = self.reading.recv_timeout(PATIENCE);
        String::from_utf8_lossy(lock(&self.tail).make_contiguous()).into_owned()
    }
}

fn watch(mut tree: Tree, limits: Limits, cancel: &Cancel) -> Result<Ending> {
    let _orphans = LastWill::new(r#"kill -KILL "-$1""#, tree.child.id().to_string());
    let mut meter = Meter::new(Pid::from_u32(tree.child.id()))?;
    let usage_poll = Duration::from_secs_f64((limits.memory_bytes as f64 / BYTES_FILLED_A_SECOND).clamp(0.25, 1.0));
    let (started, mut measured) = (running_time(), Instant::now());
    loop {
        ensure!(!cancel.is_cancelled(), Cancelled);
        if let Some(status) = tree.child.try_wait()? {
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
                _ if running_time().saturating_sub(started) > limits.wall => return Ok(Ending::OverWall),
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
struct Tree {
    child: Box<dyn ChildWrapper>,
    _job: Job,
}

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
        let (child, _job) = Job::start(|| {
            let child = command.spawn()?;
            let group = child.id();
            Ok((child, group))
        })?;
        Ok(Self { child, _job })
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // This fails only when all have ended already.
        let _ = self.child.kill();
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
