//! `offsetof` has a subscript that is computed from a template parameter.

use super::Extension;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, insert_before, verbatim, with_typename,
    written,
};
use crate::syntax::Node;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "offset-by-arithmetic",
        "An `offsetof`, with `@index`: adds the index outside it.",
        offset_by_arithmetic,
    )],
    ..Extension::of("offsetof-with-dependent-index")
};

/// `offsetof(T, a[i])` becomes `(offsetof(T, a[0]) + (i) * sizeof(((T*)0)->a[0]))`.
fn offset_by_arithmetic(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (call, operation) = (rewrite.finding()?.node, rewrite.capture("@index")?.node);
    let subscript = operation
        .ancestors()
        .take_while(|&ancestor| ancestor != call)
        .filter(|other| {
            other.is("subscript_expression")
                && other.field("indices").is_some_and(|node| node.contains(operation))
        })
        .last()
        .expected()?;
    let index = written(subscript.field("indices").and_then(Node::first_child).expected()?)?;
    let class = written(
        call.field("function")
            .and_then(Node::template_arguments)
            .and_then(Node::first_child)
            .expected()?,
    )?;
    let array = written(subscript.field("argument").expected()?)?;
    verbatim(subscript.field("indices").and_then(|node| node.child("]")).expected()?)?;
    let (whole, class) = (written(call)?, with_typename(class));
    let scaled = format!(
        " + ({}) * sizeof(static_cast<{}*>(nullptr)->{}[0]))",
        index.text(),
        class.text(),
        array.text()
    );
    Ok(Draft::new(vec![
        insert_before(&whole, "("),
        Edit::replace(index, "0"),
        insert_after(&whole, scaled),
    ]))
}
