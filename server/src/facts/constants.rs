//! The values of expressions: through constants, enums, templates, `sizeof`, tables and functions.

use super::calls::Callee;
use super::inlining::CONSTANT_OBJECT;
use super::records::methods;
use super::{Arg, At, Entity, Instance, Program, Type, builtins, names};
use crate::syntax::{DeclKind, arithmetic, integer_value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Known(i128),
    /// The elements of an array, or the members of a class.
    Compound(&'a [Value<'a>]),
    Function(Instance<'a>),
    /// The compiler cannot know it either.
    Runtime,
    /// The compiler may know it; we do not.
    #[default]
    Unknown,
}

impl Value<'_> {
    pub fn known(self) -> Option<i128> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub(super) fn of(value: Option<impl Into<i128>>) -> Self {
        value.map_or(Self::Unknown, |value| Self::Known(value.into()))
    }

    pub(super) fn map(self, change: impl FnOnce(i128) -> Option<i128>) -> Self {
        self.known().map_or(Self::from_operands([self]), |value| Self::of(change(value)))
    }

    pub(super) fn converted_to(self, target: Type) -> Self {
        match target.without_reference() {
            vector if matches!(self, Self::Compound(_)) && vector.lanes().is_some() => self,
            Type::Scalar(scalar) => self.map(|value| scalar.convert(value)),
            _ => self,
        }
    }

    pub(super) fn combined(self, operator: &str, other: Self) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => Self::of(arithmetic(operator, a, b)),
            (Self::Function(_), Self::Function(_) | Self::Known(0))
                if matches!(operator, "==" | "!=") =>
            {
                Self::Known(((self == other) == (operator == "==")).into())
            }
            _ => Self::from_operands([self, other]),
        }
    }

    /// The result of an operation that we do not model. It is a run-time value if any operand is,
    /// and otherwise unknown.
    pub(super) fn from_operands(operands: impl IntoIterator<Item = Self>) -> Self {
        if operands.into_iter().any(|operand| operand == Self::Runtime) {
            Self::Runtime
        } else {
            Self::Unknown
        }
    }
}

