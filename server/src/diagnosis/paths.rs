//! Rewrites the paths in a log's flags so that they name this machine's files.

use std::path::{Path, PathBuf};

use crate::disk::canonical;
use crate::log::Failure;
use crate::toolchain::{Flag, Role, Stage};

/// Looking at a network path connects to its host, and a log must not be able to cause that.
pub fn is_local(path: &Path) -> bool {
    !path.to_string_lossy().replace('\\', "/").starts_with("//")
}

/// A file as a word of a command that runs in `here`.
pub fn as_argument(file: &Path, here: &Path) -> String {
    let name = file.strip_prefix(here).unwrap_or(file).display().to_string();
    if name.starts_with('-') { format!("./{name}") } else { name }
}

/// The log's nvcc or ptxas, if this machine has a file of that name.
pub fn local_compiler(failure: &Failure) -> Option<&str> {
    let is_here = |path: &Path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        (name == "nvcc" || Stage::named(&name) == Some(Stage::Ptxas))
            && path.is_absolute()
            && is_local(path)
            && path.is_file()
    };
    failure.compiler.as_deref().filter(|path| is_here(Path::new(path)))
}

/// Some of a failure's flags for a command that runs in `here`, given that its source is `file`. A path
/// that leads to nothing stays as it is.
pub fn rebased(words: &[String], failure: &Failure, file: &Path, here: &Path) -> Vec<String> {
    let shown = |logged: &str| {
        let Some(path) =
            moved_like_source(failure, file, logged).or_else(|| as_written(failure, logged))
        else {
            return logged.to_owned();
        };
        let path = canonical(&path);
        if path == here {
            ".".into()
        } else {
            path.strip_prefix(here).unwrap_or(&path).display().to_string()
        }
    };
    let rebased = |flag: Flag| {
        let list = || flag.items().iter().map(|path| shown(path)).collect::<Vec<_>>().join(",");
        match flag.name {
            "-I" => vec![format!("-I{}", list())],
            _ if flag.has_role(Role::HeaderPath) => vec![flag.name.to_owned(), list()],
            _ => flag.words.to_vec(),
        }
    };
    Flag::all(words).flat_map(rebased).collect()
}

fn as_written(failure: &Failure, logged: &str) -> Option<PathBuf> {
    Some(Path::new(failure.folder.as_ref()?).join(logged))
        .filter(|path| is_local(path) && path.exists())
}

/// If the log's `/ci/src/a.cu` is `/work/src/a.cu`, then its `/ci/include` is `/work/include`.
fn moved_like_source(failure: &Failure, file: &Path, logged: &str) -> Option<PathBuf> {
    let folder = failure.folder.as_deref().unwrap_or_default();
    let mut old_root = resolved(folder, failure.source.as_ref()?);
    let mut new_root = file.to_owned();
    while old_root.file_name().is_some() && old_root.file_name() == new_root.file_name() {
        old_root.pop();
        new_root.pop();
    }
    let logged = resolved(folder, logged);
    new_root.push(logged.strip_prefix(old_root).ok().filter(|rest| !rest.has_root())?);
    (is_local(&new_root) && new_root.exists()).then_some(new_root)
}

/// A path of any platform, taken from `folder`. A drive becomes a folder at the top.
fn resolved(folder: &str, path: &str) -> PathBuf {
    let portable = |path: &str| {
        let has_drive = path.get(1..2) == Some(":");
        PathBuf::from(format!("{}{}", if has_drive { "/" } else { "" }, path.replace('\\', "/")))
    };
    path_clean::clean(portable(folder).join(portable(path)))
        .components()
        .filter(|part| part.as_os_str() != ".")
        .collect()
}
