//! A build log's failures, traced to the user's sources, each with its next step. It runs nothing.

mod advice;
mod jit_advice;
mod notes;
pub mod paths;
mod recorded;
mod sources;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
pub use notes::{describe_note, most_telling};
use sources::Sources;

use crate::check::{Audience, Finding};
use crate::log::{self, Failure, Link, Log, Signatures};
use crate::project::record::Entry;
use crate::rules::{Explanation, Rule};
use crate::text::{Span, has_extension};
use crate::toolchain::{Cause, Flag, Flags, Role, Target, unqualified};
use crate::workspace::Workspace;

/// Checking a file costs up to a second; a log with more failures than this has one cause for them
/// all.
const MAX_TRACED: usize = 100;

pub struct Diagnosis {
    pub failure: Failure,
    /// The file being compiled, if it is at hand.
    pub file: Option<PathBuf>,
    /// For a device link: those of its sources that are at hand.
    pub linked_files: Vec<PathBuf>,
    /// What the project compiles them with, which a link's command does not show.
    pub compile_flags: Vec<String>,
    /// Where to show it: a rule's finding, the line that the compiler names, or the kernel's name.
    pub span: Option<Span>,
    /// What the failure's rules find in `file`, the likeliest first. They have the fixes.
    pub findings: Vec<Finding>,
    pub rules: Vec<Arc<Rule>>,
    /// Only a message that many crashes print points to `rules`, so they are guesses.
    pub rules_are_candidates: bool,
    /// Some of the source could not be checked, so a lack of findings does not exclude `rules`.
    has_gaps: bool,
    /// One line on what happened.
    pub message: String,
    /// What to do, in order.
    pub next_steps: Vec<String>,
}

/// Reads a log. Sources are looked for in `folders` and their projects; suggested commands are to
/// run in the first. The failures are moved out of the `Log`, which keeps the rest.
pub fn diagnose(
    input: impl Read,
    workspace: &Workspace,
    folders: &[PathBuf],
    audience: Audience,
) -> Result<(Vec<Diagnosis>, Log)> {
    let here = folders.first().map_or(Path::new(""), PathBuf::as_path);
    let signatures = Signatures::new(workspace.setups.setup(here)?.rules.clone());
    let mut log = log::read(input, &signatures)?;
    let failures = std::mem::take(&mut log.failures);
    Ok((explain(failures, &signatures, &Sources { workspace, folders }, audience), log))
}

/// The same for the failures among the entries of a build's record.
pub fn diagnose_recorded(
    entries: &[Entry],
    workspace: &Workspace,
    here: &Path,
    audience: Audience,
) -> Result<Vec<Diagnosis>> {
    let rules = &workspace.setups.setup(here)?.rules;
    let signatures = Signatures::new(rules.clone());
    let failures = entries.iter().filter_map(|it| recorded::failure_of(it, entries, rules));
    let sources = Sources { workspace, folders: &[here.to_owned()] };
    Ok(explain(failures.collect(), &signatures, &sources, audience))
}

fn explain(
    failures: Vec<Failure>,
    signatures: &Signatures,
    sources: &Sources,
    audience: Audience,
) -> Vec<Diagnosis> {
    let here = sources.folders.first().map_or(Path::new(""), PathBuf::as_path);
    let mut diagnoses = Vec::new();
    for (index, failure) in failures.into_iter().enumerate() {
        let links = signatures.links(&failure);
        let mut diagnosis = Diagnosis::new(failure, &links);
        let knows_flags = index < MAX_TRACED && diagnosis.trace(&links, sources);
        diagnosis.infer_stage();
        diagnosis.message = advice::message(&diagnosis.failure);
        diagnosis.next_steps = advice::next_steps(&diagnosis, here, knows_flags, audience);
        diagnoses.push(diagnosis);
    }
    diagnoses
}

impl Diagnosis {
    /// The rule that explains it, if that is more than a candidate.
    pub fn known_rule(&self) -> Option<&Arc<Rule>> {
        if self.rules_are_candidates { None } else { self.rules.first() }
    }

    fn new(failure: Failure, links: &[Link]) -> Self {
        Self {
            failure,
            file: None,
            linked_files: Vec::new(),
            compile_flags: Vec::new(),
            span: None,
            findings: Vec::new(),
            rules: links.iter().map(|link| Arc::clone(&link.rule)).collect(),
            rules_are_candidates: links.iter().any(|link| !link.is_specific),
            has_gaps: false,
            message: String::new(),
            next_steps: Vec::new(),
        }
    }

