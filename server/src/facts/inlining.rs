//! How many copies of a piece of code inlining and unrolling put in one PTX function.

use rustc_hash::FxHashMap;

use super::loops::{Unroll, is_unrolled_innermost};
use super::reach::Edge;
use super::{At, Found, Instance, Program, Reach, Value, Witness, builtins, functions, jumps};
use crate::syntax::budget::Cut;
use crate::syntax::{Node, Qualifier};

/// How many functions one count visits.
const MAX_INSTANCES: usize = 5000;

/// Sums a weight over an instance and all that is inlined into it.
struct Counter<'a, 'p> {
    program: &'p Program<'a>,
    weight: &'p dyn Fn(Instance<'a>) -> u64,
    totals: FxHashMap<Instance<'a>, u64>,
}

impl<'a> Counter<'a, '_> {
    fn total(&mut self, instance: Instance<'a>, depth: usize) -> u64 {
        if let Some(&known) = self.totals.get(&instance) {
            return known;
        }
        if depth > usize::from(super::evaluation::MAX_DEPTH) || self.totals.len() > MAX_INSTANCES {
            Cut::Calls.note();
            return 0;
        }
        // Recursion is not inlined.
        self.totals.insert(instance, 0);
        let mut total = (self.weight)(instance);
        for edge in self.program.inlined_calls(instance) {
            let below = self.total(edge.callee, depth + 1);
            let times = if below > 0 { self.program.local_copies(instance.at(edge.site)) } else { 1 };
            total = total.saturating_add(below.saturating_mul(times));
        }
        self.totals.insert(instance, total);
        total
    }
}

