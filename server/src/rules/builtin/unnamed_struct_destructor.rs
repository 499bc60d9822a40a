//! The destructor of a struct that has only a typedef name is called.

use super::{Extension, Trigger};
use crate::facts::records::{is_defaulted, methods};
use crate::facts::{Arg, At, Entity, Found, Program, Type, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, insert_before, refuse, verbatim,
};
use crate::rules::fixes::{Rewriter, macros, mentions};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{DeclKind, Item, Node};
use crate::text::{has_extension, is_header, pattern};

pub const EXTENSION: Extension = Extension {
    triggers: &[
        Trigger { name: "<destructor call>", within: None, test: may_call_destructor },
        Trigger { name: "<class without a tag>", within: None, test: may_name_untagged_class },
    ],
    properties: &[fact(
        "named-by-typedef",
        "A class with no tag and no destructor, named by a typedef outside any function.",
        |program, at| when(is_named_by_typedef(program, at), at),
    )],
    links: &[fact(
        "destroyed-by-library",
        "Each class that `std::destroy_at` destroys for a declaration, an expression, a constructor or a destructor.",
        |program, at| destroyed_by_library(program, at).into_iter().map(Found::new).collect(),
    )],
    rewriters: &[Rewriter::new(
        "tag-struct",
        "Anything, with `@class`: gives that its typedef's name as a tag.",
        tag_struct,
    )],
    ..Extension::of("unnamed-struct-destructor")
};

fn may_name_untagged_class(item: &Item) -> bool {
    pattern!(r"(?:typedef|=)\s*(?:volatile\s+)?(?:struct|class|union)\s*(?:[{:]|alignas|\[\[)|\}\s*typedef\s+\w+\s*;")
        .is_match(&item.text)
}

/// Whether a class has no tag, gets its name from a typedef outside any function, and needs no
/// destructor.
fn is_named_by_typedef<'a>(program: &Program<'a>, class: At<'a>) -> bool {
    let declaration = class.node.ancestors().find(|ancestor| !ancestor.is("type_descriptor"));
    class.node.field("name").is_none()
        && declaration.is_some_and(|node| {
            node.is_any(["type_definition", "alias_declaration"]) && !node.has_keyword("const")
        })
        && functions::innermost(class.node).is_none()
        && !program.has_destructor(Type::Record(class.node, class.env))
}

/// The classes whose destructor the standard library calls through `std::destroy_at` for a node.
fn destroyed_by_library<'a>(program: &Program<'a>, at: At<'a>) -> Vec<At<'a>> {
    let made = |whole: Type<'a>| program.parts_outside(whole, is_made_elsewhere);
    let operand =
        || at.node.first_child().map(|it| program.type_of(at.with(it))).unwrap_or_default();
    let parts = match at.node.kind() {
        "declaration" if at.node.has_keyword("extern") => Vec::new(),
        "declaration" => at
            .node
            .declared()
            .into_iter()
            .filter(|decl| decl.kind == DeclKind::Variable)
            .flat_map(|decl| {
                let whole = program.declared_type(Entity { decl, env: at.env });
                if decl.initializer().is_some() {
                    return made(whole);
                }
                program.parts_outside(whole, |it| {
                    is_made_elsewhere(it) && !has_defaulted_constructor(it)
                })
            })
            .collect(),
        "compound_literal_expression" => made(program.type_of(at)),
        "assignment_expression" if at.node.operator() == "=" => {
            program.parts_outside(operand(), has_own_assignment)
        }
        "delete_expression" => match operand().pointee() {
            // A virtual destructor is compiled with its class's table.
            whole if program.has_virtual_destructor(whole) => Vec::new(),
            whole => program.parts_outside(whole, is_destroyed_elsewhere),
        },
        // A constructor destroys the members if it throws.
        "function_definition" if !is_delegating(at.node) => {
            program.class_made_or_destroyed_by(at).map_or(Vec::new(), |class| {
                let is_own = |record| matches!(class, Type::Record(own, _) if own == record);
                program.parts_outside(class, |record| !is_own(record) && is_made_elsewhere(record))
            })
        }
        _ => return destroyed_by_call(program, at).unwrap_or_default(),
    };
    parts.into_iter().flat_map(elements).collect()
}

/// Whether a constructor leaves the members to another one.
fn is_delegating(function: Node) -> bool {
    let called = || function.child("field_initializer_list")?.first_child()?.first_child();
    let pair = functions::declaration(function).zip(called());
    pair.is_some_and(|(own, called)| own.name.base_name() == called.text())
}

