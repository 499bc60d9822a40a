//! One version of a file, with its cached outline and expansions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

use super::expansion::Expansion;
use super::inclusion::CacheKey;
use super::lexer::{Kind, Lexer};
use super::outline::{Content, Directive, DirectiveOutline};
use super::scan::Scan;
use crate::sync::lock;
use crate::text::{Source, Span};

pub struct SourceFile {
    pub source: Arc<Source>,
    outline: OnceLock<DirectiveOutline>,
    expansions: Mutex<Vec<(CacheKey, Arc<Expansion>)>>,
    pub(super) was_used: AtomicBool,
    pub(super) earlier: Weak<SourceFile>,
}

impl SourceFile {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        Self::after(None, source)
    }

    /// While an earlier version lives, the declarations that have not changed are taken from it.
    pub fn after(earlier: Option<&Arc<Self>>, source: Arc<Source>) -> Arc<Self> {
        Arc::new(Self {
            earlier: earlier.map(Arc::downgrade).unwrap_or_default(),
            source,
            outline: OnceLock::new(),
            expansions: Mutex::default(),
            was_used: AtomicBool::new(false),
        })
    }

    pub(super) fn outline(&self) -> &DirectiveOutline {
        self.outline.get_or_init(|| {
            let text = &self.source.text;
            let revised = self.earlier.upgrade().and_then(|earlier| {
                Some(earlier.outline.get()?.scan.after_edit(&earlier.source.text, text))
            });
            DirectiveOutline::of(
                &self.source,
                revised.unwrap_or_else(|| Scan::of(text, 0..text.len())),
            )
        })
    }

    pub(super) fn expansions(&self) -> MutexGuard<'_, Vec<(CacheKey, Arc<Expansion>)>> {
        lock(&self.expansions)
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
        self.outline().scan.annotations.iter().map(|range| Span::new(&self.source, range.clone()))
    }

    /// From each outermost `#if` to its `#endif`. An include guard does not count.
    pub fn conditionals(&self) -> Vec<Span> {
        let (mut spans, mut depth) = (Vec::<Span>::new(), 0_usize);
        for section in self.outline().sections.iter().skip(usize::from(self.guard().is_some())) {
            match (&section.content, spans.last_mut()) {
                (Content::Directive(Directive::If(_)), _) if depth == 0 => {
                    spans
                        .push(Span::new(&self.source, section.range.start..self.source.text.len()));
                    depth = 1;
                }
                (Content::Directive(Directive::If(_)), _) => depth += 1,
                (Content::Directive(Directive::EndIf), Some(open)) if depth > 0 => {
                    open.range.end = section.range.end;
                    depth -= 1;
                }
                _ => {}
            }
        }
        spans
    }

    /// The macro of an `#ifndef` and `#define` that span the file.
    pub fn guard(&self) -> Option<&str> {
        self.outline().guard.as_deref()
    }
}

/// Every place where a word is written, in any branch or macro, but not in comments or strings.
pub fn occurrences<'a>(source: &'a Arc<Source>, word: &'a str) -> impl Iterator<Item = Span> + 'a {
    let end = if source.text.contains(word) { source.text.len() } else { 0 };
    Lexer::new(&source.text, 0..end)
        .filter(move |lexeme| {
            lexeme.kind == Kind::Word && &source.text[lexeme.range.clone()] == word
        })
        .map(|lexeme| Span::new(source, lexeme.range))
}
