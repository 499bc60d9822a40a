//! Brings changes on disk to the open documents, at no more cost than the change calls for.

use tower_lsp_server::ls_types::Uri;

use super::Session;
use crate::lsp::configuration::SettingsStamp;
use crate::lsp::pages::Pages;

impl Session {
    /// Where the project's check runs, it tells of files that come and go. Elsewhere a save is the
    /// time to look.
    pub fn notice_save(&mut self, uri: &Uri) {
        self.closed.project.look();
        let saved = self.documents.get(uri).map(|document| document.path());
        let is_looked_after = saved.is_some_and(|path| {
            self.closed.checked_roots.iter().any(|root| path.starts_with(&root.path))
        });
        if is_looked_after { self.refresh_texts() } else { self.refresh() }
    }

    pub fn notice_edits(&mut self) {
        self.closed.project.look();
        self.refresh_if_outdated();
    }

    pub fn notice_anything(&mut self) {
        self.closed.project.look();
        self.refresh();
    }

    /// Many clients report no changes on disk, and none reports those outside its folders.
    pub fn refresh_if_outdated(&mut self) {
        let has_moved = !self.workspace.sources.take_moved_headers().is_empty();
        if has_moved || self.have_settings_changed() || self.workspace.is_outdated() {
            self.refresh_texts();
        }
    }

    /// Checks the open documents again, with all that is on disk now.
    pub fn refresh(&mut self) {
        self.workspace.refresh();
        self.check_again();
    }

    fn refresh_texts(&mut self) {
        if self.have_settings_changed() {
            return self.refresh();
        }
        self.workspace.refresh_texts();
        self.check_again();
    }

    fn check_again(&mut self) {
        for document in self.documents.iter_mut() {
            document.settle_in(&self.workspace);
        }
        self.pages = Pages::default();
        self.forget(|_| true);
        self.review_triages();
    }

    fn have_settings_changed(&self) -> bool {
        self.documents.iter().any(|document| {
            document.settings != SettingsStamp::of(document.path(), &self.workspace)
        })
    }
}
