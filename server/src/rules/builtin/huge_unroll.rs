//! `#pragma unroll` lays out thousands of memory accesses, or of multiplications with a carry.

use rustc_hash::FxHashSet;

use super::Extension;
use crate::facts::liveness::is_unevaluated;
use crate::facts::memory::is_stored;
use crate::facts::{
    At, Entity, Env, Found, Instance, Program, Pruning, Size, Type, Unroll, Value, functions,
    jumps, unroll_pragma,
};
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, refuse};
use crate::rules::fixes::{Rewriter, guards};
use crate::rules::vocabulary::{fact, number, syntactic, when};
use crate::syntax::{DeclKind, Node};
use crate::text::{Edit, pattern};

/// From this many accesses in a row, cicc stalls.
const STALL: i128 = 4096;
/// Past about this many, cicc falls back to the largest power of two that divides the count and
/// fits.
const CAP: i128 = 5000;
/// The same for the instructions of all copies, which counts first where a body computes much.
const MAX_INSTRUCTIONS: i128 = 32_768;
/// Nests whose inner loops pass a carry on less often than this may compile.
const LONG_CHAIN: i128 = 64;

pub const EXTENSION: Extension = Extension {
    properties: &[
        fact(
            "may-unroll-far",
            "A loop that may lay out thousands of memory accesses, in some instantiation or call.",
            |program, at| when(may_unroll_far(program, at), at),
        )
        .only_if(is_unrolled_throughout),
        syntactic(
            "carry-nest",
            "An unrolled loop around unrolled loops that multiply and pass on a carry.",
            |_, at| when(is_carry_nest(at.node), at),
        )
        .only_if(is_unrolled_throughout),
    ],
    measures: &[
        fact(
            "unrolled-accesses",
            "How many memory accesses a loop's `#pragma unroll` lays out in a row, less the stores that fill or copy.",
            |program, at| match unrolled_accesses(program, at) {
                Some(accesses) => number(at, Some(accesses)),
                None => vec![Found::new(at).sized(Size::UNKNOWN)],
            },
        )
        .only_if(is_unrolled_throughout),
        fact(
            "unrolled-carries",
            "How many multiplications with a carry a fully unrolled nest lays out, in long chains.",
            |program, at| number(at, unrolled_carries(program, at)),
        ),
        fact(
            "unroll-factor",
            "A factor for a loop's `#pragma unroll` that compiles quickly.",
            |program, at| number(at, Some(quick_factor(program, at))),
        ),
    ],
    rewriters: &[Rewriter::new(
        "bound-unroll",
        "A loop: gives its `#pragma unroll` a small factor.",
        bound_unroll,
    )],
    ..Extension::of("huge-unroll")
};

/// Whether a loop, and each loop inside it, has a `#pragma unroll`.
fn is_unrolled_throughout(statement: Node) -> bool {
    let mut loops = statement.descendants().filter(|&node| jumps::is_loop(node));
    unroll_pragma(statement).is_some() && loops.all(|node| unroll_pragma(node).is_some())
}

fn inner_loops<'a>(program: &Program<'a>, statement: Node<'a>) -> &'a [Node<'a>] {
    program.remember_nodes("inner loops", statement, || {
        let nodes = statement.descendants_outside(jumps::is_loop).skip(1);
        nodes.filter(|&node| jumps::is_loop(node)).collect()
    })
}

fn may_unroll_far<'a>(program: &Program<'a>, statement: At<'a>) -> bool {
    if most_accesses(program, statement).is_some_and(|most| most < STALL) {
        return false;
    }
    // Inlining may give a parameter a constant.
    let is_parameter = |name: Node<'a>| {
        program.variable(statement.with(name)).is_some_and(|found| {
            found.decl.kind == DeclKind::Parameter && !program.is_kernel(found.decl.scope)
        })
    };
    let conditions = statement
        .node
        .descendants()
        .filter_map(|node| node.only("for_statement")?.field("condition"));
    let mut names = conditions.flat_map(Node::descendants).filter(|node| node.is("identifier"));
    unrolled_accesses(program, statement).is_none_or(|accesses| accesses >= STALL)
        || (statement.env == Env::EMPTY
            && names.any(is_parameter)
            && accesses_in(program, statement).next().is_some())
}

