//! Which function a call calls.

use super::deduction::{
    Deduction, is_specialization, same, template_parameters, written_arguments,
};
use super::names::path_of;
use super::{Arg, At, Entity, Env, Program, Type, builtins, functions, names};
use crate::syntax::{Decl, DeclKind, Node};

#[derive(Clone, Copy, Debug)]
pub struct Callee<'a> {
    /// The definition if there is one, else the prototype; with the call's template arguments.
    pub entity: Entity<'a>,
    pub definition: Option<Node<'a>>,
}

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Converts,
    Unknown,
}

struct Viable<'a> {
    entity: Entity<'a>,
    fits: Vec<Fit>,
    is_template: bool,
}

/// What a use of a function's name says about the function.
struct Use<'a> {
    written: Option<Vec<Arg<'a>>>,
    /// `None` when the function is only named.
    arguments: Option<Vec<Type<'a>>>,
}

impl<'a> Program<'a> {
    /// The function that a call, a construction or a bare name means, when that is certain.
    pub fn callee(&self, at: At<'a>) -> Option<Callee<'a>> {
        self.recall(&self.types.callees, at, || self.bounded(|| self.resolve(at)))
    }

    fn resolve(&self, at: At<'a>) -> Option<Callee<'a>> {
        let types = |list: Option<Node<'a>>| {
            list.into_iter()
                .flat_map(Node::children)
                .map(|node| self.type_of(at.with(node)))
                .collect()
        };
        let (function, list) = match at.node.kind() {
            "call_expression" => {
                (at.node.field("function")?.unparenthesized(), at.node.field("arguments"))
            }
            "type_descriptor" => (at.node.field("type")?, None),
            "compound_literal_expression" => {
                return self.constructor(self.type_named(at.field("type")?), || {
                    types(at.node.field("value"))
                });
            }
            "subscript_expression" => {
                let Type::Record(record, env) = self.type_of(at.field("argument")?) else {
                    return None;
                };
                return self.select(&self.members(record, env, "operator[]"), at, || {
                    Some(types(at.node.field("indices")))
                });
            }
            "template_instantiation" => {
                let name = functions::name(at.node)?;
                let arguments = functions::parameters(at.node)
                    .map(|parameter| self.type_named(at.with(parameter)))
                    .collect();
                return self.select(&self.lookup(at.with(name)), at.with(name), || Some(arguments));
            }
            _ if at.node.fills("declarator") => {
                let decl = at
                    .node
                    .parent()?
                    .declared()
                    .into_iter()
                    .find(|decl| at.node.contains(decl.name))?;
                let list = decl.initializer();
                if list.is_some_and(|node| !node.kind().ends_with("_list")) {
                    return None;
                }
                let is_plain = decl.kind == DeclKind::Variable;
                // In `T x(a);` the arguments read as parameters that have only a type.
                let parameters = at.node.field("parameters");
                let misread = if at.node.is("function_declarator") { parameters } else { None };
                let argument = |other: Node<'a>| {
                    let named = other
                        .field("type")
                        .map_or(Type::Unknown, |node| self.type_of(at.with(node)));
                    let declarators =
                        other.field("declarator").into_iter().flat_map(Node::declarator_chain);
                    declarators.fold(named, |of, other| {
                        if other.is("abstract_array_declarator") {
                            of.pointee()
                        } else {
                            Type::Unknown
                        }
                    })
                };
                let types = |list| {
                    misread
                        .map_or_else(|| types(list), |node| node.children().map(argument).collect())
                };
                let class = self.declared_type(Entity { decl, env: at.env });
                let constructor = self.constructor(class, || types(list));
                return if is_plain { constructor } else { None };
            }
            _ => return self.select(&self.lookup(at), at, || None),
        };
        let name = at.with(function.field("field").unwrap_or(function));
        let mut found = match function.kind() {
            "field_expression" => self.member_named(at.with(function)),
            _ if names::is_name(function) => self.lookup(name).to_vec(),
            _ => Vec::new(),
        };
        match found.first().map(|first| first.decl.kind) {
            Some(DeclKind::Function) => {}
            Some(DeclKind::Record | DeclKind::Alias) => {
                return self.constructor(self.type_named(name), || types(list));
            }
            // Argument-dependent lookup, where only one namespace has the name.
            None if function.is("identifier")
                && !builtins::is_toolkit_function(function.text()) =>
            {
                let arguments: Vec<Type> = types(list);
                let is_associated = |decl: &&Decl| {
                    arguments.iter().any(|ty| match ty.core() {
                        Type::Record(record, _) => {
                            record.item.namespace == decl.node.item.namespace
                        }
                        _ => false,
                    })
                };
                let globals = self.globals_named(function.text());
                found = globals
                    .iter()
                    .filter(is_associated)
                    .map(|&decl| Entity { decl, env: Env::EMPTY })
                    .collect();
            }
            _ => {
                let Type::Record(record, env) = self.type_of(at.with(function)) else {
                    return None;
                };
                return self
                    .select(&self.members(record, env, "operator()"), at, || Some(types(list)));
            }
        }
        self.select(&found, name, || Some(types(list)))
    }

