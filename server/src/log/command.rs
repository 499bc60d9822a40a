//! A command that a log echoes. Logs quote loosely and come from any shell, so this is looser than
//! a shell's parser.

use std::path::Path;

use super::names;
use crate::text::{loose_words, pattern};
use crate::toolchain::{Flag, Flags, Role};

/// More than this is a list of include folders, which is of no use on another machine.
const MAX_FLAG_BYTES: usize = 4 << 10;

const MAX_OMITTED: usize = 8;

pub struct Command<'a> {
    /// The text before the compiler, such as `cd build && ccache`.
    before: &'a str,
    pub compiler: &'a str,
    pub arguments: &'a str,
}

impl<'a> Command<'a> {
    /// A line that runs nvcc on a file.
    pub fn of_nvcc(line: &'a str) -> Option<Self> {
        let found = pattern!(r#"(?:^|[ \t/\\"'>)])nvcc(?:_wrapper)?(?:\.exe|\.EXE)?["']?[ \t]"#)
            .find(line)?;
        let (head, arguments) = line.split_at(found.end());
        let head = head.trim_end();
        let opening = match head.strip_suffix(['"', '\'']) {
            Some(quoted) => quoted.rfind(['"', '\'']),
            // An unquoted Windows path has spaces.
            None => {
                head.rfind(":\\").and_then(|at| at.checked_sub(2)).or(head.rfind([' ', '\t', '>']))
            }
        };
        let start = head.ceil_char_boundary(opening.map_or(0, |at| at + 1));
        // Another program's option may name nvcc, as `-DNVCC=/usr/bin/nvcc` does.
        let (earlier, word) =
            head.split_at(head[..start].rfind([' ', '\t']).map_or(0, |at| at + 1));
        if word.trim_start_matches(['"', '\'']).starts_with('-') || earlier.ends_with(" -D ") {
            return None;
        }
        let command = Self { before: &head[..start], compiler: &head[start..], arguments };
        let first = command.words().next()?;
        (first.starts_with(['-', '@']) || names::is_source(first) || names::is_object(first))
            .then_some(command)
    }

    /// Up to the end of the command, without quotes.
    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        loose_words(self.arguments).take_while(|word| !matches!(*word, "&&" | "||" | ";" | "|"))
    }

    fn owned_words(&self) -> Vec<String> {
        self.words().map(str::to_owned).collect()
    }

    /// The value of an option, by its short name.
    pub fn value_of(&self, option: &str) -> Option<String> {
        let words = self.owned_words();
        let value = Flag::all(&words).filter(|flag| flag.name == option).last()?.value?;
        Some(value.trim_matches('"').to_owned())
    }

    /// Its CUDA file or else its other source, and what it writes.
    pub fn files(&self) -> (Option<String>, Option<String>) {
        let words = self.owned_words();
        let mut source = None;
        let mut output = None;
        for flag in Flag::all(&words) {
            let word = flag.words[0].as_str();
            if flag.name == "-o" {
                output = flag.value.map(|file| file.trim_matches('"'));
            } else if !word.starts_with('-')
                && names::is_source(word)
                && !source.is_some_and(names::is_cuda)
            {
                source = Some(word);
            }
        }
        (source.map(str::to_owned), output.map(str::to_owned))
    }

    /// For a device link: the sources of its objects, as far as their names show them.
    pub fn linked_sources(&self) -> Option<Vec<String>> {
        const MAX_SOURCES: usize = 64;
        let words = self.owned_words();
        let is_input = |flag: &Flag| flag.role.is_none() && !flag.name.starts_with('-');
        let inputs: Vec<&str> =
            Flag::all(&words).filter(is_input).map(|it| it.words[0].as_str()).collect();
        let is_link = Flag::all(&words).any(|flag| flag.name == "-dlink")
            || (!inputs.is_empty() && !inputs.iter().any(|input| names::is_source(input)));
        let source = |input: &str| match names::source_of_object(input) {
            _ if names::is_source(input) => Some(input.to_owned()),
            None if names::is_object(input) => Some(format!("{}.cu", input.rsplit_once('.')?.0)),
            named => named.filter(|source| names::is_cuda(source)),
        };
        is_link.then(|| inputs.into_iter().filter_map(source).take(MAX_SOURCES).collect())
    }

    /// The cap on each thread's registers, given to nvcc or to ptxas itself.
    pub fn max_registers(&self) -> Option<u64> {
        let mut words = self.owned_words();
        let for_ptxas = Flag::all(&words)
            .filter(|flag| flag.name == "-Xptxas")
            .flat_map(|flag| flag.tool_words());
        words.extend(for_ptxas.map(str::to_owned).collect::<Vec<_>>());
        let cap = Flag::all(&words).filter(|flag| flag.name == "-maxrregcount").last()?;
        cap.value?.parse().ok().filter(|&count| count > 0)
    }

