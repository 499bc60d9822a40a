//! Python's statements. Where a condition is unknown, both arms are followed.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::Script;
use super::value::Value;
use crate::project::partial::{self, MAYBE};

/// The variable that holds what a function returns.
pub const RESULT: &str = "return";

pub fn parts<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    node.named_children(&mut node.walk()).filter(|node| !node.is_extra()).collect()
}

impl<'a> Script<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        &self.file.text[node.byte_range()]
    }

    /// Does some work one level deeper, if the limits allow.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.budget.step(self.depth) { work(self) } else { None };
        self.depth -= 1;
        result
    }

    /// Returns whether it leaves its function or loop.
    pub fn block(&mut self, node: Node<'a>) -> bool {
        for statement in parts(node) {
            if self.nested(|script| script.statement(statement)) == Some(true) {
                return true;
            }
        }
        false
    }

    fn statement(&mut self, node: Node<'a>) -> Option<bool> {
        let field = |name: &str| node.child_by_field_name(name);
        match node.kind() {
            "function_definition" => {
                self.functions.insert(self.text(field("name")?), node);
            }
            "decorated_definition" => return self.statement(field("definition")?),
            "if_statement" => {
                let alternatives: Vec<Node> =
                    node.children_by_field_name("alternative", &mut node.walk()).collect();
                return self.branch(node, &alternatives);
            }
            "for_statement" => {
                let items = self.value(field("right")?).words();
                self.for_each(field("left")?, &items, &mut |script| {
                    script.block(field("body")?);
                    Some(())
                });
            }
            "while_statement" => {
                // The body may run or not.
                self.either(
                    |script| field("body").is_some_and(|body| script.block(body)),
                    |_| false,
                );
            }
            "with_statement" | "try_statement" => return Some(self.block(field("body")?)),
            "return_statement" => {
                let value = parts(node).first().map_or(Value::None, |node| self.value(*node));
                let earlier = self.variables.get(RESULT).filter(|value| **value != Value::None);
                self.variables.set(RESULT, Value::either(earlier, Some(&value)));
                return Some(true);
            }
            "raise_statement" | "continue_statement" | "break_statement" => return Some(true),
            "expression_statement" => {
                for part in parts(node) {
                    self.value(part);
                }
            }
            _ => {
                self.value(node);
            }
        }
        Some(false)
    }

    fn branch(&mut self, node: Node<'a>, alternatives: &[Node<'a>]) -> Option<bool> {
        let Some(condition) = node.child_by_field_name("condition") else {
            return Some(self.block(node.child_by_field_name("body")?));
        };
        let body = node.child_by_field_name("consequence")?;
        let otherwise = |script: &mut Self| {
            let Some((next, rest)) = alternatives.split_first() else { return false };
            script.nested(|script| script.branch(*next, rest)) == Some(true)
        };
        Some(match self.value(condition).truth() {
            Some(true) => self.block(body),
            Some(false) => otherwise(self),
            None => self.either(|script| script.block(body), otherwise),
        })
    }

    /// Follows both arms and merges their variables. An arm that leaves its function or loop does
    /// not affect the code after it.
    pub fn either(
        &mut self,
        a: impl FnOnce(&mut Self) -> bool,
        b: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        self.variables.begin();
        let a_leaves = a(self);
        let mut a = self.variables.undo();
        self.variables.begin();
        let b_leaves = b(self);
        let mut b = self.variables.undo();
        if a_leaves != b_leaves {
            let (left, going_on) = if a_leaves { (&mut a, &mut b) } else { (&mut b, &mut a) };
            left.retain(|name, _| name == RESULT);
            self.variables.apply(going_on.extract_if(|name, _| name != RESULT).collect());
        }
        self.variables.merge(&a, &b, |_, a, b| Value::either(a, b));
        a_leaves && b_leaves
    }

    pub fn for_each(
        &mut self,
        variable: Node<'a>,
        items: &[String],
        body: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) {
        for item in items {
            self.assign(variable, Value::Text(item.replace(MAYBE, "")));
            let mut once = |script: &mut Self| {
                script.nested(&mut *body);
                false
            };
            if partial::is_known(item) {
                once(self);
            } else {
                self.either(once, |_| false);
            }
        }
    }

    pub fn assign(&mut self, place: Node<'a>, value: Value) -> Option<()> {
        let value = if value.size() > partial::MAX_VALUE_BYTES { Value::Unknown } else { value };
        self.budget.spend(value.size() * 2);
        match place.kind() {
            "identifier" | "attribute" => self.variables.set(self.text(place), value),
            "subscript" => {
                let whole = place.child_by_field_name("value")?;
                let key = self.value(place.child_by_field_name("subscript")?).text();
                let mut entries = match self.value(whole) {
                    Value::Dictionary(entries) => entries,
                    _ if self.text(whole) == "os.environ" => BTreeMap::new(),
                    _ => return self.nested(|script| script.assign(whole, Value::Unknown)),
                };
                entries.insert(key, value);
                self.nested(|script| script.assign(whole, Value::Dictionary(entries)));
            }
            _ => {
                for part in parts(place) {
                    self.nested(|script| script.assign(part, Value::Unknown));
                }
            }
        }
        Some(())
    }
}
