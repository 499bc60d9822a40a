//! What a `thrust::device_vector` runs on the device when it is made, resized or assigned.

use super::calls::Resolution;
use super::construction::constructor_arguments;
use super::conversions::Argument;
use super::iterators::holds_device_iterator;
use super::overloads::Use;
use super::records::{is_defaulted, takes_own_class};
use super::{At, Callee, Entity, Program, Type, functions};
use crate::syntax::{Decl, Node};

impl<'a> Program<'a> {
    /// The constructor and the destructor of its elements, and the functor of an iterator that they
    /// are read from.
    pub(super) fn element_calls(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let Some((element, list)) = self.filled_vector(site) else { return Vec::new() };
        if self.mode().thrust_runs_on_host {
            return Vec::new();
        }
        let arguments = self.passed_in(site, list).unwrap_or_default();
        // An iterator over the host's memory is read there.
        let source = arguments.first().map(|it| it.ty).filter(|&it| holds_device_iterator(it));
        let mut callees = Vec::from_iter(source.and_then(|it| self.reader_of(it)));
        let Type::Record(record, env) = element else { return callees };
        let is_destructor = |decl: &&Decl| decl.name.is("destructor_name") && !is_defaulted(decl);
        if let Some(&decl) = self.methods_of(record).iter().find(is_destructor) {
            callees.extend(self.definitions_of(Entity { decl, env }));
        }
        let constructor = match arguments[..] {
            [Argument { ty: Type::Scalar(_), .. }] => self.construct(element, site, None),
            [Argument { ty: Type::Scalar(_), .. }, value] if value.ty == element => {
                let constructors =
                    self.constructors(record).iter().filter(|it| takes_own_class(it));
                let copying = Vec::from_iter(constructors.map(|&decl| Entity { decl, env }));
                // With both a copy and a move constructor, we cannot tell which runs.
                let usage =
                    Use { arguments: Some(vec![Argument::of_type(element)]), ..Use::default() };
                self.select(&copying, &usage).filter(|_| copying.len() == 1)
            }
            _ => None,
        };
        callees.extend(constructor.and_then(Resolution::only));
        callees
    }

    /// The element of the vector that a site fills, and the site's arguments.
    fn filled_vector(&self, site: At<'a>) -> Option<(Type<'a>, Option<Node<'a>>)> {
        let is_refill = functions::called_name(site.node)
            .is_some_and(|name| matches!(name.text(), "resize" | "assign"));
        let (vector, list) = if is_refill {
            let access = site.field("function").filter(|it| it.node.is("field_expression"))?;
            (self.object_type(access)?, site.node.field("arguments"))
        } else {
            let list = constructor_arguments(site.node).filter(|it| !it.is("initializer_list"));
            (self.constructed_type(site)?, list)
        };
        let Type::Foreign("device_vector", [element]) = vector else { return None };
        Some((element.as_type(), list))
    }
}
