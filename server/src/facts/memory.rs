//! How much parameter, constant and shared memory code needs. Each total is a lower bound: what has no known size counts as 0.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{Arg, At, Clue, Entity, Found, Instance, Program, Reach, Type, Value, functions};
use crate::syntax::{Node, Qualifier, budget};

/// A variable and its size.
pub type Sized<'a> = (Entity<'a>, u64);

/// How many of the variables in a total are pointed out.
const MAX_SHOWN: usize = 8;

fn largest_first<'a>(variables: &[Sized<'a>]) -> Vec<Sized<'a>> {
    let mut sorted = variables.to_vec();
    sorted.reverse();
    sorted.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    sorted
}

/// The largest variables but the very largest, which has the finding.
fn runners_up<'a>(variables: &[Sized<'a>]) -> impl Iterator<Item = Clue<'a>> + use<'a> {
    let shown = largest_first(variables).into_iter().take(MAX_SHOWN).skip(1);
    shown.map(|(variable, size)| Clue::Variable(variable.decl.name, size))
}

/// Where the last of some objects ends, each at the next multiple of its alignment.
fn padded_end(objects: impl Iterator<Item = (u64, u64)>) -> u64 {
    objects
        .fold(0, |end: u64, (size, align)| end.checked_next_multiple_of(align).unwrap_or(u64::MAX).saturating_add(size))
}

