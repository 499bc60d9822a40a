//! Which sources a build links together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Build, Compilation, System};

/// The sources of one program or library.
pub type Link = BTreeSet<PathBuf>;

impl Build {
    /// The links of two sources or more.
    pub fn all_links(&self, system: System) -> BTreeSet<Link> {
        let mut by_program: BTreeMap<_, Link> = BTreeMap::new();
        for compilation in &self.compilations {
            if let Some(program) = program_of(compilation, system) {
                let key = (program, &compilation.folder, &compilation.configuration);
                by_program.entry(key).or_default().insert(compilation.source.clone());
            }
        }
        let all = by_program.into_values().chain(self.links.iter().cloned());
        all.filter(|link| link.len() > 1).collect()
    }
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
