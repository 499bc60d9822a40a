//! A member's `Concept<...> auto` parameter computes an argument from the class's template
//! parameters.

use super::{Extension, Trigger};
use crate::facts::{At, Program, functions};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite};
use crate::rules::fixes::template_parameters::{name_first, placeholders};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::Node;
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<concept with arguments before auto>",
        within: Some("<auto parameter>"),
        test: |item| pattern!(r">\s*auto(?-u:\b)").is_match(&item.text),
    }],
    properties: &[fact(
        "computed-arguments",
        "A name whose template arguments compute a value from template parameters.",
        |program, at| {
            let arguments = at.node.template_arguments();
            when(arguments.is_some_and(|list| computes_from_parameters(program, list)), at)
        },
    )],
    rewriters: &[Rewriter::new(
        "name-constrained-parameter",
        "A `Concept auto`: makes it a named template parameter.",
        name_through_finding,
    )],
    ..Extension::of("constrained-auto-with-computed-argument")
};

/// Whether a template argument list computes a value from template parameters, rather than passing
/// one on.
fn computes_from_parameters<'a>(program: &Program<'a>, list: Node<'a>) -> bool {
    list.descendants_outside(|node| node.is("decltype")).any(|node| match node.kind() {
        "binary_expression" | "unary_expression" | "conditional_expression" => {
            program.is_dependent(node)
        }
        "call_expression" => {
            !node.field("function").is_some_and(|node| node.base_name().ends_with("_cast"))
                && program.is_dependent(node)
        }
        "sizeof_expression" => node.child("...").is_some(),
        // `f()` and `f(N)` read as function types.
        "type_descriptor"
            if node
                .field("declarator")
                .is_some_and(|node| node.is("abstract_function_declarator")) =>
        {
            program.is_dependent(node)
        }
        _ => program.variable(At::new(node)).is_some_and(|entity| {
            node.qualifiers().is_empty()
                && (entity.decl.is_member() || entity.decl.template().is_some())
                && program.is_dependent(node)
        }),
    })
}

/// Names the parameter that holds `@finding`, and the `auto` ones before it.
fn name_through_finding(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let node = rewrite.finding()?.node;
    let function = functions::innermost(node).expected()?;
    let index =
        placeholders(function).position(|placeholder| placeholder.contains(node)).expected()?;
    name_first(rewrite, function, index + 1)
}