impl<'a> Program<'a> {
    /// The bytes of a function's parameters, with or without the gaps between them.
    pub fn parameter_bytes(&self, function: At<'a>, with_gaps: bool) -> Found<'a> {
        let parameters = self.recall(&self.known.parameter_sizes, function, || self.parameter_sizes(function));
        let total = padded_end(parameters.iter().map(|&(_, size, align)| (size, if with_gaps { align } else { 1 })));
        let largest = parameters.iter().max_by_key(|(_, size, _)| size);
        Found::new(function).counting(total).with_clues(largest.map(|&(it, size, _)| Clue::Parameter(it, size)))
    }

    /// Each parameter, with its size and its alignment.
    fn parameter_sizes(&self, function: At<'a>) -> &'a [(Node<'a>, u64, u64)] {
        let certain =
            functions::parameters(function.node).filter(|it| !it.is_doubtful() || function.node.is_doubtful());
        let types = |parameter: Node<'a>| -> SmallVec<[Type<'a>; 1]> {
            let pack = parameter
                .only("variadic_parameter_declaration")
                .and_then(|it| function.env.get(it.field("type")?.text()));
            match pack {
                Some(Arg::Pack(arguments)) => {
                    arguments.iter().filter_map(|it| if let Arg::Type(it) = it { Some(*it) } else { None }).collect()
                }
                _ => smallvec![self.type_named(function.with(parameter))],
            }
        };
        let sized = |(parameter, declared): (Node<'a>, Type<'a>)| match declared.decayed() {
            _ if matches!(declared, Type::Reference(_)) => Some((parameter, 8, 8)),
            Type::Pointer(_) => Some((parameter, 8, 8)),
            passed => self.layout(passed).map(|layout| (parameter, layout.size, layout.align)),
        };
        self.keep(certain.flat_map(|it| std::iter::repeat(it).zip(types(it))).filter_map(sized))
    }

    /// The unit's `__constant__` bytes, when asked about its largest such variable.
    pub fn constant_bytes(&self, name: At<'a>) -> Option<Found<'a>> {
        let all = self.recall(&self.known.constants, (), || self.constant_variables());
        budget::spend(all.len());
        let counted: Vec<Sized> =
            all.iter().filter(|(it, _)| !it.decl.name.is_doubtful() || it.decl.name == name.node).copied().collect();
        let (largest, _) = *counted.iter().max_by_key(|(_, size)| size)?;
        let total = || padded_end(counted.iter().filter_map(|&(variable, _)| self.storage(variable)));
        (largest.decl.name == name.node).then(|| Found::new(name).counting(total()).with_clues(runners_up(&counted)))
    }

    fn constant_variables(&self) -> Rc<[Sized<'a>]> {
        let is_counted = |variable: &Entity<'a>| {
            let (decl, is_extern) = (variable.decl, variable.decl.node.has_keyword("extern"));
            let is_only_declared = is_extern
                && decl.initializer().is_none()
                && (self.mode().rdc || self.variable(variable.at(decl.name)) != Some(*variable));
            !is_only_declared
                && !functions::is_templated(decl.node)
                && !self.reached(decl.node, Reach::Emitted).is_empty()
        };
        let variables = self.declared_with(Qualifier::Constant, "__constant__").filter(is_counted);
        variables.filter_map(|variable| Some((variable, self.storage(variable)?.0))).collect()
    }

    fn declared_with(&self, qualifier: Qualifier, word: &str) -> impl Iterator<Item = Entity<'a>> {
        let nodes = self.unit().items_mentioning(word).flat_map(|item| item.root().descendants());
        nodes
            .filter(move |it| it.is("declaration") && it.has(qualifier))
            .flat_map(|node| self.variables_of(At::new(node)))
    }

    /// The static `__shared__` bytes of a kernel and all that it calls.
    pub fn shared_bytes(&self, kernel: At<'a>) -> Found<'a> {
        let variables = self.shared_variables(kernel);
        let total = variables.iter().fold(0, |total: u64, &(_, size)| total.saturating_add(size));
        let doubtful = variables.iter().any(|(it, _)| it.decl.name.is_doubtful());
        Found::new(kernel).counting(total).doubted(doubtful).with_clues(runners_up(&variables))
    }

    pub fn largest_shared_variable(&self, kernel: At<'a>) -> Option<Node<'a>> {
        largest_first(&self.shared_variables(kernel)).first().map(|(variable, _)| variable.decl.name)
    }

    fn shared_variables(&self, kernel: At<'a>) -> Vec<Sized<'a>> {
        let start = Instance { function: kernel.node, env: kernel.env };
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let (graph, mut variables) = (self.graph(Reach::Emitted), Vec::<Sized>::new());
        let mut counted = FxHashSet::default();
        while let Some(instance) = pending.pop().filter(|&it| graph.has(it)) {
            let used = self.recall(&self.known.shared_uses, instance, || self.shared_used_by(instance));
            variables.extend(used.iter().filter(|it| counted.insert(it.0)));
            let edges = self.edges(instance, self.pruning(Reach::Emitted));
            let calls = edges.iter().filter(|edge| !edge.site.is_doubtful() && !self.is_kernel(edge.callee.function));
            pending.extend(calls.map(|edge| edge.callee).filter(|&callee| graph.has(callee) && seen.insert(callee)));
        }
        // Rivals in branches of `#if` do not add up.
        let largest_doubtful =
            variables.iter().filter(|(it, _)| it.decl.name.is_doubtful()).max_by_key(|(_, size)| size).copied();
        variables.retain(|it| !it.0.decl.name.is_doubtful() || Some(*it) == largest_doubtful);
        variables
    }

    fn shared_used_by(&self, instance: Instance<'a>) -> Rc<[Sized<'a>]> {
        let is_static = |it: &Entity| !it.decl.node.has_keyword("extern");
        let globals = self.recall(&self.known.shared_globals, (), || {
            let outside = self.ask_view(|view| {
                let items = view.unit.items_mentioning("__shared__");
                items.filter(|it| !it.has(Qualifier::Global) && !it.text.trim_end().ends_with('}')).collect::<Vec<_>>()
            });
            let declarations =
                outside.iter().flat_map(|item| item.root().children()).filter(|it| it.has(Qualifier::Shared));
            declarations.flat_map(|node| self.variables_of(At::new(node))).collect()
        });
        let env = self.without_inlined(instance.env);
        let locals = instance.function.descendants().take_while(|it| it.item.has(Qualifier::Shared));
        let locals = locals
            .filter(|it| it.is("declaration") && it.has(Qualifier::Shared))
            .flat_map(|node| self.variables_of(At { node, env }));
        let dead = self.dead_code(instance, self.pruning(Reach::Emitted));
        let is_kept = |variable: &Entity<'a>| {
            let mut live = self
                .uses_in(instance.function, variable.decl)
                .filter(|&it| !dead.contains(it) && (!it.is_doubtful() || variable.decl.name.is_doubtful()));
            live.any(|mention| self.keeps_storage(instance.at(mention), *variable))
        };
        let kept = globals.iter().copied().chain(locals).filter(is_static).filter(is_kept);
        kept.filter_map(|variable| Some((variable, self.storage(variable)?.0))).collect()
    }

    /// The optimiser drops an array that is only written, and splits one whose indices are all constants.
    fn keeps_storage(&self, mention: At<'a>, variable: Entity<'a>) -> bool {
        let place = self.whole_place(mention);
        let Some(parent) = place.parent() else { return false };
        if mention.node.ancestors().any(super::liveness::is_unevaluated) {
            return false;
        }
        let is_stored = parent.is("assignment_expression") && parent.operator() == "=" && place.fills("left");
        let is_discarded = parent.is("expression_statement")
            || parent.field("type").is_some_and(|it| it.text() == "void")
            || self.initialises_unused(parent);
        let escapes = !matches!(self.type_of(mention.with(place)), Type::Scalar(_) | Type::Enum(_))
            || parent.operator() == "&" && parent.is("pointer_expression");
        let indices: Vec<Node> = mention
            .node
            .ancestors()
            .take_while(|it| place.contains(*it))
            .filter_map(|it| it.field("indices")?.first_child())
            .collect();
        let is_dynamic = indices.iter().any(|&index| self.value(mention.with(index)) == Value::Runtime);
        let is_whole = place == mention.node.parenthesized();
        self.mode().device_debug
            || variable.decl.node.has_keyword("volatile")
            || (!is_stored && !is_discarded && (is_dynamic || is_whole || escapes))
    }

    fn initialises_unused(&self, parent: Node<'a>) -> bool {
        let name = parent.only("init_declarator").and_then(Node::declarator_name);
        name.and_then(|name| self.variable(At::new(name)))
            .is_some_and(|variable| self.uses(variable.decl).next().is_none())
    }
}
