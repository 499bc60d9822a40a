//! Keeps what build logs and triages have said, for as long as it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::Session;
use super::recorded::RecordedFailures;
use crate::check::Report;
use crate::disk::canonical;
use crate::driver::Cancel;
use crate::lsp::commands::PendingCommand;
use crate::lsp::compiler::kept_triage::KeptTriage;
use crate::lsp::compiler::log::{self, BuildLog};
use crate::lsp::compiler::{CompilerDiagnostic, Tracker};
use crate::lsp::outbox::Notice;
use crate::lsp::progress::{Progress, Style};
use crate::lsp::threads::{contain, spawn_for_analysis};
use crate::lsp::uri;
use crate::workspace::KeptAnswers;

#[derive(Default)]
pub struct CompilerResults {
    pub log: BuildLog,
    loading_log: Cancel,
    pub(super) recorded: RecordedFailures,
    /// The last triage of each file.
    pub triages: BTreeMap<PathBuf, KeptTriage>,
}

impl CompilerResults {
    /// Those of the log and of recorded builds.
    fn of_builds(&self) -> impl Iterator<Item = &CompilerDiagnostic> {
        self.log.diagnostics().chain(&self.recorded.diagnostics)
    }

    fn affected_files(&self) -> BTreeSet<PathBuf> {
        let compiler_diagnostics =
            self.of_builds().chain(self.triages.values().flat_map(|kept| &kept.diagnostics));
        let places = compiler_diagnostics
            .flat_map(|failure| failure.unit.as_deref().into_iter().chain([failure.span.path()]));
        let refuted = self
            .triages
            .values()
            .flat_map(|kept| &kept.refuted)
            .map(|refutation| refutation.span.path());
        let log = (!self.log.unplaced.is_empty()).then_some(self.log.path.as_path());
        places
            .chain(refuted)
            .chain(self.triages.keys().map(PathBuf::as_path))
            .chain(log)
            .map(Path::to_owned)
            .collect()
    }

    pub(super) fn without_refuted(&self, unit: &Path, mut report: Report) -> Report {
        if let Some(kept) = self.triages.get(unit) {
            report.findings.retain(|finding| {
                !kept.refutations().iter().any(|refutation| refutation.covers(finding))
            });
        }
        report
    }
}

impl Session {
    /// Replaces the log that was loaded before.
    pub fn load_log(&mut self, uri: Uri, pending: PendingCommand) {
        let Some(path) = uri::to_path(&uri).map(|path| canonical(&path)) else {
            return pending
                .fail(&anyhow!("{} is no file on this machine; save the log first", uri.as_str()));
        };
        std::mem::replace(&mut self.compiled.loading_log, pending.cancel.clone()).cancel();
        let bar = Progress::begin(&self.outbox, "Reading the build log".into(), Style::Percent);
        let (workspace, session) = (self.new_workspace(), self.reporter.clone());
        let folders = self.roots.iter().map(|root| root.path.clone()).collect();
        spawn_for_analysis("log", move || {
            let loaded =
                contain(|| log::load(&uri, &path, &workspace, folders, &bar, &pending.cancel));
            let loaded = loaded
                .context("deice failed on this log, which is a bug; please report it")
                .flatten();
            session.tell(|session| match loaded {
                _ if pending.cancel.is_cancelled() => {}
                Ok(log) => session.show_log(log),
                Err(why) => pending.fail(&why),
            });
        });
    }

    fn show_log(&mut self, log: BuildLog) {
        let summary = format!("deice: {}", log.summary);
        self.change_compiler_results(|session| session.compiled.log = log);
        self.publish();
        self.outbox.send(Notice::Show(MessageType::INFO, summary));
    }

    pub fn clear_compiler_results(&mut self) {
        self.compiled.loading_log.cancel();
        let answered = self.workspace.answers.clear();
        self.forget(|analysis| answered.contains(&analysis.path));
        self.closed.project.take_answers(None);
        self.change_compiler_results(|session| {
            session.compiled.log = BuildLog::default();
            session.compiled.recorded.clear();
            for unit in session.compiled.triages.keys() {
                session.closed.project.withdraw(unit, Vec::new());
            }
            session.compiled.triages.clear();
        });
    }

    pub(super) fn keep_answers(&mut self, kept: Arc<KeptAnswers>) {
        self.forget(|analysis| analysis.path == kept.answers.unit.path());
        self.closed.project.take_answers(Some(Arc::clone(&kept)));
        self.workspace.answers.keep(kept);
    }

    /// Returns why a log's error for that file stays, though it compiles.
    pub(super) fn keep_triage(&mut self, unit: PathBuf, mut kept: KeptTriage) -> Option<String> {
        // The user has gone on working meanwhile.
        self.refresh_if_outdated();
        kept.review(&unit, &self.workspace, self.preferences.options.nvcc.as_deref());
        self.closed.project.withdraw(&unit, kept.refutations().to_vec());
        let mut why_logged_stays = None;
        self.change_compiler_results(|session| {
            if kept.compiles {
                why_logged_stays =
                    session.compiled.log.take_clean_compile(&unit, &kept, &session.workspace);
            }
            session.compiled.triages.insert(unit, kept);
        });
        self.review_triages();
        why_logged_stays
    }

    /// For a triage that has ended in an error.
    pub(super) fn drop_early_triage(&mut self, unit: &Path) {
        if self.compiled.triages.get(unit).is_some_and(|kept| kept.is_early) {
            self.change_compiler_results(|session| drop(session.compiled.triages.remove(unit)));
            self.publish();
        }
    }

    /// Most keystrokes change nothing for a kept triage, and must cost nothing.
    pub(super) fn review_triages_after_edit(&mut self, edited: &Path) {
        if self.compiled.triages.values().any(|kept| kept.needs_review(edited, &self.workspace)) {
            self.review_triages();
        }
    }

    pub(super) fn review_triages(&mut self) {
        self.change_compiler_results(
            |Session { compiled, workspace, closed, preferences, .. }| {
                compiled.triages.retain(|unit, kept| {
                    let withdrawn = kept.refutations().len();
                    kept.review(unit, workspace, preferences.options.nvcc.as_deref());
                    if kept.refutations().len() != withdrawn {
                        closed.project.withdraw(unit, kept.refutations().to_vec());
                    }
                    !(kept.diagnostics.is_empty() && kept.refuted.is_empty())
                });
            },
        );
    }

    pub(super) fn change_compiler_results(&mut self, change: impl FnOnce(&mut Self)) {
        let mut affected = self.compiled.affected_files();
        change(self);
        affected.extend(self.compiled.affected_files());
        for path in &affected {
            self.republish(path);
        }
    }

    /// Those that are wanted and still hold, in the present text.
    pub(super) fn compiler_diagnostics(
        &self,
        is_wanted: impl Fn(&CompilerDiagnostic) -> bool,
    ) -> Vec<CompilerDiagnostic> {
        let present = |path: &Path| self.workspace.sources.source(path).ok();
        let mut tracker = Tracker::new(&present);
        let of_triages = self
            .compiled
            .triages
            .values()
            .filter(|kept| kept.diagnostics_hold)
            .flat_map(|kept| kept.diagnostics.iter().map(|failure| (failure, kept.is_dated())));
        let all = of_triages.chain(self.compiled.of_builds().map(|failure| (failure, false)));
        all.filter(|(failure, _)| is_wanted(failure))
            .filter_map(|(failure, is_dated)| {
                Some(CompilerDiagnostic { is_dated, ..failure.followed(&mut tracker)? })
            })
            .collect()
    }
}
