//! A `__noinline__` device function takes or returns a very large struct by value.

use super::Extension;
use crate::facts::{At, functions};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, refuse, written,
};
use crate::syntax::Node;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "pass-by-reference",
        "Anything, with `@parameter`: makes that a reference to const.",
        pass_by_reference,
    )],
    ..Extension::of("large-struct-by-value-noinline")
};

fn pass_by_reference(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, parameter) = (rewrite.program, rewrite.capture("@parameter")?);
    let function = functions::enclosing(parameter.node).expected()?;
    if parameter.node.declared().first().is_some_and(|&decl| !program.writes(decl).is_empty()) {
        return refuse("the function may change its copy");
    }
    let index =
        functions::parameters(function).position(|node| node == parameter.node).expected()?;
    let mut edits = Vec::new();
    for declaration in
        program.redeclarations(function).iter().map(|decl| decl.node).chain([function])
    {
        let own = functions::parameters(declaration).nth(index).expected()?;
        let specifiers = own
            .children()
            .filter(|child| !matches!(child.role(), "declarator" | "default_value"))
            .last()
            .expected()?;
        edits.push(insert_after(
            &written(specifiers)?,
            if own.has_keyword("const") { "&" } else { " const&" },
        ));
    }
    let is_store = |node: Node| {
        node.is("assignment_expression")
            && node.field("left").is_some_and(|left| !left.is("identifier"))
    };
    let may_alias = function.descendants().any(|descendant| {
        is_store(descendant)
            || descendant.is("call_expression") && program.has_side_effects(At::new(descendant))
    });
    Ok(Draft::new(edits)
        .unsafe_if(
            may_alias,
            "the function now sees what it, or another thread, writes to the original",
        )
        .unsafe_if(
            program.mode().rdc && functions::is_external(function),
            "other files that declare the function must change too",
        ))
}
