//! A function definition has ten or more `auto` parameters.

use super::{Extension, Trigger};
use crate::facts::functions;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite};
use crate::rules::fixes::template_parameters::{name_first, placeholders};
use crate::rules::vocabulary::{number, syntactic};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<many auto parameters>",
        within: Some("<auto parameter>"),
        test: |item| item.text.matches("auto").count() >= 10,
    }],
    measures: &[syntactic(
        "auto-parameters",
        "How many of a function's parameters have `auto` in their type.",
        |_, at| number(at, Some(placeholders(at.node).count())),
    )],
    rewriters: &[Rewriter::new(
        "name-auto-parameters",
        "A function's name: leaves at most nine `auto` parameters.",
        name_leading,
    )],
    ..Extension::of("ten-auto-parameters")
};

/// Names the leading ones, since that keeps the order of the template parameters for callers who
/// write them.
fn name_leading(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let function = functions::enclosing(rewrite.finding()?.node).expected()?;
    name_first(rewrite, function, placeholders(function).count().saturating_sub(9))
}
