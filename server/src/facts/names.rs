//! What a name refers to.

use std::borrow::Cow;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{At, Env, Program, Type, functions};
use crate::syntax::{Decl, DeclKind, Item, Node, Word};

/// A declaration, and the template arguments of what encloses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entity<'a> {
    pub decl: Decl<'a>,
    pub env: Env<'a>,
}

impl<'a> Entity<'a> {
    pub fn at(&self, node: Node<'a>) -> At<'a> {
        At { node, env: self.env }
    }
}

/// The entities that a name can mean.
#[derive(Clone, Copy)]
pub enum Entities<'a> {
    One(Entity<'a>),
    Listed(&'a [Entity<'a>]),
}

impl<'a> std::ops::Deref for Entities<'a> {
    type Target = [Entity<'a>];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::One(entity) => std::slice::from_ref(entity),
            Self::Listed(entities) => entities,
        }
    }
}

/// Where a name leads, as far as that is the same in every instantiation.
#[derive(Clone, Copy, Default)]
pub(super) enum Home<'a> {
    Local(&'a Decl<'a>),
    Global(&'a [Entity<'a>]),
    #[default]
    Dependent,
}

#[inline]
pub fn is_name(node: Node) -> bool {
    node.is_any([
        "identifier",
        "type_identifier",
        "namespace_identifier",
        "qualified_identifier",
        "template_function",
        "template_type",
    ])
}

/// The namespaces and classes that a declaration belongs to, outermost first.
pub fn path_of<'a>(decl: &Decl<'a>) -> Vec<Cow<'a, str>> {
    let mut classes: Vec<_> = decl
        .scope
        .ancestors()
        .filter(|ancestor| ancestor.is_record())
        .filter_map(|node| node.field("name"))
        .collect();
    classes.reverse();
    let namespaces = decl.node.item.namespace.iter().map(|name| Cow::Borrowed(name.as_str()));
    namespaces
        .chain(classes.into_iter().chain(decl.name.qualifiers()).map(Node::base_name))
        .collect()
}

