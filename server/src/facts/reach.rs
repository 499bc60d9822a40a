//! Which functions get how far into the compiler, with which template arguments, and by what chain
//! of calls.

use std::rc::Rc;

use super::env::Binding;
use super::liveness::{Pruning, is_unevaluated, own_nodes};
use super::{Arg, At, Clue, Entity, Env, Found, Program, Type, Value, functions};
use crate::syntax::budget::Cut;
use crate::syntax::{Item, Node, Qualifier};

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
    /// One answer for each instantiation in which a node gets this far, with the calls that lead to
    /// it.
    pub fn reached(&self, node: Node<'a>, reach: Reach) -> Vec<Found<'a>> {
        let is_template = || functions::is_templated(node);
        let Some(function) = functions::enclosing(node) else {
            let is_there = reach == Reach::Instantiated
                || node.ancestors().chain([node]).any(super::is_device_variable);
            return if is_there && !is_template() {
                vec![Found::new(At::new(node))]
            } else {
                Vec::new()
            };
        };
        let pruning = self.pruning(reach);
        let is_live =
            |instance| node == function || !self.dead_code(instance, pruning).contains(node);
        let is_root = match reach {
            Reach::Instantiated | Reach::Launched if !is_template() => {
                return vec![Found::new(At::new(node))];
            }
            Reach::Instantiated | Reach::Launched => false,
            _ if !self.is_device_code(node) || node.ancestors().any(is_unevaluated) => {
                return Vec::new();
            }
            _ => {
                !functions::is_templated(function)
                    && (self.is_kernel(function)
                        || (reach == Reach::Generated && functions::is_external(function)))
            }
        };
        if is_root {
            let is_kept = is_live(Instance { function, env: Env::EMPTY });
            return if is_kept { vec![Found::new(At::new(node))] } else { Vec::new() };
        }
        // Every instance of a kernel is emitted, and finding them needs no look into device code.
        let graph = self.graph(if node == function && self.is_kernel(function) {
            Reach::Launched
        } else {
            reach
        });
        let live = graph
            .indices_of(function)
            .iter()
            .filter(|&&index| is_live(graph.visits[index].instance));
        let found = |&index: &usize| {
            let visit = &graph.visits[index];
            Found {
                clues: vec![Clue::Chain(Rc::clone(&graph), index)],
                ..Found::new(visit.instance.at(node)).doubted(visit.doubtful)
            }
        };
        live.map(found).collect()
    }

    /// The items that hold a function which gets this far.
    pub fn reached_items(&self, reach: Reach) -> Vec<&'a Item> {
        self.graph(reach).items.clone()
    }

    pub fn has_emitted_code(&self, item: &Item) -> bool {
        self.graph(Reach::Emitted).has_item(item)
    }

    /// Whether a limit kept some template instantiations from being looked at.
    pub fn has_skipped_instances(&self) -> bool {
        self.has_skipped_instances.get()
    }

    /// A limit that may have hidden some call.
    pub fn cut_in_graph(&self) -> Option<Cut> {
        self.cut_in_graph.get()
    }

    pub fn pruning(&self, reach: Reach) -> Pruning {
        match reach {
            Reach::Emitted if self.ask_view(|view| view.mode.device_debug) => Pruning::Debug,
            Reach::Emitted => Pruning::Optimised,
            _ => Pruning::FrontEnd,
        }
    }

    pub(super) fn instance_called(&self, site: At<'a>) -> Option<Instance<'a>> {
        let callee = self.callee(site)?;
        Some(Instance { function: callee.definition?, env: callee.entity.env })
    }

    /// The functions that an instance calls, constructs or names with template arguments.
    pub fn edges(&self, instance: Instance<'a>, pruning: Pruning) -> Rc<[Edge<'a>]> {
        self.recall(&self.calls.edges, (instance, pruning), || {
            self.live_sites(instance, pruning)
                .into_iter()
                .filter_map(|site| self.edge(instance, site, pruning))
                .collect()
        })
    }

    pub(super) fn edge(
        &self,
        instance: Instance<'a>,
        site: Node<'a>,
        pruning: Pruning,
    ) -> Option<Edge<'a>> {
        let callee = match site.kind() {
            "lambda_expression" if site != instance.function && site.has(Qualifier::Device) => {
                Instance { function: site, ..instance }
            }
            "call_expression" if pruning == Pruning::Optimised => {
                self.with_constants(instance.at(site))?
            }
            "call_expression" | "compound_literal_expression" | "subscript_expression" => {
                self.instance_called(instance.at(site))?
            }
            "template_function" if is_only_named(site) => {
                self.instance_called(instance.at(site))?
            }
            _ if site.fills("declarator") && site.parent()?.is("declaration") => {
                self.instance_called(instance.at(site))?
            }
            _ => return None,
        };
        Some(Edge { site, callee })
    }

    /// The places in an instance that may call, construct or name a function of the project.
    pub fn live_sites(&self, instance: Instance<'a>, pruning: Pruning) -> Vec<Node<'a>> {
        let sites = self.recall(&self.calls.sites, instance.function, || {
            self.keep(possible_sites(instance.function).filter(|&site| self.may_be_edge(site)))
        });
        self.live_among(sites, instance, pruning)
    }

    pub(super) fn live_among(
        &self,
        nodes: &[Node<'a>],
        instance: Instance<'a>,
        pruning: Pruning,
    ) -> Vec<Node<'a>> {
        if nodes.is_empty() {
            return Vec::new();
        }
        let dead = self.dead_code(instance, pruning);
        nodes.iter().copied().filter(|&node| !dead.contains(node)).collect()
    }

    /// Rules out, once for all instances of a function, what cannot lead to a function of the
    /// project.
    pub(super) fn may_be_edge(&self, node: Node<'a>) -> bool {
        let may_be_class = |of: Type| matches!(of, Type::Record(..) | Type::Unknown);
        match node.kind() {
            "call_expression" => node.field("function").is_some_and(|function| {
                let name = function.base_name();
                !super::names::is_name(function)
                    || !function.qualifiers().is_empty() && !function.text().starts_with("std::")
                    || node.declarations_of(&name).next().is_some()
                    || !self.globals_named(&name).is_empty()
                    || self.enclosing_class(At::new(node)).is_some()
            }),
            "subscript_expression" => {
                node.field("argument").is_some_and(|node| may_be_class(self.type_of(At::new(node))))
            }
            _ => true,
        }
    }

    fn with_constants(&self, call: At<'a>) -> Option<Instance<'a>> {
        let callee = self.instance_called(call)?;
        // A method inherits its caller's template arguments, but not the values of its caller's
        // parameters.
        let callee = Instance { env: self.without_inlined(callee.env), ..callee };
        if call.node.is_launch() || self.is_qualified(callee.function, Qualifier::NoInline) {
            return Some(callee);
        }
        let mut arguments = functions::arguments(call.node);
        let bind = |parameter: Node<'a>| -> Option<Binding<'a>> {
            let argument = arguments
                .next()
                .map(|node| call.with(node))
                .or_else(|| callee.at(parameter).field("default_value"))?;
            let decl = *parameter.declared().first()?;
            let is_number = match self.declared_type(Entity { decl, env: callee.env }) {
                Type::Scalar(scalar) => scalar.is_integer(),
                other => matches!(other, Type::Enum(_)),
            };
            if !is_number {
                return None;
            }
            let value = self.value(argument);
            if value == Value::Runtime {
                return None;
            }
            Some((decl.name.text(), Arg::Inlined(value.known())))
        };
        let constants: Vec<Binding> =
            functions::parameters(callee.function).filter_map(bind).collect();
        Some(Instance { env: self.extend(callee.env, &constants), ..callee })
    }
}

/// The places in a function that have the form of a call, a construction or a function's name.
pub(super) fn possible_sites(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let declares_object = |node: Node| {
        node.is("declaration") && node.field("type").is_some_and(super::names::is_name)
    };
    own_nodes(function).filter(move |&node| {
        node.is_any([
            "call_expression",
            "subscript_expression",
            "compound_literal_expression",
            "lambda_expression",
        ]) || (node.is("template_function") && is_only_named(node))
            || (node.fills("declarator") && node.parent().is_some_and(declares_object))
    })
}

/// `kernel<float>` as a value, rather than as the thing called or declared.
pub(super) fn is_only_named(name: Node) -> bool {
    let whole = name.with_qualifiers();
    !matches!(whole.parenthesized().role(), "function" | "declarator")
}
