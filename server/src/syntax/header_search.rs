//! Where the preprocessor looks for a header.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;

use crate::toolchain::Flags;

pub struct Include<'a> {
    pub name: &'a str,
    pub is_quoted: bool,
    /// The file that has the `#include`.
    pub from: &'a Path,
    pub search_path: SearchPath<'a>,
}

/// The `-I` and `-isystem` folders, hashed once for the thousands of includes of a unit.
#[derive(Clone, Copy)]
pub struct SearchPath<'a> {
    pub folders: &'a [PathBuf],
    pub system_folders: &'a [PathBuf],
    pub hash: u64,
}

impl<'a> SearchPath<'a> {
    pub fn new(folders: &'a [PathBuf], system_folders: &'a [PathBuf]) -> Self {
        Self { folders, system_folders, hash: FxBuildHasher.hash_one((folders, system_folders)) }
    }

    pub fn of(flags: Option<&'a Flags>) -> Self {
        match flags {
            Some(flags) => Self::new(&flags.include_dirs, &flags.system_include_dirs),
            None => Self::new(&[], &[]),
        }
    }
}

/// How a folder comes to be searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Searched {
    /// It holds the including file, or the header's name is absolute.
    Directly,
    /// By `-I`.
    AsUsers,
    /// By `-isystem`.
    AsSystems,
}

impl<'a> Include<'a> {
    /// The paths to try, in the compiler's order. `is_wanted` selects the folders whose headers the
    /// caller reads.
    pub fn candidates(
        &self,
        is_wanted: impl Fn(&Path, Searched) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let name = Path::new(self.name);
        let SearchPath { mut folders, mut system_folders, .. } = self.search_path;
        let mut first = if self.is_quoted { self.from.parent() } else { None };
        if name.is_absolute() {
            (first, folders, system_folders) = (name.parent(), &[], &[]);
        }
        let all = first
            .map(|folder| (folder, Searched::Directly))
            .into_iter()
            .chain(folders.iter().map(|folder| (folder.as_path(), Searched::AsUsers)))
            .chain(system_folders.iter().map(|folder| (folder.as_path(), Searched::AsSystems)));
        all.filter(move |&(folder, how)| is_wanted(folder, how))
            .map(move |(folder, _)| folder.join(name))
    }
}
