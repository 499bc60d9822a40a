//! Binds template parameters: from written arguments, from defaults, and by matching types against
//! patterns. A pattern is a type that was worked out with a `Hole` for each unbound parameter.

use super::constness::Cv;
use super::containers::default_allocator;
use super::env::{ARGUMENTS, Binding};
use super::equality::{all_hold, same, same_types};
use super::types::is_same_template;
use super::{Arg, At, Entity, Env, Program, Type, Value, functions, names};
use crate::syntax::{Decl, DeclKind, Node};

/// A template parameter, or a function's `auto` parameter, with the name that it is bound under.
pub type Parameter<'a> = (Node<'a>, &'a str);

/// The parameters of a template, and what is known of each so far.
#[derive(Clone)]
pub struct Deduction<'a> {
    parameters: &'a [Parameter<'a>],
    bound: Vec<Option<Arg<'a>>>,
    outer: Env<'a>,
    /// What is given has holes too, each of which is a type of its own.
    is_ordering: bool,
}

pub fn template_parameters<'a>(decl: &Decl<'a>) -> Vec<Node<'a>> {
    let list = decl.template().and_then(|node| node.field("parameters"));
    list.or(decl.node.field("template_parameters")).into_iter().flat_map(Node::children).collect()
}

/// Whether it is written `template <...> X<...>`, or with no parameters at all.
pub fn is_specialization(decl: &Decl) -> bool {
    decl.name.template_arguments().is_some()
        || (decl.template().is_some() && template_parameters(decl).is_empty())
}

/// Whether it is written `template <>`, and so is no template any more.
pub fn is_full_specialization(decl: &Decl) -> bool {
    decl.template().is_some() && !functions::is_templated(decl.node)
}

pub fn is_pack(parameter: Node) -> bool {
    parameter.is_any(["variadic_parameter_declaration", "variadic_type_parameter_declaration"])
}