    /// Finds the source and the line. Returns whether the project's own files give all of that
    /// source's flags.
    fn trace(&mut self, links: &[Link], sources: &Sources) -> bool {
        let failure = &self.failure;
        self.file = sources.compiled_file(failure);
        self.span = sources.named_line(failure);
        let linked = failure.linked.iter().flatten();
        self.linked_files =
            linked.filter_map(|it| sources.find(it, failure.folder.as_deref())).collect();
        if let Some(first) = self.linked_files.first() {
            let own = sources.workspace.project.targets(first).unwrap_or_default();
            self.compile_flags =
                own.iter().find_map(Target::flags).map(for_reading).unwrap_or_default();
        }
        let Some(file) = self.file.as_ref().filter(|file| !has_extension(file, &["ptx"])) else {
            return false;
        };
        let here = sources.folders.first().map_or(Path::new(""), PathBuf::as_path);
        let words =
            failure.flags.as_ref().map(|it| paths::rebased(&it.arguments, failure, file, here));
        self.failure.flags = words.and_then(|words| Flags::parse(&words, here).ok()).map(Arc::new);
        let failure = &self.failure;
        // A mistake in the settings near that file is for `check` to report; the log is still worth
        // explaining.
        let own = sources.workspace.project.targets(file).unwrap_or_default();
        let targets = targets(failure, &own);
        let kernel =
            failure.kernel.as_deref().and_then(|name| sources.kernel(name, file, &targets[0]));
        let is_out_of_memory = failure.cause == Cause::OutOfMemory && failure.culprit.is_none();
        let symptoms = failure.symptoms();
        let explains = |finding: &Finding| {
            (is_out_of_memory && finding.rule.explains(&symptoms) >= Explanation::Common)
                || links.iter().any(|link| link.rule.name() == finding.rule.name())
        };
        if (is_out_of_memory || !links.is_empty())
            && let Ok(report) = sources.workspace.check_for(file, &targets)
        {
            self.has_gaps = report.gaps().count() > usize::from(report.lacks_release.is_some());
            self.findings = report.findings.into_iter().filter(explains).collect();
            self.narrow(kernel.as_ref());
            if !self.findings.is_empty() || self.rules_are_candidates && !self.has_gaps {
                self.rules.clear();
                self.rules_are_candidates = false;
            }
            for finding in &self.findings {
                if !self.rules.iter().any(|rule| rule.name() == finding.rule.name()) {
                    self.rules.push(Arc::clone(&finding.rule));
                }
            }
        }
        let found = self.findings.first().map(|finding| finding.span.clone());
        self.span = found.or(self.span.take()).or(kernel.map(|definition| definition.name));
        // Its architectures may be other than the log's, as after `cmake -D`.
        let is_whole = |flags: &Flags| {
            let archs = self.failure.flags.as_ref().and_then(|logged| logged.listed_archs());
            flags.doubts == Default::default()
                && archs.is_none_or(|it| flags.listed_archs() == Some(it))
        };
        own.iter().filter_map(Target::flags).any(is_whole)
    }

    /// Of several findings, keeps those at the line, in the kernel or with the name that the
    /// compiler gave.
    fn narrow(&mut self, kernel: Option<&sources::Definition>) {
        let places = |finding: &Finding| {
            std::iter::once(finding.span.clone())
                .chain(finding.related.iter().map(|related| related.span.clone()))
                .collect::<Vec<_>>()
        };
        let named = self.span.as_ref();
        let quoted =
            self.failure.messages[0].split('\'').nth(1).and_then(|word| unqualified(word).pop());
        let is_at_line = |finding: &Finding| {
            named.is_some_and(|line| {
                places(finding)
                    .iter()
                    .any(|at| at.path() == line.path() && at.line() == line.line())
            })
        };
        let is_in_kernel = |finding: &Finding| {
            kernel.is_some_and(|kernel| places(finding).iter().any(|at| kernel.whole.contains(at)))
        };
        let is_quoted = |finding: &Finding| {
            quoted
                .as_ref()
                .is_some_and(|word| finding.message().contains(word.trim_start_matches('.')))
        };
        for fits in [&is_at_line as &dyn Fn(&Finding) -> bool, &is_in_kernel, &is_quoted] {
            if self.findings.iter().any(fits) {
                self.findings.retain(fits);
            }
        }
        // A limit applies to one kernel, so a finding in another kernel does not explain it.
        if self.failure.cause == Cause::Limit && kernel.is_some() {
            self.findings.retain(is_in_kernel);
        }
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity()));
    }

    /// The front end's errors do not say which stage ran it. A rule that lists the same message
    /// does, so the stage is taken from there.
    fn infer_stage(&mut self) {
        let is_message =
            self.failure.place.is_some() || self.failure.messages[0].contains("assertion failed");
        if let [rule] = &self.rules[..]
            && is_message
            && !self.rules_are_candidates
        {
            self.failure.stage.get_or_insert(rule.manifest.stage);
        }
    }
}

/// The flags without which a file may not compile.
fn for_reading(flags: &Flags) -> Vec<String> {
    let is_needed = |flag: &Flag| {
        flag.has_role(Role::Macro)
            || matches!(flag.name, "-std" | "-extended-lambda" | "-expt-relaxed-constexpr")
    };
    let words = Flag::all(&flags.arguments).filter(is_needed).flat_map(|flag| flag.words.to_vec());
    let folders = flags.include_dirs.iter().chain(&flags.system_include_dirs);
    words.chain(folders.map(|folder| format!("-I{}", folder.display()))).collect()
}

/// How the file was built: as the log says, with the project's flags where it gives none.
/// The project's release is that of this machine, which the log need not be from.
fn targets(failure: &Failure, own: &[Target]) -> Vec<Target> {
    let logged = failure.target();
    if logged.flags.is_some() || own.is_empty() {
        return vec![logged];
    }
    own.iter().map(|target| Target { release: logged.release.clone(), ..target.clone() }).collect()
}