/// A quick upper bound, since it is asked of every instance: each `[`, `*` and `__ldg` counts in every copy.
fn most_accesses<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    let body = statement.node.field("body")?;
    let signs = program.remember_count("signs of accesses", At::new(body), || {
        let signs = body.text().matches(['[', '*']).count();
        Some((signs + body.text().matches("__ldg").count()) as i128)
    });
    Some(most_copies(program, statement)?.saturating_mul(signs?))
}

/// How many copies there can be of the innermost statements of a nest of loops.
fn most_copies<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    program.remember_count("most unrolled copies", statement, || {
        let own = program.trip_count(statement)?;
        let mut most_inside = 1;
        for &inner in inner_loops(program, statement.node) {
            most_inside = most_inside.max(most_copies(program, statement.with(inner))?);
        }
        Some(own.saturating_mul(most_inside))
    })
}

/// Whether an `if` in a nest is decided by the counters, so that some copies lose a node that `matters`.
fn skips_some_trips<'a>(
    program: &Program<'a>,
    statement: At<'a>,
    matters: impl Fn(Node<'a>) -> bool,
) -> bool {
    let loops = statement.node.descendants().filter(|&node| jumps::is_loop(node));
    let counters = Vec::from_iter(loops.filter_map(|node| program.counter(statement.with(node))));
    let is_counter = |name| {
        let variable = program.variable(statement.with(name));
        variable.is_some_and(|it| counters.iter().any(|&(counter, _)| counter == it.decl))
    };
    let is_foreseen =
        |name| is_counter(name) || program.value(statement.with(name)) != Value::Runtime;
    for branch in statement.node.descendants().filter(|node| node.is("if_statement")) {
        let Some(condition) = branch.field("condition") else { continue };
        let names = || condition.descendants().filter(|node| node.is("identifier"));
        let leaves = branch.descendants().any(|node| node.is("break_statement"));
        if branch.descendants().any(&matters)
            && !leaves
            && names().any(is_counter)
            && names().all(is_foreseen)
        {
            return true;
        }
    }
    false
}

/// The accesses to memory that is not a local array, which ends up in registers.
fn accesses_in<'a>(program: &Program<'a>, statement: At<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_memory = move |access: &Node<'a>| {
        let root =
            std::iter::successors(Some(*access), |node| node.unparenthesized().field("argument"))
                .last();
        let variable = root.and_then(|root| program.variable(statement.with(root)));
        let is_local_array = variable.is_some_and(|variable| {
            let decl = variable.decl;
            let is_automatic = functions::innermost(decl.name).is_some()
                && !crate::facts::is_device_variable(decl.node)
                && !decl.node.has_keyword("static");
            is_automatic
                && decl.declarator().is_some_and(|node| {
                    !node.declarator_chain().any(|node| node.is("pointer_declarator"))
                })
                && !matches!(program.declared_type(variable).without_reference(), Type::Pointer(_))
        });
        let is_of_class = access
            .field("argument")
            .is_some_and(|node| matches!(program.type_of(statement.with(node)), Type::Record(..)));
        (!is_local_array || goes_through_pointer(program, statement.with(*access))) && !is_of_class
    };
    statement
        .field("body")
        .into_iter()
        .flat_map(|body| program.memory_accesses(body))
        .filter(is_memory)
}

/// As `params.data[i]` does, where only the pointer is a part of the local variable.
fn goes_through_pointer<'a>(program: &Program<'a>, access: At<'a>) -> bool {
    let inner = |at: &At<'a>| at.with(at.node.unparenthesized()).field("argument");
    std::iter::successors(inner(&access), inner).any(|part| match program.type_of(part) {
        Type::Pointer(_) => true,
        // Only an instance shows what a member of a template's parameter is.
        Type::Unknown => part.node.is("field_expression") && access.env == Env::EMPTY,
        _ => false,
    })
}

