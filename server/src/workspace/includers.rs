//! Which of a build's sources include a header. It reads only `#include` lines, under any `#if`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use super::builds::Group;
use crate::disk::read_text;
use crate::sync::lock;
use crate::syntax::{Include, SearchPath};
use crate::toolchain::Flags;

#[derive(Default)]
pub struct Graph {
    /// Those whose sources have been scanned, by address.
    groups: FxHashMap<usize, Arc<Group>>,
    scanned: FxHashSet<PathBuf>,
    included_by: FxHashMap<PathBuf, Vec<PathBuf>>,
}

pub type Includers = Mutex<Graph>;

/// Each name, and whether it is in quotes.
fn includes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        Some((rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()?, rest.starts_with('"')))
    })
}

impl Workspace {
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
                        self.scan(source, self.flags_of(&project.compilations(source)[0]).ok().as_deref(), &mut graph);
                    }
                }
            }
        }
        let (mut reached, mut pending) = (BTreeSet::new(), vec![header]);
        while let Some(file) = pending.pop() {
            let includers = graph.included_by.get(file).into_iter().flatten();
            pending.extend(includers.map(PathBuf::as_path).filter(|it| reached.insert(*it)));
        }
        let is_source = |file: &&Path| groups.iter().any(|group| group.builds(file));
        Ok(reached.into_iter().filter(is_source).map(Path::to_owned).collect())
    }

    /// A header's own includes are resolved once, with the folders of the first source that reaches it.
    fn scan(&self, source: &Path, flags: Option<&Flags>, graph: &mut Graph) {
        let mut pending = vec![source.to_owned()];
        while let Some(from) = pending.pop() {
            let Some((text, _)) = graph.scanned.insert(from.clone()).then(|| read_text(&from).ok()).flatten() else {
                continue;
            };
            let forced = flags.filter(|_| from == source).into_iter().flat_map(|flags| &flags.pre_includes);
            for (name, is_quoted) in includes(&text).chain(forced.map(|name| (name.as_str(), true))) {
                if let Some(header) =
                    self.locate(&Include { name, is_quoted, from: &from, search_path: SearchPath::of(flags) })
                {
                    graph.included_by.entry(header.to_path_buf()).or_default().push(from.clone());
                    pending.push(header.to_path_buf());
                }
            }
        }
    }
}
