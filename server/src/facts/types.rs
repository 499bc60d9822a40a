//! The type that a declaration or a type name stands for. `const` and `volatile` are left out.

use super::library_types::Scalar;
use super::{Arg, At, Entity, Env, Program, Value};
use crate::syntax::budget::Cut;
use crate::syntax::{DeclKind, Node, Qualifier};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    #[default]
    Unknown,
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
    Foreign(&'a str, &'a [Arg<'a>]),
}

impl<'a> Type<'a> {
    pub fn is_known(self) -> bool {
        match self {
            Self::Unknown | Self::Array(_, None) => false,
            Self::Pointer(inner) | Self::Reference(inner) | Self::Array(inner, _) => {
                inner.is_known()
            }
            Self::Record(_, env) => env.is_known(),
            Self::Foreign(_, arguments) => Arg::Pack(arguments).is_known(),
            _ => true,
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
        if let Self::Pointer(inner) = self.decayed() { *inner } else { Self::Unknown }
    }

    /// The element of an array of any rank, or the type itself.
    pub fn element(self) -> Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }

    /// What is left below all pointers, references and arrays.
    pub fn core(self) -> Self {
        match self {
            Self::Pointer(inner) | Self::Reference(inner) | Self::Array(inner, _) => inner.core(),
            other => other,
        }
    }

    /// A name for rules to match: `float`, `float2*`, `vector`. Nothing for what has none.
    pub fn name(self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Scalar(scalar) => scalar.name.into(),
            Self::Pointer(inner) => inner.name() + "*",
            Self::Reference(inner) => inner.name(),
            Self::Array(element, _) => element.name() + "[]",
            Self::Record(node, _) | Self::Enum(node) => {
                node.field("name").map(Node::base_name).unwrap_or_default().into()
            }
            Self::Foreign(name, _) => name.into(),
            Self::Unknown | Self::Function | Self::Lambda(..) => String::new(),
        }
    }
}

/// The longest chain of `*` and `[]` that is followed.
const MAX_DECLARATORS: usize = 32;

impl<'a> Program<'a> {
    /// The type that a specifier, a type descriptor or a name stands for.
    pub fn type_named(&self, at: At<'a>) -> Type<'a> {
        let node = at.node;
        self.bounded(|| match node.kind() {
            "type_descriptor" | "parameter_declaration" | "optional_parameter_declaration" => {
                let base = at.field("type").map_or(Type::Unknown, |at| self.type_named(at));
                self.apply_declarator(base, node.field("declarator"), at.env)
            }
            "primitive_type" => self.library_type(node.text()).unwrap_or_default(),
            "sized_type_specifier" => self.library_type(&node.compact_text()).unwrap_or_default(),
            "decltype" => {
                node.first_child().map_or(Type::Unknown, |inner| self.type_of(at.with(inner)))
            }
            "parenthesized_expression" => {
                node.first_child().map_or(Type::Unknown, |node| self.type_named(at.with(node)))
            }
            "enum_specifier" if node.field("body").is_some() => Type::Enum(node),
            _ if node.is_record() && node.field("body").is_some() => Type::Record(node, at.env),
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
        let found = self.lookup(at);
        // `typedef struct S S;` leads back to the struct.
        let Some(&entity) = found
            .iter()
            .min_by_key(|entity| !matches!(entity.decl.kind, DeclKind::Record | DeclKind::Enum))
        else {
            return self.undeclared_type(at);
        };
        // Of rival definitions in branches that may be off, none can be trusted.
        if entity.decl.name.is_doubtful() && !at.node.is_doubtful() && found.len() > 1 {
            return Type::Unknown;
        }
        match entity.decl.kind {
            DeclKind::TemplateParameter => match at.env.get(entity.decl.name.text()) {
                Some(Arg::Type(bound)) if at.node.template_arguments().is_none() => bound,
                _ => Type::Unknown,
            },
            DeclKind::Enum => Type::Enum(entity.decl.node),
            DeclKind::Record | DeclKind::Alias => match self.instantiate(&found, entity, at) {
                Some(Entity { decl, env }) if decl.kind == DeclKind::Record => {
                    Type::Record(decl.node, env)
                }
                Some(alias) => self.declared_type(alias),
                None => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }

    fn undeclared_type(&self, at: At<'a>) -> Type<'a> {
        let name = at.node.unqualified();
        let name = name.field("name").unwrap_or(name).text();
        let qualifier = at.node.qualifiers().last().map(|&last| self.type_named(at.with(last)));
        let arguments = at
            .node
            .template_arguments()
            .map(|list| self.arguments(at.with(list)))
            .unwrap_or_default();
        let (name, arguments) = match qualifier {
            Some(Type::Foreign(owner, arguments)) if name == "type" => (owner, arguments),
            Some(Type::Foreign(_, [])) | None => (name, &*self.arena.alloc_slice_copy(&arguments)),
            Some(_) => return Type::Unknown,
        };
        match (name.trim_end_matches("_t"), arguments) {
            ("conditional", &[Arg::Value(condition), Arg::Type(yes), Arg::Type(no)]) => {
                if condition != 0 { yes } else { no }
            }
            ("enable_if", &[_, Arg::Type(ty)])
            | ("remove_cv" | "remove_const", &[Arg::Type(ty)]) => ty,
            ("remove_reference" | "remove_cvref", &[Arg::Type(ty)]) => ty.without_reference(),
            ("decay", &[Arg::Type(ty)]) => ty.decayed(),
            ("remove_pointer", &[Arg::Type(Type::Pointer(pointee))]) => *pointee,
            // Other traits are aliases of something unknown, and must not compare as distinct
            // types.
            (_, [_, ..]) if name.ends_with("_t") || at.node.base_name() == "type" => Type::Unknown,
            _ => self.library_type(name).unwrap_or(Type::Foreign(name, arguments)),
        }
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
        let specifier =
            decl.node.field("type").filter(|node| !node.is("placeholder_type_specifier"));
        let Some(specifier) = specifier else {
            let initializer = decl.initializer()?;
            if decl.kind != DeclKind::Variable {
                return None;
            }
            let is_wrapped = initializer.is_any(["argument_list", "initializer_list"]);
            let deduced = self.type_of(entity.at(if is_wrapped {
                initializer.first_child()?
            } else {
                initializer
            }));
            let is_reference = decl.name.parent()?.is("reference_declarator");
            return Some(if is_reference { self.reference_to(deduced) } else { deduced.decayed() });
        };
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
        Type::Pointer(self.arena.alloc(inner.without_reference()))
    }

    fn reference_to(&self, inner: Type<'a>) -> Type<'a> {
        Type::Reference(self.arena.alloc(inner.without_reference()))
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