/// `None` when a count that the compiler knows is unknown to us.
fn unrolled_accesses<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    program.remember_count("unrolled accesses", statement, || {
        // Most loops that get here have a bound that is known only at run time.
        let copies = copies_of(program, statement);
        if copies.is_some_and(|copies| copies < 2) || !is_unrolled_throughout(statement.node) {
            return Some(0);
        }
        if accesses_in(program, statement).next().is_none()
            || starts_with_second_test(program, statement)
        {
            return Some(0);
        }
        let copies = copies?;
        for inner in inner_loops(program, statement.node).iter().map(|&node| statement.with(node)) {
            // An inner loop that stays a loop keeps this one from being laid out; one that stalls
            // alone has its own finding.
            if Some(copies_of(program, inner)?) != program.trip_count(inner)
                || unrolled_accesses(program, inner)? >= STALL
            {
                return Some(0);
            }
        }
        let InOneTrip { accesses, costly, operations } = in_one_trip(program, statement);
        let powers = (1..=copies.trailing_zeros()).rev().map(|shift| 1 << shift);
        // With its address, an access takes three or four instructions.
        let fits = |copies: &i128| {
            let accesses = copies.saturating_mul(accesses);
            accesses <= CAP
                && copies.saturating_mul(operations) <= MAX_INSTRUCTIONS - accesses * 7 / 2
        };
        let fitting = std::iter::once(copies).chain(powers).find(fits);
        let total = fitting.unwrap_or(0) * costly;
        if total < STALL {
            return Some(total);
        }
        let places = Vec::from_iter(accesses_in(program, statement));
        let drops_access = |node: Node<'a>| node.is("continue_statement") || places.contains(&node);
        (!skips_some_trips(program, statement, drops_access)).then_some(total)
    })
}

/// A first statement `if (i >= n) break;` that reads no memory becomes a part of the loop's own
/// test, which then has no constant count. A `return` there does not.
fn starts_with_second_test<'a>(program: &Program<'a>, statement: At<'a>) -> bool {
    let test = || {
        let branch = statement
            .node
            .field("body")?
            .only("compound_statement")?
            .first_child()?
            .only("if_statement")?;
        let arm = branch.field("consequence")?;
        arm.only("compound_statement")
            .map_or(Some(arm), Node::first_child)?
            .only("break_statement")?;
        branch.field("condition")
    };
    let may_read = |node: Node| {
        node.is_any(["subscript_expression", "pointer_expression", "call_expression"])
            || node.operator() == "->"
    };
    test().is_some_and(|test| {
        !test.descendants().any(may_read)
            && program.value_in_any_trip(statement, test) == Value::Runtime
    })
}

/// The optimiser merges the copies of an access that goes to one place, or to a few in turn.
fn has_few_places<'a>(program: &Program<'a>, statement: At<'a>, access: Node<'a>) -> bool {
    let index = access.field("indices").and_then(Node::first_child).map(Node::unparenthesized);
    let wraps =
        index.filter(|it| matches!(it.operator(), "&" | "%")).and_then(|it| it.field("right"));
    let is_small = |node| matches!(program.value(statement.with(node)), Value::Known(0..=64));
    let may_change = |node: Node<'a>| {
        node.is_any(["call_expression", "this"])
            || program.variable(statement.with(node)).is_some_and(|Entity { decl, .. }| {
                statement.node.contains(decl.node)
                    || decl.is_member()
                    || !program.writes(decl).is_empty()
            })
    };
    let is_cyclic = wraps.is_some_and(is_small)
        && access.field("argument").is_some_and(|array| !array.descendants().any(may_change))
        && !access.fills("left");
    is_cyclic || !access.descendants().any(may_change)
}

