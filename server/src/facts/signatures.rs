//! Which function a name means where it is made a pointer: the one that fits the pointer's type.

use super::calls::{Resolution, paired_arguments};
use super::conversions::Argument;
use super::deduction::{Deduction, is_pack};
use super::expressions::is_named_cast;
use super::overloads::Use;
use super::{Arg, At, Entity, Program, functions, names};
use crate::syntax::DeclKind;

impl<'a> Program<'a> {
    /// Whether a name leaves open which overload, or which instance of a template, is meant.
    pub(super) fn needs_signature(&self, name: At<'a>) -> bool {
        if !names::is_name(name.node) {
            return false;
        }
        let found = self.lookup(name);
        let Some(&first) = found.first().filter(|it| it.decl.kind == DeclKind::Function) else {
            return false;
        };
        let written = name.node.template_arguments().map(|list| self.arguments(name.with(list)));
        let is_open = |function: &Entity<'a>| {
            let mut deduction = Deduction::new(self, function);
            deduction.take_written(self, written.unwrap_or_default()) && deduction.lacks_argument()
        };
        let is_overload =
            |other: &Entity<'a>| self.have_same_parameters(*other, first) == Some(false);
        match written {
            // Another of the name may get all its arguments from those that are written.
            Some(list) => Arg::Pack(list).is_known() && found.iter().all(is_open),
            None => found.iter().any(|it| is_open(it) || is_overload(it)),
        }
    }

    /// The parameters of a function's type, as the arguments of a call that it fits exactly.
    pub(super) fn as_arguments(&self, function: At<'a>) -> Option<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        for node in functions::parameters(function.node) {
            let whole = function.with(node);
            let elements =
                if is_pack(node) { self.for_each_element(whole) } else { self.expanded(whole) };
            arguments.extend(elements?.iter().map(|&parameter| Argument {
                source: Some(parameter),
                ..Argument::of_type(self.type_named(parameter).without_reference())
            }));
        }
        Some(arguments)
    }

    /// `None` unless the place of a name certainly picks one function.
    pub(super) fn select_by_signature(
        &self,
        name: At<'a>,
        usage: Use<'a>,
    ) -> Option<Resolution<'a>> {
        let arguments = self.as_arguments(self.function_type_in(self.receiver_of(name)?)?)?;
        // The `const` after a method's parameters is not compared.
        let found = self.lookup(name);
        if found.iter().any(|it| functions::is_const_method(it.decl.node))
            || !arguments.iter().all(|argument| argument.ty.is_known())
        {
            return None;
        }
        let usage = Use { arguments: Some(arguments), ..usage };
        self.select(&found, &usage).filter(|it| matches!(it, Resolution::One(_)))
    }

    /// The parameter, the variable or the type of the cast that takes a function's address.
    fn receiver_of(&self, name: At<'a>) -> Option<At<'a>> {
        let address = name.node.parent().filter(|it| it.is("pointer_expression"));
        let value = address.unwrap_or(name.node);
        let user = name.with(value.parent()?);
        match user.node.kind() {
            "cast_expression" => user.field("type"),
            "init_declarator" => {
                let declaration = user.node.parent()?;
                (declaration.fields("declarator").count() == 1).then(|| user.with(declaration))
            }
            "argument_list" => {
                let call = user.with(user.node.parent()?);
                let called = functions::called_name(call.node);
                if let Some(cast) = called.filter(|it| is_named_cast(&it.base_name())) {
                    return Some(call.with(cast.template_arguments()?.first_child()?));
                }
                let function = self.callee(call)?.entity;
                let mut pairs = paired_arguments(function.decl.node, call.node);
                Some(function.at(pairs.find(|&(given, _)| given == value)?.1))
            }
            _ => None,
        }
    }

    /// A declaration or a type that has a list of parameters, or the alias behind it that has one.
    fn function_type_in(&self, written: At<'a>) -> Option<At<'a>> {
        if functions::parameter_list(written.node).is_some() {
            return Some(written);
        }
        let name = written.field("type").filter(|it| names::is_name(it.node))?;
        let found = self.lookup(name);
        let alias = match name.node.template_arguments() {
            Some(list) => self.instantiate(&found, self.arguments(name.with(list)))?,
            None => *found.first()?,
        };
        let inner = match alias.decl.node.kind() {
            "alias_declaration" => alias.decl.node.field("type")?,
            "type_definition" => alias.decl.node,
            _ => return None,
        };
        self.bounded(|| self.function_type_in(alias.at(inner)))
    }
}
