//! After an edit, a search that found nothing looks only at what the edit may have changed.
//!
//! This only ever shows that there is still nothing. Findings and gaps come from a full search.

use crate::facts::Program;
use crate::rules::{Candidates, Matches, RuleSearch, key_of};
use crate::syntax::budget::stop_if_cancelled;
use crate::syntax::{Expansion, Item, Ripple, Unit};

/// What the searches of one view found nothing in.
pub struct Cleared<'a> {
    unit: &'a Unit,
    /// Stands for the headers and the flags, which must be the same as before the edit.
    context: u64,
    /// Worked out when it is first needed.
    ripple: Option<Option<Ripple<'a>>>,
}

impl<'a> Cleared<'a> {
    pub fn new(program: &Program<'a>) -> Self {
        let unit = program.unit();
        let headers = unit.expansions.iter().rev().skip(1).map(|header| header.id);
        let context = key_of([(key_of(headers), program.mode())]);
        Self { unit, context, ripple: None }
    }

    fn key(&self, search: &RuleSearch) -> u64 {
        key_of([(self.context, search.identity())])
    }

    fn edited_file(&self) -> Option<&'a Expansion> {
        self.unit.main_expansion().filter(|main| main.is_edited())
    }

    /// For a search that found nothing, and went through the unit only by names.
    pub fn note(&self, search: &RuleSearch, Candidates { items, goals }: &Candidates) {
        if let Some(file) = self.edited_file() {
            file.note_cleared(self.key(search), items.iter().chain(goals).map(|item| item.id));
        }
    }

    /// Whether a search found nothing before the last edit, and still finds nothing.
    pub fn still_holds(
        &mut self,
        program: &Program<'a>,
        search: &RuleSearch<'a>,
        candidates: &Candidates<'a>,
    ) -> bool {
        let Some(changed) = self.changed(search, candidates) else { return false };
        let (is_clear, has_read_unit) = program.watch_for_whole_unit(|| {
            let (selection, mut matches) = (search.select(program, changed), Matches::default());
            for &item in &selection.items {
                stop_if_cancelled();
                search.rule.find_matches(program, item, search.affected, &mut matches);
            }
            selection.is_whole() && matches.is_empty()
        });
        is_clear && !has_read_unit
    }

    /// The candidates that the edit reaches, if all the others were cleared before it.
    fn changed(&mut self, search: &RuleSearch, all: &Candidates<'a>) -> Option<Candidates<'a>> {
        let before = self.edited_file()?.cleared_before_edit(self.key(search))?;
        let ripple = self.ripple.get_or_insert_with(|| Ripple::of_last_edit(self.unit)).as_mut()?;
        let mut reached = |items: &[&'a Item]| {
            let (reached, others): (Vec<_>, Vec<_>) =
                items.iter().partition(|&&item| ripple.reaches(item));
            others.iter().all(|item: &&Item| before.contains(&item.id)).then_some(reached)
        };
        Some(Candidates { items: reached(&all.items)?, goals: reached(&all.goals)? })
    }
}
