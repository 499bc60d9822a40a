//! Command lines: finds nvcc in them, and turns its arguments into flags.

use std::path::{Path, PathBuf};

use super::partial::{self, DEFAULT_ARCH, MAYBE, OPAQUE, UNSET};
use super::{Disk, clang, paths};
use crate::text::Quoting;
use crate::toolchain::{ComputedMacro, Doubts, Flag, Flags, is_clang, options_file_words};

const MAX_OPTIONS_FILES: usize = 64;
const CPP: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "cu"];
const OTHER_INPUTS: [&str; 7] = ["o", "obj", "a", "so", "lib", "h", "cuh"];

/// One run of nvcc that compiles CUDA.
pub struct Invocation {
    /// `None` leaves it to `PATH`.
    pub compiler: Option<PathBuf>,
    pub folder: PathBuf,
    pub sources: Vec<String>,
    pub output: Option<String>,
    /// Without the inputs and the output.
    pub arguments: Vec<String>,
}

/// The commands that a shell line joins, each with the folder that it runs in.
pub fn commands(words: &[String], folder: &Path) -> Vec<(Vec<String>, PathBuf)> {
    let mut found = Vec::new();
    let mut folder = folder.to_owned();
    // A subshell's `cd` ends with it.
    let mut outer_folders = Vec::new();
    for command in words
        .split_inclusive(|word| word.ends_with(';') || ["&&", "||", "|"].contains(&word.as_str()))
    {
        let is_argument =
            |word: &String| !word.trim_start_matches(['1', '2', '&']).starts_with(['>', '<', '|']);
        let command = command.iter().map(|word| word.trim_end_matches(';').to_owned());
        let mut command: Vec<String> = command.filter(|word| word != "&&" && word != "{").collect();
        if let Some(first) = command.first_mut().filter(|first| first.starts_with('(')) {
            first.remove(0);
            outer_folders.push(folder.clone());
        }
        let closing = command.iter_mut().rfind(|word| word.ends_with(')') && !word.contains('('));
        let outer =
            closing.and_then(|word| outer_folders.pop().inspect(|_| word.truncate(word.len() - 1)));
        let command: Vec<String> =
            command.into_iter().take_while(is_argument).filter(|word| !word.is_empty()).collect();
        match &command[..] {
            [program, .., to] if program == "cd" => folder = paths::join(&folder, to),
            [program, ..]
                if ["echo", "printf", "test", "["]
                    .contains(&partial::assumed(program).as_str()) => {}
            _ => found.push((command, folder.clone())),
        }
        folder = outer.unwrap_or(folder);
    }
    found
}

/// The runs of nvcc in a shell line.
pub fn invocations(words: &[String], folder: &Path) -> Vec<Invocation> {
    commands(words, folder)
        .iter()
        .filter_map(|(command, folder)| invocation(command, folder))
        .collect()
}

pub fn is_nvcc(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    !word.starts_with('-')
        && ["nvcc", "nvcc.exe", "nvcc_wrapper"].contains(&&*partial::assumed(name).to_lowercase())
}

