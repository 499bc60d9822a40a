//! Which `__constant__` variables of a link the host code uses, itself or through a kernel. Recent
//! releases of nvlink drop the others. Calls cross files here, so they are followed by name alone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Constants, Variable};
use crate::syntax::{Headers, Item, Node, Qualifier, SourceFile, Unit, Word};
use crate::toolchain::Target;

/// Words that show a launch, in the project's code or in a library's.
const LAUNCHES: [&str; 6] = [
    "<<<",
    "cudaLaunchKernel",
    "cudaLaunchKernelEx",
    "cudaLaunchCooperativeKernel",
    "thrust",
    "cub",
];

#[derive(Default)]
pub struct Uses {
    pub(super) has_launch: bool,
    /// By the index of a file and the name of its variable.
    is_used: FxHashMap<(usize, Word), bool>,
}

impl Uses {
    /// `files` and `constants` are in the same order.
    pub fn of(
        files: &[(Arc<SourceFile>, Target)],
        constants: &[Arc<Constants>],
        headers: &dyn Headers,
    ) -> Self {
        // The host's pass has the launches, and a device's the code under `__CUDA_ARCH__`.
        let mut units = Vec::new();
        for (index, (file, target)) in files.iter().enumerate() {
            let passes = target.passes();
            for &pass in passes.first().into_iter().chain(passes.last()) {
                units.push((index, Unit::new(file, pass, headers)));
            }
        }
        let has_launch =
            units.iter().any(|(_, unit)| LAUNCHES.iter().any(|word| unit.mentions(word)));
        let mut is_used = FxHashMap::default();
        for (file, constants) in constants.iter().enumerate() {
            for variable in constants.variables() {
                let name = Word::of(&variable.name);
                let within = variable.symbol.is_none().then_some(file);
                is_used.entry((file, name)).or_insert_with(|| host_reaches(&units, name, within));
            }
        }
        Self { has_launch, is_used }
    }

    pub(super) fn has(&self, file: usize, variable: &Variable) -> bool {
        self.is_used.get(&(file, Word::of(&variable.name))) == Some(&true)
    }
}

/// Goes from a name to the functions and variables that mention it, and on to their users. `within`
/// is the one file that can see the name.
fn host_reaches(units: &[(usize, Unit)], name: Word, within: Option<usize>) -> bool {
    let mut pending = vec![(name, within)];
    let mut seen = FxHashSet::default();
    while let Some((name, within)) = pending.pop() {
        if !seen.insert((name, within)) {
            continue;
        }
        for (file, unit) in units.iter().filter(|(file, _)| within.is_none_or(|own| own == *file)) {
            for item in unit.items_with(name) {
                if !has_function_body(item) {
                    if is_explicit_instantiation(item) && is_host_code(item) {
                        return true;
                    }
                    let variables = variables_made_of(item, name);
                    let is_on_device = item.may_define_device_variable;
                    if !variables.is_empty() && item.is_root() && !is_on_device {
                        return true;
                    }
                    pending.extend(variables.into_iter().map(|variable| (variable, Some(*file))));
                    continue;
                }
                let is_own = unit.is_in_main_file(item);
                let starts = |keyword| item.text.split_whitespace().next() == Some(keyword);
                let is_external = is_own && !item.in_anonymous_namespace && !starts("static");
                // Any other function is compiled only if something calls it.
                let is_root = is_external && item.is_root() && !starts("inline");
                if is_host_code(item) && (is_root || is_instantiated_whole(unit, item)) {
                    return true;
                }
                let within = (!is_external).then_some(*file);
                pending.extend(item.heads.iter().map(|head| (head.name, within)));
            }
        }
    }
    false
}

fn has_function_body(item: &Item) -> bool {
    item.heads.iter().any(|head| !head.body.is_empty())
}

fn is_explicit_instantiation(item: &Item) -> bool {
    let rest = item.text.trim_start().strip_prefix("template ");
    rest.is_some_and(|rest| !rest.trim_start().starts_with('<')) && !item.is_extern_template()
}

/// Whether an item is a class template that is instantiated explicitly, with all its methods.
fn is_instantiated_whole(unit: &Unit, item: &Item) -> bool {
    if item.is_root() || !item.heads.iter().any(|head| head.is_member) {
        return false;
    }
    let class = item.root().descendants().find(|node| node.is_record());
    class
        .and_then(|class| class.field("name"))
        .is_some_and(|name| unit.items_mentioning(&name.base_name()).any(is_explicit_instantiation))
}

/// The variables of an item whose initialisers mention a name.
fn variables_made_of(item: &Item, name: Word) -> Vec<Word> {
    let is_name = |node: Node| !node.has_children() && Word::of(node.text()) == name;
    let mut variables = Vec::new();
    for decl in item.root().descendants().flat_map(Node::declared) {
        if decl.initializer().is_some_and(|value| value.descendants().any(is_name)) {
            variables.push(Word::of(&decl.name.base_name()));
        }
    }
    variables
}

fn is_host_code(item: &Item) -> bool {
    !item.has(Qualifier::Global) && (item.has_launch() || !item.has(Qualifier::Device))
}
