//! The type that a declaration or a type name stands for. `const` and `volatile` are left out, but
//! for template arguments.

use std::hash::{Hash, Hasher};

use smallvec::{SmallVec, smallvec};

use super::constness::Cv;
use super::containers::HOST_ITERATOR;
use super::deduction::is_specialization;
use super::library_types::Scalar;
use super::{Arg, At, Entity, Env, Instance, Program, Pruning, Value, builtins, functions};
use crate::syntax::budget::Cut;
use crate::syntax::{DeclKind, Node, Qualifier, UNNAMED, UNNAMED_FIELD};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    #[default]
    Unknown,
    /// Substituting the template arguments fails.
    Invalid,
    /// The template parameter with this index, which is being deduced.
    Hole(u16),
    /// A class template of the project, by name, with holes in its arguments.
    Pattern(TemplateName<'a>, &'a [Arg<'a>]),
    Void,
    /// A built-in type, or one of the toolkit's small ones such as `float4`.
    Scalar(Scalar),
    Pointer(&'a Type<'a>),
    Reference(&'a Type<'a>),
    Array(&'a Type<'a>, Option<u64>),
    Function,
    Record(Node<'a>, Env<'a>),
    Enum(Node<'a>),
    Lambda(Node<'a>, Env<'a>),
    /// A name that the project does not declare, without its namespace, and its template arguments.
    /// Only `complex` keeps the namespace, as code tells the libraries' classes of that name apart.
    Foreign(&'a str, &'a [Arg<'a>]),
    /// Only as a whole template argument. `Arg::as_type` takes it off.
    Qualified(&'a Type<'a>, Cv),
}

/// The name of a template, where it is declared. Two are equal if they are spelled alike, as the
/// template parameters of a prototype and its definition are.
#[derive(Clone, Copy, Debug)]
pub struct TemplateName<'a>(pub Node<'a>);

impl<'a> TemplateName<'a> {
    pub fn text(self) -> &'a str {
        self.0.text()
    }

    /// Whether a class is an instance of it. A specialisation may stand outside its namespace.
    pub(super) fn is_of(self, record: Node) -> bool {
        record.field("name").is_some_and(|name| {
            name.base_name() == self.text()
                && (record.item.namespace == self.0.item.namespace
                    || name.is("qualified_identifier"))
        })
    }
}

impl PartialEq for TemplateName<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Eq for TemplateName<'_> {}

impl Hash for TemplateName<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().hash(state);
    }
}

impl<'a> Type<'a> {
    pub fn is_known(self) -> bool {
        match self {
            Self::Unknown
            | Self::Invalid
            | Self::Hole(_)
            | Self::Pattern(..)
            | Self::Array(_, None) => false,
            Self::Pointer(inner)
            | Self::Reference(inner)
            | Self::Array(inner, _)
            | Self::Qualified(inner, _) => inner.is_known(),
            Self::Record(_, env) => env.is_known(),
            Self::Foreign(_, arguments) => Arg::Pack(arguments).is_known(),
            _ => true,
        }
    }

    pub(super) fn holes(self) -> SmallVec<[u16; 2]> {
        match self.core() {
            Self::Hole(index) => smallvec![index],
            Self::Pattern(_, arguments) | Self::Foreign(_, arguments) => {
                arguments.iter().flat_map(|argument| argument.as_type().holes()).collect()
            }
            _ => SmallVec::new(),
        }
    }

    pub(super) fn has_hole(self) -> bool {
        matches!(self.core(), Self::Pattern(..)) || !self.holes().is_empty()
    }

    /// The element and the length of an array or a `std::array`.
    pub fn as_array(self) -> Option<(Self, u64)> {
        match self {
            Self::Array(element, length) => Some((*element, length?)),
            Self::Foreign("array", &[element, Arg::Value(length)]) => {
                Some((element.as_type(), length.try_into().ok()?))
            }
            _ => None,
        }
    }

