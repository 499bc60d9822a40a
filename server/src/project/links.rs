//! Which sources a build links together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Build, Compilation, System};

/// The sources of one program or library.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub sources: BTreeSet<PathBuf>,
    /// Those of them that an undecided condition may leave out.
    pub optional: BTreeSet<PathBuf>,
    /// The device link is given `-lcudart_static`, with which nvlink drops no unused variable.
    pub has_static_runtime: bool,
}

impl Link {
    /// `conditions` are those under which the link itself runs.
    pub(super) fn of(compilations: &[&Compilation], conditions: &[String]) -> Self {
        let source = |it: &&Compilation| it.source.clone();
        let sources: BTreeSet<PathBuf> = compilations.iter().map(source).collect();
        let certain = compilations.iter().filter(|it| conditions.starts_with(&it.conditions));
        let optional = &sources - &certain.map(source).collect();
        Self { sources, optional, has_static_runtime: false }
    }
}

impl Build {
    /// The links of two sources or more.
    pub fn all_links(&self, system: System) -> BTreeSet<Link> {
        let mut by_program: BTreeMap<_, Vec<&Compilation>> = BTreeMap::new();
        for compilation in &self.compilations {
            if let Some(program) = program_of(compilation, system) {
                let key = (program, &compilation.folder, &compilation.configuration);
                by_program.entry(key).or_default().push(compilation);
            }
        }
        // A database that names its programs is CMake's, and does not show the link's flags.
        let has_static_runtime = system == System::Database;
        let shown = by_program.into_values().map(|compilations| Link {
            has_static_runtime,
            ..Link::of(&compilations, shared_conditions(&compilations))
        });
        shown.chain(self.links.iter().cloned()).filter(|link| link.sources.len() > 1).collect()
    }
}

fn shared_conditions<'a>(compilations: &[&'a Compilation]) -> &'a [String] {
    let mut shared = &compilations[0].conditions[..];
    while !compilations.iter().all(|it| it.conditions.starts_with(shared)) {
        shared = &shared[..shared.len() - 1];
    }
    shared
}

/// A name that the compilations of one program share, if they show it.
fn program_of(compilation: &Compilation, system: System) -> Option<String> {
    match system {
        System::CMake => compilation.product.clone(),
        // CMake writes the objects of a target to `CMakeFiles/TARGET.dir/`.
        System::Database => {
            let object = compilation.product.as_ref()?.replace('\\', "/");
            let (folder, _) = object.split_once(".dir/")?;
            folder.contains("CMakeFiles/").then(|| folder.to_owned())
        }
        System::VisualStudio | System::Eclipse => Some(String::new()),
        System::Setuptools => Some(compilation.origin.range.start.to_string()),
        System::Make => None,
    }
}
