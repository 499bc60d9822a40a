//! Where a local variable is used, and with what values.

use super::{At, Program, Type};
use crate::syntax::{Decl, Node};

impl<'a> Program<'a> {
    /// Every mention of a variable below `root`, but for its declaration.
    pub fn uses_in(&self, root: Node<'a>, variable: Decl<'a>) -> impl Iterator<Item = Node<'a>> {
        let mentions = self.recall(&self.calls.mentions, (root, variable), || {
            let name = variable.name.base_name();
            let has_name = |node: &Node| {
                node.range().len() == name.len()
                    && node.is_any(["identifier", "type_identifier"])
                    && node.text() == name
            };
            self.keep(root.descendants().filter(has_name).filter(|&node| node != variable.name))
        });
        mentions.iter().copied().filter(move |&mention| {
            self.variable(At::new(mention)).is_some_and(|found| found.decl == variable)
        })
    }

    pub fn uses(&self, variable: Decl<'a>) -> impl Iterator<Item = Node<'a>> {
        self.uses_in(variable.scope, variable)
    }

    /// The uses of a variable from an offset in its item on, until it may next be changed.
    pub fn reads_from(&self, variable: Decl<'a>, offset: u32) -> Vec<Node<'a>> {
        let writes = self.writes(variable);
        let later = self.uses(variable).filter(|it| it.range().start >= offset);
        later.take_while(|it| !writes.contains(it)).collect()
    }

    /// `a.b[1].c` for `a`: the largest expression that is still a part of the variable itself.
    pub fn whole_place(&self, mention: At<'a>) -> Node<'a> {
        let wider = |&node: &Node<'a>| {
            let parent = node.parent()?;
            let is_part = match parent.kind() {
                "parenthesized_expression" => true,
                "field_expression" => node.fills("argument") && parent.operator() == ".",
                "subscript_expression" => {
                    node.fills("argument")
                        && !matches!(self.type_of(mention.with(node)), Type::Pointer(_))
                }
                _ => false,
            };
            is_part.then_some(parent)
        };
        std::iter::successors(Some(mention.node), wider).last().unwrap_or(mention.node)
    }

    /// The initializer of a variable and the right side of each `=` to it or to one of its
    /// elements.
    pub fn assigned_values(&self, variable: Decl<'a>) -> Vec<Node<'a>> {
        let assigned = |&mention: &Node<'a>| {
            let place = self.whole_place(At::new(mention));
            place
                .parent()?
                .only("assignment_expression")
                .filter(|node| node.operator() == "=" && place.fills("left"))?
                .field("right")
        };
        variable
            .initializer()
            .into_iter()
            .chain(self.writes(variable).iter().filter_map(assigned))
            .collect()
    }

    /// Whether evaluating an expression may do more than yield a value.
    pub fn has_side_effects(&self, expression: At<'a>) -> bool {
        expression.node.descendants().any(|node| match node.kind() {
            "assignment_expression"
            | "update_expression"
            | "gnu_asm_expression"
            | "new_expression"
            | "delete_expression"
            | "compound_statement" => true,
            "call_expression" => expression.with(node).field("function").is_none_or(|function| {
                let is_math = super::builtins::is_math_function(
                    function.node.base_name().trim_start_matches('_'),
                );
                self.cast_target(function).is_none()
                    && !(is_math && self.callee(expression.with(node)).is_none())
            }),
            "identifier" => self
                .variable(expression.with(node))
                .is_some_and(|entity| entity.decl.node.has_keyword("volatile")),
            _ => false,
        })
    }
}
