//! Whether a piece of code gets to a stage of the compiler: for certain, not at all, or by a way
//! that was not followed.
//!
//! The question is asked backwards. A rule names its goals, their `Slice` gives the declarations
//! that may lead to them, and only the instances of those are worked out.

use std::rc::Rc;

use super::explorer::{Explorer, UNKNOWN_CONDITION};
use super::graph::Graph;
use super::liveness::{Pruning, is_unevaluated};
use super::usage::UsedItems;
use super::{At, Clue, Doubt, Env, Found, Program, Witness, functions};
use crate::syntax::{Item, Node, Slice, budget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The kernels and device lambdas that host code names, and the host code on the way to them.
    Launched,
    /// The front end works through it: all but templates that nothing uses.
    Instantiated,
    /// It is translated: kernels, functions that other files can call, and what those use.
    Generated,
    /// It ends up in the PTX.
    Emitted,
}

/// So few declarations are worth a search of their own.
const MAX_SHORT_WAY: usize = 16;

/// What the current rule wants to know the ways to.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Focus<'a> {
    /// `None` for all code.
    goals: Option<&'a [&'a Item]>,
    effort: Effort,
}

/// How much work the ways to some goals are worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Effort {
    /// They give an info at most, or lie so deep in a library that no search would end.
    Slight,
    /// They fail only with unusual values.
    #[default]
    Routine,
    /// They fail if they are compiled at all.
    Thorough,
}

impl Effort {
    /// Steps of evaluation for one graph.
    pub(super) fn steps(self) -> usize {
        match self {
            Self::Slight => 2_500,
            Self::Routine => 25_000,
            Self::Thorough => 2_000_000,
        }
    }

    /// Past this many instances of a function, one with unknown arguments stands for the rest.
    pub(super) fn instances(self, is_kernel: bool) -> usize {
        // A dispatch over a few options makes hundreds of kernels, each with limits of its own.
        if self == Self::Thorough || is_kernel { 2048 } else { 256 }
    }
}

/// A function with its template arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance<'a> {
    pub function: Node<'a>,
    pub env: Env<'a>,
}

