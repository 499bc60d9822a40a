//! Runs a function on constant arguments, as the compiler does for `constexpr` and after inlining.

use std::cell::{Cell, RefCell};

use super::calls::Callee;
use super::constness::is_written_const;
use super::library_types::LANES;
use super::{At, Entity, Program, Type, Value, functions, names};
use crate::syntax::{Decl, DeclKind, Node};

/// The variables of the functions that are being run.
#[derive(Default)]
pub(super) struct Locals<'a> {
    values: RefCell<Vec<(Decl<'a>, Value<'a>)>>,
    /// Those before this index are out of sight.
    base: Cell<usize>,
}

/// Brings the caller's variables back, even if the task is abandoned.
pub(super) struct Frame<'p, 'a>(&'p Locals<'a>, usize);

impl Drop for Frame<'_, '_> {
    fn drop(&mut self) {
        self.0.values.borrow_mut().truncate(self.0.base.replace(self.1));
    }
}

impl<'a> Locals<'a> {
    /// An answer that is cached must not depend on any variable's current value.
    pub fn new_frame(&self) -> Frame<'_, 'a> {
        Frame(self, self.base.replace(self.values.borrow().len()))
    }

    pub fn get(&self, variable: &Decl<'a>) -> Option<Value<'a>> {
        let values = self.values.borrow();
        values[self.base.get()..]
            .iter()
            .find(|(decl, _)| decl.name == variable.name)
            .map(|&(_, value)| value)
    }

    fn set(&self, variable: Decl<'a>, value: Value<'a>) {
        let mut values = self.values.borrow_mut();
        match values[self.base.get()..].iter_mut().find(|(decl, _)| decl.name == variable.name) {
            Some((_, old)) => *old = value,
            None => values.push((variable, value)),
        }
    }
}

/// How a statement ends.
#[derive(Clone, Copy, PartialEq)]
enum Flow<'a> {
    Next,
    Break,
    Continue,
    /// Also for a statement that we cannot run.
    Return(Value<'a>),
}

impl Default for Flow<'_> {
    fn default() -> Self {
        Self::Return(Value::Unknown)
    }
}

impl<'a> Program<'a> {
    /// What a function returns, or the object that a constructor makes.
    pub(super) fn run(
        &self,
        callee: Callee<'a>,
        object: Option<Value<'a>>,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let Some(instance) = callee.instance() else { return Value::Runtime };
        let arguments = self.keep(arguments.iter().copied());
        self.recall(&self.types.results, (instance, object, arguments), || {
            match self
                .bounded(|| self.run_body(callee.entity, object, arguments))
                .unwrap_or_default()
            {
                // The compiler gets further than we do.
                Value::Runtime
                    if instance.function.has_keyword("constexpr") && object.is_some() =>
                {
                    Value::Unknown
                }
                value => value,
            }
        })
    }

    fn run_body(
        &self,
        function: Entity<'a>,
        object: Option<Value<'a>>,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let node = function.decl.node;
        for (index, parameter) in functions::parameters(node).enumerate() {
            let Some(&decl) = parameter.declared().first() else { continue };
            let default = || Some(self.value(function.at(parameter.field("default_value")?)));
            let value = arguments.get(index).copied().or_else(default).unwrap_or_default();
            self.declare(
                Entity { decl, ..function },
                if super::deduction::is_pack(parameter) { Value::Unknown } else { value },
            );
        }
        let body = function.at(node.field("body")?);
        if functions::is_constructor(&function.decl) {
            return self.run_constructor(function, body);
        }
        if let Some(Value::Compound(values)) = object
            && let Some((record, env)) = self.enclosing_class(body)
        {
            for (field, &value) in self.fields(record, env).iter().zip(values) {
                self.locals.set(field.decl, value);
            }
        }
        let Flow::Return(value) = self.execute(body) else { return None };
        let is_deduced = functions::written_return_type(node).is_none();
        Some(if is_deduced { value } else { value.converted_to(self.declared_type(function)) })
    }

