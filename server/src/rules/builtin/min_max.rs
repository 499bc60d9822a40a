//! What the rules on integer minima and maxima share.

use crate::facts::terms::{Form, Term, Width};
use crate::facts::{At, Found, Program};
use crate::syntax::{Item, Node, Unit};
use crate::text::pattern;

/// In a unit with more declarations, only those near the main file are searched.
const LARGE_UNIT_ITEMS: usize = 1000;

/// Finds a rule's construct at the top of a term.
pub type Search = for<'a> fn(&Program<'a>, &Term<'a>) -> Option<Found<'a>>;

/// The construct has no word of its own, and may be spread over several functions, so it is
/// searched for before any call is followed. `is_root` tells the nodes at which it can end.
pub fn items_with<'a>(
    program: &Program<'a>,
    is_root: fn(Node) -> bool,
    search: Search,
) -> Vec<&'a Item> {
    let unit = program.unit();
    if !may_be_in(unit) {
        return Vec::new();
    }
    let is_small = unit.item_count() < LARGE_UNIT_ITEMS;
    let is_searched = |item: &&Item| {
        item.has_device_qualifier()
            && (unit.is_in_main_file(item)
                || ((is_small || unit.is_near_main_file(item)) && may_choose(item)))
    };
    let has_it = |item: &&'a Item| {
        let roots = item.root().descendants().filter(|&node| is_root(node));
        roots.map(At::new).any(|root| search(program, &program.term(root)).is_some())
    };
    unit.items().filter(is_searched).filter(has_it).collect()
}

fn may_choose(item: &Item) -> bool {
    pattern!(r"(?i-u)(?:min|max|clamp|clip)\w*\s*\(|\?").is_match(&item.text)
}

pub fn may_be_in(unit: &Unit) -> bool {
    let compares = |item: &Item| pattern!(r"\bif\s*\([^;{]*[<>]").is_match(&item.text);
    ["min", "max", "clamp"].iter().any(|word| unit.mentions(word))
        || unit
            .items()
            .any(|item| item.has_device_qualifier() && (may_choose(item) || compares(item)))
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
