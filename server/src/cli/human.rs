//! A report for a terminal.

use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Message, Renderer, Snippet};

use super::groups::Groups;
use super::shown_on_terminal;
use crate::check::{Finding, Report, Severity};
use crate::rules::fixes::{Change, Fix};
use crate::syntax::Gap;
use crate::terminal::printable;
use crate::text::Span;
use crate::workspace::UnusedSuppression;

/// How many more places a group of infos or gaps names, after its first.
const MAX_PLACES: usize = 3;
const HOW_TO_SEE_ALL: &str = "--format gcc or json lists them all";

pub fn report(report: &Report, here: &Path) -> String {
    let groups = Groups::of(report);
    let findings =
        groups.findings.iter().map(|group| finding(group[0], &group[1..], here) + "\n\n");
    findings.chain(groups.gaps.iter().map(|group| gaps(group, here))).collect()
}

fn place(span: &Span, here: &Path) -> String {
    format!("{}:{}", shown_on_terminal(span.path(), here), span.line())
}

/// The first gap in full, then a few others, each with its reason if that is a new one.
fn gaps(group: &[Gap], here: &Path) -> String {
    let first = &group[0];
    let mut text = format!("gap: {}: {}\n", place(&first.span, here), printable(&first.reason));
    for (before, gap) in group.iter().zip(&group[1..]).take(MAX_PLACES) {
        let reason = if gap.reason == before.reason { "the same" } else { &gap.reason };
        text += &format!("     {}: {}\n", place(&gap.span, here), printable(reason));
    }
    if group.len() > 1 + MAX_PLACES {
        text += &format!("     {} of this kind in all; {HOW_TO_SEE_ALL}\n", group.len());
    }
    text
}

fn more_infos(others: &[&Finding], here: &Path) -> Option<Message<'static>> {
    if others.is_empty() {
        return None;
    }
    let places: Vec<String> =
        others.iter().take(MAX_PLACES).map(|other| place(&other.span, here)).collect();
    let rest = if others.len() > MAX_PLACES { ", ..." } else { "" };
    Some(snippet_note(&format!(
        "{} more of this rule: {}{rest}; {HOW_TO_SEE_ALL}",
        others.len(),
        places.join(", ")
    )))
}

/// `others` are the infos that are folded into this one.
fn finding(finding: &Finding, others: &[&Finding], here: &Path) -> String {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let mut by_file: Vec<Vec<Marked>> = vec![vec![(&finding.span, None)]];
    for related in &finding.related {
        let marked = (&related.span, Some(related.message.as_str()));
        match by_file
            .iter_mut()
            .find(|marks| std::sync::Arc::ptr_eq(&marks[0].0.source, &related.span.source))
        {
            Some(marks) => marks.push(marked),
            None => by_file.push(vec![marked]),
        }
    }
    let group = Group::with_title(
        level.primary_title(printable(&finding.message())).id(printable(finding.rule.name())),
    )
    .elements(by_file.iter().map(|marks| snippet(marks, here)))
    .elements(
        finding
            .fixes
            .iter()
            .map(|fix| Level::HELP.message(printable(&advice(fix, finding.severity())))),
    )
    .elements(finding.withheld.iter().map(|withheld| {
        snippet_note(&format!("\"{}\" is not offered: {}", withheld.title, withheld.reason))
    }))
    .elements(more_infos(others, here))
    .element(snippet_note(&format!("see `deice explain {}`", finding.rule.name())));
    Renderer::styled().render(&[group])
}

/// The renderer cleans source lines, but takes a note's control characters for styling.
pub fn snippet_note(text: &str) -> Message<'static> {
    Level::NOTE.message(printable(text))
}

/// A place with its label; the main one has none.
type Marked<'a> = (&'a Span, Option<&'a str>);

/// The renderer reads all the text that it is given, so it gets only the lines from the first mark
/// to the last.
fn snippet<'a>(marks: &[Marked<'a>], here: &Path) -> Snippet<'a, Annotation<'a>> {
    let (source, ranges) = (&marks[0].0.source, marks.iter().map(|(span, _)| &span.range));
    let start = source.line_at(ranges.clone().map(|range| range.start).min().unwrap_or(0)).start;
    let end =
        ranges.map(|range| source.line_at(range.end).end.max(range.end)).max().unwrap_or(start);
    let annotations = marks.iter().map(|(span, label)| {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(span.range.start - start..span.range.end - start).label(label.map(printable))
    });
    let first_line = source.lines().line_of(start) + 1;
    Snippet::source(&source.text[start..end])
        .line_start(first_line)
        .path(shown_on_terminal(&source.path, here))
        .annotations(annotations)
}

fn advice(fix: &Fix, severity: Severity) -> String {
    let how = match &fix.change {
        Change::Flags { .. } => " (deice fix-flags)",
        _ if severity == Severity::Info => "",
        Change::Source { .. } if fix.is_safe() => " (--fix)",
        Change::Source { .. } => " (--fix --unsafe-fixes)",
    };
    format!(
        "{}{how}{}",
        fix.title,
        fix.caveat.as_ref().map(|caveat| format!(": {caveat}")).unwrap_or_default()
    )
}

pub fn unused_suppressions(unused: &[UnusedSuppression], here: &Path) -> String {
    let render = |suppression: &UnusedSuppression| {
        let marked = snippet(&[(&suppression.span, None)], here);
        let title = Level::WARNING
            .primary_title(printable(&suppression.message))
            .id(UnusedSuppression::CODE);
        Renderer::styled().render(&[Group::with_title(title).element(marked)]) + "\n\n"
    };
    unused.iter().map(render).collect()
}

pub fn summary(report: &Report, fixed: Option<usize>, unused_suppressions: usize) -> String {
    let count =
        |severity| report.findings.iter().filter(|finding| finding.severity() == severity).count();
    let counts = [
        (count(Severity::Error), "error"),
        (count(Severity::Warning), "warning"),
        (count(Severity::Info), "info"),
        (unused_suppressions, "unused suppression"),
        (report.gaps().count(), "gap"),
    ];
    let parts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, noun)| counted(count, noun))
        .collect();
    let outcome = if parts.is_empty() { "no findings".to_owned() } else { parts.join(", ") };
    let fixed = fixed.map(|count| format!("made {}; ", counted(count, "fix"))).unwrap_or_default();
    let left_out = [
        (report.baselined.len(), "finding", "in the baseline"),
        (report.excluded.len(), "file", "excluded"),
    ];
    let left_out = left_out.iter().filter(|(count, ..)| *count > 0);
    let left_out: String =
        left_out.map(|&(count, noun, why)| format!(" {} {why}.", counted(count, noun))).collect();
    let files = counted(report.files.len(), "file");
    format!("Checked {files}: {fixed}{outcome}.{left_out}{}\n", why_no_files(report))
}

/// Empty if files were checked, or if the rest of the summary says why none was.
fn why_no_files(report: &Report) -> &'static str {
    if !report.files.is_empty() {
        ""
    } else if report.host_only > 0 {
        " `-x` in the flags makes the files plain C or C++, with no device code."
    } else if report.excluded.is_empty() && report.gaps().next().is_none() {
        " No .cu or .cuh file was found, and no build compiles another file as CUDA."
    } else {
        ""
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with('x') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}
