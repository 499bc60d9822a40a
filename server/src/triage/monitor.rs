//! What all compiler runs of one triage share: limits, the count, progress and cancelling.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;

use crate::driver::{Cancel, Limits};
use crate::sync::lock;

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Such as `Locating`.
    pub step: &'static str,
    /// Compiler runs started so far.
    pub runs: usize,
    /// A stage that is taking a while, such as "cicc for sm_90", and its time so far.
    pub stage: Option<(String, Duration)>,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.step)?;
        match &self.stage {
            Some((stage, time)) => write!(f, ": {stage}, {:.0} s", time.as_secs_f64().ceil()),
            None => Ok(()),
        }
    }
}

pub struct Monitor<'a> {
    pub limits: Limits,
    pub cancel: Cancel,
    /// How many compilers may run at once.
    pub jobs: usize,
    report: &'a (dyn Fn(Progress) + Sync),
    progress: Mutex<Progress>,
    spent: Mutex<Duration>,
}

impl<'a> Monitor<'a> {
    pub fn new(
        limits: Limits,
        jobs: usize,
        cancel: &Cancel,
        report: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let (progress, spent) = Default::default();
        Self { limits, cancel: cancel.clone(), jobs: jobs.max(1), report, progress, spent }
    }

    pub fn begin(&self, step: &'static str) {
        tracing::info!(runs = self.runs(), "{step}");
        self.update(|progress| (progress.step, progress.stage) = (step, None));
    }

    pub fn count_run(&self) {
        self.update(|progress| (progress.runs, progress.stage) = (progress.runs + 1, None));
    }

    pub fn note_stage(&self, stage: String, time: Duration) {
        self.update(|progress| progress.stage = Some((stage, time)));
    }

    pub fn spend(&self, time: Duration) {
        *lock(&self.spent) += time;
    }

    /// The times of all compiler runs so far, added up.
    pub fn spent(&self) -> Duration {
        *lock(&self.spent)
    }

    pub fn runs(&self) -> usize {
        lock(&self.progress).runs
    }

    fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = lock(&self.progress);
        change(&mut progress);
        (self.report)(progress.clone());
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
