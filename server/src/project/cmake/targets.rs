//! From the targets' properties to nvcc's arguments, in the order in which CMake passes them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::condition::truth;
use super::declarations::{LEGACY_FLAGS, SHARED_BY_DEFAULT};
use super::defaults::ADDS_DEFAULT_ARCH;
use super::generator::Generator;
use super::interpreter::Interpreter;
use super::state::{Owner, items};
use super::unknown::passes_flags;
use crate::project::budget::Budget;
use crate::project::partial::{self, DEFAULT_ARCH, MAYBE, OPAQUE, UNSET};
use crate::project::{Compilation, Link, paths};
use crate::text::{Quoting, Span, with_slashes};
use crate::toolchain::is_clang;

const FLAGS: &str = "final flags";
const CONFIGURATION: &str = "final configuration";
const COMPILER: &str = "final compiler";

/// The properties of a target that stand for a flag.
const SWITCHES: [(&str, &str); 5] = [
    ("CUDA_SEPARABLE_COMPILATION", "-rdc=true"),
    ("CUDA_PTX_COMPILATION", "-ptx"),
    ("CUDA_CUBIN_COMPILATION", "-cubin"),
    ("CUDA_FATBIN_COMPILATION", "-fatbin"),
    ("CUDA_OPTIX_COMPILATION", "-optix-ir"),
];

pub struct Declared {
    pub name: String,
    pub directory: String,
    pub at: Span,
    /// See `Compilation::conditions`.
    pub conditions: Vec<String>,
}

pub fn shell_words(line: &str) -> Vec<String> {
    Quoting::Posix.split(&line.replace(';', " ")).unwrap_or_else(|_| vec![OPAQUE.into()])
}

impl Interpreter<'_> {
    /// A flags variable followed by its form for the build type, such as `CMAKE_CUDA_FLAGS_DEBUG`.
    pub fn flags_variable(&self, name: &str) -> String {
        let twin = format!("{name}_{}", self.state.text("CMAKE_BUILD_TYPE").to_uppercase());
        format!("{};{}", self.state.text(name), self.state.text(&twin))
    }

    /// Targets get these variables as they are at the end of their directory.
    pub fn finish_directory(&mut self, path: &str) {
        // Without `project`, this is a part of a project whose top was not found.
        let outer = if self.state.variable("PROJECT_NAME").is_some() { "" } else { OPAQUE };
        let flags = format!("{outer} {}", self.flags_variable("CMAKE_CUDA_FLAGS"));
        let [configuration, compiler] = ["CMAKE_BUILD_TYPE", "CMAKE_CUDA_COMPILER"]
            .map(|name| self.state.text(name).to_owned());
        for (name, value) in [(FLAGS, flags), (CONFIGURATION, configuration), (COMPILER, compiler)]
        {
            self.state.set_property(Owner::Directory(path), name, &value);
        }
    }

    pub fn compilations(&self) -> Vec<Compilation> {
        let links_add_sources = self.state.is_in_use("INTERFACE_SOURCES");
        let of_target =
            |declared| Properties { interpreter: self, declared }.compilations(links_add_sources);
        self.declared.iter().flat_map(of_target).collect()
    }

    /// For each target, its relocatable sources and those of the static libraries that it links.
    pub fn links(&self, compilations: &[Compilation]) -> Vec<Link> {
        let is_rdc = |word: &String| word.contains("rdc") || word.contains("relocatable");
        let relocatable: Vec<&Compilation> =
            compilations.iter().filter(|it| it.arguments.iter().any(is_rdc)).collect();
        if relocatable.is_empty() {
            return Vec::new();
        }
        let link_of = |declared| {
            let properties = Properties { interpreter: self, declared };
            let targets = properties.device_linked();
            let mut linked = relocatable.clone();
            linked.retain(|it| it.product.as_ref().is_some_and(|name| targets.contains(name)));
            let runtime = properties.of_target("CUDA_RUNTIME_LIBRARY");
            let has_static_runtime = properties.of_target(LEGACY_FLAGS).is_empty()
                && (runtime.is_empty() || runtime.eq_ignore_ascii_case("static"));
            Link { has_static_runtime, ..Link::of(&linked, &declared.conditions) }
        };
        self.declared.iter().map(link_of).collect()
    }
}

struct Properties<'a> {
    interpreter: &'a Interpreter<'a>,
    declared: &'a Declared,
}

