//! `#pragma unroll` lays out thousands of memory accesses.

use super::Extension;
use crate::facts::{At, Program, jumps, unroll_pragma};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, refuse};
use crate::rules::vocabulary::{fact, number};
use crate::syntax::Node;
use crate::text::Edit;

/// The unroll factor that the fix writes. It is enough to hide the latency of loads.
const FACTOR: u8 = 16;

pub const EXTENSION: Extension = Extension {
    measures: &[fact(
        "unrolled-accesses",
        "How many memory accesses a loop's `#pragma unroll` lays out in a row.",
        |program, at| number(at, unrolled_accesses(program, at)),
    )
    .only_if(is_unrolled_innermost)],
    rewriters: &[Rewriter::new(
        "bound-unroll",
        "A loop: gives its `#pragma unroll` a small factor.",
        bound_unroll,
    )],
    ..Extension::of("huge-unroll")
};

/// Whether a loop has a `#pragma unroll`, and no loop inside it.
fn is_unrolled_innermost(statement: Node) -> bool {
    unroll_pragma(statement).is_some()
        && statement.field("body").is_some_and(|node| !node.descendants().any(jumps::is_loop))
}

/// How many memory accesses a loop's `#pragma unroll` lays out in a row.
fn unrolled_accesses<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    program.remember_count("unrolled accesses", statement, || {
        count_unrolled_accesses(program, statement)
    })
}

fn count_unrolled_accesses<'a>(program: &Program<'a>, statement: At<'a>) -> Option<i128> {
    /// Past about this many, cicc falls back to the largest power of two that divides the count and
    /// fits.
    const CAP: i128 = 5000;
    let copies = program.requested_copies(statement).filter(|&copies| copies > 0)?;
    let body = statement.field("body")?;
    if !is_unrolled_innermost(statement.node) {
        return None;
    }
    let accesses = i128::from(program.memory_accesses(body));
    let fits = |copies: &i128| copies.saturating_mul(accesses) <= CAP;
    let powers = (0..=copies.trailing_zeros()).rev().map(|shift| 1 << shift);
    std::iter::once(copies).chain(powers).find(fits).map(|copies| copies * accesses)
}

fn bound_unroll(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let statement = rewrite.finding()?.node;
    let span = unroll_pragma(statement).expected()?.span.clone();
    if span.range.end > statement.span().range.start {
        return refuse("the pragma and the loop come from one macro");
    }
    let text = if span.text().starts_with('#') {
        format!("#pragma unroll {FACTOR}")
    } else {
        format!("_Pragma(\"unroll {FACTOR}\")")
    };
    Ok(Draft::new(vec![Edit::replace(span, text)]))
}
