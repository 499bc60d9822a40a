//! What CMake has recorded in a build folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::project::{Disk, folder_of, paths};
use crate::text::Source;
use crate::toolchain::{Release, Sourced};

const FILE_NAME: &str = "CMakeCache.txt";

pub struct Cache {
    pub folder: PathBuf,
    pub variables: FxHashMap<String, String>,
    pub release: Option<Sourced<Release>>,
}

impl Cache {
    /// The cache of the build folder that a database's command runs in, or that holds the database.
    pub fn of_database(file: &Source, working_folder: &Path, disk: &dyn Disk) -> Option<Self> {
        working_folder
            .ancestors()
            .chain([folder_of(file)])
            .find_map(|folder| Self::read(folder, disk))
    }

    /// The cache of a project's build folder, if it has just one.
    pub fn of_project(root: &Path, disk: &dyn Disk) -> Option<Self> {
        let listings = ["", "build", "out/build"].map(|name| disk.list(&root.join(name)));
        let folders =
            listings.iter().flat_map(|listing| listing.iter()).filter(|(_, is_folder)| *is_folder);
        let caches = folders.filter_map(|(folder, _)| Self::read(folder, disk));
        let mut caches = caches.filter(|cache| cache.home(disk).as_deref() == Some(root));
        let first = caches.next()?;
        if caches.next().is_none() { Some(first) } else { None }
    }

    fn read(folder: &Path, disk: &dyn Disk) -> Option<Self> {
        let file = disk.read(&folder.join(FILE_NAME)).ok()??;
        let entry = |line: &str| {
            if line.starts_with(['#', '/']) {
                return None;
            }
            let (name, value) = line.split_once('=')?;
            Some((name.split(':').next()?.to_owned(), value.to_owned()))
        };
        let variables: FxHashMap<String, String> = file.text.lines().filter_map(entry).collect();
        let version = ["MAJOR", "MINOR", "PATCH"]
            .map(|part| variables.get(&format!("CMAKE_CACHE_{part}_VERSION")));
        let mut records = paths::glob(folder, "CMakeFiles/[0-9]*/CMakeCUDACompiler.cmake", disk);
        // An earlier CMake may have left its own record beside the current one.
        let current =
            version.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(".");
        records.sort_by_key(|path| !path.parent().is_some_and(|path| path.ends_with(&current)));
        let release = records.first().and_then(|path| {
            let text = &disk.read(path).ok()??.text;
            let (number, _) =
                text.split_once("set(CMAKE_CUDA_COMPILER_VERSION \"")?.1.split_once('"')?;
            if text.contains("set(CMAKE_CUDA_COMPILER_ID \"Clang") {
                return None;
            }
            Some(Sourced::new(number.parse().ok()?, path.display().to_string()))
        });
        Some(Self { folder: folder.to_owned(), variables, release })
    }

    pub fn build_type(&self) -> Option<String> {
        self.variables.get("CMAKE_BUILD_TYPE").filter(|name| !name.is_empty()).cloned()
    }

    /// The folder of the top `CMakeLists.txt`.
    pub fn home(&self, disk: &dyn Disk) -> Option<PathBuf> {
        paths::existing(&self.folder, self.variables.get("CMAKE_HOME_DIRECTORY")?, disk)
    }
}
