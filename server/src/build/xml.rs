//! What the readers of XML projects share.

use std::sync::Arc;

use roxmltree::{Document, Node};

use super::problem;
use crate::syntax::Gap;
use crate::text::{Columns, Position, Source, Span};

/// The parser recurses into elements.
const MAX_DEPTH: usize = 200;

/// A document type is refused, so no entity can expand.
pub fn parse(source: &Arc<Source>) -> Result<Document<'_>, Gap> {
    if let Some(at) = too_deep(&source.text) {
        return Err(problem(Span::new(source, at..at), format!("its elements nest over the limit of {MAX_DEPTH}")));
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
    static TAG: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#"(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[^!?](?:[^<>"']|"[^"]*"|'[^']*')*>"#)
            .expect("is valid")
    });
    if text.matches('<').count() <= MAX_DEPTH {
        return None;
    }
    let mut depth = 0usize;
    let mut tags = TAG.find_iter(text).filter(|tag| !tag.as_str().starts_with("<!") && !tag.as_str().ends_with("/>"));
    let deepest = tags.find(|tag| {
        depth = if tag.as_str().starts_with("</") { depth.saturating_sub(1) } else { depth + 1 };
        depth > MAX_DEPTH
    });
    deepest.map(|tag| tag.start())
}

pub fn children<'a, 'text>(node: Node<'a, 'text>, name: &'a str) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(name))
}

/// An element's text, without its comments.
pub fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|it| it.text()).collect::<String>().trim().to_owned()
}
