//! A kernel's static `__shared__` variables take more than a block may have.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Extension, KernelTrigger};
use crate::facts::cub_storage::BLOCK_ALGORITHMS;
use crate::facts::liveness::is_unevaluated;
use crate::facts::memory::{SizedVariable, is_stored, next_largest};
use crate::facts::{
    At, Doubt, Entity, Found, Instance, Program, Reach, Size, Type, Value, functions,
};
use crate::rules::vocabulary::{fact, nodes, when};
use crate::syntax::{Decl, DeclKind, Item, Node, Qualifier};

/// No target allows less.
const LEAST_LIMIT: u64 = 48 << 10;

pub const EXTENSION: Extension = Extension {
    kernel_triggers: &[KernelTrigger {
        name: "<much shared memory>",
        within: &[&["__shared__"], &BLOCK_ALGORITHMS],
        choose: much_shared_memory,
    }],
    properties: &[fact(
        "may-share-much",
        "A kernel that, with its callees, may declare over 48 KiB of static `__shared__` memory.",
        |program, at| when(may_share_much(program, at), at),
    )],
    measures: &[fact(
        "shared-bytes",
        "The static `__shared__` memory that a kernel and its callees keep.",
        |program, at| vec![shared_bytes(program, at)],
    )],
    links: &[fact(
        "largest-shared",
        "The name of the largest `__shared__` variable that a kernel keeps.",
        |program, at| nodes(at, largest_shared_variable(program, at)),
    )],
    ..Extension::of("shared-memory-overflow")
};

/// The declarations whose `__shared__` variables may pass the limit in some kernel.
fn much_shared_memory<'a>(program: &Program<'a>, items: &[&'a Item]) -> Vec<&'a Item> {
    /// What a template's unknown element may be larger than a usual one.
    const MARGIN: u64 = 48;
    /// One kernel may call several instances of a function, each with a copy.
    const COPIES: u64 = 32;
    let (mut kernels, mut others, mut pool) = (Vec::new(), Vec::new(), 0_u64);
    for item in with_users_of_aliases(program, items) {
        let has_private_storage = may_have_private_storage(program, item);
        if !has_static_shared(item) && !has_private_storage {
            continue;
        }
        let mut total = if item.gap().is_some() || has_private_storage { u64::MAX } else { 0 };
        for variable in shared_in(program, At::new(item.root())) {
            let Size { least, most } = program.size_of_variable(variable);
            let is_templated = functions::is_templated(variable.decl.node);
            // A kernel's instances are cheap to find, and a member type is often a whole tile.
            let is_open = item.has(Qualifier::Global) || variable.decl.node.text().contains("::");
            let margin = match (least < most && is_templated, is_open) {
                (true, true) => u64::MAX,
                (true, false) => MARGIN,
                (false, _) => 1,
            };
            let copies = if is_templated && !item.has(Qualifier::Global) { COPIES } else { 1 };
            total = total.saturating_add(most.saturating_mul(margin.max(copies)));
        }
        if item.has(Qualifier::Global) {
            kernels.push((item, total));
        } else {
            others.push(item);
            pool = pool.saturating_add(total);
        }
    }
    kernels.retain(|&(_, total)| total.saturating_add(pool) > LEAST_LIMIT);
    if kernels.is_empty() && pool <= LEAST_LIMIT {
        return Vec::new();
    }
    kernels.into_iter().map(|(item, _)| item).chain(others).collect()
}

/// A function may know a block algorithm of CUB only by another name.
fn with_users_of_aliases<'a>(program: &Program<'a>, items: &[&'a Item]) -> IndexSet<&'a Item> {
    let aliases = items.iter().filter(|item| item.heads.is_empty() && !item.has(Qualifier::Shared));
    let users = aliases.flat_map(|alias| program.unit().users_of(alias));
    items.iter().copied().chain(users).collect()
}

fn may_have_private_storage<'a>(program: &Program<'a>, item: &'a Item) -> bool {
    item.has_device_qualifier()
        && functions::defined_in(item)
            .any(|it| !program.private_cub_storage(At::new(it)).is_empty())
}

fn has_static_shared(item: &Item) -> bool {
    item.marks.iter().filter(|mark| mark.is(Qualifier::Shared)).any(|mark| {
        let (before, after) = item.text.split_at(mark.offset as usize);
        !before.trim_end().ends_with("extern") && !after.starts_with("extern")
    })
}

/// The static `__shared__` variables that are declared below a node.
fn shared_in<'a>(program: &Program<'a>, at: At<'a>) -> Vec<Entity<'a>> {
    let is_static_shared = |node: &Node| {
        node.is("declaration") && node.has(Qualifier::Shared) && !node.has_keyword("extern")
    };
    if !at.node.item.has(Qualifier::Shared) {
        return Vec::new();
    }
    let declarations = program.remember_nodes("static shared", at.node, || {
        at.node.descendants().filter(is_static_shared).collect()
    });
    declarations.iter().flat_map(|&node| program.variables_of(at.with(node))).collect()
}

/// Sizes are much cheaper to work out than which variables the optimiser keeps.
fn may_share_much<'a>(program: &Program<'a>, kernel: At<'a>) -> bool {
    if !shared_at_namespace_scope(program).is_empty() {
        return true;
    }
    let instances = program.graph(Reach::Emitted).with_callees(program, kernel);
    let variables = instances.iter().flat_map(|&(instance, _)| shared_locals(program, instance));
    let private = instances.iter().flat_map(|&(instance, _)| private_storage(program, instance));
    let sizes =
        variables.map(|it| program.size_of_variable(it)).chain(private.map(|(_, size)| size));
    sizes.fold(Size::default(), Size::plus).most > LEAST_LIMIT
}

