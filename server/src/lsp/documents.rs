//! The editor's open documents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{
    Position, PublishDiagnosticsParams, Range, TextDocumentContentChangeEvent, TextDocumentItem,
    Uri,
};

use super::configuration::SettingsStamp;
use super::status::Status;
use super::uri::{Address, stand_in_name};
use super::watched;
use crate::disk::canonical;
use crate::text::{Columns, Encoding, Source, has_extension};
use crate::workspace::{Workspace, is_code, is_header};

/// In the order of checking.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    CudaSource,
    /// Checked on its own while no source includes it.
    CudaHeader,
    /// C or C++ that nvcc may never see, checked only as a part of a CUDA file; or a build file,
    /// for its text.
    Other,
}

pub struct Document {
    /// As the client spelled it.
    pub uri: Uri,
    pub version: i32,
    pub source: Arc<Source>,
    pub role: Role,
    language: String,
    /// The files whose analyses have read it.
    pub readers: BTreeSet<PathBuf>,
    /// The session's revision at the last edit.
    pub edited_at: u64,
    pub settings: SettingsStamp,
    /// Whether what the client was last told may be out of date.
    pub needs_publishing: bool,
    pub published_diagnostics: Option<PublishDiagnosticsParams>,
    pub published_status: Option<Status>,
}

impl Document {
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn is_build_file(&self) -> bool {
        watched::is_build_file(self.path())
    }

    /// Takes in what the project's settings and builds say of it.
    pub fn settle_in(&mut self, workspace: &Workspace) {
        let path = &self.source.path;
        let role = match role(path, &self.language) {
            Role::Other if is_code(path) && !is_header(path) && workspace.project.is_cuda(path) => {
                Role::CudaSource
            }
            role => role,
        };
        self.settings = SettingsStamp::of(path, workspace);
        if self.role != role {
            self.role = role;
            self.needs_publishing = true;
        }
    }

    pub fn apply(&mut self, change: TextDocumentContentChangeEvent, columns: Columns) {
        let text = match change.range.map(|range| offsets(&self.source, range, columns)) {
            Some(range) => {
                [&self.source.text[..range.start], &change.text, &self.source.text[range.end..]]
                    .concat()
            }
            None => change.text,
        };
        self.source = Source::new(self.path(), text, Encoding::Utf8);
    }
}

#[derive(Default)]
pub struct Documents {
    by_address: BTreeMap<Address, Document>,
    addresses: FxHashMap<PathBuf, Address>,
}

impl Documents {
    /// A document without a file is checked as if it lay in `home`.
    pub fn open(&mut self, item: TextDocumentItem, home: &Path) -> &mut Document {
        let address = Address::of(&item.uri);
        self.close(&item.uri);
        let path = self.free_path(&address, &item.uri, home);
        self.addresses.insert(path.clone(), address.clone());
        let document = Document {
            role: role(&path, &item.language_id),
            language: item.language_id,
            readers: BTreeSet::new(),
            settings: SettingsStamp::default(),
            source: Source::new(path, item.text, Encoding::Utf8),
            uri: item.uri,
            version: item.version,
            edited_at: 0,
            needs_publishing: true,
            published_diagnostics: None,
            published_status: None,
        };
        self.by_address.entry(address).or_insert(document)
    }

    fn free_path(&self, address: &Address, uri: &Uri, home: &Path) -> PathBuf {
        let Address::File(path) = address else { return home.join(stand_in_name(uri)) };
        let path = canonical(path);
        // A file that is open twice, once through a link, has two texts.
        if self.at(&path).is_some() { path.with_file_name(stand_in_name(uri)) } else { path }
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Document> {
        let document = self.by_address.remove(&Address::of(uri))?;
        self.addresses.remove(document.path());
        Some(document)
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.by_address.get(&Address::of(uri))
    }

    pub fn get_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.by_address.get_mut(&Address::of(uri))
    }

    pub fn at(&self, path: &Path) -> Option<&Document> {
        self.by_address.get(self.addresses.get(path)?)
    }

    pub fn at_mut(&mut self, path: &Path) -> Option<&mut Document> {
        self.by_address.get_mut(self.addresses.get(path)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.by_address.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        self.by_address.values_mut()
    }
}

pub fn has_cuda_extension(path: &Path) -> bool {
    has_extension(path, &["cu", "cuh"])
}

fn role(path: &Path, language: &str) -> Role {
    match (language.starts_with("cuda") || has_cuda_extension(path), is_header(path)) {
        (true, false) => Role::CudaSource,
        (true, true) => Role::CudaHeader,
        (false, _) => Role::Other,
    }
}

/// Clamped to the text, and in order.
pub fn offsets(source: &Source, range: Range, columns: Columns) -> std::ops::Range<usize> {
    let [start, end] = [range.start, range.end].map(|Position { line, character }| {
        let position = crate::text::Position { line: line as usize, column: character as usize };
        source.lines().offset(&source.text, position, columns)
    });
    start.min(end)..start.max(end)
}
