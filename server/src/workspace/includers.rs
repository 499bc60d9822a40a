//! Which of a build's sources include a header. It reads only `#include` lines, under any `#if`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ProjectModel;
use super::builds::Group;
use crate::disk::read_text;
use crate::sync::lock;
use crate::syntax::directives::{DirectiveLine, HeaderName};
use crate::syntax::{Include, SearchPath};
use crate::toolchain::Flags;

#[derive(Default)]
pub struct Graph {
    /// The groups whose sources have been scanned, by address.
    groups: FxHashMap<usize, Arc<Group>>,
    scanned: FxHashSet<PathBuf>,
    included_by: FxHashMap<PathBuf, Vec<PathBuf>>,
}

pub type Includers = Mutex<Graph>;

impl Graph {
    /// The scanned files that include a header, directly or not.
    fn reaching<'a>(&'a self, header: &'a Path) -> BTreeSet<&'a Path> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![header];
        while let Some(file) = pending.pop() {
            for includer in self.included_by.get(file).into_iter().flatten() {
                if reached.insert(includer.as_path()) {
                    pending.push(includer);
                }
            }
        }
        reached
    }
}

impl ProjectModel {
    /// The first of these sources that includes the header, whether or not a build has them.
    pub fn first_includer(&self, header: &Path, sources: &[PathBuf]) -> Option<PathBuf> {
        let mut graph = Graph::default();
        for source in sources {
            let targets = self.targets(source).unwrap_or_default();
            self.scan(source, targets.first().and_then(|target| target.flags()), &mut graph);
            if graph.reaching(header).contains(source.as_path()) {
                return Some(source.clone());
            }
        }
        None
    }

    pub(super) fn includers(&self, header: &Path) -> Result<Vec<PathBuf>> {
        let groups = self.groups_near(header)?;
        let mut graph = lock(&self.includers);
        for group in &groups {
            if graph.groups.insert(Arc::as_ptr(group).addr(), Arc::clone(group)).is_some() {
                continue;
            }
            for project in &group.projects {
                for source in project.sources() {
                    if !graph.scanned.contains(source) {
                        self.scan(
                            source,
                            self.flags_of(&project.compilations(source)[0]).ok().as_deref(),
                            &mut graph,
                        );
                    }
                }
            }
        }
        let is_source = |file: &&Path| groups.iter().any(|group| group.builds(file));
        Ok(graph.reaching(header).into_iter().filter(is_source).map(Path::to_owned).collect())
    }

    /// A header's own includes are resolved once, with the folders of the first source that reaches
    /// it.
    fn scan(&self, source: &Path, flags: Option<&Flags>, graph: &mut Graph) {
        let mut pending = vec![source.to_owned()];
        while let Some(from) = pending.pop() {
            if !graph.scanned.insert(from.clone()) {
                continue;
            }
            let Ok((text, _)) = read_text(&from) else { continue };
            let forced = match flags {
                Some(flags) if from == source => &flags.pre_includes[..],
                _ => &[],
            };
            let written: Vec<HeaderName> =
                DirectiveLine::all(&text).iter().filter_map(DirectiveLine::included).collect();
            let written = written.iter().map(|header| (header.name.as_str(), header.is_quoted));
            for (name, is_quoted) in written.chain(forced.iter().map(|name| (name.as_str(), true)))
            {
                if let Some(header) = self.sources.locate(&Include {
                    name,
                    is_quoted,
                    from: &from,
                    search_path: SearchPath::of(flags),
                }) {
                    graph.included_by.entry(header.to_path_buf()).or_default().push(from.clone());
                    pending.push(header.to_path_buf());
                }
            }
        }
    }
}
