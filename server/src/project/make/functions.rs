//! GNU make's functions.

use super::expand::Scope;
use super::lines::find_outside;
use crate::project::budget::Budget;
use crate::project::partial::{self, MAX_VALUE_BYTES, MAYBE, OPAQUE, UNSET};
use crate::project::paths;
use crate::text::{relative_path, with_slashes};

/// What `%` stands for, if the word fits the pattern.
pub fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => word.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == word).then_some(""),
    }
}

fn map_words(text: &str, change: impl Fn(&str) -> String) -> String {
    let changed = |word: &str| match word.strip_prefix(MAYBE) {
        _ if word == UNSET => word.to_owned(),
        Some(plain) => partial::doubted(&change(plain)),
        None => change(word),
    };
    let mut words = Vec::new();
    let mut bytes = 0;
    for word in text.split_whitespace().map(changed).filter(|word| !word.is_empty()) {
        bytes += word.len();
        if bytes > 2 * MAX_VALUE_BYTES {
            break;
        }
        words.push(word);
    }
    words.join(" ")
}

pub fn patsubst(from: &str, to: &str, text: &str) -> String {
    map_words(text, |word| {
        stem(from, word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1))
    })
}

/// Whether a text is not empty.
fn is_true(text: &str) -> Option<bool> {
    partial::any(
        text.replace(UNSET, "").split_whitespace().map(|word| partial::known(word).map(|_| true)),
    )
}

