//! Finds this machine's CUDA toolkits, and asks each for its release.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Cancel, Invocation, Limits};
use crate::disk::{Stamp, canonical, is_shared_folder, stamp};
use crate::sync::lock;
use crate::toolchain::Release;

const PROGRAM: &str = if cfg!(windows) { "nvcc.exe" } else { "nvcc" };

#[derive(Clone)]
pub struct Toolkit {
    pub nvcc: PathBuf,
    pub release: Release,
}

impl Toolkit {
    /// Asks a compiler for its release.
    pub fn at(nvcc: PathBuf) -> Option<Self> {
        let banner = version(Invocation::new(&nvcc, ["--version"]))?;
        Some(Self { release: Release::from_banner(&banner)?, nvcc })
    }

    /// The same with its ptxas in place of its nvcc.
    pub fn ptxas(&self) -> Option<Self> {
        let name = if cfg!(windows) { "ptxas.exe" } else { "ptxas" };
        let mut beside = [self.nvcc.clone(), canonical(&self.nvcc)]
            .map(|it| it.with_file_name(name))
            .into_iter();
        Self::at(beside.find(|ptxas| ptxas.is_file())?)
    }
}

/// What a program prints when it is asked for its version.
pub fn version(mut question: Invocation) -> Option<String> {
    const TIMEOUT: Duration = Duration::from_secs(5);
    let limits =
        Limits { cpu: TIMEOUT, is_cpu_per_stage: false, wall: TIMEOUT, memory_bytes: u64::MAX };
    question.environment.insert("LC_ALL".into(), Some("C".into()));
    Some(question.run(limits, &Cancel::default()).ok()?.messages.trim().to_owned())
}

/// Each nvcc on `PATH`, and then under the folders that these variables name.
fn on_path_or_under(variables: &[String]) -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let homes =
        variables.iter().filter_map(std::env::var_os).map(|home| Path::new(&home).join("bin"));
    // A relative entry would find a program of the project in the working folder.
    let folders = std::env::split_paths(&path).chain(homes).filter(|folder| folder.is_absolute());
    let found = which::which_in_global("nvcc", std::env::join_paths(folders).ok());
    found.into_iter().flatten().collect()
}

/// The user's own: the first that answers on `PATH`, or under `CUDA_HOME` or `CUDA_PATH`.
pub fn users_own() -> Option<&'static Toolkit> {
    static FOUND: LazyLock<Option<Toolkit>> = LazyLock::new(|| {
        on_path_or_under(&["CUDA_HOME".into(), "CUDA_PATH".into()])
            .into_iter()
            .find_map(Toolkit::at)
    });
    FOUND.as_ref()
}

/// The toolkit at a path of the user's. Its compiler is asked only once for as long as it is the
/// same file.
pub fn remembered(path: &Path) -> Option<Toolkit> {
    type Answer = ((PathBuf, Stamp), Option<Toolkit>);
    static LAST: Mutex<Option<Answer>> = Mutex::new(None);
    let nvcc = program_at(path);
    let identity = (canonical(&nvcc), stamp(&nvcc));
    let mut last = lock(&LAST);
    last.take_if(|(known, _)| *known != identity);
    let (_, toolkit) = last.get_or_insert_with(|| (identity, Toolkit::at(nvcc.clone())));
    toolkit.as_ref().map(|toolkit| Toolkit { nvcc, release: toolkit.release })
}

/// The nvcc that a user means by a path: itself, or the one of the toolkit in that folder.
pub fn program_at(path: &Path) -> PathBuf {
    if path.is_dir() {
        nvcc_in(path).unwrap_or_else(|| path.join(PROGRAM))
    } else {
        path.to_owned()
    }
}

fn nvcc_in(root: &Path) -> Option<PathBuf> {
    Some(root.join("bin").join(PROGRAM)).filter(|nvcc| nvcc.is_file())
}

/// Folders that hold a toolkit in each of their subfolders.
fn usual_parents() -> Vec<PathBuf> {
    let on_windows = std::env::var_os("ProgramFiles")
        .map(|name| Path::new(&name).join("NVIDIA GPU Computing Toolkit/CUDA"));
    ["/usr/local", "/opt"]
        .map(PathBuf::from)
        .into_iter()
        .filter(|path| path.is_absolute())
        .chain(on_windows)
        .collect()
}

