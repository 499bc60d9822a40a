//! The editor's settings, and changes to a project's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::workspace::{Settings, Workspace, nearest_settings};

pub const SECTION: &str = "deice";

/// A key of the latest configuration replaces that of `initializationOptions`, even with an empty value.
#[derive(Default)]
pub struct EditorSettings {
    initial: Map<String, Value>,
    latest: Map<String, Value>,
}

impl EditorSettings {
    pub fn new(initialization_options: &Value) -> Self {
        Self { initial: section(initialization_options), latest: Map::new() }
    }

    pub fn update(&mut self, configuration: &Value) {
        self.latest = section(configuration);
    }

    /// Relative paths start at `folder`.
    pub fn resolve(&self, folder: &Path) -> Result<Settings> {
        Settings::from_json(&self.merged(), folder)
    }

    pub fn options(&self) -> Result<Options> {
        serde_json::from_value(self.merged()).context("the editor's settings")
    }

    fn merged(&self) -> Value {
        let mut merged: Map<String, Value> = self.initial.clone().into_iter().chain(self.latest.clone()).collect();
        merged.retain(|_, value| !value.is_null());
        merged.into()
    }
}

/// What only an editor can set: `deice.toml` has no such keys.
#[derive(Deserialize)]
#[serde(default)]
pub struct Options {
    pub check_project: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { check_project: true }
    }
}

fn section(settings: &Value) -> Map<String, Value> {
    settings.get(SECTION).unwrap_or(settings).as_object().cloned().unwrap_or_default()
}

/// Differs once the `deice.toml` or the baseline that governs a file is edited, made or removed.
#[derive(Default, PartialEq)]
pub struct SettingsStamp {
    settings: Option<(PathBuf, Option<Vec<u8>>)>,
    baseline: Option<(PathBuf, Option<SystemTime>)>,
}

impl SettingsStamp {
    pub fn of(file: &Path, workspace: &Workspace) -> Self {
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        Self {
            settings: file.parent().and_then(nearest_settings).map(|path| (path.clone(), std::fs::read(path).ok())),
            baseline: workspace.baseline_file(file).ok().flatten().map(|path| (path.clone(), modified(&path))),
        }
    }
}
