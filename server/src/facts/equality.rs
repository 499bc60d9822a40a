//! Whether two types or template arguments are the same. `None` is "cannot tell".

use super::containers::is_standard_class;
use super::types::is_same_template;
use super::{Arg, Type};

pub fn same(a: Arg, b: Arg) -> Option<bool> {
    match (a, b) {
        (Arg::Type(Type::Qualified(..)), Arg::Type(_))
        | (Arg::Type(_), Arg::Type(Type::Qualified(..))) => {
            let (one, other) = (a.as_type(), b.as_type());
            let types = if a.cv().may_be_reference || b.cv().may_be_reference {
                same_types(one.without_reference(), other.without_reference())
            } else {
                same_types(one, other)
            };
            // Where the types are not known, neither are their qualifiers.
            if types? { a.cv().same(b.cv()) } else { Some(false) }
        }
        (Arg::Type(a), Arg::Type(b)) => same_types(a, b),
        (Arg::Pack(a), Arg::Pack(b)) => same_lists(a, b),
        (Arg::Template(a), Arg::Template(b)) => Some(a.node.base_name() == b.node.base_name()),
        // Objects with the same members may be of two classes, and an object may convert to a number.
        (Arg::Object(a), Arg::Object(b)) => (a != b).then_some(false),
        (Arg::Object(_), _) | (_, Arg::Object(_)) => None,
        // A library's name reads as a type, but may be a constant.
        (Arg::Type(Type::Foreign(..)), _) | (_, Arg::Type(Type::Foreign(..))) => None,
        _ => (a.is_known() && b.is_known()).then_some(a == b),
    }
}

/// False if any answer is, and true only if all are.
pub fn all_hold(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(true);
    for answer in answers {
        match answer {
            Some(true) => {}
            Some(false) => return Some(false),
            None => all = None,
        }
    }
    all
}

fn same_lists(a: &[Arg], b: &[Arg]) -> Option<bool> {
    if a.len() != b.len() {
        // An unknown argument may be a pack of any length.
        return (Arg::Pack(a).is_known() && Arg::Pack(b).is_known()).then_some(false);
    }
    all_hold(a.iter().zip(b).map(|(&a, &b)| same(a, b)))
}

pub fn same_types(a: Type, b: Type) -> Option<bool> {
    use Type::*;
    match (a, b) {
        _ if a == b => a.is_known().then_some(true),
        (Unknown | Invalid | Hole(_) | Pattern(..), _)
        | (_, Unknown | Invalid | Hole(_) | Pattern(..)) => None,
        (Pointer(a), Pointer(b)) | (Reference(a), Reference(b)) => same_types(*a, *b),
        (Array(a, m), Array(b, n)) => all_hold([same_types(*a, *b), m.zip(n).map(|(m, n)| m == n)]),
        (Record(_, one), Record(_, other)) if a.name() == b.name() => {
            let (one, other) = (one.written_arguments(), other.written_arguments());
            let is_in_doubt = one.iter().chain(other).any(|argument| !argument.cv().is_certain())
                && same_lists(one, other).is_none();
            (a.is_known() && b.is_known() && !is_in_doubt).then_some(false)
        }
        (Foreign("integer_sequence", a), Foreign("integer_sequence", b)) => same_lists(a, b),
        (Foreign(name, a @ [_, ..]), Foreign(other, b @ [_, ..]))
            if is_same_template(name, other) =>
        {
            // Defaults may be written or left out.
            all_hold(a.iter().zip(b).map(|(&a, &b)| same(a, b)))
                .filter(|&all| !all || a.len() == b.len())
        }
        (Foreign(..), Record(..) | Lambda(..)) | (Record(..) | Lambda(..), Foreign(..)) => {
            Some(false)
        }
        (Foreign("nullptr_t", _), Pointer(_) | Scalar(_))
        | (Pointer(_) | Scalar(_), Foreign("nullptr_t", _)) => Some(false),
        (Foreign(name, []), other) | (other, Foreign(name, []))
            if is_standard_class(name) && !matches!(other, Foreign(..)) =>
        {
            Some(false)
        }
        // A library's plain name may be an alias of any type that is not the project's.
        (Foreign(_, []), _) | (_, Foreign(_, [])) => None,
        _ => Some(false),
    }
}
