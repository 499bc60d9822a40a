//! The values of integer expressions: through constants, enums, templates, `sizeof` and simple
//! functions.

use super::deduction::same;
use super::env::Binding;
use super::{Arg, At, Entity, Program, Type, builtins, functions, names};
use crate::syntax::{DeclKind, Node, Qualifier, arithmetic, integer_value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Value {
    Known(i128),
    /// The compiler cannot know it either.
    Runtime,
    /// The compiler may know it; we do not.
    #[default]
    Unknown,
}

impl Value {
    pub fn known(self) -> Option<i128> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    fn of(value: Option<impl Into<i128>>) -> Self {
        value.map_or(Self::Unknown, |value| Self::Known(value.into()))
    }

    fn map(self, change: impl FnOnce(i128) -> Option<i128>) -> Self {
        self.known().map_or(self, |value| Self::of(change(value)))
    }

    fn converted_to(self, target: Type) -> Self {
        match target.without_reference() {
            Type::Scalar(scalar) => self.map(|value| scalar.convert(value)),
            _ => self,
        }
    }

    /// The result of an operation that we do not model. It is a run-time value if any operand is,
    /// and otherwise unknown.
    fn from_operands(operands: impl IntoIterator<Item = Self>) -> Self {
        if operands.into_iter().any(|operand| operand == Self::Runtime) {
            Self::Runtime
        } else {
            Self::Unknown
        }
    }
}

impl<'a> Program<'a> {
    pub fn value(&self, at: At<'a>) -> Value {
        match self.bounded(|| self.evaluate(at)).unwrap_or_default() {
            Value::Known(_) if at.node.is_doubtful() && at.node.first_child().is_none() => {
                Value::Unknown
            }
            value => value,
        }
    }

    /// The value of a name in a pragma or an attribute that stands just before `from`.
    pub(super) fn value_of_name(&self, name: &str, from: At<'a>) -> Option<i128> {
        self.entity_value(*self.unqualified(name, from).first()?).known()
    }

    fn evaluate(&self, at: At<'a>) -> Option<Value> {
        let node = at.node;
        let part = |field| at.field(field).map(|at| self.value(at));
        Some(match node.kind() {
            "number_literal" => {
                let (sign, digits) =
                    node.text().strip_prefix('-').map_or((1, node.text()), |digits| (-1, digits));
                Value::of(integer_value(digits.trim_start_matches('+')).map(|value| sign * value))
            }
            "true" | "false" | "null" => Value::Known(node.is("true").into()),
            "parenthesized_expression" | "argument_list" | "initializer_list" => {
                match node.children().collect::<Vec<_>>()[..] {
                    [] => Value::Known(0),
                    [only] => self.value(at.with(only)),
                    _ => Value::from_operands(
                        node.children().map(|child| self.value(at.with(child))),
                    ),
                }
            }
            "condition_clause" => part("value")?,
            "declaration" => {
                self.entity_value(Entity { decl: *node.declared().first()?, env: at.env })
            }
            "type_descriptor" if node.field("declarator").is_none() => part("type")?,
            // `f()` in template arguments reads as a function type.
            "type_descriptor" if node.field("declarator")?.text() == "()" => {
                self.call_value(at, node.field("type")?)?
            }
            "unary_expression" => part("argument")?.map(|value| match node.operator() {
                "-" => value.checked_neg(),
                "~" => Some(!value),
                "+" => Some(value),
                _ => Some((value == 0).into()),
            }),
            "binary_expression" => self.binary_value(at)?,
            "conditional_expression" => match part("condition")? {
                Value::Known(condition) => {
                    part(if condition != 0 { "consequence" } else { "alternative" })?
                }
                other => other,
            },
            "cast_expression" | "compound_literal_expression" => {
                part("value")?.converted_to(self.type_named(at.field("type")?))
            }
            "sizeof_expression" if node.child("...").is_some() => {
                match at.env.get(node.field("value")?.text())? {
                    Arg::Pack(arguments) if Arg::Pack(arguments).is_known() => {
                        Value::Known(arguments.len() as i128)
                    }
                    _ => Value::Unknown,
                }
            }
            "sizeof_expression" | "alignof_expression" => {
                let layout =
                    self.layout(self.operand_type(at.field("type").or(at.field("value"))?))?;
                Value::Known(
                    if node.is("sizeof_expression") { layout.size } else { layout.align }.into(),
                )
            }
            "call_expression" => self.call_value(at, node.field("function")?)?,
            "field_expression" => match self.member_named(at).first() {
                Some(&member) if member.decl.node.has_keyword("static") => {
                    self.entity_value(member)
                }
                _ if node.operator() == "->" => Value::Runtime,
                _ => Value::from_operands(part("argument")),
            },
            "subscript_expression" => {
                Value::from_operands(node.children().flat_map(|child| match child.role() {
                    "indices" => child.first_child().map(|index| self.value(at.with(index))),
                    _ => Some(self.value(at.with(child))),
                }))
            }
            "pointer_expression"
            | "assignment_expression"
            | "update_expression"
            | "this"
            | "gnu_asm_expression" => Value::Runtime,
            _ if names::is_name(node) => self.name_value(at)?,
            _ => Value::Unknown,
        })
    }

    /// `sizeof(T)` reads as the size of a parenthesised variable.
    pub(super) fn operand_type(&self, operand: At<'a>) -> Type<'a> {
        let operand = operand.with(operand.node.unparenthesized());
        let is_type = operand.node.is("type_descriptor") || names::is_name(operand.node);
        let name = match operand.field("type") {
            Some(name) if operand.node.field("declarator").is_none() => name,
            _ => operand,
        };
        match self.variable(name) {
            Some(variable) => self.declared_type(variable),
            None if is_type => self.type_named(operand),
            None => self.type_of(operand),
        }
        .without_reference()
    }

    fn binary_value(&self, at: At<'a>) -> Option<Value> {
        let operator = at.node.operator();
        let left = self.value(at.field("left")?);
        let right = || at.field("right").map(|at| self.value(at));
        let deciding = match operator {
            "&&" | "and" => false,
            "||" | "or" => true,
            _ if left == Value::Runtime => return Some(left),
            _ => {
                return Some(match (left, right()?) {
                    (Value::Known(a), Value::Known(b)) => Value::of(arithmetic(operator, a, b)),
                    (_, right) => Value::from_operands([right]),
                });
            }
        };
        let decides = |value: Value| value.known().is_some_and(|value| (value != 0) == deciding);
        let right = if decides(left) { left } else { right()? };
        Some(match (left, right) {
            _ if decides(right) => Value::Known(deciding.into()),
            (Value::Unknown, _) | (_, Value::Unknown) => Value::Unknown,
            (Value::Known(_), Value::Known(_)) => Value::Known((!deciding).into()),
            _ => Value::Runtime,
        })
    }

    fn name_value(&self, at: At<'a>) -> Option<Value> {
        if builtins::is_thread_variable(at.node.text()) {
            return Some(Value::Runtime);
        }
        let found = self.lookup(at);
        match found.first() {
            Some(&entity)
                if entity.decl.kind == DeclKind::Variable && entity.decl.template().is_some() =>
            {
                Some(self.entity_value(self.instantiate(&found, entity, at)?))
            }
            Some(&entity) => Some(self.entity_value(self.variable(at).unwrap_or(entity))),
            None => self.trait_value(at),
        }
    }

    fn trait_value(&self, at: At<'a>) -> Option<Value> {
        let name =
            if at.node.base_name() == "value" { *at.node.qualifiers().last()? } else { at.node };
        let arguments = self.arguments(at.with(name.template_arguments()?));
        Some(Value::of(match (name.base_name().trim_end_matches("_v"), &arguments[..]) {
            ("is_same", &[a, b]) => same(a, b),
            ("is_integral", [Arg::Type(Type::Scalar(scalar))]) => Some(scalar.is_integer()),
            ("is_floating_point", [Arg::Type(Type::Scalar(scalar))]) => {
                Some(matches!(scalar.name, "float" | "double"))
            }
            _ => None,
        }))
    }

    pub(super) fn entity_value(&self, entity: Entity<'a>) -> Value {
        let decl = entity.decl;
        match (decl.kind, entity.env.get(decl.name.text())) {
            (DeclKind::TemplateParameter, Some(Arg::Value(value))) => Value::Known(value),
            (DeclKind::Parameter, Some(Arg::Inlined(value))) if self.writes(decl).is_empty() => {
                Value::of(value)
            }
            // A parameter of unknown type may be a tag that converts to a constant.
            (DeclKind::Parameter, _)
                if decl
                    .node
                    .field("type")
                    .is_some_and(|node| node.is("placeholder_type_specifier")) =>
            {
                Value::Unknown
            }
            (DeclKind::Parameter, _) => Value::Runtime,
            (DeclKind::Enumerator, _) => {
                self.recall(&self.types.values, entity, || self.enumerator_value(entity))
            }
            (DeclKind::Variable, _) => {
                self.recall(&self.types.values, entity, || self.variable_value(entity))
            }
            _ => Value::Unknown,
        }
    }

    fn enumerator_value(&self, entity: Entity<'a>) -> Value {
        let (mut base, mut distance) = (None, 0);
        for enumerator in entity.decl.node.parent().into_iter().flat_map(Node::children) {
            if let Some(value) = enumerator.field("value") {
                (base, distance) = (Some(value), 0);
            }
            if enumerator.is_doubtful() {
                return Value::Unknown;
            }
            if enumerator == entity.decl.node {
                break;
            }
            distance += 1;
        }
        base.map_or(Value::Known(0), |base| self.value(entity.at(base)))
            .map(|base| base.checked_add(distance))
    }

    fn variable_value(&self, entity: Entity<'a>) -> Value {
        let decl = entity.decl;
        let is_const = decl.node.has_keyword("const") || decl.node.has_keyword("constexpr");
        let is_field = decl.is_member() && !decl.node.has_keyword("static");
        let is_automatic =
            !decl.is_global() && !decl.is_member() && !decl.node.has_keyword("static");
        let keeps_its_value =
            || (is_const && !is_field) || (is_automatic && self.writes(decl).is_empty());
        match decl.initializer() {
            Some(initializer)
                if !decl.node.has_keyword("volatile")
                    && !decl.node.has(Qualifier::Shared)
                    && keeps_its_value() =>
            {
                match self.declared_type(entity) {
                    Type::Array(..) if !is_const => Value::Runtime,
                    Type::Array(..) | Type::Record(..) => {
                        Value::from_operands([self.value(entity.at(initializer))])
                    }
                    declared => self.value(entity.at(initializer)).converted_to(declared),
                }
            }
            _ => Value::Runtime,
        }
    }

    fn call_value(&self, call: At<'a>, function: Node<'a>) -> Option<Value> {
        let arguments: Vec<Value> = functions::arguments(call.node)
            .map(|argument| self.value(call.with(argument)))
            .collect();
        if let Some(target) = self.cast_target(call.with(function)) {
            return Some(match arguments[..] {
                _ if matches!(target, Type::Record(..)) => Value::from_operands(arguments),
                [value] => value.converted_to(target),
                _ => Value::from_operands(arguments),
            });
        }
        let Some(callee) = self.callee(call) else {
            return Some(match (&*function.base_name(), &arguments[..]) {
                ("min", &[Value::Known(a), Value::Known(b)]) => Value::Known(a.min(b)),
                ("max", &[Value::Known(a), Value::Known(b)]) => Value::Known(a.max(b)),
                ("__builtin_expect", &[value, _]) => value,
                (name, _) if name.starts_with("__") && !name.starts_with("__builtin") => {
                    Value::Runtime
                }
                ("clock" | "clock64" | "this_thread_block" | "this_cluster" | "this_grid", _) => {
                    Value::Runtime
                }
                _ if function.is("field_expression") => Value::from_operands(
                    call.with(function).field("argument").map(|at| self.value(at)),
                ),
                _ => Value::from_operands(arguments),
            });
        };
        let definition = match callee.definition {
            Some(definition) if !arguments.contains(&Value::Runtime) => definition,
            _ => return Some(Value::Runtime),
        };
        let bind = |(parameter, value): (Node<'a>, &Value)| -> Option<Binding<'a>> {
            Some((parameter.declared().first()?.name.text(), Arg::Inlined(value.known())))
        };
        let bindings: Vec<Binding> =
            functions::parameters(definition).zip(&arguments).filter_map(bind).collect();
        let body =
            At { node: definition.field("body")?, env: self.extend(callee.entity.env, &bindings) };
        Some(match self.returned_value(body).unwrap_or_default() {
            // A `constexpr` function with a loop: the compiler runs it, and we do not.
            Value::Runtime | Value::Unknown if definition.has_keyword("constexpr") => {
                Value::from_operands(arguments)
            }
            Value::Unknown => Value::from_operands(arguments),
            value => value.converted_to(self.declared_type(callee.entity)),
        })
    }

    /// What a statement returns; `None` if it ends without returning.
    fn returned_value(&self, statement: At<'a>) -> Option<Value> {
        let node = statement.node;
        let run = |inner: Node<'a>| {
            self.bounded(|| Some(self.returned_value(statement.with(inner))))
                .unwrap_or(Some(Value::Unknown))
        };
        if node.child("return").is_none()
            && !node.descendants().any(|descendant| descendant.is("return_statement"))
        {
            return None;
        }
        match node.kind() {
            _ if node.is_doubtful() => Some(Value::Unknown),
            "return_statement" => Some(
                node.first_child().map_or(Value::Unknown, |node| self.value(statement.with(node))),
            ),
            "compound_statement" | "else_clause" | "case_statement" => {
                node.children().find_map(run)
            }
            "if_statement" | "switch_statement" => {
                match self.value(statement.field("condition")?) {
                    Value::Known(value) if node.is("switch_statement") => {
                        match self.cases_run(statement, value) {
                            Some(cases) => cases.into_iter().find_map(run),
                            None => Some(Value::Unknown),
                        }
                    }
                    Value::Known(value) => {
                        run(node.field(if value != 0 { "consequence" } else { "alternative" })?)
                    }
                    other => Some(other),
                }
            }
            "declaration" | "expression_statement" => None,
            _ => Some(Value::Runtime),
        }
    }

    /// The `case`s that a switch runs for a value, up to the first `break` or `return`.
    pub(super) fn cases_run(&self, switch: At<'a>, value: i128) -> Option<Vec<Node<'a>>> {
        let cases: Vec<Node> = switch
            .node
            .field("body")?
            .children()
            .filter(|child| child.is("case_statement"))
            .collect();
        let label = |case: &Node<'a>| {
            case.field("value")
                .map_or(Some(None), |node| self.value(switch.with(node)).known().map(Some))
        };
        let labels: Vec<Option<i128>> = cases.iter().map(label).collect::<Option<_>>()?;
        let first = [Some(value), None]
            .iter()
            .find_map(|wanted| labels.iter().position(|label| label == wanted));
        let rest = &cases[first.unwrap_or(cases.len())..];
        let ends = |case: &Node| {
            case.descendants()
                .any(|descendant| descendant.is_any(["break_statement", "return_statement"]))
        };
        Some(rest[..rest.iter().position(ends).map_or(rest.len(), |last| last + 1)].to_vec())
    }
}
