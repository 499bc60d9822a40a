//! Inlining a tree of calls copies a function thousands of times.

use rustc_hash::FxHashMap;

use super::{Extension, KernelTrigger};
use crate::facts::{At, Edge, Instance, MAX_DEPTH, Program, Reach, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_before, refuse, with_leading_marks,
};
use crate::rules::fixes::{Rewriter, guards, macros};
use crate::rules::vocabulary::{fact, nodes, number};
use crate::syntax::{Head, Item, Node, Qualifier, Unit, Word};
use crate::text::{Edit, has_extension, is_header};
use crate::toolchain::Pass;

pub const EXTENSION: Extension = Extension {
    kernel_triggers: &[KernelTrigger {
        name: "<many inlined calls>",
        within: &[&["__global__", "__noinline__"]],
        choose: many_inlined_calls,
    }],
    measures: &[fact(
        "inlined-accesses",
        "How many copies of functions that access memory are inlined into a function.",
        |program, at| {
            let calls = calls_by_copies(program, at);
            let total = calls.iter().map(|&(_, copies)| copies).fold(0, u64::saturating_add);
            number(at, Some(total))
        },
    )],
    links: &[fact(
        "heaviest-call",
        "The call that inlines the most into a function.",
        |program, at| nodes(at, heaviest_chain(program, at).first().map(|edge| edge.site)),
    )],
    rewriters: &[Rewriter::new(
        "stop-inlining-midway",
        "Anything, with `@function`: marks a function halfway down its calls `__noinline__`.",
        stop_inlining_midway,
    )],
    ..Extension::of("forceinline-fan-out")
};

/// The kernels and `__noinline__` functions that may hold a thousand copies, judged by names alone.
fn many_inlined_calls<'a>(program: &Program<'a>, items: &[&'a Item]) -> Vec<&'a Item> {
    const MANY: u64 = 1024;
    let unit = program.unit_by_names();
    let mut estimates = FxHashMap::default();
    items
        .iter()
        .copied()
        .filter(|item| program.may_be_emitted(item))
        .filter(|item| {
            item.heads.iter().any(|head| most_copies(unit, item, head, &mut estimates, 0) >= MANY)
        })
        .collect()
}

/// Each call is taken to be of the function of its name that holds the most.
fn most_copies(
    unit: &Unit,
    item: &Item,
    head: &Head,
    estimates: &mut FxHashMap<Word, u64>,
    depth: u16,
) -> u64 {
    let calls = item.calls_in(head);
    if calls.recurses_twice || depth > MAX_DEPTH {
        return u64::MAX;
    }
    let takes_pointer = item.part(&(head.specifiers.end..head.body.start)).contains('*');
    let mut total = u64::from(calls.accesses_memory);
    for &name in &calls.names {
        let is_common = unit.is_common(name);
        if !estimates.contains_key(&name) {
            // An overload that forwards to another of its name is no recursion.
            estimates.insert(name, 0);
            let most = if is_common {
                mostly_access_memory(unit, name).into()
            } else {
                let copies = functions_named(unit, name)
                    .map(|(item, head)| most_copies(unit, item, head, estimates, depth + 1));
                copies.max().unwrap_or(0)
            };
            estimates.insert(name, most);
        }
        // A common name is not followed. Where it may be given a pointer, it counts as one access.
        total = total.saturating_add(estimates[&name].max((is_common && takes_pointer).into()));
    }
    total
}

fn functions_named(unit: &Unit, name: Word) -> impl Iterator<Item = (&Item, &Head)> {
    unit.items_defining(name).flat_map(move |item| {
        item.heads.iter().filter(move |head| head.name == name).map(move |head| (item, head))
    })
}

/// Whether the functions of a name are more like `load` than like `size`.
fn mostly_access_memory(unit: &Unit, name: Word) -> bool {
    let (accessing, others): (Vec<_>, Vec<_>) =
        functions_named(unit, name).partition(|(item, head)| item.calls_in(head).accesses_memory);
    accessing.len() >= others.len()
}

/// How many copies of functions that access memory an instance holds, once its calls are inlined.
fn inlined_copies<'a>(program: &Program<'a>, instance: Instance<'a>) -> u64 {
    let count = || {
        let function = At::new(instance.function);
        let own = program.remember_count("accesses memory", function, || {
            Some(program.memory_accesses(function).next().is_some().into())
        });
        let mut total = own.unwrap_or(0) as u64;
        for edge in inlined_calls(program, instance) {
            total = total.saturating_add(program.bounded(|| inlined_copies(program, edge.callee)));
        }
        Some(total.into())
    };
    program.remember_count("inlined copies", instance.at(instance.function), count).unwrap_or(0)
        as u64
}

