//! The type that a declaration gives its name: as written, or deduced from a value.

use super::{At, Entity, Env, Instance, Program, Pruning, Type, Value, functions};
use crate::syntax::budget::Cut;
use crate::syntax::{DeclKind, Node, Qualifier, UNNAMED_FIELD};

/// The longest chain of `*` and `[]` that is followed.
const MAX_DECLARATORS: usize = 32;

impl<'a> Program<'a> {
    /// The type of a variable, a parameter or an alias; for a function, what it returns.
    pub fn declared_type(&self, entity: Entity<'a>) -> Type<'a> {
        self.recall(&self.types.types, entity, || {
            self.bounded(|| self.work_out_declared_type(entity)).unwrap_or_default()
        })
    }

    fn work_out_declared_type(&self, entity: Entity<'a>) -> Option<Type<'a>> {
        let decl = entity.decl;
        if decl.kind == DeclKind::Enumerator {
            return Some(Type::Enum(decl.node.parent()?.parent()?));
        }
        let written = if decl.kind == DeclKind::Function {
            functions::written_return_type(decl.node)
        } else {
            decl.node.field("type")
        };
        let is_deduced =
            |node: &Node| node.is("placeholder_type_specifier") && decl.kind != DeclKind::Parameter;
        let Some(specifier) = written.filter(|node| !is_deduced(node)) else {
            return match decl.kind {
                DeclKind::Function => self.returned_type(entity),
                DeclKind::Variable => self.deduced_type(entity),
                _ => None,
            };
        };
        if decl.kind == DeclKind::Function && specifier.parent() != Some(decl.node) {
            // The `*` of `operator T*()` stands in the declarator.
            let cast =
                specifier.parent().and_then(|it| it.only("operator_cast")?.field("declarator"));
            let chain = cast.into_iter().flat_map(Node::declarator_chain);
            let outer = chain.filter(|it| !it.is("abstract_function_declarator"));
            return Some(self.wrap(self.type_named(entity.at(specifier)), outer, entity.env));
        }
        if decl.kind == DeclKind::Alias && decl.node.has(Qualifier::Opaque) {
            return None;
        }
        let base = self.type_named(entity.at(specifier));
        let declarators = decl.declarator().into_iter().flat_map(Node::declarator_chain);
        // The parentheses next to the name are a function's own, or the arguments of `T x(a);`.
        let is_own = |node: &Node| {
            decl.kind != DeclKind::Parameter
                && decl.kind != DeclKind::Alias
                && node.is("function_declarator")
                && node.inner_declarator() == Some(decl.name)
        };
        let declared =
            self.wrap(base, declarators.filter(|declarator| !is_own(declarator)), entity.env);
        Some(match (declared, decl.initializer(), decl.kind) {
            (Type::Array(..) | Type::Function, _, DeclKind::Parameter) => declared.decayed(),
            (Type::Array(element, None), Some(list), _) if lacks_bound(decl.name) => {
                Type::Array(element, initializer_length(list, *element))
            }
            _ => declared,
        })
    }

    /// The type of an `auto` variable.
    fn deduced_type(&self, variable: Entity<'a>) -> Option<Type<'a>> {
        let (decl, holder) = (variable.decl, variable.decl.name.parent()?);
        let deduced = if decl.node.is("for_range_loop") {
            let range = variable.at(decl.node.field("right")?);
            match self.type_of(range) {
                _ if range.node.is("initializer_list") => {
                    self.type_of(range.with(range.node.first_child()?)).decayed()
                }
                Type::Array(element, _) => *element,
                container @ Type::Foreign(..) => self.container_element(container)?,
                _ => self.range_calls(variable.at(decl.node))?.1,
            }
        } else {
            let initializer = decl.initializer().or(holder.field("parameters"))?;
            let is_wrapped = initializer.kind().ends_with("_list");
            self.type_of(variable.at(if is_wrapped {
                initializer.first_child()?
            } else {
                initializer
            }))
        };
        if holder.is("structured_binding_declarator") {
            return self.bound_part(deduced, holder.children().position(|it| it == decl.name)?);
        }
        let is_reference = holder.is("reference_declarator") || holder.child("&").is_some();
        Some(if is_reference { self.reference_to(deduced) } else { deduced.decayed() })
    }

    /// The type of one name of a structured binding.
    fn bound_part(&self, whole: Type<'a>, index: usize) -> Option<Type<'a>> {
        match whole {
            Type::Foreign("tuple" | "pair", parts) => Some(parts.get(index)?.as_type()),
            // A class with a `get` may be taken apart by that.
            Type::Record(record, env)
                if !self.ask_view(|view| view.unit.mentions("tuple_size")) =>
            {
                let mut named = self
                    .fields(record, env)
                    .into_iter()
                    .filter(|it| it.decl.name.text() != UNNAMED_FIELD);
                Some(self.declared_type(named.nth(index)?))
            }
            Type::Scalar(_) => Some(whole.lanes()?.0),
            _ => Some(whole.as_array()?.0),
        }
    }

    /// What a function with a deduced type returns.
    fn returned_type(&self, function: Entity<'a>) -> Option<Type<'a>> {
        let node = function.decl.node;
        let owner = Instance { function: functions::owner(node)?, env: function.env };
        let dead = self.dead_code(owner, Pruning::FrontEnd);
        let mut returns = node
            .field("body")?
            .descendants_outside(functions::is_callable)
            .filter(|node| node.is("return_statement") && !dead.is_dead(*node));
        let Some(first) = returns.next() else { return Some(Type::Void) };
        // Branches of an `if constexpr` may return different types.
        if dead.deciding_condition(first).is_some_and(|condition| node.contains(condition)) {
            return None;
        }
        Some(first.first_child().map_or(Type::Void, |value| self.type_of(function.at(value))))
    }

    pub(super) fn apply_declarator(
        &self,
        base: Type<'a>,
        declarator: Option<Node<'a>>,
        env: Env<'a>,
    ) -> Type<'a> {
        self.wrap(base, declarator.into_iter().flat_map(Node::declarator_chain), env)
    }

    fn wrap(
        &self,
        base: Type<'a>,
        declarators: impl Iterator<Item = Node<'a>>,
        env: Env<'a>,
    ) -> Type<'a> {
        declarators.enumerate().fold(base, |inner, (index, node)| match node.kind() {
            _ if inner == Type::Invalid => inner,
            _ if index >= MAX_DECLARATORS => {
                Cut::Declarators.note();
                Type::Unknown
            }
            "pointer_declarator" | "abstract_pointer_declarator" => self.pointer_to(inner),
            "reference_declarator" | "abstract_reference_declarator" => self.reference_to(inner),
            "function_declarator" | "abstract_function_declarator" => Type::Function,
            "array_declarator" | "abstract_array_declarator" => {
                let size = node
                    .field("size")
                    .map(|node| self.value(At { node, env }))
                    .and_then(Value::known);
                Type::Array(self.arena.alloc(inner), size.and_then(|size| u64::try_from(size).ok()))
            }
            _ => inner,
        })
    }
}

fn lacks_bound(name: Node) -> bool {
    name.parent().is_some_and(|array| array.is("array_declarator") && array.field("size").is_none())
}

fn initializer_length(list: Node, element: Type) -> Option<u64> {
    let is_flat = matches!(element, Type::Pointer(_) | Type::Enum(_))
        || matches!(element, Type::Scalar(scalar) if scalar.lanes == 1);
    let is_one_element =
        |entry: Node| !entry.is("initializer_pair") && (is_flat || entry.is("initializer_list"));
    let list = list.only("initializer_list").filter(|list| !list.item.has_doubt(&list.range()))?;
    list.children().all(is_one_element).then(|| list.children().count() as u64)
}
