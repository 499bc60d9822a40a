//! The commands that compute variables.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::defaults::{KEEPS_NORMAL_VARIABLE, POLICY_VERSION};
use super::interpreter::Interpreter;
use super::state::{OUTER, Owner, items, joined};
use crate::project::partial::{self, MAX_VALUE_BYTES, OPAQUE};
use crate::project::{paths, position};
use crate::text::{relative_path, with_slashes};

impl Interpreter<'_> {
    fn set_version(&mut self, project: &str, version: &str) {
        let mut numbers = version.split('.');
        let mut number =
            || if partial::is_known(version) { numbers.next().unwrap_or("") } else { OPAQUE };
        let mut values = vec![("", version)];
        values.extend(["_MAJOR", "_MINOR", "_PATCH", "_TWEAK"].map(|suffix| (suffix, number())));
        for (suffix, value) in values {
            self.state.set(&format!("PROJECT_VERSION{suffix}"), value);
            self.state.set(&format!("{project}_VERSION{suffix}"), value);
        }
    }

    /// Returns whether the command is one of these.
    pub fn compute(&mut self, name: &str, arguments: &[String]) -> bool {
        let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
        if matches!(name, "project" | "enable_language") && words.contains(&"CUDA") {
            self.enable_cuda();
        }
        let old = |name: &str| self.state.text(name);
        let (variable, value) = match (name, &words[..]) {
            (
                "message" | "mark_as_advanced" | "install" | "source_group" | "enable_language",
                _,
            ) => {
                return true;
            }
            // Options are there to be switched, so only a cache says what one is.
            ("option" | "cmake_dependent_option", [variable, ..])
            | ("set", [variable, _, "CACHE", "BOOL", _]) => {
                (variable.to_string(), self.state.variable(variable).unwrap_or(OPAQUE).to_owned())
            }
            ("aux_source_directory", [folder, list]) => {
                (list.to_string(), joined(old(list), &self.glob("GLOB", &[&format!("{folder}/*")])))
            }
            ("set", [variable, values @ .., "PARENT_SCOPE"]) => {
                (format!("{OUTER}{variable}"), values.join(";"))
            }
            ("set", [variable, values @ .., "CACHE", kind, _]) => {
                self.set_cached(variable, &values.join(";"), *kind == "INTERNAL");
                return true;
            }
            ("set", [variable, values @ .., "CACHE", _, _, "FORCE"]) => {
                self.set_cached(variable, &values.join(";"), true);
                return true;
            }
            ("unset", [variable])
                if self.state.property(Owner::Cache, variable).is_some()
                    || self.conditions.is_empty() =>
            {
                self.state.unset(variable);
                return true;
            }
            ("set", [variable, values @ ..]) => (variable.to_string(), values.join(";")),
            ("unset", [variable, "PARENT_SCOPE"]) => (format!("{OUTER}{variable}"), String::new()),
            ("unset", [variable, ..]) => (variable.to_string(), String::new()),
            ("cmake_minimum_required" | "cmake_policy", ["VERSION", range, ..]) => {
                (POLICY_VERSION.to_owned(), range.rsplit("...").next().unwrap_or(range).to_owned())
            }
            ("cmake_policy", ["SET", policy, setting]) => (policy.to_string(), setting.to_string()),
            ("find_package", [package, ..]) => {
                self.find_package(package);
                return true;
            }
            ("project", [project, rest @ ..]) => {
                let version = rest.windows(2).find(|pair| pair[0] == "VERSION").map(|pair| pair[1]);
                // A `VERSION` may be among computed arguments.
                let otherwise =
                    if rest.iter().all(|it| partial::is_known(it)) { "" } else { OPAQUE };
                self.set_version(project, version.unwrap_or(otherwise));
                let here = self.current_directory();
                self.state.set("PROJECT_SOURCE_DIR", &here);
                self.state.set_property(Owner::Cache, &format!("{project}_SOURCE_DIR"), &here);
                ("PROJECT_NAME".to_owned(), project.to_string())
            }
            ("list", ["APPEND", list, more @ ..]) => {
                (list.to_string(), joined(old(list), &more.join(";")))
            }
            ("list", ["PREPEND", list, more @ ..] | ["INSERT", list, "0", more @ ..]) => {
                (list.to_string(), joined(&more.join(";"), old(list)))
            }
            ("list", ["INSERT", list, index, more @ ..])
                if let Ok(index) = index.parse::<isize>()
                    && partial::is_known(old(list)) =>
            {
                let all: Vec<&str> = items(old(list)).collect();
                let (before, after) = all.split_at(position(index, all.len()));
                (list.to_string(), [before, more, after].concat().join(";"))
            }
            ("list", ["REMOVE_ITEM", list, unwanted @ ..]) => {
                let unwanted: FxHashSet<&str> = unwanted.iter().copied().collect();
                let kept =
                    items(old(list)).filter(|item| !unwanted.contains(&*partial::assumed(item)));
                (list.to_string(), kept.collect::<Vec<_>>().join(";"))
            }
            ("list", ["FILTER", list, mode, "REGEX", pattern]) => {
                let Some(pattern) = self.state.pattern(pattern) else { return false };
                let is_kept = |item: &&str| {
                    partial::has_holes(item) || pattern.is_match(item) == (*mode == "INCLUDE")
                };
                (list.to_string(), items(old(list)).filter(is_kept).collect::<Vec<_>>().join(";"))
            }
            ("list", ["REMOVE_DUPLICATES" | "SORT", ..]) => return true,
            ("list", ["JOIN", list, glue, output]) => {
                (output.to_string(), replaced(old(list), ";", glue))
            }
            ("list", ["LENGTH" | "GET" | "FIND", .., output]) => {
                (output.to_string(), OPAQUE.into())
            }
            ("string", ["APPEND", text, more @ ..]) => {
                (text.to_string(), old(text).to_owned() + &more.concat())
            }
            ("string", ["PREPEND", text, more @ ..]) => {
                (text.to_string(), more.concat() + old(text))
            }
            ("string", ["CONCAT", output, parts @ ..]) => (output.to_string(), parts.concat()),
            ("string", ["REPLACE", from, to, output, parts @ ..]) => {
                (output.to_string(), replaced(&parts.concat(), from, to))
            }
            ("string", ["TOUPPER", text, output]) => (output.to_string(), text.to_uppercase()),
            ("string", ["TOLOWER", text, output]) => (output.to_string(), text.to_lowercase()),
            ("string", ["STRIP", text, output]) => (output.to_string(), text.trim().to_owned()),
            ("separate_arguments", [output, rest @ ..]) => {
                let line =
                    rest.get(1..).map_or_else(|| old(output).to_owned(), |words| words.join(" "));
                (output.to_string(), line.split_whitespace().collect::<Vec<_>>().join(";"))
            }
            ("file", [mode @ ("GLOB" | "GLOB_RECURSE"), output, rest @ ..]) => {
                (output.to_string(), self.glob(mode, rest))
            }
            ("get_filename_component", [output, path, part, ..]) => {
                (output.to_string(), self.component(path, part))
            }
            ("cmake_parse_arguments", [prefix, switches, single, multiple, rest @ ..])
                if *prefix != "PARSE_ARGV" =>
            {
                self.parse_arguments(prefix, switches, &format!("{single};{multiple}"), rest);
                return true;
            }
            _ => return false,
        };
        self.state.set(&variable, &value);
        true
    }

    fn set_cached(&mut self, name: &str, value: &str, is_forced: bool) {
        if is_forced || self.state.property(Owner::Cache, name).is_none() {
            self.state.set_property(Owner::Cache, name, value);
            if !self.follows(KEEPS_NORMAL_VARIABLE) {
                // It is set and not removed, so that the arms of an undecided `if` can be merged.
                self.state.set(name, value);
            }
        }
    }

    fn glob(&self, mode: &str, words: &[&str]) -> String {
        let here = self.current_directory();
        let base =
            words.windows(2).find(|pair| pair[0] == "RELATIVE").map(|pair| Path::new(pair[1]));
        let patterns =
            words.iter().filter(|word| partial::is_known(word) && Some(Path::new(word)) != base);
        let found = patterns.flat_map(|pattern| {
            let (folder, name) = pattern.split_at(pattern.rfind('/').map_or(0, |at| at + 1));
            let between = if mode == "GLOB" { "" } else { "**/" };
            paths::glob(Path::new(&here), &format!("{folder}{between}{name}"), self.disk)
        });
        let text = |path: std::path::PathBuf| {
            base.map_or_else(|| with_slashes(&path), |base| relative_path(&path, base))
        };
        found.map(text).collect::<Vec<_>>().join(";")
    }

    fn component(&self, path: &str, part: &str) -> String {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        match part {
            "NAME" => name.to_owned(),
            "NAME_WE" => name.split('.').next().unwrap_or(name).to_owned(),
            "NAME_WLE" => name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
            "DIRECTORY" | "PATH" => folder.to_owned(),
            "ABSOLUTE" | "REALPATH" => {
                with_slashes(&paths::join(Path::new(&self.current_directory()), path))
            }
            _ => OPAQUE.into(),
        }
    }

    fn parse_arguments(&mut self, prefix: &str, switches: &str, keywords: &str, words: &[&str]) {
        let is_keyword =
            |word: &str| items(switches).chain(items(keywords)).any(|keyword| keyword == word);
        let values_from = |at: usize| {
            words[at..]
                .iter()
                .copied()
                .take_while(|word| !is_keyword(word))
                .collect::<Vec<_>>()
                .join(";")
        };
        for name in items(switches) {
            self.state.set(
                &format!("{prefix}_{name}"),
                if words.contains(&name) { "TRUE" } else { "FALSE" },
            );
        }
        for name in items(keywords) {
            let values = words.iter().position(|word| *word == name).map(|at| values_from(at + 1));
            self.state.set(&format!("{prefix}_{name}"), &values.unwrap_or_default());
        }
        self.state.set(&format!("{prefix}_UNPARSED_ARGUMENTS"), &values_from(0));
    }
}

fn replaced(text: &str, from: &str, to: &str) -> String {
    let is_sound = !from.is_empty()
        && partial::is_known(from)
        && text.matches(from).count() * to.len() < MAX_VALUE_BYTES;
    if is_sound { text.replace(from, to) } else { OPAQUE.into() }
}
