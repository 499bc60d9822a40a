//! The classes that a piece of code works with.

use super::records::no_unique_address;
use super::{Arg, At, Entity, Program, Type, functions};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    /// The definition of a node's class; for a member access, of the object's class.
    pub fn class_of(&self, at: At<'a>) -> Option<At<'a>> {
        let of = if at.node.is("field_expression") { self.object_type(at)? } else { self.type_at(at) };
        if let Type::Record(node, env) = of.element() { Some(At { node, env }) } else { None }
    }

    /// The data members of a class, of its bases, and of the classes that it holds by value.
    pub fn all_fields(&self, class: At<'a>) -> Vec<Entity<'a>> {
        let records = self.parts(Type::Record(class.node, class.env)).into_iter();
        records
            .flat_map(|part| if let Type::Record(record, env) = part { self.fields(record, env) } else { Vec::new() })
            .collect()
    }

    /// The `[[no_unique_address]]` attributes within a class by which a member starts in another's tail padding.
    pub fn overlapping_members(&self, class: At<'a>) -> Vec<Node<'a>> {
        let layouts = self.parts(Type::Record(class.node, class.env)).into_iter().filter_map(|part| self.layout(part));
        layouts.flat_map(|layout| layout.overlapped.clone()).collect()
    }

    /// The first attribute of a class that has members, all of them empty and `[[no_unique_address]]`.
    pub fn vanishing_member(&self, class: At<'a>) -> Option<Node<'a>> {
        let fields = self.fields(class.node, class.env);
        let is_empty = |of: Type<'a>| self.layout(of).is_some_and(|layout| layout.data_size == 0);
        let attributes: Vec<Node> = fields.iter().map(|it| no_unique_address(it.decl.node)).collect::<Option<_>>()?;
        attributes.first().copied().filter(|_| is_empty(Type::Record(class.node, class.env)))
    }

    /// How many numbers and pointers an object is made of.
    pub fn scalar_count(&self, of: Type<'a>) -> Option<u64> {
        self.evaluation.bounded(|| match of {
            Type::Array(element, count) => self.scalar_count(*element)?.checked_mul(count?),
            Type::Foreign("array", &[Arg::Type(element), Arg::Value(count)]) => {
                self.scalar_count(element)?.checked_mul(count.try_into().ok()?)
            }
            Type::Record(record, env) => {
                let parts = self
                    .fields(record, env)
                    .into_iter()
                    .map(|it| self.declared_type(it))
                    .chain(self.bases(record, env));
                let counts = parts.filter_map(|part| self.scalar_count(part));
                Some(if record.is("union_specifier") { counts.min()? } else { counts.fold(0, u64::saturating_add) })
            }
            Type::Scalar(scalar) => Some(scalar.lanes.max(1).into()),
            _ => Some(1),
        })
    }

    /// Whether a class has no tag, gets its name from a typedef outside any function, and needs no destructor.
    pub fn is_named_by_typedef(&self, class: At<'a>) -> bool {
        let declaration = class.node.ancestors().find(|it| !it.is("type_descriptor"));
        class.node.field("name").is_none()
            && declaration
                .is_some_and(|it| it.is_any(["type_definition", "alias_declaration"]) && !it.has_keyword("const"))
            && functions::innermost(class.node).is_none()
            && !self.has_destructor(Type::Record(class.node, class.env))
    }

    /// The classes whose destructor the standard library calls through `std::destroy_at` for this declaration or call.
    pub fn destroyed_by_library(&self, at: At<'a>) -> Vec<At<'a>> {
        let mut pending: Vec<Type> = match at.node.kind() {
            "declaration" if at.node.has_keyword("extern") => Vec::new(),
            "declaration" => at
                .node
                .declared()
                .into_iter()
                .filter(|it| it.kind == DeclKind::Variable)
                .map(|decl| self.declared_type(Entity { decl, env: at.env }))
                .collect(),
            "compound_literal_expression" => vec![self.type_of(at)],
            _ => return self.destroyed_by_call(at).unwrap_or_default(),
        };
        pending = pending.into_iter().flat_map(|whole| self.parts(whole)).collect();
        pending.into_iter().flat_map(|it| self.elements(it)).collect()
    }

    fn destroyed_by_call(&self, call: At<'a>) -> Option<Vec<At<'a>>> {
        let function = call.field("function")?;
        let object = function.node.only("field_expression").and_then(|_| self.object_type(function));
        let direct = |it: Type<'a>| if let Type::Record(node, env) = it { vec![At { node, env }] } else { Vec::new() };
        Some(match (&*functions::called_name(call.node)?.base_name(), object) {
            ("destroy_at" | "destroy_n" | "destroy", None) if self.callee(call).is_none() => {
                direct(self.type_of(call.with(functions::arguments(call.node).next()?)).pointee())
            }
            ("reset" | "emplace", Some(Type::Foreign("optional", &[Arg::Type(value)]))) => direct(value),
            (
                "push_back" | "emplace_back" | "resize" | "reserve" | "clear" | "pop_back" | "erase" | "insert",
                Some(container),
            ) => self.elements(container),
            (_, None) => self.parts(self.type_named(function)).into_iter().flat_map(|it| self.elements(it)).collect(),
            _ => Vec::new(),
        })
    }

    fn elements(&self, container: Type<'a>) -> Vec<At<'a>> {
        match container {
            Type::Foreign("vector" | "priority_queue", &[Arg::Type(Type::Record(node, env)), ..]) => {
                vec![At { node, env }]
            }
            Type::Foreign("vector", &[Arg::Type(inner), ..]) => self.elements(inner),
            _ => Vec::new(),
        }
    }
}
