//! The editor's settings, and changes to a project's.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde_json::{Map, Value, from_value, json};

use crate::disk::canonical;
use crate::toolchain::Sourced;
use crate::workspace::{Settings, Workspace, nearest_settings};

pub const SECTION: &str = "deice";

/// A key of the latest configuration replaces that of `initializationOptions`, even with an empty
/// value.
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
        let (json, mistake) = (self.merged(), |key: &str| format!("the editor's setting `{key}`"));
        let fallback: Option<String> =
            from_value(json["fallback_cuda"].clone()).with_context(|| mistake("fallback_cuda"))?;
        let fallback = fallback
            .filter(|text| !text.is_empty())
            .map(|text| text.parse().map_err(anyhow::Error::msg));
        let fallback = fallback.transpose().with_context(|| mistake("fallback_cuda"))?;
        // Lua cannot tell an empty table from an empty list.
        let picked = Some(json["configurations"].clone())
            .filter(|value| !value.is_null() && *value != json!([]));
        let picked: Option<BTreeMap<PathBuf, String>> =
            picked.map(from_value).transpose().with_context(|| mistake("configurations"))?;
        Ok(Settings {
            configurations: picked
                .into_iter()
                .flatten()
                .map(|(build, name)| (canonical(&folder.join(build)), name))
                .collect(),
            fallback_cuda: fallback
                .map(|releases| Sourced::new(releases, "the editor's fallback setting")),
            ..Settings::from_json(&json, folder)?
        })
    }

    /// A mistake leaves its option at the careful value, and the others as they are.
    pub fn options(&self) -> (Options, Option<String>) {
        let (settings, mut mistake) = (self.merged(), None);
        let mut flag = |key: &str, default: bool| match &settings[key] {
            Value::Null => default,
            Value::Bool(value) => *value,
            _ => {
                mistake = Some(format!("the editor's setting `{key}` must be true or false"));
                false
            }
        };
        let (check_project, compile_on_save) =
            (flag("check_project", true), flag("compile_on_save", false));
        let trusted = flag("trusted", true);
        let triage_attempts =
            from_value::<Option<NonZeroUsize>>(settings["triage_attempts"].clone());
        if triage_attempts.is_err() {
            mistake = Some("the editor's setting `triage_attempts` must be a number from 1".into());
        }
        let triage_attempts = triage_attempts.ok().flatten().map(usize::from);
        let mut options =
            Options { check_project, compile_on_save, trusted, nvcc: None, triage_attempts };
        match settings["nvcc"]
            .as_str()
            .map(|path| path.strip_prefix("~/").zip(dirs::home_dir()).ok_or(path))
        {
            Some(Ok((rest, home))) => options.nvcc = Some(home.join(rest)),
            Some(Err(path)) if Path::new(path).is_absolute() => options.nvcc = Some(path.into()),
            _ if settings["nvcc"].is_null() || settings["nvcc"] == "" => {}
            // A relative path would name a program inside the project, which may not be trusted.
            _ => mistake = Some("the editor's setting `nvcc` must be an absolute path".into()),
        }
        (options, mistake)
    }

    fn merged(&self) -> Value {
        self.initial.clone().into_iter().chain(self.latest.clone()).collect()
    }
}

/// What only an editor can set: `deice.toml` has no such keys, so a project cannot make a compiler
/// run.
#[derive(Default)]
pub struct Options {
    pub check_project: bool,
    pub compile_on_save: bool,
    /// False in VS Code's Restricted Mode.
    pub trusted: bool,
    pub nvcc: Option<PathBuf>,
    /// How often a triage compiles a file that does not fail.
    pub triage_attempts: Option<usize>,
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
            settings: file
                .parent()
                .and_then(nearest_settings)
                .map(|path| (path.clone(), std::fs::read(path).ok())),
            baseline: workspace
                .baseline_file(file)
                .ok()
                .flatten()
                .map(|path| (path.clone(), modified(&path))),
        }
    }
}
