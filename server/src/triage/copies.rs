//! The user's files that a compile reads, and their copies in a scratch folder.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail};
use path_clean::clean;

use super::arguments::is_plain;
use super::splice::{Splice, spliced};
use crate::disk::{canonical, is_system_folder, stamp};
use crate::syntax::directives::{DirectiveLine, HeaderName};
use crate::syntax::{Include, SearchPath};
use crate::text::{Source, pattern};
use crate::toolchain::{Flags, Place};

/// New texts for some of the user's files, by their own paths. The others stay as they are.
pub type Texts = BTreeMap<PathBuf, String>;

/// Gives the text of a file by its canonical path: an editor's, if it has the file open.
pub trait Sources {
    fn source(&self, path: &Path) -> Result<Arc<Source>, String>;
}

/// Copies keep their whole paths below this folder, so that includes with `..` still work.
pub const ROOT: &str = "deice-copy";

pub struct Copies {
    pub main: Arc<Source>,
    /// By their paths within a scratch folder. A link gives a file more than one.
    files: BTreeMap<PathBuf, Arc<Source>>,
    /// The user's own, in the order of the search.
    include_folders: Vec<PathBuf>,
    /// The macros that stand for one header's absolute path wherever they are defined, each with
    /// its value.
    header_macros: BTreeMap<String, String>,
    /// Where the main file is within a scratch folder, and then the others of a device link.
    pub input_places: Vec<PathBuf>,
}

impl Copies {
    /// One file under its bare name, so that `__FILE__` is what its reader will get.
    pub fn alone(main: Arc<Source>) -> Self {
        Self::at(main.path.clone(), main)
    }

    /// A file that includes nothing.
    pub fn of_ptx(main: Arc<Source>) -> Self {
        Self::at(place_of(&main.path), main)
    }

    fn at(place: PathBuf, main: Arc<Source>) -> Self {
        Self {
            files: [(place.clone(), Arc::clone(&main))].into(),
            main,
            include_folders: Vec::new(),
            header_macros: BTreeMap::new(),
            input_places: vec![place],
        }
    }

    /// Follows every `#include`, whatever `#if` it is under. Headers of the system and the toolkit
    /// are left in place.
    pub fn gather(sources: &dyn Sources, inputs: &[PathBuf], flags: &Flags) -> Result<Self> {
        let read = |path: &PathBuf| {
            sources.source(path).map_err(|why| anyhow!("cannot read {}: {why}", path.display()))
        };
        let read: Vec<_> = inputs.iter().map(read).collect::<Result<_>>()?;
        let main = Arc::clone(read.first().context("there is no file to compile")?);
        let path = &inputs[0];
        let folders = flags
            .include_dirs
            .iter()
            .map(|path| canonical(path))
            .filter(|path| !is_system_folder(path));
        let mut copies = Self {
            main,
            files: BTreeMap::new(),
            include_folders: folders.collect(),
            header_macros: BTreeMap::new(),
            input_places: inputs.iter().map(|path| place_of(path)).collect(),
        };
        let find = |name: &str, from: &Path| {
            copies.find(sources, &HeaderName { name: name.into(), is_quoted: true }, from)
        };
        let defined = flags.defines.iter().filter_map(|(_, value)| value.as_deref());
        let defined =
            defined.filter_map(|value| find(value.trim_matches(['"', '\\', '<', '>']), path));
        // `-include` looks in the working folder first.
        let forced =
            flags.pre_includes.iter().filter_map(|name| find(name, &flags.folder.join("any")));
        let starts = forced
            .map(|header| canonical(&header))
            .chain(defined)
            .chain(inputs.iter().cloned())
            .collect();
        copies.follow(sources, starts);
        copies.header_macros = copies.macros_of_absolute_headers(flags);
        Ok(copies)
    }

    fn macros_of_absolute_headers(&self, flags: &Flags) -> BTreeMap<String, String> {
        let mut values: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for (name, value) in &flags.defines {
            values
                .entry(name)
                .or_default()
                .extend(value.iter().map(|value| value.replace("\\\"", "\"")));
        }
        for source in self.files.values() {
            for (name, value) in
                DirectiveLine::all(&source.text).iter().filter_map(DirectiveLine::definition)
            {
                values.entry(name).or_default().insert(value.to_owned());
            }
        }
        let mut macros = BTreeMap::new();
        for (name, mut values) in values {
            if values.len() == 1
                && let Some(value) = values.pop_first()
                && let Some(header) = HeaderName::parse(&value)
                && Path::new(&header.name).is_absolute()
            {
                macros.insert(name.to_owned(), value);
            }
        }
        macros
    }

