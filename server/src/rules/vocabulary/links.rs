//! Where `#link?` can lead.

use super::{Fact, fact, nodes, syntactic};
use crate::facts::{Found, functions, jumps};
use crate::syntax::Node;
use crate::syntax::budget::Cut;

pub const LINKS: &[Fact] = &[
    syntactic("parent", "The parent, past any parentheses.", |_, at| {
        nodes(at, at.node.parenthesized().parent())
    }),
    syntactic("child", "Each child, inside any parentheses.", |_, at| {
        nodes(at, at.node.children().map(Node::unparenthesized))
    }),
    syntactic(
        "ancestor",
        "Each node around it, up to and including the nearest function or lambda.",
        |_, at| {
            let function = functions::innermost(at.node);
            nodes(
                at,
                at.node
                    .ancestors()
                    .take_while(|&ancestor| Some(ancestor) != function)
                    .chain(function),
            )
        },
    ),
    syntactic("descendant", "The node itself and each node below it.", |_, at| {
        nodes(at, at.node.descendants().filter(|descendant| descendant.is_named()))
    }),
    syntactic("name", "The plain name that a call calls or that a function declares.", |_, at| {
        let name = functions::called_name(at.node)
            .or_else(|| functions::name(at.node))
            .map(Node::unqualified);
        nodes(at, name.map(|name| name.field("name").unwrap_or(name)))
    }),
    syntactic("label", "The statement that a `goto` jumps to.", |_, at| {
        nodes(at, jumps::target(at.node))
    }),
    syntactic(
        "leaves",
        "Each node that a `return`, `break`, `continue` or `goto` jumps out of.",
        |_, at| nodes(at, jumps::left_by(at.node)),
    ),
    syntactic("inner", "The expression inside any parentheses.", |_, at| {
        nodes(at, [at.node.unparenthesized()])
    }),
    syntactic("function", "The nearest function or lambda around it.", |_, at| {
        nodes(at, functions::innermost(at.node))
    }),
    syntactic("parameter", "Each parameter of a function or lambda.", |_, at| {
        nodes(at, functions::parameters(at.node))
    }),
    syntactic("declared-name", "Each name that a declaration declares.", |_, at| {
        nodes(at, at.node.declared().iter().map(|decl| decl.name))
    }),
    fact(
        "declaration",
        "The declaration of the variable or parameter that a name means.",
        |program, at| nodes(at, program.variable(at).map(|entity| entity.decl.node)),
    ),
    fact(
        "source",
        "The expression itself, and what inlined calls pass for it if it names a parameter.",
        |program, at| {
            const MAX_SOURCES: usize = 100;
            let (mut sources, mut next) = (vec![at], 0);
            while let Some(&source) = sources.get(next) {
                if next == MAX_SOURCES {
                    Cut::Calls.note();
                    break;
                }
                sources.extend(
                    program
                        .variable(source)
                        .into_iter()
                        .flat_map(|parameter| program.passed_for(parameter)),
                );
                next += 1;
            }
            sources.into_iter().map(Found::new).collect()
        },
    ),
    fact("mention", "Each use, in the whole unit, of a declared name.", |program, at| {
        nodes(at, program.mentions(at.node))
    }),
    fact(
        "template-argument",
        "Each template argument that a call gives to a function.",
        |program, at| {
            let name = functions::called_name(at.node).filter(|&node| {
                program.variable(at.with(node)).is_none()
                    && program.cast_target(at.with(node)).is_none()
            });
            let arguments =
                name.and_then(Node::template_arguments).into_iter().flat_map(Node::children);
            nodes(
                at,
                arguments.map(|argument| {
                    let is_bare_type =
                        || argument.is("type_descriptor") && argument.field("declarator").is_none();
                    match argument.field("type") {
                        Some(name) if is_bare_type() => name.unparenthesized(),
                        _ => argument.unparenthesized(),
                    }
                }),
            )
        },
    ),
    fact("captured", "The declaration of each variable that a lambda captures.", |program, at| {
        nodes(at, program.captures(at).iter().map(|entity| entity.decl.node))
    }),
    fact(
        "class",
        "The class of a value or a type; for a member access, of the object.",
        |program, at| Vec::from_iter(program.class_of(at).map(Found::new)),
    ),
    fact(
        "member",
        "Each data member of a class, of its bases and of the classes in it.",
        |program, at| {
            program
                .all_fields(at)
                .iter()
                .map(|field| Found::new(field.at(field.decl.node)))
                .collect()
        },
    ),
    fact(
        "vanishing-member",
        "The first `[[no_unique_address]]` of a class whose members are all empty and have it.",
        |program, at| nodes(at, program.vanishing_member(at)),
    ),
];
