//! Which calls cicc inlines, and the constant arguments that it then folds.

use super::calls::passed_to;
use super::env::Binding;
use super::leads::Lead;
use super::{Arg, At, Edge, Entity, Instance, Program, Type, Value, functions, names};
use crate::syntax::{DeclKind, Node, Qualifier};

/// Bound in an instance whose caller does not use what it returns.
pub(super) const RESULT_UNUSED: &str = "<result unused>";

/// Bound, in an instance of a method, to the `literals_in` its object.
pub(super) const CONSTANT_OBJECT: &str = "<constant object>";

impl<'a> Program<'a> {
    pub fn is_inlined(&self, call: &Edge<'a>) -> bool {
        let function = call.callee.function;
        let is_free = self.mode().optimises && !self.is_qualified(function, Qualifier::NoInline);
        // A function whose address is taken has a copy of its own.
        let is_call = !call.site.is_doubtful()
            && (!names::is_name(call.site) || call.site.fills("declarator"));
        is_call && !self.is_kernel(function) && (is_free || function.has(Qualifier::ForceInline))
    }

    /// What the optimiser may know of an object whose value we do not: any member of `T{1, 2}`, which
    /// is `Inlined(None)`, or the flags of `T{n, true}`. A variable may start as such a thing.
    pub(super) fn literals_in(&self, object: At<'a>) -> Option<Arg<'a>> {
        let list = match self.variable(object) {
            Some(Entity { decl, .. }) if decl.is_global() || decl.is_member() => None,
            Some(Entity { decl, env }) if decl.kind == DeclKind::Parameter => {
                let bound = env.get(decl.name.text());
                return bound.filter(|it| matches!(it, Arg::Inlined(None) | Arg::InlinedFlags));
            }
            Some(variable) if self.starts_with_flag(variable) => return Some(Arg::InlinedFlags),
            Some(variable) => variable.decl.initializer(),
            None if object.node.is("compound_literal_expression") => object.node.field("value"),
            None => Some(object.node),
        };
        let list = list.filter(|it| it.kind().ends_with("_list") && it.first_child().is_some())?;
        let entries = || list.children().map(|it| it.field("value").unwrap_or(it));
        let is_flag = |entry: Node| entry.is_any(["true", "false"]);
        let is_number = |entry: Node| entry.is_any(["number_literal", "null"]);
        match (entries().any(is_flag), entries().any(is_number)) {
            (true, false) if !entries().all(is_flag) => Some(Arg::InlinedFlags),
            (true, _) => Some(Arg::Inlined(None)),
            (false, _) => entries().all(is_number).then_some(Arg::Inlined(None)),
        }
    }

    /// What the optimiser knows of an object that is passed to an inlined function.
    fn folded_object(&self, argument: At<'a>, parameter: Entity<'a>) -> Option<Arg<'a>> {
        // The mask puts a number for the braces of a default argument.
        if argument.node.is("number_literal") && argument.node.fills("default_value") {
            return Some(Arg::Inlined(None));
        }
        let class = self.declared_type(parameter).without_reference();
        let is_of_class = argument.node.is("initializer_list") || self.type_of(argument) == class;
        if is_of_class
            && let Value::Compound(members) = self.initial_value(argument, class)
            && members.iter().any(|member| member.known().is_some())
            && self.keeps_members(parameter)
        {
            return Some(Arg::InlinedObject(members));
        }
        self.literals_in(argument)
    }

