//! The standard traits that ask what a class or a functor can do. `None` is "cannot tell".

use super::constness::Cv;
use super::containers::iterator_tags;
use super::conversions::{Argument, Fit};
use super::equality::all_hold;
use super::records::{is_defaulted, is_public};
use super::{Arg, At, Env, Program, Resolution, Type, functions, names};
use crate::syntax::{Decl, Node, Qualifier};

/// A question about one class, without its bases and members.
type Test<'a> = fn(&Program<'a>, Node<'a>, Env<'a>) -> Option<bool>;

impl<'a> Program<'a> {
    /// For a trait of one class of the project.
    pub(super) fn class_trait(&self, name: &str, class: Type<'a>) -> Option<bool> {
        let holds = |test| self.holds_for_parts(class, test);
        match name {
            "is_trivially_copyable" => {
                all_hold([holds(Self::copies_trivially), holds(Self::ends_trivially)])
            }
            "is_trivially_destructible" => holds(Self::ends_trivially),
            "is_trivially_constructible" | "is_trivially_default_constructible" => {
                all_hold([holds(Self::starts_trivially), holds(Self::ends_trivially)])
            }
            "is_trivial" => all_hold(
                [Self::starts_trivially, Self::copies_trivially, Self::ends_trivially].map(holds),
            ),
            "is_empty" => all_hold(self.with_bases(class).iter().map(|&part| match part {
                Type::Record(record, env) if has_only_listed_parts(record) => {
                    Some(self.fields(record, env).is_empty() && !self.is_polymorphic(record, env))
                }
                _ => None,
            })),
            _ => None,
        }
    }

    /// Numbers and pointers pass every test.
    fn holds_for_parts(&self, class: Type<'a>, test: Test<'a>) -> Option<bool> {
        all_hold(self.parts(class).into_iter().map(|part| match part {
            Type::Record(record, env) if self.is_ordinary(record, env) => test(self, record, env),
            Type::Scalar(scalar) if scalar.lanes > 0 => Some(true),
            Type::Pointer(_) | Type::Enum(_) => Some(true),
            _ => None,
        }))
    }

    /// Whether all members are seen, and nothing deletes or hides a function that the compiler makes.
    fn is_ordinary(&self, record: Node<'a>, env: Env<'a>) -> bool {
        let is_unusable = |method: &Decl| {
            is_deleted(method.node)
                || ((functions::is_constructor(method) || is_destructor(method))
                    && !is_public(method.template().unwrap_or(method.node), record))
        };
        has_only_listed_parts(record)
            && !names::inherits_constructors(record)
            && !self.methods_of(record).iter().any(is_unusable)
            && self.fields(record, env).iter().all(|&it| self.declared_cv(it).top() == Cv::NONE)
    }

    fn starts_trivially(&self, record: Node<'a>, env: Env<'a>) -> Option<bool> {
        let is_compilers =
            |it: &Decl| is_defaulted(it) && functions::parameters(it.node).next().is_none();
        let constructors = self.constructors(record);
        Some(
            (constructors.is_empty() || constructors.iter().any(is_compilers))
                && self.fields(record, env).iter().all(|it| it.decl.initializer().is_none())
                && !self.is_polymorphic(record, env),
        )
    }

    fn copies_trivially(&self, record: Node<'a>, env: Env<'a>) -> Option<bool> {
        let written = [false, true].map(|assigns| self.copy_operations(record, env, assigns));
        if written.iter().flatten().any(|it| it.template().is_none())
            || self.is_polymorphic(record, env)
        {
            return Some(false);
        }
        let may_move = |it: &Decl| {
            (functions::is_constructor(it) || it.name.base_name() == "operator=")
                && !is_defaulted(it)
                && functions::head_text(it.node).contains("&&")
        };
        (!self.methods_of(record).iter().any(may_move)).then_some(true)
    }

    fn ends_trivially(&self, record: Node<'a>, _: Env<'a>) -> Option<bool> {
        let destructor = self.methods_of(record).iter().find(|it| is_destructor(it));
        Some(destructor.is_none_or(|it| is_defaulted(it) && !it.node.has_keyword("virtual")))
    }

    pub(super) fn is_base_of(&self, base: Type<'a>, derived: Type<'a>) -> Option<bool> {
        if derived.has_only_built_in_operators() || matches!(derived, Type::Enum(_)) {
            return Some(false);
        }
        if let Some((bases, base)) = iterator_tags(derived, base) {
            return Some(bases.contains(&base));
        }
        (base.is_known() && self.is_complete(derived))
            .then(|| self.with_bases(derived).contains(&base))
    }

