//! Python's expressions.

use tree_sitter::Node;

use super::Script;
use super::statements::parts;
use super::value::Value;
use crate::project::partial::{self, OPAQUE};

/// A hidden variable that collects a comprehension's items, so that those under an unknown
/// condition are marked as uncertain.
const GATHERED: &str = "[]";

impl<'a> Script<'a> {
    pub fn value(&mut self, node: Node<'a>) -> Value {
        let value = self.nested(|script| script.expression(node)).unwrap_or(Value::Unknown);
        self.budget.spend(value.size() * 2);
        value
    }

    fn expression(&mut self, node: Node<'a>) -> Option<Value> {
        let field = |name: &str| node.child_by_field_name(name);
        let operator = field("operator").map(|node| node.kind());
        Some(match node.kind() {
            "none" => Value::None,
            "true" | "false" => Value::Bool(node.kind() == "true"),
            "integer" | "float" => Value::Number(self.text(node).to_owned()),
            "identifier" => self.variables.get(self.text(node))?.clone(),
            "string" | "concatenated_string" => {
                Value::Text(parts(node).into_iter().map(|part| self.string_part(part)).collect())
            }
            "parenthesized_expression" => self.value(*parts(node).first()?),
            "list" | "tuple" | "expression_list" => {
                Value::List(parts(node).into_iter().flat_map(|part| self.items(part)).collect())
            }
            "list_comprehension" | "generator_expression" => self.comprehension(node)?,
            "dictionary" => {
                let entry = |pair: Node<'a>| {
                    let [key, value] = ["key", "value"].map(|name| pair.child_by_field_name(name));
                    self.share(value?);
                    Some((self.value(key?).text(), self.value(value?)))
                };
                Value::Dictionary(parts(node).into_iter().map(entry).collect::<Option<_>>()?)
            }
            "subscript" => {
                let key = self.value(field("subscript")?).text();
                self.value(field("value")?).entry(&key)?.clone()
            }
            "attribute" => match (self.text(node), self.text(field("attribute")?)) {
                ("os.name", _) => Value::Text(if cfg!(windows) { "nt" } else { "posix" }.into()),
                ("sys.platform", _) => {
                    Value::Text(if cfg!(windows) { "win32" } else { "linux" }.into())
                }
                ("torch.version.hip", _) => Value::None,
                (_, "parent") => {
                    Value::Text(self.value(field("object")?).text().rsplit_once('/')?.0.to_owned())
                }
                (whole, _) => self.variables.get(whole)?.clone(),
            },
            "assignment" | "augmented_assignment" => {
                let value = self.value(field("right")?);
                let value = match operator {
                    None => {
                        self.shared.remove(self.text(field("left")?));
                        self.share(field("right")?);
                        value
                    }
                    Some("+=") => {
                        self.note_change(field("left")?);
                        self.value(field("left")?).plus(&value)
                    }
                    Some(_) => Value::Unknown,
                };
                self.assign(field("left")?, value.clone());
                value
            }
            "binary_operator" => {
                match (self.value(field("left")?), operator?, self.value(field("right")?)) {
                    (left, "+", right) => left.plus(&right),
                    (left, "/", right) => Value::Text(format!("{}/{}", left.text(), right.text())),
                    (Value::Text(pattern), "%", Value::Text(value) | Value::Number(value)) => {
                        Value::Text(filled(&pattern, &["%s", "%d"], &[value]))
                    }
                    (Value::Text(pattern), "%", values) => {
                        Value::Text(filled(&pattern, &["%s", "%d"], &values.words()))
                    }
                    _ => Value::Unknown,
                }
            }
            "conditional_expression" => {
                let [yes, condition, no] = parts(node).try_into().ok()?;
                match self.value(condition).truth() {
                    Some(holds) => self.value(if holds { yes } else { no }),
                    None => Value::either(Some(&self.value(yes)), Some(&self.value(no))),
                }
            }
            "not_operator" => Value::Bool(!self.value(field("argument")?).truth()?),
            "boolean_operator" => {
                let left = self.value(field("left")?);
                let right = self.value(field("right")?);
                let deciding = Some(operator? == "or");
                match left.truth() {
                    None => Value::Bool(right.truth().filter(|&holds| Some(holds) == deciding)?),
                    holds => {
                        if holds == deciding {
                            left
                        } else {
                            right
                        }
                    }
                }
            }
            "comparison_operator" => {
                let [left, right] =
                    <[Node; 2]>::try_from(parts(node)).ok()?.map(|node| self.value(node).text());
                let left = partial::known(&left)?;
                let right = partial::known(&right)?;
                Value::Bool(match node.child(1)?.kind() {
                    "==" | "is" => left == right,
                    "!=" | "is not" => left != right,
                    _ => return None,
                })
            }
            "call" => self.call(node)?,
            _ => Value::Unknown,
        })
    }

    fn share(&mut self, node: Node<'a>) {
        if matches!(self.variables.get(self.text(node)), Some(Value::List(_))) {
            self.shared.insert(self.text(node));
        }
    }

    /// We copy values, but Python changes a list for every name that holds it. This records that
    /// such a change was missed.
    pub fn note_change(&mut self, list: Node<'a>) {
        self.has_lost_change |= self.shared.contains(self.text(list))
            || self.text(list).contains(".extra_compile_args");
    }

    fn string_part(&mut self, part: Node<'a>) -> String {
        match part.kind() {
            "string" => self.value(part).text(),
            "string_content" => self.text(part).replace("\\\"", "\"").replace("\\\\", "\\"),
            "interpolation" => part
                .child_by_field_name("expression")
                .map_or(OPAQUE.into(), |node| self.value(node).text()),
            _ => String::new(),
        }
    }

    pub fn items(&mut self, node: Node<'a>) -> Vec<String> {
        match parts(node).first() {
            Some(list) if node.kind() == "list_splat" => self.value(*list).words(),
            _ => vec![self.value(node).text()],
        }
    }

    fn comprehension(&mut self, node: Node<'a>) -> Option<Value> {
        let outer = self.variables.get(GATHERED).cloned();
        self.variables.set(GATHERED, Value::List(Vec::new()));
        let all = parts(node);
        let (body, clauses) = all.split_first()?;
        self.clauses(*body, clauses);
        let gathered = self.variables.get(GATHERED).cloned();
        self.variables.set(GATHERED, outer);
        gathered
    }

    fn clauses(&mut self, body: Node<'a>, clauses: &[Node<'a>]) -> Option<()> {
        let Some((clause, rest)) = clauses.split_first() else {
            let item = Value::List(self.items(body));
            self.variables.set(GATHERED, self.variables.get(GATHERED)?.plus(&item));
            return Some(());
        };
        if let Some(variable) = clause.child_by_field_name("left") {
            let items = self.value(clause.child_by_field_name("right")?).words();
            self.for_each(variable, &items, &mut |script| script.clauses(body, rest));
            return Some(());
        }
        let go_on =
            |script: &mut Self| script.nested(|script| script.clauses(body, rest)).is_none();
        match self.value(*parts(*clause).first()?).truth() {
            Some(true) => {
                go_on(self);
            }
            Some(false) => {}
            None => {
                self.either(go_on, |_| false);
            }
        }
        Some(())
    }
}

/// A format with its places filled in order; a place that is left over is a hole.
pub fn filled(pattern: &str, places: &[&str], values: &[String]) -> String {
    let mut values = values.iter();
    let mut result = String::new();
    let mut rest = pattern;
    while let Some((at, place)) =
        places.iter().filter_map(|place| Some((rest.find(place)?, place))).min()
    {
        result.extend([&rest[..at], values.next().map_or(OPAQUE, String::as_str)]);
        rest = &rest[at + place.len()..];
    }
    result + &rest.replace(['{', '%'], OPAQUE)
}
