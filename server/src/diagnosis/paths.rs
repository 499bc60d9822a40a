//! The paths in a log's flags, made to lead from the working folder to this machine's files.

use std::path::{Path, PathBuf};

use crate::disk::canonical;
use crate::log::Failure;
use crate::toolchain::{Flag, Flags, Role};

/// To look at a network path is to connect to its host, which a log must not bring about.
pub fn is_local(path: &Path) -> bool {
    !path.to_string_lossy().replace('\\', "/").starts_with("//")
}

/// The failure's flags for a command that runs in `here`, given that its source is `file`. A path that leads to
/// nothing stays as it is.
pub fn rebased_flags(failure: &Failure, file: &Path, here: &Path) -> Option<Flags> {
    let shown = |logged: &str| {
        let Some(path) = moved_like_source(failure, file, logged).or_else(|| as_written(failure, logged)) else {
            return logged.to_owned();
        };
        let path = canonical(&path);
        if path == here { ".".into() } else { path.strip_prefix(here).unwrap_or(&path).display().to_string() }
    };
    let rebased = |flag: Flag| {
        let list = || flag.items().iter().map(|path| shown(path)).collect::<Vec<_>>().join(",");
        match flag.name {
            "-I" => vec![format!("-I{}", list())],
            _ if flag.has_role(Role::HeaderPath) => vec![flag.name.to_owned(), list()],
            _ => flag.words.to_vec(),
        }
    };
    let words: Vec<String> = Flag::all(&failure.flags.as_ref()?.arguments).flat_map(rebased).collect();
    Flags::parse(&words, here).ok()
}

fn as_written(failure: &Failure, logged: &str) -> Option<PathBuf> {
    Some(Path::new(failure.folder.as_ref()?).join(logged)).filter(|path| is_local(path) && path.exists())
}

/// If the log's `/ci/src/a.cu` is `/work/src/a.cu`, then its `/ci/include` is `/work/include`.
fn moved_like_source(failure: &Failure, file: &Path, logged: &str) -> Option<PathBuf> {
    let folder = failure.folder.as_deref().unwrap_or_default();
    let (mut old_root, mut new_root) = (parts(folder, failure.source.as_ref()?), file.to_owned());
    while old_root.last().is_some_and(|last| new_root.file_name().is_some_and(|name| name == *last)) {
        old_root.pop();
        new_root.pop();
    }
    let parts = parts(folder, logged);
    let rest = parts.strip_prefix(old_root.as_slice()).filter(|rest| rest.first() != Some(&"/"))?;
    new_root.extend(rest);
    (is_local(&new_root) && new_root.exists()).then_some(new_root)
}

/// A path of any platform, taken from `folder`. An absolute one starts with `/`.
fn parts<'a>(folder: &'a str, path: &'a str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    for text in [folder, path] {
        if text.starts_with(['/', '\\']) || text.get(1..2) == Some(":") {
            parts = vec!["/"];
        }
        for part in crate::text::components(text) {
            match part {
                ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "/")) => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
    }
    parts
}
