//! Paths as text: from other machines, and for people.

use std::path::{MAIN_SEPARATOR, Path};

/// The last part of a path, which may be from any platform.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// With `/` on every platform, as CMake, make and Git want it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The way from a folder to a path, with `/`. Where there is none, it is the path itself.
pub fn relative_path(path: &Path, folder: &Path) -> String {
    with_slashes(&pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned()))
}