/// 0 for a loop that is not unrolled.
fn copies_of<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    if let Some(copies) = program.requested_copies(statement) {
        return Some(copies);
    }
    let bound = statement.field("condition").and_then(|condition| condition.field("right"));
    let start = program.counter(statement).and_then(|(counter, _)| counter.initializer());
    let is_runtime = |at: Option<At<'a>>| at.is_none_or(|at| program.value(at) == Value::Runtime);
    let step = statement
        .field("update")
        .filter(|update| matches!(update.node.operator(), "++" | "--" | "+=" | "-="));
    let amount = step.and_then(|step| step.field("right"));
    let is_unknown = |at: Option<At<'a>>| at.is_some_and(|at| program.value(at) == Value::Unknown);
    let is_counted = step.is_some()
        && !is_runtime(bound)
        && (start.is_none() || !is_runtime(start.map(|node| statement.with(node))));
    let is_undecided = match program.unroll(statement) {
        // Then it has a `break` under a constant that we do not know.
        Unroll::Fully if let Some(trips) = program.trip_count(statement) => trips >= STALL / 64,
        Unroll::Fully => {
            is_counted
                && (is_unknown(bound) || is_unknown(amount))
                && !amount.is_some_and(|at| is_runtime(Some(at)))
        }
        Unroll::By(factor) => factor >= STALL / 64 && is_unknown(bound),
        Unroll::Unknown => is_counted,
        Unroll::Unasked => false,
    };
    (!is_undecided).then_some(0)
}

#[derive(Default)]
struct InOneTrip {
    accesses: i128,
    /// All but cheap stores and repeated loads, which count only towards the cap.
    costly: i128,
    /// The arithmetic on values that are known only at run time.
    operations: i128,
}

/// In a nest, an access is repeated only by the loops whose counter it depends on: the optimiser
/// merges the other copies.
fn in_one_trip<'a>(program: &Program<'a>, statement: At<'a>) -> InOneTrip {
    let varies_in = |access: Node<'a>, statement: At<'a>| {
        let Some((counter, _)) = program.counter(statement) else { return false };
        let mut variables =
            access.descendants().filter_map(|node| program.variable(statement.with(node)));
        variables.any(|found| {
            found.decl == counter
                || found
                    .decl
                    .initializer()
                    .is_some_and(|value| program.uses_in(value, counter).next().is_some())
        })
    };
    let function = functions::owner(statement.node);
    let dead = function.map(|function| {
        program.dead_code(Instance { function, env: statement.env }, Pruning::Optimised)
    });
    let is_gone = |node: Node<'a>| {
        dead.as_ref().is_some_and(|dead| dead.is_dead(node)) || node.ancestors().any(is_unevaluated)
    };
    let loops_around = |inner: Node<'a>| {
        let around = inner.ancestors().take_while(|&node| node != statement.node);
        Vec::from_iter(around.filter(|&node| jumps::is_loop(node)).map(|it| statement.with(it)))
    };
    let mut total = InOneTrip::default();
    for operation in operations_in(program, statement).filter(|&it| !is_gone(it)) {
        let trips = loops_around(operation).into_iter().filter_map(|at| program.trip_count(at));
        total.operations = total.operations.saturating_add(trips.fold(1, i128::saturating_mul));
    }
    let stays =
        |&access: &Node<'a>| !is_gone(access) && !has_few_places(program, statement, access);
    // Two loads that are spelled alike in one expression become one.
    let expression =
        |access: Node<'a>| access.ancestors().find(|it| !it.kind().ends_with("_expression"));
    let mut seen = FxHashSet::default();
    let mut is_repeated =
        |it: Node<'a>| !is_stored(it) && !seen.insert((expression(it), it.text()));
    for access in accesses_in(program, statement).filter(stays) {
        let inner = loops_around(access);
        if inner.is_empty() || varies_in(access, statement) {
            let trips = inner
                .iter()
                .filter(|&&at| varies_in(access, at))
                .filter_map(|&at| program.trip_count(at));
            let copies = trips.fold(1, i128::saturating_mul);
            total.accesses = total.accesses.saturating_add(copies);
            if !is_cheap_store(program, statement.with(access)) && !is_repeated(access) {
                total.costly = total.costly.saturating_add(copies);
            }
        }
    }
    total
}

/// The arithmetic in the statements of a nest that is left for run time.
fn operations_in<'a>(program: &Program<'a>, statement: At<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_header = |part: Node| {
        part.is("condition_clause")
            || (part.parent().is_some_and(jumps::is_loop) && !part.fills("body"))
    };
    let computes = move |&node: &Node<'a>| {
        let operator = node.operator();
        matches!(
            operator.trim_end_matches('='),
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>"
        ) && !is_header(node)
            && (node.is("assignment_expression")
                || (node.is("binary_expression")
                    && program.value(statement.with(node)) == Value::Runtime))
    };
    statement.node.descendants_outside(is_header).filter(computes)
}

