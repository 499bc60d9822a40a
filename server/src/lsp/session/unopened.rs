//! The diagnostics of files that are not open, which come from the project's check.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{MessageType, PublishDiagnosticsParams, Uri};

use super::Session;
use crate::disk::canonical;
use crate::lsp::outbox::Notice;
use crate::lsp::project::{News, Plan, Project, Summary};
use crate::lsp::uri::{self, Root};

pub struct ClosedFiles {
    pub project: Project,
    /// The folders that the project's check looks after.
    pub checked_roots: Vec<Root>,
    /// What the project's check last said of each file, as it is on disk.
    pub summaries: FxHashMap<PathBuf, Summary>,
    /// What the client shows for them.
    pub unopened: FxHashMap<PathBuf, PublishDiagnosticsParams>,
}

impl ClosedFiles {
    pub fn new(project: Project) -> Self {
        Self {
            project,
            checked_roots: Vec::new(),
            summaries: FxHashMap::default(),
            unopened: FxHashMap::default(),
        }
    }
}

impl Session {
    pub(super) fn take_news(&mut self, news: News) {
        match news {
            News::FilesChanged => self.refresh(),
            News::Overrides(overrides) => self.notices.show_overrides(&overrides),
            News::Summaries(summaries) => self.take_summaries(summaries),
            News::PassEnded(pass) => drop(pass),
        }
    }

    pub(super) fn plan_project(&mut self) {
        self.closed.checked_roots = if self.preferences.options.check_project {
            self.roots.iter().filter(|root| self.is_project(root)).cloned().collect()
        } else {
            Vec::new()
        };
        self.closed.project.follow(Plan {
            settings: self.preferences.settings.clone(),
            roots: self.closed.checked_roots.clone(),
        });
    }

    /// An editor that is started on one file often names the home folder as its workspace.
    fn is_project(&self, root: &Root) -> bool {
        let is_too_wide = root.path.parent().is_none()
            || dirs::home_dir().is_some_and(|path| canonical(&path) == root.path);
        if is_too_wide {
            let message = format!(
                "{} is no project's folder, so only its open files are checked.",
                root.path.display()
            );
            self.outbox.send(Notice::Log(MessageType::INFO, message));
        }
        !is_too_wide
    }

    fn take_summaries(&mut self, news: Vec<(PathBuf, Summary)>) {
        for (path, summary) in news {
            if summary == Summary::default() {
                self.closed.summaries.remove(&path);
            } else {
                self.closed.summaries.insert(path.clone(), summary);
            }
            self.republish(&path);
        }
    }

    /// What is known of a file has changed, whether it is open or not.
    pub(super) fn republish(&mut self, path: &Path) {
        match self.documents.at_mut(path) {
            Some(document) => document.needs_publishing = true,
            None => self.publish_unopened(path),
        }
    }

    pub(super) fn publish_unopened(&mut self, path: &Path) {
        let compiler_diagnostics = self.compiler_diagnostics(|failure| failure.span.path() == path);
        let mut diagnostics: Vec<_> = compiler_diagnostics
            .iter()
            .map(|failure| self.presenter().compiler_diagnostic(&failure.span, failure))
            .collect();
        if let Some(summary) = self.closed.summaries.get(path) {
            diagnostics.extend_from_slice(&summary.diagnostics);
        }
        if self.compiled.log.path == path {
            diagnostics.extend_from_slice(&self.compiled.log.unplaced);
        }
        let Some(uri) = self
            .closed
            .unopened
            .get(path)
            .map(|params| params.uri.clone())
            .or_else(|| uri::of_path(path, &self.roots))
        else {
            return;
        };
        let params = PublishDiagnosticsParams::new(uri, diagnostics, None);
        let has_changed = if params.diagnostics.is_empty() {
            self.closed.unopened.remove(path).is_some()
        } else {
            self.closed.unopened.insert(path.to_owned(), params.clone()).as_ref() != Some(&params)
        };
        if has_changed {
            self.outbox.send(Notice::Diagnostics(params));
        }
    }

    /// A document's own diagnostics replace those of its file, which the client may know under
    /// another name.
    pub(super) fn hand_over(&mut self, path: &Path, to: &Uri) {
        if let Some(shown) = self.closed.unopened.remove(path)
            && uri::Address::of(&shown.uri) != uri::Address::of(to)
        {
            self.outbox.send(Notice::Diagnostics(PublishDiagnosticsParams::new(
                shown.uri,
                Vec::new(),
                None,
            )));
        }
    }
}
