//! CMake's syntax: a flat list of commands, in which each block knows where its next part is.

use std::ops::Range;
use std::sync::Arc;

use crate::text::{Source, Span};

const BLOCKS: [&str; 6] = ["if", "foreach", "while", "function", "macro", "block"];

#[derive(Clone, Copy, PartialEq)]
pub enum Quotes {
    None,
    Double,
    Brackets,
}

pub struct Argument {
    pub text: String,
    pub quotes: Quotes,
}

pub struct Command {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<Argument>,
    pub range: Range<usize>,
    /// The index of the `elseif`, `else` or end that follows this part of a block.
    pub next_part: usize,
    /// How many blocks are open after it.
    pub depth: usize,
}

pub struct Script {
    pub source: Arc<Source>,
    pub commands: Vec<Command>,
}

/// An offset, and what is wrong there.
type SyntaxError = (usize, String);

impl Script {
    pub fn parse(source: &Arc<Source>) -> Result<Self, (Span, String)> {
        let commands =
            commands(&source.text).map_err(|(at, why)| (Span::new(source, at..at), why))?;
        Ok(Self { source: Arc::clone(source), commands })
    }

    pub fn span(&self, command: &Command) -> Span {
        Span::new(&self.source, command.range.clone())
    }
}

fn commands(text: &str) -> Result<Vec<Command>, SyntaxError> {
    let mut commands: Vec<Command> = Vec::new();
    // The kind of each open block, and the index of its latest part.
    let mut open: Vec<(String, usize)> = Vec::new();
    let skip_blanks = |at| {
        skip_blanks(text, at).ok_or_else(|| (at, "a bracket comment is not closed".to_owned()))
    };
    let mut at = skip_blanks(0)?;
    while at < text.len() {
        let length = text[at..]
            .find(|character: char| !character.is_ascii_alphanumeric() && character != '_')
            .unwrap_or(text.len() - at);
        let name = text[at..at + length].to_lowercase();
        let parenthesis = skip_blanks(at + length)?;
        if name.is_empty() || !text[parenthesis..].starts_with('(') {
            return Err((at, "a command was expected".into()));
        }
        let (arguments, end) =
            arguments(text, parenthesis + 1).ok_or((at, format!("`{name}(` is not closed")))?;
        let closed = name.strip_prefix("end").filter(|kind| BLOCKS.contains(kind));
        if let Some(kind) = closed.or(["elseif", "else"].contains(&&*name).then_some("if")) {
            let (kind, part) = open
                .pop()
                .filter(|(opened, _)| opened == kind)
                .ok_or((at, format!("`{name}` has no `{kind}`")))?;
            commands[part].next_part = commands.len();
            if closed.is_none() {
                open.push((kind, commands.len()));
            }
        } else if BLOCKS.contains(&&*name) {
            open.push((name.clone(), commands.len()));
        }
        commands.push(Command { name, arguments, range: at..end, next_part: 0, depth: open.len() });
        at = skip_blanks(end)?;
    }
    match open.pop() {
        Some((kind, part)) => {
            Err((commands[part].range.start, format!("`{kind}` has no `end{kind}`")))
        }
        None => Ok(commands),
    }
}

fn skip_blanks(text: &str, mut at: usize) -> Option<usize> {
    loop {
        at = text.len() - text[at..].trim_start().len();
        let Some(comment) = text[at..].strip_prefix('#') else { return Some(at) };
        at += 1 + match bracket_level(comment) {
            Some(level) => bracketed(comment, level)?.1,
            None => comment.find('\n').unwrap_or(comment.len()),
        };
    }
}

/// The number of `=` in the `[=[` that a text starts with.
fn bracket_level(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('[')?;
    rest.find(|character| character != '=').filter(|&level| rest[level..].starts_with('['))
}

/// The inside and the whole length of `[=[ ]=]`.
fn bracketed(text: &str, level: usize) -> Option<(&str, usize)> {
    let (inside, _) = text[level + 2..].split_once(&format!("]{}]", "=".repeat(level)))?;
    Some((inside, inside.len() + 2 * (level + 2)))
}

fn arguments(text: &str, mut at: usize) -> Option<(Vec<Argument>, usize)> {
    let mut arguments = Vec::new();
    let mut depth = 0usize;
    loop {
        at = skip_blanks(text, at)?;
        let rest = &text[at..];
        let (inside, length, quotes) = match (rest.chars().next()?, bracket_level(rest)) {
            (')', _) if depth == 0 => return Some((arguments, at + 1)),
            (parenthesis @ ('(' | ')'), _) => {
                depth = if parenthesis == '(' { depth + 1 } else { depth - 1 };
                (&rest[..1], 1, Quotes::None)
            }
            (_, Some(level)) => {
                bracketed(rest, level).map(|(inside, length)| (inside, length, Quotes::Brackets))?
            }
            ('"', _) => {
                let end = 1 + unescaped(&rest[1..], |character| character == '"')?;
                (&rest[1..end], end + 1, Quotes::Double)
            }
            _ => {
                let mut is_quoted = false;
                let end = unescaped(rest, |character| {
                    is_quoted ^= character == '"';
                    !is_quoted && (character.is_whitespace() || "()#".contains(character))
                })?;
                (&rest[..end], end, Quotes::None)
            }
        };
        arguments.push(Argument { text: inside.to_owned(), quotes });
        at += length;
    }
}

fn unescaped(text: &str, mut is_end: impl FnMut(char) -> bool) -> Option<usize> {
    let mut is_escaped = false;
    for (at, character) in text.char_indices() {
        if is_escaped {
            is_escaped = false;
        } else if is_end(character) {
            return Some(at);
        } else {
            is_escaped = character == '\\';
        }
    }
    None
}
