//! The builds of the projects on disk, each read once and when first needed.

mod machine;
mod project;
mod search;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub use machine::Machine;
pub use project::{Group, Project};
use rustc_hash::{FxHashMap, FxHashSet};
pub use search::spelled;
use search::{BuildFile, BuildSearch};

use super::walk;
use crate::disk::stamp;
use crate::project::System;
use crate::project::record::is_record;
use crate::sync::lock;
use crate::syntax::{Gap, GapKind};

/// Where to look for the builds of a folder's files.
pub struct Place<'a> {
    pub folder: &'a Path,
    pub root: PathBuf,
    /// The `build` setting, which replaces the search.
    pub named: &'a [PathBuf],
}

/// The build files in one folder and below it. All the sources under that folder share it.
struct Neighbourhood {
    /// The one of the folder above.
    outer: Option<Arc<Neighbourhood>>,
    own: Vec<BuildFile>,
    below: Vec<BuildFile>,
    exact_below: OnceLock<Arc<Group>>,
    /// These and `own_group` are read only when nothing better has the file.
    others_below: OnceLock<Arc<Group>>,
    own_group: OnceLock<Arc<Group>>,
}

impl Neighbourhood {
    fn new(outer: Option<Arc<Self>>, own: Vec<BuildFile>, below: Vec<BuildFile>) -> Arc<Self> {
        let (exact_below, others_below, own_group) = Default::default();
        Arc::new(Self { outer, own, below, exact_below, others_below, own_group })
    }

    /// The nearest first.
    fn and_outer(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |neighbourhood| neighbourhood.outer.as_deref())
    }

    /// In the order in which they are asked.
    fn files_above(&self) -> Vec<&BuildFile> {
        let mut files: Vec<&BuildFile> =
            self.and_outer().flat_map(|neighbourhood| &neighbourhood.own).collect();
        files.sort_by_key(|file| file.precedence());
        files
    }
}

#[derive(PartialEq, Eq, Hash)]
enum NeighbourhoodKey {
    Found { folder: OsString, root: OsString },
    Named(Vec<PathBuf>),
}

#[derive(Default)]
pub struct Builds {
    projects: Mutex<FxHashMap<OsString, Arc<OnceLock<Arc<Project>>>>>,
    search: BuildSearch,
    neighbourhoods: Mutex<FxHashMap<NeighbourhoodKey, Arc<Neighbourhood>>>,
    repositories: Mutex<FxHashMap<PathBuf, Arc<Group>>>,
    /// For the search and for options files.
    machine: Mutex<Arc<Machine>>,
}

impl Builds {
    pub fn machine(&self) -> Arc<Machine> {
        Arc::clone(&lock(&self.machine))
    }

    pub fn have_changed(&self) -> bool {
        self.machine().has_changed() || lock(&self.projects).values().any(|slot| is_outdated(slot))
    }

    pub fn forget_changed(&self) {
        lock(&self.projects).retain(|_, project| !is_outdated(project));
        lock(&self.neighbourhoods).clear();
        lock(&self.repositories).clear();
        self.search.clear();
        if self.machine().has_changed() {
            *lock(&self.machine) = Arc::default();
        }
    }

    /// Every project that may build a file of the place. One may be in several groups.
    pub fn groups_near(&self, place: &Place) -> Vec<Arc<Group>> {
        let Some(nearest) = self.neighbourhood(place) else { return Vec::new() };
        let mut groups: Vec<&Arc<Group>> =
            nearest.and_outer().map(|neighbourhood| self.own_group(neighbourhood)).collect();
        groups.extend(nearest.and_outer().flat_map(|neighbourhood| {
            [self.below(neighbourhood, true), self.below(neighbourhood, false)]
        }));
        groups.into_iter().cloned().collect()
    }

    /// Every project in a repository, at any depth. Only an edit to a build file needs so many.
    pub fn all_under(&self, top: &Path) -> Arc<Group> {
        let read = || {
            let files: Vec<BuildFile> = walk(top).filter_map(|path| BuildFile::at(&path)).collect();
            self.read_group(files.iter(), None)
        };
        Arc::clone(lock(&self.repositories).entry(top.to_owned()).or_insert_with(read))
    }

