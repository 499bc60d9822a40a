//! The names that an item declares, and the scope of each.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lexer::Word;
use super::mask::{MarkKind, Qualifier};
use super::mend::word_as_operator;
use super::{Mark, Node, budget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    /// A variable or a data member.
    Variable,
    Parameter,
    Function,
    /// A struct, class or union.
    Record,
    /// A class template that is declared without a body.
    Forward,
    Enum,
    Enumerator,
    /// A typedef or a `using` alias.
    Alias,
    TemplateParameter,
    Concept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decl<'a> {
    pub kind: DeclKind,
    /// The whole declaration, which may declare other names too.
    pub node: Node<'a>,
    /// The name, with any qualifier and template arguments.
    pub name: Node<'a>,
    /// The block, class body, function, template or item in which it is visible.
    pub scope: Node<'a>,
}

/// The name's node is enough to hash, since it belongs to one declaration only.
impl std::hash::Hash for Decl<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Debug)]
struct Entry {
    kind: DeclKind,
    node: u32,
    name: u32,
    scope: u32,
}

#[derive(Debug)]
pub struct Declarations(FxHashMap<Word, SmallVec<[Entry; 1]>>);

impl Declarations {
    fn of(root: Node) -> Self {
        let mut table: FxHashMap<Word, SmallVec<[Entry; 1]>> = FxHashMap::default();
        for decl in root.descendants().filter(|node| node.has_children()).flat_map(Node::declared) {
            let entry = Entry {
                kind: decl.kind,
                node: decl.node.place(),
                name: decl.name.place(),
                scope: decl.scope.place(),
            };
            table.entry(Word::of(&decl.name.base_name())).or_default().push(entry);
        }
        Self(table)
    }
}

impl<'a> Node<'a> {
    /// Every declaration of a name in this node's item.
    pub fn declarations_of(self, name: &str) -> impl Iterator<Item = Decl<'a>> + use<'a> {
        // Files share the table, so building it is free. If the first file to need it were charged,
        // results would depend on the order of the files.
        let make = || {
            budget::within(u32::MAX, || Declarations::of(self.at(0)))
                .expect("a tree has fewer nodes than that")
        };
        let table = self.item.tree().declarations.get_or_init(make);
        table.0.get(&Word::of(name)).into_iter().flatten().map(move |entry| Decl {
            kind: entry.kind,
            node: self.at(entry.node),
            name: self.at(entry.name),
            scope: self.at(entry.scope),
        })
    }

