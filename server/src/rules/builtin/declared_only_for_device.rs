//! A kernel or a device variable is declared in a device pass, but not in the host pass.

use super::{Extension, UnitTrigger};
use crate::facts::{At, Found, Program, functions};
use crate::rules::vocabulary::{fact, syntactic, when};
use crate::syntax::{DeclKind, Item, Node, Qualifier};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<differs for the host>", find: differing_items }],
    properties: &[
        fact(
            "missing-on-host",
            "A name at namespace scope that the host pass over the file does not declare.",
            missing_on_host,
        ),
        syntactic(
            "registered-variable",
            "The name of a `__device__` or `__constant__` variable, unless `extern` or a template.",
            |_, at| when(is_registered_variable(at.node), at),
        ),
    ],
    ..Extension::of("declared-only-for-device")
};

/// The kernels and device variables that the host pass leaves out, or reads in another way.
fn differing_items<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    program.items_changed_on_host(|unit| {
        unit.items_mentioning("__global__")
            .chain(unit.items_mentioning("<device variable>"))
            .collect()
    })
}

fn is_registered_variable(name: Node) -> bool {
    name.declarations_of(name.text()).any(|decl| {
        let node = decl.node;
        decl.name == name
            && decl.kind == DeclKind::Variable
            && (node.has(Qualifier::Device) || node.has(Qualifier::Constant))
            && !node.has(Qualifier::Shared)
            && !node.has_keyword("extern")
            && !functions::is_templated(node)
    })
}

fn missing_on_host<'a>(program: &Program<'a>, at: At<'a>) -> Vec<Found<'a>> {
    let (hosts, name) = (program.host_units(), at.node.text());
    let is_global = at.node.is("identifier")
        && at.node.declarations_of(name).any(|decl| decl.name == at.node && decl.is_global());
    if !is_global || hosts.is_empty() {
        return Vec::new();
    }
    // A header that was not found may have a prototype.
    let mut may_be_declared = hosts.iter().any(|host| host.lacks_headers);
    for item in hosts.iter().flat_map(|host| host.items_declaring(name)) {
        // A macro that only the device pass defines may also come from a flag that we lack.
        let has_certain_name =
            || item.root().declarations_of(name).any(|it| !it.name.is_doubtful());
        if !item.is_doubtful(1) || at.node.is_doubtful() || has_certain_name() {
            return Vec::new();
        }
        may_be_declared = true;
    }
    vec![Found::new(at).doubted(may_be_declared)]
}
