//! What the readers of XML projects share.

use std::sync::Arc;

use roxmltree::{Document, Node};

use super::problem;
use crate::syntax::Gap;
use crate::text::{Columns, Edit, Position, Source, Span, pattern};

/// The parser recurses into elements.
const MAX_DEPTH: usize = 200;

/// A document type is refused, so no entity can expand.
pub fn parse(source: &Arc<Source>) -> Result<Document<'_>, Gap> {
    if let Some(at) = too_deep(&source.text) {
        return Err(problem(
            Span::new(source, at..at),
            format!("its elements nest over the limit of {MAX_DEPTH}"),
        ));
    }
    Document::parse(&source.text).map_err(|why| {
        let at = match why {
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                source.text.trim_end().len()
            }
            _ => {
                let line = Position { line: why.pos().row as usize - 1, column: 0 };
                source.lines().offset(&source.text, line, Columns::Characters)
            }
        };
        problem(Span::new(source, at..at), format!("its XML is not accepted ({why})"))
    })
}

fn too_deep(text: &str) -> Option<usize> {
    if text.matches('<').count() <= MAX_DEPTH {
        return None;
    }
    let mut depth = 0usize;
    let tags =
        pattern!(r#"(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[^!?](?:[^<>"']|"[^"]*"|'[^']*')*>"#);
    for found in tags.find_iter(text) {
        let tag = found.as_str();
        if tag.starts_with("<!") || tag.ends_with("/>") {
            continue;
        }
        depth = if tag.starts_with("</") { depth.saturating_sub(1) } else { depth + 1 };
        if depth > MAX_DEPTH {
            return Some(found.start());
        }
    }
    None
}

pub fn children<'a, 'text>(
    node: Node<'a, 'text>,
    name: &'a str,
) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(name))
}

/// An element's text, without its comments.
pub fn text(node: Node) -> String {
    node.children()
        .filter(Node::is_text)
        .filter_map(|child| child.text())
        .collect::<String>()
        .trim()
        .to_owned()
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// What the file indents an element by, beyond its parent.
fn step<'a>(file: &'a Source, node: Node) -> &'a str {
    let indentation = |node: Node| file.indentation_at(node.range().start);
    let pair = node
        .first_element_child()
        .map(|child| (node, child))
        .or(node.parent_element().map(|parent| (parent, node)));
    let step = pair.and_then(|(outer, inner)| indentation(inner).strip_prefix(indentation(outer)));
    step.filter(|step| !step.is_empty()).unwrap_or("  ")
}

/// Lines to stand in an element's place. Each leading tab of theirs becomes one step of the file's
/// indentation.
pub fn laid_out(file: &Source, node: Node, lines: &[String]) -> String {
    let indented = |line: &String| {
        let bare = line.trim_start_matches('\t');
        step(file, node).repeat(line.len() - bare.len()) + bare
    };
    lines
        .iter()
        .map(indented)
        .collect::<Vec<_>>()
        .join(&format!("\n{}", file.indentation_at(node.range().start)))
}

pub fn append_children(file: &Arc<Source>, node: Node, lines: &[String]) -> Edit {
    let range = node.range();
    let indentation = file.indentation_at(node.range().start);
    let inner: Vec<String> = lines.iter().map(|line| format!("\t{line}")).collect();
    let inner = format!("\n{indentation}{}", laid_out(file, node, &inner));
    let text = &file.text[range.clone()];
    if let Some(open) = text.strip_suffix("/>") {
        let start = range.start + open.trim_end().len();
        return Edit::replace(
            Span::new(file, start..range.end),
            format!(">{inner}\n{indentation}</{}>", node.tag_name().name()),
        );
    }
    let content = &text[..text.rfind("</").unwrap_or_default()];
    let at = range.start + content.trim_end().len();
    let closes_on_own_line = content[content.trim_end().len()..].contains('\n');
    Edit::replace(
        Span::new(file, at..at),
        if closes_on_own_line { inner } else { format!("{inner}\n{indentation}") },
    )
}

pub fn set_attribute(file: &Arc<Source>, node: Node, name: &str, value: &str) -> Edit {
    let after_name = node.range().start + 1 + node.tag_name().name().len();
    match node.attribute_node(name) {
        Some(old) => {
            Edit::replace(Span::new(file, old.range()), format!("{name}=\"{}\"", escaped(value)))
        }
        None => Edit::replace(
            Span::new(file, after_name..after_name),
            format!(" {name}=\"{}\"", escaped(value)),
        ),
    }
}
