//! Shows the failures that `deice build` records, as they come.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Session;
use crate::check::Audience;
use crate::diagnosis::diagnose_recorded;
use crate::disk::{Stamp, stamp};
use crate::launch::Record;
use crate::lsp::compiler::CompilerDiagnostic;
use crate::lsp::compiler::log::compiler_diagnostic;
use crate::lsp::threads::{contain, spawn_for_analysis};
use crate::project::record::Entry;
use crate::workspace::Workspace;

const CODE: &str = "build";

#[derive(Default)]
pub struct RecordedFailures {
    pub diagnostics: Vec<CompilerDiagnostic>,
    /// The records' folders, with their files as they were when they were last read.
    seen: BTreeMap<PathBuf, Stamp>,
    is_loading: bool,
    /// The user has cleared what came before.
    cleared: Option<SystemTime>,
}

impl RecordedFailures {
    pub fn clear(&mut self) {
        self.diagnostics.clear();
        self.cleared = Some(SystemTime::now());
    }
}

impl Session {
    /// Few clients report changes in a folder that Git ignores, so this is polled.
    pub fn look_at_records(&mut self) {
        let of_roots = self.roots.iter().filter_map(|root| Record::latest_near(&root.path));
        let folders = self.documents.iter().filter_map(|document| document.path().parent());
        let records = of_roots.chain(folders.map(Record::for_build_in));
        let mut now: BTreeMap<_, _> =
            records.map(|it| (it.folder.clone(), stamp(&it.file()))).collect();
        now.retain(|_, stamp| stamp.is_some());
        let recorded = &mut self.compiled.recorded;
        if recorded.is_loading || now == recorded.seen {
            return;
        }
        (recorded.seen, recorded.is_loading) = (now.clone(), true);
        let (cleared, workspace, session) =
            (recorded.cleared, self.new_workspace(), self.reporter.clone());
        spawn_for_analysis("record", move || {
            let of_record = |folder| failures(&Record { folder }, &workspace, cleared);
            let found = contain(|| now.into_keys().flat_map(of_record).collect());
            session.tell(|session| {
                session.compiled.recorded.is_loading = false;
                session.change_compiler_results(|session| {
                    session.compiled.recorded.diagnostics = found.unwrap_or_default();
                });
            });
        });
    }
}

fn failures(
    record: &Record,
    workspace: &Workspace,
    cleared: Option<SystemTime>,
) -> Vec<CompilerDiagnostic> {
    // The start is known to the millisecond.
    let started = |entry: &Entry| {
        SystemTime::UNIX_EPOCH + Duration::from_millis(entry.started.saturating_add(1))
    };
    let changed = |file: &Path| stamp(file).map(|(time, _)| time);
    let mut entries = record.entries();
    entries.retain(|entry| {
        let since = entry.sources.iter().map(|source| changed(source)).max().flatten().max(cleared);
        entry.outcome.breakdown().is_none()
            || (entry.sources.iter().all(|it| it.exists()) && since <= Some(started(entry)))
    });
    let top = record.folder.parent().unwrap_or(&record.folder);
    let diagnoses =
        diagnose_recorded(&entries, workspace, top, Audience::Editor).unwrap_or_default();
    let diagnostics = diagnoses.iter().filter_map(|it| compiler_diagnostic(it, workspace));
    diagnostics.map(|it| CompilerDiagnostic { origin: CODE, ..it }).collect()
}
