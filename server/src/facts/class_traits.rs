//! The standard traits that ask what a class or a functor can do. `None` is "cannot tell".

use super::equality::all_hold;
use super::records::is_defaulted;
use super::{Arg, Program, Resolution, Type, functions};
use crate::syntax::{Decl, Node};

impl<'a> Program<'a> {
    /// For a trait of one class of the project.
    pub(super) fn class_trait(&self, name: &str, class: Type<'a>) -> Option<bool> {
        let is_destructor = |it: &Decl| it.name.is("destructor_name");
        let is_default = |it: &Decl| {
            functions::is_constructor(it)
                && functions::parameters(it.node).all(|it| it.is("optional_parameter_declaration"))
        };
        let is_copyable = || {
            self.holds_for_parts(class, |record, env| {
                let copies =
                    [false, true].map(|assigns| self.copy_operations(record, env, assigns));
                let is_moved = |it: &Decl| {
                    (functions::is_constructor(it) || it.name.base_name() == "operator=")
                        && functions::head_text(it.node).contains("&&")
                };
                let methods = || self.methods_of(record).iter();
                if methods().any(|it| is_destructor(it) && !is_defaulted(it))
                    || copies.iter().flatten().any(|it| it.template().is_none())
                    || self.is_polymorphic(record, env)
                {
                    return Some(false);
                }
                (!methods().any(|it| is_moved(it) || is_deleted(it))).then_some(true)
            })
        };
        let is_left_unset = || {
            self.holds_for_parts(class, |record, env| {
                let constructors = self.constructors(record);
                let is_generated = constructors.is_empty()
                    || constructors
                        .iter()
                        .any(|it| is_default(it) && is_defaulted(it) && !is_deleted(it));
                let sets_member =
                    self.fields(record, env).iter().any(|it| it.decl.initializer().is_some());
                Some(is_generated && !sets_member && !self.is_polymorphic(record, env))
            })
        };
        let is_left_alone = || {
            self.holds_for_parts(class, |record, _| {
                let destructor = self.methods_of(record).iter().find(|it| is_destructor(it));
                Some(destructor.is_none_or(|it| {
                    is_defaulted(it) && !is_deleted(it) && !it.node.has_keyword("virtual")
                }))
            })
        };
        match name {
            "is_trivially_copyable" => is_copyable(),
            "is_trivially_destructible" => is_left_alone(),
            "is_trivially_constructible" | "is_trivially_default_constructible" => {
                all_hold([is_left_unset(), is_left_alone()])
            }
            "is_trivial" => all_hold([is_left_unset(), is_copyable()]),
            "is_empty" => all_hold(self.with_bases(class).iter().map(|&part| match part {
                Type::Record(record, env) if is_plainly_declared(record) => {
                    Some(self.fields(record, env).is_empty() && !self.is_polymorphic(record, env))
                }
                _ => None,
            })),
            _ => None,
        }
    }

    /// Whether a class, its bases and its members all pass a test. Numbers and pointers do.
    fn holds_for_parts(
        &self,
        class: Type<'a>,
        test: impl Fn(Node<'a>, super::Env<'a>) -> Option<bool>,
    ) -> Option<bool> {
        all_hold(self.parts(class).into_iter().map(|part| match part {
            Type::Record(record, env) if is_plainly_declared(record) => test(record, env),
            Type::Scalar(scalar) if scalar.lanes > 0 => Some(true),
            Type::Pointer(_) | Type::Enum(_) => Some(true),
            _ => None,
        }))
    }

    /// `std::is_invocable`, for a lambda or a functor of the project.
    pub(super) fn is_invocable(&self, functor: Type<'a>, operands: &[Arg<'a>]) -> Option<bool> {
        if !matches!(functor, Type::Lambda(..)) && !self.is_complete(functor)
            || !Arg::Pack(operands).is_known()
            || self.converts_from(functor)
        {
            return None;
        }
        let types = Vec::from_iter(operands.iter().map(|it| it.as_type().without_reference()));
        let Some(resolution) = self.call_functor(functor, &types) else { return Some(false) };
        let Resolution::One(callee) = resolution else { return None };
        // Whether a reference binds, and what `const` allows, is not worked out.
        let function = callee.entity.decl.node;
        let takes_it = |(parameter, &given): (Node<'a>, &Type<'a>)| {
            let is_shared = parameter.has_keyword("const") || !parameter.text().contains('&');
            let wanted = self.type_named(callee.entity.at(parameter)).without_reference();
            let is_number = |ty: Type| matches!(ty, Type::Scalar(it) if it.rank.is_some());
            is_shared
                && (is_number(wanted) && is_number(given)
                    || wanted == given && !matches!(given, Type::Pointer(_)))
        };
        let is_certain = functions::parameters(function).zip(&types).all(takes_it)
            && (function.is("lambda_expression") || functions::is_const_method(function))
            && !is_deleted(&callee.entity.decl)
            && self.meets_constraints(&callee.entity) == Some(true);
        is_certain.then_some(true)
    }
}

fn is_deleted(function: &Decl) -> bool {
    function.node.child("delete_method_clause").is_some()
}

/// Whether all its members are seen, and are the same in every build.
fn is_plainly_declared(record: Node) -> bool {
    let is_anonymous = |member: Node| {
        member.field("type").is_some_and(Node::is_anonymous_member)
            && member.field("type").is_some_and(Node::is_record)
    };
    record.field("body").is_some_and(|body| {
        !body.has_error()
            && !record.item.has_doubt(&body.range())
            && !super::names::inherits_constructors(record)
            && !body.children().any(is_anonymous)
    })
}
