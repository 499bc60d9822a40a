//! A command that a log echoes. Logs quote loosely and come from any shell, so this is looser than a shell's parser.

use std::path::Path;

use super::names;
use crate::target::Flags;
use crate::text::pattern;

/// More than this is a list of include folders, which is of no use on another machine.
const MAX_FLAG_BYTES: usize = 4 << 10;

const MAX_OMITTED: usize = 8;

/// What follows these is their value, and no input file.
const TAKE_VALUES: [&str; 22] = [
    "-o",
    "--output-file",
    "-MF",
    "-MT",
    "-MQ",
    "--dependency-output",
    "-ccbin",
    "--compiler-bindir",
    "--keep-dir",
    "-odir",
    "-optf",
    "--options-file",
    "-Xcompiler",
    "--compiler-options",
    "-Xlinker",
    "-Xcudafe",
    "-Xfatbin",
    "-include",
    "--pre-include",
    "-isystem",
    "-I",
    "-D",
];

pub struct Command<'a> {
    /// The text before the compiler, such as `cd build && ccache`.
    before: &'a str,
    pub compiler: &'a str,
    arguments: &'a str,
}

impl<'a> Command<'a> {
    /// A line that runs nvcc on a file.
    pub fn of_nvcc(line: &'a str) -> Option<Self> {
        let found = pattern!(r#"(?:^|[ \t/\\"'>)])nvcc(?:_wrapper)?(?:\.exe|\.EXE)?["']?[ \t]"#).find(line)?;
        let (head, arguments) = line.split_at(found.end());
        let head = head.trim_end();
        let opening = match head.strip_suffix(['"', '\'']) {
            Some(quoted) => quoted.rfind(['"', '\'']),
            // An unquoted Windows path has spaces.
            None => head.rfind(":\\").and_then(|at| at.checked_sub(2)).or(head.rfind([' ', '\t', '>'])),
        };
        let start = head.ceil_char_boundary(opening.map_or(0, |at| at + 1));
        // Another program's option may name nvcc, as `-DNVCC=/usr/bin/nvcc` does.
        let (earlier, word) = head.split_at(head[..start].rfind([' ', '\t']).map_or(0, |at| at + 1));
        if word.trim_start_matches(['"', '\'']).starts_with('-') || earlier.ends_with(" -D ") {
            return None;
        }
        let command = Self { before: &head[..start], compiler: &head[start..], arguments };
        let first = command.words().next()?;
        (first.starts_with(['-', '@']) || names::is_source(first) || names::is_object(first)).then_some(command)
    }

    /// Up to the end of the command, without quotes.
    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        words(self.arguments).take_while(|word| !matches!(*word, "&&" | "||" | ";" | "|"))
    }

