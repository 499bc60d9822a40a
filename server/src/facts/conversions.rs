//! How well an argument fits a parameter.

use super::constness::Cv;
use super::containers::{is_standard_class, iterator_tags};
use super::equality::same_types;
use super::iterators::is_iterator_class;
use super::library_types::Scalar;
use super::overloads::Use;
use super::{At, Entity, Program, Type, functions};
use crate::syntax::{DeclKind, Node};

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub ty: Type<'a>,
    pub is_literal: bool,
    /// The expression, or the parameter of an explicit instantiation.
    pub source: Option<At<'a>>,
}

impl<'a> Argument<'a> {
    pub fn of_type(ty: Type<'a>) -> Self {
        Self { ty, is_literal: false, source: None }
    }
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// From an enum to its underlying type.
    Underlying,
    Promotion,
    /// With the distance from a class to its base.
    Conversion(u16),
    /// By a constructor or a conversion operator, if one of them takes it.
    ByUser,
    Ellipsis,
    Unknown,
}

impl<'a> Program<'a> {
    pub(super) fn passed(&self, expression: At<'a>) -> Argument<'a> {
        Argument {
            ty: self.type_of(expression),
            is_literal: expression.node.is("number_literal"),
            source: Some(expression),
        }
    }

    /// A string or a braced list, as a reference to an array takes it.
    pub(super) fn array_made_of(&self, argument: &Argument<'a>) -> Option<Type<'a>> {
        let source = argument.source?;
        let (element, length) = if source.node.is("string_literal") {
            // With the closing quote in place of the final zero.
            let text = source.node.text().strip_prefix('"').filter(|it| !it.contains('\\'))?;
            (argument.ty.pointee(), text.len())
        } else {
            let entries = self.expanded_list(source.with(source.node.only("initializer_list")?))?;
            let first = self.type_of(*entries.first()?);
            let is_uniform = entries.iter().all(|&entry| self.type_of(entry) == first);
            (if is_uniform { first } else { Type::Unknown }, entries.len())
        };
        Some(Type::Array(self.arena.alloc(element), Some(length as u64)))
    }

    /// `None` when the argument cannot be passed.
    pub(super) fn fit(&self, argument: &Argument<'a>, parameter: Type<'a>) -> Option<Fit> {
        use Type::*;
        let (from, to) = (argument.ty.decayed(), parameter.decayed());
        let is_same = same_types(from, to);
        let distance = |derived: Type<'a>, base: Type<'a>| {
            self.with_bases(derived)
                .iter()
                .position(|&other| other == base)
                .map(|steps| steps as u16)
        };
        match (from, to) {
            (_, Invalid) => None,
            _ if has_several_entries(argument)
                && parameter.has_only_built_in_operators()
                && !matches!(parameter, Array(..)) =>
            {
                None
            }
            _ if is_same == Some(true) => Some(Fit::Exact),
            (Foreign("nullptr_t", _), Pointer(_)) => Some(Fit::Conversion(0)),
            (Foreign("nullptr_t", _), Scalar(to)) if to.name == "cudaStream_t" => {
                Some(Fit::Conversion(0))
            }
            (Foreign("nullptr_t", _), Scalar(_) | Enum(_)) => None,
            _ if let Some((bases, to)) = iterator_tags(from, to) => {
                bases.iter().position(|&base| base == to).map(|steps| Fit::Conversion(steps as u16))
            }
            _ if is_same.is_none() => Some(Fit::Unknown),
            (Record(..), _) if let Some(steps) = distance(from, to) => Some(Fit::Conversion(steps)),
            (Record(..), _) if !self.is_complete(from) && !self.is_integral_constant(from) => {
                Some(Fit::Unknown)
            }
            (Foreign(name, _), Foreign(other, _))
                if name == other
                    && (name == "integer_sequence" || self.is_integral_constant(from)) =>
            {
                None
            }
            (Record(..), Foreign(..)) if self.is_integral_constant(to) => None,
            (Foreign(name, _), Scalar(to))
                if to.lanes > 1 && (is_standard_class(name) || name == "device_ptr") =>
            {
                None
            }
            (Foreign(..), Scalar(_)) | (Lambda(..), Pointer(Function)) | (_, Foreign(..)) => {
                Some(Fit::ByUser)
            }
            (Record(..) | Foreign(..) | Lambda(..), _) | (_, Record(..)) => {
                (self.converts_by_operator(from, to) || self.converts_to(from, to))
                    .then_some(Fit::ByUser)
            }
            (Pointer(_), Pointer(Void)) => Some(Fit::Conversion(u16::MAX)),
            (Pointer(from), Pointer(to)) => distance(*from, *to).map(Fit::Conversion),
            (Pointer(_), Scalar(to)) => (to.name == "bool").then_some(Fit::Conversion(u16::MAX)),
            (Scalar(from), Pointer(_)) => {
                (argument.is_literal && from.is_integer()).then_some(Fit::Conversion(0))
            }
            (Scalar(from), Scalar(to)) => fit_of_scalars(from, to),
            (Enum(node), Scalar(_)) if let Some(base) = node.field("base") => {
                match self.type_named(At::new(base)) {
                    // The type that it is declared with is better than what that is promoted to.
                    base if base == to => Some(Fit::Underlying),
                    base => self.fit(&Argument::of_type(base), to),
                }
            }
            (Enum(_), Scalar(to)) if to.name == "int" => Some(Fit::Promotion),
            (Enum(_), Scalar(_)) => Some(Fit::Conversion(0)),
            _ => None,
        }
    }

    pub(super) fn converts_from(&self, class: Type<'a>) -> bool {
        self.may_have_conversion(class, |_| true)
    }

    /// Whether a class has a conversion operator that passes a test, or a base that we do not see.
    fn may_have_conversion(&self, class: Type<'a>, test: impl Fn(Entity<'a>) -> bool) -> bool {
        self.with_bases(class).iter().any(|base| match *base {
            Type::Record(record, env) => self
                .methods_of(record)
                .iter()
                .any(|&decl| decl.name.is("operator_cast") && test(Entity { decl, env })),
            other => matches!(other, Type::Foreign(..) | Type::Unknown),
        })
    }

    /// Only one conversion may be the user's, so what the operator gives must need no other.
    fn converts_by_operator(&self, class: Type<'a>, to: Type<'a>) -> bool {
        let may_fit = |operator: Entity<'a>| match self.declared_type(operator).without_reference()
        {
            _ if operator.decl.template().is_some() => true,
            result @ Type::Record(..) => {
                self.with_bases(result).iter().any(|&it| same_types(it, to) != Some(false))
            }
            result => self.fit(&Argument::of_type(result), to).is_some_and(|it| it != Fit::ByUser),
        };
        self.may_have_conversion(class, may_fit)
    }

    /// For an object that converts to one type of number: how well that fits a parameter for another.
    pub(super) fn fit_after_conversion(
        &self,
        argument: &Argument<'a>,
        parameter: At<'a>,
    ) -> Option<Fit> {
        let &[Type::Record(record, env)] = self.with_bases(argument.ty) else { return None };
        let operators = self.methods_of(record).iter().filter(|it| it.name.is("operator_cast"));
        let results =
            Vec::from_iter(operators.map(|&decl| self.declared_type(Entity { decl, env })));
        let (result, wanted) = (results.first()?.without_reference(), self.type_named(parameter));
        let is_reference = |ty: &Type| matches!(ty, Type::Reference(_));
        let is_plain = results.iter().all(|it| it.without_reference() == result)
            && result.is_number()
            && wanted.without_reference().is_number()
            && (!is_reference(&wanted) || results.iter().any(is_reference));
        self.fit(&Argument::of_type(result), wanted).filter(|_| is_plain)
    }

    fn converts_to(&self, from: Type<'a>, class: Type<'a>) -> bool {
        let Type::Record(record, env) = class else { return false };
        // Only one conversion may be the user's, so the constructor must take the argument as it is.
        let is_too_far = |constructor: Node<'a>| {
            let Some(node) = functions::parameters(constructor).next() else { return true };
            match (from, self.type_named(At { node, env }).decayed()) {
                // A copy converts nothing.
                (_, taken) if taken == class => true,
                (Type::Scalar(number), Type::Record(..)) => number.rank.is_some(),
                (Type::Record(..), taken @ Type::Record(..)) => {
                    self.is_complete(from)
                        && self.with_bases(from).iter().all(|base| base.name() != taken.name())
                }
                (Type::Record(..), taken) => taken.has_only_built_in_operators(),
                _ => false,
            }
        };
        let takes_one = |node: Node<'a>| {
            let required =
                functions::parameters(node).filter(|node| node.is("parameter_declaration"));
            functions::parameters(node).next().is_some()
                && required.count() <= 1
                && node.child("explicit_function_specifier").is_none()
                && !is_too_far(node)
        };
        record.field("body").is_none_or(|body| body.child("using_declaration").is_some())
            || self.constructors(record).iter().any(|constructor| takes_one(constructor.node))
    }

    /// Whether a method is called on a `const` object. Types leave `const` out, so this reads the
    /// declarations.
    pub(super) fn is_const_object(&self, usage: &Use<'a>) -> Option<bool> {
        match usage.object {
            Some(object) if self.is_library_iterator(object) => self.gives_const_elements(object),
            Some(object) => {
                let by_type = || self.cv_of_object(object).includes(Cv::CONST);
                let is_direct = || object.node.parent().is_none_or(|it| it.operator() != "->");
                match self.is_const(object) {
                    // A template's argument may bring the `const`.
                    Some(false) => Some(is_direct() && by_type() == Some(true)),
                    written => written.or_else(by_type),
                }
            }
            None => is_in_const_method(usage.site?.node),
        }
    }

    fn is_library_iterator(&self, at: At<'a>) -> bool {
        matches!(self.type_of(at), Type::Foreign(class, _) if is_iterator_class(class))
    }

    /// Our types of the libraries' iterators leave that out, so it is read from where one comes from.
    fn gives_const_elements(&self, iterator: At<'a>) -> Option<bool> {
        let iterator = iterator.with(iterator.node.unparenthesized());
        // A constant pointer may lead to an object that is not.
        let Type::Record(..) = self.type_of(iterator).pointee() else { return None };
        if let Some(variable) = self.variable(iterator) {
            let written = variable.decl.node.field("type")?;
            return match &*written.base_name() {
                "const_iterator" => Some(true),
                "auto" => self.bounded(|| {
                    self.gives_const_elements(variable.at(variable.decl.initializer()?))
                }),
                _ => None,
            };
        }
        let access = iterator.field("function").filter(|it| it.node.operator() == ".")?;
        let container = access.field("argument")?;
        let Type::Foreign("vector" | "array" | "deque" | "list", [element, ..]) =
            self.type_of(container)
        else {
            return None;
        };
        match access.node.field("field")?.text() {
            "cbegin" | "cend" => Some(true),
            "begin" | "end" => element.cv().with(self.cv_of(container).top()).includes(Cv::CONST),
            _ => None,
        }
    }

    /// For a pointer, whether what it points to is.
    fn is_const(&self, at: At<'a>) -> Option<bool> {
        let at = at.with(at.node.unparenthesized());
        let (decl, outer) = match at.node.kind() {
            _ if self.is_library_iterator(at) => return self.gives_const_elements(at),
            "this" => return is_in_const_method(at.node),
            "compound_literal_expression" => return Some(false),
            "field_expression" => (self.member_named(at).first()?.decl, at.field("argument")),
            "call_expression" if self.cast_target(at.field("function")?).is_some() => {
                let target = at.node.field("function")?;
                return Some(
                    target.template_arguments().unwrap_or(target).text().contains("const"),
                );
            }
            _ if let Some(callee) = self.callee(at) => (callee.entity.decl, None),
            "subscript_expression" | "pointer_expression" => {
                return self.is_const(at.field("argument")?);
            }
            _ => (self.variable(at)?.decl, None),
        };
        let mut chain = decl.declarator().into_iter().flat_map(Node::declarator_chain);
        let is_indirect =
            chain.any(|node| node.is_any(["pointer_declarator", "reference_declarator"]));
        // Behind `auto` or an alias, the declaration does not show what a pointer points to.
        if !is_indirect && matches!(self.type_of(at), Type::Pointer(_)) {
            return None;
        }
        if decl.node.has_keyword("const")
            || (decl.node.has_keyword("constexpr") && decl.kind != DeclKind::Function)
        {
            return Some(true);
        }
        if is_indirect {
            // `auto&` and `T*` take the `const` of what they are given.
            let written = decl.node.field("type")?;
            let is_deduced = written.is("placeholder_type_specifier")
                || self.is_dependent(written) && !written.is("template_type");
            return (!is_deduced).then_some(false);
        }
        if decl.kind == DeclKind::Function || decl.node.has_keyword("mutable") {
            return Some(false);
        }
        if let Some(outer) = outer {
            return self.is_const(outer);
        }
        if decl.is_member() {
            return is_in_const_method(at.node);
        }
        let is_copied = |lambda: Node| {
            let captures = lambda.field("captures").map_or("", Node::text);
            !lambda.contains(decl.node)
                && !captures.contains('&')
                && !functions::head_text(lambda).contains("mutable")
        };
        Some(
            !decl.is_global()
                && at.node.ancestors().any(|node| node.is("lambda_expression") && is_copied(node)),
        )
    }
}

/// Whether an argument is like `{a, b}`.
fn has_several_entries(argument: &Argument) -> bool {
    let list = argument.source.and_then(|it| it.node.only("initializer_list"));
    list.is_some_and(|list| {
        list.children().filter(|it| !it.is("parameter_pack_expansion")).count() > 1
    })
}

fn is_in_const_method(node: Node) -> Option<bool> {
    node.ancestors().find(|node| node.is("function_definition")).map(functions::is_const_method)
}

fn fit_of_scalars(from: Scalar, to: Scalar) -> Option<Fit> {
    match (from.rank, to.rank) {
        (Some(_), Some(_)) => {
            let is_promotion = (from.is_integer() && from.size < 4 && to.name == "int")
                || (from.name, to.name) == ("float", "double");
            Some(if is_promotion { Fit::Promotion } else { Fit::Conversion(0) })
        }
        _ if to.name == "dim3" || (to.name == "cudaStream_t" && from.is_integer()) => {
            Some(Fit::ByUser)
        }
        // Vectors convert to nothing, while `__half` and its like convert to and from numbers.
        _ if [from, to].iter().any(|scalar| scalar.rank.is_none() && scalar.lane_count() > 1) => {
            None
        }
        _ => Some(Fit::ByUser),
    }
}
