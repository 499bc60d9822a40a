//! The files on disk and in the editor, with their settings. The CLI and the server both check
//! through a `Workspace`, which joins three parts: `Setups` has the settings and rules,
//! `SourceStore` the texts, and `ProjectModel` what the builds say.

mod answers;
mod baseline;
mod builds;
mod dating;
mod discovery;
mod files;
mod flag_edits;
mod folders;
mod includers;
mod includes;
mod links;
mod lookups;
mod overrides;
mod policy;
mod release_files;
mod repair;
mod rule_folders;
pub mod schema;
mod settings;
mod setups;
mod source_store;
mod targets;
mod upkeep;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use answers::{AnswerStore, KeptAnswers};
use anyhow::Result;
pub use baseline::FILE_NAME as BASELINE_FILE;
pub use builds::{Machine, spelled as spelled_build};
pub use discovery::{first_ignored, is_code, walk};
pub use flag_edits::{FlagEdit, FlagRequest, Needs};
pub use overrides::Override;
pub use policy::{BaselineChoice, Policy};
use rayon::prelude::*;
pub use release_files::release_in_files;
pub use repair::{Repair, Rewritten};
pub use rule_folders::read_rule_folders;
pub use settings::{FILE_NAME as SETTINGS_FILE, Settings, nearest as nearest_settings};
pub use setups::Setups;
pub use source_store::SourceStore;
pub use targets::{Built, ProjectModel, is_configuration};
pub use upkeep::{BaselineChange, UnusedSuppression};

use crate::check::{self, Report};
use crate::rules::Rules;
use crate::syntax::{Gap, GapKind};
pub use crate::text::is_header;
use crate::text::{Encoding, Source, Span};
use crate::toolchain::{Release, Target};

pub struct Workspace {
    pub setups: Arc<Setups>,
    pub sources: Arc<SourceStore>,
    pub project: Arc<ProjectModel>,
    /// What the compiler said, where it was asked.
    pub answers: Arc<AnswerStore>,
}

impl Workspace {
    pub fn new(overrides: Settings, roots: Vec<PathBuf>) -> Self {
        Self::of(Setups::new(overrides, &roots, None))
    }

    pub fn with_only_rules(self, rules: Rules) -> Self {
        Self::of(Setups::new(self.setups.overrides.clone(), &self.setups.roots, Some(rules)))
    }

    fn of(setups: Setups) -> Self {
        let setups = Arc::new(setups);
        let sources = Arc::new(SourceStore::new(Arc::clone(&setups)));
        let project = Arc::new(ProjectModel::new(Arc::clone(&setups), Arc::clone(&sources)));
        Self { setups, sources, project, answers: Arc::default() }
    }

    /// Whether a file that was read from disk has changed since.
    pub fn is_outdated(&self) -> bool {
        self.sources.files.any_changed()
            || self.project.builds.have_changed()
            || self.setups.folders.have_changed()
    }

    /// Like `refresh` when no file has come or gone: it keeps what took a search of the whole
    /// project to learn.
    pub fn refresh_texts(&self) {
        if self.project.builds.have_changed() || self.setups.folders.have_changed() {
            return self.refresh();
        }
        self.sources.files.forget_changed();
        self.sources.includes.forget_resolved();
        self.sources.links.clear();
        self.setups.forget();
    }

    /// Forgets what has changed on disk, and every setting and search result.
    pub fn refresh(&self) {
        self.sources.files.forget_changed();
        self.setups.folders.clear();
        self.sources.includes.clear();
        self.sources.links.clear();
        self.project.forget_changed();
        self.setups.forget();
    }

    /// Checks one file as a translation unit, with the rules that are on.
    fn check_unfiltered(&self, path: &Path) -> Result<Report> {
        let rules = &self.setups.setup_of(path)?.rules_on;
        let mut targets = self.project.targets(path)?;
        let mut report = self.check_with(path, &targets, rules);
        // Most files date themselves, so the others of the build are read only when it can help.
        if dating::has_finding_of_old_release(&report) {
            let oldest = self.project.oldest_for_build(path)?;
            if oldest > Release::FIRST {
                for target in &mut targets {
                    target.oldest = Some(oldest);
                }
                report = self.check_with(path, &targets, rules);
            }
        }
        let mut report = self.check_links(path, &targets, rules, report)?;
        self.settle(path, &mut report)?;
        for gap in &self.project.built(path)?.gaps {
            report.add_gap(gap.clone());
        }
        Ok(report)
    }

    /// For other targets than the file's own, and with nothing hidden by levels or a baseline.
    pub fn check_for(&self, path: &Path, targets: &[Target]) -> Result<Report> {
        Ok(self.check_with(path, targets, &self.setups.setup_of(path)?.rules))
    }

    /// A file that cannot be read, or a panic, is a gap.
    fn check_with(&self, path: &Path, targets: &[Target], rules: &Rules) -> Report {
        let file = match self.sources.read(path) {
            Ok(file) => file,
            Err(why) => {
                let start = Span::new(&Source::new(path, "", Encoding::Utf8), 0..0);
                return Report::of_gap(Gap::new(
                    GapKind::Unreadable,
                    start,
                    format!("the file cannot be read: {why}"),
                ));
            }
        };
        let _span = tracing::info_span!("check", file = ?path, targets = targets.len()).entered();
        let checked =
            catch_unwind(AssertUnwindSafe(|| check::check(&file, targets, rules, &*self.sources)));
        self.sources.files.release_after_check(path);
        let mut report = checked.unwrap_or_else(|_| Report::of_panic(path));
        self.withhold_fixes_in_dependencies(&mut report, targets);
        report
    }

    /// Checks files in parallel. A header is checked on its own only if none of the other files
    /// includes it.
    pub fn check_all(&self, paths: &[PathBuf]) -> Result<Report> {
        self.check_each(paths, Self::check)
    }

    fn check_each(
        &self,
        paths: &[PathBuf],
        check: fn(&Self, &Path) -> Result<Report>,
    ) -> Result<Report> {
        let check = |paths: Vec<&PathBuf>| {
            paths
                .into_par_iter()
                .map(|path| check(self, path))
                .try_reduce(Report::default, |a, b| Ok(a.joined(b)))
        };
        let (headers, sources): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_header(path));
        let (parts, sources): (Vec<_>, Vec<_>) =
            sources.into_par_iter().partition(|path| self.project.is_included(path));
        let report = check(sources)?;
        // A part is searched more closely as a main file, but there it lacks what its includer declares.
        let (read, unread): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|path| report.files.contains(*path));
        let mut of_parts = check(read)?;
        of_parts.retain_gaps(|gap| gap.kind == GapKind::Internal);
        let report = Report::of_all([report, of_parts, check(unread)?]);
        let alone =
            check(headers.into_iter().filter(|path| !report.files.contains(*path)).collect())?;
        Ok(Report::of_all([report, alone]))
    }
}
