//! A file, and its expansions into items. A header is expanded once for all units that give it the same macros.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::expand::{Expander, Input};
use super::item::Item;
use super::lexer::{Kind, Lexer, Word};
use super::macros::{Macros, Presence};
use super::mask::{MarkKind, Masked, Removal, mask};
use super::outline::{Content, Directive, Outline};
use super::preprocess::Inclusion;
use super::split::{declared_names, shape_words, split};
use super::token::{Token, as_operator, text_at, tokenize};
use super::{Gap, limits};
use crate::text::{Source, Span};

/// Enough for every architecture of a build; the oldest goes first.
const KEPT_EXPANSIONS: usize = 24;

pub struct SourceFile {
    pub source: Arc<Source>,
    outline: OnceLock<Outline>,
    expansions: Mutex<Vec<Arc<Expansion>>>,
}

impl SourceFile {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        Arc::new(Self { source, outline: OnceLock::new(), expansions: Mutex::default() })
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.source))
    }

    pub fn is_expanded(&self) -> bool {
        !self.expansions.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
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
        let outline = self.outline();
        let Content::Directive(Directive::If(condition)) = &outline.pieces.first()?.content else { return None };
        let [not, defined, name] = &condition[..] else { return None };
        let defines_it = matches!(&outline.pieces.get(1)?.content, Content::Directive(Directive::Define(it)) if it.name == Word::of(&name.text));
        (not.is("!") && defined.is("defined") && defines_it && outline.branch(0).end + 1 == outline.pieces.len())
            .then_some(&name.text)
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

/// The items of a file, for one choice of branches and macros.
pub struct Expansion {
    pub file_source: Arc<Source>,
    pub items: Vec<Item>,
    pub gap: Option<Gap>,
    /// The last name of each `using namespace`, and each name in a `using` declaration.
    pub(super) used_names: Vec<Word>,
    pub(super) namespace_aliases: Vec<(SmolStr, Vec<SmolStr>)>,
    pub(super) mentions: Index,
    pub(super) declarations: Index,
    recipe: Recipe,
}

/// Words to the items that have them.
#[derive(Default)]
pub(super) struct Index(FxHashMap<Word, smallvec::SmallVec<[u32; 4]>>);

impl Index {
    fn add(&mut self, word: &str, item: usize) {
        let items = self.0.entry(Word::of(word)).or_default();
        if items.last() != Some(&(item as u32)) {
            items.push(item as u32);
        }
    }

    pub fn get(&self, word: Word) -> &[u32] {
        self.0.get(&word).map_or(&[], |items| items)
    }
}

impl Inclusion {
    pub fn expansion(&self, macros: &Macros) -> Arc<Expansion> {
        let pieces = || self.pieces.iter().copied().zip(self.moments.iter().map(|moment| moment.presence));
        let fits = |Recipe { pieces: made_from, words, tool_names, fingerprint }: &Recipe| {
            made_from.iter().copied().eq(pieces())
                && macros.fingerprint(words, tool_names, &self.moments) == *fingerprint
        };
        let kept = || self.file.expansions.lock().unwrap_or_else(PoisonError::into_inner);
        let candidates = kept().clone();
        if let Some(found) = candidates.into_iter().rfind(|expansion| fits(&expansion.recipe)) {
            return found;
        }
        let mut expander = Expander::new(macros);
        let tokens = expander.expand(self.input());
        let words: Vec<Word> = expander.consulted.into_iter().collect();
        let tool_names: Vec<SmolStr> = expander.consulted_tool_names.into_iter().collect();
        let fingerprint = macros.fingerprint(&words, &tool_names, &self.moments);
        let recipe = Recipe { pieces: pieces().collect(), words, tool_names, fingerprint };
        let mut expansion = Expansion::new(&self.file.source, mask(tokens), recipe);
        expansion.gap = expander.overflow.map(|site| {
            let (tokens, levels) = (limits::EXPANDED_TOKENS, limits::MACRO_NESTING);
            let reason = format!("macros here expand past the limit of {tokens} tokens or {levels} levels");
            Gap::new(Span::new(&self.file.source, site.start as usize..site.end as usize), reason)
        });
        let expansion = Arc::new(expansion);
        let mut kept = kept();
        if kept.len() == KEPT_EXPANSIONS {
            kept.remove(0);
        }
        kept.push(Arc::clone(&expansion));
        expansion
    }

    fn input(&self) -> Input {
        let mut input = Input::default();
        for (&index, &moment) in self.pieces.iter().zip(&self.moments).rev() {
            let piece = &self.file.outline().pieces[index];
            let mut tokens = tokenize(&self.file.source.text, piece.range.clone());
            if matches!(piece.content, Content::Directive(_)) {
                as_operator(&mut tokens);
            }
            tokens.iter_mut().for_each(|token| token.doubtful = moment.presence != Presence::Certain);
            input.prepend(tokens, moment);
        }
        input
    }
}

impl Expansion {
    fn new(source: &Arc<Source>, Masked { tokens, removals }: Masked, recipe: Recipe) -> Self {
        let mut this = Self {
            file_source: Arc::clone(source),
            items: Vec::new(),
            gap: None,
            used_names: Vec::new(),
            namespace_aliases: Vec::new(),
            mentions: Index::default(),
            declarations: Index::default(),
            recipe,
        };
        let mut removals = removals.into_iter().peekable();
        let mut is_packed = false;
        for (index, cut) in split(&tokens, source).into_iter().enumerate() {
            let own: Vec<Removal> = std::iter::from_fn(|| removals.next_if(|it| it.before < cut.tokens.end)).collect();
            for removal in &own {
                if let MarkKind::Pack(arguments) = &removal.kind {
                    is_packed = arguments.0.iter().any(|token| token.kind == Kind::Number);
                }
                removal.kind.words().iter().for_each(|word| this.mentions.add(word, index));
            }
            let words = &tokens[cut.tokens.clone()];
            words.iter().filter(|token| token.is_word()).for_each(|token| this.mentions.add(&token.text, index));
            shape_words(words).for_each(|word| this.mentions.add(word, index));
            declared_names(words).into_iter().for_each(|name| this.declarations.add(name, index));
            this.note_namespace_uses(words);
            let mut item = Item::new(source, cut, &tokens, own);
            item.is_packed = is_packed;
            if item.may_define_device_variable() {
                this.mentions.add("<device variable>", index);
            }
            this.items.push(item);
        }
        this
    }

    fn note_namespace_uses(&mut self, tokens: &[Token]) {
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is("using") || token.is("namespace")) {
            let is_alias = text_at(tokens, at + 2) == "=";
            let path = tokens[at + if is_alias { 3 } else { 1 }..].iter().take_while(|it| it.is_word() || it.is("::"));
            let path = path.filter(|part| part.is_word()).map(|part| part.text.clone());
            match (token.is("using"), is_alias) {
                (true, false) => self.used_names.extend(path.last().map(|name| Word::of(&name))),
                (false, true) => self.namespace_aliases.push((tokens[at + 1].text.clone(), path.collect())),
                _ => {}
            }
        }
    }
}