    /// Whether the text of any of the files passes a test.
    pub fn mention(&self, is_in: fn(&str) -> bool) -> bool {
        self.files.values().any(|source| is_in(&source.text))
    }

    /// `-isystem` folders are not searched: a library's headers are read in place.
    fn find(&self, sources: &dyn Sources, header: &HeaderName, from: &Path) -> Option<PathBuf> {
        let search_path = SearchPath::new(&self.include_folders, &[]);
        let include =
            Include { name: &header.name, is_quoted: header.is_quoted, from, search_path };
        let is_absolute = Path::new(&header.name).is_absolute();
        let mut candidates = include
            .candidates(|folder, _| !is_absolute || !folder.ancestors().any(is_system_folder));
        candidates.find(|path| path.is_file() || sources.source(&canonical(path)).is_ok())
    }

    /// Takes in some files and all that they include.
    fn follow(&mut self, sources: &dyn Sources, mut waiting: Vec<PathBuf>) {
        while let Some(spelled) = waiting.pop() {
            let Ok(source) = sources.source(&canonical(&spelled)) else { continue };
            if self.files.insert(place_of(&spelled), Arc::clone(&source)).is_none() {
                let headers = possible_headers(&source.text);
                waiting.extend(
                    headers.iter().filter_map(|header| self.find(sources, header, &spelled)),
                );
            }
        }
    }

    /// The header that a compiler did not find, if it does lie beside the file that includes it. A
    /// macro can put a name together which is written nowhere.
    pub fn lacking(&self, messages: &str) -> Option<PathBuf> {
        let missing = pattern!(concat!(
            r"^fatal error(?:: (.+): No such file or directory|: '(.+)' file not found",
            r"| C1083: Cannot open include file: '(.+)':)"
        ));
        messages.lines().find_map(|line| {
            let (place, message) = Place::split(line);
            let (includer, name) =
                (place?.file, missing.captures(message)?.iter().skip(1).flatten().next()?);
            let spellings = [Path::new(includer), self.original_of(includer)?.path.as_path()];
            spellings
                .into_iter()
                .filter_map(|path| Some(path.parent()?.join(name.as_str())))
                .find(|path| path.is_file())
        })
    }

    /// Takes in a header that was lacking.
    pub fn add(&mut self, sources: &dyn Sources, header: &Path) -> Result<()> {
        let why = match sources.source(&canonical(header)) {
            Ok(_) if !self.files.contains_key(&place_of(header)) => {
                self.follow(sources, vec![header.to_owned()]);
                return Ok(());
            }
            Ok(_) => "its `#include` does not lead to the copy".into(),
            Err(why) => why.to_string(),
        };
        bail!(
            "a triage compiles copies, and cannot use one of {}: {why}; add the folder of the \
             file that includes it with `-I`, so that nvcc reads it in place",
            header.display()
        )
    }

    /// The files that are given to the compiler, the main one first.
    pub fn inputs(&self) -> Vec<&Arc<Source>> {
        self.input_places.iter().filter_map(|place| self.files.get(place)).collect()
    }

    /// Each file once, in order of path.
    pub fn sources(&self) -> Vec<&Arc<Source>> {
        let by_path: BTreeMap<_, _> =
            self.files.values().map(|source| (&source.path, source)).collect();
        by_path.into_values().collect()
    }

