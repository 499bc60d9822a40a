//! Ways around a failure. Each is proven by a compile of the whole file.

mod at_culprit;
mod flags;
mod of_rules;
mod toolkits;

use std::path::PathBuf;

use anyhow::Result;
pub use flags::as_words;

use super::build::Build;
use super::cache::key;
use super::copies::Texts;
use super::monitor::in_parallel;
use super::options::Options;
use super::probe::Probe;
use super::remedy::{Remedy, Trial, Way, Workaround};
use super::resources;
use super::result::Results;
use super::verdict::Verdict;
use crate::check::Finding;
use crate::driver::toolkits::Toolkit;
use crate::rules::fixes::Fix;
use crate::text::{self, Edit};
use crate::toolchain::Stage;

/// The ways that need no line, in the order in which they are likely to work for little time.
const BEFORE_THE_LINE: [Way; 12] = [
    Way::NamedFlag,
    Way::PtxasLevel,
    Way::RulesFix,
    Way::CiccLevel,
    Way::WithoutDebug,
    Way::Registers,
    Way::FastCompile,
    Way::WithoutLink,
    Way::OlderStandard,
    Way::NewerToolkit,
    Way::OlderToolkit,
    Way::WithoutArch,
];

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub probe: &'a Probe<'a>,
    /// The failures that lie behind the first.
    pub behind: &'a [Probe<'a>],
    /// Those of the rules that predict one of the failures.
    pub findings: &'a [&'a Finding],
    pub toolkits: &'a [Toolkit],
    pub options: &'a Options,
    pub results: &'a Results<'a>,
}

impl Finder<'_> {
    /// Stops at the first workaround, and returns the ways that it did not get to.
    pub fn find_one(&self) -> Result<&'static [Way]> {
        for (index, &way) in BEFORE_THE_LINE.iter().enumerate() {
            self.try_way(way)?;
            if self.has_any(|_| true) {
                return Ok(&BEFORE_THE_LINE[index + 1..]);
            }
        }
        Ok(&[])
    }

    /// Tries the rest, once the culprits and the failures behind the first are known.
    pub fn find_others(&self, untried: &[Way]) -> Result<()> {
        let mut ways = vec![Way::AtCulprit];
        if !self.behind.is_empty() {
            self.prove_again()?;
            ways.push(Way::RulesFix);
        }
        ways.extend(untried.iter().filter(|&&way| way != Way::RulesFix || self.behind.is_empty()));
        // What a heavy file can afford depends on what has been spent.
        let jobs = if self.probe.is_heavy { 1 } else { self.probe.jobs() };
        in_parallel(jobs, &ways, |&way| self.try_way(way))?;
        for last_resort in [Way::BothLevels, Way::WithDebug] {
            if !self.has_any(Way::changes_optimiser) {
                self.try_way(last_resort)?;
            }
        }
        Ok(())
    }

    fn has_any(&self, is_meant: impl Fn(Way) -> bool) -> bool {
        self.results.read(|triage| triage.workarounds.iter().any(|found| is_meant(found.way)))
    }

    fn try_way(&self, way: Way) -> Result<()> {
        match way {
            Way::RulesFix => self.rules_fixes(),
            Way::AtCulprit => self.changes_at_culprit(),
            Way::NewerToolkit | Way::OlderToolkit => self.nearest_toolkit(way),
            Way::BothLevels => self.lower_both(),
            _ => self.flags(way),
        }
    }

    /// Once a heavy file has a workaround, more are sought only while the whole triage stays within
    /// a few of its failing compiles. Toolkits are the user's to turn off.
    fn can_afford(&self, way: Way, attempt: &str) -> bool {
        let Probe { runner, failure, is_heavy, .. } = self.probe;
        if !is_heavy || self.options.is_exhaustive || !self.has_any(|_| true) {
            return true;
        }
        let (chain, whole) = self.probe.estimated_times();
        let is_ptxas = failure.stage() == Some(Stage::Ptxas);
        let allowance = failure.time().mul_f64(if is_ptxas { 3.5 } else { 7.0 });
        let cost = match way {
            Way::PtxasLevel | Way::Registers if is_ptxas => chain / 2,
            _ => chain + whole,
        };
        // A second triage has spent nothing, and is to come to the same result.
        let key = key(("afford", attempt));
        let decided = runner.cache.read(key).map(|bytes| bytes == b"yes");
        let can = decided.unwrap_or(runner.monitor.spent() + cost <= allowance);
        runner.cache.write(key, if can { b"yes" } else { b"no" });
        if !can {
            self.results.update(|triage| triage.untried.insert(way));
        }
        can
    }

    /// Compiles the whole file, and shows of each failure that it is gone.
    fn prove(&self, texts: &Texts, build: &Build) -> Result<Verdict> {
        let mut verdict = self.probe.compile(texts, build)?;
        for probe in self.behind {
            if verdict.compiles() {
                verdict = probe.compile(texts, build)?;
            }
        }
        Ok(verdict)
    }

    /// A failure that lay behind the first may be one that hides from a single compile.
    fn prove_again(&self) -> Result<()> {
        for found in self.results.read(|triage| triage.workarounds.clone()) {
            if !self.prove(&found.texts, &found.build)?.compiles() {
                self.results
                    .update(|triage| triage.workarounds.retain(|it| !it.is_same_as(&found)));
            }
        }
        Ok(())
    }

    fn add(&self, way: Way, remedy: Remedy, build: Build, texts: Texts, verdict: &Verdict) {
        let after = resources::reported(&verdict.messages);
        let found = Workaround { way, remedy, build, texts, after, costs: Vec::new() };
        self.results.update(|triage| {
            if !triage.workarounds.iter().any(|known| known.is_same_as(&found)) {
                let place = triage.workarounds.partition_point(|known| known.way <= way);
                triage.workarounds.insert(place, found);
            }
        });
    }

    fn note_trial(&self, way: Way, change: String, verdict: &Verdict) {
        self.results.update(|triage| {
            let place = triage.trials.partition_point(|known| known.way <= way);
            triage.trials.insert(place, Trial { way, change, verdict: verdict.clone() });
        });
    }

    fn has_tried(&self, change: &str) -> bool {
        self.results.read(|triage| triage.trials.iter().any(|trial| trial.change == change))
    }

    fn try_source_fix(&self, way: Way, fix: Fix) -> Result<bool> {
        let (texts, build) = (edited_texts(&fix), &self.probe.runner.build);
        let verdict = self.prove(&texts, build)?;
        if verdict.compiles() {
            self.add(way, Remedy::Fix(fix), build.clone(), texts, &verdict);
        }
        Ok(verdict.compiles())
    }
}

fn edited_texts(fix: &Fix) -> Texts {
    let edited = |edit: &Edit| -> (PathBuf, String) {
        let same_file = fix.edits().iter().filter(|other| other.span.path() == edit.span.path());
        (edit.span.path().to_owned(), text::apply(&edit.span.source.text, same_file))
    };
    fix.edits().iter().map(edited).collect()
}