    /// The projects that build a source, and the problems met in reading them. Every compilation
    /// database and IDE project counts. A build script, which we can only partly evaluate, counts
    /// only if no database has the source.
    pub fn of_source(&self, source: &Path, place: &Place) -> (Vec<Arc<Project>>, Vec<Gap>) {
        let mut lookup = SourceLookup {
            source,
            root: &place.root,
            asked: Vec::new(),
            found: Vec::new(),
            problems: Vec::new(),
        };
        let Some(nearest) = self.neighbourhood(place) else { return (Vec::new(), Vec::new()) };
        let around = |is_exact: bool| {
            let groups =
                nearest.and_outer().map(|neighbourhood| self.below(neighbourhood, is_exact));
            let mut projects: Vec<_> = groups.flat_map(|group| group.concerning(source)).collect();
            projects.sort_by_key(|(rank, _)| *rank);
            projects.into_iter().map(|(_, project)| Arc::clone(project)).collect::<Vec<_>>()
        };
        let (exact, others): (Vec<_>, Vec<_>) =
            nearest.files_above().into_iter().partition(|file| file.is_exact());
        let exact_around = around(true);
        for file in exact {
            lookup.ask(self.project(file));
        }
        for project in exact_around {
            lookup.ask(project);
        }
        let overruled = self.take_old_records(&mut lookup.found, &others);
        for file in others {
            if !lookup.supersedes(file.system)
                && !is_part_of(&file.path, file.system, &lookup.asked)
            {
                lookup.ask(self.project(file));
            }
        }
        // A build beside the source, and not above it, is the last resort.
        let last_resorts = if lookup.found.is_empty() { around(false) } else { Vec::new() };
        for project in last_resorts {
            if lookup.found.is_empty() && !is_part_of(&project.file, project.system, &lookup.asked)
            {
                lookup.ask(project);
            }
        }
        if lookup.found.is_empty() {
            let why =
                "a build file has changed since this compile was recorded; run `deice build` again";
            let compilations = overruled.iter().flat_map(|record| record.compilations(source));
            let gaps =
                compilations.map(|it| Gap::new(GapKind::Build, it.origin.clone(), why.to_owned()));
            lookup.problems.extend(gaps);
            lookup.found = overruled;
        }
        (lookup.found, lookup.problems)
    }

    /// Removes the records of `deice build` that are older than a script, or than another of `found`.
    fn take_old_records(
        &self,
        found: &mut Vec<Arc<Project>>,
        scripts: &[&BuildFile],
    ) -> Vec<Arc<Project>> {
        if !found.iter().any(|project| is_record(&project.file)) {
            return Vec::new();
        }
        let machine = self.machine();
        let others = found.iter().map(|project| &*project.file).filter(|file| !is_record(file));
        let files = others.chain(scripts.iter().map(|script| &*script.path));
        let newest = files.map(|file| machine.watched_stamp(file)).max().flatten();
        found.extract_if(.., |it| is_record(&it.file) && stamp(&it.file) < newest).collect()
    }

    /// `None` where not even the folder itself may be searched.
    fn neighbourhood(
        &self,
        &Place { folder, ref root, named }: &Place,
    ) -> Option<Arc<Neighbourhood>> {
        let machine = &*self.machine();
        if !named.is_empty() {
            let make = || Neighbourhood::new(None, self.search.named(named, machine), Vec::new());
            return Some(self.remembered(NeighbourhoodKey::Named(named.to_vec()), make));
        }
        let key =
            |folder: &Path| NeighbourhoodKey::Found { folder: folder.into(), root: root.into() };
        if let Some(known) = lock(&self.neighbourhoods).get(&key(folder)) {
            return Some(Arc::clone(known));
        }
        let mut outer = None;
        for level in self.search.levels(folder, root, machine).iter().rev() {
            let make = || {
                Neighbourhood::new(outer, level.files.clone(), self.search.below(level, machine))
            };
            outer = Some(self.remembered(key(level.folder), make));
        }
        outer
    }

