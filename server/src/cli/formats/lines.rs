//! One line for each message, for tools that read a build's output.

use super::{Message, Results, level, shown, start_of, top_of_checkout, with_slashes};
use crate::check::Severity;
use crate::text::Span;

/// Eclipse takes any `file:line:` that is not followed by `warning` or `note` for an error.
pub fn gcc(results: &Results) -> String {
    like_a_compiler(results, |(line, column), level, code, text| match code {
        Some(code) => format!(":{line}:{column}: {level}: {text} [{code}]"),
        None => format!(":{line}:{column}: {level}: {text}"),
    })
}

pub fn msvc(results: &Results) -> String {
    like_a_compiler(results, |(line, column), level, code, text| match code {
        Some(code) => format!("({line},{column}): {level} {code}: {text}"),
        None => format!("({line},{column}): {level}: {text}"),
    })
}

/// `after_path` gets the place, the level, the code and the text.
fn like_a_compiler(
    results: &Results,
    after_path: fn((usize, usize), &str, Option<&str>, &str) -> String,
) -> String {
    let line = |span: &Span, severity, code, text: &str| {
        let line = shown(span.path(), &results.here)
            + &after_path(start_of(span), level(severity), code, text);
        line.replace(char::is_control, " ") + "\n"
    };
    let mut lines = String::new();
    for message in results.messages() {
        lines += &line(&message.span, message.severity, Some(message.code), &message.text);
        lines.extend(notes(&message).map(|(span, text)| line(span, Severity::Info, None, &text)));
    }
    lines
}

/// The related places, then the ways out.
fn notes<'a>(message: &Message<'a>) -> impl Iterator<Item = (&'a Span, String)> {
    message.finding.into_iter().flat_map(|finding| {
        let related =
            finding.related.iter().map(|witness| (&witness.span, witness.message.clone()));
        related
            .chain(finding.fixes.iter().map(|fix| (&finding.span, format!("fix: {}", fix.title))))
    })
}

pub fn github(results: &Results) -> String {
    let top = &top_of_checkout(&results.here);
    let annotation = |message: Message| {
        let command =
            if message.severity == Severity::Info { "notice" } else { level(message.severity) };
        let ((line, column), (end_line, end_column)) =
            (start_of(&message.span), start_of(&message.span.end()));
        // It takes columns only within one line.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            String::new()
        };
        let notes = notes(&message).map(|(span, text)| {
            format!("\n{}:{}: {text}", with_slashes(span.path(), top), span.line())
        });
        format!(
            "::{command} file={},line={line},endLine={end_line}{columns},title={}::{}\n",
            property(&with_slashes(message.span.path(), top)),
            property(&format!("deice ({})", message.code)),
            data(&(message.text.clone() + &notes.collect::<String>())),
        )
    };
    results.messages().map(annotation).collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
