//! Reads build files, running nothing: which sources nvcc compiles, and with which arguments.

mod budget;
mod clang;
mod cmake;
mod command;
mod database;
mod eclipse;
mod edit;
mod links;
mod make;
mod msbuild;
mod partial;
mod paths;
mod python;
pub mod record;
mod store;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cmake::change_behind_database as change_behind_cmake;
pub use command::{flags, invocation, is_nvcc, with_options_files};
pub use edit::{Change, Neighbours, Refusal, change_flags};
pub use links::Link;
pub use partial::{OPAQUE, shown};

use crate::syntax::{Gap, GapKind};
use crate::text::{Encoding, Source, Span};
use crate::toolchain::{Host, NvccOption, Release, Sourced};

/// A folder's entries in order, and whether each is a folder.
pub type Entries = Arc<[(PathBuf, bool)]>;

/// What a reader may ask of the machine.
pub trait Disk {
    /// `None` when there is no such file.
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, String>;
    fn list(&self, folder: &Path) -> Entries;
    /// The same with every kind of file; `list` has only folders, code and build files.
    fn list_all(&self, folder: &Path) -> Entries;
    fn exists(&self, path: &Path) -> bool;
    fn canonical(&self, path: &Path) -> PathBuf;
    /// Through links of either kind.
    fn is_same_file(&self, a: &Path, b: &Path) -> bool;
    fn environment(&self, name: &str) -> Option<String>;
}

/// A build system. Where several describe one source, the earlier in this list takes precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum System {
    /// Real commands: a `compile_commands.json`, or the record of `deice build`.
    Database,
    VisualStudio,
    Eclipse,
    CMake,
    Make,
    Setuptools,
}

/// Every file whose change can change a build, as patterns for an editor's watcher.
pub const WATCHED: [&str; 2] = [
    concat!(
        "**/{compile_commands.json,CMakeLists.txt,CMakeCache.txt,CMakePresets.json,CMakeUserPresets.json,",
        "GNUmakefile,Makefile,makefile,setup.py,.cproject,build.jsonl}"
    ),
    "**/*.{cmake,mk,rsp,vcxproj,props}",
];

impl System {
    /// The system whose projects start from such a file.
    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.file_name()?.to_str()? {
            "compile_commands.json" => Self::Database,
            record::FILE_NAME if record::is_record(file) => Self::Database,
            ".cproject" => Self::Eclipse,
            "CMakeLists.txt" => Self::CMake,
            "GNUmakefile" | "Makefile" | "makefile" => Self::Make,
            "setup.py" => Self::Setuptools,
            name if name.ends_with(".vcxproj") => Self::VisualStudio,
            _ => return None,
        })
    }
}

/// One source in one configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct Compilation {
    pub source: PathBuf,
    pub configuration: Option<String>,
    /// nvcc's arguments, with the marks of `partial`.
    pub arguments: Arc<[String]>,
    /// Where their relative paths start.
    pub folder: PathBuf,
    pub compiler: Option<PathBuf>,
    /// Set if the build file is for one platform only.
    pub host: Option<Host>,
    /// The release that the project's own files state.
    pub release: Option<Sourced<Release>>,
    /// The place in the build file that declares this compilation.
    pub origin: Span,
    /// What the source goes into: a CMake target, or the file that the command writes.
    pub product: Option<String>,
    /// Names for what must hold for it to run, the outermost first: the arms of undecided `if`s, or
    /// a goal other than the default. Another that starts with the same ones runs only if it does.
    pub conditions: Vec<String>,
}

impl Compilation {
    /// Whether the two differ only in their sources, and in where they are written.
    pub fn runs_like(&self, other: &Self) -> bool {
        (&self.configuration, &self.release) == (&other.configuration, &other.release)
            && (Arc::ptr_eq(&self.arguments, &other.arguments) || self.arguments == other.arguments)
            && (&self.folder, &self.compiler, self.host)
                == (&other.folder, &other.compiler, other.host)
    }

    fn is_debug(&self) -> bool {
        self.arguments.iter().any(|word| is_debug_flag(word))
    }
}

#[derive(Clone, Default)]
pub struct Build {
    pub compilations: Vec<Compilation>,
    pub problems: Vec<Gap>,
    /// The links that the compilations themselves do not show; see `all_links`.
    links: Vec<Link>,
}

impl Build {
    pub fn read(system: System, file: &Path, disk: &dyn Disk) -> Self {
        let _span = tracing::info_span!("read build", ?file).entered();
        let source = match disk.read(file) {
            Ok(Some(source)) => source,
            Ok(None) => return Self::default(),
            Err(why) => {
                return Self::broken(Span::new(&Source::new(file, "", Encoding::Utf8), 0..0), why);
            }
        };
        let folder = &project_folder(file, disk);
        let mut build = match system {
            System::Database if record::is_record(file) => record::read(&source, disk),
            System::Database => database::read(&source, disk),
            System::VisualStudio => msbuild::read(&source, folder, disk),
            System::Eclipse => eclipse::read(&source, folder, disk),
            System::CMake => cmake::read(&source, folder, disk),
            System::Make => make::read(&source, folder, disk),
            System::Setuptools => python::read(&source, folder, disk),
        };
        // A project holds many build files that have nothing to do with nvcc.
        if build.compilations.is_empty() && system != System::Database {
            build
                .problems
                .retain(|gap| mentions_cuda(&source.text) || mentions_cuda(&gap.span.source.text));
        }
        build
    }

    fn broken(at: Span, why: impl std::fmt::Display) -> Self {
        Self { problems: vec![problem(at, why)], ..Self::default() }
    }
}

pub fn problem(at: Span, why: impl std::fmt::Display) -> Gap {
    Gap::new(
        GapKind::Build,
        at,
        format!(
            "the build cannot be read here: {why}; mend it, record the real build with `deice build`, or give `flags` in deice.toml"
        ),
    )
}

fn is_debug_flag(word: &str) -> bool {
    NvccOption::named(word).is_some_and(|option| option.short == "-G")
}

/// Whether a script has `-G` outside its comments. In a comment, it is usually CMake's own option.
fn mentions_debug(script: &str) -> bool {
    let code = script.lines().filter_map(|line| line.split('#').next());
    code.flat_map(|line| {
        line.split(|character: char| !character.is_alphanumeric() && character != '-')
    })
    .any(is_debug_flag)
}

fn mentions_cuda(text: &str) -> bool {
    ["CUDA", "Cuda", "cuda", "NVCC", "nvcc", ".cu"].iter().any(|word| text.contains(word))
}

/// Whether a tool wrote the file, and will write it again.
fn is_generated(source: &Source) -> bool {
    let head = source.text.lines().take(5).collect::<String>().to_lowercase();
    ["do not edit", "generated by", "automatically-generated", "automatically generated"]
        .iter()
        .any(|phrase| head.contains(phrase))
}

fn start_of(source: &Arc<Source>) -> Span {
    Span::new(source, 0..0)
}

/// A build file that is a link works in the folder of the link.
fn project_folder(file: &Path, disk: &dyn Disk) -> PathBuf {
    disk.canonical(file.parent().unwrap_or(file))
}

fn folder_of(source: &Source) -> &Path {
    source.path.parent().unwrap_or(&source.path)
}

/// Where an index is in a list of this length. A negative one counts from the end.
fn position(index: isize, length: usize) -> usize {
    usize::try_from(index).map_or(length.saturating_add_signed(index), |index| index.min(length))
}