/// Whether a class only declares a constructor and its destructor. A constructor with a body counts
/// by itself.
fn is_made_elsewhere(class: Node) -> bool {
    let mut constructors = methods(class).filter(functions::is_constructor);
    constructors.any(|it| !it.node.is("function_definition")) && is_destroyed_elsewhere(class)
}

fn has_defaulted_constructor(class: Node) -> bool {
    let mut constructors = methods(class).filter(functions::is_constructor);
    constructors.any(|it| is_defaulted(&it) && functions::parameters(it.node).next().is_none())
}

fn is_destroyed_elsewhere(class: Node) -> bool {
    methods(class).any(|it| it.name.is("destructor_name") && !it.node.is("function_definition"))
}

fn has_own_assignment(class: Node) -> bool {
    methods(class).any(|it| it.name.base_name() == "operator=" && !is_defaulted(&it))
}

fn destroyed_by_call<'a>(program: &Program<'a>, call: At<'a>) -> Option<Vec<At<'a>>> {
    let function = call.field("function")?;
    let object = function.node.only("field_expression").and_then(|_| program.object_type(function));
    let direct = |ty: Type<'a>| {
        if let Type::Record(node, env) = ty { vec![At { node, env }] } else { Vec::new() }
    };
    Some(match (&*functions::called_name(call.node)?.base_name(), object) {
        ("destroy_at" | "destroy_n" | "destroy", None) if program.callee(call).is_none() => {
            direct(program.type_of(call.with(functions::arguments(call.node).next()?)).pointee())
        }
        ("reset" | "emplace", Some(Type::Foreign("optional", &[Arg::Type(value)]))) => {
            direct(value)
        }
        (
            "push_back" | "emplace_back" | "resize" | "reserve" | "clear" | "pop_back" | "erase"
            | "insert" | "assign",
            Some(container),
        ) => elements(container),
        (_, None) => {
            program.parts(program.type_named(function)).into_iter().flat_map(elements).collect()
        }
        _ => Vec::new(),
    })
}

fn elements(container: Type<'_>) -> Vec<At<'_>> {
    match container {
        Type::Foreign("vector" | "priority_queue", &[Arg::Type(Type::Record(node, env)), ..]) => {
            vec![At { node, env }]
        }
        Type::Foreign("vector", &[Arg::Type(inner), ..]) => elements(inner),
        _ => Vec::new(),
    }
}

fn tag_struct(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let class = rewrite.capture("@class")?.node;
    let declaration =
        class.ancestors().find(|ancestor| !ancestor.is("type_descriptor")).expected()?;
    let name = declaration
        .fields("declarator")
        .find(|field| field.is("type_identifier"))
        .or(declaration.field("name"))
        .expected()?;
    if class.descendants().any(|node| node.text() == name.text()) {
        return refuse("the struct has or uses another thing of the name that the tag would get");
    }
    // The tag goes before the bases, if there are any.
    let next = class.child("base_class_clause").or(class.field("body")).expected()?;
    let next = verbatim(next.all_children().next().expected()?)?;
    let head = next.with_range(0..next.source.text[..next.range.start].trim_end().len());
    let line = next.source.text[next.source.line_at(head.range.end)].trim_start();
    let is_line_closed =
        (line.contains("//") || line.starts_with('#')) && next.source.starts_line(next.range.start);
    let edit = if is_line_closed {
        insert_before(&next, format!("{} ", name.text()))
    } else {
        insert_after(&head, format!(" {}", name.text()))
    };
    // In C, a tag and a typedef of one name can be different types.
    let alias = declaration.declared().into_iter().find(|decl| decl.name == name).expected()?;
    let rival = mentions::unseen(rewrite, alias).into_iter().find(|other| {
        matches!(other.previous(), "struct" | "union" | "enum")
            && (is_header(other.span.path()) || has_extension(other.span.path(), &["c"]))
    });
    let caveat = rival.map(|other| {
        format!(
            "C code may not compile, as {} has a tag of that name",
            mentions::place(&other.span)
        )
    });
    Ok(Draft::new(vec![edit]).unsafe_for(caveat).unsafe_for(macros::second_definition(
        rewrite,
        name.span().text(),
        Reliance::Form,
    )))
}

fn may_call_destructor(item: &Item) -> bool {
    item.text.match_indices('~').any(|(at, _)| {
        let before = item.text[..at].trim_end();
        before.ends_with('.') || before.ends_with("->")
    })
}
