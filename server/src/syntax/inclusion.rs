//! One inclusion of a file, and its macro expansion. A header is expanded once for all units that
//! give it the same macros.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use smol_str::SmolStr;

use super::expand::{Expander, Input, overflow_gap};
use super::expansion::Expansion;
use super::lexer::{Lexer, Word};
use super::macros::{BranchState, MacroState, Macros};
use super::mask::mask;
use super::outline::Content;
use super::portions::within_limits;
use super::revision::Revision;
use super::split::Namespace;
use super::token::{Token, as_operator};
use super::{Gap, GapKind, Qualifier, SourceFile, budget, limits};
use crate::text::{Source, Span};

/// Enough for every architecture of a build; the oldest goes first.
const KEPT_EXPANSIONS: usize = 24;

pub struct Inclusion {
    pub file: Arc<SourceFile>,
    /// The code and pragmas that are read, as indices into the file's outline.
    pub sections: Vec<usize>,
    pub macro_states: Vec<MacroState>,
    /// How many `#include`s lead to it.
    pub depth: usize,
    /// Where the last of them stands in its file.
    pub included_at: usize,
}

/// The sections and macros that an expansion depends on. It is reused where they are the same.
pub struct CacheKey {
    outer: Namespace,
    sections: Vec<(usize, BranchState)>,
    words: Vec<Word>,
    predefined_names: Vec<SmolStr>,
    fingerprint: u64,
}

/// The expansions of those with code. Each inclusion is listed after the ones that it includes.
pub fn expand_in_order(
    inclusions: &[Inclusion],
    macros: &Macros,
    gaps: &mut Vec<Gap>,
) -> Vec<Arc<Expansion>> {
    let global = Namespace::default();
    // The files that lead to the current one, each with the namespace that it is included in.
    let mut includers: Vec<(Namespace, Option<Arc<Expansion>>)> = Vec::new();
    let mut expansions = Vec::new();
    for inclusion in inclusions.iter().rev() {
        includers.truncate(inclusion.depth);
        let outer = Arc::clone(match includers.last() {
            Some((outer, Some(includer))) => {
                includer.namespaces.open_at(inclusion.included_at).unwrap_or(outer)
            }
            Some((outer, None)) => outer,
            None => &global,
        });
        let has_code = !inclusion.sections.is_empty();
        let expansion = has_code.then(|| inclusion.expansion(macros, &outer));
        if let (Some((_, Some(includer))), Some(header)) = (includers.last(), &expansion) {
            gaps.extend(inclusion.gap_inside(includer, header));
        }
        expansions.extend(expansion.clone());
        includers.push((outer, expansion));
    }
    expansions.reverse();
    expansions
}

impl Inclusion {
    fn expansion(&self, macros: &Macros, outer: &Namespace) -> Arc<Expansion> {
        self.file.was_used.store(true, Ordering::Relaxed);
        // Held to the end, so that two threads never make the same expansion.
        let mut kept = self.file.expansions();
        if let Some((_, found)) =
            kept.iter().rfind(|(cache_key, _)| self.fits(cache_key, macros, outer))
        {
            return Arc::clone(found);
        }
        let others: Vec<&Expansion> = kept.iter().map(|(_, expansion)| &**expansion).collect();
        let (cache_key, expansion) = self
            .revise(macros, outer, &others)
            .unwrap_or_else(|| self.expand_all(macros, outer, &others));
        let expansion = Arc::new(expansion);
        if kept.len() == KEPT_EXPANSIONS {
            kept.remove(0);
        }
        kept.push((cache_key, Arc::clone(&expansion)));
        expansion
    }

    /// A header is read apart from its includer, so a class or a kernel lacks the code that it
    /// includes. A table of numbers, or a library's class, is worth no gap.
    fn gap_inside(&self, includer: &Expansion, header: &Expansion) -> Option<Gap> {
        let around = includer.item_around(self.included_at)?;
        if self.depth > 1 && !around.has(Qualifier::Global) {
            return None;
        }
        let is_for_device = around.has_device_qualifier()
            || header.items.iter().any(|it| it.has_device_qualifier() || it.has_launch());
        if !is_for_device || !header.items.iter().any(|item| item.text.contains('(')) {
            return None;
        }
        let reason = "this header is included inside a declaration, so calls to and from its code \
                      are not followed";
        let place = Span::new(&includer.file_source, self.included_at..self.included_at);
        Some(Gap::new(GapKind::Preprocessor, place, reason))
    }

    fn source(&self) -> &Arc<Source> {
        &self.file.source
    }

    fn read_sections(&self) -> impl Iterator<Item = (usize, BranchState)> {
        self.sections.iter().copied().zip(self.macro_states.iter().map(|state| state.branch_state))
    }

    fn fits(&self, cache_key: &CacheKey, macros: &Macros, outer: &Namespace) -> bool {
        cache_key.outer == *outer
            && cache_key.sections.iter().copied().eq(self.read_sections())
            && macros.fingerprint(
                self.source(),
                &cache_key.words,
                &cache_key.predefined_names,
                &self.macro_states,
            ) == cache_key.fingerprint
    }

