//! What `#measure?` can ask.

use super::{Fact, fact, number, syntactic};
use crate::facts::{Entity, Found, Size, Type, Value, functions};

pub const MEASURES: &[Fact] = &[
    fact("value", "The value of a constant expression.", |program, at| match program.value(at) {
        Value::Unknown => {
            vec![Found { most: Some(i128::MAX), ..Found::new(at).counting(i128::MIN) }]
        }
        value => number(at, value.known()),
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
            let of = of.unwrap_or_else(|| program.type_named(at));
            match program.scalar_count(of) {
                None if matches!(of, Type::Array(..)) => vec![Found::new(at).sized(Size::UNKNOWN)],
                count => number(at, count),
            }
        },
    ),
];
