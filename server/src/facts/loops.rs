//! How often a loop runs, and how many copies of its body the compiler makes.

use super::{At, Entity, Env, Program, Type, Value, functions, jumps};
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

/// The first clause of a `for`, or else the declaration of one local variable just before a loop.
fn initializer_of(statement: Node<'_>) -> Option<Node<'_>> {
    if let Some(own) = statement.field("initializer") {
        return Some(own);
    }
    let block = statement.parent()?.only("compound_statement")?;
    let previous =
        block.children().take_while(|&it| it != statement).last()?.only("declaration")?;
    let may_change = previous.has_keyword("static")
        || previous.has_keyword("volatile")
        || previous.fields("declarator").count() > 1;
    (!may_change && !previous.is_doubtful()).then_some(previous)
}

fn compares_order(condition: Node) -> bool {
    let mut operations = condition.descendants().filter(|it| it.is("binary_expression"));
    operations.next().is_some_and(|it| matches!(it.operator(), "<" | "<=" | ">" | ">="))
        && operations.next().is_none()
}

impl<'a> Program<'a> {
    /// For a `for` whose header has only constants.
    pub fn trip_count(&self, statement: At<'a>) -> Option<i128> {
        self.recall(&self.calls.trips, statement, || self.count_trips(statement))
    }

    fn count_trips(&self, statement: At<'a>) -> Option<i128> {
        let usual = || {
            let (counter, step) = self.counter(statement)?;
            Some((counter, step, self.bound_of(statement, counter)?))
        };
        let Some((counter, step, (operator, bound))) = usual() else {
            return self.run_header(statement);
        };
        // Code that we do not see is not taken to step a counter that it is passed.
        if self.changes_in_body(statement, counter).contains(&Some(true)) {
            return None;
        }
        let distance =
            self.value(bound).known()?.checked_sub(self.start_of(statement, counter)?)?;
        let distance = distance.checked_mul(step.signum())?;
        let stride = step.checked_abs().filter(|&stride| stride > 0)?;
        let reach = match (operator, step > 0) {
            ("<", true) | (">", false) | ("!=", _) => distance,
            ("<=", true) | (">=", false) => distance.checked_add(1)?,
            _ => return None,
        };
        Some(reach.max(0).checked_add(stride - 1)? / stride)
    }

    /// For each use of a counter that may change it in the body of its loop: whether it does.
    fn changes_in_body(&self, statement: At<'a>, counter: Decl<'a>) -> Vec<Option<bool>> {
        let is_in_body = |write| statement.node.field("body").is_some_and(|it| it.contains(write));
        let writes = self.writes(counter);
        let inside = writes.iter().copied().filter(|&write| is_in_body(write));
        inside.map(|write| self.changes(statement.with(write))).collect()
    }

    /// Whether only the header of a loop changes its counter, for certain.
    fn is_only_stepped(&self, statement: At<'a>, counter: Decl<'a>) -> bool {
        self.changes_in_body(statement, counter).iter().all(|&it| it == Some(false))
    }

    /// Counts the trips of a `for` that is not like `for (i = a; i < b; i += c)`, by running its header.
    fn run_header(&self, statement: At<'a>) -> Option<i128> {
        const MAX_TRIPS: i128 = 1 << 13;
        let condition =
            statement.field("condition").filter(|_| statement.node.is("for_statement"))?;
        let is_stepped = |variable: &Decl<'a>| {
            self.writes(*variable).iter().any(|&write| statement.node.contains(write))
        };
        let names = condition.node.descendants().filter(|it| it.is("identifier"));
        let mut variables =
            names.filter_map(|name| Some(self.variable(statement.with(name))?.decl));
        let counter = variables.find(is_stepped)?;
        let start = self.start_of(statement, counter)?;
        let leaves = |node: Node| jumps::is_jump(node) && !node.is("continue_statement");
        if !self.is_only_stepped(statement, counter) || statement.node.descendants().any(leaves) {
            return None;
        }
        self.with_value(counter, start, || {
            for trips in 0..=MAX_TRIPS {
                if self.value(condition).known()? == 0 {
                    return Some(trips);
                }
                if let Some(update) = statement.field("update") {
                    self.value(update);
                }
            }
            None
        })
    }

    /// What the condition of a `for` compares a counter with, and how, with the counter first.
    fn bound_of(&self, statement: At<'a>, counter: Decl<'a>) -> Option<(&'a str, At<'a>)> {
        let condition = statement.field("condition")?;
        let (left, right) = (condition.field("left")?, condition.field("right")?);
        let is_counter = |at| self.variable(at).is_some_and(|found| found.decl == counter);
        if is_counter(left) {
            return Some((condition.node.operator(), right));
        }
        let mirrored = match condition.node.operator() {
            "<" => ">",
            ">" => "<",
            "<=" => ">=",
            ">=" => "<=",
            other => other,
        };
        is_counter(right).then_some((mirrored, left))
    }

    /// The value that a variable is given just before the first trip of a loop.
    fn start_of(&self, statement: At<'a>, variable: Decl<'a>) -> Option<i128> {
        let initializer = statement.with(initializer_of(statement.node)?);
        let start = if initializer.node == variable.node {
            statement.with(variable.initializer()?)
        } else if initializer.node.operator() == "="
            && self.variable(initializer.field("left")?)?.decl == variable
        {
            initializer.field("right")?
        } else {
            return None;
        };
        let value = self.value(start).known()?;
        match self.declared_type(Entity { decl: variable, env: statement.env }) {
            Type::Record(..) => None,
            number @ Type::Scalar(scalar) if scalar.is_integer() => {
                Value::Known(value).converted_to(number).known()
            }
            _ => Some(value),
        }
    }

    /// Whether the condition of a loop fails at once.
    pub(super) fn never_runs(&self, statement: At<'a>) -> bool {
        self.recall(&self.calls.never_runs, statement, || self.fails_first_test(statement))
    }

    fn fails_first_test(&self, statement: At<'a>) -> bool {
        let first_test = || {
            let initializer = statement.with(initializer_of(statement.node)?);
            let variable = match initializer.field("left") {
                Some(name) => self.variable(name)?.decl,
                None => *initializer.node.declared().first()?,
            };
            let (start, condition) =
                (self.start_of(statement, variable)?, statement.field("condition")?);
            if self.writes(variable).iter().any(|&write| condition.node.contains(write)) {
                return None;
            }
            self.value_while(variable, start, condition).known()
        };
        // A jump into the body skips the test.
        let enters = |goto: Node| {
            !statement.node.contains(goto)
                && jumps::target(goto).is_some_and(|label| statement.node.contains(label))
        };
        first_test() == Some(0)
            && !jumps::in_same_function(statement.node, "goto_statement").any(enters)
    }

    /// The values that the counter of a loop takes, unless there are more than `most`.
    fn counter_values(
        &self,
        statement: At<'a>,
        most: i128,
    ) -> Option<(Decl<'a>, impl Iterator<Item = i128> + use<>)> {
        let trips = self.trip_count(statement).filter(|&trips| trips <= most)?;
        let (counter, step) = self.counter(statement)?;
        let start = self.start_of(statement, counter)?;
        Some((counter, (0..trips).map(move |trip| start + trip * step)))
    }

    /// The same for a counter that is doubled or halved, as in a reduction.
    fn scaled_values(&self, statement: At<'a>, most: i128) -> Option<(Decl<'a>, Vec<i128>)> {
        let (update, condition) = (statement.field("update")?, statement.field("condition")?);
        let operator = update
            .node
            .operator()
            .strip_suffix('=')
            .filter(|it| matches!(*it, "*" | "/" | "<<" | ">>"))?;
        let counter = self.variable(update.field("left")?)?;
        if !self.is_only_stepped(statement, counter.decl)
            || self.writes(counter.decl).iter().any(|&write| condition.node.contains(write))
        {
            return None;
        }
        let factor = self.value(update.field("right")?);
        let (mut value, mut values) = (self.start_of(statement, counter.decl)?, Vec::new());
        while self.value_while(counter.decl, value, condition).known()? != 0 {
            if values.len() as i128 == most {
                return None;
            }
            values.push(value);
            value = Value::Known(value)
                .combined(operator, factor)
                .converted_to(self.declared_type(counter))
                .known()?;
        }
        Some((counter.decl, values))
    }

    /// `Runtime` if an expression in a loop is not known even for a given trip.
    pub fn value_in_any_trip(&self, statement: At<'a>, expression: Node<'a>) -> Value<'a> {
        match self.counter(statement) {
            Some((counter, _)) => self.value_while(counter, 1, statement.with(expression)),
            None => Value::Unknown,
        }
    }

    /// The truth of a condition on the counter of a short loop, if it is the same in every trip.
    pub(super) fn in_every_trip(&self, condition: At<'a>) -> Option<bool> {
        const MAX_TRIPS: i128 = 16;
        let is_counted_by = |statement: &Node| {
            let update = statement.only("for_statement").and_then(|it| it.field("update"));
            let counter = update.and_then(Node::first_child);
            counter
                .is_some_and(|name| condition.node.descendants().any(|it| it.text() == name.text()))
                && statement.field("body").is_some_and(|body| body.contains(condition.node))
        };
        let statement = condition.node.ancestors().find(is_counted_by)?;
        let statement = condition.with(statement);
        let (counter, values): (_, Vec<i128>) = match self.counter_values(statement, MAX_TRIPS) {
            Some((counter, _)) if !self.is_only_stepped(statement, counter) => return None,
            Some((counter, values)) => (counter, values.collect()),
            // Such a loop may stay a loop, and then only the range of its counter is known.
            None if compares_order(condition.node) => self.scaled_values(statement, MAX_TRIPS)?,
            None => return None,
        };
        // The trip in which a jump leaves the loop runs only what stands before that jump.
        let mut exits = self.foreseen_exits(statement);
        let may_skip_exit = |node: Node| node.is_any(["continue_statement", "goto_statement"]);
        if statement.node.descendants().any(may_skip_exit) {
            exits.clear();
        }
        let follows_exits = exits.iter().all(|it| it.range().end <= condition.node.range().start);
        let whole_trips =
            if exits.is_empty() { None } else { self.trips_before(statement, &exits) };
        let trips = whole_trips.map_or(MAX_TRIPS, |trips| trips + i128::from(!follows_exits));
        let mut values = values.into_iter().take(trips as usize);
        let holds = |value| Some(self.value_while(counter, value, condition).known()? != 0);
        let first = holds(values.next()?)?;
        values.all(|value| holds(value) == Some(first)).then_some(first)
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
            "=" => {
                let sum = update.field("right")?;
                let (left, right) = (sum.field("left")?, sum.field("right")?);
                let is_counter = |at| self.variable(at).is_some_and(|it| it.decl == counter.decl);
                match sum.node.operator() {
                    "+" if is_counter(left) => self.value(right).known()?,
                    "+" if is_counter(right) => self.value(left).known()?,
                    "-" if is_counter(left) => self.value(right).known()?.checked_neg()?,
                    _ => return None,
                }
            }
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

    /// The jumps that leave a loop at a trip that the compiler can work out.
    fn foreseen_exits(&self, statement: At<'a>) -> Vec<Node<'a>> {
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
        let exits = self.remember_nodes("exits", statement.node, || {
            body.into_iter().flat_map(Node::descendants).filter(leaves).collect()
        });
        exits
            .iter()
            .copied()
            .filter(|jump| {
                let guards = jump
                    .ancestors()
                    .take_while(|&node| node != statement.node)
                    .filter_map(|node| node.field("condition"));
                guards
                    .flat_map(Node::descendants)
                    .filter(|node| node.is("identifier"))
                    .all(is_foreseen)
            })
            .collect()
    }

    /// How many trips a loop completes before one of these jumps leaves it.
    fn trips_before(&self, statement: At<'a>, exits: &[Node<'a>]) -> Option<i128> {
        const MAX_TRIPS: i128 = 1 << 16;
        let (counter, values) = self.counter_values(statement, MAX_TRIPS)?;
        let is_uninstantiated =
            statement.env == Env::EMPTY && functions::is_templated(statement.node);
        let is_taken = |jump: Node<'a>, value| {
            for outer in jump.ancestors().take_while(|&node| node != statement.node) {
                if outer.is("if_statement") {
                    let condition = statement.with(outer.field("condition")?);
                    let holds = match self.value_while(counter, value, condition) {
                        Value::Known(value) => value != 0,
                        // A question about a template itself is about any of its instances.
                        Value::Unknown if is_uninstantiated => return Some(false),
                        _ => return None,
                    };
                    if holds != outer.field("consequence")?.contains(jump) {
                        return Some(false);
                    }
                } else if !outer.is_any(["compound_statement", "else_clause"]) {
                    return None;
                }
            }
            Some(true)
        };
        let mut trips = 0;
        for value in values {
            for &jump in exits {
                if is_taken(jump, value)? {
                    return Some(trips);
                }
            }
            trips += 1;
        }
        Some(trips)
    }

    /// In how many trips of a short loop the `if`s on its counter leave a node out.
    pub fn trips_without(&self, statement: At<'a>, node: Node<'a>) -> usize {
        const MAX_TRIPS: i128 = 256;
        let Some((counter, values)) = self.counter_values(statement, MAX_TRIPS) else { return 0 };
        let rules_out = |branch: Node<'a>, value| {
            let condition = branch.only("if_statement")?.field("condition")?;
            let holds = self.value_while(counter, value, statement.with(condition)).known()? != 0;
            Some(jumps::skips(branch, node, holds))
        };
        let around = || node.ancestors().take_while(|&outer| outer != statement.node);
        values.filter(|&value| around().any(|outer| rules_out(outer, value) == Some(true))).count()
    }

    /// How many copies of the body a `#pragma unroll` asks for.
    pub fn requested_copies(&self, statement: At<'a>) -> Option<i128> {
        let is_open_ended =
            || statement.field("condition").is_some_and(|at| self.value(at) == Value::Runtime);
        let unroll = self.unroll(statement);
        if matches!(unroll, Unroll::Unasked | Unroll::Unknown) {
            return None;
        }
        let trips = match &self.foreseen_exits(statement)[..] {
            [] => self.trip_count(statement),
            exits => Some(self.trips_before(statement, exits)?),
        };
        match (unroll, trips) {
            (Unroll::Fully, trips) => trips,
            (Unroll::By(factor), Some(trips)) => Some(factor.min(trips)),
            (Unroll::By(factor), None) if is_open_ended() => Some(factor),
            _ => None,
        }
    }
}