fn has_extension(word: &str, extensions: &[&str]) -> bool {
    let Some((_, found)) = word.rsplit_once('.') else { return false };
    !partial::assumed(word).starts_with('-')
        && extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

pub fn invocation(command: &[String], folder: &Path) -> Option<Invocation> {
    // A launcher such as ccache may come first. If nvcc is renamed or its name is computed, its
    // options give it away.
    let has = |option: &str| command.iter().any(|word| word.starts_with(option));
    let is_disguised = || {
        has("-gencode")
            || has("-forward-unknown-to-host")
            || (command[0].contains(OPAQUE) && (has("-c") || has("-o")))
    };
    let named = command.iter().position(|word| is_nvcc(word));
    let clang = || {
        command
            .iter()
            .take_while(|word| !word.starts_with('-'))
            .position(|it| is_clang(it.as_ref()))
    };
    let (words, compiler) = match named {
        Some(at) if command[at].ends_with("nvcc_wrapper") => {
            (behind_wrapper(&command[at + 1..])?, None)
        }
        Some(at) => {
            (with_variables(&command[..at], &command[at + 1..]), path_of(&command[at], folder))
        }
        None if let Some(at) = clang() => {
            let compiler = path_of(&command[at], folder).unwrap_or_else(|| "clang".into());
            (clang::as_nvcc_arguments(&command[at + 1..])?, Some(compiler))
        }
        None if !command.is_empty() && is_disguised() => (command[1..].to_vec(), None),
        None => return None,
    };
    let mut inputs = Vec::new();
    let mut output = None;
    let mut arguments = Vec::new();
    let mut is_all_cuda = false;
    for flag in Flag::all(&words) {
        match flag.name {
            "-M" | "-MM" | "-E" => return None,
            "-o" => output = flag.value.map(str::to_owned),
            "-c" | "-MD" | "-MMD" | "-MP" | "-MF" | "-MT" => {}
            _ if has_extension(&flag.words[0], &CPP) => inputs.push(flag.words[0].clone()),
            _ if has_extension(&flag.words[0], &OTHER_INPUTS) => {}
            name => {
                is_all_cuda |= name == "-x" && flag.value == Some("cu");
                arguments.extend_from_slice(flag.words);
            }
        }
    }
    let sources = inputs.into_iter().filter(|input| is_all_cuda || paths::is_cuda(input)).collect();
    Some(Invocation { compiler, folder: folder.to_owned(), sources, output, arguments })
}

/// `None` for a bare name, and for one that is computed.
fn path_of(program: &str, folder: &Path) -> Option<PathBuf> {
    let program = partial::known(program).filter(|program| program.contains(['/', '\\']))?;
    let is_of_windows = Quoting::of(program) == Quoting::Windows;
    Some(if is_of_windows { program.into() } else { paths::join(folder, program) })
}

/// nvcc's arguments, with the flags of the variables that are set before its name.
fn with_variables(before: &[String], arguments: &[String]) -> Vec<String> {
    let of = |name: &str| {
        let value = before.iter().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        Quoting::Posix.split(value.unwrap_or_default()).unwrap_or_else(|_| vec![OPAQUE.into()])
    };
    [of("NVCC_PREPEND_FLAGS"), arguments.to_vec(), of("NVCC_APPEND_FLAGS")].concat()
}

/// What Kokkos's `nvcc_wrapper` gives nvcc: C++ is CUDA to it, and it hands the host compiler what
/// nvcc does not know. `None` if it leaves nvcc out.
fn behind_wrapper(arguments: &[String]) -> Option<Vec<String>> {
    if arguments.iter().any(|word| word == "--host-only" || has_extension(word, &["c"])) {
        return None;
    }
    // `kokkos_launch_compiler` names the host compiler first. The default architecture is the wrapper's own.
    let own =
        arguments.iter().skip_while(|word| !word.starts_with('-') && !has_extension(word, &CPP));
    let added = ["-x", "cu", "-forward-unknown-to-host-compiler", UNSET].map(String::from);
    Some(added.into_iter().chain(own.cloned()).collect())
}

/// What nvcc makes of some arguments, with its environment and its options files.
pub fn flags(arguments: &[String], folder: &Path, disk: &dyn Disk) -> Result<Flags, String> {
    let of_environment = |name: &str| {
        Quoting::HERE
            .split(&disk.environment(name).unwrap_or_default())
            .map_err(|why| format!("{name}: {why}"))
    };
    let all = [
        of_environment("NVCC_PREPEND_FLAGS")?,
        arguments.to_vec(),
        of_environment("NVCC_APPEND_FLAGS")?,
    ];
    let (arguments, mut doubts) = split_certain(&with_options_files(all.concat(), folder, disk)?);
    let mut flags = Flags::parse(&arguments, folder)?;
    let may_lack_archs = doubts.is_open || all[1].iter().any(|word| word.starts_with(UNSET));
    let names_archs = Flag::all(&arguments).any(|flag| flag.names_archs());
    doubts.archs |= may_lack_archs && !names_archs;
    doubts.default_arch = may_lack_archs && names_archs;
    doubts.adds_default_arch = names_archs && all[1].iter().any(|word| word == DEFAULT_ARCH);
    flags.doubts = doubts;
    Ok(flags)
}

/// With the words of each options file in its place.
pub fn with_options_files(
    mut arguments: Vec<String>,
    folder: &Path,
    disk: &dyn Disk,
) -> Result<Vec<String>, String> {
    let mut files_read = 0;
    while Flag::all(&arguments).any(|flag| flag.name == "-optf" && flag.value.is_some()) {
        let mut expanded = Vec::new();
        for flag in Flag::all(&arguments) {
            if flag.name != "-optf" || flag.lacks_value() {
                expanded.extend_from_slice(flag.words);
                continue;
            }
            for name in &flag.items() {
                files_read += 1;
                if files_read > MAX_OPTIONS_FILES {
                    return Err(format!(
                        "there are over {MAX_OPTIONS_FILES} options files, or they name each other"
                    ));
                }
                expanded.extend(
                    options_file(name, folder, disk)
                        .map_err(|why| format!("options file {name}: {why}"))?,
                );
            }
        }
        arguments = expanded;
    }
    Ok(arguments)
}

fn options_file(name: &str, folder: &Path, disk: &dyn Disk) -> Result<Vec<String>, String> {
    // The build may write it later.
    let Some(file) = disk.read(&paths::join(folder, name))? else { return Ok(vec![OPAQUE.into()]) };
    let line = file.text.replace(['\r', '\n'], " ");
    if cfg!(windows) || line.contains(":\\") {
        Quoting::Windows.split(&line)
    } else {
        options_file_words(&line)
    }
}

/// The arguments that are certain, and the doubts that the others leave.
fn split_certain(arguments: &[String]) -> (Vec<String>, Doubts) {
    let plain: Vec<String> = arguments.iter().map(|word| word.replace(MAYBE, "")).collect();
    let mut certain = Vec::new();
    let mut doubts = Doubts::default();
    let mut at = 0;
    let may_be_replaced = |name: &str| {
        let is_doubtful = |(marked, plain): (&String, &String)| {
            marked != plain && plain.split('=').next() == Some(name)
        };
        name == "-arch" && arguments.iter().zip(&plain).any(is_doubtful)
    };
    for flag in Flag::all(&plain) {
        let marked = &arguments[at..at + flag.words.len()];
        at += marked.len();
        let has_holes = marked.iter().any(|word| partial::has_holes(word));
        // An include folder that may not apply is kept, since it only helps to find headers.
        let is_folder = matches!(flag.name, "-I" | "-isystem");
        let is_wanted =
            marked.iter().all(|word| partial::is_known(word)) || (is_folder && !has_holes);
        if is_wanted && !may_be_replaced(flag.name) {
            if matches!(flag.name, "-D" | "-U") {
                let name = flag.value.and_then(|it| it.split('=').next());
                doubts.macros.retain(|earlier| Some(&*earlier.name) != name);
            }
            certain.extend_from_slice(flag.words);
            continue;
        }
        if flag.name == "-D"
            && marked == flag.words
            && let Some((name, value)) = flag.value.and_then(|it| it.split_once('='))
            && partial::is_known(name)
        {
            doubts
                .macros
                .push(ComputedMacro { name: name.into(), is_string: value.starts_with('"') });
        }
        doubts.archs |= flag.names_archs();
        doubts.is_open |= flag.name.starts_with(OPAQUE) && !flag.name.contains('/');
        doubts.options.extend(
            flag.normalised().into_iter().filter(|word| word.starts_with('-') && !is_folder),
        );
    }
    (certain, doubts)
}
