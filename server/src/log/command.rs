//! A command that a log echoes. Logs quote loosely and come from any shell, so this is looser than a shell's parser.

use std::path::Path;

use super::{names, pattern};
use crate::target::Flags;

/// More than this is a list of include folders, which is of no use on another machine.
const MAX_FLAG_BYTES: usize = 4 << 10;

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
    /// shell, so those that a shell would act on are left out.
    pub fn flags(&self) -> Option<Flags> {
        let with_value = pattern!(concat!(
            r"^(?:-arch|-code|-gencode|-std|-rdc|-dopt|-maxrregcount|-Xptxas|-Xcicc|-Xopencc|-Ofc|-x|-D|-U|-I|-isystem",
            r"|-include|--(?:gpu-architecture|gpu-code|generate-code|std|relocatable-device-code|maxrregcount",
            r"|ptxas-options|opencc-options|Ofast-compile))$"
        ));
        let alone = pattern!(concat!(
            r"^(?:-[DUI].|-O[0-3]$|--?(?:G0?|g|dc|dlto|ewp|cubin|ptx|device-debug|device-c|lineinfo|generate-line-info",
            r"|use_fast_math|src-in-ptx|source-in-ptx|enable-tile|extended-lambda|expt-[a-z-]+)$)"
        ));
        let is_inert = pattern!(r"^[\w=,.:/\\+@\[\] -]+$");
        let (mut options, mut words) = (Vec::new(), self.words());
        while let Some(word) = words.next() {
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
            let is_code = name.contains("code");
            let unquoted = |word: &str| if is_code { word.replace(['"', '\\'], "") } else { word.to_owned() };
            options.push(option.into_iter().map(unquoted).collect::<Vec<_>>());
        }
        options.retain(|option| option.iter().all(|word| is_inert.is_match(word)));
        for bulky in ["-i", "-I", "-D", "-"] {
            if options.iter().flatten().map(|word| word.len() + 16).sum::<usize>() > MAX_FLAG_BYTES {
                options.retain(|option| !option[0].starts_with(bulky));
            }
        }
        Flags::parse(&options.concat(), Path::new("")).ok()
    }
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
