//! The calls that the compiler makes where none is written.

use super::calls::{Callee, Resolution, declared_by};
use super::conversions::Argument;
use super::equality::same_types;
use super::overloads::Use;
use super::records::methods;
use super::{At, Entity, Instance, Program, Type, functions};
use crate::syntax::Node;

impl<'a> Program<'a> {
    /// What making an object runs besides the constructor that is written: the constructors of its
    /// parts where it has none, its destructors, and the virtual functions that it lists.
    pub fn implied_calls(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let Some(class @ Type::Record(record, _)) = self.made_type(site) else { return Vec::new() };
        let variable = if site.node.fills("declarator") { declared_by(site.node) } else { None };
        let is_static = variable.is_some_and(|decl| {
            super::is_device_variable(decl.node) || decl.node.has_keyword("static")
        });
        let is_destroyed = !is_static && !site.node.is_any(["new_expression", "field_initializer"]);
        let is_default_made = !is_static
            && self.constructors(record).is_empty()
            && variable
                .is_some_and(|decl| decl.initializer().is_none_or(|list| list.text() == "{}"));
        let mut functions = Vec::new();
        for part in self.special_parts(class) {
            let Type::Record(record, env) = *part else { continue };
            for decl in methods(record) {
                let is_called = if decl.name.is("destructor_name") {
                    is_destroyed
                } else if functions::is_constructor(&decl) {
                    is_default_made && functions::parameters(decl.node).next().is_none()
                } else {
                    functions::is_virtual(decl.node)
                };
                if is_called {
                    functions.push(Entity { decl, env });
                }
            }
        }
        functions.into_iter().flat_map(|function| self.definitions_of(function)).collect()
    }

    /// The parts of a class, but not those in a union, which it neither makes nor destroys.
    fn special_parts(&self, class: Type<'a>) -> &'a [Type<'a>] {
        self.recall(&self.types.special_parts, class, || {
            let parts = self.parts(class);
            let has_union = parts.iter().any(
                |part| matches!(part, Type::Record(record, _) if record.is("union_specifier")),
            );
            if has_union { self.with_bases(class) } else { self.keep(parts) }
        })
    }

    /// The default initialisers that making an object runs, and that lead somewhere.
    pub(super) fn member_initializers(&self, site: At<'a>) -> Vec<Instance<'a>> {
        let Some(class @ Type::Record(..)) = self.made_type(site) else { return Vec::new() };
        let mut initializers = Vec::new();
        for part in self.special_parts(class) {
            let Type::Record(record, env) = *part else { continue };
            let is_set_by_constructor = |name: &str| {
                let constructors = self.constructors(record).iter();
                let lists =
                    constructors.filter_map(|decl| decl.node.child("field_initializer_list"));
                let mut members = lists.flat_map(Node::children).filter_map(Node::first_child);
                members.any(|member| member.text() == name)
            };
            for Entity { decl, .. } in self.fields(record, env) {
                if decl.node.field("default_value").is_some()
                    && !is_set_by_constructor(decl.name.text())
                    && !self.sites(decl.node).is_empty()
                {
                    initializers.push(Instance { function: decl.node, env });
                }
            }
        }
        initializers
    }

    fn made_type(&self, site: At<'a>) -> Option<Type<'a>> {
        match self.resolution(site) {
            // `make_unique<T>()` is no cast.
            Resolution::One(callee) if functions::is_constructor(&callee.entity.decl) => {
                self.constructed_type(site).or_else(|| {
                    let (record, env) =
                        self.enclosing_class(callee.entity.at(callee.entity.decl.node))?;
                    Some(Type::Record(record, env))
                })
            }
            _ => self.constructed_type(site),
        }
    }

    /// The methods that a range-based `for` calls, and the type of its elements. `None` unless the
    /// range is a class of the project.
    pub(super) fn range_calls(&self, statement: At<'a>) -> Option<(Vec<Callee<'a>>, Type<'a>)> {
        let range = statement.field("right")?;
        let class = self.type_of(range);
        let begin = self.method(class, "begin", Some(range), Vec::new())?;
        let end = self.method(class, "end", Some(range), Vec::new())?;
        let returned = |callee: Callee<'a>| self.declared_type(callee.entity).without_reference();
        let iterator = returned(begin);
        if let Type::Pointer(element) = iterator {
            return Some((vec![begin, end], *element));
        }
        let element = self.method(iterator, "operator*", None, Vec::new())?;
        let step = self.method(iterator, "operator++", None, Vec::new())?;
        let test =
            self.method(iterator, "operator!=", None, vec![Argument::of_type(returned(end))])?;
        Some((vec![begin, end, element, step, test], returned(element)))
    }

    fn method(
        &self,
        class: Type<'a>,
        name: &str,
        object: Option<At<'a>>,
        arguments: Vec<Argument<'a>>,
    ) -> Option<Callee<'a>> {
        let Type::Record(record, env) = class else { return None };
        let usage = Use { arguments: Some(arguments), object, ..Use::default() };
        match self.select(&self.members(record, env, name), &usage)? {
            Resolution::One(callee) => Some(callee),
            _ => None,
        }
    }

    /// The constructors that turn a call's arguments into its parameters.
    pub(super) fn converting_calls(&self, call: At<'a>, callee: Callee<'a>) -> Vec<Resolution<'a>> {
        let (node, function) = (call.node, callee.entity.decl);
        let arguments: Vec<Node> = match node.field("left").zip(node.field("right")) {
            Some((_, right)) if function.is_member() && !function.is_friend() => vec![right],
            Some((left, right)) => vec![left, right],
            None if node.is("call_expression") => functions::arguments(node).collect(),
            None => Vec::new(),
        };
        let arguments =
            arguments.into_iter().take_while(|node| !node.is("parameter_pack_expansion"));
        let mut calls = Vec::new();
        for (argument, parameter) in arguments.zip(functions::parameters(function.node)) {
            let Some(&decl) = parameter.declared().first() else { continue };
            let wanted = self.declared_type(Entity { decl, ..callee.entity }).without_reference();
            if !matches!(wanted, Type::Record(record, _) if !self.constructors(record).is_empty()) {
                continue;
            }
            let is_converted = argument.is("initializer_list") || {
                let given = self.type_of(call.with(argument));
                let is_another = |&base: &Type<'a>| same_types(base, wanted) == Some(false);
                self.with_bases(given).iter().all(is_another) && given.is_known()
            };
            if is_converted {
                calls.extend(self.construct(wanted, call, Some(argument)));
            }
        }
        calls
    }

    /// Whether a method's class derives from a library's template that is given the class itself,
    /// as Thrust's iterator adaptors are.
    pub(super) fn may_be_called_by_base(&self, method: Node<'a>) -> bool {
        let Some(record) = method.ancestors().find(|node| node.is_record()) else { return false };
        let Some(own_name) = record.field("name").map(Node::base_name) else { return false };
        let mut bases = record.child("base_class_clause").into_iter().flat_map(Node::children);
        bases.any(|base| {
            base.template_arguments().is_some_and(|list| list.text().contains(&*own_name))
                && self.lookup(At::new(base)).is_empty()
        })
    }
}
