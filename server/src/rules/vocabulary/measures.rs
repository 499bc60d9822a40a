//! What `#measure?` can ask.

use super::{Fact, fact, syntactic};
use crate::facts::{At, Found, Witness, functions, is_unrolled_innermost, jumps};

fn number(at: At<'_>, value: Option<impl TryInto<i128>>) -> Vec<Found<'_>> {
    value.map(|value| Found::new(at).counting(value)).into_iter().collect()
}

pub const MEASURES: &[Fact] = &[
    fact("value", "The value of a constant expression.", |p, at| number(at, p.value(at).known())),
    syntactic("parameters", "How many parameters a function has.", |_, at| {
        number(at, Some(functions::parameters(at.node).count()))
    }),
    syntactic("auto-parameters", "How many of them have `auto` in their type.", |_, at| {
        number(at, Some(functions::parameters(at.node).filter(|&it| functions::is_placeholder(it)).count()))
    }),
    syntactic("gotos", "How many gotos jump to the same label as this one, itself included.", |_, at| {
        let all = jumps::gotos_to_same_label(at.node);
        let certain = all.iter().filter(|goto| !goto.is_doubtful() || at.node.is_doubtful());
        let others = certain
            .clone()
            .filter(|&&goto| goto != at.node)
            .map(|&goto| Witness::new(goto, "this goto shares the label"));
        vec![Found::new(at).counting(certain.count()).shown_by(others)]
    }),
    syntactic("named-operands", "How often an asm template refers to an operand by name.", |p, at| {
        number(
            at,
            p.asm(at.node).map(|asm| asm.references.iter().filter(|it| it.is_named && it.index.is_some()).count()),
        )
    }),
    syntactic(
        "missing-operands",
        "How many more operands an asm template refers to than the statement has.",
        |p, at| {
            let asm = p.asm(at.node).filter(|asm| {
                !asm.operands.is_empty() && (!at.node.item.has_doubt(&at.node.range()) || at.node.is_doubtful())
            });
            number(
                at,
                asm.and_then(|asm| {
                    Some(
                        asm.references
                            .iter()
                            .filter_map(|it| it.index)
                            .max()?
                            .saturating_add(1)
                            .saturating_sub(asm.operands.len()),
                    )
                }),
            )
        },
    ),
    syntactic("definitions", "How many labels and variables an asm defines outside its own `{ }`.", |p, at| {
        number(at, p.asm(at.node).map(|asm| asm.definitions.iter().filter(|it| it.depth == 0).count()))
    }),
    fact("definition-copies", "How often one PTX function gets a name that an asm defines outside `{ }`.", |p, at| {
        Vec::from_iter(p.definition_copies(at))
    }),
    fact("parameter-bytes", "The sizes of a function's parameters, added up.", |p, at| {
        vec![p.parameter_bytes(at, false)]
    }),
    fact("padded-parameter-bytes", "The same, with the gaps that align them.", |p, at| {
        vec![p.parameter_bytes(at, true)]
    }),
    fact("shared-bytes", "The static `__shared__` memory that a kernel and its callees keep.", |p, at| {
        vec![p.shared_bytes(at)]
    }),
    fact("constant-bytes", "The unit's `__constant__` memory; known for the name of its largest variable.", |p, at| {
        Vec::from_iter(p.constant_bytes(at))
    }),
    fact("members", "How many data members a class has of its own.", |p, at| {
        number(at, Some(p.fields(at.node, at.env).len()))
    }),
    fact("scalars", "How many numbers and pointers a variable, a parameter or a result is made of.", |p, at| {
        let declared = at.node.declared().first().map(|decl| decl.name).unwrap_or(at.node);
        let of = p
            .lookup(at.with(declared))
            .iter()
            .find(|it| it.decl.name == declared)
            .map(|it| p.declared_type(crate::facts::Entity { env: at.env, ..*it }));
        number(at, p.scalar_count(of.unwrap_or_else(|| p.type_named(at))))
    }),
    fact("unrolled-accesses", "How many memory accesses a loop's `#pragma unroll` lays out in a row.", |p, at| {
        number(at, p.unrolled_accesses(at))
    })
    .only_if(is_unrolled_innermost),
    fact(
        "inlined-accesses",
        "How many copies of functions that access memory are inlined into a function.",
        |p, at| {
            number(
                at,
                Some(p.calls_by_copies(at).iter().fold(0, |total: u64, (_, copies)| total.saturating_add(*copies))),
            )
        },
    ),
];
