//! What the rules on integer minima and maxima share.

use rustc_hash::FxHashMap;

use crate::facts::terms::{Form, MAX_INLINED_BYTES, Term, Width};
use crate::facts::{At, Found, Program, functions};
use crate::syntax::{DeclKind, Head, Item, Node, Unit, Word};
use crate::text::pattern;

/// In a unit with more declarations, only those near the main file are searched.
const LARGE_UNIT_ITEMS: usize = 1000;

/// Of helpers within helpers, and of variables that are copies of others.
const MAX_DEPTH: usize = 8;
/// A name that more declarations define, such as `size` in a library, says nothing of the callee.
const MAX_RIVALS: usize = 6;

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
    let is_small = unit.item_count() < LARGE_UNIT_ITEMS;
    let (mut choosers, mut enders) =
        (Helpers::new(unit, has_choice), Helpers::new(unit, roots.may_end_in));
    let mut operators = Helpers::new(unit, roots.has_operator);
    let mut found = Vec::new();
    for item in unit.items().filter(|item| item.has_device_qualifier()) {
        if !is_small && !unit.is_near_main_file(item) {
            continue;
        }
        let is_library = !is_small && !unit.is_in_main_file(item);
        let may_have_it = |head: &&Head| {
            if is_library {
                let code = body(item, head);
                !is_common(unit, head.name) && (roots.has_operator)(code) && has_choice(code)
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
                && match node.kind() {
                    "call_expression" => enders.may_be_called_by(node),
                    "binary_expression" => {
                        node.children().any(|side| choosers.may_yield(program, side, 0))
                    }
                    _ => true,
                }
                && !is_decided_by_compiler(node)
        };
        let mut ends = item.root().descendants().filter(may_end_here).map(At::new);
        if ends.any(|root| search(program, &program.term(root)).is_some()) {
            found.push(item);
        }
    }
    found
}

fn is_decided_by_compiler(node: Node) -> bool {
    node.ancestors().any(|it| {
        it.is_any(["template_argument_list", "static_assert_declaration", "decltype"])
            || (it.is("declaration") && it.has_keyword("constexpr"))
            || (it.fills("condition")
                && it.parent().is_some_and(|it| it.child("constexpr").is_some()))
    })
}

/// The names of the small functions whose text passes a test, or that call such a function.
struct Helpers<'a> {
    unit: &'a Unit,
    test: fn(&str) -> bool,
    known: FxHashMap<Word, bool>,
}

impl<'a> Helpers<'a> {
    fn new(unit: &'a Unit, test: fn(&str) -> bool) -> Self {
        Self { unit, test, known: FxHashMap::default() }
    }

    /// Whether a function passes the test, or calls one of these.
    fn are_in(&mut self, item: &Item, head: &Head, depth: usize) -> bool {
        (self.test)(body(item, head))
            || item.calls_in(head).names.iter().any(|&name| self.include(name, depth))
    }

    fn include(&mut self, name: Word, depth: usize) -> bool {
        if let Some(&known) = self.known.get(&name) {
            return known;
        }
        if depth > MAX_DEPTH {
            return false;
        }
        self.known.insert(name, false);
        let unit = self.unit;
        let is_helper = |head: &&Head| head.name == name && head.body.len() < MAX_INLINED_BYTES;
        let is_included = !is_common(unit, name)
            && unit.items_defining(name).any(|item| {
                item.heads.iter().filter(is_helper).any(|head| self.are_in(item, head, depth + 1))
            });
        self.known.insert(name, is_included);
        is_included
    }

    fn may_be_called_by(&mut self, call: Node) -> bool {
        let Some(name) = functions::called_name(call).map(Node::base_name) else { return false };
        // A variable may hold a lambda.
        (self.test)(&format!("{name}("))
            || call
                .declarations_of(&name)
                .any(|it| it.initializer().is_some_and(|it| it.is("lambda_expression")))
            || self.include(Word::of(&name), 0)
    }

    /// Whether a value may be a choice, or come from one of these functions.
    fn may_yield(&mut self, program: &Program<'a>, value: Node<'a>, depth: usize) -> bool {
        let value = value.unparenthesized();
        let mut inner = |part: Option<Node<'a>>| {
            depth < MAX_DEPTH && part.is_some_and(|it| self.may_yield(program, it, depth + 1))
        };
        match value.kind() {
            "conditional_expression" => true,
            "cast_expression" => inner(value.field("value")),
            "initializer_list" | "argument_list" => inner(value.first_child()),
            "identifier" => value.declarations_of(value.text()).any(|decl| {
                decl.kind != DeclKind::Function
                    && decl.scope.contains(value)
                    && (inner(decl.initializer()) || !program.writes(decl).is_empty())
            }),
            "call_expression" => {
                let is_cast =
                    value.text().starts_with("static_cast") || value.text().starts_with("int(");
                (is_cast && inner(value.field("arguments"))) || self.may_be_called_by(value)
            }
            _ => false,
        }
    }
}

fn is_common(unit: &Unit, name: Word) -> bool {
    unit.items_defining(name).nth(MAX_RIVALS).is_some()
}

fn body<'a>(item: &'a Item, head: &Head) -> &'a str {
    &item.text[head.body.start as usize..head.body.end as usize]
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
    ["min", "max", "clamp"].iter().any(|word| unit.mentions(word))
        || unit.items().any(|item| item.has_device_qualifier() && may_choose.is_match(&item.text))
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
