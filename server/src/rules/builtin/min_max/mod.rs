//! What the rules on integer minima and maxima share.

mod helpers;

use helpers::Helpers;

use crate::facts::liveness::is_unevaluated;
use crate::facts::terms::{Form, Term, Width, ordering_condition};
use crate::facts::{At, Found, Program, functions, is_computed_at_compile_time};
use crate::syntax::{Head, Item, Node, Unit};
use crate::text::pattern;

/// Finds a rule's construct at the top of a term.
pub type Search = for<'a> fn(&Program<'a>, &Term<'a>) -> Option<Found<'a>>;

/// Where a rule's construct can end.
pub struct Roots {
    pub is_root: fn(Node) -> bool,
    /// Whether the text of a function may have the construct's last operation, so that a call of it
    /// may be a root.
    pub may_end_in: fn(&str) -> bool,
    /// Whether a text has the operator that the construct needs beside its minima and maxima.
    pub has_operator: fn(&str) -> bool,
}

/// The construct has no word of its own, and may be spread over several functions, so it is
/// searched for before any call is followed. Terms are dear, so words rule out what they can.
pub fn items_with<'a>(program: &Program<'a>, roots: &Roots, search: Search) -> Vec<&'a Item> {
    let unit = program.unit();
    if !may_be_in(unit) {
        return Vec::new();
    }
    let (mut choosers, mut enders) =
        (Helpers::new(unit, has_choice), Helpers::new(unit, roots.may_end_in));
    let mut operators = Helpers::new(unit, roots.has_operator);
    let mut found = Vec::new();
    for item in searched_items(unit).into_iter().filter(|item| program.may_be_emitted(item)) {
        let is_library = unit.is_large() && !unit.is_in_main_file(item);
        let may_have_it = |head: &&Head| {
            if !item.may_be_device_function(head) {
                false
            } else if is_library {
                let code = item.part(&head.body);
                (roots.has_operator)(code) && has_choice(code) && !unit.is_common(head.name)
            } else {
                operators.are_in(item, head, 0) && choosers.are_in(item, head, 0)
            }
        };
        let bodies: Vec<&Head> = item.heads.iter().filter(may_have_it).collect();
        if bodies.is_empty() {
            continue;
        }
        let may_end_here = |&node: &Node<'a>| {
            (roots.is_root)(node)
                && bodies.iter().any(|head| head.body.contains(&node.range().start))
                && functions::owner(node).is_some_and(|it| program.may_run_on_device(it))
                && match node.kind() {
                    "call_expression" => {
                        enders.may_be_called_by(node)
                            && (choosers.may_be_called_by(node)
                                || functions::arguments(node)
                                    .any(|it| choosers.may_yield(program, it, 0)))
                    }
                    "binary_expression" => {
                        node.children().any(|side| choosers.may_yield(program, side, 0))
                    }
                    "if_statement" => ordering_condition(node).is_some(),
                    _ => true,
                }
                && !is_computed_at_compile_time(node)
                && !node.ancestors().any(is_unevaluated)
        };
        let mut ends = item.root().descendants().filter(may_end_here).map(At::new);
        if ends.any(|root| {
            may_be_of_ints(program, root) && search(program, &program.term(root)).is_some()
        }) {
            found.push(item);
        }
    }
    found
}

/// In a large unit, a header's function counts only if the main file names it.
fn searched_items(unit: &Unit) -> Vec<&Item> {
    if !unit.is_large() {
        return unit.items().filter(|item| item.has_device_qualifier()).collect();
    }
    let mut items = unit.items_passing("device code with a choice", None, |item| {
        item.has_device_qualifier() && has_choice(&item.text)
    });
    items.retain(|item| !unit.is_in_main_file(item) && unit.is_near_main_file(item));
    items.extend(unit.main_items().filter(|item| item.has_device_qualifier()));
    items
}

/// Most choices are between floats, which their type shows for less work than their term.
fn may_be_of_ints<'a>(program: &Program<'a>, root: At<'a>) -> bool {
    let may_be_int = |node| Width::of(program.type_of(root.with(node))) != Width::Other;
    if root.node.is("binary_expression") {
        root.node.children().all(may_be_int)
    } else {
        may_be_int(root.node)
    }
}

/// Whether code may take a minimum or a maximum: by name, with `?:`, or with an `if` that assigns or returns.
pub fn has_choice(code: &str) -> bool {
    pattern!(r"(?i-u:(?:min|max|clamp)\w*)\s*(?:<[\w: ]*>\s*)?\(|[<>][^;{}]*\?|(?-u:\b)if\s*\([^;{]*[<>][^;{]*\)[\s{]*(?:\w+\s*=|return\s+[^;\s])")
        .is_match(code)
}

pub fn may_be_in(unit: &Unit) -> bool {
    // The PTX may show a choice that is spelled in any way.
    let may_choose =
        pattern!(r"(?i-u:(?:min|max|clamp|clip)\w*)\s*\(|\?|(?-u:\b)if\s*\([^;{]*[<>]");
    let test = |item: &Item| item.has_device_qualifier() && may_choose.is_match(&item.text);
    ["min", "max", "clamp"].iter().any(|word| unit.mentions(word))
        || !unit.items_passing("device code that may choose", None, test).is_empty()
}

/// For `int` only. A call counts unless its function has the construct whatever it is given.
pub fn found_at<'a>(program: &Program<'a>, root: At<'a>, search: Search) -> Vec<Found<'a>> {
    let term = program.term(root);
    let is_in_callee =
        term.at.node != root.node && search(program, &program.term(term.at)).is_some();
    let found = search(program, &term).filter(|_| !is_in_callee && is_of_ints(&term));
    found.into_iter().collect()
}

fn is_of_ints(term: &Term) -> bool {
    match &*term.form {
        Form::Equality(sides) => sides.iter().all(|it| it.width == Width::Int),
        _ => term.width == Width::Int,
    }
}

/// A call that may be inlined. Casts and the toolkit's functions are looked through from outside.
pub fn is_call(node: Node) -> bool {
    node.is("call_expression") && !node.is_launch()
}
