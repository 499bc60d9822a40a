//! A vector `atomicAdd` goes through a pointer into another block's shared memory.

use super::Extension;
use crate::facts::{Type, functions};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, comments, is_in_block, refuse, separator, written,
};
use crate::syntax::Node;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "split-vector-atomic",
        "A call, with `@pointer` and `@value`: one call for each lane.",
        split_lanes,
    )],
    ..Extension::of("vector-atomic-on-cluster-pointer")
};

/// A vector `atomicAdd` is atomic for each lane only, so nothing is lost.
fn split_lanes(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, call) = (rewrite.program, rewrite.finding()?);
    let Some(statement) = call.node.parent().and_then(|parent| parent.only("expression_statement"))
    else {
        return refuse("the old value that the call returns is used");
    };
    let (pointer, value) = (rewrite.capture("@pointer")?, rewrite.capture("@value")?);
    let lanes = [program.type_of(pointer).pointee(), program.type_of(value)]
        .into_iter()
        .find_map(|ty| if let Type::Scalar(scalar) = ty { Some(scalar.lanes) } else { None });
    if value.node.is("initializer_list") || comments(&written(statement)?).next().is_some() {
        return refuse("the call has a braced value or a comment inside it; name the value first");
    }
    let (mut lines, mut new_names) = (Vec::new(), Vec::new());
    let mut evaluate_once = |node: Node, stem: &str| -> Result<String, Refusal> {
        let text = written(node)?.text().to_owned();
        if node.is("identifier") {
            return Ok(text);
        }
        let name = rewrite.fresh_name(stem);
        lines.push(format!("const auto {name} = {text};"));
        new_names.push(name.clone());
        Ok(name)
    };
    let pointer = evaluate_once(pointer.node, "target")?;
    let value = evaluate_once(value.node, "addend")?;
    let function = written(functions::called_name(call.node).expected()?)?;
    let each = ["x", "y", "z", "w"].into_iter().take(lanes.expected()?.into());
    lines.extend(
        each.map(|lane| format!("{}(&{pointer}->{lane}, {value}.{lane});", function.text())),
    );
    let span = written(statement)?;
    let text = if is_in_block(statement) && new_names.is_empty() {
        lines.join(&separator(&span))
    } else {
        format!("{{ {} }}", lines.join(" "))
    };
    Ok(Draft::new(vec![Edit::replace(span, text)]).declaring(new_names))
}
