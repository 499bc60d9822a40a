//! Selects the declarations of a unit that a rule has to search. The part that depends only on
//! their text is done once for each header.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashSet, FxHasher};

use super::builtin::{self, Trigger};
use super::{Affected, Rule};
use crate::facts::{Program, Reach};
use crate::syntax::{CandidateItem, Expansion, Item, Qualifier, Unit, Word};

/// A rule, with the values of one of its `[[affected]]` tables.
#[derive(Clone, Copy)]
pub struct RuleSearch<'a> {
    pub rule: &'a Arc<Rule>,
    pub affected: &'a Affected,
}

pub struct CandidateItems<'a> {
    /// For each search, the items with one of its trigger words whose text does not rule a match
    /// out.
    by_search: Vec<Vec<&'a Item>>,
    /// The items with a trigger word that were not read in full.
    pub incomplete: Vec<&'a Item>,
}

/// A value of `CandidateItem::search` that is no search: it marks an item that was not parsed in
/// full, and must be reported as a gap.
const INCOMPLETE: u32 = u32::MAX;
/// A value of `CandidateItem::search` for all searches that need emitted code. Most of a library is
/// never used, so such an item is parsed only once the unit is known to use it.
const IF_EMITTED: u32 = u32::MAX - 1;

impl<'a> CandidateItems<'a> {
    pub fn new(program: &Program<'a>, searches: &[RuleSearch<'a>]) -> Self {
        let mut key = FxHasher::default();
        for search in searches {
            search.affected.id.hash(&mut key);
        }
        let waiting =
            searches.iter().enumerate().filter(|(_, search)| search.rule.query.needs_emitted_code);
        let waiting: Vec<(usize, Word, Option<&Trigger>)> = waiting
            .flat_map(|(index, search)| {
                search
                    .rule
                    .triggers()
                    .map(move |word| (index, Word::of(word), builtin::trigger(word)))
            })
            .collect();
        let mut this = Self { by_search: vec![Vec::new(); searches.len()], incomplete: Vec::new() };
        for expansion in &program.unit().expansions {
            let find = || candidates_in(program, expansion, searches);
            for candidate in expansion.candidate_items(key.finish(), find).iter() {
                let item = &*expansion.items[candidate.item as usize];
                match candidate.search {
                    INCOMPLETE => this.incomplete.push(item),
                    IF_EMITTED if may_be_emitted(program, item) => {
                        for &(search, word, trigger) in &waiting {
                            let is_triggered = match trigger {
                                Some(trigger) => (trigger.test)(item),
                                None => expansion.item_mentions(candidate.item, word),
                            };
                            if is_triggered {
                                this.by_search[search].push(item);
                            }
                        }
                        if item.gap().is_some() {
                            this.incomplete.push(item);
                        }
                    }
                    // The item may look unused only because a part of it did not parse.
                    IF_EMITTED if program.has_looked_up(item) && item.gap().is_some() => {
                        this.incomplete.push(item);
                    }
                    IF_EMITTED => {}
                    search => this.by_search[search as usize].push(item),
                }
            }
        }
        this
    }

    /// The items in which the search with this index may find a match.
    pub fn take(&mut self, program: &Program<'a>, index: usize, rule: &Rule) -> Vec<&'a Item> {
        let mut items = rule.items_by_role(program);
        self.incomplete.extend(items.iter().filter(|item| item.gap().is_some()));
        items.retain(|item| !rule.query.needs_emitted_code || may_be_emitted(program, item));
        distinct(std::mem::take(&mut self.by_search[index]).into_iter().chain(items))
    }
}

/// The indices of the items that have a word, or that pass the pre-filter of that name.
fn triggered_by(expansion: &Expansion, word: &str) -> Vec<u32> {
    let Some(trigger) = builtin::trigger(word) else { return expansion.mentioning(word).to_vec() };
    let mut places = match trigger.within {
        Some(within) => expansion.mentioning(within).to_vec(),
        None => (0..expansion.items.len() as u32).collect(),
    };
    places.retain(|&place| (trigger.test)(&expansion.items[place as usize]));
    places
}

fn may_be_emitted(program: &Program, item: &Item) -> bool {
    item.has(Qualifier::Global) || item.may_define_device_variable || program.has_emitted_code(item)
}

/// The candidates of one expansion. They depend on its text alone, so that units can share them.
fn candidates_in<'a>(
    program: &Program<'a>,
    expansion: &'a Expansion,
    searches: &[RuleSearch<'a>],
) -> Vec<CandidateItem> {
    let mut candidates = Vec::new();
    let mut examined = vec![false; expansion.items.len()];
    let mut is_deferred = vec![false; expansion.items.len()];
    for (search, RuleSearch { rule, affected }) in (0..).zip(searches) {
        for place in rule.triggers().flat_map(|word| triggered_by(expansion, word)) {
            if rule.query.needs_emitted_code {
                is_deferred[place as usize] = true;
                continue;
            }
            let item = &expansion.items[place as usize];
            if !examined[place as usize] && item.gap().is_some() {
                candidates.push(CandidateItem { search: INCOMPLETE, item: place });
            }
            examined[place as usize] = true;
            if rule.may_match(program, item, affected) {
                candidates.push(CandidateItem { search, item: place });
            }
        }
    }
    for (item, is_deferred) in (0..).zip(is_deferred) {
        if is_deferred {
            candidates.push(CandidateItem { search: IF_EMITTED, item });
        }
    }
    candidates
}

fn distinct<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let mut seen = FxHashSet::default();
    let mut unique = Vec::new();
    for item in items {
        if seen.insert(std::ptr::from_ref(item)) {
            unique.push(item);
        }
    }
    unique
}

impl Rule {
    fn triggers(&self) -> impl Iterator<Item = &str> {
        self.manifest.triggers.get_ref().iter().map(String::as_str)
    }

    pub fn has_needed_words(&self, unit: &Unit) -> bool {
        let needed = &self.manifest.needs_words;
        needed.is_empty()
            || needed.iter().any(|word| match builtin::trigger(word) {
                Some(_) => unit
                    .expansions
                    .iter()
                    .any(|expansion| !triggered_by(expansion, word).is_empty()),
                None => unit.mentions(word),
            })
    }

    /// Every item that its triggers name.
    pub fn candidates<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        if !self.has_needed_words(program.unit()) {
            return Vec::new();
        }
        let mut worded = Vec::new();
        for word in self.triggers() {
            for expansion in &program.unit().expansions {
                worded.extend(
                    triggered_by(expansion, word)
                        .into_iter()
                        .map(|place| &*expansion.items[place as usize]),
                );
            }
        }
        distinct(worded.into_iter().chain(self.items_by_role(program)))
    }

    /// The items that its triggers name by their role in the unit, such as `<emitted>`, rather than
    /// by a word.
    fn items_by_role<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        let items = self.triggers().flat_map(|word| match word {
            "<main file>" => program.unit().main_items().collect(),
            "<generated>" => program.reached_items(Reach::Generated),
            "<emitted>" => program.reached_items(Reach::Emitted),
            _ => Vec::new(),
        });
        items.collect()
    }
}
