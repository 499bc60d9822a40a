//! Follows the objects that recipes write to the runs of nvcc that link them.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::command::Invocation;
use crate::project::{Disk, Link, partial, paths};
use crate::toolchain::Flag;

#[derive(Default)]
pub struct Links {
    /// The sources of each object, and the objects of each archive.
    parts: FxHashMap<PathBuf, Vec<PathBuf>>,
    sources: FxHashSet<PathBuf>,
    /// The inputs of each run of nvcc that links.
    runs: Vec<Vec<PathBuf>>,
}

impl Links {
    /// `target` is what the recipe makes.
    pub fn note_nvcc(
        &mut self,
        command: &[String],
        run: &Invocation,
        target: PathBuf,
        disk: &dyn Disk,
    ) {
        let certain = run.sources.iter().filter(|name| partial::is_known(name));
        let mut inputs: Vec<PathBuf> =
            certain.filter_map(|name| paths::existing(&run.folder, name, disk)).collect();
        self.sources.extend(inputs.iter().cloned());
        let only_compiles = Flag::all(&command[1..])
            .any(|flag| ["-c", "-dc", "-dw", "-cubin", "-ptx", "-fatbin"].contains(&flag.name));
        if !only_compiles {
            let output = run.output.as_ref().map(|name| paths::join(&run.folder, name));
            inputs.extend(objects(command, &run.folder).filter(|it| Some(it) != output.as_ref()));
            self.runs.push(inputs);
            return;
        }
        // The recipe may move the object to its target, or name only its folder.
        if let [source] = &inputs[..] {
            self.parts.insert(target, vec![source.clone()]);
        }
        for source in inputs {
            let object = match &run.output {
                Some(name) => paths::join(&run.folder, name),
                None => run.folder.join(source.file_name().unwrap_or_default()).with_extension("o"),
            };
            self.parts.insert(object, vec![source]);
        }
    }

    /// Any other command: it may put objects in an archive.
    pub fn note_other(&mut self, command: &[String], folder: &Path, target: PathBuf) {
        if target.extension().is_some_and(|extension| extension == "a") {
            self.parts.entry(target).or_default().extend(objects(command, folder));
        }
    }

    pub fn finish(&self) -> Vec<Link> {
        self.runs.iter().map(|inputs| self.sources_of(inputs)).collect()
    }

    fn sources_of(&self, inputs: &[PathBuf]) -> Link {
        let mut pending: Vec<&PathBuf> = inputs.iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                pending.extend(self.parts.get(file).into_iter().flatten());
            }
        }
        let sources = seen.into_iter().filter(|file| self.sources.contains(*file));
        Link { sources: sources.cloned().collect(), ..Link::default() }
    }
}

/// The objects and archives that a command certainly names.
fn objects(command: &[String], folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_object = |word: &&String| {
        partial::is_known(word) && [".o", ".obj", ".a"].iter().any(|end| word.ends_with(end))
    };
    command.iter().filter(is_object).map(move |word| paths::join(folder, word))
}
