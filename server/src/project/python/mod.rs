//! What is literal in a `setup.py` that builds PyTorch's `CUDAExtension`, or an `Extension` with
//! flags for nvcc.

mod calls;
mod expressions;
mod statements;
mod value;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;
use value::Value;

use super::budget::Budget;
use super::partial::{self, UNSET};
use super::store::Store;
use super::{Build, Compilation, Disk, mentions_cuda, paths, start_of};
use crate::text::{Source, Span, with_slashes};
use crate::toolchain::Arch;

const MAX_STEPS: usize = 500_000;
/// The parser is slow to recover from errors.
const MAX_BYTES: usize = 1 << 20;

/// What `BuildExtension` adds.
const TORCH_FLAGS: [&str; 6] = [
    "-DTORCH_API_INCLUDE_EXTENSION_H",
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
];
/// The names that PyTorch takes in its list of architectures. One that holds another comes first.
const NAMED_ARCHS: [(&str, &str); 14] = [
    ("Kepler+Tesla", "3.7"),
    ("Kepler", "3.5+PTX"),
    ("Maxwell+Tegra", "5.3"),
    ("Maxwell", "5.0;5.2+PTX"),
    ("Pascal", "6.0;6.1+PTX"),
    ("Volta+Tegra", "7.2"),
    ("Volta", "7.0+PTX"),
    ("Turing", "7.5+PTX"),
    ("Ampere+Tegra", "8.7"),
    ("Ampere", "8.0;8.6+PTX"),
    ("Ada", "8.9+PTX"),
    ("Hopper", "9.0+PTX"),
    // Its chips differ from one version of PyTorch to the next.
    ("Blackwell+Tegra", "?"),
    ("Blackwell", "10.0;12.0+PTX;?"),
];
const ARCH_LIST: &str = "TORCH_CUDA_ARCH_LIST";

struct Script<'a> {
    file: &'a Arc<Source>,
    folder: &'a Path,
    disk: &'a dyn Disk,
    variables: Store<Value>,
    functions: FxHashMap<&'a str, Node<'a>>,
    /// Each extension's arguments, and its place.
    extensions: Vec<(FxHashMap<String, Value>, Span)>,
    /// The names of lists that are held elsewhere too.
    shared: FxHashSet<&'a str>,
    /// The script changed such a list, so our copies of it may lack flags.
    has_lost_change: bool,
    budget: Budget,
    depth: usize,
}

pub fn read(file: &Arc<Source>, folder: &Path, disk: &dyn Disk) -> Build {
    if !mentions_cuda(&file.text) {
        return Build::default();
    }
    if file.text.len() > MAX_BYTES {
        return Build::broken(
            start_of(file),
            format!("it is over the limit of {} MiB", MAX_BYTES >> 20),
        );
    }
    let mut parser = tree_sitter::Parser::new();
    parser
        .set_language(&tree_sitter_python::LANGUAGE.into())
        .expect("the grammar fits the library");
    let Some(tree) = parser.parse(&file.text, None) else { return Build::default() };
    if tree.root_node().has_error() {
        let mut node = tree.root_node();
        while let Some(inner) = node.children(&mut tree.walk()).find(Node::has_error)
            && !node.is_error()
        {
            node = inner;
        }
        let at = node.start_byte();
        return Build::broken(Span::new(file, at..at), "this is not valid Python");
    }
    let mut script = Script {
        file,
        folder,
        disk,
        variables: Store::default(),
        functions: FxHashMap::default(),
        extensions: Vec::new(),
        shared: FxHashSet::default(),
        has_lost_change: false,
        budget: Budget::of_steps(MAX_STEPS),
        depth: 0,
    };
    script.variables.set("__file__", Value::Text(with_slashes(&folder.join("setup.py"))));
    script.variables.set("__name__", Value::Text("__main__".into()));
    script.block(tree.root_node());
    let compilations =
        script.extensions.iter().flat_map(|(given, at)| script.compilations(given, at)).collect();
    script.budget.checked(Build { compilations, ..Build::default() }, file)
}

