//! Macros as they are written. A fix is worked out for one build, and must hold in the others too.

use std::sync::Arc;

use super::mentions::file_name;
use super::rewrite::Rewrite;
use crate::syntax::directives::DirectiveLine;
use crate::syntax::{Kind, Lexer};
use crate::text::{Edit, Source, Span, pattern};

/// How many words are followed from one span, through the definitions of its macros.
const MAX_WORDS: usize = 500;

/// One `#define`, in any branch of `#if`.
#[derive(PartialEq)]
pub struct Definition {
    parameters: Vec<String>,
    body: Vec<String>,
    /// It follows an `#ifndef` of its own name, so `-D` may give another.
    is_default: bool,
}

impl Definition {
    pub fn is_number(&self) -> bool {
        let is_numeric = |token: &String| {
            token.starts_with(|first: char| first.is_ascii_digit() || "()+-*/<".contains(first))
        };
        !self.body.is_empty() && self.body.iter().all(is_numeric)
    }
}

pub fn definitions(rewrite: &Rewrite, name: &str) -> Vec<Definition> {
    let files = &rewrite.program.unit().files;
    let conditionals_name = |header: &Source| {
        let header = file_name(header);
        let including = files.iter().filter(|file| file.source.text.contains(&header));
        including.flat_map(|file| file.conditionals()).any(|span| span.text().contains(&header))
    };
    let mut found = Vec::new();
    for file in files {
        let own = definitions_in(&file.source, name);
        // Where `#if` chooses among headers, those that this build leaves out count too.
        if !own.is_empty() && conditionals_name(&file.source) {
            for other in rewrite.project.files_mentioning(name, &file.source) {
                if other.path != file.source.path && conditionals_name(&other) {
                    found.extend(definitions_in(&other, name));
                }
            }
        }
        found.extend(own);
    }
    found
}

fn definitions_in(source: &Arc<Source>, name: &str) -> Vec<Definition> {
    let text = &source.text;
    if !text.match_indices(name).any(|(at, _)| text[..at].trim_end().ends_with("define")) {
        return Vec::new();
    }
    let directives = DirectiveLine::all(text);
    let mut found = Vec::new();
    for (index, line) in directives.iter().enumerate() {
        if line.name != "define" || line.words.first() != Some(&name) {
            continue;
        }
        let rest = &line.rest[name.len()..];
        let list = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (parameters, body) = list.unwrap_or(("", rest));
        let previous = index.checked_sub(1).map(|index| &directives[index]);
        found.push(Definition {
            parameters: parameters.split(',').map(|name| name.trim().to_owned()).collect(),
            body: Lexer::code(body, 0..body.len()).map(|token| body[token.range].into()).collect(),
            is_default: previous.is_some_and(|line| line.opens() && line.words.contains(&name)),
        });
    }
    found
}

/// Like `definitions`, but spares the search for a word that this build does not expand.
fn definitions_if_expanded(rewrite: &Rewrite, word: &str) -> Vec<Definition> {
    if rewrite.program.unit().mentions(word) { Vec::new() } else { definitions(rewrite, word) }
}

fn differ(definitions: &[Definition]) -> bool {
    definitions.iter().any(|one| one.is_default || one.body != definitions[0].body)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Lexer::code(text, 0..text.len());
    tokens.filter(|token| token.kind == Kind::Word).map(|token| &text[token.range])
}

/// The words that a text may expand to in any build, each with its definitions as a macro.
pub fn expansions(rewrite: &Rewrite, text: &str) -> Vec<(String, Vec<Definition>)> {
    let mut pending: Vec<String> = words(text).map(str::to_owned).collect();
    let mut found: Vec<(String, Vec<Definition>)> = Vec::new();
    while let Some(word) = pending.pop() {
        if found.len() == MAX_WORDS || found.iter().any(|(known, _)| *known == word) {
            continue;
        }
        let definitions = definitions_if_expanded(rewrite, &word);
        for Definition { parameters, body, .. } in &definitions {
            let own = body.iter().filter(|token| !parameters.contains(token));
            pending.extend(own.flat_map(|token| words(token)).map(str::to_owned));
        }
        found.push((word, definitions));
    }
    found
}

