//! Keeps what build logs and triages have said, for as long as it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::Session;
use crate::check::Report;
use crate::disk::canonical;
use crate::driver::Cancel;
use crate::lsp::commands::PendingCommand;
use crate::lsp::compiler::log::{self, BuildLog};
use crate::lsp::compiler::trial::KeptTriage;
use crate::lsp::compiler::{CompilerDiagnostic, Tracker};
use crate::lsp::outbox::Notice;
use crate::lsp::progress::{Progress, Style};
use crate::lsp::threads::{contain, spawn_for_analysis};
use crate::lsp::uri;

#[derive(Default)]
pub struct CompilerResults {
    pub log: BuildLog,
    loading_log: Cancel,
    /// The last triage of each file.
    pub trials: BTreeMap<PathBuf, KeptTriage>,
}

impl CompilerResults {
    fn remarked_files(&self) -> BTreeSet<PathBuf> {
        let remarks =
            self.log.remarks().chain(self.trials.values().flat_map(|trial| &trial.remarks));
        let places = remarks
            .flat_map(|remark| remark.unit.as_deref().into_iter().chain([remark.span.path()]));
        let refuted = self
            .trials
            .values()
            .flat_map(|trial| &trial.refuted)
            .map(|refutation| refutation.span.path());
        let log = (!self.log.unplaced.is_empty()).then_some(self.log.path.as_path());
        places
            .chain(refuted)
            .chain(self.trials.keys().map(PathBuf::as_path))
            .chain(log)
            .map(Path::to_owned)
            .collect()
    }

    pub(super) fn without_refuted(&self, unit: &Path, mut report: Report) -> Report {
        if let Some(trial) = self.trials.get(unit) {
            report.findings.retain(|finding| {
                !trial.refutations().iter().any(|refutation| refutation.covers(finding))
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
        self.change_remarks(|session| session.compiled.log = log);
        self.publish();
        self.outbox.send(Notice::Show(MessageType::INFO, summary));
    }

    pub fn clear_remarks(&mut self) {
        self.compiled.loading_log.cancel();
        self.change_remarks(|session| {
            session.compiled.log = BuildLog::default();
            session
                .compiled
                .trials
                .keys()
                .for_each(|unit| session.closed.project.withdraw(unit, Vec::new()));
            session.compiled.trials.clear();
        });
    }

    /// Returns why a log's error for that file stays, though it compiles.
    pub(super) fn keep_trial(&mut self, unit: PathBuf, mut trial: KeptTriage) -> Option<String> {
        // The user has gone on working meanwhile.
        self.refresh_if_outdated();
        trial.review(&unit, &self.workspace, self.preferences.options.nvcc.as_deref());
        self.closed.project.withdraw(&unit, trial.refutations().to_vec());
        let mut why_logged_stays = None;
        self.change_remarks(|session| {
            if trial.compiles {
                why_logged_stays =
                    session.compiled.log.take_clean_compile(&unit, &trial, &session.workspace);
            }
            session.compiled.trials.insert(unit, trial);
        });
        self.review_remarks();
        why_logged_stays
    }

    /// Most keystrokes change nothing for a trial, and must cost nothing.
    pub(super) fn review_remarks_on(&mut self, edited: &Path) {
        if self.compiled.trials.values().any(|trial| trial.misjudges(edited, &self.workspace)) {
            self.review_remarks();
        }
    }

    pub(super) fn review_remarks(&mut self) {
        self.change_remarks(|Session { compiled, workspace, closed, preferences, .. }| {
            compiled.trials.retain(|unit, trial| {
                let withdrawn = trial.refutations().len();
                trial.review(unit, workspace, preferences.options.nvcc.as_deref());
                if trial.refutations().len() != withdrawn {
                    closed.project.withdraw(unit, trial.refutations().to_vec());
                }
                !(trial.remarks.is_empty() && trial.refuted.is_empty())
            });
        });
    }

    fn change_remarks(&mut self, change: impl FnOnce(&mut Self)) {
        let mut affected = self.compiled.remarked_files();
        change(self);
        affected.extend(self.compiled.remarked_files());
        affected.iter().for_each(|path| self.republish(path));
    }

    /// Those that are wanted and still hold, in the present text.
    pub(super) fn remarks(
        &self,
        is_wanted: impl Fn(&CompilerDiagnostic) -> bool,
    ) -> Vec<CompilerDiagnostic> {
        let present = |path: &Path| self.workspace.sources.source(path).ok();
        let mut tracker = Tracker::new(&present);
        let of_trials = self
            .compiled
            .trials
            .values()
            .filter(|trial| trial.remarks_hold)
            .flat_map(|trial| trial.remarks.iter().map(|remark| (remark, trial.is_dated())));
        let all = of_trials.chain(self.compiled.log.remarks().map(|remark| (remark, false)));
        all.filter(|(remark, _)| is_wanted(remark))
            .filter_map(|(remark, is_dated)| {
                Some(CompilerDiagnostic { is_dated, ..remark.followed(&mut tracker)? })
            })
            .collect()
    }
}
