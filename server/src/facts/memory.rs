//! Helpers for the rules about device memory: sizes of variables, and counts of accesses.

use super::{At, Clue, Entity, Program, Size, Value, functions};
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
        let is_runtime = move |&access: &Node<'a>| {
            place_of(access).is_some_and(|place| self.value(at.with(place)) == Value::Runtime)
        };
        let all = self.remember_nodes("accesses", at.node, || {
            at.node.descendants().filter(|&node| place_of(node).is_some()).collect()
        });
        all.iter().copied().filter(is_runtime)
    }
}

/// For `a[i]`, `*(a + i)` or `__ldg(a + i)`, the expression that says where the access goes.
fn place_of(node: Node<'_>) -> Option<Node<'_>> {
    if node.is("subscript_expression") {
        let is_whole = !node.fills("argument")
            || node.parent().is_some_and(|it| !it.is("subscript_expression"));
        return node.field("indices").filter(|_| is_whole)?.first_child();
    }
    let address = match node.only("call_expression").and_then(|it| it.field("function")) {
        // In `__ldg(&a[i])` the subscript counts.
        Some(name) if name.text() == "__ldg" => {
            functions::arguments(node).next().filter(|it| it.operator() != "&")
        }
        _ => node.only("pointer_expression").filter(|it| it.operator() == "*")?.field("argument"),
    };
    address.filter(|it| !it.is_any(["identifier", "this"]))
}

/// Whether a place is assigned to with a plain `=`, and so is not read.
pub fn is_stored(place: Node) -> bool {
    let is_plain = |parent: Node| parent.is("assignment_expression") && parent.operator() == "=";
    place.parent().is_some_and(is_plain) && place.fills("left")
}

pub fn is_device_variable(declaration: Node) -> bool {
    declaration.is("declaration")
        && [Qualifier::Device, Qualifier::Constant, Qualifier::Shared]
            .iter()
            .any(|&qualifier| declaration.has(qualifier))
}
