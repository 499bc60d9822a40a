//! Edits inside the strings of an asm statement.

use std::ops::Range;
use std::rc::Rc;

use super::rewrite::{Draft, OrRefuse, Refusal, Rewrite, insert_after, insert_before, refuse};
use crate::facts::asm::Asm;
use crate::text::{Edit, Span};

pub fn statement<'a>(rewrite: &Rewrite<'a, '_>) -> Result<Rc<Asm<'a>>, Refusal> {
    rewrite.program.asm(rewrite.finding()?.node).expected()
}

/// Where a part of the template is written. A macro's definition will do if the whole statement is in it, since the
/// edit is then right for every use.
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

pub fn number_operands(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    if asm.node.item.has_doubt(&asm.node.range()) && !asm.node.is_doubtful() {
        return refuse("an `#if` inside the statement may change the operands' numbers");
    }
    let mut edits = Vec::new();
    for reference in asm.references.iter().filter(|reference| reference.is_named) {
        if asm.template[reference.range.end..].starts_with(|next: char| next.is_ascii_digit()) {
            return refuse("a digit follows the name, and would join the number");
        }
        let index = reference.index.or_refuse("the template names an operand that does not exist")?;
        edits.push(Edit::replace(locate(&asm, reference.range.clone())?, format!("%{index}")));
    }
    Ok(Draft::new(edits))
}

/// Where the byte before `end` is written.
pub fn locate_end(asm: &Asm, end: usize) -> Result<Span, Refusal> {
    locate(asm, end - 1..end)
}

pub fn add_braces(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    if asm.balance != 0 {
        return refuse("the PTX opens or closes a scope that another asm statement shares");
    }
    let uses = |other: &Asm, name: &str| {
        let mut words = other.template.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
        let is_name = |word: &str| {
            word.trim_start_matches('%')
                .strip_prefix(name.trim_start_matches('%'))
                .is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()))
        };
        words.any(|word| !word.is_empty() && is_name(word)) && other.definitions.iter().all(|it| it.name != name)
    };
    let nodes = rewrite.program.unit().items_mentioning("asm").flat_map(|item| item.root().descendants());
    let mut others = nodes.filter_map(|node| rewrite.program.asm(node));
    if others.any(|other| asm.definitions.iter().any(|it| it.depth == 0 && uses(&other, &it.name))) {
        return refuse("another asm statement uses a name that this one defines");
    }
    let first = asm.template.len() - asm.template.trim_start().len();
    let ends_in_comment = asm.template.trim_end().lines().last().is_some_and(|line| line.contains("//"));
    let (open, close) = (locate(&asm, first..first + 1)?, locate_end(&asm, asm.template.trim_end().len())?);
    let is_raw = asm.node.descendants().any(|it| it.is("raw_string_literal"));
    let gap = if !ends_in_comment {
        " "
    } else if is_raw {
        "\n"
    } else {
        "\\n"
    };
    Ok(Draft::new(vec![insert_before(&open, "{ "), insert_after(&close, format!("{gap}}}"))]))
}