    /// Whether a parameter certainly has the members of its argument throughout its function.
    fn keeps_members(&self, parameter: Entity<'a>) -> bool {
        let (decl, ty) = (parameter.decl, self.declared_type(parameter));
        let has_own_copy = |part: Type<'a>| matches!(part, Type::Record(record, env) if !self.copy_operations(record, env, false).is_empty());
        if !matches!(ty, Type::Reference(_)) && self.parts(ty).into_iter().any(has_own_copy) {
            return false;
        }
        let reads_number = |mention: Node<'a>| {
            let place = parameter.at(self.whole_place(parameter.at(mention)));
            matches!(self.type_of(place), Type::Scalar(_) | Type::Enum(_))
        };
        decl.node.has_keyword("const")
            || (self.writes(decl).is_empty() && self.uses(decl).all(reads_number))
    }

    /// Whether a local object has no initialiser, and its class gives one of its flags a literal.
    fn starts_with_flag(&self, variable: Entity<'a>) -> bool {
        if variable.decl.initializer().is_some() {
            return false;
        }
        let Type::Record(record, env) = self.declared_type(variable) else { return false };
        let constructor = variable.decl.declarator().and_then(|it| self.callee(variable.at(it)));
        let definition = constructor.and_then(|it| it.definition);
        // Its body may set the flag again.
        if definition.and_then(|it| it.field("body")?.first_child()).is_some() {
            return false;
        }
        let listed = definition.and_then(|it| it.child("field_initializer_list"));
        let entries = listed.into_iter().flat_map(Node::children);
        let given = entries.filter_map(|entry| entry.children().last()?.first_child());
        let defaults = self.fields(record, env).into_iter().filter_map(|it| it.decl.initializer());
        given.chain(defaults).any(|value| value.is_any(["true", "false"]))
    }

    /// A string literal, or a parameter that was given one.
    fn is_constant_text(&self, argument: At<'a>) -> bool {
        argument.node.is_any(["string_literal", "concatenated_string"])
            || (argument.node.is("identifier")
                && argument.env.get(argument.node.text()) == Some(Arg::Inlined(None)))
    }

    /// Turns `Inlines` into `Calls`.
    pub(super) fn with_arguments_bound(&self, lead: Lead<'a>) -> Lead<'a> {
        let Lead::Inlines { call, callee } = lead else { return lead };
        let bind = || Some(self.with_constants(call, callee));
        Lead::Calls(self.recall(&self.calls.inlined, call, bind).unwrap_or(callee))
    }

    /// Binds the arguments that inlining will fold.
    pub(super) fn with_constants(&self, call: At<'a>, callee: Instance<'a>) -> Instance<'a> {
        let is_lambda = callee.function.is("lambda_expression");
        let is_call = !names::is_name(call.node) || call.node.fills("declarator");
        if !is_call
            || call.node.is_launch()
            || self.is_qualified(callee.function, Qualifier::NoInline)
        {
            return callee;
        }
        // A lambda sees the constants of the function around it.
        let callee = if is_lambda {
            callee
        } else {
            Instance { env: self.without_inlined(callee.env), ..callee }
        };
        let mut arguments = passed_to(callee.function, call.node).into_iter();
        let mut constants: Vec<Binding> = Vec::new();
        for (index, parameter) in functions::parameters(callee.function).enumerate() {
            let argument = match arguments.next() {
                Some(node) if node.is("parameter_pack_expansion") => break,
                Some(node) => Some(call.with(node)),
                None => self.default_argument(callee.function, index).map(|node| callee.at(node)),
            };
            let (Some(argument), Some(&decl)) = (argument, parameter.declared().first()) else {
                continue;
            };
            let ty = self.declared_type(Entity { decl, env: callee.env }).without_reference();
            let is_folded = match ty {
                Type::Scalar(scalar) => scalar.is_integer(),
                Type::Pointer(_) | Type::Array(..) if self.is_constant_text(argument) => true,
                Type::Pointer(_) => self.value(argument) == Value::Known(0),
                other => matches!(other, Type::Enum(_)),
            };
            let is_single = !super::deduction::is_pack(parameter);
            if let Some(value) = self.compared_float(argument, decl, ty) {
                constants.push((decl.name.text(), Arg::InlinedFloat(value.to_bits())));
            } else if ty.has_members() && is_single {
                let object = self.folded_object(argument, Entity { decl, env: callee.env });
                constants.extend(object.map(|it| (decl.name.text(), it)));
            } else if is_folded && is_single {
                match self.value(argument).converted_to(ty) {
                    Value::Runtime => {}
                    value => constants.push((decl.name.text(), Arg::Inlined(value.known()))),
                }
            }
        }
        let access = call.field("function").filter(|it| it.node.operator() == ".");
        let literals = access.and_then(|it| self.literals_in(it.field("argument")?));
        constants.extend(literals.map(|it| (CONSTANT_OBJECT, it)));
        if call.node.is("call_expression")
            && self.may_drop_asm(callee.function)
            && self.is_discarded(call)
        {
            constants.push((RESULT_UNUSED, Arg::Inlined(None)));
        }
        Instance { env: self.extend(callee.env, &constants), ..callee }
    }

    /// It may stand on a prototype.
    fn default_argument(&self, function: Node<'a>, index: usize) -> Option<Node<'a>> {
        let of =
            |declaration| functions::parameters(declaration).nth(index)?.field("default_value");
        of(function).or_else(|| self.prototypes_of(function).into_iter().find_map(of))
    }
}
