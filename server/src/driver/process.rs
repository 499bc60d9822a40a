//! Runs a program under limits, and leaves none of its descendants behind.

use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::cancel::{Cancel, Cancelled};
use super::cleanup::CleanupGuard;
use super::meter::{Meter, Usage};
use super::output::{Collector, Output};
use crate::signals::{Job, running_time};
use crate::toolchain::{Cause, Failure, Signal};

/// For a program and its descendants together.
#[derive(Clone, Copy)]
pub struct Limits {
    pub cpu: Duration,
    /// Makes `cpu` hold for each process on its own, so that many architectures do not add up to a
    /// hang.
    pub is_cpu_per_stage: bool,
    pub wall: Duration,
    pub memory_bytes: u64,
}

/// What `ulimit` lets a compiler have. Many a crash goes with a larger stack.
pub fn inherited_limits() -> Vec<u64> {
    #[cfg(unix)]
    {
        use rlimit::Resource;
        let all = [Resource::STACK, Resource::AS, Resource::DATA];
        all.iter().filter_map(|resource| resource.get_soft().ok()).collect()
    }
    #[cfg(not(unix))]
    Vec::new()
}

pub enum Ending {
    /// `code` is `None` if a signal ended the program.
    Exited { code: Option<i32>, signal: Option<Signal> },
    /// deice killed it for passing the limit on CPU time or on memory.
    Stopped(Failure),
}

/// The error of a run that passed the wall-clock limit. That shows a busy machine, not a hang.
#[derive(Debug)]
pub struct TimedOut(pub Duration);

impl std::fmt::Display for TimedOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "the compiler neither ended nor used up its CPU time in {} s; \
             free the machine, or raise --wall-seconds",
            self.0.as_secs()
        )
    }
}

impl std::error::Error for TimedOut {}

/// Times are those of `running_time`.
pub struct Finished {
    pub ending: Ending,
    pub output: Output,
    pub started: Duration,
    pub ended: Duration,
    /// When the memory in use was measured, and how many bytes it was.
    pub memory: Vec<(Duration, u64)>,
}

const EXIT_POLL: Duration = Duration::from_millis(10);
const TICK: Duration = Duration::from_millis(500);
/// Measuring lists every process of the machine, so it waits this many times its own cost.
const PAUSE_PER_SAMPLE_COST: u32 = 100;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// Bounds the pause, so that a stage cannot use up its memory limit between two samples.
const BYTES_FILLED_A_SECOND: f64 = 4e9;

/// `tick` is called twice a second with the last line of the script, if any, and its age.
pub fn run(
    mut command: Command,
    limits: Limits,
    cancel: &Cancel,
    tick: &dyn Fn(Option<&str>, Duration),
) -> Result<Finished> {
    ensure!(!cancel.is_cancelled(), Cancelled);
    // Output goes to a pipe. With a file, a full disk would swallow the message that says so.
    let (reader, writer) = std::io::pipe().context("cannot create a pipe")?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let program = command.get_program().to_owned();
    let collector = Collector::start(reader)?;
    let started = running_time();
    let tree = ProcessTree::spawn(command)
        .with_context(|| format!("cannot start {}", program.display()))?;
    let mut memory = Vec::new();
    let tick = || {
        let (since, line) = collector.latest().unzip();
        tick(line.as_deref(), running_time().saturating_sub(since.unwrap_or(started)));
    };
    let ending = watch(tree, limits, cancel, &mut memory, &tick)?;
    let ended = running_time();
    Ok(Finished { ending, output: collector.finish(), started, ended, memory })
}

fn watch(
    mut tree: ProcessTree,
    limits: Limits,
    cancel: &Cancel,
    memory: &mut Vec<(Duration, u64)>,
    tick: &dyn Fn(),
) -> Result<Ending> {
    let _orphans = CleanupGuard::of_group(tree.child.id());
    let (mut meter, mut usage) = (Meter::new(tree.child.id())?, Usage::default());
    let seconds_to_fill = limits.memory_bytes as f64 / BYTES_FILLED_A_SECOND;
    let longest_pause = Duration::from_secs_f64(seconds_to_fill.clamp(0.25, 1.0));
    let started = running_time();
    let mut next_sample = Instant::now() + SHORTEST_PAUSE;
    let mut next_tick = Instant::now() + TICK;
    loop {
        ensure!(!cancel.is_cancelled(), Cancelled);
        if let Some(status) = tree.child.try_wait()? {
            return Ok(Ending::Exited { code: status.code(), signal: signal_of(status) });
        }
        let now = Instant::now();
        if now >= next_tick {
            tick();
            next_tick = now + TICK;
        }
        if now >= next_sample {
            meter.sample(&mut usage);
            next_sample =
                now + (now.elapsed() * PAUSE_PER_SAMPLE_COST).clamp(SHORTEST_PAUSE, longest_pause);
            memory.push((running_time(), usage.memory_bytes));
            if usage.memory_bytes > limits.memory_bytes {
                let key_line = format!("stopped above {} MiB", limits.memory_bytes >> 20);
                return Ok(Ending::Stopped(Failure { cause: Cause::OutOfMemory, key_line }));
            }
            let cpu = if limits.is_cpu_per_stage { usage.longest_cpu() } else { usage.total_cpu() };
            if cpu > limits.cpu {
                let key_line = format!("stopped after {} s of CPU time", limits.cpu.as_secs());
                return Ok(Ending::Stopped(Failure { cause: Cause::Hang, key_line }));
            }
            if running_time().saturating_sub(started) > limits.wall {
                bail!(TimedOut(limits.wall));
            }
        }
        std::thread::sleep(EXIT_POLL);
    }
}

/// The signal that ended a program, if one did.
pub fn signal_of(status: ExitStatus) -> Option<Signal> {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status).map(|it| Signal::Unix(it as u8));
    #[cfg(not(unix))]
    return Signal::of_status(status.code()?.into());
}

/// A child and its descendants, all killed when this is dropped.
struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    _job: Job,
}

impl ProcessTree {
    fn spawn(command: Command) -> std::io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        {
            // Children inherit this limit. Crashes are expected here, and each core dump would take
            // hundreds of megabytes.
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

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // This fails only when all have ended already.
        let _ = self.child.kill();
    }
}