    fn run_constructor(&self, constructor: Entity<'a>, body: At<'a>) -> Option<Value<'a>> {
        let (record, env) = self.enclosing_class(body)?;
        let fields = self.own_fields(record, env)?;
        if !self.sets_members_plainly(constructor, &fields) {
            return None;
        }
        let list = constructor.decl.node.child("field_initializer_list");
        for field in &fields {
            let mut initializers = list.into_iter().flat_map(Node::children);
            let own = initializers.find(|node| {
                node.first_child().is_some_and(|name| name.text() == field.decl.name.text())
            });
            let initializer =
                own.and_then(|node| node.children().last()).or(field.decl.initializer());
            let value = initializer
                .map(|node| self.initial_value(body.with(node), self.declared_type(*field)));
            self.locals.set(field.decl, value.unwrap_or_default());
        }
        if let Flow::Return(value @ (Value::Unknown | Value::Runtime)) = self.execute(body) {
            return Some(value);
        }
        Some(
            self.compound(
                fields.iter().map(|field| self.locals.get(&field.decl).unwrap_or_default()),
            ),
        )
    }

    /// Whether a constructor leaves nothing to a method, a pointer or another constructor.
    fn sets_members_plainly(&self, constructor: Entity<'a>, fields: &[Entity<'a>]) -> bool {
        let function = constructor.decl.node;
        let is_method = |it: &Entity| {
            it.decl.is_member()
                && it.decl.kind == DeclKind::Function
                && !it.decl.node.has_keyword("static")
        };
        let hands_over = |node: Node<'a>| match node.kind() {
            "this" => !node.parent().is_some_and(is_assigned_plainly),
            "field_initializer" => node
                .first_child()
                .is_some_and(|it| it.base_name() == constructor.decl.name.base_name()),
            _ => {
                node.fills("function")
                    && names::is_name(node)
                    && self.lookup(constructor.at(node)).iter().any(is_method)
            }
        };
        let mut mentions = fields.iter().flat_map(|field| self.uses_in(function, field.decl));
        !function.descendants().any(hands_over)
            && mentions.all(|it| !self.may_write(it) || self.is_assigned_in(function, it))
    }

    /// Whether a write is an assignment, which running a function follows.
    fn is_assigned_in(&self, function: Node<'a>, write: Node<'a>) -> bool {
        let parent = self.whole_place(At::new(write)).parent();
        parent.is_some_and(|parent| parent.is_any(["assignment_expression", "update_expression"]))
            && functions::innermost(write) == Some(function)
            && !is_in_conditional_operand(write)
    }

    fn declare(&self, variable: Entity<'a>, value: Value<'a>) {
        let function = functions::innermost(variable.decl.name);
        let is_harmless = |&write: &Node<'a>| {
            function.is_some_and(|it| self.is_assigned_in(it, write))
                || self.changes(variable.at(write)) == Some(false)
        };
        let is_followed = is_written_const(variable.decl.node, variable.decl.declarator())
            || variable.decl.node.has_keyword("constexpr")
            || self.writes(variable.decl).iter().all(is_harmless);
        let value = if is_followed {
            value.converted_to(self.declared_type(variable))
        } else {
            Value::Runtime
        };
        self.locals.set(variable.decl, value);
    }

    /// The value of an expression while a variable, such as a loop's counter, has some value.
    pub(super) fn value_while(&self, variable: Decl<'a>, value: i128, at: At<'a>) -> Value<'a> {
        self.with_value(variable, value, || self.value(at))
    }

    /// Runs a task in which a variable starts with some value, and follows its assignments.
    pub(super) fn with_value<T>(
        &self,
        variable: Decl<'a>,
        value: i128,
        task: impl FnOnce() -> T,
    ) -> T {
        let _frame = self.locals.new_frame();
        self.locals.set(variable, Value::Known(value));
        task()
    }

    fn execute(&self, statement: At<'a>) -> Flow<'a> {
        self.bounded(|| self.step(statement)).unwrap_or_default()
    }

    fn execute_all(&self, at: At<'a>, statements: impl Iterator<Item = Node<'a>>) -> Flow<'a> {
        statements
            .map(|node| self.execute(at.with(node)))
            .find(|&flow| flow != Flow::Next)
            .unwrap_or(Flow::Next)
    }

    fn step(&self, statement: At<'a>) -> Option<Flow<'a>> {
        let node = statement.node;
        if node.is_doubtful() && !functions::innermost(node)?.is_doubtful() {
            // Code for another platform is skipped, as its `#else` counts as certain.
            return node.item.is_unlikely(&node.range()).then_some(Flow::Next);
        }
        Some(match node.kind() {
            "compound_statement"
            | "else_clause"
            | "init_statement"
            | "attributed_statement"
            | "case_statement" => {
                self.execute_all(statement, node.children().filter(|child| !child.fills("value")))
            }
            "return_statement" => Flow::Return(match node.first_child() {
                Some(list) if list.is("initializer_list") => {
                    let decl = functions::declaration(functions::innermost(node)?)?;
                    self.initial_value(
                        statement.with(list),
                        self.declared_type(Entity { decl, env: statement.env }),
                    )
                }
                Some(result) => match self.value(statement.with(result)) {
                    Value::Compound([_, ..]) if let Some(ty) = self.constructed_type(statement) => {
                        self.initial_value(statement.with(result), ty)
                    }
                    value => value,
                },
                None => Value::Compound(&[]),
            }),
            "break_statement" => Flow::Break,
            "continue_statement" => Flow::Continue,
            "declaration" => {
                for variable in self.variables_of(statement) {
                    let ty = self.declared_type(variable);
                    let initializer = variable
                        .decl
                        .initializer()
                        .map(|node| self.initial_value(statement.with(node), ty));
                    let is_memory = super::is_device_variable(node) || node.has_keyword("volatile");
                    self.declare(
                        variable,
                        initializer.filter(|_| !is_memory).unwrap_or(Value::Runtime),
                    );
                }
                Flow::Next
            }
            "expression_statement" => {
                if let Some(expression) = node.first_child().filter(|&node| assigns(node)) {
                    self.value(statement.with(expression));
                }
                Flow::Next
            }
            "if_statement" | "switch_statement" => self.branch(statement)?,
            "for_statement" | "while_statement" | "do_statement" | "for_range_loop" => {
                // Elsewhere the optimiser seldom runs a loop to its end.
                if !functions::innermost(node)?.has_keyword("constexpr") {
                    return Some(Flow::Return(Value::Runtime));
                }
                self.repeat(statement)?
            }
            "goto_statement" | "try_statement" | "throw_statement" | "labeled_statement"
            | "ERROR" => return None,
            _ => Flow::Next,
        })
    }

    fn branch(&self, statement: At<'a>) -> Option<Flow<'a>> {
        let condition = statement.field("condition")?;
        if let Some(initializer) = condition.field("initializer") {
            self.execute(initializer);
        }
        let value = match self.value(condition) {
            Value::Known(value) => value,
            Value::Runtime => return Some(Flow::Return(Value::Runtime)),
            _ => return None,
        };
        if statement.node.is("if_statement") {
            let arm = statement.field(if value != 0 { "consequence" } else { "alternative" });
            return Some(arm.map_or(Flow::Next, |arm| self.execute(arm)));
        }
        Some(match self.execute_all(statement, self.cases_from(statement, value)?.into_iter()) {
            Flow::Break => Flow::Next,
            flow => flow,
        })
    }

    fn repeat(&self, statement: At<'a>) -> Option<Flow<'a>> {
        let mut elements = None;
        if statement.node.is("for_range_loop") {
            let Value::Compound(values) = self.value(statement.field("right")?) else {
                return None;
            };
            elements = Some(values.iter());
        }
        match statement.field("initializer") {
            Some(declaration) if declaration.node.is("declaration") => {
                self.execute(declaration);
            }
            Some(expression) => {
                self.value(expression);
            }
            None => {}
        }
        let mut skips_test = statement.node.is("do_statement");
        // The limit on steps ends a loop that does not end by itself.
        loop {
            if let Some(elements) = &mut elements {
                let Some(&element) = elements.next() else { return Some(Flow::Next) };
                self.declare(*self.variables_of(statement).first()?, element);
            } else if let Some(condition) = statement.field("condition")
                && !std::mem::take(&mut skips_test)
                && self.value(condition).known()? == 0
            {
                return Some(Flow::Next);
            }
            match self.execute(statement.field("body")?) {
                Flow::Break => return Some(Flow::Next),
                flow @ Flow::Return(_) => return Some(flow),
                Flow::Next | Flow::Continue => {}
            }
            if let Some(update) = statement.field("update") {
                self.value(update);
            }
        }
    }

    /// `a = b`, `a += b` or `a++`. It has a value only in a function that is being run.
    pub(super) fn assign(&self, at: At<'a>) -> Option<Value<'a>> {
        let place = at.field("left").or(at.field("argument"))?;
        if is_assigned_plainly(place.node)
            && place.field("argument").is_some_and(|it| it.node.is("this"))
            && let [member] = self.member_named(place)[..]
            && self.locals.get(&member.decl).is_some()
        {
            let value = self.value(at.field("right")?).converted_to(self.declared_type(member));
            self.locals.set(member.decl, value);
            return Some(value);
        }
        let root = std::iter::successors(Some(place), |at| {
            at.with(at.node.unparenthesized()).field("argument")
        })
        .last()?;
        let Some(variable) =
            self.variable(root).filter(|found| self.locals.get(&found.decl).is_some())
        else {
            return Some(Value::Runtime);
        };
        let (operator, old) = (at.node.operator(), self.value(place));
        let operand = at.field("right").map_or(Value::Known(1), |right| self.value(right));
        let new = match operator {
            "=" => operand,
            _ => old.combined(&operator[..operator.len() - 1], operand),
        };
        let new = new.converted_to(self.type_of(place));
        if self.store(place, new).is_none() {
            self.locals.set(variable.decl, Value::from_operands([old, new]));
        }
        let is_postfix =
            at.node.is("update_expression") && place.node.range().start == at.node.range().start;
        Some(if is_postfix { old } else { new })
    }

    fn store(&self, place: At<'a>, value: Value<'a>) -> Option<()> {
        let place = place.with(place.node.unparenthesized());
        let Some(whole) = place.field("argument") else {
            let variable = self.variable(place)?;
            if self.locals.get(&variable.decl) != Some(Value::Runtime) {
                self.locals.set(variable.decl, value);
            }
            return Some(());
        };
        let Value::Compound(parts) = self.value(whole) else { return None };
        let mut parts = parts.to_vec();
        *parts.get_mut(self.part_index(place)?)? = value;
        self.store(whole, self.compound(parts))
    }

    /// Which element or member `a[i]` or `a.b` is.
    pub(super) fn part_index(&self, access: At<'a>) -> Option<usize> {
        if let Some(indices) = access.field("indices") {
            self.type_of(access.field("argument")?).as_array()?;
            return self.value(access.with(indices.node.first_child()?)).known()?.try_into().ok();
        }
        let (object, name) = (self.object_type(access)?, access.node.field("field")?.text());
        let Type::Record(record, env) = object else {
            return object.lanes().and(LANES.iter().position(|&lane| lane == name));
        };
        self.fields(record, env).iter().position(|field| field.decl.name.text() == name)
    }

    /// The `case` that a switch goes to for a value, and all that follow it.
    pub(super) fn cases_from(&self, switch: At<'a>, value: i128) -> Option<Vec<Node<'a>>> {
        let body = switch.node.field("body")?;
        let inner = body.descendants_outside(|node| node.is("switch_statement"));
        let cases: Vec<Node> = inner.filter(|node| node.is("case_statement")).collect();
        // A `case` inside a block is entered from the side.
        if cases.iter().any(|case| case.parent() != Some(body)) {
            return None;
        }
        let mut first = cases.iter().position(|case| case.field("value").is_none());
        for (index, case) in cases.iter().enumerate() {
            if let Some(label) = case.field("value")
                && self.value(switch.with(label)).known()? == value
            {
                first = Some(index);
                break;
            }
        }
        Some(cases[first.unwrap_or(cases.len())..].to_vec())
    }
}

fn assigns(expression: Node) -> bool {
    expression.unparenthesized().is_any([
        "assignment_expression",
        "update_expression",
        "comma_expression",
        "fold_expression",
    ])
}

/// For the left side of an `=`.
fn is_assigned_plainly(place: Node) -> bool {
    place.fills("left")
        && place.parent().is_some_and(|it| it.operator() == "=")
        && !is_in_conditional_operand(place)
}

/// Whether a `?:`, `&&` or `||` may skip a node.
fn is_in_conditional_operand(node: Node) -> bool {
    let mut around = node.ancestors().take_while(|it| it.kind().ends_with("_expression"));
    around.any(|it| it.is("conditional_expression") || matches!(it.operator(), "&&" | "||"))
}
