//! The commands that declare targets and set properties.

use std::path::Path;

use super::condition::truth;
use super::defaults::ADDS_DEFAULT_ARCH;
use super::interpreter::Interpreter;
use super::state::{EXISTS, Owner, items};
use super::targets::{Declared, shell_words};
use super::{RARE, USUAL};
use crate::project::partial::{self, OPAQUE};
use crate::project::{paths, problem};
use crate::text::{Span, pattern, with_slashes};

/// A new target takes each of these properties from the variable `CMAKE_<property>`.
const INITIALISED: [&str; 7] = [
    "INTERPROCEDURAL_OPTIMIZATION",
    "CUDA_ARCHITECTURES",
    "CUDA_STANDARD",
    "CXX_STANDARD",
    "CUDA_SEPARABLE_COMPILATION",
    "CUDA_RESOLVE_DEVICE_SYMBOLS",
    "CUDA_RUNTIME_LIBRARY",
];
/// The variable, and the property in which a target keeps the value that it was declared with.
pub const SHARED_BY_DEFAULT: &str = "BUILD_SHARED_LIBS";
/// Set for a target of the old FindCUDA module, whose flags are fixed when it is declared.
pub const LEGACY_FLAGS: &str = "FindCUDA flags";

impl Interpreter<'_> {
    /// Returns whether the command is one of these.
    pub fn declare(&mut self, name: &str, arguments: &[String], at: Span) -> bool {
        let here = self.current_directory();
        let directory = Owner::Directory(&here);
        let (first, rest) =
            arguments.split_first().map_or(("", arguments), |(first, rest)| (first, rest));
        match name {
            "add_executable"
            | "add_library"
            | "pybind11_add_module"
            | "nanobind_add_module"
            | "python_add_library"
            | "python3_add_library"
            | "cuda_add_executable"
            | "cuda_add_library" => self.add_target(name, first, rest, at),
            "target_sources" => {
                self.note_doubtful_sources(rest);
                self.add_to_target(first, "SOURCES", &self.absolute(rest))
            }
            "target_include_directories" => {
                self.add_to_target(first, "INCLUDE_DIRECTORIES", &self.absolute(rest))
            }
            "target_compile_options" | "target_compile_definitions" | "target_compile_features" => {
                self.add_to_target(first, &name["target_".len()..].to_uppercase(), rest);
            }
            "target_link_libraries" => {
                self.add_to_target(first, "LINK_LIBRARIES", &by_configuration(rest))
            }
            "link_libraries" => {
                self.state.append(directory, "LINK_LIBRARIES", &by_configuration(arguments))
            }
            "add_compile_options" => self.state.append(directory, "COMPILE_OPTIONS", arguments),
            "add_compile_definitions" => {
                self.state.append(directory, "COMPILE_DEFINITIONS", arguments)
            }
            "add_definitions" => {
                // What is not one definition goes onto the command line as it is.
                let is_one =
                    |word: &str| pattern!(r"^[-/]D\w+(?:=.*)?$").is_match(&partial::assumed(word));
                let words = |word: &String| {
                    if is_one(word) { vec![word.clone()] } else { shell_words(word) }
                };
                self.state.append(
                    directory,
                    "COMPILE_DEFINITIONS",
                    &arguments.iter().flat_map(words).collect::<Vec<_>>(),
                )
            }
            "include_directories" | "cuda_include_directories" => {
                self.state.append(directory, "INCLUDE_DIRECTORIES", &self.absolute(arguments));
            }
            "set_target_properties"
            | "set_source_files_properties"
            | "set_directory_properties" => {
                let (owners, pairs) = split_at_keyword(arguments, "PROPERTIES");
                if pairs.len() % 2 == 1 && pairs.iter().all(|pair| partial::is_known(pair)) {
                    self.problems.push(problem(at, "a property has no value"));
                }
                let kind = match name {
                    "set_target_properties" => "TARGET",
                    "set_directory_properties" => "DIRECTORY",
                    _ => "SOURCE",
                };
                for pair in pairs.chunks_exact(2) {
                    self.set_property(kind, owners, &pair[0], &pair[1]);
                }
            }
            "set_property" => {
                let (owners, assignment) = split_at_keyword(rest, "PROPERTY");
                if let Some((name, values)) = assignment.split_first() {
                    self.set_property(first, owners, name, &values.join(";"));
                }
            }
            "add_custom_command" | "add_custom_target" | "add_dependencies" | "add_test" => {}
            _ => return false,
        }
        true
    }

    /// Keywords and generator expressions stay as they are.
    fn absolute(&self, words: &[String]) -> Vec<String> {
        let here = self.current_directory();
        let is_not_path = |word: &str| {
            word.starts_with("$<")
                || word.chars().all(|character| character.is_ascii_uppercase() || character == '_')
        };
        let placed =
            |word: &str| with_slashes(&paths::join(Path::new(&here), &partial::assumed(word)));
        words
            .iter()
            .flat_map(|word| items(word))
            .map(|word| if is_not_path(word) { word.to_owned() } else { placed(word) })
            .collect()
    }

    /// `absolute` drops the mark of a word that may not be there.
    fn note_doubtful_sources(&mut self, words: &[String]) {
        let words = words.iter().flat_map(|word| items(word));
        let doubtful: Vec<String> = words.filter_map(partial::condition_of).collect();
        self.doubtful_sources.extend(self.absolute(&doubtful));
    }

    fn add_target(&mut self, command: &str, name: &str, words: &[String], at: Span) {
        let target = Owner::Target(name);
        let here = self.current_directory();
        self.state.set_property(target, EXISTS, "");
        if let [keyword, original] = words
            && keyword == "ALIAS"
        {
            return self.state.set_property(target, "INTERFACE_LINK_LIBRARIES", original);
        }
        let (sources, options) = split_at_keyword(words, "OPTIONS");
        self.note_doubtful_sources(sources);
        self.state.set_property(target, "SOURCES", &self.absolute(sources).join(";"));
        for property in ["COMPILE_OPTIONS", "LINK_LIBRARIES"] {
            let inherited = self
                .state
                .property(Owner::Directory(&here), property)
                .unwrap_or_default()
                .to_owned();
            self.state.set_property(target, property, &inherited);
        }
        if self.follows(ADDS_DEFAULT_ARCH) {
            self.state.set_property(target, ADDS_DEFAULT_ARCH.0, "1");
        }
        for property in INITIALISED {
            let value = self.state.text(&format!("CMAKE_{property}")).to_owned();
            self.state.set_property(target, property, &value);
        }
        let is_shared = self.state.text(SHARED_BY_DEFAULT).to_owned();
        self.state.set_property(target, SHARED_BY_DEFAULT, &is_shared);
        if command.starts_with("cuda_") {
            let flags = self.legacy_flags(options);
            self.state.set_property(target, LEGACY_FLAGS, &flags);
            let separable = self.state.text("CUDA_SEPARABLE_COMPILATION").to_owned();
            self.state.set_property(target, "CUDA_SEPARABLE_COMPILATION", &separable);
        }
        self.state.budget.spend(self.declared.len() * 2);
        if !self.declared.iter().any(|declared| declared.name == name && declared.directory == here)
        {
            let mut conditions = self.conditions.clone();
            if words.iter().any(|word| word == "EXCLUDE_FROM_ALL") {
                conditions.push(name.to_owned());
            }
            self.declared.push(Declared { name: name.to_owned(), directory: here, at, conditions });
        }
    }

    /// FindCUDA's: its own variable, the options of one target, and the host compiler's flags.
    fn legacy_flags(&self, options: &[String]) -> String {
        let own_type = self.state.text("CMAKE_BUILD_TYPE").to_uppercase();
        let (mut flags, mut is_wanted) = (vec![self.flags_variable("CUDA_NVCC_FLAGS")], true);
        for word in options {
            if USUAL.iter().chain(&RARE).any(|name| name.to_uppercase() == *word) {
                is_wanted = *word == own_type;
            } else if is_wanted {
                flags.push(word.clone());
            }
        }
        if self
            .state
            .variable("CUDA_PROPAGATE_HOST_FLAGS")
            .is_none_or(|it| truth(it) != Some(false))
        {
            let host = shell_words(&self.flags_variable("CMAKE_CXX_FLAGS"));
            let reaches_device = |word: &String| {
                word == OPAQUE
                    || ["-D", "-U", "-I"].iter().any(|it| partial::assumed(word).starts_with(it))
            };
            flags.extend(host.into_iter().filter(reaches_device));
        }
        flags.join(";")
    }

    fn add_to_target(&mut self, name: &str, property: &str, words: &[String]) {
        let mut own = Vec::new();
        let mut passed_on = Vec::new();
        let mut scope = "PUBLIC";
        for word in
            words.iter().filter(|word| !["BEFORE", "AFTER", "SYSTEM"].contains(&word.as_str()))
        {
            if ["PRIVATE", "PUBLIC", "INTERFACE"].contains(&word.as_str()) {
                scope = word;
                continue;
            }
            if scope != "INTERFACE" {
                own.push(word.clone());
            }
            if scope != "PRIVATE" {
                passed_on.push(word.clone());
            }
        }
        self.state.append(Owner::Target(name), property, &own);
        self.state.append(Owner::Target(name), &format!("INTERFACE_{property}"), &passed_on);
    }

    fn set_property(&mut self, kind: &str, words: &[String], name: &str, value: &str) {
        let separator = words.iter().find_map(|word| match word.as_str() {
            "APPEND" => Some(";"),
            "APPEND_STRING" => Some(""),
            _ => None,
        });
        let words: Vec<String> =
            words.iter().filter(|word| !word.starts_with("APPEND")).cloned().collect();
        let (words, targets) = split_at_keyword(&words, "TARGET_DIRECTORY");
        let (words, directories) = split_at_keyword(words, "DIRECTORY");
        let of_targets = self
            .declared
            .iter()
            .filter(|declared| targets.contains(&declared.name))
            .map(|declared| declared.directory.clone());
        let mut directories: Vec<String> =
            self.absolute(directories).into_iter().chain(of_targets).collect();
        if directories.is_empty() && targets.is_empty() {
            directories.push(self.current_directory());
        }
        // CMake tells sources apart by their spelling, and follows no link.
        let files = if kind == "SOURCE" { self.absolute(words) } else { Vec::new() };
        let owners: Vec<Owner> = match kind {
            "TARGET" => words.iter().map(|name| Owner::Target(name)).collect(),
            "DIRECTORY" => directories.iter().map(|path| Owner::Directory(path)).collect(),
            _ => directories
                .iter()
                .flat_map(|directory| files.iter().map(|file| Owner::Source { directory, file }))
                .collect(),
        };
        for owner in owners {
            let kept = separator
                .zip(self.state.property(owner, name))
                .map(|(separator, old)| old.to_owned() + separator);
            self.state.set_property(owner, name, &(kept.unwrap_or_default() + value));
        }
    }
}

/// Libraries, with a generator expression for one that follows `debug` or `optimized`.
fn by_configuration(words: &[String]) -> Vec<String> {
    let (mut libraries, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        match word.as_str() {
            "debug" => libraries.extend(words.next().map(|it| format!("$<$<CONFIG:Debug>:{it}>"))),
            "optimized" => {
                libraries.extend(words.next().map(|it| format!("$<$<NOT:$<CONFIG:Debug>>:{it}>")))
            }
            _ => libraries.push(word.clone()),
        }
    }
    libraries
}

fn split_at_keyword<'a>(words: &'a [String], keyword: &str) -> (&'a [String], &'a [String]) {
    words
        .iter()
        .position(|word| word == keyword)
        .map_or((words, &[]), |at| (&words[..at], &words[at + 1..]))
}
