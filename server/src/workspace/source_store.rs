//! The texts of sources and headers: an editor's where it has them open, and else the disk's.

use std::path::Path;
use std::sync::Arc;

use super::files::Files;
use super::includes::Includes;
use super::setups::Setups;
use super::{links, lookups};
use crate::syntax::SourceFile;
use crate::text::{Encoding, Source};

pub struct SourceStore {
    pub(super) setups: Arc<Setups>,
    pub(super) files: Files,
    pub(super) includes: Includes,
    pub(super) links: links::Cache,
}

impl SourceStore {
    pub(super) fn new(setups: Arc<Setups>) -> Self {
        Self {
            setups,
            files: Files::default(),
            includes: Includes::default(),
            links: links::Cache::default(),
        }
    }

    /// A copy in which edits can be tried.
    pub(super) fn fork(&self) -> Self {
        Self { files: self.files.clone(), ..Self::new(Arc::clone(&self.setups)) }
    }

    /// An editor's text for a file, which hides the one on disk. All paths given to a workspace are
    /// `canonical`.
    pub fn open_buffer(&self, path: &Path, text: String) {
        self.files.overlay(Source::new(path, text, Encoding::Utf8));
    }

    /// For a pause in typing, so that the next edit need not wait for it.
    pub fn tidy_buffer(&self, path: &Path) {
        self.files.drop_earlier_version(path);
    }

    pub fn close_buffer(&self, path: &Path) {
        self.files.forget(path);
    }

    /// The headers that have come, gone or been linked elsewhere since this was last asked.
    pub fn take_moved_headers(&self) -> Vec<lookups::Moved> {
        self.includes.lookups.take_moved()
    }

    pub(super) fn read(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        self.files.get(path, || self.setups.setup_of(path).ok()?.settings.encoding)
    }

    /// A file's text: the editor's, if it is open.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        self.read(path).map(|file| Arc::clone(&file.source))
    }
}
