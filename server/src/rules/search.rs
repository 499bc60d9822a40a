//! Finds the declarations of a unit that a rule has to search, from their words and before any
//! call is followed. The part that depends only on their text is done once for each header.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Affected, Matches, Rule, builtin, ptx_needs};
use crate::facts::{Effort, Program, Reach};
use crate::syntax::budget::stop_if_cancelled;
use crate::syntax::{CandidateItem, Expansion, InlinePtx, Item, Node, Qualifier, Unit};
use crate::text::Span;
use crate::toolchain::PtxTargets;

/// A rule, with the values of one of its `[[affected]]` tables.
pub struct RuleSearch<'a> {
    pub rule: &'a Arc<Rule>,
    pub affected: &'a Affected,
    /// The table names architectures, and the file's are unknown. Code under an unknown condition
    /// is then most likely there to suit them, and is left out.
    pub lacks_arch: bool,
    /// For a table with `ptx_needs`: only an `asm` that one of these rejects is searched for.
    pub ptx_targets: Option<PtxTargets>,
}

/// What the triggers of a search name in a unit.
#[derive(Clone)]
pub struct Candidates<'a> {
    pub items: Vec<&'a Item>,
    /// For a rule that searches all the code on the way to something: what its `leads_to` names.
    pub goals: Vec<&'a Item>,
}

/// What a search has to look at, and what it cannot.
#[derive(Default)]
pub struct Selection<'a> {
    pub items: Vec<&'a Item>,
    /// Those that may matter, and were not read in full.
    pub incomplete: Vec<&'a Item>,
    /// Where calls were followed no further, with candidates still to be decided.
    pub stopped_at: Option<Span>,
}

impl Selection<'_> {
    pub fn is_whole(&self) -> bool {
        self.incomplete.is_empty() && self.stopped_at.is_none()
    }
}

/// Most of a library is never used. Past this much text, the candidates in headers are parsed only
/// once code is known to use them.
const MAX_PARSED_BYTES: usize = 200_000;

const PTX: &str = "<ptx>";

/// In a large unit, following the ways through more declarations never ends within a routine effort.
const MAX_ROUTINE_WAYS: usize = 40;

/// The same for rules with few goals, which more often fail, unless they can give only an info.
const MAX_WAYS: usize = 200;

/// For each search, the items that have one of its trigger words.
pub fn triggered_items<'a>(
    program: &Program<'a>,
    searches: &[RuleSearch<'a>],
) -> Vec<Vec<&'a Item>> {
    let key = key_of(Vec::from_iter(searches.iter().map(RuleSearch::identity)));
    let mut by_search = vec![Vec::new(); searches.len()];
    for expansion in &program.unit().expansions {
        let find = |among| candidates_in(program, expansion, among, searches);
        for candidate in expansion.candidate_items(key, find).iter() {
            by_search[candidate.search as usize].push(&*expansion.items[candidate.item as usize]);
        }
    }
    by_search
}

/// Searches with the same key share their results, so this needs a hash that is hard to collide.
pub fn key_of(parts: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// The candidates of one expansion. They depend on its text alone, so that units can share them.
fn candidates_in<'a>(
    program: &Program<'a>,
    expansion: &'a Expansion,
    among: Range<u32>,
    searches: &[RuleSearch<'a>],
) -> Vec<CandidateItem> {
    let mut candidates = Vec::new();
    for (index, search) in (0..).zip(searches) {
        let RuleSearch { rule, affected, lacks_arch, ref ptx_targets } = *search;
        for word in rule.triggers().filter(|&word| ptx_targets.is_none() || word == PTX) {
            for place in triggered_by(expansion, word).into_iter().filter(|it| among.contains(it)) {
                let item = &*expansion.items[place as usize];
                let may_match = if word == PTX {
                    let mut all = item.inline_ptx().iter();
                    all.any(|ptx| {
                        !(lacks_arch && item.is_doubtful(ptx.offset)) && search.may_match_ptx(ptx)
                    })
                } else if rule.query.needs_emitted_code {
                    !(rule.query.is_decided_by_text && is_only_in_host_methods(item, word))
                } else {
                    item.gap().is_some() || rule.may_match(program, item, affected)
                };
                if may_match {
                    candidates.push(CandidateItem { search: index, item: place });
                }
            }
        }
    }
    candidates
}

/// A class often has methods for both sides, and calls the CUDA runtime in those for the host.
fn is_only_in_host_methods(item: &Item, word: &str) -> bool {
    let is_in_host_method = |(at, _)| {
        let mut around = item.heads.iter().filter(|head| head.body.contains(&(at as u32)));
        around.any(|head| !item.may_be_device_function(head))
    };
    let mut places = item.text.match_indices(word).peekable();
    places.peek().is_some() && places.all(is_in_host_method)
}

/// The indices of the items that have a word, or that pass the pre-filter of that name.
fn triggered_by(expansion: &Expansion, word: &str) -> Vec<u32> {
    if word == PTX {
        return expansion.mentioning("asm").to_vec();
    }
    match builtin::trigger(word) {
        Some(trigger) => expansion.passing(word, trigger.within, trigger.test),
        None => expansion.mentioning(word).to_vec(),
    }
}

fn in_unit<'a>(unit: &'a Unit, word: &str) -> Vec<&'a Item> {
    match builtin::trigger(word) {
        Some(trigger) => unit.items_passing(word, trigger.within, trigger.test),
        None => unit.items_mentioning(if word == PTX { "asm" } else { word }).collect(),
    }
}

