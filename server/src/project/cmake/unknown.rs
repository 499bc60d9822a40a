//! The commands that are not modelled. What such a command can touch becomes unknown.

use super::defaults::PREDEFINED;
use super::interpreter::Interpreter;
use super::parse::{Command, Quotes};
use super::state::{EXISTS, Owner};
use crate::project::partial::OPAQUE;

/// How the names start of the commands that leave every compile alone.
const HARMLESS: &str = "get_ export list string file math find_ check_ configure_ write_ generate_ \
    target_link_ set_tests_ gtest_ catch_ doctest_ cuda_add_cu cuda_select_ fetchcontent_ externalproject_ \
    pybind11_ mark_ site_name execute_process cmake_ enable_ try_ link_directories add_link_options \
    define_property feature_summary add_feature_info set_package_ pkg_ cpack ctest_ doxygen_ \
    unset option separate_arguments variable_watch build_command include_regular_expression";

/// The namespaces of imported targets that pass flags of nvcc to what links them.
const LIBRARIES_WITH_FLAGS: [&str; 6] = ["Kokkos", "Trilinos", "Cabana", "AMReX", "HPX", "blt"];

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
        let is_harmless = HARMLESS.split_whitespace().any(|start| name.starts_with(start));
        if is_harmless && name != "cmake_language" {
            return;
        }
        let is_target = |it: &&String| self.state.property(Owner::Target(it), EXISTS).is_some();
        let targets: Vec<&String> = arguments.iter().filter(is_target).collect();
        if targets.is_empty() {
            self.doubt_directory();
        }
        for target in targets {
            self.state.append(Owner::Target(target), "COMPILE_OPTIONS", &[OPAQUE.into()]);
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

pub fn passes_flags(library: &str) -> bool {
    library.split_once("::").is_some_and(|(package, _)| LIBRARIES_WITH_FLAGS.contains(&package))
}

pub fn is_cmakes_module(name: &str) -> bool {
    let starts =
        "Check CMake CPack CTest Find GNUInstallDirs FetchContent ExternalProject GoogleTest";
    starts.split(' ').any(|start| name.starts_with(start))
}
