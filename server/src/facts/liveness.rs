//! Which parts of a function the compiler drops as dead code. In doubt, code counts as dropped.

use std::ops::Range;
use std::rc::Rc;

use super::{At, Instance, Program, Value, functions};
use crate::syntax::{Node, budget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pruning {
    /// The front end drops only the unused arm of an `if constexpr`.
    FrontEnd,
    /// With `-G`, what follows a `return` goes too.
    Debug,
    /// The optimiser folds every constant condition.
    Optimised,
}

#[derive(Debug, Default)]
pub struct DeadCode(Vec<Range<u32>>);

impl DeadCode {
    pub fn contains(&self, node: Node) -> bool {
        budget::spend(self.0.len() / 4);
        let start = node.range().start;
        self.0.iter().any(|range| range.contains(&start))
    }

    fn add(&mut self, node: Option<Node>) {
        self.0.extend(node.map(Node::range));
    }
}

impl<'a> Program<'a> {
    pub fn dead_code(&self, instance: Instance<'a>, pruning: Pruning) -> Rc<DeadCode> {
        self.recall(&self.calls.dead_code, (instance, pruning), || {
            let mut dead = DeadCode::default();
            let branches = self.recall(&self.calls.branches, instance.function, || {
                own_nodes(instance.function).filter(|&node| may_prune(node)).collect()
            });
            for &node in branches.iter() {
                let at = instance.at(node);
                match node.kind() {
                    _ if dead.contains(node) => {}
                    "return_statement" if pruning == Pruning::FrontEnd => {}
                    "return_statement" => self.prune_after(at, pruning, &mut dead),
                    "lambda_expression" => {
                        if let Some(body) = node.field("body")
                            && self.is_unused_lambda(node)
                        {
                            dead.add(Some(body));
                        }
                    }
                    _ => self.prune_branches(at, pruning, &mut dead),
                }
            }
            Rc::new(dead)
        })
    }

    /// The nodes of an instance that are evaluated and not dropped.
    pub fn live_nodes(
        &self,
        instance: Instance<'a>,
        pruning: Pruning,
    ) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let dead = self.dead_code(instance, pruning);
        let is_candidate = |node: &Node| node.is_named() && !node.kind().ends_with("_literal");
        own_nodes(instance.function).filter(is_candidate).filter(move |&node| !dead.contains(node))
    }

    /// The value of a branch's condition, as far as this stage of the compiler uses it.
    fn condition(&self, branch: At<'a>, pruning: Pruning) -> Value {
        let is_constexpr = branch.node.child("constexpr").is_some();
        let field = if branch.node.is("binary_expression") { "left" } else { "condition" };
        match branch.field(field) {
            Some(condition) if is_constexpr => {
                self.value(condition).known().map_or(Value::Unknown, Value::Known)
            }
            Some(condition) if pruning == Pruning::Optimised => self.value(condition),
            _ => Value::Runtime,
        }
    }

    fn prune_branches(&self, at: At<'a>, pruning: Pruning, dead: &mut DeadCode) {
        let node = at.node;
        let (if_true, if_false) = match (node.kind(), node.operator()) {
            ("binary_expression", "&&" | "and") => (node.field("right"), None),
            ("binary_expression", "||" | "or") => (None, node.field("right")),
            ("for_statement", _)
                if pruning == Pruning::Optimised && self.trip_count(at) == Some(0) =>
            {
                return dead.add(node.field("body"));
            }
            _ => (node.field("consequence").or(node.field("body")), node.field("alternative")),
        };
        match self.condition(at, pruning) {
            Value::Runtime => {}
            Value::Known(value) if node.is("switch_statement") => {
                let run = self.cases_run(at, value).unwrap_or_default();
                for case in if_true.into_iter().flat_map(Node::children) {
                    if !run.contains(&case) {
                        dead.add(Some(case));
                    }
                }
            }
            Value::Known(value) => dead.add(if value != 0 { if_false } else { if_true }),
            Value::Unknown => {
                dead.add(if_true);
                dead.add(if_false);
                if pruning != Pruning::FrontEnd
                    && own_nodes(node).any(|other| {
                        other.is("return_statement")
                            && functions::innermost(other) == functions::innermost(node)
                    })
                {
                    self.prune_after(at, pruning, dead);
                }
            }
        }
    }

    /// Drops what follows a statement that returns, out through every block that is sure to run it.
    fn prune_after(&self, statement: At<'a>, pruning: Pruning, dead: &mut DeadCode) {
        let mut inner = statement.node;
        for outer in statement.node.ancestors() {
            match outer.kind() {
                "compound_statement" | "case_statement" => {
                    let label = outer.descendants().find(|descendant| {
                        descendant.range().start >= inner.range().end
                            && descendant.is("labeled_statement")
                    });
                    dead.0.push(
                        inner.range().end
                            ..label.map_or(outer.range().end, |label| label.range().start),
                    );
                    if label.is_some() || outer.is("case_statement") {
                        return;
                    }
                }
                "else_clause" => {}
                "if_statement"
                    if self.condition(statement.with(outer), pruning) != Value::Runtime => {}
                _ => return,
            }
            // A `return` in a branch of `#if` that may be off leaves the other branch standing.
            if inner.is_doubtful() && !outer.is_doubtful() {
                dead.0.pop();
                return;
            }
            inner = outer;
        }
    }

    fn is_unused_lambda(&self, lambda: Node<'a>) -> bool {
        let declaration = lambda
            .parent()
            .and_then(|parent| parent.only("init_declarator"))
            .and_then(Node::parent);
        let variable = declaration
            .into_iter()
            .flat_map(Node::declared)
            .find(|decl| decl.initializer() == Some(lambda));
        variable.is_some_and(|variable| self.uses(variable).next().is_none())
    }
}

/// The nodes below a function, less those of local classes and of operands that are never
/// evaluated.
pub(super) fn own_nodes(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.descendants_outside(|node| {
        node.is("field_declaration_list")
            || is_unevaluated(node)
            || (functions::is_callable(node) && functions::enclosing(node) == Some(node))
    })
}

#[inline]
pub fn is_unevaluated(node: Node) -> bool {
    node.is_any(["sizeof_expression", "decltype", "static_assert_declaration"])
}

fn may_prune(node: Node) -> bool {
    node.is_any([
        "if_statement",
        "conditional_expression",
        "while_statement",
        "for_statement",
        "switch_statement",
    ]) || node.is_any(["return_statement", "lambda_expression"])
        || (node.is("binary_expression") && matches!(node.operator(), "&&" | "||" | "and" | "or"))
}
