//! A build log's failures, as diagnostics.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Position, Range, Uri,
};

use super::CompilerDiagnostic;
use super::kept_triage::KeptTriage;
use crate::check::Audience;
use crate::diagnosis::{Diagnosis, describe_note, diagnose, most_telling};
use crate::driver::Cancel;
use crate::log::Log;
use crate::lsp::pages::Pages;
use crate::lsp::progress::Progress;
use crate::text::Span;
use crate::toolchain::{Flags, Release, Stage};
use crate::workspace::Workspace;

const CODE: &str = "build-log";

#[derive(Default)]
pub struct BuildLog {
    pub path: PathBuf,
    failures: Vec<Logged>,
    /// The failures whose source is not at hand, on the log's own lines.
    pub unplaced: Vec<Diagnostic>,
    /// For the user.
    pub summary: String,
}

/// A failure whose source is at hand.
struct Logged {
    diagnostic: CompilerDiagnostic,
    release: Option<Release>,
    flags: Option<Arc<Flags>>,
    is_of_link: bool,
    /// What the project built the file with when the log was loaded.
    project_flags: BTreeSet<Vec<String>>,
}

fn project_flags(unit: &Path, workspace: &Workspace) -> BTreeSet<Vec<String>> {
    // The flags of all configurations count, since picking another one does not fix the failure.
    let built = workspace.project.built(unit).unwrap_or_default();
    built.flags().map(|flags| flags.arguments.clone()).collect()
}

impl Logged {
    /// Why a clean compile of its file does not show that it is gone.
    fn why_it_stays(
        &self,
        unit: &Path,
        kept: &KeptTriage,
        workspace: &Workspace,
    ) -> Option<String> {
        if self.is_of_link {
            return Some("it is of the device link, which needs all of its files".into());
        }
        if kept.is_dated() {
            return Some("the file was edited during the triage".into());
        }
        let is_only_release = kept.is_of_every_release()
            && workspace.project.overrides_of(unit).iter().all(|found| found.setting != "cuda");
        match self.release.map(Release::without_build) {
            Some(logged) if logged == kept.release.without_build() => {}
            // The release that the project names for itself counts for more than that of an old
            // log.
            Some(_)
                if is_only_release
                    && workspace.project.built(unit).is_ok_and(|built| built.is_release_stated) => {
            }
            Some(logged) => return Some(format!("it is of CUDA {logged}")),
            None if is_only_release => {}
            None => return Some("it may be of another release".into()),
        }
        // Flags that were changed since are the user's answer to it.
        if project_flags(unit, workspace) != self.project_flags {
            return None;
        }
        let lacking = kept.lacking(self.flags.as_ref()?);
        (!lacking.is_empty())
            .then(|| format!("the triage did not have its flags `{}`", lacking.join(" ")))
    }
}

impl BuildLog {
    pub fn diagnostics(&self) -> impl Iterator<Item = &CompilerDiagnostic> {
        self.failures.iter().map(|failure| &failure.diagnostic)
    }

    /// Drops the failures of a file that a triage has just compiled. Returns why one stays, if one
    /// does.
    pub fn take_clean_compile(
        &mut self,
        unit: &Path,
        kept: &KeptTriage,
        workspace: &Workspace,
    ) -> Option<String> {
        let mut reason = None;
        self.failures.retain(|failure| {
            if failure.diagnostic.unit.as_deref() != Some(unit) {
                return true;
            }
            let Some(why) = failure.why_it_stays(unit, kept, workspace) else { return false };
            reason = Some(why);
            true
        });
        reason
    }
}

