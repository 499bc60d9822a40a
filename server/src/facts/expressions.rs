//! The type of an expression.

use std::borrow::Cow;

use super::library_types::named;
use super::{Arg, At, Entity, Program, Type, builtins, functions, names};
use crate::syntax::{DeclKind, Node, integer_value};

impl<'a> Program<'a> {
    pub fn type_of(&self, at: At<'a>) -> Type<'a> {
        self.bounded(|| self.work_out_type(at)).unwrap_or_default().without_reference()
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
            "true" | "false" => named("bool"),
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
            "pointer_expression" if node.operator() == "&" => {
                Some(self.pointer_to(part("argument")?))
            }
            "pointer_expression" => Some(part("argument")?.pointee()),
            "subscript_expression" => match part("argument")? {
                Type::Foreign("array" | "vector", [Arg::Type(element), ..]) => Some(*element),
                Type::Record(..) => self.callee(at).map(|callee| self.declared_type(callee.entity)),
                other => Some(other.pointee()),
            },
            "unary_expression" if matches!(node.operator(), "!" | "not") => named("bool"),
            "unary_expression" | "update_expression" => part("argument"),
            "assignment_expression" => part("left"),
            "comma_expression" => part("right"),
            "conditional_expression" => {
                common_type(part("consequence")?.decayed(), part("alternative")?.decayed())
            }
            "binary_expression" => {
                match (node.operator(), part("left")?.decayed(), part("right")?.decayed()) {
                    (_, Type::Record(..), _) => None,
                    ("<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | "and" | "or", ..) => {
                        named("bool")
                    }
                    ("-", Type::Pointer(_), Type::Pointer(_)) => self.library_type("ptrdiff_t"),
                    ("+" | "-", pointer @ Type::Pointer(_), _)
                    | ("+", _, pointer @ Type::Pointer(_)) => Some(pointer),
                    ("<<" | ">>", left, _) => common_type(left, named("int")?),
                    (_, left, right) => common_type(common_type(left, named("int")?)?, right),
                }
            }
            "field_expression" => match self.object_type(at)? {
                Type::Scalar(vector) => self.library_type(vector.lane()?),
                _ => self.member_named(at).first().map(|&member| self.declared_type(member)),
            },
            "call_expression" => self.call_type(at),
            _ if builtins::is_thread_variable(node.text()) => {
                named(if node.text() == "warpSize" { "int" } else { "uint3" })
            }
            _ if names::is_name(node) => {
                let entity = self.variable(at).or_else(|| self.lookup(at).first().copied())?;
                match entity.decl.kind {
                    DeclKind::Function => Some(Type::Function),
                    DeclKind::Record | DeclKind::Alias | DeclKind::Enum | DeclKind::Concept => None,
                    _ => Some(self.declared_type(entity)),
                }
            }
            _ => None,
        }
    }

    fn call_type(&self, call: At<'a>) -> Option<Type<'a>> {
        let function = call.field("function")?;
        if let Some(target) = self.cast_target(function) {
            return Some(target);
        }
        if let Some(callee) = self.callee(call) {
            return Some(self.declared_type(callee.entity));
        }
        let name = functions::called_name(call.node)?.base_name();
        let first =
            || functions::arguments(call.node).next().map(|node| self.type_of(call.with(node)));
        match &*name {
            "move" | "forward" => first(),
            "map_shared_rank" => first().map(Type::decayed),
            _ if builtins::is_math_function(&name) => first()
                .filter(|ty| *ty == named("float").unwrap_or_default() || !name.ends_with('f')),
            _ => self.library_type(name.strip_prefix("make_")?),
        }
    }

    /// The type that a call converts to, when what is called is a type or a named cast.
    pub fn cast_target(&self, function: At<'a>) -> Option<Type<'a>> {
        let node = function.node.unparenthesized();
        if node.is("template_function") && node.base_name().ends_with("_cast") {
            return Some(self.type_named(function.with(node.template_arguments()?.first_child()?)));
        }
        match self.type_named(function.with(node)) {
            Type::Unknown | Type::Foreign(..) => None,
            target => Some(target),
        }
    }

    /// The type of what stands before `.` or `->`.
    pub fn object_type(&self, access: At<'a>) -> Option<Type<'a>> {
        let object = self.type_of(access.field("argument")?);
        Some(if access.node.operator() == "->" { object.pointee() } else { object })
    }

    pub(super) fn member_named(&self, access: At<'a>) -> Vec<Entity<'a>> {
        match (self.object_type(access), access.node.field("field").map(Node::base_name)) {
            (Some(Type::Record(record, env)), Some(name)) => self.members(record, env, &name),
            _ => Vec::new(),
        }
    }
}

fn literal_type(literal: &str) -> Cow<'static, str> {
    if literal.parse::<i32>().is_ok() {
        return "int".into();
    }
    let literal = literal.trim_start_matches(['-', '+']).to_ascii_lowercase();
    let Some(value) = integer_value(&literal) else {
        return if literal.ends_with('f') { "float" } else { "double" }.into();
    };
    let sign = if literal.contains('u') { "unsigned" } else { "signed" };
    // A value above 32 bits has 64 on every host.
    if value > u32::MAX.into() && !literal.contains("ll") {
        return if sign == "unsigned" { "uint64_t" } else { "int64_t" }.into();
    }
    format!("{sign}{}", " long".repeat(literal.matches('l').count())).into()
}

fn common_type<'a>(a: Type<'a>, b: Type<'a>) -> Option<Type<'a>> {
    let rank = |ty: Type| match ty {
        Type::Scalar(scalar) => scalar.rank,
        Type::Enum(_) => Some(0),
        _ => None,
    };
    if a == b { Some(a) } else { Some(if rank(a)? >= rank(b)? { a } else { b }) }
}
