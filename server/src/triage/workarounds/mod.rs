//! Ways around a failure. Each is proven by a compile of the whole file.

mod flags;

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
pub use flags::as_words;

use super::copies::Texts;
use super::monitor::in_parallel;
use super::probe::Probe;
use super::resources::{self, Cost, Resources};
use super::runner::Build;
use super::verdict::Verdict;
use crate::check::Finding;
use crate::driver::toolkits::Toolkit;
use crate::rules::fixes::{Change, Fix};
use crate::sync::lock;
use crate::text::{self, Edit};
use crate::toolchain::Release;

const MAX_SOURCE_FIXES: usize = 6;

#[derive(Clone, Debug)]
pub enum Remedy {
    /// Edits to the source, or a change of the flags.
    Fix(Fix),
    Toolkit {
        nvcc: PathBuf,
        release: Release,
        title: String,
    },
}

#[derive(Clone, Debug)]
pub struct Workaround {
    pub remedy: Remedy,
    /// What compiled: `Texts` holds the edited files.
    pub build: Build,
    pub texts: Texts,
    pub costs: Vec<Cost>,
}

impl Workaround {
    pub fn title(&self) -> &str {
        match &self.remedy {
            Remedy::Fix(Fix { title, .. }) | Remedy::Toolkit { title, .. } => title,
        }
    }
}

/// One flag or toolkit that was tried.
#[derive(Clone, Debug)]
pub struct Trial {
    /// Such as `-Xptxas -O1`, `without -G` or `CUDA 12.4.131`.
    pub change: String,
    pub verdict: Verdict,
}

/// Source fixes, then flags from the mildest, then toolkits.
#[derive(Default)]
pub struct Found {
    pub workarounds: Vec<Workaround>,
    pub trials: Vec<Trial>,
}

pub struct Finder<'a> {
    pub probe: &'a Probe<'a>,
    pub kernel: Option<&'a str>,
    /// The failures that lie behind the first.
    pub behind: &'a [Probe<'a>],
    pub before: Resources,
}

type Task<'a> = Box<dyn Fn(&mut Found) -> Result<()> + Sync + 'a>;

