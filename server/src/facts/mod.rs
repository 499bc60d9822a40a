//! Questions about a translation unit, one file for each. A question that one rule alone asks is in
//! `rules/builtin`.
//!
//! A fact that cannot be worked out is left unanswered, and so never causes a warning.

mod answer;
pub mod asm;
pub mod builtins;
mod constants;
pub mod deduction;
mod dependence;
mod env;
mod evaluation;
mod expressions;
mod flow;
pub mod functions;
mod graph;
mod inlining;
pub mod jumps;
mod launches;
mod layout;
mod library_types;
pub mod liveness;
mod loops;
mod memo;
pub mod memory;
mod mode;
mod names;
mod overloads;
pub mod pointers;
mod reach;
pub mod records;
mod tables;
mod type_uses;
mod types;

use std::cell::{Cell, RefCell};

pub use answer::{At, Clue, Found, Witness};
use bumpalo::Bump;
pub use constants::Value;
pub use deduction::same;
pub use env::{Arg, Env};
pub use evaluation::MAX_DEPTH;
pub use liveness::Pruning;
pub use loops::{Unroll, unroll_pragma};
use memo::Views;
pub use memo::{MAX_VIEWS, View};
pub use memory::is_device_variable;
pub use mode::Mode;
pub use names::{Entity, is_name, path_of};
pub use reach::{Edge, Instance, Reach};
use rustc_hash::{FxHashMap, FxHashSet};
pub use types::Type;

use crate::syntax::Item;
use crate::syntax::budget::Cut;

/// A file in each of its views, and the answers found so far.
pub struct Program<'a> {
    views: Views<'a>,
    arena: &'a Bump,
    evaluation: evaluation::Evaluation,
    /// A limit that cut some answer short while calls were followed.
    cut_in_graph: Cell<Option<Cut>>,
    has_skipped_instances: Cell<bool>,
    envs: RefCell<FxHashMap<&'a [env::Binding<'a>], Env<'a>>>,
    /// The items that were searched for a declaration, in any view.
    looked_up: RefCell<FxHashSet<*const Item>>,
    names: tables::NameTables<'a>,
    types: tables::TypeTables<'a>,
    calls: tables::CallTables<'a>,
    rules: tables::RuleTables<'a>,
}

impl<'a> Program<'a> {
    /// It starts in the first view.
    pub fn new(views: Vec<View<'a>>, arena: &'a Bump) -> Self {
        Self {
            views: Views::new(views),
            arena,
            evaluation: Default::default(),
            cut_in_graph: Cell::default(),
            has_skipped_instances: Cell::default(),
            envs: RefCell::default(),
            looked_up: RefCell::default(),
            names: Default::default(),
            types: Default::default(),
            calls: Default::default(),
            rules: Default::default(),
        }
    }

    /// See `Evaluation::bounded`.
    pub fn bounded<T: Default>(&self, answer: impl FnOnce() -> T) -> T {
        self.evaluation.bounded(answer)
    }

    fn keep<T: Copy>(&self, values: impl IntoIterator<Item = T>) -> &'a [T] {
        self.arena.alloc_slice_copy(&smallvec::SmallVec::<[T; 8]>::from_iter(values))
    }
}

#[cfg(test)]
mod tests;
