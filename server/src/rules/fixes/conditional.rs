//! Puts a statement under `#if`, to hide it from the pass that crashes on it.

use super::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, ends_line, indentation, insert_after, insert_before,
    is_in_block, refuse, rest_of_line, with_leading_marks,
};
use crate::syntax::Node;
use crate::text::{Edit, Span};

/// Puts a statement under a directive, with another for the `#else`.
pub fn guard(
    statement: Node,
    directive: &str,
    otherwise: Option<&str>,
) -> Result<Vec<Edit>, Refusal> {
    let span = with_leading_marks(statement)?;
    if !statement.item.is_plain(&statement.range()) && is_in_macro_argument(statement) {
        return refuse("the code is in a macro's argument, where no `#if` may stand");
    }
    let (source, outer) = (&span.source, indentation(&span));
    let (open, close) = if is_in_block(statement) { ("", "") } else { ("{", "}") };
    let opening = if source.starts_line(span.range.start) && open.is_empty() {
        Edit::replace(line_start(&span), format!("{directive}\n"))
    } else {
        let blanks =
            source.text[..span.range.start].trim_end_matches([' ', '\t']).len()..span.range.start;
        match open {
            "" => Edit::replace(span.with_range(blanks), format!("\n{directive}\n{outer}")),
            _ => insert_before(&span, format!("{open}\n{directive}\n{outer}")),
        }
    };
    let otherwise = otherwise.map(|code| format!("\n#else\n{outer}{code}")).unwrap_or_default();
    let rest = rest_of_line(&span);
    let closing = if close.is_empty() && ends_line(&span) {
        insert_after(&rest, format!("{otherwise}\n#endif"))
    } else {
        let code = rest.text().trim_start();
        let blanks = rest.range.start..rest.range.end - code.len();
        let gap = if close.is_empty() || code.is_empty() { "" } else { " " };
        Edit::replace(span.with_range(blanks), format!("{otherwise}\n#endif\n{outer}{close}{gap}"))
    };
    Ok(vec![opening, closing])
}

fn is_in_macro_argument(statement: Node) -> bool {
    statement.parent().is_none_or(|outer| !outer.item.is_plain(&outer.range()))
}

fn line_start(span: &Span) -> Span {
    let start = span.source.line_at(span.range.start).start;
    span.with_range(start..start)
}

/// Puts a statement under `#if` and the rule's `condition`, with its `otherwise` for the other
/// architectures.
pub fn guard_by_architecture(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let node = rewrite.finding()?.node;
    let statement =
        node.parent().and_then(|parent| parent.only("expression_statement")).expected()?;
    let condition = rewrite.found.value("condition").expected()?;
    Ok(Draft::new(guard(
        statement,
        &format!("#if {condition}"),
        rewrite.found.value("otherwise").as_deref(),
    )?))
}
