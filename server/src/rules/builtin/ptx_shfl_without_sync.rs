//! `shfl` or `vote` is used without `.sync` for sm_70 or later.

use super::Extension;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{find, locate, locate_end, statement};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite, insert_after};

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "add-ptx-sync",
        "An asm: gives `shfl` and `vote` their `.sync` form and a full mask.",
        add_sync,
    )],
    ..Extension::of("ptx-shfl-without-sync")
};

fn add_sync(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    let mut edits = Vec::new();
    let is_unsynchronised = |text: &str| {
        (text.starts_with("shfl.") || text.starts_with("vote.")) && !text.contains(".sync")
    };
    for instruction in asm.statements.iter().filter(|statement| is_unsynchronised(&statement.text))
    {
        let dot = find(&asm, &instruction.range, ".")?;
        edits.push(insert_after(&locate(&asm, instruction.range.start..dot.start)?, ".sync"));
        edits.push(insert_after(&locate_end(&asm, instruction.range.end)?, ", 0xffffffff"));
    }
    Ok(Draft::new(edits))
}
