//! Puts each symptom with the job that it came from.

use std::rc::Rc;

use super::{Reader, Stream};
use crate::log::event::Ending;
use crate::log::jobs::{Job, Work};
use crate::log::pending::{Evidence, PendingFailure};
use crate::text::clipped;
use crate::toolchain::{Cause, Message, Signal, Speaker, Stage};

const MAX_PENDING: usize = 64;
/// Other jobs' lines may come between the parts of one failure, and between it and the build's report of it.
const NEAR_LINES: u64 = 50;
const FAR_LINES: u64 = 2000;

impl Reader<'_> {
    pub(super) fn take_message(&mut self, message: Message) {
        let latest =
            self.pending_failures.iter_mut().rfind(|pending| pending.stream == self.stream_id);
        match latest.filter(|pending| {
            (pending.is_bare_status || self.line - pending.last_line < NEAR_LINES)
                && pending.continues_with(&message)
        }) {
            Some(pending) => {
                pending.absorb(message, self.line);
                pending.is_disk_full |=
                    self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES);
                self.stream.add_progress(&mut pending.message);
                pending.follow_file(&self.jobs);
            }
            None => drop(self.open(message)),
        }
    }

    /// It is news only if nothing has told of a kill just before: Docker, for one, says it twice.
    pub(super) fn take_killed_step(&mut self, text: &str) {
        let kill = Signal::Unix(9);
        if !self.pending_failures.iter().any(|pending| {
            pending.message.signal == Some(kill) && self.line - pending.last_line < NEAR_LINES
        }) {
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
            self.ledger.settle(&oldest);
        }
        let stream = &mut *self.stream;
        stream.add_progress(&mut message);
        let is_elsewhere = message.speaker == Speaker::Nvcc
            && stream.job.as_ref().is_some_and(|job| job.work != Work::Nvcc);
        let evidence = match () {
            _ if stream.is_block => Evidence::Certain,
            _ if is_elsewhere || stream.is_stale && message.speaker != Speaker::Nvcc => {
                Evidence::Stale
            }
            _ if stream.started <= 1 || stream.is_announced => Evidence::Only,
            _ => Evidence::Latest,
        };
        let mut pending = PendingFailure {
            messages: vec![std::mem::take(&mut message.text)],
            message,
            stream: self.stream_id,
            log_line: self.line,
            last_line: self.line,
            job: if is_elsewhere && !stream.is_block {
                stream.last_nvcc.clone()
            } else {
                stream.job.clone()
            },
            evidence,
            has_ended: false,
            is_bare_status: false,
            is_disk_full: self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES),
            release: stream.release.or(self.release),
        };
        pending.follow_file(&self.jobs);
        self.pending_failures.push_back(pending);
        self.pending_failures.back_mut().expect("it was just added")
    }

    /// Gives a failed job to the symptom that its status fits; failing that, to the first one that has no job yet.
    pub(super) fn take_exit(&mut self, named: Option<Job>, ending: Ending, text: &str) {
        let job = match named {
            Some(job) => self.jobs.resolve(job),
            None => self.stream.last_nvcc.clone().unwrap_or_else(|| Rc::new(Job::of(Work::Nvcc))),
        };
        let is_telling = job.is_telling();
        let is_explained =
            is_telling && ending.signal().is_none() && std::mem::take(&mut self.stream.has_error);
        let (stream, line) = (self.stream_id, self.line);
        let within = |pending: &PendingFailure, lines| {
            pending.stream == stream && line - pending.last_line < lines
        };
        let is_own = |pending: &PendingFailure| {
            pending.evidence >= Evidence::Reported
                && pending.job.as_ref().is_some_and(|own| own.shares_stem(&job))
        };
        let is_free = |pending: &PendingFailure| {
            let is_placed = pending.evidence == Evidence::Certain
                && pending.job.as_ref().is_some_and(|job| job.work == Work::Nvcc);
            !is_placed && !pending.has_ended && pending.message.speaker != Speaker::Other
        };
        let fits = |pending: &PendingFailure| is_free(pending) && pending.leads_to(ending);
        let is_run = |pending: &PendingFailure| {
            pending.job.as_ref().is_some_and(|job| job.work == Work::Program)
        };
        let pending_failures = &self.pending_failures;
        let exact = (pending_failures.iter().rposition(|pending| {
            within(pending, FAR_LINES)
                && is_own(pending)
                && (!pending.has_ended || pending.leads_to(ending))
        }))
        .or_else(|| {
            pending_failures.iter().position(|pending| {
                within(pending, NEAR_LINES) && fits(pending) && !is_run(pending)
            })
        })
        .or_else(|| {
            pending_failures.iter().rposition(|pending| within(pending, FAR_LINES) && fits(pending))
        });
        let is_unreported = |pending: &PendingFailure| {
            within(pending, NEAR_LINES) && is_free(pending) && pending.evidence < Evidence::Reported
        };
        if let Some(first) = exact {
            let pending_failures = self.pending_failures.make_contiguous();
            let others = pending_failures[first..]
                .windows(2)
                .take_while(|pair| pair[1].is_listed_after(&pair[0]))
                .count();
            pending_failures[first..=first + others]
                .iter_mut()
                .for_each(|pending| pending.end_with(&job));
        } else if let Some(signal) = ending.signal().filter(|_| is_telling) {
            let message =
                Message { text: clipped(text, 300), ..Message::of_death(signal, Speaker::Unknown) };
            let pending = self.open(message);
            (pending.job, pending.evidence, pending.has_ended) =
                (Some(job), Evidence::Certain, true);
        } else if let Some(pending) = self.pending_failures.iter_mut().find(|pending| {
            is_telling && !is_explained && is_unreported(pending) && pending.may_end(ending)
        }) {
            (pending.job, pending.evidence) = (Some(job), Evidence::Reported);
        }
    }
}

impl Stream {
    /// What `nvcc -v` and old `ptxas -v` output say was under way.
    fn add_progress(&mut self, message: &mut Message) {
        if message.speaker == Speaker::Other || message.cause == Some(Cause::Limit) {
            return;
        }
        if let Some((stage, arch)) = self.stage.filter(|it| {
            !self.is_stale && it.0.is_some() && message.stage.is_none_or(|own| Some(own) == it.0)
        }) {
            (message.speaker, message.stage, message.arch) =
                (Speaker::Nvcc, stage, message.arch.or(arch));
        }
        if message
            .stage
            .is_none_or(|stage| stage == Stage::Ptxas && message.speaker == Speaker::Nvcc)
            && (message.stage.is_some() || message.speaker == Speaker::Unknown && !self.is_stale)
            && let Some(kernel) = self.progress.take_unfinished()
        {
            (message.speaker, message.stage) = (Speaker::Nvcc, Some(Stage::Ptxas));
            message.arch = message.arch.or(kernel.arch);
            message.kernel.get_or_insert(kernel.name);
        }
    }
}