/// Whether a text has one of these words in any build.
pub fn may_expand_to(rewrite: &Rewrite, text: &str, wanted: &[&str]) -> bool {
    expansions(rewrite, text).iter().any(|(word, _)| wanted.contains(&word.as_str()))
}

/// Whether a text may, in some build, be more than a part of the declaration that follows it.
pub fn may_stand_alone(rewrite: &Rewrite, text: &str) -> bool {
    let ends = |token: &String| matches!(token.as_str(), ";" | "{" | "}" | ":" | "##");
    expansions(rewrite, text).iter().any(|(word, definitions)| {
        matches!(word.as_str(), "_Pragma" | "__pragma")
            || definitions.iter().any(|definition| definition.body.iter().any(ends))
    })
}

/// Whether any file of the project defines a macro so that it gives a word.
pub fn project_expands_to(rewrite: &Rewrite, name: &str, near: &Source, wanted: &str) -> bool {
    let (mut names, mut next) = (vec![name.to_owned()], 0);
    while let Some(name) = names.get(next).cloned() {
        next += 1;
        // Each name costs a search of the project, so only those spelled like macros are tried.
        if !pattern!(r"^_*[A-Z][A-Z_\d]").is_match(&name) || next > MAX_WORDS {
            continue;
        }
        let sources = rewrite.project.files_mentioning(&name, near);
        let definitions = sources.iter().flat_map(|source| definitions_in(source, &name));
        for token in definitions.flat_map(|definition| definition.body) {
            if !names.contains(&token) {
                names.push(token);
            }
        }
    }
    names.iter().any(|name| name == wanted)
}

/// A caveat, if a macro of the text gives a word in some builds and not in others.
pub fn gives_in_some_builds(rewrite: &Rewrite, text: &str, word: &str) -> Option<String> {
    let gives = |one: &Definition| may_expand_to(rewrite, &one.body.join(" "), &[word]);
    let (name, _) = expansions(rewrite, text).into_iter().find(|(_, definitions)| {
        definitions.iter().any(gives) && definitions.iter().any(|one| one.is_default || !gives(one))
    })?;
    Some(caveat_for(&name))
}

/// What a fix relies on in a piece of code.
#[derive(Clone, Copy, PartialEq)]
pub enum Reliance {
    /// Its types and syntax, so a macro that is a number in every build does no harm.
    Form,
    Value,
}

/// A caveat, if a macro of the text is something else in another build.
pub fn second_definition(rewrite: &Rewrite, text: &str, reliance: Reliance) -> Option<String> {
    let (name, _) = expansions(rewrite, text).into_iter().find(|(_, definitions)| {
        let is_number = definitions.iter().all(Definition::is_number);
        differ(definitions) && (reliance == Reliance::Value || !is_number)
    })?;
    Some(caveat_for(&name))
}

pub fn caveat_for(name: &str) -> String {
    format!("`{name}` has another definition in other builds, for which the fix may be wrong")
}

/// A caveat, if the project defines one of CUDA's keywords for other compilers, and does not define
/// the keyword that the fix writes.
pub fn missing_stand_in(rewrite: &Rewrite, present: &str, added: &str) -> Option<String> {
    let is_missing =
        !definitions(rewrite, present).is_empty() && definitions(rewrite, added).is_empty();
    is_missing
        .then(|| format!("builds that define `{present}` themselves must define `{added}` too"))
}

/// A caveat, if the edits take out a macro that other builds define differently.
pub(super) fn dropped_macro(rewrite: &Rewrite, edits: &[Edit]) -> Option<String> {
    let kept: Vec<&str> = edits.iter().flat_map(|edit| words(&edit.text)).collect();
    // A pragma's operand is a hint, which no build's results depend on.
    let replaced = edits.iter().map(|edit| edit.span.text()).filter(|text| !text.starts_with('#'));
    let mut dropped = replaced.flat_map(words).filter(|word| !kept.contains(word));
    dropped.find_map(|word| second_definition(rewrite, word, Reliance::Value))
}