    fn value_of(&self, names: [&str; 2]) -> Option<&'a str> {
        let mut words = self.words();
        while let Some(word) = words.next() {
            match names.iter().find_map(|name| word.strip_prefix(name)) {
                Some("") => return words.next(),
                Some(rest) if rest.starts_with('=') => return Some(rest[1..].trim_matches('"')),
                _ => {}
            }
        }
        None
    }

    /// Its CUDA file or else its other source, and what it writes.
    pub fn files(&self) -> (Option<&'a str>, Option<&'a str>) {
        let (mut source, mut output, mut previous) = (None::<&str>, None, "");
        for word in self.words() {
            if matches!(previous, "-o" | "--output-file") {
                output = Some(word);
            } else if !word.starts_with('-') && names::is_source(word) && !TAKE_VALUES.contains(&previous) {
                source = source.filter(|it| names::is_cuda(it)).or(Some(word));
            }
            previous = word;
        }
        (source, output)
    }

    pub fn has_several_sources(&self) -> bool {
        self.words().filter(|word| word.ends_with(".cu") && !word.starts_with('-')).count() > 1
    }

    pub fn host_compiler(&self) -> Option<&'a str> {
        self.value_of(["-ccbin", "--compiler-bindir"])
    }

    pub fn folder(&self) -> Option<&'a str> {
        let mut words = words(self.before).skip_while(|word| word.trim_start_matches('(') != "cd");
        let prompt = || self.before.split_once('>').map(|it| it.0).filter(|it| it.get(1..3) == Some(":\\"));
        words.find(|word| !matches!(*word, "cd" | "(cd" | "/D" | "/d")).or_else(prompt)
    }

    /// Whether it goes on to run what it built.
    pub fn runs_program(&self) -> bool {
        self.words().any(|word| matches!(word, "-run" | "--run"))
            || pattern!(r"(?:&&|;) *(?:\.[/\\]|compute-sanitizer|cuda-memcheck|mpirun)").is_match(self.arguments)
    }

    /// The flags that bear on device code. They end up in a suggested command, and nvcc hands its arguments to a
    /// shell, so those that a shell would act on are left out. With them come the names of the first that are missing.
    pub fn flags(&self) -> Option<(Flags, Vec<String>)> {
        let with_value = pattern!(concat!(
            r"^(?:-arch|-code|-gencode|-std|-rdc|-dopt|-maxrregcount|-Xptxas|-Xcicc|-Xopencc|-Ofc|-x|-D|-U|-I|-isystem",
            r"|-include|--(?:gpu-architecture|gpu-code|generate-code|std|relocatable-device-code|maxrregcount",
            r"|ptxas-options|opencc-options|Ofast-compile))$"
        ));
        let alone = pattern!(concat!(
            r"^(?:-[DUI].|-O[0-3]$|--?(?:G0?|g|dc|dlto|ewp|cubin|ptx|device-debug|device-c|lineinfo|generate-line-info",
            r"|use_fast_math|src-in-ptx|source-in-ptx|enable-tile|extended-lambda|expt-[a-z-]+)$)"
        ));
        let is_cu_file = self.files().0.is_some_and(|source| source.ends_with(".cu"));
        let (mut options, mut omitted, mut words) = (Vec::new(), Vec::new(), self.words());
        while let Some(word) = words.next() {
            if pattern!(r"^(?:@|(?:-optf|--options-file)(?:=|$))").is_match(word) {
                omitted.push("--options-file".to_owned());
            }
            let name = word.split('=').next().unwrap_or(word);
            let option = if with_value.is_match(word) {
                vec![word, words.next()?]
            } else if with_value.is_match(name) || alone.is_match(word) {
                vec![word]
            } else {
                if TAKE_VALUES.contains(&word) {
                    words.next();
                }
                continue;
            };
            let option: Vec<String> = option.into_iter().map(|word| as_passed(name, word)).collect();
            if !option.iter().all(|word| is_inert(name, word)) {
                omitted.extend(pattern!(r"^-[\w-]{1,60}").find(name).map(|it| it.as_str().to_owned()));
            } else if name != "-x" || !is_cu_file {
                options.push(option);
            }
        }
        for bulky in ["-i", "-I", "-D", "-"] {
            if options.iter().flatten().map(|word| word.len() + 16).sum::<usize>() > MAX_FLAG_BYTES {
                let count = options.len();
                options.retain(|option| !option[0].starts_with(bulky));
                omitted.extend((options.len() < count).then(|| format!("{bulky}...")));
            }
        }
        omitted.dedup();
        omitted.truncate(MAX_OMITTED);
        omitted.shrink_to_fit();
        Some((Flags::parse(&options.concat(), Path::new("")).ok()?, omitted))
    }
}

/// A word of an option as nvcc gets it. Where its quotes are in doubt, they stay.
fn as_passed(option: &str, word: &str) -> String {
    let bare = || word.replace(['"', '\'', '\\'], "");
    match option {
        // Quotes or brackets must hold a list together, and brackets survive any shell.
        "-gencode" | "--generate-code" => pattern!(r"code=((?:sm|compute|lto)_\w+(?:,(?:sm|compute|lto)_\w+)+)")
            .replace(&bare(), "code=[$1]")
            .into_owned(),
        "-code" | "--gpu-code" => bare(),
        _ if word.contains("\\\"") || word.contains("\\'") => word.to_owned(),
        _ => pattern!(r#""([^"]*)"|'([^']*)'"#).replace_all(word, "$1$2").into_owned(),
    }
}

/// Whether nvcc's shell takes a word as text. nvcc puts macros and include folders in double quotes.
fn is_inert(option: &str, word: &str) -> bool {
    let is_quoted = option.starts_with("-D") || option.starts_with("-I");
    let is_text = |it: char| it.is_alphanumeric() || "_=,.:/\\+@[] -".contains(it) || is_quoted && "()<>*".contains(it);
    // A last backslash would undo the closing quote.
    !word.is_empty() && word.chars().all(is_text) && !word.ends_with('\\')
}

/// Splits at blanks outside quotes, and takes off the quotes around a whole word.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_ascii_start();
        let mut open = None;
        let end = text.bytes().position(|byte| {
            match (open, byte) {
                (None, b'"' | b'\'') => open = Some(byte),
                (Some(quote), _) if quote == byte => open = None,
                _ => {}
            }
            open.is_none() && byte.is_ascii_whitespace()
        });
        // A quote that is never closed ends the whole command, which a message has quoted.
        let end = end.or_else(|| text.rfind('"').filter(|_| open == Some(b'"')).map(|at| at + 1));
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        (!word.is_empty()).then(|| if word.starts_with('-') { word } else { word.trim_matches(['"', '\'']) })
    })
}
