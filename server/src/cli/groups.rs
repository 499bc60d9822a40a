//! Folds the infos and gaps that say the same into one entry each, so that a terminal shows few.

use std::collections::BTreeMap;

use crate::check::{Finding, Report};
use crate::syntax::{Gap, GapKind};

/// Past this many entries for infos and gaps, more of them are folded.
const MAX_ENTRIES: usize = 10;
/// Up to this many infos of one rule on code that was not followed are shown in full.
const MAX_NOT_FOLLOWED: usize = 2;

/// No group is empty.
pub struct Groups<'a> {
    pub findings: Vec<Vec<&'a Finding>>,
    pub gaps: Vec<Vec<Gap>>,
}

impl<'a> Groups<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut this = Self {
            findings: findings(report, Finding::is_only_not_followed, MAX_NOT_FOLLOWED),
            gaps: gaps(report, true),
        };
        if this.doubts() > MAX_ENTRIES {
            this.findings = findings(report, Finding::is_unsettled, 1);
        }
        if this.doubts() > MAX_ENTRIES {
            this.gaps = gaps(report, false);
        }
        this
    }

    fn doubts(&self) -> usize {
        self.findings.iter().filter(|group| group[0].is_unsettled()).count() + self.gaps.len()
    }
}

/// The findings that `may_fold` are joined if their rule has more than `most` of them.
fn findings(report: &Report, may_fold: fn(&Finding) -> bool, most: usize) -> Vec<Vec<&Finding>> {
    let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in report.findings.iter().filter(|finding| may_fold(finding)) {
        by_rule.entry(finding.rule.name()).or_default().push(finding);
    }
    let mut groups = Vec::new();
    for finding in &report.findings {
        match by_rule.get(finding.rule.name()) {
            Some(alike) if may_fold(finding) && alike.len() > most => {
                if std::ptr::eq(alike[0], finding) {
                    groups.push(alike.clone());
                }
            }
            _ => groups.push(vec![finding]),
        }
    }
    groups
}

fn gaps(report: &Report, tells_rules_apart: bool) -> Vec<Vec<Gap>> {
    let mut groups: BTreeMap<(GapKind, Option<String>), Vec<Gap>> = BTreeMap::new();
    for gap in report.gaps() {
        let rule = gap.rule.clone().filter(|_| tells_rules_apart && gap.kind == GapKind::Undecided);
        groups.entry((gap.kind, rule)).or_default().push(gap);
    }
    groups.into_values().collect()
}
