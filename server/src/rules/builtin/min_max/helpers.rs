//! Sees through calls of small functions by their words, before any call is resolved.

use rustc_hash::FxHashMap;

use crate::facts::terms::MAX_INLINED_BYTES;
use crate::facts::{Program, functions};
use crate::syntax::{DeclKind, Head, Item, Node, Unit, Word};

/// Of helpers within helpers, and of variables that are copies of others.
const MAX_DEPTH: usize = 8;

/// The names of the small functions whose text passes a test, or that call such a function.
pub struct Helpers<'a> {
    unit: &'a Unit,
    test: fn(&str) -> bool,
    known: FxHashMap<Word, bool>,
}

impl<'a> Helpers<'a> {
    pub fn new(unit: &'a Unit, test: fn(&str) -> bool) -> Self {
        Self { unit, test, known: FxHashMap::default() }
    }

    /// Whether a function passes the test, or calls one of these.
    pub fn are_in(&mut self, item: &Item, head: &Head, depth: usize) -> bool {
        (self.test)(item.part(&head.body))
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
        let is_included = !unit.is_common(name)
            && unit.items_defining(name).any(|item| {
                let mut helpers = item.heads.iter().filter(is_helper);
                helpers.any(|head| gives_value(item, head) && self.are_in(item, head, depth + 1))
            });
        self.known.insert(name, is_included);
        is_included
    }

    pub fn may_be_called_by(&mut self, call: Node) -> bool {
        let Some(name) = functions::called_name(call).map(Node::base_name) else { return false };
        // A variable may hold a lambda.
        (self.test)(&format!("{name}("))
            || call
                .declarations_of(&name)
                .any(|it| it.initializer().is_some_and(|it| it.is("lambda_expression")))
            || self.include(Word::of(&name), 0)
    }

    /// Whether a value may be a choice, or come from one of these functions.
    pub fn may_yield(&mut self, program: &Program<'a>, value: Node<'a>, depth: usize) -> bool {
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
            "unary_expression" if value.operator() == "+" => inner(value.field("argument")),
            // A cast or a helper may pass its one argument on.
            "call_expression" => {
                let is_single = functions::arguments(value).count() == 1;
                (is_single && inner(value.field("arguments"))) || self.may_be_called_by(value)
            }
            _ => false,
        }
    }
}

/// Whether device code may get a value from a function.
fn gives_value(item: &Item, head: &Head) -> bool {
    item.may_be_device_function(head) && item.part(&head.body).contains("return")
}
