//! Finds the build files that may build a folder's sources. `.gitignore` is no guide: it hides build folders.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::build::{Disk, System};

/// How far below a folder on the way up a build file is found, as in `out/build/x64-debug`.
const DEPTH: usize = 3;
const MAX_FOLDERS: usize = 2_000;

#[derive(Default)]
pub struct Nearby {
    /// In the folder or one above it, nearest first.
    pub above: Vec<(System, PathBuf)>,
    /// In the subfolders of those.
    pub around: Vec<(System, PathBuf)>,
}

impl Nearby {
    /// Above the project's `root`, only folders that are named like build folders are entered.
    pub fn of(folder: &Path, root: &Path, disk: &dyn Disk) -> Self {
        let (mut nearby, mut queue) = (Self::default(), VecDeque::new());
        let mut seen: FxHashSet<PathBuf> = folder.ancestors().map(Path::to_owned).collect();
        for above in folder.ancestors().take_while(|it| it.starts_with(root) || !is_shared(it)) {
            let (files, mut folders) = contents(above, disk);
            nearby.above.extend(files);
            folders.retain(|it| above.starts_with(root) || is_build_folder(it));
            queue.extend(folders.into_iter().map(|it| (it, 1)));
            if disk.exists(&above.join(".git")) && !above.join(".git").is_file() {
                break;
            }
        }
        queue.make_contiguous().sort_by_key(|(folder, _)| !is_build_folder(folder));
        while let Some((folder, depth)) = queue.pop_front().filter(|_| seen.len() < MAX_FOLDERS) {
            if seen.insert(folder.clone()) {
                let (files, folders) = contents(&folder, disk);
                nearby.around.extend(files);
                queue.extend(folders.into_iter().filter(|_| depth < DEPTH).map(|it| (it, depth + 1)));
            }
        }
        nearby
    }

    /// The build files that the user has named, or that lie in the folders named.
    pub fn named(paths: &[PathBuf], disk: &dyn Disk) -> Self {
        let of_path =
            |path: &PathBuf| System::of(path).map_or_else(|| contents(path, disk).0, |it| vec![(it, path.clone())]);
        Self { above: paths.iter().flat_map(of_path).collect(), around: Vec::new() }
    }
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_build_folder(path: &Path) -> bool {
    let name = name(path);
    name.contains("build") || ["out", "debug", "release"].contains(&name.as_str())
}

/// A build file in a folder such as `/tmp` may be anyone's.
fn is_shared(folder: &Path) -> bool {
    #[cfg(unix)]
    return folder.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o002 != 0);
    #[cfg(not(unix))]
    return folder.parent().is_none();
}

/// A folder's build files, and the subfolders that are worth a look.
fn contents(folder: &Path, disk: &dyn Disk) -> (Vec<(System, PathBuf)>, Vec<PathBuf>) {
    let (folders, files): (Vec<_>, Vec<_>) = disk.list(folder).into_iter().partition(|(_, is_folder)| *is_folder);
    let has = |name: &str| files.iter().any(|(path, _)| path.ends_with(name));
    let (is_configured, is_source) = (has("CMakeCache.txt"), has("CMakeLists.txt"));
    // What CMake generates says nothing that its database or its own files do not.
    let is_wanted = |system| !is_configured || matches!(system, System::Database | System::CMake);
    let files = files.into_iter().filter_map(|(path, _)| Some((System::of(&path).filter(|&it| is_wanted(it))?, path)));
    let is_worthwhile = |path: &PathBuf| {
        let name = name(path);
        (!name.starts_with('.') || name == ".build") && name != "node_modules" && name != "cmakefiles"
    };
    let folders = folders.into_iter().map(|(path, _)| path).filter(is_worthwhile);
    (files.collect(), folders.filter(|it| !is_configured || is_source || is_build_folder(it)).collect())
}
