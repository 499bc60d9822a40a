//! Three or more gotos share a label in device code that is built with `-G`.

use super::Extension;
use crate::facts::jumps::{in_same_function, label_name};
use crate::facts::{Found, Witness, functions, jumps};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, refuse, separator, verbatim,
    with_trailing_comment,
};
use crate::rules::vocabulary::syntactic;
use crate::syntax::{Node, occurrences};
use crate::text::{Edit, Span};

pub const EXTENSION: Extension = Extension {
    measures: &[syntactic(
        "gotos",
        "How many gotos jump to the same label as this one, itself included.",
        |_, at| {
            let all = gotos_to_same_label(at.node);
            let certain = all.iter().filter(|goto| !goto.is_doubtful() || at.node.is_doubtful());
            let others = certain
                .clone()
                .filter(|&&goto| goto != at.node)
                .map(|&goto| Witness::new(goto, "this goto shares the label"));
            vec![Found::new(at).counting(certain.count()).shown_by(others)]
        },
    )],
    rewriters: &[Rewriter::new(
        "split-label",
        "A `goto`: gives it a label of its own.",
        split_label,
    )],
    ..Extension::of("shared-goto-label")
};

/// Every `goto` with the same target, this one included.
fn gotos_to_same_label(goto: Node<'_>) -> Vec<Node<'_>> {
    in_same_function(goto, "goto_statement")
        .filter(|&node| label_name(node) == label_name(goto))
        .collect()
}

fn split_label(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let goto = rewrite.finding()?.node;
    let labelled = jumps::target(goto).expected()?;
    if labelled.is_doubtful() && !goto.is_doubtful() {
        return refuse("the label is in a branch of `#if` that may be off");
    }
    let label = verbatim(labelled.field("label").expected()?)?;
    let function = functions::innermost(goto).expected()?.span();
    let is_label = |span: &Span| {
        function.contains(span) && span.source.text[span.range.end..].trim_start().starts_with(':')
    };
    if occurrences(&label.source, label.text()).filter(is_label).count() > 1 {
        return refuse("the label is written more than once, in branches of `#if` or in lambdas");
    }
    let name = rewrite.fresh_name(label.text());
    let edits = vec![
        Edit::replace(verbatim(goto.field("label").expected()?)?, &name),
        insert_after(
            &with_trailing_comment(&verbatim(labelled.child(":").expected()?)?, &separator(&label)),
            format!("{}{name}:", separator(&label)),
        ),
    ];
    Ok(Draft::new(edits).declaring([name]))
}
