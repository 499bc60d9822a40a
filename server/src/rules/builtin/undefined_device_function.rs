//! Device code calls a `__device__` function that the file only declares.

use super::{Extension, UnitTrigger};
use crate::facts::deduction::is_full_specialization;
use crate::facts::{
    Arg, At, Callee, Doubt, Entity, Env, Found, Instance, Program, Reach, Witness, builtins,
    functions, path_of, same,
};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Head, Item, Node, Qualifier, Unit};
use crate::text::{is_header, pattern};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<undefined prototype>", find: undefined_prototypes }],
    links: &[fact(
        "undefined-call",
        "Each live call, in a function, of a `__device__` function that the unit only declares.",
        undefined_calls,
    )],
    ..Extension::of("undefined-device-function")
};

/// For each `__device__` prototype that seems to lack a definition: its class, or its callers.
fn undefined_prototypes<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let unit = program.unit();
    // A header on its own may be included by the file that has the definition.
    if is_header(&unit.main_file().source.path) {
        return Vec::new();
    }
    let mut goals = Vec::new();
    for item in unit.items_mentioning("<device prototype>") {
        // A template is defined in a header, which may be one that was not found.
        if unit.lacks_headers && item.text.trim_start().starts_with("template") {
            continue;
        }
        for prototype in item.device_prototypes().filter(|head| !is_defined(unit, item, head)) {
            if prototype.is_member || prototype.is_operator() {
                goals.push(item);
                break;
            }
            let calls_it = |user: &&Item| {
                user.heads.iter().any(|head| user.calls_in(head).names.contains(&prototype.name))
            };
            goals.extend(unit.items_with(prototype.name).filter(calls_it));
        }
    }
    for declaration in unit.items_mentioning("<extern template>") {
        let name = pattern!(r"(\w+)\s*[<(]").captures(&declaration.text).and_then(|it| it.get(1));
        let defining = name.into_iter().flat_map(|name| unit.items_declaring(name.as_str()));
        goals.extend(
            defining
                .filter(|item| item.has(Qualifier::Device) && !item.has(Qualifier::Global))
                .flat_map(|item| unit.users_of(item))
                .filter(|user| user.has_device_qualifier()),
        );
    }
    goals
}

/// Judged by words. A member's definition may spell its types in another way, but it needs a
/// prototype, so there it is enough to count both.
fn is_defined(unit: &Unit, item: &Item, prototype: &Head) -> bool {
    let overloads = || item.heads.iter().filter(|head| head.shape == prototype.shape).count();
    unit.defines(prototype)
        || (prototype.is_member && unit.definitions_like(prototype) >= overloads())
}

fn undefined_calls<'a>(program: &Program<'a>, function: At<'a>) -> Vec<Found<'a>> {
    let instance = Instance { function: function.node, env: function.env };
    if !functions::is_own_instance(function.node) {
        return Vec::new();
    }
    let dead = program.dead_code(instance, program.pruning(Reach::Emitted));
    let mut found = Vec::new();
    for call in program.runtime_calls(instance).into_iter().filter(|call| !dead.is_dead(call.node))
    {
        let doubt = if dead.contains(call.node) { Doubt::NotFollowed } else { Doubt::None };
        let callees = program.certain_callees(call).into_iter();
        let undefined = callees.filter_map(|callee| undefined_callee(program, call, callee));
        found.extend(undefined.map(|one| one.in_doubt(doubt)));
    }
    found
}

fn undefined_callee<'a>(
    program: &Program<'a>,
    call: At<'a>,
    callee: Callee<'a>,
) -> Option<Found<'a>> {
    let prototype = callee.entity.decl;
    if let Some(instance) = callee.instance() {
        let why = "an `extern template` leaves this to another file";
        let is_missing = program.is_instantiated_elsewhere(instance)
            && program.is_device_code(instance.function)
            && !program.is_kernel(instance.function);
        return is_missing.then(|| Found::new(call).shown_by([Witness::new(prototype.name, why)]));
    }
    let (node, name) = (prototype.node, prototype.name.base_name());
    let is_c_function = node.item.text.trim_start().starts_with("extern") && name.starts_with("__");
    let is_called_directly =
        || program.callee(call) == Some(callee) && program.is_on_known_object(call);
    let needs_body = node.has(Qualifier::Device)
        && !node.is("function_definition")
        && (!node.has_keyword("virtual") || name.starts_with('~') || is_called_directly())
        && (prototype.is_member()
            || !(node.has_keyword("static")
                || node.item.in_anonymous_namespace
                || (builtins::is_toolkit_function(&name) && !name.starts_with("operator"))
                || is_c_function));
    let found = Found::new(call)
        .doubted(program.unit().lacks_headers)
        .shown_by([Witness::new(prototype.name, "it is declared here")]);
    (needs_body && !may_be_defined(program, callee.entity)).then_some(found)
}

/// Looks more widely than overload resolution does: at friends, other scopes and code that did not
/// parse.
fn may_be_defined<'a>(program: &Program<'a>, called: Entity<'a>) -> bool {
    let prototype = &called.decl;
    let name = prototype.name.base_name();
    let types = |function: Node<'a>, env| {
        functions::parameters(function)
            .map(|parameter| Arg::Type(program.type_named(At { node: parameter, env }).decayed()))
            .collect::<Vec<_>>()
    };
    let wanted = types(prototype.node, called.env);
    let may_be_definition = |other: Decl<'a>| {
        let given = types(other.node, Env::EMPTY);
        let is_friend = other.node.ancestors().any(|ancestor| ancestor.is("friend_declaration"));
        // Overload resolution has tried the explicit specialisations.
        let is_ruled_out = match (is_full_specialization(&other), is_full_specialization(prototype))
        {
            (true, false) => called.env.is_known(),
            (false, true) => true,
            _ => false,
        };
        other.node.is("function_definition")
            && !is_ruled_out
            && !program.differ_in_const(other.node, prototype.node)
            && (is_friend || path_of(&other).last() == path_of(prototype).last())
            && given.len() == wanted.len()
            && given.iter().zip(&wanted).all(|(&a, &b)| same(a, b) != Some(false))
    };
    let word = if prototype.name.unqualified().is("operator_name") {
        "operator"
    } else {
        name.trim_start_matches('~')
    };
    program.unit().items_mentioning(word).any(|item| {
        item.root().has_error() || item.root().declarations_of(&name).any(may_be_definition)
    })
}
