//! Changes one source's flags in a build file. Each build system proposes edits. The build is read
//! again with each, and the first that makes exactly the requested change is taken.

mod draft;
mod in_place;
mod proof;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use draft::Draft;
pub use in_place::{anywhere, within, without};

use super::{
    Build, Compilation, Disk, System, cmake, eclipse, flags, is_generated, make, msbuild,
    project_folder,
};
use crate::text::{Edit, Source, Span, relative_path};
use crate::toolchain::{Flag, Flags, OptLevel, Release, Stage};

/// From this release, `-dopt=on` undoes what `-G` does to the optimisers.
const OPTIMISED_DEBUG: Release = Release::new(11, 8);

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub source: &'a Path,
    pub add: &'a [String],
    pub remove: &'a [String],
    /// For the comment: a rule's name.
    pub reason: &'a str,
    pub release: Option<Release>,
    /// The one build type of CMake's to change, even if the project gives the others the same
    /// flags.
    pub only_in: Option<&'a str>,
}

/// The other builds around the one that is edited.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    /// The top of the repository, whose own name differs from one checkout to the next.
    pub root: &'a Path,
    /// The builds that read a file, through a link or an `include`.
    pub readers_of: &'a dyn Fn(&Path) -> Vec<(System, PathBuf)>,
}

/// A compilation that is to change.
pub struct Needed<'a> {
    pub compilation: &'a Compilation,
    pub old: Flags,
    pub new: Flags,
}

/// What a build system needs to know to propose edits.
pub struct Job<'a> {
    pub change: Change<'a>,
    /// The project's first file.
    pub file: &'a Arc<Source>,
    pub folder: &'a Path,
    /// Those of its files that may be edited.
    pub files: Vec<Arc<Source>>,
    pub needed: Vec<Needed<'a>>,
    /// The source's other compilations.
    pub spared: Vec<&'a Compilation>,
    /// As the project names its first file, which may be a link.
    pub path: &'a Path,
    pub neighbours: Neighbours<'a>,
    pub disk: &'a dyn Disk,
}

/// Edits to try, best first, and what to tell the user if none holds.
pub struct Proposals {
    pub edits: Vec<Vec<Edit>>,
    pub advice: String,
}

pub enum Refusal {
    /// The build file has the change, though what was generated from it may not.
    AlreadyMade,
    /// What to do by hand.
    Advice(String),
}

impl Change<'_> {
    /// Linking needs every file of a program to be relocatable, so that flag is never one file's.
    pub fn is_for_whole_product(&self) -> bool {
        self.add.iter().any(|flag| flag == "-rdc=true")
    }

    pub fn names_archs(&self) -> bool {
        Flag::all(self.add).any(|flag| flag.names_archs())
    }

    pub fn is_fatal_with_debug(&self) -> bool {
        Flags::parse(&["-G".into()], Path::new(""))
            .and_then(|debug| debug.changed(self.add, self.remove))
            .is_err()
    }

    /// No such flag needs quotes in any build file or shell.
    pub fn is_plain(&self) -> bool {
        let is_plain = |flag: &String| {
            flag.chars().all(|character| {
                character.is_ascii_alphanumeric() || "-_=,.+:/".contains(character)
            })
        };
        let is_plain_name = |name: &str| {
            name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        };
        self.add.iter().chain(self.remove).all(is_plain) && self.only_in.is_none_or(is_plain_name)
    }

    pub fn comment(&self) -> String {
        let words = self
            .reason
            .split(|character: char| !character.is_alphanumeric() && !"-+ ".contains(character));
        format!("deice: works around {}", words.collect::<Vec<_>>().join(" ").replace("--", "- -"))
    }

    pub fn in_words(&self) -> String {
        let steps = [("remove", self.remove), ("add", self.add)]
            .into_iter()
            .filter(|(_, flags)| !flags.is_empty());
        steps
            .map(|(verb, flags)| format!("{verb} `{}`", flags.join(" ")))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    pub fn file_name(&self) -> String {
        self.source.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Needed<'_> {
    /// A flag that the build passes under an unknown condition must not be repeated or
    /// contradicted.
    fn doubt(&self, add: &[String]) -> Option<Refusal> {
        let is_cicc_level =
            |flag: &&String| OptLevel::of(flag).is_some_and(|level| level.stage == Stage::Cicc);
        if !add.is_empty()
            && add.iter().all(|flag| OptLevel::of(flag).is_some() && self.old.doubts.names(flag))
        {
            return Some(Refusal::AlreadyMade);
        }
        let is_refused =
            |flag: &&String| OptLevel::of(flag).is_some_and(OptLevel::is_refused_with_debug);
        if let Some(level) = self.old.doubts.options.iter().find(is_refused)
            && add.iter().any(|flag| flag == "-G")
        {
            return Some(Refusal::Advice(format!(
                "add `-G` only where the build does not pass `{level}`, which nvcc refuses with it"
            )));
        }
        let new = add.iter().find(is_cicc_level)?;
        let old = self.old.doubts.options.iter().find(is_cicc_level)?;
        Some(Refusal::Advice(format!(
            "where the build passes `{old}`, write `{new}`, since nvcc refuses two levels"
        )))
    }

    /// The options of the old flags that the new ones lack.
    pub fn dropped(&self) -> Vec<Flag<'_>> {
        let kept: Vec<String> =
            Flag::all(&self.new.arguments).flat_map(|flag| flag.normalised()).collect();
        Flag::all(&self.old.arguments)
            .filter(|flag| !flag.normalised().iter().all(|word| kept.contains(word)))
            .collect()
    }
}

