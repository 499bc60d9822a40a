//! Device code calls a `__device__` function that the file only declares.

use super::Extension;
use crate::facts::{
    Arg, At, Found, Instance, Program, Reach, Witness, builtins, functions, path_of, same,
};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Node, Qualifier};
use crate::text::is_header;

pub const EXTENSION: Extension = Extension {
    links: &[fact(
        "undefined-call",
        "Each live call, in a function, of a `__device__` function that the unit only declares.",
        undefined_calls,
    )],
    ..Extension::of("undefined-device-function")
};

fn undefined_calls<'a>(program: &Program<'a>, function: At<'a>) -> Vec<Found<'a>> {
    let instance = Instance { function: function.node, env: function.env };
    let sites = program.live_sites(instance, program.pruning(Reach::Emitted));
    sites.into_iter().filter_map(|site| undefined_callee(program, function.with(site))).collect()
}

fn undefined_callee<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let prototype = program.callee(call).filter(|callee| callee.definition.is_none())?.entity.decl;
    let (node, name) = (prototype.node, prototype.name.base_name());
    let is_c_function = node.item.text.trim_start().starts_with("extern") && name.starts_with("__");
    let needs_body = node.has(Qualifier::Device)
        && !node.is("function_definition")
        && !node.has_keyword("virtual")
        && (prototype.is_member()
            || !(node.has_keyword("static")
                || node.item.in_anonymous_namespace
                || builtins::is_toolkit_function(&name)
                || is_c_function));
    // A header on its own may be included by the file that has the definition.
    let is_whole_unit = !is_header(&program.unit().main_file().source.path);
    let found = Found::new(call)
        .doubted(program.unit().lacks_headers)
        .shown_by([Witness::new(prototype.name, "it is declared here")]);
    (needs_body && is_whole_unit && !may_be_defined(program, &prototype)).then_some(found)
}

/// Looks more widely than overload resolution does: at friends, other scopes and code that did not
/// parse.
fn may_be_defined<'a>(program: &Program<'a>, prototype: &Decl<'a>) -> bool {
    let name = prototype.name.base_name();
    let types = |function: Node<'a>| {
        functions::parameters(function)
            .map(|parameter| Arg::Type(program.type_named(At::new(parameter)).decayed()))
            .collect::<Vec<_>>()
    };
    let wanted = types(prototype.node);
    let may_be_definition = |other: Decl<'a>| {
        let given = types(other.node);
        let is_friend = other.node.ancestors().any(|ancestor| ancestor.is("friend_declaration"));
        other.node.is("function_definition")
            && (is_friend || path_of(&other).last() == path_of(prototype).last())
            && given.len() == wanted.len()
            && given.iter().zip(&wanted).all(|(&a, &b)| same(a, b) != Some(false))
    };
    let word = if prototype.name.unqualified().is("operator_name") { "operator" } else { &name };
    program.unit().items_mentioning(word).any(|item| {
        item.root().has_error() || item.root().declarations_of(&name).any(may_be_definition)
    })
}
