//! Rewrites a flag where it is written, in whatever language.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::{Job, line_before};
use crate::text::{Edit, Source, Span};
use crate::toolchain::{Flag, OptLevel};

/// Each place of an option, with the blanks before it. Its words may be parted by blanks, quotes or
/// a list's `;`.
fn places(text: &str, option: &Flag) -> Vec<Range<usize>> {
    let words: Vec<String> =
        option.words.iter().map(|word| regex::escape(word).replace('=', "=\"?")).collect();
    let Ok(pattern) = Regex::new(&format!(r#"[ \t]*{}"#, words.join(r#"[\s;"']+"#))) else {
        return Vec::new();
    };
    let is_in_word = |character: char| character.is_alphanumeric() || "-_".contains(character);
    let whole = |found: regex::Match| {
        let has_blank = found.as_str().starts_with([' ', '\t']);
        let is_cut = (!has_blank && text[..found.start()].ends_with(is_in_word))
            || text[found.end()..].starts_with(is_in_word);
        let closing = usize::from(
            found.as_str().matches('"').count() == 1 && text[found.end()..].starts_with('"'),
        );
        (!is_cut).then(|| found.start()..found.end() + closing)
    };
    pattern.find_iter(text).filter_map(whole).collect()
}

/// For an optimisation level only the digit changes, which keeps its neighbours in a list such as
/// `-Xptxas -v,-O3`. Any other option is replaced by the new flags.
fn replacement(old: &str, add: &[String]) -> String {
    let level = add.iter().find_map(|flag| OptLevel::of(flag)).map(|level| level.level);
    match (
        level,
        old.rfind("-O")
            .filter(|at| old[at + 2..].starts_with(|character: char| character.is_ascii_digit())),
    ) {
        (Some(level), Some(at)) => format!("{}{level}{}", &old[..at + 2], &old[at + 3..]),
        _ if add.is_empty() => String::new(),
        _ => old[..old.len() - old.trim_start().len()].to_owned() + &add.join(" "),
    }
}

/// A command line with `add` in place of some options.
pub fn without(line: &str, dropped: &[Flag], add: &[String]) -> String {
    let mut line = line.to_owned();
    let mut add = add;
    for option in dropped {
        for place in places(&line, option).into_iter().rev() {
            line.replace_range(place.clone(), &replacement(&line[place], std::mem::take(&mut add)));
        }
    }
    format!("{line} {}", add.join(" ")).trim().to_owned()
}

/// One proposal for each place in a statement. `comment` is a whole comment, and goes before the
/// statement.
pub fn within(statement: &Span, comment: &str, job: &Job) -> Vec<Vec<Edit>> {
    let dropped = job.needed[0].dropped();
    let [option] = &dropped[..] else { return Vec::new() };
    let propose = |place: Range<usize>| {
        let span = statement
            .with_range(statement.range.start + place.start..statement.range.start + place.end);
        let indentation = statement.source.indentation_at(statement.range.start);
        // In a makefile, a tab would make the comment a command.
        let indentation =
            if indentation.contains('\t') && comment.starts_with('#') { "" } else { indentation };
        let note = line_before(
            &statement.source,
            statement.range.start,
            &format!("{indentation}{comment}"),
        );
        let new = replacement(span.text(), job.change.add);
        // A value that must not be left out becomes an empty one.
        let emptied = (new.is_empty() && comment.starts_with('#')).then(|| " \"\"".to_owned());
        [new]
            .into_iter()
            .chain(emptied)
            .map(move |new| vec![note.clone(), Edit::replace(span.clone(), new)])
    };
    places(statement.text(), option).into_iter().flat_map(propose).collect()
}

/// Proposals for a language whose comments start with `#`, in two lists: first for the statements
/// that name the source, and so affect only it, and then for the others.
pub fn anywhere(job: &Job, statements: impl Fn(&Arc<Source>) -> Vec<Span>) -> [Vec<Vec<Edit>>; 2] {
    let stem = format!("{}.", job.change.source.file_stem().unwrap_or_default().display());
    let comment = format!("# {}", job.change.comment());
    let (own, others): (Vec<Span>, Vec<Span>) =
        job.files.iter().flat_map(statements).partition(|span| span.text().contains(&stem));
    let could_hold = |statement: &&Span| {
        job.needed[0].dropped().iter().any(|flag| {
            statement.text().contains(flag.words[0].split('=').next().unwrap_or_default())
        })
    };
    [own, others].map(|all| {
        all.iter().filter(could_hold).flat_map(|span| within(span, &comment, job)).collect()
    })
}
