//! Looks a name up outside classes and functions, through `using` and namespace aliases.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::names::{Decls, is_doubtful_function, path_of, prefer_certain};
use super::{At, Entity, Env, Program, Type};
use crate::syntax::{Decl, DeclKind, Item, Node, Word};
use crate::text::pattern;

/// How many `using`s in a row are followed. They may form a circle.
const MAX_USINGS: usize = 3;

/// A `using namespace` or a `using` declaration at namespace scope.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Using<'a> {
    namespace: &'a [SmolStr],
    path: &'a [&'a str],
}

/// What an item itself adds to the lookup of its names.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'a> {
    /// Those in its blocks.
    usings: &'a [Node<'a>],
    /// If it defines something that was declared elsewhere.
    qualified_name: Option<Node<'a>>,
}

impl<'a> Program<'a> {
    /// A plain name, as seen from a node.
    pub(super) fn outside_classes(&self, name: &str, from: Node<'a>) -> &'a [Entity<'a>] {
        self.in_namespace(name, &[], from)
    }

    /// Declarations in the namespace `path`, as seen from a node.
    pub(super) fn in_namespace(
        &self,
        name: &str,
        path: &[&'a str],
        from: Node<'a>,
    ) -> &'a [Entity<'a>] {
        if self.globals_named(name).is_empty() {
            return &[];
        }
        let Surroundings { usings, qualified_name } = self.surroundings(from.item);
        let namespace = match qualified_name {
            // After the name in `void lib::f() { ... }`, names are looked up in `lib`.
            Some(name) if name.range().end <= from.range().start => self.namespace_of_name(name),
            _ => &*from.item.namespace,
        };
        let seen_in = |path: &[&'a str]| {
            let path =
                if path.is_empty() { &[] } else { self.keep(self.canonical_path(path, from.item)) };
            match self.seen_from(name, path, namespace) {
                // In `using Tag = Tag;`, the second is one from further out.
                [only] if path.is_empty() && is_being_declared(&only.decl, from) => {
                    self.hidden_by(&only.decl)
                }
                found => found,
            }
        };
        let (mut declared, mut nominated, mut is_hidden) = (Vec::new(), Vec::new(), false);
        for &using in usings {
            let Some(target) = using.first_child().filter(|_| is_in_scope(using, from)) else {
                continue;
            };
            let mut used: Vec<&str> = target.qualifiers().iter().map(|part| part.text()).collect();
            if using.child("namespace").is_some() {
                used.push(target.unqualified().text());
                used.extend(path);
                nominated.extend(seen_in(&used));
            } else if path.is_empty() && target.base_name() == name {
                if using.is_doubtful() && !from.is_doubtful() {
                    nominated.extend(seen_in(&used));
                } else {
                    is_hidden = true;
                    declared.extend(seen_in(&used));
                }
            }
        }
        if is_hidden {
            return self.keep(declared);
        }
        let ordinary = self.inside_inline_namespaces(seen_in(path), path);
        nominated.retain(|entity| !ordinary.contains(entity));
        if nominated.is_empty() {
            ordinary
        } else {
            self.keep(ordinary.iter().copied().chain(nominated))
        }
    }

    /// What a declaration's name means just outside its namespace.
    pub(super) fn hidden_by(&self, decl: &Decl<'a>) -> &'a [Entity<'a>] {
        match decl.node.item.namespace.split_last() {
            Some((_, outer)) => self.seen_from(&decl.name.base_name(), &[], outer),
            None => &[],
        }
    }

    /// Paths leave inline namespaces out, but one that is written hides what stands around it.
    fn inside_inline_namespaces(&self, found: &'a [Entity<'a>], path: &[&str]) -> &'a [Entity<'a>] {
        let Some(&last) =
            path.last().filter(|last| found.len() > 1 && self.is_inline_namespace(last))
        else {
            return found;
        };
        let is_inside = |entity: &Entity| {
            entity.decl.node.item.inline_namespaces.iter().any(|name| name == last)
                || entity.decl.name.qualifiers().iter().any(|part| part.text() == last)
        };
        // A header does not know the inline namespaces around its `#include`.
        if found.iter().any(is_inside) {
            self.keep(found.iter().copied().filter(is_inside))
        } else {
            found
        }
    }

    /// Whether a `using` declaration of a name stands in a block around a node.
    pub(super) fn is_named_by_using(&self, name: &str, node: Node<'a>) -> bool {
        self.surroundings(node.item).usings.iter().any(|using| {
            using.parent().is_some_and(|block| block.contains(node))
                && using.first_child().is_some_and(|target| target.base_name() == name)
        })
    }

