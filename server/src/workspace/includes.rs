//! Finds the project's headers, with or without `-I`, and the files that mention a name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lookups::Lookups;
use super::{SourceStore, discovery};
use crate::disk::{canonical, is_system_folder, read_text};
use crate::rules::fixes::Project;
use crate::sync::lock;
use crate::syntax::{
    Headers, Include, Kind, Lexer, Searched, SourceFile, Word, occurrences, system_headers,
};
use crate::text::{Encoding, Source};

/// Hashes of the including folder and of the header's name. Both are seeded with the kind of quotes
/// and the `-I` folders.
type Request = (u64, u64);

#[derive(Default)]
pub struct Includes {
    resolved: Mutex<FxHashMap<Request, Option<Arc<Path>>>>,
    indexes: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Index>>>>,
    /// Never cleared, since the results of a file that is not checked again still depend on it.
    pub lookups: Lookups,
}

/// A project's files by name.
struct Index {
    by_name: FxHashMap<OsString, Vec<PathBuf>>,
    words: OnceLock<Vec<(PathBuf, FxHashSet<Word>)>>,
}

impl Includes {
    pub fn forget_resolved(&self) {
        lock(&self.resolved).clear();
    }

    pub fn clear(&self) {
        self.forget_resolved();
        lock(&self.indexes).clear();
    }

    fn with_index<T>(&self, root: PathBuf, read: impl FnOnce(&Index) -> T) -> T {
        let slot = Arc::clone(lock(&self.indexes).entry(root.clone()).or_default());
        read(slot.get_or_init(|| {
            let mut by_name: FxHashMap<OsString, Vec<PathBuf>> = FxHashMap::default();
            for path in discovery::project_files(&root) {
                by_name
                    .entry(path.file_name().unwrap_or_default().to_owned())
                    .or_default()
                    .push(path);
            }
            Index { by_name, words: OnceLock::new() }
        }))
    }
}

impl Headers for SourceStore {
    fn find(&self, include: &Include) -> Result<Option<Arc<SourceFile>>, String> {
        self.locate(include).map(|path| self.read(&path)).transpose()
    }
}

impl SourceStore {
    pub(super) fn locate(&self, include: &Include) -> Option<Arc<Path>> {
        let hash = |bytes: &[u8]| {
            xxh3_64_with_seed(bytes, include.search_path.hash ^ u64::from(include.is_quoted))
        };
        let from = include.from.as_os_str().as_encoded_bytes();
        let folder_length = from
            .iter()
            .rposition(|&byte| std::path::is_separator(byte.into()))
            .unwrap_or(from.len());
        let key = (hash(&from[..folder_length]), hash(include.name.as_bytes()));
        let known = lock(&self.includes.resolved).get(&key).cloned();
        known.unwrap_or_else(|| {
            let path: Option<Arc<Path>> = self.resolve(include).map(Arc::from);
            lock(&self.includes.resolved).insert(key, path.clone());
            path
        })
    }

    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.read(path).ok()
    }

    /// The sources and headers of this name in the project that holds the file `near`.
    pub fn files_named(&self, name: &str, near: &Path) -> Vec<PathBuf> {
        let named =
            |index: &Index| index.by_name.get(&OsString::from(name)).cloned().unwrap_or_default();
        self.includes.with_index(self.setups.project_root(near), named)
    }

    fn resolve(&self, include: &Include) -> Option<PathBuf> {
        let mut candidates = include.candidates(|folder, how| match how {
            Searched::Directly => true,
            // The toolkit's own headers define CUDA's keywords and little that a rule needs.
            Searched::AsUsers => !folder.join("cuda_runtime.h").exists(),
            Searched::AsSystems => {
                !folder.join("cuda_runtime.h").exists() && !is_system_folder(folder)
            }
        });
        let follow = |path: PathBuf| {
            self.includes
                .lookups
                .follow(&path)
                .or_else(|| self.files.is_open(&path).then(|| canonical(&path)))
        };
        candidates.find_map(follow).or_else(|| self.guess(include).map(|path| canonical(&path)))
    }

    /// Without the build's `-I` flags, the project's nearest file of that name is the likeliest.
    fn guess(&self, include: &Include) -> Option<PathBuf> {
        if system_headers::contains(include.name) {
            return None;
        }
        let name = Path::new(include.name);
        self.includes.with_index(self.setups.project_root(include.from), |index| {
            // `<config.h>` is more often the system's than any file of that name in the project.
            let is_public = |path: &Path| {
                include.is_quoted
                    || name.components().count() > 1
                    || path.parent().is_some_and(|path| path.ends_with("include"))
                    || name.extension().is_some_and(|name| name == "cuh")
            };
            let candidates =
                index.by_name.get(name.file_name()?)?.iter().filter(|path| {
                    path.ends_with(name) && *path != include.from && is_public(path)
                });
            let shared = |path: &Path| {
                path.components().zip(include.from.components()).take_while(|(a, b)| a == b).count()
            };
            candidates
                .min_by_key(|path| (std::cmp::Reverse(shared(path)), path.components().count()))
                .cloned()
        })
    }
}

impl Project for SourceStore {
    fn files_mentioning(&self, word: &str, near: &Source) -> Vec<Arc<Source>> {
        let words_of = |path: &PathBuf| {
            let (text, _) = read_text(path).unwrap_or_else(|_| (String::new(), Encoding::Utf8));
            let words = Lexer::new(&text, 0..text.len())
                .filter(|lexeme| lexeme.kind == Kind::Word)
                .map(|lexeme| Word::of(&text[lexeme.range]));
            (canonical(path), words.collect())
        };
        let mut paths: Vec<PathBuf> =
            self.includes.with_index(self.setups.project_root(&near.path), |index| {
                let files = index
                    .words
                    .get_or_init(|| index.by_name.values().flatten().map(words_of).collect());
                files
                    .iter()
                    .filter(|(_, words)| words.contains(&Word::of(word)))
                    .map(|(path, _)| path.clone())
                    .collect()
            });
        // The index knows only what is saved.
        let root = self.setups.project_root(&near.path);
        let unsaved =
            self.files.overlays().into_iter().filter(|source| source.path.starts_with(&root));
        paths.extend(
            unsaved
                .filter(|source| occurrences(source, word).next().is_some())
                .map(|source| source.path.clone()),
        );
        paths.sort();
        paths.dedup();
        paths
            .iter()
            .filter_map(|path| self.read(path).ok())
            .map(|file| Arc::clone(&file.source))
            .collect()
    }
}
