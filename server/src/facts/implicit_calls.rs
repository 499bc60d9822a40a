//! The calls that the compiler makes where none is written.

use super::calls::{Callee, Resolution, paired_arguments};
use super::construction::{constructor_arguments, returns_expression};
use super::equality::same_types;
use super::liveness::own_nodes;
use super::overloads::Use;
use super::records::is_defaulted;
use super::{Arg, At, Entity, Env, Program, Pruning, Type, functions};
use crate::syntax::{Decl, DeclKind, Node};

/// A template may seem to hold itself without end.
const MAX_COPIED_CLASSES: usize = 100;

impl<'a> Program<'a> {
    /// What a site calls for the parts of an object that it makes, copies or destroys, or to get
    /// through a proxy.
    pub(super) fn implied_calls(&self, site: At<'a>) -> Vec<Callee<'a>> {
        if site.node.is("field_expression") {
            return self.further_arrows(site);
        }
        if returns_expression(site.node) {
            return Vec::from_iter(self.conversion_of_result(site));
        }
        let mut callees = self.copying_calls(site);
        callees.extend(self.lifetime_calls(site));
        callees
    }

    /// Whether a `return` is in a function whose result names a class with constructors.
    pub(super) fn may_convert_result(&self, statement: Node<'a>) -> bool {
        let written = functions::innermost(statement).and_then(functions::written_return_type);
        written.filter(|&it| super::is_name(it)).is_some_and(|name| {
            self.lookup(At::new(name)).iter().any(|it| {
                it.decl.kind == DeclKind::Record && !self.constructors(it.decl.node).is_empty()
            })
        })
    }

    /// The constructor that makes a function's result from a value of another type.
    fn conversion_of_result(&self, statement: At<'a>) -> Option<Callee<'a>> {
        let (class, value) = (self.constructed_type(statement)?, statement.node.first_child()?);
        // A local variable is moved from, which may pick another constructor.
        let local = self.variable(statement.with(value)).filter(|it| !it.decl.is_member());
        let is_moved =
            local.is_some() && matches!(self.type_of(statement.with(value)), Type::Record(..));
        if is_moved || !self.is_of_another_type(statement.with(value), class) {
            return None;
        }
        self.construct(class, statement, Some(value))?.only()
    }

    /// Whether a value is certainly no object of a class, nor of one derived from it.
    pub(super) fn is_of_another_type(&self, value: At<'a>, class: Type<'a>) -> bool {
        let given = self.type_of(value);
        given.is_known()
            && self.with_bases(given).iter().all(|&it| same_types(it, class) == Some(false))
    }

    /// An `operator->` that returns an object is followed by that object's.
    pub(super) fn further_arrows(&self, access: At<'a>) -> Vec<Callee<'a>> {
        const MAX_ARROWS: usize = 8;
        let arrow_of = |proxy: Type<'a>| self.method(proxy.without_reference(), "operator->", None);
        let first = self.result_type(access).and_then(arrow_of);
        let arrows = std::iter::successors(first, |last| arrow_of(self.declared_type(last.entity)));
        arrows.take(MAX_ARROWS).collect()
    }

    /// What the compiler's own copy constructor or assignment calls for members and bases.
    fn copying_calls(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let is_assignment = site.node.is("assignment_expression") && site.node.operator() == "=";
        let source =
            if is_assignment { site.node.field("right") } else { constructor_arguments(site.node) };
        let target = || {
            if is_assignment {
                site.field("left").map(|it| self.type_of(it))
            } else {
                self.constructed_type(site)
            }
        };
        // A temporary is moved, or made in place.
        let Some(source) =
            source.map(|it| site.with(it)).filter(|&it| self.is_lvalue(it) == Some(true))
        else {
            return Vec::new();
        };
        let Some(class @ Type::Record(..)) = target().filter(|&it| it == self.type_of(source))
        else {
            return Vec::new();
        };
        let (mut pending, mut seen, mut callees) = (vec![class], Vec::new(), Vec::new());
        while let Some(part) = pending.pop() {
            let Type::Record(record, env) = part.element() else { continue };
            if record.is("union_specifier")
                || seen.contains(&part)
                || seen.len() == MAX_COPIED_CLASSES
            {
                continue;
            }
            seen.push(part);
            match self.copy_operations(record, env, is_assignment)[..] {
                [] => {
                    pending.extend(
                        self.fields(record, env).into_iter().map(|it| self.declared_type(it)),
                    );
                    pending.extend(self.bases(record, env));
                }
                // The class's own is the call that is written.
                [decl] if part != class && decl.template().is_none() => {
                    callees.extend(self.definitions_of(Entity { decl, env }))
                }
                _ => {}
            }
        }
        callees
    }

    /// The written constructors, or assignments, that may copy an object of their class.
    pub(super) fn copy_operations(
        &self,
        record: Node<'a>,
        env: Env<'a>,
        is_assignment: bool,
    ) -> Vec<Decl<'a>> {
        let may_copy = |decl: &Decl<'a>| {
            let is_of_kind = if is_assignment {
                decl.name.base_name() == "operator="
            } else {
                functions::is_constructor(decl)
            };
            let mut required = functions::parameters(decl.node)
                .filter(|it| !it.is("optional_parameter_declaration"));
            let (true, Some(node), None) = (is_of_kind, required.next(), required.next()) else {
                return false;
            };
            let taken = self.type_named(At { node, env }).without_reference();
            let is_move = decl.template().is_none() && node.text().contains("&&");
            !is_move
                && !is_defaulted(decl)
                && same_types(taken, Type::Record(record, env)) != Some(false)
        };
        self.methods_of(record).iter().copied().filter(may_copy).collect()
    }

    /// What making an object runs besides the constructor that is written: the constructors of its
    /// parts where it has none, and its destructors.
    fn lifetime_calls(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let destroyed = self.destroyed_type(site);
        let Some(class @ Type::Record(record, _)) =
            destroyed.or_else(|| self.made_type(site)).or_else(|| self.result_left_to_caller(site))
        else {
            return Vec::new();
        };
        let variable =
            if site.node.fills("declarator") { self.declared_by(site.node) } else { None };
        let is_static = variable.is_some_and(|decl| {
            super::is_device_variable(decl.node)
                || (decl.node.has_keyword("static") && self.is_device_code(decl.node))
        });
        // The table of virtual functions lists a virtual destructor.
        let is_listed = || {
            is_on_heap(site.node)
                && self.virtual_methods(class).iter().any(|it| {
                    it.decl.name.is("destructor_name") && self.is_final_overrider(class, *it)
                })
        };
        let is_destroyed = !is_static
            && !self.is_left_to_caller(site, class)
            && (!site.node.is_any(["new_expression", "field_initializer"]) || is_listed());
        let is_default_made = !is_static
            && self.constructors(record).is_empty()
            && variable
                .is_some_and(|decl| decl.initializer().is_none_or(|list| list.text() == "{}"));
        self.special_members(class, is_default_made, is_destroyed)
    }

    /// A function's result is destroyed by its caller. It is cheaper to count that where the object is
    /// made, which is right unless the function is compiled though nothing calls it.
    fn is_left_to_caller(&self, made: At<'a>, class: Type<'a>) -> bool {
        let statement = made
            .node
            .only("return_statement")
            .or(made.node.parent().and_then(|it| it.only("return_statement")));
        statement.is_some_and(|statement| {
            functions::innermost(statement).is_some_and(|it| self.is_kept_uncalled(it))
                && self.constructed_type(made.with(statement)) == Some(class)
        })
    }

    /// The other half of `is_left_to_caller`: what a call of such a function gives.
    fn result_left_to_caller(&self, call: At<'a>) -> Option<Type<'a>> {
        if !self.mode().keeps_unused_functions || super::is_name(call.node) {
            return None;
        }
        let callee = self.callee(call)?;
        self.is_kept_uncalled(callee.definition?).then(|| self.declared_type(callee.entity))
    }

    fn is_kept_uncalled(&self, function: Node<'a>) -> bool {
        self.mode().keeps_unused_functions
            && self.is_device_code(function)
            && self.is_exported(function)
    }

    /// The default constructors and the destructors of a class and its parts.
    pub(super) fn special_members(
        &self,
        class: Type<'a>,
        is_default_made: bool,
        is_destroyed: bool,
    ) -> Vec<Callee<'a>> {
        let mut functions = Vec::new();
        for part in self.special_parts(class) {
            let Type::Record(record, env) = *part else { continue };
            for &decl in self.methods_of(record) {
                let is_called = if decl.name.is("destructor_name") {
                    is_destroyed
                } else {
                    is_default_made
                        && functions::is_constructor(&decl)
                        && self.makes_by_default(record, &decl)
                };
                if is_called {
                    functions.push(Entity { decl, env });
                }
            }
        }
        functions.into_iter().flat_map(|function| self.definitions_of(function)).collect()
    }

    /// A member's own initialiser may pick another constructor, so one with default arguments counts
    /// only if it has no rival.
    fn makes_by_default(&self, record: Node<'a>, constructor: &Decl<'a>) -> bool {
        let is_alone = self.constructors(record).len() == 1;
        functions::parameters(constructor.node)
            .all(|it| is_alone && it.is("optional_parameter_declaration"))
    }

    /// The virtual functions of an object that a site makes, which are instantiated with it. Each
    /// comes with whether the optimiser has to keep it too, as the table of an object on the heap lists it.
    pub(super) fn virtual_functions(&self, site: At<'a>) -> Vec<(Callee<'a>, bool)> {
        let Some(class @ Type::Record(..)) = self.made_type(site) else { return Vec::new() };
        let mut found = Vec::new();
        for &method in self.virtual_methods(class) {
            let is_kept = is_on_heap(site.node) && self.is_final_overrider(class, method);
            found.extend(self.definitions_of(method).into_iter().map(|it| (it, is_kept)));
        }
        found
    }

    /// Every function that a site certainly calls, written or not.
    pub fn certain_callees(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let mut callees = self.implied_calls(site);
        callees.extend(self.virtual_functions(site).into_iter().map(|(callee, _)| callee));
        if site.node.is("for_range_loop") {
            callees.extend(self.range_calls(site).into_iter().flat_map(|(calls, _)| calls));
        } else if site.node.is_any(["new_expression", "delete_expression"])
            && let [only] = self.allocators(site)[..]
        {
            // The toolkit defines the global ones.
            callees.extend(only.entity.decl.is_member().then_some(only));
        }
        if let Some(callee) = self.callee(site) {
            callees.push(callee);
            for conversion in self.converting_calls(site, callee) {
                if let Resolution::One(constructor) = conversion {
                    callees.push(constructor);
                }
            }
        }
        callees
    }

    /// The parts of a class, but not those in a union, which it neither makes nor destroys.
    pub(super) fn special_parts(&self, class: Type<'a>) -> &'a [Type<'a>] {
        self.recall(&self.types.special_parts, class, || {
            let parts = self.parts(class);
            let has_union = parts.iter().any(
                |part| matches!(part, Type::Record(record, _) if record.is("union_specifier")),
            );
            if has_union { self.with_bases(class) } else { self.keep(parts) }
        })
    }

    /// The type of the object that `delete p` or `p->~T()` destroys.
    fn destroyed_type(&self, site: At<'a>) -> Option<Type<'a>> {
        if site.node.is("delete_expression") {
            return Some(self.type_of(site.with(site.node.first_child()?)).pointee());
        }
        let access = site.with(site.node.only("call_expression")?.field("function")?);
        access.node.only("field_expression")?.field("field")?.only("destructor_name")?;
        self.object_type(access)
    }

    /// The `operator new` or `operator delete` of the project that an expression may call.
    pub(super) fn allocators(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let node = site.node;
        let (verb, class, is_array) = if node.is("new_expression") {
            ("new", self.constructed_type(site), node.field("declarator").is_some())
        } else {
            ("delete", self.destroyed_type(site), node.child("[").is_some())
        };
        let brackets = if is_array { "[]" } else { "" };
        if !self.is_operator_defined(&format!("operator{verb}{brackets}")) {
            return Vec::new();
        }
        let name = format!("operator {verb}{brackets}");
        let mut found = match class {
            Some(Type::Record(record, env)) if node.child("::").is_none() => {
                self.members(record, env, &name)
            }
            _ => Vec::new(),
        };
        if found.is_empty() {
            found = self.declared_in_namespace(&name, &[]);
        }
        if verb == "new" {
            let count = 1 + node.field("placement").map_or(0, |list| list.children().count());
            found.retain(|entity| functions::parameters(entity.decl.node).count() == count);
        }
        found.into_iter().flat_map(|function| self.definitions_of(function)).collect()
    }

    pub(super) fn made_type(&self, site: At<'a>) -> Option<Type<'a>> {
        self.recall(&self.types.made, site, || self.work_out_made_type(site))
    }

    fn work_out_made_type(&self, site: At<'a>) -> Option<Type<'a>> {
        match self.resolution(site) {
            _ if returns_expression(site.node) => None,
            // `make_unique<T>()` is no cast.
            Resolution::One(callee) if functions::is_constructor(&callee.entity.decl) => {
                self.constructed_type(site).or_else(|| {
                    let (record, env) = self.enclosing_class(
                        callee.entity.at(functions::parameter_list(callee.entity.decl.node)?),
                    )?;
                    Some(Type::Record(record, env))
                })
            }
            _ => self.constructed_type(site).or_else(|| self.owned_type(site)),
        }
    }

    /// The method of a name that takes no arguments.
    pub(super) fn method(
        &self,
        class: Type<'a>,
        name: &str,
        object: Option<At<'a>>,
    ) -> Option<Callee<'a>> {
        let Type::Record(record, env) = class else { return None };
        let usage = Use { arguments: Some(Vec::new()), object, ..Use::default() };
        self.select(&self.members(record, env, name), &usage)?.only()
    }

    /// The constructors that turn a call's arguments into its parameters.
    pub(super) fn converting_calls(&self, call: At<'a>, callee: Callee<'a>) -> Vec<Resolution<'a>> {
        let function = callee.entity.decl;
        let mut calls = Vec::new();
        for (argument, parameter) in paired_arguments(function.node, call.node) {
            let Some(&decl) = parameter.declared().first() else { continue };
            let declared = self.declared_type(Entity { decl, ..callee.entity });
            let wanted @ Type::Record(record, env) = declared.without_reference() else { continue };
            if self.constructors(record).is_empty() {
                continue;
            }
            let is_converted = argument.is("initializer_list")
                || self.is_of_another_type(call.with(argument), wanted);
            let is_copied = || {
                declared == wanted
                    && self
                        .copy_operations(record, env, false)
                        .iter()
                        .any(|it| it.template().is_none())
                    && self.type_of(call.with(argument)) == wanted
            };
            if is_converted || is_copied() {
                calls.extend(self.construct(wanted, call, Some(argument)));
            }
        }
        calls
    }

    /// The constructors that a function calls with no class named: to convert what it assigns, and
    /// for the inner braces of an aggregate. This takes the type of every assignment.
    pub fn unnamed_constructions(&self, function: At<'a>) -> Vec<(At<'a>, Callee<'a>)> {
        let construction = |value: At<'a>| {
            let class = self.class_made_of(value)?;
            Some((value, self.construct(class, value, Some(value.node))?.only()?))
        };
        own_nodes(function.node).filter_map(|node| construction(function.with(node))).collect()
    }

    fn class_made_of(&self, value: At<'a>) -> Option<Type<'a>> {
        let user = value.with(value.node.parent()?);
        if value.node.is("initializer_list") && user.node.is("initializer_list") {
            return self.type_of_entry(user, value.node);
        }
        if !value.node.fills("right") || user.node.operator() != "=" {
            return None;
        }
        let class @ Type::Record(record, env) = self.type_of(user.field("left")?) else {
            return None;
        };
        let is_converted = self.members(record, env, "operator=").is_empty()
            && self.is_of_another_type(value, class)
            && self.conversion_at(value, Pruning::FrontEnd).is_none();
        is_converted.then_some(class)
    }

    /// For braces inside those of an array or an aggregate, if every entry before has braces too.
    fn type_of_entry(&self, list: At<'a>, entry: Node<'a>) -> Option<Type<'a>> {
        let owner = list.with(list.node.parent()?);
        let whole = match owner.node.kind() {
            "initializer_list" => self.bounded(|| self.type_of_entry(owner, list.node))?,
            "init_declarator" => {
                self.declared_type(Entity { decl: self.declared_by(owner.node)?, env: list.env })
            }
            _ => self.constructed_type(owner)?,
        };
        let mut braced = list.node.children().take_while(|it| it.is("initializer_list"));
        let index = braced.position(|it| it == entry)?;
        match whole {
            Type::Array(element, _) => Some(*element),
            Type::Record(record, env)
                if self.constructors(record).is_empty()
                    && record.child("base_class_clause").is_none() =>
            {
                Some(self.declared_type(*self.fields(record, env).get(index)?))
            }
            _ => None,
        }
    }

    /// Whether a method's class derives from a library's template that is given the class itself,
    /// as Thrust's iterator adaptors are, or on the host from a library's interface.
    pub(super) fn may_be_called_by_base(&self, method: Node<'a>) -> bool {
        let class = method.field("body").and_then(|body| self.enclosing_class(At::new(body)));
        let Some((record, _)) = class else { return false };
        let Some(own_name) = record.field("name").map(Node::base_name) else { return false };
        let mut written = record.child("base_class_clause").into_iter().flat_map(Node::children);
        let is_written_so = written.any(|base| {
            base.template_arguments().is_some_and(|list| list.text().contains(&*own_name))
                && self.lookup(At::new(base)).is_empty()
        });
        // An alias may hide the template.
        let is_own = |argument: &Arg| argument.as_type().name() == own_name;
        is_written_so
            || self.bases(record, Env::EMPTY).iter().any(|base| match base {
                Type::Foreign(_, []) => !self.is_device_code(method),
                Type::Foreign(_, arguments) => arguments.iter().any(is_own),
                _ => false,
            })
    }
}

fn is_on_heap(site: Node) -> bool {
    site.is("new_expression") && site.field("placement").is_none()
}
