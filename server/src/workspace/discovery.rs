//! Finds source files.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use ignore::{WalkBuilder, WalkState};

use crate::disk::canonical;
use crate::sync::lock;
use crate::text::{has_extension, is_header};

const SOURCES: [&str; 5] = ["cu", "c", "cc", "cpp", "cxx"];

/// A walk that was started from a home folder by mistake must end.
const MAX_INDEXED_ENTRIES: usize = 300_000;

fn walker(folder: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(folder);
    // CMake keeps a `.cu` file of its own there, to identify the compiler.
    builder.require_git(false).filter_entry(|entry| entry.file_name() != "CMakeFiles");
    builder
}

/// The files to check: those that are named, and the `.cu` and `.cuh` files in the folders that
/// are.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = Mutex::new(Vec::new());
    let failure = Mutex::new(None);
    for path in paths {
        let metadata =
            path.metadata().with_context(|| format!("cannot check `{}`", path.display()))?;
        if !metadata.is_dir() {
            lock(&found).push(canonical(path));
            continue;
        }
        walker(&canonical(path)).build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if has_extension(entry.path(), &["cu", "cuh"]) => {
                        lock(&found).extend(file_of(entry))
                    }
                    Err(error) if error.is_io() => *lock(&failure) = Some(error),
                    _ => {}
                }
                WalkState::Continue
            })
        });
    }
    if let Some(error) = lock(&failure).take() {
        return Err(error)
            .context("cannot search a folder; fix its permissions or list it in .gitignore");
    }
    let mut found = std::mem::take(&mut *lock(&found));
    found.sort();
    found.dedup();
    Ok(found)
}

/// A CUDA file that a search of the folder passes over, as hidden or ignored.
pub fn first_ignored(folder: &Path) -> Option<PathBuf> {
    let mut walker = walker(folder);
    walker.standard_filters(false).sort_by_file_name(Ord::cmp);
    let entries = walker.build().take(MAX_INDEXED_ENTRIES).flatten();
    entries.map(ignore::DirEntry::into_path).find(|path| has_extension(path, &["cu", "cuh"]))
}

/// The walk follows no link, so only the entry itself can be one.
fn file_of(entry: ignore::DirEntry) -> Option<PathBuf> {
    if entry.path_is_symlink() {
        (!entry.path().is_dir()).then(|| canonical(entry.path()))
    } else {
        (!entry.file_type()?.is_dir()).then(|| entry.into_path())
    }
}

pub fn is_code(path: &Path) -> bool {
    is_header(path) || has_extension(path, &SOURCES)
}

/// Everything under a folder that is neither hidden nor ignored.
pub fn walk(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walker(root).build().take(MAX_INDEXED_ENTRIES).flatten().map(ignore::DirEntry::into_path)
}

/// Every C, C++ and CUDA file of a project.
pub fn project_files(root: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = walk(root).filter(|path| is_code(path)).collect();
    files.sort();
    files
}
