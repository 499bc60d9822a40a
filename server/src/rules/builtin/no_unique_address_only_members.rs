//! Device code initialises a class whose members are all empty and `[[no_unique_address]]`.

use super::Extension;
use crate::facts::functions;
use crate::facts::records::{is_defaulted, methods};
use crate::rules::vocabulary::{syntactic, when};
use crate::syntax::Node;

pub const EXTENSION: Extension = Extension {
    properties: &[syntactic(
        "runs-constructor",
        "A class with a constructor that is neither `constexpr` nor defaulted.",
        |_, at| when(runs_constructor(at.node), at),
    )],
    ..Extension::of("no-unique-address-only-members")
};

fn runs_constructor(record: Node) -> bool {
    methods(record).any(|decl| {
        functions::is_constructor(&decl)
            && !is_defaulted(&decl)
            && !decl.node.has_keyword("constexpr")
    })
}
