//! The type of an expression.

use std::borrow::Cow;

use super::containers::is_standard_class;
use super::cub_algorithms::is_cub_group;
use super::iterators::is_iterator_class;
use super::library_types::{LANES, Scalar, named};
use super::operators::operator_name;
use super::types::unqualified;
use super::{At, Callee, Entity, Program, Resolution, Type, builtins, functions, names};
use crate::syntax::{DeclKind, Node, integer_value};

impl<'a> Program<'a> {
    pub fn type_of(&self, at: At<'a>) -> Type<'a> {
        let work_out =
            || self.bounded(|| self.work_out_type(at)).unwrap_or_default().without_reference();
        // Choosing an operator asks for its operands again.
        if at.node.is_any(["binary_expression", "subscript_expression", "field_expression"]) {
            return self.recall(&self.types.of_operations, at, work_out);
        }
        work_out()
    }

    /// The type that a node has, names or declares, whichever it does.
    pub fn type_at(&self, at: At<'a>) -> Type<'a> {
        self.recall(&self.types.types_at, at, || match at.node.declared().first() {
            Some(&decl) if decl.kind != DeclKind::Record => {
                self.declared_type(Entity { decl, env: at.env })
            }
            _ => match self.type_of(at) {
                Type::Unknown => self.type_named(at),
                known => known,
            },
        })
    }

    /// Whether a call is `object.f()` on one of the project's classes, whichever overload it means.
    pub fn is_project_method_call(&self, call: At<'a>) -> bool {
        call.field("function").is_some_and(|access| {
            access.node.is("field_expression") && !self.member_named(access).is_empty()
        })
    }

    fn work_out_type(&self, at: At<'a>) -> Option<Type<'a>> {
        let node = at.node;
        let part = |field| at.field(field).map(|at| self.type_of(at));
        match node.kind() {
            "number_literal" => self.library_type(&literal_type(node.text())),
            "user_defined_literal" => self.result_type(at),
            "true" | "false" => named("bool"),
            "null" => Some(Type::Foreign("nullptr_t", &[])),
            // Where the grammar expects a type, `a`, `f(a)` and `a[i]` read as one.
            "parameter_declaration" | "type_descriptor" => {
                let mut declarators =
                    node.field("declarator").into_iter().flat_map(Node::declarator_chain);
                declarators.try_fold(part("type")?, |of, declarator| match declarator.kind() {
                    "abstract_array_declarator" => Some(of.pointee()),
                    "abstract_function_declarator" => {
                        self.cast_target(at.field("type")?).or_else(|| self.result_type(at))
                    }
                    _ => None,
                })
            }
            _ if let Some(result) = self.overloaded_type(at) => Some(result),
            "char_literal" if node.text().starts_with('L') => self.library_type("wchar_t"),
            "char_literal" => named("char"),
            "string_literal" | "concatenated_string" => Some(self.pointer_to(named("char")?)),
            "sizeof_expression" | "alignof_expression" => self.library_type("size_t"),
            "lambda_expression" => Some(Type::Lambda(node, at.env)),
            "this" => self
                .enclosing_class(at)
                .map(|(record, env)| self.pointer_to(Type::Record(record, env))),
            "parenthesized_expression" => Some(self.type_of(at.with(node.first_child()?))),
            "cast_expression" | "compound_literal_expression" => {
                Some(self.type_named(at.field("type")?))
            }
            "new_expression" => Some(self.pointer_to(self.type_named(at.field("type")?))),
            "pointer_expression" if let Some(vector) = self.vector_pointed_into(at) => {
                self.library_method_type(self.type_of(vector), "data")
            }
            "pointer_expression" if node.operator() == "&" => {
                Some(self.pointer_to(part("argument")?))
            }
            "pointer_expression" | "subscript_expression" => match part("argument")? {
                // Its elements are proxies.
                Type::Foreign("device_ptr", _) => None,
                whole => {
                    self.library_base(whole).indexed().or_else(|| Some(self.element_of(whole)))
                }
            },
            "unary_expression" if matches!(node.operator(), "!" | "not") => named("bool"),
            "unary_expression" => {
                let operand = part("argument")?;
                common_type(operand, named("int")?).or(Some(operand))
            }
            "update_expression" => part("argument"),
            "assignment_expression" => part("left"),
            "comma_expression" => part("right"),
            "conditional_expression" => {
                common_type(part("consequence")?.decayed(), part("alternative")?.decayed())
            }
            "binary_expression" => {
                match (node.operator(), part("left")?.decayed(), part("right")?.decayed()) {
                    ("<<", stream @ Type::Foreign(class, _), _) if class.ends_with("stream") => {
                        Some(stream)
                    }
                    (_, Type::Record(..), _) | (_, _, Type::Record(..)) => None,
                    ("+" | "-", iterator @ Type::Foreign(..), Type::Scalar(_)) => Some(iterator),
                    ("+", iterator @ Type::Foreign(class, _), _) if is_iterator_class(class) => {
                        Some(iterator)
                    }
                    ("<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | "and" | "or", ..) => {
                        named("bool")
                    }
                    ("-", Type::Pointer(_), Type::Pointer(_)) => self.library_type("ptrdiff_t"),
                    ("+" | "-", pointer @ Type::Pointer(_), _)
                    | ("+", _, pointer @ Type::Pointer(_)) => Some(pointer),
                    ("+" | "-" | "*" | "/", left @ Type::Scalar(number), right)
                        if left == right && number.is_half_precision() =>
                    {
                        Some(left)
                    }
                    ("+" | "-" | "*" | "/", left @ Type::Foreign(class, _), right)
                        if left == right && unqualified(class) == "complex" =>
                    {
                        Some(left)
                    }
                    ("<<" | ">>", left, _) => common_type(left, named("int")?),
                    (_, left, right) => common_type(common_type(left, named("int")?)?, right),
                }
            }
            "field_expression" => match self.object_type(at)? {
                Type::Scalar(number) if number.rank.is_some() => Some(Type::Invalid),
                Type::Scalar(vector) => self.lane_type(vector, node.field("field")?.text()),
                Type::Foreign("pair" | "KeyValuePair", [first, second]) => {
                    match node.field("field")?.text() {
                        "first" | "key" => Some(first.as_type()),
                        "second" | "value" => Some(second.as_type()),
                        _ => None,
                    }
                }
                object => match self.member_named(at).first() {
                    Some(&member) => Some(self.declared_type(member)),
                    // The compiler declares a destructor itself.
                    None if node.field("field")?.text().starts_with('~') => None,
                    None => self.is_complete(object).then_some(Type::Invalid),
                },
            },
            "call_expression" => self.call_type(at),
            _ if self.is_thread_variable(node) => {
                named(if node.text() == "warpSize" { "int" } else { "uint3" })
            }
            _ if names::is_name(node) => {
                let other = || {
                    self.lookup(at).first().copied().filter(|it| it.decl.kind != DeclKind::Variable)
                };
                let Some(entity) = self.variable(at).or_else(other) else {
                    return match self.qualifier_of(at).map(|owner| self.type_named(owner)) {
                        Some(Type::Scalar(vector)) if vector.rank.is_none() && vector.lanes > 0 => {
                            self.lane_type(vector, &node.base_name())
                        }
                        Some(owner @ (Type::Record(..) | Type::Scalar(_)))
                            if matches!(owner, Type::Scalar(_)) || self.is_complete(owner) =>
                        {
                            Some(Type::Invalid)
                        }
                        Some(Type::Foreign("integral_constant", [ty, _])) => Some(ty.as_type()),
                        _ if builtins::is_name_of_place(node.text()) => {
                            Some(self.pointer_to(named("char")?))
                        }
                        _ if let Some(name) = builtins::type_of_constant(node.text()) => {
                            named(name)
                        }
                        _ if matches!(&*node.base_name(), "cout" | "cerr" | "clog") => {
                            Some(Type::Foreign("ostream", &[]))
                        }
                        _ => self.policy(node),
                    };
                };
                match entity.decl.kind {
                    DeclKind::Function => Some(Type::Function),
                    DeclKind::Record
                    | DeclKind::Forward
                    | DeclKind::Alias
                    | DeclKind::Enum
                    | DeclKind::Concept => None,
                    _ => Some(self.declared_type(entity)),
                }
            }
            _ => None,
        }
    }

    fn lane_type(&self, vector: Scalar, member: &str) -> Option<Type<'a>> {
        let index = LANES.iter().position(|&lane| lane == member);
        let is_data = !member.starts_with('~') && !member.contains("operator");
        if vector.lanes > 0 && is_data && index.is_none_or(|index| index >= vector.lanes.into()) {
            return Some(Type::Invalid);
        }
        self.library_type(vector.lane()?)
    }

    /// What the function that an expression calls returns, whichever of its overloads that is.
    pub(super) fn result_type(&self, at: At<'a>) -> Option<Type<'a>> {
        let returned = |callee: &Callee<'a>| self.declared_type(callee.entity).without_reference();
        match self.resolution(at) {
            Resolution::One(callee) => Some(returned(&callee)),
            Resolution::Several([first, others @ ..]) => Some(returned(first))
                .filter(|&first| others.iter().all(|other| returned(other) == first)),
            _ => None,
        }
    }

    /// The result of an operator of the project. `None` where the built-in one applies.
    fn overloaded_type(&self, at: At<'a>) -> Option<Type<'a>> {
        let name = operator_name(at.node).filter(|_| !at.node.is("field_expression"))?;
        if !self.is_operator_defined(&name) {
            return None;
        }
        match self.resolution(at) {
            Resolution::One(_) | Resolution::Several(_) => {
                Some(self.result_type(at).unwrap_or_default())
            }
            Resolution::Library | Resolution::Unknown => None,
        }
    }

    fn call_type(&self, call: At<'a>) -> Option<Type<'a>> {
        let function = call.field("function")?;
        if let Some(target) = self.cast_target(function) {
            return Some(target);
        }
        match self.resolution(call) {
            Resolution::One(callee) if !functions::is_constructor(&callee.entity.decl) => {
                self.result_type(call)
            }
            Resolution::Several(_) => self.result_type(call),
            _ if self.type_of(function) == Type::Invalid || self.miscounts_arguments(call) => {
                Some(Type::Invalid)
            }
            Resolution::Unknown
                if functions::called_name(call.node)?.text() != "map_shared_rank"
                    && self.tensor_element(call).is_none() =>
            {
                None
            }
            _ => self.library_call_type(call),
        }
    }

    /// The type that a call converts to, when what is called is a type or a named cast.
    pub fn cast_target(&self, function: At<'a>) -> Option<Type<'a>> {
        let node = function.node.unparenthesized();
        if node.is_any(["template_function", "template_type"]) && is_named_cast(&node.base_name()) {
            return Some(self.type_named(function.with(node.template_arguments()?.first_child()?)));
        }
        match self.type_named(function.with(node)) {
            Type::Unknown | Type::Invalid | Type::Hole(_) | Type::Pattern(..) => None,
            tag @ Type::Foreign("integral_constant" | "integer_sequence", _) => Some(tag),
            class @ Type::Foreign(name, _)
                if matches!(unqualified(name), "tuple" | "pair" | "array" | "span" | "complex")
                    || name.ends_with("_iterator_tag")
                    || is_standard_class(name) =>
            {
                Some(class)
            }
            group @ Type::Foreign(name, [_, ..]) if is_cub_group(name) => Some(group),
            // Any other name of a library may be a function's.
            Type::Foreign(..) if self.lookup(function.with(node)).is_empty() => None,
            target => Some(target),
        }
    }

    /// The type of what stands before `.` or `->`.
    pub fn object_type(&self, access: At<'a>) -> Option<Type<'a>> {
        let object = self.type_of(access.field("argument")?);
        Some(match (access.node.operator(), object) {
            ("->", Type::Record(..)) => match self.further_arrows(access).last() {
                Some(last) => self.declared_type(last.entity).pointee(),
                None => self.result_type(access)?.pointee(),
            },
            ("->", _) => object.pointee(),
            _ => object,
        })
    }

    /// The class that qualifies a member of an object. The object's own class is searched first.
    fn base_named(&self, class: Type<'a>, name: At<'a>) -> Type<'a> {
        let Type::Record(record, env) = class else { return Type::Unknown };
        if self.qualifier_of(name).is_some() {
            return self.type_named(name);
        }
        let text = name.node.text();
        let alias =
            self.members(record, env, text).into_iter().find(|it| it.decl.kind == DeclKind::Alias);
        let base = || self.with_bases(class).iter().copied().find(|it| it.name() == text);
        alias
            .map(|it| self.declared_type(it))
            .or_else(base)
            .unwrap_or_else(|| self.type_named(name))
    }

    pub(super) fn member_named(&self, access: At<'a>) -> Vec<Entity<'a>> {
        let name = access.node.field("field");
        match (self.object_type(access), name.map(Node::base_name)) {
            // `object.Base::f`
            (Some(class @ Type::Record(..)), Some(member))
                if let Some(&base) = name.map(Node::qualifiers).unwrap_or_default().last() =>
            {
                match self.base_named(class, access.with(base)) {
                    Type::Record(record, env) => self.members(record, env, &member),
                    _ => Vec::new(),
                }
            }
            (Some(Type::Record(record, env)), Some(name)) => self.members(record, env, &name),
            (Some(lambda @ Type::Lambda(..)), _) => self.call_operators(lambda),
            _ => Vec::new(),
        }
    }
}

/// `static_cast` and its like. A library's `dynamic_pointer_cast<T>` gives no `T`.
pub(super) fn is_named_cast(name: &str) -> bool {
    name.ends_with("_cast") && !name.ends_with("_pointer_cast")
}

fn literal_type(literal: &str) -> Cow<'static, str> {
    if literal.parse::<i32>().is_ok() {
        return "int".into();
    }
    let literal = literal.trim_start_matches(['-', '+']).to_ascii_lowercase();
    let Some(value) = integer_value(&literal) else {
        return match literal.chars().last() {
            Some('f') => "float",
            Some('l') => "long double",
            _ => "double",
        }
        .into();
    };
    let sign = if literal.contains('u') { "unsigned" } else { "signed" };
    // A value above 32 bits has 64 on every host.
    if value > i32::MAX.into() && value <= u32::MAX.into() && !literal.contains('l') {
        // A decimal literal stays signed.
        return if sign == "unsigned" || literal.starts_with('0') { "unsigned" } else { "int64_t" }
            .into();
    }
    if value > u32::MAX.into() && !literal.contains("ll") {
        return if sign == "unsigned" { "uint64_t" } else { "int64_t" }.into();
    }
    format!("{sign}{}", " long".repeat(literal.matches('l').count())).into()
}

pub(super) fn common_type<'a>(a: Type<'a>, b: Type<'a>) -> Option<Type<'a>> {
    let rank = |ty: Type| match ty {
        Type::Scalar(scalar) => scalar.rank,
        Type::Enum(_) => Some(0),
        _ => None,
    };
    if a == b { Some(a) } else { Some(if rank(a)? >= rank(b)? { a } else { b }) }
}
