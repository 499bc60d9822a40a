//! Which declarations are of the same function.

use super::deduction::{Deduction, is_specialization, template_parameters};
use super::equality::same_types;
use super::{At, Entity, Env, Program, Type, functions};
use crate::syntax::{Decl, DeclKind, Node};

impl<'a> Program<'a> {
    /// The other declarations of the function that a prototype or a definition declares.
    pub fn redeclarations(&self, function: Node<'a>) -> &'a [Decl<'a>] {
        self.recall(&self.names.redeclarations, function, || {
            self.keep(self.find_redeclarations(function))
        })
    }

    fn find_redeclarations(&self, function: Node<'a>) -> Vec<Decl<'a>> {
        let Some(own) =
            function.declared().into_iter().find(|decl| decl.kind == DeclKind::Function)
        else {
            return Vec::new();
        };
        let name = own.name.base_name();
        let mut candidates = self.globals_named(&name).to_vec();
        if let Some(&class) = own.name.qualifiers().last() {
            let named = self.lookup(At::new(class));
            for class in named.iter().map(|it| it.decl).chain(self.class_behind_alias(class)) {
                candidates.extend(class.node.declarations_of(&name).filter(Decl::is_member));
            }
        }
        let items: Vec<_> = self.ask_view(|view| view.unit.items_declaring(&name).collect());
        let declared = items.into_iter().flat_map(|item| item.root().declarations_of(&name));
        candidates.extend(declared.filter(Decl::is_friend));
        candidates.retain(|other| {
            other.kind == DeclKind::Function && *other != own && self.is_same_function(&own, other)
        });
        candidates
    }

    /// Where a parameter's type is unknown, the functions are taken to be the same.
    pub(super) fn is_same_function(&self, a: &Decl<'a>, b: &Decl<'a>) -> bool {
        let is_method = |decl: &Decl| decl.is_member() && !decl.is_friend();
        let is_rival_definition = functions::has_body(a.node)
            && functions::has_body(b.node)
            && !a.name.is_doubtful()
            && !b.name.is_doubtful();
        if is_rival_definition
            || (is_method(a) && is_method(b))
            || functions::parameters(a.node).count() != functions::parameters(b.node).count()
        {
            return false;
        }
        let written = |decl: &Decl<'a>| decl.name.template_arguments().map(Node::compact_text);
        let is_of_class = is_method(a) || is_method(b);
        let (path, other_path) = (self.home_of(a), self.home_of(b));
        // After a `using namespace`, a definition names only its class.
        let has_same_scope = if is_of_class {
            path.ends_with(&other_path) || other_path.ends_with(&path)
        } else {
            path == other_path
        };
        let has_same_head = || {
            if is_of_class {
                return is_specialization(a) || is_specialization(b) || are_like_templates(a, b);
            }
            self.parameters_of(a).len() == self.parameters_of(b).len()
                && is_specialization(a) == is_specialization(b)
        };
        let with_holes = |decl: &Decl<'a>| {
            let entity = Entity { decl: *decl, env: Env::EMPTY };
            let env = Deduction::new(self, &entity).with_holes(self);
            let parameters = functions::parameters(decl.node);
            parameters.map(move |node| self.type_named(At { node, env }).decayed())
        };
        let differ = |(a, b): (Type, Type)| match (a.has_hole(), b.has_hole()) {
            (false, false) => same_types(a, b) == Some(false),
            _ => !is_of_class && a != b && a != Type::Unknown && b != Type::Unknown,
        };
        has_same_scope
            && (!is_of_class || path.last() == other_path.last())
            && has_same_head()
            && written(a) == written(b)
            && !self.differ_in_const(a.node, b.node)
            && !with_holes(a).zip(with_holes(b)).any(differ)
    }

    /// Overloads that differ only in a template's types all pass for redeclarations of a method.
    /// It has one prototype, and most likely spells its parameters as that does.
    pub fn prototypes_of(&self, function: Node<'a>) -> Vec<Node<'a>> {
        let mut others: Vec<Node> =
            self.redeclarations(function).iter().map(|it| it.node).collect();
        let is_alike = |other: &Node<'a>| {
            !functions::has_body(*other) && spell_parameters_alike(*other, function)
        };
        if functions::is_in_class(function) && others.iter().any(is_alike) {
            others.retain(is_alike);
        }
        others
    }

    /// Whether two methods that are no templates certainly take the same parameters and object.
    pub(super) fn is_like_method(&self, a: &Entity<'a>, b: &Entity<'a>) -> bool {
        let parameters = |method: &Entity<'a>| {
            let all = functions::parameters(method.decl.node).map(|node| method.at(node));
            all.map(|it| self.cv_of_parameter(it)).collect::<Vec<_>>()
        };
        let have_same_known_types = || {
            let own = parameters(a);
            own.iter().all(|ty| ty.is_known()) && own == parameters(b)
        };
        a.decl.template().is_none()
            && b.decl.template().is_none()
            && qualifiers(&a.decl) == qualifiers(&b.decl)
            && spell_parameters_alike(a.decl.node, b.decl.node)
            && have_same_known_types()
    }

