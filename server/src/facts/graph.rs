//! The instances that get to one stage of the compiler, found by following calls within a budget.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::is_only_named;
use super::{At, Env, Instance, Program, Reach, Type, Witness, functions};
use crate::syntax::{DeclKind, Item, Node, Qualifier, budget};

#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub instance: Instance<'a>,
    /// The use that led here, and the visit that it stands in.
    from: Option<(Node<'a>, Option<usize>)>,
    pub doubtful: bool,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub visits: Vec<Visit<'a>>,
    by_function: FxHashMap<Node<'a>, Vec<usize>>,
    instances: FxHashSet<Instance<'a>>,
    /// The items that hold a visited function, each once.
    pub items: Vec<&'a Item>,
    item_set: FxHashSet<*const Item>,
}

/// Steps of evaluation for one graph. Past it, templates are no longer followed.
const MAX_WORK: usize = 25_000;
const MAX_INSTANCES: usize = 20_000;
const MAX_INSTANCES_OF_FUNCTION: usize = 64;
/// Past this many instances of a function, the values of its constant arguments are no longer told
/// apart.
const MAX_INLINED_VARIANTS: usize = 4;

impl<'a> Graph<'a> {
    /// The places in `visits` of a function's instances.
    pub fn indices_of(&self, function: Node<'a>) -> &[usize] {
        self.by_function.get(&function).map_or(&[], |indices| indices)
    }

    pub fn has(&self, instance: Instance<'a>) -> bool {
        self.instances.contains(&instance)
    }

    pub fn has_item(&self, item: &Item) -> bool {
        self.item_set.contains(&std::ptr::from_ref(item))
    }

    fn add(&mut self, visit: Visit<'a>) -> usize {
        let (index, function) = (self.visits.len(), visit.instance.function);
        self.by_function.entry(function).or_default().push(index);
        self.instances.insert(visit.instance);
        self.visits.push(visit);
        if self.item_set.insert(function.item) {
            self.items.push(function.item);
        }
        index
    }

    /// The uses from a root down to a visit.
    pub fn chain(&self, visit: usize) -> Vec<Witness> {
        let visits = std::iter::successors(Some(&self.visits[visit]), |visit| {
            visit.from?.1.map(|index| &self.visits[index])
        });
        let describe = |visit: &Visit<'a>| {
            let (site, name) = (visit.from?.0, visit.instance.name());
            let verb = if site.is_launch() {
                "launched"
            } else if site.is("call_expression") {
                "called"
            } else {
                "used"
            };
            Some(Witness::new(
                functions::called_name(site).unwrap_or(site),
                format!("{name} is {verb} here"),
            ))
        };
        visits.filter_map(describe).collect()
    }
}

