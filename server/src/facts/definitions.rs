//! From a function's declaration to the body that a call runs.

use smallvec::{SmallVec, smallvec};

use super::calls::Callee;
use super::deduction::{
    Deduction, is_full_specialization, is_pack, is_specialization, template_parameters,
};
use super::env::Binding;
use super::equality::{all_hold, same, same_types};
use super::redeclarations::are_like_templates;
use super::{Arg, At, Entity, Env, Program, Type, functions};
use crate::syntax::{Decl, DeclKind, Node};

impl<'a> Program<'a> {
    /// More than one when we cannot tell which specialisation is meant.
    pub(super) fn definitions_of(&self, function: Entity<'a>) -> SmallVec<[Callee<'a>; 1]> {
        let mut callees = SmallVec::new();
        for &special in self.explicit_specializations(&function.decl) {
            let renamed = self.renamed_parameters(&special, function);
            let entity = Entity { decl: special, env: self.extend(function.env, &renamed) };
            let callee = Callee::of(entity);
            match self.specializes(entity, function) {
                Some(true) if special.name.is_doubtful() && !function.decl.name.is_doubtful() => {
                    callees.push(callee)
                }
                Some(true) if callee.definition.is_some() => return smallvec![callee],
                Some(true)
                    if self
                        .redeclarations(special.node)
                        .iter()
                        .any(|other| functions::has_body(other.node)) => {}
                Some(true) => return smallvec![callee],
                Some(false) => {}
                None => callees.push(callee),
            }
        }
        let defined = if functions::has_body(function.decl.node) {
            None
        } else {
            self.definition_elsewhere(function)
        };
        let callee = Callee::of(defined.unwrap_or(function));
        callees.push(callee);
        if callee.definition.is_none() && function.decl.is_member() {
            let strays = self.stray_definitions(&function.decl);
            callees.extend(strays.map(|decl| Callee::of(Entity { decl, env: function.env })));
        }
        callees
    }

    /// Definitions of a method of this name for which we found no prototype, though they have one.
    fn stray_definitions(&self, method: &Decl<'a>) -> impl Iterator<Item = Decl<'a>> {
        let count = |decl: &Decl| functions::parameters(decl.node).count();
        self.globals_named(&method.name.base_name()).iter().copied().filter(move |other| {
            other.node.is("function_definition")
                && other.name.is("qualified_identifier")
                && count(other) == count(method)
                && self.home_of(method).ends_with(&self.home_of(other))
                && !self.redeclarations(other.node).iter().any(Decl::is_member)
        })
    }

    fn explicit_specializations(&self, function: &Decl<'a>) -> &'a [Decl<'a>] {
        self.recall(&self.names.specializations, function.node, || {
            if function.node.is("lambda_expression") || !functions::is_templated(function.node) {
                return &[];
            }
            let name = function.name.base_name();
            let has_any = self.ask_view(|view| {
                view.unit
                    .items_declaring(&name)
                    .any(|item| item.is_root() && item.text.trim_start().starts_with("template"))
            });
            let all = if has_any { self.globals_named(&name) } else { &[] };
            let is_special = |other: &Decl<'a>| {
                other.kind == DeclKind::Function
                    && (is_full_specialization(other)
                        || (is_for_one_class(other) && are_like_templates(other, function)))
                    && self.home_of(other).last() == self.home_of(function).last()
            };
            let mut specials: Vec<Decl> = all.iter().copied().filter(is_special).collect();
            // A full specialisation wins over one that is still a template.
            specials.sort_by_key(|special| functions::is_templated(special.node));
            self.keep(specials)
        })
    }

    fn specializes(&self, candidate: Entity<'a>, function: Entity<'a>) -> Option<bool> {
        let (special, mut verdicts) = (candidate.decl, Vec::new());
        if function.decl.is_member() {
            let (record, env) = self.enclosing_class(function.at(function.decl.node))?;
            let class = self.type_named(At::new(*special.name.qualifiers().last()?));
            verdicts.push(same_types(class, Type::Record(record, env)));
        }
        if let Some(list) = special.name.template_arguments() {
            let pairs = self.arguments(At::new(list)).iter().zip(function.env.written_arguments());
            verdicts.extend(pairs.map(|(&own, &given)| same(own, given)));
        }
        let is_decided = special
            .name
            .template_arguments()
            .is_some_and(|list| list.children().count() == function.env.written_arguments().len());
        // With all its arguments written, the parameters only tell overloads apart.
        let parameters = self.have_same_parameters(candidate, function);
        verdicts.push(if is_decided { parameters.or(Some(true)) } else { parameters });
        if !is_decided && parameters == Some(true) {
            // As in `template <> int largest()`, the result may be all that tells them apart.
            if functions::written_return_type(special.node).is_some() {
                verdicts.push(
                    same_types(self.declared_type(candidate), self.declared_type(function))
                        .or(Some(true)),
                );
            }
            let pairs =
                functions::parameters(special.node).zip(functions::parameters(function.decl.node));
            verdicts.extend(pairs.map(|(own, general)| {
                same(
                    self.cv_of_parameter(candidate.at(own)),
                    self.cv_of_parameter(function.at(general)),
                )
            }));
        }
        all_hold(verdicts)
    }

    pub(super) fn have_same_parameters(&self, a: Entity<'a>, b: Entity<'a>) -> Option<bool> {
        // A specialisation spells out what a pack stands for.
        let expands_pack = is_full_specialization(&a.decl);
        let types = |entity: Entity<'a>| {
            let mut types = Vec::new();
            for parameter in functions::parameters(entity.decl.node).map(|it| entity.at(it)) {
                let is_expanded = expands_pack && is_pack(parameter.node);
                let elements = if is_expanded {
                    self.for_each_element(parameter)?.to_vec()
                } else {
                    vec![parameter]
                };
                types.extend(elements.into_iter().map(|it| self.type_named(it).decayed()));
            }
            Some(types)
        };
        if functions::is_const_method(a.decl.node) != functions::is_const_method(b.decl.node) {
            return Some(false);
        }
        let (a, b) = (types(a)?, types(b)?);
        if a.len() != b.len() {
            return Some(false);
        }
        all_hold(a.into_iter().zip(b).map(|(a, b)| same_types(a, b)))
    }