    fn remembered(
        &self,
        key: NeighbourhoodKey,
        make: impl FnOnce() -> Arc<Neighbourhood>,
    ) -> Arc<Neighbourhood> {
        let known = lock(&self.neighbourhoods).get(&key).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            Arc::clone(lock(&self.neighbourhoods).entry(key).or_insert(made))
        })
    }

    fn own_group<'a>(&self, neighbourhood: &'a Neighbourhood) -> &'a Arc<Group> {
        neighbourhood.own_group.get_or_init(|| {
            self.read_group(neighbourhood.own.iter(), neighbourhood.outer.as_deref())
        })
    }

    fn below<'a>(&self, neighbourhood: &'a Neighbourhood, is_exact: bool) -> &'a Arc<Group> {
        let files = neighbourhood.below.iter().filter(|file| file.is_exact() == is_exact);
        if is_exact {
            neighbourhood.exact_below.get_or_init(|| self.read_group(files, None))
        } else {
            neighbourhood.others_below.get_or_init(|| self.read_group(files, Some(neighbourhood)))
        }
    }

    /// Leaves out each `CMakeLists.txt` that is a part of a project before it, or of one in the
    /// folders `above`.
    fn read_group<'a>(
        &self,
        files: impl Iterator<Item = &'a BuildFile>,
        above: Option<&Neighbourhood>,
    ) -> Arc<Group> {
        let mut files: Vec<&BuildFile> = files.collect();
        files.sort_by_key(|file| file.precedence());
        let mut group = Group::default();
        let mut parts = FxHashSet::default();
        for file in files {
            let is_part = file.system == System::CMake && {
                let mut outer = above.into_iter().flat_map(Neighbourhood::and_outer);
                parts.contains(&*file.path)
                    || outer.any(|neighbourhood| {
                        is_part_of(&file.path, file.system, &self.own_group(neighbourhood).projects)
                    })
            };
            if !is_part {
                let project = self.project(file);
                if project.system == System::CMake {
                    parts.extend(project.machine.files_read());
                }
                group.push(file.rank(), project);
            }
        }
        Arc::new(group)
    }

    fn project(&self, file: &BuildFile) -> Arc<Project> {
        let slot =
            Arc::clone(lock(&self.projects).entry(file.path.as_os_str().into()).or_default());
        Arc::clone(slot.get_or_init(|| Arc::new(Project::read(file))))
    }
}

/// The search for the projects of one source.
struct SourceLookup<'a> {
    source: &'a Path,
    root: &'a Path,
    asked: Vec<Arc<Project>>,
    found: Vec<Arc<Project>>,
    problems: Vec<Gap>,
}

impl SourceLookup<'_> {
    fn supersedes(&self, system: System) -> bool {
        system >= System::CMake
            && self.found.iter().any(|project| {
                project.system == System::Database || project.system >= System::CMake
            })
    }

    fn ask(&mut self, project: Arc<Project>) {
        if self.asked.iter().any(|other| Arc::ptr_eq(other, &project)) {
            return;
        }
        let builds_it = !project.compilations(self.source).is_empty();
        if builds_it || project.file.starts_with(self.root) {
            self.problems.extend(project.problems.iter().cloned());
        }
        if builds_it {
            self.found.push(Arc::clone(&project));
        }
        self.asked.push(project);
    }
}

/// Whether a `CMakeLists.txt` has been read as a subdirectory of one of these.
fn is_part_of(file: &Path, system: System, projects: &[Arc<Project>]) -> bool {
    system == System::CMake
        && projects
            .iter()
            .any(|project| project.system == System::CMake && project.machine.has_read(file))
}

fn is_outdated(slot: &OnceLock<Arc<Project>>) -> bool {
    slot.get().is_some_and(|project| project.machine.has_changed())
}
