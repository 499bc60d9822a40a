//! What kind of class a type is.

use super::{At, Entity, Env, Program, Type, functions};
use crate::syntax::budget::Cut;
use crate::syntax::{Decl, DeclKind, Node, WordList};

/// Library classes that own something, and so have a destructor that does something.
static OWNING: WordList = WordList::new(
    "string wstring basic_string vector deque list map set multimap multiset unordered_map \
     unordered_set unique_ptr shared_ptr weak_ptr function any ostringstream stringstream \
     runtime_error host_vector device_vector lock_guard unique_lock",
);

/// The attribute by which a member may share bytes with its neighbours.
pub fn no_unique_address(member: Node<'_>) -> Option<Node<'_>> {
    let lists = member.children().filter(|child| child.is("attribute_declaration"));
    lists.flat_map(Node::children).find(|attribute| attribute.text() == "no_unique_address")
}

/// The functions that a class declares, templates included.
pub fn methods(record: Node<'_>) -> impl Iterator<Item = Decl<'_>> {
    let members = record.field("body").into_iter().flat_map(Node::children);
    let members = members.map(|member| {
        member
            .only("template_declaration")
            .and_then(|node| node.children().last())
            .unwrap_or(member)
    });
    members.flat_map(Node::declared).filter(|decl| decl.kind == DeclKind::Function)
}

/// The unions and structs with no name whose members are the class's own.
pub(super) fn anonymous_members(record: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let members = record.field("body").into_iter().flat_map(Node::children);
    let types = members.filter_map(|member| member.field("type"));
    types.filter(|node| node.is_record() && node.is_anonymous_member())
}

pub fn is_defaulted(function: &Decl) -> bool {
    let clause = function.node.child("default_method_clause");
    // The grammar reads a friend's `= default` as an initialiser.
    clause.or(function.node.child("delete_method_clause")).is_some()
        || function.initializer().is_some_and(|it| it.text() == "default")
}

/// Whether a constructor copies or moves, and names its class without template arguments.
pub(super) fn takes_own_class(constructor: &Decl) -> bool {
    let first = functions::parameters(constructor.node).next().and_then(|it| it.field("type"));
    first.is_some_and(|it| it.text() == constructor.name.text())
}

impl<'a> Program<'a> {
    pub fn variables_of(&self, declaration: At<'a>) -> Vec<Entity<'a>> {
        let variables =
            declaration.node.declared().into_iter().filter(|decl| decl.kind == DeclKind::Variable);
        variables.map(|decl| Entity { decl, env: declaration.env }).collect()
    }

    /// Like `methods`, for questions that are asked of every instance.
    pub(super) fn methods_of(&self, record: Node<'a>) -> &'a [Decl<'a>] {
        self.recall(&self.types.methods, record, || self.keep(methods(record)))
    }

    /// A class's own data members, without the static ones.
    pub fn fields(&self, record: Node<'a>, env: Env<'a>) -> Vec<Entity<'a>> {
        let members = record.field("body").into_iter().flat_map(Node::children);
        let members = members
            .filter(|member| member.is("field_declaration") && !member.has_keyword("static"));
        members.flat_map(|node| self.variables_of(At { node, env })).collect()
    }

    /// Whether a class has data of its own, besides that of its bases.
    pub(super) fn has_data(&self, record: Node<'a>, env: Env<'a>) -> bool {
        !self.fields(record, env).is_empty() || anonymous_members(record).next().is_some()
    }

    /// The types that an object of this type holds in its own bytes: itself, its elements, bases
    /// and members.
    pub fn parts(&self, whole: Type<'a>) -> Vec<Type<'a>> {
        self.parts_outside(whole, |_| false)
    }

    /// Like `parts`, but leaves out what is inside a class whose definition `stop` accepts.
    pub fn parts_outside(&self, whole: Type<'a>, stop: impl Fn(Node<'a>) -> bool) -> Vec<Type<'a>> {
        const MAX_PARTS: usize = 500;
        let mut parts = vec![whole.element()];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            if next == MAX_PARTS {
                Cut::Members.note();
                break;
            }
            next += 1;
            let inner = match part {
                Type::Record(record, env) if !stop(record) => self
                    .fields(record, env)
                    .into_iter()
                    .map(|entity| self.declared_type(entity))
                    .chain(self.bases(record, env))
                    .collect(),
                Type::Foreign("array", [element, ..]) => vec![element.as_type()],
                _ => Vec::new(),
            };
            for inner in inner.into_iter().map(Type::element) {
                if !parts.contains(&inner) {
                    parts.push(inner);
                }
            }
        }
        parts
    }

    pub(super) fn is_polymorphic(&self, record: Node<'a>, env: Env<'a>) -> bool {
        let inherits = |base| match base {
            Type::Record(base, env) => self.bounded(|| self.is_polymorphic(base, env)),
            _ => false,
        };
        methods(record).any(|method| method.node.has_keyword("virtual"))
            || self.bases(record, env).into_iter().any(inherits)
    }

    /// POD as C++03 has it, which is what decides whether tail padding may be reused.
    pub fn is_plain_data(&self, record: Node<'a>, env: Env<'a>) -> bool {
        self.parts(Type::Record(record, env)).into_iter().all(|part| {
            let Type::Record(record, env) = part else {
                return !matches!(part, Type::Foreign("pair", _) | Type::Reference(_));
            };
            let is_special = |method: Decl| {
                let is_constructor = functions::is_constructor(&method);
                let counts = !is_defaulted(&method) || (is_constructor && self.mode().is_cpp20);
                let name = method.name.base_name();
                method.node.has_keyword("virtual")
                    || (counts && (is_constructor || name.starts_with('~') || name == "operator="))
            };
            let is_plain = |field: &Entity| {
                field.decl.initializer().is_none() && is_public(field.decl.node, record)
            };
            record.child("base_class_clause").is_none()
                && !methods(record).any(is_special)
                && self.fields(record, env).iter().all(is_plain)
        })
    }

    /// Whether destroying an object of this type certainly runs code.
    pub fn has_destructor(&self, of: Type<'a>) -> bool {
        self.parts(of).into_iter().any(|part| match part {
            Type::Record(record, _) => methods(record).any(|decl| {
                decl.name.is("destructor_name")
                    && (!is_defaulted(&decl) || decl.node.has_keyword("virtual"))
            }),
            Type::Foreign(name, _) => OWNING.contains(name),
            _ => false,
        })
    }

    /// The variables that a lambda copies or refers to: its own `[a = b]`, and locals of the
    /// functions around it.
    pub fn captures(&self, lambda: At<'a>) -> Vec<Entity<'a>> {
        self.captures_and_constants(lambda, |_| false)
    }

    /// Also the local constants with a mention that `counts`.
    pub fn captures_and_constants(
        &self,
        lambda: At<'a>,
        counts: impl Fn(Node<'a>) -> bool,
    ) -> Vec<Entity<'a>> {
        let list = lambda.node.field("captures");
        let is_initializer =
            |node: Node| node.fills("right") && node.parent().and_then(Node::parent) == list;
        let mut captured: Vec<Entity> = Vec::new();
        for mention in lambda.node.descendants_outside(is_initializer) {
            if !mention.is_any(["identifier", "type_identifier"]) || is_initializer(mention) {
                continue;
            }
            let Some(variable) = self.variable(lambda.with(mention)) else { continue };
            let decl = variable.decl;
            let is_listed = list.is_some_and(|list| list.contains(mention));
            let is_outer = !lambda.node.contains(decl.name)
                && !decl.is_global()
                && !decl.node.has_keyword("static")
                && !mention.ancestors().any(super::liveness::is_unevaluated)
                && !self.is_for_other_target(lambda.with(mention));
            if (is_listed || (is_outer && (!self.is_folded(variable) || counts(mention))))
                && !captured.contains(&variable)
            {
                captured.push(variable);
            }
        }
        captured
    }

    /// Whether a node is in an arm of `NV_IF_TARGET` or its like that this pass drops. We write
    /// those as `if constexpr`, but unlike the arms of a real one they capture nothing.
    fn is_for_other_target(&self, at: At<'a>) -> bool {
        let drops_it = |branch: Node<'a>| {
            let keyword = branch.only("if_statement")?.child("constexpr")?;
            let is_ours = keyword.written().is_none()
                && keyword.item.written_in_macro(&keyword.range()).is_none();
            let condition = branch.field("condition").filter(|_| is_ours)?;
            let holds = self.value(at.with(condition)).known()? != 0;
            Some(super::jumps::skips(branch, at.node, holds))
        };
        at.node.ancestors().any(|branch| drops_it(branch) == Some(true))
    }

    /// A constant that is no object of a class needs no capture.
    pub fn is_folded(&self, variable: Entity<'a>) -> bool {
        self.is_constant(variable)
            && match self.declared_type(variable).without_reference() {
                Type::Array(..) => false,
                class if matches!(class, Type::Record(..)) || self.is_integral_constant(class) => {
                    variable.decl.node.has_keyword("constexpr")
                }
                _ => true,
            }
    }

    /// The captures that are stored in the closure itself.
    pub(super) fn copied_captures(&self, lambda: At<'a>) -> Vec<Entity<'a>> {
        let list = lambda.node.field("captures").map(Node::compact_text).unwrap_or_default();
        let entries: Vec<&str> = list
            .trim_matches(['[', ']'])
            .split(',')
            .map(|entry| entry.split('=').next().unwrap_or(entry))
            .collect();
        let mut captured = self.captures(lambda);
        captured.retain(|variable| {
            let name = variable.decl.name.text();
            let is_referred_to = entries.iter().any(|entry| entry.strip_prefix('&') == Some(name));
            // A member is reached through `this`.
            let is_copied = if variable.decl.is_member() {
                entries.contains(&"*this")
            } else {
                !entries.contains(&"&")
            };
            entries.contains(&name) || (is_copied && !is_referred_to)
        });
        captured
    }
}

pub(super) fn is_public(member: Node, record: Node) -> bool {
    let earlier = member
        .parent()
        .into_iter()
        .flat_map(Node::children)
        .take_while(|&sibling| sibling != member);
    let access = earlier.filter(|node| node.is("access_specifier")).last();
    access.map_or(!record.is("class_specifier"), |access| access.text() == "public")
}
