//! A file's `__constant__` variables take more than 64 KiB.

use std::rc::Rc;

use super::{Extension, UnitTrigger};
use crate::facts::memory::{SizedVariable, next_largest, padded_end};
use crate::facts::{At, Doubt, Entity, Found, Program, Reach, Size, functions};
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, delete, refuse, written};
use crate::rules::fixes::{Rewriter, guards, macros, mentions};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Item, Qualifier, budget};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<much constant memory>", find: much_constant_memory }],
    measures: &[fact(
        "constant-bytes",
        "The unit's `__constant__` memory; known for the name of its largest variable.",
        |program, at| Vec::from_iter(constant_bytes(program, at)),
    )],
    rewriters: &[Rewriter::new(
        "constant-to-device",
        "A variable's name: writes `__device__` for `__constant__`.",
        constant_to_device,
    )],
    ..Extension::of("constant-memory-overflow")
};

/// The declarations with `__constant__` variables, unless those are certainly small.
fn much_constant_memory<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    /// Half the limit, to leave room for padding.
    const MUCH: u64 = 32 << 10;
    /// Each instance of a template has its own copy.
    const COPIES: u64 = 64;
    let items: Vec<&Item> = program.unit().items_mentioning("__constant__").collect();
    let mut total = if items.iter().any(|item| item.gap().is_some()) { u64::MAX } else { 0 };
    for variable in declared_with(program, Qualifier::Constant, "__constant__") {
        let copies = if functions::is_templated(variable.decl.node) { COPIES } else { 1 };
        let storage = program.storage(variable);
        let bytes = storage.map_or(u64::MAX, |(size, align)| size.max(align));
        total = total.saturating_add(bytes.saturating_mul(copies));
    }
    if total > MUCH { items } else { Vec::new() }
}

/// The unit's `__constant__` bytes, when asked about its largest such variable.
fn constant_bytes<'a>(program: &Program<'a>, name: At<'a>) -> Option<Found<'a>> {
    let all = program.remember_variables("constant", None, || constant_variables(program));
    budget::spend(all.len());
    let counted: Vec<SizedVariable> = all
        .iter()
        .filter(|(variable, _)| {
            !variable.decl.name.is_doubtful() || variable.decl.name == name.node
        })
        .copied()
        .collect();
    let (largest, _) = *counted.iter().max_by_key(|(_, size)| (size.least, size.most))?;
    if largest.decl.name != name.node {
        return None;
    }
    let end = |bytes: fn(Size) -> u64| {
        let align = |variable| program.storage(variable).map_or(1, |(_, align)| align);
        padded_end(counted.iter().map(|&(variable, size)| (bytes(size), align(variable))))
    };
    Some(
        Found::new(name)
            .sized(Size { least: end(|size| size.least), most: end(|size| size.most) })
            .with_clues(next_largest(&counted)),
    )
}

/// The `__constant__` variables that the unit defines.
pub fn constant_variables<'a>(program: &Program<'a>) -> Rc<[SizedVariable<'a>]> {
    let is_counted = |variable: &Entity<'a>| {
        let (decl, is_extern) = (variable.decl, variable.decl.node.has_keyword("extern"));
        let is_only_declared = is_extern
            && decl.initializer().is_none()
            && (program.mode().rdc || program.variable(variable.at(decl.name)) != Some(*variable));
        !is_only_declared
    };
    let mut variables = Vec::new();
    for variable in declared_with(program, Qualifier::Constant, "__constant__").filter(is_counted) {
        if variable.decl.is_global() && functions::is_templated(variable.decl.node) {
            variables.extend(instances_of(program, variable));
        } else {
            for found in program.reached(variable.decl.node, Reach::Emitted) {
                let instance = Entity { env: program.without_inlined(found.at.env), ..variable };
                if !variables.iter().any(|&(known, _)| known == instance) {
                    variables.push(sized(program, instance, found.doubt != Doubt::NotFollowed));
                }
            }
        }
    }
    variables.into()
}

fn sized<'a>(program: &Program<'a>, variable: Entity<'a>, is_certain: bool) -> SizedVariable<'a> {
    let size = program.size_of_variable(variable);
    (variable, if is_certain { size } else { Size { least: 0, ..size } })
}

