//! What the functions of the toolkit, Thrust, CUB and the standard library do with their arguments.

use super::containers::HOST_ITERATOR;
use super::expressions::common_type;
use super::library_types::named;
use super::{Arg, At, Program, Type, algorithms, builtins, functions};
use crate::syntax::{Node, WordList};

/// These keep, copy or print what they are given, and do not call it.
static STORING: WordList = WordList::new(
    "move forward ref cref tie swap make_pair make_tuple push_back emplace_back emplace insert \
     assign fill fill_n addressof declval get memcpy print println format to_string",
);

/// Thrust's vectors, pointers and policies that put an algorithm on the device.
static ON_DEVICE_CLASSES: WordList = WordList::new(
    "device_ptr device_vector universal_vector device_execution_policy device_system_tag",
);

/// Stands for Thrust's policies that put an algorithm on the device.
const ON_DEVICE: Type = Type::Foreign("device_ptr", &[]);
const ON_HOST: Type = Type::Foreign(HOST_ITERATOR, &[]);

pub(super) fn is_on_host(ty: Type) -> bool {
    matches!(ty, Type::Foreign(HOST_ITERATOR, _))
}

fn is_on_device(ty: Type) -> bool {
    match ty {
        Type::Foreign("execute_with_allocator", [_, base]) => is_on_device(base.as_type()),
        Type::Foreign(class, _) => {
            ON_DEVICE_CLASSES.contains(class) || class.starts_with("execute_on_stream")
        }
        _ => false,
    }
}

