//! Which parts of a function the compiler drops as dead code, and which it may drop for all we know.

use std::ops::Range;
use std::rc::Rc;

use super::lambdas::holder_of;
use super::{At, Instance, Program, Value, functions, jumps};
use crate::syntax::{Node, Qualifier, Word, budget};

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
pub struct DeadCode<'a> {
    dead: Vec<Range<u32>>,
    /// Each with the condition that decides it, whose value we do not know.
    undecided: Vec<(Range<u32>, Node<'a>)>,
}

impl<'a> DeadCode<'a> {
    /// Whether a node is dead, or may be.
    pub fn contains(&self, node: Node) -> bool {
        self.is_dead(node) || self.deciding_condition(node).is_some()
    }

    pub fn is_dead(&self, node: Node) -> bool {
        budget::spend(self.dead.len() / 4);
        let start = node.range().start;
        self.dead.iter().any(|range| range.contains(&start))
    }

    pub fn deciding_condition(&self, node: Node) -> Option<Node<'a>> {
        budget::spend(self.undecided.len() / 4);
        let start = node.range().start;
        self.undecided
            .iter()
            .find(|(range, _)| range.contains(&start))
            .map(|&(_, condition)| condition)
    }

    pub(super) fn add(&mut self, range: Option<Range<u32>>, unless: Option<Node<'a>>) {
        match unless {
            Some(condition) => self.undecided.extend(range.map(|range| (range, condition))),
            None => self.dead.extend(range),
        }
    }
}