fn inlined_calls<'a>(program: &Program<'a>, instance: Instance<'a>) -> Vec<Edge<'a>> {
    let edges = program.edges(instance, program.pruning(Reach::Emitted));
    edges.iter().filter(|edge| program.is_inlined(edge)).copied().collect()
}

/// The calls of a function, each with the `inlined_copies` of its callee.
fn calls_by_copies<'a>(program: &Program<'a>, function: At<'a>) -> Vec<(Edge<'a>, u64)> {
    let calls = inlined_calls(program, Instance { function: function.node, env: function.env });
    calls.into_iter().map(|edge| (edge, inlined_copies(program, edge.callee))).collect()
}

/// The chain of calls that inlines the most copies, from a function downwards.
fn heaviest_chain<'a>(program: &Program<'a>, function: At<'a>) -> Vec<Edge<'a>> {
    let heaviest = |from: At<'a>| {
        calls_by_copies(program, from)
            .into_iter()
            .rev()
            .max_by_key(|(_, copies)| *copies)
            .map(|(edge, _)| edge)
    };
    std::iter::successors(heaviest(function), |edge| heaviest(edge.callee.at(edge.callee.function)))
        .take(usize::from(MAX_DEPTH))
        .collect()
}

/// A call in the middle of the chain leaves about the square root of the copies on each side.
fn stop_inlining_midway(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let chain = heaviest_chain(rewrite.program, rewrite.capture("@function")?);
    let function = chain.get(chain.len() / 2).expected()?.callee.function;
    let name = functions::name(function).or_refuse("the function halfway down is a lambda")?;
    let mut edits = vec![mark_noinline(function)?];
    for other in rewrite.program.redeclarations(function) {
        if other.node.has(Qualifier::ForceInline) {
            edits.push(mark_noinline(other.node)?);
        }
    }
    // A function that other compilers build too gets CUDA's keywords from macros.
    let head = guards::text_before(function, function.field("type").unwrap_or(name));
    let is_for_host_too = |edit: &Edit| {
        let path = edit.span.path();
        is_header(path) && (function.has(Qualifier::Host) || !has_extension(path, &["cuh"]))
    };
    let may_reach_host_compiler = edits.iter().any(is_for_host_too);
    let stops_at_warning =
        |pass: &Pass| pass.target.flags().is_some_and(|it| it.has("-Xcompiler=-Werror"));
    let is_warned_of = !rewrite.program.prototypes_of(function).is_empty()
        && rewrite.passes.iter().any(stops_at_warning);
    Ok(Draft::new(edits)
        .unsafe_if(may_reach_host_compiler, "a C++ file that includes this header does not know `__noinline__`")
        .unsafe_if(is_warned_of, "gcc warns of an inline function that has a prototype and `__noinline__`, and `-Werror` is on")
        .unsafe_if(
            guards::needs_folded_operand(rewrite.program, function),
            "an asm below it has an `\"n\"` operand that may be a constant only when inlined",
        )
        .unsafe_for(macros::second_definition(rewrite, &head, Reliance::Form))
        .unsafe_for(macros::missing_stand_in(rewrite, "__device__", "__noinline__")))
}

fn mark_noinline(function: Node) -> Result<Edit, Refusal> {
    match function.own_marks().find(|mark| mark.is(Qualifier::ForceInline)) {
        // `inline` keeps the linkage that `__forceinline__` gave.
        Some(mark) if mark.is_written => Ok(Edit::replace(
            mark.span.clone(),
            if function.has_keyword("inline") { "__noinline__" } else { "inline __noinline__" },
        )),
        Some(_) => refuse("`__forceinline__` comes from a macro that other functions share"),
        None => Ok(insert_before(&with_leading_marks(function)?, "__noinline__ ")),
    }
}