    /// What this very node declares.
    pub fn declared(self) -> SmallVec<[Decl<'a>; 1]> {
        let one = |kind, name: Option<Node<'a>>| {
            name.map(|name| self.decl(kind, name)).into_iter().collect()
        };
        let each = |kind_of: &dyn Fn(Node<'a>) -> DeclKind| {
            let mut declared = SmallVec::new();
            for declarator in self.fields("declarator") {
                for name in declarator.declarator_names() {
                    declared.push(self.decl(kind_of(name), name));
                }
            }
            declared
        };
        let in_template_list =
            || self.parent().is_some_and(|list| list.is("template_parameter_list"));
        match self.kind() {
            "function_definition" => each(&|_| DeclKind::Function),
            "declaration" | "field_declaration" | "for_range_loop" => each(&|name| {
                if name.declares_function() { DeclKind::Function } else { DeclKind::Variable }
            }),
            "parameter_declaration"
            | "optional_parameter_declaration"
            | "variadic_parameter_declaration" => each(&|_| {
                if in_template_list() { DeclKind::TemplateParameter } else { DeclKind::Parameter }
            }),
            "type_parameter_declaration" | "variadic_type_parameter_declaration" => {
                one(DeclKind::TemplateParameter, self.child("type_identifier"))
            }
            "optional_type_parameter_declaration" => {
                one(DeclKind::TemplateParameter, self.field("name"))
            }
            "lambda_capture_initializer" => one(DeclKind::Variable, self.field("left")),
            "type_definition" => each(&|_| DeclKind::Alias),
            "alias_declaration" => one(DeclKind::Alias, self.field("name")),
            "concept_definition" => one(DeclKind::Concept, self.field("name")),
            "enumerator" => one(DeclKind::Enumerator, self.field("name")),
            "enum_specifier" if self.field("body").is_some() => {
                one(DeclKind::Enum, self.field("name"))
            }
            _ if self.is_record() && self.field("body").is_some() => {
                one(DeclKind::Record, self.field("name"))
            }
            _ if self.is_record()
                && self.parent().is_some_and(|parent| {
                    parent.is("template_declaration")
                        || (parent.is("field_declaration") && parent.field("declarator").is_none())
                }) =>
            {
                one(DeclKind::Forward, self.field("name"))
            }
            _ => SmallVec::new(),
        }
    }

    fn decl(self, kind: DeclKind, name: Node<'a>) -> Decl<'a> {
        let is_scope = |node: &Node| match (kind, node.kind()) {
            (DeclKind::TemplateParameter, "template_declaration" | "lambda_expression") => true,
            (DeclKind::TemplateParameter, _) => false,
            (
                DeclKind::Parameter,
                "declaration" | "field_declaration" | "type_definition" | "type_descriptor",
            ) => true,
            (
                DeclKind::Parameter,
                "parameter_declaration" | "function_definition" | "requires_expression",
            ) => true,
            (DeclKind::Enumerator, "enum_specifier") => {
                node.child("class").or(node.child("struct")).is_some()
            }
            (_, "field_declaration_list") => !node.parent().is_some_and(Node::is_anonymous_member),
            (_, kind) => matches!(
                kind,
                "compound_statement"
                    | "for_statement"
                    | "if_statement"
                    | "while_statement"
                    | "switch_statement"
                    | "catch_clause"
                    | "lambda_expression"
            ),
        };
        let scope = self
            .only("for_range_loop")
            .or_else(|| self.ancestors().find(is_scope))
            .unwrap_or(self.at(0));
        Decl { kind, node: self, name, scope }
    }

    pub fn is_record(self) -> bool {
        self.is_any(["struct_specifier", "class_specifier", "union_specifier"])
    }

    /// A struct or union whose members belong to the class around it.
    pub fn is_anonymous_member(self) -> bool {
        self.field("name").is_none()
            && self.parent().is_some_and(|parent| {
                parent.is("field_declaration") && parent.field("declarator").is_none()
            })
    }

    /// The declarator that this one wraps.
    pub fn inner_declarator(self) -> Option<Node<'a>> {
        match self.kind() {
            "reference_declarator"
            | "parenthesized_declarator"
            | "variadic_declarator"
            | "attributed_declarator"
            | "abstract_reference_declarator"
            | "abstract_parenthesized_declarator" => self.first_child(),
            kind if kind.ends_with("_declarator") => self.field("declarator"),
            _ => None,
        }
    }

    /// This declarator and those inside it, down to the name.
    pub fn declarator_chain(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        std::iter::successors(Some(self), |node| node.inner_declarator())
    }

    pub fn declarator_name(self) -> Option<Node<'a>> {
        self.declarator_chain().last().filter(|last| !last.kind().ends_with("_declarator"))
    }

    fn declarator_names(self) -> SmallVec<[Node<'a>; 1]> {
        match self.declarator_chain().last() {
            Some(last) if last.is("structured_binding_declarator") => last.children().collect(),
            Some(last) if !last.kind().ends_with("_declarator") => SmallVec::from_buf([last]),
            _ => SmallVec::new(),
        }
    }

    /// For a declared name: whether it is a function. In a block, `T x(a);` is taken for a
    /// variable.
    fn declares_function(self) -> bool {
        let Some(declarator) = self.parent().filter(|parent| parent.is("function_declarator"))
        else {
            return self.unqualified().is("operator_cast");
        };
        let owner = self
            .ancestors()
            .find(|node| node.is_any(["compound_statement", "field_declaration_list"]));
        let has_typed_parameter = || {
            let mut parameters =
                declarator.field("parameters").into_iter().flat_map(Node::children);
            parameters.any(|parameter| {
                parameter.field("declarator").and_then(Node::declarator_name).is_some()
                    || parameter.child("primitive_type").is_some()
            })
        };
        owner.is_none_or(|owner| !owner.is("compound_statement"))
            || declarator.field("parameters").is_some_and(|list| list.first_child().is_none())
            || has_typed_parameter()
    }

    /// The last part of a name: `f<int>` of `a::b::f<int>`.
    pub fn unqualified(self) -> Node<'a> {
        let mut name = self;
        loop {
            let inner = match name {
                _ if name.is("qualified_identifier") => name.field("name"),
                _ if name.is_any(["dependent_name", "dependent_type"]) => name.first_child(),
                _ => None,
            };
            let Some(inner) = inner else { return name };
            name = inner;
        }
    }

    /// The whole of the qualified name that this is a part of, or itself.
    pub fn with_qualifiers(self) -> Node<'a> {
        self.ancestors()
            .take_while(|ancestor| ancestor.is("qualified_identifier"))
            .last()
            .unwrap_or(self)
    }

    /// A name without its qualifier and template arguments.
    pub fn base_name(self) -> std::borrow::Cow<'a, str> {
        let name = self.unqualified();
        match name.kind() {
            "template_function" | "template_type" | "template_method" => {
                let text = name.field("name").unwrap_or(name).text();
                word_as_operator(text).map_or(text.into(), Into::into)
            }
            "operator_name" | "operator_cast" | "destructor_name" => name.compact_text().into(),
            _ => word_as_operator(name.text()).map_or(name.text().into(), Into::into),
        }
    }

    /// The qualifiers of a name, outermost first.
    pub fn qualifiers(self) -> SmallVec<[Node<'a>; 2]> {
        let parts = std::iter::successors(Some(self), |node| {
            node.only("qualified_identifier")?.field("name")
        });
        parts.filter_map(|part| part.only("qualified_identifier")?.field("scope")).collect()
    }

    /// The `<...>` of a name.
    pub fn template_arguments(self) -> Option<Node<'a>> {
        self.unqualified().field("arguments").and_then(|list| list.only("template_argument_list"))
    }

    /// The marks (CUDA qualifiers, pragmas and attributes) of a declaration, a class head or a
    /// lambda, without those of its body and parameters.
    pub fn own_marks(self) -> impl Iterator<Item = &'a Mark> + use<'a> {
        let is_nested = |node: Node| {
            node.is_any([
                "field_declaration_list",
                "parameter_list",
                "initializer_list",
                "lambda_expression",
            ])
        };
        let range = self.range_with_marks();
        let end = self
            .field("body")
            .or(self.child("try_statement"))
            .map_or(range.end - 1, |body| body.range().start);
        let marks = self.item.marks_in(range.start..=end);
        let nested: Vec<_> = match marks {
            [] => Vec::new(),
            _ => (self
                .descendants_outside(is_nested)
                .skip(1)
                .take_while(|node| node.range().start < end))
            .filter(|&node| is_nested(node))
            .map(Node::range)
            .collect(),
        };
        marks.iter().filter(move |mark| {
            !nested.iter().any(|range| range.start < mark.offset && mark.offset < range.end)
        })
    }

    /// In `__device__ friend void f()`, the function starts after its qualifier.
    fn range_with_marks(self) -> Range<u32> {
        self.parent().and_then(|parent| parent.only("friend_declaration")).unwrap_or(self).range()
    }

    pub fn has(self, qualifier: Qualifier) -> bool {
        let is_inside = || {
            let range = self.range_with_marks();
            self.item.marks_in(range.start..=range.end).iter().any(|mark| mark.is(qualifier))
        };
        self.item.has(qualifier) && is_inside() && self.own_marks().any(|mark| mark.is(qualifier))
    }

    /// Whether a declaration has a keyword such as `static` or `constexpr`.
    pub fn has_keyword(self, keyword: &str) -> bool {
        let is_specifier =
            |node: &Node| node.is_any(["storage_class_specifier", "type_qualifier", "virtual"]);
        self.all_children().filter(is_specifier).any(|node| node.text() == keyword)
    }

    pub fn is_launch(self) -> bool {
        let arguments = self.only("call_expression").and_then(|call| call.field("arguments"));
        arguments.is_some_and(|list| {
            list.marks_before().iter().any(|mark| matches!(mark.kind, MarkKind::Launch))
        })
    }
}

