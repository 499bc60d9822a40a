//! Inline PTX refers to an operand number that the statement does not have.

use super::Extension;
use crate::rules::vocabulary::{number, syntactic};

pub const EXTENSION: Extension = Extension {
    measures: &[syntactic(
        "missing-operands",
        "How many more operands an asm template refers to than the statement has.",
        |program, at| {
            let asm = program.asm(at.node).filter(|asm| {
                !asm.operands.is_empty()
                    && (!at.node.item.has_doubt(&at.node.range()) || at.node.is_doubtful())
            });
            number(
                at,
                asm.and_then(|asm| {
                    Some(
                        asm.references
                            .iter()
                            .filter_map(|reference| reference.index)
                            .max()?
                            .saturating_add(1)
                            .saturating_sub(asm.operands.len()),
                    )
                }),
            )
        },
    )],
    ..Extension::of("asm-operand-index-out-of-range")
};
