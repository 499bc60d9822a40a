//! What real builds have run: `.deice/build.jsonl`, with a line for each run of nvcc. Launchers only
//! append to it, so a later line replaces an earlier one with the same `id`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cmake::Cache;
use super::command::invocation;
use super::{Build, Compilation, Disk, OPAQUE};
use crate::syntax::{Gap, GapKind};
use crate::text::{Quoting, Source, Span};
use crate::toolchain::{Cause, Sourced};

pub const FOLDER: &str = ".deice";
pub const FILE_NAME: &str = "build.jsonl";
/// The subfolder with copies of what failed compiles read.
pub const KEPT: &str = "kept";
pub const VERSION: u32 = 1;
/// Stands where a password or a token was.
pub const SECRET: &str = "<secret>";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub version: u32,
    /// The same for each run that makes the same file from the same sources.
    pub id: String,
    pub peak_mib: u64,
    pub outcome: Ended,
    /// Empty for a link, and for host code.
    pub sources: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub folder: PathBuf,
    pub compiler: PathBuf,
    pub release: Option<String>,
    /// As the build gave them, with the content of any options file.
    pub arguments: Vec<String>,
    /// Those that nvcc and its host compiler read.
    pub variables: BTreeMap<String, String>,
    /// The run of `deice build`, if there was one.
    pub build: Option<String>,
    /// No launcher got in front, so its times and memory are sampled, and nothing could help it.
    pub is_watched: bool,
    /// In milliseconds since 1970.
    pub started: u64,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub slowest_stage: Option<String>,
    pub hungriest_stage: Option<String>,
    /// What the compiler said of its breakdown, even of one that was recovered from.
    pub messages: Vec<String>,
    pub failed_stage: Option<String>,
    pub recovery: Option<Recovery>,
    pub kept: Option<Kept>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ended {
    Ok,
    Rejected,
    Crash,
    OutOfMemory,
    Limit,
    Interrupted,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recovery {
    pub how: How,
    /// What was added.
    pub flags: Vec<String>,
    /// How the compile ends without it.
    pub after: Ended,
    /// Of the source with its headers, the flags and the compiler.
    pub fingerprint: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Retry,
    Alone,
    Flags,
}

/// Copies of what a failed compile read, and its flags for them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub sources: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Ended {
    pub fn of(cause: Cause) -> Self {
        match cause {
            Cause::Rejected => Self::Rejected,
            Cause::Crash => Self::Crash,
            Cause::OutOfMemory => Self::OutOfMemory,
            Cause::Limit => Self::Limit,
            // Only a user's own limit stops a hang.
            Cause::Hang => Self::Interrupted,
        }
    }

    /// `None` unless the compiler is at fault, or the machine.
    pub fn breakdown(self) -> Option<Cause> {
        match self {
            Self::Crash => Some(Cause::Crash),
            Self::OutOfMemory => Some(Cause::OutOfMemory),
            Self::Limit => Some(Cause::Limit),
            Self::Ok | Self::Rejected | Self::Interrupted | Self::Unknown => None,
        }
    }
}

impl Entry {
    /// `None` for a line that is torn, or of another version.
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line).ok().filter(|entry: &Self| entry.version == VERSION)
    }

    /// Its first source, or else what it makes.
    pub fn file(&self) -> &Path {
        self.sources.first().or(self.output.as_ref()).unwrap_or(&self.folder)
    }

    /// For a link: the compiles that made its objects.
    pub fn linked<'a>(&self, all: &'a [Self]) -> Vec<&'a Self> {
        let named: FxHashSet<PathBuf> =
            self.arguments.iter().map(|word| path_clean::clean(self.folder.join(word))).collect();
        let is_linked = |other: &&Self| {
            !other.sources.is_empty() && other.output.as_ref().is_some_and(|it| named.contains(it))
        };
        all.iter().filter(is_linked).collect()
    }

    /// With those of its variables. A variable for which `is_inherited` holds is left out, since
    /// whoever takes the arguments will add it.
    pub fn all_arguments(&self, is_inherited: impl Fn(&str, &str) -> bool) -> Vec<String> {
        let of_variable = |name: &str| {
            let value = self.variables.get(name).filter(|value| !is_inherited(name, value));
            value.and_then(|value| Quoting::HERE.split(value).ok()).unwrap_or_default()
        };
        [
            of_variable("NVCC_PREPEND_FLAGS"),
            self.arguments.clone(),
            of_variable("NVCC_APPEND_FLAGS"),
        ]
        .concat()
    }

    /// `all_arguments` without inputs and output.
    pub fn flags(&self, is_inherited: impl Fn(&str, &str) -> bool) -> Vec<String> {
        let words = [vec!["nvcc".to_owned()], self.all_arguments(is_inherited)].concat();
        invocation(&words, &self.folder).map(|run| run.arguments).unwrap_or_default()
    }
}

