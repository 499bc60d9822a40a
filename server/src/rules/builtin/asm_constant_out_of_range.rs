//! Inline PTX gives an instruction a constant that it does not accept.

use super::Extension;
use crate::facts::asm::Asm;
use crate::facts::{At, Found, Program, Value};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{find, instruction, locate, statement};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite, refuse};
use crate::rules::vocabulary::{fact, number, when};
use crate::syntax::integer_value;
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "may-have-invalid-constant",
        "An asm with a constant that its instruction refuses, or may in some instantiation.",
        |program, at| when(may_be_invalid(program, at), at),
    )],
    measures: &[
        fact("invalid-copy-size", "A size that an asm's `cp.async` cannot copy.", |program, at| {
            invalid(program, at, Role::CopySize)
        }),
        fact("invalid-barrier", "An asm's barrier number, if it is over 15.", |program, at| {
            invalid(program, at, Role::Barrier)
        }),
        fact(
            "invalid-thread-count",
            "The thread count of an asm's barrier, if it is not whole warps.",
            |program, at| invalid(program, at, Role::Threads),
        ),
        fact(
            "invalid-register-count",
            "A count that an asm's `setmaxnreg` cannot set.",
            |program, at| invalid(program, at, Role::Registers),
        ),
    ],
    rewriters: &[Rewriter::new(
        "cache-at-all-levels",
        "An asm, after `#ptx?`: writes `cp.async.ca` for `cp.async.cg`.",
        cache_at_all_levels,
    )],
    ..Extension::of("asm-constant-out-of-range")
};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    CopySize,
    Barrier,
    Threads,
    Registers,
}

/// An operand that ptxas checks if it is a constant.
struct Checked<'a> {
    role: Role,
    value: Value<'a>,
    is_valid: fn(i128) -> bool,
}

impl Checked<'_> {
    fn invalid_value(&self) -> Option<i128> {
        self.value.known().filter(|&value| !(self.is_valid)(value))
    }
}

fn checked_operands<'a>(program: &Program<'a>, at: At<'a>) -> Vec<Checked<'a>> {
    let Some(asm) = program.asm(at.node) else { return Vec::new() };
    let mut checked = Vec::new();
    for statement in &asm.statements {
        let Some((opcode, operands)) = statement.text.split_once(' ') else { continue };
        let mut check = |index: usize, role: Role, is_valid: fn(i128) -> bool| {
            let operand = operands.split(", ").nth(index);
            if let Some(value) = operand.and_then(|text| constant(program, at, &asm, text)) {
                checked.push(Checked { role, value, is_valid });
            }
        };
        if opcode.starts_with("cp.async.cg.") {
            check(2, Role::CopySize, |bytes| bytes == 16);
        } else if opcode.starts_with("cp.async.ca.") {
            check(2, Role::CopySize, |bytes| matches!(bytes, 4 | 8 | 16));
        } else if pattern!(r"^bar(?:rier)?(?:\.cta)?\.(?:sync|arrive)\b").is_match(opcode) {
            check(0, Role::Barrier, |barrier| barrier <= 15);
            check(1, Role::Threads, |threads| threads % 32 == 0);
        } else if pattern!(r"^bar(?:rier)?(?:\.cta)?\.red\b").is_match(opcode) {
            check(1, Role::Barrier, |barrier| barrier <= 15);
        } else if opcode.starts_with("setmaxnreg.") {
            check(0, Role::Registers, |count| (24..=256).contains(&count) && count % 8 == 0);
        }
    }
    checked
}

/// The value of a number or an `"n"` operand. ptxas does not check a constant in a register.
fn constant<'a>(program: &Program<'a>, at: At<'a>, asm: &Asm<'a>, text: &str) -> Option<Value<'a>> {
    let Some(reference) = text.strip_prefix('%') else {
        return integer_value(text).map(Value::Known);
    };
    let index: usize = reference.strip_suffix(":n")?.parse().ok()?;
    Some(program.value(at.with(asm.operands.get(index)?.field("value")?)))
}

/// Following every use of a library's wrappers would cost more than all other rules together, so
/// only the templates that the file itself names are followed.
fn may_be_invalid<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    checked_operands(program, at).iter().any(|operand| {
        operand.invalid_value().is_some()
            || (operand.value.known().is_none() && program.unit().is_near_main_file(at.node.item))
    })
}

fn invalid<'a>(program: &Program<'a>, at: At<'a>, role: Role) -> Vec<Found<'a>> {
    let operands = checked_operands(program, at);
    number(at, operands.iter().filter(|it| it.role == role).find_map(Checked::invalid_value))
}

fn cache_at_all_levels(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let sizes = invalid(rewrite.program, rewrite.finding()?, Role::CopySize);
    if !sizes.iter().all(|size| matches!(size.number, 4 | 8)) {
        return refuse("no form of `cp.async` copies this size");
    }
    let asm = statement(rewrite)?;
    let level = find(&asm, &instruction(rewrite, &asm)?, ".cg")?;
    Ok(Draft::new(vec![Edit::replace(locate(&asm, level)?, ".ca")]))
}
