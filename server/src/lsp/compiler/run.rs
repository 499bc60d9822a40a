//! Runs a triage or a confirming compile, and makes sure that none outlives the server.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};

use super::kept_triage::KeptTriage;
use crate::driver::Cancel;
use crate::file_triage::{self, Context, FileTriage, Options, triage_files, unsettled};
use crate::lsp::progress::Progress;
use crate::sync::lock;
use crate::triage::{self, Listeners, Outputs, Triage};
use crate::workspace::{KeptAnswers, Workspace};

/// For the whole process, as signals are.
static STATE: Mutex<State> = Mutex::new(State { is_closed: false, running: None });
/// Held for as long as a triage has compilers or a scratch folder.
static BUSY: Mutex<()> = Mutex::new(());

struct State {
    is_closed: bool,
    running: Option<Cancel>,
}

pub fn triage(
    workspace: &Workspace,
    unit: &Path,
    options: &Options,
    cancel: &Cancel,
    bar: &Progress,
    show_early: &(dyn Fn(KeptTriage) + Sync),
) -> Result<KeptTriage> {
    let keep = |result: &FileTriage| KeptTriage::of(result, unit, workspace, options.nvcc.clone());
    let progress = |progress: triage::Progress| {
        bar.report(format!("{progress}; compiler runs: {}", progress.runs), None)
    };
    let found = |result: &FileTriage| {
        let Triage { first, workarounds, .. } = &result.triage;
        // A guess with nothing to do about it would only tell the user what they know.
        if !workarounds.is_empty() || first.culprits.iter().any(|culprit| culprit.is_probed) {
            // Whatever keeps an early result from being shown is reported with the last.
            keep(result).into_iter().for_each(show_early);
        }
    };
    let listeners = Listeners { progress: &progress, found: &found };
    let context = Context { workspace, options, outputs: &Outputs::default(), cancel, listeners };
    keep(&while_open(cancel, || triage_files(&context, &[unit.to_owned()]))?.0)
}

/// `None` if the file has nothing unsettled.
pub fn confirm(
    workspace: &Workspace,
    unit: &Path,
    options: &Options,
    cancel: &Cancel,
) -> Result<Option<Arc<KeptAnswers>>> {
    let sources = unsettled(workspace, &[unit.to_owned()])?.sources;
    let run = || file_triage::confirm(workspace, &sources, options, cancel, &|_| {});
    Ok(while_open(cancel, run)?.pop())
}

fn while_open<T>(cancel: &Cancel, compile: impl FnOnce() -> Result<T>) -> Result<T> {
    let _busy = lock(&BUSY);
    let mut state = lock(&STATE);
    ensure!(!state.is_closed, "the server is shutting down");
    state.running = Some(cancel.clone());
    drop(state);
    compile()
}

pub fn is_closed() -> bool {
    lock(&STATE).is_closed
}

/// Returns once no compiler runs and no scratch folder is left. None starts afterwards.
pub fn stop_for_good() {
    let mut state = lock(&STATE);
    state.is_closed = true;
    if let Some(cancel) = state.running.take() {
        cancel.cancel();
    }
    drop(state);
    drop(lock(&BUSY));
}
