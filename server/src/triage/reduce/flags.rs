//! The flags of a file that stands alone.

use crate::target::{Arch, Flags, Given};
use crate::triage::arguments::{self, Places};
use crate::triage::lab::Build;

/// How the host compiler's options start, where nvcc forwards them; and nvcc's own that start alike.
const FORWARDED: &str = "-W -f -march -mtune -mcpu -mavx -msse -mfma -mno- -pthread -pipe";
const NOT_FORWARDED: &str = "-forward- -fatbin -ftz -fmad -ftemplate- -fdevice-";

/// One way to make a command shorter, or less private.
pub type Cut = fn(&Build, Option<Arch>) -> Build;

/// Each is made if the failure stays.
pub const CUTS: [Cut; 6] = [
    |build, _| self_contained(build, false),
    for_one_arch,
    |build, _| keeping(build, |given| given.name != "-ccbin"),
    |build, _| without_private_host_options(build),
    |build, _| keeping(build, |given| !is_for_host(given)),
    |build, _| keeping(build, |given| !given.name.trim_start_matches('-').starts_with("forward-unknown")),
];

fn with_words(build: &Build, words: &[String]) -> Build {
    let flags = Flags::parse(words, &build.flags.folder).unwrap_or_else(|_| build.flags.clone());
    Build { flags, ..build.clone() }
}

fn keeping(build: &Build, is_kept: impl Fn(&Given) -> bool) -> Build {
    let (mut words, mut may_take_value) = (Vec::new(), false);
    for given in Given::all(&build.flags.arguments) {
        // The value of an option that `Given` does not know, as in `-Werror reorder`, goes with it.
        let is_dropped = !is_kept(&given) || may_take_value && !given.name.starts_with('-');
        may_take_value = is_dropped && given.value.is_none();
        if !is_dropped {
            words.extend_from_slice(given.words);
        }
    }
    with_words(build, &words)
}

fn is_for_host(given: &Given) -> bool {
    let is_in = |list: &str| list.split(' ').any(|start| given.name.starts_with(start));
    given.name == "-Xcompiler" || is_in(FORWARDED) && !is_in(NOT_FORWARDED)
}

/// For a failure that needs some of the host compiler's options: those with a macro or a path can still go.
fn without_private_host_options(build: &Build) -> Build {
    let is_private = |option: &String| {
        let option = option.trim_start_matches("-Xcompiler=").trim_start_matches(['"', '-', '/']);
        option.starts_with(['D', 'I']) || option.contains(['/', '\\'])
    };
    let public = |given: Given| match is_for_host(&given) {
        true => given.normalised().into_iter().filter(|option| !is_private(option)).collect(),
        false => given.words.to_vec(),
    };
    with_words(build, &Given::all(&build.flags.arguments).flat_map(public).collect::<Vec<String>>())
}

/// With nothing that finds the user's headers. Cutting code down leaves unused names, so warnings must not be errors.
pub fn self_contained(build: &Build, keeps_macros: bool) -> Build {
    keeping(build, |given| match given.name {
        "-I" | "-isystem" => {
            given.value.is_some_and(|folder| arguments::is_system_folder(&build.flags.folder.join(folder)))
        }
        "-include" | "-L" | "-l" | "-Xlinker" => false,
        "-D" | "-U" => keeps_macros,
        _ => !given.words.iter().any(|word| word.contains("-Werror") || word.contains("warning-as-error")),
    })
}

fn for_one_arch(build: &Build, arch: Option<Arch>) -> Build {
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
/// A host compiler is given by its name alone, and a folder of host compilers not at all.
pub fn for_sharing(flags: &Flags) -> Vec<String> {
    let words = arguments::for_scratch(flags, &Places { copy_of: &|_| None, keeps_toolkit_headers: false });
    let shared = |given: Given| match given.value.filter(|_| given.name == "-ccbin") {
        Some(host) if std::path::Path::new(host).is_dir() => Vec::new(),
        Some(host) => vec!["-ccbin".into(), crate::log::file_name(host).into()],
        None => given.words.to_vec(),
    };
    Given::all(&words).flat_map(shared).collect()
}
