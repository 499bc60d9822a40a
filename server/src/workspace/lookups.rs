//! Remembers every path that was tried for a header, and what was there. This is how a new or moved
//! header is noticed: a walk does not enter ignored folders, and no file changes when a link is
//! pointed elsewhere.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use crate::disk::canonical;
use crate::sync::lock;

/// A file system's clock is coarse, so a folder that changed this recently may change again and
/// keep its time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Lookups(Mutex<FxHashMap<OsString, Folder>>);

/// A folder's entries are checked again only when the folder itself has changed.
#[derive(Default)]
struct Folder {
    /// `None` while that cannot be told.
    state: Option<State>,
    found: FxHashMap<OsString, Entry>,
}

struct Entry {
    target: Option<PathBuf>,
    /// A link's target may change with no change to the link's own folder. It is found out at the
    /// next look.
    is_link: bool,
}

#[derive(PartialEq)]
enum State {
    Missing,
    Present { real: PathBuf, modified: SystemTime },
}

/// A name that now leads to another file, or to one where there was none.
pub struct Moved {
    pub path: PathBuf,
    pub old_target: Option<PathBuf>,
}

impl Lookups {
    /// The file that a path leads to, if any.
    pub fn follow(&self, path: &Path) -> Option<PathBuf> {
        let target = target_of(path);
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            let mut folders = lock(&self.0);
            let folder = folders.entry(folder.into()).or_default();
            // The first answer stays, since some file's results may still rest on it.
            if !folder.found.contains_key(name) {
                folder.found.insert(name.into(), Entry { target: target.clone(), is_link: false });
                folder.state = None;
            }
        }
        target
    }

    /// The headers that have appeared, gone or moved since the last call.
    pub fn take_moved(&self) -> Vec<Moved> {
        let mut moved = Vec::new();
        for (path, folder) in lock(&self.0).iter_mut() {
            let path = Path::new(path);
            let before = folder.state.take();
            folder.state = state_of(path);
            let is_unchanged = before.is_some() && before == folder.state;
            for (name, known) in &mut folder.found {
                if is_unchanged && !known.is_link {
                    continue;
                }
                let path = path.join(name);
                let old = std::mem::replace(
                    known,
                    Entry { target: target_of(&path), is_link: path.is_symlink() },
                );
                if old.target != known.target {
                    moved.push(Moved { path, old_target: old.target });
                }
            }
        }
        moved
    }
}

fn target_of(path: &Path) -> Option<PathBuf> {
    path.is_file().then(|| canonical(path))
}

fn state_of(folder: &Path) -> Option<State> {
    let Ok(modified) = folder.metadata().and_then(|metadata| metadata.modified()) else {
        return Some(State::Missing);
    };
    let is_recent = modified.elapsed().is_ok_and(|age| age < CLOCK_TICK);
    (!is_recent).then(|| State::Present { real: canonical(folder), modified })
}
