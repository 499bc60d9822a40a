//! The builds of the projects on disk, each read once and when first needed.

mod machine;
mod search;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

pub use machine::Machine;

use super::lock;
use crate::build::{Build, Compilation, System};
use crate::syntax::Gap;
use search::Nearby;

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

#[derive(Default)]
pub struct Builds {
    projects: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Arc<Project>>>>>,
    nearby: Mutex<FxHashMap<PathBuf, Arc<Nearby>>>,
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
        lock(&self.nearby).clear();
        if self.machine().has_changed() {
            *lock(&self.machine) = Arc::default();
        }
    }

    fn project(&self, (system, file): &(System, PathBuf)) -> Arc<Project> {
        let slot = Arc::clone(lock(&self.projects).entry(file.clone()).or_default());
        Arc::clone(slot.get_or_init(|| Arc::new(Project::read(*system, file))))
    }

    fn nearby(&self, Place { folder, root, named }: &Place) -> Arc<Nearby> {
        if let Some(known) = lock(&self.nearby).get(*folder) {
            return Arc::clone(known);
        }
        let machine = &*self.machine();
        let mut nearby =
            if named.is_empty() { Nearby::of(folder, root, machine) } else { Nearby::named(named, machine) };
        // A `CMakeLists.txt` is read as part of the outermost project that has it.
        let depth = |(system, file): &(System, PathBuf)| {
            (*system, (*system == System::CMake).then(|| file.components().count()))
        };
        nearby.above.sort_by_key(depth);
        nearby.around.sort_by_key(depth);
        Arc::clone(lock(&self.nearby).entry(folder.to_path_buf()).or_insert(Arc::new(nearby)))
    }

    pub fn all_near(&self, place: &Place) -> Vec<Arc<Project>> {
        let nearby = self.nearby(place);
        let mut projects = Vec::new();
        for candidate in nearby.above.iter().chain(&nearby.around) {
            projects.extend((!is_part_of(candidate, &projects)).then(|| self.project(candidate)));
        }
        projects
    }

    /// The projects that build a source, and what was wrong with those that were asked. Every database and IDE
    /// project counts; a build that can only be read literally counts where no database has the source.
    pub fn of_source(&self, source: &Path, place: &Place) -> (Vec<Arc<Project>>, Vec<Gap>) {
        let nearby = self.nearby(place);
        let (mut found, mut problems): (Vec<Arc<Project>>, _) = (Vec::new(), Vec::new());
        let mut asked = Vec::new();
        let is_exact = |system| system <= System::VisualStudio;
        let (exact, literal): (Vec<_>, Vec<_>) = nearby.around.iter().partition(|it| is_exact(it.0));
        let exact_above = nearby.above.iter().take_while(|it| is_exact(it.0)).count();
        let (exact_above, others_above) = nearby.above.split_at(exact_above);
        let last_resorts = literal.into_iter().map(|it| (it, true));
        let candidates = exact_above.iter().chain(exact).chain(others_above).map(|it| (it, false)).chain(last_resorts);
        for (candidate, is_last_resort) in candidates {
            let is_superseded = found.iter().any(|it| it.system == System::Database || it.system >= System::CMake);
            if (candidate.0 >= System::CMake && is_superseded)
                || (is_last_resort && !found.is_empty())
                || is_part_of(candidate, &asked)
            {
                continue;
            }
            let project = self.project(candidate);
            asked.push(Arc::clone(&project));
            let builds_it = !project.compilations(source).is_empty();
            if builds_it || project.file.starts_with(&place.root) {
                problems.extend(project.problems.iter().cloned());
            }
            found.extend(builds_it.then_some(project));
        }
        (found, problems)
    }
}

fn is_part_of((system, file): &(System, PathBuf), projects: &[Arc<Project>]) -> bool {
    *system == System::CMake && projects.iter().any(|it| it.system == System::CMake && it.machine.has_read(file))
}

fn is_outdated(slot: &OnceLock<Arc<Project>>) -> bool {
    slot.get().is_some_and(|project| project.machine.has_changed())
}
