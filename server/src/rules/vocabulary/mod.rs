//! The names by which queries ask for facts.

mod links;
mod measures;
mod properties;

use super::builtin::{EXTENSIONS, Extension};
use crate::facts::{At, Found, Program};
use crate::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// For `#is?`.
    Property,
    /// For `#measure?`.
    Measure,
    /// For `#link?`.
    Link,
}

type Ask = for<'a> fn(&Program<'a>, At<'a>) -> Vec<Found<'a>>;

pub type Precondition = fn(Node) -> bool;

pub struct Fact {
    pub name: &'static str,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "the test that generates docs/vocabulary.md reads it")
    )]
    pub meaning: &'static str,
    pub ask: Ask,
    /// It looks at nothing outside the node's own declaration.
    pub is_syntactic: bool,
    /// A cheap syntactic test that a node must pass for the fact to have any answer.
    pub precondition: Option<Precondition>,
}

impl Fact {
    pub const fn only_if(self, precondition: Precondition) -> Self {
        Self { precondition: Some(precondition), ..self }
    }
}

pub const fn fact(name: &'static str, meaning: &'static str, ask: Ask) -> Fact {
    Fact { name, meaning, ask, is_syntactic: false, precondition: None }
}

pub const fn syntactic(name: &'static str, meaning: &'static str, ask: Ask) -> Fact {
    Fact { name, meaning, ask, is_syntactic: true, precondition: None }
}

impl Role {
    /// The words that serve many rules.
    pub fn general(self) -> &'static [Fact] {
        match self {
            Self::Property => properties::PROPERTIES,
            Self::Measure => measures::MEASURES,
            Self::Link => links::LINKS,
        }
    }

    pub fn of(self, extension: &Extension) -> &'static [Fact] {
        match self {
            Self::Property => extension.properties,
            Self::Measure => extension.measures,
            Self::Link => extension.links,
        }
    }
}

pub fn find(role: Role, name: &str) -> Result<&'static Fact, String> {
    let all =
        || role.general().iter().chain(EXTENSIONS.iter().flat_map(|extension| role.of(extension)));
    all().find(|fact| fact.name == name).ok_or_else(|| {
        let names: Vec<&str> = all().map(|fact| fact.name).collect();
        format!(
            "no {} is named `{name}`; there are: {}",
            format!("{role:?}").to_lowercase(),
            names.join(", ")
        )
    })
}

/// The answer of a property.
pub fn when(holds: bool, at: At<'_>) -> Vec<Found<'_>> {
    if holds { vec![Found::new(at)] } else { Vec::new() }
}

/// The answer of a measure.
pub fn number(at: At<'_>, value: Option<impl TryInto<i128>>) -> Vec<Found<'_>> {
    value.map(|value| Found::new(at).counting(value)).into_iter().collect()
}

/// The answer of a link.
pub fn nodes<'a>(at: At<'a>, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Found<'a>> {
    nodes.into_iter().map(|node| Found::new(at.with(node))).collect()
}
