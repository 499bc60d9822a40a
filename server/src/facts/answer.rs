//! The types in which facts are asked for and answered.

use std::rc::Rc;

use super::graph::Graph;
use super::{Env, Size};
use crate::syntax::Node;
use crate::text::Span;

/// A node, in one instantiation of the templates around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct At<'a> {
    pub node: Node<'a>,
    pub env: Env<'a>,
}

impl<'a> At<'a> {
    pub fn new(node: Node<'a>) -> Self {
        Self { node, env: Env::EMPTY }
    }

    /// Another node of the same instantiation.
    pub fn with(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        self.node.field(name).map(|node| self.with(node))
    }
}

/// A place that shows why a fact holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub span: Span,
    pub message: String,
}

impl Witness {
    pub fn new(node: Node, message: impl Into<String>) -> Self {
        Self { span: node.span(), message: message.into() }
    }
}

/// Witnesses that are spelled out only for a match that becomes a finding.
#[derive(Clone)]
pub enum Clue<'a> {
    One(Witness),
    /// A parameter and its size.
    Parameter(Node<'a>, u64),
    /// A variable's name and its size.
    Variable(Node<'a>, u64),
    /// The calls that lead to a visit.
    Chain(Rc<Graph<'a>>, usize),
}

impl Clue<'_> {
    pub fn witnesses(&self) -> Vec<Witness> {
        match self {
            Self::One(witness) => vec![witness.clone()],
            Self::Parameter(node, size) => {
                vec![Witness::new(*node, format!("this takes {size} bytes"))]
            }
            Self::Variable(name, size) => {
                vec![Witness::new(*name, format!("`{}` takes {size} bytes", name.text()))]
            }
            Self::Chain(graph, visit) => graph.chain(*visit),
        }
    }
}

/// Why a fact may not hold after all, mildest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// It rests on what the optimiser or a library usually does.
    Estimate,
    /// It holds only if the code is compiled, and the way there was not followed.
    NotFollowed,
    /// It holds only if a branch of `#if` that may be off is on.
    Branch,
}

/// One way in which a fact holds.
#[derive(Clone)]
pub struct Found<'a> {
    /// What was found: the node asked about, or the one that a link leads to.
    pub at: At<'a>,
    pub number: i128,
    /// If the number is only a lower bound, the upper one.
    pub most: Option<i128>,
    pub doubt: Doubt,
    pub clues: Vec<Clue<'a>>,
}

impl<'a> Found<'a> {
    pub fn new(at: At<'a>) -> Self {
        Self { at, number: 0, most: None, doubt: Doubt::None, clues: Vec::new() }
    }

    pub fn counting(self, number: impl TryInto<i128>) -> Self {
        Self { number: number.try_into().unwrap_or(i128::MAX), ..self }
    }

    pub fn shown_by(self, witnesses: impl IntoIterator<Item = Witness>) -> Self {
        self.with_clues(witnesses.into_iter().map(Clue::One))
    }

    pub fn with_clues(mut self, clues: impl IntoIterator<Item = Clue<'a>>) -> Self {
        self.clues.extend(clues);
        self
    }

    pub fn sized(self, size: Size) -> Self {
        Self { most: Some(size.most.into()), ..self.counting(size.least) }
    }

    pub fn in_doubt(self, doubt: Doubt) -> Self {
        Self { doubt: self.doubt.max(doubt), ..self }
    }

    /// With `true`, it stands in a branch of `#if` that may be off.
    pub fn doubted(self, is_conditional: bool) -> Self {
        if is_conditional { self.in_doubt(Doubt::Branch) } else { self }
    }
}
