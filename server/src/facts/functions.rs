//! The parts of a function, and where it runs.

use super::Program;
use crate::syntax::{Decl, DeclKind, Item, Node, Qualifier};

/// The declarator that holds the parameters of a function, a prototype or a lambda.
pub fn declarator(function: Node<'_>) -> Option<Node<'_>> {
    let chain = function.field("declarator")?.declarator_chain();
    let found = chain
        .filter(|node| {
            node.kind().ends_with("function_declarator") || node.unqualified().is("operator_cast")
        })
        .last()?;
    match found.unqualified().only("operator_cast") {
        Some(cast) => cast.field("declarator")?.declarator_chain().last(),
        None => Some(found),
    }
}

pub fn name(function: Node<'_>) -> Option<Node<'_>> {
    function.field("declarator")?.declarator_name()
}

pub fn parameter_list(function: Node<'_>) -> Option<Node<'_>> {
    declarator(function)?.field("parameters")
}

pub fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    parameter_list(function)
        .into_iter()
        .flat_map(Node::children)
        .filter(|parameter| parameter.text() != "void")
}

pub fn is_placeholder(parameter: Node) -> bool {
    parameter.field("type").is_some_and(|node| node.is("placeholder_type_specifier"))
        && !parameter.descendants().any(|node| node.is("trailing_return_type"))
}

/// A lambda or a function with template parameters or `auto` parameters of its own.
pub fn is_generic(function: Node) -> bool {
    function.field("template_parameters").is_some() || parameters(function).any(is_placeholder)
}

pub fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.field("arguments").into_iter().flat_map(Node::children)
}

/// The name that a call calls: `f` in `ns::f(x)` and in `object.f(x)`, with any qualifier and
/// template arguments.
pub fn called_name(call: Node<'_>) -> Option<Node<'_>> {
    let function = call.field("function")?.unparenthesized();
    if function.is("field_expression") { function.field("field") } else { Some(function) }
}

pub fn is_constructor(decl: &Decl) -> bool {
    let class =
        || decl.name.qualifiers().last().copied().or_else(|| decl.scope.parent()?.field("name"));
    decl.kind == DeclKind::Function
        && !decl.node.is("lambda_expression")
        && decl.node.field("type").is_none()
        && class().is_some_and(|node| node.base_name() == decl.name.base_name())
}

pub fn is_constructor_or_destructor(decl: &Decl) -> bool {
    is_constructor(decl) || decl.name.unqualified().is("destructor_name")
}

pub fn has_body(function: Node) -> bool {
    function.field("body").or(function.child("try_statement")).is_some()
}

/// The function that a node is compiled as part of. A lambda counts as one only if it says where it
/// runs.
pub fn enclosing(node: Node<'_>) -> Option<Node<'_>> {
    let is_function = |node: &Node| {
        node.is("function_definition")
            || (node.is("lambda_expression") && node.has(Qualifier::Device))
    };
    std::iter::once(node).chain(node.ancestors()).find(is_function)
}

/// Whether a function has instances of its own. A plain lambda is a part of the function around it.
#[inline]
pub fn is_own_instance(node: Node) -> bool {
    node.is("function_definition")
        || (node.is("lambda_expression") && (node.has(Qualifier::Device) || is_generic(node)))
}

/// The function in whose instances a node is compiled.
pub fn owner(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::once(node).chain(node.ancestors()).find(|&node| is_own_instance(node))
}

/// The functions and methods that an item defines.
pub fn defined_in(item: &Item) -> impl Iterator<Item = Node<'_>> {
    item.root()
        .descendants_outside(is_callable)
        .filter(|node| node.is("function_definition") && has_body(*node))
}

/// A lambda has no name, so its captures stand for one.
pub fn declaration(function: Node<'_>) -> Option<Decl<'_>> {
    match function.field("captures") {
        Some(name) => {
            Some(Decl { kind: DeclKind::Function, node: function, name, scope: function })
        }
        None => function.declared().into_iter().find(|decl| decl.kind == DeclKind::Function),
    }
}

/// `None` where it is deduced.
pub fn written_return_type(function: Node<'_>) -> Option<Node<'_>> {
    let trailing =
        declarator(function).and_then(|node| node.child("trailing_return_type")?.first_child());
    let converted = || name(function)?.unqualified().only("operator_cast")?.field("type");
    let written = trailing.or(function.field("type")).or_else(converted)?;
    let is_deduced = written.field("type").unwrap_or(written).is("placeholder_type_specifier");
    (!is_deduced).then_some(written)
}

/// From a function's start to its body.
pub fn head_text(function: Node<'_>) -> &str {
    let end = function.field("body").map_or(function.range().end, |body| body.range().start);
    &function.text()[..(end - function.range().start) as usize]
}

pub fn is_const_method(function: Node) -> bool {
    declarator(function).is_some_and(|declarator| declarator.has_keyword("const"))
}

pub fn is_volatile_method(function: Node) -> bool {
    declarator(function).is_some_and(|declarator| declarator.has_keyword("volatile"))
}

/// `Program::is_virtual` knows the overriders that are not marked too.
pub fn is_marked_virtual(function: Node) -> bool {
    function.has_keyword("virtual")
        || declarator(function).is_some_and(|node| node.child("virtual_specifier").is_some())
}

/// Whether the compiler may call a method where no call of it is written.
pub fn is_called_implicitly(function: Node) -> bool {
    declaration(function).is_some_and(|decl| {
        is_constructor(&decl)
            || is_marked_virtual(function)
            || decl.name.unqualified().is_any(["destructor_name", "operator_cast"])
            || matches!(&*decl.name.base_name(), "operator=" | "begin" | "end")
            // Containers call these of their allocator.
            || (decl.is_member() && matches!(&*decl.name.base_name(), "construct" | "destroy"))
    })
}

/// The function or lambda that a `return` at this node would leave.
pub fn innermost(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|ancestor| is_callable(*ancestor))
}

#[inline]
pub fn is_callable(node: Node) -> bool {
    node.is_any(["function_definition", "lambda_expression"])
}

/// Whether a node is or stands in a member of a class, which may be defined outside it.
pub fn is_in_class(node: Node) -> bool {
    std::iter::once(node).chain(node.ancestors()).any(|outer| {
        outer.is("field_declaration_list")
            || (outer.is("function_definition")
                && name(outer).is_some_and(|name| name.is("qualified_identifier")))
    })
}

/// Whether a node is a template or inside one. A full specialisation is not a template.
pub fn is_templated(node: Node) -> bool {
    std::iter::once(node).chain(node.ancestors()).any(|node| match node.kind() {
        "template_declaration" => node.field("parameters").and_then(Node::first_child).is_some(),
        _ => is_callable(node) && is_generic(node),
    })
}

pub fn is_marked_inline(function: Node) -> bool {
    function.has_keyword("inline")
        || function.has_keyword("constexpr")
        || function.has(Qualifier::ForceInline)
}

/// Whether other files can call it, so that the compiler must translate it even if this one does
/// not.
pub fn is_external(function: Node) -> bool {
    function.is("function_definition")
        && !function.item.in_anonymous_namespace
        && !function.ancestors().any(|ancestor| ancestor.is("field_declaration_list"))
        && !function.has_keyword("static")
        && !is_marked_inline(function)
        // The mask takes `inline` off these.
        && !name(function).is_some_and(|name| name.unqualified().is("operator_cast"))
}

impl<'a> Program<'a> {
    /// Whether a function has a qualifier, on this declaration or on another of it.
    pub fn is_qualified(&self, function: Node<'a>, qualifier: Qualifier) -> bool {
        let is_bare = || {
            ![Qualifier::Global, Qualifier::Device, Qualifier::Host]
                .iter()
                .any(|&qualifier| function.has(qualifier))
        };
        let may_inherit = || qualifier == Qualifier::NoInline || is_bare();
        self.recall(&self.names.qualified, (function, qualifier), || {
            function.has(qualifier)
                || (may_inherit()
                    && self.may_be_redeclared_with(function, qualifier)
                    && self.prototypes_of(function).iter().any(|other| other.has(qualifier)))
        })
    }

    /// Whether an item that declares its name, or its class, has a qualifier at all. This parses
    /// nothing.
    fn may_be_redeclared_with(&self, function: Node<'a>, qualifier: Qualifier) -> bool {
        let mut names =
            name(function).into_iter().flat_map(|name| name.qualifiers().into_iter().chain([name]));
        names.any(|name| {
            self.ask_view(|view| {
                view.unit.items_declaring(&name.base_name()).any(|item| item.has(qualifier))
            })
        })
    }

    pub fn is_kernel(&self, function: Node<'a>) -> bool {
        self.is_qualified(function, Qualifier::Global)
    }

    /// Whether device code may call a function. A macro that we lack may stand for `__device__`, and
    /// `--expt-relaxed-constexpr` allows any `constexpr` function.
    pub fn may_run_on_device(&self, function: Node<'a>) -> bool {
        self.is_device_code(function)
            || function.has_keyword("constexpr")
            || self.is_qualified(function, Qualifier::Opaque)
    }

    /// Whether a node is in a function that is compiled for the GPU, if it is compiled at all.
    pub fn is_device_code(&self, node: Node<'a>) -> bool {
        let spaces = [Qualifier::Device, Qualifier::Global, Qualifier::Tile];
        enclosing(node)
            .is_some_and(|function| spaces.iter().any(|&space| self.is_qualified(function, space)))
    }
}
