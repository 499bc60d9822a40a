//! Finds what has changed on disk, with no help from the client.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::{Stamp, stamp};
use crate::lsp::uri::Root;
use crate::lsp::watched;
use crate::workspace::{nearest_settings, walk};

#[derive(Default)]
pub struct Snapshot {
    stamps: FxHashMap<PathBuf, Stamp>,
    /// What the last walk found. An edit to a `.gitignore` changes that, and no stamp.
    walked: FxHashSet<PathBuf>,
}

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
        let mut walked = FxHashSet::default();
        for root in roots {
            walked.extend(
                walk(&root.path)
                    .filter(|path| watched::kind(path).is_some())
                    .chain(nearest_settings(&root.path)),
            );
        }
        let walked_before = std::mem::replace(&mut self.walked, walked);
        for path in self.walked.difference(&walked_before) {
            self.stamps.entry(path.clone()).or_default();
        }
        let mut changes = Changes::default();
        for (path, known) in &mut self.stamps {
            let before = std::mem::replace(known, stamp(path));
            let list =
                match (before, *known, walked_before.contains(path), self.walked.contains(path)) {
                    (None, Some(_), ..) | (_, Some(_), false, true) => &mut changes.added,
                    (Some(_), None, ..) | (Some(_), _, true, false) => &mut changes.removed,
                    (before, now, ..) if before != now => &mut changes.edited,
                    _ => continue,
                };
            list.push(path.clone());
        }
        changes
    }

    /// Follows a file that no walk finds, such as a generated header. It was read some time after
    /// `read_after`.
    pub fn track(&mut self, path: &Path, read_after: SystemTime) {
        // One that was missing at the last look has been there since, so the next look must find a
        // change.
        let changed = (SystemTime::UNIX_EPOCH, 0);
        match self.stamps.get_mut(path) {
            Some(known) => *known = known.or_else(|| stamp(path).and(Some(changed))),
            None => {
                let known = stamp(path).filter(|(modified, _)| *modified < read_after);
                self.stamps.insert(path.to_owned(), known);
            }
        }
    }
}
