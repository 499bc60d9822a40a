//! The types that the functions of the toolkit, Thrust, CUB and the standard library return.

use super::expressions::common_type;
use super::library_calls::{ON_DEVICE, is_adaptor, is_on_device};
use super::library_types::named;
use super::{Arg, At, Program, Type, algorithms, builtins, functions};

impl<'a> Program<'a> {
    pub(super) fn library_call_type(&self, call: At<'a>) -> Option<Type<'a>> {
        let (function, name) = (call.field("function")?, functions::called_name(call.node)?);
        let argument =
            |index| Some(self.type_of(call.with(functions::arguments(call.node).nth(index)?)));
        let written =
            name.template_arguments().map_or(&[][..], |list| self.arguments(call.with(list)));
        let base = name.base_name();
        if base == "map_shared_rank" {
            return argument(0).map(Type::decayed);
        }
        if let Some(element) = self.tensor_element(call) {
            return Some(self.pointer_to(self.type_named(element)));
        }
        if matches!(&*base, "Reduce" | "Sum") && function.node.is("field_expression")
            || base == "reduce" && self.library_path(name) == ["cooperative_groups"]
        {
            return self.collective_element(call, name);
        }
        if function.node.is("field_expression") {
            // A cooperative group's shuffles return what they are given.
            if base.starts_with("shfl") {
                return argument(0);
            }
            return match (self.library_base(self.object_type(function)?), &*base) {
                (Type::Foreign("device_ptr", _), "get") => {
                    self.raw_pointer(function.field("argument")?)
                }
                _ if !written.is_empty() => None,
                (object, method) => self.library_method_type(object, method),
            };
        }
        match (&*base, written) {
            ("move" | "forward" | "exchange" | "launder", _) => argument(0),
            ("next" | "prev", []) => argument(0).map(Type::decayed),
            ("distance", []) if matches!(argument(0)?.decayed(), Type::Pointer(_)) => {
                self.library_type("ptrdiff_t")
            }
            ("addressof", []) => Some(self.pointer_to(argument(0)?)),
            // These wrappers are called as the functor itself is.
            ("proclaim_return_type" | "proclaim_copyable_arguments", _) => argument(0),
            ("not_fn", _) => Some(Type::Foreign("not_fn", self.keep([Arg::Type(argument(0)?)]))),
            ("begin" | "end" | "cbegin" | "cend" | "data", []) => {
                self.library_method_type(argument(0)?, &base)
            }
            ("to_string", []) => Some(Type::Foreign("string", &[])),
            ("invoke", []) => {
                let (functor, operands) = self.invoked(call)?;
                Some(self.functor_result(functor, &operands))
            }
            ("tuple_cat", []) => {
                let mut all = Vec::new();
                for tuple in self.expanded_list(call.field("arguments")?)? {
                    let Type::Foreign("tuple" | "pair", parts) = self.type_of(tuple) else {
                        return None;
                    };
                    all.extend(parts);
                }
                Some(Type::Foreign("tuple", self.keep(all)))
            }
            ("declval" | "bit_cast", [ty]) => Some(ty.as_type()),
            ("make_unique" | "make_shared", [_, ..]) => Some(Type::Foreign("unique_ptr", written)),
            ("dynamic_pointer_cast" | "static_pointer_cast", [_]) => {
                Some(Type::Foreign("shared_ptr", written))
            }
            ("get", &[Arg::Type(held)])
                if matches!(argument(0)?, Type::Foreign("tuple" | "variant", _)) =>
            {
                Some(held)
            }
            ("get_if", &[Arg::Type(held)]) => Some(self.pointer_to(held)),
            ("get", &[Arg::Value(index)]) => match argument(0)? {
                array @ Type::Foreign("array", _) => array.indexed(),
                Type::Foreign("tuple" | "pair" | "variant", parts) => {
                    parts.get(index as usize).map(|part| part.as_type())
                }
                _ => None,
            },
            ("this_thread_block", _) => Some(Type::Foreign("thread_block", &[])),
            ("this_grid", _) => Some(Type::Foreign("grid_group", &[])),
            ("coalesced_threads", _) => Some(Type::Foreign("coalesced_group", &[])),
            ("tiled_partition", [size, ..]) => Some(Type::Foreign(
                "thread_block_tile",
                self.keep([*size, Arg::Type(argument(0)?)]),
            )),
            ("device_pointer_cast", _) => Some(self.device_iterator(argument(0)?.pointee())),
            (class, [_, ..])
                if is_thrust_class(class) && self.library_path(name).last() == Some(&"thrust") =>
            {
                Some(Type::Foreign(self.arena.alloc_str(class), written))
            }
            ("plus", _) => Some(Type::Foreign("plus", written)),
            ("Sum", []) if self.library_path(name) == ["cub"] => Some(Type::Foreign("Sum", &[])),
            ("ShuffleIndex" | "ShuffleUp" | "ShuffleDown", _) => argument(0),
            ("raw_pointer_cast", _) => {
                self.raw_pointer(call.with(functions::arguments(call.node).next()?))
            }
            ("min" | "max" | "lowest" | "epsilon" | "infinity" | "quiet_NaN", [])
                if let Some(Type::Foreign("numeric_limits", [of])) =
                    self.qualifier_of(function).map(|owner| self.type_named(owner)) =>
            {
                Some(of.as_type())
            }
            // A search returns an iterator of its range, whose end stands second even after a policy.
            ("min_element" | "max_element" | "find" | "find_if", []) => {
                argument(1).map(Type::decayed)
            }
            // The forms that search for many values take more arguments, and return their output.
            ("lower_bound" | "upper_bound", []) => {
                let policies = usize::from(argument(0)? != argument(1)?);
                argument(1).filter(|_| argument(4 + policies).is_none()).map(Type::decayed)
            }
            ("min" | "max", [ty]) => Some(ty.as_type()),
            ("min" | "max", _) => common_type(argument(0)?, argument(1)?),
            ("__ldg" | "__ldcs" | "__ldcg" | "__ldca" | "ThreadLoad", _) => {
                Some(argument(0)?.pointee())
            }
            (name, _) if name.starts_with("atomic") => Some(argument(0)?.pointee()),
            (name, _) if name.starts_with("__shfl") && name.ends_with("_sync") => argument(1),
            (name, _) if let Some(result) = builtins::result_of(name) => named(result),
            (name, _)
                if builtins::is_math_function(name)
                    && builtins::is_math_function(name.strip_suffix('f').unwrap_or("-")) =>
            {
                named("float")
            }
            (
                "abs" | "labs" | "llabs" | "umax" | "umin" | "llmax" | "llmin" | "ullmax"
                | "ullmin",
                _,
            ) => argument(0),
            (name, _) if builtins::is_math_function(name) => match (argument(0)?, argument(1)) {
                (first @ Type::Scalar(number), _) if number.rank.is_none() => Some(first),
                _ if name == "fma" && argument(2) == named("double") => named("double"),
                (first, second) if builtins::takes_two_floats(name) => {
                    let is_float = |ty: Type| matches!(ty, Type::Scalar(it) if !it.is_integer());
                    // A `float` with an integer is left unknown.
                    common_type(first, second?).filter(|&it| {
                        (is_float(first) && second.is_some_and(is_float))
                            || Some(it) == named("double")
                    })
                }
                (Type::Scalar(number), _) if number.is_integer() => named("double"),
                (first, _) => Some(first),
            },
            ("make_counting_iterator" | "make_constant_iterator", [_]) => {
                Some(Type::Foreign(self.arena.alloc_str(&base["make_".len()..]), written))
            }
            (name, _) if is_adaptor(name) || name == "make_tuple" || name == "make_pair" => {
                let parts = self.keep(self.argument_types(call)?.into_iter().map(Arg::Type));
                Some(Type::Foreign(self.arena.alloc_str(&name["make_".len()..]), parts))
            }
            (name, _) if let Some(vector) = name.strip_prefix("make_") => self.library_type(vector),
            // A policy may be called with an allocator.
            _ => self.policy(name),
        }
    }

    /// The `T` of PyTorch's `tensor.data_ptr<T>()`. The name is enough, as a tensor's type is soon lost.
    pub(super) fn tensor_element(&self, call: At<'a>) -> Option<At<'a>> {
        let name = call.node.field("function")?.only("field_expression")?.field("field")?;
        let element = name.template_arguments()?.first_child()?;
        let gives_data =
            matches!(&*name.base_name(), "data_ptr" | "mutable_data_ptr" | "const_data_ptr");
        (gives_data && !self.is_function_name(&name.base_name())).then(|| call.with(element))
    }

    /// The pointer inside a `device_ptr`, unless we cannot tell whether it points to `const`.
    fn raw_pointer(&self, wrapped: At<'a>) -> Option<Type<'a>> {
        let Type::Foreign("device_ptr", [element]) = self.type_of(wrapped) else { return None };
        self.cv_of_raw_pointer(wrapped).map(|_| self.pointer_to(element.as_type()))
    }

    pub(super) fn device_iterator(&self, element: Type<'a>) -> Type<'a> {
        Type::Foreign("device_ptr", self.keep([Arg::Type(element)]))
    }

    /// The `v` of `&v[i]` or `&v.front()`, if it is one of Thrust's vectors on the device.
    pub(super) fn vector_pointed_into(&self, address: At<'a>) -> Option<At<'a>> {
        let element = address.field("argument").filter(|_| address.node.operator() == "&")?;
        let vector = match functions::called_name(element.node) {
            Some(name) if name.text() == "front" => element.field("function")?.field("argument")?,
            _ => element.field("argument").filter(|_| element.node.is("subscript_expression"))?,
        };
        matches!(self.type_of(vector), Type::Foreign("device_vector", _)).then_some(vector)
    }

    pub(super) fn library_method_type(&self, object: Type<'a>, method: &str) -> Option<Type<'a>> {
        let Type::Foreign(class, arguments) = object else { return None };
        let element = arguments.first().map(|first| first.as_type());
        match (class, method) {
            (_, "on") if is_on_device(object) => Some(ON_DEVICE),
            (_, "begin" | "end" | "cbegin" | "cend" | "rbegin" | "rend" | "data")
                if is_on_device(object) =>
            {
                Some(self.device_iterator(element.unwrap_or_default()))
            }
            ("DoubleBuffer", "Current" | "Alternate") => Some(self.pointer_to(element?)),
            ("Uninitialized", "Alias") => element,
            (_, "size") => self.library_type("size_t"),
            (_, "thread_rank" | "block_rank" | "meta_group_rank" | "ballot") => named("unsigned"),
            _ => self.container_method_type(object, method),
        }
    }
}

/// One of Thrust's vectors, iterators or functors, which a call of its name makes.
fn is_thrust_class(name: &str) -> bool {
    !is_adaptor(name)
        && (matches!(name, "device_ptr" | "device_vector" | "host_vector" | "universal_vector")
            || name.ends_with("_iterator")
            || algorithms::operator_of(name).is_some())
}
