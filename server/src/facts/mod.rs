//! Questions about a translation unit, one file for each. Facts name no rule.
//!
//! What a fact cannot work out it leaves unanswered, and an unanswered question raises no alarm.

mod answer;
pub mod asm;
mod builtins;
mod constants;
mod deduction;
mod dependence;
mod env;
mod evaluation;
mod expressions;
mod flow;
pub mod functions;
mod graph;
mod initializers;
mod inlining;
pub mod jumps;
mod launches;
mod layout;
mod library_types;
mod linkage;
mod liveness;
mod loops;
mod memo;
mod memory;
mod names;
mod overloads;
mod pointers;
mod reach;
mod records;
mod recursion;
mod type_uses;
mod types;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use answer::{At, Clue, Found, Witness};
use bumpalo::Bump;
pub use constants::Value;
pub use dependence::{array_bounds, deduces_arguments, pack_constrained_constructor};
pub use env::{Arg, Env};
pub use initializers::{has_nonzero_entry, is_device_variable, is_zero_literal};
pub use loops::{is_unrolled_innermost, unroll_pragma};
pub use memo::{MAX_VIEWS, View};
use memo::{Memo, Views};
pub use names::{Entity, path_of};
pub use reach::{Instance, Reach};
pub use records::runs_constructor;
use rustc_hash::{FxHashMap, FxHashSet};
pub use types::Type;

use crate::syntax::budget::Cut;
use crate::syntax::{Decl, Item, Launchers, Node, Qualifier, Word};
use crate::toolchain::{Flags, Host, Stage, Target};

/// The flags that change which code the compiler keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub device_debug: bool,
    pub rdc: bool,
    /// Unused functions that other files could call are compiled all the same.
    pub keeps_unused_functions: bool,
    pub host: Host,
    pub is_cpp20: bool,
    /// cicc inlines and unrolls of its own accord.
    pub optimises: bool,
}

impl Mode {
    pub fn of(target: &Target) -> Self {
        let flags = target.flags();
        let device_debug = flags.is_some_and(Flags::device_debug);
        let rdc = flags.is_some_and(|flags| flags.rdc);
        Self {
            device_debug,
            rdc,
            keeps_unused_functions: device_debug
                || rdc
                || flags.is_some_and(|flags| flags.has("-keep-device-functions")),
            host: target.host,
            is_cpp20: flags.and_then(|flags| flags.standard).is_some_and(|standard| standard >= 20),
            optimises: !device_debug && flags.is_none_or(|flags| flags.opt_level(Stage::Cicc).level > 1),
        }
    }
}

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
    known: Known<'a>,
}

#[derive(Default)]
struct Known<'a> {
    globals: Memo<Word, &'a [Decl<'a>]>,
    paths: Memo<Word, &'a [&'a [&'a str]]>,
    homes: Memo<Node<'a>, names::Home<'a>>,
    outside_classes: Memo<(Word, &'a [smol_str::SmolStr]), &'a [Entity<'a>]>,
    in_namespace: Memo<Node<'a>, &'a [Entity<'a>]>,
    entities: Memo<At<'a>, &'a [Entity<'a>]>,
    redeclarations: Memo<Node<'a>, &'a [Decl<'a>]>,
    template_parameters: Memo<Node<'a>, &'a [(Node<'a>, &'a str)]>,
    named_types: Memo<At<'a>, Type<'a>>,
    types_at: Memo<At<'a>, Type<'a>>,
    constructors: Memo<Node<'a>, &'a [Decl<'a>]>,
    types: Memo<Entity<'a>, Type<'a>>,
    values: Memo<Entity<'a>, Value>,
    layouts: Memo<Type<'a>, Option<Rc<layout::Layout<'a>>>>,
    writes: Memo<Decl<'a>, Rc<[Node<'a>]>>,
    callees: Memo<At<'a>, Option<overloads::Callee<'a>>>,
    dead_code: Memo<(Instance<'a>, liveness::Pruning), Rc<liveness::DeadCode>>,
    edges: Memo<(Instance<'a>, liveness::Pruning), Rc<[reach::Edge<'a>]>>,
    graphs: Memo<Reach, Rc<graph::Graph<'a>>>,
    qualified: Memo<(Node<'a>, Qualifier), bool>,
    sites: Memo<Node<'a>, &'a [Node<'a>]>,
    launching_sites: Memo<Node<'a>, &'a [Node<'a>]>,
    launchers: Memo<(), Option<&'a Launchers>>,
    parameter_sizes: Memo<At<'a>, &'a [(Node<'a>, u64, u64)]>,
    branches: Memo<Node<'a>, Rc<[Node<'a>]>>,
    inlined: Memo<Instance<'a>, u64>,
    asm: Memo<Node<'a>, Option<Rc<asm::Asm<'a>>>>,
    accesses: Memo<Node<'a>, u64>,
    unrolled: Memo<At<'a>, Option<i128>>,
    constants: Memo<(), Rc<[memory::Sized<'a>]>>,
    shared_globals: Memo<(), Rc<[Entity<'a>]>>,
    shared_uses: Memo<Instance<'a>, Rc<[memory::Sized<'a>]>>,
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
            known: Known::default(),
        }
    }

    fn keep<T: Copy>(&self, values: impl IntoIterator<Item = T>) -> &'a [T] {
        self.arena.alloc_slice_copy(&smallvec::SmallVec::<[T; 8]>::from_iter(values))
    }
}
