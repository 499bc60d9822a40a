//! The value that an object starts with: from an expression, a braced list or its defaults.

use super::records::anonymous_members;
use super::{At, Entity, Env, Program, Type, Value, functions};
use crate::syntax::{Node, UNNAMED_FIELD};

/// Longer arrays have no value.
const MAX_ELEMENTS: u64 = 512;

impl<'a> Program<'a> {
    /// `None` for a union, and for a class with unnamed or `mutable` members, or whose
    /// bases may hold data.
    pub(super) fn own_fields(&self, record: Node<'a>, env: Env<'a>) -> Option<Vec<Entity<'a>>> {
        let bases = &self.with_bases(Type::Record(record, env))[1..];
        let is_empty =
            |base: &Type<'a>| matches!(*base, Type::Record(base, env) if !self.has_data(base, env));
        let is_plain = |field: &Entity| {
            field.decl.name.text() != UNNAMED_FIELD && !field.decl.node.has_keyword("mutable")
        };
        (!record.is("union_specifier")
            && record.field("body").is_some()
            && anonymous_members(record).next().is_none()
            && bases.iter().all(is_empty))
        .then(|| self.fields(record, env))
        .filter(|fields| fields.iter().all(is_plain))
    }

    pub(super) fn compound(&self, parts: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let parts = self.keep(parts);
        if parts.contains(&Value::Runtime) { Value::Runtime } else { Value::Compound(parts) }
    }

    /// The value that an initialiser gives to an object of some type.
    pub(super) fn initial_value(&self, initializer: At<'a>, ty: Type<'a>) -> Value<'a> {
        let is_list =
            initializer.node.is_any(["initializer_list", "argument_list", "parameter_list"]);
        let ty = ty.without_reference();
        let has_parts =
            matches!(ty, Type::Record(..) | Type::Array(..) | Type::Foreign("array", _))
                || ty.lanes().is_some();
        if !is_list || !has_parts {
            return self.value_as(initializer, ty);
        }
        self.bounded(|| self.listed_value(initializer, ty)).unwrap_or_default()
    }

    /// The value of an expression after its conversion to a type.
    fn value_as(&self, expression: At<'a>, ty: Type<'a>) -> Value<'a> {
        let is_class = ty.has_members();
        match self.value(expression) {
            // A constructor or a conversion operator gives it other members.
            Value::Compound([_, ..]) if is_class && self.is_of_another_type(expression, ty) => {
                Value::Unknown
            }
            value => self.converted_value(expression, value, ty),
        }
    }

    /// The value of an object that is declared with no initialiser, if all its members get one.
    pub(super) fn default_value(&self, object: Entity<'a>) -> Option<Value<'a>> {
        let class @ Type::Record(record, env) = self.declared_type(object) else { return None };
        let value = if self.constructors(record).is_empty() {
            let fields = self.fields(record, env);
            fields.iter().all(|it| it.decl.initializer().is_some()).then(|| self.zero(class))??
        } else {
            self.run(self.callee(object.at(object.decl.declarator()?))?, None, &[])
        };
        let is_whole = matches!(value, Value::Compound(parts) if !parts.contains(&Value::Unknown));
        is_whole.then_some(value)
    }

    fn listed_value(&self, list: At<'a>, ty: Type<'a>) -> Option<Value<'a>> {
        let entries = self.expanded_list(list)?;
        if let [only] = entries[..]
            && self.type_of(only) == ty
        {
            return Some(self.value(only));
        }
        if ty.lanes().is_some() {
            return self.vector_value(ty, &entries);
        }
        if let Type::Record(record, env) = ty {
            if self.constructors(record).iter().any(|decl| functions::has_body(decl.node)) {
                let arguments: Vec<Value> =
                    entries.iter().map(|&entry| self.value(entry)).collect();
                if arguments.contains(&Value::Runtime) {
                    return Some(Value::Runtime);
                }
                let super::Resolution::One(constructor) =
                    self.construct(ty, list, Some(list.node))?
                else {
                    return None;
                };
                return Some(self.run(constructor, None, &arguments));
            }
            let mut values = Vec::new();
            for (index, field) in self.own_fields(record, env)?.into_iter().enumerate() {
                let is_designated = |entry: &&At| {
                    entry.node.field("designator").is_some_and(|name| {
                        name.text().trim_start_matches(['.', ' ']) == field.decl.name.text()
                    })
                };
                let positional =
                    entries.get(index).copied().filter(|entry| !entry.node.is("initializer_pair"));
                let given =
                    positional.or_else(|| entries.iter().find(is_designated)?.field("value"));
                let given = given.or(field.decl.initializer().map(|node| field.at(node)));
                values.push(self.part_value(given, self.declared_type(field))?);
            }
            return Some(self.compound(values));
        }
        let (element, length) = ty.as_array()?;
        if let (Type::Foreign(..), Type::Scalar(_), [inner]) = (ty, element, &entries[..])
            && inner.node.is("initializer_list")
        {
            return self.listed_value(*inner, Type::Array(self.arena.alloc(element), Some(length)));
        }
        if length > MAX_ELEMENTS || entries.iter().any(|entry| entry.node.is("initializer_pair")) {
            return None;
        }
        let values =
            (0..length as usize).map(|index| self.part_value(entries.get(index).copied(), element));
        Some(self.compound(values.collect::<Option<Vec<_>>>()?))
    }

    /// A `dim3` or a vector such as `int2`, from the numbers that it is given.
    pub(super) fn vector_value(&self, vector: Type<'a>, entries: &[At<'a>]) -> Option<Value<'a>> {
        let (lane, count) = vector.lanes()?;
        let left_out = if vector.name() == "dim3" { Value::Known(1) } else { self.zero(lane)? };
        let value_at =
            |index| entries.get(index).map_or(left_out, |&it| self.initial_value(it, lane));
        let value = self.compound((0..count).map(value_at));
        // An entry may also be designated, or an object that converts to the whole.
        let is_number = |&entry: &At<'a>| self.type_of(entry).has_only_built_in_operators();
        (value == Value::Runtime || entries.iter().all(is_number)).then_some(value)
    }

    /// An element or a member. `None` where inner braces are left out, which shifts all that follow.
    fn part_value(&self, given: Option<At<'a>>, ty: Type<'a>) -> Option<Value<'a>> {
        match given {
            None => Some(self.bounded(|| self.zero(ty)).unwrap_or_default()),
            Some(at)
                if (matches!(ty, Type::Array(..)) || ty.has_members())
                    && matches!(self.value(at), Value::Known(_))
                    && !at.node.is("initializer_list") =>
            {
                None
            }
            Some(at) => Some(self.initial_value(at, ty)),
        }
    }

    fn zero(&self, ty: Type<'a>) -> Option<Value<'a>> {
        match ty {
            Type::Record(record, env) if self.constructors(record).is_empty() => {
                let fields = self.own_fields(record, env)?;
                let part = |field: &Entity<'a>| {
                    self.part_value(
                        field.decl.initializer().map(|node| field.at(node)),
                        self.declared_type(*field),
                    )
                };
                Some(self.compound(fields.iter().map(part).collect::<Option<Vec<_>>>()?))
            }
            _ if let Some((element, length @ ..=MAX_ELEMENTS)) = ty.as_array() => {
                Some(self.compound(vec![self.part_value(None, element)?; length as usize]))
            }
            _ if ty.lanes().is_some() => self.vector_value(ty, &[]),
            Type::Scalar(_) | Type::Enum(_) | Type::Pointer(_) => {
                Some(Value::Known(0).converted_to(ty))
            }
            _ => None,
        }
    }
}
