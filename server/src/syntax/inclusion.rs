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
use super::splice::Splices;
use super::split::Namespace;
use super::token::{Token, as_operator};
use super::{Gap, GapKind, SourceFile, budget, limits};
use crate::text::{Source, Span};

/// Enough for every architecture of a build; the oldest goes first.
const KEPT_EXPANSIONS: usize = 24;

pub struct Inclusion {
    pub file: Arc<SourceFile>,
    /// The code and pragmas that are read.
    pub sections: Vec<SectionId>,
    pub macro_states: Vec<MacroState>,
    /// How many `#include`s lead to it.
    pub depth: usize,
    /// Where the last of them stands in its file.
    pub included_at: usize,
    /// The file of each of `splices`.
    pub spliced: Vec<Arc<SourceFile>>,
    pub splices: Splices,
}

#[derive(Clone, Copy, PartialEq)]
pub struct SectionId {
    /// 0 for the inclusion's own file. The spliced ones count from 1.
    pub file: u32,
    /// Into that file's outline.
    pub index: u32,
}

/// The sections and macros that an expansion depends on. It is reused where they are the same.
pub struct CacheKey {
    outer: Namespace,
    sections: Vec<(SectionId, BranchState)>,
    splices: Splices,
    words: Vec<Word>,
    predefined_names: Vec<SmolStr>,
    fingerprint: u64,
}

impl Inclusion {
    /// With no sections yet.
    pub fn new(file: &Arc<SourceFile>, depth: usize, included_at: usize) -> Self {
        Self {
            file: Arc::clone(file),
            sections: Vec::new(),
            macro_states: Vec::new(),
            depth,
            included_at,
            spliced: Vec::new(),
            splices: Splices::default(),
        }
    }

    pub fn expansion(&self, macros: &Macros, outer: &Namespace) -> Arc<Expansion> {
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

    fn source(&self) -> &Arc<Source> {
        &self.file.source
    }

    fn read_sections(&self) -> impl Iterator<Item = (SectionId, BranchState)> {
        self.sections.iter().copied().zip(self.macro_states.iter().map(|state| state.branch_state))
    }

    fn fits(&self, cache_key: &CacheKey, macros: &Macros, outer: &Namespace) -> bool {
        cache_key.outer == *outer
            && cache_key.splices == self.splices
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
            splices: self.splices.clone(),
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
        let (input, unread) = self.input(0..usize::MAX);
        let tokens = expander.expand(input);
        let scanned = budget::within(limits::SCAN_STEPS, || {
            Expansion::new(self.source(), &self.splices, mask(tokens), outer, others)
        });
        let mut expansion = scanned.unwrap_or_else(|| {
            let mut empty =
                Expansion::new(self.source(), &self.splices, mask(Vec::new()), outer, &[]);
            let reason = "this file passes the limit on looking ahead for the ends of its \
                brackets and statements";
            empty.gaps.push(Gap::new(GapKind::Limit, Span::new(self.source(), 0..0), reason));
            empty
        });
        expansion.gaps.extend(unread);
        let overflow = expander.overflow.take().map(|site| self.splices.span(self.source(), site));
        expansion.gaps.extend(overflow.map(overflow_gap));
        (self.cache_key(macros, outer, expander), expansion)
    }

    /// Takes an earlier version's expansion, and expands only the declaration that was edited.
    fn revise(
        &self,
        macros: &Macros,
        outer: &Namespace,
        others: &[&Expansion],
    ) -> Option<(CacheKey, Expansion)> {
        let earlier = self.file.earlier.upgrade().filter(|_| self.spliced.is_empty())?;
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
            Expansion::new(self.source(), &self.splices, mask(tokens), &Namespace::default(), &[])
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

    /// A section's file, and what is added to its offsets.
    fn home_of(&self, section: SectionId) -> (&SourceFile, u32) {
        match (section.file as usize).checked_sub(1) {
            Some(header) => (&self.spliced[header], self.splices.0[header].base),
            None => (&self.file, 0),
        }
    }

    /// The tokens that are read in a part of the file, with a gap if there are too many.
    fn input(&self, window: Range<usize>) -> (Input, Option<Gap>) {
        let mut clipped = Vec::new();
        for (&id, &state) in self.sections.iter().zip(&self.macro_states) {
            let section = &self.home_of(id).0.outline().sections[id.index as usize];
            let range = section.range.start.max(window.start)..section.range.end.min(window.end);
            if !range.is_empty() {
                clipped.push(((id, section, state), range));
            }
        }
        let (portions, unread) = within_limits(&self.source().text, clipped);
        let mut input = Input::for_bytes(portions.iter().map(|(_, range)| range.len()).sum());
        for ((id, section, state), range) in portions.into_iter().rev() {
            let (file, base) = self.home_of(id);
            let is_pragma =
                matches!(section.content, Content::Directive(_)) && range == section.range;
            let branch = state.branch_state;
            let tokens = Lexer::code(&file.source.text, range).map(|lexeme| {
                let token = Token::written(&file.source.text, &lexeme);
                Token { branch, site: base + token.site.start..base + token.site.end, ..token }
            });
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
