//! Tile code calls a `__builtin` optimisation hint.

use super::Extension;
use crate::facts::{Type, functions};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, written};
use crate::syntax::Node;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "keep-hinted-value",
        "A call of a hint, with `@value` its first argument: leaves that, with the call's type.",
        keep_hinted_value,
    )],
    ..Extension::of("builtin-hint-in-tile-code")
};

/// `__builtin_expect` yields a `long` and `__builtin_assume_aligned` a `void*`, whatever they get.
fn keep_hinted_value(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, call, value) = (rewrite.program, rewrite.finding()?, rewrite.capture("@value")?);
    let (name, text) = (functions::called_name(call.node).expected()?, written(value.node)?);
    let is_truth = yields_bool(value.node.unparenthesized())
        || matches!(program.type_of(value), Type::Scalar(scalar) if scalar.is_integer());
    let cast = match name.text() {
        "__builtin_assume_aligned" => "(void*)",
        _ if is_truth && is_tested(call.node.parenthesized()) => "",
        _ => "(long)",
    };
    let kept = format!("({})", text.text());
    let replacement = if cast.is_empty() { kept } else { format!("({cast}{kept})") };
    let mut dropped = functions::arguments(call.node).skip(1);
    Ok(Draft::new(vec![Edit::replace(written(call.node)?, replacement)]).unsafe_if(
        dropped.any(|argument| program.has_side_effects(call.with(argument))),
        "the hint's other arguments are no longer evaluated",
    ))
}

fn yields_bool(node: Node) -> bool {
    matches!(node.operator(), "!" | "&&" | "||" | "==" | "!=" | "<" | ">" | "<=" | ">=")
}

/// Whether all that matters of an expression is whether it is zero.
fn is_tested(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let owner = if parent.is("condition_clause") { parent } else { node };
    let is_switch = owner.parent().is_some_and(|outer| outer.is("switch_statement"));
    matches!(parent.operator(), "!" | "&&" | "||") || (owner.fills("condition") && !is_switch)
}
