//! Device code reads a vector, struct or array that nothing initialises.

use super::Extension;
use crate::facts::{At, Program, functions, is_device_variable};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, refuse, written,
};
use crate::rules::fixes::{Rewriter, guards, macros};
use crate::rules::vocabulary::{fact, when};

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "never-initialised",
        "The name of a local variable that is read and never given a value.",
        |program, at| when(is_never_initialised(program, at), at),
    )],
    rewriters: &[Rewriter::new(
        "initialise-with-zeros",
        "A local variable's name: adds `= {}`.",
        initialise_with_zeros,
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

fn initialise_with_zeros(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let variable = rewrite.program.variable(rewrite.finding()?).expected()?.decl;
    if variable.node.has_keyword("extern") {
        return refuse("the variable is defined elsewhere");
    }
    if guards::may_be_jumped_over(variable) {
        return refuse("a `goto` or a `case` may jump past it, which an initializer forbids");
    }
    // In another build, a macro may make it `__shared__`, which takes no initializer.
    let specifiers = guards::text_before(variable.node, variable.name);
    let edit = insert_after(&written(variable.declarator().expected()?)?, " = {}");
    Ok(Draft::new(vec![edit]).unsafe_for(macros::second_definition(
        rewrite,
        &specifiers,
        Reliance::Form,
    )))
}
