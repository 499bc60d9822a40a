//! A pointer is a block's own shared memory on one path and a mapped one on another.

use super::Extension;
use crate::facts::pointers::{Origin, is_mapping, mapping};
use crate::facts::{
    At, Entity, Found, Instance, Program, Reach, Type, Value, Witness, functions, jumps,
};
use crate::rules::vocabulary::fact;
use crate::syntax::Node;

/// A loop of at most this many constant trips is unrolled before any pointer is traced.
const UNROLLED_TRIPS: i128 = 32;

pub const EXTENSION: Extension = Extension {
    links: &[fact(
        "merged-mapping",
        "For a pointer's name: its `map_shared_rank` value, if that meets a local shared address.",
        |program, at| Vec::from_iter(merged_mapping(program, at)),
    )],
    ..Extension::of("cluster-pointer-merged-with-shared")
};

/// The mapped value of a variable that holds a block's own shared address on another path, where
/// the two paths stay a real branch and the pointer is used after they join.
fn merged_mapping<'a>(program: &Program<'a>, name: At<'a>) -> Option<Found<'a>> {
    let variable = program.variable(name).filter(|entity| entity.decl.name == name.node)?;
    let arms = |value: Node<'a>| match value.unparenthesized().only("conditional_expression") {
        Some(choice) => [choice.field("consequence"), choice.field("alternative")]
            .into_iter()
            .flatten()
            .collect(),
        None => vec![value],
    };
    let dead = program.dead_code(
        Instance { function: functions::enclosing(name.node)?, env: name.env },
        program.pruning(Reach::Emitted),
    );
    let values = program
        .assigned_values(variable.decl)
        .into_iter()
        .flat_map(arms)
        .filter(|&node| !dead.contains(node) && !node.is("null"));
    let traced: Vec<(Node, Vec<Origin>)> = values
        .map(|value| (value, program.origins(name.with(value), &mut vec![variable])))
        .collect();
    let (mapped, _) = traced
        .iter()
        .find(|(_, origins)| mapping(origins).is_some() && !origins.contains(&Origin::Shared))?;
    let (local, _) = traced.iter().find(|(_, origins)| origins[..] == [Origin::Shared])?;
    let is_pure = traced.iter().all(|(_, origins)| !origins.contains(&Origin::Other))
        && program.variable_origins(variable, &mut Vec::new()).is_some();
    let survives =
        [mapped, local].iter().any(|&&value| join_survives(program, name.with(value), variable));
    (is_pure && survives).then(|| {
        Found::new(name.with(*mapped))
            .shown_by([Witness::new(*local, "on another path it is this block's own memory")])
    })
}

fn join_survives<'a>(program: &Program<'a>, value: At<'a>, variable: Entity<'a>) -> bool {
    let reads: Vec<Node> = program
        .uses(variable.decl)
        .filter(|&node| is_dereferenced(program, value.with(node)))
        .collect();
    let is_array = matches!(program.declared_type(variable), Type::Array(..));
    let mut is_conditional = false;
    let mut outer = value.node.ancestors().take_while(|&ancestor| ancestor != variable.decl.scope);
    outer.any(|branch| {
        let is_read_after = reads.iter().any(|read| read.range().start >= branch.range().end);
        if jumps::is_loop(branch) {
            let is_carried = reads.iter().any(|&read| {
                branch.contains(read)
                    && (is_conditional || read.range().start < value.node.range().start)
            });
            let stays_loop = is_array
                || program
                    .trip_count(value.with(branch))
                    .is_none_or(|trips| trips > UNROLLED_TRIPS);
            return stays_loop && (is_read_after || is_carried);
        }
        let is_branch = branch.is_any(["if_statement", "conditional_expression"])
            && value
                .with(branch)
                .field("condition")
                .is_some_and(|at| program.value(at) == Value::Runtime);
        is_conditional |= is_branch;
        let mut arms = branch
            .children()
            .filter(|child| child.role() != "condition")
            .flat_map(Node::descendants);
        is_branch && is_read_after && arms.any(|arm| touches_memory(program, value.with(arm)))
    })
}

/// Counts a pointer that is passed on or offset, too.
fn is_dereferenced<'a>(program: &Program<'a>, mention: At<'a>) -> bool {
    let place = program.whole_place(mention);
    place.parent().is_some_and(|parent| match parent.kind() {
        "assignment_expression" | "cast_expression" => false,
        "argument_list" => !parent.parent().is_some_and(is_mapping),
        _ => true,
    })
}

fn touches_memory<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let is_address = || {
        at.node
            .parenthesized()
            .parent()
            .is_some_and(|parent| parent.is("pointer_expression") && parent.operator() == "&")
    };
    match (at.node.kind(), at.node.operator()) {
        ("subscript_expression", _) | ("pointer_expression", "*") | ("field_expression", "->") => {
            !is_address() && !matches!(program.type_of(at), Type::Array(..))
        }
        ("gnu_asm_expression", _) => true,
        ("call_expression", _) => functions::called_name(at.node).is_some_and(|name| {
            ["sync", "atomic", "fence", "barrier", "arrive", "wait", "printf"]
                .iter()
                .any(|word| name.base_name().contains(word))
        }),
        _ => false,
    }
}
