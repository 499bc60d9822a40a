//! The disk as it would be after some edits.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::project::{Disk, Entries};
use crate::text::{self, Edit, Source};

pub struct Draft<'a> {
    disk: &'a dyn Disk,
    edits: &'a [Edit],
    read: RefCell<Vec<Arc<Source>>>,
}

impl<'a> Draft<'a> {
    pub fn new(disk: &'a dyn Disk, edits: &'a [Edit]) -> Self {
        Self { disk, edits, read: RefCell::default() }
    }

    pub fn files_read(&self) -> Vec<Arc<Source>> {
        self.read.borrow().clone()
    }
}

impl Disk for Draft<'_> {
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, String> {
        let Some(file) = self.disk.read(path)? else { return Ok(None) };
        if !self.read.borrow().iter().any(|source| source.path == file.path) {
            self.read.borrow_mut().push(Arc::clone(&file));
        }
        let mut own = self
            .edits
            .iter()
            .filter(|edit| self.is_same_file(edit.span.path(), &file.path))
            .peekable();
        Ok(Some(match own.peek().map(|edit| &edit.span.source) {
            Some(old) => Source::new(&file.path, text::apply(&old.text, own), file.encoding),
            None => file,
        }))
    }

    fn list(&self, folder: &Path) -> Entries {
        self.disk.list(folder)
    }

    fn list_all(&self, folder: &Path) -> Entries {
        self.disk.list_all(folder)
    }

    fn exists(&self, path: &Path) -> bool {
        self.disk.exists(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.disk.canonical(path)
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        self.disk.is_same_file(a, b)
    }

    fn environment(&self, name: &str) -> Option<String> {
        self.disk.environment(name)
    }
}
