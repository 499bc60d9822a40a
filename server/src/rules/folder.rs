//! The files of one rule, built in or read from a user's folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::LoadError;
use crate::text::Lines;

static QUERIES: Dir = include_dir!("$DEICE_QUERIES");

#[derive(Clone)]
pub struct RuleFolder {
    pub name: String,
    /// `None` for a built-in rule.
    pub path: Option<PathBuf>,
    /// By path within the folder, with `/` between its parts.
    pub files: BTreeMap<String, Cow<'static, str>>,
}

impl RuleFolder {
    pub fn built_in() -> impl Iterator<Item = Self> {
        QUERIES.dirs().map(|dir| {
            let name = dir.path().to_string_lossy().into_owned();
            let files = dir.files().chain(dir.dirs().flat_map(Dir::files)).filter_map(|file| {
                let path =
                    file.path().strip_prefix(dir.path()).ok()?.to_string_lossy().replace('\\', "/");
                Some((path, Cow::Borrowed(file.contents_utf8()?)))
            });
            Self { files: files.collect(), name, path: None }
        })
    }

    pub fn file(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|text| &**text)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.path.clone().unwrap_or_else(|| PathBuf::from("queries").join(&self.name)).join(name)
    }

    pub(super) fn required(&self, name: &str) -> Result<&str, LoadError> {
        self.file(name)
            .ok_or_else(|| self.error(name, 0, "this file is missing; every rule needs it"))
    }

    pub fn error(&self, name: &str, offset: usize, message: impl Into<String>) -> LoadError {
        let line = Lines::of(self.file(name).unwrap_or_default()).line_of(offset) + 1;
        LoadError { file: self.path_of(name), line, message: message.into() }
    }
}
