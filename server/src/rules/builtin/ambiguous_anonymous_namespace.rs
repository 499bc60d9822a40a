//! A kernel or its template argument is in the global anonymous namespace, and `using namespace`
//! brings in another.

use super::{Extension, UnitTrigger};
use crate::facts::{Arg, At, Found, Program, Type, Witness};
use crate::rules::vocabulary::fact;
use crate::syntax::{Item, Unit};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<kernel in ambiguous namespace>", find: kernels }],
    links: &[fact(
        "ambiguous-using",
        "For code in the global anonymous namespace, or an instance for a class there: a `using namespace` that brings in another.",
        ambiguous_using,
    )],
    ..Extension::of("ambiguous-anonymous-namespace")
};

fn is_in_global_anonymous_namespace(item: &Item) -> bool {
    item.in_anonymous_namespace && item.anonymous_depth == 0
}

fn kernels<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let unit = program.unit();
    if second_anonymous_namespace(unit).is_none()
        || !unit.items().any(is_in_global_anonymous_namespace)
    {
        return Vec::new();
    }
    unit.items_mentioning("__global__").collect()
}

/// The stub of a kernel's instance spells out its arguments.
fn names_anonymous_class(argument: Arg) -> bool {
    match (argument, argument.as_type().core()) {
        (Arg::Pack(parts), _) | (_, Type::Foreign(_, parts)) => {
            parts.iter().copied().any(names_anonymous_class)
        }
        (_, Type::Record(class, env)) => {
            is_in_global_anonymous_namespace(class.item)
                || env.arguments().any(names_anonymous_class)
        }
        _ => false,
    }
}

fn ambiguous_using<'a>(program: &Program<'a>, at: At<'a>) -> Vec<Found<'a>> {
    if !is_in_global_anonymous_namespace(at.node.item)
        && !at.env.arguments().any(names_anonymous_class)
    {
        return Vec::new();
    }
    let Some((using, member)) = second_anonymous_namespace(program.unit()) else {
        return Vec::new();
    };
    let witness = Witness {
        span: member.span(&(0..2)),
        message: "this is in the other anonymous namespace".into(),
    };
    vec![Found::new(At::new(using.root())).shown_by([witness])]
}

/// A global `using namespace`, and a declaration in the anonymous namespace that it makes visible.
fn second_anonymous_namespace(unit: &Unit) -> Option<(&Item, &Item)> {
    let is_certain = |item: &&Item| !item.is_doubtful(1);
    for using in unit.items_mentioning("<using namespace>").filter(is_certain) {
        let Some((path, true)) = using.using() else { continue };
        if !using.namespace.is_empty() {
            continue;
        }
        let is_member = |item: &&Item| {
            item.in_anonymous_namespace
                && item.namespace[..usize::from(item.anonymous_depth)] == path[..]
        };
        if let Some(member) = unit.items().filter(is_member).find(is_certain) {
            return Some((using, member));
        }
    }
    None
}
