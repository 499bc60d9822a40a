//! The answers that a `Program` has found so far, in one group of tables for each job.

use std::cell::RefCell;
use std::rc::Rc;

use smol_str::SmolStr;

use super::memo::Memo;
use super::memory::SizedVariable;
use super::{
    Arg, At, Entity, Instance, Program, Pruning, Reach, Resolution, Size, Type, Value, deduction,
    graph, layout, leads, liveness, names, namespaces, reach,
};
use crate::syntax::{Decl, Item, Node, Qualifier, Slice, UserSearch, Word};

/// A name, the namespace that it is written with, and the one that it is seen from.
type QualifiedName<'a> = (Word, &'a [&'a str], &'a [SmolStr]);

/// A function, its object and its arguments.
type Call<'a> = (Instance<'a>, Option<Value<'a>>, &'a [Value<'a>]);

/// For questions about names.
#[derive(Default)]
pub(super) struct NameTables<'a> {
    pub globals: Memo<Word, &'a [Decl<'a>]>,
    pub paths: Memo<Word, &'a [&'a [&'a str]]>,
    pub homes: Memo<Node<'a>, names::Home<'a>>,
    pub in_namespace: Memo<QualifiedName<'a>, &'a [Entity<'a>]>,
    /// The directives, and the declarations of each name.
    pub usings: Memo<Option<Word>, &'a [namespaces::Using<'a>]>,
    pub surroundings: Memo<Node<'a>, namespaces::Surroundings<'a>>,
    pub first_declarations: Memo<Node<'a>, Option<&'a Item>>,
    pub entities: Memo<At<'a>, &'a [Entity<'a>]>,
    pub redeclarations: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub specializations: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub template_parameters: Memo<Node<'a>, &'a [deduction::Parameter<'a>]>,
    pub packs: Memo<Node<'a>, &'a [&'a str]>,
    pub qualified: Memo<(Node<'a>, Qualifier), bool>,
    pub of_function: Memo<Word, bool>,
    pub of_virtual: Memo<Word, bool>,
    pub of_operator: Memo<Word, bool>,
    pub has_adaptors: Memo<(), bool>,
    pub unread: Memo<Word, bool>,
    pub tables: Memo<Word, bool>,
    pub takes_only_values: Memo<Word, bool>,
    pub predicates: Memo<Word, bool>,
}

/// For questions about types and values.
#[derive(Default)]
pub(super) struct TypeTables<'a> {
    pub named_types: Memo<At<'a>, Type<'a>>,
    pub types_at: Memo<At<'a>, Type<'a>>,
    pub of_operations: Memo<At<'a>, Type<'a>>,
    pub types: Memo<Entity<'a>, Type<'a>>,
    pub constness: Memo<Entity<'a>, super::constness::Cv>,
    pub arguments: Memo<At<'a>, &'a [Arg<'a>]>,
    pub instances: Memo<(Entity<'a>, &'a [Arg<'a>]), Option<Entity<'a>>>,
    pub with_bases: Memo<Type<'a>, &'a [Type<'a>]>,
    pub special_parts: Memo<Type<'a>, &'a [Type<'a>]>,
    pub virtual_methods: Memo<Type<'a>, &'a [Entity<'a>]>,
    pub methods: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub made: Memo<At<'a>, Option<Type<'a>>>,
    pub values: Memo<Entity<'a>, Value<'a>>,
    pub tags: Memo<Type<'a>, Option<Value<'a>>>,
    pub results: Memo<Call<'a>, Value<'a>>,
    pub layouts: Memo<Type<'a>, Option<Rc<layout::Layout<'a>>>>,
    pub sizes: Memo<Type<'a>, Option<Size>>,
    pub constructors: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub covering: Memo<(Entity<'a>, Entity<'a>, usize), bool>,
    pub callees: Memo<At<'a>, Resolution<'a>>,
}

/// For questions about what code runs.
#[derive(Default)]
pub(super) struct CallTables<'a> {
    pub mentions: Memo<(Node<'a>, Decl<'a>), &'a [Node<'a>]>,
    pub writes: Memo<Decl<'a>, Rc<[Node<'a>]>>,
    pub changed: Memo<Entity<'a>, Option<bool>>,
    pub unread: Memo<Entity<'a>, bool>,
    pub may_drop_asm: Memo<Node<'a>, bool>,
    /// For the front end, and for the later stages.
    pub branches: Memo<(Node<'a>, bool), &'a [Node<'a>]>,
    pub deciding_branches: Memo<(&'a [Node<'a>], Pruning), Option<&'a [Node<'a>]>>,
    pub conditions: Memo<At<'a>, Value<'a>>,
    pub trips: Memo<At<'a>, Option<i128>>,
    pub never_runs: Memo<At<'a>, bool>,
    pub dead_code: Memo<(Instance<'a>, Pruning), Rc<liveness::DeadCode<'a>>>,
    pub sites: Memo<Node<'a>, &'a [Node<'a>]>,
    pub leads: Memo<(At<'a>, Pruning), &'a [leads::Lead<'a>]>,
    pub inlined: Memo<At<'a>, Option<Instance<'a>>>,
    pub edges: Memo<(Instance<'a>, Pruning), Rc<[reach::Edge<'a>]>>,
    pub extern_instances: Memo<Node<'a>, &'a [Instance<'a>]>,
    pub slices: Memo<&'a [&'a Item], Option<Rc<Slice<'a>>>>,
    pub may_be_emitted: Memo<(), Rc<RefCell<UserSearch<'a>>>>,
    pub graphs: Memo<(reach::Focus<'a>, Reach), Rc<graph::Graph<'a>>>,
}

/// For the questions of single rules, each under a name of its own.
#[derive(Default)]
pub(super) struct RuleTables<'a> {
    counts: Memo<(&'static str, At<'a>), Option<i128>>,
    variables: Memo<(&'static str, Option<At<'a>>), Rc<[SizedVariable<'a>]>>,
    nodes: Memo<(&'static str, Node<'a>), &'a [Node<'a>]>,
    items: Memo<(&'static str, &'a [&'a Item]), &'a [&'a Item]>,
}

impl<'a> Program<'a> {
    /// Works out a number once for each node.
    pub fn remember_count(
        &self,
        question: &'static str,
        at: At<'a>,
        compute: impl FnOnce() -> Option<i128>,
    ) -> Option<i128> {
        self.recall(&self.rules.counts, (question, at), compute)
    }

    /// Works out a list of nodes once for all instances of a node.
    pub fn remember_nodes(
        &self,
        question: &'static str,
        node: Node<'a>,
        compute: impl FnOnce() -> Vec<Node<'a>>,
    ) -> &'a [Node<'a>] {
        self.recall(&self.rules.nodes, (question, node), || self.keep(compute()))
    }

    /// Works out a list of items once for the unit, or once for some items to choose among.
    pub fn remember_items(
        &self,
        question: &'static str,
        among: &[&'a Item],
        compute: impl FnOnce() -> Vec<&'a Item>,
    ) -> &'a [&'a Item] {
        let key = (question, self.keep(among.iter().copied()));
        self.recall(&self.rules.items, key, || self.keep(compute()))
    }

    /// Works out a list of variables once for each node, or once for the unit.
    pub fn remember_variables(
        &self,
        question: &'static str,
        at: Option<At<'a>>,
        compute: impl FnOnce() -> Rc<[SizedVariable<'a>]>,
    ) -> Rc<[SizedVariable<'a>]> {
        self.recall(&self.rules.variables, (question, at), compute)
    }
}
