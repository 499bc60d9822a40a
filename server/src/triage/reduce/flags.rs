//! The flags of a file that stands alone.

use crate::disk::is_system_folder;
use crate::text::file_name;
use crate::toolchain::{Arch, Flag, Flags, Role};
use crate::triage::arguments::{self, Places};
use crate::triage::build::{Build, Compiler};

/// One way to make a command shorter, or less private.
pub type Cut = fn(&Build, Option<Arch>) -> Build;

/// Each is made if the failure stays.
pub const CUTS: [Cut; 6] = [
    |build, _| self_contained(build, false),
    for_one_arch,
    |build, _| keeping(build, |flag| flag.name != "-ccbin"),
    |build, _| without_private_host_options(build),
    |build, _| keeping(build, |flag| !is_for_host(flag)),
    |build, _| {
        keeping(build, |flag| !flag.name.trim_start_matches('-').starts_with("forward-unknown"))
    },
];

fn with_words(build: &Build, words: &[String]) -> Build {
    let flags = Flags::parse(words, &build.flags.folder).unwrap_or_else(|_| build.flags.clone());
    Build { flags, ..build.clone() }
}

fn keeping(build: &Build, is_kept: impl Fn(&Flag) -> bool) -> Build {
    if build.is_of_ptx() {
        return build.clone();
    }
    let kept = Flag::all(&build.flags.arguments).filter(is_kept);
    with_words(build, &kept.flat_map(|flag| flag.words.to_vec()).collect::<Vec<String>>())
}

/// nvcc may be told to hand what it does not know to the host compiler.
fn is_for_host(flag: &Flag) -> bool {
    flag.role.is_none_or(|role| role == Role::ForHostCompiler)
}

/// For a failure that needs some of the host compiler's options: those with a macro or a path can
/// still go.
fn without_private_host_options(build: &Build) -> Build {
    let is_private = |option: &String| {
        let option = option.trim_start_matches("-Xcompiler=").trim_start_matches(['"', '-', '/']);
        option.starts_with(['D', 'I']) || option.contains(['/', '\\'])
    };
    let public = |flag: Flag| {
        if is_for_host(&flag) {
            flag.normalised().into_iter().filter(|option| !is_private(option)).collect()
        } else {
            flag.words.to_vec()
        }
    };
    with_words(build, &Flag::all(&build.flags.arguments).flat_map(public).collect::<Vec<String>>())
}

/// With nothing that finds the user's headers. Cutting code down leaves unused names, so warnings
/// must not be errors.
pub fn self_contained(build: &Build, keeps_macros: bool) -> Build {
    let is_of_system = |folder: &String| is_system_folder(&build.flags.folder.join(folder));
    keeping(build, |flag| match flag.role {
        Some(Role::HeaderPath) => flag.items().iter().all(is_of_system),
        Some(Role::Macro) => keeps_macros,
        Some(Role::Link) => false,
        _ if flag.name == "-Xlinker" => false,
        _ => !flag
            .words
            .iter()
            .any(|word| word.contains("-Werror") || word.contains("warning-as-error")),
    })
}

fn for_one_arch(build: &Build, arch: Option<Arch>) -> Build {
    let is_for_arch = |flag: &Flag| {
        let mut names = flag
            .value
            .unwrap_or_default()
            .split(|character: char| !character.is_alphanumeric() && character != '_');
        flag.name == "-gencode" && names.any(|name| name.parse::<Arch>().ok() == arch)
    };
    if arch.is_none() || !Flag::all(&build.flags.arguments).any(|flag| is_for_arch(&flag)) {
        return build.clone();
    }
    keeping(build, |flag| flag.name != "-gencode" || is_for_arch(flag))
}

/// The words of a command for another machine: with a phase, and with no output, input or toolkit
/// folder. A host compiler is given by its name alone, and a folder of host compilers not at all.
pub fn for_sharing(build: &Build) -> Vec<String> {
    let (flags, is_link) = (&build.flags, build.compiler == Compiler::DeviceLink);
    if build.is_of_ptx() {
        return flags.arguments.clone();
    }
    // NVRTC has no headers of its own.
    let places = Places { copy_of: &|_| None, keeps_toolkit_headers: build.is_nvrtc() };
    let mut words = arguments::for_scratch(flags, &places);
    // One command both compiles and links with `-dlto` only if `-arch` names the architecture.
    let archs = flags.listed_archs().filter(|_| is_link && flags.optimises_at_link());
    let lto_arch = archs.and_then(|archs| archs.last().copied());
    let is_phase = |flag: &Flag| flag.name == "-c" || matches!(flag.role, Some(Role::Phase(_)));
    let shared = |flag: Flag| match (flag.name, flag.value) {
        _ if is_phase(&flag) && build.compiler != Compiler::Nvcc => Vec::new(),
        ("-rdc" | "-dlto", _) if is_link => Vec::new(),
        _ if flag.names_archs() && lto_arch.is_some() => Vec::new(),
        ("-ccbin", Some(host)) if std::path::Path::new(host).is_dir() => Vec::new(),
        ("-ccbin", Some(host)) => vec!["-ccbin".into(), file_name(host).into()],
        _ => flag.words.to_vec(),
    };
    words = Flag::all(&words).flat_map(shared).collect();
    if is_link {
        words.extend(lto_arch.map(|arch| format!("-arch={arch}")));
        let mode = if flags.optimises_at_link() { "-dlto" } else { "-rdc=true" };
        words.extend([mode, "-dlink"].map(String::from));
    }
    words
}
