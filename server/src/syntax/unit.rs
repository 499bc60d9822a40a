//! A translation unit: a file and its headers, as one pass of the compiler reads them.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::expansion::Expansion;
use super::heads::Form;
use super::include_tree::IncludeTree;
use super::inclusion::Inclusion;
use super::index::{Index, Summary};
use super::lexer::Word;
use super::macros::{BranchState, Macros};
use super::order::ReadingOrder;
use super::preprocess::{Headers, Preprocessor};
use super::{Gap, Head, Item, SourceFile};
use crate::text::Span;
use crate::toolchain::{Flags, Pass, Predefined, Release};

pub struct Unit {
    /// Each file once, the main file last.
    pub files: Vec<Arc<SourceFile>>,
    pub gaps: Vec<Gap>,
    /// A header that is neither the project's nor the system's was left out: it may define
    /// anything.
    pub lacks_headers: bool,
    /// An `#error` that the compiler reaches, as far as we know its macros.
    pub error: Option<Span>,
    /// The first release that has every outside header which is certainly included.
    pub oldest_for_headers: Release,
    pub expansions: Vec<Arc<Expansion>>,
    pub order: ReadingOrder,
    item_count: usize,
    mentions: Directory,
    declarations: Directory,
    namespace_aliases: OnceCell<FxHashMap<SmolStr, Vec<Alias>>>,
    inline_namespaces: OnceCell<FxHashSet<SmolStr>>,
    flags: Option<Flags>,
    consulted: Vec<(SmolStr, Option<Predefined>)>,
}

/// The item that defines a namespace alias, and the path that it stands for.
type Alias = (Arc<Item>, Vec<SmolStr>);

/// The Bloom filters of all expansions, stored row by row, so that asking a thousand headers for a
/// word reads one short array.
type Directory = [OnceCell<Vec<u64>>; Summary::ROWS];

impl Unit {
    pub fn new(file: &Arc<SourceFile>, pass: Pass, headers: &dyn Headers) -> Self {
        Self::read(file, Macros::new(pass), headers)
    }

    /// The arguments of `assert` are read even with `NDEBUG`.
    pub fn with_asserts(file: &Arc<SourceFile>, pass: Pass, headers: &dyn Headers) -> Self {
        let mut macros = Macros::new(pass);
        macros.change(Word::of("assert"), None, BranchState::Certain);
        Self::read(file, macros, headers)
    }

