//! The negation of a `short` from memory is cut to a `short`, and then widened.

use super::{Extension, PtxSearch, UnitTrigger};
use crate::facts::terms::Form;
use crate::facts::{At, Program, Type};
use crate::rules::vocabulary::fact;
use crate::syntax::{Item, Node, Unit};

const NAMES: [&str; 2] = ["short", "int16_t"];

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<negated short>", find: items }],
    properties: &[fact(
        "negated-short",
        "The negation of a `short` from memory, which is cut to a `short` and made a wider integer.",
        |program, at| {
            let is_integer = |ty: Type| matches!(ty, Type::Scalar(it) if it.is_integer());
            let widened = is_negated_short(program, at).then(|| program.widened_as_short(at, is_integer));
            Vec::from_iter(widened.flatten())
        },
    )
    .only_if(is_negation)],
    in_ptx: Some(PtxSearch {
        may_be_in: |unit| named(unit).any(|item| item.text.contains('-')),
        pattern_at: |flow, widening| {
            let source = flow.source(widening, widening.operands.get(1)?)?;
            (widening.opcode == "cvt.s32.s16" && source.opcode == "neg.s16").then_some("widened")
        },
    }),
    ..Extension::of("negated-short-widened")
};

fn named(unit: &Unit) -> impl Iterator<Item = &Item> {
    let items = NAMES.iter().flat_map(|name| unit.items_mentioning(name));
    items.filter(|item| item.has_device_qualifier() && unit.is_near_main_file(item))
}

fn items<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let has_it = |item: &&'a Item| {
        let mut negations = item.root().descendants().filter(|&node| is_negation(node));
        negations.any(|node| is_negated_short(program, At::new(node)))
    };
    named(program.unit()).filter(has_it).collect()
}

fn is_negation(node: Node) -> bool {
    node.is("unary_expression") && node.operator() == "-"
}

/// cicc negates in 32 bits what was computed in 32 bits.
fn is_negated_short<'a>(program: &Program<'a>, negation: At<'a>) -> bool {
    let Some(operand) = negation.field("argument") else { return false };
    if !matches!(program.type_of(operand).decayed(), Type::Scalar(it) if it.name == "short") {
        return false;
    }
    let mut term = program.term(operand);
    while let Form::Conversion(inner) = &*term.form.clone() {
        term = inner.clone();
    }
    matches!(*term.form, Form::Load(_))
        && matches!(program.type_of(term.at).decayed(), Type::Scalar(it) if it.size == 2)
}
