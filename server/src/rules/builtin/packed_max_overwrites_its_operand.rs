//! The result of a packed minimum or maximum with predicates goes back into its first operand.

use super::Extension;
use crate::facts::{At, Found, Program, Unroll, Value, functions, jumps};
use crate::rules::vocabulary::fact;
use crate::syntax::Node;

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "in-place",
        "A call whose result replaces its first argument, in a loop or a branch that stays one.",
        |program, at| in_place(program, at).into_iter().collect(),
    )],
    ..Extension::of("packed-max-overwrites-its-operand")
};

/// Only where two ways meet do the old and the new value of a variable share a register.
fn in_place<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let first = functions::arguments(call.node).next()?.unparenthesized();
    let variable = program.variable(call.with(first))?.decl;
    let is_result = |value: &Node<'a>| program.term(call.with(*value)).at.node == call.node;
    program.assigned_values(variable).iter().find(|it| is_result(it))?;
    let mut around = call.node.ancestors().take_while(|it| !it.contains(variable.name));
    around.any(|node| stays_a_branch(program, call.with(node), call.node)).then(|| Found::new(call))
}

fn stays_a_branch<'a>(program: &Program<'a>, statement: At<'a>, call: Node<'a>) -> bool {
    if jumps::is_loop(statement.node) {
        return program.trip_count(statement).is_none()
            || matches!(program.unroll(statement), Unroll::By(1));
    }
    let condition =
        statement.node.only("if_statement").and_then(|it| it.field("condition")?.field("value"));
    condition
        .is_some_and(|it| !it.contains(call) && program.value(statement.with(it)) == Value::Runtime)
}
