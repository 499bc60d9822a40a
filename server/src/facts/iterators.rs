//! What reading an iterator of Thrust, CUB or the project gives, and which function it calls.

use super::calls::Resolution;
use super::overloads::Use;
use super::{Arg, At, Callee, Program, Type, functions};

/// These move or compare iterators, and read no element.
pub(super) fn is_iterator_arithmetic(function: &str) -> bool {
    matches!(function, "distance" | "advance" | "next" | "prev")
}

/// Whether an iterator is that of a `device_vector`, or is made of one.
pub(super) fn holds_device_iterator(iterator: Type) -> bool {
    match iterator {
        Type::Foreign("device_ptr", _) => true,
        Type::Foreign(_, parts) => parts.iter().any(|it| holds_device_iterator(it.as_type())),
        _ => false,
    }
}

impl<'a> Program<'a> {
    /// What an iterator points to.
    pub(super) fn element_of(&self, iterator: Type<'a>) -> Type<'a> {
        let Type::Foreign(name, parts @ [first, ..]) = iterator else { return iterator.pointee() };
        match name {
            "device_ptr"
            | "counting_iterator"
            | "constant_iterator"
            | "CountingInputIterator"
            | "TransformInputIterator" => first.as_type(),
            "reverse_iterator" | "permutation_iterator" => self.element_of(first.as_type()),
            "zip_iterator" => {
                let zipped =
                    if let Type::Foreign("tuple", all) = first.as_type() { all } else { parts };
                let elements = zipped.iter().map(|it| Arg::Type(self.element_of(it.as_type())));
                Type::Foreign("tuple", self.keep(elements))
            }
            "transform_iterator"
                if let Some((functor, element)) = self.transformation(iterator) =>
            {
                self.functor_result(functor, &[element]).without_reference()
            }
            _ => iterator.pointee(),
        }
    }

    /// The functor of a `transform_iterator`, and what it is given.
    pub(super) fn transformation(&self, iterator: Type<'a>) -> Option<(Type<'a>, Type<'a>)> {
        let (Type::Foreign("transform_iterator", &[a, b])
        | Type::Foreign("TransformInputIterator", &[_, a, b, ..])) = iterator
        else {
            return None;
        };
        // The class has the functor first, and the function that makes it has it last.
        let is_first = !self.call_operators(a.as_type()).is_empty();
        let (functor, inner) = if is_first { (a, b) } else { (b, a) };
        Some((functor.as_type(), self.element_of(inner.as_type())))
    }

    /// The method by which an algorithm reads an iterator of the project.
    pub(super) fn dereference_in(&self, call: At<'a>, iterator: Type<'a>) -> Option<Callee<'a>> {
        let Type::Record(record, env) = iterator else { return None };
        let method = match self.library_base(iterator) {
            Type::Foreign("iterator_adaptor" | "iterator_facade", _) => "dereference",
            // Some algorithms read an iterator that has a subscript only through that.
            _ if self.members(record, env, "iterator_category").is_empty()
                || !self.members(record, env, "operator[]").is_empty() =>
            {
                return None;
            }
            _ => "operator*",
        };
        let name = functions::called_name(call.node)?;
        let base = name.base_name();
        let only_wraps = base.starts_with("make_") || base.to_lowercase().ends_with("iterator");
        let library = *self.library_path(name).first()?;
        if only_wraps || !matches!(library, "thrust" | "cub") {
            return None;
        }
        match self.select(&self.members(record, env, method), &Use::default())? {
            Resolution::One(method) => Some(method),
            _ => None,
        }
    }
}
