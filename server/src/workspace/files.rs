//! Reads each file once.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::disk::{Stamp, check_size, read_text, stamp};
use crate::sync::lock;
use crate::syntax::{SourceFile, limits};
use crate::text::{Charset, Encoding, Source, decode_as};

#[derive(Clone, PartialEq)]
enum Origin {
    Overlay,
    Disk(Stamp),
}

#[derive(Clone)]
struct Entry {
    file: Result<Arc<SourceFile>, String>,
    origin: Origin,
    /// The last version that was checked. While it lives, the trees of unchanged declarations are
    /// reused.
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
    /// Keyed by `OsString`, which hashes many times faster than a `PathBuf`.
    entries: Mutex<FxHashMap<OsString, Entry>>,
    unswept_bytes: AtomicUsize,
}

impl Clone for Files {
    fn clone(&self) -> Self {
        Self { entries: Mutex::new(lock(&self.entries).clone()), ..Self::default() }
    }
}

impl Files {
    /// `charset` gives the encoding that the settings name, if the file turns out not to be
    /// Unicode.
    pub fn get(
        &self,
        path: &Path,
        charset: impl FnOnce() -> Option<Charset>,
    ) -> Result<Arc<SourceFile>, String> {
        if let Some(entry) = lock(&self.entries).get(path.as_os_str()) {
            return entry.file.clone();
        }
        let origin = on_disk(path);
        let file = read_text(path).map(|(text, encoding)| {
            let charset = if encoding == Encoding::Bytes { charset() } else { None };
            SourceFile::new(
                match charset.and_then(|charset| Some((decode_as(charset, &text)?, charset))) {
                    Some((text, charset)) => Source::new(path, text, Encoding::Named(charset)),
                    None => Source::new(path, text, encoding),
                },
            )
        });
        self.unswept_bytes
            .fetch_add(file.as_ref().map_or(0, |file| file.source.text.len()), Ordering::Relaxed);
        lock(&self.entries)
            .entry(path.into())
            .or_insert(Entry { file, origin, previous: None })
            .file
            .clone()
    }

    /// Frees syntax trees, except those of open buffers and of recently included headers.
    pub fn release_after_check(&self, checked: &Path) {
        let saved = |entry: &Entry| match entry.origin {
            Origin::Overlay => None,
            Origin::Disk(_) => entry.file.clone().ok(),
        };
        let file = lock(&self.entries).get(checked.as_os_str()).and_then(saved);
        if let Some(file) = &file {
            file.release();
        }
        let restart = |bytes| (bytes >= SWEEP_BYTES).then_some(0);
        if self.unswept_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, restart).is_ok() {
            let files: Vec<Arc<SourceFile>> =
                lock(&self.entries).values().filter_map(saved).collect();
            for file in &files {
                file.release_if_idle();
            }
        }
    }

    pub fn is_open(&self, path: &Path) -> bool {
        lock(&self.entries)
            .get(path.as_os_str())
            .is_some_and(|entry| entry.origin == Origin::Overlay)
    }

    pub fn overlay(&self, source: Arc<Source>) {
        let mut files = lock(&self.entries);
        let previous = files
            .remove(source.path.as_os_str())
            .and_then(|old| old.file.ok().filter(|file| file.is_expanded()).or(old.previous));
        let file = check_size(source.text.len() as u64, limits::FILE_BYTES)
            .map(|()| SourceFile::after(previous.as_ref(), Arc::clone(&source)));
        files.insert(source.path.clone().into(), Entry { file, origin: Origin::Overlay, previous });
    }

    /// Frees the versions that no check will need, which takes a while.
    pub fn drop_earlier_version(&self, path: &Path) {
        if let Some(entry) = lock(&self.entries).get_mut(path.as_os_str())
            && entry.file.as_ref().is_ok_and(|file| file.is_expanded())
        {
            entry.previous = None;
        }
    }

    pub fn forget(&self, path: &Path) {
        lock(&self.entries).remove(path.as_os_str());
    }

    pub fn forget_changed(&self) {
        // The settings may name another encoding by now.
        let rests_on_settings = |entry: &Entry| {
            entry.origin != Origin::Overlay
                && entry.file.as_ref().is_ok_and(|file| !file.source.encoding.is_unicode())
        };
        lock(&self.entries)
            .retain(|path, entry| entry.is_current(path.as_ref()) && !rests_on_settings(entry));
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

fn on_disk(path: &Path) -> Origin {
    Origin::Disk(stamp(path))
}
