//! Which methods are virtual, and which of those the table of a class lists.

use super::{Entity, Program, Type, functions};
use crate::syntax::{Node, Word};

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
        let declares_it_virtual = |class: &Type<'a>| {
            let Type::Record(record, env) = *class else { return false };
            record.declarations_of(&name).any(|other| {
                Some(other.scope) == record.field("body")
                    && functions::is_marked_virtual(other.node)
                    && self.may_override(method, Entity { decl: other, env })
            })
        };
        // A member template overrides nothing.
        (!method.decl.is_member() || method.decl.template().is_none())
            && self.with_bases(Type::Record(record, env)).iter().any(declares_it_virtual)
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
        let name = method.decl.name.base_name();
        for &part in self.with_bases(class) {
            let Type::Record(record, env) = part else { return false };
            let mut own =
                record.declarations_of(&name).filter(|it| Some(it.scope) == record.field("body"));
            if Some(method.decl.scope) == record.field("body") {
                return true;
            }
            if own.any(|decl| self.may_override(Entity { decl, env }, method)) {
                return false;
            }
        }
        false
    }

    /// For two methods of one name.
    fn may_override(&self, method: Entity<'a>, of_base: Entity<'a>) -> bool {
        self.have_same_parameters(method, of_base) != Some(false)
    }
}