    fn constructor(
        &self,
        class: Type<'a>,
        arguments: impl FnOnce() -> Vec<Type<'a>>,
    ) -> Option<Callee<'a>> {
        let Type::Record(record, env) = class else { return None };
        let name = record.field("name")?;
        let declared = self.recall(&self.types.constructors, record, || {
            self.keep(record.declarations_of(&name.base_name()).filter(functions::is_constructor))
        });
        if declared.is_empty() {
            return None;
        }
        let found: Vec<Entity> = declared.iter().map(|&decl| Entity { decl, env }).collect();
        let arguments = arguments();
        // The compiler generates the copy constructor, so there is no code to follow.
        let is_copy = matches!(arguments[..], [only] if only == class || only == Type::Unknown);
        let constructor = self.select(&found, At::new(record), || Some(arguments));
        if is_copy { None } else { constructor }
    }

    fn select(
        &self,
        found: &[Entity<'a>],
        name: At<'a>,
        arguments: impl FnOnce() -> Option<Vec<Type<'a>>>,
    ) -> Option<Callee<'a>> {
        let mut candidates = found
            .iter()
            .filter(|entity| {
                entity.decl.kind == DeclKind::Function && !is_specialization(&entity.decl)
            })
            .peekable();
        let is_member = candidates.peek()?.decl.is_member();
        let written = name.node.template_arguments().map(|list| self.arguments(name.with(list)));
        let usage = Use { written, arguments: arguments() };
        let mut viable: Vec<Viable> = Vec::new();
        for candidate in candidates.filter_map(|entity| self.try_candidate(entity, &usage)) {
            if !viable
                .iter()
                .any(|known| self.is_same_function(&known.entity.decl, &candidate.entity.decl))
            {
                viable.push(candidate);
            }
        }
        let best = viable.iter().find(|one| {
            viable.iter().all(|other| std::ptr::eq(*one, other) || beats(one, other))
        })?;
        let has_unseen_rivals = !is_member
            && name.node.qualifiers().is_empty()
            && builtins::is_toolkit_function(&best.entity.decl.name.base_name());
        if has_unseen_rivals && (best.fits.iter().any(|&fit| fit != Fit::Exact) || best.is_template)
        {
            return None;
        }
        let special = if best.is_template {
            let is_special = |entity: &&Entity| {
                entity.decl.template().is_some() && is_specialization(&entity.decl)
            };
            let specializations: Vec<Entity> = found.iter().filter(is_special).copied().collect();
            self.specialization(&specializations, written_arguments(best.entity.env))?
        } else {
            None
        };
        let entity = special.unwrap_or(best.entity);
        let mut declarations = std::iter::once(entity.decl)
            .chain(self.redeclarations_unless_defined(entity.decl).iter().copied());
        Some(match declarations.find(|decl| functions::has_body(decl.node)) {
            Some(decl) => Callee {
                entity: Entity { decl, env: self.renamed(entity, &decl) },
                definition: Some(decl.node),
            },
            None => Callee { entity, definition: None },
        })
    }

    fn redeclarations_unless_defined(&self, decl: Decl<'a>) -> &'a [Decl<'a>] {
        if functions::has_body(decl.node) { &[] } else { self.redeclarations(decl.node) }
    }

    /// A definition may name its template parameters otherwise than its prototype did.
    fn renamed(&self, prototype: Entity<'a>, definition: &Decl<'a>) -> Env<'a> {
        let names = |decl: &Decl<'a>| {
            template_parameters(decl)
                .into_iter()
                .map(|parameter| parameter.declared().first().map(|decl| decl.name.text()))
        };
        if prototype.decl == *definition || prototype.decl.template().is_none() {
            return prototype.env;
        }
        let pairs =
            names(&prototype.decl).zip(names(definition)).zip(written_arguments(prototype.env));
        let renamed: Vec<_> = pairs
            .filter(|((old, new), _)| old != new)
            .filter_map(|((_, new), &argument)| Some((new?, argument)))
            .collect();
        self.extend(prototype.env, &renamed)
    }

    fn try_candidate(&self, candidate: &Entity<'a>, usage: &Use<'a>) -> Option<Viable<'a>> {
        let function = candidate.decl.node;
        let parameters: smallvec::SmallVec<[Node; 8]> = functions::parameters(function).collect();
        let mut deduction = Deduction::new(self, candidate);
        if let Some(written) = &usage.written
            && (!deduction.is_template() || !deduction.take_written(self, written))
        {
            return None;
        }
        let mut fits = Vec::new();
        if let Some(arguments) = &usage.arguments {
            let list = functions::parameter_list(function)?;
            let is_variadic = || list.descendants().any(|descendant| descendant.is("..."));
            let required =
                parameters.iter().filter(|parameter| parameter.is("parameter_declaration")).count();
            if arguments.len() < required || (arguments.len() > parameters.len() && !is_variadic())
            {
                return None;
            }
            for (&parameter, &argument) in parameters.iter().zip(arguments) {
                let deduced = if deduction.is_mentioned_in(parameter.field("type")?) {
                    Some(deduction.unify(self, parameter, Arg::Type(argument)))
                } else {
                    None
                };
                fits.push(match deduced {
                    _ if parameter.is("variadic_parameter_declaration") => Fit::Unknown,
                    _ if functions::is_placeholder(parameter) => Fit::Exact,
                    Some(Some(true)) if argument.is_known() => Fit::Exact,
                    // An argument may still convert to a parameter that the written template
                    // arguments fix.
                    Some(Some(false))
                        if usage.written.is_none()
                            && argument != super::library_types::named("int")? =>
                    {
                        return None;
                    }
                    Some(_) => Fit::Unknown,
                    None => fit(argument, self.type_named(candidate.at(parameter)))?,
                });
            }
            fits.resize(arguments.len(), Fit::Unknown);
        }
        let is_template = deduction.is_template() || functions::is_generic(function);
        Some(Viable {
            entity: Entity { env: deduction.finish(self), ..*candidate },
            fits,
            is_template,
        })
    }

    /// The other declarations of the function that a prototype or a definition declares.
    pub fn redeclarations(&self, function: Node<'a>) -> &'a [Decl<'a>] {
        self.recall(&self.names.redeclarations, function, || {
            self.keep(self.find_redeclarations(function))
        })
    }

    fn find_redeclarations(&self, function: Node<'a>) -> Vec<Decl<'a>> {
        let Some(own) =
            function.declared().into_iter().find(|decl| decl.kind == DeclKind::Function)
        else {
            return Vec::new();
        };
        let name = own.name.base_name();
        let mut candidates = self.globals_named(&name).to_vec();
        if let Some(&class) = own.name.qualifiers().last() {
            let classes = self.lookup(At::new(class));
            candidates.extend(
                classes
                    .iter()
                    .flat_map(|entity| entity.decl.node.declarations_of(&name))
                    .filter(Decl::is_member),
            );
        }
        candidates.retain(|other| {
            other.kind == DeclKind::Function && *other != own && self.is_same_function(&own, other)
        });
        candidates
    }

    /// Where a parameter's type is unknown, the functions are taken to be the same.
    fn is_same_function(&self, a: &Decl<'a>, b: &Decl<'a>) -> bool {
        let types = |decl: &Decl<'a>| {
            functions::parameters(decl.node)
                .map(|parameter| self.type_named(At::new(parameter)).decayed())
                .collect::<Vec<_>>()
        };
        let written = |decl: &Decl<'a>| decl.name.template_arguments().map(Node::compact_text);
        let is_rival_definition = functions::has_body(a.node)
            && functions::has_body(b.node)
            && !a.name.is_doubtful()
            && !b.name.is_doubtful();
        let has_same_head = || {
            a.is_member() != b.is_member()
                || self.parameters_of(a).len() == self.parameters_of(b).len()
        };
        if is_rival_definition
            || (a.is_member() && b.is_member())
            || functions::parameters(a.node).count() != functions::parameters(b.node).count()
            || !has_same_head()
            || path_of(a) != path_of(b)
            || written(a) != written(b)
        {
            return false;
        }
        let (a, b) = (types(a), types(b));
        a.into_iter().zip(b).all(|(a, b)| same(Arg::Type(a), Arg::Type(b)) != Some(false))
    }
}

