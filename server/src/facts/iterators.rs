//! What reading an iterator of Thrust, CUB or the project gives, and which function it calls.

use super::overloads::Use;
use super::{Arg, At, Callee, Program, Type, functions};
use crate::syntax::Node;

/// These move or compare iterators, and read no element.
pub(super) fn is_iterator_arithmetic(function: &str) -> bool {
    matches!(function, "distance" | "advance" | "next" | "prev")
}

pub(super) fn is_iterator_class(name: &str) -> bool {
    name.ends_with("_iterator") || name == "device_ptr"
}

/// Thrust's bases that make an iterator of a class with a `dereference`.
pub(super) fn is_adaptor_base(class: Type) -> bool {
    matches!(class, Type::Foreign("iterator_adaptor" | "iterator_facade", _))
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
        if let Some(method) = self.dereference_of_adaptor(iterator) {
            return self.declared_type(method.entity).without_reference();
        }
        let iterator = self.library_base(iterator);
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

    /// The `value_type` of a pointer or a library's iterator.
    pub(super) fn value_type_of(&self, iterator: Type<'a>) -> Type<'a> {
        match self.transformation(iterator) {
            // A functor may declare another result than it gives.
            Some((Type::Record(record, env), _))
                if !self.members(record, env, "result_type").is_empty() =>
            {
                Type::Unknown
            }
            _ => self.element_of(iterator),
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

    /// Whether a node is like `it[i]` or `*it`, in a unit whose iterators may call the project's code.
    pub(super) fn may_read_adaptor(&self, node: Node<'a>) -> bool {
        const WORDS: [&str; 6] = [
            "transform_iterator",
            "make_transform_iterator",
            "transform_output_iterator",
            "TransformInputIterator",
            "iterator_adaptor",
            "iterator_facade",
        ];
        let is_written = || self.ask_view(|view| WORDS.iter().any(|it| view.unit.mentions(it)));
        (node.is("subscript_expression")
            || (node.is("pointer_expression") && node.operator() == "*"))
            && self.recall(&self.names.has_adaptors, (), is_written)
    }

    /// The iterator of `it[i]` or `*it`, if a library's code then calls a functor or a method.
    pub(super) fn read_adaptor(&self, access: At<'a>) -> Option<Type<'a>> {
        let iterator =
            self.type_of(access.field("argument").filter(|_| self.may_read_adaptor(access.node))?);
        let has_functor = matches!(
            iterator,
            Type::Foreign(
                "transform_iterator" | "transform_output_iterator" | "TransformInputIterator",
                _
            )
        );
        (has_functor || self.dereference_of_adaptor(iterator).is_some()).then_some(iterator)
    }

    /// What reading a `transform_iterator`, or a class that derives from an adaptor, calls.
    pub(super) fn reader_of(&self, iterator: Type<'a>) -> Option<Callee<'a>> {
        let Some((functor, operand)) = self.transformation(iterator) else {
            return self.dereference_of_adaptor(iterator);
        };
        self.call_functor(functor, &[operand])?.only()
    }

    pub(super) fn dereference_of_adaptor(&self, iterator: Type<'a>) -> Option<Callee<'a>> {
        let Type::Record(record, env) = iterator else { return None };
        if !is_adaptor_base(self.library_base(iterator)) {
            return None;
        }
        self.select(&self.members(record, env, "dereference"), &Use::default())?.only()
    }

    /// The method by which an algorithm reads an iterator of the project.
    pub(super) fn dereference_in(&self, call: At<'a>, iterator: Type<'a>) -> Option<Callee<'a>> {
        let Type::Record(record, env) = iterator else { return None };
        let name = functions::called_name(call.node)?;
        let base = name.base_name();
        let only_wraps = base.starts_with("make_") || base.to_lowercase().ends_with("iterator");
        let library = *self.library_path(name).first()?;
        if only_wraps || !matches!(library, "thrust" | "cub") {
            return None;
        }
        // Some algorithms read an iterator that has a subscript only through that.
        let has_only_star = !self.members(record, env, "iterator_category").is_empty()
            && self.members(record, env, "operator[]").is_empty();
        let star = || self.select(&self.members(record, env, "operator*"), &Use::default())?.only();
        self.dereference_of_adaptor(iterator).or_else(|| has_only_star.then(star)?)
    }
}
