//! Reads each file once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::lock;
use crate::syntax::{SourceFile, limits};
use crate::text::{Encoding, Source, decode};

#[derive(Clone, PartialEq)]
enum Origin {
    Overlay,
    Disk(Stamp),
}

#[derive(Clone)]
struct Entry {
    file: Result<Arc<SourceFile>, String>,
    origin: Origin,
    /// The last version that was checked. While it lives, the trees of unchanged declarations are reused.
    previous: Option<Arc<SourceFile>>,
}

impl Entry {
    fn is_current(&self, path: &Path) -> bool {
        self.origin == Origin::Overlay || self.origin == on_disk(path)
    }
}

/// How much text is read between two sweeps for headers that no longer need their trees.
const SWEEP_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Files {
    /// By the bytes of the path, which hash many times faster than its parts.
    entries: Mutex<FxHashMap<OsString, Entry>>,
    unswept_bytes: AtomicUsize,
}

impl Clone for Files {
    fn clone(&self) -> Self {
        Self { entries: Mutex::new(lock(&self.entries).clone()), ..Self::default() }
    }
}

impl Files {
    pub fn get(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        if let Some(entry) = lock(&self.entries).get(path.as_os_str()) {
            return entry.file.clone();
        }
        let origin = on_disk(path);
        let file = read_text(path).map(|(text, encoding)| SourceFile::new(Source::new(path, text, encoding)));
        self.unswept_bytes.fetch_add(file.as_ref().map_or(0, |it| it.source.text.len()), Ordering::Relaxed);
        lock(&self.entries).entry(path.into()).or_insert(Entry { file, origin, previous: None }).file.clone()
    }

    /// Keeps trees only for open buffers, and for the headers that files of late have included.
    pub fn release_after_check(&self, checked: &Path) {
        let saved = |entry: &Entry| entry.file.clone().ok().filter(|_| entry.origin != Origin::Overlay);
        let file = lock(&self.entries).get(checked.as_os_str()).and_then(saved);
        file.iter().for_each(|file| file.release());
        let restart = |bytes| (bytes >= SWEEP_BYTES).then_some(0);
        if self.unswept_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, restart).is_ok() {
            let files: Vec<Arc<SourceFile>> = lock(&self.entries).values().filter_map(saved).collect();
            files.iter().for_each(|file| file.release_if_idle());
        }
    }

    pub fn is_open(&self, path: &Path) -> bool {
        lock(&self.entries).get(path.as_os_str()).is_some_and(|entry| entry.origin == Origin::Overlay)
    }

    pub fn overlay(&self, source: Arc<Source>) {
        let mut files = lock(&self.entries);
        let previous = files
            .remove(source.path.as_os_str())
            .and_then(|old| old.file.ok().filter(|it| it.is_expanded()).or(old.previous));
        let file = check_size(source.text.len() as u64, limits::FILE_BYTES)
            .map(|()| SourceFile::after(previous.as_ref(), Arc::clone(&source)));
        files.insert(source.path.clone().into(), Entry { file, origin: Origin::Overlay, previous });
    }

    pub fn forget(&self, path: &Path) {
        lock(&self.entries).remove(path.as_os_str());
    }

    pub fn forget_changed(&self) {
        lock(&self.entries).retain(|path, entry| entry.is_current(path.as_ref()));
    }

    pub fn any_changed(&self) -> bool {
        lock(&self.entries).iter().any(|(path, entry)| !entry.is_current(path.as_ref()))
    }

    /// The texts that hide what is on disk.
    pub fn overlays(&self) -> Vec<Arc<Source>> {
        let files = lock(&self.entries);
        let overlays = files.values().filter(|entry| entry.origin == Origin::Overlay);
        overlays.filter_map(|entry| Some(Arc::clone(&entry.file.as_ref().ok()?.source))).collect()
    }
}

/// Differs once a file has changed. `None` for one that is missing.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

fn on_disk(path: &Path) -> Origin {
    Origin::Disk(stamp(path))
}

fn check_size(bytes: u64, limit: u64) -> Result<(), String> {
    if bytes > limit { Err(format!("it is over the limit of {} MiB", limit >> 20)) } else { Ok(()) }
}

pub fn read_text(path: &Path) -> Result<(String, Encoding), String> {
    read_text_up_to(path, limits::FILE_BYTES)
}

pub fn read_text_up_to(path: &Path, limit: u64) -> Result<(String, Encoding), String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    check_size(metadata.len(), limit)?;
    decode(&std::fs::read(path).map_err(|error| error.to_string())?).map_err(|error| error.to_string())
}

/// One spelling for each file, whatever links and `..` lead to it. A file that is not saved yet has one too.
pub fn canonical(path: &Path) -> PathBuf {
    let by_folder = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    dunce::canonicalize(path).ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}