    /// Whether two functions cannot both be on, as in the branches of an `#if`. Where
    /// `is_same_function` is in doubt it says yes, and this says no.
    pub(super) fn clash(&self, a: &Decl<'a>, b: &Decl<'a>) -> bool {
        // `enable_if` may stand in a template's head or result.
        let constraints = |decl: &Decl<'a>| {
            let head = decl.template()?;
            let result = functions::written_return_type(decl.node);
            let parts = [head.field("parameters"), head.child("requires_clause"), result];
            Some(parts.map(|part| part.map(Node::compact_text)))
        };
        self.home_of(a) == self.home_of(b)
            && spell_parameters_alike(a.node, b.node)
            && constraints(a) == constraints(b)
            && qualifiers(a) == qualifiers(b)
    }
}

/// What follows a function's parameters and tells it from an overload.
fn qualifiers(function: &Decl) -> Vec<String> {
    let parts = functions::declarator(function.node).into_iter().flat_map(Node::children);
    let kept = parts.filter(|it| it.is_any(["type_qualifier", "ref_qualifier", "requires_clause"]));
    kept.map(Node::compact_text).collect()
}

fn spell_parameters_alike(a: Node, b: Node) -> bool {
    functions::parameters(a).map(type_as_written).eq(functions::parameters(b).map(type_as_written))
}

/// The tokens of a parameter, without its name and its default.
fn type_as_written(parameter: Node<'_>) -> Vec<&str> {
    let name = parameter.declared().first().map(|decl| decl.name);
    let tokens = parameter.descendants().filter(|it| !it.has_children() && Some(*it) != name);
    tokens.map(Node::text).take_while(|&text| text != "=").collect()
}

/// Whether two methods take types and values in the same places as template parameters.
pub(super) fn are_like_templates(a: &Decl, b: &Decl) -> bool {
    let takes_type = |parameter: Node| parameter.kind().ends_with("type_parameter_declaration");
    own_parameters(a).into_iter().map(takes_type).eq(own_parameters(b).into_iter().map(takes_type))
}

/// A method's template parameters, but not those of its class, as in `template <class T> Box<T>::f`.
fn own_parameters<'a>(method: &Decl<'a>) -> Vec<Node<'a>> {
    let parameters = template_parameters(method);
    let is_given_to_class = |parameter: Decl| {
        let lists = method.name.qualifiers().into_iter().filter_map(Node::template_arguments);
        lists.flat_map(Node::descendants).any(|word| word.text() == parameter.name.text())
    };
    let mut declared = parameters.iter().flat_map(|it| it.descendants()).flat_map(Node::declared);
    if declared.any(is_given_to_class) { Vec::new() } else { parameters }
}
