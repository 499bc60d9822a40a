//! The commands that are not modelled. What such a command can touch becomes unknown.

use super::defaults::PREDEFINED;
use super::interpreter::Interpreter;
use super::parse::{Command, Quotes};
use super::state::{EXISTS, Owner};
use crate::project::partial::OPAQUE;

/// How the commands start that may be given a target, and leave its compile alone.
const HARMLESS: &str = "get_ export list string file math find_ check_ configure_ write_ generate_ \
    target_link_ set_tests_ gtest_ catch_ doctest_ cuda_add_cu fetchcontent_ externalproject_ \
    pybind11_ mark_ site_name execute_process cmake_path cmake_print_";

/// These add flags of their own to every CUDA source.
const PACKAGES_WITH_FLAGS: [&str; 2] = ["Torch", "Caffe2"];

impl Interpreter<'_> {
    pub fn run_unknown(&mut self, name: &str, command: &Command, arguments: &[String]) {
        // It may write to any variable that it names.
        for argument in command.arguments.iter().filter(|it| it.quotes == Quotes::None) {
            let variable = &argument.text;
            let is_fixed = variable.ends_with("_FOUND")
                || PREDEFINED.iter().any(|(known, value)| known == variable && !value.is_empty());
            if self.state.variable(variable).is_none() {
                self.state.set_property(Owner::MaybeSet, variable, "");
            } else if !is_fixed {
                self.state.set(variable, OPAQUE);
            }
        }
        let target = Owner::Target(arguments.first().map_or("", String::as_str));
        let is_harmless = HARMLESS.split_whitespace().any(|start| name.starts_with(start));
        if matches!(name, "cmake_language" | "remove_definitions") {
            self.doubt_directory();
        } else if !is_harmless && self.state.property(target, EXISTS).is_some() {
            self.state.append(target, "COMPILE_OPTIONS", &[OPAQUE.into()]);
        }
    }

    pub fn find_package(&mut self, name: &str) {
        self.state.set_property(Owner::MaybeSet, &format!("{}_", name.to_uppercase()), "");
        if PACKAGES_WITH_FLAGS.contains(&name) {
            self.doubt_directory();
        }
    }

    /// Any flag may reach the targets of this directory, and of those that it adds from now on.
    pub fn doubt_directory(&mut self) {
        let here = self.current_directory();
        self.state.append(Owner::Directory(&here), "COMPILE_DEFINITIONS", &[OPAQUE.into()]);
    }
}
