//! The initialisers that run where none is written: those of members, default arguments, and the
//! static data that code names.

use super::calls::{Callee, Resolution};
use super::construction::constructor_arguments;
use super::deduction::is_full_specialization;
use super::leads::Lead;
use super::liveness::Pruning;
use super::{At, Entity, Instance, Program, Type, Value, functions, names};
use crate::syntax::{Decl, DeclKind, Node, Word};

/// The classes that making one object has gone through, and where they lead.
struct Making<'l, 'a> {
    seen: Vec<Type<'a>>,
    leads: &'l mut Vec<Lead<'a>>,
}

impl<'a> Making<'_, 'a> {
    fn add(&mut self, instance: Instance<'a>, is_certain: bool) {
        if !self.leads.iter().any(|lead| matches!(*lead, Lead::Calls(known) if known == instance)) {
            self.leads.push(if is_certain { Lead::Calls } else { Lead::MayCall }(instance));
        }
    }
}

impl<'a> Program<'a> {
    /// What making an object runs for the members and bases that it gives no value.
    pub(super) fn add_member_initializers(&self, site: At<'a>, leads: &mut Vec<Lead<'a>>) {
        let Some(class @ Type::Record(record, env)) = self.made_type(site) else { return };
        let making = &mut Making { seen: vec![class], leads };
        let entries: Vec<Node> = match argument_list(site.node) {
            Some(list) if list.kind().ends_with("_list") => list.children().collect(),
            value => value.into_iter().collect(),
        };
        match self.resolution(site) {
            Resolution::One(Callee { definition: Some(constructor), .. }) => {
                return self.make_rest(class, &initialized_by(constructor), true, making);
            }
            _ if entries.is_empty() => return self.make_rest(class, &[], true, making),
            Resolution::Several(_) => return self.make_rest(class, &[], false, making),
            _ => {}
        }
        let first = self.type_of(site.with(entries[0]));
        let is_copy = entries.len() == 1 && self.with_bases(first).contains(&class);
        if is_copy || !self.constructors(record).is_empty() {
            return;
        }
        // An aggregate. Bases, and inner braces that are left out, shift the entries.
        let mut is_certain =
            record.child("base_class_clause").is_none() && (entries.len() > 1 || first.is_known());
        let mut given = Vec::new();
        for (entry, field) in entries.iter().zip(self.fields(record, env)) {
            let designator = entry.field("designator").and_then(Node::first_child);
            given.push(designator.unwrap_or(field.decl.name));
            is_certain &= entry.is_any(["initializer_list", "initializer_pair"])
                || !matches!(self.declared_type(field), Type::Array(..) | Type::Record(..));
        }
        self.make_rest(class, if is_certain { &given } else { &[] }, is_certain, making);
    }

