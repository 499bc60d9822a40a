//! The function that a finding stands in.

use crate::facts::{Program, functions};
use crate::syntax::Node;

#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub name: String,
    pub is_kernel: bool,
}

impl Owner {
    /// A lambda has no name, so it counts as part of the function around it.
    pub(super) fn of<'a>(node: Node<'a>, program: &Program<'a>) -> Option<Self> {
        let function = std::iter::once(node)
            .chain(node.ancestors())
            .find(|node| node.is("function_definition"))?;
        Some(Self {
            name: functions::name(function)?.compact_text(),
            is_kernel: program.is_kernel(function),
        })
    }
}
