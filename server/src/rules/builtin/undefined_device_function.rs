//! Device code calls a `__device__` function that the file only declares.

use super::{Extension, UnitTrigger};
use crate::facts::deduction::is_full_specialization;
use crate::facts::{
    Arg, At, Callee, Doubt, Entity, Env, Found, Instance, Program, Pruning, Reach, Witness,
    builtins, functions, path_of, same,
};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Head, Item, Node, Qualifier, Slice, Unit};
use crate::text::{is_header, pattern};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[
        UnitTrigger { name: "<undefined prototype>", find: undefined_prototypes },
        UnitTrigger { name: "<undefined functor>", find: users_of_undefined_functors },
    ],
    links: &[
        fact(
            "undefined-call",
            "Each live call, in a function, of a `__device__` function that the unit only declares.",
            undefined_calls,
        ),
        fact(
            "undefined-for-library",
            "Each call, in a host function, that has a library run such a function on the device.",
            undefined_for_library,
        ),
    ],
    ..Extension::of("undefined-device-function")
};

/// The `__device__` prototypes that seem to lack a definition.
fn lone_prototypes(unit: &Unit) -> Vec<(&Item, &Head)> {
    let mut prototypes = Vec::new();
    for item in unit.items_mentioning("<device prototype>") {
        // A template is defined in a header, which may be one that was not found.
        if !(unit.lacks_headers && is_template(item)) {
            let lone = item.device_prototypes().filter(|head| !is_defined(unit, item, head));
            prototypes.extend(lone.map(|head| (item, head)));
        }
    }
    prototypes
}

/// The declarations that may hand Thrust or CUB a class with an undefined operator, constructor or
/// destructor.
fn users_of_undefined_functors<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let unit = program.unit();
    if is_only_a_part(program) || !(unit.mentions("thrust") || unit.mentions("cub")) {
        return Vec::new();
    }
    let mut prototypes = lone_prototypes(unit);
    prototypes.retain(|(_, head)| head.is_operator() || head.owner == Some(head.name));
    let classes = Vec::from_iter(prototypes.into_iter().map(|(item, _)| item));
    match Slice::towards(&classes, unit) {
        Some(slice) => slice.items,
        None => unit.main_items().collect(),
    }
}

/// For each lone prototype: its class, or the code that names it.
fn undefined_prototypes<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let unit = program.unit();
    if is_only_a_part(program) {
        return Vec::new();
    }
    let mut goals = Vec::new();
    for (item, prototype) in lone_prototypes(unit) {
        if prototype.is_member || prototype.is_operator() {
            goals.push(item);
            continue;
        }
        // A template that is named outside a call is one like `declval`, and the name of an
        // overloaded function is more likely a variable's.
        let is_plain = !is_template(item) && unit.items_defining(prototype.name).next().is_none();
        for user in unit.items_with(prototype.name) {
            if user.heads.iter().any(|head| user.calls_in(head).names.contains(&prototype.name)) {
                goals.push(user);
            } else if is_plain && user.heads.iter().all(|head| head.name != prototype.name) {
                // It may pass the function on, as a pointer or as a template's argument.
                goals.extend([user, item]);
            }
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
    let is_on = |other: &Item| !is_off(other) || is_off(item);
    unit.definitions_of(prototype).any(is_on)
        || (prototype.is_member && unit.definitions_like(prototype) >= overloads())
}

/// The file that includes it may have the definition.
fn is_only_a_part(program: &Program) -> bool {
    is_header(&program.unit().main_file().source.path) || program.mode().is_included
}

fn is_template(item: &Item) -> bool {
    item.text.trim_start().starts_with("template")
}

/// Whether it stands under an `#if` that needs a macro which the flags lack.
fn is_off(item: &Item) -> bool {
    item.is_unlikely(&(0..item.text.len() as u32))
}

fn undefined_for_library<'a>(program: &Program<'a>, function: At<'a>) -> Vec<Found<'a>> {
    let instance = Instance { function: function.node, env: function.env };
    let calls = program.runtime_calls(instance).into_iter();
    let pairs = calls.flat_map(|call| {
        program.run_by_library(call).into_iter().map(move |callee| (call, callee))
    });
    undefined_among(program, instance, Pruning::FrontEnd, pairs.collect())
}

fn undefined_calls<'a>(program: &Program<'a>, function: At<'a>) -> Vec<Found<'a>> {
    let instance = Instance { function: function.node, env: function.env };
    if !functions::is_own_instance(function.node) {
        return Vec::new();
    }
    let pruning = program.pruning(Reach::Emitted);
    let mut calls = Vec::new();
    for call in program.runtime_calls(instance) {
        let callees = [program.certain_callees(call), program.run_by_library(call)].concat();
        calls.extend(callees.into_iter().map(|callee| (call, callee)));
    }
    // Finding conversions takes the type of nearly every expression.
    let with_conversions = program.remember_items("lone conversions", &[], || {
        let prototypes = lone_prototypes(program.unit()).into_iter();
        prototypes.filter(|(_, head)| head.is_conversion).map(|(item, _)| item).collect()
    });
    if !with_conversions.is_empty() {
        for object in program.conversion_sites(function.node).iter().map(|&it| function.with(it)) {
            calls.extend(program.conversion_at(object, pruning).map(|callee| (object, callee)));
        }
    }
    let with_constructors = program.remember_items("lone constructors", &[], || {
        let prototypes = lone_prototypes(program.unit()).into_iter();
        prototypes.filter(|(_, head)| head.owner == Some(head.name)).map(|(item, _)| item).collect()
    });
    if !with_constructors.is_empty() {
        calls.extend(program.unnamed_constructions(function));
    }
    undefined_among(program, instance, pruning, calls)
}

fn undefined_among<'a>(
    program: &Program<'a>,
    instance: Instance<'a>,
    pruning: Pruning,
    calls: Vec<(At<'a>, Callee<'a>)>,
) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (call, callee) in calls {
        let Some(undefined) = undefined_callee(program, call, callee) else { continue };
        let dead = program.dead_code_at(instance, pruning, call.node);
        if !dead.is_dead(call.node) {
            let doubt = if dead.contains(call.node) { Doubt::NotFollowed } else { Doubt::None };
            found.push(undefined.in_doubt(doubt));
        }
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
        let is_declared_apart =
            || program.redeclarations(instance.function).iter().any(|it| !it.name.is_doubtful());
        if is_off(instance.function.item)
            && !call.node.is_doubtful()
            && !call.node.is_launch()
            && program.is_device_code(instance.function)
            && is_declared_apart()
        {
            let witness = Witness::new(prototype.name, "this definition may be switched off");
            return Some(Found::new(call).doubted(true).shown_by([witness]));
        }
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
        // What another class defines in its body is its own, even if it specialises this one.
        let is_of_other_class = other.is_member()
            && !is_friend
            && other.scope != prototype.scope
            && !other.name.is_doubtful()
            && called.env.is_known();
        other.node.is("function_definition")
            && !is_ruled_out
            && !is_of_other_class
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