/// The static `__shared__` bytes of a kernel and all that it calls.
fn shared_bytes<'a>(program: &Program<'a>, kernel: At<'a>) -> Found<'a> {
    let variables = shared_variables(program, kernel);
    let total = variables.iter().fold(Size::default(), |total, &(_, size)| total.plus(size));
    let is_conditional = variables.iter().any(|(variable, _)| variable.decl.name.is_doubtful());
    // A pointer may be handed to code that only writes through it, and then the array is dropped.
    let is_estimate = variables.iter().any(|&(variable, size)| {
        let escapes = || {
            !variable.decl.is_global()
                && strongest_use(program, variable.at(variable.decl.scope), variable)
                    == Use::Escapes
        };
        size.least > 0 && (is_private_storage(variable) || escapes())
    });
    let found = Found::new(kernel)
        .sized(total)
        .doubted(is_conditional)
        .with_clues(next_largest(&variables));
    if is_estimate { found.in_doubt(Doubt::Estimate) } else { found }
}

/// A variable of unknown size comes first, unless a known one takes much of the limit.
fn largest_shared_variable<'a>(program: &Program<'a>, kernel: At<'a>) -> Option<Node<'a>> {
    let weight = |&(_, size): &SizedVariable| {
        (if size.least > LEAST_LIMIT / 8 { size.least } else { 0 }, size.most)
    };
    shared_variables(program, kernel)
        .into_iter()
        .max_by_key(weight)
        .map(|(variable, _)| variable.decl.name)
}

