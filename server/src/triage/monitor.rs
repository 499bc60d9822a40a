//! What all compiler runs of one triage share: limits, the count, progress and cancelling.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use crate::driver::{Cancel, Limits};
use crate::sync::lock;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Such as `Locating`.
    pub step: &'static str,
    /// Compiler runs started so far.
    pub runs: usize,
}

pub struct Monitor<'a> {
    pub limits: Limits,
    pub cancel: Cancel,
    /// How many compilers may run at once.
    pub jobs: usize,
    report: &'a (dyn Fn(Progress) + Sync),
    progress: Mutex<Progress>,
}

impl<'a> Monitor<'a> {
    pub fn new(
        limits: Limits,
        jobs: usize,
        cancel: &Cancel,
        report: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let progress = Mutex::new(Progress { step: "", runs: 0 });
        Self { limits, cancel: cancel.clone(), jobs: jobs.max(1), report, progress }
    }

    pub fn begin(&self, step: &'static str) {
        tracing::info!(runs = self.runs(), "{step}");
        self.update(|progress| progress.step = step);
    }

    pub fn count_run(&self) {
        self.update(|progress| progress.runs += 1);
    }

    pub fn runs(&self) -> usize {
        lock(&self.progress).runs
    }

    fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = lock(&self.progress);
        change(&mut progress);
        (self.report)(*progress);
    }
}

/// Maps `items` on up to `jobs` threads, and keeps their order. It starts threads of its own, since
/// they only wait for compilers, and a server's pool must stay free for typing.
pub fn in_parallel<T: Sync, R: Send>(
    jobs: usize,
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let drain = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(item);
            lock(&results).push((index, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            scope.spawn(drain);
        }
        drain();
    });
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
