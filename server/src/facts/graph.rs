//! The instances that get to one stage of the compiler, and the calls between them.

use std::cell::RefCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{At, Doubt, Edge, Instance, Program, Witness, functions};
use crate::syntax::{Item, Node};

/// A place where the way was not followed, and what to say there.
pub type LooseEnd<'a> = (Node<'a>, &'static str);

#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub instance: Instance<'a>,
    /// The use that led here, and the visit that it stands in.
    pub(super) from: Option<(Node<'a>, Option<usize>)>,
    /// The way here leads through a branch of `#if` that may be off.
    pub(super) is_conditional: bool,
    pub(super) loose_end: Option<LooseEnd<'a>>,
}

impl Visit<'_> {
    pub fn doubt(&self) -> Doubt {
        match (self.loose_end, self.is_conditional) {
            (_, true) => Doubt::Branch,
            (Some(_), _) => Doubt::NotFollowed,
            (None, false) => Doubt::None,
        }
    }
}

#[derive(Default)]
pub struct Graph<'a> {
    pub visits: Vec<Visit<'a>>,
    by_function: FxHashMap<Node<'a>, Vec<usize>>,
    instances: FxHashSet<Instance<'a>>,
    /// Each call, with whether it is certainly made.
    pub(super) calls: FxHashMap<Instance<'a>, Vec<(Edge<'a>, bool)>>,
    /// The items that hold a visited function, each once.
    pub items: Vec<&'a Item>,
    item_set: FxHashSet<&'a Item>,
    /// Where a limit ended the search. Anything that used code names may then be compiled.
    pub stopped_at: Option<Node<'a>>,
    /// Whether such code may use an item, for those that were asked about.
    pub(super) used_past_the_end: RefCell<FxHashMap<&'a Item, bool>>,
    /// What host code has libraries run on the device.
    pub(super) functors: Vec<Visit<'a>>,
    /// The lambdas and functions that were made values, which `blind_call` may be of.
    pub(super) held: Vec<Visit<'a>>,
    pub(super) blind_call: Option<Node<'a>>,
}

impl<'a> Graph<'a> {
    /// The places in `visits` of a function's instances.
    pub fn indices_of(&self, function: Node<'a>) -> &[usize] {
        self.by_function.get(&function).map_or(&[], |indices| indices)
    }

    pub fn has(&self, instance: Instance<'a>) -> bool {
        self.instances.contains(&instance)
    }

    pub fn has_item(&self, item: &Item) -> bool {
        self.item_set.contains(item)
    }

    /// The calls of an instance that lead towards a goal, each with whether it is certainly made.
    pub fn calls_of(&self, instance: Instance<'a>) -> &[(Edge<'a>, bool)] {
        self.calls.get(&instance).map_or(&[], |calls| calls)
    }

    /// A kernel and all that it calls, each with whether the calls on the way are certain.
    pub fn with_callees(&self, program: &Program<'a>, kernel: At<'a>) -> Vec<(Instance<'a>, bool)> {
        let start = Instance { function: kernel.node, env: kernel.env };
        let mut pending = VecDeque::from([(start, true)]);
        let (mut instances, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((instance, is_certain)) = pending.pop_front() {
            if !seen.insert(instance) {
                continue;
            }
            instances.push((instance, is_certain));
            for &(edge, is_made) in self.calls_of(instance) {
                if edge.site.is_doubtful() || program.is_kernel(edge.callee.function) {
                    continue;
                }
                // Certain ways come first, so that an uncertain one never hides them.
                if is_certain && is_made {
                    pending.push_front((edge.callee, true));
                } else {
                    pending.push_back((edge.callee, false));
                }
            }
        }
        instances
    }

    pub(super) fn add(&mut self, visit: Visit<'a>) -> usize {
        let (index, function) = (self.visits.len(), visit.instance.function);
        self.by_function.entry(function).or_default().push(index);
        self.instances.insert(visit.instance);
        self.visits.push(visit);
        if self.item_set.insert(function.item) {
            self.items.push(function.item);
        }
        index
    }

    /// The uses from a visit up to a root, after any place where the way was not followed.
    pub fn chain(&self, visit: usize) -> Vec<Witness> {
        let visits = std::iter::successors(Some(&self.visits[visit]), |visit| {
            visit.from?.1.map(|index| &self.visits[index])
        });
        let place = |site| functions::called_name(site).unwrap_or(site);
        let describe = |visit: &Visit<'a>| {
            let (site, name) = (visit.from?.0, visit.instance.name());
            let verb = if site.is_launch() {
                "launched"
            } else if site.is("call_expression") {
                "called"
            } else {
                "used"
            };
            let is_certain = visit.loose_end.is_none_or(|(loose, _)| loose != site);
            is_certain.then(|| Witness::new(place(site), format!("{name} is {verb} here")))
        };
        let loose_end =
            self.visits[visit].loose_end.map(|(site, why)| Witness::new(place(site), why));
        loose_end.into_iter().chain(visits.filter_map(describe)).collect()
    }
}
