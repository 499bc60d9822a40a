//! Tells apart the overloads whose parameters differ only in `const`, `volatile`, `&` and `&&`.

use super::constness::{Cv, Sign};
use super::conversions::Argument;
use super::overloads::Use;
use super::{At, Program, Type, functions, names};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    /// For a parameter whose qualifiers are not deduced.
    pub(super) fn cannot_bind(&self, parameter: At<'a>, argument: &Argument<'a>) -> bool {
        let Some(source) = argument.source else { return false };
        let is_const = |cv: Cv| cv.includes(Cv::CONST);
        let wanted = || self.cv_of_parameter(parameter).cv();
        let loses = |qualifier: Cv, wanted: Cv, given: Cv| {
            wanted.includes(qualifier) == Some(false) && given.includes(qualifier) == Some(true)
        };
        match (self.type_named(parameter), argument.ty) {
            (Type::Pointer(_), Type::Pointer(_)) => {
                let (wanted, given) = (wanted().pointee(), self.cv_of(source).pointee());
                loses(Cv::CONST, wanted, given) || loses(Cv::VOLATILE, wanted, given)
            }
            (Type::Reference(&own), given)
                if own == given && loses(Cv::VOLATILE, wanted(), self.cv_of(source).top()) =>
            {
                true
            }
            // Another type would be converted to a temporary, and `T&&` may be a reference to an lvalue.
            (Type::Reference(&own), given) if own == given => {
                match written_reference(parameter.node) {
                    Some("&&") => {
                        let names_class = parameter.field("type").is_some_and(|name| {
                            names::is_name(name.node)
                                && self
                                    .lookup(name)
                                    .iter()
                                    .any(|it| it.decl.kind == DeclKind::Record)
                        });
                        (names_class || !self.is_dependent(parameter.node))
                            && self.is_lvalue(source) == Some(true)
                    }
                    _ => {
                        is_const(wanted()) == Some(false)
                            && (self.is_lvalue(source) == Some(false)
                                || is_const(self.cv_of(source).top()) == Some(true))
                    }
                }
            }
            _ => false,
        }
    }

    /// Whether the `&` or `&&` after a method's parameters rules an object out.
    pub(super) fn refuses_object(&self, method: Node<'a>, usage: &Use<'a>) -> bool {
        let Some(sign) = functions::declarator(method).and_then(|it| it.child("ref_qualifier"))
        else {
            return false;
        };
        let is_lvalue = match usage.object {
            Some(object) if object.node.parent().is_some_and(|it| it.operator() == "->") => {
                Some(true)
            }
            Some(object) => self.is_lvalue(object),
            // It is called on `*this`.
            None => usage.site.and(usage.arguments.as_ref()).map(|_| true),
        };
        match is_lvalue {
            Some(true) => sign.text() == "&&",
            Some(false) => sign.text() == "&" && !functions::is_const_method(method),
            None => false,
        }
    }

    /// Whether a parameter takes an argument as it is, where a rival of its type adds a qualifier.
    pub(super) fn binds_better(&self, own: At<'a>, rival: At<'a>, argument: &Argument<'a>) -> bool {
        let is_qualified = rival.node.has_keyword("const") || rival.node.has_keyword("volatile");
        let Some(source) = argument.source.filter(|_| is_qualified) else { return false };
        let ty = self.type_named(own);
        if !matches!(ty, Type::Pointer(_) | Type::Reference(_)) || ty != self.type_named(rival) {
            return false;
        }
        let (own_cv, rival_cv) = (self.cv_of_parameter(own).cv(), self.cv_of_parameter(rival).cv());
        let is_closer =
            |given: Cv| own_cv.same(given) == Some(true) && rival_cv.same(given) == Some(false);
        match (ty, argument.ty) {
            _ if own_cv == rival_cv => false,
            (Type::Pointer(_), Type::Pointer(_) | Type::Array(..)) => {
                is_closer(self.cv_of(source).decayed(argument.ty))
            }
            (Type::Reference(&referred), given) if referred == given => {
                let wants_lvalue = written_reference(own.node) == Some("&");
                let is_const = own_cv.includes(Cv::CONST) == Some(true);
                (is_const
                    && rival_cv.includes(Cv::VOLATILE) == Some(true)
                    && self.cv_of(source).includes(Cv::VOLATILE) == Some(false))
                    || (self.is_lvalue(source) == Some(wants_lvalue)
                        && is_closer(self.cv_of(source).object()))
            }
            _ => false,
        }
    }

    /// `const T*` is more specialised than `T*`, which decides if both take the argument as it is.
    pub(super) fn matches_const_pointer(
        &self,
        parameter: Node<'a>,
        argument: &Argument<'a>,
    ) -> bool {
        let is_const =
            |source| self.cv_of(source).decayed(argument.ty).pointee().includes(Cv::CONST);
        parameter.has_keyword("const")
            && parameter.field("declarator").is_some_and(|it| it.text().starts_with('*'))
            && argument.source.and_then(is_const) == Some(true)
    }

    /// Whether `const` certainly makes two functions overloads: on one of them as a method, or on
    /// what a parameter points or refers to.
    pub fn differ_in_const(&self, a: Node<'a>, b: Node<'a>) -> bool {
        let cv = |parameter| self.cv_of_parameter(At::new(parameter)).cv();
        let differ = |(a, b): (Node<'a>, Node<'a>)| {
            a.has_keyword("const") != b.has_keyword("const") && cv(a).same(cv(b)) == Some(false)
        };
        functions::is_const_method(a) != functions::is_const_method(b)
            || functions::parameters(a).zip(functions::parameters(b)).any(differ)
    }

    /// `None` where only the types of an instance would tell.
    pub(super) fn is_lvalue(&self, at: At<'a>) -> Option<bool> {
        let at = at.with(at.node.unparenthesized());
        let is_built_in = || self.type_of(at).has_only_built_in_operators();
        let is_through_pointer = || {
            matches!(
                at.field("argument").map(|it| self.type_of(it).decayed()),
                Some(Type::Pointer(_))
            )
        };
        match at.node.kind() {
            "number_literal"
            | "char_literal"
            | "true"
            | "false"
            | "compound_literal_expression"
            | "lambda_expression" => Some(false),
            "binary_expression" | "unary_expression" => is_built_in().then_some(false),
            "pointer_expression" if at.node.operator() == "&" => is_built_in().then_some(false),
            "pointer_expression" | "subscript_expression" if is_through_pointer() => Some(true),
            "pointer_expression" | "subscript_expression" => self.returns_lvalue(at),
            "field_expression"
                if self.member_named(at).iter().any(|it| it.decl.kind == DeclKind::Enumerator) =>
            {
                Some(false)
            }
            "field_expression" if at.node.operator() == "->" => Some(true),
            "field_expression" => self.is_lvalue(at.field("argument")?).filter(|&it| it),
            "call_expression" if is_move(at.node) => Some(false),
            "call_expression" => self.forwards_lvalue(at).or_else(|| self.returns_lvalue(at)),
            // In `T x(a);` the argument reads as a parameter.
            "parameter_declaration" if at.node.field("declarator").is_none() => {
                self.is_lvalue(at.field("type")?)
            }
            _ if names::is_name(at.node) => {
                let kind = self.lookup(at).first()?.decl.kind;
                matches!(kind, DeclKind::Variable | DeclKind::Parameter).then_some(true)
            }
            _ => None,
        }
    }

    /// For a call of a function of the project whose return type is written, or of a constructor.
    fn returns_lvalue(&self, call: At<'a>) -> Option<bool> {
        let function =
            self.callee(call).or_else(|| self.reader_of(self.read_adaptor(call)?))?.entity;
        if functions::is_constructor(&function.decl) {
            return Some(false);
        }
        functions::written_return_type(function.decl.node)?;
        self.qualified(self.declared_type(function), self.declared_cv(function))
            .is_reference_to(Sign::Lvalue)
    }

    /// For `std::forward<T>(a)` and `static_cast<T&&>(a)`, where `T` is a template parameter.
    fn forwards_lvalue(&self, call: At<'a>) -> Option<bool> {
        let name = functions::called_name(call.node)?;
        let written = name.template_arguments()?.first_child()?;
        let is_forwarding = match &*name.base_name() {
            "forward" => written.field("declarator").is_none(),
            "static_cast" => written_reference(written) == Some("&&"),
            _ => false,
        };
        let parameter = written.field("type").filter(|_| is_forwarding)?;
        call.env.get(parameter.text())?.is_reference_to(Sign::Lvalue)
    }
}

pub(super) fn is_move(call: Node) -> bool {
    let name = functions::called_name(call).filter(|name| name.base_name() == "move");
    name.is_some_and(|name| name.qualifiers().last().is_some_and(|it| it.text() == "std"))
}

fn written_reference(parameter: Node<'_>) -> Option<&str> {
    let declarator = parameter.field("declarator")?;
    ["&&", "&"].into_iter().find(|sign| declarator.text().starts_with(sign))
}
