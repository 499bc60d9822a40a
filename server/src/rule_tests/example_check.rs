//! One example, alone in a project of its own, with one rule.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::check::Report;
use crate::disk::canonical;
use crate::rules::evidence::Evidence;
use crate::rules::examples::{self, Example};
use crate::rules::{LoadError, Rule};
use crate::text::Span;
use crate::toolchain::{Cause, Flags, Release, ReleaseSet, Sourced, Target};
use crate::workspace::{Repair, SETTINGS_FILE, Settings, Workspace};

const ORIGIN: &str = "the example";

pub struct ExampleCheck<'a> {
    pub rule: &'a Arc<Rule>,
    pub example: &'a Example<'a>,
    /// The affected releases that accept the example, oldest first.
    pub releases: Vec<Release>,
    pub path: PathBuf,
    flags: Sourced<Arc<Flags>>,
    /// Fixes search a project for other uses of a name, and must not find the other examples.
    _project: TempDir,
}

impl<'a> ExampleCheck<'a> {
    pub fn new(rule: &'a Arc<Rule>, example: &'a Example<'a>, evidence: &Evidence) -> Result<Self> {
        let project = tempfile::tempdir().context("cannot create a scratch folder")?;
        let folder = canonical(project.path());
        for (path, text) in
            rule.example_headers().chain([(example.path, example.text), (SETTINGS_FILE, "")])
        {
            std::fs::write(folder.join(examples::file_name(path)), text)?;
        }
        let flags = Flags::parse(&example.flags, &folder)
            .map_err(|why| rule.folder.error(example.path, 0, why))?;
        let flags = Sourced::new(Arc::new(flags), ORIGIN);

        let targets =
            Target::for_releases(Some(&Sourced::new(rule.releases(), ORIGIN)), Some(flags.clone()));
        let mut releases: Vec<Release> = targets.iter().filter_map(Target::release).collect();
        let record = evidence.current(&rule.specimens(example).0);
        let rejecting = record
            .map(|record| record.builds(|outcome| outcome.cause() == Some(Cause::Rejected)))
            .unwrap_or_default();
        let is_accepting = |release: &Release| {
            !rejecting.iter().any(|other| other.without_build() == release.without_build())
        };
        if releases.iter().any(is_accepting) {
            releases.retain(is_accepting);
        }
        Ok(Self {
            rule,
            example,
            releases,
            path: folder.join(examples::file_name(example.path)),
            flags,
            _project: project,
        })
    }

    pub fn check(&self, releases: &[Release]) -> Result<Report> {
        self.workspace(releases.iter().copied().collect()).check(&self.path)
    }

    pub fn repair(&self, release: Release) -> Result<Repair> {
        self.workspace(ReleaseSet::only(release)).repair(std::slice::from_ref(&self.path), true)
    }

    fn workspace(&self, releases: ReleaseSet) -> Workspace {
        let settings = Settings {
            cuda: Some(Sourced::new(releases, ORIGIN)),
            flags: Some(self.flags.clone()),
            ..Settings::default()
        };
        Workspace::new(settings, Vec::new()).with_only_rules(Arc::clone(self.rule).into())
    }

    /// About the example as a whole: it is placed at the first mark.
    pub fn mistake(&self, message: String) -> LoadError {
        self.mistake_on(self.example.marked_lines.first().copied().unwrap_or(1), message)
    }

    pub fn mistake_on(&self, line: usize, message: String) -> LoadError {
        LoadError { file: self.rule.folder.path_of(self.example.path), line, message }
    }

    /// At a place in the example or in one of its headers.
    pub fn mistake_at(&self, span: &Span, message: String) -> LoadError {
        let name = span.path().file_name().unwrap_or_default().display();
        LoadError {
            file: self.rule.folder.path_of(&format!("{}{name}", examples::FOLDER)),
            line: span.line(),
            message,
        }
    }
}
