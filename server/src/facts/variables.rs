//! The value that a variable, a parameter or an enumerator has wherever it is read.

use super::constness::is_written_const;
use super::{Arg, At, Entity, Program, Type, Value, functions, jumps};
use crate::syntax::{Decl, DeclKind, Node, Qualifier};

impl<'a> Program<'a> {
    pub(super) fn entity_value(&self, entity: Entity<'a>) -> Value<'a> {
        let decl = entity.decl;
        if let Some(value) = self.locals.get(&decl) {
            return value;
        }
        match (decl.kind, entity.env.get(decl.name.text())) {
            (DeclKind::TemplateParameter, Some(Arg::Value(value))) => Value::Known(value),
            (DeclKind::TemplateParameter, Some(Arg::Object(members))) => Value::Compound(members),
            (DeclKind::TemplateParameter, Some(Arg::Function(function))) => {
                Value::Function(function)
            }
            (DeclKind::Parameter, Some(Arg::Inlined(value))) => match self.is_changed(entity) {
                _ if is_constant_array(&decl) => Value::of(value),
                Some(false) => Value::of(value),
                Some(true) if !self.is_assigned_only_constants(entity) => Value::Runtime,
                _ => Value::Unknown,
            },
            (DeclKind::Parameter, Some(Arg::InlinedObject(members))) => Value::Compound(members),
            (DeclKind::Parameter, Some(Arg::InlinedFloat(_)))
                if decl.scope.is("function_definition") =>
            {
                Value::Unknown
            }
            (DeclKind::Parameter, _) if let Some(value) = self.given_to_lambda(entity) => value,
            (DeclKind::Parameter, _) if decl.node.child("primitive_type").is_some() => {
                Value::Runtime
            }
            (DeclKind::Parameter, _) => match self.declared_type(entity).without_reference() {
                // It may be a tag that converts to a constant.
                Type::Unknown if functions::is_placeholder(decl.node) => Value::Unknown,
                ty => self.tag_value(ty).unwrap_or(Value::Runtime),
            },
            (DeclKind::Enumerator, _) => {
                self.recall(&self.types.values, entity, || self.enumerator_value(entity))
            }
            (DeclKind::Variable, _) => {
                self.recall(&self.types.values, entity, || self.variable_value(entity))
            }
            _ => Value::Unknown,
        }
    }

    fn enumerator_value(&self, entity: Entity<'a>) -> Value<'a> {
        let (mut base, mut distance) = (None, 0);
        for enumerator in entity.decl.node.parent().into_iter().flat_map(Node::children) {
            if let Some(value) = enumerator.field("value") {
                (base, distance) = (Some(value), 0);
            }
            if enumerator.is_doubtful() {
                return Value::Unknown;
            }
            if enumerator == entity.decl.node {
                break;
            }
            distance += 1;
        }
        base.map_or(Value::Known(0), |base| self.value(entity.at(base)))
            .map(|base| base.checked_add(distance))
    }

    fn variable_value(&self, entity: Entity<'a>) -> Value<'a> {
        let decl = entity.decl;
        let is_constant =
            is_written_const(decl.node, decl.declarator()) || decl.node.has_keyword("constexpr");
        let is_static = decl.node.has_keyword("static");
        let is_automatic = !decl.is_global() && !decl.is_member() && !is_static;
        if decl.node.has_keyword("volatile") || decl.node.has(Qualifier::Shared) {
            return Value::Runtime;
        }
        let is_of_class = decl.node.child("primitive_type").is_none();
        let initializer = decl.initializer().filter(|_| is_static || !decl.is_member());
        if is_of_class
            && let Some(value) = self.tag_value(self.declared_type(entity).without_reference())
        {
            return value;
        }
        let Some(initializer) = initializer.map(|node| entity.at(node)) else {
            if is_of_class
                && self.keeps_default_value(entity)
                && let Some(value) = self.default_value(entity)
            {
                return value;
            }
            // A static constant may get its value after the class.
            let may_be_folded = (is_constant && is_static && decl.is_member())
                || (is_automatic && self.is_assigned_only_constants(entity));
            return if may_be_folded { Value::Unknown } else { Value::Runtime };
        };
        if !(is_constant || (is_automatic && self.keeps_initial_value(entity, initializer))) {
            let may_be_folded = is_automatic
                && self.is_assigned_only_constants(entity)
                && self.value(initializer) != Value::Runtime;
            return if may_be_folded { Value::Unknown } else { Value::Runtime };
        }
        match self.declared_type(entity) {
            Type::Array(..) if !is_constant => Value::Runtime,
            declared => self.initial_value(initializer, declared),
        }
    }

    /// For an object with no initialiser: whether it is a constant, or a local one of which only
    /// members are read.
    fn keeps_default_value(&self, object: Entity<'a>) -> bool {
        let decl = object.decl;
        if decl.node.has_keyword("constexpr") {
            return true;
        }
        let reads_member = |mention: Node| mention.parent().is_some_and(|it| it.operator() == ".");
        decl.scope.is("compound_statement")
            && decl.name.parent() == Some(decl.node)
            && !decl.node.has_keyword("static")
            && !decl.node.has_keyword("extern")
            && self.uses(decl).all(reads_member)
            && self.writes(decl).is_empty()
    }

    /// Whether nothing changes a local variable, or only code that a constant condition drops.
    fn keeps_initial_value(&self, variable: Entity<'a>, initializer: At<'a>) -> bool {
        let is_dropped = |write: &Node<'a>| {
            let around = std::iter::once(*write).chain(write.ancestors());
            around.take_while(|&node| node != variable.decl.scope).any(|arm| {
                let Some(condition) =
                    arm.parent().and_then(|it| it.only("if_statement")?.field("condition"))
                else {
                    return false;
                };
                let holds = || self.value(variable.at(condition)).known().map(|value| value != 0);

                arm != condition
                    && holds() == Some(arm.is("else_clause"))
                    && !arm.descendants().any(jumps::is_label)
            })
        };
        let writes = self.writes(variable.decl);
        let is_literal = initializer.node.is_any(["number_literal", "true", "false", "null"]);
        writes.is_empty()
            || (is_literal && writes.iter().all(is_dropped))
            || (self.value(initializer) != Value::Runtime
                && self.is_changed(variable) == Some(false))
    }

    /// Whether each change of a local number assigns a constant, on a way that constants decide.
    fn is_assigned_only_constants(&self, variable: Entity<'a>) -> bool {
        let decl = variable.decl;
        if decl.node.child("primitive_type").is_none() || jumps::is_loop(decl.scope) {
            return false;
        }
        let is_runtime = |node: Option<Node<'a>>| {
            node.is_none_or(|it| self.value(variable.at(it)) == Value::Runtime)
        };
        let is_assignment = |write: &Node| {
            write.fills("left") || write.parent().is_some_and(|it| it.is("update_expression"))
        };
        let is_constant = |write: &Node<'a>| {
            let mut around = write.ancestors().take_while(|&node| node != decl.scope);
            around.all(|node| match node.kind() {
                // In `ok = ok && load()`, the old value is the very one that is asked for.
                "assignment_expression" => {
                    let right = node.field("right").filter(|it| it.is("binary_expression"));
                    let on_itself = right
                        .filter(|it| it.field("left").is_some_and(|it| it.text() == write.text()));
                    !is_runtime(on_itself.unwrap_or(node).field("right"))
                }
                "if_statement" | "switch_statement" => !is_runtime(node.field("condition")),
                "expression_statement"
                | "update_expression"
                | "compound_statement"
                | "else_clause"
                | "case_statement" => true,
                _ => false,
            })
        };
        let writes = self.writes(decl);
        !writes.is_empty() && writes.iter().all(is_assignment) && writes.iter().all(is_constant)
    }
}

/// A reference to a constant array. Passing it on counts as a write, but cannot change it.
fn is_constant_array(parameter: &Decl) -> bool {
    parameter.node.has_keyword("const")
        && parameter.node.child("array_declarator").is_some()
        && parameter.name.parent().is_some_and(|it| it.is("reference_declarator"))
}
