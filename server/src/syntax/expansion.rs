//! The items of a file, for one choice of branches and macros, and the words by which they are
//! found.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::heads::{Form, Head, operator_symbol};
use super::index::Index;
use super::item::Item;
use super::lexer::{Kind, Word};
use super::mask::{MarkKind, Masked, Removal};
use super::revision::{Revision, body_of};
use super::splice::Splices;
use super::split::{Namespace, Namespaces, shape_words, split};
use super::token::{Token, seek};
use super::{Cursor, Gap, Id};
use crate::sync::lock;
use crate::text::Source;

pub struct Expansion {
    pub id: Id,
    pub file_source: Arc<Source>,
    /// Expansions of one file share the items in which they do not differ.
    pub items: Vec<Arc<Item>>,
    pub gaps: Vec<Gap>,
    pub(super) namespace_aliases: Vec<(u32, (SmolStr, Vec<SmolStr>))>,
    pub(super) namespaces: Namespaces,
    pub(super) mentions: Index,
    pub(super) declarations: Index,
    /// The items of a header whose code is compiled even if nothing uses it; see `Unit::entries`.
    pub(super) entries: Vec<u32>,
    /// The candidate items for each set of rules that has searched this expansion.
    candidate_cache: Mutex<Vec<KeyedCandidates>>,
    /// For a main file: the items in which each search has found nothing.
    cleared: Mutex<ClearedItems>,
    /// If it was made from an earlier version.
    pub(super) edit: Option<Edit>,
}

/// An edit inside one item's body, and what was known before it.
pub(super) struct Edit {
    /// That item, and those so close to it that a fact about them may look at the edited text.
    pub near: Range<u32>,
    /// The item declares what it declared before.
    pub keeps_names: bool,
    pub dropped_words: Vec<Word>,
    /// These still hold outside the `near` items.
    candidates: Vec<KeyedCandidates>,
    cleared: ClearedItems,
}

type ClearedItems = FxHashMap<u64, Arc<FxHashSet<Id>>>;

/// A key, and what was found for it.
type KeyedCandidates = (u64, Arc<[CandidateItem]>);

/// An item that a rule has to search. Both fields are indices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CandidateItem {
    pub search: u32,
    pub item: u32,
}

impl Expansion {
    /// `outer` is the namespace in which the file is included.
    pub(super) fn new(
        source: &Arc<Source>,
        splices: &Splices,
        masked: Masked,
        outer: &Namespace,
        earlier: &[&Expansion],
    ) -> Self {
        let (cuts, namespaces) = split(&masked.tokens, source, outer);
        let mut this = Self {
            id: Id::fresh(),
            file_source: Arc::clone(source),
            items: Vec::new(),
            gaps: Vec::new(),
            namespace_aliases: Vec::new(),
            namespaces,
            mentions: Index::default(),
            declarations: Index::default(),
            entries: Vec::new(),
            candidate_cache: Mutex::default(),
            cleared: Mutex::default(),
            edit: None,
        };
        let Masked { tokens, removals, fresh_starts } = masked;
        let is_fresh_start = |at| at == 0 || fresh_starts.binary_search(&at).is_ok();
        let mut removals = removals.into_iter().peekable();
        let mut is_packed = false;
        for (index, cut) in cuts.into_iter().enumerate() {
            let own: Vec<Removal> =
                std::iter::from_fn(|| removals.next_if(|removal| removal.before < cut.tokens.end))
                    .collect();
            for removal in &own {
                if let MarkKind::Pack(arguments) = &removal.kind {
                    is_packed = arguments.0.iter().any(|token| token.kind == Kind::Number);
                }
                for word in removal.kind.words() {
                    this.mentions.add(word, index);
                }
            }
            let words = &tokens[cut.tokens.clone()];
            for token in words.iter().filter(|token| token.is_word()) {
                this.mentions.add(&token.text, index);
            }
            for word in shape_words(words) {
                this.mentions.add(word, index);
            }
            this.note_namespace_aliases(words, index as u32);
            let stands_apart = !cut.is_by_layout
                && splices.0.is_empty()
                && is_fresh_start(cut.tokens.start)
                && is_fresh_start(cut.tokens.end)
                && !own.iter().any(|removal| matches!(removal.kind, MarkKind::Pack(_)));
            let mut item = Item::new(source, splices, cut, &tokens, own);
            item.is_packed = is_packed;
            item.body = if stands_apart { body_of(words) } else { None };
            for &name in &item.names {
                this.declarations.add_word(name, index);
            }
            // The operators of a class inside a function are not among the heads.
            let operators = (0..words.len()).filter(|&at| words[at].is_word());
            for symbol in operators.filter_map(|at| operator_symbol(words, at)) {
                this.declarations.add_word(Head::operator_key(symbol), index);
            }
            for head in item.heads.iter().filter(|head| head.form != Form::Prototype) {
                this.declarations.add_word(Head::definition_key(head.name), index);
                if head.form == Form::Definition {
                    this.declarations.add_word(head.signature, index);
                    this.declarations.add_word(head.shape, index);
                }
            }
            if item.device_prototypes().next().is_some() {
                this.mentions.add("<device prototype>", index);
            }
            if words.text(0) == "using" && words.text(1) == "namespace" {
                this.mentions.add("<using namespace>", index);
            }
            if item.is_extern_template() {
                this.mentions.add("<extern template>", index);
            }
            if item.may_define_device_variable {
                this.mentions.add("<device variable>", index);
            }
            if item.is_root() && !item.matters_only_if_used() {
                this.entries.push(index as u32);
            }
            this.items.push(shared(item, earlier));
        }
        this
    }

