//! Runs a compile or a build for someone else. It has deice's own streams and gets its signals, and
//! no limit holds.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::cleanup::CleanupGuard;
use super::meter::{Meter, Usage};
use super::tap::{Echo, Tap};
use crate::signals::{self, Job};

pub struct Compiled {
    pub status: ExitStatus,
    /// Its end, if it is long.
    pub stderr: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    pub usage: Usage,
}

/// `watcher` is told now and then how many bytes are in use. Unless `is_shown`, stderr is only kept.
///
/// The compile gets a process group of its own: a signal to nvcc alone leaves its stages running.
pub fn compile(
    mut command: Command,
    is_shown: bool,
    watcher: &mut (dyn FnMut(u64) + Send),
) -> io::Result<Compiled> {
    let mut tap = Tap::default();
    command.stderr(tap.open(if is_shown { Echo::Stderr } else { Echo::Nowhere })?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let (started, before) = (Instant::now(), used_by_children());
    let (child, job) = Job::start(move || {
        let child = command.spawn()?;
        let group = child.id();
        Ok((child, group))
    })?;
    let _orphans = CleanupGuard::of_group(child.id());
    let mut usage = Usage::default();
    let status = wait(child, &mut |meter| {
        meter.sample(&mut usage);
        watcher(usage.memory_bytes);
    })?;
    if !status.success() {
        job.kill();
    }
    // Samples miss short stages. The system knows all the CPU time, and the largest single stage.
    let mut cpu = usage.total_cpu();
    if let Some(((cpu_before, peak_before), (cpu_after, peak))) = before.zip(used_by_children()) {
        cpu = cpu_after.saturating_sub(cpu_before);
        if peak > peak_before {
            usage.peak_bytes = usage.peak_bytes.max(peak);
        }
    }
    Ok(Compiled { status, stderr: tap.finish(), cpu, wall: started.elapsed(), usage })
}

/// Returns the status, and the end of what the build printed. `watcher` is given the build's
/// processes many times a second.
///
/// The build stays in deice's process group, where it can use the terminal.
pub fn build(
    mut command: Command,
    watcher: &mut (dyn FnMut(&mut Meter) + Send),
) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut tap = Tap::default();
    let stdout = tap.open(Echo::Stdout)?;
    // Two pipes into one file would lose the order of the lines.
    let is_one_file = Handle::stdout().ok() == Handle::stderr().ok();
    command.stderr(if is_one_file { stdout.try_clone()? } else { tap.open(Echo::Stderr)? });
    let child = command.stdout(stdout).spawn()?;
    // The command holds the writing ends.
    drop(command);
    let root = child.id();
    let _orphans = CleanupGuard::new(r#"kill -TERM "$1""#, root.to_string());
    // Without the handler a signal ends deice, and the guard then ends the build.
    let _ = signals::relay(move |signal, is_from_terminal| {
        // A terminal has sent Ctrl-C to the build already, and a second would cut its clean-up short.
        if let Ok(mut meter) = Meter::new(root)
            && !(is_from_terminal && signal == signals::SIGINT)
        {
            meter.look();
            signals::send(signal, meter.pids());
        }
    });
    let status = wait(child, &mut |meter| {
        meter.look();
        watcher(meter);
    })?;
    Ok((status, tap.finish()))
}

/// Waits with no delay, while another thread takes the samples.
fn wait(mut child: Child, sample: &mut (dyn FnMut(&mut Meter) + Send)) -> io::Result<ExitStatus> {
    /// A sample lists every process of the machine, so the pause is this many times its cost.
    const PAUSE_PER_COST: u32 = 30;
    const SHORTEST_PAUSE: Duration = Duration::from_millis(40);
    const LONGEST_PAUSE: Duration = Duration::from_millis(500);
    let (pid, (is_running, end)) = (child.id(), mpsc::channel::<()>());
    let watch = move || {
        let mut pause = SHORTEST_PAUSE;
        let Ok(mut meter) = Meter::new(pid) else { return };
        while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let started = Instant::now();
            sample(&mut meter);
            pause = (started.elapsed() * PAUSE_PER_COST).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("meter".into()).spawn_scoped(scope, watch);
        let status = child.wait();
        drop(is_running);
        // The child's result stands, whatever became of the samples.
        let _ = thread.map(|thread| thread.join());
        status
    })
}

/// The CPU time of all descendants that have ended, and the bytes that the largest one took.
#[cfg(unix)]
fn used_by_children() -> Option<(Duration, u64)> {
    const BYTES_PER_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };
    // SAFETY: zeroes are a valid `rusage`, and the call only fills it in.
    let used = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut used) == 0).then_some(used)?
    };
    let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    Some((time(used.ru_utime) + time(used.ru_stime), used.ru_maxrss as u64 * BYTES_PER_UNIT))
}

#[cfg(not(unix))]
fn used_by_children() -> Option<(Duration, u64)> {
    None
}

/// Runs a command as if deice were not there. On Unix it takes deice's place, and this returns only
/// with an error.
pub fn hand_over(mut command: Command) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    return command.status();
}

/// Ends deice as a child has ended.
pub fn exit_like(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        // A core dump of deice would mislead.
        let _ = rlimit::Resource::CORE.set(0, 0);
        signals::die(signal);
    }
    std::process::exit(status.code().unwrap_or(1))
}
