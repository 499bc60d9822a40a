//! Paths and wildcards as build files write them.

use std::path::{Component, Path, PathBuf};

use super::{Disk, partial};

/// A wildcard at the top of a disk must end.
const MAX_FOLDERS: usize = 20_000;

/// With `\` as a separator, and without `.` and `..`.
pub fn join(folder: &Path, path: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in folder.join(path.replace('\\', "/")).components() {
        match component {
            Component::ParentDir if joined.pop() => {}
            Component::CurDir => {}
            other => joined.push(other),
        }
    }
    joined
}

/// With `/` on every platform, as CMake and make want it.
pub fn text(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from a folder to a path.
pub fn relative(path: &Path, folder: &Path) -> String {
    let found = folder.ancestors().enumerate().find_map(|(up, base)| Some((up, path.strip_prefix(base).ok()?)));
    found.map_or_else(|| text(path), |(up, rest)| "../".repeat(up) + &text(rest))
}

pub fn is_cuda(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu"))
}

/// The file that a word of a build script names, if it is there.
pub fn existing(folder: &Path, word: &str, disk: &dyn Disk) -> Option<PathBuf> {
    let path = join(folder, partial::known(&partial::assumed(word))?);
    disk.exists(&path).then(|| disk.canonical(&path))
}

/// What matches a pattern with `*`, `?`, `[]` and `**`, in order.
pub fn glob(folder: &Path, pattern: &str, disk: &dyn Disk) -> Vec<PathBuf> {
    let mut found = vec![folder.to_owned()];
    // The project's own folder may have brackets in its name.
    let pattern = join(folder, pattern);
    let pattern = relative(&pattern, folder);
    if Path::new(&pattern).has_root() {
        return Vec::new();
    }
    for part in pattern.split('/') {
        found = match globset::Glob::new(part) {
            _ if part == "**" => found.into_iter().flat_map(|folder| with_subfolders(folder, disk)).collect(),
            Ok(glob) if part.contains(['*', '?', '[']) => {
                // A set needs no regular expression for the usual `*.cu`.
                let matcher = globset::GlobSet::builder().add(glob).build().unwrap_or_default();
                let entries = found.iter().flat_map(|folder| disk.list(folder)).map(|(path, _)| path);
                entries.filter(|path| matcher.is_match(path.file_name().unwrap_or_default())).collect()
            }
            _ => found.iter().map(|folder| join(folder, part)).filter(|path| disk.exists(path)).collect(),
        };
        found.sort();
        found.dedup();
        found.truncate(MAX_FOLDERS);
    }
    found
}

fn with_subfolders(folder: PathBuf, disk: &dyn Disk) -> Vec<PathBuf> {
    let (mut folders, mut next) = (vec![folder], 0);
    while next < folders.len().min(MAX_FOLDERS) {
        let is_visible = |path: &Path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".");
        let inner = disk.list(&folders[next]).into_iter().filter(|(path, is_folder)| *is_folder && is_visible(path));
        folders.extend(inner.map(|(path, _)| path));
        next += 1;
    }
    folders
}
