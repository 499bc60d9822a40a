//! What a name refers to.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::deduction::{is_full_specialization, is_specialization};
use super::equality::same_types;
use super::namespaces::is_being_declared;
use super::{At, Env, Program, Type, builtins, functions};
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
        .filter(|ancestor| ancestor.is_record() && !decl.is_friend())
        .filter_map(|node| node.field("name"))
        .collect();
    classes.reverse();
    // As in `class Outer::Inner { ... };`
    let classes =
        classes.into_iter().flat_map(|class| class.qualifiers().into_iter().chain([class]));
    let namespaces = decl.node.item.namespace.iter().map(|name| Cow::Borrowed(name.as_str()));
    namespaces.chain(classes.chain(decl.name.qualifiers()).map(Node::base_name)).collect()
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
        let base = name.base_name();
        match locals(&base, name)[..] {
            [only] if !only.is_member() => Home::Local(self.arena.alloc(only)),
            [] if !functions::is_in_class(name) => Home::Global(self.outside_classes(&base, name)),
            _ => Home::Dependent,
        }
    }

    /// Code that wants a constant `warpSize` declares its own.
    pub(super) fn is_thread_variable(&self, name: Node<'a>) -> bool {
        builtins::is_thread_variable(name.text())
            && (name.text() != "warpSize" || self.lookup(At::new(name)).is_empty())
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
        let variable = *found.iter().filter(is_variable).min_by_key(says_less)?;
        let written = name.node.template_arguments().map(|list| self.arguments(name.with(list)));
        // The project may only specialise a library's template, and for other arguments.
        let instance = written.and_then(|written| self.instantiate(&found, written));
        instance.or_else(|| {
            let is_primary = |it: &Entity| !is_specialization(&it.decl);
            found.iter().any(is_primary).then_some(variable)
        })
    }

    pub fn find(&self, name: At<'a>) -> &'a [Entity<'a>] {
        let qualifiers = qualifiers_before(name.node);
        let base = name.node.base_name();
        let is_rooted = whole_name(name.node).text().starts_with("::");
        let Some(&last) = qualifiers.last() else {
            return if is_rooted {
                self.keep(self.declared_in_namespace(&base, &[]))
            } else {
                self.unqualified(&base, name)
            };
        };
        let in_namespace = || {
            let path: Vec<&str> = qualifiers.iter().map(|qualifier| qualifier.text()).collect();
            self.in_namespace(&base, &path, name.node)
        };
        match self.type_named(name.with(last)) {
            Type::Record(record, env) => match &self.members(record, env, &base)[..] {
                // A namespace may hide a class that stands further out.
                [] if last.template_arguments().is_none() => in_namespace(),
                members => self.keep(members.iter().copied()),
            },
            Type::Enum(specifier) => {
                let enumerators =
                    specifier.declarations_of(&base).filter(|decl| specifier.contains(decl.node));
                self.keep(enumerators.map(|decl| Entity { decl, env: name.env }))
            }
            // A `type` that we cannot find is mostly a trait's, but a namespace may have that name.
            Type::Unknown if qualifiers.iter().any(|it| it.text() == "type") => in_namespace(),
            Type::Foreign(_, []) => in_namespace(),
            _ => &[],
        }
    }

    /// What stands just before the `::` of a name, or of a part of one.
    pub(super) fn qualifier_of(&self, name: At<'a>) -> Option<At<'a>> {
        qualifiers_before(name.node).last().map(|&last| name.with(last))
    }

    /// Looks a plain name up from a place, as the compiler would.
    pub(super) fn unqualified(&self, name: &str, from: At<'a>) -> &'a [Entity<'a>] {
        let locals = locals(name, from.node);
        let mut found: Vec<Entity> = match locals
            .first()
            .and_then(|first| first.scope.only("field_declaration_list")?.parent())
        {
            Some(record) => self.members(record, self.class_env(record, from.env), name),
            None => locals.iter().map(|&decl| Entity { decl, env: from.env }).collect(),
        };
        let mut inside = from;
        while found.is_empty()
            && let Some((record, env)) =
                self.enclosing_class(inside).filter(|&(record, _)| record != inside.node)
        {
            inside = At { node: record, env };
            found = self.members(record, env, name);
            // In `using type = Wrap<type>;`, the second is a base's or an outer one.
            if found.iter().any(|member| is_being_declared(&member.decl, from.node)) {
                found = self.inherited_members(record, env, name);
            }
            // Some compilers accept a dependent base's member, but only if nothing else is there.
            if found.first().is_some_and(|first| !record.contains(first.decl.node))
                && let outer @ [_, ..] = self.outside_classes(name, from.node)
                && self.is_only_in_dependent_bases(record, env, name)
            {
                return outer;
            }
        }
        if may_all_be_off(&found, from.node) {
            found.extend(self.outside_classes(name, from.node));
        }
        if found.is_empty() { self.outside_classes(name, from.node) } else { self.keep(found) }
    }

    fn is_only_in_dependent_bases(&self, record: Node<'a>, env: Env<'a>, name: &str) -> bool {
        let has_member = |node| match self.type_named(At { node, env }) {
            Type::Record(base, env) => !self.members(base, env, name).is_empty(),
            _ => false,
        };
        let mut bases = record.child("base_class_clause").into_iter().flat_map(Node::children);
        !used_names(record).any(|used| used.base_name() == name)
            && bases.all(|base| !is_name(base) || self.is_dependent(base) || !has_member(base))
    }

    /// The class of the member that a node is in, also when that member is defined outside it.
    pub(super) fn enclosing_class(&self, at: At<'a>) -> Option<(Node<'a>, Env<'a>)> {
        if let Some(body) = at.node.ancestors().find(|node| node.is("field_declaration_list")) {
            let record = body.parent()?;
            return Some((record, self.class_env(record, at.env)));
        }
        let name = match at.node.ancestors().find(|node| node.is("function_definition")) {
            Some(function) => functions::name(function)?,
            // `struct Outer::Inner { ... };`
            None => at.node.field("name").filter(|_| at.node.is_record())?,
        };
        let class = *name.qualifiers().last()?;
        if name.contains(at.node) {
            return None;
        }
        if let Type::Record(record, env) = self.type_named(at.with(class)) {
            return Some((record, env));
        }
        let record = self.class_of_definition(class)?;
        Some((record, self.class_env(record, at.env)))
    }

    /// Whether a template's name stands in that template, or in a method of it that is defined
    /// outside. There it means the current instance.
    pub(super) fn is_in_own_class(&self, name: At<'a>, template: &Decl<'a>) -> bool {
        let function = name.node.ancestors().find(|it| it.is("function_definition"));
        let is_its_method = |method: Node| {
            let class = method.qualifiers().last().copied();
            class.is_some_and(|class| class.base_name() == template.name.base_name())
                && method.range().end <= name.node.range().start
        };
        template.node.contains(name.node)
            || function.and_then(functions::name).is_some_and(is_its_method)
    }

    /// Everything of this name that is declared outside any class or function, in any namespace.
    pub fn globals_named(&self, name: &str) -> &'a [Decl<'a>] {
        self.recall(&self.names.globals, Word::of(name), || {
            let items = self
                .ask_view(|view| view.unit.items_declaring(name).collect::<SmallVec<[&Item; 4]>>());
            self.keep(
                items
                    .iter()
                    .flat_map(|item| item.root().declarations_of(name))
                    .filter(Decl::is_global),
            )
        })
    }

    /// Whether the unit defines or declares any function of this name. This parses nothing.
    pub(super) fn is_function_name(&self, name: &str) -> bool {
        let word = Word::of(name);
        self.recall(&self.names.of_function, word, || {
            self.ask_view(|view| {
                let mut declaring = view.unit.items_declaring(name);
                view.unit.items_defining(word).next().is_some()
                    || declaring.any(|item| item.heads.iter().any(|head| head.name == word))
            })
        })
    }

    /// Whether the unit may have an operator of this name, such as `operator+`.
    pub(super) fn is_operator_defined(&self, name: &str) -> bool {
        self.recall(&self.names.of_operator, Word::of(name), || {
            let symbol = &name["operator".len()..];
            self.ask_view(|view| view.unit.declares_operator(symbol))
        })
    }

    /// The members of this name, a class's own or else its bases'.
    pub(super) fn members(&self, record: Node<'a>, env: Env<'a>, name: &str) -> Vec<Entity<'a>> {
        let body = record.field("body");
        let own = record.declarations_of(name).filter(|decl| {
            Some(decl.scope) == body && !functions::is_constructor(decl) && !decl.is_friend()
        });
        let mut own = prefer_certain(own.collect());
        if let [only] = own[..]
            && matches!(only.kind, DeclKind::Forward | DeclKind::Record)
            && let Some(definition) = self.outer_definition(&only, Type::Record(record, env))
        {
            own[0] = definition;
        }
        let own: Vec<Entity> = own.into_iter().map(|decl| Entity { decl, env }).collect();
        let is_function = |first: &Entity| first.decl.kind == DeclKind::Function;
        if !may_all_be_off(&own, record)
            && own.first().is_some_and(|first| {
                !is_function(first) || !used_names(record).any(|used| used.base_name() == name)
            })
        {
            return own;
        }
        let mut of_bases = self.inherited_members(record, env, name);
        // `using Base::name` picks among the types or constants of several bases.
        if of_bases.len() > 1
            && !is_function(&of_bases[0])
            && let Some(used) = used_names(record).find(|used| used.base_name() == name)
        {
            return self.bounded(|| self.lookup(At { node: used, env }).to_vec());
        }
        if of_bases.len() > 1
            && record.child("base_class_clause").is_some_and(|it| it.child(",").is_some())
            && used_names(record).next().is_none()
        {
            self.drop_dominated(&mut of_bases);
        }
        // A method hides one with the same parameters that `using` brings in.
        let hides = |method: &Entity<'a>, other: &Entity<'a>| {
            is_function(method)
                && !method.decl.name.is_doubtful()
                && self.is_like_method(method, other)
        };
        of_bases.retain(|other| !own.iter().any(|method| hides(method, other)));
        own.into_iter().chain(of_bases).collect()
    }

    fn inherited_members(&self, record: Node<'a>, env: Env<'a>, name: &str) -> Vec<Entity<'a>> {
        let members_of = |base| match base {
            // With an unknown `T`, `struct Bits<const T> : Bits<T>` seems to derive from itself.
            Type::Record(base, base_env) if (base, base_env) != (record, env) => {
                self.bounded(|| self.members(base, base_env, name))
            }
            lambda @ Type::Lambda(..) if name == "operator()" => self.call_operators(lambda),
            _ => Vec::new(),
        };
        self.bases(record, env).into_iter().flat_map(members_of).collect()
    }

    /// A member of a virtual base is hidden by one of a derived class, even on another way to it.
    fn drop_dominated(&self, members: &mut Vec<Entity<'a>>) {
        let class_of =
            |member: &Entity<'a>| Some(Type::Record(member.decl.scope.parent()?, member.env));
        let hiding = members.iter().filter(|it| {
            it.decl.scope.parent().is_some_and(|class| used_names(class).next().is_none())
        });
        let hidden = Vec::from_iter(
            hiding.filter_map(class_of).flat_map(|class| &self.with_bases(class)[1..]),
        );
        let mut seen = FxHashSet::default();
        members.retain(|member| {
            seen.insert(*member) && class_of(member).is_none_or(|class| !hidden.contains(&&class))
        });
    }

    /// For a class inside `outer`: its `struct Outer::Inner { ... };`, or the one that is specialised
    /// for that instance.
    fn outer_definition(&self, inner: &Decl<'a>, outer: Type<'a>) -> Option<Decl<'a>> {
        if inner.kind == DeclKind::Record && !functions::is_templated(inner.node) {
            return None;
        }
        let is_it = |decl: &Decl<'a>| {
            decl.kind == DeclKind::Record
                && decl.name.is("qualified_identifier")
                && self.home_of(inner).ends_with(&self.home_of(decl))
        };
        let all = self.globals_named(&inner.name.base_name()).iter().copied().filter(is_it);
        let is_for_one_instance =
            |decl: &Decl| is_full_specialization(decl) && decl.name.template_arguments().is_none();
        let (special, general): (Decls, Decls) = all.partition(is_for_one_instance);
        special.into_iter().find(|decl| self.is_qualified_with(decl, outer)).or(match general[..] {
            [only] if inner.kind == DeclKind::Forward => Some(only),
            _ => None,
        })
    }

    /// For a member that is declared outside its class: whether that class is certainly this one.
    pub(super) fn is_qualified_with(&self, member: &Decl<'a>, class: Type<'a>) -> bool {
        let written = self.qualifier_of(At::new(member.name));
        written.is_some_and(|it| same_types(self.type_named(it), class) == Some(true))
    }

    /// A type and all its bases, nearest first.
    pub(super) fn with_bases(&self, ty: Type<'a>) -> &'a [Type<'a>] {
        /// A template may seem to derive from itself without end.
        const MAX_BASES: usize = 64;
        let own = || self.keep([ty]);
        let Type::Record(..) = ty else { return own() };
        let all = self.recall(&self.types.with_bases, ty, || {
            let (mut all, mut next) = (vec![ty], 0);
            while let Some(&class) = all.get(next) {
                next += 1;
                match class {
                    _ if next > MAX_BASES => return self.keep([ty, Type::Unknown]),
                    Type::Record(record, env) => {
                        // Many ways may lead to one virtual base.
                        for base in self.bases(record, env) {
                            if !all.contains(&base) {
                                all.push(base);
                            }
                        }
                    }
                    _ => {}
                }
            }
            self.keep(all)
        });
        if all.is_empty() { own() } else { all }
    }

    /// Whether we see every member that a class has.
    pub(super) fn is_complete(&self, ty: Type<'a>) -> bool {
        self.with_bases(ty).iter().all(|class| {
            matches!(class, Type::Record(record, _) if record.field("body").is_some_and(|body| !body.has_error()))
        })
    }

    pub fn bases(&self, record: Node<'a>, env: Env<'a>) -> Vec<Type<'a>> {
        let names = record
            .child("base_class_clause")
            .into_iter()
            .flat_map(Node::children)
            .filter(|&node| is_name(node));
        let mut bases = Vec::new();
        for base in names.map(|node| At { node, env }) {
            if self.packs_in(base.node).is_empty() {
                bases.push(self.type_named(base));
            } else if let Some(elements) = self.for_each_element(base) {
                bases.extend(elements.iter().map(|&element| self.type_named(element)));
            } else {
                bases.push(Type::Unknown);
            }
        }
        bases
    }
}

