//! A floating-point `st` takes its data from 128-bit operands.

use super::Extension;
use crate::facts::{At, Program};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{find, instruction, locate, statement};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite};
use crate::rules::vocabulary::{fact, when};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "kernel-argument",
        "A kernel's parameter, also by way of inlined calls.",
        |program, at| when(is_kernel_argument(program, at), at),
    )],
    rewriters: &[Rewriter::new(
        "store-as-bits",
        "An asm, after `#ptx?`: writes `.b64` for `.f64`.",
        store_as_bits,
    )],
    ..Extension::of("st-f64-from-128-bit-operand")
};

fn is_kernel_argument<'a>(program: &Program<'a>, value: At<'a>) -> bool {
    let passed = |variable| program.passed_for(variable).into_iter();
    program.term(value).is_kernel_parameter(program)
        || program.bounded(|| {
            program
                .variable(value)
                .into_iter()
                .flat_map(passed)
                .any(|it| is_kernel_argument(program, it))
        })
}

/// A store moves bits, so `.b64` stores what `.f64` does.
fn store_as_bits(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    let instruction = instruction(rewrite, &asm)?;
    let suffix = find(&asm, &instruction, ".f64").or_else(|_| find(&asm, &instruction, ".f32"))?;
    Ok(Draft::new(vec![Edit::replace(locate(&asm, suffix.start..suffix.start + 2)?, ".b")]))
}
