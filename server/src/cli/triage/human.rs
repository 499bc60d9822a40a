//! A triage for a terminal.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::cli::human::snippet_note;
use crate::cli::{shown, shown_on_terminal};
use crate::file_triage::FileTriage;
use crate::project::record::is_kept_copy;
use crate::rules::fixes::Change;
use crate::terminal::printable;
use crate::text::{Span, shell_word};
use crate::triage::{Compiler, Incident, Remedy, Triage, Workaround};

/// Of the culprits after the first. JSON lists them all.
const MAX_OTHERS_SHOWN: usize = 4;
const MAX_ERROR_LINES: usize = 30;

pub fn triage(result: &FileTriage, here: &Path) -> String {
    let triage = &result.triage;
    let Triage { first, rate, .. } = triage;
    let compiler = result.build_name();
    let (mut snippets, mut lines) = (String::new(), Vec::new());
    if first.verdict.compiles() {
        let outcome = if result.is_not_reproduced() { "not reproduced" } else { "ok" };
        let what = match triage.build.compiler {
            Compiler::DeviceLink => "compiled and linked",
            _ => "compiled",
        };
        lines.push(format!("{outcome}: it {what} in {0} of {0} runs ({compiler})", rate.runs));
        lines.extend(result.doubts.iter().map(ToString::to_string));
    } else if first.verdict.is_breakdown() {
        snippets.extend(triage.incidents().map(|other| incident(other, &compiler, here) + "\n\n"));
        if rate.failures < rate.runs {
            lines.push(format!(
                "It failed in {} of {} runs; each probe was repeated to suit.",
                rate.failures, rate.runs
            ));
        }
    } else {
        lines
            .extend(first.verdict.messages.trim().lines().take(MAX_ERROR_LINES).map(str::to_owned));
        let outcome = if result.is_not_reproduced() { "not reproduced" } else { "rejected" };
        lines.push(format!(
            "\n{outcome}: this is an ordinary error, not a failure of the compiler ({compiler})"
        ));
        let causes = result.doubts.iter().filter(|doubt| doubt.may_hide_failure());
        lines.extend(causes.map(ToString::to_string));
    }
    if first.verdict.outcome.is_stall() {
        lines.push("If the file only needs more, raise --cpu-seconds or --memory-mib.".into());
    }
    if !triage.workarounds.is_empty() {
        lines.push("Workarounds, each proven by compiling the whole file:".into());
        lines.extend(triage.workarounds.iter().map(|other| workaround(other, triage, here)));
    }
    lines.extend(triage.word_on_workarounds().map(str::to_owned));
    let failed: Vec<String> = triage
        .trials
        .iter()
        .filter(|trial| !trial.verdict.compiles())
        .map(|trial| format!("{} ({})", trial.change, trial.verdict.name()))
        .collect();
    if !failed.is_empty() {
        lines.push(format!("Tried in vain: {}", failed.join(", ")));
    }
    if !triage.untried.is_empty() {
        let ways: Vec<&str> = triage.untried.iter().map(|way| way.description()).collect();
        lines.push(format!(
            "Not tried, since this file is slow to compile: {}. --exhaustive goes on with those.",
            ways.join(", ")
        ));
    }
    for finding in &result.refuted {
        lines.push(format!(
            "The compiler refutes {} at {}:{}",
            finding.rule.name(),
            shown(finding.span.path(), here),
            finding.span.line()
        ));
    }
    let runs = triage.compiler_runs;
    let ending = match runs {
        _ if triage.is_partial => "; interrupted, so this is the best result so far",
        0 => "; all is from an earlier triage, and --no-cache does it again",
        _ => "",
    };
    lines.push(format!("{runs} compiler run{}{ending}\n", if runs == 1 { "" } else { "s" }));
    snippets + &printable(&lines.join("\n"))
}

