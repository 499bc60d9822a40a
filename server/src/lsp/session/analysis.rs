//! Decides what to check next, and tells the client the results.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tower_lsp_server::ls_types::{PublishDiagnosticsParams, Uri};

use super::Session;
use crate::check::Report;
use crate::lsp::convert::Editor;
use crate::lsp::diagnostics::{Presenter, View};
use crate::lsp::documents::{Document, Role};
use crate::lsp::outbox::Notice;
use crate::lsp::status::Status;
use crate::lsp::threads::contain;
use crate::syntax::{Gap, GapKind, budget};
use crate::text::{Encoding, Source, Span};
use crate::toolchain::Target;
use crate::workspace::{Built, Override, is_header};

/// One file, checked as a translation unit: an open document, or a file that includes one.
pub struct Analysis {
    pub path: PathBuf,
    pub revision: u64,
    role: Role,
    report: Report,
    /// An error is a mistake in the settings.
    pub targets: Result<Vec<Target>, String>,
    /// With all the build's configurations, picked or not.
    built: Arc<Built>,
    overrides: Vec<Override>,
}

impl Analysis {
    pub fn reads(&self, path: &Path) -> bool {
        self.path == path || self.report.include_chains.contains_key(path)
    }
}

impl Session {
    pub(super) fn forget(&mut self, is_outdated: impl Fn(&Analysis) -> bool) {
        for (_, analysis) in self.analyses.extract_if(.., |_, analysis| is_outdated(analysis)) {
            for document in self.documents.iter_mut() {
                document.needs_publishing |= document.readers.remove(&analysis.path);
            }
        }
    }

