//! Who may start a triage or a confirming compile, and in what order. One runs at a time, on a
//! thread of its own.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tower_lsp_server::ls_types::{MessageType, ProgressToken, Uri};

use super::Session;
use crate::disk::canonical;
use crate::driver::{Cancel, toolkits};
use crate::file_triage::Options;
use crate::lsp::commands::{PendingCommand, in_editors_words};
use crate::lsp::compiler::kept_triage::KeptTriage;
use crate::lsp::compiler::run;
use crate::lsp::documents::{Document, Role, has_cuda_extension};
use crate::lsp::outbox::Notice;
use crate::lsp::progress::{Progress, Style};
use crate::lsp::threads::{contain, spawn_for_analysis};
use crate::lsp::uri;
use crate::workspace::{KeptAnswers, is_header};

#[derive(Default)]
pub struct Triages {
    running: Option<(Request, ProgressToken)>,
    waiting: VecDeque<Request>,
    /// What the last compile on save could not do, so that each save does not say it again.
    trouble_on_save: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Triage,
    /// Settles infos and gaps.
    Confirm,
}

struct Request {
    task: Task,
    unit: PathBuf,
    cancel: Cancel,
    /// The user's command. There is none for a save.
    pending: Option<PendingCommand>,
}

impl Triages {
    fn requests(&self) -> impl Iterator<Item = &Request> {
        self.running.iter().map(|(request, _)| request).chain(&self.waiting)
    }

    fn cancel_where(&self, is_meant: impl Fn(&Request) -> bool) {
        for request in self.requests() {
            if is_meant(request) {
                request.cancel.cancel();
            }
        }
    }
}

impl Session {
    /// The file that nvcc compiles to get at a document.
    fn unit_of(&self, document: &Document) -> Option<PathBuf> {
        let mut sources = self
            .readers_of(document)
            .map(|analysis| analysis.path.as_path())
            .filter(|path| !is_header(path));
        let unit = match document.role {
            Role::CudaSource => Some(document.path()),
            Role::CudaHeader => sources.next().or(Some(document.path())),
            Role::Other => sources.next(),
        };
        unit.map(Path::to_owned)
    }

    /// The file to offer a triage of. Unless the user asks for actions, there must be a compiler in
    /// sight.
    pub(super) fn triage_offer(&self, document: &Document, is_invoked: bool) -> Option<PathBuf> {
        let targets =
            || self.readers_of(document).flat_map(|analysis| analysis.targets.iter().flatten());
        let has_compiler = || {
            self.preferences.options.nvcc.is_some()
                || toolkits::users_own().is_some()
                || targets().any(|target| target.compiler.is_some())
        };
        let unit = self.unit_of(document)?;
        let may_offer = self.preferences.options.trusted && (is_invoked || has_compiler());
        may_offer.then_some(unit)
    }

    pub fn compile(&mut self, uri: &Uri, task: Task, pending: PendingCommand) {
        let unit = match self.subject(uri, task) {
            Ok(unit) => unit,
            Err(why) => return pending.fail(&why),
        };
        self.triages.cancel_where(|request| request.unit == unit && request.pending.is_none());
        // The user's commands go before the compiles on save.
        let place =
            self.triages.waiting.iter().take_while(|request| request.pending.is_some()).count();
        let request =
            Request { task, unit, cancel: pending.cancel.clone(), pending: Some(pending) };
        self.triages.waiting.insert(place, request);
        self.start_next_triage();
    }

    fn subject(&mut self, uri: &Uri, task: Task) -> Result<PathBuf> {
        ensure!(
            self.preferences.options.trusted,
            "This runs nvcc with the project's flags; trust the workspace first."
        );
        self.settle(uri);
        let is_cuda =
            |path: &PathBuf| has_cuda_extension(path) || self.workspace.project.is_cuda(path);
        let unit = match self.documents.get(uri) {
            Some(document) => self.unit_of(document),
            None => uri::to_path(uri).map(|path| canonical(&path)).filter(is_cuda),
        };
        let unit = unit
            .context("This is no CUDA file, and none is known to include it; triage a .cu file.")?;
        let is_asked = |request: &Request| {
            (request.task, &request.unit) == (task, &unit)
                && request.pending.is_some()
                && !request.cancel.is_cancelled()
        };
        ensure!(
            !self.triages.requests().any(is_asked),
            "This file is being triaged already; wait, or cancel that."
        );
        Ok(unit)
    }