    /// Where a file or an include folder is within a scratch folder.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let place = place_of(path);
        let is_copied = self.files.contains_key(&place)
            || self.include_folders.iter().any(|folder| place_of(folder) == place);
        is_copied.then_some(place)
    }

    /// The user's file that a compiler means by a path.
    pub fn original_of(&self, named: &str) -> Option<&Arc<Source>> {
        let place =
            named.find(ROOT).map_or_else(|| place_of(Path::new(named)), |at| clean(&named[at..]));
        self.files.get(&place)
    }

    /// Brings the copies in a folder from `before`, or from nothing, to `texts`.
    pub fn write(&self, folder: &Path, before: Option<&Texts>, texts: &Texts) -> Result<()> {
        if before.is_none() {
            for path in &self.include_folders {
                std::fs::create_dir_all(folder.join(place_of(path)))?;
            }
        }
        for (place, source) in &self.files {
            let text = texts.get(&source.path);
            if before.is_none_or(|before| before.get(&source.path) != text) {
                write_copy(
                    &folder.join(place),
                    source,
                    &self.redirected(text.unwrap_or(&source.text), place),
                )
                .with_context(|| format!("cannot write a copy of {}", source.path.display()))?;
            }
        }
        Ok(())
    }

    /// An `#include` of an absolute path would read the original, so it is led to the copy. No
    /// other byte changes.
    fn redirected<'a>(&self, text: &'a str, place: &Path) -> Cow<'a, str> {
        let may_have_absolute = pattern!(r#"["<](?:[/\\]|\w:)"#).is_match(text);
        let has_macro = self.header_macros.keys().any(|name| text.contains(name));
        if self.files.len() == 1 || !(may_have_absolute || has_macro) {
            return text.into();
        }
        let to_top = "../".repeat(place.components().count().saturating_sub(2));
        let redirect = |directive: &DirectiveLine| {
            let spelling =
                self.header_macros.get(directive.rest).map_or(directive.rest, String::as_str);
            let header = HeaderName::parse(spelling)?;
            let name = Path::new(&header.name);
            let copy = place_of(name);
            if !name.is_absolute() || !self.files.contains_key(&copy) {
                return None;
            }
            let from_top =
                copy.strip_prefix(ROOT).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            Some((
                directive.range.end - directive.rest.len()..directive.range.end,
                format!("\"{to_top}{from_top}\""),
            ))
        };
        spliced(
            text,
            DirectiveLine::all(text)
                .iter()
                .filter(|directive| directive.name == "include")
                .filter_map(redirect),
        )
        .into()
    }

    /// The texts of the files that have `#line` directives, with those blanked. They would make the
    /// compiler name places that are in none of the user's files.
    pub fn texts_without_renumbering(&self) -> Texts {
        let plain =
            |source: &Arc<Source>| Some((source.path.clone(), without_renumbering(&source.text)?));
        self.sources().into_iter().filter_map(plain).collect()
    }

    /// Whether the compiler's places in these texts are those of the user's files.
    pub fn has_true_lines(&self, texts: &Texts) -> bool {
        self.files.values().all(|source| {
            without_renumbering(texts.get(&source.path).unwrap_or(&source.text)).is_none()
        })
    }
}

/// The text with its `#line` directives made blanks, if it has any. Every offset stays.
fn without_renumbering(text: &str) -> Option<String> {
    if !pattern!(r"#[^\n]*(?:line|\d)").is_match(text) {
        return None;
    }
    let blank = |directive: &DirectiveLine| {
        let blanks = text[directive.range.clone()]
            .bytes()
            .map(|byte| if b"\r\n".contains(&byte) { byte.into() } else { ' ' });
        (directive.range.clone(), blanks.collect())
    };
    let splices: Vec<Splice> = DirectiveLine::all(text)
        .iter()
        .filter(|directive| directive.renumbers())
        .map(blank)
        .collect();
    (!splices.is_empty()).then(|| spliced(text, splices))
}

fn write_copy(path: &Path, source: &Source, text: &str) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut file = std::fs::File::create(path)?;
    std::io::Write::write_all(
        &mut file,
        &source.encoding.encode(text).unwrap_or_else(|| text.into()),
    )?;
    // For `#pragma once`, gcc takes files with the same text and modification time to be one file.
    // An unedited copy gets its original's time, in case the original is read too. An edited copy
    // gets a time from its path, so that two files that edits have made alike stay distinct.
    let seconds = xxhash_rust::xxh3::xxh3_64(source.path.as_os_str().as_encoded_bytes()) >> 34;
    let modified = match stamp(&source.path) {
        Some((modified, _)) if text == source.text => modified,
        _ => SystemTime::UNIX_EPOCH + Duration::from_secs(seconds),
    };
    file.set_modified(modified)
}

/// A compiler's output, with the user's paths for those of the copies.
pub fn with_users_paths(output: &str) -> String {
    const DRIVE: &str = if cfg!(windows) { r"[\\/](\w)" } else { "" };
    let copy = pattern!(&format!(r#"(?:[^\s"']*[\\/])?{ROOT}{DRIVE}"#));
    copy.replace_all(output, if cfg!(windows) { "$1:" } else { "" }).into_owned()
}

fn possible_headers(text: &str) -> Vec<HeaderName> {
    DirectiveLine::all(text).iter().flat_map(DirectiveLine::possible_headers).collect()
}

/// nvcc hands paths to a shell, so what the shell would act on is replaced.
fn place_of(path: &Path) -> PathBuf {
    let mut place = PathBuf::from(ROOT);
    for part in clean(path).components() {
        if matches!(part, Component::RootDir | Component::ParentDir | Component::CurDir) {
            continue;
        }
        let name = part.as_os_str().to_string_lossy();
        let name = if matches!(part, Component::Prefix(_)) {
            name.replace([':', '\\', '?'], "")
        } else {
            name.into()
        };
        place.push(
            name.replace(|character: char| !is_plain(character.encode_utf8(&mut [0; 4])), "_"),
        );
    }
    place
}