fn named(parameter: Node<'_>) -> Parameter<'_> {
    let is_template = parameter.is("template_template_parameter_declaration");
    let declaration = if is_template { parameter.children().last() } else { Some(parameter) };
    let name = declaration.and_then(|node| Some(node.declared().first()?.name.text()));
    (parameter, name.unwrap_or_default())
}

impl<'a> Deduction<'a> {
    pub fn new(program: &Program<'a>, entity: &Entity<'a>) -> Self {
        Self::of(program.parameters_of(&entity.decl), entity.env)
    }

    pub fn of(parameters: &'a [Parameter<'a>], outer: Env<'a>) -> Self {
        Self { bound: vec![None; parameters.len()], parameters, outer, is_ordering: false }
    }

    pub fn for_ordering(self) -> Self {
        Self { is_ordering: true, ..self }
    }

    pub fn is_template(&self) -> bool {
        !self.parameters.is_empty()
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|&(_, own)| own == name)
    }

    /// Binds the explicit template arguments. Returns `false` when they cannot be this template's.
    pub fn take_written(&mut self, program: &Program<'a>, arguments: &[Arg<'a>]) -> bool {
        for (index, &argument) in arguments.iter().enumerate() {
            let Some(&(parameter, _)) = self.parameters.get(index) else { return false };
            if is_pack(parameter) {
                self.bound[index] =
                    Some(Arg::Pack(program.keep(arguments[index..].iter().copied())));
                let has_value = arguments[index..].iter().any(|it| matches!(it, Arg::Value(_)));
                return !(has_value && parameter.is("variadic_type_parameter_declaration"));
            }
            let wants_type = parameter.kind().ends_with("type_parameter_declaration")
                || program.concept_of(parameter).is_some();
            self.bound[index] = Some(match argument {
                Arg::Value(_) if wants_type => return false,
                Arg::Template(name) if !program.has_form_of(name, parameter) => return false,
                Arg::Type(Type::Scalar(_) | Type::Record(..) | Type::Pointer(_))
                    if !wants_type && program.is_of_value(parameter) =>
                {
                    return false;
                }
                // A name that nothing declares reads as a type, but may be a library's constant.
                Arg::Type(Type::Foreign(_, []))
                    if !wants_type && !parameter.is("template_template_parameter_declaration") =>
                {
                    Arg::Unknown
                }
                other => other,
            });
        }
        true
    }

    /// The environment in which a pattern is worked out.
    pub fn with_holes(&self, program: &Program<'a>) -> Env<'a> {
        let mut bindings = Vec::<Binding>::with_capacity(self.bound.len());
        for (index, (&(parameter, name), bound)) in
            (0..).zip(self.parameters.iter().zip(&self.bound))
        {
            let hole = Arg::Type(Type::Hole(index));
            let unbound =
                || if is_pack(parameter) { Arg::Pack(program.keep([hole])) } else { hole };
            bindings.push((name, bound.unwrap_or_else(unbound)));
        }
        program.extend(self.outer, &bindings)
    }

    /// Whether a parameter with no default is still unbound.
    pub fn lacks_argument(&self) -> bool {
        self.parameters.iter().zip(&self.bound).any(|(&(parameter, _), bound)| {
            bound.is_none() && !is_pack(parameter) && default_of(parameter).is_none()
        })
    }

    /// For a class, or a call whose arguments are all known: a pack that got nothing is empty.
    pub fn close_packs(&mut self) {
        for (&(parameter, _), bound) in self.parameters.iter().zip(&mut self.bound) {
            if is_pack(parameter) {
                bound.get_or_insert(Arg::Pack(&[]));
            }
        }
    }

    /// Fills in the defaults; what is still unbound stays unknown.
    pub fn finish(&self, program: &Program<'a>) -> Env<'a> {
        if !self.is_template() {
            return self.outer;
        }
        let (mut bindings, in_order) = self.bindings(program);
        bindings.push((ARGUMENTS, Arg::Pack(program.keep(in_order))));
        program.extend(self.outer, &bindings)
    }

    /// For a specialisation, which keeps the arguments of its primary template.
    pub fn finish_as(&self, program: &Program<'a>, arguments: &'a [Arg<'a>]) -> Env<'a> {
        let (mut bindings, _) = self.bindings(program);
        bindings.push((ARGUMENTS, Arg::Pack(arguments)));
        program.extend(self.outer, &bindings)
    }

    /// The arguments by name, and in order.
    pub fn bindings(&self, program: &Program<'a>) -> (Vec<Binding<'a>>, Vec<Arg<'a>>) {
        let (mut bindings, mut in_order) = (Vec::with_capacity(self.bound.len() + 1), Vec::new());
        for (&(parameter, name), bound) in self.parameters.iter().zip(&self.bound) {
            let default = || {
                let node = default_of(parameter)?;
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
        (bindings, in_order)
    }

    /// `T (&array)[N]` deduces `N`, for which a type has no hole.
    pub fn take_bounds(&mut self, parameter: Node<'a>, mut given: Type<'a>) {
        let chain = parameter.field("declarator").into_iter().flat_map(Node::declarator_chain);
        let sizes: Vec<Node> = chain.filter_map(|declarator| declarator.field("size")).collect();
        for size in sizes.into_iter().rev() {
            let Type::Array(element, bound) = given else { return };
            if let Some(index) = self.index_of(size.text()) {
                self.bind(index, bound.map_or(Arg::Unknown, |bound| Arg::Value(bound.into())));
            }
            given = *element;
        }
    }

    fn bind(&mut self, index: usize, given: Arg<'a>) -> Option<bool> {
        let is_unknown = |argument| matches!(argument, Arg::Unknown | Arg::Type(Type::Unknown));
        match *self.bound.get(index)? {
            Some(earlier) if self.is_ordering => Some(earlier == given),
            Some(earlier) if !is_unknown(earlier) => same(earlier, given),
            earlier => {
                self.bound[index] = Some(if is_unknown(given) { Arg::Unknown } else { given });
                earlier.is_none().then_some(true)
            }
        }
    }

    /// Matches a pattern against what is given. `None` when we cannot tell; a part of the pattern
    /// that deduces nothing, such as `typename T::type`, is left for the caller to compare.
    pub fn unify(
        &mut self,
        program: &Program<'a>,
        pattern: Arg<'a>,
        given: Arg<'a>,
    ) -> Option<bool> {
        match (pattern, given) {
            (Arg::Type(Type::Hole(index)), _) => self.bind(index.into(), given),
            (Arg::Unknown | Arg::Type(Type::Unknown), _) => self.is_ordering.then_some(true),
            (Arg::Type(Type::Qualified(..)), Arg::Type(_))
            | (Arg::Type(_), Arg::Type(Type::Qualified(..))) => {
                self.unify_qualified(program, pattern, given)
            }
            (Arg::Type(pattern), Arg::Type(given)) => self.unify_types(program, pattern, given),
            _ if self.is_ordering => Some(pattern == given),
            (Arg::Type(pattern), Arg::Unknown) => self.unify_types(program, pattern, Type::Unknown),
            _ => same(pattern, given),
        }
    }

    fn unify_qualified(
        &mut self,
        program: &Program<'a>,
        pattern: Arg<'a>,
        given: Arg<'a>,
    ) -> Option<bool> {
        let (wanted, has) = (pattern.cv(), given.cv());
        let mut inside = |a: Type<'a>, wanted, b: Type<'a>, has| {
            self.unify(program, program.qualified(a, wanted), program.qualified(b, has))
        };
        match (pattern.as_type(), given.as_type()) {
            (a, b) if has.may_be_reference || wanted.may_be_reference => {
                inside(a.without_reference(), Cv::NONE, b.without_reference(), Cv::NONE)
                    .filter(|&fits| !fits)
            }
            (Type::Hole(_), Type::Reference(_)) => Some(false),
            (a @ Type::Hole(_), b) => {
                all_hold([inside(a, Cv::NONE, b, has.without(wanted)), has.includes(wanted)])
            }
            (Type::Pointer(a), Type::Pointer(b)) => all_hold([
                inside(*a, wanted.pointee(), *b, has.pointee()),
                wanted.top().same(has.top()),
            ]),
            (Type::Reference(a), Type::Reference(b)) => {
                all_hold([inside(*a, wanted, *b, has), wanted.sign.same(has.sign)])
            }
            (Type::Array(a, m), Type::Array(b, n)) if m.is_none() || m == n => {
                inside(*a, wanted, *b, has)
            }
            (a, b) if inside(a, Cv::NONE, b, Cv::NONE)? => wanted.same(has),
            _ => Some(false),
        }
    }

    fn unify_types(
        &mut self,
        program: &Program<'a>,
        pattern: Type<'a>,
        given: Type<'a>,
    ) -> Option<bool> {
        use Type::*;
        match (pattern, given) {
            (Pointer(a), Pointer(b))
            | (Reference(a), Reference(b))
            | (Array(a, None), Array(b, _)) => self.unify(program, Arg::Type(*a), Arg::Type(*b)),
            (Array(a, m), Array(b, n)) => all_hold([
                self.unify(program, Arg::Type(*a), Arg::Type(*b)),
                n.map(|n| m == Some(n)),
            ]),
            (Pattern(name, patterns), Record(record, env))
                if let Some(index) = self.index_of(name.text()) =>
            {
                if !record.parent()?.is("template_declaration") {
                    return Some(false);
                }
                let template = Arg::Template(At::new(record.field("name")?));
                let arguments = env.written_arguments();
                all_hold([self.bind(index, template), self.unify_all(program, patterns, arguments)])
            }
            (
                Pattern(name, patterns),
                Foreign(class @ ("tuple" | "pair" | "variant"), arguments),
            ) if let Some(index) = self.index_of(name.text()) => {
                let template = Arg::Type(Foreign(class, &[]));
                all_hold([self.bind(index, template), self.unify_all(program, patterns, arguments)])
            }
            (Pattern(name, patterns), Record(record, env)) if name.is_of(record) => {
                self.unify_all(program, patterns, env.written_arguments())
            }
            (Pattern(name, patterns), Pattern(other, arguments))
                if name == other && !patterns.is_empty() =>
            {
                self.unify_all(program, patterns, arguments)
            }
            (Foreign(name, patterns), Foreign(other, arguments))
                if is_same_template(name, other) && !patterns.is_empty() =>
            {
                let mut arguments = arguments.to_vec();
                if let (2, &[element], Some(allocator)) =
                    (patterns.len(), &arguments[..], default_allocator(name))
                {
                    arguments.push(Arg::Type(Type::Foreign(allocator, program.keep([element]))));
                }
                self.unify_all(program, patterns, &arguments)
            }
            _ if self.is_ordering => Some(pattern == given),
            _ if !pattern.has_hole() => same_types(pattern, given),
            (Pattern(name, _), Foreign(..)) if self.index_of(name.text()).is_none() => Some(false),
            (_, Unknown | Invalid | Hole(_) | Foreign(_, [])) | (Pattern(..), Foreign(..)) => {
                self.give_up_on(pattern);
                None
            }
            _ => Some(false),
        }
    }

    /// The parameters of a pattern that could not be matched are unknown, and get no default.
    fn give_up_on(&mut self, pattern: Type<'a>) {
        for index in pattern.holes() {
            if let Some(bound) = self.bound.get_mut(usize::from(index)) {
                bound.get_or_insert(Arg::Unknown);
            }
        }
    }

    fn pack_in(&self, pattern: Arg<'a>) -> Option<usize> {
        let mut holes = pattern.as_type().holes().into_iter().map(usize::from);
        holes.find(|&index| self.parameters.get(index).is_some_and(|&(node, _)| is_pack(node)))
    }

    pub fn unify_all(
        &mut self,
        program: &Program<'a>,
        patterns: &[Arg<'a>],
        given: &[Arg<'a>],
    ) -> Option<bool> {
        let ends_in_pack = patterns.last().is_some_and(|&last| self.pack_in(last).is_some());
        let fixed = patterns.len() - usize::from(ends_in_pack);
        let mut results = Vec::new();
        for (&pattern, &argument) in patterns[..fixed].iter().zip(given) {
            results.push(self.unify(program, pattern, argument));
            if results.last() == Some(&Some(false)) {
                return Some(false);
            }
        }
        if given.len() < fixed || (given.len() > fixed && !ends_in_pack) {
            let is_sure = self.is_ordering || Arg::Pack(given).is_known();
            results.push((is_sure && !patterns.contains(&Arg::Unknown)).then_some(false));
        } else if ends_in_pack {
            let rest = given[fixed..].iter().map(|&argument| (patterns[fixed], argument));
            results.push(self.unify_pack(program, patterns[fixed], rest));
        }
        all_hold(results)
    }

    /// Matches each pair on its own, and binds the pack in `pattern` to what they gave.
    pub fn unify_pack(
        &mut self,
        program: &Program<'a>,
        pattern: Arg<'a>,
        pairs: impl Iterator<Item = (Arg<'a>, Arg<'a>)>,
    ) -> Option<bool> {
        let index = self.pack_in(pattern)?;
        let earlier = self.bound[index].take();
        let (mut elements, mut results) = (Vec::new(), Vec::new());
        for (pattern, given) in pairs {
            results.push(self.unify(program, pattern, given));
            match self.bound[index].take().unwrap_or_default() {
                // Patterns do not tell `List<T...>` from `List<T>...`.
                Arg::Pack(inner) => elements.extend(inner),
                element => elements.push(element),
            }
        }
        self.bound[index] = earlier;
        results.push(self.bind(index, Arg::Pack(program.keep(elements))));
        all_hold(results)
    }
}

fn default_of(parameter: Node<'_>) -> Option<Node<'_>> {
    let is_template = parameter.is("template_template_parameter_declaration");
    let parameter = if is_template { parameter.children().last()? } else { parameter };
    parameter.field("default_type").or(parameter.field("default_value"))
}

impl<'a> Program<'a> {
    /// The parameters of a template, and then those of a function that are `auto`.
    pub(super) fn parameters_of(&self, decl: &Decl<'a>) -> &'a [Parameter<'a>] {
        self.recall(&self.names.template_parameters, decl.node, || {
            let mut all: Vec<Parameter> =
                template_parameters(decl).into_iter().map(named).collect();
            if decl.kind == DeclKind::Function && functions::is_generic(decl.node) {
                let placeholders = functions::parameters(decl.node)
                    .filter(|&node| functions::is_placeholder(node));
                all.extend(placeholders.map(|node| (node, node.text())));
            }
            self.keep(all)
        })
    }

    pub(super) fn parameters_in(&self, list: Node<'a>) -> &'a [Parameter<'a>] {
        self.recall(&self.names.template_parameters, list, || self.keep(list.children().map(named)))
    }

    /// Whether a template may take the arguments that a template template parameter is given.
    fn has_form_of(&self, template: At<'a>, parameter: Node<'a>) -> bool {
        let found = self.lookup(template);
        let primary = found.iter().find(|it| !is_specialization(&it.decl));
        let Some((primary, wanted)) = primary.zip(parameter.field("parameters")) else {
            return true;
        };
        let own = template_parameters(&primary.decl);
        if own.iter().copied().chain(wanted.children()).any(is_pack) {
            return true;
        }
        let count = wanted.children().count();
        // The defaults may stand on any of its declarations.
        let has_defaults = |it: &Entity| {
            let parameters = template_parameters(&it.decl);
            parameters.get(count).is_some_and(|&next| default_of(next).is_some())
        };
        own.len() == count || found.iter().any(has_defaults)
    }

    /// `Concept T` reads like the value parameter `Type N`.
    fn is_of_value(&self, parameter: Node<'a>) -> bool {
        parameter.field("type").is_some_and(|node| {
            !matches!(self.type_named(At::new(node)), Type::Unknown | Type::Foreign(..))
        })
    }

    pub fn arguments(&self, list: At<'a>) -> &'a [Arg<'a>] {
        self.recall(&self.types.arguments, list, || {
            let mut arguments = Vec::new();
            for node in list.node.children() {
                match self.expanded(list.with(node)) {
                    Some(elements) => {
                        arguments.extend(elements.iter().map(|&at| self.argument(at)))
                    }
                    None => arguments.push(Arg::Unknown),
                }
            }
            self.keep(arguments)
        })
    }

    /// The grammar reads any bare name in `<...>` as a type.
    fn argument(&self, at: At<'a>) -> Arg<'a> {
        let is_type = at.node.is("type_descriptor") || at.node.fills("default_type");
        let name = match at.field("type") {
            Some(name) if is_type && at.node.field("declarator").is_none() => name,
            _ => at,
        };
        if names::is_name(name.node)
            && name.node.template_arguments().is_none()
            && let Some(first) = self.lookup(name).first()
        {
            match first.decl.kind {
                DeclKind::TemplateParameter => {
                    let bound = name.env.get(first.decl.name.text()).unwrap_or_default();
                    return self.requalified(bound, at.node);
                }
                DeclKind::Record | DeclKind::Forward | DeclKind::Alias
                    if first.decl.template().is_some()
                        && !self.is_in_own_class(name, &first.decl) =>
                {
                    return Arg::Template(At { node: first.decl.name, env: first.env });
                }
                _ => {}
            }
        }
        match self.value(at) {
            Value::Known(value) => return Arg::Value(value),
            Value::Function(function) => return Arg::Function(function),
            // `Config(1, 2)` may also be the type of a function, and an array stands for its address.
            Value::Compound(members @ [_, ..])
                if members.iter().all(|it| it.known().is_some())
                    && at.field("declarator").is_none()
                    && matches!(self.type_of(name), Type::Record(..)) =>
            {
                return Arg::Object(members);
            }
            _ => {}
        }
        match self.type_named(at) {
            Type::Unknown if !is_type && self.names_missing_member(at) => Arg::Type(Type::Invalid),
            Type::Unknown => Arg::Unknown,
            Type::Foreign(..) if !is_type => Arg::Unknown,
            // A call reads as a function type.
            Type::Function if at.node.child("primitive_type").is_none() => Arg::Unknown,
            named => self.qualified(named, self.cv_of(at)),
        }
    }
}