impl<'a> Program<'a> {
    /// The policy that a name such as `thrust::device` or `thrust::cuda::par` is.
    pub(super) fn policy(&self, name: Node<'a>) -> Option<Type<'a>> {
        match (*self.library_path(name).last()?, &*name.base_name()) {
            ("thrust", "device") | ("cuda", "par" | "par_nosync") => Some(ON_DEVICE),
            ("rmm", "exec_policy" | "exec_policy_nosync") => Some(ON_DEVICE),
            ("thrust", "host" | "seq") | ("cpp" | "omp" | "tbb", "par") => Some(ON_HOST),
            _ => None,
        }
    }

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
                (object, method) => self.library_method_type(object, method),
            };
        }
        match (&*base, written) {
            ("move" | "forward" | "as_const" | "exchange" | "launder", _) => argument(0),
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
            ("tie" | "forward_as_tuple", []) => {
                let arguments = self.expanded_list(call.field("arguments")?)?;
                let references = arguments.iter().map(|&it| self.reference_to(self.type_of(it)));
                Some(Type::Foreign("tuple", self.keep(references.map(Arg::Type))))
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

    /// The one library's class that a class of the project derives from, or else the type itself.
    pub(super) fn library_base(&self, ty: Type<'a>) -> Type<'a> {
        let mut others = self.with_bases(ty).iter().filter(|it| !matches!(it, Type::Record(..)));
        match (others.next(), others.next()) {
            (Some(&base @ Type::Foreign(..)), None) => base,
            _ => ty,
        }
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

    /// The types of what a library's function is given, with what iterator adaptors wrap. Nothing
    /// for a function that calls none of it.
    pub(super) fn handed_over(&self, call: At<'a>) -> Vec<(Node<'a>, Type<'a>)> {
        // In `less<>{}(a, b)`, what is called has no name.
        let name =
            functions::called_name(call.node).filter(|it| !it.is("compound_literal_expression"));
        let name = name.map(Node::base_name).unwrap_or_default();
        let is_cast = call.node.field("function").is_some_and(|it| it.is("primitive_type"));
        if is_cast
            || STORING.contains(&name)
            || builtins::is_toolkit_function(&name) && !is_adaptor(&name)
        {
            return Vec::new();
        }
        let Some(arguments) = call.field("arguments").and_then(|list| self.expanded_list(list))
        else {
            return vec![(call.node, Type::Unknown)];
        };
        self.unwrapped(arguments.iter().map(|&at| (at.node, self.type_of(at))).collect())
    }

    /// Adds what iterator adaptors and tuples hold.
    pub(super) fn unwrapped(
        &self,
        mut handed: Vec<(Node<'a>, Type<'a>)>,
    ) -> Vec<(Node<'a>, Type<'a>)> {
        let mut next = 0;
        while let Some(&(node, ty)) = handed.get(next) {
            next += 1;
            if let Type::Foreign(name, parts) = ty
                && !is_on_host(ty)
                && (name.ends_with("_iterator")
                    || name.ends_with("Iterator")
                    || matches!(name, "tuple" | "zip_function" | "not_fn"))
            {
                handed.extend(parts.iter().map(|part| (node, part.as_type())));
            }
        }
        handed
    }

    /// The class that a library's `min` or `max` is given, and compares by its own `<`.
    pub(super) fn compared_class(&self, call: At<'a>) -> Option<Type<'a>> {
        let name = functions::called_name(call.node)?.base_name();
        let first =
            functions::arguments(call.node).next().filter(|_| name == "min" || name == "max")?;
        Some(self.type_of(call.with(first))).filter(|ty| matches!(ty, Type::Record(..)))
    }

    /// Whether a library's function, called from host code, runs its functors on the device.
    pub fn runs_on_device(&self, call: At<'a>) -> Option<bool> {
        let name = functions::called_name(call.node)?;
        let path = self.library_path(name);
        if path.contains(&"cub") {
            return Some(true);
        }
        if path.first() == Some(&"Kokkos") {
            // The default space is the device. A policy that names another may be the host's.
            let policy: String = functions::arguments(call.node)
                .take(2)
                .filter(|it| !it.is("lambda_expression"))
                .map(Node::text)
                .collect();
            let names_host =
                ["Host", "OpenMP", "Serial", "Threads"].iter().any(|space| policy.contains(space));
            return (name.base_name().starts_with("parallel_") && !names_host).then_some(true);
        }
        if path.first() == Some(&"std") || self.mode().thrust_runs_on_host {
            return Some(false);
        }
        let handed = self.handed_over(call).into_iter();
        let types: Vec<Type> = handed.map(|(_, ty)| self.library_base(ty)).collect();
        let is_counting = |ty: &Type| matches!(ty, Type::Foreign("counting_iterator", _));
        let only_wraps = || {
            let base = name.base_name();
            is_adaptor(&base)
                || base.ends_with("_iterator")
                || call.field("function").is_some_and(|it| self.cast_target(it).is_some())
        };
        match *types.first()? {
            _ if only_wraps() => None,
            Type::Foreign(HOST_ITERATOR, _) | Type::Pointer(_) | Type::Array(..) => Some(false),
            _ if types.iter().any(|&ty| is_on_device(ty)) => Some(true),
            Type::Foreign(first, _)
                if first.ends_with("_iterator")
                    && types.iter().any(is_counting)
                    && !types.iter().copied().any(is_on_host)
                    && !types.iter().any(|ty| matches!(ty, Type::Unknown | Type::Pointer(_))) =>
            {
                Some(true)
            }
            _ => None,
        }
    }

    /// The functors and lambdas that a call hands to a library, which copies them into a kernel's
    /// parameters.
    pub fn functors_of(&self, call: At<'a>) -> Vec<(Node<'a>, Type<'a>)> {
        let mut handed = self.handed_over(call);
        handed.retain(|&(_, ty)| !self.call_operators(ty).is_empty());
        handed
    }

    /// The `TempStorage` of CUB's block algorithms, as a union of arrays that is no larger than it.
    pub(super) fn cub_storage(&self, class: &str, arguments: &[Arg<'a>]) -> Type<'a> {
        let number = |index: usize| match arguments.get(index) {
            Some(&Arg::Value(value)) => u64::try_from(value).ok(),
            _ => None,
        };
        let tile = || number(1)?.checked_mul(number(2)?);
        let element = arguments.first().map_or(Type::Unknown, |first| first.as_type());
        let count = match (class, arguments.len()) {
            ("BlockExchange" | "BlockMergeSort", 3) => tile(),
            ("BlockExchange", 4) if number(3) == Some(0) => tile(),
            ("BlockRadixSort" | "BlockMergeSort", 3 | 4) | ("BlockHistogram", 4) => tile(),
            ("BlockHistogram", 5) if arguments[4] == Arg::Value(DIRECT) => Some(0),
            ("WarpMergeSort" | "WarpExchange", 2) => {
                number(1).map(|items| items.saturating_mul(32))
            }
            ("WarpLoad" | "WarpStore", 2) => Some(0),
            ("BlockLoad" | "BlockStore", 4) if arguments[3] == Arg::Value(TRANSPOSING) => tile(),
            ("BlockLoad" | "BlockStore", 3) => Some(0),
            ("BlockLoad" | "BlockStore", 4) if arguments[3] == Arg::Value(DIRECT) => Some(0),
            // A whole warp, or a power of two of its lanes, needs only shuffles.
            ("WarpReduce" | "WarpScan", 1) => Some(0),
            ("WarpReduce" | "WarpScan", _) => {
                number(1).map(|lanes| if lanes.is_power_of_two() { 0 } else { lanes })
            }
            ("BlockScan", 2) => number(1),
            ("BlockReduce" | "BlockScan", _) => {
                let threads = number(1).and_then(|width| {
                    (3..arguments.len().min(5))
                        .try_fold(width, |all, index| all.checked_mul(number(index)?))
                });
                let is_raking = arguments.get(2) == Some(&Arg::Value(RAKING));
                threads.map(|threads| if is_raking { threads } else { threads / 32 })
            }
            ("BlockDiscontinuity" | "BlockAdjacentDifference", _) => {
                number(1).map(|threads| threads / 32)
            }
            _ => None,
        };
        let array = |element, count| Arg::Type(Type::Array(self.arena.alloc(element), count));
        let mut arrays = vec![array(element, count)];
        // A sort uses the same room for its values, and a radix sort for its counters.
        if let ("BlockRadixSort" | "BlockMergeSort", Some(value)) = (class, arguments.get(3))
            && !matches!(value.as_type(), Type::Foreign("NullType", _))
        {
            arrays.push(array(value.as_type(), count));
        }
        // A histogram sorts by default, and then marks where each bin begins and ends.
        let is_sorting_histogram = class == "BlockHistogram" && arguments.len() == 4;
        let words = |count: Option<u64>, each: u64| {
            let word = self.library_type("uint32_t").unwrap_or_default();
            array(word, count.map(|count| count.saturating_mul(each)))
        };
        if class == "BlockRadixSort" || is_sorting_histogram {
            const COUNTER_WORDS: u64 = 9;
            arrays.push(words(number(1), COUNTER_WORDS));
        }
        if is_sorting_histogram {
            arrays.push(words(number(3), 2));
        }
        Type::Foreign("TempStorage", self.keep(arrays))
    }
}

/// The answers of `cub_algorithm`.
const DIRECT: i128 = 0;
const TRANSPOSING: i128 = 1;
const RAKING: i128 = 2;

/// CUB's algorithms, by whether a whole tile, or an element for each thread, passes through shared
/// memory. The numbers are not CUB's own, and serve `cub_storage` alone.
pub(super) fn cub_algorithm(name: &str) -> Option<i128> {
    if matches!(name, "BLOCK_REDUCE_RAKING" | "BLOCK_SCAN_RAKING" | "BLOCK_SCAN_RAKING_MEMOIZE") {
        return Some(RAKING);
    }
    if name == "BLOCK_HISTO_ATOMIC" {
        return Some(DIRECT);
    }
    match name.strip_prefix("BLOCK_LOAD_").or(name.strip_prefix("BLOCK_STORE_"))? {
        "TRANSPOSE" | "WARP_TRANSPOSE" => Some(TRANSPOSING),
        "DIRECT" | "STRIPED" | "VECTORIZE" => Some(DIRECT),
        _ => None,
    }
}

fn is_adaptor(function: &str) -> bool {
    function.starts_with("make_")
        && (function.ends_with("_iterator") || function == "make_zip_function")
}

/// One of Thrust's vectors, iterators or functors, which a call of its name makes.
fn is_thrust_class(name: &str) -> bool {
    !is_adaptor(name)
        && (matches!(name, "device_ptr" | "device_vector" | "host_vector" | "universal_vector")
            || name.ends_with("_iterator")
            || algorithms::operator_of(name).is_some())
}
