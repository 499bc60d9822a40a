//! Device code for sm_1x recurses or calls through a function pointer.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Extension;
use crate::facts::{
    At, Edge, Found, Instance, Program, Pruning, Reach, Type, Witness, functions, is_name,
};
use crate::rules::vocabulary::fact;
use crate::syntax::budget::Cut;

/// How many functions a search for a cycle visits.
const MAX_VISITS: usize = 2000;

pub const EXTENSION: Extension = Extension {
    properties: &[
        fact("recursive-call", "The first call of a cycle of calls.", |program, at| {
            Vec::from_iter(recursion(program, at))
        }),
        fact("indirect-call", "A call through a function pointer.", |program, at| {
            Vec::from_iter(calls_through_pointer(program, at))
        }),
    ],
    ..Extension::of("call-cannot-be-inlined")
};

/// Holds for a call that closes a cycle; of the calls in one cycle, for the first only.
fn recursion<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let function = functions::enclosing(call.node)?;
    program.reached(call.node, Reach::Instantiated).into_iter().find_map(|found| {
        // With unknown template arguments, `f<N>` and `f<N - 1>` would look alike.
        let start = Instance { function, env: found.at.env };
        let first =
            *program.edges(start, Pruning::FrontEnd).iter().find(|edge| edge.site == call.node)?;
        let cycle = path_back(program, first, start)?;
        if !start.env.is_known() {
            return None;
        }
        let is_first = cycle.iter().all(|edge| call.node.span().key() <= edge.site.span().key());
        let callers = std::iter::once(start).chain(cycle.iter().map(|edge| edge.callee));
        let describe = |(caller, edge): (Instance, &Edge)| {
            Witness::new(edge.site, format!("{} calls {} here", caller.name(), edge.callee.name()))
        };
        let doubtful = cycle.iter().any(|edge| edge.site.is_doubtful());
        is_first
            .then(|| Found::new(call).doubted(doubtful).shown_by(callers.zip(&cycle).map(describe)))
    })
}

/// The shortest chain of calls that begins with `first` and ends in `goal`.
fn path_back<'a>(
    program: &Program<'a>,
    first: Edge<'a>,
    goal: Instance<'a>,
) -> Option<Vec<Edge<'a>>> {
    let mut seen = FxHashSet::default();
    let mut pending = VecDeque::from([vec![first]]);
    while let Some(path) = pending.pop_front() {
        if seen.len() >= MAX_VISITS {
            Cut::Calls.note();
            break;
        }
        let last = *path.last()?;
        if last.site.is_launch() || !last.site.is("call_expression") || !seen.insert(last.callee) {
            continue;
        }
        if last.callee == goal {
            return Some(path);
        }
        pending.extend(
            program
                .edges(last.callee, Pruning::FrontEnd)
                .iter()
                .map(|&next| [&path[..], &[next]].concat()),
        );
    }
    None
}

fn calls_through_pointer<'a>(program: &Program<'a>, call: At<'a>) -> Option<Found<'a>> {
    let function = call.field("function")?;
    let variable =
        function.node.descendants().find_map(|descendant| program.variable(call.with(descendant)));
    let is_indirect = match program.type_of(function) {
        Type::Pointer(Type::Function) => true,
        Type::Function => variable.is_some() && !function.node.is("template_function"),
        _ => false,
    };
    // A template parameter names its function at compile time.
    let is_template_parameter = is_name(function.node) && program.variable(function).is_none();
    let witness = variable.map(|entity| {
        Witness::new(entity.decl.name, format!("`{}` is declared here", entity.decl.name.text()))
    });
    (is_indirect && !is_template_parameter).then(|| Found::new(call).shown_by(witness))
}
