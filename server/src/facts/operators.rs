//! Which overloaded operator an expression calls.

use super::calls::Resolution;
use super::conversions::Argument;
use super::equality::same_types;
use super::overloads::Use;
use super::{At, Entity, Program, Type, functions};
use crate::syntax::Node;

/// The name of the operator that an expression may call.
pub fn operator_name(node: Node) -> Option<String> {
    match node.kind() {
        "subscript_expression" => Some("operator[]".into()),
        "comma_expression" => Some("operator,".into()),
        "field_expression" if node.operator() == "->" => Some("operator->".into()),
        "binary_expression"
        | "unary_expression"
        | "pointer_expression"
        | "update_expression"
        | "assignment_expression" => Some(format!("operator{}", operator_symbol(node))),
        _ => None,
    }
}

/// The operator of an expression, with `&&` for `and`, and so on.
pub(super) fn operator_symbol(node: Node<'_>) -> &str {
    match node.operator() {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "not_eq" => "!=",
        "bitand" => "&",
        "bitor" => "|",
        "xor" => "^",
        "compl" => "~",
        symbol => symbol,
    }
}

/// The operator that C++20 calls, perhaps with the operands swapped, where none of this name fits.
pub(super) fn rewritten_operator(name: &str) -> Option<&'static str> {
    match name.strip_prefix("operator")? {
        "==" | "!=" => Some("operator=="),
        "<" | ">" | "<=" | ">=" | "<=>" => Some("operator<=>"),
        _ => None,
    }
}

impl<'a> Program<'a> {
    pub(super) fn resolve_operator(&self, at: At<'a>) -> Option<Resolution<'a>> {
        let (node, name) = (at.node, operator_name(at.node)?);
        let first = at.field("left").or(at.field("argument"))?;
        let mut arguments = vec![self.passed(first)];
        match (node.kind(), node.field("indices")) {
            (_, indices @ Some(_)) if matches!(arguments[0].ty, Type::Record(..)) => {
                arguments.extend(self.passed_in(at, indices)?)
            }
            ("update_expression", _) if first.node.range().start == node.range().start => {
                arguments.push(Argument::of_type(self.library_type("int")?));
            }
            _ => arguments.extend(at.field("right").map(|right| self.passed(right))),
        }
        let must_be_member = matches!(&name["operator".len()..], "=" | "[]" | "->");
        let deciding = if must_be_member { &arguments[..1] } else { &arguments[..] };
        if arguments.iter().any(|argument| argument.ty == Type::Void) {
            return Some(Resolution::Library);
        }
        if deciding.iter().any(|argument| argument.ty == Type::Unknown) {
            return None;
        }
        if deciding.iter().all(|argument| argument.ty.has_only_built_in_operators()) {
            return Some(Resolution::Library);
        }
        let class = arguments[0].ty;
        let has_class = arguments.iter().any(|argument| matches!(argument.ty, Type::Record(..)));
        let is_copy = name == "operator=" && arguments.last().is_some_and(|it| it.ty == class);
        // The compiler's own assignment takes the class.
        let is_another_class = |argument: &Argument<'a>| {
            self.with_bases(argument.ty).iter().all(|&it| same_types(it, class) == Some(false))
        };
        let rivals_convert =
            name == "operator=" && has_class && arguments.last().is_some_and(is_another_class);
        let usage = Use {
            arguments: Some(arguments),
            starts_with_object: true,
            object: Some(first),
            has_unseen_rivals: !has_class || name == "operator=",
            rivals_convert,
            ..Use::default()
        };
        let select = |name: &str, usage: &Use<'a>| {
            let mut found = match usage.arguments.as_ref()?[0].ty {
                Type::Record(record, env) => self.members(record, env, name),
                _ => Vec::new(),
            };
            if is_copy {
                // The copy assignment wins over a template that fits no better.
                let takes_any = |it: &Entity| {
                    functions::parameters(it.decl.node).any(|it| {
                        let only_moves = it.text().contains("&&") && it.text().contains('<');
                        !it.has_keyword("const") && it.text().contains('&') && !only_moves
                    })
                };
                found.retain(|it| it.decl.template().is_none() || takes_any(it));
            }
            // Every class has an assignment of its own, which hides those of its bases.
            if rivals_convert
                && let Type::Record(record, _) = class
                && record.field("body")?.child("using_declaration").is_none()
            {
                found.retain(|it| record.contains(it.decl.node));
            }
            if !must_be_member {
                found.extend(self.outside_classes(name, node));
                self.add_associated(&mut found, name, usage);
            }
            self.select(&found, usage)
        };
        let comparison = rewritten_operator(&name).filter(|_| has_class);
        let rewritten = || select(comparison.filter(|&it| it != name)?, &usage);
        // C++20 also tries `a == 1` for `1 == a`. As its operands would go to the wrong parameters
        // of a certain callee, it is only a possible one.
        let reversed = || {
            let arguments = usage.arguments.as_ref()?.iter().rev().copied().collect();
            let usage = Use { arguments: Some(arguments), object: at.field("right"), ..usage };
            let chosen = select(comparison.filter(|_| self.mode().is_cpp20)?, &usage)?;
            Some(Resolution::Several(self.keep(chosen.callees().iter().copied())))
        };
        let chosen = select(&name, &usage).or_else(rewritten).or_else(reversed);
        Some(chosen.unwrap_or(Resolution::Library))
    }
}