fn incident(incident: &Incident, compiler: &str, here: &Path) -> String {
    let mut labels: Vec<(&Span, AnnotationKind, &str)> = Vec::new();
    if let Some((first, others)) = incident.culprits.split_first() {
        labels.push((
            &first.span,
            AnnotationKind::Primary,
            if first.is_probed { "the likeliest culprit" } else { "a guess, not probed" },
        ));
        labels.extend(
            first
                .macros
                .iter()
                .chain(&first.calls)
                .map(|witness| (&witness.span, AnnotationKind::Context, witness.message.as_str())),
        );
        for other in others.iter().take(MAX_OTHERS_SHOWN) {
            if labels.iter().all(|(span, ..)| **span != other.span) {
                let is_its_ptx =
                    other.instruction.is_some() && other.instruction == first.instruction;
                let label = if is_its_ptx { "its instruction" } else { "also involved" };
                labels.push((&other.span, AnnotationKind::Context, label));
            }
        }
    }
    // PTX may name a source that this machine lacks.
    let absent = labels.extract_if(.., |(span, ..)| span.source.text.trim().is_empty());
    let place = |span: &Span| format!("{}:{}", shown(span.path(), here), span.line());
    let mut notes: Vec<String> =
        absent.map(|(span, _, label)| format!("{}: {label}", place(span))).collect();
    notes.push(incident.verdict.key_line().to_owned());
    let instruction = incident.culprits.first().and_then(|culprit| culprit.instruction.as_ref());
    notes.extend(instruction.map(|instruction| format!("the instruction: {instruction}")));
    notes.extend(incident.instance.as_ref().map(ToString::to_string));
    let mut files: Vec<&Span> = Vec::new();
    for (span, ..) in &labels {
        if files.iter().all(|file| file.path() != span.path()) {
            files.push(span);
        }
    }
    let snippets = files.into_iter().map(|file| {
        let in_file = labels.iter().filter(|(span, ..)| span.path() == file.path());
        let annotations = in_file
            .map(|&(span, kind, label)| kind.span(span.range.clone()).label(printable(label)));
        Snippet::source(&file.source.text)
            .path(shown_on_terminal(file.path(), here))
            .annotations(annotations)
    });
    let rule = incident.culprits.first().and_then(|culprit| culprit.rule.as_ref());
    let group = Group::with_title(
        Level::ERROR.primary_title(printable(&format!("{} ({compiler})", incident.headline()))),
    )
    .elements(snippets)
    .elements(notes.iter().map(|note| snippet_note(note)))
    .elements(rule.map(|rule| snippet_note(&format!("a known cause: see `deice explain {rule}`"))));
    Renderer::styled().render(&[group])
}

/// With the place of its edit, or the variable that does it.
pub fn title(workaround: &Workaround, triage: &Triage, here: &Path) -> String {
    let title = workaround.title();
    if let Some((name, value)) = workaround.variable(&triage.build) {
        return format!("{title}: set {name}={}", shell_word(&value));
    }
    match &workaround.remedy {
        Remedy::Fix(fix) if let Some(edit) = fix.edits().first() => {
            format!("{title} ({}:{})", shown(edit.span.path(), here), edit.span.line())
        }
        _ => title.to_owned(),
    }
}

fn workaround(workaround: &Workaround, triage: &Triage, here: &Path) -> String {
    let mut lines = vec![format!("  - {}", title(workaround, triage, here))];
    match &workaround.remedy {
        Remedy::Toolkit { nvcc, .. } => lines.push(nvcc.display().to_string()),
        Remedy::Fix(fix) => {
            lines.extend(fix.caveat.clone());
            // A link's flags, and architectures, are a whole target's.
            if let Change::Flags { add, remove } = &fix.change
                && triage.build.compiler == Compiler::Nvcc
                && !remove.iter().any(|flag| flag.starts_with("-gencode"))
            {
                let options = add
                    .iter()
                    .map(|flag| format!(" --add={flag}"))
                    .chain(remove.iter().map(|flag| format!(" --remove={flag}")));
                let file = shell_word(&shown(&triage.file, here));
                let way = if !is_kept_copy(&triage.file) {
                    format!("deice fix-flags {file}{}", options.collect::<String>())
                } else if remove.is_empty() {
                    format!("set NVCC_APPEND_FLAGS={}", shell_word(&add.join(" ")))
                } else {
                    "unpack the package, and change its flags".to_owned()
                };
                lines.push(format!("to put it in the build: {way}"));
            }
        }
    }
    lines.extend(workaround.costs.iter().map(ToString::to_string));
    lines.join("\n      ")
}
