//! An asm statement: its PTX, and the expressions of its operands.

use super::Program;
use crate::syntax::{InlinePtx, Node};

pub struct Asm<'a> {
    pub node: Node<'a>,
    /// The outputs, then the inputs.
    pub operands: Vec<Node<'a>>,
    ptx: &'a InlinePtx,
}

impl std::ops::Deref for Asm<'_> {
    type Target = InlinePtx;

    fn deref(&self) -> &InlinePtx {
        self.ptx
    }
}

impl<'a> Program<'a> {
    /// `None` when the template is not made of string literals.
    pub fn asm(&self, node: Node<'a>) -> Option<Asm<'a>> {
        if !node.is("gnu_asm_expression") || node.has_error() {
            return None;
        }
        let all = node.item.inline_ptx();
        let ptx = &all[all.binary_search_by_key(&node.range().start, |ptx| ptx.offset).ok()?];
        let lists = [node.field("output_operands"), node.field("input_operands")];
        let operands = lists.into_iter().flatten().flat_map(Node::children).collect();
        Some(Asm { node, operands, ptx })
    }
}