    pub fn has_several_sources(&self) -> bool {
        self.words().filter(|word| word.ends_with(".cu") && !word.starts_with('-')).count() > 1
    }

    pub fn folder(&self) -> Option<&'a str> {
        let mut words =
            loose_words(self.before).skip_while(|word| word.trim_start_matches('(') != "cd");
        let prompt = || {
            self.before
                .split_once('>')
                .map(|(path, _)| path)
                .filter(|path| path.get(1..3) == Some(":\\"))
        };
        words.find(|word| !matches!(*word, "cd" | "(cd" | "/D" | "/d")).or_else(prompt)
    }

    /// Whether it goes on to run what it built.
    pub fn runs_program(&self) -> bool {
        Flag::all(&self.owned_words()).any(|flag| flag.name == "-run")
            || pattern!(r"(?:&&|;) *(?:\.[/\\]|compute-sanitizer|cuda-memcheck|mpirun)")
                .is_match(self.arguments)
    }

    /// Returns the flags that affect device code, and the names of the first few that were left
    /// out. The flags end up in a suggested command, and nvcc hands its arguments to a shell, so
    /// those that a shell would interpret are left out.
    pub fn flags(&self) -> Option<(Flags, Vec<String>)> {
        let is_cu_file = self.files().0.is_some_and(|source| source.ends_with(".cu"));
        let given = self.owned_words();
        let mut words: Vec<String> = Flag::for_preprocessor(&given);
        words.extend(given);
        let mut options = Vec::new();
        let mut omitted = Vec::new();
        for flag in Flag::all(&words) {
            if flag.name == "-optf" || flag.name.starts_with('@') {
                omitted.push("--options-file".to_owned());
            }
            if !(bears_on_device_code(&flag) || (flag.name == "-x" && !is_cu_file)) {
                continue;
            }
            let option: Vec<String> =
                flag.words.iter().map(|word| as_passed(&flag, word)).collect();
            if option.iter().all(|word| is_shell_safe(&flag, word)) {
                options.push(option);
            } else if let Some(name) = pattern!(r"^-[\w-]{1,60}").find(&flag.words[0]) {
                omitted.push(name.as_str().to_owned());
            }
        }
        for bulky in ["-i", "-I", "-D", "-"] {
            if options.iter().flatten().map(|word| word.len() + 16).sum::<usize>() > MAX_FLAG_BYTES
            {
                let count = options.len();
                options.retain(|option| !option[0].starts_with(bulky));
                if options.len() < count {
                    omitted.push(format!("{bulky}..."));
                }
            }
        }
        omitted.dedup();
        omitted.truncate(MAX_OMITTED);
        omitted.shrink_to_fit();
        Some((Flags::parse(&options.concat(), Path::new("")).ok()?, omitted))
    }
}

fn bears_on_device_code(flag: &Flag) -> bool {
    use Role::*;
    matches!(
        flag.role,
        Some(Phase(_) | Architecture | DeviceCode | Macro | HeaderPath | ForDeviceStage)
    )
}

/// A word of an option as nvcc gets it. Where its quotes are in doubt, they stay.
fn as_passed(flag: &Flag, word: &str) -> String {
    let bare = || word.replace(['"', '\'', '\\'], "");
    match flag.name {
        // Quotes or brackets must hold a list together, and brackets survive any shell.
        "-gencode" => pattern!(r"code=((?:sm|compute|lto)_\w+(?:,(?:sm|compute|lto)_\w+)+)")
            .replace(&bare(), "code=[$1]")
            .into_owned(),
        "-code" => bare(),
        _ if word.contains("\\\"") || word.contains("\\'") => word.to_owned(),
        _ => pattern!(r#""([^"]*)"|'([^']*)'"#).replace_all(word, "$1$2").into_owned(),
    }
}

/// Whether nvcc's shell takes a word as text. nvcc puts macros and include folders in double
/// quotes.
pub(super) fn is_shell_safe(flag: &Flag, word: &str) -> bool {
    let is_quoted = matches!(flag.name, "-D" | "-I");
    let is_text = |character: char| {
        character.is_alphanumeric()
            || "_=,.:/\\+@[] -".contains(character)
            || is_quoted && "()<>*".contains(character)
    };
    // A last backslash would undo the closing quote.
    !word.is_empty() && word.chars().all(is_text) && !word.ends_with('\\')
}
