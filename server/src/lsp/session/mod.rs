//! Everything that the server knows, and how each event changes it. It lives on the analysis
//! thread.

mod analysis;
mod compiler_results;
mod disk;
mod event_loop;
mod notices;
mod preferences;
mod queries;
mod recorded;
mod triage;
mod unopened;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use analysis::Analysis;
use serde_json::Value;
use tower_lsp_server::ls_types::{
    DidChangeTextDocumentParams, PublishDiagnosticsParams, TextDocumentItem, Uri,
};
pub use triage::Task;
use triage::Triages;

use self::compiler_results::CompilerResults;
use self::notices::Notices;
use self::preferences::Preferences;
use self::unopened::ClosedFiles;
use super::documents::Documents;
use super::features::Features;
use super::hovers::Hovers;
use super::outbox::{Notice, Outbox};
use super::pages::Pages;
use super::project::Project;
use super::uri::{Address, Root};
use super::worker::Reporter;
use crate::disk::canonical;
use crate::lsp::threads::contain;
use crate::workspace::{Settings, Workspace};

pub struct Session {
    features: Features,
    outbox: Outbox,
    hovers: Arc<Hovers>,
    reporter: Reporter<Session>,
    roots: Vec<Root>,
    preferences: Preferences,
    notices: Notices,
    workspace: Workspace,
    documents: Documents,
    /// By the file that was checked. One is dropped as soon as anything that it read changes.
    analyses: BTreeMap<PathBuf, Analysis>,
    /// Counts the changes to all documents.
    revision: u64,
    pages: Pages,
    closed: ClosedFiles,
    compiled: CompilerResults,
    triages: Triages,
}

impl Session {
    pub fn new(
        features: Features,
        outbox: Outbox,
        hovers: Arc<Hovers>,
        reporter: Reporter<Session>,
        roots: Vec<Root>,
        initialization_options: &Value,
    ) -> Self {
        let to_self = reporter.clone();
        let listener = Box::new(move |news| to_self.tell(|session| session.take_news(news)));
        let mut session = Self {
            closed: ClosedFiles::new(Project::start(features, outbox.clone(), listener)),
            compiled: CompilerResults::default(),
            triages: Triages::default(),
            preferences: Preferences::new(initialization_options),
            notices: Notices::new(outbox.clone()),
            reporter,
            features,
            outbox,
            hovers,
            roots,
            workspace: Workspace::new(Settings::default(), Vec::new()),
            documents: Documents::default(),
            analyses: BTreeMap::new(),
            revision: 0,
            pages: Pages::default(),
        };
        contain(|| session.rebuild_workspace());
        session
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let (uri, home) = (item.uri.clone(), self.home());
        let document = self.documents.open(item, &home);
        let path = document.path().to_owned();
        document.settle_in(&self.workspace);
        document.readers = self
            .analyses
            .values()
            .filter(|analysis| analysis.reads(&path))
            .map(|analysis| analysis.path.clone())
            .collect();
        // A file is mostly opened as it was read, and a source with many open headers must not be
        // checked for each.
        let is_as_read = !document.readers.is_empty()
            && !self.analyses.contains_key(&path)
            && self
                .workspace
                .sources
                .source(&path)
                .is_ok_and(|read| read.text == document.source.text);
        self.hand_over(&path, &uri);
        if is_as_read {
            self.show_text_to_workspace(&uri);
        } else {
            self.take_text(&uri);
        }
        // A buffer with no file yet may be the header that another lacks.
        if path.is_file() { self.refresh_if_outdated() } else { self.refresh() }
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.documents.get_mut(&params.text_document.uri) else { return };
        for change in params.content_changes {
            document.apply(change, self.features.columns);
        }
        document.version = params.text_document.version;
        self.take_text(&params.text_document.uri);
    }

    fn take_text(&mut self, uri: &Uri) {
        if let Some(path) = self.show_text_to_workspace(uri) {
            self.forget_readers_of(&path);
        }
    }

    /// Returns the document's path.
    fn show_text_to_workspace(&mut self, uri: &Uri) -> Option<PathBuf> {
        let document = self.documents.get_mut(uri)?;
        self.revision += 1;
        document.edited_at = self.revision;
        document.needs_publishing = true;
        let path = document.path().to_owned();
        self.workspace.sources.open_buffer(&path, document.source.text.clone());
        Some(path)
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(document) = self.documents.close(uri) else { return };
        self.revision += 1;
        self.workspace.sources.close_buffer(document.path());
        self.forget_readers_of(document.path());
        if !document.path().is_file() {
            self.refresh();
        }
        self.publish_unopened(document.path());
        let replacement =
            self.closed.unopened.get(document.path()).map(|shown| Address::of(&shown.uri));
        if replacement != Some(Address::of(&document.uri)) {
            self.outbox.send(Notice::Diagnostics(PublishDiagnosticsParams::new(
                document.uri,
                Vec::new(),
                None,
            )));
        }
    }

    fn forget_readers_of(&mut self, path: &Path) {
        self.forget(|analysis| analysis.reads(path));
        self.review_triages_after_edit(path);
    }

    pub fn configure(&mut self, configuration: &Value) {
        self.preferences.editor_settings.update(configuration);
        self.rebuild_workspace();
    }

    pub fn change_roots(&mut self, added: Vec<Root>, removed: &[Root]) {
        self.roots.retain(|root| !removed.contains(root));
        self.roots.extend(added);
        self.rebuild_workspace();
    }

    fn rebuild_workspace(&mut self) {
        self.preferences.resolve(&self.home());
        if let Some(mistake) = self.preferences.mistake.clone() {
            self.notices.show_once(mistake);
        }
        self.cancel_forbidden_triages();
        self.plan_project();
        let answers = Arc::clone(&self.workspace.answers);
        self.workspace = Workspace { answers, ..self.new_workspace() };
        for document in self.documents.iter() {
            self.workspace.sources.open_buffer(document.path(), document.source.text.clone());
        }
        self.refresh();
    }

    fn new_workspace(&self) -> Workspace {
        Workspace::new(
            self.preferences.settings.clone(),
            self.roots.iter().map(|root| root.path.clone()).collect(),
        )
    }

    pub fn nvcc_setting(&self) -> Option<PathBuf> {
        self.preferences.settings.nvcc.clone()
    }

    /// Where untitled buffers lie, and where the editor's relative paths start.
    fn home(&self) -> PathBuf {
        self.roots.first().map_or_else(|| canonical(Path::new(".")), |root| root.path.clone())
    }
}
