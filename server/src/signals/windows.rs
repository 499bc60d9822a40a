//! Ctrl-C on Windows, which has no job control.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::SIGINT;

pub fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(|| super::interrupt(SIGINT))?)
}

pub fn relay(handler: impl Fn(i32, bool) + Send + 'static) -> Result<()> {
    Ok(ctrlc::set_handler(move || handler(SIGINT, true))?)
}

/// The console sends Ctrl-C to all of its processes itself.
pub fn send(_: i32, _: impl Iterator<Item = u32>) {}

pub fn send_to_jobs(_: i32) -> bool {
    false
}

pub fn die(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

pub fn running_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub struct Job;

impl Job {
    pub fn start<T>(
        spawn: impl FnOnce() -> std::io::Result<(T, u32)>,
    ) -> std::io::Result<(T, Self)> {
        spawn().map(|(child, _)| (child, Self))
    }

    pub fn kill(&self) {}
}
