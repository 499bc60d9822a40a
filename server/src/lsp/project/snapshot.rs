//! Finds what has changed on disk, with no help from the client.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::lsp::uri::Root;
use crate::lsp::watched;
use crate::workspace::{Stamp, nearest_settings, stamp, walk};

#[derive(Default)]
pub struct Snapshot(FxHashMap<PathBuf, Stamp>);

#[derive(Default)]
pub struct Changes {
    pub added: Vec<PathBuf>,
    pub edited: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
}

impl Changes {
    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.added.iter().chain(&self.edited).chain(&self.removed)
    }
}

impl Snapshot {
    /// Looks at the roots, and at every file that it already knows.
    pub fn update(&mut self, roots: &[Root]) -> Changes {
        for root in roots {
            for path in
                walk(&root.path).filter(|path| watched::kind(path).is_some()).chain(nearest_settings(&root.path))
            {
                self.0.entry(path).or_default();
            }
        }
        let mut changes = Changes::default();
        for (path, known) in &mut self.0 {
            let before = std::mem::replace(known, stamp(path));
            match (before, *known) {
                (None, Some(_)) => changes.added.push(path.clone()),
                (Some(_), None) => changes.removed.push(path.clone()),
                (before, now) if before != now => changes.edited.push(path.clone()),
                _ => {}
            }
        }
        changes
    }

    /// Follows a file that no walk finds, such as a generated header. It was read some time after `read_after`.
    pub fn track(&mut self, path: &Path, read_after: SystemTime) {
        // One that was missing at the last look has been there since, so the next look must find a change.
        let changed = (SystemTime::UNIX_EPOCH, 0);
        match self.0.get_mut(path) {
            Some(known) => *known = known.or_else(|| stamp(path).and(Some(changed))),
            None => _ = self.0.insert(path.to_owned(), stamp(path).filter(|(modified, _)| *modified < read_after)),
        }
    }
}
