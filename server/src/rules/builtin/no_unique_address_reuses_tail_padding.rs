//! Device code uses a class in which `[[no_unique_address]]` puts a member in tail padding.

use super::Extension;
use crate::facts::{At, Program, Type};
use crate::rules::vocabulary::{fact, nodes};
use crate::syntax::Node;

pub const EXTENSION: Extension = Extension {
    links: &[fact(
        "overlapping-member",
        "Each `[[no_unique_address]]` in a class that lets a member start in tail padding.",
        |program, at| nodes(at, overlapping_members(program, at)),
    )],
    ..Extension::of("no-unique-address-reuses-tail-padding")
};

/// The `[[no_unique_address]]` attributes within a class by which a member starts in another's tail
/// padding.
fn overlapping_members<'a>(program: &Program<'a>, class: At<'a>) -> Vec<Node<'a>> {
    let layouts = program
        .parts(Type::Record(class.node, class.env))
        .into_iter()
        .filter_map(|part| program.layout(part));
    layouts.flat_map(|layout| layout.overlapped.clone()).collect()
}
