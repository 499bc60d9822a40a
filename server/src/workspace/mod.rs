//! The files on disk and in the editor, with their settings. The CLI and the server both check through it.

mod baseline;
mod builds;
mod discovery;
mod files;
mod flag_edits;
mod folders;
mod includers;
mod includes;
mod lookups;
mod overrides;
mod policy;
mod release_files;
mod repair;
mod rule_folders;
pub mod schema;
mod settings;
mod targets;
mod upkeep;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
pub use baseline::FILE_NAME as BASELINE_FILE;
pub use builds::spelled as spelled_build;
pub use discovery::{is_code, walk};
pub use flag_edits::{FlagEdit, FlagRequest, Needs};
pub use overrides::Override;
pub use policy::{BaselineChoice, Policy};
use rayon::prelude::*;
pub use repair::{Repair, Rewritten};
pub use rule_folders::read_rule_folders;
use rustc_hash::FxHashMap;
pub use settings::{FILE_NAME as SETTINGS_FILE, Settings, nearest as nearest_settings};
pub use targets::{Built, is_configuration};
pub use upkeep::{BaselineChange, UnusedSuppression};

use crate::check::{self, Report};
use crate::disk::canonical;
use crate::project::System;
use crate::rules::Rules;
use crate::sync::lock;
use crate::syntax::{Gap, GapKind, SourceFile};
pub use crate::text::is_header;
use crate::text::{Encoding, Source, Span};
use crate::toolchain::Target;

/// How the files of one folder are checked.
pub struct Setup {
    settings: Settings,
    /// Those of the `deice.toml` alone.
    own_settings: Settings,
    pub rules: Rules,
    policy: Policy,
    baselines: baseline::Cache,
}

pub struct Workspace {
    /// From the command line or the editor; they win over any `deice.toml`.
    overrides: Settings,
    /// The folders that the user pointed at: a project's root where it has no marker.
    roots: Vec<PathBuf>,
    /// Replaces the built-in rules and the project's.
    only_rules: Option<Rules>,
    files: files::Files,
    folders: Arc<folders::Folders>,
    includes: includes::Includes,
    builds: Arc<builds::Builds>,
    includers: includers::Includers,
    known: Arc<targets::Known>,
    setups: Mutex<FxHashMap<PathBuf, Arc<Setup>>>,
}

impl Workspace {
    pub fn new(overrides: Settings, roots: Vec<PathBuf>) -> Self {
        let roots = roots.iter().map(|root| canonical(root)).collect();
        Self {
            overrides,
            roots,
            only_rules: None,
            files: Default::default(),
            folders: Arc::default(),
            includes: Default::default(),
            builds: Arc::default(),
            includers: Mutex::default(),
            known: Arc::default(),
            setups: Mutex::default(),
        }
    }

    pub fn with_only_rules(self, rules: Rules) -> Self {
        Self { only_rules: Some(rules), ..self }
    }

    /// An editor's text for a file, which hides the one on disk. All paths given to a workspace are `canonical`.
    pub fn open_buffer(&self, path: &Path, text: String) {
        self.files.overlay(Source::new(path, text, Encoding::Utf8));
    }

    pub fn close_buffer(&self, path: &Path) {
        self.files.forget(path);
    }

    /// Whether a file that was read from disk has changed since.
    pub fn is_outdated(&self) -> bool {
        self.files.any_changed() || self.builds.have_changed() || self.folders.have_changed()
    }

    /// The headers that have come, gone or been linked elsewhere since this was last asked.
    pub fn take_moved_headers(&self) -> Vec<lookups::Moved> {
        self.includes.lookups.take_moved()
    }

    /// Like `refresh` when no file has come or gone: it keeps what took a search of the whole project to learn.
    pub fn refresh_texts(&self) {
        if self.builds.have_changed() || self.folders.have_changed() {
            return self.refresh();
        }
        self.files.forget_changed();
        self.includes.forget_resolved();
        lock(&self.setups).clear();
    }

    /// Forgets what has changed on disk, and every setting and search result.
    pub fn refresh(&self) {
        self.files.forget_changed();
        self.folders.clear();
        self.includes.clear();
        self.builds.forget_changed();
        *lock(&self.includers) = Default::default();
        self.known.clear();
        lock(&self.setups).clear();
    }

