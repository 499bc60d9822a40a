//! How often a loop runs, and how many copies of its body the compiler makes.

use super::{At, Program, Value, jumps};
use crate::syntax::{Decl, Mark, MarkKind, Node};

pub enum Unroll {
    /// No pragma: the optimiser decides.
    Unasked,
    Fully,
    By(i128),
    Unknown,
}

pub fn unroll_pragma(statement: Node<'_>) -> Option<&Mark> {
    statement.marks_before().iter().find(|mark| matches!(mark.kind, MarkKind::Unroll(_)))
}

impl<'a> Program<'a> {
    /// For `for (i = a; i < b; i += c)` and its like, with constants.
    pub fn trip_count(&self, statement: At<'a>) -> Option<i128> {
        let (counter, step) = self.counter(statement)?;
        let condition = statement.field("condition")?;
        let start = match statement.field("initializer")? {
            assignment if assignment.node.is("assignment_expression") => {
                assignment.field("right")?
            }
            _ => statement.with(counter.initializer()?),
        };
        let body = statement.node.field("body")?;
        if self.variable(condition.field("left")?)?.decl != counter
            || self.writes(counter).iter().any(|&write| body.contains(write))
        {
            return None;
        }
        let distance = self
            .value(condition.field("right")?)
            .known()?
            .checked_sub(self.value(start).known()?)?;
        let distance = distance.checked_mul(step.signum())?;
        let stride = step.checked_abs().filter(|&stride| stride > 0)?;
        let reach = match (condition.node.operator(), step > 0) {
            ("<", true) | (">", false) | ("!=", _) => distance,
            ("<=", true) | (">=", false) => distance.checked_add(1)?,
            _ => return None,
        };
        Some(reach.max(0).checked_add(stride - 1)? / stride)
    }

    /// The variable that a `for` steps, and its constant step.
    pub fn counter(&self, statement: At<'a>) -> Option<(Decl<'a>, i128)> {
        let mut update = statement.field("update")?;
        if !statement.node.is("for_statement") {
            return None;
        }
        if let Some(first) = update.field("left")
            && update.node.is("comma_expression")
        {
            update = first;
        }
        let counter = self.variable(update.field("argument").or(update.field("left"))?)?;
        let amount = || self.value(update.field("right")?).known();
        let step = match update.node.operator() {
            "++" => 1,
            "--" => -1,
            "+=" => amount()?,
            "-=" => amount()?.checked_neg()?,
            _ => return None,
        };
        Some((counter.decl, step))
    }

    pub fn unroll(&self, statement: At<'a>) -> Unroll {
        match unroll_pragma(statement.node).map(|mark| (&mark.kind, mark.doubtful)) {
            Some((_, true)) if !statement.node.is_doubtful() => Unroll::Unknown,
            Some((MarkKind::Unroll(count), _)) if count.is_empty() => Unroll::Fully,
            Some((MarkKind::Unroll(count), _)) => count
                .value(&|name| self.value_of_name(name, statement))
                .map_or(Unroll::Unknown, Unroll::By),
            _ => Unroll::Unasked,
        }
    }

    /// Whether a jump leaves a loop at a trip that the compiler can work out.
    fn may_end_early(&self, statement: At<'a>) -> bool {
        let (counter, body) = (self.counter(statement), statement.node.field("body"));
        let is_foreseen = |name: Node<'a>| {
            let name = statement.with(name);
            self.variable(name).map(|found| found.decl) == counter.map(|(counter, _)| counter)
                || self.value(name) != Value::Runtime
        };
        let leaves = |jump: &Node| {
            jumps::is_jump(*jump)
                && body.is_some_and(|body| jumps::left_by(*jump).contains(&body))
                && !jump.is("continue_statement")
        };
        body.into_iter().flat_map(Node::descendants).filter(leaves).any(|jump| {
            let guards = jump
                .ancestors()
                .take_while(|&node| node != statement.node)
                .filter_map(|node| node.field("condition"));
            guards.flat_map(Node::descendants).filter(|node| node.is("identifier")).all(is_foreseen)
        })
    }

    /// How many copies of the body a `#pragma unroll` asks for.
    pub fn requested_copies(&self, statement: At<'a>) -> Option<i128> {
        let is_open_ended =
            || statement.field("condition").is_some_and(|at| self.value(at) == Value::Runtime);
        match (self.unroll(statement), self.trip_count(statement)) {
            _ if self.may_end_early(statement) => None,
            (Unroll::Fully, trips) => trips,
            (Unroll::By(factor), Some(trips)) => Some(factor.min(trips)),
            (Unroll::By(factor), None) if is_open_ended() => Some(factor),
            _ => None,
        }
    }
}
