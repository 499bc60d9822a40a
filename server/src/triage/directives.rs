//! The preprocessor's lines in a text.

use std::ops::Range;

use crate::syntax::{Kind, Lexer};

pub struct Directive<'a> {
    /// From the `#` to its last token.
    pub range: Range<usize>,
    /// Such as `include`.
    pub name: &'a str,
    /// What follows the name.
    pub rest: &'a str,
    /// The names in `rest`.
    pub words: Vec<&'a str>,
}

impl<'a> Directive<'a> {
    pub fn all(text: &'a str) -> Vec<Self> {
        let (mut lexemes, mut found) = (Lexer::code(text, 0..text.len()).peekable(), Vec::new());
        while let Some(first) = lexemes.next() {
            if first.starts_line && &text[first.range.clone()] == "#" {
                let line: Vec<_> = std::iter::from_fn(|| lexemes.next_if(|next| !next.starts_line)).collect();
                let end = line.last().unwrap_or(&first).range.end;
                let words = line.iter().skip(1).filter(|it| it.kind == Kind::Word);
                found.push(Self {
                    range: first.range.start..end,
                    name: line.first().map_or("", |it| &text[it.range.clone()]),
                    rest: line.get(1).map_or("", |it| &text[it.range.start..end]),
                    words: words.map(|it| &text[it.range.clone()]).collect(),
                });
            }
        }
        found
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

/// For each `#if`, the positions in `all` of its own directives, up to its `#endif`. Inner ones come first.
pub fn groups(all: &[Directive]) -> Vec<Vec<usize>> {
    let (mut open, mut closed): (Vec<Vec<usize>>, _) = (Vec::new(), Vec::new());
    for (index, directive) in all.iter().enumerate().filter(|(_, it)| it.is_conditional()) {
        if directive.opens() {
            open.push(Vec::new());
        }
        open.last_mut().into_iter().for_each(|group| group.push(index));
        closed.extend(open.pop_if(|_| directive.closes()));
    }
    closed
}

/// A range, and what to put in its place.
pub type Splice = (Range<usize>, String);

/// A splice that starts within an earlier one is left out.
pub fn spliced(text: &str, splices: impl IntoIterator<Item = Splice>) -> String {
    let mut splices: Vec<Splice> = splices.into_iter().collect();
    splices.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut result, mut copied) = (String::new(), 0);
    let mut push = |part: &str| {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        if result.ends_with(is_word) && part.starts_with(is_word) {
            result.push(' ');
        }
        result.push_str(part);
    };
    for (range, replacement) in splices {
        if range.start >= copied {
            push(&text[copied..range.start]);
            push(&replacement);
            copied = range.end;
        }
    }
    push(&text[copied..]);
    result
}
