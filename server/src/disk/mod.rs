//! Reads files. All writing of a user's files goes through `writer`.

mod writer;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use writer::{Update, is_same_file, retrying, write_file, write_files};

use crate::syntax::limits;
use crate::text::{Encoding, decode};

/// A file's modification time and size, for noticing changes. `None` if the file is missing.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

pub fn check_size(bytes: u64, limit: u64) -> Result<(), String> {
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
    decode(&std::fs::read(path).map_err(|error| error.to_string())?)
        .map_err(|error| error.to_string())
}

/// One spelling for each file, whatever links and `..` lead to it. A file that is not saved yet has
/// one too.
pub fn canonical(path: &Path) -> PathBuf {
    let by_folder = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    dunce::canonicalize(path).ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}

/// Whether an include folder belongs to a CUDA toolkit, not to the user.
pub fn is_toolkit_folder(folder: &Path) -> bool {
    folder
        .ancestors()
        .take(2)
        .any(|path| path.join("cuda_runtime.h").is_file() && path.join("crt").is_dir())
}

/// Whether an include folder is the toolkit's or the system's, which any machine has.
pub fn is_system_folder(folder: &Path) -> bool {
    is_toolkit_folder(folder) || folder.starts_with("/usr/include")
}

/// Whether a folder is world-writable. Anyone could have put a program or a build file in one such
/// as `/tmp`.
pub fn is_shared_folder(folder: &Path) -> bool {
    #[cfg(unix)]
    return folder
        .metadata()
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o002 != 0);
    #[cfg(not(unix))]
    return folder.parent().is_none();
}
