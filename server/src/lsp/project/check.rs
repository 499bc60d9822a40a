//! Decides which of the project's files need a check, and checks them one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use tower_lsp_server::ls_types::MessageType;

use super::pass::Pass;
use super::results::Results;
use super::snapshot::{Changes, Snapshot};
use super::{Listener, News, Plan};
use crate::check::Report;
use crate::disk::{canonical, read_text};
use crate::lsp::compiler::Refutation;
use crate::lsp::convert::Editor;
use crate::lsp::diagnostics::{Presenter, includes};
use crate::lsp::documents::{Documents, has_cuda_extension};
use crate::lsp::features::Features;
use crate::lsp::outbox::{Notice, Outbox};
use crate::lsp::pages::Pages;
use crate::lsp::watched::{self, Kind};
use crate::syntax::{Gap, GapKind};
use crate::text::{Encoding, Source, Span, has_extension, pattern};
use crate::toolchain::Target;
use crate::workspace::{KeptAnswers, Workspace, is_header, walk};

/// A unit's targets, and what could not be read of its builds.
type CacheKey = (Vec<Target>, Vec<Gap>);

pub struct ProjectCheck {
    features: Features,
    outbox: Outbox,
    tell: Listener,
    plan: Plan,
    workspace: Workspace,
    /// `None` until the first look under a plan.
    snapshot: Option<Snapshot>,
    /// The files to check, and how each was built at its last check.
    units: BTreeMap<PathBuf, Option<CacheKey>>,
    /// With whether it is a header: sources come first, since they decide which headers are checked
    /// alone.
    stale: BTreeSet<(bool, PathBuf)>,
    results: Results,
    pages: Pages,
    pass: Option<Pass>,
    has_checked_since_look: bool,
}

