//! Edits inside the strings of an asm statement.

use std::ops::Range;

use super::macros;
use super::rewrite::{OrRefuse, Refusal, Rewrite, refuse};
use crate::facts::asm::Asm;
use crate::text::{Edit, Span};

/// The finding's asm. Refuses one with an `#if` inside, since edits are worked out for one branch.
pub fn statement<'a>(rewrite: &Rewrite<'a, '_>) -> Result<Asm<'a>, Refusal> {
    let asm = rewrite.program.asm(rewrite.finding()?.node).expected()?;
    if !macros::conditional_lines(asm.node.span().text()).is_empty() {
        return refuse("an `#if` inside the statement gives other builds other PTX or operands");
    }
    Ok(asm)
}

/// Where a part of the template is written. A macro's definition will do if the whole statement is
/// in it, since the edit is then right for every use.
pub fn locate(asm: &Asm, part: Range<usize>) -> Result<Span, Refusal> {
    let (item, range) = (asm.node.item, asm.spelling(part.clone()));
    let text = &item.text[range.start as usize..range.end as usize];
    let definition = item.written_in_macro(&asm.node.range());
    let span = match &definition {
        Some(definition) => item.written_in_macro(&range).filter(|span| definition.contains(span)),
        None => item.written(&range),
    };
    let span = span.filter(|span| span.text() == text && asm.is_contiguous(part));
    span.or_refuse("this part of the PTX comes from a macro that other statements may share")
}

/// Where the byte before `end` is written.
pub fn locate_end(asm: &Asm, end: usize) -> Result<Span, Refusal> {
    locate(asm, end - 1..end)
}

/// The instruction that `#ptx?` matched, as a range of the template.
pub fn instruction(rewrite: &Rewrite, asm: &Asm) -> Result<Range<usize>, Refusal> {
    Ok(asm.statements[rewrite.found.ptx_statement.expected()?].range.clone())
}

pub fn find(asm: &Asm, within: &Range<usize>, text: &str) -> Result<Range<usize>, Refusal> {
    let start = within.start + asm.template[within.clone()].find(text).expected()?;
    Ok(start..start + text.len())
}

/// The C++ operand stays, so that it is still evaluated and the others keep their numbers.
pub fn without_last_operand(asm: &Asm, instruction: &Range<usize>) -> Result<Edit, Refusal> {
    let comma = instruction.start + asm.template[instruction.clone()].rfind(',').expected()?;
    Ok(Edit::replace(locate(asm, comma..instruction.end)?, ""))
}
