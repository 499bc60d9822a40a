//! A build's flags, made fit for a compile that reads copies and writes only to its scratch folder.

use std::path::{Path, PathBuf};

use crate::disk::{canonical, is_toolkit_folder};
use crate::driver::Invocation;
use crate::toolchain::{Flag, Flags, Role};

/// Options of the stages that name a file to write, in the next word.
const STAGE_OUTPUTS: &str =
    "-o --output-file -MF -MT -MQ -MJ -dumpdir -dumpbase -aux-info --error_output --list --xref";
/// How options of the stages start that write files.
const STAGE_WRITERS: &str = "-MF -Wp,-M -save-temps -fdump- -fopt-info -ftime-trace \
    -fprofile-note -fstack-usage --output-file= --error_output= /Fd -Fd /Fo -Fo /Fa -Fa /Fp -Fp \
    /Fi -Fi";

/// Whether a list of words, separated by spaces, has this one.
fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

/// The relative folders of the host compiler's search paths, as flags: from a scratch folder, they
/// would lead nowhere. As for gcc, an empty entry is the working folder.
pub fn of_search_paths(invocation: &Invocation) -> Vec<String> {
    let mut flags = Vec::new();
    for (variable, option) in [("CPATH", "-I"), ("CPLUS_INCLUDE_PATH", "-isystem")] {
        let Some(list) = invocation.variable(variable).filter(|list| !list.is_empty()) else {
            continue;
        };
        for folder in std::env::split_paths(&list).filter(|folder| folder.is_relative()) {
            flags.extend([option.to_owned(), Path::new(".").join(folder).display().to_string()]);
        }
    }
    flags
}

/// Where the paths in the flags lead in a scratch folder.
pub struct Places<'a> {
    /// The copy of a folder or a file, if there is one.
    pub copy_of: &'a dyn Fn(&Path) -> Option<PathBuf>,
    /// Another toolkit must not be given this one's headers.
    pub keeps_toolkit_headers: bool,
}

/// The flags for a compile in a scratch folder. They name a phase, such as `-c`, but no input and
/// no output.
pub fn for_scratch(flags: &Flags, places: &Places) -> Vec<String> {
    let absolute = |path: &str| canonical(&flags.folder.join(path));
    let text = |path: &Path| path.display().to_string();
    let is_usable = |folder: &PathBuf| places.keeps_toolkit_headers || !is_toolkit_folder(folder);
    let (mut options, mut result) = (Flag::all(&flags.arguments), Vec::new());
    // The user's own folders come last, for a header that was not seen to be needed.
    let mut fallbacks = Vec::new();
    while let Some(flag) = options.next() {
        let Flag { name, value, words, .. } = flag;
        let items = flag.items();
        let list = items.iter().map(String::as_str);
        match name {
            "-I" => {
                for folder in list.map(absolute).filter(is_usable) {
                    let copy = (places.copy_of)(&folder);
                    result.push(format!("-I{}", text(copy.as_ref().unwrap_or(&folder))));
                    if copy.is_some() && is_plain(&text(&folder)) {
                        fallbacks.push(format!("-I{}", text(&folder)));
                    }
                }
            }
            "-L" => result.extend(list.map(|folder| format!("-L{}", text(&absolute(folder))))),
            "-isystem" => result.extend(
                list.map(absolute).filter(is_usable).flat_map(|path| [name.into(), text(&path)]),
            ),
            "-include" => {
                let place = |file: &str| {
                    (places.copy_of)(&absolute(file)).map_or(file.into(), |copy| text(&copy))
                };
                result.extend(list.flat_map(|file| [name.into(), place(file)]));
            }
            "-ccbin" => {
                // Not made canonical: a compiler may act on the name of the link that starts it.
                let host = value.unwrap_or_default();
                let is_path = host.contains(['/', '\\']) || flags.folder.join(host).is_dir();
                result.extend([
                    name.into(),
                    if is_path { text(&flags.folder.join(host)) } else { host.into() },
                ]);
            }
            "-x" if flags.is_host_only => result.extend_from_slice(words),
            _ if flag.is_for_tool() => {
                result.extend(passed_on(&flag, &mut options, &flags.folder, places))
            }
            _ if flag.has_role(Role::Driver) => {}
            _ if flag.role.is_none() && (is_source(&words[0]) || is_writer(&words[0])) => {}
            // nvcc may be told to hand what it does not know to the host compiler.
            _ if flag.role.is_none() => result.push(rebased(&words[0], &flags.folder)),
            _ => result.extend_from_slice(words),
        }
    }
    if !Flag::all(&flags.arguments).any(|flag| matches!(flag.role, Some(Role::Phase(_)))) {
        result.push("-c".into());
    }
    result.extend(fallbacks);
    result
}

fn is_source(word: &str) -> bool {
    !word.starts_with('-') && word.ends_with(".cu")
}