impl<'a> Program<'a> {
    pub fn value(&self, at: At<'a>) -> Value<'a> {
        match self.bounded(|| self.evaluate(at)).unwrap_or_default() {
            Value::Known(_) if at.node.is_doubtful() && at.node.first_child().is_none() => {
                Value::Unknown
            }
            value => value,
        }
    }

    /// The value of a name in a pragma or an attribute that stands just before `from`.
    pub fn value_of_name(&self, name: &str, from: At<'a>) -> Option<i128> {
        let parts = Vec::from_iter(name.split("::").map(|part| &*self.arena.alloc_str(part)));
        let (last, qualifiers) = parts.split_last()?;
        let found = match qualifiers {
            [] => self.unqualified(last, from).first().copied(),
            [class] if let Some(Type::Record(record, env)) = self.class_named(class, from) => {
                self.members(record, env, last).first().copied()
            }
            namespace => self.in_namespace(last, namespace, from.node).first().copied(),
        };
        self.entity_value(found?).known()
    }

    fn class_named(&self, name: &str, from: At<'a>) -> Option<Type<'a>> {
        let found = *self.unqualified(name, from).first()?;
        match found.decl.kind {
            DeclKind::TemplateParameter => Some(from.env.get(name)?.as_type()),
            DeclKind::Record if found.decl.template().is_none() => {
                Some(Type::Record(found.decl.node, found.env))
            }
            DeclKind::Alias => Some(self.declared_type(found)),
            _ => None,
        }
    }

    fn evaluate(&self, at: At<'a>) -> Option<Value<'a>> {
        let node = at.node;
        let part = |field| at.field(field).map(|at| self.value(at));
        Some(match node.kind() {
            "number_literal" => {
                let (sign, digits) =
                    node.text().strip_prefix('-').map_or((1, node.text()), |digits| (-1, digits));
                match integer_value(digits.trim_start_matches('+'))? {
                    value if sign < 0 && node.text().parse::<i32>().is_err() => {
                        Value::of(self.wrapped(at, -value))
                    }
                    value => Value::Known(sign * value),
                }
            }
            "char_literal" => match node.text().as_bytes() {
                &[b'\'', character, b'\''] => Value::Known(character.into()),
                _ => Value::Unknown,
            },
            "true" | "false" | "null" => Value::Known(node.is("true").into()),
            "parenthesized_expression"
            | "argument_list"
            | "initializer_list"
            | "parameter_list"
            | "requires_clause" => match node.children().collect::<Vec<_>>()[..] {
                [] => Value::Known(0),
                [only] => self.value(at.with(only)),
                _ => Value::from_operands(node.children().map(|child| self.value(at.with(child)))),
            },
            "condition_clause" => part("value")?,
            "declaration" => {
                self.entity_value(Entity { decl: *node.declared().first()?, env: at.env })
            }
            // Where the grammar expects a type, `a`, `f(a)` and `a[i]` read as one.
            "type_descriptor" | "parameter_declaration" => match node.field("declarator") {
                None => part("type")?,
                Some(call) if call.is("abstract_function_declarator") => {
                    self.call_value(at, node.field("type")?, call.field("parameters")?)?
                }
                Some(subscript) => {
                    let index = self.value(at.with(subscript.field("size")?));
                    match (part("type")?, index) {
                        (Value::Compound(parts), Value::Known(index))
                            if subscript.inner_declarator().is_none() =>
                        {
                            *parts.get(usize::try_from(index).ok()?)?
                        }
                        (whole, _) => Value::from_operands([whole, index]),
                    }
                }
            },
            "unary_expression" => part("argument")?.map(|value| match node.operator() {
                "-" => self.wrapped(at.field("argument")?, value.checked_neg()?),
                "~" | "compl" => self.wrapped(at.field("argument")?, !value),
                "+" => Some(value),
                _ => Some((value == 0).into()),
            }),
            "binary_expression" | "constraint_conjunction" | "constraint_disjunction" => {
                let operand = |field| {
                    node.fields(field).find(|node| node.is_named()).map(|node| at.with(node))
                };
                let (left, right, operator) =
                    (operand("left")?, operand("right")?, node.operator());
                match self.value(left) {
                    Value::Unknown if let Some(holds) = self.compare_floats(at) => {
                        Value::Known(holds.into())
                    }
                    Value::Known(a) if !matches!(operator, "&&" | "||" | "and" | "or") => {
                        match self.value(right) {
                            Value::Known(b) => {
                                Value::of(self.arithmetic(operator, (left, a), (right, b)))
                            }
                            Value::Runtime => self.folded(operator, right, left),
                            _ => Value::of(self.compare_floats(at)),
                        }
                    }
                    Value::Runtime if !matches!(operator, "&&" | "||" | "and" | "or") => {
                        self.folded(operator, left, right)
                    }
                    first => self.operation(operator, first, || self.value(right)),
                }
            }
            "fold_expression" => self.fold(at)?,
            "requires_expression" => Value::of(self.requirements_hold(at)),
            "comma_expression" => {
                part("left");
                part("right")?
            }
            "conditional_expression" => match part("condition")? {
                Value::Known(condition) => {
                    part(if condition != 0 { "consequence" } else { "alternative" })?
                }
                other => Value::from_operands([other]),
            },
            "cast_expression" => self.converted_value(
                at.field("value")?,
                part("value")?,
                self.type_named(at.field("type")?),
            ),
            "compound_literal_expression" => {
                self.object_value(self.type_named(at.field("type")?), at.field("value")?)
            }
            "sizeof_expression" if node.child("...").is_some() => {
                let pack = self.packs_in(node.field("value")?).first()?;
                Value::Known(at.env.pack(pack)?.len() as i128)
            }
            "sizeof_expression" | "alignof_expression" => {
                let layout =
                    self.layout(self.operand_type(at.field("type").or(at.field("value"))?))?;
                Value::Known(
                    if node.is("sizeof_expression") { layout.size } else { layout.align }.into(),
                )
            }
            "call_expression" => {
                self.call_value(at, node.field("function")?, node.field("arguments")?)?
            }
            "field_expression" | "subscript_expression" => self.access_value(at)?,
            "assignment_expression" | "update_expression" => self.assign(at)?,
            "pointer_expression"
                if node.operator() == "&"
                    && self.type_of(at.field("argument")?) == Type::Function =>
            {
                part("argument")?
            }
            "pointer_expression" | "this" | "gnu_asm_expression" | "new_expression" => {
                Value::Runtime
            }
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
            // `sizeof(a[0])` reads as the size of an array type.
            Some(variable) => self.declared_type(variable),
            None if operand.field("type").is_some_and(|name| self.variable(name).is_some()) => {
                self.type_of(operand)
            }
            None if is_type => self.type_named(operand),
            // Our type of a string is a pointer.
            None if operand.node.is_any(["string_literal", "concatenated_string"]) => Type::Unknown,
            None => self.type_of(operand),
        }
        .without_reference()
    }

    fn operation(
        &self,
        operator: &str,
        left: Value<'a>,
        right: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        let deciding = match operator {
            "&&" | "and" => false,
            "||" | "or" => true,
            "," => return right(),
            _ if left == Value::Runtime => return left,
            _ => return left.combined(operator, right()),
        };
        let decides = |value: Value| value.known().is_some_and(|value| (value != 0) == deciding);
        let right = if decides(left) { left } else { right() };
        match (left, right) {
            _ if decides(right) => Value::Known(deciding.into()),
            (Value::Known(_), Value::Known(_)) => Value::Known((!deciding).into()),
            (Value::Known(_) | Value::Runtime, Value::Known(_) | Value::Runtime) => Value::Runtime,
            _ => Value::Unknown,
        }
    }

    /// Folds from the left, which for the usual operators is the same as from the right.
    fn fold(&self, at: At<'a>) -> Option<Value<'a>> {
        let operator = at.node.operator();
        let mut total = match operator {
            "&&" | "*" => Value::Known(1),
            "||" | "+" | "|" | "," => Value::Known(0),
            _ => return None,
        };
        for operand in at.node.children().map(|node| at.with(node)) {
            let is_pattern = !self.packs_in(operand.node).is_empty();
            for element in
                if is_pattern { self.for_each_element(operand)? } else { self.expanded(operand)? }
            {
                total = self.operation(operator, total, || self.value(element));
            }
        }
        Some(total)
    }

    /// `a.b` or `a[i]`.
    fn access_value(&self, at: At<'a>) -> Option<Value<'a>> {
        let node = at.node;
        if node.is("field_expression") {
            match self.member_named(at).first() {
                Some(&member)
                    if member.decl.node.has_keyword("static")
                        || member.decl.kind == DeclKind::Enumerator =>
                {
                    return Some(self.entity_value(member));
                }
                None if node.field("field")?.text() == "value"
                    && self.is_integral_constant(self.object_type(at)?) =>
                {
                    return Some(Value::of(self.integral_constant(self.object_type(at)?)));
                }
                _ if node.field("argument")?.is("this") && self.may_be_literal_member(at) => {
                    return None;
                }
                _ if node.operator() == "->" => return Some(Value::Runtime),
                _ => {}
            }
        }
        let whole = self.value(at.field("argument")?);
        let index = || node.field("indices")?.first_child().map(|index| self.value(at.with(index)));
        let may_be_fixed_flag = || {
            let object = at.field("argument")?;
            let is_flag = self.literals_in(object).is_some() && self.is_flag(at);
            Some(is_flag && self.writes(self.variable(object)?.decl).is_empty())
        };
        Some(match whole {
            Value::Runtime if may_be_fixed_flag() == Some(true) => Value::Unknown,
            Value::Runtime => whole,
            Value::Compound(parts)
                if let Some(&part) = self.part_index(at).and_then(|index| parts.get(index)) =>
            {
                if self.may_be_cut_to_bits(at, part) {
                    Value::Unknown
                } else {
                    part
                }
            }
            Value::Compound(_)
                if let (Some(index @ Value::Known(_)), Some(callee)) =
                    (index(), self.callee(at)) =>
            {
                self.run(callee, Some(whole), &[index])
            }
            _ => Value::from_operands(index()),
        })
    }

    /// For a member that a method reads of its own object.
    fn may_be_literal_member(&self, member: At<'a>) -> bool {
        member
            .env
            .get(CONSTANT_OBJECT)
            .is_some_and(|it| it != Arg::InlinedFlags || self.is_flag(member))
    }

    fn is_flag(&self, value: At<'a>) -> bool {
        matches!(self.type_of(value), Type::Scalar(it) if it.name == "bool")
    }

    /// Whether a member is a bit-field that may be too narrow for the value that it was given.
    fn may_be_cut_to_bits(&self, access: At<'a>, given: Value<'a>) -> bool {
        let members =
            if access.node.is("field_expression") { self.member_named(access) } else { Vec::new() };
        let Some(&member) = members.first() else { return false };
        let Some(clause) = member.decl.node.child("bitfield_clause") else { return false };
        let fits = || {
            let width = self.value(member.at(clause.first_child()?)).known()?;
            let Type::Scalar(number) = self.declared_type(member) else { return None };
            let bits = width - i128::from(!number.is_unsigned() && number.name != "bool");
            Some(given.known()?.checked_shr(bits.try_into().ok()?)? == 0)
        };
        fits() != Some(true)
    }

    fn name_value(&self, at: At<'a>) -> Option<Value<'a>> {
        if self.is_thread_variable(at.node) {
            return Some(Value::Runtime);
        }
        let Some(&entity) = self.lookup(at).first() else { return self.library_value(at) };
        Some(match entity.decl.kind {
            DeclKind::Function => Value::Function(self.callee(at).map(|callee| Instance {
                function: callee.entity.decl.node,
                env: callee.entity.env,
            })?),
            DeclKind::Concept => self.concept_value(at, None),
            DeclKind::Variable
                if entity.decl.template().is_some() && at.node.template_arguments().is_some() =>
            {
                let written = self.arguments(at.with(at.node.template_arguments()?));
                self.entity_value(self.instantiate(&self.lookup(at), written)?)
            }
            _ => match self.entity_value(self.variable(at).unwrap_or(entity)) {
                Value::Runtime if entity.decl.is_member() && self.may_be_literal_member(at) => {
                    Value::Unknown
                }
                value => value,
            },
        })
    }

    /// `trait<...>::value`, `trait_v<...>`, a standard concept, or a limit of the C library.
    fn library_value(&self, at: At<'a>) -> Option<Value<'a>> {
        let name = at.node.unqualified();
        let name = name.field("name").unwrap_or(name).text();
        let tag = match at.node.template_arguments() {
            None if name == "value" => self.type_named(at.with(*at.node.qualifiers().last()?)),
            None if matches!(name, "is_integer" | "is_signed" | "digits") => {
                let owner = self.type_named(at.with(*at.node.qualifiers().last()?));
                let Type::Foreign("numeric_limits", [of]) = owner else { return None };
                let Type::Scalar(number) = of.as_type() else { return None };
                return Some(Value::of(number.limit(name)));
            }
            None => return Some(Value::of(builtins::constant(name))),
            Some(list) => match name.strip_suffix("_v") {
                Some(stem) => self.library_template(stem, self.arguments(at.with(list))),
                None => {
                    super::std_traits::trait_of_concept(name)?;
                    return Some(self.concept_value(at, None));
                }
            },
        };
        Some(Value::of(self.integral_constant(tag)))
    }

    /// The value that every object of a class without data has.
    pub(super) fn tag_value(&self, ty: Type<'a>) -> Option<Value<'a>> {
        if !matches!(ty, Type::Record(..) | Type::Foreign(..)) {
            return None;
        }
        self.recall(&self.types.tags, ty, || {
            if self.is_integral_constant(ty) {
                return Some(Value::of(self.integral_constant(ty)));
            }
            let mut value = Value::Compound(&[]);
            for &class in self.with_bases(ty).iter().rev() {
                let Type::Record(record, env) = class else { return None };
                if record.field("body").is_none() || self.has_data(record, env) {
                    return None;
                }
                if let Some(decl) = methods(record).find(|method| method.name.is("operator_cast")) {
                    value = self.run(Callee::of(Entity { decl, env }), None, &[]);
                }
            }
            Some(value)
        })
    }

    /// `T{...}` or `T(...)`.
    pub(super) fn object_value(&self, ty: Type<'a>, list: At<'a>) -> Value<'a> {
        match self.tag_value(ty) {
            Some(value) => value,
            None if ty.is_known() => self.initial_value(list, ty),
            None => Value::from_operands([self.value(list)]),
        }
    }
}
