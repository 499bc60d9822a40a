//! Reads `table.txt`, once some file turns out to have inline PTX.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::PtxNeed;
use super::archs::Archs;
use super::form::{Form, Instruction};
use crate::toolchain::{ArchSet, Release};

pub const TEXT: &str = include_str!("table.txt");

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for (history, forms) in groups() {
        let history = Arc::new(history);
        for form in forms.filter_map(Form::parse) {
            let rows = match form.name {
                Some(name) => table.by_name.entry(name).or_default(),
                None => &mut table.of_any_name,
            };
            rows.push(Row { form, history: Arc::clone(&history) });
        }
    }
    table
});

#[derive(Default)]
pub struct Table {
    by_name: FxHashMap<&'static str, Vec<Row>>,
    of_any_name: Vec<Row>,
}

pub struct Row {
    pub form: Form,
    pub history: Arc<History>,
}

/// The targets that accept a form.
pub struct History {
    /// Each release at which the answer changes, oldest first.
    periods: Vec<(Release, Archs)>,
    pub need: Option<PtxNeed>,
}

impl Table {
    pub fn rows_of<'a>(
        &'static self,
        instruction: &'a Instruction,
    ) -> impl Iterator<Item = &'static Row> + 'a {
        let named = self.by_name.get(instruction.name()).into_iter().flatten();
        named.chain(&self.of_any_name).filter(|row| row.form.fits(instruction))
    }
}

/// Each `accepted` line, with the forms below it.
pub fn groups() -> impl Iterator<Item = (History, impl Iterator<Item = &'static str>)> {
    TEXT.split("\naccepted ").skip(1).map(|group| {
        let mut lines = group.lines().filter(|line| !line.trim().is_empty());
        let history = lines.next().and_then(History::parse);
        (history.expect("the tests read the whole table"), lines)
    })
}

impl History {
    fn parse(line: &str) -> Option<Self> {
        let (mut periods, mut need) = (Vec::new(), None);
        for period in line.trim_end().split("; ") {
            let (first, targets) = period.split_once(": ")?;
            let accepted = match targets {
                "all" => Archs::ALL,
                "none" => Archs::NONE,
                _ => {
                    let set = ArchSet::try_from(targets.to_owned()).ok()?;
                    let accepted = Archs::matching(|arch| set.contains(arch));
                    let has_plain = accepted.iter().any(|arch| arch.suffix.is_none());
                    let own = if has_plain { PtxNeed::NewerArch } else { PtxNeed::SpecificTarget };
                    need = need.max(Some(own));
                    accepted
                }
            };
            periods.push((first.parse().ok()?, accepted));
        }
        Some(Self { periods, need })
    }

    /// A release that was not measured counts as the one before it, or as the oldest.
    pub fn accepted(&self, release: Release) -> Archs {
        let started = self.periods.partition_point(|&(first, _)| first <= release);
        self.periods[started.saturating_sub(1)].1
    }
}
