//! The results of `deice check`, in the form that each reader wants.

mod chart;
mod grid;
mod html;
mod lines;
mod patch;
mod sarif;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use patch::Patch;

use super::{Verdict, human, json, shown};
use crate::check::{Finding, Report, Severity};
use crate::disk::{canonical, read_text};
use crate::releases::Assessment;
use crate::terminal::{note, print, print_json, print_patch, print_styled};
use crate::text::{Columns, Span, pattern};
use crate::workspace::UnusedSuppression;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// For scripts
    Json,
    /// file:line:column, for Nsight Eclipse's Problems view and for most editors
    Gcc,
    /// file(line,column), for Visual Studio's Error List
    Msvc,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// One page, with the release to use and a grid of all
    Html,
}

pub struct Results {
    pub report: Report,
    /// If they were asked for.
    pub unused: Option<Vec<UnusedSuppression>>,
    pub fixed: Option<usize>,
    pub diff: Option<Patch>,
    /// The working folder.
    pub here: PathBuf,
}

/// A finding, an unused suppression or a gap, for formats that list them alike.
struct Message<'a> {
    span: Span,
    severity: Severity,
    code: &'a str,
    text: String,
    finding: Option<&'a Finding>,
}

const GAP: &str = "gap";

impl Results {
    pub fn verdict(&self) -> Result<Verdict> {
        self.report.ensure_no_panic()?;
        Ok(Verdict::of(self.report.has_problems() || !self.unused().is_empty()))
    }

    /// `grid` is a second check, which only one format needs.
    pub fn print(&self, format: Format, grid: impl FnOnce() -> Result<Assessment>) -> Result<()> {
        let (report, here) = (&self.report, &self.here);
        match (format, &self.diff) {
            (Format::Json, _) => return print_json(&self.json()),
            (_, Some(diff)) => print_patch(&diff.bytes)?,
            (Format::Text, _) => {
                let unused = human::unused_suppressions(self.unused(), here);
                return print_styled(&(unused + &human::report(report, here) + &self.summary()));
            }
            (Format::Gcc, _) => print(&lines::gcc(self))?,
            (Format::Msvc, _) => print(&lines::msvc(self))?,
            (Format::Github, _) => print(&lines::github(self))?,
            (Format::Sarif, _) => print_json(&sarif::log(self))?,
            (Format::Html, _) => print(&html::page(self, &grid()?))?,
        }
        note(self.summary().trim_end());
        Ok(())
    }

    fn unused(&self) -> &[UnusedSuppression] {
        self.unused.as_deref().unwrap_or_default()
    }

    fn summary(&self) -> String {
        human::summary(&self.report, self.fixed, self.unused().len())
    }

    fn json(&self) -> serde_json::Value {
        let mut value = json::report(
            &self.report,
            &self.here,
            self.fixed,
            self.diff.as_ref().map(|patch| patch.text.clone()),
        );
        if let Some(unused) = &self.unused {
            value["unused_suppressions"] = unused
                .iter()
                .map(|suppression| json::unused_suppression(suppression, &self.here))
                .collect();
        }
        value
    }

    fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        let findings = self.report.findings.iter().map(|finding| Message {
            span: finding.span.clone(),
            severity: finding.severity(),
            code: finding.rule.name(),
            text: finding.message(),
            finding: Some(finding),
        });
        let other =
            |span, severity, code, text| Message { span, severity, code, text, finding: None };
        let unused = self.unused().iter();
        let unused = unused.map(move |suppression| {
            other(
                suppression.span.clone(),
                Severity::Warning,
                UnusedSuppression::CODE,
                suppression.message.clone(),
            )
        });
        let gaps = self.report.gaps().map(move |gap| {
            other(gap.span, Severity::Info, GAP, format!("not checked: {}", gap.reason))
        });
        findings.chain(unused).chain(gaps)
    }
}

/// The word of gcc, MSBuild and SARIF alike.
fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// The line and the column where a span starts, both from 1.
fn start_of(span: &Span) -> (usize, usize) {
    let position = span.source.position(span.range.start, Columns::Characters);
    (position.line + 1, position.column + 1)
}

fn with_slashes(path: &Path, base: &Path) -> String {
    shown(path, base).replace(std::path::MAIN_SEPARATOR, "/")
}

/// Where GitHub's paths start, whichever folder a step runs in.
fn top_of_checkout(here: &Path) -> PathBuf {
    let of_actions = std::env::var_os("GITHUB_WORKSPACE").map(|top| canonical(Path::new(&top)));
    let is_top = |folder: &&Path| {
        let git = folder.join(".git");
        // A worktree and a submodule both have a file there, and only the first is a checkout of
        // its own.
        let is_worktree = || {
            read_text(&git)
                .is_ok_and(|(text, _)| pattern!(r"[/\\]worktrees[/\\][^/\\]+$").is_match(&text))
        };
        of_actions.as_deref() == Some(folder) || git.is_dir() || is_worktree()
    };
    here.ancestors().find(is_top).unwrap_or(here).to_owned()
}
