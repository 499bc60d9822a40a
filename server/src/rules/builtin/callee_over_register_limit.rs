//! A function that is compiled on its own needs more registers than its kernel may have.

use super::wgmma_over_register_limit::{kernels_with_limits, register_limit};
use super::{Extension, UnitTrigger};
use crate::facts::{
    Arg, At, Entity, Found, Program, Type, Unroll, Value, Witness, functions, jumps,
};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Node, Qualifier};

/// A function never gets more, and spills the rest.
const MOST_REGISTERS: u64 = 255;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger {
        name: "<launch bounds and noinline>",
        find: |program| {
            let has_noinline =
                program.unit().main_items().any(|item| item.has(Qualifier::NoInline));
            if has_noinline { kernels_with_limits(program) } else { Vec::new() }
        },
    }],
    measures: &[fact(
        "callee-registers",
        "Of a call in a kernel: the registers that an array of its `__noinline__` callee holds, if they pass the kernel's `register-limit`.",
        |program, at| callee_registers(program, at).into_iter().collect(),
    )],
    ..Extension::of("callee-over-register-limit")
};

/// ptxas fits an ordinary function to its callers. It cannot do so for one that other files may
/// define too.
fn callee_registers<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let limit = register_limit(program, call.with(functions::enclosing(call.node)?))?;
    let callee = program.callee(call)?;
    let function = callee.definition.filter(|&it| program.is_qualified(it, Qualifier::NoInline))?;
    let may_have_twin = functions::is_templated(function) || function.has_keyword("inline");
    if !may_have_twin || is_internal(program, At { node: function, env: callee.entity.env }) {
        return None;
    }
    let declarations =
        function.descendants().filter(|it| it.is("declaration") && !it.has(Qualifier::Shared));
    let arrays =
        declarations.flat_map(Node::declared).map(|decl| Entity { decl, env: callee.entity.env });
    let held = arrays.filter(|it| is_held_in_registers(program, *it));
    let (array, bytes) =
        held.filter_map(|it| Some((it.decl, program.storage(it)?.0))).max_by_key(|it| it.1)?;
    let registers = bytes / 4;
    let witness = Witness::new(array.name, format!("this takes {registers} registers"));
    (i128::from(registers) >= limit && registers < MOST_REGISTERS)
        .then(|| Found::new(call).counting(registers).shown_by([witness]))
}

/// Whether no other file can name a function's instance.
fn is_internal<'a>(program: &Program<'a>, function: At<'a>) -> bool {
    let prototypes = program.redeclarations(function.node).iter().map(|decl| decl.node);
    let mut declarations = std::iter::once(function.node).chain(prototypes);
    // A lambda's type does not count: ptxas fails on such an instance too.
    let is_own_class = |it: Arg| matches!(it, Arg::Type(Type::Record(class, _)) if class.item.in_anonymous_namespace);
    declarations.any(|it| it.has_keyword("static") && !functions::is_in_class(it))
        || function.node.item.in_anonymous_namespace
        || function.env.arguments().any(is_own_class)
}

/// Whether every index of an array is constant after unrolling, and a loop that stays one changes it.
fn is_held_in_registers<'a>(program: &Program<'a>, array: Entity<'a>) -> bool {
    let loops_around = |node: Node<'a>| node.ancestors().filter(|it| jumps::is_loop(*it));
    let is_unrolled = |it: Node<'a>| {
        program.trip_count(array.at(it)).is_some_and(|trips| match program.unroll(array.at(it)) {
            Unroll::Unasked | Unroll::Fully => true,
            Unroll::By(factor) => factor >= trips,
            Unroll::Unknown => false,
        })
    };
    let is_counter = |name: Node<'a>, decl: Decl<'a>| {
        let mut unrolled = loops_around(name).filter(|&it| is_unrolled(it));
        unrolled.any(|it| program.counter(array.at(it)).is_some_and(|(counter, _)| counter == decl))
    };
    let is_foreseen = |name: Node<'a>| {
        program.value(array.at(name)) != Value::Runtime
            || program.variable(array.at(name)).is_some_and(|it| is_counter(name, it.decl))
    };
    let has_constant_index = |mention: Node<'a>| {
        let indices = mention.parent().and_then(|it| it.field("indices"));
        indices
            .is_some_and(|all| all.descendants().filter(|it| it.is("identifier")).all(is_foreseen))
    };
    let is_carried = |&write: &Node<'a>| {
        loops_around(write).any(|it| !is_unrolled(it) && !it.contains(array.decl.name))
    };
    matches!(program.declared_type(array), Type::Array(..))
        && program.uses(array.decl).all(has_constant_index)
        && program.writes(array.decl).iter().any(is_carried)
}
