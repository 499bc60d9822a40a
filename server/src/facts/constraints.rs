//! Whether a template takes part at all: `enable_if` and its like, `requires`, and concepts.

use super::deduction::Deduction;
use super::equality::all_hold;
use super::{Arg, At, Entity, Program, Type, Value, functions, names};
use crate::syntax::{Decl, DeclKind, Node};

impl<'a> Program<'a> {
    /// `None` when we cannot tell.
    pub(super) fn meets_constraints(&self, entity: &Entity<'a>) -> Option<bool> {
        let mut verdicts = Vec::new();
        for clause in requires_clauses(&entity.decl) {
            verdicts.push(self.value(entity.at(clause)).known().map(|value| value != 0));
        }
        for &(parameter, name) in self.parameters_of(&entity.decl) {
            match self.concept_of(parameter) {
                Some(concept) => {
                    let subject = entity.env.get(name).unwrap_or_default();
                    let value = self.concept_value(entity.at(concept), Some(subject));
                    verdicts.push(value.known().map(|value| value != 0));
                }
                None => {
                    let part = parameter.field("default_type").or(parameter.field("type"));
                    verdicts.extend(part.map(|node| self.can_be_formed(entity.at(node))));
                }
            }
        }
        if entity.decl.kind == DeclKind::Function {
            let function = entity.decl.node;
            let parameters = functions::parameters(function).filter_map(|node| node.field("type"));
            for node in functions::written_return_type(function).into_iter().chain(parameters) {
                verdicts.push(self.can_be_formed(entity.at(node)));
            }
        }
        all_hold(verdicts)
    }

    /// An unknown type is taken to exist, unless it is written in order to fail.
    fn can_be_formed(&self, at: At<'a>) -> Option<bool> {
        let text = at.node.text();
        if !text.contains([':', '<', '(']) {
            return Some(true);
        }
        let is_test = || {
            at.node.parent().is_some_and(|parent| {
                parent.parent().is_some_and(|list| list.is("template_parameter_list"))
            }) || ["enable_if", "void_t", "decltype"].iter().any(|word| text.contains(word))
        };
        match self.type_named(at) {
            Type::Invalid => Some(false),
            Type::Unknown | Type::Pointer(Type::Unknown) if is_test() => None,
            _ => Some(true),
        }
    }

    pub(super) fn constraint_count(&self, decl: &Decl<'a>) -> usize {
        let terms = |clause: Node| {
            1 + clause.descendants().filter(|node| node.is("constraint_conjunction")).count()
        };
        let parameters = self.parameters_of(decl).iter();
        requires_clauses(decl).map(terms).sum::<usize>()
            + parameters.filter(|&&(node, _)| self.concept_of(node).is_some()).count()
    }

    /// The `Concept` of `Concept T` or `Concept auto`.
    pub(super) fn concept_of(&self, parameter: Node<'a>) -> Option<Node<'a>> {
        let written = parameter.field("type")?;
        if written.is("placeholder_type_specifier") {
            return written.field("constraint");
        }
        if !names::is_name(written) {
            return None;
        }
        let is_concept = match self.lookup(At::new(written)).first() {
            Some(entity) => entity.decl.kind == DeclKind::Concept,
            None => super::std_traits::trait_of_concept(&written.base_name()).is_some(),
        };
        is_concept.then_some(written)
    }

    /// `subject` goes before the arguments that are written.
    pub(super) fn concept_value(&self, name: At<'a>, subject: Option<Arg<'a>>) -> Value<'a> {
        let written =
            name.node.template_arguments().map_or(&[][..], |list| self.arguments(name.with(list)));
        let arguments = self.keep(subject.into_iter().chain(written.iter().copied()));
        let Some(&concept) = self.lookup(name).first() else {
            let tag = super::std_traits::trait_of_concept(&name.node.base_name())
                .map(|name| self.library_template(name, arguments));
            return Value::of(tag.and_then(|tag| self.integral_constant(tag)));
        };
        let mut deduction = Deduction::new(self, &concept);
        deduction.take_written(self, arguments);
        let env = deduction.finish(self);
        concept
            .decl
            .node
            .children()
            .last()
            .map_or(Value::Unknown, |node| self.value(At { node, env }))
    }

    /// `requires (T t) { ... }`
    pub(super) fn requirements_hold(&self, expression: At<'a>) -> Option<bool> {
        let holds = |requirement: Node<'a>| {
            let Some(subject) = requirement.first_child() else { return Some(true) };
            let subject = expression.with(subject);
            let found = match requirement.kind() {
                _ if subject.node.is("requires_clause") => {
                    return self.value(subject).known().map(|value| value != 0);
                }
                // The mask has taken out the `typename` of `typename T::type;`.
                _ if names::is_name(subject.node) && self.variable(subject).is_none() => {
                    self.type_named(subject)
                }
                _ if self.is_valid(subject)? => Type::Void,
                _ => Type::Invalid,
            };
            match found {
                Type::Invalid => Some(false),
                _ if requirement
                    .child("trailing_return_type")
                    .or(requirement.child("noexcept"))
                    .is_some() =>
                {
                    None
                }
                _ => found.is_known().then_some(true),
            }
        };
        all_hold(expression.node.field("requirements")?.children().map(holds))
    }
}

pub(super) fn has_requires_clause(decl: &Decl) -> bool {
    requires_clauses(decl).next().is_some()
}

fn requires_clauses<'a>(decl: &Decl<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let own = if decl.kind == DeclKind::Function { functions::declarator(decl.node) } else { None };
    let holders = decl.template().into_iter().chain(own).chain(decl.node.only("lambda_expression"));
    holders.filter_map(|holder| holder.child("requires_clause"))
}
