//! Questions about a translation unit, one file for each. A question that one rule alone asks is in
//! `rules/builtin`.
//!
//! A fact that cannot be worked out is left unanswered, and so never causes a warning. Where
//! it would decide a finding, there is an info or a gap.

mod algorithms;
mod answer;
pub mod asm;
mod binding;
pub mod builtins;
mod call_values;
mod calls;
mod carriers;
mod class_deduction;
mod class_traits;
mod constants;
mod constness;
mod constraints;
mod construction;
mod containers;
mod conversion_operators;
mod conversions;
mod cub_algorithms;
pub mod cub_storage;
mod declared_types;
pub mod deduction;
mod definitions;
mod dependence;
mod device_vectors;
mod env;
mod equality;
mod evaluation;
mod explorer;
mod expressions;
mod floats;
mod flow;
pub mod functions;
mod graph;
mod held_pointers;
mod host_pass;
mod implicit_calls;
mod initial_values;
mod initializers;
mod inlining;
mod interpreter;
mod iterators;
pub mod jumps;
mod lambdas;
mod layout;
mod leads;
mod library_calls;
mod library_results;
mod library_types;
pub mod liveness;
mod loops;
mod memo;
pub mod memory;
mod mode;
mod names;
mod namespaces;
mod operators;
mod overloads;
mod packs;
pub mod pointers;
mod promotion;
mod ranges;
mod reach;
pub mod records;
mod redeclarations;
mod roots;
mod signatures;
mod sizes;
mod specializations;
mod std_traits;
mod tables;
pub mod terms;
mod thrust_algorithms;
mod toolkit_overloads;
mod type_uses;
mod types;
mod unused;
mod usage;
mod validity;
mod variables;
mod virtuals;
mod widening;
mod writes;

use std::cell::{Cell, RefCell};

pub use answer::{At, Clue, Doubt, Found, Witness};
use bumpalo::Bump;
pub use calls::{Callee, Resolution};
pub use constants::Value;
pub use env::{Arg, Env};
pub use equality::same;
pub use evaluation::MAX_DEPTH;
pub use graph::Graph;
pub use lambdas::holder_of;
pub use leads::is_computed_at_compile_time;
pub use liveness::Pruning;
pub use loops::{Unroll, unroll_pragma};
use memo::Views;
pub use memo::{MAX_VIEWS, View};
pub use memory::is_device_variable;
pub use mode::Mode;
pub use names::{Entity, is_name, path_of};
pub use reach::{Edge, Effort, Instance, Reach};
use rustc_hash::FxHashMap;
pub use sizes::Size;
pub use types::Type;

/// A file in each of its views, and the answers found so far.
pub struct Program<'a> {
    views: Views<'a>,
    arena: &'a Bump,
    evaluation: evaluation::Evaluation,
    locals: interpreter::Locals<'a>,
    focus: Cell<reach::Focus<'a>>,
    envs: RefCell<FxHashMap<&'a [env::Binding<'a>], Env<'a>>>,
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
            locals: Default::default(),
            focus: Cell::default(),
            envs: RefCell::default(),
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
