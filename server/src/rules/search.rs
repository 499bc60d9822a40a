//! Which declarations of a unit a rule has to look at. What their text decides is decided once for each header.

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
    /// For each search, the items with one of its trigger words whose text does not rule a match out.
    by_search: Vec<Vec<&'a Item>>,
    /// The items with a trigger word that were not read in full.
    pub incomplete: Vec<&'a Item>,
}

/// Stands for a search in the pick of an incomplete item.
const INCOMPLETE: u32 = u32::MAX;
/// Stands for all searches that need emitted code. Most of a library is not used, so its items wait to be parsed.
const IF_EMITTED: u32 = u32::MAX - 1;

impl<'a> CandidateItems<'a> {
    pub fn new(program: &Program<'a>, searches: &[RuleSearch<'a>]) -> Self {
        let mut key = FxHasher::default();
        searches.iter().for_each(|search| search.affected.id.hash(&mut key));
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
            for pick in expansion.picked(key.finish(), || pick(program, expansion, searches)).iter()
            {
                let item = &*expansion.items[pick.item as usize];
                match pick.search {
                    INCOMPLETE => this.incomplete.push(item),
                    IF_EMITTED if may_be_emitted(program, item) => {
                        for &(search, word, trigger) in &waiting {
                            if trigger.map_or_else(
                                || expansion.item_mentions(pick.item, word),
                                |trigger| (trigger.test)(item),
                            ) {
                                this.by_search[search].push(item);
                            }
                        }
                        this.incomplete.extend(item.gap().map(|_| item));
                    }
                    // It may be the code that did not parse which makes it look unused.
                    IF_EMITTED if program.has_looked_up(item) => {
                        this.incomplete.extend(item.gap().map(|_| item))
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
        let mut placed = rule.items_by_place(program);
        self.incomplete.extend(placed.iter().filter(|item| item.gap().is_some()));
        placed.retain(|item| !rule.query.needs_emitted_code || may_be_emitted(program, item));
        distinct(std::mem::take(&mut self.by_search[index]).into_iter().chain(placed))
    }
}

/// The places of the items that have a word, or that pass the pre-filter of that name.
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

fn pick<'a>(
    program: &Program<'a>,
    expansion: &'a Expansion,
    searches: &[RuleSearch<'a>],
) -> Vec<CandidateItem> {
    let mut picks = Vec::new();
    let (mut examined, mut waits) =
        (vec![false; expansion.items.len()], vec![false; expansion.items.len()]);
    for (search, RuleSearch { rule, affected }) in (0..).zip(searches) {
        for place in rule.triggers().flat_map(|word| triggered_by(expansion, word)) {
            if rule.query.needs_emitted_code {
                waits[place as usize] = true;
                continue;
            }
            let item = &expansion.items[place as usize];
            if !std::mem::replace(&mut examined[place as usize], true) && item.gap().is_some() {
                picks.push(CandidateItem { search: INCOMPLETE, item: place });
            }
            if rule.may_match(program, item, affected) {
                picks.push(CandidateItem { search, item: place });
            }
        }
    }
    picks.extend(
        (0..)
            .zip(waits)
            .filter(|&(_, waits)| waits)
            .map(|(item, _)| CandidateItem { search: IF_EMITTED, item }),
    );
    picks
}

fn distinct<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let mut seen = FxHashSet::default();
    items.filter(|&item| seen.insert(std::ptr::from_ref(item))).collect()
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
        distinct(worded.into_iter().chain(self.items_by_place(program)))
    }

    /// The items that its triggers name by their part in the unit, rather than by a word.
    fn items_by_place<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        let items = self.triggers().flat_map(|word| match word {
            "<main file>" => program.unit().main_items().collect(),
            "<generated>" => program.reached_items(Reach::Generated),
            "<emitted>" => program.reached_items(Reach::Emitted),
            _ => Vec::new(),
        });
        items.collect()
    }
}
