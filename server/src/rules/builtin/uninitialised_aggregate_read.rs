//! Device code reads a vector, struct or array that nothing initialises.

use super::Extension;
use crate::facts::{At, Program, functions, is_device_variable};
use crate::rules::vocabulary::{fact, when};

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "never-initialised",
        "The name of a local variable that is read and never given a value.",
        |program, at| when(is_never_initialised(program, at), at),
    )],
    ..Extension::of("uninitialised-aggregate-read")
};

/// Whether a name is a local variable that is read though nothing ever gives it a value.
fn is_never_initialised<'a>(program: &Program<'a>, name: At<'a>) -> bool {
    program.variable(name).is_some_and(|variable| {
        let decl = variable.decl;
        let has_constructor =
            program.class_of(name).is_some_and(|at| !program.is_plain_data(at.node, at.env));
        decl.node.is("declaration")
            && functions::innermost(decl.node).is_some()
            && !is_device_variable(decl.node)
            && !decl.node.has_keyword("static")
            && decl.initializer().is_none()
            && !has_constructor
            && !decl.declarator().is_some_and(|node| node.is("function_declarator"))
            && program.writes(decl).is_empty()
            && program.uses(decl).next().is_some()
    })
}