    pub(super) fn readers_of<'a>(
        &'a self,
        document: &'a Document,
    ) -> impl Iterator<Item = &'a Analysis> {
        document.readers.iter().filter_map(|path| self.analyses.get(path))
    }

    /// The files that are not open and that a document is checked as a part of, as the project's
    /// check found.
    fn hosts_of(&self, document: &Document) -> Vec<&Path> {
        if document.role == Role::CudaSource || document.is_build_file() {
            return Vec::new();
        }
        let Some(summary) = self.closed.summaries.get(document.path()) else { return Vec::new() };
        let is_open = |path: &Path| self.documents.at(path).is_some();
        let has_context = self
            .readers_of(document)
            .any(|analysis| analysis.role == Role::CudaSource && is_open(&analysis.path));
        let mut hosts: Vec<&Path> = summary.sample_units.iter().map(PathBuf::as_path).collect();
        if hosts.is_empty() && !has_context {
            hosts.extend(summary.includer.as_deref());
        }
        hosts.retain(|path| !is_open(path));
        hosts
    }

    /// Sources come first, since they decide what headers need; among equals, what the user edited
    /// last.
    fn next_to_check(&self) -> Option<(&Path, Role)> {
        let mut documents: Vec<&Document> = self.documents.iter().collect();
        documents.sort_by_key(|document| Reverse(document.edited_at));
        let is_unchecked = |path: &&Path| !self.analyses.contains_key(*path);
        let with_role =
            |role| documents.iter().copied().filter(move |document| document.role == role);
        let sources = with_role(Role::CudaSource).map(Document::path);
        let hosts = documents.iter().flat_map(|document| self.hosts_of(document));
        let alone = with_role(Role::CudaHeader)
            .filter(|header| !self.has_includer(header))
            .map(Document::path);
        let role = |path: &Path| match self.documents.at(path) {
            Some(document) => document.role,
            None if is_header(path) => Role::CudaHeader,
            None => Role::CudaSource,
        };
        sources.chain(hosts).chain(alone).find(is_unchecked).map(|path| (path, role(path)))
    }

    fn has_includer(&self, header: &Document) -> bool {
        self.readers_of(header).any(|analysis| analysis.role == Role::CudaSource)
    }

    /// Returns a test of whether a document's results are complete. A header's are complete only
    /// when nothing is left to check, since any file may turn out to include it. That is worked out
    /// once for all documents.
    pub(super) fn settled(&self) -> impl Fn(&Document) -> bool {
        let is_idle =
            LazyCell::new(|| self.next_to_check().is_none() && self.spare_hosts().is_empty());
        move |document| match document.role {
            Role::CudaSource => self.analyses.contains_key(document.path()),
            Role::CudaHeader | Role::Other => *is_idle,
        }
    }

    fn spare_hosts(&self) -> Vec<PathBuf> {
        let hosts: BTreeSet<&Path> =
            self.documents.iter().flat_map(|document| self.hosts_of(document)).collect();
        let is_spare =
            |path: &&PathBuf| self.documents.at(path).is_none() && !hosts.contains(path.as_path());
        self.analyses.keys().filter(is_spare).cloned().collect()
    }

    /// Returns whether that left anything to check or publish.
    fn tidy(&mut self) -> bool {
        let spare = self.spare_hosts();
        self.forget(|analysis| spare.contains(&analysis.path));
        for path in &spare {
            self.workspace.sources.close_buffer(path);
        }
        for document in self.documents.iter() {
            self.workspace.sources.tidy_buffer(document.path());
        }
        let mistakes =
            self.analyses.values().filter_map(|analysis| analysis.targets.as_ref().err());
        let current: Vec<&String> = mistakes.chain(&self.preferences.mistake).collect();
        self.notices.forget_corrected(&current);
        !spare.is_empty()
    }

    /// Checks one file. Returns whether there was anything to do.
    pub fn check_next(&mut self) -> bool {
        let Some((path, role)) = self.next_to_check() else { return self.tidy() };
        let open = self.documents.at(path).map(|document| Arc::clone(&document.source));
        let source = open.unwrap_or_else(|| Source::new(path, "", Encoding::Utf8));
        let (report, targets) = match self.check(&source) {
            Ok((report, targets)) => (report, Ok(targets)),
            Err(why) => {
                let mistake = format!(
                    "{why:#}. The files that it governs are not checked until it is corrected"
                );
                self.notices.show_once(mistake.clone());
                let first_line = Span::new(&source, source.line_at(0));
                let gap = Gap::new(GapKind::Settings, first_line, format!("{why:#}"));
                (Report::of_gap(gap), Err(mistake))
            }
        };
        if budget::is_cancelled() {
            return true;
        }
        if report.lacks_release.is_some() {
            self.notices.log_unknown_release();
        }
        let (path, revision) = (source.path.clone(), self.revision);
        let built = match targets {
            Ok(_) => self.workspace.project.built(&path).unwrap_or_default(),
            Err(_) => Arc::default(),
        };
        let overrides = self.workspace.project.overrides_of(&path);
        self.notices.show_overrides(&overrides);
        let analysis = Analysis { path, revision, role, report, targets, built, overrides };
        for document in self.documents.iter_mut().filter(|document| analysis.reads(document.path()))
        {
            document.readers.insert(analysis.path.clone());
            document.needs_publishing = true;
        }
        if role == Role::CudaSource {
            // What a header gave alone no longer counts once a source includes it.
            self.forget(|other| other.role == Role::CudaHeader && analysis.reads(&other.path));
        }
        self.analyses.insert(source.path.clone(), analysis);
        true
    }

    /// A panic must still leave a result, or the document would be checked for ever.
    fn check(&self, source: &Source) -> Result<(Report, Vec<Target>)> {
        let check = || {
            Ok((self.workspace.check(&source.path)?, self.workspace.project.targets(&source.path)?))
        };
        contain(check)
            .context("deice failed on these settings, which is a bug; please report it")?
    }

    pub(super) fn presenter(&self) -> Presenter<'_> {
        let editor =
            Editor { features: self.features, documents: &self.documents, roots: &self.roots };
        Presenter { editor, pages: &self.pages }
    }

    pub(super) fn view<'a>(&'a self, document: &'a Document) -> View<'a> {
        let path = document.path();
        let own = self.analyses.get(path);
        let readers = own
            .into_iter()
            .chain(self.readers_of(document).filter(|analysis| analysis.path != path));
        // A document shows what is in its own headers, but nothing of the rest of a file that
        // includes it.
        let part = |analysis: &Analysis| {
            if analysis.path == path {
                analysis.report.clone()
            } else {
                analysis.report.within(path)
            }
        };
        let reports =
            readers.map(|analysis| self.compiled.without_refuted(&analysis.path, part(analysis)));
        let compiler_diagnostics = self.compiler_diagnostics(|failure| {
            failure.span.path() == path || failure.unit.as_deref() == Some(path)
        });
        let report = Report::of_all(reports);
        View::new(
            self.presenter(),
            &document.source,
            own.map(|analysis| &analysis.report),
            report,
            compiler_diagnostics,
        )
    }

    /// Sends what has changed for each document whose results are complete.
    pub fn publish(&mut self) {
        let ready: Vec<Uri> = {
            let is_settled = self.settled();
            self.documents
                .iter()
                .filter(|document| document.needs_publishing && is_settled(document))
                .map(|document| document.uri.clone())
                .collect()
        };
        for uri in ready {
            self.publish_document(&uri);
        }
    }

    fn publish_document(&mut self, uri: &Uri) -> Option<()> {
        // First, so that a panic below is not repeated.
        self.documents.get_mut(uri)?.needs_publishing = false;
        let document = self.documents.get(uri)?;
        let status = self.status(document);
        let view = self.view(document);
        self.hovers.publish(uri, document.version, view.explained());
        let mut diagnostics = view.diagnostics();
        // Builds are read from disk, so an open build file has the gaps that the project's check
        // found in it.
        if document.is_build_file()
            && let Some(summary) = self.closed.summaries.get(document.path())
        {
            diagnostics.extend_from_slice(&summary.diagnostics);
        }
        let diagnostics =
            PublishDiagnosticsParams::new(uri.clone(), diagnostics, Some(document.version));
        let document = self.documents.get_mut(uri)?;
        if document.published_status.replace(status.clone()).as_ref() != Some(&status) {
            self.outbox.send(Notice::Status(status));
        }
        if document.published_diagnostics.replace(diagnostics.clone()).as_ref()
            != Some(&diagnostics)
        {
            self.outbox.send(Notice::Diagnostics(diagnostics));
        }
        Some(())
    }

    fn status(&self, document: &Document) -> Status {
        let known = || self.readers_of(document).map(|analysis| analysis.targets.as_ref());
        let targets: Vec<_> = known().flatten().flatten().collect();
        let mistake = known().find_map(Result::err).or(self.preferences.mistake.as_ref());
        let builds: Vec<&Built> =
            self.readers_of(document).map(|analysis| &*analysis.built).collect();
        let overrides: Vec<&Override> =
            self.readers_of(document).flat_map(|analysis| &analysis.overrides).collect();
        Status::new(&document.uri, &targets, &builds, &overrides, mistake.map(String::as_str))
    }
}
