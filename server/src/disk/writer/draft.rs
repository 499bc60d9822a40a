//! A file's new content, in a temporary file that looks like the old one.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// The temporary file goes when this is dropped.
pub struct Draft {
    path: TempPath,
    /// Whether nothing is lost if it takes the original's place: no owner, attribute or hard link.
    pub can_replace_original: bool,
}

impl Draft {
    pub fn beside(original: &Path, bytes: &[u8]) -> Result<Self> {
        let old = if original.exists() { Some(open_writable(original)?) } else { None };
        let folder = original
            .parent()
            .filter(|folder| folder.is_dir())
            .context("its folder does not exist; create that first")?;
        // Created like any new file, so that it gets the user's default permissions.
        let created = tempfile::Builder::new()
            .prefix(".deice")
            .make_in(folder, |path| File::create_new(path));
        let (mut file, path) =
            created.context("its folder takes no new file; make that writable")?.into_parts();
        // Permissions are copied first, since the content may be private.
        let has_attributes = old.is_some_and(|old| copy_attributes(&old, &file).is_ok());
        file.write_all(bytes)
            .and_then(|()| file.sync_all())
            .context("there may be no room for it; free some space")?;
        Ok(Self { path, can_replace_original: has_attributes && !has_hard_links(original) })
    }

    /// Fails if a file has appeared at `path` in the meantime.
    pub fn create(self, path: &Path) -> io::Result<()> {
        self.path.persist_noclobber(path).map_err(|error| error.error)
    }

    /// Replaces the file atomically. Where the system can swap two names, this returns the old file
    /// under a temporary name.
    pub fn replace(self, path: &Path) -> io::Result<Option<TempPath>> {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, &*self.path, CWD, path, RenameFlags::EXCHANGE).is_ok() {
                return Ok(Some(self.path));
            }
        }
        self.path.persist(path).map(|()| None).map_err(|error| error.error)
    }
}

/// A rename needs only the folder's permission, so the file's own is checked here. The read-only
/// bit is tested too, because root can open any file.
fn open_writable(path: &Path) -> Result<File> {
    ensure!(!path.metadata()?.permissions().readonly(), "it is read-only; make it writable");
    File::options()
        .read(true)
        .write(true)
        .open(path)
        .context("it is read-only for this user; make it writable")
}

#[cfg(unix)]
fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let metadata = old.metadata()?;
    new.set_permissions(metadata.permissions())?;
    fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    // Extended attributes include ACLs, and the new file may have inherited one that the old lacks.
    // A file system without them fails to list them, so that error is ignored.
    let names = [old, new].into_iter().flat_map(|file| file.list_xattr().into_iter().flatten());
    for name in names.collect::<Vec<_>>() {
        match old.get_xattr(&name)? {
            value if value == new.get_xattr(&name)? => {}
            Some(value) => new.set_xattr(&name, &value)?,
            None => new.remove_xattr(&name)?,
        }
    }
    // A change of owner clears the set-ID bits.
    new.set_permissions(metadata.permissions())
}

/// On Windows the standard library reads neither ACLs nor link counts, so a file is always written
/// in place.
#[cfg(windows)]
fn copy_attributes(_: &File, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether the file may have other names.
pub fn has_hard_links(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1);
    #[cfg(windows)]
    return path.is_file();
}
