//! CMake's variables, and the properties of directories, targets and sources. One store holds them
//! all, so that whatever the arms of an undecided `if` change is marked as uncertain.

use std::rc::Rc;

use super::parse::{Argument, Quotes};
use crate::project::budget::Budget;
use crate::project::partial::{self, MAX_VALUE_BYTES, OPAQUE};
use crate::project::store::{Changes, Store};

const MAX_COMMANDS: usize = 300_000;
/// A pattern takes as long to compile as this much text takes to copy.
const PATTERN_BYTES: usize = 64 << 10;

/// Starts each key that outlives a scope, and parts its owner from its name.
const GLOBAL: char = '\0';
/// Starts the name of a variable that is set for the scope outside.
pub const OUTER: char = '^';
/// The property that every owner has from its start.
pub const EXISTS: &str = "";

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Cache,
    /// What a variable holds if neither the project nor the cache sets it.
    Default,
    /// The undefined variables that an unknown command has named, and the prefixes of packages.
    MaybeSet,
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
            Self::Default => format!("{GLOBAL}default{GLOBAL}{property}"),
            Self::MaybeSet => format!("{GLOBAL}maybe{GLOBAL}{property}"),
            Self::Target(name) => format!("{GLOBAL}target {name}{GLOBAL}{property}"),
            Self::Directory(path) => format!("{GLOBAL}directory {path}{GLOBAL}{property}"),
            Self::Source { directory, file } => {
                Self::Directory(directory).key(&format!("{file} {property}"))
            }
        }
    }
}

pub struct State {
    store: Store<Rc<str>>,
    pub budget: Budget,
}

impl Default for State {
    fn default() -> Self {
        Self { store: Store::default(), budget: Budget::of_steps(MAX_COMMANDS) }
    }
}

pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').filter(|item| !item.is_empty())
}

/// A list with more items at its end.
pub fn joined(list: &str, more: &str) -> String {
    let tidy = |list: &str| {
        let has_empty_items = list.starts_with(';') || list.ends_with(';') || list.contains(";;");
        if has_empty_items { items(list).collect::<Vec<_>>().join(";") } else { list.to_owned() }
    };
    let both_have_items = items(list).next().is_some() && items(more).next().is_some();
    [tidy(list), tidy(more)].join(if both_have_items { ";" } else { "" })
}

impl State {
    fn get(&self, key: &str) -> Option<&str> {
        let value = self.store.get(key)?;
        if self.budget.spend(value.len()) { Some(value) } else { None }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let cached = || self.property(Owner::Cache, name);
        self.get(name).or_else(cached).or_else(|| self.property(Owner::Default, name))
    }

    /// Whether something that is not modelled may have defined a variable.
    pub fn may_be_set(&self, name: &str) -> bool {
        let package = name.find('_').map(|at| name[..=at].to_uppercase());
        package
            .as_deref()
            .into_iter()
            .chain([name])
            .any(|it| self.property(Owner::MaybeSet, it).is_some())
    }

    /// The cache's value then shows again.
    pub fn unset(&mut self, name: &str) {
        self.store.set(name, None);
    }

    /// Gives variables their present values in the scope outside too.
    pub fn propagate(&mut self, words: &[String]) {
        for name in words.iter().skip_while(|word| *word != "PROPAGATE").skip(1) {
            let value = self.text(name).to_owned();
            self.set(&format!("{OUTER}{name}"), &value);
        }
    }

    pub fn text(&self, name: &str) -> &str {
        self.variable(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.budget
            .spend(value.len().saturating_sub(self.store.get(name).map_or(0, |old| old.len())));
        self.store.set(name, Rc::from(if value.len() > MAX_VALUE_BYTES { OPAQUE } else { value }));
    }

    pub fn property(&self, owner: Owner, name: &str) -> Option<&str> {
        self.get(&owner.key(name))
    }

    pub fn set_property(&mut self, owner: Owner, name: &str, value: &str) {
        self.set(&owner.key(name), value);
    }

    pub fn append(&mut self, owner: Owner, name: &str, more: &[String]) {
        let list = joined(self.property(owner, name).unwrap_or_default(), &more.join(";"));
        self.set_property(owner, name, &list);
    }

    /// Whether any owner has a value for a property.
    pub fn is_in_use(&self, property: &str) -> bool {
        self.store.iter().any(|(key, value)| {
            !value.is_empty() && key.starts_with(GLOBAL) && key.ends_with(property)
        })
    }

    pub fn pattern(&self, text: &str) -> Option<regex::Regex> {
        self.budget.spend(PATTERN_BYTES);
        regex::RegexBuilder::new(text).size_limit(4 * PATTERN_BYTES).build().ok()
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

    /// Merges the two arms of an undecided `if`. An arm that returns does not affect the variables
    /// of the code after it.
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
            (Some(value), None) | (None, Some(value)) if value.is_empty() => {
                Rc::from(partial::MAYBE)
            }
            _ => {
                partial::either(in_a.map_or("", |value| value), in_b.map_or("", |value| value), ";")
                    .into()
            }
        });
    }

    /// Each value, and whether it was in quotes.
    pub fn arguments(&self, written: &[Argument]) -> Vec<(String, bool)> {
        let mut values = Vec::new();
        for Argument { text, quotes } in written {
            if !self.budget.spend(text.len()) {
                break;
            }
            let earlier = values.len();
            match quotes {
                Quotes::Brackets => values.push((text.clone(), true)),
                Quotes::Double => values.push((self.expand(text), true)),
                Quotes::None => {
                    values.extend(items(&self.expand(text)).map(|item| (item.to_owned(), false)))
                }
            }
            self.budget.spend((values.len() - earlier) * 4 * Budget::WORD);
        }
        values
    }

    fn expand(&self, mut text: &str) -> String {
        // For each open `${`: where its name starts in the result, and what stands before the
        // brace.
        let mut result = String::new();
        let mut open = Vec::new();
        while let Some(at) = text.find(['$', '}', '\\']) {
            result += &text[..at];
            text = &text[at..];
            let mut length = 1;
            if let Some(opening) =
                ["${", "$ENV{", "$CACHE{"].into_iter().find(|opening| text.starts_with(opening))
            {
                open.push((result.len(), opening));
                length = opening.len();
            } else if text.starts_with('}')
                && let Some((start, opening)) = open.pop()
            {
                let name = result.split_off(start);
                result += match self.variable(&name) {
                    Some(value)
                        if opening != "$ENV{" && value.len() + result.len() <= MAX_VALUE_BYTES =>
                    {
                        value
                    }
                    _ => OPAQUE,
                };
            } else if let Some(escaped) =
                text.strip_prefix('\\').and_then(|rest| rest.chars().next())
            {
                match escaped {
                    'n' | 't' | 'r' => result.push(' '),
                    '\n' | '\r' => {}
                    other => result.push(other),
                }
                length += escaped.len_utf8();
            } else {
                result += &text[..1];
            }
            text = &text[length..];
        }
        result + text
    }
}
