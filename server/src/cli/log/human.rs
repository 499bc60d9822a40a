//! What a log says, for a terminal. It ends with the next step.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::cli::human::{counted, snippet_note};
use crate::cli::{shown, shown_on_terminal};
use crate::diagnosis::{Diagnosis, describe_note, most_telling};
use crate::log::{Kernel, Log};
use crate::terminal::printable;
use crate::toolchain::demangled;

/// JSON has the rest.
const MAX_FAILURES_SHOWN: usize = 50;
const MAX_KERNELS_SHOWN: usize = 200;
const MAX_NAME_CHARACTERS: usize = 120;

pub fn report(diagnoses: &[Diagnosis], log: &Log, here: &Path) -> String {
    let mut text = table(log);
    for note in &log.notes {
        let more =
            if note.count > 1 { format!(", and {} more", note.count - 1) } else { String::new() };
        text += &format!(
            "note: {} (log line {}{more}): {}\n",
            describe_note(note).0,
            note.log_line,
            note.message
        );
    }
    let found = match diagnoses.len() as u64 + log.omitted_failures {
        0 => "no compiler crash, lack of memory or limit".to_owned(),
        _ if diagnoses.len() <= MAX_FAILURES_SHOWN => counted(diagnoses.len(), "failure"),
        all => format!(
            "{all} failures; these are the first {MAX_FAILURES_SHOWN}, and --format json has more"
        ),
    };
    text += &format!("Read {}: {found}.\n", counted(log.lines as usize, "line"));
    for diagnosis in diagnoses.iter().take(MAX_FAILURES_SHOWN) {
        text += &failure(diagnosis, here);
    }
    match most_telling(&log.notes) {
        _ if !diagnoses.is_empty() => {}
        Some(note) => text += &format!("next: {}\n", printable(&describe_note(note).1)),
        None if log.lines == 0 => {
            text +=
                "next: Compilers write to stderr; pipe it too, as in `make 2>&1 | deice log -`.\n"
        }
        None => {}
    }
    text
}

/// With its next steps.
pub fn failure(diagnosis: &Diagnosis, here: &Path) -> String {
    let failure = &diagnosis.failure;
    let title = Level::ERROR.primary_title(printable(&diagnosis.message)).id(failure.cause.name());
    let label = diagnosis.findings.first().map(|finding| printable(&finding.message()));
    let snippet = diagnosis.span.as_ref().map(|span| {
        let annotation = AnnotationKind::Primary.span(span.range.clone()).label(label);
        Snippet::source(&span.source.text)
            .path(shown_on_terminal(span.path(), here))
            .annotation(annotation)
    });
    let mut notes = vec![failure.messages.join("\n")];
    if failure.log_line > 0 {
        notes[0].insert_str(0, &format!("log line {}: ", failure.log_line));
    }
    let others = diagnosis.findings.iter().skip(1).take(5);
    notes.extend(others.map(|finding| {
        format!(
            "or {}:{}: {}",
            shown(finding.span.path(), here),
            finding.span.line(),
            finding.message()
        )
    }));
    let rules = diagnosis.rules.iter().map(|rule| rule.name()).collect::<Vec<_>>().join(", ");
    if !rules.is_empty() {
        if diagnosis.rules_are_candidates {
            notes.push(format!(
                "known bugs that fail this way, which only the source can tell apart: {rules}"
            ));
        } else {
            notes.push(format!("rule: {rules}"));
        }
    }
    let group = Group::with_title(title)
        .elements(snippet)
        .elements(notes.iter().map(|note| snippet_note(note)));
    let mut text = format!("\n{}\n", Renderer::styled().render(&[group]));
    for step in &diagnosis.next_steps {
        text += &format!("next: {}\n", printable(step));
    }
    text
}

/// The kernels at a limit come first, marked with `!`.
fn table(log: &Log) -> String {
    if log.kernels.is_empty() {
        return String::new();
    }
    let mut kernels: Vec<&Kernel> = log.kernels.iter().collect();
    kernels.sort_by_cached_key(|kernel| kernel.at_limit().is_empty());
    let line = |cells: [&str; 7]| {
        let [arch, registers, shared, constant, local, spills, name] = cells;
        format!(
            "{arch:<7} {registers:>10} {shared:>8} {constant:>9} {local:>8} {spills:>8}  {name}\n"
        )
    };
    let mut text =
        line(["arch", "registers ", "shared ", "constant ", "local ", "spills ", "kernel"]);
    for kernel in kernels.iter().take(MAX_KERNELS_SHOWN) {
        let limits = kernel.at_limit();
        let cell = |name, amount: u64| {
            format!("{amount}{}", if limits.contains(&name) { "!" } else { " " })
        };
        let mut name = demangled(&kernel.name);
        if let Some((at, _)) = name.char_indices().nth(MAX_NAME_CHARACTERS) {
            name.replace_range(at.., "...");
        }
        if !limits.is_empty() {
            name += &format!("  <- at the limit: {}", limits.join(", "));
        }
        text += &line([
            &kernel.arch.map_or("?".into(), |arch| arch.to_string()),
            &cell("registers", kernel.registers),
            &cell("shared", kernel.shared),
            &cell("constant", kernel.constant + kernel.file_constant),
            &cell("local", kernel.local),
            &cell("spills", kernel.spill_stores),
            &name,
        ]);
    }
    if let more @ 1.. = kernels.len().saturating_sub(MAX_KERNELS_SHOWN) as u64 + log.omitted_kernels
    {
        text += &format!("and {more} more kernels; --format json lists {}\n", kernels.len());
    }
    text + "\n"
}
