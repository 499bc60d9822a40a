//! A makefile's logical lines, in which each part of a conditional or a `define` knows where the
//! next is.

pub struct Line {
    /// With its continuations joined, and still with its comment.
    pub text: String,
    pub start: usize,
    pub next_part: usize,
}

pub fn is_conditional(word: &str) -> bool {
    ["ifeq", "ifneq", "ifdef", "ifndef"].contains(&word)
}

/// The first word, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(
        text.find(|character: char| {
            character.is_whitespace() || character == '(' || character == '#'
        })
        .unwrap_or(text.len()),
    );
    (word, rest.trim_start())
}

#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub overrides: bool,
    pub is_private: bool,
    pub exports: bool,
}

/// What `export`, `override` and `private` say, and the text after them.
pub fn split_modifiers(mut text: &str) -> (Modifiers, &str) {
    let mut modifiers = Modifiers::default();
    while let (word @ ("export" | "override" | "private"), rest) = first_word(text) {
        modifiers.overrides |= word == "override";
        modifiers.exports |= word == "export";
        modifiers.is_private |= word == "private";
        text = rest;
    }
    (modifiers, text.trim_start())
}

/// The name, the operator and the value.
pub fn assignment(text: &str) -> Option<(&str, &str, &str)> {
    let first = find_outside(text, &[':', '='])?;
    let equals = first
        + text[first..]
            .find(|character| character != ':')
            .filter(|at| text[first + at..].starts_with('='))?;
    let start = if text[..first].ends_with(['+', '?', '!']) { first - 1 } else { first };
    Some((text[..start].trim(), &text[start..=equals], text[equals + 1..].trim_start()))
}

pub fn without_comment(text: &str) -> String {
    let comment = text.match_indices('#').find(|(at, _)| !text[..*at].ends_with('\\'));
    text[..comment.map_or(text.len(), |(at, _)| at)].replace("\\#", "#")
}

/// The first of some characters that is not within `$( )`.
pub fn find_outside(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0usize;
    for (at, character) in text.char_indices() {
        match character {
            _ if depth == 0 && wanted.contains(&character) => return Some(at),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// An error is an offset, and what is wrong there.
pub fn parse(text: &str) -> Result<Vec<Line>, (usize, String)> {
    let mut lines: Vec<Line> = Vec::new();
    let mut start = 0;
    let mut continues = false;
    for physical in text.split_inclusive('\n') {
        let content = physical.trim_end_matches(['\r', '\n']);
        let goes_on = (content.len() - content.trim_end_matches('\\').len()) % 2 == 1;
        let content = if goes_on { content[..content.len() - 1].trim_end() } else { content };
        match lines.last_mut() {
            Some(line) if continues => line.text.extend([" ", content.trim_start()]),
            _ => lines.push(Line { text: content.to_owned(), start, next_part: 0 }),
        }
        (start, continues) = (start + physical.len(), goes_on);
    }
    // Whether each open block is a `define`, and the index of its latest part.
    let mut open: Vec<(bool, usize)> = Vec::new();
    for at in 0..lines.len() {
        let (word, rest) = first_word(split_modifiers(&lines[at].text).1);
        let is_in_define = open.last().is_some_and(|&(is_define, _)| is_define);
        let is_directive = !lines[at].text.starts_with('\t')
            || is_conditional(word)
            || (word == "endif"
                || word == "else" && (rest.is_empty() || is_conditional(first_word(rest).0)))
                && !open.is_empty();
        match word {
            _ if !is_directive => {}
            "define" => open.push((true, at)),
            _ if is_in_define && word != "endef" => {}
            _ if is_conditional(word) => open.push((false, at)),
            "else" | "endif" | "endef" => {
                let (_, part) = open
                    .pop()
                    .ok_or_else(|| (lines[at].start, format!("this `{word}` closes nothing")))?;
                if word == "else" {
                    open.push((false, at));
                }
                lines[part].next_part = at;
            }
            _ => {}
        }
    }
    match open.pop() {
        Some((is_define, part)) => Err((
            lines[part].start,
            format!("`{}` is missing", if is_define { "endef" } else { "endif" }),
        )),
        None => Ok(lines),
    }
}
