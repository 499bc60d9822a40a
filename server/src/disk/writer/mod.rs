//! The one way to write a user's files: all of them or none, and never over an edit that the caller
//! has not seen.

mod draft;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use draft::Draft;
use tempfile::TempPath;

use super::canonical;
use crate::signals::Deferral;
use crate::text::Source;

pub struct Update {
    pub path: PathBuf,
    /// What the caller read there. `None` if there was no file.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

impl Update {
    /// A new text for a file, in the encoding that it has.
    pub fn of_text(old: &Source, new: &str) -> Result<Self> {
        let encoded = |text: &str| {
            let why = || {
                format!(
                    "{UNCHANGED}: the encoding of {} cannot hold the edit; save it as UTF-8",
                    old.path.display()
                )
            };
            old.encoding.encode(text).with_context(why)
        };
        Ok(Self { path: old.path.clone(), old: Some(encoded(&old.text)?), new: encoded(new)? })
    }

    /// For a file whose new content does not depend on the old.
    pub fn replacing(path: &Path, new: Vec<u8>) -> Result<Self> {
        let old = content(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path: path.to_owned(), old, new })
    }
}

/// The error when a file no longer holds what the caller read.
#[derive(Debug)]
pub struct Conflict(PathBuf);

impl std::fmt::Display for Conflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} was edited meanwhile; run the command again", self.0.display())
    }
}

impl std::error::Error for Conflict {}

/// Starts `work` again after a `Conflict`. Each attempt must read the files anew.
pub fn retrying<T>(attempts: usize, mut work: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..attempts {
        match work() {
            Err(error) if error.is::<Conflict>() => {}
            outcome => return outcome,
        }
    }
    work()
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_files(&[Update::replacing(path, bytes.to_vec())?])
}

/// Every new content is put beside its file before any file changes, so a full disk or a read-only
/// folder costs nothing.
pub fn write_files(updates: &[Update]) -> Result<()> {
    // Declared first, so that Ctrl-C stays deferred until the temporary files are removed.
    let deferral = Deferral::begin()?;
    let mut prepared = Vec::new();
    for update in distinct(updates).context(UNCHANGED)? {
        prepared.push(Replacement::prepare(update).context(UNCHANGED)?);
        ensure!(!deferral.is_interrupted(), "interrupted; {UNCHANGED}");
    }
    let outcome = prepared.iter_mut().try_for_each(Replacement::commit);
    let Err(error) = outcome.and_then(|()| prepared.iter().try_for_each(Replacement::verify))
    else {
        return Ok(());
    };
    let mut stuck = Vec::new();
    for replacement in prepared.into_iter().rev() {
        let path = replacement.path.clone();
        if let Err(why) = replacement.undo() {
            stuck.push(format!("{} ({why:#})", path.display()));
        }
    }
    ensure!(
        stuck.is_empty(),
        "{error:#}. These could not be put back as they were: {}",
        stuck.join(", ")
    );
    Err(error.context(UNCHANGED))
}

const UNCHANGED: &str = "nothing was changed";

/// One update for each file, however many hard links lead to it.
fn distinct(updates: &[Update]) -> Result<Vec<&Update>> {
    let (mut all, mut linked): (Vec<&Update>, Vec<&Update>) = (Vec::new(), Vec::new());
    for update in updates {
        if draft::has_hard_links(&update.path) {
            if let Some(twin) = linked.iter().find(|other| is_same_file(&other.path, &update.path))
            {
                let first = twin.path.display();
                let second = update.path.display();
                ensure!(
                    twin.new == update.new,
                    "{first} and {second} are one file, and need different edits; name only one"
                );
                continue;
            }
            linked.push(update);
        }
        all.push(update);
    }
    Ok(all)
}

/// Whether two paths lead to one regular file, through links of either kind.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens them, which would wait on a FIFO.
    a == b || (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}

struct Replacement<'a> {
    update: &'a Update,
    /// The path with symbolic links resolved, so that the links themselves stay.
    path: PathBuf,
    draft: Option<Draft>,
    /// The old file itself, where the system can swap two names.
    displaced: Option<TempPath>,
    is_committed: bool,
}

impl<'a> Replacement<'a> {
    fn prepare(update: &'a Update) -> Result<Self> {
        let failed = || format!("cannot write {}", update.path.display());
        let path = link_target(&update.path).with_context(failed)?;
        let mut replacement =
            Self { update, path, draft: None, displaced: None, is_committed: false };
        replacement.expect(&replacement.path, update.old.as_deref())?;
        replacement.draft =
            Some(Draft::beside(&replacement.path, &update.new).with_context(failed)?);
        Ok(replacement)
    }

