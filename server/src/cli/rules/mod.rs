//! `deice rules` and `deice explain`.

mod test;
mod verify;

use anyhow::{Result, bail};
use serde_json::json;

use super::{Format, Verdict, working_folder};
use crate::rules::{Basis, Rule, Rules};
use crate::terminal::{print, print_json};
use crate::workspace::{Settings, Workspace};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the rules against their examples and their evidence, with no compiler
    Test(test::Options),
    /// Compile the rules' examples with real compilers, and record what happens
    Verify(verify::Options),
}

pub fn run(options: Options) -> Result<Verdict> {
    match options.command {
        Some(Command::Test(options)) => test::run(options),
        Some(Command::Verify(options)) => verify::run(options),
        None => list(options.format),
    }
}

/// The built-in rules, and those of the project in the working folder.
pub(super) fn project_rules() -> Result<Rules> {
    Ok(Workspace::new(Settings::default(), Vec::new())
        .setups
        .setup(&working_folder()?)?
        .rules
        .clone())
}

fn list(format: Format) -> Result<Verdict> {
    let rules = project_rules()?;
    match format {
        Format::Json => print_json(
            &json!({"rules": rules.iter().map(|rule| describe(rule)).collect::<Vec<_>>()}),
        )?,
        Format::Text => print(&rules.iter().map(|rule| entry(rule)).collect::<String>())?,
    }
    Ok(Verdict::Clean)
}

fn entry(rule: &Rule) -> String {
    let basis = if rule.manifest.basis == Basis::Reported { ", reported" } else { "" };
    format!(
        "{} ({}, CUDA {}{basis})\n    {}\n",
        rule.name(),
        rule.manifest.stage.name(),
        rule.releases(),
        rule.manifest.summary
    )
}

fn describe(rule: &Rule) -> serde_json::Value {
    let manifest = &rule.manifest;
    json!({
        "name": rule.name(),
        "summary": manifest.summary,
        "kind": manifest.kind,
        "stage": manifest.stage,
        "basis": manifest.basis,
        "releases": rule.releases().releases().iter().map(ToString::to_string).collect::<Vec<_>>(),
        "sources": manifest.sources,
        "built_in": rule.folder.path.is_none(),
    })
}

pub fn explain(name: &str) -> Result<Verdict> {
    let rules = project_rules()?;
    let Some(rule) = rules.get(name) else {
        let likeness = |known: &&str| strsim::sorensen_dice(name, known);
        let close = rules.iter().map(|rule| rule.name()).filter(|known| likeness(known) >= 0.4);
        let closest = close.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = closest.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
        bail!("no rule is named `{name}`; {hint}`deice rules` lists them all");
    };
    print(&rule.page())?;
    Ok(Verdict::Clean)
}
