//! The part of a pattern that a declaration's text alone can answer. It is asked first, and once
//! for all units.

use super::predicate::Predicate;
use super::query::{Form, Pattern, Shape};
use crate::syntax::Node;

pub struct Prefilter {
    /// A bit for each kind that the pattern's outermost node can have; none if it can have any.
    kinds: Option<Vec<u64>>,
    /// The indices of the predicates that name nothing but the values of an `[[affected]]` table.
    pub constant: Vec<usize>,
    /// The indices of the other syntactic predicates that need no result of a semantic one.
    pub syntactic: Vec<usize>,
}

impl Prefilter {
    pub fn of(Pattern { shape, predicates, .. }: &Pattern) -> Self {
        let (mut constant, mut syntactic) = (Vec::new(), Vec::new());
        let (mut defined, mut unavailable) = (Vec::new(), Vec::new());
        for (place, (_, predicate)) in predicates.iter().enumerate() {
            let names = predicate.mentioned_names();
            if !predicate.is_syntactic() || names.iter().any(|name| unavailable.contains(name)) {
                unavailable.extend(newly_defined(predicate, shape, &defined));
            } else if names.iter().any(|name| name.starts_with('@') || defined.contains(name)) {
                syntactic.push(place);
            } else {
                constant.push(place);
            }
            defined.extend(predicate.defined_names());
        }
        let mut kinds = Vec::new();
        Self { kinds: note_kinds(shape, &mut kinds).map(|()| kinds), constant, syntactic }
    }

    pub fn admits(&self, node: Node) -> bool {
        let kind = usize::from(node.kind_id());
        self.kinds.as_ref().is_none_or(|kinds| {
            kinds.get(kind / 64).is_some_and(|bits| bits & (1 << (kind % 64)) != 0)
        })
    }
}

/// A link to a capture that is already there only checks it.
fn newly_defined(predicate: &Predicate, shape: &Shape, defined: &[String]) -> Vec<String> {
    let mut names = predicate.defined_names();
    names.retain(|name| {
        !(name.starts_with('@') && (defined.contains(name) || shape.captures.contains(name)))
    });
    names
}

fn note_kinds(shape: &Shape, kinds: &mut Vec<u64>) -> Option<()> {
    match &shape.form {
        Form::Node { kind: Some(kind), .. } | Form::Token(kind) => {
            let kind = usize::from(*kind);
            kinds.resize(kinds.len().max(kind / 64 + 1), 0);
            kinds[kind / 64] |= 1 << (kind % 64);
            Some(())
        }
        Form::OneOf(alternatives) => {
            alternatives.iter().try_for_each(|shape| note_kinds(shape, kinds))
        }
        Form::Node { kind: None, .. } | Form::Any => None,
    }
}
