//! The diagnostics of files that are not open, which come from the project's check.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::{MessageType, PublishDiagnosticsParams, Uri};

use super::Session;
use crate::disk::canonical;
use crate::lsp::outbox::Notice;
use crate::lsp::project::{Plan, Summary};
use crate::lsp::uri::{self, Root};

impl Session {
    pub(super) fn plan_project(&mut self) {
        let roots = self.roots.iter().filter(|root| self.options.check_project && self.is_project(root));
        self.checked_roots = roots.cloned().collect();
        self.project.follow(Plan { settings: self.settings.clone(), roots: self.checked_roots.clone() });
    }

    /// An editor that is started on one file often names the home folder as its workspace.
    fn is_project(&self, root: &Root) -> bool {
        let is_too_wide =
            root.path.parent().is_none() || dirs::home_dir().is_some_and(|it| canonical(&it) == root.path);
        if is_too_wide {
            let message =
                format!("{} is no project's folder, so only its open files are checked.", root.path.display());
            self.outbox.send(Notice::Log(MessageType::INFO, message));
        }
        !is_too_wide
    }

    pub fn take_summaries(&mut self, news: Vec<(PathBuf, Summary)>) {
        for (path, summary) in news {
            if summary == Summary::default() {
                self.summaries.remove(&path);
            } else {
                self.summaries.insert(path.clone(), summary);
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
        let remarks = self.remarks(|remark| remark.span.path() == path);
        let mut diagnostics: Vec<_> =
            remarks.iter().map(|remark| self.presenter().remark(&remark.span, remark)).collect();
        diagnostics.extend(self.summaries.get(path).into_iter().flat_map(|summary| summary.diagnostics.clone()));
        diagnostics.extend(self.log.unplaced.iter().filter(|_| self.log.path == path).cloned());
        let Some(uri) = self.unopened.get(path).map(|it| it.uri.clone()).or_else(|| uri::of_path(path, &self.roots))
        else {
            return;
        };
        let params = PublishDiagnosticsParams::new(uri, diagnostics, None);
        let has_changed = match params.diagnostics.is_empty() {
            true => self.unopened.remove(path).is_some(),
            false => self.unopened.insert(path.to_owned(), params.clone()).as_ref() != Some(&params),
        };
        if has_changed {
            self.outbox.send(Notice::Diagnostics(params));
        }
    }

    /// A document's own diagnostics replace those of its file, which the client may know under another name.
    pub(super) fn hand_over(&mut self, path: &Path, to: &Uri) {
        if let Some(shown) = self.unopened.remove(path).filter(|it| uri::Address::of(&it.uri) != uri::Address::of(to)) {
            self.outbox.send(Notice::Diagnostics(PublishDiagnosticsParams::new(shown.uri, Vec::new(), None)));
        }
    }
}
