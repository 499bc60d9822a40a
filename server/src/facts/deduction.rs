//! Binds template parameters: from written arguments, from defaults, and by matching types against
//! patterns.

use super::env::{ARGUMENTS, Binding};
use super::{Arg, At, Entity, Env, Program, Type, Value, names};
use crate::syntax::{Decl, DeclKind, Node};

/// The parameters of a template, and what is known of each so far.
pub struct Deduction<'a> {
    /// Each parameter, with its name.
    parameters: &'a [(Node<'a>, &'a str)],
    bound: Vec<Option<Arg<'a>>>,
    outer: Env<'a>,
}

pub fn template_parameters<'a>(decl: &Decl<'a>) -> Vec<Node<'a>> {
    decl.template()
        .and_then(|node| node.field("parameters"))
        .into_iter()
        .flat_map(Node::children)
        .collect()
}

/// Whether it is written `template <...> X<...>`, or with no parameters at all.
pub fn is_specialization(decl: &Decl) -> bool {
    decl.name.template_arguments().is_some()
}

impl<'a> Deduction<'a> {
    pub fn new(program: &Program<'a>, entity: &Entity<'a>) -> Self {
        let parameters = program.parameters_of(&entity.decl);
        Self { bound: vec![None; parameters.len()], parameters, outer: entity.env }
    }

    pub fn is_template(&self) -> bool {
        !self.parameters.is_empty()
    }

    fn index_of(&self, pattern: Node) -> Option<usize> {
        let text = pattern.text();
        self.parameters.iter().position(|&(_, name)| name == text)
    }

    pub fn is_mentioned_in(&self, pattern: Node) -> bool {
        self.is_template()
            && pattern.descendants().any(|node| {
                !node.has_children()
                    && self.index_of(node).is_some()
                    && node.kind().ends_with("identifier")
            })
    }

    /// Binds the explicit template arguments. Returns `false` when they cannot be this template's.
    pub fn take_written(&mut self, program: &Program<'a>, arguments: &[Arg<'a>]) -> bool {
        for (index, &argument) in arguments.iter().enumerate() {
            let Some((parameter, _)) = self.parameters.get(index) else { return false };
            if parameter.kind().starts_with("variadic") {
                self.bound[index] =
                    Some(Arg::Pack(program.arena.alloc_slice_copy(&arguments[index..])));
                return true;
            }
            let wants_type = parameter.kind().ends_with("type_parameter_declaration");
            self.bound[index] = Some(match argument {
                Arg::Value(_) if wants_type => return false,
                Arg::Type(Type::Scalar(_))
                    if !wants_type && !is_constrained(program, *parameter) =>
                {
                    return false;
                }
                // A name that nothing declares reads as a type, but may be a library's constant.
                Arg::Type(Type::Foreign(..)) if !wants_type => Arg::Unknown,
                other => other,
            });
        }
        true
    }

    /// Fills in the defaults; what is still unbound stays unknown.
    pub fn finish(&self, program: &Program<'a>) -> Env<'a> {
        if !self.is_template() {
            return self.outer;
        }
        let (mut bindings, mut in_order) =
            (Vec::<Binding>::with_capacity(self.bound.len() + 1), Vec::new());
        for (&(parameter, name), bound) in self.parameters.iter().zip(&self.bound) {
            let default = || {
                let node = parameter.field("default_type").or(parameter.field("default_value"))?;
                Some(program.argument(At { node, env: program.extend(self.outer, &bindings) }))
            };
            let argument = bound.or_else(default).unwrap_or_default();
            match argument {
                Arg::Pack(rest) => in_order.extend(rest),
                _ => in_order.push(argument),
            }
            if !name.is_empty() {
                bindings.push((name, argument));
            }
        }
        bindings.push((ARGUMENTS, Arg::Pack(program.arena.alloc_slice_copy(&in_order))));
        program.extend(self.outer, &bindings)
    }

    /// Matches a template argument or a parameter's type against what is given. `None` when we
    /// cannot tell.
    pub fn unify(
        &mut self,
        program: &Program<'a>,
        pattern: Node<'a>,
        given: Arg<'a>,
    ) -> Option<bool> {
        if let Some(index) = self.index_of(pattern) {
            return match self.bound[index] {
                Some(earlier) => same(earlier, given),
                None => {
                    self.bound[index] = (given != Arg::Type(Type::Unknown)).then_some(given);
                    Some(true)
                }
            };
        }
        if !self.is_mentioned_in(pattern) {
            return same(program.argument(At { node: pattern, env: self.outer }), given);
        }
        let Arg::Type(mut given) = given else { return None };
        if let Some(list) = pattern.template_arguments() {
            return program.bounded(|| self.unify_arguments(program, pattern, list, given));
        }
        let declarators: Vec<Node> =
            pattern.field("declarator").into_iter().flat_map(Node::declarator_chain).collect();
        let is_reference = declarators
            .iter()
            .any(|declarator| declarator.kind().ends_with("reference_declarator"));
        given = if is_reference { given.without_reference() } else { given.decayed() };
        for declarator in declarators.into_iter().rev() {
            given = match (declarator.kind().trim_start_matches("abstract_"), given) {
                ("pointer_declarator" | "array_declarator", Type::Pointer(inner)) => *inner,
                ("array_declarator", Type::Array(inner, size)) => {
                    let size = size.map_or(Arg::Unknown, |size| Arg::Value(size.into()));
                    self.unify(program, declarator.field("size")?, size);
                    *inner
                }
                ("pointer_declarator" | "array_declarator", other) => {
                    return other.is_known().then_some(false);
                }
                ("function_declarator", _) => return None,
                (_, other) => other,
            };
        }
        self.unify(program, pattern.field("type")?, Arg::Type(given))
    }

    fn unify_arguments(
        &mut self,
        program: &Program<'a>,
        pattern: Node<'a>,
        list: Node<'a>,
        given: Type<'a>,
    ) -> Option<bool> {
        let arguments = match given {
            Type::Scalar(_) | Type::Pointer(_) => return Some(false),
            _ if given.name() != pattern.base_name() => return None,
            Type::Foreign(_, arguments) => arguments,
            Type::Record(_, env) => written_arguments(env),
            _ => return None,
        };
        self.unify_all(program, list, arguments)
    }

    pub fn unify_all(
        &mut self,
        program: &Program<'a>,
        list: Node<'a>,
        arguments: &[Arg<'a>],
    ) -> Option<bool> {
        let mut results = Vec::new();
        for (pattern, &argument) in list.children().zip(arguments) {
            results.push(self.unify(program, pattern, argument));
        }
        let is_complete = !results.contains(&None) && list.children().count() <= arguments.len();
        if results.contains(&Some(false)) { Some(false) } else { is_complete.then_some(true) }
    }
}

/// `Concept T` reads like the value parameter `Type N`.
fn is_constrained<'a>(program: &Program<'a>, parameter: Node<'a>) -> bool {
    parameter.field("type").is_some_and(|node| {
        matches!(program.type_named(At::new(node)), Type::Unknown | Type::Foreign(..))
    })
}

