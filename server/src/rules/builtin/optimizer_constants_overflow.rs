//! The `double` constants that ptxas puts into a bank of their own do not fit there at the link.

use rustc_hash::FxHashSet;

use super::{Extension, UnitTrigger};
use crate::facts::{At, Doubt, Found, Program, Reach, Unroll, Value, Witness, functions, jumps};
use crate::rules::vocabulary::fact;
use crate::syntax::{Item, Node, Qualifier};

/// The bank has 64 KiB.
const MOST_CONSTANTS: usize = 8192;
/// No literal that needs the bank is shorter, with what separates it from the next.
const LEAST_LITERAL_BYTES: usize = 4;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<many double constants>", find: kernels_and_holders }],
    measures: &[fact(
        "double-constants",
        "Of a kernel: the different `double` constants in the main file's device functions, if a bank cannot hold them.",
        |program, at| constants(program, at).into_iter().collect(),
    )],
    ..Extension::of("optimizer-constants-overflow")
};

/// In an inlined function the kernel's own ptxas run makes them fit.
fn holders<'a>(program: &Program<'a>) -> impl Iterator<Item = &'a Item> {
    let items = program.unit().main_items();
    items.filter(|item| item.has(Qualifier::NoInline) && item.text.contains("double"))
}

fn kernels_and_holders<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let holders: Vec<&Item> = holders(program).collect();
    let is_long = holders.iter().map(|it| it.text.len()).sum::<usize>()
        > MOST_CONSTANTS * LEAST_LITERAL_BYTES;
    let has_series = |item: &&'a Item| {
        item.root().descendants().any(|it| series_loop(program, At::new(it)).is_some())
    };
    if !is_long && !holders.iter().any(has_series) {
        return Vec::new();
    }
    program.unit().main_items().filter(|item| item.has(Qualifier::Global)).chain(holders).collect()
}

fn is_double_literal(node: Node) -> bool {
    node.is("number_literal") && node.text().contains('.') && !node.text().ends_with(['f', 'F'])
}

/// The unrolled loop in each trip of which a quotient of a `double` literal is another constant.
fn series_loop<'a>(program: &Program<'a>, at: At<'a>) -> Option<At<'a>> {
    let quotient = at.node.only("binary_expression").filter(|it| it.operator() == "/")?;
    quotient.children().find(|&it| is_double_literal(it))?;
    let around = at.with(quotient.ancestors().find(|it| jumps::is_loop(*it))?);
    let (counter, _) =
        program.counter(around).filter(|_| matches!(program.unroll(around), Unroll::Fully))?;
    let names = quotient.descendants().filter(|it| it.is("identifier")).map(|it| at.with(it));
    let (counters, others): (Vec<At>, Vec<At>) =
        names.partition(|&it| program.variable(it).is_some_and(|it| it.decl == counter));
    (!counters.is_empty() && others.iter().all(|&it| program.value(it) != Value::Runtime))
        .then_some(around)
}

fn constants<'a>(program: &Program<'a>, kernel: At<'a>) -> Option<Found<'a>> {
    let (mut literals, mut computed, mut witnesses) = (FxHashSet::default(), 0, Vec::new());
    for function in holders(program).flat_map(functions::defined_in) {
        let body = function.field("body")?;
        let instances = program.reached(body, Reach::Emitted);
        // A static table is in global memory.
        let is_table = |node: Node| node.is("declaration") && node.has_keyword("static");
        for node in body.descendants_outside(is_table).filter(|_| !instances.is_empty()) {
            // One whose low half is zero fits into the instruction.
            let value = node.text().parse::<f64>().ok().filter(|_| is_double_literal(node));
            literals.extend(value.map(f64::to_bits).filter(|bits| *bits as u32 != 0));
            let distinct = if node.is("binary_expression") && program.is_dependent(node) {
                instances.len()
            } else {
                1
            };
            let loops = instances
                .iter()
                .take(distinct)
                .filter_map(|it| series_loop(program, it.at.with(node)));
            computed += loops
                .filter_map(|it| usize::try_from(program.trip_count(it)?).ok())
                .fold(0, usize::saturating_add);
        }
        let name = functions::name(function).filter(|_| !instances.is_empty());
        witnesses.extend(name.map(|it| Witness::new(it, "this function holds some")));
        let first_use = name.and_then(|it| program.mentions(it).first().copied());
        witnesses.extend(first_use.map(|it| Witness::new(it, "it is used here")));
    }
    let total = literals.len().saturating_add(computed);
    // The bank is each kernel's own.
    let kernels = program.unit().main_items().filter(|item| item.has(Qualifier::Global)).count();
    let doubt = if kernels == 1 { Doubt::Estimate } else { Doubt::NotFollowed };
    (total > MOST_CONSTANTS)
        .then(|| Found::new(kernel).counting(total).in_doubt(doubt).shown_by(witnesses))
}