fn shared_variables<'a>(program: &Program<'a>, kernel: At<'a>) -> Vec<SizedVariable<'a>> {
    let (mut variables, mut counted) = (Vec::<SizedVariable>::new(), FxHashSet::default());
    let mut classes = FxHashSet::default();
    let mut is_new = |&(variable, size): &SizedVariable<'a>| {
        if is_private_storage(variable) {
            // Two spellings of a class may differ in its default arguments.
            classes.insert((program.type_named(variable.at(variable.decl.name)).name(), size.least))
        } else {
            counted.insert(variable)
        }
    };
    for (instance, is_certain) in program.graph(Reach::Emitted).with_callees(program, kernel) {
        let used =
            program.remember_variables("shared", Some(instance.at(instance.function)), || {
                shared_used_by(program, instance)
            });
        for &(variable, size) in used.iter().filter(|it| is_new(it)) {
            variables.push((variable, if is_certain { size } else { Size { least: 0, ..size } }));
        }
    }
    // Variables in undecided branches of `#if` may exclude each other, so only the largest counts.
    let conditional = variables.iter().filter(|(variable, _)| variable.decl.name.is_doubtful());
    let largest = conditional.max_by_key(|(_, size)| size.least).copied();
    variables.retain(|variable| !variable.0.decl.name.is_doubtful() || Some(*variable) == largest);
    variables
}

fn shared_at_namespace_scope<'a>(program: &Program<'a>) -> Rc<[SizedVariable<'a>]> {
    program.remember_variables("shared at namespace scope", None, || {
        let outside: Vec<&Item> = program.ask_view(|view| {
            view.unit.items_mentioning("__shared__").filter(|item| item.heads.is_empty()).collect()
        });
        // Their sizes are worked out only if they are used.
        let variables = outside.iter().flat_map(|item| shared_in(program, At::new(item.root())));
        variables.map(|variable| (variable, Size::default())).collect()
    })
}

fn shared_locals<'a>(program: &Program<'a>, instance: Instance<'a>) -> Vec<Entity<'a>> {
    let env = program.without_inlined(instance.env);
    let mut locals = shared_in(program, At { node: instance.function, env });
    locals.retain(|local| functions::owner(local.decl.name) == Some(instance.function));
    locals
}

fn shared_used_by<'a>(program: &Program<'a>, instance: Instance<'a>) -> Rc<[SizedVariable<'a>]> {
    let (globals, locals) = (shared_at_namespace_scope(program), shared_locals(program, instance));
    let function = instance.at(instance.function);
    let mut kept = Vec::new();
    for variable in globals.iter().map(|&(variable, _)| variable).chain(locals) {
        let size = || program.size_of_variable(variable);
        match strongest_use(program, function, variable) {
            Use::None => {}
            Use::Undecided => kept.push((variable, Size { least: 0, ..size() })),
            Use::Escapes | Use::Reads => kept.push((variable, size())),
        }
    }
    for (variable, size) in private_storage(program, instance) {
        let name = variable.decl.name;
        let dead = program.dead_code_at(instance, program.pruning(Reach::Emitted), name);
        if !dead.is_dead(name) {
            kept.push((
                variable,
                if dead.contains(name) { Size { least: 0, ..size } } else { size },
            ));
        }
    }
    kept.into()
}

/// CUB's own variables. We do not read their declarations, so the name of the class stands for each,
/// where an object of it is made.
fn private_storage<'a>(program: &Program<'a>, instance: Instance<'a>) -> Vec<SizedVariable<'a>> {
    let Instance { function, env } = instance;
    let variable = |(name, storage)| {
        let decl = Decl { kind: DeclKind::Record, node: name, name, scope: function };
        (Entity { decl, env }, program.size_of(storage))
    };
    program.private_cub_storage(instance.at(function)).into_iter().map(variable).collect()
}

fn is_private_storage(variable: Entity) -> bool {
    variable.decl.kind == DeclKind::Record
}

/// How sure it is that a variable keeps its storage, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    /// Only under a condition whose value we do not know, or by a read that may be optimised away.
    Undecided,
    Escapes,
    Reads,
}