    pub fn compile_if_wanted(&mut self, saved: &Uri) -> Option<()> {
        if !self.may_compile_on_save() {
            return None;
        }
        self.settle(saved)?;
        let unit = self.unit_of(self.documents.get(saved)?)?;
        // Most headers do not compile alone.
        if is_header(&unit) || self.workspace.is_excluded(&unit) {
            return None;
        }
        self.triages.cancel_where(|request| request.unit == unit && request.pending.is_none());
        for task in [Task::Triage, Task::Confirm] {
            let (unit, cancel) = (unit.clone(), Cancel::default());
            self.triages.waiting.push_back(Request { task, unit, cancel, pending: None });
        }
        self.start_next_triage();
        Some(())
    }

    fn may_compile_on_save(&self) -> bool {
        self.preferences.options.compile_on_save && self.preferences.options.trusted
    }

    /// After a change of the settings.
    pub(super) fn cancel_forbidden_triages(&self) {
        self.triages.cancel_where(|request| {
            !self.preferences.options.trusted
                || (request.pending.is_none() && !self.may_compile_on_save())
        });
    }

    pub fn cancel_triages(&mut self) {
        if self.triages.requests().next().is_none() {
            self.outbox
                .send(Notice::Show(MessageType::INFO, "deice: No triage is running.".into()));
        }
        self.triages.cancel_where(|_| true);
    }

    pub fn cancel_progress(&mut self, token: &ProgressToken) {
        if let Some((request, _)) = self.triages.running.as_ref().filter(|(_, bar)| bar == token) {
            request.cancel.cancel();
        }
    }

    fn start_next_triage(&mut self) {
        for request in std::mem::take(&mut self.triages.waiting) {
            if !request.cancel.is_cancelled() {
                self.triages.waiting.push_back(request);
            } else if request.pending.is_some() {
                self.say_cancelled(&request.unit);
            }
        }
        if self.triages.running.is_some() {
            return;
        }
        let Some(request) = self.triages.waiting.pop_front() else { return };
        if request.task == Task::Confirm
            && request.pending.is_none()
            && !self.is_unsettled(&request.unit)
        {
            return self.start_next_triage();
        }
        let (task, unit, cancel) = (request.task, request.unit.clone(), request.cancel.clone());
        let name = unit.file_name().unwrap_or_default().display();
        let mut options = Options {
            nvcc: self.preferences.options.nvcc.clone(),
            trusts_build: true,
            environment: Default::default(),
            search: Default::default(),
        };
        // One core stays free for typing.
        options.search.jobs = (options.search.jobs - 1).max(1);
        options.search.attempts = self.preferences.options.triage_attempts;
        if request.pending.is_none() {
            // A save is no consent to run the compiler that the project names.
            options.trusts_build = false;
            (options.search.attempts, options.search.toolkits) = (Some(1), None);
        }
        let is_search = task == Task::Triage && request.pending.is_some();
        let title =
            if is_search { format!("Triage of {name}") } else { format!("Compiling {name}") };
        let bar = Progress::begin(&self.outbox, title, Style::Cancellable);
        self.triages.running = Some((request, bar.token.clone()));
        let (workspace, session) = (self.new_workspace(), self.reporter.clone());
        for document in self.documents.iter() {
            workspace.sources.open_buffer(document.path(), document.source.text.clone());
        }
        spawn_for_analysis("triage", move || match task {
            Task::Triage => {
                let show_early = |kept| session.tell(move |session| session.show_early(kept));
                let triage =
                    || run::triage(&workspace, &unit, &options, &cancel, &bar, &show_early);
                let kept = or_bug(triage);
                session.tell(move |session| {
                    session.end_triage(kept);
                    drop(bar);
                });
            }
            Task::Confirm => {
                let kept = or_bug(|| run::confirm(&workspace, &unit, &options, &cancel));
                session.tell(move |session| {
                    session.end_confirm(kept);
                    drop(bar);
                });
            }
        });
    }