pub fn written_arguments(env: Env<'_>) -> &[Arg<'_>] {
    if let Some(Arg::Pack(arguments)) = env.get(ARGUMENTS) { arguments } else { &[] }
}

/// Whether two template arguments are equal. `None` when we cannot tell.
pub fn same(a: Arg, b: Arg) -> Option<bool> {
    // A library's name may be an alias of anything.
    let is_foreign = |argument: Arg| match argument {
        Arg::Type(ty) => matches!(ty.core(), Type::Foreign(..)),
        _ => false,
    };
    let can_tell = a.is_known() && b.is_known() && (a == b || !(is_foreign(a) || is_foreign(b)));
    can_tell.then_some(a == b)
}

impl<'a> Program<'a> {
    /// The parameters of a template, each with its name.
    pub(super) fn parameters_of(&self, decl: &Decl<'a>) -> &'a [(Node<'a>, &'a str)] {
        let Some(template) = decl.template() else { return &[] };
        let named =
            |node: Node<'a>| (node, node.declared().first().map_or("", |decl| decl.name.text()));
        self.recall(&self.names.template_parameters, template, || {
            self.keep(template_parameters(decl).into_iter().map(named))
        })
    }

    pub fn arguments(&self, list: At<'a>) -> Vec<Arg<'a>> {
        let mut arguments = Vec::new();
        for node in list.node.children() {
            match node
                .only("parameter_pack_expansion")
                .and_then(Node::first_child)
                .map(|node| list.env.get(node.text()))
            {
                Some(Some(Arg::Pack(pack))) => arguments.extend(pack),
                Some(_) => arguments.push(Arg::Unknown),
                None => arguments.push(self.argument(list.with(node))),
            }
        }
        arguments
    }

    /// The grammar reads any bare name in `<...>` as a type.
    fn argument(&self, at: At<'a>) -> Arg<'a> {
        if let Value::Known(value) = self.value(at) {
            return Arg::Value(value);
        }
        let is_type =
            at.node.is("type_descriptor") || at.node.fills("default_type") || at.node.fills("type");
        match self.type_named(at) {
            Type::Unknown => Arg::Unknown,
            Type::Foreign(..) if !is_type && names::is_name(at.node) => Arg::Unknown,
            named => Arg::Type(named),
        }
    }

    /// The class, alias or variable that a name means: `entity`, or the specialisation among
    /// `found` that fits.
    pub(super) fn instantiate(
        &self,
        found: &[Entity<'a>],
        entity: Entity<'a>,
        name: At<'a>,
    ) -> Option<Entity<'a>> {
        let Some(list) = name.node.template_arguments() else {
            // Inside a class template, its bare name is the current instantiation.
            let is_current =
                entity.decl.kind == DeclKind::Record && entity.decl.node.contains(name.node);
            return Some(if is_current { Entity { env: name.env, ..entity } } else { entity });
        };
        let written = self.arguments(name.with(list));
        let primary = found
            .iter()
            .find(|other| other.decl.kind == entity.decl.kind && !is_specialization(&other.decl))
            .map(|entity| {
                let mut deduction = Deduction::new(self, entity);
                deduction.take_written(self, &written);
                Entity { env: deduction.finish(self), ..*entity }
            });
        let arguments = primary.map_or(&written[..], |primary| written_arguments(primary.env));
        self.specialization(found, arguments)?.or(primary)
    }

    /// The specialisation that fits some arguments, if any. The outer `None` is "cannot tell".
    pub(super) fn specialization(
        &self,
        found: &[Entity<'a>],
        arguments: &[Arg<'a>],
    ) -> Option<Option<Entity<'a>>> {
        let mut fitting = Vec::new();
        for candidate in found {
            let Some(pattern) = candidate.decl.name.template_arguments() else { continue };
            let mut deduction = Deduction::new(self, candidate);
            if deduction.unify_all(self, pattern, arguments)? {
                let order = (ARGUMENTS, Arg::Pack(self.arena.alloc_slice_copy(arguments)));
                let env = self.extend(deduction.finish(self), &[order]);
                fitting.push((deduction.parameters.len(), Entity { env, ..*candidate }));
            }
        }
        Some(
            fitting.into_iter().min_by_key(|(parameters, _)| *parameters).map(|(_, entity)| entity),
        )
    }
}
