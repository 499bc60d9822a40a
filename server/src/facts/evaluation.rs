//! Bounds one question, so that a recursive template or a sum of 200,000 terms ends as "unknown".

use std::cell::Cell;

use crate::syntax::budget::Cut;

pub const MAX_DEPTH: u16 = 150;
const MAX_STEPS: u16 = 20_000;

/// The recursion depth and the steps of the current question.
#[derive(Default)]
pub(super) struct Evaluation {
    depth: Cell<u16>,
    steps: Cell<u16>,
    /// The steps of all questions so far.
    pub total_steps: Cell<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Used {
    depth: u16,
    steps: u16,
}

impl Used {
    pub fn is_at_least(self, other: Self) -> bool {
        self.depth >= other.depth && self.steps >= other.steps
    }
}

/// Goes back up one level, even if the task is abandoned.
struct Level<'a>(&'a Cell<u16>);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

impl Evaluation {
    pub fn used(&self) -> Used {
        let depth = self.depth.get();
        Used { depth, steps: if depth == 0 { 0 } else { self.steps.get() } }
    }

    /// Runs one level of a recursive question, or gives up with the default answer.
    pub fn bounded<T: Default>(&self, answer: impl FnOnce() -> T) -> T {
        let Used { depth, steps } = self.used();
        self.total_steps.set(self.total_steps.get() + 1);
        if depth >= MAX_DEPTH || steps >= MAX_STEPS {
            Cut::Evaluation.note();
            return T::default();
        }
        self.steps.set(steps + 1);
        self.depth.set(depth + 1);
        let _level = Level(&self.depth);
        answer()
    }
}