impl Job<'_> {
    /// Whether the project's first file is a link into another folder.
    pub fn is_linked(&self) -> bool {
        super::folder_of(self.file) != self.folder
    }

    /// An edit that is written by hand must spare the others too.
    fn advice(&self, own: String, sharer: Option<PathBuf>) -> String {
        let others = match sharer {
            Some(file) => format!("the build of {} uses it too", file.display()),
            None if self.is_linked() => format!("it is a link to {}", self.file.path.display()),
            None => return own,
        };
        format!(
            "give this folder a copy of {} for itself, since {others}; then ask for this fix again",
            self.path.display()
        )
    }

    /// The other builds that an edit to this file reaches.
    pub fn others_reading(&self, file: &Path) -> Vec<(System, PathBuf)> {
        let mut readers = (self.neighbours.readers_of)(file);
        readers.retain(|(_, path)| path != self.path);
        readers
    }

    /// The source as a file in `folder` names it.
    pub fn source_from(&self, folder: &Path) -> String {
        relative_path(self.change.source, folder)
    }
}

/// `is_hit` picks the source's compilations that need the change.
pub fn change_flags(
    system: System,
    file: &Path,
    change: Change,
    is_hit: &dyn Fn(&Compilation, &Flags) -> bool,
    neighbours: Neighbours,
    disk: &dyn Disk,
) -> Result<Vec<Edit>, Refusal> {
    let general_advice = || {
        Refusal::Advice(format!(
            "in {}, {} for {}",
            file.display(),
            change.in_words(),
            change.file_name()
        ))
    };
    let draft = Draft::new(disk, &[]);
    let mut before = Build::read(system, file, &draft);
    let folder = &project_folder(file, disk);
    if let Some(name) = change.only_in
        && system == System::CMake
    {
        before.compilations = cmake::set_apart(before.compilations, name);
    }
    let root = &match disk.read(file) {
        Ok(Some(root)) if change.is_plain() => root,
        _ => return Err(general_advice()),
    };
    let attempt = |change: Change<'_>, is_hit: &dyn Fn(&Compilation, &Flags) -> bool| {
        let files = draft.files_read();
        let needed = Vec::new();
        let spared = Vec::new();
        let mut job =
            Job { change, file: root, path: file, folder, files, needed, spared, neighbours, disk };
        job.files.retain(|file| !is_generated(file) && !file.path.ends_with("CMakeCache.txt"));
        let mut refusal = None;
        for compilation in
            before.compilations.iter().filter(|compilation| compilation.source == change.source)
        {
            let old = flags(&compilation.arguments, &compilation.folder, disk)
                .ok()
                .filter(|flags| is_hit(compilation, flags));
            match old.map(|old| {
                old.changed(change.add, change.remove).map(|new| Needed { compilation, old, new })
            }) {
                Some(Ok(needed)) if let Some(why) = needed.doubt(change.add) => return Err(why),
                Some(Ok(needed)) if needed.old.in_force() != needed.new.in_force() => {
                    job.needed.push(needed);
                    continue;
                }
                Some(Ok(_)) => refusal = Some(Refusal::AlreadyMade),
                Some(Err(why)) => {
                    refusal = refusal.or(Some(Refusal::Advice(format!("{why}; drop that first"))))
                }
                None => {}
            }
            job.spared.push(compilation);
        }
        if job.needed.is_empty() {
            return Err(refusal.unwrap_or_else(general_advice));
        }
        let proposals = match system {
            System::CMake => cmake::propose(&job),
            System::Make => make::propose(&job),
            System::VisualStudio => msbuild::propose(&job),
            System::Eclipse => eclipse::propose(&job),
            System::Setuptools => {
                let advice = format!(
                    "in setup.py, {} in the `\"nvcc\"` list of `extra_compile_args`, which holds \
                     for every file of the extension",
                    change.in_words()
                );
                return Err(Refusal::Advice(advice));
            }
            System::Database => return Err(general_advice()),
        };
        proof::first_sound(system, &before, &job, proposals.edits)
            .map_err(|sharer| Refusal::Advice(job.advice(proposals.advice, sharer)))
    };
    let can_optimise =
        change.add.is_empty() && change.remove == ["-G"] && change.release >= Some(OPTIMISED_DEBUG);
    let outcome = attempt(change, is_hit);
    if outcome.is_err() && can_optimise {
        let optimised = Change { add: &["-dopt=on".into()], remove: &[], ..change };
        let is_debug = |compilation: &Compilation, flags: &Flags| {
            flags.device_debug() && is_hit(compilation, flags)
        };
        if let Ok(edits) = attempt(optimised, &is_debug) {
            return Ok(edits);
        }
    }
    outcome
}

/// Adds lines at the end of a file, after a blank one.
pub fn append(file: &Arc<Source>, lines: &str) -> Edit {
    let text = file.text.replace('\r', "");
    let gap = if text.ends_with("\n\n") || text.is_empty() {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    Edit::replace(Span::new(file, file.text.len()..file.text.len()), format!("{gap}{lines}\n"))
}

/// Adds a line before the one that holds `offset`.
pub fn line_before(file: &Arc<Source>, offset: usize, line: &str) -> Edit {
    let start = file.line_at(offset).start;
    Edit::replace(Span::new(file, start..start), format!("{line}\n"))
}
