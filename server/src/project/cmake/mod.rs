//! What is literal in `CMakeLists.txt` and the files that it brings in.

mod cache;
mod condition;
mod declarations;
mod defaults;
mod edit;
mod generator;
mod interpreter;
mod parse;
mod presets;
mod scripts;
mod state;
mod targets;
mod unknown;
mod values;

use std::path::Path;
use std::sync::Arc;

pub use cache::Cache;
pub use edit::{change_behind_database, propose};
use interpreter::Interpreter;
use scripts::Scripts;

use super::{Build, Compilation, Disk};
use crate::text::Source;

const USUAL: [&str; 2] = ["Debug", "Release"];
const RARE: [&str; 2] = ["RelWithDebInfo", "MinSizeRel"];

pub fn read(file: &Arc<Source>, folder: &Path, disk: &dyn Disk) -> Build {
    evaluate(file, folder, Cache::of_project(folder, disk).as_ref(), &[], disk)
}

/// Configurations are told apart only where the project gives them different flags.
fn evaluate(
    file: &Arc<Source>,
    folder: &Path,
    cache: Option<&Cache>,
    switched_off: &[String],
    disk: &dyn Disk,
) -> Build {
    let mut scripts = Scripts::default();
    let run = |name, scripts: &mut Scripts| {
        let mut interpreter = Interpreter::new(name, cache, scripts, disk);
        for switch in switched_off {
            interpreter.state.set(switch, "OFF");
        }
        interpreter.build(file, folder)
    };
    let release = run(USUAL[1], &mut scripts);
    if release.compilations.is_empty() && !(scripts.mention_cuda() && scripts.act_on(USUAL[0])) {
        return release;
    }
    let is_like_release = |build: &Build| {
        fn essence(compilation: &Compilation) -> impl PartialEq {
            let arguments = compilation.arguments.iter().filter(|word| *word != "-DNDEBUG");
            (&compilation.source, arguments.collect::<Vec<_>>())
        }
        build.compilations.iter().map(essence).eq(release.compilations.iter().map(essence))
    };
    let mut build = run(USUAL[0], &mut scripts);
    let mentioned: Vec<&str> = RARE.into_iter().filter(|name| scripts.act_on(name)).collect();
    let rare: Vec<Build> = mentioned
        .iter()
        .map(|name| run(name, &mut scripts))
        .filter(|build| !is_like_release(build))
        .collect();
    if rare.is_empty() && is_like_release(&build) {
        for compilation in &mut build.compilations {
            compilation.configuration = None;
        }
        return build;
    }
    for other in [release].into_iter().chain(rare) {
        build.compilations.extend(other.compilations);
        build.problems.extend(other.problems);
    }
    build
}

/// Gives one build type compilations under its own name, even where its flags are those of Release.
pub fn set_apart(compilations: Vec<Compilation>, name: &str) -> Vec<Compilation> {
    let is_named = |compilation: &Compilation, name: &str| {
        compilation
            .configuration
            .as_ref()
            .is_some_and(|configuration| configuration.eq_ignore_ascii_case(name))
    };
    let named = |compilation: &Compilation, name: &str| Compilation {
        configuration: Some(name.to_owned()),
        ..compilation.clone()
    };
    let told_apart = |compilation: Compilation| match compilation.configuration {
        Some(_) => vec![compilation],
        None => USUAL.map(|name| named(&compilation, name)).into(),
    };
    let mut all: Vec<Compilation> = compilations.into_iter().flat_map(told_apart).collect();
    if !all.iter().any(|compilation| is_named(compilation, name)) {
        let name = RARE
            .into_iter()
            .find(|build_type| build_type.eq_ignore_ascii_case(name))
            .unwrap_or(name);
        let copies: Vec<_> = all
            .iter()
            .filter(|compilation| is_named(compilation, USUAL[1]))
            .map(|compilation| named(compilation, name))
            .collect();
        all.extend(copies);
    }
    all
}
