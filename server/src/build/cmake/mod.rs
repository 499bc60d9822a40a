//! What is literal in `CMakeLists.txt` and the files that it brings in.

mod cache;
mod condition;
mod declarations;
mod edit;
mod generator;
mod interpreter;
mod parse;
mod scripts;
mod state;
mod targets;
mod values;

use std::sync::Arc;

pub use cache::Cache;
pub use edit::{change_behind_database, propose};

use super::{Build, Compilation, Disk, folder_of};
use crate::text::Source;
use interpreter::Interpreter;
use scripts::Scripts;

const USUAL: [&str; 2] = ["Debug", "Release"];
const RARE: [&str; 2] = ["RelWithDebInfo", "MinSizeRel"];

pub fn read(file: &Arc<Source>, disk: &dyn Disk) -> Build {
    evaluate(file, Cache::of_project(folder_of(file), disk).as_ref(), &[], disk)
}

/// Configurations are told apart only where the project gives them different flags.
fn evaluate(file: &Arc<Source>, cache: Option<&Cache>, switched_off: &[String], disk: &dyn Disk) -> Build {
    let mut scripts = Scripts::default();
    let run = |name, scripts: &mut Scripts| {
        let mut interpreter = Interpreter::new(name, cache, scripts, disk);
        switched_off.iter().for_each(|switch| interpreter.state.set(switch, "OFF"));
        interpreter.build(file)
    };
    let release = run(USUAL[1], &mut scripts);
    if release.compilations.is_empty() && !(scripts.mention_cuda() && scripts.act_on(USUAL[0])) {
        return release;
    }
    let is_like_release = |build: &Build| {
        fn essence(it: &Compilation) -> impl PartialEq {
            (&it.source, &it.arguments)
        }
        build.compilations.iter().map(essence).eq(release.compilations.iter().map(essence))
    };
    let mut build = run(USUAL[0], &mut scripts);
    let mentioned: Vec<&str> = RARE.into_iter().filter(|name| scripts.act_on(name)).collect();
    let rare: Vec<Build> =
        mentioned.iter().map(|name| run(name, &mut scripts)).filter(|it| !is_like_release(it)).collect();
    if rare.is_empty() && is_like_release(&build) {
        build.compilations.iter_mut().for_each(|it| it.configuration = None);
        return build;
    }
    for other in [release].into_iter().chain(rare) {
        let with_default = |it: Compilation| Compilation {
            arguments: [&it.arguments, &["-DNDEBUG".into()][..]].concat().into(),
            ..it
        };
        build.compilations.extend(other.compilations.into_iter().map(with_default));
        build.problems.extend(other.problems);
    }
    build
}
