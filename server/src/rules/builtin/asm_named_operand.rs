//! Inline PTX refers to an operand by name.

use super::{Extension, Trigger};
use crate::rules::fixes::asm_text::{locate, statement};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, refuse};
use crate::rules::fixes::{Rewriter, macros};
use crate::rules::vocabulary::{number, syntactic};
use crate::syntax::Lexer;
use crate::text::{Edit, pattern};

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
    let item = asm.node.item;
    let definition = item.written_in_macro(&asm.node.range());
    let whole = definition.clone().unwrap_or_else(|| asm.node.span());
    for operand in &asm.operands {
        let start = operand.range().start..operand.range().start + 1;
        if definition.is_some() && item.written_in_macro(&start).is_none() {
            return refuse("the macro is given its operands, so their numbers may differ by use");
        }
    }
    // A macro between the operands may give more of them elsewhere. One in a value cannot.
    let lists = whole.text().split_once('(').map_or("", |(_, rest)| rest);
    let caveat = macros::second_definition(rewrite, &outside_parentheses(lists), Reliance::Form);
    if pattern!(r"%[a-z]\[").is_match(&asm.template) {
        return refuse(
            "an operand has a modifier, as in `%c[name]`, which nvcc does not take either",
        );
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
    Ok(Draft::new(edits).unsafe_for(caveat))
}

/// The tokens of a text that no `( )` of it encloses.
fn outside_parentheses(text: &str) -> String {
    let (mut kept, mut depth) = (Vec::new(), 0);
    for token in Lexer::code(text, 0..text.len()) {
        match &text[token.range] {
            "(" => depth += 1,
            ")" => depth -= 1,
            token if depth == 0 => kept.push(token),
            _ => {}
        }
    }
    kept.join(" ")
}
