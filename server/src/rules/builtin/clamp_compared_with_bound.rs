//! An integer that is clamped at zero is compared with its other bound.

use super::{Extension, PtxSearch, UnitTrigger, min_max};
use crate::facts::terms::{Extreme, Form, Term, Width};
use crate::facts::{Doubt, Found, Program, Witness};
use crate::ptx::{Flow, Instruction};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, insert_before, written,
};
use crate::rules::fixes::{Rewriter, guards, opaque_copy};
use crate::rules::vocabulary::fact;
use crate::syntax::Node;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger {
        name: "<compared clamp>",
        find: |program| min_max::items_with(program, is_root, compared_clamp),
    }],
    links: &[fact(
        "compared-clamp",
        "The `max(min(a, b), 0)` that an expression compares with `b`, through variables and calls.",
        |program, at| min_max::found_at(program, at, compared_clamp),
    )
    .only_if(is_root)],
    rewriters: &[
        Rewriter::new("hide-clamp", "A comparison, with `@clamp`: passes the clamp through `__usad`.", hide_clamp),
        Rewriter::new("compare-clamp-by-order", "A comparison of a clamp: uses `>=` for `==`.", compare_by_order),
    ],
    in_ptx: Some(PtxSearch { may_be_in: min_max::may_be_in, pattern_at: in_ptx }),
    ..Extension::of("clamp-compared-with-bound")
};

fn is_root(node: Node) -> bool {
    min_max::is_call(node)
        || (node.is("binary_expression") && ["==", "!="].contains(&node.operator()))
}

/// What a term gives `max` beside a zero.
fn floored<'a, 'b>(term: &'b Term<'a>) -> Option<&'b Term<'a>> {
    match term.operands_of(Extreme::Max)? {
        [value, zero] | [zero, value] if zero.constant() == Some(0) => Some(value),
        _ => None,
    }
}

/// ptxas folds the comparison if the clamp is on its left, and the bound is the second operand of
/// both. cicc keeps the source's order, but moves a kernel's parameter to the second place.
fn compared_clamp<'a>(program: &Program<'a>, comparison: &Term<'a>) -> Option<Found<'a>> {
    let Form::Equality([left, right]) = &*comparison.form else { return None };
    let is_parameter = |term: &Term<'a>| term.is_kernel_parameter(program);
    let (clamp, bound) = if is_parameter(left) { (right, left) } else { (left, right) };
    let Form::Extreme(_, [first, second]) = &*floored(clamp)?.form else { return None };
    let (first, second) = if is_parameter(first) && !is_parameter(second) {
        (second, first)
    } else {
        (first, second)
    };
    if bound != second
        || first.constant().or(bound.constant()).is_some()
        || clamp.width == Width::Other
    {
        return None;
    }
    // cicc turns `!=` into `==` only where it can swap two branches.
    let node = comparison.at.node;
    let is_condition = node.parenthesized().fills("condition")
        || node.parent().is_some_and(|it| it.is("condition_clause"));
    let doubt =
        if node.operator() == "==" || is_condition { Doubt::None } else { Doubt::NotFollowed };
    Some(
        Found::new(clamp.at)
            .in_doubt(doubt)
            .shown_by([Witness::new(clamp.at.node, "the value is clamped here")]),
    )
}

fn in_ptx(flow: &Flow, comparison: &Instruction) -> Option<&'static str> {
    let ("setp.eq.s32" | "setp.eq.b32", &[_, clamp, bound]) =
        (comparison.opcode, &comparison.operands[..])
    else {
        return None;
    };
    let mut inner = flow.source(comparison, clamp)?;
    let pattern = if inner.opcode.contains(".relu") { "intrinsic" } else { "written" };
    if pattern == "written" {
        let ("max.s32", &[_, value, "0"]) = (inner.opcode, &inner.operands[..]) else {
            return None;
        };
        inner = flow.source(inner, value)?;
    }
    let is_extreme = ["min.s32", "max.s32"].contains(&&*inner.opcode.replace(".relu", ""));
    let is_bound =
        inner.operands.get(2) == Some(&bound) && flow.constant(comparison, bound).is_none();
    (is_extreme && is_bound).then_some(pattern)
}

/// Its own side of the comparison, where that is written out; else the clamp itself.
fn hide_clamp(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let comparison = rewrite.finding()?;
    let mut sides = ["left", "right"].into_iter().filter_map(|side| comparison.field(side));
    let side = sides.find(|&side| floored(&rewrite.program.term(side)).is_some());
    opaque_copy(rewrite, side.unwrap_or(rewrite.capture("@clamp")?))
}

/// The clamp is never above a bound of zero or more, and a negative bound is a large unsigned one.
fn compare_by_order(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    const REASON: &str = "it is not a `min` that is compared here with the bound on the right";
    let comparison = rewrite.finding()?;
    let (left, right) =
        comparison.field("left").zip(comparison.field("right")).or_refuse(REASON)?;
    floored(&rewrite.program.term(left))
        .and_then(|it| it.operands_of(Extreme::Min))
        .or_refuse(REASON)?;
    let operator = written(comparison.node.field("operator").expected()?)?;
    let order = if operator.text() == "==" { ">=" } else { "<" };
    let mut edits = vec![Edit::replace(operator, order)];
    for side in [written(left.node)?, written(right.node)?] {
        edits.extend([insert_before(&side, "unsigned("), insert_after(&side, ")")]);
    }
    // The new operator binds more tightly, which matters only beside another comparison.
    let is_chained = comparison.node.parent().is_some_and(is_root);
    Ok(Draft::new(edits)
        .unsafe_if(is_chained, "the comparison is an operand of another")
        .unsafe_if(
            rewrite.program.is_dependent(comparison.node),
            "other instances of the template may have another type here",
        )
        .unsafe_for(guards::other_meaning(rewrite, comparison.node, Reliance::Value)))
}