fn distinct<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<&'a Item> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|&item| seen.insert(std::ptr::from_ref(item))).collect()
}

fn has_only_conditional_ptx(item: &Item) -> bool {
    let statements = item.inline_ptx();
    !statements.is_empty() && statements.iter().all(|ptx| item.is_doubtful(ptx.offset))
}

/// Whether it is compiled with nothing calling it.
fn stands_alone(item: &Item) -> bool {
    item.has(Qualifier::Global) || item.may_define_device_variable
}

impl<'a> RuleSearch<'a> {
    /// Searches with the same identity find the same in the same code.
    pub fn identity(&self) -> impl Hash {
        (self.affected.id, self.lacks_arch, &self.ptx_targets)
    }

    pub(super) fn may_match_ptx(&self, ptx: &InlinePtx) -> bool {
        match &self.ptx_targets {
            Some(targets) => {
                ptx_needs::forms(ptx, self.affected).is_some_and(|it| it.is_rejected(targets))
            }
            None => self.rule.may_match_ptx(ptx, self.affected),
        }
    }

    fn may_match_somehow(&self, program: &Program<'a>, item: &'a Item) -> bool {
        let counts = |node: Node| !(self.lacks_arch && node.is_doubtful());
        self.rule.may_match_somehow(program, item, self.affected, counts)
    }

    /// Adds what only the whole unit can show to the triggered items. An item that is not
    /// `in_question` may be left out.
    pub fn candidates(
        &self,
        program: &Program<'a>,
        triggered: &[&'a Item],
        mut in_question: impl FnMut(&'a Item) -> bool,
    ) -> Candidates<'a> {
        let (mut items, mut goals) = (triggered.to_vec(), Vec::new());
        for word in self.rule.triggers() {
            items.extend(items_by_role(program, word, &mut in_question));
        }
        for word in &self.rule.manifest.leads_to {
            goals.extend(
                in_unit(program.unit(), word)
                    .into_iter()
                    .filter(|item| item.has_device_qualifier()),
            );
            goals.extend(items_by_role(program, word, &mut in_question));
        }
        Candidates { items: distinct(items), goals: distinct(goals) }
    }

    /// Narrows the candidates down, and points the program at what is left.
    pub fn select(&self, program: &Program<'a>, candidates: Candidates<'a>) -> Selection<'a> {
        let (rule, unit) = (self.rule, program.unit_by_names());
        let mut selection = Selection { items: candidates.items, ..Selection::default() };
        let is_thorough = rule.query.is_decided_by_text && !self.lacks_arch;
        let effort = if is_thorough { Effort::Thorough } else { Effort::Routine };
        if let Some(reach) = rule.followed_reach() {
            self.add_followed(program, reach, candidates.goals, &mut selection);
            return selection;
        }
        let can_wait = |item: &Item| {
            rule.query.needs_emitted_code && !stands_alone(item) && !unit.is_in_main_file(item)
        };
        if rule.query.needs_emitted_code {
            selection.items.retain(|item| stands_alone(item) || unit.may_hold_device_code(item));
        }
        let waiting: Vec<&Item> =
            selection.items.iter().copied().filter(|item| can_wait(item)).collect();
        let is_library =
            waiting.iter().map(|item| item.text.len()).sum::<usize>() > MAX_PARSED_BYTES;
        let is_switched_off = is_library && waiting.iter().all(|it| has_only_conditional_ptx(it));
        if rule.query.needs_emitted_code && !is_switched_off {
            selection.items.retain(|item| program.may_be_emitted(item));
        }
        if is_switched_off {
            // Its wrappers for other architectures, which its own macros turn off.
            selection.items.retain(|item| !can_wait(item) || unit.is_near_main_file(item));
            program.focus_on(Some(&selection.items), effort);
        } else if is_library {
            selection.stopped_at = self.focus(program, &mut selection.items, effort);
            if selection.items.is_empty() {
                return selection;
            }
            let graph = program.graph(Reach::Emitted);
            let (mut used, mut others): (Vec<_>, Vec<_>) = selection
                .items
                .iter()
                .copied()
                .partition(|item| !can_wait(item) || graph.has_item(item));
            if is_thorough {
                others.retain(|item| !has_only_conditional_ptx(item));
                used.extend(program.maybe_reached(others, Reach::Emitted));
            } else if !self.lacks_arch && selection.stopped_at.is_none() {
                selection.stopped_at = graph.stopped_at.map(|node| node.span());
            }
            selection.items = used;
        } else {
            selection
                .items
                .retain(|item| item.gap().is_some() || self.may_match_somehow(program, item));
            selection.stopped_at = self.focus(program, &mut selection.items, effort);
        }
        let (mut unsure, certain): (Vec<_>, Vec<_>) = selection
            .items
            .iter()
            .copied()
            .filter(|item| item.gap().is_some())
            .partition(|item| can_wait(item));
        if is_thorough
            && rule.query.needs_emitted_code
            && selection.items.iter().any(|item| !stands_alone(item))
        {
            // A caller that did not parse hides its calls.
            unsure.extend(program.named_by_reached(program.items_on_the_way(), Reach::Emitted));
            unsure.retain(|item| item.gap().is_some());
        }
        selection.incomplete = certain;
        if !unsure.is_empty() {
            selection.incomplete.extend(program.named_by_reached(unsure, Reach::Emitted));
        }
        selection
    }

