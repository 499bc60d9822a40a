//! Which declarations of a unit a rule has to look at. What their text decides is decided once for each header.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashSet, FxHasher};

use super::{Affected, Rule};
use crate::facts::{Program, Reach};
use crate::syntax::{Expansion, Item, Pick, Qualifier, Unit};

/// A rule, with the values of one of its `[[affected]]` tables.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub rule: &'a Arc<Rule>,
    pub affected: &'a Affected,
}

pub struct Shortlist<'a> {
    /// For each search, the items with one of its trigger words whose text does not rule a match out.
    by_search: Vec<Vec<&'a Item>>,
    /// The items with a trigger word that were not read in full.
    pub incomplete: Vec<&'a Item>,
}

/// Stands for a search in the pick of an incomplete item.
const INCOMPLETE: u32 = u32::MAX;

impl<'a> Shortlist<'a> {
    pub fn new(program: &Program<'a>, searches: &[Search<'a>]) -> Self {
        let mut key = FxHasher::default();
        searches.iter().for_each(|search| search.affected.id.hash(&mut key));
        let mut this = Self { by_search: vec![Vec::new(); searches.len()], incomplete: Vec::new() };
        for expansion in &program.unit().expansions {
            for pick in expansion.picked(key.finish(), || pick(program, expansion, searches)).iter() {
                let list = this.by_search.get_mut(pick.search as usize).unwrap_or(&mut this.incomplete);
                list.push(&expansion.items[pick.item as usize]);
            }
        }
        this
    }

    /// The items in which the search with this index may find a match.
    pub fn take(&mut self, program: &Program<'a>, index: usize, rule: &Rule) -> Vec<&'a Item> {
        let placed = rule.items_by_place(program);
        self.incomplete.extend(placed.iter().filter(|item| item.gap().is_some()));
        let mut items = distinct(std::mem::take(&mut self.by_search[index]).into_iter().chain(placed));
        // Most of a library's code is not used.
        if rule.query.needs_emitted_code() {
            items.retain(|it| {
                it.has(Qualifier::Global) || it.may_define_device_variable || program.has_emitted_code(it)
            });
        }
        items
    }
}

fn pick<'a>(program: &Program<'a>, expansion: &'a Expansion, searches: &[Search<'a>]) -> Vec<Pick> {
    let (mut picks, mut examined) = (Vec::new(), vec![false; expansion.items.len()]);
    for (search, Search { rule, affected }) in (0..).zip(searches) {
        for &place in rule.manifest.triggers.get_ref().iter().flat_map(|word| expansion.mentioning(word)) {
            let item = &expansion.items[place as usize];
            if !std::mem::replace(&mut examined[place as usize], true) && item.gap().is_some() {
                picks.push(Pick { search: INCOMPLETE, item: place });
            }
            if rule.may_match(program, item, affected) {
                picks.push(Pick { search, item: place });
            }
        }
    }
    picks
}

fn distinct<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<&'a Item> {
    let mut seen = FxHashSet::default();
    items.filter(|&item| seen.insert(std::ptr::from_ref(item))).collect()
}

impl Rule {
    pub fn has_needed_words(&self, unit: &Unit) -> bool {
        let needed = &self.manifest.needs_words;
        needed.is_empty() || needed.iter().any(|word| unit.mentions(word))
    }

    /// Every item that its triggers name.
    pub fn candidates<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        if !self.has_needed_words(program.unit()) {
            return Vec::new();
        }
        let worded = self.manifest.triggers.get_ref().iter().flat_map(|word| program.unit().items_mentioning(word));
        distinct(worded.chain(self.items_by_place(program)))
    }

    /// The items that its triggers name by their part in the unit, rather than by a word.
    fn items_by_place<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        let items = self.manifest.triggers.get_ref().iter().flat_map(|word| match word.as_str() {
            "<main file>" => program.unit().main_items().collect(),
            "<generated>" => program.reached_items(Reach::Generated),
            "<emitted>" => program.reached_items(Reach::Emitted),
            _ => Vec::new(),
        });
        items.collect()
    }
}