fn is_writer(word: &str) -> bool {
    STAGE_WRITERS.split_whitespace().any(|start| word.starts_with(start))
}

/// Whether a path is free of the characters that nvcc, or the shell that it starts, would act on.
pub fn is_plain(path: &str) -> bool {
    !path.contains(['$', '`', '"', ','])
}

/// A word for the host compiler, with any relative path that it is or ends in made absolute.
fn rebased(word: &str, folder: &Path) -> String {
    let options = ["-I", "-iquote", "-isystem", "-idirafter", "-imacros", "-include", "--sysroot="];
    let option = options.into_iter().find(|option| word.starts_with(option)).unwrap_or_default();
    let path = &word[option.len()..];
    let is_path = !path.is_empty() && !path.starts_with('-') && folder.join(path).exists();
    if is_path { format!("{option}{}", folder.join(path).display()) } else { word.to_owned() }
}

/// An option for a stage, less what writes files, with include folders made absolute.
fn passed_on<'a>(
    flag: &Flag,
    rest: &mut impl Iterator<Item = Flag<'a>>,
    folder: &Path,
    places: &Places,
) -> Vec<String> {
    let (name, list, given) = (flag.name, flag.value.unwrap_or_default(), flag.tool_words());
    let (mut parts, mut kept) = (given.iter().copied(), Vec::new());
    while let Some(part) = parts.next() {
        // MSVC's `-MD` and `-MT` choose a runtime.
        let is_runtime = cfg!(windows) && part.starts_with("-M");
        if is_in(STAGE_OUTPUTS, part) && !is_runtime {
            // The file may follow in an option of its own.
            if parts.next().is_none() {
                rest.next();
            }
        } else if part == "-Wp" && parts.clone().next().is_some_and(|next| next.starts_with("-M")) {
            parts.nth(1);
        } else if is_runtime || !(is_writer(part) || is_in("-MD -MMD -MP", part)) {
            if !flag.has_role(Role::ForHostCompiler) {
                kept.push(part.to_owned());
                continue;
            }
            let copy = part
                .strip_prefix("-I")
                .and_then(|path| (places.copy_of)(&canonical(&folder.join(path))));
            kept.extend(copy.map(|copy| format!("-I{}", copy.display())));
            kept.push(rebased(part, folder));
        }
    }
    if kept == given {
        vec![name.into(), list.into()]
    } else if kept.is_empty() {
        Vec::new()
    } else {
        vec![name.into(), kept.join(",")]
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn rewritten(line: &str) -> String {
        let flags = Flags::parse(&shlex::split(line).unwrap(), Path::new("/project")).unwrap();
        let copy_of = |path: &Path| {
            path.strip_prefix("/project").ok().map(|rest| Path::new("copy").join(rest))
        };
        for_scratch(&flags, &Places { copy_of: &copy_of, keeps_toolkit_headers: true }).join(" ")
    }

    #[test]
    fn nothing_that_writes_or_hides_stages_is_left() {
        let line = "-MD -MF /b/a.d -MT a.o --keep --keep-dir=/b -t4 --threads 2 -x cu -o /b/a.o \
            --time /b/t a.cu -G";
        assert_eq!(rewritten(line), "-G -c");
        assert_eq!(rewritten("-Xcompiler -fPIC,-MD,-MF,/b/a.d -dc"), "-Xcompiler -fPIC -dc");
        assert_eq!(
            rewritten("-Xcompiler -MF -Xcompiler /b/a.d -Xcompiler=-Wp,-MD,/b/a.d -cubin"),
            "-cubin"
        );
        assert_eq!(
            rewritten("-Xptxas -v -Xcompiler '-O2 -Wall'"),
            "-Xptxas -v -Xcompiler -O2 -Wall -c"
        );
    }

    #[test]
    fn a_value_is_never_taken_for_a_path() {
        let flags =
            Flags::parse(&["--cudart", "usr", "-Werror", "tmp"].map(String::from), Path::new("/"))
                .unwrap();
        let words =
            for_scratch(&flags, &Places { copy_of: &|_| None, keeps_toolkit_headers: true });
        assert_eq!(words, ["--cudart", "usr", "-Werror", "tmp", "-c"]);
    }

    #[test]
    fn the_host_compilers_paths_are_made_absolute() {
        let words = ["-iquote", "usr", "-isystemusr", "-O2", "absent"]
            .map(|word| rebased(word, Path::new("/")));
        assert_eq!(words, ["-iquote", "/usr", "-isystem/usr", "-O2", "absent"]);
    }

    #[test]
    fn paths_lead_to_the_copies() {
        assert_eq!(
            rewritten("-Iinc -I /other -isystem=third -include pre.h -ccbin tools/g++"),
            "-Icopy/inc -I/other -isystem /project/third -include copy/pre.h -ccbin \
             /project/tools/g++ -c -I/project/inc"
        );
    }
}
