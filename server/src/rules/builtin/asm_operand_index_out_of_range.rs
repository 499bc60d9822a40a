//! Inline PTX refers to an operand number that the statement does not have.

use super::{Extension, Trigger};
use crate::facts::{At, Program};
use crate::rules::vocabulary::{number, syntactic};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<asm with missing operands>",
        within: Some("asm"),
        test: |item| {
            item.inline_ptx().iter().any(|ptx| {
                ptx.references
                    .iter()
                    .any(|reference| reference.index >= Some(ptx.constraints.len()))
            })
        },
    }],
    measures: &[syntactic(
        "missing-operands",
        "How many more operands an asm template refers to than the statement has.",
        |program, at| number(at, missing_operands(program, at)),
    )],
    ..Extension::of("asm-operand-index-out-of-range")
};

fn missing_operands<'a>(program: &Program<'a>, at: At<'a>) -> Option<usize> {
    let asm = program.asm(at.node)?;
    if asm.operands.is_empty() {
        return None;
    }
    // An `#if` inside the statement may change how many operands it has.
    if at.node.item.has_doubt(&at.node.range()) && !at.node.is_doubtful() {
        return None;
    }
    let highest = asm.references.iter().filter_map(|reference| reference.index).max()?;
    Some(highest.saturating_add(1).saturating_sub(asm.operands.len()))
}
