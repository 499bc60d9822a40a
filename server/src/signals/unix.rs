//! Signals and job control on Unix.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use signal_hook::iterator::{Signals, SignalsInfo};
use signal_hook::low_level::emulate_default_handler;

use super::{HANDLER, interrupt, lock};

/// Locked for as long as the process is suspended, so that no child starts and no clock is read
/// meanwhile.
static JOBS: Mutex<Jobs> = Mutex::new(Jobs { groups: Vec::new(), suspended_for: Duration::ZERO });

struct Jobs {
    groups: Vec<u32>,
    suspended_for: Duration,
}

pub fn listen() -> Result<()> {
    // `nohup` works by ignoring SIGHUP, which a handler would undo.
    let inherited = [SIGHUP, SIGTERM, SIGTSTP].into_iter().filter(|&signal| !is_ignored(signal));
    // A script's background jobs ignore SIGINT. The script may still send it, to cancel a triage.
    let ignores_ctrl_c = is_ignored(SIGINT);
    let mut signals = Signals::new(inherited.chain([SIGINT, SIGXFSZ]))?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in &mut signals {
            match signal {
                SIGTSTP => suspend(),
                // The write that passed `ulimit -f` fails, and is cleaned up like any other.
                SIGXFSZ => {}
                SIGINT if ignores_ctrl_c && HANDLER.get().is_none() => {}
                _ => interrupt(signal),
            }
        }
    })?;
    Ok(())
}

pub fn relay(handler: impl Fn(i32, bool) + Send + 'static) -> Result<()> {
    let all = [SIGHUP, SIGINT, SIGTERM, SIGTSTP];
    let heeded = all.into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(heeded)?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for info in &mut signals {
            // The kernel's own signals, and so the terminal's, have a positive code.
            if info.si_signo == SIGTSTP {
                suspend()
            } else {
                handler(info.si_signo, info.si_code > 0)
            }
        }
    })?;
    Ok(())
}

pub fn send(signal: i32, pids: impl Iterator<Item = u32>) {
    let Some(signal) = Signal::from_named_raw(signal) else { return };
    for pid in pids.filter_map(|pid| Pid::from_raw(pid as i32)) {
        // This fails only for a process that has just ended.
        let _ = kill_process(pid, signal);
    }
}

/// Returns whether there was a job.
pub fn send_to_jobs(signal: i32) -> bool {
    let jobs = lock(&JOBS);
    if let Some(signal) = Signal::from_named_raw(signal) {
        jobs.send(signal);
    }
    !jobs.groups.is_empty()
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads the
    // present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the process by the signal itself, so that a shell loop around deice ends too.
pub fn die(signal: i32) -> ! {
    let _ = emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

/// Returns when the user resumes the process.
fn suspend() {
    let mut jobs = lock(&JOBS);
    let started = Instant::now();
    jobs.send(Signal::STOP);
    let _ = emulate_default_handler(SIGTSTP);
    jobs.send(Signal::CONT);
    jobs.suspended_for += started.elapsed();
}

impl Jobs {
    fn send(&self, signal: Signal) {
        for group in self.groups.iter().filter_map(|&group| Pid::from_raw(group as i32)) {
            // This fails only for a group that has just ended.
            let _ = kill_process_group(group, signal);
        }
    }
}

/// A clock that stands still while the process is suspended.
pub fn running_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let jobs = lock(&JOBS);
    START.elapsed().saturating_sub(jobs.suspended_for)
}

/// A process group that is suspended and resumed with deice. The terminal's own Ctrl-Z misses it.
pub struct Job(u32);

impl Job {
    /// `spawn` gives a child, and the number of its group.
    pub fn start<T>(
        spawn: impl FnOnce() -> std::io::Result<(T, u32)>,
    ) -> std::io::Result<(T, Self)> {
        let mut jobs = lock(&JOBS);
        let (child, group) = spawn()?;
        jobs.groups.push(group);
        Ok((child, Self(group)))
    }

    /// Ends what is left of the group.
    pub fn kill(&self) {
        if let Some(group) = Pid::from_raw(self.0 as i32) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        lock(&JOBS).groups.retain(|&group| group != self.0);
    }
}
