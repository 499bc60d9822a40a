//! The places in a function that may lead into a slice, judged by their words.
//!
//! Most calls of a function lead nowhere that a rule cares about, and choosing their overloads is
//! most of the work of following it. A call can lead into the slice only if it names a part of it,
//! or a *carrier*: a variable, a type or a member that may hold such a part.

use rustc_hash::FxHashSet;

use super::liveness::own_nodes;
use super::{At, Program, builtins, functions};
use crate::syntax::{Decl, DeclKind, Node, Slice};

struct Carriers<'p, 'a> {
    program: &'p Program<'a>,
    slice: &'p Slice<'a>,
    /// The function is a method, so a plain name may be a member of a class in the slice.
    has_members: bool,
    /// Its class is a template, whose bases only an instance shows.
    has_unseen_members: bool,
    local_names: FxHashSet<&'a str>,
    /// The nodes that name the slice or a carrier, by their places, in order.
    places: Vec<u32>,
}

impl<'a> Program<'a> {
    /// Those of `sites` that may lead into a slice. `may_be_given` says that the instance may have a
    /// part of it among its template arguments.
    pub(super) fn sites_towards(
        &self,
        slice: &Slice<'a>,
        function: Node<'a>,
        may_be_given: bool,
    ) -> &'a [Node<'a>] {
        let has_members = functions::is_in_class(function);
        // Then the class may hold that part, under its own name or through a base.
        if has_members && may_be_given {
            return self.sites(function);
        }
        // A lambda sees the variables and the template parameters of the function around it.
        let outermost = function
            .ancestors()
            .filter(|it| functions::is_callable(*it))
            .last()
            .unwrap_or(function);
        let mut carriers = Carriers {
            program: self,
            slice,
            has_members,
            has_unseen_members: has_members && functions::is_templated(function),
            local_names: FxHashSet::default(),
            places: Vec::new(),
        };
        if may_be_given {
            let templates = outermost.ancestors().filter(|it| it.is("template_declaration"));
            for list in templates.filter_map(|it| it.field("parameters")) {
                let parameters = list.descendants().flat_map(Node::declared);
                carriers.local_names.extend(parameters.filter(may_carry).map(|it| it.name.text()));
            }
        }
        carriers.find_in(outermost, may_be_given);
        let is_wanted = |&node: &Node<'a>| {
            node != function
                && (calls_unwritten(node) || carriers.are_in(node) || carriers.are_beside(node))
                && self.is_site(node)
        };
        self.keep(own_nodes(function).filter(is_wanted))
    }
}

impl<'a> Carriers<'_, 'a> {
    /// A name is declared before it is used, so one pass finds all.
    fn find_in(&mut self, function: Node<'a>, may_be_given: bool) {
        // Whether a name carries is known only at the end of its declaration.
        let mut pending: Vec<Decl<'a>> = Vec::new();
        for node in function.descendants().skip(1) {
            while let Some(decl) = pending.pop_if(|decl| has_ended(decl, node)) {
                self.close(decl, may_be_given);
            }
            if !node.is_named() {
                continue;
            }
            if node.has_children() {
                pending.extend(node.declared().into_iter().rev().filter(may_carry));
            }
            if self.is_carrier(node) {
                self.places.push(node.place());
            }
        }
        while let Some(decl) = pending.pop() {
            self.close(decl, may_be_given);
        }
    }

    fn close(&mut self, decl: Decl<'a>, may_be_given: bool) {
        let is_generic = decl.kind == DeclKind::TemplateParameter
            || (decl.kind == DeclKind::Parameter && functions::is_placeholder(decl.node));
        if (is_generic && may_be_given) || self.are_in(decl.node) {
            self.local_names.insert(decl.name.text());
            // Its declarator constructs it.
            let at = self.places.partition_point(|&place| place < decl.name.place());
            self.places.insert(at, decl.name.place());
        }
    }

    fn is_carrier(&self, node: Node<'a>) -> bool {
        if node.has_children() {
            return functions::is_own_instance(node);
        }
        let is_member = || match self.program.lookup(At::new(node)).first() {
            Some(first) => first.decl.is_member() && may_carry(&first.decl),
            None => self.has_unseen_members && !builtins::is_thread_variable(node.text()),
        };
        node.is("this")
            || node.is_error()
            || (node.kind().ends_with("identifier")
                && (self.slice.declares(node.text())
                    || self.local_names.contains(node.text())
                    || (self.has_members && super::is_name(node) && is_member())))
    }

    /// In `launch(kernel, data)`, a template that is only named may get its arguments from the others.
    fn are_beside(&self, name: Node<'a>) -> bool {
        let is_template =
            || self.program.globals_named(name.text()).iter().any(|it| it.template().is_some());
        let list = || name.ancestors().take(2).find(|it| it.is("argument_list"));
        name.is("identifier") && list().is_some_and(|list| self.are_in(list)) && is_template()
    }

    fn are_in(&self, node: Node<'a>) -> bool {
        let first = self.places.partition_point(|&place| place < node.place());
        self.places.get(first).is_some_and(|&place| node.contains(node.item.node(place)))
    }
}

/// Whether a name can be used at a later node: after its declaration, in the next declarator, or in
/// the body of its `for`.
fn has_ended(decl: &Decl, node: Node) -> bool {
    let is_loop_body = node.fills("body") && decl.node.is("for_range_loop");
    let is_next_part = (is_loop_body || node.fills("declarator"))
        && node.place() > decl.name.place()
        && node.parent() == Some(decl.node);
    is_next_part || !decl.node.contains(node)
}

/// A plain number holds no class and no function.
fn may_carry(decl: &Decl) -> bool {
    let is_number = decl
        .node
        .field("type")
        .is_some_and(|written| written.is_any(["primitive_type", "sized_type_specifier"]));
    let is_function = |declarator: Node| declarator.is("function_declarator");
    !is_number || decl.declarator().is_some_and(|it| it.declarator_chain().any(is_function))
}

/// Whether what a node calls depends on a declaration that it does not name.
fn calls_unwritten(node: Node) -> bool {
    node.is_any([
        "initializer_list",
        "return_statement",
        "field_initializer",
        "structured_binding_declarator",
        "for_range_loop",
    ])
}
