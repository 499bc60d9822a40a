//! `query.scm`: tree-sitter's query syntax, without quantifiers.
//!
//! tree-sitter's own compiler takes 20 ms and more for each query, longer than a whole check
//! should.

use std::sync::OnceLock;

use super::Affected;
use super::predicate::{Argument, Predicate};
use super::prefilter::Prefilter;
use crate::syntax::GRAMMAR;

/// An offset in the query, and what is wrong there.
pub type QueryError = (usize, String);

/// The capture that says where the finding goes.
pub const FINDING: &str = "@finding";

/// The properties that follow calls.
const REACHES: [&str; 3] = ["instantiated", "generated", "emitted"];

pub struct Query {
    pub patterns: Vec<Pattern>,
    /// Every pattern needs its code to be left in the PTX.
    pub needs_emitted_code: bool,
    /// No pattern asks whether its code is compiled.
    pub ignores_reach: bool,
    /// Code that has the text of a pattern fails if it is compiled at all, whatever its values.
    pub is_decided_by_text: bool,
}

pub struct Pattern {
    /// From `(#set! name "…")`. Several patterns may share one.
    pub name: Option<String>,
    pub shape: Shape,
    /// In the order written, which is the order in which they are asked.
    pub predicates: Vec<(usize, Predicate)>,
    prefilter: OnceLock<Prefilter>,
}

impl Pattern {
    pub fn prefilter(&self) -> &Prefilter {
        self.prefilter.get_or_init(|| Prefilter::of(self))
    }

    pub(super) fn needs_emitted_code(&self) -> bool {
        self.predicates.iter().any(|(_, predicate)| predicate.asks_for(&["emitted"]))
    }

    /// The predicates before the first that follows calls. `None` if none does.
    pub fn before_reach(&self) -> Option<impl Iterator<Item = &Predicate>> {
        let first =
            self.predicates.iter().position(|(_, predicate)| predicate.asks_for(&REACHES))?;
        Some(self.predicates[..first].iter().map(|(_, predicate)| predicate))
    }

    fn is_decided_by_text(&self) -> bool {
        self.predicates.iter().all(|(_, predicate)| {
            predicate.is_syntactic()
                || predicate.asks_for(&REACHES)
                || predicate.asks_for(&["library-call", "device-code"])
        })
    }
}

pub struct Shape {
    pub form: Form,
    pub field: Option<String>,
    pub captures: Vec<String>,
    /// A `.` stands before it: no named node may lie between it and the previous one.
    pub is_anchored: bool,
}

pub enum Form {
    /// `(kind ...)`; `(_ ...)` has no kind.
    Node {
        kind: Option<u16>,
        children: Vec<Shape>,
        absent_fields: Vec<String>,
        ends_anchored: bool,
    },
    Token(u16),
    Any,
    OneOf(Vec<Shape>),
}

impl Shape {
    fn capture_names<'a>(&'a self, names: &mut Vec<&'a str>) {
        names.extend(self.captures.iter().map(String::as_str));
        if let Form::Node { children: inner, .. } | Form::OneOf(inner) = &self.form {
            for shape in inner {
                shape.capture_names(names);
            }
        }
    }
}

