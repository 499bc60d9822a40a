//! Replacements in a text.

use super::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    /// Each `\n` of `text` becomes the line end that the file uses there.
    pub fn replace(span: Span, text: impl AsRef<str>) -> Self {
        let text = text
            .as_ref()
            .replace("\r\n", "\n")
            .replace('\n', span.source.newline_at(span.range.start));
        Self { span, text }
    }

    /// Whether the result of making both edits would depend on their order.
    pub fn conflicts_with(&self, other: &Edit) -> bool {
        let (a, b) = (&self.span.range, &other.span.range);
        self.span.path() == other.span.path()
            && (a.start == b.start || (a.start < b.end && b.start < a.end))
    }
}

/// Makes edits that do not overlap. Insertions at one place keep their order.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.range.start, edit.span.range.end));
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.push_str(&text[copied..edit.span.range.start]);
        result.push_str(&edit.text);
        copied = edit.span.range.end;
    }
    result + &text[copied..]
}
