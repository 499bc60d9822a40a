//! Which class, alias or variable a template's name and arguments mean.

use super::deduction::{Deduction, is_specialization};
use super::equality::{all_hold, same};
use super::types::TemplateName;
use super::{Arg, At, Entity, Program, Type};
use crate::syntax::DeclKind;

impl<'a> Program<'a> {
    /// The type that a template, whose declarations are `found`, gives for some arguments.
    pub(super) fn instance_type(&self, found: &[Entity<'a>], written: &'a [Arg<'a>]) -> Type<'a> {
        if written.contains(&Arg::Type(Type::Invalid)) {
            return Type::Invalid;
        }
        let Some(first) = found.first() else { return Type::Unknown };
        if first.decl.kind != DeclKind::Alias
            && written.iter().any(|argument| argument.as_type().has_hole())
        {
            let name = first.decl.name.unqualified();
            return Type::Pattern(
                TemplateName(name.field("name").unwrap_or(name)),
                self.with_defaults(found, written),
            );
        }
        match self.instantiate(found, written) {
            Some(Entity { decl, env })
                if matches!(decl.kind, DeclKind::Record | DeclKind::Forward) =>
            {
                Type::Record(decl.node, env)
            }
            Some(alias) if alias.env.written_arguments().contains(&Arg::Type(Type::Invalid)) => {
                Type::Invalid
            }
            Some(alias) => self.declared_type(alias),
            None if self.is_left_to_library(found, written) => {
                self.library_template(self.arena.alloc_str(&first.decl.name.base_name()), written)
            }
            None => Type::Unknown,
        }
    }

    /// Whether the project only specialises a template, such as `std::hash`, and for other arguments.
    fn is_left_to_library(&self, found: &[Entity<'a>], written: &'a [Arg<'a>]) -> bool {
        !self.has_unread_declaration(&found[0].decl)
            && found.iter().all(|it| {
                is_specialization(&it.decl)
                    && self.specialized(found, it, written, written.len()) == Some(None)
            })
    }

    /// The defaults may stand on any declaration of the primary template.
    fn with_defaults(&self, found: &[Entity<'a>], written: &'a [Arg<'a>]) -> &'a [Arg<'a>] {
        for primary in found.iter().filter(|entity| !is_specialization(&entity.decl)) {
            let mut deduction = Deduction::new(self, primary);
            deduction.take_written(self, written);
            deduction.close_packs();
            if !deduction.lacks_argument() {
                return self.keep(deduction.bindings(self).1);
            }
        }
        written
    }

    /// The primary template or the specialisation that fits. `None` when we cannot tell.
    pub(super) fn instantiate(
        &self,
        found: &[Entity<'a>],
        written: &'a [Arg<'a>],
    ) -> Option<Entity<'a>> {
        self.recall(&self.types.instances, (*found.first()?, written), || {
            if self.has_unread_declaration(&found[0].decl) {
                return None;
            }
            let arguments = self.with_defaults(found, written);
            let mut fitting = Vec::new();
            for candidate in found.iter().filter(|entity| is_specialization(&entity.decl)) {
                fitting.extend(
                    self.specialized(found, candidate, arguments, written.len())?
                        .map(|fit| (candidate, fit)),
                );
            }
            // A specialisation may be declared before it is defined.
            if fitting.iter().any(|(_, fit)| fit.decl.kind != DeclKind::Forward) {
                fitting.retain(|(_, fit)| fit.decl.kind != DeclKind::Forward);
            }
            if !fitting.is_empty() {
                let beats_all = |one: &Entity<'a>| {
                    fitting
                        .iter()
                        .all(|(other, _)| one == *other || self.is_as_specialized(one, other))
                };
                return fitting.iter().find(|(one, _)| beats_all(one)).map(|&(_, fit)| fit);
            }
            let primaries = found.iter().filter(|entity| !is_specialization(&entity.decl));
            let primary = primaries.min_by_key(|entity| entity.decl.kind == DeclKind::Forward)?;
            let mut deduction = Deduction::new(self, primary);
            deduction.take_written(self, arguments);
            deduction.close_packs();
            Some(Entity { env: deduction.finish(self), ..*primary })
        })
    }

    /// A specialisation with its parameters bound, if it fits. The outer `None` is "cannot tell".
    fn specialized(
        &self,
        found: &[Entity<'a>],
        candidate: &Entity<'a>,
        arguments: &'a [Arg<'a>],
        written: usize,
    ) -> Option<Option<Entity<'a>>> {
        let list = candidate.decl.name.template_arguments()?;
        let mut deduction = Deduction::new(self, candidate);
        // A specialisation may leave out arguments that have defaults, and a pack takes any number.
        let has_pack = list.children().any(|child| child.is("parameter_pack_expansion"));
        let arguments_in = |env| match self.arguments(At { node: list, env }) {
            own if own.len() < written && !has_pack => self.with_defaults(found, own),
            own => own,
        };
        let patterns = arguments_in(deduction.with_holes(self));
        // Unifying would take a last `List<T...>` for a pack, which fits any number of arguments.
        let has_other_length = patterns.len() > arguments.len() || patterns.len() < written;
        if !has_pack && has_other_length && Arg::Pack(arguments).is_known() {
            return Some(None);
        }
        // Defaults that both leave out are the same, even if we cannot work them out.
        let compared = if has_pack {
            arguments
        } else {
            &arguments[..patterns.len().max(written).min(arguments.len())]
        };
        let matched = deduction.unify_all(self, patterns, compared);
        if matched == Some(false) {
            return Some(None);
        }
        let env = deduction.finish_as(self, arguments);
        let fitted = Entity { env, ..*candidate };
        let mut verdicts = vec![self.meets_constraints(&fitted)];
        if matched.is_none() {
            for (index, (&own, &given)) in arguments_in(env).iter().zip(arguments).enumerate() {
                let is_hole = matches!(patterns.get(index), Some(Arg::Type(Type::Hole(_))));
                let is_repeated =
                    patterns.iter().filter(|&other| Some(other) == patterns.get(index)).count() > 1;
                verdicts.push(match own {
                    Arg::Type(Type::Invalid) => Some(false),
                    _ if is_hole && !is_repeated => Some(true),
                    _ => same(own, given),
                });
            }
        }
        Some(all_hold(verdicts)?.then_some(fitted))
    }

    /// Whether all that `one` fits would fit `other` too, and it is no less constrained.
    fn is_as_specialized(&self, one: &Entity<'a>, other: &Entity<'a>) -> bool {
        let patterns = |entity: &Entity<'a>| {
            let env = Deduction::new(self, entity).with_holes(self);
            entity
                .decl
                .name
                .template_arguments()
                .map_or(&[][..], |node| self.arguments(At { node, env }))
        };
        let covers = |general: &Entity<'a>, special: &Entity<'a>| {
            let mut deduction = Deduction::new(self, general).for_ordering();
            deduction.unify_all(self, patterns(general), patterns(special)) != Some(false)
        };
        let rank = |entity: &Entity<'a>| {
            (
                self.constraint_count(&entity.decl),
                std::cmp::Reverse(self.parameters_of(&entity.decl).len()),
            )
        };
        covers(other, one) && (!covers(one, other) || rank(one) >= rank(other))
    }
}
