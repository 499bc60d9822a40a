//! Inline PTX refers to an operand by name.

use super::{Extension, Trigger};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{locate, statement};
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, refuse};
use crate::rules::vocabulary::{number, syntactic};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<asm with named operands>",
        within: Some("asm"),
        test: |item| {
            item.inline_ptx()
                .iter()
                .flat_map(|ptx| &ptx.references)
                .any(|reference| reference.is_named)
        },
    }],
    measures: &[syntactic(
        "named-operands",
        "How often an asm template refers to an operand by name.",
        |program, at| {
            let count = program.asm(at.node).map(|asm| {
                asm.references
                    .iter()
                    .filter(|reference| reference.is_named && reference.index.is_some())
                    .count()
            });
            number(at, count)
        },
    )],
    rewriters: &[Rewriter::new(
        "number-asm-operands",
        "An asm: writes `%0` for `%[name]`.",
        number_operands,
    )],
    ..Extension::of("asm-named-operand")
};

fn number_operands(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    if asm.node.item.has_doubt(&asm.node.range()) && !asm.node.is_doubtful() {
        return refuse("an `#if` inside the statement may change the operands' numbers");
    }
    let mut edits = Vec::new();
    for reference in asm.references.iter().filter(|reference| reference.is_named) {
        if asm.template[reference.range.end..].starts_with(|next: char| next.is_ascii_digit()) {
            return refuse("a digit follows the name, and would join the number");
        }
        let index =
            reference.index.or_refuse("the template names an operand that does not exist")?;
        edits.push(Edit::replace(locate(&asm, reference.range.clone())?, format!("%{index}")));
    }
    Ok(Draft::new(edits))
}
