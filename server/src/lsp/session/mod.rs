//! Everything that the server knows, and how each event changes it. It lives on the analysis thread.

mod analysis;
mod disk;
mod queries;
mod remarks;
mod triage;
mod unopened;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use analysis::Analysis;
use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp_server::ls_types::{
    DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentItem, Uri,
};
use triage::Triages;

use super::compiler::log::BuildLog;
use super::compiler::trial::Trial;
use super::configuration::{EditorSettings, Options};
use super::documents::Documents;
use super::features::Features;
use super::outbox::{Notice, Outbox};
use super::pages::Pages;
use super::project::{Project, Summary};
use super::status::describe_override;
use super::uri::{Address, Root};
use super::worker::Reporter;
use crate::disk::canonical;
use crate::driver::Cancel;
use crate::workspace::{Override, Settings, Workspace};

pub struct Session {
    features: Features,
    outbox: Outbox,
    reporter: Reporter,
    roots: Vec<Root>,
    editor_settings: EditorSettings,
    settings: Settings,
    options: Options,
    /// The folders that the project's check looks after.
    checked_roots: Vec<Root>,
    /// Why the editor's settings are ignored.
    editor_mistake: Option<String>,
    /// The mistakes that the user has been shown, and has not yet corrected.
    shown_mistakes: BTreeSet<String>,
    has_logged_unknown_release: bool,
    /// The overriding settings that the user has been told of, each with its value.
    shown_overrides: BTreeSet<(&'static str, String)>,
    workspace: Workspace,
    documents: Documents,
    /// By the file that was checked. One is dropped as soon as anything that it read changes.
    analyses: BTreeMap<PathBuf, Analysis>,
    /// Counts the changes to all documents.
    revision: u64,
    pages: Pages,
    project: Project,
    /// What the project's check last said of each file, as it is on disk.
    summaries: FxHashMap<PathBuf, Summary>,
    /// What the client shows for files that are not open.
    unopened: FxHashMap<PathBuf, PublishDiagnosticsParams>,
    log: BuildLog,
    loading_log: Cancel,
    /// The last triage of each file.
    trials: BTreeMap<PathBuf, Trial>,
    triages: Triages,
}

impl Session {
    pub fn new(
        features: Features,
        outbox: Outbox,
        reporter: Reporter,
        roots: Vec<Root>,
        initialization_options: &Value,
    ) -> Self {
        let mut session = Self {
            project: Project::start(features, outbox.clone(), reporter.clone()),
            reporter,
            settings: Settings::default(),
            log: BuildLog::default(),
            loading_log: Cancel::default(),
            trials: BTreeMap::new(),
            triages: Triages::default(),
            summaries: FxHashMap::default(),
            unopened: FxHashMap::default(),
            options: Options::default(),
            checked_roots: Vec::new(),
            features,
            outbox,
            roots,
            editor_settings: EditorSettings::new(initialization_options),
            editor_mistake: None,
            shown_mistakes: BTreeSet::new(),
            has_logged_unknown_release: false,
            shown_overrides: BTreeSet::new(),
            workspace: Workspace::new(Settings::default(), Vec::new()),
            documents: Documents::default(),
            analyses: BTreeMap::new(),
            revision: 0,
            pages: Pages::default(),
        };
        super::worker::contain(|| session.rebuild_workspace());
        session
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let (uri, home) = (item.uri.clone(), self.home());
        let document = self.documents.open(item, &home);
        let path = document.path().to_owned();
        document.settle_in(&self.workspace);
        document.readers = self.analyses.values().filter(|it| it.reads(&path)).map(|it| it.path.clone()).collect();
        // A file is mostly opened as it was read, and a source with many open headers must not be checked for each.
        let is_as_read = !document.readers.is_empty()
            && !self.analyses.contains_key(&path)
            && self.workspace.source(&path).is_ok_and(|read| read.text == document.source.text);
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
        params.content_changes.into_iter().for_each(|change| document.apply(change, self.features.columns));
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
        self.workspace.open_buffer(&path, document.source.text.clone());
        Some(path)
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(document) = self.documents.close(uri) else { return };
        self.revision += 1;
        self.workspace.close_buffer(document.path());
        self.forget_readers_of(document.path());
        if !document.path().is_file() {
            self.refresh();
        }
        self.publish_unopened(document.path());
        let replacement = self.unopened.get(document.path()).map(|shown| Address::of(&shown.uri));
        if replacement != Some(Address::of(&document.uri)) {
            self.outbox.send(Notice::Diagnostics(PublishDiagnosticsParams::new(document.uri, Vec::new(), None)));
        }
    }

    fn forget_readers_of(&mut self, path: &Path) {
        self.forget(|analysis| analysis.reads(path));
        self.review_remarks_on(path);
    }

    pub fn configure(&mut self, configuration: &Value) {
        self.editor_settings.update(configuration);
        self.rebuild_workspace();
    }

    pub fn change_roots(&mut self, added: Vec<Root>, removed: &[Root]) {
        self.roots.retain(|root| !removed.contains(root));
        self.roots.extend(added);
        self.rebuild_workspace();
    }

    fn rebuild_workspace(&mut self) {
        let (settings, (options, mistake)) =
            (self.editor_settings.resolve(&self.home()), self.editor_settings.options());
        let ignored = |why| format!("{why:#}. The editor's settings are ignored until it is corrected");
        self.editor_mistake = settings.as_ref().err().map(ignored).or(mistake);
        if let Some(mistake) = self.editor_mistake.clone() {
            self.show_once(mistake);
        }
        (self.settings, self.options) = (settings.unwrap_or_default(), options);
        self.settings.nvcc = self.options.nvcc.clone().filter(|_| self.options.trusted);
        self.cancel_forbidden_triages();
        self.plan_project();
        self.workspace = self.new_workspace();
        self.documents.iter().for_each(|it| self.workspace.open_buffer(it.path(), it.source.text.clone()));
        self.refresh();
    }

    fn new_workspace(&self) -> Workspace {
        Workspace::new(self.settings.clone(), self.roots.iter().map(|root| root.path.clone()).collect())
    }

    fn show_once(&mut self, mistake: String) {
        if self.shown_mistakes.insert(mistake.clone()) {
            self.outbox.send(Notice::Show(MessageType::ERROR, format!("deice: {mistake}.")));
        }
    }

    /// A setting that was made for one project is easily forgotten, and then hides the findings of all others.
    pub fn show_overrides(&mut self, overrides: &[Override]) {
        for found in overrides {
            if self.shown_overrides.insert((found.setting, found.value.clone())) {
                let message =
                    format!("deice: {} Clear it to check each project as it is built.", describe_override(found));
                self.outbox.send(Notice::Show(MessageType::WARNING, message));
            }
        }
    }

    pub fn nvcc_setting(&self) -> Option<PathBuf> {
        self.settings.nvcc.clone()
    }

    /// Where untitled buffers lie, and where the editor's relative paths start.
    fn home(&self) -> PathBuf {
        self.roots.first().map_or_else(|| canonical(Path::new(".")), |root| root.path.clone())
    }
}