fn whole_name(part: Node<'_>) -> Node<'_> {
    let outer =
        part.ancestors().take_while(|node| node.is_any(["qualified_identifier", "dependent_name"]));
    outer.last().unwrap_or(part)
}

/// A part of a qualified name is looked up in the qualifiers before it.
fn qualifiers_before(name: Node<'_>) -> SmallVec<[Node<'_>; 2]> {
    let mut qualifiers = whole_name(name).qualifiers();
    if let Some(own) = qualifiers.iter().position(|qualifier| qualifier.contains(name)) {
        qualifiers.truncate(own);
    }
    qualifiers
}

/// The names that a class takes from its bases with `using`.
fn used_names(record: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let members = record.field("body").into_iter().flat_map(Node::children);
    members.filter_map(|member| member.only("using_declaration")?.first_child())
}

pub(super) fn inherits_constructors(record: Node) -> bool {
    used_names(record).any(|name| {
        name.qualifiers().last().is_some_and(|base| base.base_name() == name.base_name())
    })
}

pub(super) type Decls<'a> = SmallVec<[Decl<'a>; 2]>;

/// The declarations of a name in the nearest block, class or template around a node that has any.
fn locals<'a>(name: &str, from: Node<'a>) -> Decls<'a> {
    let is_visible = |decl: &Decl| {
        decl.scope.contains(from)
            && !decl.is_global()
            && !decl.is_friend()
            // In its own class, the name of a constructor still means the class.
            && !functions::is_constructor(decl)
            && (decl.name.range().start <= from.range().start || decl.is_member())
            // In `[n = n + 1]`, the second is the outer one.
            && !(decl.node.is("lambda_capture_initializer") && decl.initializer().is_some_and(|value| value.contains(from)))
            // In `using Heap = Heap<float>;`, too.
            && !is_being_declared(decl, from)
            && !(name == builtins::DISPATCHED && is_hidden_by_dispatch(decl, from))
    };
    let mut visible = Decls::new();
    for decl in from.declarations_of(name).filter(is_visible) {
        match visible.first() {
            Some(known) if known.scope == decl.scope => visible.push(decl),
            Some(known) if known.scope.range().len() <= decl.scope.range().len() => {}
            _ => visible = smallvec::smallvec![decl],
        }
    }
    prefer_certain(visible)
}

