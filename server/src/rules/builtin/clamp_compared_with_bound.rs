//! An integer that is clamped at zero is compared with its other bound.

use super::{Extension, PtxSearch, UnitTrigger, min_max};
use crate::facts::terms::{Extreme, Form, Term, Width};
use crate::facts::{At, Doubt, Found, Program, Witness, functions};
use crate::ptx::{Flow, Instruction};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, insert_before, written,
};
use crate::rules::fixes::{Rewriter, guards, opaque_copy};
use crate::rules::vocabulary::fact;
use crate::syntax::Node;
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger {
        name: "<compared clamp>",
        find: |program| min_max::items_with(program, &ROOTS, compared_clamp),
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

const ROOTS: min_max::Roots = min_max::Roots {
    is_root: |node| min_max::is_call(node) || (is_root(node) && !has_zero(node)),
    may_end_in: |code| pattern!(r"(?:return|=)[^;?]*[=!]=[^;?]*;").is_match(code),
    has_operator: |code| code.contains("==") || code.contains("!="),
};

fn is_root(node: Node) -> bool {
    min_max::is_call(node)
        || (node.is("binary_expression") && ["==", "!="].contains(&node.operator()))
}

/// No clamp is folded into a comparison with zero.
fn has_zero(comparison: Node) -> bool {
    comparison.children().any(|side| ["0", "nullptr"].contains(&side.unparenthesized().text()))
}

/// What a term gives `max` beside a zero.
fn floored<'a, 'b>(term: &'b Term<'a>) -> Option<&'b Term<'a>> {
    match term.operands_of(Extreme::Max)? {
        [value, zero] | [zero, value] if zero.constant() == Some(0) => Some(value),
        _ => None,
    }
}

/// ptxas folds the comparison if the clamp is on its left, and the bound is the second operand of
/// both.
fn compared_clamp<'a>(program: &Program<'a>, comparison: &Term<'a>) -> Option<Found<'a>> {
    let Form::Equality(sides) = &*comparison.form else { return None };
    let (clamp, bound) = in_order(program, sides);
    let Form::Extreme(which, operands) = &*floored(clamp)?.form else { return None };
    let (value, limit) = in_order(program, operands);
    if bound != limit || value.constant().is_some() || clamp.width == Width::Other {
        return None;
    }
    // cicc compares the value itself with a constant, unless it needs the clamp anyway.
    if let Some(constant) = bound.constant() {
        let is_kept = clamp.at.node.text().starts_with("__vi")
            || (*which == Extreme::Min
                && (clamp.is_shared || has_shared_side(program, comparison.at)));
        if constant <= 0 || !is_kept {
            return None;
        }
    }
    let doubt = if asks_for_equal(comparison.at.node) { Doubt::None } else { Doubt::NotFollowed };
    Some(
        Found::new(clamp.at)
            .in_doubt(doubt)
            .shown_by([Witness::new(clamp.at.node, "the value is clamped here")]),
    )
}

/// cicc keeps the source's order, but moves a constant or a kernel's parameter to the second place.
fn in_order<'a, 'b>(
    program: &Program<'a>,
    [a, b]: &'b [Term<'a>; 2],
) -> (&'b Term<'a>, &'b Term<'a>) {
    let rank = |term: &Term<'a>| (term.constant().is_some(), term.is_kernel_parameter(program));
    if rank(a) > rank(b) { (b, a) } else { (a, b) }
}

/// Whether a side is a variable whose present value is also read elsewhere.
fn has_shared_side<'a>(program: &Program<'a>, comparison: At<'a>) -> bool {
    let is_shared = |side: At<'a>| {
        let Some(variable) =
            program.variable(side).filter(|_| program.value(side).known().is_none())
        else {
            return false;
        };
        let writes = program.writes(variable.decl);
        let start = |node: Node| node.range().start;
        let written = writes.iter().rfind(|it| start(**it) < start(side.node));
        let since = written.and_then(|it| it.parent()).map_or(0, |it| it.range().end);
        program.reads_from(variable.decl, since).iter().any(|&it| it != side.node)
    };
    let sides = ["left", "right"].into_iter().filter_map(|side| comparison.field(side));
    sides.map(|side| side.with(side.node.unparenthesized())).any(is_shared)
}

/// Only `setp.eq` is folded. cicc asks the opposite of a condition to jump over a branch that uses
/// memory, and turns `!=` into `==` where it can swap two values.
fn asks_for_equal(comparison: Node) -> bool {
    let is_equal = comparison.operator() == "==";
    let is_part_of_condition = |node: &Node| {
        node.is_any(["parenthesized_expression", "condition_clause"])
            || (node.is("binary_expression") && ["&&", "||"].contains(&node.operator()))
    };
    let condition =
        comparison.ancestors().take_while(is_part_of_condition).last().unwrap_or(comparison);
    let owner = condition.parent().filter(|_| condition.fills("condition"));
    let Some(branch) = owner.and_then(|it| it.field("consequence")) else { return is_equal };
    let has = |is_wanted: fn(Node) -> bool| branch.descendants().any(is_wanted);
    if has(|it| {
        it.is_any(["return_statement", "break_statement", "continue_statement", "goto_statement"])
    }) {
        is_equal
    } else if has(|it| it.is_any(["subscript_expression", "pointer_expression", "call_expression"]))
    {
        !is_equal
    } else {
        true
    }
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
    let limit = *inner.operands.get(2)?;
    let constant = flow.constant(comparison, bound);
    let is_bound =
        limit == bound || (constant.is_some() && constant == flow.constant(inner, limit));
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
    let program = rewrite.program;
    let (clamp, bound) = (program.term(left), program.term(right));
    let limits = floored(&clamp).and_then(|it| it.operands_of(Extreme::Min)).or_refuse(REASON)?;
    let function = functions::innermost(comparison.node).expected()?;
    let is_same_bound = limits.iter().any(|it| it.is_certainly(&bound, function, program));
    let operator = written(comparison.node.field("operator").expected()?)?;
    let order = if operator.text() == "==" { ">=" } else { "<" };
    let mut edits = vec![Edit::replace(operator, order)];
    for side in [written(left.node)?, written(right.node)?] {
        edits.extend([insert_before(&side, "unsigned("), insert_after(&side, ")")]);
    }
    // The new operator binds more tightly, which matters only beside another comparison.
    let is_chained = comparison.node.parent().is_some_and(is_root);
    Ok(Draft::new(edits)
        .unsafe_if(!is_same_bound, "the bound may have changed since the value was clamped")
        .unsafe_if(is_chained, "the comparison is an operand of another")
        .unsafe_if(
            rewrite.program.is_dependent(comparison.node),
            "other instances of the template may have another type here",
        )
        .unsafe_for(guards::other_meaning(rewrite, comparison.node, Reliance::Value)))
}
