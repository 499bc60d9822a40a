//! An extended lambda captures more variables in one pass than in the other.

use std::sync::Arc;

use super::{Extension, UnitTrigger};
use crate::facts::{At, Found, Program, Type, Witness, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, ends_line, indentation, indentation_step, insert_after,
    refuse, rest_of_line, verbatim,
};
use crate::rules::fixes::{Rewriter, guards, macros};
use crate::rules::vocabulary::fact;
use crate::syntax::{Item, Node, Unit};
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger {
        name: "<lambda that differs for the host>",
        find: changed_lambdas,
    }],
    links: &[fact(
        "one-sided-capture",
        "For a lambda with more captures in one pass: a variable that only that pass captures.",
        |program, at| Vec::from_iter(one_sided_capture(program, at)),
    )],
    rewriters: &[Rewriter::new(
        "mention-captures",
        "Anything, with `@lambda`: uses all its captures first, in every pass.",
        mention_captures,
    )],
    ..Extension::of("capture-depends-on-cuda-arch")
};

fn changed_lambdas<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    program.items_changed_on_host(|unit| {
        let copies = |item: &Item| pattern!(r"\[\s*=\s*[\],]").is_match(&item.text);
        unit.items_passing("lambda that copies", Some("__device__"), copies)
    })
}

/// The same lambda as the host pass reads it.
fn on_host<'a>(host: &'a Unit, lambda: Node<'a>) -> Option<Node<'a>> {
    let (start, place) =
        (lambda.span().start(), lambda.item.place_in_own_file(lambda.range().start));
    let item = host.items_mentioning("__device__").find(|item| {
        Arc::ptr_eq(&item.source, &lambda.item.source) && item.extent().contains(&place)
    })?;
    let mut same = item
        .root()
        .descendants()
        .filter(|node| node.is("lambda_expression") && node.span().start() == start);
    // The lambdas of one macro all start at its call, and cannot be told apart.
    let first = same.next()?;
    (same.next().is_none() && !item.root().has_error()).then_some(first)
}

/// The declared name of each variable that a lambda captures, without the members.
fn captured<'a>(program: &Program<'a>, lambda: Node<'a>) -> Vec<Node<'a>> {
    // Unlike C++, nvcc also captures a constant, unless only the compiler reads it.
    let is_read_at_run_time = |mention: Node<'a>| {
        !mention.ancestors().take_while(|&it| it != lambda).any(|it| needs_constant(it, mention))
    };
    let variables = program.captures_and_constants(At::new(lambda), is_read_at_run_time);
    let declared = variables.into_iter().map(|variable| variable.decl);
    declared.filter(|decl| !decl.is_member()).map(|decl| decl.name).collect()
}

/// The first mention that makes a lambda capture `this`, unless its list does so in every pass.
fn use_of_this<'a>(program: &Program<'a>, lambda: Node<'a>) -> Option<Node<'a>> {
    if lambda.field("captures")?.descendants().any(|it| it.is("this")) {
        return None;
    }
    let is_bare = |name: Node| {
        name.is("identifier") && !name.parent().is_some_and(|it| it.is("qualified_identifier"))
    };
    let is_member = |name: Node<'a>| {
        program.lookup(At::new(name)).iter().any(|it| {
            it.decl.is_member()
                && !it.decl.node.has_keyword("static")
                && !lambda.contains(it.decl.name)
        })
    };
    lambda.descendants().find(|&it| it.is("this") || (is_bare(it) && is_member(it)))
}

fn needs_constant(around: Node, mention: Node) -> bool {
    let is_in = |field| around.field(field).is_some_and(|it| it.contains(mention));
    match around.kind() {
        "template_argument_list" | "array_declarator" | "enumerator" | "alignas_qualifier" => true,
        "declaration" => around.has_keyword("constexpr"),
        // A capture there is an ordinary error.
        "if_statement" => around.child("constexpr").is_some() && is_in("condition"),
        "case_statement" => is_in("value"),
        _ => false,
    }
}