/// PyTorch's `AT_DISPATCH_...` macros declare their own `scalar_t` around their lambda.
fn is_hidden_by_dispatch(decl: &Decl, from: Node) -> bool {
    let is_dispatched = |lambda: Node| {
        let call = lambda.parenthesized().parent().and_then(Node::parent);
        call.and_then(functions::called_name)
            .is_some_and(|it| it.text().starts_with("AT_DISPATCH_"))
    };
    let mut between = from.ancestors().take_while(|outer| !outer.contains(decl.node));
    between.any(|outer| outer.is("lambda_expression") && is_dispatched(outer))
}

/// A declaration in a branch that may be off yields to one that is certainly there.
pub(super) fn prefer_certain(mut found: Decls) -> Decls {
    if found.len() > 1 && found.iter().any(|decl| !decl.name.is_doubtful()) {
        found.retain(|decl| decl.kind == DeclKind::Function || !decl.name.is_doubtful());
    }
    found
}

pub(super) fn is_doubtful_function(decl: &Decl) -> bool {
    decl.kind == DeclKind::Function && decl.name.is_doubtful()
}

/// Whether some functions may be switched off while a node is on. They then hide nothing.
fn may_all_be_off(found: &[Entity], node: Node) -> bool {
    !found.is_empty()
        && found.iter().all(|it| is_doubtful_function(&it.decl))
        && !node.is_doubtful()
}