impl Query {
    /// Whether some pattern has a capture (`@name`) or a measure of this name.
    pub fn defines(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| {
            let mut names = Vec::new();
            pattern.shape.capture_names(&mut names);
            names.contains(&name)
                || pattern.predicates.iter().any(|(_, predicate)| {
                    predicate.defined_names().iter().any(|defined| defined == name)
                })
        })
    }

    pub fn has_pattern(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.name.as_deref() == Some(name))
    }

    /// Checks the texts of the predicates that a table uses, once their holes are filled.
    pub fn check(&self, affected: &Affected) -> Result<(), QueryError> {
        let patterns = self.patterns.iter().filter(|pattern| affected.uses(pattern));
        for (at, predicate) in patterns.flat_map(|pattern| &pattern.predicates) {
            predicate.check(&affected.values).map_err(|why| (*at, why))?;
        }
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Query, QueryError> {
    let mut parser = Parser { text, at: 0, depth: 0, predicates: Vec::new(), name: None };
    let mut patterns = Vec::new();
    while parser.peek().is_some() {
        let start = parser.at;
        let shape = parser.shape()?;
        let pattern = Pattern {
            name: parser.name.take(),
            shape,
            predicates: std::mem::take(&mut parser.predicates),
            prefilter: OnceLock::new(),
        };
        check_captures(&pattern, start)?;
        patterns.push(pattern);
    }
    if patterns.is_empty() {
        return Err((0, "the query has no pattern".into()));
    }
    Ok(Query {
        needs_emitted_code: patterns.iter().all(Pattern::needs_emitted_code),
        ignores_reach: patterns.iter().all(|pattern| pattern.before_reach().is_none()),
        is_decided_by_text: patterns.iter().all(Pattern::is_decided_by_text),
        patterns,
    })
}

fn check_captures(pattern: &Pattern, start: usize) -> Result<(), QueryError> {
    let mut captured = Vec::new();
    pattern.shape.capture_names(&mut captured);
    let mut known: Vec<String> = captured.into_iter().map(str::to_owned).collect();
    for (at, predicate) in &pattern.predicates {
        if let Some(name) =
            predicate.needed_captures().find(|name| !known.iter().any(|capture| capture == name))
        {
            return Err((*at, format!("nothing before this predicate captures `{name}`")));
        }
        known.extend(predicate.defined_names());
    }
    if !known.iter().any(|name| name == FINDING) {
        let why = format!("this pattern captures no `{FINDING}`, the node that gets the warning");
        return Err((start, why));
    }
    Ok(())
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// The name of the pattern that is being read.
    name: Option<String>,
    predicates: Vec<(usize, Predicate)>,
}

const MAX_DEPTH: usize = 50;

impl<'a> Parser<'a> {
    /// The next character that is not white space or in a comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            let rest = self.text[self.at..].trim_start();
            self.at = self.text.len() - rest.len();
            if !rest.starts_with(';') {
                return rest.chars().next();
            }
            self.at += rest.find('\n').unwrap_or(rest.len());
        }
    }

    fn eat(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        self.at += usize::from(found);
        found
    }

    fn fail<T>(&self, why: impl Into<String>) -> Result<T, QueryError> {
        Err((self.at.min(self.text.trim_end().len()), why.into()))
    }

    fn word(&mut self) -> &'a str {
        self.peek();
        let rest = &self.text[self.at..];
        let length =
            rest.find(|c: char| !c.is_alphanumeric() && !"_-@".contains(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Reads a string whose opening quote has been read.
    fn string(&mut self) -> Result<String, QueryError> {
        let mut value = String::new();
        let mut characters = self.text[self.at..].char_indices();
        while let Some((offset, character)) = characters.next() {
            match character {
                '"' => {
                    self.at += offset + 1;
                    return Ok(value);
                }
                '\n' => break,
                '\\' => match characters.next() {
                    Some((_, 'n')) => value.push('\n'),
                    Some((_, escaped)) => value.push(escaped),
                    None => {}
                },
                other => value.push(other),
            }
        }
        self.fail("this string has no closing quote")
    }

    fn field_name(&self, name: &str) -> Result<String, QueryError> {
        match GRAMMAR.language.field_id_for_name(name) {
            Some(_) => Ok(name.to_owned()),
            None => self.fail(format!("tree-sitter-cpp has no field `{name}`")),
        }
    }

    fn shape(&mut self) -> Result<Shape, QueryError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.fail(format!("patterns nest at most {MAX_DEPTH} deep"));
        }
        let start = self.at;
        let word = self.word();
        let field = if self.eat(':') { Some(self.field_name(word)?) } else { None };
        if field.is_none() {
            self.at = start;
        }
        let form = self.form()?;
        let mut captures = Vec::new();
        while self.peek() == Some('@') {
            captures.push(self.word().to_owned());
        }
        if matches!(self.peek(), Some('*' | '+' | '?')) {
            return self.fail("quantifiers are not supported; write one pattern for each form");
        }
        self.depth -= 1;
        Ok(Shape { form, field, captures, is_anchored: false })
    }

    fn form(&mut self) -> Result<Form, QueryError> {
        if self.eat('"') {
            let token = self.string()?;
            return self.kind(&token, false).map(Form::Token);
        }
        if self.eat('_') {
            return Ok(Form::Any);
        }
        if self.eat('[') {
            let mut alternatives = Vec::new();
            while !self.eat(']') {
                alternatives.push(self.shape()?);
            }
            return Ok(Form::OneOf(alternatives));
        }
        if !self.eat('(') {
            let is_over = self.peek().is_none();
            return self.fail(if is_over {
                "a bracket is not closed"
            } else {
                "expected `(`, `[`, `_` or a quoted token"
            });
        }
        let word = self.word();
        let kind = if matches!(word, "" | "_") { None } else { Some(self.kind(word, true)?) };
        let (mut children, mut absent_fields, mut is_anchored) = (Vec::new(), Vec::new(), false);
        while !self.eat(')') {
            if self.eat('.') {
                is_anchored = true;
            } else if self.eat('!') {
                let name = self.word();
                absent_fields.push(self.field_name(name)?);
            } else if self.text[self.at..].starts_with("(#") {
                self.predicate()?;
            } else {
                children
                    .push(Shape { is_anchored: std::mem::take(&mut is_anchored), ..self.shape()? });
            }
        }
        match (word, children.len()) {
            ("", 1) => Ok(Form::OneOf(children)),
            ("", _) => self.fail(
                "a group holds one pattern and its predicates; put siblings inside their parent",
            ),
            _ => Ok(Form::Node { kind, children, absent_fields, ends_anchored: is_anchored }),
        }
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<u16, QueryError> {
        kind_id(name, is_named).or_else(|why| self.fail(why))
    }

    fn predicate(&mut self) -> Result<(), QueryError> {
        let start = self.at;
        self.at += 2;
        let name = self.word();
        let is_directive = name == "set" && self.eat('!');
        if !is_directive && !self.eat('?') {
            return self.fail(format!("expected `?` after `#{name}`"));
        }
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if self.eat('"') {
                arguments.push(Argument::Text(self.string()?));
                continue;
            }
            arguments.push(match self.word() {
                "" => return self.fail("expected a capture, a word, a string or `)`"),
                capture if capture.starts_with('@') => Argument::Capture(capture.to_owned()),
                word => Argument::Text(word.to_owned()),
            });
        }
        if is_directive {
            self.name = match &arguments[..] {
                [Argument::Text(key), Argument::Text(name)] if key == "name" => Some(name.clone()),
                _ => {
                    return Err((
                        start,
                        "wrong arguments; write it like (#set! name \"recursive\")".into(),
                    ));
                }
            };
            return Ok(());
        }
        self.predicates
            .push((start, Predicate::new(name, &arguments).map_err(|why| (start, why))?));
        Ok(())
    }
}

pub fn kind_id(name: &str, is_named: bool) -> Result<u16, String> {
    let language = &GRAMMAR.language;
    let id = language.id_for_node_kind(name, is_named);
    let is_concrete = id != 0 && language.node_kind_is_visible(id);
    if is_concrete { Ok(id) } else { Err(format!("tree-sitter-cpp has no node `{name}`")) }
}
