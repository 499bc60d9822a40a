//! Works out which job each failure message came from.

use std::rc::Rc;

use super::{Reader, Stream};
use crate::log::event::Ending;
use crate::log::jobs::{Job, Work};
use crate::log::pending::{Evidence, PendingFailure};
use crate::text::clipped;
use crate::toolchain::{Cause, Message, Signal, Speaker, Stage};

const MAX_PENDING: usize = 64;
/// Other jobs' lines may come between the parts of one failure, and between it and the build's
/// report of it.
pub(super) const NEAR_LINES: u64 = 50;
const FAR_LINES: u64 = 2000;

impl Reader<'_> {
    pub(super) fn take_message(&mut self, message: Message) {
        if message.stage == Some(Stage::Ptxas) {
            self.take_ptxas_words(None);
        }
        let latest =
            self.pending_failures.iter_mut().rfind(|pending| pending.stream == self.stream_id);
        if let Some(pending) = latest
            && (pending.is_bare_status || self.line - pending.last_line < NEAR_LINES)
            && pending.continues_with(&message)
        {
            pending.absorb(message, self.line);
            pending.is_disk_full |=
                self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES);
            self.stream.add_progress(&mut pending.message);
            pending.follow_file(&self.jobs);
        } else {
            self.open(message);
        }
    }

    /// Records a killed step, unless a kill was reported just before. Docker reports it twice.
    pub(super) fn take_killed_step(&mut self, text: &str) {
        let kill = Signal::Unix(9);
        let is_repeat = self.pending_failures.iter().any(|pending| {
            pending.message.signal == Some(kill) && self.line - pending.last_line < NEAR_LINES
        });
        if !is_repeat {
            self.open(Message {
                text: clipped(text, 300),
                ..Message::of_death(kill, Speaker::Unknown)
            });
        }
    }

    pub(super) fn open(&mut self, mut message: Message) -> &mut PendingFailure {
        if self.pending_failures.len() == MAX_PENDING
            && let Some(oldest) = self.pending_failures.pop_front()
        {
            self.ledger.record(&oldest);
        }
        let stream = &mut *self.stream;
        stream.add_progress(&mut message);
        let is_from_earlier_job = message.speaker == Speaker::Nvcc
            && stream.job.as_ref().is_some_and(|job| job.work != Work::Nvcc);
        let evidence = if stream.is_block {
            Evidence::Certain
        } else if is_from_earlier_job || stream.is_stale && message.speaker != Speaker::Nvcc {
            Evidence::Stale
        } else if stream.started <= 1 || stream.is_announced {
            Evidence::Only
        } else {
            Evidence::Latest
        };
        let mut pending = PendingFailure {
            messages: vec![std::mem::take(&mut message.text)],
            message,
            stream: self.stream_id,
            log_line: self.line,
            last_line: self.line,
            job: if is_from_earlier_job && !stream.is_block {
                stream.last_nvcc.clone()
            } else {
                stream.job.clone()
            },
            evidence,
            has_ended: false,
            is_bare_status: false,
            is_disk_full: self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES),
            release: stream.release.or(self.release).or(self.around.release),
            origin: None,
            library: None,
            msvc_toolset: None,
            package: None,
            ptxas_command: None,
            ptx_file: None,
        };
        self.surround(&mut pending);
        pending.follow_file(&self.jobs);
        self.pending_failures.push_back(pending);
        self.pending_failures.back_mut().expect("it was just added")
    }

    /// Assigns a failed job to the pending failure that its status fits. Failing that, the job goes
    /// to the first failure that has none yet.
    pub(super) fn take_exit(&mut self, named: Option<Job>, ending: Ending, text: &str) {
        let job = match named {
            Some(job) => self.jobs.resolve(job),
            None => self.stream.last_nvcc.clone().unwrap_or_else(|| Rc::new(Job::of(Work::Nvcc))),
        };
        // An ordinary compile error is enough to explain a job that failed without a signal.
        let mut is_explained = false;
        if job.is_identifiable() && ending.signal().is_none() {
            is_explained = self.stream.has_error;
            self.stream.has_error = false;
        }

        if let Some(first) = self.failure_matching(&job, ending) {
            let failures = &mut self.pending_failures.make_contiguous()[first..];
            let listed_with_it =
                failures.windows(2).take_while(|pair| pair[1].is_listed_after(&pair[0])).count();
            for pending in &mut failures[..=listed_with_it] {
                pending.end_with(&job);
            }
            return;
        }
        if !job.is_identifiable() {
            return;
        }
        if let Some(signal) = ending.signal() {
            let message =
                Message { text: clipped(text, 300), ..Message::of_death(signal, Speaker::Unknown) };
            let pending = self.open(message);
            pending.job = Some(job);
            pending.evidence = Evidence::Certain;
            pending.has_ended = true;
            return;
        }
        if is_explained {
            return;
        }
        let unreported = self.pending_failures.iter().position(|pending| {
            self.is_within(NEAR_LINES, pending)
                && is_unassigned(pending)
                && pending.evidence < Evidence::Reported
                && pending.may_end(ending)
        });
        if let Some(index) = unreported {
            let pending = &mut self.pending_failures[index];
            pending.job = Some(job);
            pending.evidence = Evidence::Reported;
        }
    }

    /// The index of the pending failure that is known to be this job's, or else of one that would
    /// end a job in this way.
    fn failure_matching(&self, job: &Job, ending: Ending) -> Option<usize> {
        let failures = &self.pending_failures;
        let of_same_job = failures.iter().rposition(|pending| {
            self.is_within(FAR_LINES, pending)
                && pending.evidence >= Evidence::Reported
                && pending.job.as_ref().is_some_and(|own| own.shares_stem(job))
                && (!pending.has_ended || pending.leads_to(ending))
        });
        if of_same_job.is_some() {
            return of_same_job;
        }
        let fits = |pending: &PendingFailure| is_unassigned(pending) && pending.leads_to(ending);
        let first_nearby = failures.iter().position(|pending| {
            let is_of_program = pending.job.as_ref().is_some_and(|own| own.work == Work::Program);
            self.is_within(NEAR_LINES, pending) && fits(pending) && !is_of_program
        });
        if first_nearby.is_some() {
            return first_nearby;
        }
        failures.iter().rposition(|pending| self.is_within(FAR_LINES, pending) && fits(pending))
    }

    /// Whether a failure is in the current stream, and fewer than `lines` lines back.
    fn is_within(&self, lines: u64, pending: &PendingFailure) -> bool {
        pending.stream == self.stream_id && self.line - pending.last_line < lines
    }
}

