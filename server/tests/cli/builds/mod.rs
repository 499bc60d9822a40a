//! Reading builds, and editing their flags.

mod cmake;
mod database;
mod edits;
mod exactness;
mod ides;
mod limits;
mod make;
#[cfg(unix)]
mod real;
mod search;
mod setuptools;

use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run};

const KERNEL: &str = "__global__ void k() {}\n";

/// With `KERNEL` in each of the sources, whose names are parted by spaces.
fn project(sources: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    sources.split_whitespace().for_each(|name| project.write(name, KERNEL));
    project
}

/// With no toolkit and no flags from the machine's environment.
fn command(project: &Project, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    command.env_clear();
    command
}

#[track_caller]
fn json(command: &mut Command) -> Value {
    let run = Run::of(command);
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.output))
}

/// Each target as `FILE [CONFIGURATION] CUDA ARCHS`, then `-G` and `rdc`, with `?` for what is unknown; then the gaps.
fn summarise(report: &Value) -> Vec<String> {
    let describe = |it: &Value| {
        let text = |value: &Value| value.as_str().unwrap_or("?").replace('\\', "/");
        let switch = |key: &str, name: &str| match it[key].as_bool() {
            Some(true) => format!(" {name}"),
            Some(false) => String::new(),
            None => format!(" {name}?"),
        };
        if it.get("reason").is_some() {
            return format!("{}:{} gap", text(&it["file"]), it["line"]);
        }
        let configuration =
            it["configuration"].as_str().map(|name| format!(" [{name}]")).unwrap_or_default();
        let archs = it["archs"]
            .as_array()
            .map_or("?".into(), |all| all.iter().map(text).collect::<Vec<_>>().join(","));
        let (file, cuda) = (text(&it["file"]), text(&it["cuda"]));
        format!(
            "{file}{configuration} {cuda} {archs}{}{}",
            switch("device_debug", "-G"),
            switch("rdc", "rdc")
        )
    };
    ["targets", "gaps"]
        .into_iter()
        .flat_map(|key| report[key].as_array().unwrap())
        .map(describe)
        .collect()
}

#[track_caller]
fn targets(project: &Project, arguments: &str) -> Vec<String> {
    summarise(&json(&mut command(project, &format!("targets --format json {arguments}"))))
}

/// The flags of each of a file's targets, with the project's folder as `.`.
#[track_caller]
fn flags(project: &Project, file: &str) -> Vec<String> {
    let report = json(&mut command(project, &format!("targets --format json {file}")));
    let root = project.path("").canonicalize().unwrap().display().to_string();
    let line = |it: &Value| {
        it["flags"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    report["targets"].as_array().unwrap().iter().map(|it| line(it).replace(&root, ".")).collect()
}
