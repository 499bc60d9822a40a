//! MSBuild's conditions. `None` is unknown.

use std::iter::Peekable;

use crate::project::partial::{self, UNSET};

const MAX_DEPTH: usize = 50;

pub struct Context<'a> {
    pub expand: &'a dyn Fn(&str) -> String,
    pub exists: &'a dyn Fn(&str) -> bool,
}

pub fn holds(condition: &str, context: &Context) -> Option<bool> {
    let mut tokens = tokens(condition).into_iter().peekable();
    if tokens.peek().is_none() {
        return Some(true);
    }
    let value = alternatives(&mut tokens, context, 0)?;
    if tokens.next().is_none() { Some(value) } else { None }
}

type Tokens<'a> = Peekable<std::vec::IntoIter<&'a str>>;

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            '\'' => end_outside_parentheses(&text[1..], |character| character == '\'')
                .map_or(text.len(), |at| at + 2),
            '=' | '!' | '<' | '>' => 1 + usize::from(text[1..].starts_with('=')),
            '$' => end_outside_parentheses(text, |character| " =!<>)".contains(character))
                .unwrap_or(text.len()),
            _ if first.is_alphanumeric() => text
                .find(|character: char| !character.is_alphanumeric() && character != '.')
                .unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        if !token.trim().is_empty() {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

/// A property function may hold quotes and spaces of its own.
pub fn end_outside_parentheses(text: &str, is_end: impl Fn(char) -> bool) -> Option<usize> {
    let mut depth = 0usize;
    for (at, character) in text.char_indices() {
        match character {
            _ if depth == 0 && is_end(character) => return Some(at),
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn alternatives(tokens: &mut Tokens, context: &Context, depth: usize) -> Option<bool> {
    let mut result = Some(false);
    let mut term = factor(tokens, context, depth);
    while let Some(word) = tokens
        .next_if(|token| token.eq_ignore_ascii_case("and") || token.eq_ignore_ascii_case("or"))
    {
        let next = factor(tokens, context, depth);
        if word.eq_ignore_ascii_case("and") {
            term = partial::all([term, next]);
        } else {
            (result, term) = (partial::any([result, term]), next);
        }
    }
    partial::any([result, term])
}

fn factor(tokens: &mut Tokens, context: &Context, depth: usize) -> Option<bool> {
    let expanded = |token: &str| (context.expand)(token.trim_matches('\''));
    let value =
        |token: &str| partial::known(&expanded(token).replace(UNSET, "")).map(str::to_lowercase);
    let first = tokens.next()?;
    if depth >= MAX_DEPTH {
        return None;
    }
    match first {
        "!" => partial::not(factor(tokens, context, depth + 1)),
        "(" => {
            let inner = alternatives(tokens, context, depth + 1);
            tokens.next_if_eq(&")").and(inner)
        }
        function if tokens.next_if_eq(&"(").is_some() => {
            let argument = expanded(tokens.next()?);
            tokens.next_if_eq(&")")?;
            if !function.eq_ignore_ascii_case("exists") {
                return None;
            }
            Some((context.exists)(&argument))
        }
        _ => match tokens.next_if(|token| token.starts_with(['=', '<', '>']) || *token == "!=") {
            Some(operator) => {
                let right = value(tokens.next()?)?;
                let left = value(first)?;
                let order = || left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?);
                Some(match operator {
                    "==" => left == right,
                    "!=" => left != right,
                    "<" => order()?.is_lt(),
                    "<=" => order()?.is_le(),
                    ">" => order()?.is_gt(),
                    _ => order()?.is_ge(),
                })
            }
            None => value(first)?.parse().ok(),
        },
    }
}
