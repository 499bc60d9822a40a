//! CMake's variables, and the properties of directories, targets and sources. One store holds them all, so that
//! an undecided `if` doubts whatever its arms change.

use std::rc::Rc;

use super::parse::{Argument, Quotes};
use crate::build::partial::{self, MAX_VALUE_BYTES, OPAQUE};
use crate::build::store::{Changes, Store};

/// Starts each key that outlives a scope, and parts its owner from its name.
const GLOBAL: char = '\0';
/// Starts the name of a variable that is set for the scope outside.
pub const OUTER: char = '^';
/// The property that every owner has from its start.
pub const EXISTS: &str = "";

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Cache,
    Target(&'a str),
    Directory(&'a str),
    /// A source's properties hold within one directory.
    Source {
        directory: &'a str,
        file: &'a str,
    },
}

impl Owner<'_> {
    fn key(self, property: &str) -> String {
        match self {
            Self::Cache => format!("{GLOBAL}cache{GLOBAL}{property}"),
            Self::Target(name) => format!("{GLOBAL}target {name}{GLOBAL}{property}"),
            Self::Directory(path) => format!("{GLOBAL}directory {path}{GLOBAL}{property}"),
            Self::Source { directory, file } => Self::Directory(directory).key(&format!("{file} {property}")),
        }
    }
}

#[derive(Default)]
pub struct State {
    store: Store<Rc<str>>,
}

pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').filter(|item| !item.is_empty())
}

impl State {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.store.get(name).map(|value| &**value).or_else(|| self.property(Owner::Cache, name))
    }

    pub fn text(&self, name: &str) -> &str {
        self.variable(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.store.set(name, Rc::from(if value.len() > MAX_VALUE_BYTES { OPAQUE } else { value }));
    }

    pub fn property(&self, owner: Owner, name: &str) -> Option<&str> {
        self.store.get(&owner.key(name)).map(|value| &**value)
    }

    pub fn set_property(&mut self, owner: Owner, name: &str, value: &str) {
        self.set(&owner.key(name), value);
    }

    pub fn append(&mut self, owner: Owner, name: &str, more: &[String]) {
        let old = items(self.property(owner, name).unwrap_or_default());
        let list = old.chain(more.iter().map(String::as_str)).collect::<Vec<_>>().join(";");
        self.set_property(owner, name, &list);
    }

    pub fn begin(&mut self) {
        self.store.begin();
    }

    pub fn undo(&mut self) -> Changes<Rc<str>> {
        self.store.undo()
    }

    /// Ends the scope of a function or a directory.
    pub fn leave_scope(&mut self) {
        let outlives = |(name, value): (String, _)| match name.strip_prefix(OUTER) {
            Some(name) => Some((name.to_owned(), value)),
            None => name.starts_with(GLOBAL).then_some((name, value)),
        };
        let changes = self.store.undo();
        self.store.apply(changes.into_iter().filter_map(outlives).collect());
    }

    /// An arm that stops has no say in the variables of the code after it.
    pub fn merge(&mut self, arms: [(Changes<Rc<str>>, bool); 2]) {
        let [(mut a, a_stops), (mut b, b_stops)] = arms;
        if a_stops != b_stops {
            let (stopped, going_on) = if a_stops { (&mut a, &mut b) } else { (&mut b, &mut a) };
            stopped.retain(|name, _| name.starts_with([GLOBAL, OUTER]));
            let settled = going_on.extract_if(|name, _| !stopped.contains_key(name)).collect();
            self.store.apply(settled);
        }
        // What only one arm creates is built only in that arm, so nothing about it is in doubt.
        let is_own = |name: &str, own: &Changes<_>, other: &Changes<_>| {
            let owner = name.rfind(GLOBAL).map(|at| &name[..=at]);
            owner.is_some_and(|key| own.contains_key(key) && !other.contains_key(key))
        };
        self.store.merge(&a, &b, |name, in_a, in_b| match (in_a, in_b) {
            (Some(value), None) if is_own(name, &a, &b) => Rc::clone(value),
            (None, Some(value)) if is_own(name, &b, &a) => Rc::clone(value),
            (Some(value), None) | (None, Some(value)) if value.is_empty() => Rc::from(partial::MAYBE),
            _ => partial::either(in_a.map_or("", |it| it), in_b.map_or("", |it| it), ";").into(),
        });
    }

    /// Each value, and whether it was in quotes.
    pub fn arguments(&self, written: &[Argument]) -> Vec<(String, bool)> {
        let mut values = Vec::new();
        for Argument { text, quotes } in written {
            match quotes {
                Quotes::Brackets => values.push((text.clone(), true)),
                Quotes::Double => values.push((self.expand(text), true)),
                Quotes::None => values.extend(items(&self.expand(text)).map(|item| (item.to_owned(), false))),
            }
        }
        values
    }

    fn expand(&self, mut text: &str) -> String {
        // For each open `${`: where its name starts in the result, and what stands before the brace.
        let (mut result, mut open) = (String::new(), Vec::new());
        while let Some(at) = text.find(['$', '}', '\\']) {
            result += &text[..at];
            text = &text[at..];
            let mut length = 1;
            if let Some(opening) = ["${", "$ENV{", "$CACHE{"].into_iter().find(|it| text.starts_with(it)) {
                open.push((result.len(), opening));
                length = opening.len();
            } else if let Some((start, opening)) = open.pop_if(|_| text.starts_with('}')) {
                let name = result.split_off(start);
                let value = self.variable(&name).filter(|_| opening != "$ENV{");
                result += value.filter(|it| it.len() + result.len() <= MAX_VALUE_BYTES).unwrap_or(OPAQUE);
            } else if let Some(escaped) = text.strip_prefix('\\').and_then(|rest| rest.chars().next()) {
                result.extend(match escaped {
                    'n' | 't' | 'r' => Some(' '),
                    '\n' | '\r' => None,
                    other => Some(other),
                });
                length += escaped.len_utf8();
            } else {
                result += &text[..1];
            }
            text = &text[length..];
        }
        result + text
    }
}
