//! A file, and its expansions into items. A header is expanded once for all units that give it the same macros.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use smol_str::SmolStr;

use super::expand::{Expander, Input, overflow_gap};
use super::expansion::Expansion;
use super::lexer::{Kind, Lexer, Word};
use super::macros::{Macros, Presence};
use super::mask::mask;
use super::outline::{Content, Directive, Outline};
use super::portions::within_limits;
use super::preprocess::Inclusion;
use super::token::{Token, as_operator};
use super::{Gap, limits};
use crate::text::{Source, Span};

/// Enough for every architecture of a build; the oldest goes first.
const KEPT_EXPANSIONS: usize = 24;

pub struct SourceFile {
    pub source: Arc<Source>,
    outline: OnceLock<Outline>,
    expansions: Mutex<Vec<(Recipe, Arc<Expansion>)>>,
    was_used: AtomicBool,
}

impl SourceFile {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        Arc::new(Self {
            source,
            outline: OnceLock::new(),
            expansions: Mutex::default(),
            was_used: AtomicBool::new(false),
        })
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.source))
    }

    fn expansions(&self) -> MutexGuard<'_, Vec<(Recipe, Arc<Expansion>)>> {
        self.expansions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_expanded(&self) -> bool {
        !self.expansions().is_empty()
    }

    /// Gives up its items and their trees, which take many times the memory of its text.
    pub fn release(&self) {
        self.expansions().clear();
    }

    /// Releases it unless a unit has read it since this was last called.
    pub fn release_if_idle(&self) {
        if !self.was_used.swap(false, Ordering::Relaxed) {
            self.release();
        }
    }

    /// The comments that mention deice.
    pub fn annotations(&self) -> impl Iterator<Item = Span> {
        self.outline().annotations.iter().map(|range| Span::new(&self.source, range.clone()))
    }

    /// From each outermost `#if` to its `#endif`. An include guard does not count.
    pub fn conditionals(&self) -> Vec<Span> {
        let (mut spans, mut depth) = (Vec::<Span>::new(), 0_usize);
        for piece in self.outline().pieces.iter().skip(usize::from(self.guard().is_some())) {
            match (&piece.content, spans.last_mut()) {
                (Content::Directive(Directive::If(_)), _) if depth == 0 => {
                    spans.push(Span::new(&self.source, piece.range.start..self.source.text.len()));
                    depth = 1;
                }
                (Content::Directive(Directive::If(_)), _) => depth += 1,
                (Content::Directive(Directive::EndIf), Some(open)) if depth > 0 => {
                    open.range.end = piece.range.end;
                    depth -= 1;
                }
                _ => {}
            }
        }
        spans
    }

    /// The macro of an `#ifndef` and `#define` that span the file.
    pub(super) fn guard(&self) -> Option<&str> {
        self.outline().guard.as_deref()
    }
}

/// Every place where a word is written, in any branch or macro, but not in comments or strings.
pub fn occurrences<'a>(source: &'a Arc<Source>, word: &'a str) -> impl Iterator<Item = Span> + 'a {
    let end = if source.text.contains(word) { source.text.len() } else { 0 };
    Lexer::new(&source.text, 0..end)
        .filter(move |lexeme| lexeme.kind == Kind::Word && &source.text[lexeme.range.clone()] == word)
        .map(|lexeme| Span::new(source, lexeme.range))
}

/// What an expansion was made from.
struct Recipe {
    pieces: Vec<(usize, Presence)>,
    words: Vec<Word>,
    tool_names: Vec<SmolStr>,
    fingerprint: u64,
}

impl Inclusion {
    pub fn expansion(&self, macros: &Macros) -> Arc<Expansion> {
        let pieces = || self.pieces.iter().copied().zip(self.moments.iter().map(|moment| moment.presence));
        let fits = |Recipe { pieces: made_from, words, tool_names, fingerprint }: &Recipe| {
            made_from.iter().copied().eq(pieces())
                && macros.fingerprint(words, tool_names, &self.moments) == *fingerprint
        };
        self.file.was_used.store(true, Ordering::Relaxed);
        // Held to the end, so that two threads never make the same expansion.
        let mut kept = self.file.expansions();
        if let Some((_, found)) = kept.iter().rfind(|(recipe, _)| fits(recipe)) {
            return Arc::clone(found);
        }
        let mut expander = Expander::new(macros);
        let (input, unread) = self.input();
        let tokens = expander.expand(input);
        let words: Vec<Word> = expander.consulted.into_iter().collect();
        let tool_names: Vec<SmolStr> = expander.consulted_tool_names.into_iter().collect();
        let fingerprint = macros.fingerprint(&words, &tool_names, &self.moments);
        let recipe = Recipe { pieces: pieces().collect(), words, tool_names, fingerprint };
        let earlier: Vec<&Expansion> = kept.iter().map(|(_, expansion)| &**expansion).collect();
        let mut expansion = Expansion::new(&self.file.source, mask(tokens), &earlier);
        expansion.gap = unread.or(expander.overflow.map(|site| overflow_gap(&self.file.source, site)));
        let expansion = Arc::new(expansion);
        if kept.len() == KEPT_EXPANSIONS {
            kept.remove(0);
        }
        kept.push((recipe, Arc::clone(&expansion)));
        expansion
    }

    /// With a gap if the file has too many tokens to be read to its end.
    fn input(&self) -> (Input, Option<Gap>) {
        let (text, outline) = (&self.file.source.text, self.file.outline());
        let pieces = self.pieces.iter().map(|&index| &outline.pieces[index]).zip(&self.moments);
        let (portions, unread) = within_limits(text, pieces.map(|it| (it, it.0.range.clone())).collect());
        let mut input = Input::for_bytes(portions.iter().map(|(_, range)| range.len()).sum());
        for ((piece, &moment), range) in portions.into_iter().rev() {
            let is_pragma = matches!(piece.content, Content::Directive(_)) && range == piece.range;
            let doubtful = moment.presence != Presence::Certain;
            let tokens = Lexer::code(text, range).map(|it| Token { doubtful, ..Token::written(text, &it) });
            if is_pragma {
                input.prepend(as_operator(tokens.collect()), moment);
            } else {
                input.prepend(tokens, moment);
            }
        }
        let reason = || format!("the file passes the limit of {} tokens here", limits::FILE_TOKENS);
        (input, unread.map(|at| Gap::new(Span::new(&self.file.source, at..at), reason())))
    }
}