    /// The setup for the files in a folder. An error is a mistake in the settings or in a user's rule.
    pub fn setup(&self, folder: &Path) -> Result<Arc<Setup>> {
        let file = self.folders.marks(folder).settings;
        let key = file.as_deref().unwrap_or(Path::new(""));
        if let Some(known) = lock(&self.setups).get(key) {
            return Ok(Arc::clone(known));
        }
        let own_settings = file.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
        let settings = self.overrides.clone().over(own_settings.clone());
        let is_build = |path: &&PathBuf| path.is_dir() || (path.exists() && System::of(path).is_some());
        if let Some(missing) = settings.build.iter().find(|path| !is_build(path)) {
            anyhow::bail!(
                "there is no build at {}; name a build folder, or a file such as compile_commands.json, CMakeLists.txt or Makefile",
                missing.display()
            );
        }
        let rules = match &self.only_rules {
            Some(rules) => rules.clone(),
            None => Rules::built_in().with(read_rule_folders(&settings.rule_folders)?)?,
        };
        // A rule under test is held against its examples, whatever the project around them leaves out.
        let policy =
            if self.only_rules.is_some() { Policy::unfiltered() } else { settings.policy.clone().validated(&rules)? };
        let setup = Setup { settings, own_settings, rules, policy, baselines: Default::default() };
        Ok(Arc::clone(lock(&self.setups).entry(key.into()).or_insert(Arc::new(setup))))
    }

    /// Checks one file as a translation unit. A file that cannot be read, or a panic, is a gap.
    fn check_unfiltered(&self, path: &Path) -> Result<Report> {
        let mut report = self.check_for(path, &self.targets(path)?)?;
        self.built(path)?.gaps.iter().for_each(|gap| report.add_gap(gap.clone()));
        Ok(report)
    }

    fn read(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        self.files.get(path, || self.setup_of(path).ok()?.settings.encoding)
    }

    /// A file's text: the editor's, if it is open.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        self.read(path).map(|file| Arc::clone(&file.source))
    }

    /// For other targets than the file's own, and with nothing hidden by levels or a baseline.
    pub fn check_for(&self, path: &Path, targets: &[Target]) -> Result<Report> {
        let setup = self.setup(path.parent().context("a file has a folder")?)?;
        let file = match self.read(path) {
            Ok(file) => file,
            Err(why) => {
                let start = Span::new(&Source::new(path, "", Encoding::Utf8), 0..0);
                return Ok(Report::of_gap(Gap::new(
                    GapKind::Unreadable,
                    start,
                    format!("the file cannot be read: {why}"),
                )));
            }
        };
        let _span = tracing::info_span!("check", file = ?path, targets = targets.len()).entered();
        let checked = catch_unwind(AssertUnwindSafe(|| check::check(&file, targets, &setup.rules, self)));
        self.files.release_after_check(path);
        Ok(checked.unwrap_or_else(|_| Report::of_panic(path)))
    }

    /// Checks files in parallel. A header is checked on its own only if none of the other files includes it.
    pub fn check_all(&self, paths: &[PathBuf]) -> Result<Report> {
        self.check_each(paths, Self::check)
    }

    fn check_each(&self, paths: &[PathBuf], check: fn(&Self, &Path) -> Result<Report>) -> Result<Report> {
        let check = |paths: Vec<&PathBuf>| {
            paths.into_par_iter().map(|path| check(self, path)).try_reduce(Report::default, |a, b| Ok(a.joined(b)))
        };
        let (headers, sources): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_header(path));
        let report = check(sources)?;
        let alone = check(headers.into_iter().filter(|path| !report.files.contains(*path)).collect())?;
        Ok(Report::of_all([report, alone]))
    }

    /// Whether a file is in one of the folders that the user pointed at, or in the project around one.
    pub fn is_in_project(&self, file: &Path) -> bool {
        self.roots.iter().any(|root| file.starts_with(self.folders.marks(root).top.as_deref().unwrap_or(root)))
    }

    /// The nearest folder above a file with a `deice.toml`, else the user's folder or repository that holds it.
    fn project_root(&self, file: &Path) -> PathBuf {
        let folder = file.parent().unwrap_or(file);
        let given =
            || self.roots.iter().filter(|root| folder.starts_with(root)).min_by_key(|root| root.as_os_str().len());
        self.folders.marks(folder).top.as_deref().or_else(|| given().map(PathBuf::as_path)).unwrap_or(folder).to_owned()
    }
}
