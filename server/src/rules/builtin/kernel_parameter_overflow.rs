//! A kernel's parameters take more bytes than a launch can pass.

use super::{Extension, Trigger};
use crate::facts::deduction::is_pack;
use crate::facts::memory::padded_end;
use crate::facts::{At, Clue, Doubt, Found, Program, Size, Type, functions};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{Item, Node};
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[
        Trigger { name: "<call of thrust>", within: Some("thrust"), test: calls_algorithm },
        Trigger { name: "<call of cub>", within: Some("cub"), test: calls_algorithm },
    ],
    properties: &[fact(
        "may-pass-much",
        "A function whose parameters, or a call whose functors, may take over 256 bytes in some instantiation.",
        |program, at| when(may_pass_much(program, at), at),
    )],
    measures: &[
        fact(
            "parameter-bytes",
            "The sizes of a function's parameters, added up.",
            |program, at| vec![parameter_bytes(program, at, false)],
        ),
        fact(
            "padded-parameter-bytes",
            "The same, with the gaps that align them.",
            |program, at| vec![parameter_bytes(program, at, true)],
        ),
        fact(
            "functor-bytes",
            "The size of the functors that a call has Thrust or CUB run on the device.",
            |program, at| Vec::from_iter(functor_bytes(program, at)),
        ),
    ],
    ..Extension::of("kernel-parameter-overflow")
};

/// Many declarations name only the libraries' types.
fn calls_algorithm(item: &Item) -> bool {
    pattern!(r"(?:thrust|cub)(?-u:\s*::[\w\s:]*)(?:<[^;]*>\s*)?\(").is_match(&item.text)
}

/// The limit of sm_1x. No target allows less.
const LEAST_LIMIT: i128 = 256;

fn may_pass_much<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    // Each table of the rule asks again, in each pass.
    let most = program
        .remember_count("most passed bytes", at, || most_passed(program, at).map(i128::from));
    most.is_none_or(|most| most > LEAST_LIMIT)
}

/// `None` if it depends on the instance.
fn most_passed<'a>(program: &Program<'a>, at: At<'a>) -> Option<u64> {
    let passed: Vec<(Node, Type)> = if at.node.is("call_expression") {
        program.functors_of(at)
    } else {
        functions::parameters(at.node)
            .map(|node| (node, program.type_named(at.with(node)).decayed()))
            .collect()
    };
    let mut total = Size::default();
    for (node, ty) in passed {
        total = total.plus(match ty {
            Type::Pointer(_) => Size::exactly(8),
            _ if !ty.is_known()
                || matches!(ty, Type::Lambda(..)) && functions::is_templated(node) =>
            {
                return None;
            }
            _ => program.size_of(ty),
        });
    }
    Some(total.most)
}

/// The bytes of a function's parameters, with or without the gaps between them.
fn parameter_bytes<'a>(program: &Program<'a>, function: At<'a>, with_gaps: bool) -> Found<'a> {
    let parameters = parameter_sizes(program, function);
    let end = |bytes: fn(Size) -> u64| {
        padded_end(
            parameters
                .iter()
                .map(|&(_, size, align)| (bytes(size), if with_gaps { align } else { 1 })),
        )
    };
    let largest = parameters.iter().max_by_key(|(_, size, _)| size.least);
    Found::new(function)
        .sized(Size { least: end(|size| size.least), most: end(|size| size.most) })
        .with_clues(largest.map(|&(parameter, size, _)| Clue::Parameter(parameter, size.least)))
}

/// Each parameter, with its size and its alignment.
fn parameter_sizes<'a>(program: &Program<'a>, function: At<'a>) -> Vec<(Node<'a>, Size, u64)> {
    let mut sizes = Vec::new();
    for parameter in functions::parameters(function.node) {
        if parameter.is_doubtful() && !function.node.is_doubtful() {
            continue;
        }
        let whole = function.with(parameter);
        let elements = if is_pack(parameter) { program.for_each_element(whole) } else { None };
        for element in elements.as_deref().unwrap_or(&[whole]) {
            sizes.push(match program.type_named(*element) {
                Type::Reference(_) | Type::Pointer(_) | Type::Array(..) | Type::Function => {
                    (parameter, Size::exactly(8), 8)
                }
                Type::Unknown if let Some(size) = program.size_among_rivals(*element) => {
                    (parameter, size, 1)
                }
                passed => (
                    parameter,
                    program.size_of(passed),
                    program.layout(passed).map_or(1, |layout| layout.align),
                ),
            });
        }
    }
    sizes
}

/// The library's kernel has parameters of its own, so this is a lower bound.
fn functor_bytes<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let functors = program.functors_of(call);
    let sizes: Vec<(Node, Size)> =
        functors.iter().map(|&(node, ty)| (node, program.size_of(ty))).collect();
    let &(largest, size) = sizes.iter().max_by_key(|(_, size)| size.least)?;
    let doubt = match program.runs_on_device(call) {
        Some(true) => Doubt::Estimate,
        Some(false) => return None,
        None => Doubt::NotFollowed,
    };
    let total = sizes.iter().fold(Size::default(), |total, &(_, size)| total.plus(size));
    Some(
        Found::new(call)
            .sized(total)
            .in_doubt(doubt)
            .with_clues([Clue::Parameter(largest, size.least)]),
    )
}
