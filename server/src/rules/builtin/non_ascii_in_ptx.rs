//! A character outside ASCII gets into the PTX.

use super::{Extension, Trigger};
use crate::facts::{Found, Witness};
use crate::rules::vocabulary::syntactic;
use crate::syntax::{Item, NEARBY_LINES, Node, Qualifier};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger { name: "<non-ascii>", within: None, test: is_near_non_ascii }],
    properties: &[syntactic(
        "after-non-ascii",
        "A node whose first line, or one of the two above it, has a character outside ASCII.",
        |_, at| {
            Vec::from_iter(
                non_ascii_near(at.node).map(|witness| Found::new(at).shown_by([witness])),
            )
        },
    )],
    ..Extension::of("non-ascii-in-ptx")
};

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
