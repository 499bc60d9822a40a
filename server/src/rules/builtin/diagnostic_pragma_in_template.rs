//! A pragma that pushes or pops the warning state stands inside a template.

use super::{Extension, Trigger};
use crate::facts::{Found, Witness};
use crate::rules::vocabulary::syntactic;
use crate::syntax::{Item, MarkKind};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger { name: "<diagnostic pragma>", within: None, test: has_diagnostic_pragma }],
    properties: &[syntactic(
        "diagnostic-pragma",
        "A node with a pragma inside it that pushes or pops the warning state.",
        |_, at| {
            let range = at.node.range();
            let mark = at.node.item.marks.iter().find(|mark| {
                matches!(mark.kind, MarkKind::Diagnostic)
                    && range.start < mark.offset
                    && mark.offset < range.end
            });
            let Some(mark) = mark else { return Vec::new() };
            let witness = Witness { span: mark.span.clone(), message: "the pragma is here".into() };
            vec![Found::new(at).doubted(mark.doubtful).shown_by([witness])]
        },
    )],
    ..Extension::of("diagnostic-pragma-in-template")
};

fn has_diagnostic_pragma(item: &Item) -> bool {
    item.marks.iter().any(|mark| matches!(mark.kind, MarkKind::Diagnostic))
}