    fn expect(&self, place: &Path, expected: Option<&[u8]>) -> Result<()> {
        let found =
            content(place).with_context(|| format!("cannot write {}", self.path.display()))?;
        ensure!(found.as_deref() == expected, Conflict(self.path.clone()));
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let Some(draft) = self.draft.take() else { return Ok(()) };
        let Update { old, new, .. } = self.update;
        let _lock = lock_file(&self.path);
        self.expect(&self.path, old.as_deref())?;
        let mut in_place = |old: &[u8]| {
            let outcome = overwrite(&self.path, new);
            if outcome.is_err() {
                // If the old content cannot be put back now, `undo` has to deal with the file.
                self.is_committed = overwrite(&self.path, old).is_err();
            }
            outcome
        };
        let outcome = match old {
            None => draft.create(&self.path),
            Some(old) if draft.can_replace_original => match draft.replace(&self.path) {
                // The file is a mount point, as with a container's single-file volume.
                Err(error) if error.kind() == ErrorKind::ResourceBusy => in_place(old),
                replaced => replaced.map(|displaced| self.displaced = displaced),
            },
            Some(old) => {
                // Writing the draft showed that there is room. Dropping it frees that room.
                drop(draft);
                in_place(old)
            }
        };
        match outcome {
            Ok(()) => self.is_committed = true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!(Conflict(self.path.clone()))
            }
            Err(error) => {
                return Err(error).with_context(|| format!("cannot write {}", self.path.display()));
            }
        }
        Ok(())
    }

    /// An editor ignores our lock, so it may have saved into the old file just before or after the
    /// swap.
    fn verify(&self) -> Result<()> {
        match &self.displaced {
            Some(displaced) => self.expect(displaced, self.update.old.as_deref()),
            None => Ok(()),
        }
    }

    fn undo(self) -> Result<()> {
        if !self.is_committed {
            return Ok(());
        }
        let _lock = lock_file(&self.path);
        ensure!(
            content(&self.path)?.as_ref() == Some(&self.update.new),
            "it no longer holds what deice wrote"
        );
        match (self.displaced, &self.update.old) {
            (Some(displaced), _) => displaced.persist(&self.path)?,
            (None, Some(old)) => overwrite(&self.path, old)?,
            (None, None) => fs::remove_file(&self.path)?,
        }
        Ok(())
    }
}

/// `None` if there is no file.
fn content(path: &Path) -> Result<Option<Vec<u8>>> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(Some(fs::read(path)?)),
        Ok(_) => bail!("it is a folder, a FIFO or a device; name a regular file"),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Unlike `canonical`, it also follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = canonical(&std::path::absolute(path)?);
    for _ in 0..MAX_LINKS {
        match (path.read_link(), path.parent()) {
            (Ok(target), Some(folder)) => path = canonical(&folder.join(target)),
            _ => return Ok(path),
        }
    }
    Err(anyhow!("its links lead in a circle"))
}

/// Keeps the file itself, and so its owner and all its names.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Not truncated first, which would give up the room that the old content has.
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Until it is dropped, this keeps another deice from writing between our last read of a file and
/// its replacement. The wait is bounded, since the lock may be held by a `flock` command that
/// started us. On Windows a lock would block our own reads, so none is taken.
fn lock_file(path: &Path) -> Option<File> {
    const PAUSE: std::time::Duration = std::time::Duration::from_millis(5);
    const MAX_PAUSES: usize = 400;
    if cfg!(windows) || !path.is_file() {
        return None;
    }
    for _ in 0..MAX_PAUSES {
        // The file is opened again each time, since the lock's holder replaces it.
        let file = File::open(path).ok()?;
        match file.try_lock() {
            Ok(()) => return Some(file),
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            Err(fs::TryLockError::Error(_)) => break,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(path: &Path, old: Option<&str>, new: &str) -> Update {
        Update { path: path.to_owned(), old: old.map(Vec::from), new: new.into() }
    }

    #[test]
    fn a_save_between_the_draft_and_the_commit_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.cu");
        for old in [None, Some("old")] {
            if let Some(old) = old {
                fs::write(&path, old).unwrap();
            }
            let update = update(&path, old, "fixed");
            let mut replacement = Replacement::prepare(&update).unwrap();
            fs::write(&path, "saved").unwrap();
            assert!(replacement.commit().unwrap_err().is::<Conflict>());
            replacement.undo().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "saved");
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_save_through_a_handle_from_before_the_swap_is_brought_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.cu");
        fs::write(&path, "old").unwrap();
        let mut editor = File::options().append(true).open(&path).unwrap();
        let update = update(&path, Some("old"), "fixed");
        let mut replacement = Replacement::prepare(&update).unwrap();
        replacement.commit().unwrap();
        editor.write_all(b", saved").unwrap();
        assert!(replacement.verify().unwrap_err().is::<Conflict>());
        replacement.undo().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old, saved");
    }

    #[test]
    fn a_late_conflict_undoes_the_files_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, linked, new] = ["plain", "linked", "new"].map(|name| folder.path().join(name));
        fs::write(&plain, "old").and_then(|()| fs::write(&linked, "old")).unwrap();
        fs::hard_link(&linked, folder.path().join("twin")).unwrap();
        // The last finds the file that the one before it has made.
        let updates = [
            update(&plain, Some("old"), "longer"),
            update(&linked, Some("old"), "longer"),
            update(&new, None, "first"),
            update(&new, None, "second"),
        ];
        assert!(write_files(&updates).unwrap_err().is::<Conflict>());
        assert_eq!([plain, linked].map(|path| fs::read_to_string(path).unwrap()), ["old", "old"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }
}
