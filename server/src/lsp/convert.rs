//! Spans and edits in the protocol's terms.

use std::collections::BTreeMap;
use std::path::Path;

use tower_lsp_server::ls_types::{
    DocumentChanges, Location, OneOf, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentEdit, TextEdit, Uri, WorkspaceEdit,
};

use super::documents::Documents;
use super::features::Features;
use super::uri::{self, Root};
use crate::text::{Edit, Encoding, Span};

/// The client, as far as it decides how places and edits are written.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub features: Features,
    pub documents: &'a Documents,
    pub roots: &'a [Root],
}

impl Editor<'_> {
    pub fn range(&self, span: &Span) -> Range {
        let [start, end] = [span.range.start, span.range.end].map(|offset| {
            let position = span.source.position(offset, self.features.columns);
            Position::new(position.line as u32, position.column as u32)
        });
        Range { start, end }
    }

    pub fn location(&self, span: &Span) -> Option<Location> {
        Some(Location::new(self.uri(span.path())?, self.range(span)))
    }

    fn uri(&self, path: &Path) -> Option<Uri> {
        self.documents
            .at(path)
            .map(|document| document.uri.clone())
            .or_else(|| uri::of_path(path, self.roots))
    }

    /// A place in words, for a title or a message.
    pub fn describe(&self, span: &Span) -> String {
        format!("{}:{}", span.path().file_name().unwrap_or_default().display(), span.line())
    }

    /// An error says why the editor cannot be given these edits.
    pub fn workspace_edit(&self, edits: &[Edit]) -> Result<WorkspaceEdit, String> {
        let mut by_file: BTreeMap<&Path, Vec<TextEdit>> = BTreeMap::new();
        for Edit { span, text } in edits {
            // The editor would guess the encoding. A wrong guess shifts the edit, and saving loses
            // characters.
            if span.source.encoding == Encoding::Bytes {
                return Err(format!(
                    "{} is not UTF-8; open it in its own encoding first, or run `deice \
                     check --fix`",
                    span.path().display()
                ));
            }
            by_file
                .entry(span.path())
                .or_default()
                .push(TextEdit::new(self.range(span), text.clone()));
        }
        let mut files = Vec::new();
        for (path, edits) in by_file {
            let uri = self
                .uri(path)
                .ok_or_else(|| format!("{} has no URI; run `deice check --fix`", path.display()))?;
            files.push((uri, self.documents.at(path).map(|document| document.version), edits));
        }
        if !self.features.versioned_edits {
            return Ok(WorkspaceEdit::new(
                files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect(),
            ));
        }
        let versioned = files.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        Ok(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(versioned.collect())),
            ..Default::default()
        })
    }
}

/// The documents that an edit from `Editor::workspace_edit` changes.
pub fn edited_uris(edit: &WorkspaceEdit) -> Vec<&Uri> {
    match &edit.document_changes {
        Some(DocumentChanges::Edits(files)) => {
            files.iter().map(|file| &file.text_document.uri).collect()
        }
        _ => edit.changes.iter().flat_map(|changes| changes.keys()).collect(),
    }
}
