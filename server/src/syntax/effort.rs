//! Counts the steps taken through tokens and trees, so that work which grows faster than its input comes to an end.
//!
//! Steps, unlike seconds, give the same result on every machine. The count is the thread's, since a node has no way
//! to the analysis that holds it.

use std::cell::Cell;

thread_local! {
    static LEFT: Cell<i64> = const { Cell::new(i64::MAX) };
}

#[inline]
pub fn spend(steps: usize) {
    LEFT.set(LEFT.get() - steps as i64);
}

/// Once it is, scans and facts give up, and what they answer must be neither reported nor kept.
#[inline]
pub fn is_spent() -> bool {
    LEFT.get() < 0
}

pub fn within<T>(steps: u32, task: impl FnOnce() -> T) -> T {
    let _outer = Restore(LEFT.replace(steps.into()));
    task()
}

/// A number of steps for several tasks.
pub struct Allowance(Cell<u32>);

impl Allowance {
    pub fn new(steps: u32) -> Self {
        Self(Cell::new(steps))
    }

    /// A task may take a quarter of what is left, so that one which runs away leaves enough for the others.
    pub fn share<T>(&self, task: impl FnOnce() -> T) -> T {
        let given = self.0.get() / 4;
        within(given, || {
            let result = task();
            let taken = u32::try_from(i64::from(given) - LEFT.get()).unwrap_or(u32::MAX);
            self.0.set(self.0.get().saturating_sub(taken));
            result
        })
    }
}

/// The language server outlives a panic.
struct Restore(i64);

impl Drop for Restore {
    fn drop(&mut self) {
        LEFT.set(self.0);
    }
}