impl Finder<'_> {
    /// What was proven before an error or a cancel is in `found` too.
    pub fn find(
        &self,
        findings: &[&Finding],
        toolkits: &[Toolkit],
        found: &mut Found,
    ) -> Result<()> {
        let own = self.probe.runner.build.release;
        let archs = self.probe.failure.arch;
        let usable = toolkits.iter().filter(|toolkit| {
            toolkit.release != own && archs.is_none_or(|arch| arch.is_supported_by(toolkit.release))
        });
        let (mut older, newer): (Vec<&Toolkit>, Vec<&Toolkit>) =
            usable.partition(|toolkit| toolkit.release < own);
        older.reverse();
        let tasks: [Task; 4] = [
            Box::new(|found| self.source_fixes(findings, found)),
            Box::new(|found| self.flags(findings, found)),
            Box::new(|found| self.nearest_toolkit(&newer, found)),
            Box::new(|found| self.nearest_toolkit(&older, found)),
        ];
        let tasks = tasks.map(|task| (task, Mutex::<Found>::default()));
        let ended = in_parallel(self.probe.jobs(), &tasks, |(task, part)| task(&mut lock(part)));
        for (_, part) in &tasks {
            found.workarounds.append(&mut lock(part).workarounds);
            found.trials.append(&mut lock(part).trials);
        }
        ended.map(drop)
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

    fn proven(&self, remedy: Remedy, build: Build, texts: Texts, verdict: &Verdict) -> Workaround {
        let costs =
            resources::costs(self.kernel, &self.before, &resources::reported(&verdict.messages));
        Workaround { remedy, build, texts, costs }
    }

    /// Each fix alone; if none is enough, the first of each finding together.
    fn source_fixes(&self, findings: &[&Finding], found: &mut Found) -> Result<()> {
        let source_fixes_of = |finding: &&Finding| {
            finding.fixes.iter().filter(|fix| !fix.edits().is_empty()).cloned().collect::<Vec<_>>()
        };
        for fix in findings.iter().flat_map(source_fixes_of).take(MAX_SOURCE_FIXES) {
            self.try_source_fix(fix, found)?;
        }
        let mut firsts: Vec<Fix> = Vec::new();
        for fix in findings.iter().filter_map(|finding| source_fixes_of(finding).into_iter().next())
        {
            if !firsts
                .iter()
                .flat_map(Fix::edits)
                .any(|made| fix.edits().iter().any(|edit| edit.conflicts_with(made)))
            {
                firsts.push(fix);
            }
        }
        if firsts.len() < 2 || !found.workarounds.is_empty() {
            return Ok(());
        }
        let joined = |mut parts: Vec<&str>| {
            parts.dedup();
            parts.join("; ")
        };
        let title = format!(
            "Make {} fixes: {}",
            firsts.len(),
            joined(firsts.iter().map(|fix| fix.title.as_str()).collect())
        );
        let caveat = Some(joined(firsts.iter().filter_map(|fix| fix.caveat.as_deref()).collect()))
            .filter(|caveat| !caveat.is_empty());
        let edits = firsts.iter().flat_map(Fix::edits).cloned().collect();
        self.try_source_fix(
            Fix { title, change: Change::Source { edits, new_names: Vec::new() }, caveat },
            found,
        )
    }

    fn try_source_fix(&self, fix: Fix, found: &mut Found) -> Result<()> {
        let edited = |edit: &Edit| {
            let same_file =
                fix.edits().iter().filter(|other| other.span.path() == edit.span.path());
            (edit.span.path().to_owned(), text::apply(&edit.span.source.text, same_file))
        };
        let (texts, build): (Texts, _) =
            (fix.edits().iter().map(edited).collect(), &self.probe.runner.build);
        let verdict = self.prove(&texts, build)?;
        if verdict.compiles() {
            found.workarounds.push(self.proven(Remedy::Fix(fix), build.clone(), texts, &verdict));
        }
        Ok(())
    }

    /// Bisects toolkits, which are in order of distance from the user's, for the nearest without
    /// the failure.
    fn nearest_toolkit(&self, toolkits: &[&Toolkit], found: &mut Found) -> Result<()> {
        let own = &self.probe.runner.build;
        let build_with = |toolkit: &Toolkit| Build {
            nvcc: toolkit.nvcc.clone(),
            release: toolkit.release,
            ..own.clone()
        };
        let mut record = |toolkit: &Toolkit, verdict: &Verdict| {
            found.trials.push(Trial {
                change: format!("CUDA {}", toolkit.release),
                verdict: verdict.clone(),
            });
        };
        // Those before `failing` are taken to fail, and those from `clear` on not to.
        let (mut failing, mut clear) = (0, toolkits.len());
        while failing < clear {
            // Most bugs are old or unfixed, which the farthest toolkit shows at once.
            let index = if clear == toolkits.len() { clear - 1 } else { (failing + clear) / 2 };
            let build = build_with(toolkits[index]);
            let verdict = match self.probe.screen(&build)? {
                Some(verdict) => verdict,
                None => self.probe.screen_whole(&build)?,
            };
            if verdict.is_breakdown() {
                failing = index + 1
            } else {
                clear = index
            }
            if !verdict.compiles() {
                record(toolkits[index], &verdict);
            }
        }
        let Some(&nearest) = toolkits.get(clear) else { return Ok(()) };
        let change = format!("CUDA {}", nearest.release);
        // It was recorded above if it rejects the file with an ordinary error.
        if found.trials.iter().any(|trial| trial.change == change) {
            return Ok(());
        }
        let build = build_with(nearest);
        let verdict = self.prove(&Texts::new(), &build)?;
        found.trials.push(Trial { change, verdict: verdict.clone() });
        if verdict.compiles() {
            let edge = clear.checked_sub(1).map_or(own.release, |index| toolkits[index].release);
            let bound = if nearest.release > own.release { "last" } else { "first" };
            let [release, edge] = [nearest.release, edge].map(|release| {
                if edge.without_build() == nearest.release.without_build() {
                    release
                } else {
                    release.without_build()
                }
            });
            let title = format!(
                "Use CUDA {release}: of the installed releases, {edge} is the {bound} that fails"
            );
            let remedy =
                Remedy::Toolkit { nvcc: nearest.nvcc.clone(), release: nearest.release, title };
            found.workarounds.push(self.proven(remedy, build, Texts::new(), &verdict));
        }
        Ok(())
    }
}
