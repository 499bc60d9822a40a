//! `deice build` and `deice launch`.

mod real;
mod stand_in;

use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run};

const KERNEL: &str = "__global__ void k(int* v) { *v = 1; }\n";

/// deice, with `bin` and deice itself first on `PATH`, and its shims inside the project.
fn command(project: &Project, bin: &std::path::Path, arguments: &str) -> Command {
    let mut command = project.command(arguments);
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_deice")).parent().unwrap();
    let path = format!("{}:{}:{}", bin.display(), own.display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("XDG_DATA_HOME", project.path(".data"));
    command
}

/// The named keys of each item of a list in `summary.json`, in order of file.
fn summary(project: &Project, list: &str, keys: &[&str]) -> Vec<String> {
    let summary: Value = serde_json::from_str(&project.read("summary.json")).unwrap();
    let line = |item: &Value| {
        let values = keys.iter().map(|key| item[key].to_string().replace('"', ""));
        values.collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<String> = summary[list].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn outcomes(project: &Project) -> Vec<String> {
    summary(project, "compiles", &["file", "outcome"])
}

fn recoveries(project: &Project) -> Vec<String> {
    summary(project, "recoveries", &["file", "how", "flags"])
}

fn shell(project: &Project, line: &str) -> Run {
    Run::of(Command::new("sh").args(["-c", line]).current_dir(project.path("")))
}