/// A caveat, if an edit changes a name or a type that a macro is given and uses more than once.
pub(super) fn shared_argument(rewrite: &Rewrite, edits: &[Edit]) -> Option<String> {
    for edit in edits {
        let Some((name, index)) = bare_argument(&edit.span) else { continue };
        for Definition { parameters, body, .. } in definitions_if_expanded(rewrite, name) {
            let Some(parameter) = parameters.get(index) else { continue };
            if body.iter().filter(|&token| token == parameter).count() > 1 {
                return Some(format!("`{name}` uses the changed argument in other places too"));
            }
        }
    }
    None
}

/// The word before the `(` and the argument's index, if a span is in an argument that has no
/// brackets or strings. A larger argument is an expression, which means the same in each place.
fn bare_argument(span: &Span) -> Option<(&str, usize)> {
    let (before, after) = span.source.text.split_at(span.range.start);
    let stops = |character: char| ",(){};\"".contains(character);
    if !before[before.rfind(stops)?..].starts_with([',', '('])
        || !after[after.find(stops)?..].starts_with([',', ')'])
    {
        return None;
    }
    call_around(before)
}

/// The macro whose argument an edit would split in two with a comma.
pub(super) fn split_argument<'e>(rewrite: &Rewrite, edit: &'e Edit) -> Option<&'e str> {
    if outer_commas(&edit.text) <= outer_commas(edit.span.text()) {
        return None;
    }
    let (name, index) = call_around(&edit.span.source.text[..edit.span.range.start])?;
    let takes_the_rest = |it: &Definition| {
        it.parameters.iter().take(index + 1).any(|own| own.contains("...") || own == "__VA_ARGS__")
    };
    definitions_if_expanded(rewrite, name).iter().any(|it| !takes_the_rest(it)).then_some(name)
}

/// Only parentheses hide a comma from the preprocessor.
fn outer_commas(text: &str) -> usize {
    let (mut depth, mut commas) = (0, 0);
    for token in Lexer::code(text, 0..text.len()) {
        match &text[token.range] {
            "(" => depth += 1,
            ")" => depth -= 1,
            "," if depth <= 0 => commas += 1,
            _ => {}
        }
    }
    commas
}

/// The word before the `(` that is open at the end of a text, and the index of that argument.
fn call_around(before: &str) -> Option<(&str, usize)> {
    let (mut depth, mut index) = (0, 0);
    for (at, byte) in before.bytes().enumerate().rev() {
        match byte {
            b'(' if depth == 0 => {
                let mut names =
                    before[..at].trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_');
                return Some((names.next().filter(|name| !name.is_empty())?, index));
            }
            b'(' => depth -= 1,
            b')' => depth += 1,
            b',' if depth == 0 => index += 1,
            b';' | b'{' | b'}' => break,
            _ => {}
        }
    }
    None
}

/// Whether a text ends a branch of an `#if` that began before it.
pub fn leaves_branch(text: &str) -> bool {
    open_conditionals(text).is_none()
}

/// Whether each `#if` that has a line in a text has all its lines there.
pub fn has_whole_conditionals(text: &str) -> bool {
    open_conditionals(text) == Some(0)
}

fn open_conditionals(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for directive in DirectiveLine::all(text) {
        depth = depth.checked_sub(usize::from(directive.divides() || directive.closes()))?;
        depth += usize::from(directive.divides() || directive.opens());
    }
    Some(depth)
}

/// The lines of `#if`, `#else` and their kin inside a text.
pub fn conditional_lines(text: &str) -> Vec<&str> {
    let directives = DirectiveLine::all(text).into_iter().filter(DirectiveLine::is_conditional);
    directives.map(|directive| &text[directive.range]).collect()
}
