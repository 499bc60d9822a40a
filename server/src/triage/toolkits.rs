//! The compilers that a triage may run.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::disk::canonical;
use crate::workspace::toolkit::{self, PROGRAM, Toolkit, nvcc_in};

/// Folders that hold a toolkit in each of their subfolders.
fn usual_parents() -> Vec<PathBuf> {
    let on_windows =
        std::env::var_os("ProgramFiles").map(|it| Path::new(&it).join("NVIDIA GPU Computing Toolkit/CUDA"));
    ["/usr/local", "/opt"].map(PathBuf::from).into_iter().filter(|it| it.is_absolute()).chain(on_windows).collect()
}

/// The one that is asked for, else the build's, else the user's own.
pub fn choose(asked: Option<&Path>, of_build: Option<&Path>) -> Result<Toolkit> {
    if let Some(asked) = asked {
        return named(asked);
    }
    let own = || toolkit::installed().cloned();
    let usual = || ["/usr/local/cuda", "/opt/cuda"].into_iter().find_map(|root| Toolkit::at(nvcc_in(Path::new(root))?));
    let builds =
        of_build.filter(|nvcc| nvcc.is_absolute() && nvcc.is_file()).and_then(|nvcc| Toolkit::at(nvcc.to_owned()));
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
        let variable =
            |name: &str| std::env::var_os(name).map_or("not set".into(), |value| value.display().to_string());
        match self {
            Self::NotFound { of_build } => {
                f.write_str("no nvcc was found; give one with --nvcc PATH. These were tried:")?;
                of_build.iter().try_for_each(|nvcc| write!(f, "\n  the build's compiler ({})", nvcc.display()))?;
                ["PATH", "CUDA_HOME", "CUDA_PATH"]
                    .iter()
                    .try_for_each(|name| write!(f, "\n  {name} ({})", variable(name)))?;
                f.write_str("\n  /usr/local/cuda and /opt/cuda")
            }
            Self::DoesNotRun(path) => {
                write!(
                    f,
                    "`{} --version` does not run or names no CUDA release; give the path of an nvcc",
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
    Ok(Toolkit::at(toolkit::program_at(&nvcc)).ok_or_else(|| NoCompiler::DoesNotRun(path.to_owned()))?)
}

/// One for each release, oldest first: those given, those beside `nvcc`'s toolkit, and those in the usual places.
pub fn installed(nvcc: Option<&Path>, given: &[PathBuf]) -> Result<Vec<Toolkit>> {
    // Either the toolkit's folder or its nvcc may be a link.
    let spellings = nvcc.into_iter().flat_map(|nvcc| [nvcc.to_owned(), canonical(nvcc)]);
    let beside = spellings
        .filter_map(|nvcc| nvcc.ancestors().nth(3).map(Path::to_owned))
        .filter(|parent| parent.parent().is_some() && is_guarded(parent));
    let parents = beside.chain(usual_parents());
    let roots = parents.flat_map(|parent| parent.read_dir().into_iter().flatten().flatten()).map(|entry| entry.path());
    let is_home = |name: &str| name == "CUDA_HOME" || name == "CONDA_PREFIX" || name.starts_with("CUDA_PATH");
    let homes =
        std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_home)).map(|(_, home)| PathBuf::from(home));
    let on_path: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).map(|it| it.join(PROGRAM)).collect();
    let found = roots.chain(homes).filter_map(|root| nvcc_in(&root)).chain(on_path);
    let mut toolkits = given.iter().map(|path| named(path)).collect::<Result<Vec<_>>>()?;
    toolkits.extend(found.filter(|it| it.is_absolute() && it.is_file()).filter_map(Toolkit::at));
    toolkits.sort_by_key(|it| it.release);
    toolkits.dedup_by_key(|it| it.release);
    Ok(toolkits)
}

/// Anyone could have put a program in a folder such as `/tmp`.
fn is_guarded(folder: &Path) -> bool {
    #[cfg(unix)]
    return folder.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o002 == 0);
    #[cfg(not(unix))]
    return folder.is_dir();
}
