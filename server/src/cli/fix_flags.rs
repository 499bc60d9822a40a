//! `deice fix-flags`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::formats::Patch;
use super::{Verdict, shown, working_folder};
use crate::check::Finding;
use crate::disk::{canonical, retrying};
use crate::rules::fixes::{Change, Fix};
use crate::terminal::{note, print_patch};
use crate::toolchain::{Flag, Flags, ReleaseSet, Sourced, cost_of};
use crate::workspace::{FlagRequest, Needs, Repair, Settings, Workspace, is_configuration};

#[derive(clap::Args)]
pub struct Options {
    /// The source whose flags are to change
    file: PathBuf,
    /// Make this rule's flag fix [default: the only flag fix that the file's findings have]
    #[arg(long, conflicts_with_all = ["add", "remove"])]
    rule: Option<String>,
    /// Add this flag, such as -Xptxas=-O1, in place of what it contradicts
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    add: Vec<String>,
    /// Drop this flag, such as -G
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    remove: Vec<String>,
    /// Only in this configuration [default: those that the finding hits, or all that nvcc accepts
    /// the flag in]
    #[arg(long, value_name = "NAME")]
    configuration: Option<String>,
    /// The CUDA release [default: from deice.toml, the build, or your nvcc]
    #[arg(long, value_name = "RELEASES")]
    cuda: Option<ReleaseSet>,
    /// Show the change, and write nothing
    #[arg(long)]
    diff: bool,
}

/// When several runs edit one build file at once, only one succeeds in each round, so the others
/// may need many attempts.
const ATTEMPTS: usize = 100;

/// Exits with 1 when the change is left to the user.
pub fn run(options: &Options) -> Result<Verdict> {
    retrying(ATTEMPTS, || attempt(options))
}

fn attempt(options: &Options) -> Result<Verdict> {
    let (here, file) = (working_folder()?, canonical(&options.file));
    ensure!(file.is_file(), "there is no file `{}`; name a CUDA source", options.file.display());
    let cuda = options.cuda.clone().map(|releases| Sourced::new(releases, "--cuda"));
    let settings =
        Settings { cuda, configuration: options.configuration.clone(), ..Settings::default() };
    let workspace = Workspace::new(settings, vec![here.clone()]);
    let known = Vec::from_iter(workspace.project.configurations(&file)?);
    if let Some(wanted) = &options.configuration
        && !known.iter().any(|name| is_configuration(name, wanted))
    {
        let others = if known.is_empty() {
            "its flags are the same in all".into()
        } else {
            format!("it has {}", known.join(", "))
        };
        bail!("{} has no configuration `{wanted}`; {others}", shown(&file, &here));
    }
    let (fix, needs, reason) = if options.add.is_empty() && options.remove.is_empty() {
        of_findings(&workspace, &file, options.rule.as_deref())?
    } else {
        let needs = Needs::from([(file, BTreeSet::from_iter(options.configuration.clone()))]);
        (of_flags(options, &here)?, needs, "a compiler crash".into())
    };
    let Change::Flags { add, remove } = &fix.change else {
        unreachable!("only flag fixes are chosen")
    };
    let edit = workspace.edit_flags_in(
        options.configuration.as_deref(),
        &FlagRequest { needs, add, remove, reason: &reason },
    );
    let repair = Repair::of_edits(&edit.edits);
    if !options.diff {
        repair.save()?;
    }
    print_patch(&Patch::of(&repair.files, &here).bytes)?;
    if edit.edits.is_empty() {
        note("Nothing was changed.");
    }
    let prefix = format!("{}{}", here.display(), std::path::MAIN_SEPARATOR);
    for step in &edit.steps {
        note(format_args!("Next: {}.", step.replace(&prefix, "")));
    }
    if let Some(cost) = &fix.caveat {
        note(format_args!("The cost: {cost}."));
    }
    Ok(Verdict::of(edit.edits.is_empty()))
}

/// The fix that `--add` and `--remove` ask for. Each flag is one word, as build systems need.
fn of_flags(options: &Options, here: &Path) -> Result<Fix> {
    let spelled = |given: &[String]| {
        let words: Vec<String> =
            given.iter().flat_map(|flag| flag.split_whitespace()).map(str::to_owned).collect();
        (Flag::all(&words).flat_map(|flag| flag.in_one_word()).collect::<Vec<_>>(), words)
    };
    let ((add, words), (remove, _)) = (spelled(&options.add), spelled(&options.remove));
    Flags::parse(&words, here).map_err(anyhow::Error::msg)?;
    Ok(Fix {
        title: String::new(),
        caveat: cost_of(&add, &remove).map(str::to_owned),
        change: Change::Flags { add, remove },
    })
}

fn of_findings(
    workspace: &Workspace,
    file: &Path,
    rule: Option<&str>,
) -> Result<(Fix, Needs, String)> {
    let flag_fix = |finding: &Finding| {
        finding.fixes.iter().find(|fix| matches!(fix.change, Change::Flags { .. })).cloned()
    };
    let report = workspace.check(file)?;
    report.ensure_no_panic()?;
    let findings = report
        .findings
        .iter()
        .filter(|finding| rule.is_none_or(|rule| finding.rule.name() == rule));
    let findings: Vec<(&Finding, Fix)> =
        findings.filter_map(|finding| Some((finding, flag_fix(finding)?))).collect();
    let Some((first, fix)) = findings.first() else {
        let of_rule = rule.map(|rule| format!(" of `{rule}`")).unwrap_or_default();
        bail!(
            "no finding{of_rule} in this file has a flag fix; name the flag with --add or --remove"
        );
    };
    let rules = Vec::from_iter(
        findings.iter().map(|(finding, _)| finding.rule.name()).collect::<BTreeSet<_>>(),
    );
    ensure!(
        rules.len() == 1,
        "several rules have a flag fix here; choose with --rule: {}",
        rules.join(", ")
    );
    let mut needs = Needs::new();
    for (finding, _) in findings.iter().filter(|(_, other)| other == fix) {
        for (source, names) in workspace.needs_of(finding) {
            needs.entry(source).or_default().extend(names);
        }
    }
    Ok((fix.clone(), needs, first.rule.name().to_owned()))
}