/// The one that is asked for, else the build's, else the user's own.
pub fn choose(asked: Option<&Path>, of_build: Option<&Path>) -> Result<Toolkit> {
    if let Some(asked) = asked {
        return named(asked);
    }
    let own = || users_own().cloned();
    let usual = || {
        ["/usr/local/cuda", "/opt/cuda"]
            .into_iter()
            .find_map(|root| Toolkit::at(nvcc_in(Path::new(root))?))
    };
    let builds = of_build
        .filter(|nvcc| nvcc.is_absolute() && nvcc.is_file())
        .and_then(|nvcc| Toolkit::at(nvcc.to_owned()));
    if let Some(found) = builds.or_else(own).or_else(usual) {
        return Ok(found);
    }
    bail!(NoCompiler::NotFound { of_build: of_build.map(Path::to_owned) })
}

/// The error of a triage that has nothing to compile with.
#[derive(Debug)]
pub enum NoCompiler {
    NotFound { of_build: Option<PathBuf> },
    DoesNotRun(PathBuf),
}

impl std::fmt::Display for NoCompiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let variable = |name: &str| {
            std::env::var_os(name).map_or("not set".into(), |value| value.display().to_string())
        };
        match self {
            Self::NotFound { of_build } => {
                f.write_str("no nvcc was found; give one with --nvcc PATH. These were tried:")?;
                if let Some(nvcc) = of_build {
                    write!(f, "\n  the build's compiler ({})", nvcc.display())?;
                }
                for name in ["PATH", "CUDA_HOME", "CUDA_PATH"] {
                    write!(f, "\n  {name} ({})", variable(name))?;
                }
                f.write_str("\n  /usr/local/cuda and /opt/cuda")
            }
            Self::DoesNotRun(path) => {
                write!(
                    f,
                    "`{} --version` does not run or names no CUDA release; give the path of an \
                     nvcc",
                    path.display()
                )
            }
        }
    }
}

impl std::error::Error for NoCompiler {}

/// An nvcc, or its toolkit's folder. It will run in another folder, so its path is made absolute.
pub fn named(path: &Path) -> Result<Toolkit> {
    let is_bare = path.components().count() == 1 && !path.exists();
    let nvcc = if is_bare { path.to_owned() } else { std::path::absolute(path)? };
    Ok(Toolkit::at(program_at(&nvcc)).ok_or_else(|| NoCompiler::DoesNotRun(path.to_owned()))?)
}

/// One for each release, oldest first: those given, those beside `nvcc`'s toolkit, and those in the
/// usual places.
pub fn installed(nvcc: Option<&Path>, given: &[PathBuf]) -> Result<Vec<Toolkit>> {
    // Either the toolkit's folder or its nvcc may be a link.
    let spellings = nvcc.into_iter().flat_map(|nvcc| [nvcc.to_owned(), canonical(nvcc)]);
    let beside = spellings
        .filter_map(|nvcc| nvcc.ancestors().nth(3).map(Path::to_owned))
        .filter(|parent| parent.parent().is_some() && !is_shared_folder(parent));
    let parents = beside.chain(usual_parents());
    let roots = parents
        .flat_map(|parent| parent.read_dir().into_iter().flatten().flatten())
        .map(|entry| entry.path());
    let is_home =
        |name: &str| name == "CUDA_HOME" || name == "CONDA_PREFIX" || name.starts_with("CUDA_PATH");
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let homes: Vec<String> = names.filter(|name| is_home(name)).collect();
    let found = roots.filter_map(|root| nvcc_in(&root)).chain(on_path_or_under(&homes));
    let mut toolkits = given.iter().map(|path| named(path)).collect::<Result<Vec<_>>>()?;
    toolkits
        .extend(found.filter(|path| path.is_absolute() && path.is_file()).filter_map(Toolkit::at));
    toolkits.sort_by_key(|toolkit| toolkit.release);
    toolkits.dedup_by_key(|toolkit| toolkit.release);
    Ok(toolkits)
}