impl Script<'_> {
    fn compilations(&self, given: &FxHashMap<String, Value>, at: &Span) -> Vec<Compilation> {
        let folder = self.folder;
        let words = |name: &str| given.get(name).map(Value::words).unwrap_or_default();
        let mut arguments: Vec<String> =
            words("include_dirs").iter().map(|word| format!("-I{word}")).collect();
        arguments.extend(words("define_macros").iter().map(|word| format!("-D{word}")));
        arguments.extend(TORCH_FLAGS.map(str::to_owned));
        let name = given.get("name").map(Value::text).unwrap_or_default();
        let name = name.rsplit('.').next().and_then(partial::known).filter(|it| !it.is_empty());
        arguments.push(format!("-DTORCH_EXTENSION_NAME={}", name.unwrap_or("extension")));
        let own = match given.get("extra_compile_args") {
            Some(Value::Dictionary(by_compiler)) => {
                by_compiler.get("nvcc").map(Value::words).unwrap_or_default()
            }
            _ => words("extra_compile_args"),
        };
        // PyTorch adds its own architectures unless a flag mentions one, and its standard is that
        // of its version.
        let names_archs = own.iter().any(|flag| flag.contains("arch"));
        if !own.iter().any(|flag| flag.contains("-std")) {
            arguments.push(partial::doubted("-std=c++17"));
        }
        arguments.extend(own);
        if self.has_lost_change {
            arguments.push(partial::OPAQUE.into());
        }
        if !names_archs {
            arguments.extend(self.torch_archs());
        }
        let arguments: Arc<[String]> = arguments.into();
        let home =
            ["CUDA_HOME", "CUDA_PATH"].into_iter().find_map(|name| self.disk.environment(name));
        let sources = words("sources").into_iter().filter(|word| paths::is_cuda(word));
        let compilation = |word: &str, source| Compilation {
            host: None,
            source,
            configuration: None,
            arguments: Arc::clone(&arguments),
            folder: folder.to_owned(),
            compiler: home.as_ref().map(|home| {
                paths::join(home.as_ref(), "bin/nvcc")
                    .with_extension(std::env::consts::EXE_EXTENSION)
            }),
            release: None,
            origin: at.clone(),
            product: None,
            conditions: Vec::from_iter(partial::condition_of(word)),
        };
        sources
            .filter_map(|word| Some(compilation(&word, paths::existing(folder, &word, self.disk)?)))
            .collect()
    }

    /// The flags for `TORCH_CUDA_ARCH_LIST`. Without it, PyTorch builds for the machine's GPUs.
    fn torch_archs(&self) -> Vec<String> {
        let flags = |item: &str| {
            let number = item.trim_end_matches("+PTX").replace('.', "");
            let ptx =
                if item.ends_with("+PTX") { format!(",compute_{number}") } else { String::new() };
            let is_number = format!("sm_{number}").parse::<Arch>().is_ok();
            let number = if is_number { number } else { partial::OPAQUE.into() };
            format!("-gencode=arch=compute_{number},code=[sm_{number}{ptx}]")
        };
        let in_numbers = |list: String| {
            NAMED_ARCHS.iter().fold(list, |list, (name, numbers)| list.replace(name, numbers))
        };
        match self.environment(ARCH_LIST).map(in_numbers) {
            Some(list) => list
                .split([' ', ';'])
                .filter(|word| !word.is_empty())
                .map(flags)
                .chain([UNSET.into()])
                .collect(),
            None => vec![UNSET.into()],
        }
    }

    /// As the script has set it; only the list of architectures is taken from deice's own
    /// environment.
    fn environment(&self, name: &str) -> Option<String> {
        let set =
            self.variables.get("os.environ").and_then(|value| Some(value.entry(name)?.text()));
        if set.is_none() && name == ARCH_LIST { self.disk.environment(name) } else { set }
    }
}
