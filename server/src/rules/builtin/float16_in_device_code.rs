//! Device code uses `_Float16` or `__fp16`.

use super::Extension;
use crate::facts::{At, Program, Reach};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, above_comments, insert_before, refuse,
};
use crate::syntax::{Lexer, Node, occurrences};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "use-half",
        "Anything: writes `__half` for `_Float16` throughout the unit.",
        use_half,
    )],
    ..Extension::of("float16-in-device-code")
};

fn use_half(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    const HEADER: &str = "cuda_fp16.h";
    let names = ["_Float16", "__fp16"];
    if let Some(mixed) = mixed_operation(rewrite.program, &names) {
        return refuse(format!(
            "line {} mixes it with another type, which is ambiguous for `__half`",
            mixed.span().line()
        ));
    }
    let files = rewrite.program.unit().files.iter().map(|file| &file.source);
    let mut edits = Vec::new();
    for source in files {
        let mentions: Vec<_> = names.iter().flat_map(|name| occurrences(source, name)).collect();
        let Some(first) = mentions.iter().min_by_key(|span| span.range.start) else { continue };
        if !source.text[..first.range.start].contains(HEADER) {
            // The `#include` goes after the opening comment, where no `#if` or namespace can
            // enclose it.
            let first_token = Lexer::code(&source.text, 0..source.text.len()).next().expected()?;
            let code = first_token.range.start;
            let is_directive = source.text[code..].starts_with('#');
            let start = if source.starts_line(code) { source.line_at(code).start } else { code };
            let top = first.with_range(above_comments(&first.with_range(start..start)).range);
            edits.push(insert_before(
                &top,
                format!("#include <{HEADER}>\n{}", if is_directive { "" } else { "\n" }),
            ));
        }
        edits.extend(mentions.into_iter().map(|span| Edit::replace(span, "__half")));
    }
    Ok(Draft::new(edits))
}

/// An operator of the main file or of device code with one operand of these types, and one of
/// another.
fn mixed_operation<'a>(program: &Program<'a>, names: &[&str]) -> Option<Node<'a>> {
    let is_mixed = |at: At<'a>| {
        let operands = at.node.children().filter(|child| child.role() != "condition");
        operands
            .filter(|&operand| names.contains(&program.type_of(at.with(operand)).name().as_str()))
            .count()
            == 1
    };
    let nodes = program
        .unit()
        .main_items()
        .chain(program.graph(Reach::Generated).items.clone())
        .flat_map(|item| item.root().descendants());
    let mut operations =
        nodes.filter(|node| matches!(node.kind(), "binary_expression" | "conditional_expression"));
    operations.find(|&node| {
        program.reached(node, Reach::Instantiated).into_iter().any(|found| is_mixed(found.at))
    })
}
