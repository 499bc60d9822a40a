//! Where `#link?` can lead.

use super::{Fact, fact, syntactic};
use crate::facts::{At, Found, array_bounds, functions, jumps, pack_constrained_constructor};
use crate::syntax::Node;
use crate::syntax::budget::Cut;

fn nodes<'a>(at: At<'a>, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Found<'a>> {
    nodes.into_iter().map(|node| Found::new(at.with(node))).collect()
}

pub const LINKS: &[Fact] = &[
    syntactic("parent", "The parent, past any parentheses.", |_, at| nodes(at, at.node.parenthesized().parent())),
    syntactic("child", "Each child, inside any parentheses.", |_, at| {
        nodes(at, at.node.children().map(Node::unparenthesized))
    }),
    syntactic("ancestor", "Each node around it, up to and including the nearest function or lambda.", |_, at| {
        let function = functions::innermost(at.node);
        nodes(at, at.node.ancestors().take_while(|&it| Some(it) != function).chain(function))
    }),
    syntactic("descendant", "The node itself and each node below it.", |_, at| {
        nodes(at, at.node.descendants().filter(|it| it.is_named()))
    }),
    syntactic("name", "The plain name that a call calls or that a function declares.", |_, at| {
        let name = functions::called_name(at.node).or_else(|| functions::name(at.node)).map(Node::unqualified);
        nodes(at, name.map(|name| name.field("name").unwrap_or(name)))
    }),
    syntactic("label", "The statement that a `goto` jumps to.", |_, at| nodes(at, jumps::target(at.node))),
    syntactic("leaves", "Each node that a `return`, `break`, `continue` or `goto` jumps out of.", |_, at| {
        nodes(at, jumps::left_by(at.node))
    }),
    syntactic("inner", "The expression inside any parentheses.", |_, at| nodes(at, [at.node.unparenthesized()])),
    syntactic("function", "The nearest function or lambda around it.", |_, at| {
        nodes(at, functions::innermost(at.node))
    }),
    syntactic("parameter", "Each parameter of a function or lambda.", |_, at| {
        nodes(at, functions::parameters(at.node))
    }),
    syntactic("array-bound", "Each name in an array bound that stays part of a parameter's type.", |_, at| {
        nodes(at, array_bounds(at.node))
    }),
    syntactic("declared-name", "Each name that a declaration declares.", |_, at| {
        nodes(at, at.node.declared().iter().map(|decl| decl.name))
    }),
    fact("declaration", "The declaration of the variable or parameter that a name means.", |p, at| {
        nodes(at, p.variable(at).map(|it| it.decl.node))
    }),
    fact("source", "The expression itself, and what inlined calls pass for it if it names a parameter.", |p, at| {
        const MAX_SOURCES: usize = 100;
        let (mut sources, mut next) = (vec![at], 0);
        while let Some(&source) = sources.get(next) {
            if next == MAX_SOURCES {
                Cut::Calls.note();
                break;
            }
            sources.extend(p.variable(source).into_iter().flat_map(|parameter| p.passed_for(parameter)));
            next += 1;
        }
        sources.into_iter().map(Found::new).collect()
    }),
    fact("mention", "Each use, in the whole unit, of a declared name.", |p, at| nodes(at, p.mentions(at.node))),
    fact("template-argument", "Each template argument that a call gives to a function.", |p, at| {
        let name = functions::called_name(at.node)
            .filter(|&it| p.variable(at.with(it)).is_none() && p.cast_target(at.with(it)).is_none());
        let arguments = name.and_then(Node::template_arguments).into_iter().flat_map(Node::children);
        nodes(
            at,
            arguments.map(|it| {
                it.field("type")
                    .filter(|_| it.is("type_descriptor") && it.field("declarator").is_none())
                    .unwrap_or(it)
                    .unparenthesized()
            }),
        )
    }),
    fact("captured", "The declaration of each variable that a lambda captures.", |p, at| {
        nodes(at, p.captures(at).iter().map(|it| it.decl.node))
    }),
    fact("class", "The class of a value or a type; for a member access, of the object.", |p, at| {
        Vec::from_iter(p.class_of(at).map(Found::new))
    }),
    fact("member", "Each data member of a class, of its bases and of the classes in it.", |p, at| {
        p.all_fields(at).iter().map(|field| Found::new(field.at(field.decl.node))).collect()
    }),
    fact(
        "overlapping-member",
        "Each `[[no_unique_address]]` in a class that lets a member start in tail padding.",
        |p, at| nodes(at, p.overlapping_members(at)),
    ),
    fact(
        "vanishing-member",
        "The first `[[no_unique_address]]` of a class whose members are all empty and have it.",
        |p, at| nodes(at, p.vanishing_member(at)),
    ),
    fact("destroyed-by-library", "Each class that `std::destroy_at` destroys for a declaration or a call.", |p, at| {
        p.destroyed_by_library(at).into_iter().map(Found::new).collect()
    }),
    fact(
        "pack-constrained-constructor",
        "A constructor, of the class template that a type names, that expands its pack in a later template parameter.",
        |p, at| nodes(at, p.class_template(at.node).and_then(pack_constrained_constructor)),
    )
    .only_if(|name| name.template_arguments().is_some()),
    fact("heaviest-call", "The call that inlines the most into a function.", |p, at| {
        nodes(at, p.heaviest_chain(at).first().map(|edge| edge.site))
    }),
    fact(
        "undefined-call",
        "Each live call, in a function, of a `__device__` function that the unit only declares.",
        |p, at| p.undefined_calls(at),
    ),
    fact("largest-shared", "The name of the largest `__shared__` variable that a kernel keeps.", |p, at| {
        nodes(at, p.largest_shared_variable(at))
    }),
    fact(
        "merged-mapping",
        "For a pointer's name: its `map_shared_rank` value, if that meets a local shared address.",
        |p, at| Vec::from_iter(p.merged_mapping(at)),
    ),
];
