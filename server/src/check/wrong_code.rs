//! Wrong code that only the PTX shows, where all inlining has been done.

use std::sync::Arc;

use super::blame::shares_line;
use super::finding::Hit;
use super::suppression::Suppressions;
use super::{Answers, Finding, Report};
use crate::facts::Witness;
use crate::rules::{Affected, Rule, Unsettled};
use crate::text::Span;

/// A table of a rule that can be matched in PTX, and that hits a file which may have its construct.
#[derive(Clone)]
pub struct PtxQuestion {
    pub rule: Arc<Rule>,
    /// The index of the table.
    pub affected: usize,
    pub hits: Vec<Hit>,
}

/// An instruction that a rule has matched.
pub struct Site {
    pub rule: String,
    pub pattern: &'static str,
    /// Its line in the user's files, and then those of the calls through which it was inlined.
    pub places: Vec<Span>,
}

impl PtxQuestion {
    fn table(&self) -> &Affected {
        &self.rule.manifest.affected[self.affected]
    }
}

impl Answers {
    pub fn have_sites(&self) -> bool {
        self.ptx().any(|ptx| !ptx.sites.is_empty())
    }

    /// Gives each site a warning, and drops the infos that have none. A warning stays in any case:
    /// the PTX of one release says nothing of another's.
    pub fn settle_wrong_code(&self, report: &mut Report) {
        let mut suppressions = Suppressions::default();
        let questions = std::mem::take(&mut report.ptx_questions);
        for question in &questions {
            for (site, hits) in self.sites_for(question) {
                let name = question.rule.name();
                let is_its = |it: &&mut Finding| {
                    it.rule.name() == name
                        && site.places.iter().any(|place| shares_line(&it.compiled_at, place))
                };
                if let Some(finding) = report.findings.iter_mut().find(is_its) {
                    finding.hits.retain(|hit| hit.unsettled == Unsettled::default());
                    let new: Vec<Hit> =
                        hits.into_iter().filter(|hit| !finding.hits.contains(hit)).collect();
                    finding.hits.extend(new);
                } else if let Some(place) = site.places.last()
                    && !site.places.iter().any(|place| suppressions.cover_in_file(name, place))
                {
                    let statement = format!(
                        "{}, which is compiled wrong after inlining",
                        question.rule.manifest.summary
                    );
                    let inner = site.places.iter().rev().skip(1).map(|span| Witness {
                        span: span.clone(),
                        message: "inlined from here".into(),
                    });
                    report.findings.push(Finding::new(
                        &question.rule,
                        self.unit.path(),
                        place.clone(),
                        statement,
                        inner.collect(),
                        hits,
                    ));
                }
            }
        }
        if self.is_of_every_target && self.compiles.iter().all(|one| one.has_all_ptx) {
            let was_asked =
                |it: &Finding| questions.iter().any(|asked| asked.rule.name() == it.rule.name());
            report.findings.retain(|it| !(it.awaits_compiler() && was_asked(it)));
        }
    }

    /// Each with the hits that are built from its PTX.
    fn sites_for<'a>(
        &'a self,
        question: &'a PtxQuestion,
    ) -> impl Iterator<Item = (&'a Site, Vec<Hit>)> {
        self.ptx().flat_map(move |ptx| {
            let is_from =
                |hit: &&Hit| hit.arch == ptx.arch || !self.ptx().any(|it| it.arch == hit.arch);
            let hits: Vec<Hit> = question.hits.iter().filter(is_from).cloned().collect();
            let is_asked = |site: &&Site| {
                site.rule == question.rule.name() && question.table().uses_name(site.pattern)
            };
            let sites: Vec<&Site> =
                ptx.sites.iter().filter(is_asked).filter(|_| !hits.is_empty()).collect();
            sites.into_iter().map(move |site| (site, hits.clone()))
        })
    }
}
