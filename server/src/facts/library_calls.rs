//! What the functions of the toolkit, Thrust, CUB and the standard library do with their arguments.

use super::containers::HOST_ITERATOR;
use super::{At, Program, Type, builtins, functions};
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
pub(super) const ON_DEVICE: Type = Type::Foreign("device_ptr", &[]);
const ON_HOST: Type = Type::Foreign(HOST_ITERATOR, &[]);

pub(super) fn is_on_host(ty: Type) -> bool {
    matches!(ty, Type::Foreign(HOST_ITERATOR, _))
}

pub(super) fn is_on_device(ty: Type) -> bool {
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

    /// The one library's class that a class of the project derives from, or else the type itself.
    pub(super) fn library_base(&self, ty: Type<'a>) -> Type<'a> {
        let mut others = self.with_bases(ty).iter().filter(|it| !matches!(it, Type::Record(..)));
        match (others.next(), others.next()) {
            (Some(&base @ Type::Foreign(..)), None) => base,
            _ => ty,
        }
    }

    /// The types of what a library's function is given, with what iterator adaptors wrap. Nothing
    /// for a function that calls none of it.
    pub(super) fn handed_over(&self, call: At<'a>) -> Vec<(Node<'a>, Type<'a>)> {
        // In `less<>{}(a, b)`, what is called has no name.
        let name =
            functions::called_name(call.node).filter(|it| !it.is("compound_literal_expression"));
        let name = name.map(Node::base_name).unwrap_or_default();
        let is_own_class = |ty| matches!(ty, Type::Record(..)) && self.is_complete(ty);
        let is_cast = call.field("function").is_some_and(|it| {
            it.node.is("primitive_type") || self.cast_target(it).is_some_and(is_own_class)
        });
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
        // Thrust takes the end of a range only for its length, unless it searches that range.
        let takes_length = functions::called_name(call.node).is_some_and(|name| {
            self.library_path(name).first() == Some(&"thrust")
                && !matches!(
                    &*name.base_name(),
                    "lower_bound" | "upper_bound" | "binary_search" | "equal_range"
                )
        });
        let is_range = |pair: &&[(Node, Type)]| {
            pair[0].1 == pair[1].1 && matches!(pair[0].1, Type::Foreign(..))
        };
        let end = handed.windows(2).find(is_range).filter(|_| takes_length).map(|pair| pair[1].0);
        handed.retain(|&(node, ty)| Some(node) != end && !self.call_operators(ty).is_empty());
        handed
    }
}

pub(super) fn is_adaptor(function: &str) -> bool {
    function.starts_with("make_")
        && (function.ends_with("_iterator") || function == "make_zip_function")
}
