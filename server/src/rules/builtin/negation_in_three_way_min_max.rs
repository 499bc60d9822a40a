//! A negated integer is an operand of two minima or two maxima in a row.

use super::{Extension, PtxSearch, UnitTrigger, min_max};
use crate::facts::terms::{Extreme, Form, Term, Width};
use crate::facts::{Doubt, Found, Program, Unroll, Witness, jumps};
use crate::ptx::{Flow, Instruction};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, refuse, same_tokens, written,
};
use crate::rules::fixes::{Rewriter, guards, macros, opaque_copy};
use crate::rules::vocabulary::fact;
use crate::syntax::{Node, Word};
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger {
        name: "<negation in min or max>",
        find: |program| min_max::items_with(program, &ROOTS, |program, term| {
            dropped_negation(program, term).or_else(|| dropped_mirror(program, term))
        }),
    }],
    links: &[
        fact(
            "dropped-negation",
            "The `-b` of a `max(max(a, -b), c)`, or the same with `min`, through variables and calls.",
            |program, at| min_max::found_at(program, at, dropped_negation),
        )
        .only_if(is_root),
        fact("dropped-mirror", "The same for the `max(a, -a)` of a `max(max(a, -a), c)`.", |program, at| {
            min_max::found_at(program, at, dropped_mirror)
        })
        .only_if(is_root),
    ],
    rewriters: &[
        Rewriter::new("use-abs", "With a `max(a, -a)` as `@pair`: writes `abs(a)`.", use_abs),
        Rewriter::new("hide-negation", "With a `max(a, -a)` as `@pair`: passes `-a` through `__usad`.", hide_negation),
    ],
    in_ptx: Some(PtxSearch { may_be_in: min_max::may_be_in, pattern_at: in_ptx }),
    ..Extension::of("negation-in-three-way-min-max")
};

const ROOTS: min_max::Roots = min_max::Roots {
    is_root,
    may_end_in: min_max::has_choice,
    has_operator: |code| pattern!(r"(?:[(,=?:<>{*]|return|[^\w.]0)\s*-[^-=>]").is_match(code),
};

fn is_root(node: Node) -> bool {
    min_max::is_call(node) || node.is_any(["conditional_expression", "if_statement"])
}

/// The operand that ptxas merges with a minimum or a maximum into one instruction of three operands,
/// and the third operand.
fn merged<'a, 'b>(outer: &'b Term<'a>) -> Option<(&'b Term<'a>, &'b Term<'a>)> {
    let Form::Extreme(which, [first, second]) = &*outer.form else { return None };
    let is_free = |inner: &Term| inner.operands_of(*which).is_some() && merged(inner).is_none();
    let (inner, third) =
        [(first, second), (second, first)].into_iter().find(|(it, _)| is_free(it))?;
    // The instruction takes no constant but the zero of a minimum.
    let fits = third.constant().is_none_or(|value| value == 0 && *which == Extreme::Min);
    (fits && outer.width != Width::Other).then_some((inner, third))
}

/// The operands of a minimum or a maximum, of which one is negated by an instruction of its own.
struct Negated<'a, 'b> {
    negation: &'b Term<'a>,
    other: &'b Term<'a>,
    /// They are `-a` and `a`.
    is_mirror: bool,
}

fn negation_in<'a, 'b>(pair: &'b Term<'a>) -> Option<Negated<'a, 'b>> {
    let Form::Extreme(_, [first, second]) = &*pair.form else { return None };
    [(second, first), (first, second)].into_iter().find_map(|(negation, other)| {
        let Form::Negation(operand) = &*negation.form else { return None };
        let is_absorbed = match &*operand.form {
            Form::Operation("-" | "/" | "abs", _) | Form::Negation(_) => true,
            Form::Operation("+", parts) => parts.iter().any(|it| it.constant().is_some()),
            Form::Operation("*", parts) => parts.iter().all(|it| it.constant().is_none()),
            _ => false,
        };
        (!is_absorbed && other.constant().is_none()).then_some(Negated {
            negation,
            other,
            is_mirror: operand == other,
        })
    })
}

/// A pair that something else reads stays an instruction of its own, unless that is dead code.
fn found<'a>(pair: &Term<'a>, negation: &Term<'a>, target: &Term<'a>) -> Found<'a> {
    Found::new(target.at)
        .in_doubt(if pair.is_shared { Doubt::NotFollowed } else { Doubt::None })
        .shown_by([Witness::new(negation.at.node, "this negation is lost")])
}

fn dropped_mirror<'a>(_: &Program<'a>, outer: &Term<'a>) -> Option<Found<'a>> {
    let (pair, _) = merged(outer)?;
    let Negated { negation, is_mirror, .. } = negation_in(pair)?;
    is_mirror.then(|| found(pair, negation, pair))
}

fn dropped_negation<'a>(program: &Program<'a>, outer: &Term<'a>) -> Option<Found<'a>> {
    let merged = merged(outer).map(|(pair, _)| pair);
    let pair = merged.unwrap_or(outer);
    let Negated { negation, other, is_mirror } = negation_in(pair)?;
    // A sum makes an instruction of its own with the pair, and cicc moves a parameter past the negation.
    if is_mirror || other.is_operation(&["+", "-"]) || other.is_kernel_parameter(program) {
        return None;
    }
    match merged {
        Some(_) => Some(found(pair, negation, negation)),
        None if is_carried(program, outer, other) => {
            Some(found(pair, negation, negation).in_doubt(Doubt::NotFollowed))
        }
        None => None,
    }
}