impl<'a> Program<'a> {
    /// The declarations that a name can mean: several for overloads and specialisations, none for a
    /// library's name.
    pub fn lookup(&self, name: At<'a>) -> Entities<'a> {
        match self.recall(&self.names.homes, name.node, || self.home(name.node)) {
            Home::Local(&decl) => Entities::One(Entity { decl, env: name.env }),
            Home::Global(entities) => Entities::Listed(entities),
            Home::Dependent => Entities::Listed(
                self.recall(&self.names.entities, name, || self.bounded(|| self.find(name))),
            ),
        }
    }

    fn home(&self, name: Node<'a>) -> Home<'a> {
        let is_qualified =
            |node: Node| node.is("qualified_identifier") || node.is("dependent_name");
        if is_qualified(name) || name.parent().is_some_and(is_qualified) {
            return Home::Dependent;
        }
        let is_in_class = |node: Node| {
            node.is("field_declaration_list")
                || (node.is("function_definition")
                    && functions::name(node).is_some_and(is_qualified))
        };
        let base = name.base_name();
        match locals(&base, name)[..] {
            [only] => Home::Local(self.arena.alloc(only)),
            [] if !name.ancestors().any(is_in_class) => {
                Home::Global(self.outside_classes(&base, name))
            }
            _ => Home::Dependent,
        }
    }

    /// The variable or parameter that an expression names.
    pub fn variable(&self, name: At<'a>) -> Option<Entity<'a>> {
        let name = name.with(name.node.unparenthesized());
        if !is_name(name.node) {
            return None;
        }
        let found = self.lookup(name);
        let is_variable =
            |entity: &&Entity| matches!(entity.decl.kind, DeclKind::Variable | DeclKind::Parameter);
        // An `extern` declaration says less than the definition.
        let says_less =
            |entity: &&Entity| found.len() > 1 && entity.decl.node.has_keyword("extern");
        found.iter().filter(is_variable).min_by_key(says_less).copied()
    }

    pub fn find(&self, name: At<'a>) -> &'a [Entity<'a>] {
        // A part of a qualified name is looked up in the qualifiers before it.
        let whole = name
            .node
            .ancestors()
            .take_while(|ancestor| {
                ancestor.is("qualified_identifier") || ancestor.is("dependent_name")
            })
            .last();
        let mut qualifiers = whole.unwrap_or(name.node).qualifiers();
        if let Some(own) = qualifiers.iter().position(|qualifier| qualifier.contains(name.node)) {
            qualifiers.truncate(own);
        }
        let base = name.node.base_name();
        let is_rooted = whole.unwrap_or(name.node).text().starts_with("::");
        let Some(&last) = qualifiers.last() else {
            return if is_rooted {
                self.in_namespace(&base, &[], &[])
            } else {
                self.unqualified(&base, name)
            };
        };
        match self.type_named(name.with(last)) {
            Type::Record(record, env) => self.keep(self.members(record, env, &base)),
            Type::Enum(specifier) => {
                let enumerators =
                    specifier.declarations_of(&base).filter(|decl| specifier.contains(decl.node));
                self.keep(enumerators.map(|decl| Entity { decl, env: name.env }))
            }
            Type::Foreign(..) => self.recall(&self.names.in_namespace, name.node, || {
                let mut path: Vec<&str> =
                    qualifiers.iter().map(|qualifier| qualifier.text()).collect();
                if let Some(target) = self.ask_view(|view| view.unit.namespace_alias(path[0])) {
                    path.splice(..1, target.iter().map(|part| part.as_str()));
                }
                self.in_namespace(&base, &path, &name.node.item.namespace)
            }),
            _ => &[],
        }
    }

    /// Looks a plain name up from a place, as the compiler would.
    pub(super) fn unqualified(&self, name: &str, from: At<'a>) -> &'a [Entity<'a>] {
        let mut found: Vec<Entity> =
            locals(name, from.node).iter().map(|&decl| Entity { decl, env: from.env }).collect();
        if found.is_empty() {
            found = self
                .enclosing_class(from)
                .map(|(record, env)| self.members(record, env, name))
                .unwrap_or_default();
        }
        if found.is_empty() { self.outside_classes(name, from.node) } else { self.keep(found) }
    }

    fn outside_classes(&self, name: &str, from: Node<'a>) -> &'a [Entity<'a>] {
        let key = (Word::of(name), &*from.item.namespace);
        self.recall(&self.names.outside_classes, key, || {
            self.in_namespace(name, &[], &from.item.namespace)
        })
    }

    /// The class of the member that a node is in, also when that member is defined outside it.
    pub(super) fn enclosing_class(&self, at: At<'a>) -> Option<(Node<'a>, Env<'a>)> {
        if let Some(body) = at.node.ancestors().find(|node| node.is("field_declaration_list")) {
            return Some((body.parent()?, at.env));
        }
        let name =
            functions::name(at.node.ancestors().find(|node| node.is("function_definition"))?)?;
        let class = *name.qualifiers().last()?;
        if name.contains(at.node) {
            return None;
        }
        let found = self.lookup(at.with(class));
        found
            .iter()
            .find(|entity| entity.decl.kind == DeclKind::Record)
            .map(|entity| (entity.decl.node, at.env))
    }

    /// Declarations in the namespace `path`, as seen from inside the namespace `from`.
    fn in_namespace(&self, name: &str, path: &[&str], from: &[SmolStr]) -> &'a [Entity<'a>] {
        let candidates = self.globals_named(name);
        if candidates.is_empty() {
            return &[];
        }
        let homes = self.recall(&self.names.paths, Word::of(name), || {
            let kept =
                |decl| self.keep(path_of(decl).iter().map(|part| &*self.arena.alloc_str(part)));
            self.keep(self.globals_named(name).iter().map(kept))
        });
        let select = |accept: &dyn Fn(&[&str]) -> bool| {
            let accepted = candidates.iter().zip(homes).filter(|(_, home)| accept(home));
            accepted.map(|(&decl, _)| decl).collect::<Decls>()
        };
        let is_at = |home: &[&str], depth| {
            home.len() == depth + path.len()
                && home[depth..] == *path
                && from[..depth] == home[..depth]
        };
        let mut lexical = (0..=from.len()).rev().map(|depth| select(&|home| is_at(home, depth)));
        let mut found = lexical.find(|found| !found.is_empty()).unwrap_or_default();
        if found.iter().all(|decl| decl.kind == DeclKind::Function) {
            let is_used = |home: &[&str]| {
                let Some(outer) = home.len().checked_sub(path.len()).filter(|&outer| outer > 0)
                else {
                    return false;
                };
                home[outer..] == *path
                    && self.ask_view(|view| {
                        view.unit.has_using(home[outer - 1]) || view.unit.has_using(name)
                    })
            };
            let used: Decls =
                select(&is_used).into_iter().filter(|decl| !found.contains(decl)).collect();
            found.extend(used);
        }
        self.keep(prefer_certain(found).into_iter().map(|decl| Entity { decl, env: Env::EMPTY }))
    }

    /// Everything of this name that is declared outside any class or function, in any namespace.
    pub fn globals_named(&self, name: &str) -> &'a [Decl<'a>] {
        self.recall(&self.names.globals, Word::of(name), || {
            let items = self
                .ask_view(|view| view.unit.items_declaring(name).collect::<SmallVec<[&Item; 4]>>());
            self.looked_up.borrow_mut().extend(items.iter().map(|&item| std::ptr::from_ref(item)));
            self.keep(
                items
                    .iter()
                    .flat_map(|item| item.root().declarations_of(name))
                    .filter(Decl::is_global),
            )
        })
    }

    pub fn has_looked_up(&self, item: &Item) -> bool {
        self.looked_up.borrow().contains(&std::ptr::from_ref(item))
    }

    /// The members of this name, a class's own or else its bases'.
    pub(super) fn members(&self, record: Node<'a>, env: Env<'a>, name: &str) -> Vec<Entity<'a>> {
        let body = record.field("body");
        let own = record
            .declarations_of(name)
            .filter(|decl| Some(decl.scope) == body && !functions::is_constructor(decl));
        let own = prefer_certain(own.collect());
        if !own.is_empty() {
            return own.into_iter().map(|decl| Entity { decl, env }).collect();
        }
        let inherited = |base| match base {
            // With an unknown `T`, `struct Bits<const T> : Bits<T>` seems to derive from itself.
            Type::Record(base, base_env) if (base, base_env) != (record, env) => {
                self.bounded(|| self.members(base, base_env, name))
            }
            _ => Vec::new(),
        };
        self.bases(record, env).into_iter().flat_map(inherited).collect()
    }

    pub(super) fn bases(&self, record: Node<'a>, env: Env<'a>) -> Vec<Type<'a>> {
        let names = record
            .child("base_class_clause")
            .into_iter()
            .flat_map(Node::children)
            .filter(|&node| is_name(node));
        names.map(|node| self.type_named(At { node, env })).collect()
    }
}

type Decls<'a> = SmallVec<[Decl<'a>; 2]>;

/// The declarations of a name in the nearest block, class or template around a node that has any.
fn locals<'a>(name: &str, from: Node<'a>) -> Decls<'a> {
    let is_visible = |decl: &Decl| {
        decl.scope.contains(from)
            && !decl.is_global()
            && (decl.name.range().start <= from.range().start || decl.is_member())
    };
    let mut visible = Decls::new();
    for decl in from.declarations_of(name).filter(is_visible) {
        match visible.first() {
            Some(known) if known.scope == decl.scope => visible.push(decl),
            Some(known) if known.scope.range().len() <= decl.scope.range().len() => {}
            _ => visible = smallvec::smallvec![decl],
        }
    }
    visible.retain(|decl| !functions::is_constructor(decl));
    prefer_certain(visible)
}

/// A declaration in a branch that may be off yields to one that is certainly there.
fn prefer_certain(mut found: Decls) -> Decls {
    if found.len() > 1 && found.iter().any(|decl| !decl.name.is_doubtful()) {
        found.retain(|decl| decl.kind == DeclKind::Function || !decl.name.is_doubtful());
    }
    found
}