    fn read<'a>(file: &Arc<SourceFile>, macros: Macros<'a>, headers: &'a dyn Headers) -> Self {
        let pass = macros.pass;
        let Preprocessor {
            macros,
            inclusions,
            mut gaps,
            lacks_headers,
            error,
            oldest_for_headers,
            ..
        } = Preprocessor::run(file, macros, headers);
        let mut expansions = Vec::new();
        IncludeTree(&inclusions).expand(&macros, &Arc::default(), &mut expansions, &mut gaps);
        let mut seen = FxHashSet::default();
        expansions.retain(|expansion| seen.insert(Arc::as_ptr(expansion)));
        gaps.extend(expansions.iter().flat_map(|expansion| expansion.gaps.clone()));
        let order = ReadingOrder::of(&inclusions);
        let mut seen = FxHashSet::default();
        let mut files = Vec::new();
        for Inclusion { file: header, .. } in inclusions {
            if !Arc::ptr_eq(&header, file) && seen.insert(Arc::as_ptr(&header)) {
                files.push(header);
            }
        }
        files.push(Arc::clone(file));
        let (flags, consulted) = (pass.target.flags().cloned(), macros.into_consulted());
        Self {
            files,
            gaps,
            lacks_headers,
            error,
            oldest_for_headers,
            item_count: expansions.iter().map(|expansion| expansion.items.len()).sum(),
            expansions,
            order,
            mentions: [const { OnceCell::new() }; Summary::ROWS],
            declarations: [const { OnceCell::new() }; Summary::ROWS],
            namespace_aliases: OnceCell::new(),
            inline_namespaces: OnceCell::new(),
            flags,
            consulted,
        }
    }

    pub fn main_file(&self) -> &Arc<SourceFile> {
        self.files.last().expect("a unit has its main file")
    }

    /// Whether another pass over the same file would read the very same text.
    pub fn serves(&self, pass: Pass) -> bool {
        self.flags.as_ref() == pass.target.flags()
            && self.consulted.iter().all(|(name, meaning)| pass.predefined(name) == *meaning)
    }

    pub fn has_same_items(&self, other: &Unit) -> bool {
        self.expansions.iter().map(Arc::as_ptr).eq(other.expansions.iter().map(Arc::as_ptr))
    }

    pub(super) fn is_main(&self, expansion: &Expansion) -> bool {
        Arc::ptr_eq(&expansion.file_source, &self.main_file().source)
    }

    /// `None` if the main file has no code.
    pub fn main_expansion(&self) -> Option<&Expansion> {
        self.expansions.last().map(|last| &**last).filter(|last| self.is_main(last))
    }

    pub fn main_items(&self) -> impl Iterator<Item = &Item> {
        self.expansions
            .iter()
            .filter(|expansion| self.is_main(expansion))
            .flat_map(|expansion| expansion.items.iter().map(|item| &**item))
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.expansions.iter().flat_map(|expansion| expansion.items.iter().map(|item| &**item))
    }

    /// See `Expansion::passing`.
    pub fn items_passing(
        &self,
        name: &str,
        within: Option<&str>,
        test: impl Fn(&Item) -> bool,
    ) -> Vec<&Item> {
        let mut items = Vec::new();
        for expansion in &self.expansions {
            let places = expansion.passing(name, within, &test);
            items.extend(places.into_iter().map(|place| &*expansion.items[place as usize]));
        }
        items
    }

    /// Whether it has so many declarations that following all its code never ends within a routine
    /// effort.
    pub fn is_large(&self) -> bool {
        const LARGE_ITEMS: usize = 1000;
        self.item_count >= LARGE_ITEMS
    }

    /// Whether so many declarations define a function of this name, such as `load` in a library,
    /// that the name says nothing of the callee.
    pub fn is_common(&self, name: Word) -> bool {
        const MAX_RIVALS: usize = 6;
        self.items_defining(name).nth(MAX_RIVALS).is_some()
    }

    /// The items whose code may be compiled though nothing uses it. A header's types and inline
    /// functions count only if they launch something, which spares parsing whole libraries.
    pub fn entries(&self) -> Vec<&Item> {
        let mut entries = Vec::new();
        for expansion in &self.expansions {
            if self.is_main(expansion) {
                entries.extend(
                    expansion.items.iter().map(|item| &**item).filter(|item| item.is_root()),
                );
            } else {
                entries
                    .extend(expansion.entries.iter().map(|&item| &*expansion.items[item as usize]));
            }
        }
        entries
    }

    pub fn items_mentioning(&self, word: &str) -> impl Iterator<Item = &Item> + use<'_> {
        self.items_with(Word::of(word))
    }

    pub fn items_with(&self, word: Word) -> impl Iterator<Item = &Item> + use<'_> {
        self.indexed(word, &self.mentions, |expansion| &expansion.mentions)
    }

    /// The items that define a function or a method of this name.
    pub fn items_defining(&self, name: Word) -> impl Iterator<Item = &Item> + use<'_> {
        let key = Head::definition_key(name);
        self.indexed(key, &self.declarations, |expansion| &expansion.declarations)
    }

    /// The items with a definition that is spelled like this prototype.
    pub fn definitions_of(&self, prototype: &Head) -> impl Iterator<Item = &Item> + use<'_> {
        self.indexed(prototype.signature, &self.declarations, |expansion| &expansion.declarations)
    }

    /// How many definitions have the shape of this prototype.
    pub fn definitions_like(&self, prototype: &Head) -> usize {
        let key = prototype.shape;
        let items = self.indexed(key, &self.declarations, |expansion| &expansion.declarations);
        let heads = items.flat_map(|item| &*item.heads);
        heads.filter(|head| head.shape == key && head.form == Form::Definition).count()
    }

    pub fn is_in_main_file(&self, item: &Item) -> bool {
        Arc::ptr_eq(&item.source, &self.main_file().source)
    }

    /// The items that may declare a name at namespace scope.
    pub fn items_declaring(&self, name: &str) -> impl Iterator<Item = &Item> + use<'_> {
        let is_symbol =
            |rest: &&str| rest.starts_with(|first: char| first != '_' && !first.is_alphanumeric());
        // A vector library has thousands of operators, so each is listed by its symbol.
        let key = match name.strip_prefix("operator").filter(is_symbol) {
            Some(symbol) if symbol.starts_with(' ') => Word::of("operator"),
            Some(symbol) => Head::operator_key(Word::of(symbol)),
            None => Word::of(name.trim_start_matches('~')),
        };
        self.items_declaring_word(key)
    }

    pub(super) fn items_declaring_word(&self, key: Word) -> impl Iterator<Item = &Item> + use<'_> {
        self.indexed(key, &self.declarations, |expansion| &expansion.declarations)
    }

    pub fn declares_operator(&self, symbol: &str) -> bool {
        self.items_declaring_word(Head::operator_key(Word::of(symbol))).next().is_some()
    }

    fn indexed<'a>(
        &'a self,
        word: Word,
        directory: &'a Directory,
        index: fn(&Expansion) -> &Index,
    ) -> impl Iterator<Item = &'a Item> + use<'a> {
        let (row, bits) = Summary::place(word);
        let row = directory[row].get_or_init(|| {
            self.expansions.iter().map(|expansion| index(expansion).summary.0[row]).collect()
        });
        let likely =
            row.iter().zip(&self.expansions).filter(move |(noted, _)| **noted & bits == bits);
        likely.flat_map(move |(_, expansion)| {
            index(expansion).get(word).iter().map(|&item| &*expansion.items[item as usize])
        })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.items_mentioning(word).next().is_some()
    }

    /// Whether every namespace of this name is inline, and there is one.
    pub fn is_inline_namespace(&self, name: &str) -> bool {
        let gather = || {
            let all = || self.expansions.iter().flat_map(|expansion| &expansion.namespaces.names);
            let mut inline: FxHashSet<SmolStr> =
                all().filter(|it| it.is_inline).map(|it| it.name.clone()).collect();
            for ordinary in all().filter(|it| !it.is_inline) {
                inline.remove(&ordinary.name);
            }
            inline
        };
        self.inline_namespaces.get_or_init(gather).contains(name)
    }

    fn aliases_named(&self, name: &str) -> &[Alias] {
        let gather = || {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for expansion in &self.expansions {
                for (place, (name, target)) in &expansion.namespace_aliases {
                    let item = Arc::clone(&expansion.items[*place as usize]);
                    all.entry(name.clone()).or_default().push((item, target.clone()));
                }
            }
            all
        };
        self.namespace_aliases.get_or_init(gather).get(name).map_or(&[], Vec::as_slice)
    }

    /// What `outer::name` stands for, if it is a namespace alias.
    pub fn namespace_alias_in(&self, outer: &str, name: &str) -> Option<&[SmolStr]> {
        let is_there = |(item, _): &&Alias| {
            item.heads.is_empty() && item.namespace.last().is_some_and(|it| it == outer)
        };
        self.aliases_named(name).iter().find(is_there).map(|(_, target)| &target[..])
    }

    /// What a namespace alias stands for in an item. Of several, the nearest one around it counts.
    pub fn namespace_alias(&self, name: &str, from: &Item) -> Option<&[SmolStr]> {
        let nearness = |(item, _): &&Alias| {
            let is_in_scope = item.heads.is_empty() && from.namespace.starts_with(&item.namespace);
            (**item == *from, is_in_scope, !item.is_doubtful(0), item.namespace.len())
        };
        let aliases = self.aliases_named(name);
        aliases.iter().rev().max_by_key(nearness).map(|(_, target)| &target[..])
    }
}