    fn cache_key(&self, macros: &Macros, outer: &Namespace, expander: Expander) -> CacheKey {
        let words: Vec<Word> = expander.consulted.into_iter().collect();
        let predefined_names: Vec<SmolStr> = expander.consulted_predefined.into_iter().collect();
        let fingerprint =
            macros.fingerprint(self.source(), &words, &predefined_names, &self.macro_states);
        CacheKey {
            outer: Arc::clone(outer),
            sections: self.read_sections().collect(),
            words,
            predefined_names,
            fingerprint,
        }
    }

    fn expand_all(
        &self,
        macros: &Macros,
        outer: &Namespace,
        others: &[&Expansion],
    ) -> (CacheKey, Expansion) {
        let mut expander = Expander::new(macros);
        let (input, unread) = self.input(0..self.source().text.len());
        let tokens = expander.expand(input);
        let scanned = budget::within(limits::SCAN_STEPS, || {
            Expansion::new(self.source(), mask(tokens), outer, others)
        });
        let mut expansion = scanned.unwrap_or_else(|| {
            let mut empty = Expansion::new(self.source(), mask(Vec::new()), outer, &[]);
            let reason = "this file passes the limit on looking ahead for the ends of its \
                brackets and statements";
            empty.gaps.push(Gap::new(GapKind::Limit, Span::new(self.source(), 0..0), reason));
            empty
        });
        expansion.gaps.extend(unread);
        expansion
            .gaps
            .extend(expander.overflow.take().map(|site| overflow_gap(self.source(), site)));
        (self.cache_key(macros, outer, expander), expansion)
    }

    /// Takes an earlier version's expansion, and expands only the declaration that was edited.
    fn revise(
        &self,
        macros: &Macros,
        outer: &Namespace,
        others: &[&Expansion],
    ) -> Option<(CacheKey, Expansion)> {
        let earlier = self.file.earlier.upgrade()?;
        let edit = Revision::between(&earlier, &self.file)?;
        let kept = earlier.expansions();
        let (cache_key, old) = kept
            .iter()
            .rfind(|(cache_key, old)| old.gaps.is_empty() && self.fits(cache_key, macros, outer))?;
        let place = old
            .items
            .iter()
            .position(|item| item.body.as_ref().is_some_and(|body| edit.lies_in(body)))?;
        let extent = old.items[place].extent();
        // One macro call may end a declaration and begin the next.
        if let Some(before) = old.items[..place].last()
            && before.extent().end > extent.start
        {
            return None;
        }

        let (mut expander, window) = (Expander::new(macros), extent.start..edit.shift(extent.end));
        let mut tokens = expander.expand(self.input(window.clone()).0);
        // A dummy declaration is appended. It stays a separate item only if the edited one is
        // complete.
        let follower = ["int", ";"].map(|text| tokens.last().map(|last| last.made(text)));
        tokens.extend(follower.into_iter().flatten());
        let part = budget::within(limits::SCAN_STEPS, || {
            Expansion::new(self.source(), mask(tokens), &Namespace::default(), &[])
        })?;
        let [item, follower] = &part.items[..] else { return None };
        let is_whole =
            item.body.is_some() && item.extent() == window && &*follower.text == " int ;";
        if !is_whole
            || !item.namespace.is_empty()
            || item.in_anonymous_namespace
            || expander.overflow.is_some()
        {
            return None;
        }
        let expansion = old.revised(&edit, place as u32, part, others)?;
        debug_assert!(
            expansion.is_same_as(&self.expand_all(macros, outer, &[]).1),
            "a revision differs from a fresh expansion"
        );
        expander.consulted.extend(&cache_key.words);
        expander.consulted_predefined.extend(cache_key.predefined_names.iter().cloned());
        Some((self.cache_key(macros, outer, expander), expansion))
    }

    /// The tokens that are read in a part of the file, with a gap if there are too many.
    fn input(&self, window: Range<usize>) -> (Input, Option<Gap>) {
        let (text, outline) = (&self.source().text, self.file.outline());
        let sections =
            self.sections.iter().map(|&index| &outline.sections[index]).zip(&self.macro_states);
        let clipped = sections.map(|section| {
            (section, section.0.range.start.max(window.start)..section.0.range.end.min(window.end))
        });
        let (portions, unread) =
            within_limits(text, clipped.filter(|(_, range)| !range.is_empty()).collect());
        let mut input = Input::for_bytes(portions.iter().map(|(_, range)| range.len()).sum());
        for ((section, &state), range) in portions.into_iter().rev() {
            let is_pragma =
                matches!(section.content, Content::Directive(_)) && range == section.range;
            let doubtful = state.branch_state != BranchState::Certain;
            let tokens = Lexer::code(text, range)
                .map(|lexeme| Token { doubtful, ..Token::written(text, &lexeme) });
            if is_pragma {
                input.prepend(as_operator(tokens.collect()), state);
            } else {
                input.prepend(tokens, state);
            }
        }
        let reason = || format!("the file passes the limit of {} tokens here", limits::FILE_TOKENS);
        (
            input,
            unread.map(|at| Gap::new(GapKind::Limit, Span::new(self.source(), at..at), reason())),
        )
    }
}
