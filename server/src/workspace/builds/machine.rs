//! The disk as the readers of build files see it. It remembers what they saw, to tell when that has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::build::{Disk, System};
use crate::text::Source;
use crate::workspace::files::read_text_up_to;
use crate::workspace::{Stamp, canonical, is_code, lock, stamp};

/// The database of a large project outgrows any source file.
const MAX_DATABASE_BYTES: u64 = 256 << 20;

type Entries = Vec<(PathBuf, bool)>;

#[derive(Default)]
pub struct Machine {
    /// An editor's texts, which hide those on disk.
    buffers: Vec<Arc<Source>>,
    read: Mutex<FxHashMap<PathBuf, Stamp>>,
    listed: Mutex<FxHashMap<PathBuf, (Stamp, Entries)>>,
    sought: Mutex<FxHashMap<PathBuf, bool>>,
}

/// Without what a build or an editor leaves behind, which would make every listing look changed.
fn entries(folder: &Path) -> Entries {
    let entry = |entry: std::fs::DirEntry| {
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        let is_folder = kind.is_dir() || (kind.is_symlink() && path.is_dir());
        let has_build_extension =
            || path.extension().is_some_and(|it| ["mk", "cmake", "sln", "slnx"].iter().any(|known| it == *known));
        let matters = is_folder
            || is_code(&path)
            || System::of(&path).is_some()
            || has_build_extension()
            || path.ends_with("CMakeCache.txt");
        matters.then_some((path, is_folder))
    };
    let mut entries: Entries = folder.read_dir().into_iter().flatten().flatten().filter_map(entry).collect();
    entries.sort();
    entries
}

impl Machine {
    pub fn with_buffers(buffers: Vec<Arc<Source>>) -> Self {
        Self { buffers, ..Self::default() }
    }

    pub fn has_read(&self, path: &Path) -> bool {
        lock(&self.read).contains_key(path)
    }

    pub fn has_changed(&self) -> bool {
        lock(&self.read).iter().any(|(path, seen)| stamp(path) != *seen)
            || lock(&self.sought).iter().any(|(path, seen)| path.exists() != *seen)
            || lock(&self.listed).iter().any(|(path, (at, seen))| stamp(path) != *at && entries(path) != *seen)
    }
}

impl Disk for Machine {
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, String> {
        if let Some(buffer) = self.buffers.iter().find(|it| it.path == path) {
            return Ok(Some(Arc::clone(buffer)));
        }
        let seen = stamp(path);
        lock(&self.read).entry(path.to_owned()).or_insert(seen);
        if seen.is_none() {
            return Ok(None);
        }
        let limit = if System::of(path) == Some(System::Database) {
            MAX_DATABASE_BYTES
        } else {
            crate::syntax::limits::FILE_BYTES
        };
        read_text_up_to(path, limit).map(|(text, encoding)| Some(Source::new(canonical(path), text, encoding)))
    }

    fn list(&self, folder: &Path) -> Entries {
        lock(&self.listed).entry(folder.to_owned()).or_insert_with(|| (stamp(folder), entries(folder))).1.clone()
    }

    fn exists(&self, path: &Path) -> bool {
        *lock(&self.sought).entry(path.to_owned()).or_insert_with(|| path.exists())
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    fn environment(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|value| !value.is_empty())
    }
}
