//! Which project each folder belongs to. Every file asks several times, so the disk is asked once.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::SETTINGS_FILE;
use crate::sync::lock;

/// The nearest settings file and project root, in a folder or above it.
#[derive(Clone, Default)]
pub struct Marks {
    pub settings: Option<Arc<Path>>,
    /// A folder with a `deice.toml` or a `.git`.
    pub top: Option<Arc<Path>>,
    has_own_settings: bool,
}

#[derive(Default)]
pub struct Folders(Mutex<FxHashMap<OsString, Marks>>);

impl Folders {
    pub fn marks(&self, folder: &Path) -> Marks {
        if let Some(known) = lock(&self.0).get(folder.as_os_str()) {
            return known.clone();
        }
        let mut marks = folder.parent().map(|parent| self.marks(parent)).unwrap_or_default();
        let settings = folder.join(SETTINGS_FILE);
        marks.has_own_settings = settings.is_file();
        if marks.has_own_settings {
            marks.settings = Some(settings.into());
        }
        if marks.has_own_settings || folder.join(".git").exists() {
            marks.top = Some(folder.into());
        }
        lock(&self.0).entry(folder.into()).or_insert(marks).clone()
    }

    /// Whether a `deice.toml` has come or gone.
    pub fn have_changed(&self) -> bool {
        lock(&self.0).iter().any(|(folder, marks)| {
            Path::new(folder).join(SETTINGS_FILE).is_file() != marks.has_own_settings
        })
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