    /// Matches the rule in the selected items. `current` tells where it was if it is abandoned.
    pub fn find_matches(
        &self,
        program: &Program<'a>,
        selection: &Selection<'a>,
        current: &mut Option<&'a Item>,
        matches: &mut Matches<'a>,
    ) {
        for &item in &selection.items {
            stop_if_cancelled();
            *current = Some(item);
            self.rule.find_matches(program, item, self.affected, matches);
        }
    }

    /// Points the program at the goals. In a large unit, a routine search leaves out those deep in
    /// headers if much code leads to them, and returns the place of one that may be used.
    fn focus(
        &self,
        program: &Program<'a>,
        goals: &mut Vec<&'a Item>,
        effort: Effort,
    ) -> Option<Span> {
        let unit = program.unit_by_names();
        program.focus_on(Some(goals), effort);
        let is_worth_more = !self.lacks_arch
            && (self.rule.followed_reach().is_some() || self.rule.query.is_decided_by_text);
        let most = if is_worth_more { MAX_WAYS } else { MAX_ROUTINE_WAYS };
        if effort == Effort::Thorough
            || goals.is_empty()
            || !unit.is_large()
            || !program.has_more_ways_than(most)
        {
            return None;
        }
        let is_deep = |item: &mut &Item| !stands_alone(item) && !unit.is_near_main_file(item);
        let deep: Vec<&Item> = goals.extract_if(.., is_deep).collect();
        // A rule that needs no ways can decide a few, wherever they stand.
        if self.rule.query.ignores_reach && deep.len() <= MAX_ROUTINE_WAYS {
            program.focus_on(Some(goals), Effort::Slight);
            goals.extend(deep);
            return None;
        }
        program.focus_on(Some(goals), effort);
        if program.has_more_ways_than(most) {
            program.focus_on(Some(goals), Effort::Slight);
        }
        if self.lacks_arch {
            return None;
        }
        program.first_named(&deep).map(|item| item.span(&(0..2)))
    }