    /// A definition may name its template parameters otherwise than its prototype did.
    fn renamed_parameters(&self, definition: &Decl<'a>, prototype: Entity<'a>) -> Vec<Binding<'a>> {
        let pairs = self.parameters_of(&prototype.decl).iter().zip(self.parameters_of(definition));
        let renamed = pairs.filter(|((_, old), (_, new))| old != new);
        renamed
            .map(|(&(_, old), &(_, new))| (new, prototype.env.get(old).unwrap_or_default()))
            .collect()
    }

    fn definition_elsewhere(&self, prototype: Entity<'a>) -> Option<Entity<'a>> {
        let mut possible = None;
        let mut others = self.redeclarations(prototype.decl.node).to_vec();
        others.sort_by_key(|decl| decl.name.is_doubtful());
        for decl in others {
            if !decl.node.is("function_definition")
                || is_full_specialization(&decl)
                || is_for_one_class(&decl)
            {
                continue;
            }
            let Some(mut renamed) = self.class_parameters(&decl, prototype) else { continue };
            renamed.extend(self.renamed_parameters(&decl, prototype));
            renamed.retain(|&(name, argument)| prototype.env.get(name) != Some(argument));
            let definition = Entity { decl, env: self.extend(prototype.env, &renamed) };
            match self.have_same_parameters(definition, prototype) {
                Some(true) => return Some(definition),
                Some(false) => {}
                None => possible = possible.or(Some(definition)),
            }
        }
        possible
    }

    /// The class or the specialisation that the `Box<T*>` of `Box<T*>::f` means, whatever `T` is.
    pub(super) fn class_of_definition(&self, class: Node<'a>) -> Option<Node<'a>> {
        let found = self.lookup(At::new(class));
        let records = || found.iter().filter(|entity| entity.decl.kind == DeclKind::Record);
        let written = class.template_arguments().zip(parameters_for(class));
        let patterns = written.map(|(list, parameters)| {
            let env = Deduction::of(self.parameters_in(parameters), Env::EMPTY).with_holes(self);
            self.arguments(At { node: list, env })
        });
        let is_spelled_alike = |record: &&Entity<'a>| {
            let env = Deduction::new(self, record).with_holes(self);
            let own = record.decl.name.template_arguments();
            own.is_some_and(|node| Some(self.arguments(At { node, env })) == patterns)
        };
        let record = records().find(is_spelled_alike).or_else(|| records().next())?;
        Some(record.decl.node)
    }

    /// For `template <class T> void Box<T>::f()`, what `T` is. `None` if it is another class's.
    pub(super) fn class_parameters(
        &self,
        definition: &Decl<'a>,
        prototype: Entity<'a>,
    ) -> Option<Vec<Binding<'a>>> {
        let mut classes = definition.name.qualifiers().into_iter().rev();
        let written = classes.find_map(|class| Some((class, class.template_arguments()?)));
        let Some((class, written)) = written else { return Some(Vec::new()) };
        let (record, env) = self.enclosing_class(prototype.at(prototype.decl.node))?;
        // The methods of a full specialisation are defined with no `template`.
        let Some(head) = parameters_for(class) else {
            let is_own = matches!(self.type_named(At::new(class)), Type::Record(named, _) if named.contains(record));
            return is_own.then(Vec::new);
        };
        let mut deduction = Deduction::of(self.parameters_in(head), Env::EMPTY);
        let patterns = self.arguments(At { node: written, env: deduction.with_holes(self) });
        let is_of_primary = patterns.iter().all(|it| matches!(it, Arg::Type(Type::Hole(_))))
            && !self.narrows_pack(class, written);
        let is_in_primary =
            record.field("name").is_none_or(|name| name.template_arguments().is_none());
        let fits = deduction.unify_all(self, patterns, env.written_arguments()) != Some(false);
        if !fits || is_of_primary != is_in_primary {
            return None;
        }
        // Its pattern may fit the instances of a narrower specialisation too.
        let is_of_another = |own: Node<'a>| {
            own != record
                && !own.contains(record)
                && own.field("name").is_some_and(|name| {
                    name.template_arguments()
                        .is_some_and(|list| list.compact_text() == written.compact_text())
                })
        };
        if self.class_of_definition(class).is_some_and(is_of_another) {
            return None;
        }
        let mut bindings = deduction.bindings(self).0;
        // In `Outer<T>::Inner<U>::f`, the outer class has its parameters in their own order.
        let outer_heads = template_heads(record.parent()?);
        for (old, new) in outer_heads.into_iter().zip(template_heads(definition.node)) {
            let pairs = self.parameters_in(old).iter().zip(self.parameters_in(new));
            if new != head {
                bindings.extend(
                    pairs.map(|(&(_, old), &(_, new))| (new, env.get(old).unwrap_or_default())),
                );
            }
        }
        Some(bindings)
    }

    /// Whether a class is written like `Row<T>` or `Row<T, Rest...>`, where it is declared with a pack alone.
    fn narrows_pack(&self, class: Node<'a>, written: Node<'a>) -> bool {
        let found = self.lookup(At::new(class));
        let Some(primary) = found.iter().find(|it| !is_specialization(&it.decl)) else {
            return false;
        };
        let own = template_parameters(&primary.decl);
        let has_pack = written.child("parameter_pack_expansion").is_some();
        own.iter().any(|&it| is_pack(it)) && (!has_pack || written.children().count() != own.len())
    }

    /// Whether some declaration of this name did not parse, so that a better overload or a
    /// specialisation may have been missed.
    pub(super) fn has_unread_declaration(&self, decl: &Decl<'a>) -> bool {
        if !decl.is_global() {
            return false;
        }
        let name = decl.name.base_name();
        self.recall(&self.names.unread, crate::syntax::Word::of(&name), || {
            let items: Vec<_> = self.ask_view(|view| view.unit.items_declaring(&name).collect());
            items.iter().any(|item| {
                item.root().has_error() && item.root().declarations_of(&name).next().is_none()
            })
        })
    }
}

/// As in `template <> template <class T> void Box<int>::f(T)`.
fn is_for_one_class(method: &Decl) -> bool {
    let outer = method.template().and_then(|own| own.parent()?.only("template_declaration"));
    outer.and_then(|head| head.field("parameters")).is_some_and(|list| list.first_child().is_none())
}

/// The parameter lists of the templates around a node, outermost first.
fn template_heads(node: Node<'_>) -> Vec<Node<'_>> {
    let templates = node.ancestors().filter(|node| node.is("template_declaration"));
    let mut heads: Vec<Node> = templates.filter_map(|it| it.field("parameters")).collect();
    heads.reverse();
    heads
}

/// The parameters that a definition declares for one of the classes in its name. Each class with
/// arguments has the next `template <...>`.
fn parameters_for(class: Node<'_>) -> Option<Node<'_>> {
    let names = class.ancestors().take_while(|node| node.is("qualified_identifier"));
    let outer = names.filter_map(|name| name.field("scope")).filter(|&scope| scope != class);
    let heads = template_heads(class);
    heads.get(outer.filter(|scope| scope.is("template_type")).count()).or(heads.first()).copied()
}