    /// What a constructor or a destructor runs besides its body. Where code makes an object, that
    /// place leads there; this is for one that is compiled for other files.
    pub(super) fn unwritten_leads(
        &self,
        Instance { function, env }: Instance<'a>,
    ) -> Vec<Lead<'a>> {
        let mut leads = Vec::new();
        let Some(decl) =
            functions::declaration(function).filter(|it| it.name.is("qualified_identifier"))
        else {
            return leads;
        };
        let is_destructor = decl.name.unqualified().is("destructor_name");
        let list = functions::parameter_list(function)
            .filter(|_| is_destructor || functions::is_constructor(&decl));
        let Some((record, env)) = list.and_then(|node| self.enclosing_class(At { node, env }))
        else {
            return leads;
        };
        let class = Type::Record(record, env);
        let callees = if is_destructor {
            self.special_members(class, false, true)
        } else {
            let making = &mut Making { seen: vec![class], leads: &mut leads };
            self.make_rest(class, &initialized_by(function), true, making);
            self.virtual_methods(class).iter().flat_map(|&it| self.definitions_of(it)).collect()
        };
        leads.extend(callees.iter().filter_map(Callee::instance).map(Lead::Calls));
        leads
    }

    /// Whether some constructor of its class, if only the compiler's own, leaves a member its default
    /// value.
    pub(super) fn may_keep_default(&self, member: Node<'a>) -> bool {
        let class = member.parent().and_then(Node::parent);
        let constructors = class.map_or(&[][..], |class| self.constructors(class));
        let leaves = |constructor: &Decl<'a>, field: &Decl<'a>| {
            initialized_by(constructor.node).iter().all(|name| name.text() != field.name.text())
        };
        constructors.is_empty()
            || member.declared().iter().any(|field| constructors.iter().any(|it| leaves(it, field)))
    }

    /// `given` names the members and bases that get a value from elsewhere.
    fn make_rest(
        &self,
        class: Type<'a>,
        given: &[Node<'a>],
        is_certain: bool,
        making: &mut Making<'_, 'a>,
    ) {
        let Type::Record(record, env) = class else { return };
        let is_given = |name: &str| given.iter().any(|node| node.base_name() == name);
        // A constructor that delegates leaves everything to the other one.
        if !given.is_empty() && is_given(&class.name()) {
            return;
        }
        let is_union = record.is("union_specifier");
        let mut unexplained = given.len();
        for field in self.fields(record, env) {
            if is_given(field.decl.name.text()) {
                unexplained = unexplained.saturating_sub(1);
                continue;
            }
            let initializer = field.decl.initializer();
            if initializer.is_some() && !self.sites(field.decl.node).is_empty() {
                making.add(Instance { function: field.decl.node, env }, is_certain);
            }
            if !is_union && field.decl.node.child("primitive_type").is_none() {
                let is_default = initializer.is_none_or(|list| list.text() == "{}");
                self.make_default(self.declared_type(field), is_certain && is_default, making);
            }
        }
        for base in self.bases(record, env) {
            // A base may be given under an alias, or get the arguments of an inherited constructor.
            let is_default = unexplained == 0 && !names::inherits_constructors(record);
            if given.is_empty() || !is_given(&base.name()) {
                self.make_default(base, is_certain && is_default, making);
            }
        }
    }

    fn make_default(&self, ty: Type<'a>, is_certain: bool, making: &mut Making<'_, 'a>) {
        /// A template may seem to hold itself without end.
        const MAX_CLASSES: usize = 100;
        let class @ Type::Record(record, env) = ty.element() else { return };
        if making.seen.contains(&class) || making.seen.len() == MAX_CLASSES {
            return;
        }
        making.seen.push(class);
        let mut constructors = self.constructors(record).iter();
        let own = constructors.find(|decl| {
            functions::parameters(decl.node).all(|node| node.is("optional_parameter_declaration"))
        });
        let callees = own.map(|&decl| self.definitions_of(Entity { decl, env }));
        let mut given = Vec::new();
        for instance in callees.iter().flatten().filter_map(Callee::instance) {
            making.add(instance, is_certain);
            given = initialized_by(instance.function);
        }
        self.make_rest(class, &given, is_certain, making);
    }

    /// The default arguments that a call or a construction uses.
    pub(super) fn add_default_arguments(
        &self,
        site: At<'a>,
        callee: Callee<'a>,
        leads: &mut Vec<Lead<'a>>,
    ) {
        let node = site.node;
        let count = match argument_list(node) {
            Some(list) if list.kind().ends_with("_list") => {
                self.expanded_list(site.with(list)).map(|entries| entries.len())
            }
            Some(_) => Some(1),
            None if node.fills("declarator") || node.is("new_expression") => Some(0),
            None => return,
        };
        let (function, env) = (callee.entity.decl.node, callee.entity.env);
        let skipped = count.unwrap_or(0);
        let Some(first) = functions::parameters(function).nth(skipped) else { return };
        // The defaults may stand on a prototype.
        let has_own = first.is("optional_parameter_declaration");
        let others = if has_own { Vec::new() } else { self.prototypes_of(function) };
        for declaration in others.into_iter().chain([function]) {
            for function in functions::parameters(declaration).skip(skipped) {
                if function.is("optional_parameter_declaration") && !self.sites(function).is_empty()
                {
                    let lead = if count.is_some() { Lead::Calls } else { Lead::MayCall };
                    leads.push(lead(Instance { function, env }));
                }
            }
        }
    }

    /// Whether a name that the function does not declare may be a table of functions, a variable
    /// template, or a static member of a class template.
    pub(super) fn may_name_static_data(&self, name: Node<'a>) -> bool {
        let is_subscripted =
            name.fills("argument") && name.parent().is_some_and(|it| it.is("subscript_expression"));
        let is_global = || {
            let base = name.base_name();
            let is_table = || self.globals_named(&base).iter().any(is_static_data);
            self.recall(&self.names.tables, Word::of(&base), is_table)
        };
        if name.template_arguments().is_some() && !super::leads::is_computed_at_compile_time(name) {
            return is_global() || (is_subscripted && name.is("qualified_identifier"));
        }
        if !name.is("qualified_identifier") {
            return is_subscripted && is_global();
        }
        let class = name.qualifiers().last().copied().filter(|class| class.is("template_type"));
        is_subscripted
            || class.is_some_and(|class| {
                !super::leads::is_computed_at_compile_time(name)
                    && self.lookup(At::new(class)).iter().any(|class| {
                        let mut members = class.decl.node.declarations_of(&name.base_name());
                        members.any(|member| is_static_data(&member))
                    })
            })
    }

    /// What using a variable makes the compiler instantiate or keep.
    pub(super) fn add_static_data(
        &self,
        name: At<'a>,
        pruning: Pruning,
        leads: &mut Vec<Lead<'a>>,
    ) {
        let Some(variable) = self.variable(name).filter(|found| is_static_data(&found.decl)) else {
            return;
        };
        let node = variable.decl.node;
        // The initialiser of any other variable is a root.
        let is_on_demand = variable.decl.is_member() || functions::is_templated(node);
        let is_constant = node.has_keyword("constexpr");
        let is_kept = !is_constant && super::is_device_variable(node);
        if is_on_demand && (pruning == Pruning::FrontEnd || is_kept) {
            leads.extend(self.static_initializer(variable).map(Lead::Calls));
        }
        if !is_constant {
            return;
        }
        let parts = self.parts(self.declared_type(variable));
        if !parts.contains(&Type::Pointer(&Type::Function)) {
            return;
        }
        // The optimiser keeps only the entry that constant indices pick.
        let picked = match pruning {
            Pruning::Optimised => self.value(name.with(self.whole_place(name))),
            _ => Value::Runtime,
        };
        let mut pending = match picked {
            Value::Runtime | Value::Unknown => vec![self.entity_value(variable)],
            entry => vec![entry],
        };
        while let Some(value) = pending.pop() {
            match value {
                Value::Compound(parts) => pending.extend(parts),
                Value::Function(function) if functions::has_body(function.function) => {
                    let lead = if picked == Value::Unknown { Lead::MayCall } else { Lead::Calls };
                    leads.push(lead(function));
                }
                Value::Function(_) | Value::Known(_) => {}
                Value::Runtime | Value::Unknown => leads.push(Lead::Blind),
            }
        }
    }

    /// The declaration that gives a static member its value, in the class or after it.
    pub(super) fn static_initializer(&self, member: Entity<'a>) -> Option<Instance<'a>> {
        if member.decl.initializer().is_some() {
            return Some(Instance { function: member.decl.node, env: member.env });
        }
        let (name, path) = (member.decl.name.text(), names::path_of(&member.decl));
        // The initialiser of an explicit specialisation is a root, and takes the place of the others.
        let class = Type::Record(member.decl.scope.parent()?, member.env);
        let is_special =
            |decl: &Decl<'a>| is_full_specialization(decl) && self.is_qualified_with(decl, class);
        if self.globals_named(name).iter().any(is_special) {
            return None;
        }
        let definitions = self.globals_named(name).iter().filter(|decl| {
            decl.kind == DeclKind::Variable
                && functions::is_templated(decl.node)
                && names::path_of(decl).last() == path.last()
        });
        definitions.into_iter().find_map(|decl| {
            let env = self.extend(member.env, &self.class_parameters(decl, member)?);
            Some(Instance { function: decl.node, env })
        })
    }
}

/// Whether a variable is a static member, a template or a constant whose initialiser may lead to a
/// function.
pub(super) fn is_static_data(decl: &Decl) -> bool {
    let node = decl.node;
    if decl.kind != DeclKind::Variable {
        return false;
    }
    let mut chain = decl.declarator().into_iter().flat_map(Node::declarator_chain);
    let is_number =
        node.field("type").is_none_or(|it| it.is_any(["primitive_type", "sized_type_specifier"]))
            && !chain.any(|it| it.is_any(["function_declarator", "pointer_declarator"]));
    if node.has_keyword("constexpr") {
        return !is_number;
    }
    if !decl.is_member() {
        return decl.template().is_some();
    }
    // A `static const` number that its class initialises is a constant too.
    let is_constant = is_number && node.has_keyword("const") && !node.has_keyword("inline");
    node.has_keyword("static") && !(is_constant && decl.initializer().is_some())
}

/// The arguments of a call or a construction, or the one value after `=`.
fn argument_list(site: Node<'_>) -> Option<Node<'_>> {
    site.only("call_expression")
        .map_or_else(|| constructor_arguments(site), |call| call.field("arguments"))
}

/// The names in a constructor's list of initialisers.
fn initialized_by(constructor: Node<'_>) -> Vec<Node<'_>> {
    let list = constructor.child("field_initializer_list");
    list.into_iter().flat_map(Node::children).filter_map(Node::first_child).collect()
}