/// Filling and copying take cicc a few seconds at most.
fn is_cheap_store<'a>(program: &Program<'a>, access: At<'a>) -> bool {
    let value =
        access.node.parent().filter(|_| is_stored(access.node)).and_then(|it| it.field("right"));
    value.is_some_and(|value| {
        value.is("subscript_expression") || program.value(access.with(value)) != Value::Runtime
    })
}

fn is_carry_nest(statement: Node) -> bool {
    statement.text().contains(">>")
        && is_unrolled_throughout(statement)
        && statement.descendants().skip(1).any(passes_carry)
}

/// Whether an innermost loop adds a variable to a product, and sets it to the upper word of a sum,
/// as long multiplication does.
fn passes_carry(statement: Node) -> bool {
    let Some(body) = statement.only("for_statement").and_then(|it| it.field("body")) else {
        return false;
    };
    let is_added_to_product = |carry: &str| {
        let mut steps =
            body.descendants().filter(|it| it.is_any(["expression_statement", "declaration"]));
        steps.any(|step| {
            step.descendants().any(|node| node.is("binary_expression") && node.operator() == "*")
                && step.text().contains('+')
                && step.descendants().any(|node| node.is("identifier") && node.text() == carry)
        })
    };
    let sets_carry = |node: Node| {
        node.is("assignment_expression")
            && pattern!(r">>=?\s*(?:32|64)\b").is_match(node.text())
            && node.field("left").is_some_and(|carry| is_added_to_product(carry.text()))
    };
    !body.descendants().any(jumps::is_loop) && body.descendants().any(sets_carry)
}

/// The optimiser cannot merge these as it does repeated loads, since each depends on the last.
fn unrolled_carries<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    let trips_if_unrolled = |at: At<'a>| {
        program.trip_count(at).filter(|&trips| program.requested_copies(at) == Some(trips))
    };
    let (mut in_one_trip, mut longest) = (0_i128, 0);
    for &inner in inner_loops(program, statement.node) {
        let trips = trips_if_unrolled(statement.with(inner))?;
        if passes_carry(inner) && !skips_some_trips(program, statement.with(inner), |_| true) {
            in_one_trip = in_one_trip.saturating_add(trips);
            longest = longest.max(trips);
        }
    }
    if longest < LONG_CHAIN || skips_some_trips(program, statement, |_| true) {
        return None;
    }
    Some(trips_if_unrolled(statement)?.saturating_mul(in_one_trip))
}

/// 16 is enough to hide the latency of loads. A large body gets less.
fn quick_factor<'a>(program: &Program<'a>, statement: At<'a>) -> i128 {
    // A loop whose count is unknown gets a gap and no fix, and is not worth the work below.
    if is_carry_nest(statement.node) || unrolled_accesses(program, statement).is_none() {
        return 1;
    }
    let in_one_trip = in_one_trip(program, statement).accesses;
    [16, 8, 4, 2]
        .into_iter()
        .find(|factor| in_one_trip.saturating_mul(*factor) <= STALL / 4)
        .unwrap_or(1)
}

fn bound_unroll(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let statement = rewrite.finding()?;
    let span = unroll_pragma(statement.node).expected()?.span.clone();
    if span.range.end > statement.node.span().range.start {
        return refuse("the pragma and the loop come from one macro");
    }
    if span.range.is_empty() {
        return refuse("the pragma and the loop are in two files");
    }
    let factor = quick_factor(rewrite.program, statement);
    let text = if span.text().starts_with('#') {
        format!("#pragma unroll {factor}")
    } else {
        format!("_Pragma(\"unroll {factor}\")")
    };
    Ok(Draft::new(vec![Edit::replace(span, text)]).unsafe_if(
        guards::needs_folded_operand(rewrite.program, statement.node),
        "an asm in the loop has an `\"n\"` operand that may be a constant only when fully unrolled",
    ))
}