    /// For `<emitted>` and `<generated>`.
    fn add_followed(
        &self,
        program: &Program<'a>,
        reach: Reach,
        mut goals: Vec<&'a Item>,
        selection: &mut Selection<'a>,
    ) {
        let leads_to = &self.rule.manifest.leads_to;
        // With no goals to start from, or with words that may stand anywhere, any edit may matter.
        let needs_whole_unit = leads_to.is_empty() || !self.rule.manifest.needs_words.is_empty();
        let unit = if needs_whole_unit { program.unit() } else { program.unit_by_names() };
        if let Some(mut items) = self.rule.items_if_all_conditional(unit) {
            if unit.is_large() {
                items.retain(|item| unit.is_near_main_file(item));
            }
            program.focus_on(Some(&items), Effort::Slight);
            selection.items = items;
            return;
        }
        if leads_to.is_empty() {
            program.focus_on(None, Effort::Routine);
        } else {
            goals.retain(|item| reach != Reach::Emitted || program.may_be_emitted(item));
            selection.stopped_at = self.focus(program, &mut goals, Effort::Routine);
        }
        if leads_to.is_empty() || !goals.is_empty() {
            let graph = program.graph(reach);
            selection.items = distinct(selection.items.iter().chain(&graph.items).copied());
            let undecided = program.maybe_reached(goals, reach);
            if let Some(node) = graph.stopped_at {
                let first = undecided.iter().find(|item| !graph.has_item(item));
                selection.stopped_at =
                    Some(first.map_or_else(|| node.span(), |item| item.span(&(0..2))));
            }
        }
        selection.incomplete =
            selection.items.iter().copied().filter(|item| item.gap().is_some()).collect();
    }
}

/// The items that a trigger names by their role in the unit, rather than by their own text.
fn items_by_role<'a>(
    program: &Program<'a>,
    word: &str,
    mut in_question: impl FnMut(&'a Item) -> bool,
) -> Vec<&'a Item> {
    if !word.starts_with('<') {
        return Vec::new();
    }
    if let Some(trigger) = builtin::kernel_trigger(word) {
        let all = trigger
            .within
            .iter()
            .copied()
            .flatten()
            .flat_map(|word| program.unit().items_mentioning(word));
        let among: Vec<&Item> =
            distinct(all.filter(|item| !item.has(Qualifier::Global) || in_question(item)));
        return program
            .remember_items(trigger.name, &among, || (trigger.choose)(program, &among))
            .to_vec();
    }
    match builtin::unit_trigger(word) {
        Some(trigger) => {
            program.remember_items(trigger.name, &[], || (trigger.find)(program)).to_vec()
        }
        None if word == "<main file>" => program.unit().main_items().collect(),
        None => Vec::new(),
    }
}

impl Rule {
    fn triggers(&self) -> impl Iterator<Item = &str> {
        self.manifest.triggers.get_ref().iter().map(String::as_str)
    }

    fn followed_reach(&self) -> Option<Reach> {
        let has = |word| self.triggers().any(|own| own == word);
        if has("<generated>") {
            Some(Reach::Generated)
        } else {
            has("<emitted>").then_some(Reach::Emitted)
        }
    }

    pub fn has_needed_words(&self, unit: &Unit) -> bool {
        let needed = &self.manifest.needs_words;
        needed.is_empty()
            || needed.iter().any(|word| match builtin::trigger(word) {
                Some(_) => !in_unit(unit, word).is_empty(),
                None => unit.mentions(word),
            })
    }

    /// The items with a needed word, if it stands only in branches of `#if` that may be off.
    fn items_if_all_conditional<'a>(&self, unit: &'a Unit) -> Option<Vec<&'a Item>> {
        let mut items = Vec::new();
        for word in &self.manifest.needs_words {
            for item in in_unit(unit, word) {
                let mut places = item.text.match_indices(word).map(|(at, _)| at as u32).peekable();
                if places.peek().is_none() || !places.all(|at| item.is_doubtful(at)) {
                    return None;
                }
                items.push(item);
            }
        }
        (!items.is_empty()).then(|| distinct(items))
    }

    /// Every item that its triggers name, whatever the target. All code is followed.
    pub fn candidates<'a>(&self, program: &Program<'a>) -> Vec<&'a Item> {
        program.focus_on(None, Effort::Routine);
        if !self.has_needed_words(program.unit()) {
            return Vec::new();
        }
        let named = self.triggers().flat_map(|word| {
            [in_unit(program.unit(), word), items_by_role(program, word, |_| true)].concat()
        });
        let followed = self.followed_reach().map(|reach| program.graph(reach).items.clone());
        distinct(named.chain(followed.unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_sets_of_searches_share_a_key() {
        let key = |set: usize| {
            let ids = (0..12).filter(|id| set & (1 << id) != 0);
            key_of(Vec::from_iter(ids.map(|id| (id / 2, id % 2 == 1))))
        };
        assert_eq!((0..4096).map(key).collect::<FxHashSet<u64>>().len(), 4096);
    }
}