fn strongest_use<'a>(program: &Program<'a>, within: At<'a>, variable: Entity<'a>) -> Use {
    let Some(function) = functions::owner(within.node) else { return Use::None };
    let (instance, pruning) =
        (Instance { function, env: within.env }, program.pruning(Reach::Emitted));
    let (mut strongest, mut previous) = (Use::None, None);
    for mention in program.uses_in(within.node, variable.decl) {
        let dead = program.dead_code_at(instance, pruning, mention);
        if dead.is_dead(mention) || (mention.is_doubtful() && !variable.decl.name.is_doubtful()) {
            continue;
        }
        let mut kind = use_of(program, within.with(mention), variable);
        let place = program.whole_place(within.with(mention));
        let is_forwarded = !program.mode().device_debug
            && !variable.decl.node.has_keyword("volatile")
            && previous.replace(place).is_some_and(|stored| reads_back(stored, place));
        if dead.contains(mention) || (is_forwarded && kind == Use::Reads) {
            kind = kind.min(Use::Undecided);
        }
        strongest = strongest.max(kind);
        if strongest == Use::Reads {
            break;
        }
    }
    strongest
}

/// The optimiser drops an array that is only written, and splits one whose indices are all
/// constants.
fn use_of<'a>(program: &Program<'a>, mention: At<'a>, variable: Entity<'a>) -> Use {
    let place = program.whole_place(mention);
    let Some(parent) = place.parent().filter(|_| !mention.node.ancestors().any(is_unevaluated))
    else {
        return Use::None;
    };
    if program.mode().device_debug || variable.decl.node.has_keyword("volatile") {
        return Use::Reads;
    }
    if is_stored(place) || program.is_discarded(mention.with(place)) {
        return Use::None;
    }
    let is_address = parent.is("pointer_expression") && parent.operator() == "&";
    let ty = program.type_of(mention.with(place));
    if is_address || matches!(ty, Type::Array(..) | Type::Foreign(..)) {
        let pointer = mention.with(if is_address { parent } else { place });
        if program.is_only_filled(mention.with(place)) {
            return Use::None;
        }
        return if program.seems_held_unread(pointer) { Use::Undecided } else { Use::Escapes };
    }
    let is_dynamic = has_computed_index(program, mention);
    let is_whole =
        place == mention.node.parenthesized() || !matches!(ty, Type::Scalar(_) | Type::Enum(_));
    if is_dynamic || is_whole || is_stored_anywhere(program, mention, variable) {
        Use::Reads
    } else {
        Use::None
    }
}

/// Whether a read is of the element that was just stored, so that the optimiser may use the stored
/// value. A call between them may be a barrier, and two uses of `threadIdx.x` are not merged in time.
fn reads_back(stored: Node, read: Node) -> bool {
    let statement = stored.ancestors().find(|node| node.is("expression_statement"));
    let Some(block) = statement.and_then(|statement| statement.parent()) else { return false };
    let is_call = |node: Node| node.is("call_expression") || node.is("gnu_asm_expression");
    let changes_index = |node: Node| {
        let is_write = node.is("assignment_expression") || node.is("update_expression");
        let written = node.field("left").or(node.field("argument")).filter(|_| is_write);
        written.is_some_and(|it| read.descendants().skip(1).any(|part| part.text() == it.text()))
    };
    let mut between = block.descendants().skip_while(|&node| node != stored);
    is_stored(stored)
        && stored.text() == read.text()
        && block.is("compound_statement")
        && !read.descendants().any(|node| node.is("field_expression"))
        && between.find(|&node| node == read || is_call(node) || changes_index(node)) == Some(read)
}

/// A store to a computed index may be to the element that is read.
fn is_stored_anywhere<'a>(program: &Program<'a>, at: At<'a>, variable: Entity<'a>) -> bool {
    !variable.decl.is_global()
        && program.uses(variable.decl).any(|mention| has_computed_index(program, at.with(mention)))
}

fn has_computed_index<'a>(program: &Program<'a>, mention: At<'a>) -> bool {
    let place = program.whole_place(mention);
    let parts = mention.node.ancestors().take_while(|ancestor| place.contains(*ancestor));
    let mut indices = parts.filter_map(|node| node.field("indices")?.first_child());
    indices.any(|index| program.value(mention.with(index)) == Value::Runtime)
}
