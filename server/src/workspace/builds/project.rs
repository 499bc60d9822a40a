//! One build that has been read, and an index of many.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Machine;
use super::search::{BuildFile, Rank};
use crate::project::{Build, Compilation, Link, System};
use crate::syntax::Gap;

pub struct Project {
    pub system: System,
    pub file: PathBuf,
    by_source: FxHashMap<PathBuf, Vec<Compilation>>,
    by_conditions: FxHashMap<Vec<String>, BTreeSet<PathBuf>>,
    pub(super) problems: Vec<Gap>,
    pub machine: Machine,
    pub links: BTreeSet<Link>,
}

impl Project {
    pub(super) fn read(file: &BuildFile) -> Self {
        let machine = Machine::default();
        let build = Build::read(file.system, &file.path, &machine);
        let links = build.all_links(file.system);
        let Build { compilations, problems, .. } = build;
        let mut by_source: FxHashMap<PathBuf, Vec<Compilation>> = FxHashMap::default();
        let mut by_conditions: FxHashMap<Vec<String>, BTreeSet<PathBuf>> = FxHashMap::default();
        for compilation in compilations {
            let alike = by_conditions.entry(compilation.conditions.clone()).or_default();
            alike.insert(compilation.source.clone());
            by_source.entry(compilation.source.clone()).or_default().push(compilation);
        }
        Self {
            system: file.system,
            file: file.path.to_path_buf(),
            by_source,
            by_conditions,
            problems,
            machine,
            links,
        }
    }

    pub fn compilations(&self, source: &Path) -> &[Compilation] {
        self.by_source.get(source).map_or(&[], Vec::as_slice)
    }

    /// The sources that are built whenever something with these conditions is.
    pub fn sources_built_under(&self, conditions: &[String]) -> Vec<&PathBuf> {
        let outer = (0..=conditions.len()).map(|length| &conditions[..length]);
        outer.filter_map(|conditions| self.by_conditions.get(conditions)).flatten().collect()
    }

    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_source.keys()
    }
}

/// Projects in the order in which they are asked. A tree of samples has thousands, and a source
/// must not ask them all.
#[derive(Default)]
pub struct Group {
    pub projects: Vec<Arc<Project>>,
    ranks: Vec<Rank>,
    /// These hold positions in `projects`.
    by_source: FxHashMap<PathBuf, Vec<usize>>,
    with_problems: Vec<usize>,
}

impl Group {
    pub(super) fn push(&mut self, rank: Rank, project: Arc<Project>) {
        let position = self.projects.len();
        for source in project.sources() {
            self.by_source.entry(source.clone()).or_default().push(position);
        }
        if !project.problems.is_empty() {
            self.with_problems.push(position);
        }
        self.projects.push(project);
        self.ranks.push(rank);
    }

    pub fn builds(&self, source: &Path) -> bool {
        self.by_source.contains_key(source)
    }

    /// Those that build the source, and those that might if they could be read whole.
    pub(super) fn concerning(
        &self,
        source: &Path,
    ) -> impl Iterator<Item = (Rank, &Arc<Project>)> + use<'_> {
        let mut positions =
            [self.by_source.get(source).map_or(&[][..], Vec::as_slice), &self.with_problems]
                .concat();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|position| (self.ranks[position], &self.projects[position]))
    }
}
