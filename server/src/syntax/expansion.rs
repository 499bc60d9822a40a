//! The items of a file, for one choice of branches and macros, and the words by which they are found.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Gap;
use super::item::Item;
use super::lexer::{Kind, Word};
use super::mask::{MarkKind, Masked, Removal};
use super::split::{declared_names, shape_words, split};
use super::token::{Token, text_at};
use crate::text::Source;

pub struct Expansion {
    pub file_source: Arc<Source>,
    /// Expansions of one file share the items in which they do not differ.
    pub items: Vec<Arc<Item>>,
    pub gap: Option<Gap>,
    /// The last name of each `using namespace`, and each name in a `using` declaration.
    pub(super) used_names: Vec<Word>,
    pub(super) namespace_aliases: Vec<(SmolStr, Vec<SmolStr>)>,
    pub(super) mentions: Index,
    pub(super) declarations: Index,
    /// The items that count, as a header's, even if nothing uses them.
    pub(super) entries: Vec<u32>,
    picks: Mutex<Vec<(u64, Arc<[Pick]>)>>,
}

/// An item that one of several searches has to look at.
#[derive(Clone, Copy)]
pub struct Pick {
    pub search: u32,
    pub item: u32,
}

/// Words to the items that have them.
#[derive(Default)]
pub(super) struct Index {
    items: FxHashMap<Word, SmallVec<[u32; 4]>>,
    pub summary: Summary,
}

/// A Bloom filter of words.
#[derive(Default)]
pub(super) struct Summary(pub [u64; Summary::ROWS]);

impl Summary {
    pub const ROWS: usize = 32;

    /// The row that a word is noted in, and its bits there.
    pub fn place(word: Word) -> (usize, u64) {
        let hash = word.bits();
        (hash as usize % Self::ROWS, 1 << (hash >> 58) | 1 << (hash >> 52 & 63))
    }
}

impl Index {
    fn add(&mut self, word: &str, item: usize) {
        let word = Word::of(word);
        let items = self.items.entry(word).or_default();
        if items.last() != Some(&(item as u32)) {
            items.push(item as u32);
            let (row, bits) = Summary::place(word);
            self.summary.0[row] |= bits;
        }
    }

    pub fn get(&self, word: Word) -> &[u32] {
        self.items.get(&word).map_or(&[], |items| items)
    }
}

impl Expansion {
    pub(super) fn new(source: &Arc<Source>, Masked { tokens, removals }: Masked, earlier: &[&Expansion]) -> Self {
        let mut this = Self {
            file_source: Arc::clone(source),
            items: Vec::new(),
            gap: None,
            used_names: Vec::new(),
            namespace_aliases: Vec::new(),
            mentions: Index::default(),
            declarations: Index::default(),
            entries: Vec::new(),
            picks: Mutex::default(),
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
            if item.may_define_device_variable {
                this.mentions.add("<device variable>", index);
            }
            if item.may_need_no_use() && !item.is_passive() {
                this.entries.push(index as u32);
            }
            let twin = earlier.iter().rev().find_map(|expansion| expansion.twin_of(&item));
            this.items.push(twin.map_or_else(|| Arc::new(item), Arc::clone));
        }
        this
    }

    fn twin_of(&self, item: &Item) -> Option<&Arc<Item>> {
        /// One macro call may expand to thousands of declarations.
        const MAX_TRIED: usize = 64;
        let later = &self.items[self.items.partition_point(|it| it.start() < item.start())..];
        later.iter().take(MAX_TRIED).take_while(|it| it.start() == item.start()).find(|it| it.is_same_as(item))
    }

    /// The places in `items` of those that have a word.
    pub fn mentioning(&self, word: &str) -> &[u32] {
        self.mentions.get(Word::of(word))
    }

    /// What `pick` gives, which must be the same for the same key: hundreds of files may include one header.
    pub fn picked(&self, key: u64, pick: impl FnOnce() -> Vec<Pick>) -> Arc<[Pick]> {
        const MAX_KEPT: usize = 64;
        let mut kept = self.picks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, picks)) = kept.iter().rfind(|(known, _)| *known == key) {
            return Arc::clone(picks);
        }
        if kept.len() == MAX_KEPT {
            kept.remove(0);
        }
        let picks: Arc<[Pick]> = pick().into();
        kept.push((key, Arc::clone(&picks)));
        picks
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
