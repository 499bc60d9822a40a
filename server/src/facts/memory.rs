//! Helpers for the rules about device memory: sizes of variables, and counts of accesses.

use super::{At, Clue, Entity, Program, Size, Value};
use crate::syntax::{Node, Qualifier};

/// A variable and its size.
pub type SizedVariable<'a> = (Entity<'a>, Size);

/// How many of the variables in a total are pointed out.
const MAX_SHOWN: usize = 8;

pub fn largest_first<'a>(variables: &[SizedVariable<'a>]) -> Vec<SizedVariable<'a>> {
    let mut sorted = variables.to_vec();
    sorted.reverse();
    sorted.sort_by_key(|&(_, size)| std::cmp::Reverse(size.least));
    sorted
}

/// The largest variables, as related locations. The very largest is left out, since the finding
/// itself points at it.
pub fn next_largest<'a>(
    variables: &[SizedVariable<'a>],
) -> impl Iterator<Item = Clue<'a>> + use<'a> {
    let shown = largest_first(variables).into_iter().take(MAX_SHOWN).skip(1);
    shown.map(|(variable, size)| Clue::Variable(variable.decl.name, size.least))
}

/// Where the last of some objects ends, each at the next multiple of its alignment.
pub fn padded_end(objects: impl Iterator<Item = (u64, u64)>) -> u64 {
    objects.fold(0, |end: u64, (size, align)| {
        end.checked_next_multiple_of(align).unwrap_or(u64::MAX).saturating_add(size)
    })
}

impl<'a> Program<'a> {
    /// The array accesses in a node whose place is computed at run time, so that no two copies can
    /// be merged.
    pub fn memory_accesses(&self, at: At<'a>) -> impl Iterator<Item = Node<'a>> {
        let is_access = move |&node: &Node<'a>| {
            let place = match node.kind() {
                "subscript_expression"
                    if node.role() != "argument"
                        || node
                            .parent()
                            .is_some_and(|parent| !parent.is("subscript_expression")) =>
                {
                    node.field("indices").and_then(Node::first_child)
                }
                "pointer_expression" if node.operator() == "*" => {
                    node.field("argument").filter(|node| !node.is("identifier") && !node.is("this"))
                }
                _ => None,
            };
            place.is_some_and(|place| self.value(at.with(place)) == Value::Runtime)
        };
        at.node.descendants().filter(is_access)
    }
}

pub fn is_device_variable(declaration: Node) -> bool {
    declaration.is("declaration")
        && [Qualifier::Device, Qualifier::Constant, Qualifier::Shared]
            .iter()
            .any(|&qualifier| declaration.has(qualifier))
}
