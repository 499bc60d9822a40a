//! An asynchronous store to global memory is given an mbarrier operand.

use super::Extension;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{instruction, statement, without_last_operand};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite};

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "drop-last-ptx-operand",
        "An asm, after `#ptx?`: drops that instruction's last operand.",
        drop_last_operand,
    )],
    ..Extension::of("async-global-store-with-mbarrier")
};

fn drop_last_operand(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    Ok(Draft::new(vec![without_last_operand(&asm, &instruction(rewrite, &asm)?)?]))
}
