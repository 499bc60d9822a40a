//! A kernel's parameters take more bytes than a launch can pass.

use smallvec::{SmallVec, smallvec};

use super::Extension;
use crate::facts::memory::padded_end;
use crate::facts::{Arg, At, Clue, Found, Program, Type, functions};
use crate::rules::vocabulary::fact;
use crate::syntax::Node;

pub const EXTENSION: Extension = Extension {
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
    ],
    ..Extension::of("kernel-parameter-overflow")
};

/// The bytes of a function's parameters, with or without the gaps between them.
fn parameter_bytes<'a>(program: &Program<'a>, function: At<'a>, with_gaps: bool) -> Found<'a> {
    let parameters = parameter_sizes(program, function);
    let total = padded_end(
        parameters.iter().map(|&(_, size, align)| (size, if with_gaps { align } else { 1 })),
    );
    let largest = parameters.iter().max_by_key(|(_, size, _)| size);
    Found::new(function)
        .counting(total)
        .with_clues(largest.map(|&(parameter, size, _)| Clue::Parameter(parameter, size)))
}

/// Each parameter, with its size and its alignment.
fn parameter_sizes<'a>(program: &Program<'a>, function: At<'a>) -> Vec<(Node<'a>, u64, u64)> {
    let certain = functions::parameters(function.node)
        .filter(|parameter| !parameter.is_doubtful() || function.node.is_doubtful());
    let types =
        |parameter: Node<'a>| -> SmallVec<[Type<'a>; 1]> {
            let pack = parameter
                .only("variadic_parameter_declaration")
                .and_then(|node| function.env.get(node.field("type")?.text()));
            match pack {
                Some(Arg::Pack(arguments)) => arguments
                    .iter()
                    .filter_map(|argument| {
                        if let Arg::Type(argument) = argument { Some(*argument) } else { None }
                    })
                    .collect(),
                _ => smallvec![program.type_named(function.with(parameter))],
            }
        };
    let sized = |(parameter, declared): (Node<'a>, Type<'a>)| match declared.decayed() {
        _ if matches!(declared, Type::Reference(_)) => Some((parameter, 8, 8)),
        Type::Pointer(_) => Some((parameter, 8, 8)),
        passed => program.layout(passed).map(|layout| (parameter, layout.size, layout.align)),
    };
    certain
        .flat_map(|parameter| std::iter::repeat(parameter).zip(types(parameter)))
        .filter_map(sized)
        .collect()
}
