//! The analysis counts its steps against one budget, so that no input can keep it busy for ever.
//!
//! It counts steps through tokens and trees: unlike seconds, they give the same result on every
//! machine. A task that runs out is abandoned by unwinding, so no cache can keep half an answer.
//! The count is thread-local, since a node has no reference to the analysis that uses it.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

thread_local! {
    static STEPS_LEFT: Cell<i64> = const { Cell::new(i64::MAX) };
    static CUT: Cell<Option<Cut>> = const { Cell::new(None) };
    static IS_CANCELLED: RefCell<Option<Box<dyn Fn() -> bool>>> = const { RefCell::new(None) };
}

/// What a task unwinds with. Unlike a panic, it prints nothing.
struct OutOfSteps;

#[inline]
pub fn spend(steps: usize) {
    let is_overdrawn = STEPS_LEFT.with(|left| {
        left.set(left.get() - steps as i64);
        left.get() < 0
    });
    if is_overdrawn {
        run_out();
    }
}

/// Charges for finished work without throwing it away. If that overdraws the budget, the next
/// `spend` ends the task.
#[inline]
pub fn spend_later(steps: usize) {
    STEPS_LEFT.set(STEPS_LEFT.get() - steps as i64);
}

#[cold]
fn run_out() -> ! {
    resume_unwind(Box::new(OutOfSteps))
}

/// Runs a task whose checks end early, as if out of steps, once `is_cancelled` says so. It must
/// go on saying so, and the task must keep no report that it got after that.
pub fn cancellable<T>(is_cancelled: impl Fn() -> bool + 'static, task: impl FnOnce() -> T) -> T {
    let outer = IS_CANCELLED.replace(Some(Box::new(is_cancelled)));
    let result = catch_unwind(AssertUnwindSafe(task));
    IS_CANCELLED.set(outer);
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

pub fn is_cancelled() -> bool {
    IS_CANCELLED.with_borrow(|test| test.as_ref().is_some_and(|test| test()))
}

/// For the long loops of a task that has a share of a `Budget`.
pub fn stop_if_cancelled() {
    if is_cancelled() {
        run_out();
    }
}

/// `None` if the task runs out of steps.
pub fn within<T>(steps: u32, task: impl FnOnce() -> T) -> Option<T> {
    measured(steps, task).0
}

/// Like `within`, but also returns the steps that the task took.
fn measured<T>(steps: u32, task: impl FnOnce() -> T) -> (Option<T>, i64) {
    let outer = STEPS_LEFT.replace(steps.into());
    let result = catch_unwind(AssertUnwindSafe(task));
    let taken = i64::from(steps) - STEPS_LEFT.replace(outer);
    match result {
        Ok(value) => (Some(value), taken),
        Err(payload) if payload.is::<OutOfSteps>() => (None, taken),
        Err(panic) => resume_unwind(panic),
    }
}

/// A number of steps for several tasks.
pub struct Budget(Cell<u32>);

impl Budget {
    pub fn new(steps: u32) -> Self {
        Self(Cell::new(steps))
    }

    /// A task may take a quarter of what is left, so that one which runs away leaves enough for the
    /// others. `None` if it does run away.
    pub fn share<T>(&self, task: impl FnOnce() -> T) -> Option<T> {
        let (result, taken) = measured(self.0.get() / 4, || {
            stop_if_cancelled();
            task()
        });
        self.0.set(self.0.get().saturating_sub(taken.try_into().unwrap_or(u32::MAX)));
        result
    }
}

/// A limit at which one question is cut short while its task goes on. Each is reported as a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Evaluation,
    Calls,
    Members,
    Variables,
    Declarators,
    Bindings,
}

impl Cut {
    /// Call it wherever an answer is cut short.
    pub fn note(self) {
        CUT.set(Some(self));
    }

    /// The words that complete "the limit on ..." in a message.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Evaluation => "the depth and length of an evaluation",
            Self::Calls => "the calls that are followed",
            Self::Members => "the members of a class",
            Self::Variables => "the variables that are followed",
            Self::Declarators => "the `*` and `[]` of a type",
            Self::Bindings => "the ways to match a pattern",
        }
    }
}

/// Runs a task, and returns a limit that cut one of its answers short, if any. The caller must
/// report that limit, or `note` it again.
pub fn watch_for_cuts<T>(task: impl FnOnce() -> T) -> (T, Option<Cut>) {
    let outer = CUT.take();
    let value = task();
    (value, CUT.replace(outer))
}
