//! `deice targets`.

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, Verdict, project, shown, working_folder};
use crate::check::Report;
use crate::project::shown as shown_option;
use crate::terminal::{print, print_json};
use crate::toolchain::{Flags, Target};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    project: project::Options,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(options: Options) -> Result<Verdict> {
    let here = working_folder()?;
    let workspace = Workspace::new(options.project.overrides(&here)?, options.project.roots(&here));
    let (mut targets, mut unread) = (Vec::new(), Report::default());
    for file in options.project.files(&workspace)? {
        if !workspace.is_excluded(&file) {
            targets.extend(
                workspace
                    .project
                    .targets(&file)?
                    .iter()
                    .map(|target| describe(&file, target, &here)),
            );
            for gap in &workspace.project.built(&file)?.gaps {
                unread.add_gap(gap.clone());
            }
        }
    }
    match options.format {
        Format::Json => {
            print_json(&json!({"targets": targets, "gaps": super::json::gaps(&unread, &here)}))?
        }
        Format::Text if targets.is_empty() => print("There are no CUDA files here.\n")?,
        Format::Text => print(
            &(targets.iter().map(paragraph).collect::<String>()
                + &super::human::report(&unread, &here)),
        )?,
    }
    Ok(Verdict::Clean)
}

fn describe(file: &Path, target: &Target, here: &Path) -> Value {
    let origin = |text: &String| text.replace(&format!("{}{MAIN_SEPARATOR}", here.display()), "");
    let cuda_origin = target.release.as_ref().map(|release| origin(&release.origin));
    let flags = target.flags();
    let archs =
        target.archs().map(|archs| archs.iter().map(ToString::to_string).collect::<Value>());
    let doubtful_flags = flags.map(|flags| {
        flags.doubts.options.iter().map(|option| shown_option(option)).collect::<Value>()
    });
    json!({
        "file": shown(file, here),
        "configuration": target.configuration,
        "cuda": target.release().map(|release| release.without_build().to_string()),
        "archs": archs,
        "device_debug": flags.and_then(Flags::known_device_debug),
        "rdc": flags.and_then(Flags::known_rdc),
        "host": target.host,
        "origin": target.flags.as_ref().map(|flag| origin(&flag.origin)).or(cuda_origin.clone()),
        "cuda_origin": cuda_origin,
        "flags": flags.map(|flags| &flags.arguments),
        "doubtful_flags": doubtful_flags,
    })
}

fn paragraph(target: &Value) -> String {
    fn words(value: &Value) -> String {
        match value {
            Value::Null => "unknown".into(),
            Value::Bool(is_on) => if *is_on { "on" } else { "off" }.into(),
            Value::Array(items) if items.is_empty() => "none".into(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
            other => other.as_str().unwrap_or_default().replace(char::is_control, " "),
        }
    }
    let line = |label: &str, key: &str, origin: &str| {
        let from = match target[origin].as_str() {
            Some(origin) if !target[key].is_null() => format!("  (from {origin})"),
            _ => String::new(),
        };
        format!("  {label:<14}{}{from}\n", words(&target[key]))
    };
    let configuration =
        target["configuration"].as_str().map(|name| format!(" [{name}]")).unwrap_or_default();
    let has_doubts = target["doubtful_flags"].as_array().is_some_and(|flags| !flags.is_empty());
    [
        format!("{}{configuration}\n", words(&target["file"])),
        line("CUDA", "cuda", "cuda_origin"),
        line("flags", "flags", "origin"),
        if has_doubts { line("perhaps", "doubtful_flags", "") } else { String::new() },
        line("architectures", "archs", ""),
        line("-G", "device_debug", ""),
        line("rdc", "rdc", ""),
    ]
    .concat()
}
