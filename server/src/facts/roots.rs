//! The code that is compiled though nothing uses it, and the instances that other files compile.

use super::constraints::has_requires_clause;
use super::functions::is_marked_inline;
use super::graph::{Graph, Visit};
use super::initializers::is_static_data;
use super::records::methods;
use super::{Arg, At, Callee, Entity, Env, Instance, Program, Reach, Resolution, Type, functions};
use crate::syntax::{DeclKind, Item, Node, Qualifier, Slice};

impl<'a> Program<'a> {
    /// Functions that are not templates, initialisers, and explicit instantiations.
    pub(super) fn roots(&self, slice: Option<&Slice<'a>>, is_thorough: bool) -> Vec<Visit<'a>> {
        let items: Vec<&Item> = match slice {
            Some(slice) => slice.items.iter().copied().filter(|item| item.is_root()).collect(),
            // An inline function that nothing calls still instantiates the kernels that it uses.
            None if is_thorough => {
                self.unit_by_names().items().filter(|item| item.is_root()).collect()
            }
            None => self.unit_by_names().entries(),
        };
        let mut roots = Vec::new();
        for node in
            items.iter().flat_map(|item| item.root().descendants_outside(functions::is_callable))
        {
            let root = |instance, from, loose_end| Visit {
                instance,
                from,
                is_conditional: node.is_doubtful(),
                loose_end,
            };
            if node.is("template_instantiation") && !node.item.is_extern_template() {
                for (instance, is_certain) in self.explicitly_instantiated(node) {
                    let loose_end = (!is_certain)
                        .then_some((node, "which function this instantiates is not known"));
                    roots.push(root(instance, Some((node, None)), loose_end));
                }
            } else if (node.is("function_definition") || self.is_initialiser(node))
                && !functions::is_templated(node)
            {
                roots.push(root(Instance { function: node, env: Env::EMPTY }, None, None));
            }
        }
        roots
    }

    /// A declaration outside functions that may run code or name a function.
    fn is_initialiser(&self, node: Node<'a>) -> bool {
        if node.is("field_declaration") {
            return node.has_keyword("static")
                && node.field("default_value").is_some()
                && node.declared().iter().any(is_static_data);
        }
        node.is("declaration")
            && (node.child("init_declarator").is_some()
                || node
                    .fields("declarator")
                    .any(|it| self.is_site(it) && self.declared_by(it).is_some()))
    }

    /// The kernels and functors that host code names, and device code that is kept unused.
    pub(super) fn device_roots(&self, host: &Graph<'a>, reach: Reach) -> Vec<Visit<'a>> {
        let keeps_external = reach == Reach::Generated || self.mode().keeps_unused_functions;
        let is_root = |visit: &&Visit<'a>| {
            let function = visit.instance.function;
            let stands_alone = visit.from.is_none_or(|(site, _)| site.is("template_instantiation"));
            if function.is("declaration") {
                return super::is_device_variable(function) && !function.has_keyword("constexpr");
            }
            // An explicit instantiation is there for other files, even that of an inline function.
            let is_kept_inline = || {
                visit.from.is_some()
                    && !function.item.in_anonymous_namespace
                    && (functions::is_in_class(function) || !function.has_keyword("static"))
            };
            self.is_kernel(function)
                || (self.mode().rdc && self.is_shared_with_host(visit.instance))
                || (function.has(Qualifier::Used) && self.is_device_code(function))
                || (keeps_external
                    && stands_alone
                    && (self.is_exported(function) || is_kept_inline())
                    && (reach == Reach::Generated || self.is_device_code(function)))
        };
        let roots = host.visits.iter().filter(is_root).chain(&host.functors);
        roots
            .map(|visit| Visit { from: visit.from.map(|(site, _)| (site, None)), ..*visit })
            .collect()
    }

    /// With `-rdc`, the device gets a template's constructor or destructor that only the host uses,
    /// unless it is inline or for a type that other files cannot name.
    fn is_shared_with_host(&self, Instance { function, env }: Instance<'a>) -> bool {
        functions::declaration(function)
            .is_some_and(|it| functions::is_constructor_or_destructor(&it))
            && self.is_device_code(function)
            && self.is_exported(function)
            && !env.arguments().any(is_local_to_file)
    }

    /// Like `functions::is_external`, but `inline` or `static` may stand on a prototype alone.
    pub(super) fn is_exported(&self, function: Node<'a>) -> bool {
        let keeps_it_in = |prototype: &Node| {
            is_marked_inline(*prototype)
                || prototype.item.in_anonymous_namespace
                || (prototype.has_keyword("static") && !functions::is_in_class(*prototype))
        };
        functions::is_external(function)
            && !(self.is_device_code(function)
                && self.prototypes_of(function).iter().any(keeps_it_in))
    }

    /// Each with whether it is certainly the one that is meant.
    fn explicitly_instantiated(&self, node: Node<'a>) -> Vec<(Instance<'a>, bool)> {
        let class = node
            .field("type")
            .filter(|node| node.is_record())
            .map(|node| self.type_named(At::new(node)));
        let (callees, is_certain): (Vec<Callee>, bool) = match class {
            Some(Type::Record(record, env)) => {
                // Its inner classes and static members are instantiated with it.
                let is_apart =
                    |node: Node| functions::is_callable(node) || node.is("template_declaration");
                let members = record.descendants_outside(is_apart).flat_map(Node::declared);
                let mut instances = Vec::new();
                for decl in members.filter(|decl| decl.is_member() && !decl.is_friend()) {
                    if decl.kind == DeclKind::Function {
                        let method = Entity { decl, env };
                        let is_meant = if has_requires_clause(&decl) {
                            self.meets_constraints(&method)
                        } else {
                            Some(true)
                        };
                        if is_meant == Some(false) {
                            continue;
                        }
                        let callees = self.definitions_of(method);
                        let is_certain = callees.len() == 1 && is_meant.is_some();
                        let defined = callees.iter().filter_map(Callee::instance);
                        instances.extend(defined.map(|it| (it, is_certain)));
                    } else if decl.node.has_keyword("static") && is_static_data(&decl) {
                        instances.extend(
                            self.static_initializer(Entity { decl, env }).map(|it| (it, true)),
                        );
                    }
                }
                return instances;
            }
            Some(_) => {
                let name = node.field("type").and_then(|class| class.field("name"));
                let classes =
                    name.map(|name| self.lookup(At::new(name)).to_vec()).unwrap_or_default();
                let all = classes.iter().flat_map(|class| methods(class.decl.node));
                (
                    all.flat_map(|decl| self.definitions_of(Entity { decl, env: Env::EMPTY }))
                        .collect(),
                    false,
                )
            }
            None => match self.resolution(At::new(node)) {
                Resolution::One(callee) => (vec![callee], true),
                Resolution::Several(callees) => (callees.to_vec(), false),
                _ => {
                    let found =
                        functions::name(node).map(|name| self.lookup(At::new(name)).to_vec());
                    (
                        found
                            .unwrap_or_default()
                            .into_iter()
                            .flat_map(|entity| self.definitions_of(entity))
                            .collect(),
                        false,
                    )
                }
            },
        };
        callees.iter().filter_map(Callee::instance).map(|instance| (instance, is_certain)).collect()
    }

    /// Whether an `extern template` leaves an instance to another file.
    pub fn is_instantiated_elsewhere(&self, instance: Instance<'a>) -> bool {
        let function = instance.function;
        if instance.env == Env::EMPTY {
            return false;
        }
        let left = self.recall(&self.calls.extern_instances, function, || {
            let is_inline = is_marked_inline(function)
                || function.ancestors().any(|node| node.is("field_declaration_list"));
            let Some(name) = functions::name(function)
                .filter(|_| !is_inline && functions::is_templated(function))
            else {
                return &[][..];
            };
            let word = name.qualifiers().last().copied().unwrap_or(name).base_name();
            let instances = |is_extern: bool| {
                let is_wanted = |item: &&Item| {
                    item.is_instantiation() && item.is_extern_template() == is_extern
                };
                let items: Vec<&Item> = self
                    .ask_view(|view| view.unit.items_mentioning(&word).filter(is_wanted).collect());
                let nodes = items
                    .into_iter()
                    .filter_map(|item| item.root().child("template_instantiation"));
                nodes.flat_map(|node| self.explicitly_instantiated(node)).collect::<Vec<_>>()
            };
            let mut left = instances(true);
            if left.is_empty()
                || self.prototypes_of(function).iter().any(|&it| is_marked_inline(it))
            {
                return &[];
            }
            // The file that a header leaves them to includes that header too.
            let own = instances(false);
            left.retain(|(instance, is_certain)| {
                *is_certain
                    && !own.iter().any(|(other, is_certain)| other == instance || !is_certain)
            });
            self.keep(left.into_iter().map(|(instance, _)| instance))
        });
        !left.is_empty()
            && left.contains(&Instance { env: self.without_inlined(instance.env), ..instance })
    }
}

/// Whether a template argument is made of a lambda, or of a class in a function or in an anonymous
/// namespace.
fn is_local_to_file(argument: Arg) -> bool {
    match (argument, argument.as_type().core()) {
        (Arg::Pack(parts), _) | (_, Type::Foreign(_, parts)) => {
            parts.iter().copied().any(is_local_to_file)
        }
        (_, Type::Record(class, env)) => {
            class.item.in_anonymous_namespace
                || functions::innermost(class).is_some()
                || env.written_arguments().iter().copied().any(is_local_to_file)
        }
        (_, other) => matches!(other, Type::Lambda(..)),
    }
}