impl ProjectCheck {
    pub fn new(features: Features, outbox: Outbox, tell: Listener) -> Self {
        Self {
            features,
            outbox,
            tell,
            plan: Plan::default(),
            workspace: Workspace::new(Default::default(), Vec::new()),
            snapshot: None,
            units: BTreeMap::new(),
            stale: BTreeSet::new(),
            results: Results::default(),
            pages: Pages::default(),
            pass: None,
            has_checked_since_look: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pass.is_some() || !self.stale.is_empty()
    }

    pub fn follow(&mut self, plan: Plan) {
        if plan == self.plan {
            return;
        }
        let roots = plan.roots.iter().map(|root| root.path.clone()).collect();
        let answers = Arc::clone(&self.workspace.answers);
        self.workspace = Workspace { answers, ..Workspace::new(plan.settings.clone(), roots) };
        let (old, old_snapshot) = (std::mem::replace(&mut self.plan, plan), self.snapshot.take());
        if old.settings != self.plan.settings {
            self.outdate_under(Path::new(""));
        } else if let Some(mut snapshot) = old_snapshot
            && !self.plan.roots.is_empty()
        {
            // Another folder was opened or closed; the results for the rest still hold.
            let changes = snapshot.update(&self.plan.roots);
            self.snapshot = Some(snapshot);
            self.take_in(&changes);
        }
        if self.snapshot.is_none() {
            self.snapshot.insert(Snapshot::default()).update(&self.plan.roots);
        }
        self.discover();
        if !self.stale.is_empty() {
            self.pass.get_or_insert_with(|| Pass::new(&self.outbox)).show();
        }
    }

    pub fn look(&mut self) {
        if self.plan.roots.is_empty() {
            return;
        }
        let Some(snapshot) = &mut self.snapshot else { return };
        let mut changes = snapshot.update(&self.plan.roots);
        // Git replaces a file by removing it first, and a check may have come in between.
        if std::mem::take(&mut self.has_checked_since_look) {
            changes.added.extend(changes.edited.extract_if(.., |path| is_header(path)));
        }
        if self.take_in(&changes) {
            self.discover();
            (self.tell)(News::FilesChanged);
        }
    }

    pub fn withdraw(&mut self, unit: &Path, refuted: Vec<Refutation>) {
        self.results.withdraw(unit, refuted);
        self.tell_news();
    }

    pub fn take_answers(&mut self, kept: Option<Arc<KeptAnswers>>) {
        let units = match kept {
            Some(kept) => {
                let unit = kept.answers.unit.path().to_owned();
                self.workspace.answers.keep(kept);
                vec![unit]
            }
            None => self.workspace.answers.clear(),
        };
        for unit in units {
            self.outdate(&unit);
        }
    }

    /// Outdates the units that the changes bear on. Returns whether more than the text of sources
    /// has changed.
    fn take_in(&mut self, changes: &Changes) -> bool {
        let mut is_structural = !changes.added.is_empty() || !changes.removed.is_empty();
        for path in changes.all() {
            self.workspace.sources.close_buffer(path);
            self.outdate_readers_of(path);
            match watched::kind(path) {
                Some(Kind::Settings) => self.outdate_under(path.parent().unwrap_or(path)),
                Some(Kind::Rule) => self.outdate_under(Path::new("")),
                Some(Kind::Build) | None => {}
                // A link that is pointed elsewhere is another unit.
                Some(Kind::Code) if path.is_symlink() => {}
                Some(Kind::Code) => continue,
            }
            is_structural = true;
        }
        let mut added = changes.added.clone();
        for moved in self.workspace.sources.take_moved_headers() {
            is_structural = true;
            match moved.old_target {
                Some(old) => self.outdate_readers_of(&old),
                None => added.push(moved.path),
            }
        }
        self.outdate_includers_of(&added);
        is_structural |= self.workspace.is_outdated();
        if is_structural {
            self.workspace.refresh();
            self.pages = Pages::default();
        }
        is_structural
    }

    fn outdate(&mut self, path: &Path) {
        if self.units.contains_key(path) {
            self.stale.insert((is_header(path), path.to_owned()));
        }
    }

    fn outdate_under(&mut self, folder: &Path) {
        let units = self.units.keys().filter(|unit| unit.starts_with(folder));
        self.stale.extend(units.map(|unit| (is_header(unit), unit.clone())));
    }

    fn outdate_readers_of(&mut self, path: &Path) {
        self.stale
            .extend(self.results.readers_of(path).map(|unit| (is_header(unit), unit.to_owned())));
    }

    /// A new file may be the header that a unit lacked, or a nearer one than it found.
    fn outdate_includers_of(&mut self, added: &[PathBuf]) {
        let names: BTreeSet<&OsStr> = added.iter().filter_map(|path| path.file_name()).collect();
        if names.is_empty() {
            return;
        }
        let is_named = |include: &String| {
            Path::new(include).file_name().is_some_and(|name| names.contains(name))
        };
        let has_header = added.iter().any(|path| !has_extension(path, &["cu"]));
        let may_include_one = |path: &&Path| {
            let Ok((text, encoding)) = read_text(path) else { return false };
            // A macro may stand for any name.
            (has_header && pattern!(r"#[ \t]*include[ \t]+\w").is_match(&text))
                || includes(&Source::new(path, text, encoding)).keys().any(is_named)
        };
        let mut includers: Vec<PathBuf> =
            self.results.files().filter(may_include_one).map(Path::to_owned).collect();
        for (unit, cache_key) in &self.units {
            let flags = cache_key.iter().flat_map(|(targets, _)| targets).filter_map(Target::flags);
            if flags.flat_map(|flags| &flags.pre_includes).any(is_named) {
                includers.push(unit.clone());
            }
        }
        for path in &includers {
            self.outdate_readers_of(path);
        }
    }

    /// Finds the units, and outdates those that are new or whose targets have changed.
    fn discover(&mut self) {
        let mut found = BTreeSet::new();
        for root in &self.plan.roots {
            let paths = match self.workspace.project.discover(std::slice::from_ref(&root.path)) {
                Ok(paths) => paths,
                Err(why) => {
                    // One folder that cannot be read must not cost the rest.
                    let message = format!(
                        "Some files of {} may not be checked: {why:#}",
                        root.path.display()
                    );
                    self.outbox.send(Notice::Log(MessageType::WARNING, message));
                    walk(&root.path)
                        .filter(|path| has_cuda_extension(path))
                        .map(|path| canonical(&path))
                        .collect()
                }
            };
            found.extend(paths.into_iter().filter(|path| !self.workspace.is_excluded(path)));
        }
        let gone: Vec<PathBuf> = self
            .units
            .extract_if(.., |unit, _| !found.contains(unit))
            .map(|(unit, _)| unit)
            .collect();
        for unit in gone {
            self.stale.remove(&(is_header(&unit), unit.clone()));
            for path in self.results.remove(&unit) {
                if is_header(&path) {
                    self.outdate(&path);
                }
            }
        }
        for unit in found {
            let known = self.units.entry(unit.clone()).or_default();
            if known.is_none() || *known != cache_key(&self.workspace, &unit) {
                self.outdate(&unit);
            }
        }
        self.tell_news();
    }

    /// Checks one unit, or ends the pass.
    pub fn step(&mut self) {
        let Some((_, unit)) = self.stale.pop_first() else { return self.end_pass() };
        let is_checked = self.check(&unit);
        let pass = self.pass.get_or_insert_with(|| Pass::new(&self.outbox));
        pass.checked += usize::from(is_checked);
        if is_checked && pass.is_report_due() {
            pass.report(self.stale.len());
            self.tell_news();
        }
    }

    fn end_pass(&mut self) {
        let Some(pass) = self.pass.take() else { return };
        self.tell_news();
        for path in self.results.files() {
            self.workspace.sources.close_buffer(path);
        }
        (self.tell)(News::PassEnded(pass));
    }

    /// Returns false for a header that is checked as a part of a source instead.
    fn check(&mut self, unit: &Path) -> bool {
        let read_before = self.results.remove(unit);
        if is_header(unit) && self.results.includer_of(unit).is_some() {
            return false;
        }
        let started = SystemTime::now();
        self.has_checked_since_look = true;
        let report = self.workspace.check(unit).unwrap_or_else(|why| {
            let start = Span::new(&Source::new(unit, "", Encoding::Utf8), 0..0);
            Report::of_gap(Gap::new(GapKind::Settings, start, format!("{why:#}")))
        });
        self.workspace.sources.close_buffer(unit);
        self.units.insert(unit.to_owned(), cache_key(&self.workspace, unit));
        let overrides = self.workspace.project.overrides_of(unit);
        if !overrides.is_empty() {
            (self.tell)(News::Overrides(overrides));
        }
        let baseline = self.workspace.baseline_file(unit).ok().flatten();
        if let Some(snapshot) = &mut self.snapshot {
            let read = report.include_chains.keys().chain(&baseline).map(PathBuf::as_path);
            for path in read.chain([unit]) {
                snapshot.track(path, started);
            }
        }
        if !is_header(unit) {
            let before: BTreeSet<&Path> = read_before.iter().map(|path| &**path).collect();
            let now: BTreeSet<&Path> = report.include_chains.keys().map(PathBuf::as_path).collect();
            for path in before.symmetric_difference(&now) {
                if is_header(path) {
                    self.outdate(path);
                }
            }
        }
        self.with_results(|results, presenter| {
            results.insert(unit, report, baseline.as_deref(), presenter)
        });
        true
    }

    fn tell_news(&mut self) {
        let news = self.with_results(Results::take_news);
        if !news.is_empty() {
            (self.tell)(News::Summaries(news));
        }
    }

    fn with_results<T>(&mut self, work: impl FnOnce(&mut Results, Presenter) -> T) -> T {
        let editor = Editor {
            features: self.features,
            documents: &Documents::default(),
            roots: &self.plan.roots,
        };
        work(&mut self.results, Presenter { editor, pages: &self.pages })
    }
}

fn cache_key(workspace: &Workspace, unit: &Path) -> Option<CacheKey> {
    Some((workspace.project.targets(unit).ok()?, workspace.project.built(unit).ok()?.gaps.clone()))
}
