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
use super::locate::compile_without_libraries;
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

/// So many of the first are tried whatever they cost, until one works.
const LIKELY_WAYS: usize = 5;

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
            // A change at the culprit is likelier than the rest, which a heavy file may not afford.
            if self.has_any(|_| true) || (self.probe.is_heavy && index + 1 == LIKELY_WAYS) {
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

    /// On a heavy file, the whole triage is to stay within a few of its failing compiles. Toolkits
    /// are the user's to turn off.
    fn can_afford(&self, way: Way, attempt: &str) -> bool {
        let Probe { runner, failure, is_heavy, .. } = self.probe;
        let is_blocked = !self.has_any(|_| true);
        let is_likely = BEFORE_THE_LINE[..LIKELY_WAYS].contains(&way);
        if !is_heavy || self.options.is_exhaustive || (is_blocked && is_likely) {
            return true;
        }
        let (chain, whole) = self.probe.estimated_times();
        let is_ptxas = failure.stage() == Some(Stage::Ptxas);
        let allowance = failure.time().mul_f64(if is_ptxas { 3.0 } else { 6.0 });
        let screening = if self.probe.least_library_bytes().is_some() { chain / 3 } else { chain };
        let cost = match way {
            Way::PtxasLevel | Way::Registers if is_ptxas => chain / 4,
            // The first workaround is worth its proof.
            _ if is_blocked => screening,
            _ => screening + whole,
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

    /// See `Probe::screen`. The libraries that the failure does not need are left out.
    fn screen(&self, texts: &Texts, build: &Build) -> Result<Option<Verdict>> {
        let runner = self.probe.runner;
        self.probe.screen(texts, build, |text, compile| match self.probe.least_library_bytes() {
            Some(least) => compile_without_libraries(&runner.copies, text, least, compile),
            None => Ok(None),
        })
    }

    /// Proves only what the screening lets through.
    fn screen_and_prove(&self, texts: &Texts, build: &Build) -> Result<Verdict> {
        // A screening has what the probe has, which may be the user's files without their `#line`.
        let screened = if texts.is_empty() { &self.probe.texts } else { texts };
        match self.screen(screened, build)? {
            // An ordinary error may only come of what the screening leaves out.
            Some(verdict) if verdict.is_breakdown() => Ok(verdict),
            Some(verdict) if !verdict.compiles() && self.probe.is_heavy => Ok(verdict),
            _ => self.prove(texts, build),
        }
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
        let verdict = match way {
            // It is likely to work, and then a screening would be in vain.
            Way::RulesFix if !self.probe.repeats_screening() => self.prove(&texts, build)?,
            _ => self.screen_and_prove(&texts, build)?,
        };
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
