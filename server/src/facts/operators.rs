//! Which overloaded operator an expression calls.

use super::calls::Resolution;
use super::constness::is_written_const;
use super::conversions::Argument;
use super::equality::same_types;
use super::overloads::Use;
use super::{At, Callee, Entity, Program, Type, functions};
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
        let has_class = arguments.iter().any(|argument| matches!(argument.ty, Type::Record(..)));
        let usage = Use {
            arguments: Some(arguments),
            starts_with_object: true,
            object: Some(first),
            has_unseen_rivals: !has_class,
            ..Use::default()
        };
        if name == "operator=" {
            return Some(self.select_assignment(usage).unwrap_or(Resolution::Library));
        }
        let select = |name: &str, usage: &Use<'a>| {
            let mut found = self.member_operators(name, usage);
            if !must_be_member {
                found.extend(self.outside_classes(name, node));
                self.add_associated(&mut found, name, usage);
            }
            // Enums have built-in operators, which apply until one of the project's is declared.
            if !has_class {
                found = self.without_later_overloads(&found, node, usage);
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

    /// The operator that a library or the compiler finds for some operands, which is only among what
    /// their classes bring with them.
    pub(super) fn operator_for(&self, symbol: &str, operands: &[Type<'a>]) -> Option<Callee<'a>> {
        let first = *operands.first()?;
        if first.has_only_built_in_operators() || first == Type::Unknown {
            return None;
        }
        let name = format!("operator{symbol}");
        let usage = Use {
            arguments: Some(operands.iter().copied().map(Argument::of_type).collect()),
            starts_with_object: true,
            has_unseen_rivals: !matches!(first, Type::Record(..)),
            ..Use::default()
        };
        let mut found = self.member_operators(&name, &usage);
        self.add_associated(&mut found, &name, &usage);
        self.select(&found, &usage)?.only()
    }

    /// The operators of a name that the class of the first operand has.
    fn member_operators(&self, name: &str, usage: &Use<'a>) -> Vec<Entity<'a>> {
        match usage.arguments.iter().flatten().next().map(|first| first.ty) {
            Some(Type::Record(record, env)) => self.members(record, env, name),
            _ => Vec::new(),
        }
    }

    /// The assignment that the compiler makes for every class is a rival of those that are written.
    fn select_assignment(&self, usage: Use<'a>) -> Option<Resolution<'a>> {
        let &[Argument { ty: class @ Type::Record(record, _), .. }, value] =
            usage.arguments.as_deref()?
        else {
            return None;
        };
        let mut found = self.member_operators("operator=", &usage);
        if value.ty == class {
            // The copy assignment wins over a template that fits no better.
            found.retain(|it| it.decl.template().is_none() || takes_mutable_lvalue(it.decl.node));
        }
        let is_another_class =
            self.with_bases(value.ty).iter().all(|&it| same_types(it, class) == Some(false));
        // It also hides the assignments of the bases.
        if is_another_class && record.field("body")?.child("using_declaration").is_none() {
            found.retain(|it| record.contains(it.decl.node));
        }
        self.select(
            &found,
            &Use { has_unseen_rivals: true, rivals_convert: is_another_class, ..usage },
        )
    }
}

/// Whether a template has a parameter such as `T&` or `T&&`, but not `Box<T>&&`.
fn takes_mutable_lvalue(template: Node) -> bool {
    functions::parameters(template).any(|it| {
        let only_moves = it.text().contains("&&") && it.text().contains('<');
        !is_written_const(it, it.field("declarator")) && it.text().contains('&') && !only_moves
    })
}