pub fn is_record(file: &Path) -> bool {
    file.ends_with(Path::new(FOLDER).join(FILE_NAME))
}

pub fn is_kept_copy(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.ends_with(Path::new(FOLDER).join(KEPT)))
}

/// Whether a later deice wrote this line.
pub fn is_newer(line: &str) -> bool {
    serde_json::from_str(line).is_ok_and(|entry: serde_json::Value| {
        entry["version"].as_u64().is_some_and(|version| version > VERSION.into())
    })
}

/// The entries that still count, oldest first, each with its line. pip builds in a new folder each
/// time, so an entry whose folder is gone gives way to any later one for its file.
pub fn current(text: &str, exists: impl Fn(&Path) -> bool) -> Vec<(Entry, &str)> {
    let (mut ids, mut files) = (FxHashSet::default(), FxHashSet::default());
    let mut entries = Vec::new();
    for line in text.lines().rev() {
        let Some(entry) = Entry::parse(line) else { continue };
        let folder = entry.output.as_deref().and_then(Path::parent).unwrap_or(&entry.folder);
        let is_latest_of_file = files.insert(entry.file().to_owned());
        if ids.insert(entry.id.clone()) && (is_latest_of_file || exists(folder)) {
            entries.push((entry, line));
        }
    }
    entries.reverse();
    entries
}

pub fn read(file: &Arc<Source>, disk: &dyn Disk) -> Build {
    let place = |line: &str| {
        let start = line.as_ptr() as usize - file.text.as_ptr() as usize;
        Span::new(file, start..start)
    };
    let mut build = Build::default();
    let is_unread = |line: &&str| !line.starts_with(&format!("{{\"version\":{VERSION},"));
    if let Some(line) = file.text.lines().filter(is_unread).find(|line| is_newer(line)) {
        let why = "a newer deice recorded this build; upgrade, or run `deice build` again";
        build.problems.push(Gap::new(GapKind::Build, place(line), why.to_owned()));
    }
    let mut build_types = BTreeMap::new();
    for (entry, line) in current(&file.text, |path| disk.exists(path)) {
        let flags = entry.flags(|name, value| disk.environment(name).as_deref() == Some(value));
        let arguments: Arc<[String]> = flags.iter().map(|it| it.replace(SECRET, OPAQUE)).collect();
        let release = entry.release.as_ref().and_then(|release| release.parse().ok());
        let configuration = build_types
            .entry(entry.folder.clone())
            .or_insert_with(|| Cache::of_database(file, &entry.folder, disk)?.build_type());
        for source in entry.sources.iter().filter(|source| disk.exists(source)) {
            build.compilations.push(Compilation {
                source: disk.canonical(source),
                configuration: configuration.clone(),
                arguments: Arc::clone(&arguments),
                folder: entry.folder.clone(),
                compiler: Some(entry.compiler.clone()),
                host: None,
                release: release.map(|it| Sourced::new(it, file.path.display().to_string())),
                origin: place(line),
                product: entry.output.as_ref().map(|output| output.display().to_string()),
                conditions: Vec::new(),
            });
        }
    }
    build
}