    /// Whether a `using` declaration at namespace scope puts a library's function beside the
    /// project's overloads of it.
    pub(super) fn is_brought_from_library(&self, name: &str, overloads: &[Entity<'a>]) -> bool {
        self.using_declarations(name).iter().any(|using| {
            let source = &using.path[..using.path.len() - 1];
            // A project may add overloads to these.
            let is_librarys = matches!(source[..], ["std" | "thrust" | "cuda", ..])
                || !self.paths_of(name).iter().any(|home| home.ends_with(source));
            is_librarys
                && overloads.iter().any(|it| *it.decl.node.item.namespace == *using.namespace)
        })
    }

    /// What a namespace itself declares, which is all that argument-dependent lookup sees.
    pub(super) fn declared_in_namespace(
        &self,
        name: &str,
        namespace: &[SmolStr],
    ) -> Vec<Entity<'a>> {
        let all = self.globals_named(name).iter().zip(self.paths_of(name));
        let own = all.filter(|(_, home)| {
            home.iter().eq(namespace.iter().map(SmolStr::as_str).collect::<Vec<_>>().iter())
        });
        own.map(|(&decl, _)| Entity { decl, env: Env::EMPTY }).collect()
    }

    fn seen_from(&self, name: &str, path: &'a [&'a str], from: &'a [SmolStr]) -> &'a [Entity<'a>] {
        self.recall(&self.names.in_namespace, (Word::of(name), path, from), || {
            let from: Vec<&str> = from.iter().map(SmolStr::as_str).collect();
            let mut found = Decls::new();
            for depth in (0..=from.len()).rev() {
                let is_declared_here =
                    self.gather(name, &from[..depth], path, MAX_USINGS, &mut found);
                // Functions that a `using namespace` brings in, or that may be off, hide none further out.
                let may_be_off = !found.is_empty() && found.iter().all(is_doubtful_function);
                if (is_declared_here && !may_be_off)
                    || found.iter().any(|decl| decl.kind != DeclKind::Function)
                {
                    break;
                }
            }
            self.keep(
                prefer_certain(found).into_iter().map(|decl| Entity { decl, env: Env::EMPTY }),
            )
        })
    }