    /// For `dim3` and vectors such as `int2`: the type of a member, and how many there are.
    pub(super) fn lanes(self) -> Option<(Self, usize)> {
        let Self::Scalar(vector) = self else { return None };
        let count = if vector.name == "dim3" { 3 } else { vector.lanes };
        if vector.rank.is_some() || count == 0 {
            return None;
        }
        Some((super::library_types::named(vector.lane()?)?, count.into()))
    }

    pub(super) fn has_only_built_in_operators(self) -> bool {
        match self {
            Self::Scalar(scalar) => scalar.rank.is_some(),
            other => {
                matches!(other, Self::Pointer(_) | Self::Array(..) | Self::Function | Self::Void)
            }
        }
    }

    pub fn without_reference(self) -> Self {
        if let Self::Reference(inner) = self { *inner } else { self }
    }

    /// What it is as a by-value argument.
    pub fn decayed(self) -> Self {
        match self.without_reference() {
            Self::Array(element, _) => Self::Pointer(element),
            Self::Function => Self::Pointer(&Self::Function),
            other => other,
        }
    }

    pub fn pointee(self) -> Self {
        match self.decayed() {
            Self::Pointer(inner) => *inner,
            Self::Foreign(
                "unique_ptr" | "shared_ptr" | "optional" | HOST_ITERATOR,
                [inner, ..],
            ) => inner.as_type(),
            _ => Self::Unknown,
        }
    }

    /// The element of an array of any rank, or the type itself.
    pub fn element(self) -> Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }

    /// What is left below all pointers, references and arrays.
    pub fn core(self) -> Self {
        match self {
            Self::Pointer(inner)
            | Self::Reference(inner)
            | Self::Array(inner, _)
            | Self::Qualified(inner, _) => inner.core(),
            other => other,
        }
    }

    /// A name for rules to match: `float`, `float2*`, `vector`. Nothing for what has none.
    pub fn name(self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Scalar(scalar) => scalar.name.into(),
            Self::Pointer(inner) => inner.name() + "*",
            Self::Reference(inner) | Self::Qualified(inner, _) => inner.name(),
            Self::Array(element, _) => element.name() + "[]",
            Self::Record(node, _) | Self::Enum(node) => {
                node.field("name").map(Node::base_name).unwrap_or_default().into()
            }
            Self::Foreign(name, _) => unqualified(name).into(),
            Self::Pattern(name, _) => name.text().into(),
            Self::Unknown | Self::Invalid | Self::Hole(_) | Self::Function | Self::Lambda(..) => {
                String::new()
            }
        }
    }
}

/// What a `cudaStream_t` points to. Projects name it, so that their headers need none of the toolkit's.
const STREAM_CLASS: &str = "CUstream_st";

/// The longest chain of `*` and `[]` that is followed.
const MAX_DECLARATORS: usize = 32;

