//! Turns `auto` parameters into named template parameters.

use super::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, indentation, insert_before, refuse, separator, verbatim,
    written,
};
use super::{heads, mentions};
use crate::facts::functions;
use crate::syntax::{DeclKind, Node};
use crate::text::Edit;

pub fn placeholders(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    functions::parameters(function).filter(|&parameter| functions::is_placeholder(parameter))
}

pub fn name_first<'a>(
    rewrite: &Rewrite<'a, '_>,
    function: Node<'a>,
    count: usize,
) -> Result<Draft, Refusal> {
    let mut names: Vec<String> = Vec::new();
    for (index, parameter) in placeholders(function).take(count).enumerate() {
        let own = parameter
            .declared()
            .first()
            .map_or(format!("arg{index}"), |decl| decl.name.text().to_owned());
        let name = rewrite.fresh_name(&format!("{}Type", pascal_case(&own)));
        names.push(if names.contains(&name) {
            rewrite.fresh_name(&format!("{name}{index}"))
        } else {
            name
        });
    }
    let mut edits = Vec::new();
    let others = rewrite.program.redeclarations(function).iter().map(|decl| decl.node);
    for declaration in std::iter::once(function).chain(others) {
        check_constraints_can_move(declaration, count)?;
        edits.extend(rewrite_declaration(rewrite, declaration, &names)?);
    }
    let has_requires =
        function.parent().is_some_and(|head| head.child("requires_clause").is_some());
    let draft =
        Draft::new(edits).declaring(names).unsafe_for(unchanged_declaration(rewrite, function));
    Ok(draft.unsafe_if(
        has_requires && constraints(function, count).next().is_some(),
        "the parameter's concept is now checked before the `requires` clause",
    ))
}

/// A caveat, if the function may have a declaration that the fix does not reach. nvcc takes
/// `f(auto)` and `template <class T> f(T)` for two functions.
fn unchanged_declaration<'a>(rewrite: &Rewrite<'a, '_>, function: Node<'a>) -> Option<String> {
    let own = functions::declaration(function).filter(|_| !function.is("lambda_expression"))?;
    let (name, changed) = (own.name.base_name(), rewrite.program.redeclarations(function));
    for node in mentions::seen(rewrite, &name) {
        let mut declared = node.declarations_of(&name).filter(|decl| decl.name.contains(node));
        let is_left = declared.any(|other| {
            other.kind == DeclKind::Function
                && other != own
                && !changed.contains(&other)
                && (other.is_friend() || (own.is_friend() && !functions::has_body(other.node)))
                && placeholders(other.node).count() == placeholders(function).count()
        });
        if is_left {
            let place = mentions::place(&node.span());
            return Some(format!("the declaration of `{name}` at {place} must change too"));
        }
    }
    // A member that its class defines can be declared again only as a friend.
    let is_method = own.is_member() && !own.is_friend();
    let unseen = mentions::unseen(rewrite, own);
    let other =
        unseen.iter().find(|one| one.is_declaration() && (!is_method || one.follows("friend")));
    other.map(mentions::unseen_caveat)
}

/// The concepts of the first `count` placeholders.
fn constraints(function: Node<'_>, count: usize) -> impl Iterator<Item = Node<'_>> {
    placeholders(function).take(count).filter_map(|node| node.field("type")?.field("constraint"))
}

/// A template head sees neither the function's parameters nor, outside its class, the members.
fn check_constraints_can_move(function: Node, count: usize) -> Result<(), Refusal> {
    let parameters: Vec<_> = functions::parameters(function).flat_map(Node::declared).collect();
    let is_parameter = |node: Node| parameters.iter().any(|decl| decl.name.text() == node.text());
    let is_outside = functions::name(function).is_some_and(|name| !name.qualifiers().is_empty());
    for arguments in constraints(function, count).filter_map(Node::template_arguments) {
        if is_outside || arguments.descendants().any(is_parameter) {
            return refuse("the concept's arguments use names that a template head does not see");
        }
    }
    Ok(())
}

fn pascal_case(name: &str) -> String {
    let capitalised = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    name.split('_')
        .map(capitalised)
        .collect::<String>()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .to_owned()
}

fn rewrite_declaration(
    rewrite: &Rewrite,
    function: Node,
    names: &[String],
) -> Result<Vec<Edit>, Refusal> {
    let (mut edits, mut added) = (Vec::new(), Vec::new());
    for (parameter, name) in placeholders(function).zip(names) {
        let specifier = parameter.field("type").expected()?;
        let constraint = specifier.field("constraint").map(written).transpose()?;
        let pack = if parameter.is("variadic_parameter_declaration") { "..." } else { "" };
        added.push(format!(
            "{}{pack} {name}",
            constraint.as_ref().map_or("class", |span| span.text())
        ));
        verbatim(specifier.child("auto").expected()?)?;
        edits.push(Edit::replace(written(specifier)?, name));
    }
    if added.len() != names.len() {
        return refuse("another declaration of the function spells its parameters differently");
    }
    let added = added.join(", ");
    let class_heads = functions::name(function)
        .into_iter()
        .flat_map(Node::qualifiers)
        .filter(|node| node.is("template_type"))
        .count();
    let heads = function.ancestors().take_while(|ancestor| {
        ancestor.is("template_declaration") || ancestor.is("friend_declaration")
    });
    let heads: Vec<Node> = heads
        .chain(function.only("lambda_expression"))
        .filter_map(|node| node.field("template_parameters").or(node.field("parameters")))
        .collect();
    let own_head = if heads.len() > class_heads { heads.first() } else { None };
    edits.push(match own_head {
        Some(list) => {
            insert_before(&verbatim(list.all_children().last().expected()?)?, format!(", {added}"))
        }
        None if function.is("lambda_expression") => {
            insert_before(&written(function.field("declarator").expected()?)?, format!("<{added}>"))
        }
        None => {
            let friend = function.parent().filter(|parent| parent.is("friend_declaration"));
            let span = heads::start(rewrite, friend.unwrap_or(function), function)?;
            // The head may go before an `#if`, which is indented less than the function.
            let own = function.span();
            let pad = indentation(&own)
                .strip_prefix(indentation(&span))
                .filter(|_| span.source.starts_line(span.range.start));
            insert_before(
                &span,
                format!("{}template <{added}>{}", pad.unwrap_or_default(), separator(&span)),
            )
        }
    });
    Ok(edits)
}
