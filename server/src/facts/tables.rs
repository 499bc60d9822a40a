//! The answers that a `Program` has found so far, in one group of tables for each job.

use std::rc::Rc;

use super::memo::Memo;
use super::memory::SizedVariable;
use super::{
    At, Entity, Instance, Program, Reach, Type, Value, asm, graph, layout, liveness, names,
    overloads, reach,
};
use crate::syntax::{Decl, Launchers, Node, Qualifier, Word};

/// For questions about names.
#[derive(Default)]
pub(super) struct NameTables<'a> {
    pub globals: Memo<Word, &'a [Decl<'a>]>,
    pub paths: Memo<Word, &'a [&'a [&'a str]]>,
    pub homes: Memo<Node<'a>, names::Home<'a>>,
    pub outside_classes: Memo<(Word, &'a [smol_str::SmolStr]), &'a [Entity<'a>]>,
    pub in_namespace: Memo<Node<'a>, &'a [Entity<'a>]>,
    pub entities: Memo<At<'a>, &'a [Entity<'a>]>,
    pub redeclarations: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub template_parameters: Memo<Node<'a>, &'a [(Node<'a>, &'a str)]>,
    pub qualified: Memo<(Node<'a>, Qualifier), bool>,
}

/// For questions about types and values.
#[derive(Default)]
pub(super) struct TypeTables<'a> {
    pub named_types: Memo<At<'a>, Type<'a>>,
    pub types_at: Memo<At<'a>, Type<'a>>,
    pub types: Memo<Entity<'a>, Type<'a>>,
    pub values: Memo<Entity<'a>, Value>,
    pub layouts: Memo<Type<'a>, Option<Rc<layout::Layout<'a>>>>,
    pub constructors: Memo<Node<'a>, &'a [Decl<'a>]>,
    pub callees: Memo<At<'a>, Option<overloads::Callee<'a>>>,
}

/// For questions about what code runs.
#[derive(Default)]
pub(super) struct CallTables<'a> {
    pub writes: Memo<Decl<'a>, Rc<[Node<'a>]>>,
    pub dead_code: Memo<(Instance<'a>, liveness::Pruning), Rc<liveness::DeadCode>>,
    pub edges: Memo<(Instance<'a>, liveness::Pruning), Rc<[reach::Edge<'a>]>>,
    pub graphs: Memo<Reach, Rc<graph::Graph<'a>>>,
    pub sites: Memo<Node<'a>, &'a [Node<'a>]>,
    pub launching_sites: Memo<Node<'a>, &'a [Node<'a>]>,
    pub launchers: Memo<(), Option<&'a Launchers>>,
    pub branches: Memo<Node<'a>, Rc<[Node<'a>]>>,
    pub asm: Memo<Node<'a>, Option<Rc<asm::Asm<'a>>>>,
}

/// For the questions of single rules, each under a name of its own.
#[derive(Default)]
pub(super) struct RuleTables<'a> {
    counts: Memo<(&'static str, At<'a>), Option<i128>>,
    variables: Memo<(&'static str, Option<At<'a>>), Rc<[SizedVariable<'a>]>>,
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