    /// Adds what `path::name` means in one namespace. Returns whether it is declared there.
    fn gather(
        &self,
        name: &str,
        namespace: &[&'a str],
        path: &[&'a str],
        usings_left: usize,
        found: &mut Decls<'a>,
    ) -> bool {
        let whole = [namespace, path].concat();
        let (mut is_declared, mut may_be_off) = (false, false);
        for (decl, home) in self.globals_named(name).iter().zip(self.paths_of(name)) {
            if **home == whole {
                is_declared = true;
                may_be_off |= decl.name.is_doubtful();
                if !found.contains(decl) {
                    found.push(*decl);
                }
            }
        }
        let Some(usings_left) = usings_left.checked_sub(1) else { return is_declared };
        let mut follow = |from: &[&'a str], target: &[&'a str], rest: &[&'a str]| {
            let target = [target, rest].concat();
            (0..=from.len())
                .rev()
                .any(|depth| self.gather(name, &from[..depth], &target, usings_left, found));
        };
        let is_in = |using: &Using, namespace: &[&str]| {
            using.namespace.iter().map(SmolStr::as_str).eq(namespace.iter().copied())
        };
        for using in self.using_declarations(name).iter().filter(|using| is_in(using, &whole)) {
            is_declared = true;
            follow(&whole, &using.path[..using.path.len() - 1], &[]);
        }
        // A declaration that may be off, such as one for Doxygen, hides nothing.
        if is_declared && !may_be_off && !path.is_empty() {
            return true;
        }
        for using in self.using_directives() {
            if is_in(using, namespace) {
                follow(namespace, using.path, path);
            } else if is_in(using, &whole) {
                follow(&whole, using.path, &[]);
            }
        }
        is_declared
    }

    /// The qualifiers of a library's name, with what an alias among them stands for, and what a
    /// `using` of Thrust or CUB leaves out.
    pub(super) fn library_path(&self, name: Node<'a>) -> Vec<&'a str> {
        let mut qualifiers = name.qualifiers();
        if let Some(&first) = qualifiers.first()
            && let Some(alias) = self.lookup(At::new(first)).first()
            && alias.decl.kind == DeclKind::Alias
            && let Some(written) = alias.decl.node.field("type")
        {
            let class = written.field("type").unwrap_or(written);
            qualifiers.insert_many(0, class.qualifiers());
        }
        let path = Vec::from_iter(qualifiers.iter().map(|part| part.text()));
        let mut path = self.canonical_path(&path, name.item);
        // `THRUST_CUB_WRAPPED_NAMESPACE` puts both libraries into a namespace of the project's.
        if matches!(path.get(1), Some(&"thrust" | &"cub")) {
            path.remove(0);
        }
        let base = name.base_name();
        match path.first().copied().unwrap_or(&base) {
            "thrust" | "cub" | "std" => path,
            first => [self.brought_from(first, name).unwrap_or_default(), &path].concat(),
        }
    }

    /// The namespace of Thrust or CUB from which a `using` brings a name. Their headers are not
    /// read, so a directive is taken to bring the names that are spelled like its library's.
    fn brought_from(&self, name: &str, from: Node<'a>) -> Option<&'a [&'a str]> {
        let is_around = |using: &&Using| from.item.namespace.starts_with(using.namespace);
        let declared = self.using_declarations(name).iter().filter(is_around);
        let mut usings = Vec::from_iter(declared.map(|using| (using.path, false)));
        for using in self.surroundings(from.item).usings {
            if let Some(target) = using.first_child().filter(|_| is_in_scope(*using, from)) {
                let parts = target.qualifiers().into_iter().chain([target.unqualified()]);
                usings.push((self.keep(parts.map(Node::text)), using.child("namespace").is_some()));
            }
        }
        usings.extend(self.using_directives().iter().filter(is_around).map(|it| (it.path, true)));
        usings.into_iter().find_map(|(path, is_directive)| match (path, is_directive) {
            (["thrust" | "cub", .., last], false) if *last == name => Some(&path[..path.len() - 1]),
            (["thrust", ..], true) if name.starts_with(char::is_lowercase) => Some(path),
            (["cub"], true) if pattern!(r"^(Device|Block|Warp)[A-Z]").is_match(name) => Some(path),
            _ => None,
        })
    }

    /// A path as declarations have it: without an alias, and without inline namespaces.
    fn canonical_path(&self, path: &[&'a str], from: &Item) -> Vec<&'a str> {
        let mut path = path.to_vec();
        for _ in 0..MAX_USINGS {
            let Some((last, target)) = self.last_alias_in(&path, from) else { break };
            let alias = path[last];
            path.splice(..=last, target.iter().map(SmolStr::as_str));
            // As in `namespace io = io::v2;`
            if target.iter().any(|part| part == alias) {
                break;
            }
        }
        path.retain(|part| !self.is_inline_namespace(part));
        path
    }

    /// The index of the last part of a path that is a namespace alias, and what it stands for.
    fn last_alias_in(&self, path: &[&str], from: &Item) -> Option<(usize, &'a [SmolStr])> {
        (0..path.len()).rev().find_map(|index| {
            let target = self.ask_view(|view| match index.checked_sub(1) {
                Some(outer) => view.unit.namespace_alias_in(path[outer], path[index]),
                None => view.unit.namespace_alias(path[0], from),
            });
            Some((index, target?))
        })
    }

    /// The `path_of` a declaration, without the aliases and inline namespaces that its name is
    /// written with.
    pub(super) fn home_of(&self, decl: &Decl<'a>) -> Vec<Cow<'a, str>> {
        let mut path = path_of(decl);
        let qualifiers = decl.name.qualifiers();
        let Some(&last) = qualifiers.last() else { return path };
        if let Some(class) = self.class_behind_alias(last) {
            path = path_of(&class);
            path.push(class.name.base_name());
        } else if let Some(target) =
            self.ask_view(|view| view.unit.namespace_alias(qualifiers[0].text(), decl.node.item))
        {
            let first = path.len() - qualifiers.len();
            path.splice(first..=first, target.iter().map(|part| Cow::Borrowed(part.as_str())));
        }
        path.retain(|part| !self.is_inline_namespace(part));
        path
    }

    pub(super) fn class_behind_alias(&self, name: Node<'a>) -> Option<Decl<'a>> {
        // Looking up the class of `Box::Box` would need the very path that is being worked out.
        let namesakes = self.globals_named(&name.base_name());
        let is_global_alias =
            !namesakes.is_empty() && namesakes.iter().all(|decl| decl.kind == DeclKind::Alias);
        // As in `void Stats::View::f()`.
        let is_member_alias = |outer: At<'a>| {
            let classes = self.globals_named(&outer.node.base_name()).iter();
            let mut members = classes.flat_map(|class| class.node.declarations_of(name.text()));
            members.any(|member| member.kind == DeclKind::Alias && member.is_member())
        };
        if !is_global_alias && !self.qualifier_of(At::new(name)).is_some_and(is_member_alias) {
            return None;
        }
        let alias =
            *self.lookup(At::new(name)).first().filter(|it| it.decl.kind == DeclKind::Alias)?;
        let Type::Record(record, _) = self.declared_type(alias) else { return None };
        record.declared().first().copied()
    }

    fn is_inline_namespace(&self, name: &str) -> bool {
        self.ask_view(|view| view.unit.is_inline_namespace(name))
    }

    /// The `home_of` each of `globals_named`.
    fn paths_of(&self, name: &str) -> &'a [&'a [&'a str]] {
        self.recall(&self.names.paths, Word::of(name), || {
            let kept = |decl| {
                self.keep(self.home_of(decl).iter().map(|part| &*self.arena.alloc_str(part)))
            };
            self.keep(self.globals_named(name).iter().map(kept))
        })
    }

    fn using_directives(&self) -> &'a [Using<'a>] {
        self.recall(&self.names.usings, None, || {
            self.usings_of(
                self.ask_view(|view| view.unit.items_mentioning("<using namespace>").collect()),
            )
        })
    }

    fn using_declarations(&self, name: &str) -> &'a [Using<'a>] {
        self.recall(&self.names.usings, Some(Word::of(name)), || {
            let is_declaration = |item: &&Item| {
                item.using().is_some_and(|(path, is_directive)| !is_directive && path.len() > 1)
            };
            self.usings_of(
                self.ask_view(|view| {
                    view.unit.items_declaring(name).filter(is_declaration).collect()
                }),
            )
        })
    }

    fn usings_of(&self, items: Vec<&'a Item>) -> &'a [Using<'a>] {
        let mut usings = Vec::new();
        for item in items {
            let Some((path, _)) = item.using() else { continue };
            let using = Using {
                namespace: &item.namespace,
                path: self.keep(self.canonical_path(&path, item)),
            };
            if !usings.contains(&using) {
                usings.push(using);
            }
        }
        self.keep(usings)
    }

    fn surroundings(&self, item: &'a Item) -> Surroundings<'a> {
        self.recall(&self.names.surroundings, item.root(), || {
            let is_in_block = |node: &Node| {
                node.is("using_declaration")
                    && node.parent().is_some_and(|parent| parent.is("compound_statement"))
            };
            let nodes = item.text.contains("using").then(|| item.root().descendants());
            let usings = self.keep(nodes.into_iter().flatten().filter(is_in_block));
            Surroundings { usings, qualified_name: qualified_name(item) }
        })
    }

    /// Where a name that a definition qualifies was first declared.
    fn namespace_of_name(&self, name: Node<'a>) -> &'a [SmolStr] {
        let qualifiers = name.qualifiers();
        let class = |&part: &Node<'a>| {
            // A namespace may share its name with a function.
            let named = || {
                self.lookup(At::new(part))
                    .iter()
                    .map(|it| it.decl)
                    .find(|it| it.kind != DeclKind::Function)
            };
            self.class_behind_alias(part).or_else(named).map(|decl| decl.node.item)
        };
        let in_namespace = || {
            let written = Vec::from_iter(qualifiers.iter().map(|it| it.text()));
            let path = Vec::from_iter(
                self.canonical_path(&written, name.item).into_iter().map(SmolStr::new),
            );
            let is_there = |item: &&Item| {
                item.namespace.ends_with(&path) && item.namespace.starts_with(&name.item.namespace)
            };
            self.ask_view(|view| view.unit.items_declaring(&name.base_name()).find(is_there))
        };
        let declaring = self.recall(&self.names.first_declarations, name, || {
            qualifiers.iter().find_map(class).or_else(in_namespace)
        });
        &declaring.unwrap_or(name.item).namespace
    }
}

/// Whether a `using` in a block holds at a node.
fn is_in_scope(using: Node, at: Node) -> bool {
    using.range().start < at.range().start && using.parent().is_some_and(|block| block.contains(at))
}

fn qualified_name(item: &Item) -> Option<Node<'_>> {
    let mut node = item.root().first_child()?;
    while node.is("template_declaration") {
        node = node.children().last()?;
    }
    node.declared().first()?.name.only("qualified_identifier")
}

/// Whether a node stands in what an alias is declared as.
pub(super) fn is_being_declared(alias: &Decl, node: Node) -> bool {
    alias.node.is("alias_declaration") && alias.node.contains(node) && alias.name != node
}
