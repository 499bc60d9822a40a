//! The values of calls, to the project's functions and to those of libraries.

use super::calls::{Callee, Resolution, parameter_at};
use super::library_types::named;
use super::{Arg, At, Program, Type, Value, builtins, functions};
use crate::syntax::{Node, Word};

impl<'a> Program<'a> {
    /// Whether a call may be of a function that returns `bool`. Such a one often ignores its
    /// arguments on some targets. This parses nothing.
    fn may_call_predicate(&self, call: Node<'a>) -> bool {
        let Some(name) = functions::called_name(call) else { return false };
        let word = Word::of(&name.base_name());
        self.recall(&self.names.predicates, word, || {
            self.ask_view(|view| {
                view.unit.items_defining(word).any(|item| {
                    item.heads.iter().any(|head| {
                        head.name == word
                            && item.part(&head.specifiers).trim_end().ends_with("bool")
                    })
                })
            })
        })
    }

    pub(super) fn call_value(
        &self,
        call: At<'a>,
        function: Node<'a>,
        list: Node<'a>,
    ) -> Option<Value<'a>> {
        if let Some(target) = self.cast_target(call.with(function)) {
            return Some(self.object_value(target, call.with(list)));
        }
        if let Some(holds) = self.closure_trait(function.text(), call.with(list)) {
            return Some(Value::Known(holds.into()));
        }
        if let Some(extreme) = self.extreme_of_list(call, function, list) {
            return Some(Value::Known(extreme));
        }
        if let Some(length) = self.length_of_array(call, function, list) {
            return Some(Value::Known(length.into()));
        }
        let mut arguments = Vec::new();
        for argument in self.expanded_list(call.with(list))? {
            match self.argument_value(call, arguments.len(), argument) {
                Value::Runtime if !self.may_call_predicate(call.node) => {
                    return Some(Value::Runtime);
                }
                value => arguments.push(value),
            }
        }
        if arguments.contains(&Value::Runtime) {
            let result = self.callee(call).map(|callee| self.run(callee, None, &arguments));
            return Some(result.and_then(Value::known).map_or(Value::Runtime, Value::Known));
        }
        let receiver = if function.is("field_expression") {
            call.with(function).field("argument")
        } else {
            None
        };
        let callee = match self.resolution(call) {
            Resolution::One(callee) => callee,
            Resolution::Library
                if let Some(vector) = function.text().strip_prefix("make_").and_then(named) =>
            {
                // The overloads of `helper_math.h` take fewer, and repeat them.
                let is_whole = vector.lanes()?.1 == arguments.len();
                return self.vector_value(
                    vector,
                    &self.expanded_list(call.with(list)).filter(|_| is_whole)?,
                );
            }
            Resolution::Library if receiver.is_none() => {
                return Some(self.library_call_value(call.with(function), &arguments));
            }
            Resolution::Library
                if function.field("field")?.text() == "size"
                    && let Some((_, length)) =
                        self.object_type(call.with(function))?.as_array() =>
            {
                return Some(Value::Known(length.into()));
            }
            Resolution::Library
                if matches!(function.field("field")?.text(), "size" | "num_threads")
                    && let Some(Type::Foreign("thread_block_tile", [Arg::Value(threads), ..])) =
                        self.object_type(call.with(function)) =>
            {
                return Some(Value::Known(*threads));
            }
            _ => return Some(Value::from_operands(receiver.map(|at| self.value(at)))),
        };
        let decl = callee.entity.decl;
        let is_method = decl.is_member() && !decl.node.has_keyword("static");
        let is_functor = decl.name.base_name() == "operator()" && receiver.is_none();
        let object = receiver.or(is_functor.then(|| call.with(function))).filter(|_| is_method);
        Some(match object.map(|at| self.value(at)) {
            Some(Value::Runtime) => match self.run(callee, None, &arguments) {
                // It may return a constant whatever the object.
                constant @ Value::Known(_) => constant,
                _ => Value::Runtime,
            },
            object => self.run(callee, object, &arguments),
        })
    }

    /// Braces take their type from the parameter, and an object may be converted to it.
    fn argument_value(&self, call: At<'a>, index: usize, argument: At<'a>) -> Value<'a> {
        let value = self.value(argument);
        let is_object = matches!(value, Value::Compound([_, ..]));
        if (is_object || (value != Value::Runtime && argument.node.is("initializer_list")))
            && let Some(Callee { entity, .. }) = self.callee(call)
            && let Some(parameter) = parameter_at(entity.decl.node, index)
        {
            return self.initial_value(argument, self.type_named(entity.at(parameter)));
        }
        value
    }

    /// `std::max({a, b, c})`
    fn extreme_of_list(&self, call: At<'a>, function: Node<'a>, list: Node<'a>) -> Option<i128> {
        let braces = list.child("initializer_list").filter(|_| list.children().count() == 1)?;
        let name = function.base_name();
        if !matches!(&*name, "min" | "max") || function.qualifiers().last()?.text() != "std" {
            return None;
        }
        let entries = self.expanded_list(call.with(braces))?;
        let values: Vec<i128> =
            entries.iter().map(|&it| self.value(it).known()).collect::<Option<_>>()?;
        if name == "min" { values.into_iter().min() } else { values.into_iter().max() }
    }

    /// `std::size(table)`
    fn length_of_array(&self, call: At<'a>, function: Node<'a>, list: Node<'a>) -> Option<u64> {
        if function.base_name() != "size" || function.qualifiers().last()?.text() != "std" {
            return None;
        }
        Some(self.type_of(call.with(list.first_child()?)).as_array()?.1)
    }

    fn library_call_value(&self, function: At<'a>, arguments: &[Value<'a>]) -> Value<'a> {
        let owner =
            function.node.qualifiers().last().map(|&owner| self.type_named(function.with(owner)));
        match (&*function.node.base_name(), arguments, owner) {
            ("min" | "CUB_MIN", &[Value::Known(a), Value::Known(b)], _) => Value::Known(a.min(b)),
            ("max" | "CUB_MAX", &[Value::Known(a), Value::Known(b)], _) => Value::Known(a.max(b)),
            ("bit_ceil", &[Value::Known(value @ 0..=0x8000_0000)], _) => {
                Value::Known((value as u64).next_power_of_two().into())
            }
            (
                "ceil_div" | "CUB_QUOTIENT_CEILING",
                &[Value::Known(a @ 0..), Value::Known(b @ 1..)],
                _,
            ) => Value::Known(a / b + i128::from(a % b != 0)),
            (name @ ("min" | "max"), [], Some(Type::Foreign("numeric_limits", [of])))
                if let Type::Scalar(scalar) = of.as_type() =>
            {
                Value::of(
                    scalar.range().map(|(least, most)| if name == "min" { least } else { most }),
                )
            }
            ("clamp", &[Value::Known(value), Value::Known(least), Value::Known(most)], _) => {
                Value::Known(value.max(least).min(most))
            }
            ("size", [], Some(Type::Foreign("integer_sequence", [_, values @ ..])))
                if Arg::Pack(values).is_known() =>
            {
                Value::Known(values.len() as i128)
            }
            (name, &[Value::Known(value)], _)
                if let Some(count) = builtins::count_of_bits(name, value) =>
            {
                Value::Known(count)
            }
            ("__builtin_expect" | "move" | "forward", &[value, ..], _) => value,
            (name, ..) if name.starts_with("__") && !name.starts_with("__builtin") => {
                Value::Runtime
            }
            (
                "clock" | "clock64" | "this_thread_block" | "this_cluster" | "this_grid"
                | "coalesced_threads" | "LaneId",
                ..,
            ) => Value::Runtime,
            (_, [], _) if self.variable(function).is_some() => self.value(function),
            _ => Value::Unknown,
        }
    }
}
