//! The flags of a file that stands alone.

use crate::target::{Arch, Flags, Given};
use crate::triage::arguments::{self, Places};
use crate::triage::lab::Build;

fn keeping(build: &Build, is_kept: impl Fn(&Given) -> bool) -> Build {
    let words: Vec<String> =
        Given::all(&build.flags.arguments).filter(is_kept).flat_map(|given| given.words.iter().cloned()).collect();
    let flags = Flags::parse(&words, &build.flags.folder).unwrap_or_else(|_| build.flags.clone());
    Build { flags, ..build.clone() }
}

/// With nothing that finds the user's headers. Cutting code down leaves unused names, so warnings must not be errors.
pub fn self_contained(build: &Build, keeps_macros: bool) -> Build {
    keeping(build, |given| match given.name {
        "-I" | "-isystem" => {
            given.value.is_some_and(|folder| super::flatten::is_system_folder(&build.flags.folder.join(folder)))
        }
        "-include" | "-L" | "-l" | "-Xlinker" => false,
        "-D" | "-U" => keeps_macros,
        _ => !given.words.iter().any(|word| word.contains("-Werror") || word.contains("warning-as-error")),
    })
}

pub fn for_one_arch(build: &Build, arch: Option<Arch>) -> Build {
    let is_for_arch = |given: &Given| {
        let mut names = given.value.unwrap_or_default().split(|it: char| !it.is_alphanumeric() && it != '_');
        given.name == "-gencode" && names.any(|name| name.parse::<Arch>().ok() == arch)
    };
    if arch.is_none() || !Given::all(&build.flags.arguments).any(|given| is_for_arch(&given)) {
        return build.clone();
    }
    keeping(build, |given| given.name != "-gencode" || is_for_arch(given))
}

/// The words of a command for another machine: with a phase, and with no output, input or toolkit folder.
pub fn for_sharing(flags: &Flags) -> Vec<String> {
    arguments::for_scratch(flags, &Places { copy_of: &|_| None, keeps_toolkit_headers: false })
}