impl<'a> Program<'a> {
    fn inlined_calls(&self, instance: Instance<'a>) -> Vec<Edge<'a>> {
        let edges = self.edges(instance, self.pruning(Reach::Emitted));
        edges.iter().filter(|edge| !edge.site.is_doubtful() && self.is_inlined(edge.callee.function)).copied().collect()
    }

    fn is_inlined(&self, function: Node<'a>) -> bool {
        let is_free = self.mode().optimises && !self.is_qualified(function, Qualifier::NoInline);
        !self.is_kernel(function) && (is_free || function.has(Qualifier::ForceInline))
    }

    /// The copies that the loops and lambdas around a node make of it within its own function; at least that many.
    fn local_copies(&self, at: At<'a>) -> u64 {
        let function = functions::enclosing(at.node);
        let outer = at.node.ancestors().take_while(|&it| Some(it) != function).filter(|_| self.mode().optimises);
        let copies = outer.map(|node| match node.kind() {
            "lambda_expression" => {
                let name = node.parent().and_then(|it| it.only("init_declarator")?.declarator_name());
                let variable = name.and_then(|name| self.variable(at.with(name)));
                variable.map_or(1, |it| self.uses(it.decl).filter(|it| it.fills("function")).count().max(1) as u64)
            }
            _ if jumps::is_loop(node) => self.loop_copies(at.with(node)),
            _ => 1,
        });
        copies.fold(1, u64::saturating_mul)
    }

    fn loop_copies(&self, statement: At<'a>) -> u64 {
        /// The optimiser unrolls a counted loop unasked if its body is about this small.
        const SMALL_BODY: usize = 80;
        let trips = self.trip_count(statement);
        let is_counted = self.counter(statement).is_some() && trips.is_none_or(|trips| trips > 1);
        let is_small = || {
            let is_heavy = |it: Node| {
                jumps::is_loop(it)
                    || jumps::is_jump(it)
                    || functions::called_name(it).is_some_and(|name| builtins::is_math_function(&name.base_name()))
            };
            let mut nodes =
                statement.node.field("body").into_iter().flat_map(Node::descendants).filter(|it| it.is_named());
            nodes.by_ref().take(SMALL_BODY).all(|it| !is_heavy(it)) && nodes.next().is_none()
        };
        match (self.requested_copies(statement), self.unroll(statement)) {
            (Some(copies), _) => copies.try_into().unwrap_or(1),
            (None, Unroll::Fully | Unroll::Unasked) if is_counted && is_small() => 2,
            _ => 1,
        }
    }

    /// The labels and variables that an asm statement defines outside any `{ }`, its own or an earlier statement's.
    fn unscoped_names(&self, node: Node<'a>) -> Vec<String> {
        let Some(asm) = self.asm(node).filter(|asm| asm.definitions.iter().any(|it| it.depth == 0)) else {
            return Vec::new();
        };
        let earlier = functions::enclosing(node).into_iter().flat_map(Node::descendants).take_while(|&it| it != node);
        let open: i32 = earlier.filter_map(|it| self.asm(it)).map(|it| it.balance).sum();
        asm.definitions.iter().filter(|it| it.depth + open == 0 && !it.has_operand).map(|it| it.name.clone()).collect()
    }

    /// How often the name that an asm statement defines is defined in one PTX function, counting no later statement.
    pub fn definition_copies(&self, at: At<'a>) -> Option<Found<'a>> {
        let names = self.unscoped_names(at.node);
        let pruning = self.pruning(Reach::Emitted);
        let is_rival = |&other: &Node<'a>| {
            let is_earlier = || {
                other.is("gnu_asm_expression")
                    && !other.is_doubtful()
                    && (other.span().key(), other.range().start) < (at.node.span().key(), at.node.range().start)
            };
            is_earlier() && self.unscoped_names(other).iter().any(|name| names.contains(name))
        };
        let copies_of = |instance: Instance<'a>, accept: &dyn Fn(&Node<'a>) -> bool| {
            let statements = self.live_nodes(instance, pruning).filter(accept).filter(|&it| !self.is_unused_asm(it));
            statements.map(|node| self.local_copies(instance.at(node))).sum()
        };
        names.first()?;
        let own_weight = |instance: Instance<'a>| {
            if instance.function.contains(at.node) { copies_of(instance, &|&it| it == at.node) } else { 0 }
        };
        let rival_weight = |instance| copies_of(instance, &is_rival);
        let counter = |weight| Counter { program: self, weight, totals: FxHashMap::default() };
        let (mut own, mut rivals) = (counter(&own_weight), counter(&rival_weight));
        let graph = self.graph(Reach::Emitted);
        let copies = graph.visits.iter().filter_map(|visit| {
            let count = Some(own.total(visit.instance, 0)).filter(|&count| count > 0)?;
            Some((count.saturating_add(rivals.total(visit.instance, 0)), visit))
        });
        let (count, visit) = copies.max_by_key(|&(count, visit)| (count.min(2), !visit.doubtful))?;
        let calls = self
            .inlined_calls(visit.instance)
            .into_iter()
            .filter(|edge| own.total(edge.callee, 0) + rivals.total(edge.callee, 0) > 0);
        let mut witnesses: Vec<Witness> =
            calls.map(|edge| Witness::new(edge.site, "this call brings in a copy")).collect();
        witnesses.extend(
            self.live_nodes(visit.instance, pruning)
                .filter(is_rival)
                .map(|it| Witness::new(it, "this defines the same name")),
        );
        let unrolled = at.node.ancestors().find(|&it| jumps::is_loop(it) && self.loop_copies(at.with(it)) > 1);
        witnesses.extend(
            unrolled.and_then(|it| it.all_children().next()).map(|it| Witness::new(it, "this loop is unrolled")),
        );
        Some(Found::new(at).counting(count).doubted(visit.doubtful).shown_by(witnesses))
    }

    /// The array accesses in a node whose place is computed at run time, so that no two copies can be merged.
    fn memory_accesses(&self, at: At<'a>) -> u64 {
        let is_access = |&node: &Node<'a>| {
            let place = match node.kind() {
                "subscript_expression"
                    if node.role() != "argument" || node.parent().is_some_and(|it| !it.is("subscript_expression")) =>
                {
                    node.field("indices").and_then(Node::first_child)
                }
                "pointer_expression" if node.operator() == "*" => {
                    node.field("argument").filter(|it| !it.is("identifier") && !it.is("this"))
                }
                _ => None,
            };
            place.is_some_and(|place| self.value(at.with(place)) == Value::Runtime)
        };
        at.node.descendants().filter(is_access).count() as u64
    }

    /// How many copies of functions with such an access an instance holds, once its calls are inlined.
    fn inlined_copies(&self, instance: Instance<'a>) -> u64 {
        self.recall(&self.known.inlined, instance, || {
            let own = self.recall(&self.known.accesses, instance.function, || {
                self.memory_accesses(At::new(instance.function)).min(1)
            });
            let calls = self.calls_in_graph(instance).into_iter();
            calls.fold(own, |total, edge| {
                total.saturating_add(self.evaluation.bounded(|| self.inlined_copies(edge.callee)))
            })
        })
    }

    /// Keeps to the instances that the graph has, since that has a bound on its work.
    fn calls_in_graph(&self, instance: Instance<'a>) -> Vec<Edge<'a>> {
        let graph = self.graph(Reach::Emitted);
        let known = |edge: Edge<'a>| {
            let general = Instance { env: self.with_inlined_unknown(edge.callee.env), ..edge.callee };
            [edge.callee, general].into_iter().find(|&it| graph.has(it)).map(|callee| Edge { callee, ..edge })
        };
        if graph.has(instance) {
            self.inlined_calls(instance).into_iter().filter_map(known).collect()
        } else {
            Vec::new()
        }
    }

    /// The calls of a function, each with the number of such copies that it brings in.
    pub fn calls_by_copies(&self, function: At<'a>) -> Vec<(Edge<'a>, u64)> {
        let calls = self.calls_in_graph(Instance { function: function.node, env: function.env });
        calls.into_iter().map(|edge| (edge, self.inlined_copies(edge.callee))).collect()
    }

    /// The calls that bring in the most, from a function downwards.
    pub fn heaviest_chain(&self, function: At<'a>) -> Vec<Edge<'a>> {
        let heaviest = |from: At<'a>| {
            self.calls_by_copies(from).into_iter().rev().max_by_key(|(_, copies)| *copies).map(|(edge, _)| edge)
        };
        std::iter::successors(heaviest(function), |edge| heaviest(edge.callee.at(edge.callee.function)))
            .take(usize::from(super::evaluation::MAX_DEPTH))
            .collect()
    }

    /// How many such accesses a `#pragma unroll` lays out in a row.
    pub fn unrolled_accesses(&self, statement: At<'a>) -> Option<i128> {
        self.recall(&self.known.unrolled, statement, || self.count_unrolled_accesses(statement))
    }

    fn count_unrolled_accesses(&self, statement: At<'a>) -> Option<i128> {
        /// Past about this many, cicc falls back to the largest power of two that divides the count and fits.
        const CAP: i128 = 5000;
        let copies = self.requested_copies(statement).filter(|&copies| copies > 0)?;
        let body = statement.field("body").filter(|_| is_unrolled_innermost(statement.node))?;
        let accesses = i128::from(self.memory_accesses(body));
        let fits = |copies: &i128| copies.saturating_mul(accesses) <= CAP;
        let powers = (0..=copies.trailing_zeros()).rev().map(|shift| 1 << shift);
        std::iter::once(copies).chain(powers).find(fits).map(|copies| copies * accesses)
    }
}
