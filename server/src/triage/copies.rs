//! The user's files that a compile reads, and their copies in a scratch folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use regex::Regex;

use super::arguments::{is_plain, is_system_folder};
use crate::target::Flags;
use crate::text::Source;
use crate::workspace::{Workspace, canonical};

/// New texts for some of the user's files, by their own paths. The others stay as they are.
pub type Texts = BTreeMap<PathBuf, String>;

/// Copies keep their whole paths below this folder, so that includes with `..` still work.
const ROOT: &str = "deice-copy";

pub struct Copies {
    pub main: Arc<Source>,
    /// By their paths within a scratch folder. A link gives a file more than one.
    files: BTreeMap<PathBuf, Arc<Source>>,
    include_folders: BTreeSet<PathBuf>,
}

impl Copies {
    /// Follows every `#include`, whatever `#if` it is under. Headers of the system and the toolkit are left in place.
    pub fn gather(workspace: &Workspace, path: &Path, flags: &Flags) -> Result<Self> {
        let main = workspace.source(path).map_err(|why| anyhow!("cannot read {}: {why}", path.display()))?;
        let is_users = |it: &PathBuf| !is_system_folder(it);
        let folders: Vec<PathBuf> = flags.include_dirs.iter().map(|it| canonical(it)).filter(is_users).collect();
        let find = |name: &str, beside: Option<&Path>| {
            let mut places = beside.into_iter().chain(folders.iter().map(PathBuf::as_path)).map(|it| it.join(name));
            places.find(|it| it.is_file() || workspace.source(&canonical(it)).is_ok())
        };
        let defined = flags.defines.iter().filter_map(|(_, value)| value.as_deref());
        let defined = defined.filter_map(|value| find(value.trim_matches(['"', '\\', '<', '>']), path.parent()));
        let forced = flags.pre_includes.iter().filter_map(|name| find(name, Some(&flags.folder)));
        let mut waiting: Vec<PathBuf> = forced.map(|it| canonical(&it)).chain(defined).collect();
        waiting.push(path.to_owned());
        let mut files = BTreeMap::new();
        while let Some(spelled) = waiting.pop() {
            let (place, Ok(source)) = (place_of(&spelled), workspace.source(&canonical(&spelled))) else { continue };
            if files.insert(place, Arc::clone(&source)).is_none() {
                let named = included_names(&source.text);
                waiting
                    .extend(named.filter_map(|(name, is_quoted)| find(name, spelled.parent().filter(|_| is_quoted))));
            }
        }
        Ok(Self { main, files, include_folders: folders.iter().map(|it| place_of(it)).collect() })
    }

    /// Each file once, in order of path.
    pub fn sources(&self) -> Vec<&Arc<Source>> {
        let by_path: BTreeMap<_, _> = self.files.values().map(|source| (&source.path, source)).collect();
        by_path.into_values().collect()
    }

    /// Where a file or an include folder is within a scratch folder.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        Some(place_of(path)).filter(|place| self.files.contains_key(place) || self.include_folders.contains(place))
    }

    /// The user's file that a compiler means by a path.
    pub fn original_of(&self, named: &str) -> Option<&Arc<Source>> {
        let place = named.find(ROOT).map_or_else(|| place_of(Path::new(named)), |at| tidied(Path::new(&named[at..])));
        self.files.get(&place)
    }

    /// Brings the copies in a folder from `before`, or from nothing, to `texts`.
    pub fn write(&self, folder: &Path, before: Option<&Texts>, texts: &Texts) -> Result<()> {
        if before.is_none() {
            self.include_folders.iter().try_for_each(|it| std::fs::create_dir_all(folder.join(it)))?;
        }
        for (place, source) in &self.files {
            let text = texts.get(&source.path);
            if before.is_none_or(|before| before.get(&source.path) != text) {
                write_copy(&folder.join(place), source, text.unwrap_or(&source.text))
                    .with_context(|| format!("cannot write a copy of {}", source.path.display()))?;
            }
        }
        Ok(())
    }
}

fn write_copy(path: &Path, source: &Source, text: &str) -> std::io::Result<()> {
    // With `#line`, the compiler would name places that are in none of the files.
    static RENUMBERING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#[ \t]*(?:line[ \t]+)?\d+[^\r\n]*").expect("a valid pattern"));
    let text: &str = &RENUMBERING.replace_all(text, "");
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = std::fs::File::create(path)?;
    std::io::Write::write_all(&mut file, &source.encoding.encode(text).unwrap_or_else(|| text.into()))?;
    // For `#pragma once`, gcc takes files with the same text and time to be one file.
    let seconds = xxhash_rust::xxh3::xxh3_64(source.path.as_os_str().as_encoded_bytes()) >> 34;
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

/// A compiler's output, with the user's paths for those of the copies.
pub fn with_users_paths(output: &str) -> String {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        let drive = if cfg!(windows) { r"[\\/](\w)" } else { "" };
        Regex::new(&format!(r#"(?:[^\s"']*[\\/])?{ROOT}{drive}"#)).expect("a valid pattern")
    });
    COPY.replace_all(output, if cfg!(windows) { "$1:" } else { "" }).into_owned()
}

/// Each name, and whether it is in quotes. A `#define` of one counts, since `#include MACRO` may use it.
fn included_names(text: &str) -> impl Iterator<Item = (&str, bool)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?:#[ \t]*(?:include|include_next|define[ \t]+\w+)|__has_include[ \t]*\()[ \t]*(["<][^"<>\n]+)"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let names = NAME.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()));
    names.map(|name| (&name[1..], name.starts_with('"')))
}

/// nvcc hands paths to a shell, so what the shell would act on is replaced.
fn place_of(path: &Path) -> PathBuf {
    let mut place = PathBuf::from(ROOT);
    for part in tidied(path).components().filter(|part| *part != Component::RootDir) {
        let name = part.as_os_str().to_string_lossy();
        let name = if matches!(part, Component::Prefix(_)) { name.replace([':', '\\', '?'], "") } else { name.into() };
        place.push(name.replace(|it: char| !is_plain(it.encode_utf8(&mut [0; 4])), "_"));
    }
    place
}

/// Without `.` and `..`.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}