    /// A copy of this expansion for an edited version of its file. The first item of `part`
    /// replaces the item at `place`.
    pub(super) fn revised(
        &self,
        edit: &Revision,
        place: u32,
        mut part: Self,
        earlier: &[&Expansion],
    ) -> Option<Self> {
        let (old, mut new) =
            (&self.items[place as usize], Arc::into_inner(part.items.swap_remove(0))?);
        new.namespace = Arc::clone(&old.namespace);
        new.inline_namespaces = Arc::clone(&old.inline_namespaces);
        new.anonymous_depth = old.anonymous_depth;
        (new.in_anonymous_namespace, new.is_packed) = (old.in_anonymous_namespace, old.is_packed);
        new.parse_after(old);
        let is_near = |index: &u32| edit.is_near(&self.items[*index as usize].extent());
        let first = (0..place).rev().take_while(is_near).last().unwrap_or(place);
        let last = (place..self.items.len() as u32).take_while(is_near).last().unwrap_or(place);
        let near = first..last + 1;
        let namespace_aliases = spliced(&self.namespace_aliases, place, &part.namespace_aliases);
        let keeps_names = new.names == old.names && namespace_aliases == self.namespace_aliases;
        let moved = |index: u32| {
            let item = &self.items[index as usize];
            // Another pass has most likely moved it already.
            let start = edit.shift(item.start() as usize) as u32;
            let mut others = earlier.iter().flat_map(|other| other.starting_at(start));
            match others.find(|other| other.id == item.id) {
                Some(moved) => Arc::clone(moved),
                None => shared(item.moved(edit, near.contains(&index)), earlier),
            }
        };
        let mut items: Vec<Arc<Item>> = (0..place).map(moved).collect();
        items.push(shared(new, earlier));
        items.extend((place + 1..self.items.len() as u32).map(moved));
        let entries = |of: &Self| of.entries.iter().map(|&item| (item, ())).collect::<Vec<_>>();
        Some(Self {
            id: Id::fresh(),
            file_source: Arc::clone(edit.source),
            items,
            gaps: Vec::new(),
            namespace_aliases,
            namespaces: self.namespaces.shifted(|offset| edit.shift(offset)),
            mentions: self.mentions.spliced(place, &part.mentions),
            declarations: self.declarations.spliced(place, &part.declarations),
            entries: spliced(&entries(self), place, &entries(&part))
                .into_iter()
                .map(|(item, ())| item)
                .collect(),
            candidate_cache: Mutex::default(),
            cleared: Mutex::default(),
            edit: Some(Edit {
                near,
                keeps_names,
                dropped_words: self.mentions.dropped(place, &part.mentions),
                candidates: lock(&self.candidate_cache).clone(),
                cleared: lock(&self.cleared).clone(),
            }),
        })
    }

    /// Whether it was made from an earlier version of its file.
    pub fn is_edited(&self) -> bool {
        self.edit.is_some()
    }

    /// Notes that the search which `key` stands for found nothing in some items.
    pub fn note_cleared(&self, key: u64, items: impl Iterator<Item = Id>) {
        lock(&self.cleared).insert(key, Arc::new(items.collect()));
    }

    /// What `note_cleared` was told of the version before the last edit.
    pub fn cleared_before_edit(&self, key: u64) -> Option<&FxHashSet<Id>> {
        self.edit.as_ref()?.cleared.get(&key).map(|items| &**items)
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.items.len() == other.items.len()
            && self.items.iter().zip(&other.items).all(|(a, b)| a.is_same_as(b))
            && self.namespace_aliases == other.namespace_aliases
            && self.namespaces == other.namespaces
            && (&self.mentions, &self.declarations) == (&other.mentions, &other.declarations)
            && (&self.entries, &self.gaps) == (&other.entries, &other.gaps)
    }

