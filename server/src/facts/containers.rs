//! The types that the standard library's containers and smart pointers give out.

use super::{Arg, Program, Type};

/// Stands for any iterator of a container on the host. Its argument is the element.
pub(super) const HOST_ITERATOR: &str = "host_iterator";

fn is_sequence(class: &str) -> bool {
    matches!(
        class,
        "vector"
            | "host_vector"
            | "array"
            | "deque"
            | "list"
            | "span"
            | "set"
            | "unordered_set"
            | "queue"
            | "initializer_list"
    )
}

fn is_map(class: &str) -> bool {
    matches!(class, "map" | "unordered_map")
}

/// The standard library's classes that take no template arguments.
pub(super) fn is_standard_class(name: &str) -> bool {
    matches!(name, "string" | "string_view" | "ostream" | "istream")
        || name.ends_with("stringstream")
        || name.ends_with("fstream")
}

/// For two of the standard iterator tags: the first with its bases, nearest first, and the second.
pub(super) fn iterator_tags<'a>(
    derived: Type<'a>,
    other: Type<'a>,
) -> Option<(&'a [&'a str], &'a str)> {
    const CHAIN: [&str; 5] = ["contiguous", "random_access", "bidirectional", "forward", "input"];
    let kind = |tag: Type<'a>| match tag {
        Type::Foreign(name, []) => name.strip_suffix("_iterator_tag"),
        _ => None,
    };
    let with_bases = |kind| match CHAIN.iter().position(|&it| it == kind) {
        Some(place) => Some(&CHAIN[place..]),
        None => (kind == "output").then_some(&["output"][..]),
    };
    let other = kind(other).filter(|&it| with_bases(it).is_some())?;
    Some((with_bases(kind(derived)?)?, other))
}

pub(super) fn default_allocator(container: &str) -> Option<&'static str> {
    match container {
        "vector" | "host_vector" => Some("allocator"),
        "device_vector" => Some("device_allocator"),
        "universal_vector" => Some("universal_allocator"),
        _ => None,
    }
}

impl<'a> Type<'a> {
    /// What `container[key]` gives.
    pub(super) fn indexed(self) -> Option<Self> {
        match self {
            Self::Foreign(class, [_, mapped, ..]) if is_map(class) => Some(mapped.as_type()),
            Self::Foreign(class, [element, ..]) if is_sequence(class) => Some(element.as_type()),
            Self::Foreign("unique_ptr" | "shared_ptr", [owned, ..])
                if let Self::Array(element, _) = owned.as_type() =>
            {
                Some(*element)
            }
            _ => None,
        }
    }

    /// The object that a method such as `emplace_back` makes from its arguments.
    pub(super) fn emplaced_by(self, method: &str) -> Option<Self> {
        match (self, method) {
            (Self::Foreign("optional", [held]), "emplace") => Some(held.as_type()),
            (_, "emplace_back" | "emplace_front") => self.indexed(),
            _ => None,
        }
    }
}

impl<'a> Program<'a> {
    /// What a loop over a container gets.
    pub(super) fn container_element(&self, container: Type<'a>) -> Option<Type<'a>> {
        match container {
            Type::Foreign(class, [key, mapped, ..]) if is_map(class) => {
                Some(Type::Foreign("pair", self.keep([*key, *mapped])))
            }
            _ => container.indexed(),
        }
    }

    /// A member type, such as `vector<T>::iterator`.
    pub(super) fn container_member_type(&self, owner: Type<'a>, name: &str) -> Option<Type<'a>> {
        match (owner, name) {
            (Type::Foreign("optional", [held]), "value_type") => Some(held.as_type()),
            (_, "value_type") => self.container_element(owner),
            (_, "element_type") => Some(owner.indexed().unwrap_or(owner.pointee())),
            (_, "mapped_type") => owner.indexed(),
            (_, "iterator" | "const_iterator") => self.container_method_type(owner, "begin"),
            _ => None,
        }
    }

    pub(super) fn container_method_type(&self, object: Type<'a>, method: &str) -> Option<Type<'a>> {
        let Type::Foreign(class, arguments) = object else { return None };
        let first = || Some(arguments.first()?.as_type());
        match (class, method) {
            ("string", "c_str") => Some(self.pointer_to(self.library_type("char")?)),
            ("string" | "string_view", "length") => self.library_type("size_t"),
            (_, "empty") => self.library_type("bool"),
            // It may point to the device's memory.
            ("span", "begin" | "end") => None,
            (_, "begin" | "end" | "cbegin" | "cend" | "find") => {
                let element = Arg::Type(self.container_element(object)?);
                Some(Type::Foreign(HOST_ITERATOR, self.keep([element])))
            }
            (_, "at" | "front" | "back" | "emplace_back") => object.indexed(),
            (_, "data") => Some(self.pointer_to(object.indexed()?)),
            ("unique_ptr" | "shared_ptr", "get" | "release") => {
                Some(self.pointer_to(object.indexed().or_else(first)?))
            }
            ("span", "subspan" | "first" | "last") => {
                Some(Type::Foreign(class, arguments.get(..1)?))
            }
            ("weak_ptr", "lock") => Some(Type::Foreign("shared_ptr", arguments)),
            ("optional", "value" | "value_or") | ("future", "get") | ("atomic", "load") => first(),
            _ => None,
        }
    }
}
