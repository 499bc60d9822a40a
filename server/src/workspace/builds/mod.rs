//! The builds of the projects on disk, each read once and when first needed.

mod machine;
mod search;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

pub use machine::Machine;
pub use search::spelled;

use super::lock;
use crate::build::{Build, Compilation, System};
use crate::syntax::Gap;
use search::{BuildFile, Nearby, Search};

pub struct Project {
    pub system: System,
    pub file: PathBuf,
    by_source: FxHashMap<PathBuf, Vec<Compilation>>,
    problems: Vec<Gap>,
    machine: Machine,
}

impl Project {
    fn read(system: System, file: &Path) -> Self {
        let machine = Machine::default();
        let Build { compilations, problems } = Build::read(system, file, &machine);
        let mut by_source: FxHashMap<PathBuf, Vec<Compilation>> = FxHashMap::default();
        compilations.into_iter().for_each(|it| by_source.entry(it.source.clone()).or_default().push(it));
        Self { system, file: file.to_owned(), by_source, problems, machine }
    }

    pub fn compilations(&self, source: &Path) -> &[Compilation] {
        self.by_source.get(source).map_or(&[], Vec::as_slice)
    }

    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_source.keys()
    }
}

/// Where to look for the builds of a folder's files.
pub struct Place<'a> {
    pub folder: &'a Path,
    pub root: PathBuf,
    /// The `build` setting, which replaces the search.
    pub named: &'a [PathBuf],
}

/// A build file near a folder.
struct Candidate {
    file: BuildFile,
    /// It is not above the folder, and not one that lists its sources exactly.
    is_last_resort: bool,
    /// `None` for a part of an earlier candidate's project.
    project: OnceLock<Option<Arc<Project>>>,
}

#[derive(Default)]
pub struct Builds {
    projects: Mutex<FxHashMap<OsString, Arc<OnceLock<Arc<Project>>>>>,
    search: Search,
    /// For each folder, in the order in which they are asked.
    candidates: Mutex<FxHashMap<OsString, Arc<[Candidate]>>>,
    /// For the search and for options files.
    machine: Mutex<Arc<Machine>>,
}

impl Builds {
    pub fn machine(&self) -> Arc<Machine> {
        Arc::clone(&lock(&self.machine))
    }

    pub fn have_changed(&self) -> bool {
        self.machine().has_changed() || lock(&self.projects).values().any(|it| is_outdated(it))
    }

    pub fn forget_changed(&self) {
        lock(&self.projects).retain(|_, project| !is_outdated(project));
        lock(&self.candidates).clear();
        self.search.clear();
        if self.machine().has_changed() {
            *lock(&self.machine) = Arc::default();
        }
    }

    fn candidates(&self, Place { folder, root, named }: &Place) -> Arc<[Candidate]> {
        if let Some(known) = lock(&self.candidates).get(folder.as_os_str()) {
            return Arc::clone(known);
        }
        let machine = &*self.machine();
        let Nearby { above, around } =
            if named.is_empty() { self.search.near(folder, root, machine) } else { self.search.named(named, machine) };
        let mut files: Vec<_> =
            above.into_iter().map(|it| (it, false)).chain(around.into_iter().map(|it| (it, true))).collect();
        let is_exact = |file: &BuildFile| file.system <= System::VisualStudio;
        files.sort_by_key(|(file, is_around)| (!is_exact(file), *is_around, file.precedence()));
        let candidate = |(file, is_around)| Candidate {
            is_last_resort: is_around && !is_exact(&file),
            file,
            project: OnceLock::new(),
        };
        Arc::clone(lock(&self.candidates).entry(folder.into()).or_insert(files.into_iter().map(candidate).collect()))
    }

    /// `earlier` are those of the candidates before it.
    fn project<'a>(&self, candidate: &'a Candidate, earlier: &[&Arc<Project>]) -> Option<&'a Arc<Project>> {
        let BuildFile { system, path, .. } = &candidate.file;
        let has_it = |project: &&Arc<Project>| project.system == System::CMake && project.machine.has_read(path);
        let read = || {
            let slot = Arc::clone(lock(&self.projects).entry(path.as_os_str().into()).or_default());
            Arc::clone(slot.get_or_init(|| Arc::new(Project::read(*system, path))))
        };
        candidate.project.get_or_init(|| (*system != System::CMake || !earlier.iter().any(has_it)).then(read)).as_ref()
    }

    pub fn all_near(&self, place: &Place) -> Vec<Arc<Project>> {
        let (candidates, mut projects) = (self.candidates(place), Vec::new());
        for candidate in candidates.iter() {
            projects.extend(self.project(candidate, &projects));
        }
        projects.into_iter().cloned().collect()
    }

    /// The projects that build a source, and what was wrong with those that were asked. Every database and IDE
    /// project counts; a build that can only be read literally counts where no database has the source.
    pub fn of_source(&self, source: &Path, place: &Place) -> (Vec<Arc<Project>>, Vec<Gap>) {
        let (candidates, mut asked) = (self.candidates(place), Vec::new());
        let (mut found, mut problems): (Vec<Arc<Project>>, _) = (Vec::new(), Vec::new());
        for candidate in candidates.iter() {
            let is_superseded = found.iter().any(|it| it.system == System::Database || it.system >= System::CMake);
            if (candidate.file.system >= System::CMake && is_superseded)
                || (candidate.is_last_resort && !found.is_empty())
            {
                continue;
            }
            let Some(project) = self.project(candidate, &asked) else { continue };
            asked.push(project);
            let builds_it = !project.compilations(source).is_empty();
            if !project.problems.is_empty() && (builds_it || project.file.starts_with(&place.root)) {
                problems.extend(project.problems.iter().cloned());
            }
            found.extend(builds_it.then(|| Arc::clone(project)));
        }
        (found, problems)
    }
}

fn is_outdated(slot: &OnceLock<Arc<Project>>) -> bool {
    slot.get().is_some_and(|project| project.machine.has_changed())
}
