//! Which object a node makes, and by which constructor.

use super::calls::Resolution;
use super::overloads::Use;
use super::{At, Entity, Program, Type, functions, names};
use crate::syntax::{Decl, DeclKind, Node};

impl<'a> Program<'a> {
    /// The type of the object that a node makes, if it makes one.
    pub(super) fn constructed_type(&self, at: At<'a>) -> Option<Type<'a>> {
        match at.node.kind() {
            "compound_literal_expression" | "new_expression" => {
                Some(self.type_named(at.field("type")?))
            }
            "call_expression" => self.cast_target(at.field("function")?),
            "return_statement" => {
                let decl = functions::declaration(functions::innermost(at.node)?)?;
                functions::written_return_type(decl.node)?;
                Some(self.declared_type(Entity { decl, env: at.env }))
            }
            // In `a = {b, c}`, the compiler's own assignment takes an object of the class.
            "initializer_list" if at.node.fills("right") => {
                let class = self.type_of(at.with(at.node.parent()?).field("left")?);
                let Type::Record(record, env) = class else { return Some(class) };
                self.members(record, env, "operator=").is_empty().then_some(class)
            }
            "field_initializer" => {
                let name = at.with(at.node.first_child()?);
                let (record, env) = self.enclosing_class(at)?;
                let base = name.node.base_name();
                Some(match self.members(record, env, &base).first() {
                    Some(&member) => self.declared_type(member),
                    None => {
                        let mut classes = self.with_bases(Type::Record(record, env)).iter();
                        classes.find(|class| class.name() == base).copied().unwrap_or_default()
                    }
                })
            }
            _ if at.node.fills("declarator") => {
                let decl = self.declared_by(at.node)?;
                // The names of a structured binding are parts of one copy.
                if at.node.child("structured_binding_declarator").is_some() {
                    return Some(self.type_of(at.field("value")?).element());
                }
                // `decltype(auto)` may well declare a reference.
                let may_be_reference =
                    |it: Node| it.is("placeholder_type_specifier") && it.text() != "auto";
                if decl.node.field("type").is_some_and(may_be_reference) {
                    return None;
                }
                Some(self.declared_type(Entity { decl, env: at.env }).element())
            }
            _ => None,
        }
    }

    /// The variable that a declarator of a declaration declares. Outside a function, `Entry e(n);`
    /// reads as a prototype, and only what `n` is tells them apart.
    pub(super) fn declared_by(&self, declarator: Node<'a>) -> Option<Decl<'a>> {
        let names_value = |name: Node<'a>| {
            let found = self.lookup(At::new(name));
            let is_value = |it: &Entity| {
                matches!(
                    it.decl.kind,
                    DeclKind::Variable | DeclKind::Function | DeclKind::Enumerator
                )
            };
            !found.is_empty() && found.iter().all(is_value)
        };
        let has_argument = || {
            let parameters = declarator.field("parameters").into_iter().flat_map(Node::children);
            let mut types = parameters.filter_map(|it| it.field("type"));
            types.any(|it| names::is_name(it) && names_value(it))
        };
        declarator.parent()?.declared().into_iter().find(|decl| {
            declarator.contains(decl.name)
                && (decl.kind == DeclKind::Variable || (decl.is_global() && has_argument()))
        })
    }

    pub(super) fn initialises_virtual_base(&self, site: At<'a>) -> bool {
        let is_virtual = |class: &Type, name: Node| {
            let Type::Record(record, _) = class else { return false };
            let clause = record.child("base_class_clause");
            let words = Vec::from_iter(clause.into_iter().flat_map(Node::all_children));
            words.split(|it| it.text() == ",").any(|base| {
                base.iter().any(|it| it.text() == "virtual")
                    && base.last().is_some_and(|it| it.base_name() == name.base_name())
            })
        };
        let check = || {
            let name = site.node.only("field_initializer")?.first_child()?;
            let (record, env) = self.enclosing_class(site)?;
            Some(self.with_bases(Type::Record(record, env)).iter().any(|it| is_virtual(it, name)))
        };
        check() == Some(true)
    }

    /// What a library makes from the arguments of a call: the `T` of `make_unique<T>`, or an element.
    pub(super) fn owned_type(&self, call: At<'a>) -> Option<Type<'a>> {
        let name = functions::called_name(call.node)?;
        if name.is("field_identifier") && name.text().starts_with("emplace") {
            return self.object_type(call.field("function")?)?.emplaced_by(name.text());
        }
        if !matches!(&*name.base_name(), "make_unique" | "make_shared") {
            return None;
        }
        Some(self.arguments(call.with(name.template_arguments()?)).first()?.as_type())
    }

    pub(super) fn constructors(&self, record: Node<'a>) -> &'a [Decl<'a>] {
        self.recall(&self.types.constructors, record, || {
            self.keep(self.methods_of(record).iter().copied().filter(functions::is_constructor))
        })
    }

    /// For a name such as `Box<int>::Box`.
    pub(super) fn constructors_named(&self, name: At<'a>) -> Option<Vec<Entity<'a>>> {
        let class =
            self.qualifier_of(name).filter(|it| it.node.base_name() == name.node.base_name())?;
        let Type::Record(record, env) = self.type_named(class) else { return None };
        Some(self.constructors(record).iter().map(|&decl| Entity { decl, env }).collect())
    }

    /// `list` holds the arguments, or is the one expression after `=`.
    pub(super) fn construct(
        &self,
        class: Type<'a>,
        site: At<'a>,
        list: Option<Node<'a>>,
    ) -> Option<Resolution<'a>> {
        let Type::Record(record, env) = class else {
            return (class != Type::Unknown).then_some(Resolution::Library);
        };
        let mut found: Vec<Entity> =
            self.constructors(record).iter().map(|&decl| Entity { decl, env }).collect();
        for base in self.bases(record, env) {
            if let Type::Record(base, env) = base
                && names::inherits_constructors(record)
            {
                found.extend(self.constructors(base).iter().map(|&decl| Entity { decl, env }));
            }
        }
        if found.is_empty() {
            return Some(Resolution::Library);
        }
        let is_copy_initialisation = list.is_some_and(|it| !it.kind().ends_with("_list"));
        if is_copy_initialisation {
            found.retain(|it| {
                it.decl
                    .node
                    .child("explicit_function_specifier")
                    .is_none_or(|it| it.text() != "explicit")
            });
        }
        if let Some(braces) = list.filter(|it| it.is("initializer_list"))
            && let Some(resolution) = self.construct_from_list(class, site, braces, &found)
        {
            return Some(resolution);
        }
        let arguments = self.passed_in(site, list);
        let (mut is_copy, mut may_be_copy) = (false, false);
        if let Some([only]) = arguments.as_deref() {
            may_be_copy = super::equality::same_types(only.ty, class) != Some(false);
            is_copy = only.ty == class;
            // In `T t({a, b})`, a copy needs a constructor that takes `a` and `b`.
            if let Some(braces) = only.source.filter(|it| it.node.is("initializer_list")) {
                let of_entries = self.bounded(|| self.construct(class, site, Some(braces.node)));
                may_be_copy = of_entries.is_some();
            }
        }
        let source =
            list.map(
                |list| if list.kind().ends_with("_list") { list.first_child() } else { Some(list) },
            );
        // A temporary is made in place, and not copied.
        let is_temporary = |node: Node<'a>| match self.is_lvalue(site.with(node)) {
            _ if names::is_name(node)
                || node.is("field_expression")
                || super::binding::is_move(node) =>
            {
                false
            }
            Some(is_lvalue) => !is_lvalue,
            None => !node.is_any(["subscript_expression", "pointer_expression"]),
        };
        if is_copy && source.flatten().is_some_and(is_temporary) {
            return Some(Resolution::Library);
        }
        // The compiler's own copy constructor is a rival.
        let usage = Use { arguments, has_unseen_rivals: may_be_copy, ..Use::default() };
        if is_copy {
            found.retain(|constructor| constructor.decl.template().is_none());
        }
        self.select(&found, &usage).or(may_be_copy.then_some(Resolution::Library))
    }

    /// Braces prefer a constructor that takes an `initializer_list` if their entries fit it, which
    /// is not worked out. `None` where no such constructor can be meant.
    fn construct_from_list(
        &self,
        class: Type<'a>,
        site: At<'a>,
        braces: Node<'a>,
        constructors: &[Entity<'a>],
    ) -> Option<Resolution<'a>> {
        let takes_list = |it: &Entity| takes_initializer_list(it.decl.node);
        if !constructors.iter().any(takes_list)
            || site.node.declarator_chain().any(|it| it.is("array_declarator"))
            || self.type_of(site.with(braces.first_child()?)) == class
        {
            return None;
        }
        let list_takers = constructors.iter().copied().filter(takes_list);
        let mut all = Vec::from_iter(list_takers.flat_map(|it| self.definitions_of(it)));
        let usage = Use { arguments: self.passed_in(site, Some(braces)), ..Use::default() };
        if let Some(usual) = self.select(constructors, &usage) {
            all.extend(usual.callees().iter().filter(|it| !takes_list(&it.entity)));
        }
        Some(match all[..] {
            [only] => Resolution::One(only),
            _ => Resolution::Several(self.keep(all)),
        })
    }
}

/// The list that a node which makes an object gives to its constructor, or the expression after `=`.
pub(super) fn constructor_arguments(site: Node<'_>) -> Option<Node<'_>> {
    match site.kind() {
        "return_statement" => site.child("initializer_list"),
        "initializer_list" => Some(site),
        "compound_literal_expression" | "new_expression" | "field_initializer" => {
            site.children().last().filter(|last| {
                last.is_any(["argument_list", "initializer_list"]) && !last.fills("placement")
            })
        }
        // In `T x(a);` the arguments read as parameters.
        _ if site.fills("declarator") => {
            let decl = site.parent()?.declared().into_iter().find(|it| site.contains(it.name))?;
            decl.initializer().or(site.field("parameters"))
        }
        _ => None,
    }
}

/// Whether a node is a `return` of anything but braces. That makes no object, unless it converts one.
pub(super) fn returns_expression(node: Node) -> bool {
    node.is("return_statement") && node.child("initializer_list").is_none()
}

fn takes_initializer_list(constructor: Node) -> bool {
    let first = functions::parameters(constructor).next().and_then(|it| it.field("type"));
    first.is_some_and(|it| it.base_name() == "initializer_list")
        && functions::parameters(constructor)
            .skip(1)
            .all(|it| it.is("optional_parameter_declaration"))
}
