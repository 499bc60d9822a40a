//! What `#measure?` can ask.

use super::{Fact, fact, number, syntactic};
use crate::facts::{Entity, functions};

pub const MEASURES: &[Fact] = &[
    fact("value", "The value of a constant expression.", |program, at| {
        number(at, program.value(at).known())
    }),
    syntactic("parameters", "How many parameters a function has.", |_, at| {
        number(at, Some(functions::parameters(at.node).count()))
    }),
    fact("members", "How many data members a class has of its own.", |program, at| {
        number(at, Some(program.fields(at.node, at.env).len()))
    }),
    fact(
        "scalars",
        "How many numbers and pointers a variable, a parameter or a result is made of.",
        |program, at| {
            let declared = at.node.declared().first().map(|decl| decl.name).unwrap_or(at.node);
            let of = program
                .lookup(at.with(declared))
                .iter()
                .find(|entity| entity.decl.name == declared)
                .map(|entity| program.declared_type(Entity { env: at.env, ..*entity }));
            number(at, program.scalar_count(of.unwrap_or_else(|| program.type_named(at))))
        },
    ),
];
