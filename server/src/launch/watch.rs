//! The runs of nvcc that no launcher got in front of, as seen from outside.

use std::path::PathBuf;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::describe::{entry_for, note_cost};
use super::store::Record;
use super::{LAUNCHED, kept};
use crate::disk::{Stamp, stamp};
use crate::driver::{Meter, Usage};
use crate::log::{Failure, Log, NoteKind};
use crate::project::record::{Ended, Entry};
use crate::text::file_name;
use crate::toolchain::Flag;

pub struct Watch<'a> {
    record: &'a Record,
    build: &'a str,
    /// By process; `None` for one that is a launcher's, or no compile.
    running: FxHashMap<u32, Option<Running>>,
    /// Those that ended with no output. Only what the build prints can say why.
    unexplained: Vec<Entry>,
}

struct Running {
    entry: Entry,
    usage: Usage,
    seen: Instant,
    /// The files that it may write, as they were before.
    outputs: Vec<(PathBuf, Stamp)>,
}

impl<'a> Watch<'a> {
    pub fn new(record: &'a Record, build: &'a str) -> Self {
        Self { record, build, running: FxHashMap::default(), unexplained: Vec::new() }
    }

    pub fn look(&mut self, meter: &mut Meter) {
        let pids = meter.runs_of("nvcc");
        for &pid in &pids {
            let running =
                self.running.entry(pid).or_insert_with(|| Running::of(pid, meter, self.build));
            if let Some(running) = running {
                meter.measure(pid, &mut running.usage);
            }
        }
        self.end_all_but(&pids);
    }

    fn end_all_but(&mut self, pids: &[u32]) {
        for (_, running) in self.running.extract_if(|pid, _| !pids.contains(pid)) {
            let Some(Running { mut entry, usage, seen, outputs }) = running else { continue };
            note_cost(&mut entry, &usage, usage.total_cpu(), seen.elapsed());
            // nvcc leaves an old output in place when it fails.
            if outputs.iter().any(|(path, before)| stamp(path).is_some() && stamp(path) != *before)
            {
                entry.outcome = Ended::Ok;
                kept::discard(self.record, &entry);
                let _ = self.record.append(&entry);
            } else {
                entry.kept = kept::keep(self.record, &entry);
                self.unexplained.push(entry);
            }
        }
    }

    /// Records the compiles that left no output, each with the failure that the build printed.
    pub fn finish(
        mut self,
        read_log: impl FnOnce() -> Log,
        has_succeeded: bool,
        is_interrupted: bool,
    ) {
        self.end_all_but(&[]);
        if self.unexplained.is_empty() {
            return;
        }
        let Log { mut failures, notes, .. } = read_log();
        let mut launched = self.record.entries();
        launched.retain(|it| it.build.as_deref() == Some(self.build) && !it.messages.is_empty());
        failures.retain(|failure| !launched.iter().any(|entry| is_of(failure, entry)));
        let mut named: Vec<Option<Failure>> = Vec::new();
        for entry in &self.unexplained {
            let at = failures.iter().position(|failure| is_of(failure, entry));
            named.push(at.map(|at| failures.remove(at)));
        }
        let has_error = notes.iter().any(|it| {
            it.kind == NoteKind::Error
                || it.kind.is_refusal_of_setup()
                || it.kind == NoteKind::HostCompiler
        });
        // Where the log names no file, the failures are taken to come in the compiles' order.
        let is_clear = failures.len() == named.iter().filter(|it| it.is_none()).count();
        let mut unnamed = failures.into_iter().filter(|_| is_clear);
        for (mut entry, failure) in self.unexplained.into_iter().zip(named) {
            match failure.or_else(|| unnamed.next()) {
                Some(Failure { cause, stage, messages, .. }) => {
                    (entry.outcome, entry.messages) = (Ended::of(cause), messages);
                    entry.failed_stage = stage.map(|stage| stage.name().to_owned());
                }
                None if is_interrupted => entry.outcome = Ended::Interrupted,
                None if has_error => entry.outcome = Ended::Rejected,
                None if has_succeeded => entry.outcome = Ended::Ok,
                None => {}
            }
            if entry.outcome.breakdown().is_none() && entry.outcome != Ended::Unknown {
                kept::discard(self.record, &entry);
                entry.kept = None;
            }
            let _ = self.record.append(&entry);
        }
    }
}

fn is_of(failure: &Failure, entry: &Entry) -> bool {
    let is_named = |logged: &Option<String>, path: &PathBuf| {
        logged.as_ref().is_some_and(|it| path.ends_with(file_name(it)))
    };
    entry.output.iter().any(|output| is_named(&failure.object, output))
        || (!failure.source_is_guess
            && entry.sources.iter().any(|it| is_named(&failure.source, it)))
}

impl Running {
    fn of(pid: u32, meter: &mut Meter, build: &str) -> Option<Self> {
        let nvcc = meter.invocation_of(pid).filter(|it| !it.environment.contains_key(LAUNCHED))?;
        let entry = Entry { is_watched: true, ..entry_for(&nvcc, Some(build.to_owned()))? };
        let outputs =
            outputs(&entry).into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        Some(Self { entry, usage: Usage::default(), seen: Instant::now(), outputs })
    }
}

/// Without `-o`, nvcc names its output after the last source.
fn outputs(entry: &Entry) -> Vec<PathBuf> {
    if let Some(output) = &entry.output {
        return vec![output.clone()];
    }
    let folder =
        Flag::all(&entry.arguments).find(|flag| flag.name == "-odir").and_then(|it| it.value);
    let folder = entry.folder.join(folder.unwrap_or_default());
    let name = entry.sources.last().and_then(|source| source.file_name()).unwrap_or_default();
    let named =
        ["o", "obj", "cubin", "fatbin", "ptx"].map(|it| folder.join(name).with_extension(it));
    named.into_iter().chain(["a.out", "a.exe"].map(|name| folder.join(name))).collect()
}
