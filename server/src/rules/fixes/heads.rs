//! The front of a function's declaration as it is written. Macros that are empty in this build and
//! branches of `#if` make it longer than the tree shows.

use super::macros;
use super::rewrite::{Refusal, Rewrite, refuse, with_leading_marks};
use crate::syntax::directives::DirectiveLine;
use crate::syntax::{Lexeme, Lexer, Mark, Node, Qualifier};
use crate::text::{Span, pattern};

/// The place that is before the declaration of a function in every build. `whole` is the function,
/// or a `friend` or template declaration around it.
pub fn start(rewrite: &Rewrite, whole: Node, function: Node) -> Result<Span, Refusal> {
    let span = with_leading_marks(whole)?;
    // On a line before the declaration, it may as well open a namespace.
    let is_unknown_line = |mark: &Mark| {
        mark.is(Qualifier::Opaque) && mark.is_written && mark.span.line() < whole.span().line()
    };
    if let Some(mark) = whole.marks_before().iter().find(|mark| is_unknown_line(mark)) {
        let name = mark.span.text();
        return refuse(format!("`{name}` may or may not be a part of the declaration"));
    }
    let (text, mut start) = (&span.source.text, span.range.start);
    let end = function
        .field("declarator")
        .map(Node::span)
        .filter(|it| span.contains(it))
        .map_or(start, |it| it.range.start);
    // Whether an `#if` has only some of its lines between a start and the function's name.
    let is_cut = |start: usize| !macros::has_whole_conditionals(&text[start..end]);
    let gap = end_of_previous(rewrite, whole, &span)..start;
    let tokens: Vec<Lexeme> = Lexer::code(text, gap).collect();
    // Upwards, for as long as the lines belong to the declaration.
    for line in tokens.chunk_by(|_, next| !next.starts_line).rev() {
        let last = line[line.len() - 1].range.end;
        match DirectiveLine::all(&text[line[0].range.start..last]).first() {
            Some(directive) if directive.opens() && is_cut(start) => start = line[0].range.start,
            Some(directive) if directive.is_conditional() => {}
            Some(_) => break,
            None => {
                let brace = line.iter().rposition(|token| &text[token.range.clone()] == "{");
                let first =
                    line.get(brace.map_or(0, |at| at + 1)).map_or(last, |it| it.range.start);
                if !is_specifiers(rewrite, &text[first..last]) {
                    break;
                }
                if !is_known_throughout(rewrite, &text[first..last]) {
                    if macros::has_whole_conditionals(&text[first..start]) {
                        break;
                    }
                    return refuse(
                        "a macro under an `#if` may or may not be a part of the declaration",
                    );
                }
                start = first;
                if brace.is_some() {
                    break;
                }
            }
        }
    }
    if is_cut(start) {
        return refuse("an `#if` gives the declaration another start in other builds");
    }
    Ok(span.with_range(start..start))
}

/// Where the code before a declaration ends in its file.
fn end_of_previous(rewrite: &Rewrite, declaration: Node, span: &Span) -> usize {
    let siblings = declaration.parent().into_iter().flat_map(Node::all_children);
    let sibling = siblings.take_while(|&other| other != declaration).last().map(Node::span);
    let sibling = sibling.filter(|other| other.path() == span.path()).map(|other| other.range.end);
    let items = rewrite.program.unit().items().filter(|item| item.source.path == span.path());
    let ends = items.map(|item| item.extent().end).chain(sibling);
    ends.filter(|&end| end <= span.range.start).max().unwrap_or(0)
}

/// Whether a line has only words, attributes and calls of macros that belong to what follows.
fn is_specifiers(rewrite: &Rewrite, line: &str) -> bool {
    pattern!(r"^(?:(?:\w+|\([^;{}]*\)|\[\[[^;{}]*\]\])\s*)+$").is_match(line)
        && !macros::may_stand_alone(rewrite, line)
}

/// A macro that no header of this build defines may be anything, such as the start of a namespace.
fn is_known_throughout(rewrite: &Rewrite, line: &str) -> bool {
    let outside_brackets = pattern!(r"\(.*\)|\[\[.*\]\]").replace_all(line, " ");
    outside_brackets.split_whitespace().all(|word| {
        word.contains(char::is_lowercase) || !macros::definitions(rewrite, word).is_empty()
    })
}
