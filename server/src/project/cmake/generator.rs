//! Generator expressions, as they come out for a CUDA source.

use super::condition::{compare_versions, truth};
use crate::project::budget::MAX_DEPTH;
use crate::project::partial::{self, OPAQUE, known};

pub struct Generator<'a> {
    pub configuration: &'a str,
    pub target: &'a str,
    pub compiler_version: &'a str,
}

impl Generator<'_> {
    pub fn evaluate(&self, mut text: &str) -> String {
        if !text.contains("$<") {
            return text.to_owned();
        }
        // For each open `$<`: its name and its arguments so far.
        let mut open: Vec<Vec<String>> = Vec::new();
        let mut result = String::new();
        while let Some(character) = text.chars().next() {
            let is_opening = text.starts_with("$<");
            let length = if is_opening {
                2
            } else {
                text.find(['$', ':', ',', '>']).unwrap_or(text.len()).max(1)
            };
            let written = &text[..length];
            let is_too_deep = open.len() > MAX_DEPTH;
            text = &text[length..];
            let piece = match (character, open.last_mut()) {
                _ if is_too_deep => break,
                _ if is_opening => {
                    open.push(vec![String::new()]);
                    continue;
                }
                (':' | ',', Some(parts)) if (parts.len() == 1) == (character == ':') => {
                    parts.push(String::new());
                    continue;
                }
                ('>', Some(_)) => {
                    open.pop().map(|parts| self.apply(&parts[0], &parts[1..])).unwrap_or_default()
                }
                _ => written.to_owned(),
            };
            *open.last_mut().and_then(|parts| parts.last_mut()).unwrap_or(&mut result) += &piece;
        }
        if open.is_empty() { result } else { result + ";" + OPAQUE }
    }

    fn apply(&self, name: &str, arguments: &[String]) -> String {
        let has = |wanted: &str| {
            Some(arguments.iter().any(|argument| argument.eq_ignore_ascii_case(wanted)))
        };
        let truths = || arguments.iter().map(|argument| truth(argument));
        let answer = match (name, arguments) {
            ("1" | "BUILD_INTERFACE", _) => return arguments.join(","),
            ("0" | "INSTALL_INTERFACE", _) => return String::new(),
            _ if known(name).is_none() => return partial::doubted(&arguments.join(",")),
            ("IF", [condition, yes, no]) => {
                return match truth(condition) {
                    Some(true) => yes.clone(),
                    Some(false) => no.clone(),
                    None => partial::either(yes, no, ";"),
                };
            }
            ("CONFIG", []) => return self.configuration.into(),
            ("COMPILE_LANGUAGE", []) => return "CUDA".into(),
            ("CUDA_COMPILER_ID", []) => return "NVIDIA".into(),
            ("CUDA_COMPILER_VERSION", []) => return self.compiler_version.into(),
            ("TARGET_PROPERTY", [property]) if property == "NAME" => return self.target.into(),
            ("COMMA", []) => return ",".into(),
            ("SEMICOLON", []) => return ";".into(),
            ("ANGLE-R", []) => return ">".into(),
            ("UPPER_CASE", [text]) => return text.to_uppercase(),
            ("LOWER_CASE", [text]) => return text.to_lowercase(),
            ("CONFIG", _) => has(self.configuration),
            ("COMPILE_LANGUAGE", _) => has("CUDA"),
            ("CUDA_COMPILER_ID", _) => has("NVIDIA"),
            ("COMPILE_LANG_AND_ID", _) => partial::all([has("CUDA"), has("NVIDIA")]),
            ("BOOL", _) => truth(&arguments.join(",")),
            ("NOT", [value]) => partial::not(truth(value)),
            ("AND", _) => partial::all(truths()),
            ("OR", _) => partial::any(truths()),
            ("STREQUAL" | "EQUAL", [a, b]) => known(a).zip(known(b)).map(|(a, b)| a == b),
            (_, [a, b]) if name.starts_with("VERSION_") => compare_versions(a, name, b),
            _ => None,
        };
        answer.map_or(OPAQUE.into(), |holds| u8::from(holds).to_string())
    }
}
