//! Maps an item's text back to what the user wrote: plain code, a macro's call or definition, or a
//! header that is included inside the item.

use std::ops::Range;
use std::sync::Arc;

use super::Item;
use crate::syntax::lexer::{Lexeme, Lexer};
use crate::syntax::macros::BranchState;
use crate::syntax::splice::Splices;
use crate::syntax::token::{Spelling, Token};
use crate::text::{Source, Span};

/// A stretch of an item's text with one origin.
#[derive(Debug, PartialEq)]
pub(super) struct Run {
    pub(super) text: Range<u32>,
    pub(super) site: Range<u32>,
    pub(super) spelling: Spelling,
    pub(super) branch: BranchState,
}

impl Run {
    pub(super) fn is_doubtful(&self) -> bool {
        self.branch != BranchState::Certain
    }

    fn is_verbatim(&self) -> bool {
        matches!(self.spelling, Spelling::Plain | Spelling::Argument)
    }

    /// The part of the file that a range of the item's text, cut to this run, stands for.
    fn site_of(&self, range: &Range<u32>) -> Range<u32> {
        if !self.is_verbatim() {
            return self.site.clone();
        }
        let map = |offset: u32| {
            self.site.start + offset.clamp(self.text.start, self.text.end) - self.text.start
        };
        map(range.start)..map(range.end)
    }
}

impl Item {
    /// Where it begins in its file.
    pub(in crate::syntax) fn start(&self) -> u32 {
        self.splices.in_includer(&self.runs[0].site).start
    }

    pub(in crate::syntax) fn end(&self) -> u32 {
        self.splices.in_includer(&self.runs[self.runs.len() - 1].site).end
    }

    /// Whether a bracket is open at an offset of its file.
    pub(in crate::syntax) fn has_open_bracket_at(&self, offset: usize) -> bool {
        let earlier = self.runs.iter().take_while(|run| (run.site.start as usize) < offset).last();
        let text = &self.text[..earlier.map_or(0, |run| run.text.end as usize)];
        text.matches(['(', '[', '{']).count() > text.matches([')', ']', '}']).count()
    }

