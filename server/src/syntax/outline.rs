//! A file cut into directives and the code between them. This is all that can be known of it
//! without its macros.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::directives::{HeaderName, Segment};
use super::lexer::Word;
use super::macros::Macro;
use super::scan::Scan;
use super::token::{Token, tokenize};
use crate::text::{Source, pattern};

#[derive(Debug)]
pub enum Directive {
    /// `#if`, `#ifdef` or `#ifndef`.
    If(Vec<Token>),
    /// `#elif` in any form; `#else` has the condition `1`.
    Else(Vec<Token>),
    EndIf,
    Define(Arc<Macro>),
    Undefine(Word),
    PushMacro(Word),
    PopMacro(Word),
    Include(HeaderName),
    /// `#include MACRO`.
    ComputedInclude(Vec<Token>),
    Once,
    /// A pragma that the mask keeps.
    Pragma,
    Error,
}

impl HeaderName {
    pub(super) fn of(tokens: &[Token]) -> Option<Self> {
        let spelled: String = tokens.iter().map(|token| token.text.as_str()).collect();
        Self::parse(&spelled)
    }
}

#[derive(Debug)]
pub enum Content {
    /// `balance` is its opening brackets less its closing ones.
    Code {
        balance: i32,
        ends_statement: bool,
    },
    Directive(Directive),
}

#[derive(Debug)]
pub struct Section {
    pub range: Range<usize>,
    pub content: Content,
}

#[derive(Debug, Default)]
pub struct DirectiveOutline {
    pub sections: Vec<Section>,
    pub scan: Scan,
    /// The macro of an `#ifndef` and `#define` that span the file.
    pub guard: Option<SmolStr>,
    /// For each section that opens a branch, the index of the section that ends it.
    branch_ends: Vec<usize>,
}

impl DirectiveOutline {
    pub fn of(source: &Arc<Source>, scan: Scan) -> Self {
        let text = &source.text;
        let mut sections = Vec::new();
        for segment in &scan.segments {
            match segment.clone() {
                Segment::Directive(range) => {
                    if let Some(directive) = directive(source, sections.len(), range.clone()) {
                        sections.push(Section { range, content: Content::Directive(directive) });
                    }
                }
                Segment::Code(range, balance) => {
                    let ends_statement = ends_statement(&text[range.clone()]);
                    sections.push(Section {
                        range,
                        content: Content::Code { balance, ends_statement },
                    });
                }
            }
        }
        let outline = Self { branch_ends: branch_ends(&sections), sections, scan, guard: None };
        Self { guard: outline.find_guard(), ..outline }
    }

    fn find_guard(&self) -> Option<SmolStr> {
        let Content::Directive(Directive::If(condition)) = &self.sections.first()?.content else {
            return None;
        };
        let Content::Directive(Directive::Define(definition)) = &self.sections.get(1)?.content
        else {
            return None;
        };
        let [not, defined, name] = &condition[..] else { return None };
        let is_guard =
            not.is("!") && defined.is("defined") && definition.name == Word::of(&name.text);
        (is_guard && self.branch(0).end + 1 == self.sections.len()).then(|| name.text.clone())
    }

    /// The sections of the branch whose `#if` or `#else` is section `opening`.
    pub fn branch(&self, opening: usize) -> Range<usize> {
        opening + 1..self.branch_ends[opening]
    }

    /// Whether a branch holds whole statements, so that it can be read beside its alternatives.
    pub fn stands_alone(&self, branch: Range<usize>) -> bool {
        let (mut total, mut is_whole) = (0, true);
        for section in &self.sections[branch] {
            if let Content::Code { balance, ends_statement } = section.content {
                total += balance;
                is_whole = ends_statement;
                if total < 0 {
                    return false;
                }
            }
        }
        total == 0 && is_whole
    }

    pub fn has_code(&self, branch: Range<usize>) -> bool {
        self.sections[branch].iter().any(|section| matches!(section.content, Content::Code { .. }))
    }
}

/// A label counts as a statement, but the `:` after a constructor's parameters ends none.
fn ends_statement(code: &str) -> bool {
    match code.strip_suffix(':') {
        Some(before) => {
            let last_line = before.trim_end().lines().next_back().unwrap_or_default();
            !last_line.ends_with(')') || pattern!(r"(?-u:\b)case(?-u:\b)").is_match(last_line)
        }
        None => code.ends_with([';', '{', '}']),
    }
}

fn branch_ends(sections: &[Section]) -> Vec<usize> {
    let (mut ends, mut open) = (vec![sections.len(); sections.len()], Vec::<usize>::new());
    for (index, section) in sections.iter().enumerate() {
        if let Content::Directive(Directive::Else(_) | Directive::EndIf) = section.content
            && let Some(opening) = open.pop()
        {
            ends[opening] = index;
        }
        if let Content::Directive(Directive::If(_) | Directive::Else(_)) = section.content {
            open.push(index);
        }
    }
    ends
}

fn directive(source: &Arc<Source>, place: usize, range: Range<usize>) -> Option<Directive> {
    let tokens = tokenize(&source.text, range);
    let [_, name, rest @ ..] = &tokens[..] else { return None };
    let prefixed = |prefix: &[&str]| {
        prefix.iter().map(|text| name.made(text)).chain(rest.first().cloned()).collect()
    };
    Some(match name.text.as_str() {
        "if" => Directive::If(rest.to_vec()),
        "ifdef" => Directive::If(prefixed(&["defined"])),
        "ifndef" => Directive::If(prefixed(&["!", "defined"])),
        "elif" => Directive::Else(rest.to_vec()),
        "elifdef" => Directive::Else(prefixed(&["defined"])),
        "elifndef" => Directive::Else(prefixed(&["!", "defined"])),
        "else" => Directive::Else(vec![name.made("1")]),
        "endif" => Directive::EndIf,
        "define" => Directive::Define(Arc::new(Macro::parse(Some(source), place, rest)?)),
        "undef" => Directive::Undefine(Word::of(&rest.first()?.text)),
        "include" => HeaderName::of(rest)
            .map_or_else(|| Directive::ComputedInclude(rest.to_vec()), Directive::Include),
        "error" => Directive::Error,
        "pragma" => match rest.first()?.text.as_str() {
            "once" => Directive::Once,
            "push_macro" => Directive::PushMacro(Word::of(rest.get(2)?.text.trim_matches('"'))),
            "pop_macro" => Directive::PopMacro(Word::of(rest.get(2)?.text.trim_matches('"'))),
            "unroll" | "nounroll" | "pack" | "warning" | "GCC" | "push" | "pop" => {
                Directive::Pragma
            }
            _ => return None,
        },
        _ => return None,
    })
}
