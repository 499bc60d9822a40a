//! The oldest release that can build a file. One nvcc compiles all the sources of a build, so what
//! one of them needs holds for the others too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::ProjectModel;
use super::builds::Project;
use crate::check::{self, Report};
use crate::rules::Affected;
use crate::sync::lock;
use crate::toolchain::Release;

/// How many sources of a build are read to date it.
const MAX_SAMPLES: usize = 16;

/// A build dates a file up to this release. A source that needs a later one is likely to be left
/// out for older compilers, perhaps in a way that deice cannot read.
const RECENT: Release = Release::new(11, 8);

/// Whether dating the file's build may rule out one of its findings.
pub(super) fn has_finding_of_old_release(report: &Report) -> bool {
    let is_old = |affected: &Affected| affected.releases.releases().last() < Some(&RECENT);
    report.lacks_release.is_some()
        && report.findings.iter().any(|finding| finding.rule.manifest.affected.iter().any(is_old))
}

impl ProjectModel {
    /// By the file and by its build, whatever release they name.
    pub fn oldest_release(&self, path: &Path) -> Result<Release> {
        Ok(self.oldest_for_file(path).max(self.oldest_for_build(path)?))
    }

    /// A file that several builds compile may meet the oldest compiler of any.
    pub(super) fn oldest_for_build(&self, path: &Path) -> Result<Release> {
        let mut dates = Vec::new();
        for source in self.sources_for(path)? {
            for project in self.projects_of(&source)?.0 {
                let compilations = project.compilations(&source).iter();
                let mut cases: Vec<&[String]> = compilations.map(|it| &it.conditions[..]).collect();
                cases.dedup();
                if cases.is_empty() {
                    cases.push(&[]);
                }
                dates.extend(cases.iter().map(|case| self.oldest_under(&project, case)));
            }
        }
        Ok(dates.into_iter().min().unwrap_or(Release::FIRST).min(RECENT))
    }

    /// A source that may be left out says nothing of the compiler: that is often why it is.
    fn oldest_under(&self, project: &Project, conditions: &[String]) -> Release {
        let sources = project.sources_built_under(conditions);
        let samples = sources.iter().step_by(sources.len().div_ceil(MAX_SAMPLES).max(1));
        let date = |&source: &&PathBuf| {
            let slot = Arc::clone(lock(&self.known.oldest).entry(source.clone()).or_default());
            *slot.get_or_init(|| self.oldest_for_file(source))
        };
        samples.map(date).max().unwrap_or(Release::FIRST)
    }

    /// A file that cannot be read, or that deice fails on, is reported by its own check.
    fn oldest_for_file(&self, path: &Path) -> Release {
        let (Ok(file), Ok(targets)) = (self.sources.read(path), self.targets(path)) else {
            return Release::FIRST;
        };
        let Some(target) = targets.first() else { return Release::FIRST };
        let oldest = AssertUnwindSafe(|| check::oldest_release(&file, target, &*self.sources));
        let oldest = catch_unwind(oldest).unwrap_or(Release::FIRST);
        self.sources.files.release_after_check(path);
        oldest
    }
}