impl<'a> Program<'a> {
    /// The type that a specifier, a type descriptor or a name stands for.
    pub fn type_named(&self, at: At<'a>) -> Type<'a> {
        let node = at.node;
        self.bounded(|| match node.kind() {
            "type_descriptor"
            | "parameter_declaration"
            | "optional_parameter_declaration"
            | "variadic_parameter_declaration" => {
                let base = at.field("type").map_or(Type::Unknown, |at| self.type_named(at));
                self.apply_declarator(base, node.field("declarator"), at.env)
            }
            "primitive_type" => self.library_type(node.text()).unwrap_or_default(),
            "sized_type_specifier" => self.library_type(&node.compact_text()).unwrap_or_default(),
            "decltype" => self.type_of_decltype(at),
            // An `auto` parameter is bound under its whole text.
            "placeholder_type_specifier" => node
                .parent()
                .and_then(|parameter| at.env.get(parameter.text()))
                .unwrap_or_default()
                .as_type(),
            "dependent_type" | "dependent_name" => {
                self.recall(&self.types.named_types, at, || self.resolve_type_name(at))
            }
            "parenthesized_expression" => {
                node.first_child().map_or(Type::Unknown, |node| self.type_named(at.with(node)))
            }
            "enum_specifier" if node.field("body").is_some() => Type::Enum(node),
            _ if node.is_record() && node.field("body").is_some() => {
                Type::Record(node, self.class_env(node, at.env))
            }
            _ if node.is_record() || node.is("enum_specifier") => {
                at.field("name").map_or(Type::Unknown, |at| self.type_named(at))
            }
            _ if super::names::is_name(node) => {
                self.recall(&self.types.named_types, at, || self.resolve_type_name(at))
            }
            _ => Type::Unknown,
        })
    }

    fn resolve_type_name(&self, at: At<'a>) -> Type<'a> {
        // The mask writes `decltype(x){}` as `decltype(x)::__unnamed{}`.
        if let [owner] = at.node.qualifiers()[..]
            && at.node.base_name() == UNNAMED
        {
            return self.type_named(at.with(owner));
        }
        let found = self.lookup(at);
        let is_type = |entity: &Entity| {
            matches!(
                entity.decl.kind,
                DeclKind::Record
                    | DeclKind::Forward
                    | DeclKind::Enum
                    | DeclKind::Alias
                    | DeclKind::TemplateParameter
            )
        };
        let types: SmallVec<[Entity; 2]> = found.iter().copied().filter(is_type).collect();
        // `typedef struct S S;` leads back to the struct.
        let Some(&entity) = types
            .iter()
            .min_by_key(|entity| !matches!(entity.decl.kind, DeclKind::Record | DeclKind::Enum))
        else {
            // A namespace may share its name with a function.
            return if found.is_empty() || at.node.fills("scope") {
                self.undeclared_type(at)
            } else {
                Type::Unknown
            };
        };
        // Of rival definitions in branches that may be off, none can be trusted.
        let is_definition =
            |it: &&Entity| it.decl.kind == entity.decl.kind && !is_specialization(&it.decl);
        let has_rival = || {
            if at.node.is_doubtful() {
                types.iter().filter(is_definition).count() > 1
            } else {
                found.len() > 1
            }
        };
        if entity.decl.name.is_doubtful() && has_rival() {
            return Type::Unknown;
        }
        let written = at.node.template_arguments().map(|list| self.arguments(at.with(list)));
        let Entity { decl, env } = entity;
        match (decl.kind, written) {
            (DeclKind::TemplateParameter, _) => match (at.env.get(decl.name.text()), written) {
                (Some(bound), None) => bound.as_type(),
                (Some(Arg::Type(Type::Hole(_))), Some(written)) => {
                    Type::Pattern(TemplateName(decl.name), written)
                }
                (Some(Arg::Type(Type::Foreign(name, []))), Some(written)) => {
                    self.library_template(name, written)
                }
                (Some(Arg::Template(name)), Some(written)) => {
                    self.instance_type(&self.lookup(name), written)
                }
                _ => Type::Unknown,
            },
            (DeclKind::Enum, _) => Type::Enum(decl.node),
            (_, Some(written)) => self.instance_type(&types, written),
            (DeclKind::Alias, None) => self.declared_type(entity),
            _ if decl.template().is_none() => {
                Type::Record(decl.node, self.class_env(decl.node, env))
            }
            // Inside a class template, its bare name is the current instantiation.
            _ => match types.iter().find(|class| class.decl.node.contains(at.node)) {
                Some(class) => {
                    Type::Record(class.decl.node, self.class_env(class.decl.node, at.env))
                }
                None => self
                    .bare_template(at, &found)
                    .unwrap_or_else(|| Type::Record(decl.node, self.with_unknown_arguments(env))),
            },
        }
    }

    /// The instance that a class template's bare name means outside its body: the class of a method
    /// that is defined outside, a base, or the one that an initialiser deduces.
    fn bare_template(&self, at: At<'a>, found: &[Entity<'a>]) -> Option<Type<'a>> {
        let around = self.enclosing_class(at).map(|(it, env)| Type::Record(it, env));
        let is_meant = |class: &Type| match *class {
            Type::Record(record, _) => found.iter().any(|it| it.decl.node == record),
            _ => false,
        };
        let base_of = |class| self.with_bases(class).iter().copied().find(is_meant);
        // A base that depends on the template's parameters hides no name.
        let is_injected = || match around {
            Some(Type::Record(record, _)) if !at.node.is("qualified_identifier") => {
                base_of(Type::Record(record, Env::EMPTY)).is_some_and(Type::is_known)
            }
            _ => false,
        };
        let deduced = || self.deduced_class(at, found).filter(|it| is_meant(it) && !is_injected());
        around.filter(is_meant).or_else(deduced).or_else(|| base_of(around?))
    }

