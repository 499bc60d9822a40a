//! An instruction in inline PTX does not end with `;`.

use super::{Extension, Trigger};
use crate::facts::{At, Program};
use crate::rules::fixes::asm_text::{locate_end, statement};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite, insert_after};
use crate::rules::fixes::{Rewriter, macros};
use crate::rules::vocabulary::{syntactic, when};
use crate::syntax::InlinePtx;
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<unterminated ptx>",
        within: Some("asm"),
        test: |item| item.inline_ptx().iter().any(|ptx| !missing_semicolons(ptx).is_empty()),
    }],
    properties: &[syntactic(
        "lacks-semicolon",
        "An asm with an instruction that no `;` ends.",
        |program, at| when(lacks_semicolon(program, at), at),
    )],
    rewriters: &[Rewriter::new(
        "terminate-ptx",
        "An asm: ends each instruction with `;`.",
        terminate,
    )],
    ..Extension::of("asm-missing-semicolon")
};

/// Where in the template a `;` belongs.
fn missing_semicolons(ptx: &InlinePtx) -> Vec<usize> {
    let mut places = Vec::new();
    for statement in &ptx.statements {
        let (start, text) = (statement.range.start, &ptx.code[statement.range.clone()]);
        // Directives other than declarations may need none.
        let opcode = pattern!(
            r"^(?:[a-z]\w*\.[a-z]|(?:trap|exit|brkpt|ret|bra|\.(?:reg|local|shared|param|const|global|pragma))\b)"
        );
        // A block comment may go on in another asm, and a string may hold a `//`.
        let is_unclear = pattern!(r"/\*|\*/").is_match(&ptx.template[statement.range.clone()])
            || (text.starts_with(".pragma")
                && ptx.template[statement.range.end..].starts_with("//"));
        if !opcode.is_match(text) || is_unclear {
            continue;
        }
        let is_on_loc_line = |end: usize| pattern!(r"\n\s*\.loc\s.*$").is_match(&text[..end]);
        // Within a line, only these operands cannot be taken for an opcode.
        let next_instruction = pattern!(
            r"(?x) (%\d+|\]) \s+ (?: @ | [a-z]\w*\.[a-z] )
            | , \s* (%\d+) [a-z]\w*\.[a-z]\w
            | ([%\w]+|[\]}>]) [\ \t\r]*\n\s*
              (?: @ | [a-z]\w*\.[a-z]\w | (?:\.reg|bra)\b | [\w$%=]+:(?:[^:]|$)
                | \.(?:local|shared|param|const|global|loc)\s )"
        );
        let operands = next_instruction
            .captures_iter(text)
            .filter_map(|it| it.iter().skip(1).flatten().next());
        for found in operands {
            // An operand can also be the predicate of the next instruction, and an opcode can go on
            // in the next line.
            if !text[..found.start()].trim_end().ends_with(['@', '!'])
                && !is_on_loc_line(found.end())
                && (text[..found.start()].contains(char::is_whitespace)
                    || !text[found.end()..].trim_start().starts_with('.'))
            {
                places.extend(end_of_instruction(&text[..found.end()]).map(|end| start + end));
            }
        }
        if !ptx.code[statement.range.end..].contains(';') && !is_on_loc_line(text.len()) {
            places.extend(end_of_instruction(text).map(|end| start + end));
        }
    }
    places
}

/// Before the `}` of any blocks around it. `None` if it is plainly not complete.
fn end_of_instruction(mut text: &str) -> Option<usize> {
    let surplus = |text: &str| text.matches('}').count().checked_sub(text.matches('{').count());
    while surplus(text)? > 0 {
        text = text.strip_suffix('}')?.trim_end();
    }
    (!text.ends_with([',', '[', '(', '+', ':', '='])).then_some(text.len())
}

fn lacks_semicolon<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let Some(asm) = program.asm(at.node) else { return false };
    // An `#if` among the strings may supply it.
    if at.node.item.has_doubt(&at.node.range()) && !at.node.is_doubtful() {
        return false;
    }
    // ptxas reads the statements as one text, so the next one may finish the instruction.
    let next = at.node.item.inline_ptx().iter().find(|ptx| ptx.offset > asm.offset);
    !next.is_some_and(|next| continues(&asm, next)) && !missing_semicolons(&asm).is_empty()
}

fn continues(first: &InlinePtx, next: &InlinePtx) -> bool {
    let last = first.statements.last().map_or("", |it| first.template[it.range.clone()].trim());
    let lacks_operands = pattern!(r"^[\w.:]+(?:\s+\.[\w.]+)*$").is_match(last);
    let next = next.template.trim_start();
    let starts_statement =
        pattern!(r"^[{}\s]*(?:$|[@/]|[a-z]\w*\.[a-z]|[\w$]+:|(?:\.reg|trap|exit|brkpt|ret|bra)\b)")
            .is_match(next);
    next.starts_with([';', ',', '%', '[', '<']) || (lacks_operands && !starts_statement)
}

fn terminate(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    let (mut edits, mut caveat) = (Vec::new(), None);
    for place in missing_semicolons(&asm) {
        let last = locate_end(&asm, place)?;
        // A macro right after the string may go on with the instruction in other builds.
        let rest = &last.source.text[last.range.end..];
        if let Some(next) = pattern!(r#"^(?:\\[nt]|\s)*"\s*(\w+)"#).captures(rest) {
            caveat = caveat.or(macros::second_definition(rewrite, &next[1], Reliance::Form));
        }
        edits.push(insert_after(&last, ";"));
    }
    Ok(Draft::new(edits).unsafe_for(caveat))
}
