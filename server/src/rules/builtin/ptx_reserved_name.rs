//! A device variable or a kernel gets a name in the PTX that ptxas keeps for itself.

use super::Extension;
use crate::facts::{Program, Reach, functions};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{DeclKind, Node, Qualifier};

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "unmangled",
        "The name of a kernel or a device variable that the PTX spells as the source does.",
        |program, at| when(is_unmangled(program, at.node), at),
    )],
    ..Extension::of("ptx-reserved-name")
};

fn is_unmangled<'a>(program: &Program<'a>, name: Node<'a>) -> bool {
    let Some(decl) = name.declarations_of(name.text()).find(|decl| decl.name == name) else {
        return false;
    };
    let (node, item) = (decl.node, name.item);
    // A dynamic shared array belongs to its namespace even in a function, and is dropped if unused.
    if node.has(Qualifier::Shared) {
        return node.has_keyword("extern")
            && item.namespace.is_empty()
            && !item.in_anonymous_namespace
            && program
                .mentions(name)
                .iter()
                .any(|&it| !program.reached(it, Reach::Emitted).is_empty());
    }
    if !decl.is_global() || functions::is_templated(node) || item.in_anonymous_namespace {
        return false;
    }
    if decl.kind == DeclKind::Function {
        let has_c_linkage = node.ancestors().any(|outer| {
            outer.is("linkage_specification")
                && outer.field("value").is_some_and(|language| language.text() == "\"C\"")
        });
        return has_c_linkage && item.has(Qualifier::Global) && functions::has_body(node);
    }
    // For the device link, what is private to a file gets a prefix.
    let is_private = ["static", "const", "constexpr"].iter().any(|word| node.has_keyword(word));
    (node.has(Qualifier::Device) || node.has(Qualifier::Constant))
        && item.namespace.is_empty()
        && !node.has_keyword("extern")
        && !(is_private && program.mode().rdc)
}
