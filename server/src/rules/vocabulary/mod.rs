//! The names by which queries ask for facts.

mod links;
mod measures;
mod properties;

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
    #[cfg_attr(not(test), expect(dead_code, reason = "the test that generates docs/vocabulary.md reads it"))]
    pub meaning: &'static str,
    pub ask: Ask,
    /// It looks at nothing outside the node's own declaration.
    pub is_syntactic: bool,
    /// It has no answer for a node that fails this test, which looks at nothing outside the node's own declaration.
    pub precondition: Option<Precondition>,
}

impl Fact {
    const fn only_if(self, precondition: Precondition) -> Self {
        Self { precondition: Some(precondition), ..self }
    }
}

const fn fact(name: &'static str, meaning: &'static str, ask: Ask) -> Fact {
    Fact { name, meaning, ask, is_syntactic: false, precondition: None }
}

const fn syntactic(name: &'static str, meaning: &'static str, ask: Ask) -> Fact {
    Fact { name, meaning, ask, is_syntactic: true, precondition: None }
}

pub fn all(role: Role) -> &'static [Fact] {
    match role {
        Role::Property => properties::PROPERTIES,
        Role::Measure => measures::MEASURES,
        Role::Link => links::LINKS,
    }
}

pub fn find(role: Role, name: &str) -> Result<&'static Fact, String> {
    all(role).iter().find(|fact| fact.name == name).ok_or_else(|| {
        let names: Vec<&str> = all(role).iter().map(|fact| fact.name).collect();
        format!("no {} is named `{name}`; there are: {}", format!("{role:?}").to_lowercase(), names.join(", "))
    })
}
