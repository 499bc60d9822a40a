//! A kernel's static `__shared__` variables take more than a block may have.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Extension;
use crate::facts::liveness::is_unevaluated;
use crate::facts::memory::{SizedVariable, largest_first, next_largest};
use crate::facts::{At, Entity, Found, Instance, Program, Reach, Type, Value};
use crate::rules::vocabulary::{fact, nodes};
use crate::syntax::{Node, Qualifier};

pub const EXTENSION: Extension = Extension {
    measures: &[fact(
        "shared-bytes",
        "The static `__shared__` memory that a kernel and its callees keep.",
        |program, at| vec![shared_bytes(program, at)],
    )],
    links: &[fact(
        "largest-shared",
        "The name of the largest `__shared__` variable that a kernel keeps.",
        |program, at| nodes(at, largest_shared_variable(program, at)),
    )],
    ..Extension::of("shared-memory-overflow")
};

/// The static `__shared__` bytes of a kernel and all that it calls.
fn shared_bytes<'a>(program: &Program<'a>, kernel: At<'a>) -> Found<'a> {
    let variables = shared_variables(program, kernel);
    let total = variables.iter().fold(0, |total: u64, &(_, size)| total.saturating_add(size));
    let doubtful = variables.iter().any(|(variable, _)| variable.decl.name.is_doubtful());
    Found::new(kernel).counting(total).doubted(doubtful).with_clues(next_largest(&variables))
}

fn largest_shared_variable<'a>(program: &Program<'a>, kernel: At<'a>) -> Option<Node<'a>> {
    largest_first(&shared_variables(program, kernel))
        .first()
        .map(|(variable, _)| variable.decl.name)
}

fn shared_variables<'a>(program: &Program<'a>, kernel: At<'a>) -> Vec<SizedVariable<'a>> {
    let start = Instance { function: kernel.node, env: kernel.env };
    let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
    let (graph, mut variables) = (program.graph(Reach::Emitted), Vec::<SizedVariable>::new());
    let mut counted = FxHashSet::default();
    while let Some(instance) = pending.pop()
        && graph.has(instance)
    {
        let used =
            program.remember_variables("shared", Some(instance.at(instance.function)), || {
                shared_used_by(program, instance)
            });
        for &(variable, size) in used.iter() {
            if counted.insert(variable) {
                variables.push((variable, size));
            }
        }
        let edges = program.edges(instance, program.pruning(Reach::Emitted));
        let calls = edges
            .iter()
            .filter(|edge| !edge.site.is_doubtful() && !program.is_kernel(edge.callee.function));
        for edge in calls {
            if graph.has(edge.callee) && seen.insert(edge.callee) {
                pending.push(edge.callee);
            }
        }
    }
    // Variables in undecided branches of `#if` may exclude each other, so only the largest counts.
    let largest_doubtful = variables
        .iter()
        .filter(|(variable, _)| variable.decl.name.is_doubtful())
        .max_by_key(|(_, size)| size)
        .copied();
    variables.retain(|variable| {
        !variable.0.decl.name.is_doubtful() || Some(*variable) == largest_doubtful
    });
    variables
}

fn shared_used_by<'a>(program: &Program<'a>, instance: Instance<'a>) -> Rc<[SizedVariable<'a>]> {
    let is_static = |entity: &Entity| !entity.decl.node.has_keyword("extern");
    let globals = program.remember_variables("shared at namespace scope", None, || {
        let outside = program.ask_view(|view| {
            let items = view.unit.items_mentioning("__shared__");
            items
                .filter(|item| !item.has(Qualifier::Global) && !item.text.trim_end().ends_with('}'))
                .collect::<Vec<_>>()
        });
        let declarations = outside
            .iter()
            .flat_map(|item| item.root().children())
            .filter(|node| node.has(Qualifier::Shared));
        // Their sizes are worked out only if they are used.
        declarations
            .flat_map(|node| program.variables_of(At::new(node)))
            .map(|variable| (variable, 0))
            .collect()
    });
    let env = program.without_inlined(instance.env);
    let locals = instance
        .function
        .descendants()
        .take_while(|descendant| descendant.item.has(Qualifier::Shared));
    let locals = locals
        .filter(|local| local.is("declaration") && local.has(Qualifier::Shared))
        .flat_map(|node| program.variables_of(At { node, env }));
    let dead = program.dead_code(instance, program.pruning(Reach::Emitted));
    let is_kept = |variable: &Entity<'a>| {
        let mut live = program.uses_in(instance.function, variable.decl).filter(|&node| {
            !dead.contains(node) && (!node.is_doubtful() || variable.decl.name.is_doubtful())
        });
        live.any(|mention| keeps_storage(program, instance.at(mention), *variable))
    };
    let kept = globals
        .iter()
        .map(|&(variable, _)| variable)
        .chain(locals)
        .filter(is_static)
        .filter(is_kept);
    kept.filter_map(|variable| Some((variable, program.storage(variable)?.0))).collect()
}

/// The optimiser drops an array that is only written, and splits one whose indices are all
/// constants.
fn keeps_storage<'a>(program: &Program<'a>, mention: At<'a>, variable: Entity<'a>) -> bool {
    let place = program.whole_place(mention);
    let Some(parent) = place.parent() else { return false };
    if mention.node.ancestors().any(is_unevaluated) {
        return false;
    }
    let is_stored =
        parent.is("assignment_expression") && parent.operator() == "=" && place.fills("left");
    let is_discarded = parent.is("expression_statement")
        || parent.field("type").is_some_and(|node| node.text() == "void")
        || initialises_unused(program, parent);
    let escapes = !matches!(program.type_of(mention.with(place)), Type::Scalar(_) | Type::Enum(_))
        || parent.operator() == "&" && parent.is("pointer_expression");
    let indices: Vec<Node> = mention
        .node
        .ancestors()
        .take_while(|ancestor| place.contains(*ancestor))
        .filter_map(|node| node.field("indices")?.first_child())
        .collect();
    let is_dynamic =
        indices.iter().any(|&index| program.value(mention.with(index)) == Value::Runtime);
    let is_whole = place == mention.node.parenthesized();
    program.mode().device_debug
        || variable.decl.node.has_keyword("volatile")
        || (!is_stored && !is_discarded && (is_dynamic || is_whole || escapes))
}

fn initialises_unused<'a>(program: &Program<'a>, parent: Node<'a>) -> bool {
    let name = parent.only("init_declarator").and_then(Node::declarator_name);
    name.and_then(|name| program.variable(At::new(name)))
        .is_some_and(|variable| program.uses(variable.decl).next().is_none())
}
