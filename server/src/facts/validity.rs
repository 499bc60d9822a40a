//! Whether an expression compiles. Templates ask that with `decltype` and `requires`, in order to
//! choose an overload or a specialisation.

use super::calls::Resolution;
use super::deduction::is_pack;
use super::equality::all_hold;
use super::operators::{operator_name, operator_symbol};
use super::overloads::Use;
use super::{At, Entity, Env, Program, Type, builtins, functions, names};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    /// The type of a `decltype`. One that is a test has a type only if its operand certainly compiles.
    pub(super) fn type_of_decltype(&self, decltype: At<'a>) -> Type<'a> {
        let Some(operand) = decltype.node.first_child().map(|it| decltype.with(it)) else {
            return Type::Unknown;
        };
        match if is_test(decltype.node) { self.is_valid(operand) } else { Some(true) } {
            // The name of a reference gives the reference.
            Some(true)
                if names::is_name(operand.node)
                    && let Some(declared @ Type::Reference(_)) =
                        self.variable(operand).map(|it| self.declared_type(it)) =>
            {
                declared
            }
            Some(true)
                if operand.node.is("call_expression") && self.is_lvalue(operand) == Some(true) =>
            {
                self.reference_to(self.type_of(operand))
            }
            Some(true) => self.type_of(operand),
            Some(false) => Type::Invalid,
            None => Type::Unknown,
        }
    }

    /// `None` when we cannot tell.
    pub(super) fn is_valid(&self, expression: At<'a>) -> Option<bool> {
        let parts = expression.node.descendants_outside(|it| {
            it.is_any([
                "template_argument_list",
                "type_descriptor",
                "qualified_identifier",
                "lambda_expression",
            ])
        });
        let is_operation = |node: &Node| {
            (node.kind().ends_with("_expression") || node.is("qualified_identifier"))
                && !node.fills("function")
                && !node.fills("type")
        };
        all_hold(
            parts.filter(is_operation).map(|node| self.takes_its_operands(expression.with(node))),
        )
    }

    /// Whether an expression names a member that its class lacks, as `T::size > 1` may.
    pub(super) fn names_missing_member(&self, expression: At<'a>) -> bool {
        let mut names = expression.node.descendants_outside(|it| {
            it.is_any(["qualified_identifier", "template_argument_list"])
        });
        names.any(|it| {
            it.is("qualified_identifier") && self.type_of(expression.with(it)) == Type::Invalid
        })
    }

    /// Whether a call has more or fewer arguments than any function that it may mean takes.
    pub(super) fn miscounts_arguments(&self, call: At<'a>) -> bool {
        let Some(given) = call.field("arguments").and_then(|list| self.expanded_list(list)) else {
            return false;
        };
        let candidates = self.all_candidates(call, &given).unwrap_or_default();
        let miscounts = |function: &Entity| {
            let parameters = || functions::parameters(function.decl.node);
            let is_plain =
                |it: Node| it.is("parameter_declaration") && it.text() != "void" && !is_pack(it);
            let is_variadic = functions::parameter_list(function.decl.node)
                .is_some_and(|it| it.child("...").is_some());
            function.decl.kind == DeclKind::Function
                && !is_variadic
                && parameters().all(is_plain)
                && parameters().count() != given.len()
        };
        !candidates.is_empty() && candidates.iter().all(miscounts)
    }

    /// The functions that a call may mean, if we see them all.
    fn all_candidates(&self, call: At<'a>, given: &[At<'a>]) -> Option<Vec<Entity<'a>>> {
        let called = call.field("function")?;
        if called.node.is("field_expression") {
            return self.is_complete(self.object_type(called)?).then(|| self.member_named(called));
        }
        match self.type_of(called) {
            lambda @ Type::Lambda(..) => Some(self.call_operators(lambda)),
            // It may also convert to a pointer to a function.
            class @ Type::Record(..) => (self.is_complete(class) && !self.converts_from(class))
                .then(|| self.call_operators(class)),
            Type::Function if called.node.is_any(["identifier", "template_function"]) => {
                let name = &*called.node.base_name();
                // A library's class may bring a function of the same name.
                let is_of_library = |&argument: &At<'a>| {
                    let ty = self.passed(argument).ty;
                    matches!(ty.core(), Type::Foreign(..)) && !self.is_integral_constant(ty)
                };
                let mut found = self.lookup(called).to_vec();
                // Only a namespace around the call hides the libraries' global functions.
                let hides = |it: &Entity| {
                    let home = &it.decl.node.item.namespace;
                    !home.is_empty() && call.node.item.namespace.starts_with(home)
                };
                if !found.iter().any(hides)
                    || builtins::is_toolkit_function(name)
                    || given.iter().any(is_of_library)
                {
                    return None;
                }
                found.extend(
                    self.globals_named(name).iter().map(|&decl| Entity { decl, env: Env::EMPTY }),
                );
                self.add_associated(
                    &mut found,
                    name,
                    &Use {
                        arguments: Some(given.iter().map(|&it| self.passed(it)).collect()),
                        ..Use::default()
                    },
                );
                let is_read = found.iter().all(|it| !self.has_unread_declaration(&it.decl));
                (is_read && !self.is_brought_from_library(name, &found)).then_some(found)
            }
            _ => None,
        }
    }

    fn takes_its_operands(&self, at: At<'a>) -> Option<bool> {
        let node = at.node;
        let result = self.type_of(at);
        if result == Type::Invalid {
            return Some(false);
        }
        match node.kind() {
            "comma_expression" | "parenthesized_expression" => Some(true),
            "sizeof_expression" => self.value(at).known().map(|_| true),
            "cast_expression" => self.converts(at, vec![at.field("value")?.node]),
            "compound_literal_expression" => {
                self.converts(at, node.field("value")?.children().collect())
            }
            "call_expression" if self.cast_target(at.field("function")?).is_some() => {
                self.converts(at, functions::arguments(node).collect())
            }
            _ if operator_name(node).is_some() && !node.is("field_expression") => {
                self.has_operator(at)
            }
            _ => (result != Type::Unknown).then_some(true),
        }
    }

    /// For a cast or a construction.
    fn converts(&self, at: At<'a>, arguments: Vec<Node<'a>>) -> Option<bool> {
        let target = self.type_of(at);
        let is_certain = match (target, &arguments[..]) {
            (Type::Void, _) => true,
            (Type::Record(record, _), []) if self.constructors(record).is_empty() => true,
            (Type::Record(..), _) if self.callee(at).is_some() => true,
            (_, []) => target.is_known() && !matches!(target, Type::Record(..)),
            (_, &[only]) => {
                let given = self.type_of(at.with(only));
                given == target && target.is_known()
                    || (given.is_number() || matches!(given, Type::Enum(_))) && target.is_number()
                    || matches!((given, target), (Type::Pointer(_), Type::Pointer(Type::Void)))
                    || matches!(target, Type::Pointer(_)) && only.is_any(["number_literal", "null"])
            }
            _ => false,
        };
        is_certain.then_some(true)
    }

    fn has_operator(&self, at: At<'a>) -> Option<bool> {
        let (node, symbol) = (at.node, operator_symbol(at.node));
        match self.resolution(at) {
            Resolution::One(_) => return Some(true),
            Resolution::Library => {}
            _ => return None,
        }
        let operands = ["argument", "left", "right"].into_iter().filter_map(|it| at.field(it));
        let types = Vec::from_iter(operands.map(|it| self.type_of(it).decayed()));
        let reads_element =
            node.is("subscript_expression") || (node.is("pointer_expression") && symbol == "*");
        let needs_integers =
            matches!(symbol.trim_end_matches('='), "%" | "&" | "|" | "^" | "<<" | ">>" | "~");
        let is_comparison = matches!(symbol, "==" | "!=" | "<" | ">" | "<=" | ">=");
        // C++20 makes comparisons from others.
        let may_be_rewritten = is_comparison
            && ((types[0] != types[1] && self.is_operator_defined("operator=="))
                || self.is_operator_defined("operator<=>"));
        let verdict = |&ty: &Type<'a>| match ty {
            _ if node.is("pointer_expression") && symbol == "&" => Some(true),
            Type::Scalar(number) if number.rank.is_some() => {
                Some(!reads_element && (number.is_integer() || !needs_integers))
            }
            Type::Pointer(pointee) if reads_element => Some(*pointee != Type::Void),
            Type::Pointer(_) | Type::Enum(_) if is_comparison && types[0] == types[1] => Some(true),
            Type::Pointer(_) if matches!(symbol, "!" | "++" | "--") => Some(true),
            _ if symbol == "=" => None,
            // No operator of the project takes it, and no built-in one can.
            Type::Record(..)
                if !may_be_rewritten && self.is_complete(ty) && !self.converts_from(ty) =>
            {
                Some(false)
            }
            _ => None,
        };
        // A library's class may bring an operator that takes anything.
        if types.iter().any(|ty| matches!(ty, Type::Foreign(..))) {
            return None;
        }
        all_hold(types.iter().map(verdict))
    }
}

/// Whether a `decltype` is written to see if it compiles, rather than for its type.
fn is_test(decltype: Node) -> bool {
    let operand = decltype.first_child().map(Node::unparenthesized);
    let is_discarded = operand.is_some_and(|it| {
        it.is("comma_expression")
            || it.field("function").or(it.field("type")).is_some_and(|to| to.text() == "void")
    });
    let list = decltype
        .parent()
        .and_then(|it| it.only("type_descriptor")?.parent()?.only("template_argument_list"));
    is_discarded
        || list.and_then(Node::parent).is_some_and(|it| it.base_name().contains("void"))
        || decltype.fills("default_type")
            && decltype.parent().is_some_and(|it| it.field("name").is_none())
}