impl Properties<'_> {
    fn raw(&self, owner: Owner, name: &str) -> &str {
        self.interpreter.state.property(owner, name).unwrap_or_default()
    }

    fn of_directory(&self, name: &str) -> &str {
        self.raw(Owner::Directory(&self.declared.directory), name)
    }

    fn of_target(&self, name: &str) -> &str {
        self.raw(Owner::Target(&self.declared.name), name)
    }

    fn list(&self, owner: Owner, name: &str) -> Vec<String> {
        let compiler_version = self.interpreter.state.text("CMAKE_CUDA_COMPILER_VERSION");
        let generator = Generator {
            configuration: self.of_directory(CONFIGURATION),
            target: &self.declared.name,
            compiler_version,
        };
        items(&generator.evaluate(self.raw(owner, name)))
            .filter(|item| *item != MAYBE)
            .map(str::to_owned)
            .collect()
    }

    /// The target's own items, then those of what it links to.
    fn with_linked(&self, name: &str) -> Vec<String> {
        let own = Owner::Target(&self.declared.name);
        let mut values = self.list(own, name);
        let mut linked = self.list(own, "LINK_LIBRARIES");
        let mut next = 0;
        let mut seen: FxHashSet<String> = linked.iter().cloned().collect();
        let budget = &self.interpreter.state.budget;
        while next < linked.len() && budget.spend(16 * Budget::WORD) {
            let library = linked[next].clone();
            let plain = library.replace(MAYBE, "");
            let inherited = |property: &str| {
                let list =
                    self.list(Owner::Target(&plain), &format!("INTERFACE_{property}")).into_iter();
                list.map(|item| if plain == library { item } else { partial::doubted(&item) })
            };
            values.extend(inherited(name));
            if name == "COMPILE_OPTIONS" && passes_flags(&plain) {
                values.push(OPAQUE.into());
            }
            for dependency in inherited("LINK_LIBRARIES") {
                if seen.insert(dependency.clone()) {
                    linked.push(dependency);
                }
            }
            next += 1;
        }
        values
    }

    /// The target, and the libraries that leave their device link to it.
    fn device_linked(&self) -> FxHashSet<String> {
        let mut found = FxHashSet::from_iter([self.declared.name.clone()]);
        let mut pending = self.list(Owner::Target(&self.declared.name), "LINK_LIBRARIES");
        while let Some(name) = pending.pop() {
            let library = Owner::Target(&name);
            if !self.links_itself(library) && found.insert(name.clone()) {
                pending.extend(self.list(library, "LINK_LIBRARIES"));
                pending.extend(self.list(library, "INTERFACE_LINK_LIBRARIES"));
            }
        }
        found
    }

    fn links_itself(&self, library: Owner) -> bool {
        let may_be_on = |value: &str| truth(value) != Some(false);
        // `add_library` leaves the library's type at the head of its sources.
        let is_shared = match items(self.raw(library, "SOURCES")).next() {
            None | Some("STATIC" | "OBJECT" | "INTERFACE") => false,
            Some("SHARED" | "MODULE") => true,
            Some(first) => {
                !partial::is_known(first) || may_be_on(self.raw(library, SHARED_BY_DEFAULT))
            }
        };
        is_shared || may_be_on(self.raw(library, "CUDA_RESOLVE_DEVICE_SYMBOLS"))
    }

    fn compilations(&self, links_add_sources: bool) -> Vec<Compilation> {
        let directory = &self.declared.directory;
        let disk = self.interpreter.disk;
        let mut shared: Option<Arc<[String]>> = None;
        let compilation = |word: &String| {
            let file = with_slashes(&paths::join(Path::new(directory), &partial::assumed(word)));
            let owner = Owner::Source { directory, file: &file };
            let language =
                Some(self.raw(owner, "LANGUAGE")).filter(|language| !language.is_empty());
            let is_cuda = language
                .map_or(paths::is_cuda(word), |language| partial::assumed(language) == "CUDA");
            if !is_cuda || truth(self.raw(owner, "HEADER_FILE_ONLY")) == Some(true) {
                return None;
            }
            let source = paths::existing(Path::new(directory), word, disk)?;
            let shared = shared.get_or_insert_with(|| self.arguments().into());
            let own = self.own_arguments(owner);
            let mut conditions = self.declared.conditions.clone();
            if word.contains(MAYBE) || self.interpreter.doubtful_sources.contains(&file) {
                conditions.push(file.clone());
            }
            Some(Compilation {
                host: None,
                source,
                configuration: partial::known(self.of_directory(CONFIGURATION)).map(str::to_owned),
                arguments: if own.is_empty() {
                    Arc::clone(shared)
                } else {
                    [shared, &own[..]].concat().into()
                },
                folder: directory.into(),
                compiler: Some(PathBuf::from(self.of_directory(COMPILER)))
                    .filter(|path| path.is_absolute() || is_clang(path)),
                release: self.interpreter.cache.and_then(|cache| cache.release.clone()),
                origin: self.declared.at.clone(),
                product: Some(self.declared.name.clone()),
                conditions,
            })
        };
        let target = Owner::Target(&self.declared.name);
        let sources = if links_add_sources {
            self.with_linked("SOURCES")
        } else {
            self.list(target, "SOURCES")
        };
        sources.iter().filter_map(compilation).collect()
    }

    fn own_arguments(&self, source: Owner) -> Vec<String> {
        if !self.of_target(LEGACY_FLAGS).is_empty() {
            return Vec::new();
        }
        let definitions =
            self.list(source, "COMPILE_DEFINITIONS").iter().map(|item| definition(item)).collect();
        let flags = shell_words(&self.list(source, "COMPILE_FLAGS").join(" "));
        [definitions, flags, self.list(source, "COMPILE_OPTIONS")].concat()
    }

    fn arguments(&self) -> Vec<String> {
        let of_both = |name| {
            [self.list(Owner::Directory(&self.declared.directory), name), self.with_linked(name)]
                .concat()
        };
        let mut arguments: Vec<String> =
            of_both("COMPILE_DEFINITIONS").iter().map(|item| definition(item)).collect();
        let folders =
            of_both("INCLUDE_DIRECTORIES").into_iter().filter(|folder| folder.contains('/'));
        arguments.extend(folders.map(|folder| format!("-I{folder}")));
        if self.of_target(LEGACY_FLAGS).is_empty() {
            arguments.extend(shell_words(self.of_directory(FLAGS)));
            arguments.extend(self.architectures());
            arguments.extend(self.standard());
            arguments.extend(self.options());
        } else {
            arguments.extend(shell_words(self.of_target(LEGACY_FLAGS)));
        }
        for (property, flag) in SWITCHES {
            match truth(self.of_target(property)) {
                Some(true) => arguments.push(flag.into()),
                Some(false) => {}
                None => arguments.push(partial::doubted(flag)),
            }
        }
        // Whether this reaches CUDA depends on the version of CMake.
        let may_be_on = |property| truth(self.of_target(property)) != Some(false);
        if may_be_on("INTERPROCEDURAL_OPTIMIZATION") && may_be_on("CUDA_SEPARABLE_COMPILATION") {
            arguments.push(partial::doubted("-dlto"));
        }
        arguments
    }

    /// CMake drops repeated options, unless they are grouped with `SHELL:`.
    fn options(&self) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let mut words = Vec::new();
        for option in &self.with_linked("COMPILE_OPTIONS") {
            if !seen.insert(option.clone()) {
                continue;
            }
            match option.split_once("SHELL:") {
                Some((mark, line)) => words.extend(shell_words(&format!("{mark}{line}"))),
                None => words.push(option.clone()),
            }
        }
        words.extend(shell_words(self.of_target("COMPILE_FLAGS")));
        words
    }

    /// A target that names none for CUDA gets that of its C++.
    fn standard(&self) -> Option<String> {
        let features = self.with_linked("COMPILE_FEATURES");
        let of =
            |prefix: &'static str| features.iter().filter_map(move |it| it.strip_prefix(prefix));
        let for_cuda = of("cuda_std_").chain([self.of_target("CUDA_STANDARD")]);
        // A feature that the compiler has by default gives no flag.
        let beyond_default = of("cxx_std_").filter(|year| year.starts_with('2'));
        let for_cxx = beyond_default.chain([self.of_target("CXX_STANDARD")]);
        let is_given = |year: &&str| !year.is_empty();
        let year = for_cuda.filter(is_given).max().or(for_cxx.filter(is_given).max())?;
        Some(format!("-std=c++{}", partial::known(year).unwrap_or(OPAQUE)))
    }

    fn architectures(&self) -> Vec<String> {
        let list = self.of_target("CUDA_ARCHITECTURES");
        let flag = |item: &str| {
            let (number, kind) = item.split_once('-').unwrap_or((item, ""));
            let code = match kind {
                _ if matches!(&*partial::assumed(item), "all" | "all-major" | "native") => {
                    return format!("-arch={item}");
                }
                // The scripts of rapids-cmake turn these into lists.
                _ if matches!(&*partial::assumed(item), "NATIVE" | "RAPIDS" | "ALL") => {
                    return format!("-arch={OPAQUE}");
                }
                "real" => format!("sm_{number}"),
                "virtual" => format!("compute_{number}"),
                _ => format!("[compute_{number},sm_{number}]"),
            };
            format!("-gencode=arch=compute_{number},code={code}")
        };
        match truth(list) {
            // It is usually given on CMake's command line.
            _ if list == UNSET && !self.of_target(ADDS_DEFAULT_ARCH.0).is_empty() => {
                vec![DEFAULT_ARCH.into()]
            }
            _ if list.is_empty() || list == UNSET => vec![UNSET.into()],
            Some(false) => Vec::new(),
            _ => items(list).map(flag).collect(),
        }
    }
}

/// `add_definitions` takes whole flags too, and a broken module leaves a hole here.
fn definition(item: &str) -> String {
    if item == OPAQUE || partial::assumed(item).starts_with('-') {
        item.to_owned()
    } else {
        format!("-D{item}")
    }
}
