//! A floating-point `st` takes its data from 128-bit operands.

use super::Extension;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{find, instruction, locate, statement};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "store-as-bits",
        "An asm, after `#ptx?`: writes `.b64` for `.f64`.",
        store_as_bits,
    )],
    ..Extension::of("st-f64-from-128-bit-operand")
};

/// A store moves bits, so `.b64` stores what `.f64` does.
fn store_as_bits(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    let instruction = instruction(rewrite, &asm)?;
    let suffix = find(&asm, &instruction, ".f64").or_else(|_| find(&asm, &instruction, ".f32"))?;
    Ok(Draft::new(vec![Edit::replace(locate(&asm, suffix.start..suffix.start + 2)?, ".b")]))
}
