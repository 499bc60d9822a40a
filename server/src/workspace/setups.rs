//! The settings and rules that hold for each file, and the project that it is in.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::folders::Folders;
use super::{Policy, Settings, baseline, read_rule_folders};
use crate::disk::canonical;
use crate::project::System;
use crate::rules::Rules;
use crate::sync::lock;

/// How the files of one folder are checked.
pub struct Setup {
    pub(super) settings: Settings,
    /// Those of the `deice.toml` alone.
    pub(super) own_settings: Settings,
    pub rules: Rules,
    /// Those that are not `off`.
    pub(super) rules_on: Rules,
    pub(super) policy: Policy,
    pub(super) baselines: baseline::Cache,
}

pub struct Setups {
    /// From the command line or the editor; they win over any `deice.toml`.
    pub(super) overrides: Settings,
    /// The folders that the user pointed at: a project's root where it has no marker.
    pub(super) roots: Vec<PathBuf>,
    /// Replaces the built-in rules and the project's.
    pub(super) only_rules: Option<Rules>,
    pub(super) folders: Folders,
    /// By the path of a `deice.toml`.
    known: Mutex<FxHashMap<PathBuf, Arc<Setup>>>,
}

impl Setups {
    pub(super) fn new(overrides: Settings, roots: &[PathBuf], only_rules: Option<Rules>) -> Self {
        let roots = roots.iter().map(|root| canonical(root)).collect();
        Self { overrides, roots, only_rules, folders: Folders::default(), known: Mutex::default() }
    }

    /// Settings and rules will be read again.
    pub(super) fn forget(&self) {
        lock(&self.known).clear();
    }

    /// The setup for the files in a folder. An error is a mistake in the settings or in a user's
    /// rule.
    pub fn setup(&self, folder: &Path) -> Result<Arc<Setup>> {
        let file = self.folders.marks(folder).settings;
        let key = file.as_deref().unwrap_or(Path::new(""));
        if let Some(known) = lock(&self.known).get(key) {
            return Ok(Arc::clone(known));
        }
        let own_settings = file.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
        let settings = self.overrides.clone().over(own_settings.clone());
        let is_build =
            |path: &&PathBuf| path.is_dir() || (path.exists() && System::of(path).is_some());
        if let Some(missing) = settings.build.iter().find(|path| !is_build(path)) {
            anyhow::bail!(
                "there is no build at {}; name a build folder, or a file such as \
                 compile_commands.json, CMakeLists.txt or Makefile",
                missing.display()
            );
        }
        let rules = match &self.only_rules {
            Some(rules) => rules.clone(),
            None => Rules::built_in().with(read_rule_folders(&settings.rule_folders)?)?,
        };
        // A rule under test is held against its examples, whatever the project around them leaves
        // out.
        let policy = if self.only_rules.is_some() {
            Policy::unfiltered()
        } else {
            settings.policy.clone().validated(&rules)?
        };
        let rules_on = rules.filtered(|rule| !policy.is_off(rule.name()));
        let setup = Setup {
            settings,
            own_settings,
            rules,
            rules_on,
            policy,
            baselines: Default::default(),
        };
        Ok(Arc::clone(lock(&self.known).entry(key.into()).or_insert(Arc::new(setup))))
    }

    pub(super) fn setup_of(&self, file: &Path) -> Result<Arc<Setup>> {
        self.setup(file.parent().context("a file has a folder")?)
    }

    /// Whether a file is in one of the folders that the user pointed at, or in the project around
    /// one.
    pub fn is_in_project(&self, file: &Path) -> bool {
        self.roots
            .iter()
            .any(|root| file.starts_with(self.folders.marks(root).top.as_deref().unwrap_or(root)))
    }

    /// The nearest folder above a file with a `deice.toml`, else the user's folder or repository
    /// that holds it.
    pub(super) fn project_root(&self, file: &Path) -> PathBuf {
        let folder = file.parent().unwrap_or(file);
        let given = || {
            self.roots
                .iter()
                .filter(|root| folder.starts_with(root))
                .min_by_key(|root| root.as_os_str().len())
        };
        self.folders
            .marks(folder)
            .top
            .as_deref()
            .or_else(|| given().map(PathBuf::as_path))
            .unwrap_or(folder)
            .to_owned()
    }
}
