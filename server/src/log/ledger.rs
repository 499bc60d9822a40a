//! The finished failures and notes. Tools repeat a job's output in their summaries, so repeats are
//! dropped.

use rustc_hash::FxHashMap;

use super::pending::{PendingFailure, agree};
use super::{Failure, Log, Note, NoteKind};
use crate::text::{clipped, components, pattern};
use crate::toolchain::portable;

const MAX_FAILURES: usize = 1000;
/// Commands may be long, and only the first failure's is run again.
const MAX_WITH_COMMAND: usize = 16;

#[derive(Default)]
pub struct Ledger {
    log: Log,
    by_message: FxHashMap<String, Vec<usize>>,
}

impl Ledger {
    /// Returns the one note of that kind.
    pub fn note(&mut self, kind: NoteKind, message: &str, log_line: u64) -> &mut Note {
        let notes = &mut self.log.notes;
        let index = notes.iter().position(|note| note.kind == kind).unwrap_or_else(|| {
            let message = clipped(message, 300);
            let (stage, arch, release, source, origin) = Default::default();
            notes.push(Note {
                kind,
                message,
                log_line,
                count: 0,
                stage,
                arch,
                release,
                source,
                origin,
            });
            notes.len() - 1
        });
        notes[index].count += 1;
        &mut notes[index]
    }

    /// The last line that was noted has turned out to be part of a failure.
    pub fn retract(&mut self, kind: NoteKind) {
        for note in self.log.notes.iter_mut().filter(|note| note.kind == kind) {
            note.count -= 1;
        }
        self.log.notes.retain(|note| note.count > 0);
    }

    pub fn record(&mut self, pending: &PendingFailure) {
        match pending.verdict() {
            Ok(failure) => self.add(failure),
            Err(kind) => drop(self.note(kind, &pending.messages[0], pending.log_line)),
        }
    }

    fn add(&mut self, mut failure: Failure) {
        if self.log.failures.len() >= MAX_WITH_COMMAND {
            failure.command = None;
        }
        // ptxas repeats an error for each line of PTX that has it, and MSBuild adds the project's
        // name.
        let key = pattern!(r"line [0-9]+|\[[^\]]*proj\]|\s")
            .replace_all(&portable(&failure.messages[0]), "")
            .into_owned();
        // Past the cap, a search through all that are kept would make a log of nothing but failures
        // slow.
        let searched = if self.log.failures.len() == MAX_FAILURES { 8 } else { MAX_FAILURES };
        let mut alike =
            self.by_message.get(&key).into_iter().flatten().rev().take(searched).copied();
        match alike.find(|&index| is_repeat(&self.log.failures[index], &failure)) {
            Some(index) => {
                let known = &mut self.log.failures[index];
                if known.source.is_none()
                    || known.source_is_guess && !failure.source_is_guess && failure.source.is_some()
                {
                    *known = Failure { log_line: known.log_line, ..failure };
                }
            }
            None if self.log.failures.len() == MAX_FAILURES => self.log.omitted_failures += 1,
            None => {
                self.by_message.entry(key).or_default().push(self.log.failures.len());
                self.log.failures.push(failure);
            }
        }
    }

    pub fn finish(mut self) -> Log {
        // A summary may repeat a death without the job that it came from.
        let is_failure = |note: &Note| {
            self.log.failures.iter().any(|failure| failure.messages.contains(&note.message))
        };
        self.log.notes.retain(|note| note.kind != NoteKind::Unattributed || !is_failure(note));
        self.log.failures.sort_by_key(|failure| failure.log_line);
        self.log.notes.sort_by_key(|note| note.log_line);
        self.log
    }
}

fn is_repeat(known: &Failure, next: &Failure) -> bool {
    let same_file = |a: &Option<String>, b: &Option<String>| match (a, b) {
        (Some(a), Some(b)) => components(a).rev().zip(components(b).rev()).all(|(a, b)| a == b),
        _ => true,
    };
    let releases =
        [known, next].map(|failure| failure.release.map(|release| release.without_build()));
    same_file(&known.source, &next.source)
        && (known.source.is_some() || same_file(&known.object, &next.object))
        && agree(&known.kernel, &next.kernel)
        && agree(&known.arch, &next.arch)
        && agree(&releases[0], &releases[1])
}
