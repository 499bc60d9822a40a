//! The class that an expression works with, and what that class is made of.

use super::records::no_unique_address;
use super::{Arg, At, Entity, Program, Type, functions};
use crate::syntax::Node;

impl<'a> Program<'a> {
    /// The definition of a node's class; for a member access, of the object's class.
    pub fn class_of(&self, at: At<'a>) -> Option<At<'a>> {
        let of =
            if at.node.is("field_expression") { self.object_type(at)? } else { self.type_at(at) };
        if let Type::Record(node, env) = of.element() { Some(At { node, env }) } else { None }
    }

    /// The class of a constructor or a destructor that has a body, or is defaulted outside it.
    pub fn class_made_or_destroyed_by(&self, function: At<'a>) -> Option<Type<'a>> {
        let is_outside = functions::declaration(function.node)
            .filter(functions::is_constructor_or_destructor)?
            .name
            .is("qualified_identifier");
        let defaulted = function.node.child("default_method_clause").filter(|_| is_outside);
        let body = function.node.field("body").or(defaulted)?;
        let (record, env) = self.enclosing_class(function.with(body))?;
        Some(Type::Record(record, env))
    }

    /// The data members of a class, of its bases, and of the classes that it holds by value.
    pub fn all_fields(&self, class: At<'a>) -> Vec<Entity<'a>> {
        let records = self.parts(Type::Record(class.node, class.env)).into_iter();
        records
            .flat_map(|part| {
                if let Type::Record(record, env) = part {
                    self.fields(record, env)
                } else {
                    Vec::new()
                }
            })
            .collect()
    }

    /// The first attribute of a class that has members, all of them empty and
    /// `[[no_unique_address]]`.
    pub fn vanishing_member(&self, class: At<'a>) -> Option<Node<'a>> {
        let fields = self.fields(class.node, class.env);
        let is_empty = |of: Type<'a>| self.layout(of).is_some_and(|layout| layout.data_size == 0);
        let attributes: Vec<Node> = fields
            .iter()
            .map(|entity| no_unique_address(entity.decl.node))
            .collect::<Option<_>>()?;
        let first = *attributes.first()?;
        is_empty(Type::Record(class.node, class.env)).then_some(first)
    }

    /// How many numbers and pointers an object is made of.
    pub fn scalar_count(&self, of: Type<'a>) -> Option<u64> {
        self.bounded(|| match of {
            Type::Array(element, count) => self.scalar_count(*element)?.checked_mul(count?),
            Type::Foreign("array", &[element, Arg::Value(count)]) => {
                self.scalar_count(element.as_type())?.checked_mul(count.try_into().ok()?)
            }
            Type::Record(record, env) => {
                let parts = self
                    .fields(record, env)
                    .into_iter()
                    .map(|entity| self.declared_type(entity))
                    .chain(self.bases(record, env));
                let counts = parts.filter_map(|part| self.scalar_count(part));
                Some(if record.is("union_specifier") {
                    counts.min()?
                } else {
                    counts.fold(0, u64::saturating_add)
                })
            }
            Type::Scalar(scalar) => Some(scalar.lanes.max(1).into()),
            _ => Some(1),
        })
    }
}
