//! Finds the build files that may build a folder's sources. `.gitignore` is no guide: it hides
//! build folders.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::disk::{canonical, is_shared_folder};
use crate::project::{Disk, System, record};
use crate::sync::lock;

/// How far below a folder on the way up a build file is found, as in `out/build/x64-debug`.
const DEPTH: usize = 3;
const MAX_FOLDERS: usize = 2_000;

#[derive(Clone)]
pub struct BuildFile {
    pub system: System,
    pub path: Arc<Path>,
    depth: usize,
    /// How many folders below a `Level` it was found, and whether the first of them is not named
    /// like a build folder.
    detour: (usize, bool),
}

/// Of the build files that are not above a source, the lowest is asked first.
pub type Rank = ((System, usize), (usize, bool));

impl BuildFile {
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self {
            system: System::of(path)?,
            path: path.into(),
            depth: path.components().count(),
            detour: (0, false),
        })
    }

    pub fn rank(&self) -> Rank {
        (self.precedence(), self.detour)
    }

    /// Whether it lists its sources one by one, so that it counts wherever it lies.
    pub fn is_exact(&self) -> bool {
        self.system <= System::VisualStudio
    }

    /// A `CMakeLists.txt` is read as part of the outermost project that has it.
    pub fn precedence(&self) -> (System, usize) {
        (self.system, if self.system == System::CMake { self.depth } else { 0 })
    }
}

/// A folder on the way up from a source.
pub struct Level<'a> {
    pub folder: &'a Path,
    pub files: Vec<BuildFile>,
    /// Above the project's root, only folders that are named like build folders are entered.
    pub is_in_project: bool,
}

/// A folder's build files, and the subfolders that are worth a look.
struct Contents {
    files: Vec<BuildFile>,
    folders: Vec<Subfolder>,
}

#[derive(Clone)]
struct Subfolder {
    path: Arc<std::ffi::OsStr>,
    is_for_builds: bool,
}

/// The searches from the folders of one project pass through the same places.
#[derive(Default)]
pub struct BuildSearch(Mutex<FxHashMap<OsString, Arc<Contents>>>);

impl BuildSearch {
    /// From a folder up to the top of its repository.
    pub fn levels<'a>(&self, folder: &'a Path, root: &Path, disk: &dyn Disk) -> Vec<Level<'a>> {
        let mut levels = Vec::new();
        for above in
            folder.ancestors().take_while(|path| path.starts_with(root) || !is_shared_folder(path))
        {
            let files = self.contents(above, disk).files.clone();
            levels.push(Level { folder: above, files, is_in_project: above.starts_with(root) });
            if disk.exists(&above.join(".git")) && !above.join(".git").is_file() {
                break;
            }
        }
        levels
    }

    /// The build files in a level's subfolders: the nearest first, and of those the ones in build
    /// folders.
    pub fn below(&self, level: &Level, disk: &dyn Disk) -> Vec<BuildFile> {
        let top = self.contents(level.folder, disk);
        let entered =
            top.folders.iter().filter(|subfolder| level.is_in_project || subfolder.is_for_builds);
        let mut queue: VecDeque<_> =
            entered.map(|subfolder| (subfolder.clone(), (1, !subfolder.is_for_builds))).collect();
        queue.make_contiguous().sort_by_key(|(_, detour)| *detour);
        let mut files = Vec::new();
        for _ in 0..MAX_FOLDERS {
            let Some((folder, detour @ (depth, is_aside))) = queue.pop_front() else { break };
            let contents = self.contents(Path::new(&folder.path), disk);
            files.extend(contents.files.iter().map(|file| BuildFile { detour, ..file.clone() }));
            if depth < DEPTH {
                queue.extend(
                    contents
                        .folders
                        .iter()
                        .map(|subfolder| (subfolder.clone(), (depth + 1, is_aside))),
                );
            }
        }
        files
    }

    /// The build files that the user has named, or that lie in the folders named.
    pub fn named(&self, paths: &[PathBuf], disk: &dyn Disk) -> Vec<BuildFile> {
        let of_path = |path: &PathBuf| {
            BuildFile::at(path)
                .map_or_else(|| self.contents(path, disk).files.clone(), |file| vec![file])
        };
        paths.iter().flat_map(of_path).collect()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    fn contents(&self, folder: &Path, disk: &dyn Disk) -> Arc<Contents> {
        if let Some(known) = lock(&self.0).get(folder.as_os_str()) {
            return Arc::clone(known);
        }
        let contents = Arc::new(Contents::of(folder, disk));
        Arc::clone(lock(&self.0).entry(folder.into()).or_insert(contents))
    }
}

impl Contents {
    fn of(folder: &Path, disk: &dyn Disk) -> Self {
        let entries = disk.list(folder);
        let of_kind = |is_folder: bool| {
            entries.iter().filter(move |(_, kind)| *kind == is_folder).map(|(path, _)| path)
        };
        let records = of_kind(true).filter(|path| path.ends_with(record::FOLDER));
        let record = records.map(|path| path.join(record::FILE_NAME)).find(|it| disk.exists(it));
        let files: Vec<BuildFile> =
            of_kind(false).chain(&record).filter_map(|path| BuildFile::at(path)).collect();
        let is_configured = of_kind(false)
            .any(|path| path.file_name().is_some_and(|name| name == "CMakeCache.txt"));
        let is_source = files.iter().any(|file| file.system == System::CMake);
        // What CMake generates says nothing that its database or its own files do not.
        let is_wanted = |file: &BuildFile| {
            !is_configured || matches!(file.system, System::Database | System::CMake)
        };
        let worthwhile = |path: &PathBuf| {
            let name = path.file_name()?.to_string_lossy().to_lowercase();
            let is_for_builds =
                name.contains("build") || ["out", "debug", "release"].contains(&name.as_str());
            let is_visible = (!name.starts_with('.') || name == ".build")
                && name != "node_modules"
                && name != "cmakefiles";
            (is_visible && (!is_configured || is_source || is_for_builds))
                .then(|| Subfolder { path: path.as_os_str().into(), is_for_builds })
        };
        Self {
            files: files.into_iter().filter(is_wanted).collect(),
            folders: of_kind(true).filter_map(worthwhile).collect(),
        }
    }
}

/// One spelling for a build that the user names. A build file that is a link stays one, since it
/// works in its own folder.
pub fn spelled(path: &Path) -> PathBuf {
    let link =
        || Some(canonical(std::path::absolute(path).ok()?.parent()?).join(path.file_name()?));
    if System::of(path).is_some()
        && let Some(link) = link()
    {
        return link;
    }
    canonical(path)
}