    fn end_confirm(&mut self, kept: Result<Option<Arc<KeptAnswers>>>) {
        let Some((Request { unit, cancel, pending, .. }, _)) = self.triages.running.take() else {
            return;
        };
        self.start_next_triage();
        let name = unit.file_name().unwrap_or_default().display();
        let summary = match kept {
            Ok(Some(kept)) => {
                self.keep_answers(kept);
                if self.is_unsettled(&unit) {
                    format!("The compile did not settle everything in {name}.")
                } else {
                    format!("The compile has settled {name}.")
                }
            }
            Ok(None) => format!("{name} has no info or gap that a compile can settle."),
            Err(_) if cancel.is_cancelled() => format!("The compile of {name} was cancelled."),
            // On a save, the triage has told of the same trouble.
            Err(why) => return pending.map_or((), |pending| pending.fail(&why)),
        };
        if pending.is_some() {
            self.outbox.send(Notice::Show(MessageType::INFO, format!("deice: {summary}")));
        }
    }

    fn is_unsettled(&self, unit: &Path) -> bool {
        self.workspace.check(unit).is_ok_and(|report| report.awaits_compiler())
    }

    /// Whether an earlier triage of the file ran to its end, and still holds.
    fn has_whole_triage(&self, unit: &Path) -> bool {
        let earlier = self.compiled.triages.get(unit);
        earlier.is_some_and(|it| !it.is_partial && !it.is_dated() && it.diagnostics_hold)
    }

    /// Shows what the running triage has found so far. A save's result waits for the check of its
    /// release.
    fn show_early(&mut self, kept: KeptTriage) {
        if let Some((Request { unit, pending: Some(_), .. }, _)) = &self.triages.running
            && !self.has_whole_triage(unit)
        {
            self.keep_triage(unit.clone(), kept);
            self.publish();
        }
    }

    fn end_triage(&mut self, kept: Result<KeptTriage>) {
        let Some((Request { unit, cancel, pending, .. }, _)) = self.triages.running.take() else {
            return;
        };
        self.start_next_triage();
        let kept =
            if pending.is_some() { kept } else { kept.and_then(KeptTriage::ensure_builds_release) };
        if kept.is_err() {
            self.drop_early_triage(&unit);
        }
        let has_whole = self.has_whole_triage(&unit);
        let is_moot =
            kept.as_ref().map_or(cancel.is_cancelled(), |kept| kept.is_partial && has_whole);
        match (kept, pending) {
            // A later save has overtaken it.
            (_, None) if cancel.is_cancelled() => {}
            (_, Some(_)) if is_moot => self.say_cancelled(&unit),
            (Err(why), Some(pending)) => pending.fail(&why),
            (Err(why), None) => {
                let trouble = format!("deice cannot compile on save: {}", in_editors_words(&why));
                if self.triages.trouble_on_save.replace(trouble.clone()).as_ref() != Some(&trouble)
                {
                    self.outbox.send(Notice::Show(MessageType::ERROR, trouble));
                }
            }
            (Ok(kept), pending) => {
                let mut summary = format!("deice: {}", kept.summary);
                let mut is_good = kept.compiles && kept.is_of_every_release();
                self.triages.trouble_on_save = None;
                if let Some(why) = self.keep_triage(unit, kept) {
                    summary += &format!(" The log's error stays, since {why}.");
                    is_good = false;
                }
                self.publish();
                let notice = if pending.is_some() { Notice::Show } else { Notice::Log };
                self.outbox.send(notice(
                    if is_good { MessageType::INFO } else { MessageType::WARNING },
                    summary,
                ));
            }
        }
    }

    fn say_cancelled(&self, unit: &Path) {
        let name = unit.file_name().unwrap_or_default().display();
        // When the server stops, the editor says so itself.
        if !run::is_closed() {
            self.outbox.send(Notice::Show(
                MessageType::INFO,
                format!("deice: The triage of {name} was cancelled."),
            ));
        }
    }
}

fn or_bug<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    contain(work).context("deice failed on this file, which is a bug; please report it")?
}
