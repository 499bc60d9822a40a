//! The threads that analyse, and what a panic costs on them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::syntax::limits::STACK_BYTES;
use crate::terminal::note;

/// In a pool of one, so that the workspace's parallel loops stay on this thread and its large
/// stack.
pub fn spawn_for_analysis(name: &'static str, work: impl FnOnce() + Send + 'static) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).thread_name(move |_| name.into());
    match pool.stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.spawn(work),
        Err(why) => note(format_args!("deice: the {name} thread cannot start: {why}")),
    }
}

/// `None` after a panic, whose message is on stderr, which editors log.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
