//! Ctrl-C on Windows, which has no job control.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;

const SIGINT: i32 = 2;

pub fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(|| super::interrupt(SIGINT))?)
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
}
