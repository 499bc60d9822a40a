//! Brackets, and the names that a declaration declares.

use std::ops::Range;

use super::Token;
use crate::syntax::Cursor;

/// Words whose parentheses hold no parameters.
const ATTRIBUTES: &str = "__attribute__ __declspec alignas __align__ __launch_bounds__ \
    __cluster_dims__ __maxnreg__ decltype __typeof__ typeof noexcept throw explicit requires \
    _Pragma __pragma";
/// Words that start a statement which declares nothing.
const ACTIONS: &str = "return goto throw delete new asm __asm__ __asm co_return co_yield \
    co_await static_assert sizeof";

pub struct Tokens<'a> {
    pub all: &'a [Token<'a>],
    /// For each opening bracket, its partner. A search asks too often to look each time.
    closing: Vec<Option<usize>>,
}

impl Cursor for Tokens<'_> {
    fn text(&self, at: usize) -> &str {
        self.all.get(at).map_or("", |token| token.text)
    }

    fn is_word(&self, at: usize) -> bool {
        self.all.get(at).is_some_and(|token| token.word.is_some())
    }

    fn closing(&self, open: usize) -> Option<usize> {
        *self.closing.get(open)?
    }
}

impl<'a> Tokens<'a> {
    pub fn new(all: &'a [Token<'a>]) -> Self {
        let (mut closing, mut open) = (vec![None; all.len()], Vec::new());
        for (index, token) in all.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => {
                    if let Some(start) = open.pop() {
                        closing[start] = Some(index);
                    }
                }
                _ => {}
            }
        }
        Self { all, closing }
    }

    /// Like `after`, but it also steps over template arguments and attributes.
    pub fn after_phrase(&self, at: usize) -> usize {
        match self.text(at + 1) {
            "(" if self.is_attribute(at) => self.after(at + 1),
            "<" if self.is_word(at) && self.text(at) != "operator" => {
                self.after_angles(at + 1).unwrap_or(at + 1)
            }
            _ => self.after(at),
        }
    }

    pub fn is_attribute(&self, at: usize) -> bool {
        self.text(at + 1) == "(" && ATTRIBUTES.split_whitespace().any(|word| word == self.text(at))
            || self.text(at) == "[" && self.text(at + 1) == "["
    }

    /// The names that some tokens declare. In doubt it gives too many, which only keeps more code.
    pub fn declared(&self, range: Range<usize>) -> Vec<usize> {
        let (mut names, mut at, mut has_type) = (Vec::new(), range.start, false);
        let (mut last_word, mut is_enum) = (None, false);
        if ACTIONS.split_whitespace().any(|word| word == self.text(at)) {
            return names;
        }
        if self.text(at) == "using"
            && range
                .clone()
                .all(|token| !matches!(self.text(token), "=" | "namespace" | "operator"))
        {
            return range.rev().find(|&token| self.is_word(token)).into_iter().collect();
        }
        while at < range.end {
            match self.text(at) {
                _ if self.is_attribute(at) => {}
                "operator" | "namespace"
                    if self.text(at + 2) != "=" || self.text(at) == "operator" =>
                {
                    return names;
                }
                "template" | "const" | "volatile" | "final" | "__restrict__" | "*" | "&" | "&&"
                | "..." => {}
                // The word before it only qualifies the next.
                "::" => last_word = None,
                "[" if matches!(self.before(at), "auto" | "&" | "&&") => {
                    return self.inside(at).filter(|&token| self.is_word(token)).collect();
                }
                "(" if matches!(self.text(at + 1), "*" | "&")
                    && matches!(self.text(self.after(at)), "(" | "[") =>
                {
                    return self.inside(at).filter(|&token| self.is_word(token)).collect();
                }
                "{" | ":"
                    if is_enum
                        || matches!(self.before(at), "struct" | "union" | "class")
                        || has_type =>
                {
                    names.extend(
                        last_word.take().filter(|&token| !is_type_keyword(self.text(token))),
                    );
                    at = self
                        .outer(at..range.end)
                        .find(|&token| self.text(token) == "{")
                        .unwrap_or(range.end);
                    let starts = |&token: &usize| {
                        is_enum && self.is_word(token) && matches!(self.before(token), "{" | ",")
                    };
                    names.extend(self.outer(self.inside(at)).filter(starts));
                    has_type = true;
                }
                "=" | "(" | "[" | "," | ";" if has_type => break,
                _ if self.is_word(at) => {
                    is_enum |= self.text(at) == "enum";
                    has_type |= last_word.replace(at).is_some();
                }
                _ => return names,
            }
            at = self.after_phrase(at);
        }
        if has_type {
            names.extend(last_word);
        }
        while at < range.end {
            if self.text(at) == "," {
                names.extend(
                    (at + 1..range.end)
                        .find(|&token| !matches!(self.text(token), "*" | "&"))
                        .filter(|&token| self.is_word(token)),
                );
            }
            at = self.after_phrase(at);
        }
        names
    }
}

pub fn is_type_keyword(word: &str) -> bool {
    matches!(word, "struct" | "class" | "union" | "enum")
}