impl<'a> Program<'a> {
    pub fn dead_code(&self, instance: Instance<'a>, pruning: Pruning) -> Rc<DeadCode<'a>> {
        self.recall(&self.calls.dead_code, (instance, pruning), || {
            Rc::new(self.prune(instance, pruning, self.branches(instance.function, pruning)))
        })
    }

    /// Like `dead_code`, but right only about some nodes of the function, which must be in order.
    /// The conditions that cannot decide those are not worked out.
    pub(super) fn dead_code_around(
        &self,
        instance: Instance<'a>,
        pruning: Pruning,
        nodes: &'a [Node<'a>],
    ) -> Rc<DeadCode<'a>> {
        let deciding = self.recall(&self.calls.deciding_branches, (nodes, pruning), || {
            let all = self.branches(instance.function, pruning);
            Some(self.keep(deciding_branches(all, nodes)?))
        });
        match deciding {
            Some(branches) => Rc::new(self.prune(instance, pruning, branches)),
            None => self.dead_code(instance, pruning),
        }
    }

    /// The same for one node.
    pub fn dead_code_at(
        &self,
        instance: Instance<'a>,
        pruning: Pruning,
        node: Node<'a>,
    ) -> Rc<DeadCode<'a>> {
        self.dead_code_around(instance, pruning, self.keep([node]))
    }

    fn prune(
        &self,
        instance: Instance<'a>,
        pruning: Pruning,
        branches: &[Node<'a>],
    ) -> DeadCode<'a> {
        let mut dead = DeadCode::default();
        for &node in branches {
            let at = instance.at(node);
            match node.kind() {
                _ if dead.is_dead(node) => {}
                // What did not parse may be a condition.
                "ERROR" => dead.add(Some(node.range()), Some(node)),
                "lambda_expression" if self.is_unused_lambda(node) => {
                    dead.add(node.field("body").map(Node::range), None)
                }
                "lambda_expression" => {}
                "goto_statement" if pruning == Pruning::Optimised => {
                    self.prune_after(at, pruning, &mut dead)
                }
                "goto_statement" => {}
                _ if !is_exit(node) => self.prune_branches(at, pruning, &mut dead),
                _ => self.prune_after(at, pruning, &mut dead),
            }
        }
        // A lambda may be used by a later one.
        for &node in branches.iter().rev() {
            if pruning != Pruning::FrontEnd && node.is("lambda_expression") {
                self.prune_lambda(instance.at(node), pruning, &mut dead);
            }
        }
        dead
    }

    /// The nodes of a function that may make some of its code dead.
    fn branches(&self, function: Node<'a>, pruning: Pruning) -> &'a [Node<'a>] {
        let is_front_end = pruning == Pruning::FrontEnd;
        self.recall(&self.calls.branches, (function, is_front_end), || {
            let nodes = own_nodes(function).filter(|node| node.has_children() || node.is_error());
            if is_front_end {
                self.keep(nodes.filter(|&node| front_end_may_prune(node)))
            } else {
                self.keep(nodes.filter(|&node| may_prune(node) || self.never_returns(node)))
            }
        })
    }

    /// Whether a node calls a function that is declared `[[noreturn]]`.
    fn never_returns(&self, node: Node<'a>) -> bool {
        let Some(name) = node.only("call_expression").and_then(functions::called_name) else {
            return false;
        };
        let word = Word::of(&name.base_name());
        let may_be_marked = self.ask_view(|view| {
            let mut items = view.unit.items_mentioning("noreturn");
            items.any(|item| item.heads.iter().any(|head| head.name == word))
        });
        let is_marked = |function: Node| {
            let mut lists = function.children().filter(|it| it.is("attribute_declaration"));
            function.has(Qualifier::NoReturn) || lists.any(|it| it.text().contains("noreturn"))
        };
        may_be_marked
            && self.callee(At::new(node)).is_some_and(|callee| {
                let function = callee.entity.decl.node;
                (is_marked(function) || self.prototypes_of(function).into_iter().any(is_marked))
                    && !self.may_be_overridden(callee.entity)
            })
    }

    /// The nodes of an instance that are evaluated and certainly not dropped.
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
    fn condition(&self, branch: At<'a>, pruning: Pruning) -> Value<'a> {
        let Some(condition) = condition_of(branch.node) else { return Value::Runtime };
        let is_constexpr = branch.node.child("constexpr").is_some();
        if !is_constexpr && pruning != Pruning::Optimised {
            return Value::Runtime;
        }
        self.recall(&self.calls.conditions, branch, || match self.value(branch.with(condition)) {
            _ if condition.has_error() => Value::Unknown,
            Value::Function(_) => Value::Known(1),
            Value::Runtime if is_constexpr => Value::Unknown,
            Value::Compound(_) => Value::Unknown,
            Value::Runtime => self
                .in_every_trip(branch.with(condition))
                .map_or(Value::Runtime, |holds| Value::Known(holds.into())),
            value => value,
        })
    }

    fn prune_branches(&self, at: At<'a>, pruning: Pruning, dead: &mut DeadCode<'a>) {
        let node = at.node;
        let (if_true, if_false) = match (node.kind(), node.operator()) {
            ("binary_expression", "&&" | "and") => (node.field("right"), None),
            ("binary_expression", "||" | "or") => (None, node.field("right")),
            ("for_statement" | "while_statement", _)
                if pruning == Pruning::Optimised && self.never_runs(at) =>
            {
                return dead.add(node.field("body").map(Node::range), None);
            }
            ("do_statement", _) => (None, None),
            _ => (node.field("consequence").or(node.field("body")), node.field("alternative")),
        };
        let cases = |value| self.cases_from(at.with(node.only("switch_statement")?), value);
        let condition = self.condition(at, pruning);
        if pruning == Pruning::Optimised
            && (condition_of(node).is_none() || condition.known().is_some_and(|value| value != 0))
            && may_be_endless(node)
        {
            self.prune_after(at, pruning, dead);
        }
        match condition {
            Value::Runtime => {}
            Value::Known(value) if let Some(mut run) = cases(value) => {
                let leaves = |case: &Node| {
                    let last = std::iter::successors(Some(*case), |node| {
                        node.children()
                            .last()
                            .filter(|_| node.is_any(["case_statement", "compound_statement"]))
                    });
                    case.children().chain(last).any(ends_flow)
                };
                run.truncate(run.iter().position(leaves).map_or(run.len(), |last| last + 1));
                for case in if_true.into_iter().flat_map(Node::children) {
                    dead.add((!run.contains(&case)).then(|| case.range()), None);
                }
            }
            Value::Known(value) if !node.is("switch_statement") => {
                let Some(arm) = (if value != 0 { if_false } else { if_true }) else { return };
                let may_be_entered = node.child("constexpr").is_none()
                    && self.labels_in(arm).iter().any(|&it| is_entered_from_outside(it, node));
                dead.add(Some(arm.range()), condition_of(node).filter(|_| may_be_entered))
            }
            _ => {
                dead.add(if_true.map(Node::range), condition_of(node));
                dead.add(if_false.map(Node::range), condition_of(node));
            }
        }
    }

    fn labels_in(&self, statement: Node<'a>) -> &'a [Node<'a>] {
        self.remember_nodes("labels", statement, || {
            statement.descendants().filter(|&it| jumps::is_label(it)).collect()
        })
    }

    /// Drops what follows a jump, out through every block that is sure to run it.
    fn prune_after(&self, jump: At<'a>, pruning: Pruning, dead: &mut DeadCode<'a>) {
        let (mut inner, mut unless) = (jump.node, None);
        let leaves_function = !jump.node.is_any(["break_statement", "continue_statement"]);
        while let Some(mut outer) = inner.parent() {
            // A `return` in a branch of `#if` that may be off leaves the other branch standing.
            if inner.is_doubtful() && !outer.is_doubtful() {
                return;
            }
            match outer.kind() {
                "compound_statement" | "case_statement" => {
                    let labels = self.labels_in(outer);
                    let later = &labels
                        [labels.partition_point(|it| it.range().start < inner.range().end)..];
                    let label = later.iter().find(|&&node| is_entered_from_outside(node, inner));
                    let end = label.map_or(outer.range().end, |label| label.range().start);
                    dead.add(Some(inner.range().end..end), unless);
                    if label.is_some() {
                        return;
                    }
                    if outer.is("case_statement") {
                        let switch =
                            outer.parent().and_then(|body| body.parent()?.only("switch_statement"));
                        let Some(switch) = switch.filter(|_| leaves_function) else { return };
                        let may_break =
                            |node: Node| node.is("break_statement") && !dead.is_dead(node);
                        match self.condition(jump.with(switch), pruning) {
                            _ if is_reached_by_every_way(outer, switch) => {}
                            Value::Runtime => return,
                            Value::Known(_) if !dead.contains(outer) => {
                                if switch.descendants().any(may_break) {
                                    return;
                                }
                            }
                            _ => unless = condition_of(switch),
                        }
                        outer = switch;
                    }
                }
                "else_clause" | "expression_statement" => {}
                "if_statement"
                    if inner.is("else_clause")
                        && outer.field("consequence").is_some_and(always_jumps) => {}
                "if_statement" => match self.condition(jump.with(outer), pruning) {
                    Value::Runtime => return,
                    Value::Known(_) => {}
                    _ => unless = condition_of(outer),
                },
                // Macros wrap their statements in `do { } while (0)`.
                "do_statement"
                    if !outer
                        .descendants()
                        .any(|it| it.is_any(["break_statement", "continue_statement"])) => {}
                _ => return,
            }
            inner = outer;
        }
    }
}

/// Those of a function's branches that may make one of some nodes dead: the ones around them, and
/// the earlier jumps with the ones around those. `None` if all are needed.
fn deciding_branches<'a>(branches: &[Node<'a>], nodes: &[Node<'a>]) -> Option<Vec<Node<'a>>> {
    /// With more, choosing for each node costs more than it saves.
    const MAX_BRANCHES: usize = 200;
    if branches.len() > MAX_BRANCHES {
        return None;
    }
    let holds_node = |outer: Node| {
        let first = nodes.partition_point(|node| node.place() < outer.place());
        nodes.get(first).is_some_and(|&node| outer.contains(node))
    };
    let last = nodes.last()?.place();
    let may_skip_node = |&branch: &Node| {
        // What follows a loop or a lambda is never dropped for a jump inside it.
        let is_barrier = |it: &Node| {
            it.is_any(["for_statement", "for_range_loop", "while_statement", "lambda_expression"])
        };
        branch.place() < last
            && (may_be_endless(branch) || is_exit(branch) || branch.is("goto_statement"))
            && branch.ancestors().find(is_barrier).is_none_or(holds_node)
    };
    let jumps: Vec<Node> = branches.iter().copied().filter(may_skip_node).collect();
    let mut deciding = Vec::new();
    for &branch in branches {
        let holds_jump = jumps.iter().any(|&jump| branch.contains(jump));
        if !holds_jump && !holds_node(branch) {
            continue;
        }
        // These depend on whether other code is dead: a later `break`, or the uses of the lambda.
        if (holds_jump && branch.is("switch_statement"))
            || (branch.is("lambda_expression") && holder_of(branch).is_some())
        {
            return None;
        }
        deciding.push(branch);
    }
    Some(deciding)
}

/// Whether a node is a loop that only `return` leaves if its condition is constant. One that tests
/// what it steps, as in `for (...; i < n; ++i)`, has no such condition.
fn may_be_endless(node: Node) -> bool {
    let counter = node.field("update").and_then(Node::first_child);
    let tested = condition_of(node).filter(|it| it.is("binary_expression"));
    let is_counted = counter.zip(tested).is_some_and(|(counter, test)| {
        matches!(test.operator(), "<" | ">" | "!=")
            && test.children().any(|it| it.text() == counter.text())
    });
    jumps::is_loop(node) && !is_counted && !node.has_error() && !has_own_break(node)
}

/// Whether nothing gets past a switch but through the end of this `case`.
fn is_reached_by_every_way(case: Node, switch: Node) -> bool {
    let cases = || switch.field("body").into_iter().flat_map(Node::children);
    let is_default =
        |it: Node| it.is("case_statement") && it.field("value").is_none() && !it.is_doubtful();
    cases().last() == Some(case) && cases().any(is_default) && !has_own_break(switch)
}

fn has_own_break(statement: Node) -> bool {
    let takes_break = |node: Node| jumps::is_loop(node) || node.is("switch_statement");
    statement.descendants_outside(takes_break).any(|inner| inner.is("break_statement"))
}

/// Whether a statement after `jump` has a label, or is a `case` of a switch around the jump.
fn is_entered_from_outside(statement: Node, jump: Node) -> bool {
    let switch = || statement.ancestors().find(|node| node.is("switch_statement"));
    statement.is("labeled_statement")
        || (statement.is("case_statement") && switch().is_some_and(|it| it.contains(jump)))
}

/// Whether a statement ends in a jump.
fn always_jumps(statement: Node) -> bool {
    let last = std::iter::successors(Some(statement), |node| {
        node.only("compound_statement")?.children().last()
    });
    last.last().is_some_and(|last| jumps::is_jump(last) && !last.is_doubtful())
}

fn condition_of(branch: Node<'_>) -> Option<Node<'_>> {
    branch.field(if branch.is("binary_expression") { "left" } else { "condition" })
}

/// The nodes below a function, less those of local classes, of lambdas that have instances of their
/// own, of default arguments, and of operands that are never evaluated.
pub(super) fn own_nodes(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    // The captures of a lambda are initialised by the function around it.
    let is_of_other_instance = move |part: Node| {
        let lambda = part.parent().and_then(|it| it.only("lambda_expression"));
        match lambda.filter(|&it| functions::is_own_instance(it)) {
            Some(lambda) if lambda == function => part.fills("captures"),
            Some(_) => !part.fills("captures"),
            None => false,
        }
    };
    function.descendants_outside(move |node| {
        node.is_any([
            "field_declaration_list",
            "optional_parameter_declaration",
            "function_definition",
        ]) || is_unevaluated(node)
            || (node.is_any([
                "compound_statement",
                "abstract_function_declarator",
                "template_parameter_list",
                "lambda_capture_specifier",
            ]) && is_of_other_instance(node))
    })
}

#[inline]
pub fn is_unevaluated(node: Node) -> bool {
    node.is_any([
        "sizeof_expression",
        "decltype",
        "static_assert_declaration",
        "noexcept",
        "requires_clause",
        "requires_expression",
    ])
}

/// A jump, or a call that does not return. A `goto` may only lead to a later `case`.
fn ends_flow(node: Node) -> bool {
    let is_fatal = |call: Node| {
        call.field("function")
            .is_some_and(|name| matches!(name.text(), "__builtin_unreachable" | "__builtin_trap"))
    };
    (jumps::is_jump(node) && !node.is("goto_statement"))
        || (node.is("call_expression") && is_fatal(node))
}

/// For one of a function's `branches`, which has a call only if that does not return.
fn is_exit(branch: Node) -> bool {
    branch.is("call_expression") || ends_flow(branch)
}

fn front_end_may_prune(node: Node) -> bool {
    node.is_any(["lambda_expression", "ERROR"])
        || (node.is("if_statement") && node.child("constexpr").is_some())
}

fn may_prune(node: Node) -> bool {
    node.is_any(["if_statement", "conditional_expression", "while_statement", "for_statement"])
        || node.is_any(["switch_statement", "lambda_expression", "goto_statement", "ERROR"])
        || ends_flow(node)
        || (node.is("do_statement") && is_written_true(node))
        || (node.is("binary_expression") && matches!(node.operator(), "&&" | "||" | "and" | "or"))
}

/// Macros write `while (0)` far more often, and that drops nothing.
fn is_written_true(statement: Node) -> bool {
    condition_of(statement).is_some_and(|it| matches!(it.unparenthesized().text(), "true" | "1"))
}
