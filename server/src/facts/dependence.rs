//! Whether an expression or a type depends on a template parameter.

use super::{At, Entity, Program, functions, names};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    pub fn is_dependent(&self, node: Node<'a>) -> bool {
        self.named_entities(node).any(|entity| self.evaluation.bounded(|| self.is_dependent_entity(entity)))
    }

    fn named_entities(&self, node: Node<'a>) -> impl Iterator<Item = Entity<'a>> {
        let mentions = node.descendants().filter(|it| names::is_name(*it) && it.first_child().is_none());
        mentions.filter_map(|name| self.lookup(At::new(name)).first().copied())
    }

    fn is_dependent_entity(&self, Entity { decl, .. }: Entity<'a>) -> bool {
        let depends = |part: Option<Node<'a>>| part.is_some_and(|it| !it.contains(decl.name) && self.is_dependent(it));
        let is_constant = || decl.node.has_keyword("const") || decl.node.has_keyword("constexpr");
        let is_deduced = decl.node.field("type").is_some_and(|it| it.is("placeholder_type_specifier"));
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

    /// Whether an expression names no variable but constants, so that each instantiation fixes its value.
    pub fn is_constant_expression(&self, node: Node<'a>) -> bool {
        let evaluated = node.descendants_outside(|it| it.is("sizeof_expression")).filter(|it| it.is("identifier"));
        evaluated.filter_map(|name| self.variable(At::new(name))).all(|variable| self.is_constant(variable))
    }

    /// Errs towards yes: a `const` with an initializer that we cannot evaluate counts.
    pub(super) fn is_constant(&self, variable: Entity<'a>) -> bool {
        let declaration = variable.decl.node;
        declaration.has_keyword("constexpr")
            || (declaration.has_keyword("const") && self.entity_value(variable) != super::Value::Runtime)
    }

    /// Whether a template argument list computes a value from template parameters, rather than passing one on.
    pub fn computes_from_parameters(&self, list: Node<'a>) -> bool {
        list.descendants_outside(|it| it.is("decltype")).any(|node| match node.kind() {
            "binary_expression" | "unary_expression" | "conditional_expression" => self.is_dependent(node),
            "call_expression" => {
                !node.field("function").is_some_and(|it| it.base_name().ends_with("_cast")) && self.is_dependent(node)
            }
            "sizeof_expression" => node.child("...").is_some(),
            // `f()` and `f(N)` read as function types.
            "type_descriptor" if node.field("declarator").is_some_and(|it| it.is("abstract_function_declarator")) => {
                self.is_dependent(node)
            }
            _ => self.variable(At::new(node)).is_some_and(|it| {
                node.qualifiers().is_empty()
                    && (it.decl.is_member() || it.decl.template().is_some())
                    && self.is_dependent(node)
            }),
        })
    }

    /// The class template behind a name such as `Alias<Ts...>`, through any further aliases.
    pub fn class_template(&self, name: Node<'a>) -> Option<Node<'a>> {
        let found = self.lookup(At::new(name));
        let decl = found.iter().find(|it| it.decl.name.template_arguments().is_none())?.decl;
        match decl.kind {
            DeclKind::Record => decl.template().map(|_| decl.node),
            DeclKind::Alias => self.evaluation.bounded(|| self.class_template(decl.node.field("type")?.field("type")?)),
            _ => None,
        }
    }

    /// Every name in the unit that refers to what a declared name declares.
    pub fn mentions(&self, declared: Node<'a>) -> Vec<Node<'a>> {
        let nodes = self.unit().items_mentioning(declared.text()).flat_map(|item| item.root().descendants());
        let leaves = nodes.filter(|&it| it != declared && names::is_name(it) && it.text() == declared.text());
        leaves.filter(|&it| self.lookup(At::new(it)).iter().any(|found| found.decl.name == declared)).collect()
    }
}

/// A constructor template whose later template parameters expand its pack into template arguments.
pub fn pack_constrained_constructor(class: Node<'_>) -> Option<Node<'_>> {
    super::records::methods(class)
        .filter(functions::is_constructor)
        .map(|it| (it.name, super::deduction::template_parameters(&it)))
        .find_map(|(name, parameters)| {
            let index = parameters.iter().position(|it| it.kind().starts_with("variadic"))?;
            let pack = parameters[index].declared().first()?.name.text();
            let expands_pack =
                |it: Node| it.is("parameter_pack_expansion") && it.descendants().any(|it| it.text() == pack);
            parameters[index + 1..].iter().flat_map(|it| it.descendants()).any(expands_pack).then_some(name)
        })
}

pub fn deduces_arguments(name: Node) -> bool {
    let whole = name.with_qualifiers();
    let is_constructed =
        |it: Node| it.is_any(["declaration", "compound_literal_expression", "new_expression", "call_expression"]);
    matches!(whole.role(), "type" | "function") && whole.parent().is_some_and(is_constructed)
}

/// The names in the array bounds of a parameter's type, less the bound that decays to a pointer.
pub fn array_bounds(parameter: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let chain = parameter.field("declarator").into_iter().flat_map(Node::declarator_chain);
    let decaying = chain.filter(|it| it.kind().ends_with("_declarator")).last();
    let bounds = parameter
        .descendants()
        .filter(move |&it| Some(it) != decaying)
        .filter_map(|it| it.field("size").or(it.field("indices")));
    bounds.flat_map(Node::descendants).filter(|it| it.is("identifier"))
}