    /// Whether it stands after another item of the same file.
    pub fn follows(&self, other: &Item) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && other.end() <= self.start()
    }

    /// The part of its file that it and its marks come from.
    pub fn extent(&self) -> Range<usize> {
        let sites = self.runs.iter().map(|run| self.splices.in_includer(&run.site));
        let marks = self.marks.iter().filter(|mark| Arc::ptr_eq(&mark.span.source, &self.source));
        let sites = sites
            .map(|site| site.start as usize..site.end as usize)
            .chain(marks.map(|mark| mark.span.range.clone()));
        sites.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    /// The runs that a range of the text touches; for an empty range, the nearest one.
    fn runs_of(&self, range: &Range<u32>) -> Range<usize> {
        let first =
            self.runs.partition_point(|run| run.text.end <= range.start).min(self.runs.len() - 1);
        first..self.runs.partition_point(|run| run.text.start < range.end).max(first + 1)
    }

    /// Where the user sees a range of the text. What a macro made is shown as the macro's call, and
    /// what lies in another file than the start is left out.
    pub fn span(&self, range: &Range<u32>) -> Span {
        let runs = &self.runs[self.runs_of(range)];
        let is_with_start =
            |run: &&Run| self.splices.are_in_one_file(run.site.start, runs[0].site.start);
        let sites = runs.iter().filter(is_with_start).map(|run| run.site_of(range));
        let site = sites.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        self.splices.span(&self.source, site)
    }

    /// The name of the outermost macro in whose arguments an offset of the text is written.
    pub fn macro_around(&self, offset: u32) -> Option<Span> {
        let at = self.runs_of(&(offset..offset)).start;
        let is_plain = |run: &&Run| run.spelling == Spelling::Plain;
        let plain = self.runs[..=at].iter().rfind(is_plain)?;
        // Only calls of macros stand between, and the one that is still open is meant.
        let (source, between) =
            self.splices.locate(&self.source, plain.site.end..self.runs[at].site.start);
        source.text.get(between.clone())?;
        let (mut name, mut depth) = (None, 0);
        for Lexeme { range, .. } in Lexer::code(&source.text, between) {
            match &source.text[range.clone()] {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ if depth == 0 => name = Some(range),
                _ => {}
            }
        }
        Some(Span::new(source, name.filter(|_| depth > 0)?))
    }

    /// Where an offset of the text stands in `source`. A header's code stands at its `#include`.
    pub fn place_in_own_file(&self, offset: u32) -> usize {
        let run = &self.runs[self.runs_of(&(offset..offset)).start];
        self.splices.in_includer(&run.site_of(&(offset..offset))).start as usize
    }

    /// The headers that are included inside it.
    pub fn spliced_headers(&self) -> impl Iterator<Item = &Source> {
        let inside = self.start()..=self.end();
        self.splices
            .0
            .iter()
            .filter(move |it| inside.contains(&it.included_at))
            .map(|it| &*it.source)
    }

    /// The user's text that expands to just this range, so that replacing one replaces the other.
    pub fn written(&self, range: &Range<u32>) -> Option<Span> {
        let inside = self.runs_of(range);
        let span = self.span(range);
        let (first, last) = (&self.runs[inside.start], &self.runs[inside.end - 1]);
        let base = self.splices.holding(first.site.start).map_or(0, |splice| splice.base);
        let site = base + span.range.start as u32..base + span.range.end as u32;
        let is_cut_token = |run: &Run| {
            !run.is_verbatim() && (run.text.start < range.start || range.end < run.text.end)
        };
        if is_cut_token(first)
            || is_cut_token(last)
            || !self.splices.are_in_one_file(first.site.start, last.site.start)
        {
            return None;
        }
        // A neighbour from the same macro call means that the range is only a part of what the call
        // expands to.
        let neighbours = [inside.start.checked_sub(1), Some(inside.end)].into_iter().flatten();
        let has_made_text = self.runs[inside].iter().any(|run| !run.is_verbatim());
        let shares_call = neighbours.filter_map(|index| self.runs.get(index)).any(|run| {
            let lies_within =
                site.start <= run.site.start && run.site.end <= site.end && !run.site.is_empty();
            lies_within && has_made_text
        });
        (!shares_call).then_some(span)
    }

    /// Where a range is written in a macro's definition, if it begins and ends in one.
    pub fn written_in_macro(&self, range: &Range<u32>) -> Option<Span> {
        let runs = &self.runs[self.runs_of(range)];
        let (first, last) = (runs.first()?, runs.last()?);
        let (Spelling::MacroBody(source, start), Spelling::MacroBody(other, end)) =
            (&first.spelling, &last.spelling)
        else {
            return None;
        };
        let start = (start + range.start.saturating_sub(first.text.start)) as usize;
        let end = (end + range.end.min(last.text.end).saturating_sub(last.text.start)) as usize;
        if !Arc::ptr_eq(source, other) {
            return None;
        }
        let definition = source.text.get(start..end)?;
        let is_one_definition =
            definition.lines().rev().skip(1).all(|line| line.trim_end().ends_with('\\'));
        is_one_definition.then(|| Span::new(source, start..end))
    }

    /// Whether a range begins and ends outside any macro call.
    pub fn is_plain(&self, range: &Range<u32>) -> bool {
        let runs = &self.runs[self.runs_of(range)];
        [runs.first(), runs.last()]
            .into_iter()
            .flatten()
            .all(|run| matches!(run.spelling, Spelling::Plain))
    }

    /// Whether the token at `offset` is in a branch that may be off.
    pub fn is_doubtful(&self, offset: u32) -> bool {
        self.has_doubt && self.runs[self.runs_of(&(offset..offset)).start].is_doubtful()
    }

    /// Whether it is off, unless the build defines a macro that we were not told of.
    pub fn is_unlikely(&self, range: &Range<u32>) -> bool {
        let is_off = |run: &Run| run.branch == BranchState::Unlikely;
        self.has_doubt && self.runs[self.runs_of(range)].iter().all(is_off)
    }

    pub fn has_doubt(&self, range: &Range<u32>) -> bool {
        self.has_doubt && self.runs[self.runs_of(range)].iter().any(Run::is_doubtful)
    }
}

/// The white space between a run and a token that continues it.
pub(super) fn gap_before<'a>(
    token: &Token,
    run: &Run,
    source: &'a Arc<Source>,
    splices: &'a Splices,
) -> Option<&'a str> {
    let is_alike = matches!(
        (&run.spelling, &token.spelling),
        (Spelling::Plain, Spelling::Plain) | (Spelling::Argument, Spelling::Argument)
    );
    let (source, between) = splices.locate(source, run.site.end..token.site.start);
    let gap = source.text.get(between)?;
    let continues = is_alike
        && run.branch == token.branch
        && gap.bytes().all(|byte| byte.is_ascii_whitespace());
    continues.then_some(gap)
}
