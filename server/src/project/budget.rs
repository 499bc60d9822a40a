//! Bounds the time and the memory that reading one build can cost.

use std::cell::Cell;
use std::sync::Arc;

use super::{Build, start_of};
use crate::text::Source;

const MAX_BYTES: usize = 1 << 30;
pub const MAX_DEPTH: usize = 200;

pub struct Budget {
    max_steps: usize,
    steps: Cell<usize>,
    bytes: Cell<usize>,
}

impl Budget {
    /// What a word of a list costs beyond its text, and about what one comparison of two words
    /// costs.
    pub const WORD: usize = 32;

    pub fn of_steps(max_steps: usize) -> Self {
        Self { max_steps, steps: Cell::new(0), bytes: Cell::new(0) }
    }

    /// Whether the limits allow one more step, so many levels deep.
    pub fn step(&self, depth: usize) -> bool {
        self.steps.set(if depth > MAX_DEPTH {
            usize::MAX
        } else {
            self.steps.get().saturating_add(1)
        });
        !self.is_spent()
    }

    /// Charges for work that costs as much as copying so many bytes. Returns whether the limits
    /// allow it.
    pub fn spend(&self, bytes: usize) -> bool {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        !self.is_spent()
    }

    fn is_spent(&self) -> bool {
        self.steps.get() > self.max_steps || self.bytes.get() > MAX_BYTES
    }

    /// Replaces the build by an error if a limit cut the reading short, since it is then
    /// incomplete.
    pub fn checked(&self, build: Build, file: &Arc<Source>) -> Build {
        if !self.is_spent() {
            return build;
        }
        let limit = match self.steps.get() {
            usize::MAX => format!(
                "{MAX_DEPTH} levels, as an include, a function or a variable that uses itself does"
            ),
            steps if steps > self.max_steps => format!("{} steps", self.max_steps),
            _ => format!("{} GiB of text handled", MAX_BYTES >> 30),
        };
        Build::broken(start_of(file), format!("it runs over the limit of {limit}"))
    }
}