/// The instances of a variable template that code names.
fn instances_of<'a>(program: &Program<'a>, template: Entity<'a>) -> Vec<SizedVariable<'a>> {
    let mut instances: Vec<SizedVariable> = Vec::new();
    let names = program
        .mentions(template.decl.name)
        .into_iter()
        .filter_map(|name| name.parent().filter(|node| node.template_arguments().is_some()));
    for found in names.flat_map(|name| program.reached(name.with_qualifiers(), Reach::Instantiated))
    {
        if let Some(instance) =
            program.variable(found.at).filter(|instance| instance.decl == template.decl)
            && !instances.iter().any(|&(known, _)| known == instance)
        {
            instances.push(sized(program, instance, found.doubt == Doubt::None));
        }
    }
    instances
}

fn constant_to_device(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, name) = (rewrite.program, rewrite.finding()?);
    let variable = program.variable(name).expected()?.decl;
    let declarations = if variable.is_global() {
        program.globals_named(name.node.text()).to_vec()
    } else {
        vec![variable]
    };
    let (mut edits, mut caveat) = (Vec::new(), None);
    for declaration in declarations
        .iter()
        .filter(|decl| decl.node.item.namespace == variable.node.item.namespace)
        .map(|decl| decl.node)
    {
        let mark = declaration.own_marks().find(|mark| mark.is(Qualifier::Constant)).expected()?;
        let is_only_keyword = mark.is_written
            || declaration.own_marks().filter(|other| other.span == mark.span).count() == 1
                && written(declaration).is_ok_and(|span| !span.contains(&mark.span));
        if !is_only_keyword {
            return refuse("`__constant__` comes from a macro that stands for more than that");
        }
        if !mark.is_written && macros::definitions(rewrite, mark.span.text()).is_empty() {
            caveat = Some(macros::caveat_for(mark.span.text()));
        }
        // Every variable of the declaration moves.
        for moved in declaration.declared() {
            caveat = caveat.or(check_move(rewrite, moved, variable)?);
        }
        edits.push(if declaration.has(Qualifier::Device) {
            delete(mark.span.clone())
        } else {
            Edit::replace(mark.span.clone(), "__device__")
        });
    }
    let is_shared = program.mode().rdc && !variable.node.has_keyword("static");
    Ok(Draft::new(edits)
        .unsafe_if(is_shared, "other files that declare it `extern __constant__` must change too")
        .unsafe_for(caveat)
        .unsafe_for(macros::missing_stand_in(rewrite, "__constant__", "__device__")))
}

/// Looks for what still takes a variable to be in constant memory, once the declarations of
/// `largest` are changed.
fn check_move<'a>(
    rewrite: &Rewrite<'a, '_>,
    moved: Decl<'a>,
    largest: Decl<'a>,
) -> Result<Option<String>, Refusal> {
    let name = moved.name.base_name();
    guards::check_not_named_in_ptx(rewrite, &name)?;
    let caveat = guards::check_move_from(rewrite, &guards::CONSTANT, moved)?;
    if !moved.is_global() {
        return Ok(caveat);
    }
    for node in mentions::seen(rewrite, &name) {
        let declares = |other: &Decl| other.name == node && other.node.has(Qualifier::Constant);
        let Some(other) = node.declarations_of(&name).find(declares) else { continue };
        let is_changed = other
            .node
            .declared()
            .iter()
            .any(|decl| decl.is_global() && decl.name.base_name() == largest.name.base_name());
        let is_same = other.node.item.namespace == moved.node.item.namespace
            && (other.is_global() || other.node.has_keyword("extern"));
        if is_same && !is_changed {
            return refuse(format!("{} declares `{name}` too", mentions::place(&node.span())));
        }
    }
    // A definition in another branch of `#if` stands alone, unless an `extern` ties the two.
    let is_tied = moved.node.has_keyword("extern");
    let unseen = mentions::unseen(rewrite, moved);
    let other = unseen.iter().find(|one| one.is_extern() || (is_tied && one.is_declaration()));
    Ok(caveat.or(other.map(mentions::unseen_caveat)))
}

fn declared_with<'a>(
    program: &Program<'a>,
    qualifier: Qualifier,
    word: &str,
) -> impl Iterator<Item = Entity<'a>> {
    let nodes = program.unit().items_mentioning(word).flat_map(|item| item.root().descendants());
    nodes
        .filter(move |node| node.is("declaration") && node.has(qualifier))
        .flat_map(|node| program.variables_of(At::new(node)))
}