    /// `std::is_convertible` for two classes. Copying or a base may be private, so the answer is yes
    /// only for empty structs with no methods, as tags are.
    pub(super) fn is_convertible(&self, from: Type<'a>, to: Type<'a>) -> Option<bool> {
        if let Some((bases, to)) = iterator_tags(from, to) {
            return Some(bases.contains(&to));
        }
        if ![from, to].iter().all(|&it| it.is_known() && self.is_complete(it)) {
            return None;
        }
        let hides_nothing = |class: &Type<'a>| {
            let Type::Record(record, _) = *class else { return false };
            let bases = record.child("base_class_clause").map_or("", Node::text);
            record.is("struct_specifier")
                && self.methods_of(record).is_empty()
                && !bases.contains("private")
                && !bases.contains("protected")
        };
        match self.fit(&Argument::of_type(from), to) {
            None => Some(false),
            Some(Fit::Exact | Fit::Conversion(_)) => {
                let is_tag = self.class_trait("is_empty", from) == Some(true)
                    && self.with_bases(from).iter().all(hides_nothing);
                is_tag.then_some(true)
            }
            Some(_) => None,
        }
    }

    /// nvcc's traits that tell an extended lambda from other types.
    pub(super) fn closure_trait(&self, name: &str, arguments: At<'a>) -> Option<bool> {
        let runs_on_host = match name {
            "__nv_is_extended_device_lambda_closure_type" => false,
            "__nv_is_extended_host_device_lambda_closure_type" => true,
            _ => return None,
        };
        let subject = arguments.with(arguments.node.first_child()?);
        match self.type_named(subject) {
            // A reference to a closure is none, and one made in device code may be a plain one.
            Type::Lambda(lambda, _)
                if self.cv_of(subject) == Cv::NONE && !self.is_device_code(lambda.parent()?) =>
            {
                Some(lambda.has(Qualifier::Device) && lambda.has(Qualifier::Host) == runs_on_host)
            }
            Type::Record(..) => Some(false),
            _ => None,
        }
    }

    /// `std::is_invocable`, for a lambda or a functor of the project.
    pub(super) fn is_invocable(&self, functor: Type<'a>, operands: &[Arg<'a>]) -> Option<bool> {
        let is_seen = matches!(functor, Type::Lambda(..)) || self.is_complete(functor);
        if !is_seen || !Arg::Pack(operands).is_known() || self.converts_from(functor) {
            return None;
        }
        let types = Vec::from_iter(operands.iter().map(|it| it.as_type().without_reference()));
        let Some(resolution) = self.call_functor(functor, &types) else { return Some(false) };
        let Resolution::One(callee) = resolution else { return None };
        // What `const` and references allow is not worked out, so only what they cannot forbid counts.
        let Decl { node: function, scope, .. } = callee.entity.decl;
        let is_open_to_all = match scope.only("field_declaration_list").and_then(Node::parent) {
            Some(record) => {
                functions::is_const_method(function)
                    && functions::declarator(function)
                        .is_some_and(|it| it.child("ref_qualifier").is_none())
                    && is_public(callee.entity.decl.template().unwrap_or(function), record)
            }
            None => !functions::head_text(function).contains("mutable"),
        };
        let takes_it = |(parameter, &given): (Node<'a>, &Type<'a>)| match self
            .type_named(callee.entity.at(parameter))
        {
            Type::Reference(&wanted) => {
                wanted == given
                    && parameter.has_keyword("const")
                    && !parameter.text().contains("&&")
            }
            wanted if wanted == given && self.is_integral_constant(given) => true,
            wanted => wanted.is_number() && given.is_number(),
        };
        let is_certain = is_open_to_all
            && !is_deleted(function)
            && functions::parameters(function).zip(&types).all(takes_it)
            && self.meets_constraints(&callee.entity) == Some(true);
        is_certain.then_some(true)
    }
}

fn is_deleted(function: Node) -> bool {
    function.child("delete_method_clause").is_some()
}

/// Whether a class holds just its fields and bases, as we have read them.
fn has_only_listed_parts(record: Node) -> bool {
    let Some(body) = record.field("body") else { return false };
    let is_anonymous = |member: Node| {
        member.field("type").is_some_and(|it| it.is_record() && it.is_anonymous_member())
    };
    !body.has_error()
        && !record.item.has_doubt(&body.range())
        && !body.children().any(is_anonymous)
        && record.child("base_class_clause").is_none_or(|it| it.child("virtual").is_none())
}

fn is_destructor(method: &Decl) -> bool {
    method.name.is("destructor_name")
}
