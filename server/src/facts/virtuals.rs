//! Which methods are virtual, and which of those the table of a class lists.

use super::records::methods;
use super::{Entity, Program, Type, functions};
use crate::syntax::{Decl, Node, Word};

impl<'a> Program<'a> {
    /// Whether a method is declared `virtual`, or overrides one that is. An overrider need not say so.
    pub fn is_virtual(&self, method: Entity<'a>) -> bool {
        let node = method.decl.node;
        if functions::is_marked_virtual(node) {
            return true;
        }
        if !functions::is_in_class(node)
            || !self.may_be_declared_virtual(&method.decl.name.base_name())
        {
            return false;
        }
        let Some((record, env)) =
            self.enclosing_class(method.at(node.field("body").unwrap_or(node)))
        else {
            return false;
        };
        let name = method.decl.name.base_name();
        let declares_it_virtual = |&class: &Type<'a>| {
            methods_named(class, &name).any(|it| {
                functions::is_marked_virtual(it.decl.node) && self.may_override(method, it)
            })
        };
        // A member template overrides nothing.
        (!method.decl.is_member() || method.decl.template().is_none())
            && self.with_bases(Type::Record(record, env)).iter().any(declares_it_virtual)
    }

    pub fn has_virtual_destructor(&self, class: Type<'a>) -> bool {
        let is_it =
            |it: Decl| it.name.is("destructor_name") && functions::is_marked_virtual(it.node);
        let declares_one =
            |part: &Type| matches!(part, Type::Record(it, _) if methods(*it).any(is_it));
        self.with_bases(class).iter().any(declares_one)
    }

    /// Whether some declaration has both the name and `virtual`. This parses nothing.
    fn may_be_declared_virtual(&self, name: &str) -> bool {
        let word = Word::of(if name.starts_with("operator") { "operator" } else { name });
        self.recall(&self.names.of_virtual, word, || {
            self.ask_view(|view| {
                view.unit
                    .items_mentioning("virtual")
                    .any(|item| item.heads.iter().any(|head| head.name == word))
            })
        })
    }

    /// Those of a class, its bases and its members.
    pub(super) fn virtual_methods(&self, class: Type<'a>) -> &'a [Entity<'a>] {
        self.recall(&self.types.virtual_methods, class, || {
            let mut found = Vec::new();
            for &part in self.special_parts(class) {
                let Type::Record(record, env) = part else { continue };
                let may_override = record.child("base_class_clause").is_some();
                let methods = self.methods_of(record).iter().map(|&decl| Entity { decl, env });
                found.extend(methods.filter(|&it| {
                    functions::is_marked_virtual(it.decl.node)
                        || (may_override && self.is_virtual(it))
                }));
            }
            self.keep(found)
        })
    }

    /// Whether a call of a method through a pointer may run another.
    pub(super) fn may_be_overridden(&self, method: Entity<'a>) -> bool {
        let is_final = |node: Node| {
            node.children().any(|it| it.is("virtual_specifier") && it.text() == "final")
        };
        let class = method.decl.scope.parent();
        self.is_virtual(method)
            && !class.into_iter().chain(functions::declarator(method.decl.node)).any(is_final)
    }

    /// Whether no class between an object's own and that of a virtual method overrides it.
    pub(super) fn is_final_overrider(&self, class: Type<'a>, method: Entity<'a>) -> bool {
        let Some(record) = method.decl.scope.parent() else { return false };
        let (own, name) = (Type::Record(record, method.env), method.decl.name.base_name());
        let overrides = |&part: &Type<'a>| {
            self.with_bases(part)[1..].contains(&own)
                && methods_named(part, &name).any(|it| self.may_override(it, method))
        };
        self.with_bases(class).contains(&own) && !self.with_bases(class).iter().any(overrides)
    }

    /// For two methods of one name.
    fn may_override(&self, method: Entity<'a>, of_base: Entity<'a>) -> bool {
        let references = |function: Entity<'a>| {
            functions::parameters(function.decl.node)
                .map(move |it| matches!(self.type_named(function.at(it)), Type::Reference(_)))
        };
        self.have_same_parameters(method, of_base) != Some(false)
            && !self.differ_in_const(method.decl.node, of_base.decl.node)
            && references(method).eq(references(of_base))
    }
}

/// What a class itself declares under a name.
fn methods_named<'a>(class: Type<'a>, name: &str) -> impl Iterator<Item = Entity<'a>> + use<'a> {
    let mut own = Vec::new();
    if let Type::Record(record, env) = class {
        let declared =
            record.declarations_of(name).filter(|it| Some(it.scope) == record.field("body"));
        own.extend(declared.map(|decl| Entity { decl, env }));
    }
    own.into_iter()
}
