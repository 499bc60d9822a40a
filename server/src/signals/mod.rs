//! What the process does on Ctrl-C, Ctrl-Z and their like.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::{Result, anyhow};
pub use platform::{Job, die, running_time, send, send_to_jobs};
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

use crate::sync::lock;

pub const SIGINT: i32 = 2;

static HANDLER: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
static DEFERRING: Mutex<()> = Mutex::new(());
/// The signal that will end the process as soon as nothing defers it, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// Runs `handler` on a request to stop, in place of ending the process. A process has one handler.
pub fn on_interrupt(handler: impl Fn() + Send + Sync + 'static) -> Result<()> {
    HANDLER.set(Box::new(handler)).map_err(|_| anyhow!("Ctrl-C has a handler already"))?;
    listen()
}

static HAS_RELAYED: AtomicBool = AtomicBool::new(false);

/// For a process that stands in front of another: gives `handler` the number of each request to
/// stop, and whether the terminal sent it. A signal that deice was told to ignore stays ignored, in its children too.
pub fn relay(handler: impl Fn(i32, bool) + Send + 'static) -> Result<()> {
    platform::relay(move |signal, is_from_terminal| {
        HAS_RELAYED.store(true, Ordering::SeqCst);
        handler(signal, is_from_terminal);
    })
}

/// Whether `relay` has had a request to stop.
pub fn has_relayed() -> bool {
    HAS_RELAYED.load(Ordering::SeqCst)
}

/// While this lives, a request to stop waits.
pub struct Deferral {
    _lock: MutexGuard<'static, ()>,
}

impl Deferral {
    pub fn begin() -> Result<Self> {
        listen()?;
        Ok(Self { _lock: lock(&DEFERRING) })
    }

    /// Whether the process ends when this is dropped.
    pub fn is_interrupted(&self) -> bool {
        PENDING.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if self.is_interrupted() {
            platform::die(PENDING.load(Ordering::SeqCst));
        }
    }
}

fn listen() -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    match STARTED.get_or_init(platform::listen) {
        Ok(()) => Ok(()),
        Err(why) => Err(anyhow!("cannot watch for Ctrl-C: {why}")),
    }
}

/// Runs on the listening thread.
fn interrupt(signal: i32) {
    if HANDLER.get().is_none() {
        PENDING.store(signal, Ordering::SeqCst);
    }
    let _lock = lock(&DEFERRING);
    match HANDLER.get() {
        Some(handler) => handler(),
        None => platform::die(signal),
    }
}