impl<'a> Program<'a> {
    pub fn graph(&self, reach: Reach) -> Rc<Graph<'a>> {
        self.recall(&self.calls.graphs, reach, || {
            let _span = tracing::debug_span!("follow calls", ?reach).entered();
            // Every rule asks for the graph, so what was cut in it is one gap for them all.
            let (graph, cut) = budget::watch_for_cuts(|| self.new_graph(reach));
            self.cut_in_graph.set(cut.or(self.cut_in_graph.get()));
            graph
        })
    }

    fn new_graph(&self, reach: Reach) -> Rc<Graph<'a>> {
        if matches!(reach, Reach::Launched | Reach::Instantiated) {
            return self.explore(self.roots(reach), reach);
        }
        let keeps_external =
            reach == Reach::Generated || self.ask_view(|view| view.mode.keeps_unused_functions);
        let is_launched = |visit: &&Visit<'a>| {
            visit.instance.function.is("lambda_expression")
                || self.is_kernel(visit.instance.function)
        };
        let is_kept = |visit: &Visit<'a>| {
            visit.from.is_none_or(|(site, _)| site.is("template_instantiation"))
                && functions::is_external(visit.instance.function)
                && (reach == Reach::Generated || self.is_device_code(visit.instance.function))
        };
        let launched = self.graph(Reach::Launched);
        let launched = launched.visits.iter().filter(is_launched);
        let launched = launched
            .map(|visit| Visit { from: visit.from.map(|(site, _)| (site, None)), ..*visit });
        let external = if keeps_external { self.roots(reach) } else { Vec::new() };
        self.explore(external.into_iter().filter(is_kept).chain(launched).collect(), reach)
    }

    /// Functions that are not templates, and explicit instantiations.
    fn roots(&self, reach: Reach) -> Vec<Visit<'a>> {
        let (mut roots, mut entries) = (Vec::new(), self.ask_view(|view| view.unit.entries()));
        if reach == Reach::Launched
            && let Some(launchers) = self.launchers()
        {
            entries.retain(|item| launchers.contains(item));
        }
        let nodes =
            entries.iter().flat_map(|item| item.root().descendants_outside(functions::is_callable));
        for node in nodes {
            let mut add = |function: Node<'a>, env, from| {
                roots.push(Visit {
                    instance: Instance { function, env },
                    from,
                    doubtful: node.is_doubtful(),
                });
            };
            if node.is("function_definition") && !functions::is_templated(node) {
                add(node, Env::EMPTY, None);
            } else if node.is("template_instantiation") {
                for instance in self.explicitly_instantiated(node) {
                    add(instance.function, instance.env, Some((node, None)));
                }
            } else if node.is("template_function")
                && is_only_named(node)
                && !functions::is_templated(node)
                && let Some(instance) = self.instance_called(At::new(node))
            {
                add(instance.function, instance.env, Some((node, None)));
            }
        }
        roots
    }

    fn explicitly_instantiated(&self, node: Node<'a>) -> Vec<Instance<'a>> {
        let class = node
            .field("type")
            .filter(|node| node.is_record())
            .map(|node| self.type_named(At::new(node)));
        let Some(Type::Record(record, env)) = class else {
            return self.instance_called(At::new(node)).into_iter().collect();
        };
        let members =
            record.field("body").into_iter().flat_map(Node::children).flat_map(Node::declared);
        let functions = members
            .filter(|decl| decl.kind == DeclKind::Function)
            .flat_map(|decl| self.redeclarations(decl.node).iter().copied().chain([decl]));
        functions
            .filter(|decl| functions::has_body(decl.node))
            .map(|decl| Instance { function: decl.node, env })
            .collect()
    }

    /// Breadth first, so that chains are short; certain paths first, so that a doubtful one never
    /// hides them.
    fn explore(&self, roots: Vec<Visit<'a>>, reach: Reach) -> Rc<Graph<'a>> {
        let (mut graph, mut work) = (Graph::default(), 0);
        let launchers = if reach == Reach::Launched { self.launchers() } else { None };
        let (mut doubtful, mut certain): (VecDeque<_>, VecDeque<_>) =
            roots.into_iter().partition(|visit| visit.doubtful);
        while let Some(mut visit) = certain.pop_front().or_else(|| doubtful.pop_front()) {
            let known = graph.indices_of(visit.instance.function).len();
            if known >= MAX_INLINED_VARIANTS {
                visit.instance.env = self.with_inlined_unknown(visit.instance.env);
            }
            if graph.has(visit.instance) {
                continue;
            }
            let is_template = visit.instance.env != Env::EMPTY;
            if known >= MAX_INSTANCES_OF_FUNCTION
                || graph.visits.len() >= MAX_INSTANCES
                || (is_template && work >= MAX_WORK)
            {
                self.has_skipped_instances.set(true);
                continue;
            }
            let index = graph.add(visit);
            if reach == Reach::Launched && self.is_device_only(visit.instance.function) {
                continue;
            }
            // Answers that an earlier view has cached cost no work, so a later view gets at least
            // as far as it would alone.
            let before = self.evaluation.total_steps.get();
            let edges = match launchers {
                Some(launchers) => self.launching_edges(visit.instance, launchers).into(),
                None => self.edges(visit.instance, self.pruning(reach)),
            };
            work += self.evaluation.total_steps.get() - before;
            for edge in edges.iter() {
                let is_doubtful = visit.doubtful || edge.site.is_doubtful();
                let next = Visit {
                    instance: edge.callee,
                    from: Some((edge.site, Some(index))),
                    doubtful: is_doubtful,
                };
                if is_doubtful {
                    doubtful.push_back(next);
                } else {
                    certain.push_back(next);
                }
            }
        }
        Rc::new(graph)
    }

    /// A launch from device code needs `-rdc`, and is not followed.
    fn is_device_only(&self, function: Node<'a>) -> bool {
        self.is_device_code(function) && !self.is_qualified(function, Qualifier::Host)
    }
}
