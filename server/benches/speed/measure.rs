//! What a command costs.

use std::io::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Times are in seconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    /// User and system time, of all its threads and children.
    pub cpu: f64,
    pub peak_megabytes: f64,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// `DEICE` names another binary than the one that cargo built.
pub fn deice() -> Command {
    Command::new(std::env::var_os("DEICE").unwrap_or_else(|| env!("CARGO_BIN_EXE_deice").into()))
}

/// Runs one of the repository's installers, and returns the path that it prints.
pub fn provided_by(script: &str, argument: &str) -> Result<PathBuf> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts").join(script);
    let output = Command::new(&script).arg(argument).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{} {argument} failed", script.display());
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// The medians of several runs. A command that fails has measured nothing.
pub fn cost_of(command: &mut Command, runs: usize) -> Result<Cost> {
    let costs: Vec<Cost> = (0..runs).map(|_| run(command)).collect::<Result<_>>()?;
    let middle = |part: fn(&Cost) -> f64| median(costs.iter().map(part).collect());
    Ok(Cost {
        wall: middle(|it| it.wall),
        cpu: middle(|it| it.cpu),
        peak_megabytes: middle(|it| it.peak_megabytes),
    })
}

#[allow(clippy::zombie_processes, reason = "`wait4` reaps it")]
fn run(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let child = command
        .stdout(Stdio::null())
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id().try_into()?, &mut status, 0, &mut usage), usage)
    };
    let wall = start.elapsed().as_secs_f64();
    ensure!(reaped > 0, Error::last_os_error());
    ensure!(status == 0, "{command:?} failed; run it to see why");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(Cost { wall, cpu, peak_megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6 })
}
