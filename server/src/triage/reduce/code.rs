//! Lists, calls and launches in an outline's tokens.

use std::ops::Range;

use super::search::Change;
use crate::syntax::Cursor;
use crate::triage::outline::{Outline, Tokens};

/// An outline's tokens, by their numbers.
pub struct Code<'a> {
    outline: &'a Outline<'a>,
    pub tokens: Tokens<'a>,
}

impl<'a> Code<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Self {
        Self { outline, tokens: Tokens::new(&outline.tokens) }
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let last = &self.outline.tokens[tokens.end - 1];
        self.outline.tokens[tokens.start].at..last.at + last.text.len()
    }

    pub fn replaced(&self, tokens: Range<usize>, text: &str) -> Change {
        vec![(self.bytes(tokens), text.to_owned())]
    }

    pub fn tokens_of(&self, piece: usize) -> Range<usize> {
        let (range, all) = (&self.outline.pieces[piece].range, &self.outline.tokens);
        all.partition_point(|token| token.at < range.start)
            ..all.partition_point(|token| token.at < range.end)
    }

    pub fn uses_of(&self, name: &'a str) -> impl Iterator<Item = usize> {
        (0..self.outline.tokens.len()).filter(move |&at| self.tokens.text(at) == name)
    }

    /// The parts between the separators that are in no bracket.
    pub fn split(
        &self,
        range: Range<usize>,
        is_separator: impl Fn(usize) -> bool,
    ) -> Vec<Range<usize>> {
        let phrases =
            std::iter::successors(Some(range.start), |&at| Some(self.tokens.after_phrase(at)));
        let separators = phrases.take_while(|&at| at < range.end).filter(|&at| is_separator(at));
        let (mut parts, mut start) = (Vec::new(), range.start);
        for end in separators.chain([range.end]) {
            if start < end {
                parts.push(start..end);
            }
            start = end + 1;
        }
        parts
    }

    pub fn items(&self, range: Range<usize>) -> Vec<Range<usize>> {
        self.split(range, |at| self.tokens.text(at) == ",")
    }

    /// What stands between the `<<<` and `>>>` that start at a token.
    pub fn launch(&self, at: usize) -> Option<Range<usize>> {
        let is_at =
            |at: usize, pair: [&str; 2]| [at, at + 1].map(|token| self.tokens.text(token)) == pair;
        if !is_at(at, ["<<", "<"]) {
            return None;
        }
        let mut rest = self.tokens.outer(at..self.outline.tokens.len());
        Some(at + 2..rest.find(|&token| is_at(token, [">>", ">"]))?)
    }

    /// The parameters or the arguments after a name.
    pub fn list_after(&self, name: usize) -> Option<Vec<Range<usize>>> {
        let next = self.tokens.after_phrase(name);
        let open = self.launch(next).map_or(next, |launch| launch.end + 2);
        (self.tokens.text(open) == "(").then(|| self.items(self.tokens.inside(open)))
    }

    /// Takes an item out of a list, with one of its commas.
    pub fn without_item(&self, items: &[Range<usize>], index: usize) -> Change {
        let item = items[index].clone();
        match index {
            0 if items.len() == 1 => self.replaced(item, ""),
            0 => vec![(self.bytes(item).start..self.bytes(items[1].clone()).start, String::new())],
            _ => self.replaced(item.start - 1..item.end, ""),
        }
    }
}
