//! `deice releases`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::human::counted;
use super::{Format, Verdict, limits, project, shown, working_folder};
use crate::driver::{Cancel, cancel_on_interrupt, toolkits};
use crate::releases::{self, Assessment, Reason, Subject};
use crate::terminal::{note, print, print_json, printable};
use crate::toolchain::{Release, ReleaseSet};
use crate::workspace::{Settings, Workspace};

/// For each release, on the terminal.
const MAX_REASONS: usize = 4;

#[derive(clap::Args)]
#[command(mut_group("limits", |group| group.requires("confirm")))]
#[command(mut_arg("cuda", |it| it.help("The releases to compare: 13, a list (11.8,12.4) or a range (>=11.8) [default: all]")))]
pub struct Options {
    #[command(flatten)]
    project: project::Options,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also compile every source with each installed toolkit. The project's flags reach nvcc and can
    /// run programs, as in a build
    #[arg(long)]
    confirm: bool,
    /// With --confirm: a compiler; the toolkits beside its own are used too [default: your own]
    #[arg(long, value_name = "PATH", requires = "confirm")]
    nvcc: Option<PathBuf>,
    /// With --confirm: one more toolkit, or its nvcc
    #[arg(long, value_name = "PATH", requires = "confirm")]
    toolkit: Vec<PathBuf>,
    #[command(flatten)]
    limits: limits::Options,
}

pub fn run(options: &Options) -> Result<Verdict> {
    let here = working_folder()?;
    let settings = Settings { cuda: None, ..options.project.overrides(&here)? };
    let roots = options.project.roots(&here);
    let own = Workspace::new(settings.clone(), roots.clone());
    let files = options.project.files(&own)?;
    ensure!(
        files.iter().any(|file| !own.is_excluded(file)),
        "there is no CUDA file to judge the releases by; name a file or a project's folder"
    );
    let subject = Subject { own: &own, settings, roots, files: &files };
    let compared = options.project.cuda.clone().unwrap_or_else(|| Release::all().collect());
    let mut assessment = Assessment::of(&subject, &compared)?;
    if options.confirm {
        confirm(options, &subject, &mut assessment)?;
    }
    match options.format {
        Format::Text => print(&printable(&text(&assessment, &here)))?,
        Format::Json => print_json(&json(&assessment, &here))?,
    }
    Ok(Verdict::of(assessment.recommended().is_none()))
}

fn confirm(options: &Options, subject: &Subject, assessment: &mut Assessment) -> Result<()> {
    let first = options.nvcc.as_deref().or(options.toolkit.first().map(PathBuf::as_path));
    let main = toolkits::choose(first, None)?.nvcc;
    let beside = (options.nvcc.is_some() || options.toolkit.is_empty()).then_some(main.as_path());
    let given: Vec<PathBuf> = options.toolkit.iter().chain([&main]).cloned().collect();
    let mut installed = toolkits::installed(beside, &given)?;
    installed.retain(|toolkit| assessment.awaits(toolkit));
    let (cancel, search) = (Cancel::default(), options.limits.for_triage());
    cancel_on_interrupt(&cancel)?;
    for (number, toolkit) in (1..).zip(&installed) {
        note(format_args!(
            "Compiling with CUDA {}, {number} of {}",
            toolkit.release,
            installed.len()
        ));
        assessment.confirm(subject, toolkit, &search, &cancel)?;
    }
    Ok(())
}

pub fn words(verdict: releases::Verdict) -> &'static str {
    match verdict {
        releases::Verdict::Clear => "clear",
        releases::Verdict::Unmeasured => "unmeasured",
        releases::Verdict::AtRisk => "at risk",
        releases::Verdict::CannotBuild => "cannot build",
    }
}

pub fn recommendation(assessment: &Assessment) -> String {
    match assessment.recommended() {
        Some(release) => format!("Recommended: CUDA {release}, the newest release that is clear."),
        None => "Recommended: none, since no release is clear.".to_owned(),
    }
}

pub fn reasons(assessment: &Assessment, release: Release, here: &Path) -> Vec<String> {
    let all = &assessment.reasons[&release];
    // That it was not measured is no news beside a finding.
    let told = all.iter().filter(|it| all.len() == 1 || !matches!(it, Reason::Unmeasured(_)));
    told.map(|reason| reason.describe(&|path| shown(path, here))).collect()
}

/// Each note on a release that can build the project, with the releases that it is about.
pub fn notes(assessment: &Assessment) -> Vec<String> {
    let mut notes: Vec<(&str, Vec<Release>)> = Vec::new();
    let all = assessment.reasons.keys().copied();
    for release in all.filter(|&it| assessment.verdict(it) != releases::Verdict::CannotBuild) {
        for note in assessment.notes_on(release) {
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, releases)) => releases.push(release),
                None => notes.push((note, vec![release])),
            }
        }
    }
    let line =
        |(note, releases)| format!("CUDA {}: {note}", ReleaseSet::from_iter::<Vec<_>>(releases));
    notes.into_iter().rev().map(line).collect()
}

/// The newest first. Neighbours with the same reasons share their lines.
fn text(assessment: &Assessment, here: &Path) -> String {
    let rows: Vec<(Release, Vec<String>)> =
        assessment.reasons.keys().map(|&it| (it, reasons(assessment, it, here))).collect();
    let cannot_build = |release| assessment.verdict(release) == releases::Verdict::CannotBuild;
    // Those before the first that can build it lack more and more, and the newest of them says enough.
    let first =
        rows.iter().find(|(release, _)| !cannot_build(*release)).map(|(release, _)| *release);
    let is_alike =
        |a: &(Release, Vec<String>), b: &(Release, Vec<String>)| a.1 == b.1 || Some(b.0) < first;
    let mut text = format!("{}\n\n", recommendation(assessment));
    for group in rows.chunk_by(is_alike).rev() {
        let (newest, reasons) = &group[group.len() - 1];
        let releases: ReleaseSet = group.iter().map(|(release, _)| *release).collect();
        let mut lines: Vec<String> = reasons.iter().take(MAX_REASONS).cloned().collect();
        if let more @ 1.. = reasons.len().saturating_sub(MAX_REASONS) {
            lines.push(format!("and {}", counted(more, "more reason")));
        }
        let start =
            format!("{:<14} {:<13} ", releases.to_string(), words(assessment.verdict(*newest)));
        text += format!("{start}{}", lines.join(&format!("\n{:1$}", "", start.len()))).trim_end();
        text.push('\n');
    }
    text.push('\n');
    for line in notes(assessment).into_iter().chain(assessment.caveats()) {
        text += &format!("note: {line}\n");
    }
    text
}

fn json(assessment: &Assessment, here: &Path) -> Value {
    let row = |&release: &Release| {
        json!({
            "cuda": release.to_string(),
            "verdict": assessment.verdict(release),
            "reasons": reasons(assessment, release, here),
            "notes": Vec::from_iter(assessment.notes_on(release)),
            "confirmed": assessment.confirmed_by(release).is_some(),
        })
    };
    json!({
        "releases": Vec::from_iter(assessment.reasons.keys().map(row)),
        "recommended": assessment.recommended().map(|it| it.to_string()),
        "caveats": assessment.caveats(),
    })
}