    fn undeclared_type(&self, at: At<'a>) -> Type<'a> {
        let name = at.node.unqualified();
        let name = name.field("name").unwrap_or(name).text();
        let arguments =
            at.node.template_arguments().map_or(&[][..], |list| self.arguments(at.with(list)));
        match self.qualifier_of(at).map(|owner| self.type_named(owner)) {
            None if name == builtins::DISPATCHED
                && let Some(bound) = at.env.get(name) =>
            {
                bound.as_type()
            }
            Some(Type::Foreign(_, [])) if name == "complex" => {
                Type::Foreign(complex_of(at.node.with_qualifiers()), arguments)
            }
            Some(Type::Foreign(_, [])) | None
                if arguments.is_empty()
                    && let Some(class) = self.deduced_library_class(at, name) =>
            {
                class
            }
            Some(Type::Foreign(_, [])) | None
                if arguments.is_empty()
                    && let Some(tag) = self.incomplete_class(name) =>
            {
                Type::Record(tag, Env::EMPTY)
            }
            // A plain name before `::` is most likely a namespace.
            Some(Type::Foreign(_, [])) | None if name != "type" => {
                self.library_template(name, arguments)
            }
            Some(owner @ Type::Foreign(..)) => self.library_member_type(owner, name),
            Some(owner @ Type::Record(..)) if self.is_complete(owner) => Type::Invalid,
            Some(owner @ Type::Record(..)) => {
                let mut bases = self.with_bases(owner).iter();
                bases
                    .find(|base| matches!(base, Type::Foreign(..)))
                    .map_or(Type::Unknown, |&base| self.library_member_type(base, name))
            }
            Some(
                Type::Scalar(_) | Type::Pointer(_) | Type::Void | Type::Enum(_) | Type::Invalid,
            ) => Type::Invalid,
            _ => Type::Unknown,
        }
    }

    /// The `struct Tag;` of a class that only a system header may define.
    fn incomplete_class(&self, name: &str) -> Option<Node<'a>> {
        if name == STREAM_CLASS || self.library_type(name).is_some() {
            return None;
        }
        let first = self.ask_view(|view| {
            view.unit.items_declaring(name).next().filter(|_| !view.unit.lacks_headers)
        });
        let class = first?.root().first_child()?;
        (class.is_record() && class.field("body").is_none()).then_some(class)
    }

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

    pub(super) fn pointer_to(&self, inner: Type<'a>) -> Type<'a> {
        match inner {
            Type::Invalid => inner,
            Type::Foreign(STREAM_CLASS, []) => {
                self.library_type("cudaStream_t").unwrap_or_default()
            }
            _ => Type::Pointer(self.arena.alloc(inner.without_reference())),
        }
    }

    pub(super) fn reference_to(&self, inner: Type<'a>) -> Type<'a> {
        Type::Reference(self.arena.alloc(inner.without_reference()))
    }
}

fn complex_of(name: Node) -> &'static str {
    match name.qualifiers().first().map(|first| first.text()) {
        Some("std") => "std::complex",
        Some("thrust") => "thrust::complex",
        Some("cuda") => "cuda::complex",
        Some("c10") => "c10::complex",
        _ => "complex",
    }
}

/// The name of a `Type::Foreign` without any namespace.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// For the names of two `Type::Foreign`. One without a namespace may be of any.
pub(super) fn is_same_template(a: &str, b: &str) -> bool {
    a == b || unqualified(a) == b || a == unqualified(b)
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