    /// The item that begins before an offset of the file, and ends after it.
    pub(super) fn item_around(&self, offset: usize) -> Option<&Item> {
        let earlier = self.items.partition_point(|item| (item.start() as usize) < offset);
        self.items[..earlier].last().map(|item| &**item).filter(|item| item.end() as usize > offset)
    }

    fn starting_at(&self, start: u32) -> impl Iterator<Item = &Arc<Item>> {
        /// One macro call may expand to thousands of declarations.
        const MAX_TRIED: usize = 64;
        let later = &self.items[self.items.partition_point(|item| item.start() < start)..];
        later.iter().take(MAX_TRIED).take_while(move |item| item.start() == start)
    }

    /// The indices in `items` of the items that mention a word.
    pub fn mentioning(&self, word: &str) -> &[u32] {
        self.mentions.get(Word::of(word))
    }

    /// The indices of the items that pass a test of their text, which `name` stands for. With
    /// `within`, only those that mention that word are tested.
    pub fn passing(
        &self,
        name: &str,
        within: Option<&str>,
        test: impl Fn(&Item) -> bool,
    ) -> Vec<u32> {
        let find = |among: Range<u32>| {
            let mut places: Vec<u32> = match within {
                Some(word) => self.mentioning(word).to_vec(),
                None => among.clone().collect(),
            };
            places.retain(|place| among.contains(place) && test(&self.items[*place as usize]));
            places.into_iter().map(|item| CandidateItem { search: 0, item }).collect()
        };
        let found = self.candidate_items(Word::of(name).bits(), find);
        found.iter().map(|candidate| candidate.item).collect()
    }

    /// Caches what `find` finds among some items under `key`, since hundreds of files may include
    /// one header. The same key must always give the same result for an item.
    pub fn candidate_items(
        &self,
        key: u64,
        find: impl FnOnce(Range<u32>) -> Vec<CandidateItem>,
    ) -> Arc<[CandidateItem]> {
        const MAX_KEPT: usize = 128;
        if let Some((_, candidates)) =
            lock(&self.candidate_cache).iter().rfind(|(known, _)| *known == key)
        {
            return Arc::clone(candidates);
        }
        // `find` may use this cache too.
        let before_edit = self.edit.as_ref().and_then(|edit| {
            Some((edit.candidates.iter().find(|(known, _)| *known == key)?, &edit.near))
        });
        let mut found = match before_edit {
            Some(((_, earlier), near)) => {
                let unedited = earlier.iter().filter(|it| !near.contains(&it.item));
                unedited.copied().chain(find(near.clone())).collect()
            }
            None => find(0..self.items.len() as u32),
        };
        found.sort_unstable();
        let candidates: Arc<[CandidateItem]> = found.into();
        let mut kept = lock(&self.candidate_cache);
        if kept.len() == MAX_KEPT {
            kept.remove(0);
        }
        kept.push((key, Arc::clone(&candidates)));
        candidates
    }

    fn note_namespace_aliases(&mut self, tokens: &[Token], item: u32) {
        for at in 0..tokens.len() {
            if tokens[at].is("namespace")
                && tokens.text(at + 2) == "="
                && let Some(end) = seek(tokens, at + 3, |token| !token.is_word() && !token.is("::"))
            {
                let words = tokens[at + 3..end].iter().filter(|part| part.is_word());
                let path = words.map(|part| part.text.clone()).collect();
                self.namespace_aliases.push((item, (tokens[at + 1].text.clone(), path)));
            }
        }
    }
}

fn shared(item: Item, earlier: &[&Expansion]) -> Arc<Item> {
    let start = item.start();
    let mut others = earlier.iter().rev().flat_map(|expansion| expansion.starting_at(start));
    let identical = others.find(|other| other.is_same_as(&item));
    identical.map_or_else(|| Arc::new(item), Arc::clone)
}

/// Copies a list that is sorted by item. The entries of the first item of `part` replace those of
/// the item at `place`.
fn spliced<T: Clone>(notes: &[(u32, T)], place: u32, part: &[(u32, T)]) -> Vec<(u32, T)> {
    let (before, after) =
        (notes.iter().filter(|note| note.0 < place), notes.iter().filter(|note| note.0 > place));
    let new = part.iter().filter(|note| note.0 == 0).map(|(_, note)| (place, note.clone()));
    before.cloned().chain(new).chain(after.cloned()).collect()
}