impl Scope<'_> {
    pub fn function(&mut self, name: &str, mut text: &str) -> String {
        let count = match name {
            "call" | "or" | "and" => usize::MAX,
            "subst" | "patsubst" | "foreach" | "if" => 3,
            "filter" | "filter-out" | "findstring" | "addprefix" | "addsuffix" | "word" => 2,
            _ => 1,
        };
        let mut written = Vec::new();
        while let Some(comma) = find_outside(text, &[','])
            && written.len() + 1 < count
        {
            written.push(&text[..comma]);
            text = &text[comma + 1..];
        }
        written.push(text);
        match (name, &written[..]) {
            ("if", [condition, yes, no @ ..]) => match is_true(&self.expand(condition)) {
                Some(true) => self.expand(yes),
                Some(false) => self.expand(&no.concat()),
                None => partial::either(&self.expand(yes), &self.expand(&no.concat()), " "),
            },
            ("foreach", [variable, list, body]) => self.foreach(variable.trim(), list, body),
            _ => {
                let arguments: Vec<String> =
                    written.iter().map(|argument| self.expand(argument)).collect();
                self.apply(name, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
            }
        }
    }

    fn foreach(&mut self, variable: &str, list: &str, body: &str) -> String {
        let mut results = String::new();
        for word in self.expand(list).split_whitespace() {
            self.locals.push((variable.to_owned(), word.to_owned()));
            results += &if word == UNSET { word.to_owned() } else { self.expand(body) };
            results.push(' ');
            self.locals.pop();
            if results.len() > MAX_VALUE_BYTES {
                return OPAQUE.into();
            }
        }
        results.trim_end().to_owned()
    }

    fn apply(&mut self, name: &str, arguments: &[&str]) -> String {
        let folder = self.makefile.folder;
        let disk = self.makefile.disk;
        let glob = |pattern: &str| {
            let found = paths::glob(folder, &partial::assumed(pattern), disk).into_iter();
            let text = |path: std::path::PathBuf| {
                if pattern.starts_with('/') {
                    with_slashes(&path)
                } else {
                    relative_path(&path, folder)
                }
            };
            if pattern.contains(OPAQUE) {
                OPAQUE.into()
            } else {
                found.map(text).collect::<Vec<_>>().join(" ")
            }
        };
        let after_folder = |word: &str| word.rfind('/').map_or(0, |at| at + 1);
        let dot = |word: &str| {
            word.rfind('.').filter(|&at| at >= after_folder(word)).unwrap_or(word.len())
        };
        let nth = |text: &str, index: usize| match text.replace(UNSET, "") {
            text if text.split_whitespace().take(index + 1).any(|word| word.contains(MAYBE)) => {
                OPAQUE.into()
            }
            text => text.split_whitespace().nth(index).unwrap_or_default().to_owned(),
        };
        match (name, arguments) {
            ("subst", [from, to, text])
                if !from.is_empty() && text.matches(from).count() * to.len() < MAX_VALUE_BYTES =>
            {
                text.replace(from, to)
            }
            ("patsubst", [from, to, text]) => patsubst(from.trim(), to.trim(), text),
            ("strip", [text]) => map_words(text, str::to_owned),
            ("sort", [text]) => {
                Vec::from_iter(text.split_whitespace().collect::<std::collections::BTreeSet<_>>())
                    .join(" ")
            }
            ("findstring", [wanted, text]) if partial::is_known(&text.replace(UNSET, "")) => {
                if text.contains(wanted) { wanted } else { "" }.to_owned()
            }
            ("filter" | "filter-out", [patterns, text]) if !patterns.contains(OPAQUE) => {
                map_words(text, |word| {
                    let patterns = if self.makefile.budget.spend(patterns.len() * 2 + Budget::WORD)
                    {
                        patterns
                    } else {
                        ""
                    };
                    let fits =
                        patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
                    if word.starts_with(OPAQUE) || fits == (name == "filter") { word } else { "" }
                        .to_owned()
                })
            }
            ("addprefix", [prefix, text]) => map_words(text, |word| format!("{prefix}{word}")),
            ("addsuffix", [suffix, text]) => map_words(text, |word| format!("{word}{suffix}")),
            ("dir", [text]) => map_words(text, |word| {
                if word.contains('/') { &word[..after_folder(word)] } else { "./" }.to_owned()
            }),
            ("notdir", [text]) => map_words(text, |word| word[after_folder(word)..].to_owned()),
            ("basename", [text]) => map_words(text, |word| word[..dot(word)].to_owned()),
            ("suffix", [text]) => map_words(text, |word| word[dot(word)..].to_owned()),
            ("abspath" | "realpath", [text]) => {
                map_words(text, |word| with_slashes(&paths::join(folder, word)))
            }
            ("wildcard", [text]) => map_words(text, glob),
            ("firstword", [text]) => nth(text, 0),
            ("lastword", [text]) => {
                nth(text, text.replace(UNSET, "").split_whitespace().count().saturating_sub(1))
            }
            ("word", [index, text]) => index
                .trim()
                .parse::<u16>()
                .map_or(OPAQUE.into(), |number| nth(text, number.saturating_sub(1).into())),
            ("or", _) => arguments
                .iter()
                .find(|argument| is_true(argument) != Some(false))
                .copied()
                .unwrap_or_default()
                .to_owned(),
            ("eval", [text]) => {
                self.evaluated.push(text.to_string());
                String::new()
            }
            ("call", [function, values @ ..]) => {
                let outer = self.locals.len();
                self.locals.extend(
                    (1..)
                        .zip(values)
                        .map(|(index, value): (usize, _)| (index.to_string(), value.to_string())),
                );
                let result = self.variable(function.trim());
                self.locals.truncate(outer);
                result
            }
            ("info" | "warning" | "error", _) => String::new(),
            // The two commands that makefiles most often use to find the compiler and the sources.
            ("shell", [command]) => match &command.split_whitespace().collect::<Vec<_>>()[..] {
                ["which", "nvcc", ..] => "nvcc".into(),
                ["find", within, "-name", pattern]
                | ["find", within, "-type", "f", "-name", pattern] => {
                    glob(&format!("{within}/**/{}", pattern.trim_matches(['"', '\'', '\\'])))
                }
                _ => OPAQUE.into(),
            },
            _ => OPAQUE.into(),
        }
    }
}