impl<'a> Decl<'a> {
    /// The outermost declarator of this name, with its initializer.
    pub fn declarator(&self) -> Option<Node<'a>> {
        self.node.fields("declarator").find(|declarator| declarator.contains(self.name))
    }

    pub fn initializer(&self) -> Option<Node<'a>> {
        match self.node.kind() {
            "enumerator" => self.node.field("value"),
            "lambda_capture_initializer" => self.node.field("right"),
            "field_declaration" => {
                let declarator = self.declarator()?;
                let mut rest =
                    self.node.children().skip_while(|&child| child != declarator).skip(1);
                rest.next().filter(|next| next.fills("default_value"))
            }
            _ => self.declarator()?.field("value").or(self.node.field("value")),
        }
    }

    /// The `template <...>` declaration that introduces it.
    pub fn template(&self) -> Option<Node<'a>> {
        let parent = self.node.parent()?;
        if self.is_friend() { parent.parent()? } else { parent }.only("template_declaration")
    }

    pub fn is_friend(&self) -> bool {
        self.node.parent().is_some_and(|parent| parent.is("friend_declaration"))
    }

    pub fn is_global(&self) -> bool {
        self.scope.parent().is_none()
    }

    pub fn is_member(&self) -> bool {
        self.scope.is("field_declaration_list")
    }
}