/// Sources are looked for in `folders`, and beside the log.
pub fn load(
    uri: &Uri,
    path: &Path,
    workspace: &Workspace,
    mut folders: Vec<PathBuf>,
    progress: &Progress,
    cancel: &Cancel,
) -> Result<BuildLog> {
    let unreadable = || format!("the log {} cannot be read", path.display());
    let metadata = path.metadata().with_context(unreadable)?;
    ensure!(
        metadata.is_file(),
        "{} is not a file; save the build's output, and load that",
        path.display()
    );
    let file = File::open(path).with_context(unreadable)?;
    folders.extend(path.parent().map(Path::to_owned));
    let input = Watched { file, size: metadata.len().max(1), position: 0, progress, cancel };
    let (diagnoses, log) =
        diagnose(input, workspace, &folders, Audience::Editor).with_context(unreadable)?;
    let mut loaded = BuildLog {
        path: path.to_owned(),
        summary: summary(path, &diagnoses, &log),
        ..Default::default()
    };
    let pages = Pages::default();
    for diagnosis in diagnoses {
        let line = diagnosis.failure.log_line.saturating_sub(1) as u32;
        let in_log = Range::new(Position::new(line, 0), Position::new(line + 1, 0));
        match compiler_diagnostic(&diagnosis, workspace) {
            Some(diagnostic) => {
                let message = diagnosis.failure.messages.first().cloned().unwrap_or_default();
                let evidence = DiagnosticRelatedInformation {
                    location: Location::new(uri.clone(), in_log),
                    message,
                };
                // A build that is run again, or that has several configurations, repeats itself.
                if !loaded.diagnostics().any(|other| {
                    other.span == diagnostic.span && other.message == diagnostic.message
                }) {
                    let failure = &diagnosis.failure;
                    loaded.failures.push(Logged {
                        diagnostic: CompilerDiagnostic { evidence: Some(evidence), ..diagnostic },
                        release: failure.release,
                        flags: failure.flags.clone(),
                        project_flags: diagnosis
                            .file
                            .as_ref()
                            .map(|file| project_flags(file, workspace))
                            .unwrap_or_default(),
                        is_of_link: failure.stage == Some(Stage::Nvlink),
                    });
                }
            }
            None => loaded.unplaced.push(Diagnostic {
                range: in_log,
                severity: Some(DiagnosticSeverity::ERROR),
                code: Some(NumberOrString::String(CODE.into())),
                code_description: diagnosis.known_rule().and_then(|rule| pages.link(rule)),
                source: Some("deice".into()),
                message: message(&diagnosis),
                ..Default::default()
            }),
        }
    }
    Ok(loaded)
}

pub fn compiler_diagnostic(
    diagnosis: &Diagnosis,
    workspace: &Workspace,
) -> Option<CompilerDiagnostic> {
    let first_line = || {
        let source = workspace
            .sources
            .source(diagnosis.file.as_ref().or(diagnosis.linked_files.first())?)
            .ok()?;
        Some(Span::new(&source, source.line_at(0)))
    };
    let span = diagnosis.span.clone().or_else(first_line)?;
    let mut diagnostic =
        CompilerDiagnostic::new(CODE, &span, diagnosis.file.clone(), message(diagnosis));
    diagnostic.rule = diagnosis.known_rule().cloned();
    // The log may be from another release than the editor checks for, so no finding need be there
    // to offer them.
    if let Some(finding) = diagnosis.findings.first() {
        (diagnostic.fixes, diagnostic.related) = (finding.fixes.clone(), finding.related.clone());
    }
    Some(diagnostic)
}

fn message(diagnosis: &Diagnosis) -> String {
    let mut lines = vec![diagnosis.message.clone()];
    lines.extend(diagnosis.next_steps.iter().cloned());
    lines.join("\n")
}

fn summary(path: &Path, diagnoses: &[Diagnosis], log: &Log) -> String {
    let name = path.file_name().unwrap_or_default().display();
    match (diagnoses, most_telling(&log.notes).map(describe_note)) {
        ([], Some((what, next_step))) => {
            format!("{name} shows no failure of nvcc, but {what}. {next_step}")
        }
        ([], None) => format!("{name} shows no failure of nvcc."),
        ([only], _) => format!("{name}: {}.", only.message),
        (many, _) => {
            format!("{name} shows {} failures of nvcc.", many.len() as u64 + log.omitted_failures)
        }
    }
}

/// Reports how much has been read, and fails once it is cancelled.
struct Watched<'a> {
    file: File,
    size: u64,
    position: u64,
    progress: &'a Progress,
    cancel: &'a Cancel,
}

impl Watched<'_> {
    fn percent(&self) -> u32 {
        (100 * self.position / self.size).min(100) as u32
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(std::io::Error::other("cancelled"));
        }
        let (before, count) = (self.percent(), self.file.read(buffer)?);
        self.position += count as u64;
        if self.percent() != before {
            self.progress.report(format!("{} MB", self.position / 1_000_000), Some(self.percent()));
        }
        Ok(count)
    }
}
