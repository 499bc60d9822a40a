//! A character outside ASCII gets into the PTX.

use super::{Extension, Trigger};
use crate::facts::{At, Found, Program, Unroll, Value, Witness, functions, is_name};
use crate::rules::vocabulary::{fact, syntactic, when};
use crate::syntax::{Item, NEARBY_LINES, Node, Qualifier};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger { name: "<non-ascii>", within: None, test: is_near_non_ascii }],
    properties: &[
        syntactic(
            "after-non-ascii",
            "A node whose first line, or one of the two above it, has a character outside ASCII.",
            |_, at| {
                Vec::from_iter(
                    non_ascii_near(at.node).map(|witness| Found::new(at).shown_by([witness])),
                )
            },
        ),
        fact(
            "leaves-code",
            "A statement, a declarator or a condition whose line has code of its own in the PTX.",
            |program, at| when(leaves_code(program, at), at),
        ),
    ],
    ..Extension::of("non-ascii-in-ptx")
};

fn leaves_code<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let Some(parent) = at.node.parent().map(|node| at.with(node)) else { return true };
    let optimises = !program.mode().device_debug;
    let is_known = |part: Option<At<'a>>| {
        optimises && part.is_some_and(|it| matches!(program.value(it), Value::Known(_)))
    };
    match at.node.kind() {
        // A function that is inlined has no code for its head.
        "function_declarator" if let Some(function) = functions::owner(at.node) => {
            let has = |qualifier| program.is_qualified(function, qualifier);
            let may_stay = || !optimises || needs_own_copy(program, function);
            has(Qualifier::Global)
                || has(Qualifier::NoInline)
                || (!has(Qualifier::ForceInline) && may_stay())
        }
        // Storing a parameter in a member is no code once the constructor is inlined.
        "field_initializer" => {
            !optimises || at.node.descendants().any(|it| it.kind().ends_with("_expression"))
        }
        "init_declarator"
            if let Some(header) = parent.node.parent().and_then(|it| it.only("for_statement")) =>
        {
            let header = at.with(header);
            let is_laid_out = matches!(program.unroll(header), Unroll::Fully)
                && program.trip_count(header).is_some();
            !(optimises && is_laid_out)
        }
        "init_declarator" => {
            let variables = program.variables_of(parent);
            let own = variables.iter().find(|it| at.node.contains(it.decl.name));
            !(parent.node.has_keyword("static")
                || own.is_some_and(|&it| program.is_folded(it))
                || is_known(at.field("value")))
        }
        "condition_clause" => !is_known(Some(at)),
        _ => true,
    }
}

/// Whether other files may call a function, or it calls itself, or its address is taken.
fn needs_own_copy<'a>(program: &Program<'a>, function: Node<'a>) -> bool {
    let is_plain_call = |mention: &Node| {
        let mut around = mention.ancestors().take_while(|&it| is_name(it)).chain([*mention]);
        !function.contains(*mention)
            && around.any(|it| it.fills("function") || it.fills("declarator"))
    };
    (program.mode().rdc && functions::is_external(function))
        || functions::name(function)
            .is_some_and(|name| !program.mentions(name).iter().all(is_plain_call))
}

fn non_ascii_near(node: Node) -> Option<Witness> {
    let span = node.span();
    let (source, line) = (&span.source, span.line() - 1);
    let lines = source.lines().range(&source.text, line.saturating_sub(NEARBY_LINES)).start
        ..source.line_at(span.range.start).end;
    let (offset, character) =
        source.text[lines.clone()].char_indices().rfind(|(_, character)| !character.is_ascii())?;
    let start = lines.start + offset;
    Some(Witness {
        span: span.with_range(start..start + character.len_utf8()),
        message: "this is not ASCII".into(),
    })
}

fn is_near_non_ascii(item: &Item) -> bool {
    let (source, extent) = (&item.source, item.extent());
    let line = source.lines().line_of(extent.start);
    let lines = source.lines().range(&source.text, line.saturating_sub(NEARBY_LINES)).start
        ..source.line_at(extent.end).end;
    let has_device_code = item.has(Qualifier::Device)
        || item.has(Qualifier::Global)
        || item.heads.iter().any(|head| head.is_member);
    let is_ascii = || {
        item.text.is_ascii()
            && source.text[lines].is_ascii()
            && item.spliced_headers().all(|it| it.text.is_ascii())
    };
    has_device_code && !is_ascii()
}