fn beats(one: &Viable, other: &Viable) -> bool {
    let pairs = || one.fits.iter().zip(&other.fits);
    let is_never_worse =
        pairs().all(|(&one, &other)| one == Fit::Exact || (one == other && one != Fit::Unknown));
    is_never_worse
        && (pairs().any(|(&one, &other)| one == Fit::Exact && other == Fit::Converts)
            || (!one.is_template && other.is_template))
}

/// `None` when the argument cannot be passed.
fn fit(argument: Type, parameter: Type) -> Option<Fit> {
    let (argument, parameter) = (argument.decayed(), parameter.decayed());
    if same(Arg::Type(argument), Arg::Type(parameter)) == Some(true) {
        return Some(Fit::Exact);
    }
    let is_vector = |ty: Type| matches!(ty, Type::Scalar(scalar) if scalar.lanes > 1);
    match (argument, parameter) {
        _ if !argument.is_known() || !parameter.is_known() => Some(Fit::Unknown),
        _ if [argument, parameter].iter().any(|ty| matches!(ty.core(), Type::Foreign(..))) => {
            Some(Fit::Unknown)
        }
        (Type::Record(..), _) | (_, Type::Record(..)) => Some(Fit::Converts),
        (_, Type::Scalar(to)) if to.name == "dim3" || to.name == "bool" => Some(Fit::Converts),
        _ if is_vector(argument) || is_vector(parameter) => None,
        (Type::Pointer(Type::Scalar(_)), Type::Pointer(Type::Scalar(_)))
        | (Type::Pointer(_), Type::Scalar(_)) => None,
        (Type::Scalar(from), Type::Pointer(_)) if !from.is_integer() => None,
        _ => Some(Fit::Converts),
    }
}
