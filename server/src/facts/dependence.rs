//! Whether an expression or a type depends on a template parameter.

use super::{At, Entity, Program, functions, names};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    pub fn is_dependent(&self, node: Node<'a>) -> bool {
        self.named_entities(node).any(|entity| self.bounded(|| self.is_dependent_entity(entity)))
    }

    fn named_entities(&self, node: Node<'a>) -> impl Iterator<Item = Entity<'a>> {
        let mentions = node
            .descendants()
            .filter(|descendant| names::is_name(*descendant) && descendant.first_child().is_none());
        mentions.filter_map(|name| self.lookup(At::new(name)).first().copied())
    }

    fn is_dependent_entity(&self, Entity { decl, .. }: Entity<'a>) -> bool {
        let depends = |part: Option<Node<'a>>| {
            part.is_some_and(|node| !node.contains(decl.name) && self.is_dependent(node))
        };
        let is_constant = || decl.node.has_keyword("const") || decl.node.has_keyword("constexpr");
        let is_deduced =
            decl.node.field("type").is_some_and(|node| node.is("placeholder_type_specifier"));
        match decl.kind {
            DeclKind::TemplateParameter => true,
            _ if decl.is_global() => false,
            DeclKind::Parameter => is_deduced || depends(decl.node.field("type")),
            DeclKind::Alias => depends(decl.node.field("type")),
            DeclKind::Function => decl.is_member() && functions::is_templated(decl.scope),
            DeclKind::Variable | DeclKind::Enumerator => {
                let uses_value = is_deduced || is_constant() || decl.kind == DeclKind::Enumerator;
                depends(decl.node.field("type")) || (uses_value && depends(decl.initializer()))
            }
            _ => false,
        }
    }

    /// Whether an expression names no variable but constants, so that each instantiation fixes its
    /// value.
    pub fn is_constant_expression(&self, node: Node<'a>) -> bool {
        let evaluated = node
            .descendants_outside(|node| node.is("sizeof_expression"))
            .filter(|node| node.is("identifier"));
        evaluated
            .filter_map(|name| self.variable(At::new(name)))
            .all(|variable| self.is_constant(variable))
    }

    /// In doubt, the answer is yes: a `const` with an initializer that we cannot evaluate counts.
    pub(super) fn is_constant(&self, variable: Entity<'a>) -> bool {
        let declaration = variable.decl.node;
        declaration.has_keyword("constexpr")
            || (declaration.has_keyword("const")
                && self.entity_value(variable) != super::Value::Runtime)
    }

    /// Every name in the unit that refers to what a declared name declares.
    pub fn mentions(&self, declared: Node<'a>) -> Vec<Node<'a>> {
        let nodes = self
            .unit()
            .items_mentioning(declared.text())
            .flat_map(|item| item.root().descendants());
        let leaves = nodes.filter(|&node| {
            node != declared && names::is_name(node) && node.text() == declared.text()
        });
        leaves
            .filter(|&leaf| {
                self.lookup(At::new(leaf)).iter().any(|found| found.decl.name == declared)
            })
            .collect()
    }
}
