//! Where each place in a function leads: to a function for certain, to one of several, or to code
//! that we cannot tell.

use std::rc::Rc;

use super::calls::{Callee, Resolution};
use super::construction::returns_expression;
use super::initializers::is_static_data;
use super::library_calls::is_on_host;
use super::liveness::{Pruning, own_nodes};
use super::operators::{operator_name, rewritten_operator};
use super::records::is_defaulted;
use super::{Arg, At, Edge, Instance, Program, Type, Value, functions, names};
use crate::syntax::{DeclKind, Node, Qualifier, RANGE_FUNCTIONS, Word};

#[derive(Clone, Copy, Debug)]
pub(super) enum Lead<'a> {
    Calls(Instance<'a>),
    /// A certain call, whose constant arguments are bound only when it is followed.
    Inlines {
        call: At<'a>,
        callee: Instance<'a>,
    },
    MayCall(Instance<'a>),
    /// Host code has a library run it on the device.
    Launches {
        functor: Instance<'a>,
        is_certain: bool,
    },
    /// A lambda or a function is made a value, which a `Blind` call may be of.
    Holds(Instance<'a>),
    /// Some function of this name.
    Named(Word),
    /// A lambda, a functor or an operator, of a type that we do not know.
    Blind,
    /// A library may use the operators of this class.
    Gives(Type<'a>),
}

impl<'a> Program<'a> {
    /// The functions that an instance certainly calls, constructs or takes the address of.
    pub fn edges(&self, instance: Instance<'a>, pruning: Pruning) -> Rc<[Edge<'a>]> {
        self.recall(&self.calls.edges, (instance, pruning), || {
            let mut edges = Vec::new();
            for site in self.live_sites(instance, pruning) {
                for lead in self.leads(instance.at(site), pruning) {
                    if let Lead::Calls(callee) = self.with_arguments_bound(*lead) {
                        edges.push(Edge { site, callee });
                    }
                }
            }
            edges.into()
        })
    }

    /// The calls, operators and constructions of an instance that leave code, dead or not.
    pub fn runtime_calls(&self, instance: Instance<'a>) -> Vec<At<'a>> {
        let defaults = functions::parameters(instance.function)
            .filter(|node| node.is("optional_parameter_declaration"));
        let sites = defaults.chain([instance.function]).flat_map(|node| self.sites(node));
        let calls = sites
            .copied()
            .filter(|&site| !is_computed_at_compile_time(site) && !site.is("lambda_expression"));
        calls.flat_map(|site| self.in_each_expansion(instance.at(site))).collect()
    }

    fn live_sites(&self, instance: Instance<'a>, pruning: Pruning) -> Vec<Node<'a>> {
        let mut sites = self.sites(instance.function).to_vec();
        if !sites.is_empty() {
            let dead = self.dead_code(instance, pruning);
            sites.retain(|&site| !dead.contains(site));
        }
        sites
    }

    /// The places in a function that may, in some instance, lead to a function of the project.
    pub(super) fn sites(&self, function: Node<'a>) -> &'a [Node<'a>] {
        self.recall(&self.calls.sites, function, || {
            self.keep(own_nodes(function).filter(|&node| node != function && self.is_site(node)))
        })
    }

    pub(super) fn is_site(&self, node: Node<'a>) -> bool {
        let may_be_class = |written: Option<Node<'a>>| {
            written.is_some_and(|node| !node.is_any(["primitive_type", "sized_type_specifier"]))
        };
        match node.kind() {
            "call_expression" => node.field("function").is_some_and(|function| {
                let name = function.base_name();
                !(function.is("identifier") || function.is("template_function"))
                    || !(super::builtins::is_toolkit_function(&name) || name.ends_with("_cast"))
                    || name.ends_with("_iterator")
                    || matches!(&*name, "make_unique" | "make_shared")
                    || self.is_function_name(&name)
                    || !self.lookup(At::new(function)).is_empty()
            }),
            "lambda_expression" => functions::is_own_instance(node),
            "return_statement" => !returns_expression(node) || self.may_convert_result(node),
            "initializer_list" => {
                node.fills("right") && node.parent().is_some_and(|it| it.operator() == "=")
            }
            "compound_literal_expression"
            | "new_expression"
            | "delete_expression"
            | "user_defined_literal"
            | "field_initializer"
            | "for_range_loop" => true,
            "fold_expression" => self.is_operator_defined(&format!("operator{}", node.operator())),
            // A class with a `tuple_size` is taken apart by its `get`.
            "structured_binding_declarator" => {
                self.ask_view(|view| view.unit.mentions("tuple_size"))
            }
            "identifier"
            | "template_function"
            | "qualified_identifier"
            | "template_type"
            | "type_identifier"
                if !node.fills("declarator") =>
            {
                is_only_named(node) && self.may_name_function(node)
            }
            _ if node.fills("declarator") => {
                node.parent().is_some_and(|parent| {
                    // No constructor runs for a `__shared__` variable.
                    parent.is("declaration")
                        && may_be_class(parent.field("type"))
                        && !parent.has(Qualifier::Shared)
                }) && !node
                    .declarator_chain()
                    .any(|node| node.is_any(["pointer_declarator", "reference_declarator"]))
            }
            _ if self.may_read_adaptor(node)
                && let Some(iterator) = node.field("argument").map(At::new)
                && (self.read_adaptor(At::new(node)).is_some()
                    || self.type_of(iterator) == Type::Unknown) =>
            {
                true
            }
            _ if node.has_children()
                && let Some(name) = operator_name(node) =>
            {
                let mut operands = node
                    .children()
                    .filter(|child| !child.fills("field") && !child.fills("indices"));
                (self.is_operator_defined(&name)
                    || rewritten_operator(&name).is_some_and(|it| self.is_operator_defined(it)))
                    && operands.any(|operand| {
                        !self.type_of(At::new(operand)).has_only_built_in_operators()
                    })
            }
            _ => false,
        }
    }

    fn may_name_function(&self, name: Node<'a>) -> bool {
        let base = name.base_name();
        match name
            .declarations_of(&base)
            .find(|decl| decl.kind != DeclKind::Function && decl.scope.contains(name))
        {
            Some(decl) => {
                if decl.is_member() && decl.node.has_keyword("static") && is_static_data(&decl) {
                    return true;
                }
                // A template parameter or a constant may stand for a function.
                (decl.kind == DeclKind::TemplateParameter || decl.node.has_keyword("constexpr"))
                    && name.is("identifier")
                    && decl.node.field("type").is_some_and(|written| {
                        !written.is_any(["primitive_type", "sized_type_specifier"])
                            || decl.node.text().contains('*')
                    })
            }
            None => self.is_function_name(&base) || self.may_name_static_data(name),
        }
    }

    pub(super) fn leads(&self, site: At<'a>, pruning: Pruning) -> &'a [Lead<'a>] {
        self.recall(&self.calls.leads, (site, pruning), || {
            let mut leads = Vec::new();
            for at in self.in_each_expansion(site) {
                for at in self.in_each_dispatch(at) {
                    self.add_leads(at, pruning, &mut leads);
                }
            }
            self.keep(leads)
        })
    }

    /// PyTorch's `AT_DISPATCH_...` macros run their lambda with `scalar_t` as each of some types.
    fn in_each_dispatch(&self, site: At<'a>) -> Vec<At<'a>> {
        let types_of = |call: Node<'a>| {
            super::builtins::dispatched_types(
                call.only("call_expression")?.field("function")?.text(),
            )
        };
        let Some(types) = site.node.ancestors().find_map(types_of) else { return vec![site] };
        let with = |name| {
            let bound = Arg::Type(self.library_type(name).unwrap_or_default());
            At { env: self.extend(site.env, &[(super::builtins::DISPATCHED, bound)]), ..site }
        };
        types.iter().copied().map(with).collect()
    }

    fn add_leads(&self, site: At<'a>, pruning: Pruning, leads: &mut Vec<Lead<'a>>) {
        let node = site.node;
        let is_only_computed = pruning != Pruning::FrontEnd
            && is_computed_at_compile_time(node)
            && !self.is_in_misread_comparison(node);
        if node.is("lambda_expression") {
            return self.add_lambda(site, pruning, leads);
        }
        if names::is_name(node) && !node.fills("declarator") {
            return self.add_named(site, pruning, is_only_computed, leads);
        }
        if is_only_computed {
            return;
        }
        if node.is("structured_binding_declarator") {
            return leads.push(Lead::Named(Word::of("get")));
        }
        if node.is("fold_expression") {
            return leads.extend(self.may_fold_classes(site).then_some(Lead::Blind));
        }
        leads.extend(self.implied_calls(site).iter().filter_map(Callee::instance).map(Lead::Calls));
        for (callee, is_kept) in self.virtual_functions(site) {
            let is_certain = is_kept || pruning == Pruning::FrontEnd;
            leads.extend(callee.instance().map(if is_certain {
                Lead::Calls
            } else {
                Lead::MayCall
            }));
        }
        if node.is_any(["new_expression", "delete_expression"]) {
            let allocators = self.allocators(site);
            let lead = if allocators.len() == 1 { Lead::Calls } else { Lead::MayCall };
            leads.extend(allocators.iter().filter_map(Callee::instance).map(lead));
            if node.is("delete_expression") {
                return;
            }
        }
        self.add_member_initializers(site, leads);
        for functor in self.element_calls(site).iter().filter_map(Callee::instance) {
            if self.is_device_code(functor.function) {
                leads.push(Lead::Launches { functor, is_certain: true });
            }
        }
        if node.is("for_range_loop") {
            return match self.range_calls(site) {
                Some((calls, _)) => {
                    leads.extend(calls.iter().filter_map(Callee::instance).map(Lead::Calls))
                }
                None if self.is_plain_range(site) => {}
                None => {
                    leads.push(Lead::Blind);
                    leads.extend(RANGE_FUNCTIONS.map(|name| Lead::Named(Word::of(name))))
                }
            };
        }
        // What is called may be a pointer or a lambda that a static variable holds.
        if let Some(called) = site.field("function") {
            self.add_static_data(called, pruning, leads);
        }
        match self.resolution(site) {
            // The compiler's own comparison uses those of the members.
            Resolution::One(callee)
                if is_defaulted(&callee.entity.decl) && node.is("binary_expression") =>
            {
                leads.extend(site.field("left").map(|it| Lead::Gives(self.type_of(it))))
            }
            Resolution::One(callee) => {
                self.add_default_arguments(site, callee, leads);
                for conversion in self.converting_calls(site, callee) {
                    if let Resolution::One(constructor) = conversion {
                        leads.extend(constructor.instance().map(Lead::Calls));
                    }
                }
                let Some(instance) =
                    callee.instance().filter(|called| functions::is_own_instance(called.function))
                else {
                    return;
                };
                // The front end leaves a template's virtual method to the table of its class, unless it is inline.
                let needs_table = || {
                    instance.function.parent().is_some_and(|it| it.is("template_declaration"))
                        && !functions::is_marked_inline(instance.function)
                };
                let is_dispatched = (pruning != Pruning::FrontEnd || needs_table())
                    && node.is("call_expression")
                    && self.may_be_overridden(callee.entity);
                leads.push(match pruning {
                    _ if is_dispatched && !self.is_on_known_object(site) => Lead::MayCall(instance),
                    // Only the class of the whole object makes it.
                    Pruning::Optimised if self.initialises_virtual_base(site) => {
                        Lead::MayCall(instance)
                    }
                    Pruning::Optimised => Lead::Inlines { call: site, callee: instance },
                    _ => Lead::Calls(instance),
                });
            }
            Resolution::Several(callees) => {
                let first = leads.len();
                for &callee in callees {
                    self.add_default_arguments(site, callee, leads);
                }
                for lead in &mut leads[first..] {
                    if let Lead::Calls(default) = *lead {
                        *lead = Lead::MayCall(default);
                    }
                }
                leads.extend(callees.iter().filter_map(Callee::instance).map(Lead::MayCall))
            }
            // A kernel behind a pointer is followed from where it is named.
            Resolution::Library if node.is_launch() => {}
            Resolution::Library if node.is("call_expression") => {
                let access = site.field("function").filter(|it| it.node.is("field_expression"));
                leads.extend(self.to_held_functor(access.and_then(|it| self.object_type(it))));
                self.add_handed_over(site, self.handed_over(site), leads)
            }
            Resolution::Library if let Some(iterator) = self.read_adaptor(site) => {
                let method = self.dereference_of_adaptor(iterator);
                leads.extend(method.and_then(|it| it.instance()).map(Lead::Calls));
                self.add_handed_over(site, self.unwrapped(vec![(node, iterator)]), leads)
            }
            // A pair or a tuple compares its parts, as does the `==` that a defaulted `<=>` brings.
            Resolution::Library if node.is("binary_expression") => {
                let compares_parts = |whole: &Type<'a>| match *whole {
                    Type::Foreign(name, _) => {
                        matches!(name, "pair" | "tuple" | "array" | "optional")
                    }
                    Type::Record(record, env) => {
                        !self.members(record, env, "operator<=>").is_empty()
                    }
                    _ => false,
                };
                let left = site.field("left").map(|it| self.type_of(it));
                leads.extend(left.filter(compares_parts).map(Lead::Gives));
            }
            Resolution::Library => leads.extend(self.to_held_functor(self.constructed_type(site))),
            Resolution::Unknown => {
                leads.push(Lead::Blind);
                leads.extend(
                    functions::called_name(node)
                        .map(|name| Lead::Named(Word::of(&name.base_name()))),
                );
            }
        }
    }

    /// A library's object, such as an iterator or a barrier, may call the functor that it holds.
    fn to_held_functor(&self, object: Option<Type<'a>>) -> Option<Lead<'a>> {
        let class @ Type::Foreign(_, parts) = object? else { return None };
        let has_functor = parts.iter().any(|part| !self.call_operators(part.as_type()).is_empty());
        has_functor.then_some(Lead::Gives(class))
    }

    /// Whether a range-based `for` goes through an array, a standard container, braces, or what a
    /// library makes of numbers, as in `irange(n)`.
    fn is_plain_range(&self, statement: At<'a>) -> bool {
        let Some(range) = statement.field("right") else { return false };
        let is_made_of_numbers = || {
            functions::called_name(range.node).is_some_and(|it| {
                it.is("qualified_identifier") && it.template_arguments().is_none()
            }) && matches!(self.resolution(range), Resolution::Library)
                && functions::arguments(range.node)
                    .all(|it| self.type_of(range.with(it)).is_number())
        };
        let ty = self.type_of(range);
        range.node.is("initializer_list")
            || matches!(ty, Type::Array(..))
            || ty.indexed().is_some()
            || (ty == Type::Unknown && is_made_of_numbers())
    }

    /// The grammar reads `kMax < a || f(a) > (b)` as a use of a template.
    fn is_in_misread_comparison(&self, node: Node<'a>) -> bool {
        let list = node.ancestors().find(|it| it.is("template_argument_list"));
        let name = list.and_then(|list| list.parent()?.only("template_function")?.field("name"));
        let variable = name.and_then(|name| self.variable(At::new(name)));
        variable.is_some_and(|it| it.decl.template().is_none())
    }

    fn may_fold_classes(&self, fold: At<'a>) -> bool {
        let is_built_in = |at: &At<'a>| self.type_of(*at).has_only_built_in_operators();
        fold.node.children().map(|operand| fold.with(operand)).any(|operand| {
            if self.packs_in(operand.node).is_empty() {
                return !is_built_in(&operand);
            }
            self.for_each_element(operand).is_none_or(|elements| !elements.iter().all(is_built_in))
        })
    }

    /// Whether a call of a virtual function needs no dispatch.
    pub fn is_on_known_object(&self, call: At<'a>) -> bool {
        let Some(called) = call.field("function") else { return false };
        let is_whole_object = |it| matches!(self.declared_type(it), Type::Record(..));
        let Some(object) = called.field("argument") else {
            return self.variable(called).is_some_and(is_whole_object);
        };
        let member = || self.member_named(object).first().copied();
        let is_qualified =
            functions::called_name(call.node).is_some_and(|name| name.is("qualified_identifier"));
        // Behind `->`, a class is a smart pointer.
        let is_direct = object.node.parent().is_some_and(|access| access.operator() == ".");
        is_qualified
            || (is_direct && self.variable(object).or_else(member).is_some_and(is_whole_object))
    }

    fn add_lambda(&self, lambda: At<'a>, pruning: Pruning, leads: &mut Vec<Lead<'a>>) {
        let (node, instance) = (lambda.node, Instance { function: lambda.node, env: lambda.env });
        leads.push(Lead::Holds(instance));
        if functions::is_generic(node) {
            return;
        }
        if pruning == Pruning::FrontEnd {
            leads.push(Lead::Calls(instance));
        }
        // Host code has no other use for a lambda that only the device can run.
        if !node.has(Qualifier::Host)
            && node.parent().is_none_or(|parent| !self.is_device_code(parent))
        {
            leads.push(Lead::Launches { functor: instance, is_certain: true });
        }
    }

    fn add_named(
        &self,
        name: At<'a>,
        pruning: Pruning,
        is_only_computed: bool,
        leads: &mut Vec<Lead<'a>>,
    ) {
        let value = self.value(name);
        if let Value::Function(function) = value {
            if functions::has_body(function.function) {
                leads.push(if is_only_computed {
                    Lead::Holds(function)
                } else {
                    Lead::Calls(function)
                });
            }
        } else if let Resolution::Several(callees) = self.resolution(name) {
            let overloads = || callees.iter().filter_map(Callee::instance);
            leads.extend(overloads().map(Lead::Holds));
            if !is_only_computed {
                leads.extend(overloads().map(Lead::MayCall));
            }
        } else if !is_only_computed {
            // The initialiser of a variable template is instantiated even if we know its value.
            let is_known = matches!(value, Value::Known(_) | Value::Compound([]));
            if !is_known || name.node.template_arguments().is_some() {
                self.add_static_data(name, pruning, leads);
            }
        }
    }

    fn add_handed_over(
        &self,
        call: At<'a>,
        handed: Vec<(Node<'a>, Type<'a>)>,
        leads: &mut Vec<Lead<'a>>,
    ) {
        leads.extend(self.compared_class(call).map(Lead::Gives));
        for &(_, ty) in &handed {
            match ty.core() {
                Type::Unknown => leads.push(Lead::Blind),
                // The elements' operators then run on the host.
                _ if is_on_host(ty) => {}
                Type::Record(..) | Type::Foreign(_, [_, ..])
                    if self.call_operators(ty).is_empty() =>
                {
                    leads.push(Lead::Gives(ty))
                }
                _ => {}
            }
        }
        for (callee, is_certain) in self.called_by_library(call, &handed) {
            if let Some(functor) =
                callee.instance().filter(|it| functions::is_own_instance(it.function))
            {
                self.add_functor(call, functor, is_certain, leads);
            }
        }
    }

    fn add_functor(
        &self,
        call: At<'a>,
        functor: Instance<'a>,
        is_only_one: bool,
        leads: &mut Vec<Lead<'a>>,
    ) {
        let function = functor.function;
        let called = if is_only_one { Lead::Calls(functor) } else { Lead::MayCall(functor) };
        if !self.may_run_on_device(function) {
            return leads.push(called);
        }
        if self.is_device_code(call.node) {
            leads.push(called);
            // The host may call this function too, and then the library launches a kernel.
            let caller = functions::enclosing(call.node);
            if caller.is_some_and(|it| self.is_qualified(it, Qualifier::Host))
                && self.runs_on_device(call) == Some(true)
            {
                leads.push(Lead::Launches { functor, is_certain: is_only_one });
            }
            return;
        }
        let on_device =
            if self.is_qualified(function, Qualifier::Host) || !self.is_device_code(function) {
                self.runs_on_device(call)
            } else {
                Some(true)
            };
        leads.push(match on_device {
            Some(false) => called,
            _ => Lead::Launches { functor, is_certain: is_only_one && on_device.is_some() },
        });
    }
}

/// A name that is a value, rather than the thing called or declared, or a part of a longer name.
pub(super) fn is_only_named(name: Node) -> bool {
    let Some(parent) = name.parent().filter(|it| !it.is("using_declaration")) else { return false };
    let is_template_argument =
        || parent.is("type_descriptor") && parent.field("declarator").is_none();
    // In `Entry entry(kernel<4>);` the argument reads as a parameter's type.
    let is_argument = || {
        parent.is("parameter_declaration")
            && parent.field("declarator").is_none()
            && parent.ancestors().nth(2).is_some_and(|it| it.is("declaration"))
    };
    match name.parenthesized().role() {
        "function" | "declarator" | "name" | "scope" | "field" | "label" => false,
        "type" => is_template_argument() || is_argument(),
        _ => {
            !name.is_any(["template_type", "type_identifier"])
                && !parent.kind().ends_with("_declarator")
                || name.fills("value")
        }
    }
}

/// Whether only the front end evaluates a node, so that it leaves no code.
pub fn is_computed_at_compile_time(node: Node) -> bool {
    let outer = std::iter::once(node).chain(node.ancestors());
    outer.take_while(|node| !node.is("compound_statement")).any(|node| match node.kind() {
        "template_argument_list"
        | "enumerator"
        | "alias_declaration"
        | "type_definition"
        | "static_assert_declaration" => true,
        "declaration" => node.has_keyword("constexpr"),
        "condition_clause" => {
            node.parent().is_some_and(|branch| branch.child("constexpr").is_some())
        }
        _ => {
            node.fills("size")
                || (node.fills("value")
                    && node.parent().is_some_and(|parent| parent.is("case_statement")))
        }
    })
}
