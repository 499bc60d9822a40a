//! Where `goto`, `break`, `continue` and `return` lead.

use super::functions;
use crate::syntax::Node;

/// The nodes of a kind in the function or lambda around `node`: labels do not cross into lambdas.
pub fn in_same_function<'a>(node: Node<'a>, kind: &'static str) -> impl Iterator<Item = Node<'a>> {
    let nodes = functions::innermost(node)
        .into_iter()
        .flat_map(|node| node.descendants_outside(functions::is_callable));
    nodes.filter(move |node| node.is(kind))
}

pub fn label_name(statement: Node<'_>) -> Option<&str> {
    statement.field("label").map(Node::text)
}

/// The labelled statement that a `goto` jumps to.
pub fn target(goto: Node<'_>) -> Option<Node<'_>> {
    in_same_function(goto, "labeled_statement").find(|&node| label_name(node) == label_name(goto))
}

pub fn is_loop(node: Node) -> bool {
    node.is_any(["for_statement", "for_range_loop", "while_statement", "do_statement"])
}

/// The nodes that a jump leaves, innermost first.
pub fn left_by(jump: Node<'_>) -> Vec<Node<'_>> {
    let label = jump.only("goto_statement").and_then(target);
    let holds_target = |node: Node| match jump.kind() {
        "break_statement" => is_loop(node) || node.is("switch_statement"),
        "continue_statement" => is_loop(node),
        "goto_statement" => label.is_none_or(|label| node.contains(label)),
        _ => false,
    };
    jump.ancestors()
        .take_while(|&node| !functions::is_callable(node) && !holds_target(node))
        .collect()
}

pub fn is_jump(node: Node) -> bool {
    node.is_any(["return_statement", "break_statement", "continue_statement", "goto_statement"])
}

/// Whether a `goto` or a `switch` may jump to a node.
pub fn is_label(node: Node) -> bool {
    node.is_any(["labeled_statement", "case_statement"])
}

/// Whether an `if` skips a node of its arms, given the truth of its condition.
pub fn skips(branch: Node, node: Node, holds: bool) -> bool {
    let skipped = branch.field(if holds { "alternative" } else { "consequence" });
    skipped.is_some_and(|arm| arm.contains(node))
}
