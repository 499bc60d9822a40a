//! Paths and wildcards as build files write them.

use std::path::{Path, PathBuf};

use super::{Disk, partial};
use crate::text::{has_extension, relative_path};

/// A wildcard at the top of a disk must end.
const MAX_FOLDERS: usize = 20_000;

/// With `\` as a separator, and without `.` and `..`.
pub fn join(folder: &Path, path: &str) -> PathBuf {
    path_clean::clean(folder.join(path.replace('\\', "/")))
}

pub fn is_cuda(name: &str) -> bool {
    has_extension(Path::new(name), &["cu"])
}

/// The file that a word of a build script names, if it is there.
pub fn existing(folder: &Path, word: &str, disk: &dyn Disk) -> Option<PathBuf> {
    let path = join(folder, partial::known(&partial::assumed(word))?);
    disk.exists(&path).then(|| disk.canonical(&path))
}

/// A path from Windows, where case does not count, as it is spelled on this disk.
pub fn with_case_of_disk(path: &Path, disk: &dyn Disk) -> PathBuf {
    let base = path.ancestors().find(|path| disk.exists(path)).unwrap_or(path);
    let mut spelled = base.to_owned();
    for name in path.strip_prefix(base).into_iter().flatten() {
        let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
        let entries = disk.list(&spelled);
        let mut names = entries.iter().filter_map(|(entry, _)| entry.file_name());
        spelled.push(names.find(|other| lower(other) == lower(name)).unwrap_or(name));
    }
    spelled
}

/// What matches a pattern with `*`, `?`, `[]` and `**`, in order.
pub fn glob(folder: &Path, pattern: &str, disk: &dyn Disk) -> Vec<PathBuf> {
    let mut found = vec![folder.to_owned()];
    // The project's own folder may have brackets in its name.
    let pattern = join(folder, pattern);
    let pattern = relative_path(&pattern, folder);
    if Path::new(&pattern).has_root() {
        return Vec::new();
    }
    let is_for_code =
        has_extension(Path::new(&pattern), &["cu", "cuh", "c", "cc", "cpp", "h", "hpp"]);
    let list =
        |folder: &PathBuf| if is_for_code { disk.list(folder) } else { disk.list_all(folder) };
    for part in pattern.split('/') {
        found = match globset::Glob::new(part) {
            _ if part == "**" => {
                found.into_iter().flat_map(|folder| with_subfolders(folder, disk)).collect()
            }
            Ok(glob) if part.contains(['*', '?', '[']) => {
                // A set needs no regular expression for the usual `*.cu`.
                let matcher = globset::GlobSet::builder().add(glob).build().unwrap_or_default();
                let listings: Vec<_> = found.iter().map(list).collect();
                let entries =
                    listings.iter().flat_map(|listing| listing.iter()).map(|(path, _)| path);
                entries
                    .filter(|path| matcher.is_match(path.file_name().unwrap_or_default()))
                    .cloned()
                    .collect()
            }
            _ => found
                .iter()
                .map(|folder| join(folder, part))
                .filter(|path| disk.exists(path))
                .collect(),
        };
        found.sort();
        found.dedup();
        found.truncate(MAX_FOLDERS);
    }
    found
}

fn with_subfolders(folder: PathBuf, disk: &dyn Disk) -> Vec<PathBuf> {
    let mut folders = vec![folder];
    let mut next = 0;
    while next < folders.len().min(MAX_FOLDERS) {
        let is_visible = |path: &Path| {
            !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
        };
        let entries = disk.list(&folders[next]);
        let inner = entries.iter().filter(|(path, is_folder)| *is_folder && is_visible(path));
        folders.extend(inner.map(|(path, _)| path.clone()));
        next += 1;
    }
    folders
}
