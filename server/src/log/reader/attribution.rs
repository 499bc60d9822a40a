//! Puts each symptom with the job that it came from.

use std::rc::Rc;

use super::{Lane, Reader};
use crate::log::event::Ending;
use crate::log::jobs::{Job, Work};
use crate::log::suspect::{Evidence, Suspect};
use crate::text::clipped;
use crate::toolchain::{Cause, Message, Signal, Speaker, Stage};

const MAX_SUSPECTS: usize = 64;
/// Other jobs' lines may come between the parts of one failure, and between it and the build's report of it.
const NEAR_LINES: u64 = 50;
const FAR_LINES: u64 = 2000;

impl Reader<'_> {
    pub(super) fn take_symptom(&mut self, symptom: Message) {
        let latest = self.suspects.iter_mut().rfind(|it| it.lane == self.lane_id);
        match latest
            .filter(|it| (it.is_bare_status || self.line - it.last_line < NEAR_LINES) && it.continues_with(&symptom))
        {
            Some(suspect) => {
                suspect.absorb(symptom, self.line);
                suspect.is_disk_full |= self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES);
                self.lane.add_progress(&mut suspect.symptom);
                suspect.follow_file(&self.jobs);
            }
            None => drop(self.open(symptom)),
        }
    }

    /// It is news only if nothing has told of a kill just before: Docker, for one, says it twice.
    pub(super) fn take_killed_step(&mut self, text: &str) {
        let kill = Signal::Unix(9);
        if !self.suspects.iter().any(|it| it.symptom.signal == Some(kill) && self.line - it.last_line < NEAR_LINES) {
            self.open(Message { text: clipped(text, 300), ..Message::of_death(kill, Speaker::Unknown) });
        }
    }

    pub(super) fn open(&mut self, mut symptom: Message) -> &mut Suspect {
        if self.suspects.len() == MAX_SUSPECTS
            && let Some(oldest) = self.suspects.pop_front()
        {
            self.ledger.settle(&oldest);
        }
        let lane = &mut *self.lane;
        lane.add_progress(&mut symptom);
        let is_elsewhere =
            symptom.speaker == Speaker::Nvcc && lane.job.as_ref().is_some_and(|it| it.work != Work::Nvcc);
        let evidence = match () {
            _ if lane.is_block => Evidence::Certain,
            _ if is_elsewhere || lane.is_stale && symptom.speaker != Speaker::Nvcc => Evidence::Stale,
            _ if lane.started <= 1 || lane.is_announced => Evidence::Only,
            _ => Evidence::Latest,
        };
        let mut suspect = Suspect {
            messages: vec![std::mem::take(&mut symptom.text)],
            symptom,
            lane: self.lane_id,
            log_line: self.line,
            last_line: self.line,
            job: if is_elsewhere && !lane.is_block { lane.last_nvcc.clone() } else { lane.job.clone() },
            evidence,
            has_ended: false,
            is_bare_status: false,
            is_disk_full: self.disk_full_line.is_some_and(|line| self.line - line < NEAR_LINES),
            release: lane.release.or(self.release),
        };
        suspect.follow_file(&self.jobs);
        self.suspects.push_back(suspect);
        self.suspects.back_mut().expect("it was just added")
    }

    /// Gives a failed job to the symptom that its status fits; failing that, to the first one that has no job yet.
    pub(super) fn take_exit(&mut self, named: Option<Job>, ending: Ending, text: &str) {
        let job = match named {
            Some(job) => self.jobs.resolve(job),
            None => self.lane.last_nvcc.clone().unwrap_or_else(|| Rc::new(Job::of(Work::Nvcc))),
        };
        let is_telling = job.is_telling();
        let is_explained = is_telling && ending.signal().is_none() && std::mem::take(&mut self.lane.has_error);
        let (lane, line) = (self.lane_id, self.line);
        let within = |suspect: &Suspect, lines| suspect.lane == lane && line - suspect.last_line < lines;
        let is_own = |it: &Suspect| {
            it.evidence >= Evidence::Reported && it.job.as_ref().is_some_and(|own| own.shares_stem(&job))
        };
        let is_free = |it: &Suspect| {
            let is_placed =
                it.evidence == Evidence::Certain && it.job.as_ref().is_some_and(|job| job.work == Work::Nvcc);
            !is_placed && !it.has_ended && it.symptom.speaker != Speaker::Other
        };
        let fits = |it: &Suspect| is_free(it) && it.leads_to(ending);
        let is_run = |it: &Suspect| it.job.as_ref().is_some_and(|job| job.work == Work::Program);
        let suspects = &self.suspects;
        let exact = (suspects
            .iter()
            .rposition(|it| within(it, FAR_LINES) && is_own(it) && (!it.has_ended || it.leads_to(ending))))
        .or_else(|| suspects.iter().position(|it| within(it, NEAR_LINES) && fits(it) && !is_run(it)))
        .or_else(|| suspects.iter().rposition(|it| within(it, FAR_LINES) && fits(it)));
        let is_unreported = |it: &Suspect| within(it, NEAR_LINES) && is_free(it) && it.evidence < Evidence::Reported;
        if let Some(first) = exact {
            let suspects = self.suspects.make_contiguous();
            let others = suspects[first..].windows(2).take_while(|pair| pair[1].is_listed_after(&pair[0])).count();
            suspects[first..=first + others].iter_mut().for_each(|suspect| suspect.end_with(&job));
        } else if let Some(signal) = ending.signal().filter(|_| is_telling) {
            let symptom = Message { text: clipped(text, 300), ..Message::of_death(signal, Speaker::Unknown) };
            let suspect = self.open(symptom);
            (suspect.job, suspect.evidence, suspect.has_ended) = (Some(job), Evidence::Certain, true);
        } else if let Some(suspect) =
            self.suspects.iter_mut().find(|it| is_telling && !is_explained && is_unreported(it) && it.may_end(ending))
        {
            (suspect.job, suspect.evidence) = (Some(job), Evidence::Reported);
        }
    }
}

impl Lane {
    /// What `nvcc -v` and old `ptxas -v` output say was under way.
    fn add_progress(&mut self, symptom: &mut Message) {
        if symptom.speaker == Speaker::Other || symptom.cause == Some(Cause::Limit) {
            return;
        }
        if let Some((stage, arch)) = self
            .stage
            .filter(|it| !self.is_stale && it.0.is_some() && symptom.stage.is_none_or(|own| Some(own) == it.0))
        {
            (symptom.speaker, symptom.stage, symptom.arch) = (Speaker::Nvcc, stage, symptom.arch.or(arch));
        }
        if symptom.stage.is_none_or(|stage| stage == Stage::Ptxas && symptom.speaker == Speaker::Nvcc)
            && (symptom.stage.is_some() || symptom.speaker == Speaker::Unknown && !self.is_stale)
            && let Some(kernel) = self.progress.take_unfinished()
        {
            (symptom.speaker, symptom.stage) = (Speaker::Nvcc, Some(Stage::Ptxas));
            symptom.arch = symptom.arch.or(kernel.arch);
            symptom.kernel.get_or_insert(kernel.name);
        }
    }
}