fn one_sided_capture<'a>(program: &Program<'a>, at: At<'a>) -> Option<Found<'a>> {
    let lambda = at.node;
    // A lambda that device code makes is never passed from the host.
    if program.is_device_code(functions::innermost(lambda)?) {
        return None;
    }
    let all_of =
        |lambda| [captured(program, lambda), Vec::from_iter(use_of_this(program, lambda))].concat();
    let for_device = all_of(lambda);
    let mut found = None;
    for host in program.host_units() {
        let twin = on_host(host, lambda)?;
        let for_host = all_of(twin);
        let (more, fewer) = match for_device.len().cmp(&for_host.len()) {
            std::cmp::Ordering::Greater => (&for_device, &for_host),
            std::cmp::Ordering::Less => (&for_host, &for_device),
            std::cmp::Ordering::Equal => return None,
        };
        let extra = more.iter().find(|name| fewer.iter().all(|it| it.text() != name.text()))?;
        let is_conditional = [lambda, twin].iter().any(|node| node.item.has_doubt(&node.range()));
        let mut names = lambda.descendants().chain(twin.descendants());
        let mention = names.find(|it| it.is("identifier") && it.text() == extra.text());
        let witness = mention.map(|it| Witness::new(it, "only one pass uses it here"));
        found = Some(Found::new(At::new(*extra)).doubted(is_conditional).shown_by(witness));
    }
    found
}

/// Captures are stored in the order of their first use, so all are mentioned, and not only those
/// that one pass lacks.
fn mention_captures(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, lambda) = (rewrite.program, rewrite.capture("@lambda")?.node);
    let twin = on_host(program.host_units().first().expected()?, lambda).expected()?;
    let for_device = captured(program, lambda);
    let (mut uses, mut caveat) = (Vec::new(), None);
    for name in for_device.iter().copied().chain(captured(program, twin)) {
        let is_declared_for = |lambda: Node| {
            lambda.declarations_of(name.text()).any(|decl| decl.name.span() == name.span())
        };
        if !is_declared_for(lambda) || !is_declared_for(twin) {
            return refuse(format!("only one pass declares `{}`", name.text()));
        }
        if name.ancestors().any(|node| node.is("variadic_declarator")) {
            return refuse(format!("`{}` is a pack", name.text()));
        }
        let mention = format!("(void){};", name.text());
        if !uses.contains(&mention) {
            uses.push(mention);
            caveat = caveat.or_else(|| missing_elsewhere(rewrite, name, lambda));
            if !for_device.contains(&name) && may_be_for_host_only(program, name) {
                caveat.get_or_insert(format!(
                    "the device pass now captures `{}`, and may be unable to copy or destroy it",
                    name.text()
                ));
            }
        }
    }
    if use_of_this(program, lambda).or(use_of_this(program, twin)).is_some() {
        uses.push("(void)this;".into());
    }
    let brace = verbatim(lambda.field("body").and_then(|body| body.child("{")).expected()?)?;
    let uses = uses.join(" ");
    let edit = if ends_line(&brace) {
        let (outer, step) = (indentation(&brace), indentation_step(&brace));
        insert_after(&rest_of_line(&brace), format!("\n{outer}{step}{uses}"))
    } else {
        insert_after(&brace, format!(" {uses}"))
    };
    Ok(Draft::new(vec![edit]).unsafe_for(caveat))
}

/// A caveat, if some builds may have the lambda and not the declaration of a variable.
fn missing_elsewhere(rewrite: &Rewrite, name: Node, lambda: Node) -> Option<String> {
    let span = name.span();
    let between = span.source.text.get(span.range.end..lambda.span().range.start);
    if between.is_some_and(macros::leaves_branch) {
        return Some(format!(
            "`{}` is declared under an `#if`, so other builds may lack it",
            name.text()
        ));
    }
    if name.item.is_plain(&name.range()) {
        return None;
    }
    let call = guards::text_before(name, name) + span.text();
    macros::second_definition(rewrite, &call, Reliance::Form)
}

/// Whether copying or destroying a variable may run host code. In doubt, it may.
fn may_be_for_host_only<'a>(program: &Program<'a>, name: Node<'a>) -> bool {
    let of = program.type_of(At::new(name)).without_reference();
    let is_opaque = |part: Type| match part {
        Type::Foreign(name, _) => name != "array",
        _ => !part.is_known(),
    };
    guards::copies_run_code(program, of) || program.parts(of).into_iter().any(is_opaque)
}