/// Whether the build's next report of a failed job may be about this failure.
fn is_unassigned(pending: &PendingFailure) -> bool {
    let has_certain_job = pending.evidence == Evidence::Certain
        && pending.job.as_ref().is_some_and(|job| job.work == Work::Nvcc);
    !has_certain_job && !pending.has_ended && pending.message.speaker != Speaker::Other
}

impl Stream {
    /// Fills in the stage and the kernel that `nvcc -v` or `ptxas -v` showed to be in progress.
    fn add_progress(&mut self, message: &mut Message) {
        if message.speaker == Speaker::Other || message.cause == Some(Cause::Limit) {
            return;
        }
        if let Some((Some(stage), arch)) = self.stage
            && !self.is_stale
            && message.stage.is_none_or(|own| own == stage)
        {
            message.speaker = Speaker::Nvcc;
            message.stage = Some(stage);
            message.arch = message.arch.or(arch);
        }
        let may_be_ptxas = match message.stage {
            Some(stage) => stage == Stage::Ptxas && message.speaker == Speaker::Nvcc,
            None => message.speaker == Speaker::Unknown && !self.is_stale,
        };
        if may_be_ptxas && let Some(kernel) = self.progress.take_unfinished() {
            message.speaker = Speaker::Nvcc;
            message.stage = Some(Stage::Ptxas);
            message.arch = message.arch.or(kernel.arch);
            message.kernel.get_or_insert(kernel.name);
        }
    }
}
