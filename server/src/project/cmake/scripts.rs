//! A project's CMake files.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parse::{Command, Script};
use crate::project::{Disk, paths, problem};
use crate::syntax::Gap;
use crate::text::Source;

/// The files that are parsed so far, kept from one configuration to the next.
#[derive(Default)]
pub struct Scripts {
    parsed: FxHashMap<PathBuf, Result<Rc<Script>, Gap>>,
    /// Whether each directory may matter.
    directories: FxHashMap<PathBuf, bool>,
}

impl Scripts {
    pub fn get(&mut self, path: &Path, disk: &dyn Disk) -> Option<Result<Rc<Script>, Gap>> {
        if !self.parsed.contains_key(path) {
            let script = Script::parse(&disk.read(path).ok()??)
                .map(Rc::new)
                .map_err(|(at, why)| problem(at, why));
            self.parsed.insert(path.to_owned(), script);
        }
        self.parsed.get(path).cloned()
    }

    /// Most directories of a large project build no CUDA, and hand nothing to those that do.
    pub fn may_matter(&mut self, folder: &Path, disk: &dyn Disk) -> bool {
        let is_relevant = |file: Arc<Source>| {
            let text = file.text.to_lowercase();
            [".cu", "cuda", "interface", "parent_scope"].iter().any(|marker| text.contains(marker))
        };
        let has_relevant = |pattern| {
            let mut scripts = paths::glob(folder, pattern, disk).into_iter();
            scripts.any(|path| disk.read(&path).ok().flatten().is_some_and(is_relevant))
        };
        let is_parsed = self.parsed.contains_key(&folder.join("CMakeLists.txt"));
        *self.directories.entry(folder.to_owned()).or_insert_with(|| {
            is_parsed
                || has_relevant("CMakeLists.txt")
                || has_relevant("**/CMakeLists.txt")
                || !paths::glob(folder, "**/*.cu", disk).is_empty()
        })
    }

    /// Whether a command acts on a build type, rather than lists it.
    pub fn act_on(&self, configuration: &str) -> bool {
        let spellings = [configuration.to_owned(), configuration.to_uppercase()];
        let only_lists = |command: &Command| {
            command.arguments.iter().any(|argument| argument.text == "CMAKE_BUILD_TYPE")
                && command.name.starts_with("set")
        };
        self.parsed.values().flatten().any(|script| {
            let mentions = |text: &str| spellings.iter().any(|spelling| text.contains(spelling));
            let mut commands = script
                .commands
                .iter()
                .filter(|command| command.name != "message" && !only_lists(command));
            mentions(&script.source.text)
                && commands.any(|command| mentions(&script.source.text[command.range.clone()]))
        })
    }

    pub fn mention_cuda(&self) -> bool {
        self.parsed.values().flatten().any(|script| script.source.text.contains(".cu"))
    }
}