/// Whether a pair gets its own result in the next trip of a loop, which may be unrolled.
fn is_carried<'a>(program: &Program<'a>, pair: &Term<'a>, operand: &Term<'a>) -> bool {
    let Form::Variable { decl: variable, .. } = *operand.form else { return false };
    let node = pair.at.node;
    let statement = node
        .ancestors()
        .find(|it| it.is("expression_statement"))
        .filter(|_| !node.is("if_statement"));
    let around = node.ancestors().find(|it| jumps::is_loop(*it));
    pair.width != Width::Other
        && program.writes(variable).iter().any(|it| statement.unwrap_or(node).contains(*it))
        && around.is_some_and(|it| {
            !it.contains(variable.name)
                && !matches!(program.unroll(pair.at.with(it)), Unroll::By(1))
        })
}

fn in_ptx(flow: &Flow, outer: &Instruction) -> Option<&'static str> {
    let pair = merged_in_ptx(flow, outer, 0)?;
    let &[_, first, second] = &pair.operands[..] else { return None };
    let opcode_of = |reader, operand| flow.source(reader, operand).map_or("", |it| it.opcode);
    [(second, first), (first, second)].into_iter().find_map(|(negated, other)| {
        let negation = flow.source(pair, negated).filter(|it| it.opcode == "neg.s32")?;
        let operand = *negation.operands.get(1)?;
        let is_absorbed = ["abs.s32", "mul.lo.s32"].contains(&opcode_of(negation, operand))
            || flow.constant(pair, other).is_some()
            || (["add.s32", "sub.s32"].contains(&opcode_of(pair, other))
                && flow.is_read_once(other))
            || opcode_of(pair, other).starts_with("ld.param") && operand != other;
        (!is_absorbed).then_some("other")
    })
}

/// As `merged`. In a long chain, every second instruction is merged.
fn merged_in_ptx<'a, 'b>(
    flow: &'b Flow<'a>,
    outer: &Instruction,
    depth: usize,
) -> Option<&'b Instruction<'a>> {
    const MAX_CHAIN: usize = 64;
    let opcode = outer.opcode.strip_suffix(".relu").unwrap_or(outer.opcode);
    let ("min.s32" | "max.s32", &[_, first, second]) = (opcode, &outer.operands[..]) else {
        return None;
    };
    [(first, second), (second, first)].into_iter().filter(|_| depth < MAX_CHAIN).find_map(
        |(result, third)| {
            let inner = flow.source(outer, result).filter(|it| it.opcode == opcode)?;
            let fits =
                flow.constant(outer, third).is_none_or(|value| value == 0 && opcode == "min.s32");
            let is_free = flow.is_read_once(result) || inner.is_inline_asm;
            (fits && is_free && merged_in_ptx(flow, inner, depth + 1).is_none()).then_some(inner)
        },
    )
}

fn use_abs<'a>(rewrite: &Rewrite<'a, '_>) -> Result<Draft, Refusal> {
    let (program, at) = (rewrite.program, rewrite.capture("@pair")?);
    let pair = program.term(at);
    let is_mirror = negation_in(&pair).is_some_and(|it| it.is_mirror);
    let operands =
        at.node.field("arguments").or(at.node.field("condition").map(Node::unparenthesized));
    let operands: Vec<Node> = operands.into_iter().flat_map(Node::children).collect();
    if !is_mirror || operands.len() != 2 || at.node.is("if_statement") {
        return refuse("the value and its negation do not meet in one expression of their own");
    }
    let is_plain = |it: &&Node<'a>| !matches!(*program.term(at.with(**it)).form, Form::Negation(_));
    let value = operands.iter().find(is_plain).expected()?.unparenthesized();
    // Through variables or calls, the two may be read at different times.
    let negates_value = |it: &Node| {
        let negation = it.unparenthesized().only("unary_expression");
        let operand = negation.and_then(|it| it.field("argument"));
        operand.is_some_and(|it| same_tokens(it.unparenthesized().text(), value.text()))
    };
    if !operands.iter().any(negates_value) {
        return refuse("the negation is not written out beside the value");
    }
    let unit = program.unit();
    let mut rivals = unit.items_declaring("abs").chain(unit.items_defining(Word::of("abs")));
    let is_hidden = at.node.declarations_of("abs").next().is_some() || rivals.next().is_some();
    let scope = if is_hidden { "::" } else { "" };
    let text = format!("{scope}abs({})", written(value)?.text());
    let text = if pair.operands_of(Extreme::Min).is_some() { format!("(-{text})") } else { text };
    // A macro brings its own parentheses.
    let mut wholes =
        std::iter::successors(Some(at.node), |it| it.parent()?.only("parenthesized_expression"));
    let span = wholes.find_map(Node::written).map_or_else(|| written(at.node), Ok)?;
    Ok(Draft::new(vec![Edit::replace(span, &text)])
        .unsafe_if(program.has_side_effects(at.with(value)), "the value is now evaluated only once")
        .unsafe_if(guards::may_be_constant_evaluated(program, at.node), "`abs` is not `constexpr`")
        .unsafe_if(!macros::definitions(rewrite, "abs").is_empty(), "the project has a macro `abs`")
        .unsafe_if(
            program.is_dependent(at.node),
            "other instances of the template may have another type here",
        )
        .unsafe_for(guards::other_meaning(rewrite, at.node, Reliance::Value)))
}

fn hide_negation(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let pair = rewrite.program.term(rewrite.capture("@pair")?);
    opaque_copy(rewrite, negation_in(&pair).expected()?.negation.at)
}