impl<'a> Instance<'a> {
    pub fn at(&self, node: Node<'a>) -> At<'a> {
        At { node, env: self.env }
    }

    pub fn name(&self) -> String {
        functions::name(self.function)
            .map_or_else(|| "a lambda".to_owned(), |name| format!("`{}`", name.base_name()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge<'a> {
    pub site: Node<'a>,
    pub callee: Instance<'a>,
}

impl<'a> Program<'a> {
    /// Later questions are mostly about these items, or about any if there is no list.
    pub fn focus_on(&self, goals: Option<&[&'a Item]>, effort: Effort) {
        let goals = goals.map(|goals| self.keep(goals.iter().copied()));
        self.focus.set(Focus { goals, effort });
    }

    /// Whether more than so many declarations of headers may lead to the current goals.
    pub fn has_more_ways_than(&self, most: usize) -> bool {
        let unit = self.unit_by_names();
        self.slice(self.focus.get()).is_none_or(|slice| {
            slice.items.iter().filter(|item| !unit.is_in_main_file(item)).count() > most
        })
    }

    /// The first of some items that code which is compiled in any case names, however indirectly.
    pub fn first_named(&self, items: &[&'a Item]) -> Option<&'a Item> {
        let mut used = UsedItems::by_name_alone(self);
        items.iter().copied().find(|item| used.may_use(item))
    }

    /// The ways to the current goals.
    pub fn graph(&self, reach: Reach) -> Rc<Graph<'a>> {
        self.graph_for(self.focus.get(), reach)
    }

    /// The ways to an item, whether or not it is among the goals.
    pub fn graph_towards(&self, item: &'a Item, reach: Reach) -> Rc<Graph<'a>> {
        let focus = self.focus.get();
        let (shared, own) = (self.graph(reach), Focus { goals: Some(self.keep([item])), ..focus });
        let needs_own = match self.slice(focus) {
            _ if shared.has_item(item) => false,
            Some(slice) => !slice.contains(item),
            // Other goals may have used up the work, though the way to this one is short.
            None => {
                shared.stopped_at.is_some()
                    && self.slice(own).is_some_and(|slice| slice.items.len() <= MAX_SHORT_WAY)
            }
        };
        if needs_own { self.graph_for(own, reach) } else { shared }
    }

    fn slice(&self, focus: Focus<'a>) -> Option<Rc<Slice<'a>>> {
        let goals = focus.goals?;
        self.recall(&self.calls.slices, goals, || {
            Slice::towards(goals, self.unit_by_names()).map(Rc::new)
        })
    }

    fn graph_for(&self, mut focus: Focus<'a>, reach: Reach) -> Rc<Graph<'a>> {
        let slice = self.slice(focus);
        // All rules that need all code share one graph.
        if slice.is_none() {
            focus.goals = None;
        }
        self.recall(&self.calls.graphs, (focus, reach), || {
            let _span = tracing::debug_span!(
                "follow calls",
                ?reach,
                items = slice.as_ref().map(|slice| slice.items.len())
            )
            .entered();
            let is_for_device = matches!(reach, Reach::Generated | Reach::Emitted);
            let host = is_for_device.then(|| self.graph_for(focus, Reach::Launched));
            // A call whose evaluation is cut short is one that was not followed, and needs no gap.
            let (graph, _) = budget::watch_for_cuts(|| {
                let roots = match &host {
                    Some(host) => self.device_roots(host, reach),
                    None => self.roots(slice.as_deref(), focus.effort == Effort::Thorough),
                };
                let explorer =
                    Explorer::new(self, slice.as_deref(), reach, focus.effort, host.as_deref());
                explorer.explore(roots)
            });
            Rc::new(graph)
        })
    }

    /// The declarations that may lead to the current goals, unless that is nearly all.
    pub fn items_on_the_way(&self) -> Vec<&'a Item> {
        self.slice(self.focus.get()).map(|slice| slice.items.clone()).unwrap_or_default()
    }

    /// Those of some items that hold code which gets this far, or may.
    pub fn maybe_reached(&self, mut items: Vec<&'a Item>, reach: Reach) -> Vec<&'a Item> {
        let graph = self.graph(reach);
        let mut used = UsedItems::new(self, vec![&graph]);
        items.retain(|item| {
            graph.has_item(item) || (graph.stopped_at.is_some() && used.may_use(item))
        });
        items
    }

    /// Those of some items that the code on the way to the goals names.
    pub fn named_by_reached(&self, mut items: Vec<&'a Item>, reach: Reach) -> Vec<&'a Item> {
        let graphs = [self.graph(reach), self.graph(Reach::Launched)];
        let mut used = UsedItems::new(self, graphs.iter().map(|graph| &**graph).collect());
        items.retain(|item| used.may_use(item));
        items
    }

    /// One answer for each instantiation in which a node gets this far, or may, with the calls that
    /// lead to it.
    pub fn reached(&self, node: Node<'a>, reach: Reach) -> Vec<Found<'a>> {
        let is_template = || functions::is_templated(node);
        let Some(function) = functions::owner(node) else {
            let is_there = reach == Reach::Instantiated
                || node.ancestors().chain([node]).any(super::is_device_variable);
            return if is_there && !is_template() {
                vec![Found::new(At::new(node))]
            } else {
                Vec::new()
            };
        };
        let pruning = self.pruning(reach);
        let if_live = |env| {
            let found = Found::new(At { node, env });
            if node == function {
                return Some(found);
            }
            let dead = self.dead_code_at(Instance { function, env }, pruning, node);
            match dead.deciding_condition(node) {
                _ if dead.is_dead(node) => None,
                Some(condition) => Some(
                    found
                        .in_doubt(Doubt::NotFollowed)
                        .shown_by([Witness::new(condition, UNKNOWN_CONDITION)]),
                ),
                None => Some(found),
            }
        };
        let is_root = match reach {
            Reach::Instantiated | Reach::Launched if !is_template() => {
                return vec![Found::new(At::new(node))];
            }
            Reach::Instantiated | Reach::Launched => false,
            _ if node.ancestors().any(is_unevaluated) => return Vec::new(),
            _ if !self.may_run_on_device(function) => return Vec::new(),
            // That graph holds host code too, so only a kernel's call shows what a macro stands for.
            Reach::Generated
                if !self.is_device_code(node) && !function.has_keyword("constexpr") =>
            {
                return Vec::new();
            }
            _ => {
                !functions::is_templated(function)
                    && (self.is_kernel(function)
                        || (reach == Reach::Generated && self.is_exported(function)))
            }
        };
        if is_root {
            return Vec::from_iter(if_live(Env::EMPTY));
        }
        // Kernels and host functions are used by host code, so no device code need be followed.
        let is_used_by_host = (node == function && self.is_kernel(function))
            || (reach == Reach::Instantiated && !self.may_run_on_device(function));
        let stage = if is_used_by_host { Reach::Launched } else { reach };
        let graph = self.graph_towards(function.item, stage);
        let mut answers = Vec::new();
        for &index in graph.indices_of(function) {
            let visit = &graph.visits[index];
            let chain = Clue::Chain(Rc::clone(&graph), index);
            answers.extend(
                if_live(visit.instance.env)
                    .map(|found| found.in_doubt(visit.doubt()).with_clues([chain])),
            );
        }
        let is_held = || graph.held.iter().any(|it| it.instance.function == function);
        // Code that may be switched off, and that no followed call leads to, is too remote.
        if let Some(site) = graph.stopped_at
            && !node.is_doubtful()
            && (self.may_be_used_past(&graph, function.item) || is_held())
        {
            let witness = Witness::new(
                functions::called_name(site).or(functions::name(site)).unwrap_or(site),
                "calls were followed no further than this",
            );
            answers.extend(
                if_live(Env::EMPTY)
                    .map(|found| found.in_doubt(Doubt::NotFollowed).shown_by([witness])),
            );
        }
        answers
    }

    /// For a graph that was cut short. Every node of an item asks this, so it is kept.
    fn may_be_used_past(&self, graph: &Graph<'a>, item: &'a Item) -> bool {
        let mut known = graph.used_past_the_end.borrow_mut();
        *known.entry(item).or_insert_with(|| UsedItems::new(self, vec![graph]).may_use(item))
    }

    pub fn pruning(&self, reach: Reach) -> Pruning {
        match reach {
            Reach::Emitted if self.ask_view(|view| view.mode.device_debug) => Pruning::Debug,
            Reach::Emitted => Pruning::Optimised,
            _ => Pruning::FrontEnd,
        }
    }
}
