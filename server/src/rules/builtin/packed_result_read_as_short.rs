//! The low half of an operation on two packed 16-bit integers is read as a `short`.

use super::{Extension, PtxSearch};
use crate::ptx::{Flow, Instruction};
use crate::rules::vocabulary::{fact, when};

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "low-half-constant",
        "A constant whose low 16 bits are not all 0.",
        |program, at| when(program.value(at).known().is_some_and(|value| value & 0xffff != 0), at),
    )],
    in_ptx: Some(PtxSearch {
        may_be_in: |unit| {
            unit.mentions("__vadd2")
                || unit
                    .items_mentioning("asm")
                    .any(|it| it.text.contains("add.s16x2") || it.text.contains("add.u16x2"))
        },
        pattern_at: in_ptx,
    }),
    ..Extension::of("packed-result-read-as-short")
};

fn in_ptx(flow: &Flow, widening: &Instruction) -> Option<&'static str> {
    let sum = flow.source(widening, widening.operands.get(1)?)?;
    let is_packed = ["add.s16x2", "add.u16x2"].contains(&sum.opcode);
    let has_constant = || {
        sum.operands[1..].iter().any(|it| flow.constant(sum, it).is_some_and(|it| it & 0xffff != 0))
    };
    (widening.opcode == "cvt.s32.s16" && is_packed && has_constant()).then_some("sum")
}
