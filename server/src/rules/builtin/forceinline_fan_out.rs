//! Inlining a tree of calls copies a function thousands of times.

use super::Extension;
use crate::facts::{At, Edge, Instance, MAX_DEPTH, Program, Reach};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_before, refuse, with_leading_marks,
};
use crate::rules::vocabulary::{fact, nodes, number};
use crate::syntax::Qualifier;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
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

/// How many copies of functions that access memory an instance holds, once its calls are inlined.
fn inlined_copies<'a>(program: &Program<'a>, instance: Instance<'a>) -> u64 {
    let count = || {
        let function = At::new(instance.function);
        let own = program.remember_count("accesses memory", function, || {
            Some(program.memory_accesses(function).min(1).into())
        });
        let mut total = own.unwrap_or(0) as u64;
        for edge in calls_in_graph(program, instance) {
            total = total.saturating_add(program.bounded(|| inlined_copies(program, edge.callee)));
        }
        Some(total.into())
    };
    program.remember_count("inlined copies", instance.at(instance.function), count).unwrap_or(0)
        as u64
}

/// The inlined calls of an instance. Only instances in the call graph are followed, since the
/// graph's size is bounded.
fn calls_in_graph<'a>(program: &Program<'a>, instance: Instance<'a>) -> Vec<Edge<'a>> {
    let graph = program.graph(Reach::Emitted);
    let known = |edge: Edge<'a>| {
        let general =
            Instance { env: program.with_inlined_unknown(edge.callee.env), ..edge.callee };
        [edge.callee, general]
            .into_iter()
            .find(|&instance| graph.has(instance))
            .map(|callee| Edge { callee, ..edge })
    };
    if graph.has(instance) {
        program.inlined_calls(instance).into_iter().filter_map(known).collect()
    } else {
        Vec::new()
    }
}

/// The calls of a function, each with the `inlined_copies` of its callee.
fn calls_by_copies<'a>(program: &Program<'a>, function: At<'a>) -> Vec<(Edge<'a>, u64)> {
    let calls = calls_in_graph(program, Instance { function: function.node, env: function.env });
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
    let edit = match function.own_marks().find(|mark| mark.is(Qualifier::ForceInline)) {
        // `inline` keeps the linkage that `__forceinline__` gave.
        Some(mark) if mark.is_written => Edit::replace(
            mark.span.clone(),
            if function.has_keyword("inline") { "__noinline__" } else { "inline __noinline__" },
        ),
        Some(_) => {
            return refuse("`__forceinline__` comes from a macro that other functions share");
        }
        None => insert_before(&with_leading_marks(function)?, "__noinline__ "),
    };
    Ok(Draft::new(vec![edit]))
}
