//! The disk as the readers of build files see it. It remembers what they saw, to tell when that has
//! changed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::disk::{Stamp, canonical, is_same_file, read_text_up_to, stamp};
use crate::project::{Disk, Entries, System};
use crate::sync::lock;
use crate::syntax::limits;
use crate::text::{Source, has_extension};
use crate::workspace::is_code;

/// The database of a large project outgrows any source file.
const MAX_DATABASE_BYTES: u64 = 256 << 20;

/// Keyed by `OsString`, which hashes many times faster than a `PathBuf`.
type ByPath<T> = Mutex<FxHashMap<OsString, T>>;

type Text = Result<Arc<Source>, String>;

#[derive(Default)]
pub struct Machine {
    /// An editor's texts, which hide those on disk.
    buffers: Vec<Arc<Source>>,
    /// For an edit, which reads a build many times and must see the same text each time.
    texts: Option<ByPath<Text>>,
    read: ByPath<Stamp>,
    listed: ByPath<(Stamp, Entries)>,
    listed_whole: ByPath<(Stamp, Entries)>,
    sought: ByPath<bool>,
    spelled: ByPath<PathBuf>,
}

fn remembered<T: Clone>(known: &ByPath<T>, path: &Path, look: impl FnOnce() -> T) -> T {
    let mut known = lock(known);
    if let Some(value) = known.get(path.as_os_str()) {
        return value.clone();
    }
    known.entry(path.into()).or_insert(look()).clone()
}

/// Unless `is_whole`, without objects, backups and the like, which would make every listing look
/// changed.
fn entries(folder: &Path, is_whole: bool) -> Entries {
    let entry = |entry: std::fs::DirEntry| {
        let path = entry.path();
        let kind = entry.file_type().ok()?;
        let is_folder = kind.is_dir() || (kind.is_symlink() && path.is_dir());
        let matters = is_whole
            || is_folder
            || is_code(&path)
            || System::of(&path).is_some()
            || has_extension(&path, &["mk", "cmake", "sln", "slnx", "props", "vcxitems"])
            || entry.file_name() == "CMakeCache.txt";
        matters.then_some((path, is_folder))
    };
    let mut entries: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(entry).collect();
    entries.sort_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    entries.into()
}

impl Machine {
    pub fn for_editing(buffers: Vec<Arc<Source>>) -> Self {
        Self { buffers, texts: Some(Mutex::default()), ..Self::default() }
    }

    pub fn has_read(&self, path: &Path) -> bool {
        lock(&self.read).contains_key(path.as_os_str())
    }

    /// Makes a change to a file count, though it is not read.
    pub fn watch(&self, path: &Path) {
        lock(&self.read).entry(path.into()).or_insert_with(|| stamp(path));
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        lock(&self.read).keys().map(PathBuf::from).collect()
    }

    /// A later change to the file counts for `has_changed`.
    pub fn watched_stamp(&self, path: &Path) -> Stamp {
        remembered(&self.read, path, || stamp(path))
    }

    pub fn has_changed(&self) -> bool {
        let is_listed_anew = |listings: &ByPath<(Stamp, Entries)>, is_whole| {
            lock(listings).iter().any(|(path, (at, seen))| {
                stamp(path.as_ref()) != *at && entries(path.as_ref(), is_whole) != *seen
            })
        };
        lock(&self.read).iter().any(|(path, seen)| stamp(path.as_ref()) != *seen)
            || lock(&self.sought).iter().any(|(path, seen)| Path::new(path).exists() != *seen)
            || is_listed_anew(&self.listed, false)
            || is_listed_anew(&self.listed_whole, true)
    }
}

impl Disk for Machine {
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, String> {
        if let Some(buffer) = self.buffers.iter().find(|source| source.path == self.canonical(path))
        {
            return Ok(Some(Arc::clone(buffer)));
        }
        let seen = stamp(path);
        lock(&self.read).entry(path.into()).or_insert(seen);
        if seen.is_none() {
            return Ok(None);
        }
        let limit = if System::of(path) == Some(System::Database) {
            MAX_DATABASE_BYTES
        } else {
            limits::FILE_BYTES
        };
        let real = canonical(path);
        let read = || {
            read_text_up_to(path, limit).map(|(text, encoding)| Source::new(&real, text, encoding))
        };
        let source = match &self.texts {
            Some(texts) => remembered(texts, &real, read)?,
            None => read()?,
        };
        Ok(Some(source))
    }

    fn list(&self, folder: &Path) -> Entries {
        remembered(&self.listed, folder, || (stamp(folder), entries(folder, false))).1
    }

    fn list_all(&self, folder: &Path) -> Entries {
        remembered(&self.listed_whole, folder, || (stamp(folder), entries(folder, true))).1
    }

    fn exists(&self, path: &Path) -> bool {
        remembered(&self.sought, path, || path.exists())
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        remembered(&self.spelled, path, || canonical(path))
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        is_same_file(a, b)
    }

    fn environment(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|value| !value.is_empty())
    }
}
