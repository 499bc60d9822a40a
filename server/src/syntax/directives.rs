//! Finds the preprocessor's lines in a text, and the headers that they name. Nothing is evaluated.

use std::ops::Range;

use super::lexer::{Kind, Lexeme, Lexer};

/// A directive, or the code between two.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Segment {
    /// From the `#` to its last token.
    Directive(Range<usize>),
    /// The number is the count of opening brackets minus that of closing ones.
    Code(Range<usize>, i32),
}

/// The segments of a part of a text that starts a line, in order. Comments belong to no segment, and
/// go to `on_comment`.
pub(super) fn segments(
    text: &str,
    part: Range<usize>,
    mut on_comment: impl FnMut(Range<usize>),
) -> Vec<Segment> {
    let mut segments = Vec::new();
    for Lexeme { kind, range, starts_line, .. } in Lexer::new(text, part) {
        let first = text.as_bytes()[range.start];
        let nesting = match first {
            b'(' | b'[' | b'{' => 1,
            b')' | b']' | b'}' => -1,
            _ => 0,
        };
        match segments.last_mut() {
            _ if kind == Kind::Comment => on_comment(range),
            _ if starts_line && first == b'#' && range.len() == 1 => {
                segments.push(Segment::Directive(range))
            }
            Some(Segment::Directive(directive)) if !starts_line => directive.end = range.end,
            Some(Segment::Code(code, balance)) => {
                code.end = range.end;
                *balance += nesting;
            }
            _ => segments.push(Segment::Code(range, nesting)),
        }
    }
    segments
}

/// What stands in the quotes or angle brackets of an `#include`.
#[derive(Clone, Debug)]
pub struct HeaderName {
    /// With `/` for any `\`.
    pub name: String,
    pub is_quoted: bool,
}

impl HeaderName {
    /// Parses a text that starts with `"a.h"` or `<a.h>`.
    pub fn parse(spelling: &str) -> Option<Self> {
        let is_quoted = spelling.starts_with('"');
        let (name, _) =
            spelling.strip_prefix(['"', '<'])?.split_once(if is_quoted { '"' } else { '>' })?;
        Some(Self { name: name.replace('\\', "/"), is_quoted })
    }
}

pub struct DirectiveLine<'a> {
    /// From the `#` to its last token.
    pub range: Range<usize>,
    /// Such as `include`.
    pub name: &'a str,
    /// What follows the name.
    pub rest: &'a str,
    /// The names in `rest`.
    pub words: Vec<&'a str>,
}

impl<'a> DirectiveLine<'a> {
    pub fn all(text: &'a str) -> Vec<Self> {
        let mut found = Vec::new();
        for segment in segments(text, 0..text.len(), drop) {
            let Segment::Directive(range) = segment else { continue };
            let tokens: Vec<Lexeme> = Lexer::code(text, range.clone()).skip(1).collect();
            let words = tokens.iter().skip(1).filter(|token| token.kind == Kind::Word);
            found.push(Self {
                name: tokens.first().map_or("", |token| &text[token.range.clone()]),
                rest: tokens.get(1).map_or("", |token| &text[token.range.start..range.end]),
                words: words.map(|token| &text[token.range.clone()]).collect(),
                range,
            });
        }
        found
    }

    /// The header of an `#include` that spells its name out.
    pub fn included(&self) -> Option<HeaderName> {
        if !matches!(self.name, "include" | "include_next") {
            return None;
        }
        HeaderName::parse(self.rest)
    }

    /// The name and the value of a `#define` with no parameters.
    pub fn definition(&self) -> Option<(&'a str, &'a str)> {
        if self.name != "define" {
            return None;
        }
        let (name, value) = self.rest.split_once([' ', '\t'])?;
        Some((name, value.trim()))
    }

    /// Every header that it may lead to: by `#include`, `__has_include`, or a macro for a later
    /// `#include`.
    pub fn possible_headers(&self) -> Vec<HeaderName> {
        let tested = self
            .rest
            .split("__has_include")
            .skip(1)
            .map(|rest| rest.trim_start_matches([' ', '\t', '(']));
        let spellings = tested.chain(self.definition().map(|(_, value)| value));
        spellings.filter_map(HeaderName::parse).chain(self.included()).collect()
    }

    /// Whether it is `#line 7`, or its short form `# 7 "file"`.
    pub fn renumbers(&self) -> bool {
        self.name == "line" || self.name.starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn opens(&self) -> bool {
        matches!(self.name, "if" | "ifdef" | "ifndef")
    }

    /// Whether it ends one branch and starts the next.
    pub fn divides(&self) -> bool {
        self.name.starts_with("el")
    }

    pub fn closes(&self) -> bool {
        self.name == "endif"
    }

    pub fn is_conditional(&self) -> bool {
        self.opens() || self.divides() || self.closes()
    }
}

/// For each `#if`, the positions in `all` of its own directives, up to its `#endif`. Inner ones
/// come first.
pub fn groups(all: &[DirectiveLine]) -> Vec<Vec<usize>> {
    let (mut open, mut closed): (Vec<Vec<usize>>, _) = (Vec::new(), Vec::new());
    for (index, directive) in all.iter().enumerate() {
        if !directive.is_conditional() {
            continue;
        }
        if directive.opens() {
            open.push(Vec::new());
        }
        if let Some(group) = open.last_mut() {
            group.push(index);
        }
        if directive.closes()
            && let Some(group) = open.pop()
        {
            closed.push(group);
        }
    }
    closed
}
