//! The arguments of a class template that code leaves to the compiler, as in `Scale scale(2.f);`.

use super::construction::constructor_arguments;
use super::conversions::Argument;
use super::deduction::{Deduction, is_specialization};
use super::overloads::Use;
use super::{Arg, At, Entity, Program, Resolution, Type};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    /// The class that the bare name of a project's template means where it makes an object. `found`
    /// has its declarations and its deduction guides.
    pub(super) fn deduced_class(&self, name: At<'a>, found: &[Entity<'a>]) -> Option<Type<'a>> {
        let (guides, classes): (Vec<Entity>, Vec<Entity>) =
            found.iter().partition(|it| it.decl.kind == DeclKind::Function);
        let primary = classes
            .iter()
            .find(|it| it.decl.kind == DeclKind::Record && !is_specialization(&it.decl))?;
        let arguments = self.initialising_arguments(name)?;
        let is_instance = |ty: &Type| ty.name() == primary.decl.name.base_name();
        let by_constructor = |usage: &Use<'a>| match usage.arguments.as_deref()? {
            [] => Some(self.instance_type(&classes, &[])),
            // A copy keeps the arguments of its original.
            [only] if is_instance(&only.ty) => Some(only.ty),
            [only]
                if self
                    .with_bases(only.ty)
                    .iter()
                    .any(|it| is_instance(it) || *it == Type::Unknown) =>
            {
                Some(Type::Unknown)
            }
            _ => Some(self.instance_type(&classes, self.by_constructors(primary, usage)?)),
        };
        // Guides and constructors are not ranked, so a guide must fit exactly and have no rival.
        let usage = Use { arguments: Some(arguments), has_unseen_rivals: true, ..Use::default() };
        match self.select(&guides, &usage) {
            None => by_constructor(&usage),
            Some(Resolution::One(guide)) => {
                let guided = self.declared_type(guide.entity);
                by_constructor(&usage).is_none_or(|it| it == guided).then_some(guided)
            }
            Some(_) => None,
        }
    }

    /// The arguments of a class, if all its constructors that can be meant agree on them.
    fn by_constructors(&self, class: &Entity<'a>, usage: &Use<'a>) -> Option<&'a [Arg<'a>]> {
        let own = self.parameters_of(&class.decl);
        let mut agreed = None;
        for &decl in self.constructors(class.decl.node) {
            if super::records::takes_own_class(&decl) {
                continue;
            }
            let all = self.keep(own.iter().chain(self.parameters_of(&decl)).copied());
            let constructor = Entity { decl, env: class.env };
            let deduction = Deduction::of(all, class.env);
            let Some(viable) = self.try_candidate(&constructor, deduction, usage) else { continue };
            let mut deduced = Vec::new();
            for &(_, name) in own.iter().take_while(|(_, name)| !name.is_empty()) {
                match viable.entity.env.get(name)? {
                    Arg::Pack(elements) => deduced.extend(elements),
                    argument => deduced.push(argument),
                }
            }
            if *agreed.get_or_insert_with(|| self.keep(deduced.iter().copied())) != deduced {
                return None;
            }
        }
        agreed
    }

    /// The same for a library's templates that take the types of their elements.
    pub(super) fn deduced_library_class(&self, name: At<'a>, class: &'a str) -> Option<Type<'a>> {
        let takes_all = matches!(class, "tuple" | "pair" | "transform_iterator" | "zip_iterator");
        if !takes_all && !matches!(class, "array" | "span" | "optional" | "vector" | "mdspan") {
            return None;
        }
        let arguments = self.initialising_arguments(name)?;
        let element = |argument: &Argument<'a>| {
            let ty = argument.ty.decayed();
            let cv = argument.source.map(|it| self.cv_of(it).decayed(argument.ty));
            self.qualified(ty, cv.unwrap_or_default())
        };
        let parts = match &arguments[..] {
            [] => return None,
            // It may be a copy.
            [only] if !only.ty.has_only_built_in_operators() => return Some(Type::Unknown),
            [first, ..] if class == "array" => {
                self.keep([element(first), Arg::Value(arguments.len() as i128)])
            }
            _ if takes_all => self.keep(arguments.iter().map(element)),
            _ => return Some(Type::Unknown),
        };
        Some(Type::Foreign(class, parts))
    }

    /// What is given to the object that a type's name makes. `None` where it makes none.
    fn initialising_arguments(&self, name: At<'a>) -> Option<Vec<Argument<'a>>> {
        let site = name.node.parent()?;
        let list: Option<Node> = match site.kind() {
            "call_expression" if name.node.fills("function") => site.field("arguments"),
            "compound_literal_expression" | "new_expression" => constructor_arguments(site),
            "declaration" => constructor_arguments(site.field("declarator")?),
            _ => return None,
        };
        self.passed_in(name, list)
    }
}
