//! Types, and the one that a type name stands for. `const` and `volatile` are left out, but for
//! template arguments.

use std::hash::{Hash, Hasher};

use smallvec::{SmallVec, smallvec};

use super::constness::Cv;
use super::containers::HOST_ITERATOR;
use super::deduction::is_specialization;
use super::library_types::Scalar;
use super::{Arg, At, Entity, Env, Program, builtins};
use crate::syntax::{DeclKind, Node, UNNAMED};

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

    /// A class of the project, or a vector such as `int2`.
    pub(super) fn has_members(self) -> bool {
        matches!(self, Self::Record(..)) || self.lanes().is_some()
    }

    /// A built-in integer or floating-point type.
    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Scalar(scalar) if scalar.rank.is_some())
    }

    pub(super) fn has_only_built_in_operators(self) -> bool {
        self.is_number()
            || matches!(self, Self::Pointer(_) | Self::Array(..) | Self::Function | Self::Void)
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
