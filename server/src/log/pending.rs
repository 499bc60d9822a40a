//! The messages of one failure, held until the log shows which job they came from.

use std::rc::Rc;
use std::sync::Arc;

use super::event::Ending;
use super::jobs::{Job, Jobs, Work};
use super::{Culprit, Failure, NoteKind, Origin, names, toolkit};
use crate::text::{clipped, loose_words, pattern};
use crate::toolchain::{
    Arch, Cause, Message, Release, Signal, Speaker, Stage, Target, is_host_compiler,
};

const MAX_MESSAGES: usize = 4;

/// Why a job is thought to be the one that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It started last, and something else has printed since.
    Stale,
    /// It started last, of several.
    Latest,
    /// No other job had started.
    Only,
    /// The build reported it next, though not with the status that this failure gives.
    Reported,
    Certain,
}

pub struct PendingFailure {
    pub message: Message,
    pub messages: Vec<String>,
    pub stream: u64,
    pub log_line: u64,
    pub last_line: u64,
    pub job: Option<Rc<Job>>,
    pub evidence: Evidence,
    /// The build has reported its end, so nothing more belongs to it.
    pub has_ended: bool,
    /// So far, the only sign of it is the exit status in a heading such as ninja's `FAILED:`.
    pub is_bare_status: bool,
    pub is_disk_full: bool,
    pub release: Option<Release>,
    pub origin: Option<Origin>,
    /// The library that the lines before it name.
    pub library: Option<Stage>,
    pub msvc_toolset: Option<u16>,
    pub package: Option<String>,
    /// As a JIT compiler gives them after the failure.
    pub ptxas_command: Option<String>,
    pub ptx_file: Option<String>,
}

impl PendingFailure {
    /// Whether a message belongs to this failure. A dying stage prints an error, and then the shell
    /// reports its death.
    pub fn continues_with(&self, next: &Message) -> bool {
        let own = &self.message;
        let agree = agree(&own.stage, &next.stage)
            && agree(&own.kernel, &next.kernel)
            && agree(&own.file.as_deref().map(names::stem), &next.file.as_deref().map(names::stem));
        let follows = match (own.signal, next.signal) {
            _ if self.is_bare_status => true,
            // A C++ compiler reports its own death.
            _ if own.speaker == Speaker::HostCompiler => false,
            // bash names the command that died, and then nvcc does.
            (Some(own_signal), Some(signal)) => {
                own_signal == signal && !self.says("died") && next.text.contains("died")
            }
            (Some(_), None) => next.text.ends_with("core dumped"),
            (None, Some(_)) => own.cause != Some(Cause::Limit) && next.cause == Some(Cause::Crash),
            // ptxas names each line of PTX that it refuses.
            (None, None) if own.cause == Some(Cause::Limit) => {
                next.cause == own.cause
                    && own.kernel.is_none()
                    && next.kernel.is_none()
                    && own.file.is_some()
                    && own.file == next.file
                    && own.arch == next.arch
            }
            (None, None) => own.stage == Some(Stage::Nvopencc) && !self.says("nvopencc"),
        };
        !self.has_ended && agree && follows
    }

    pub fn is_of_nvcc_job(&self) -> bool {
        self.evidence > Evidence::Stale
            && self.job.as_ref().is_some_and(|job| job.work == Work::Nvcc)
    }

    /// Whether a report that this stage failed may be about the same failure.
    pub fn may_be_of(&self, stage: Option<Stage>) -> bool {
        let is_library =
            |stage| matches!(stage, Some(Stage::Nvrtc | Stage::Nvvm | Stage::Nvjitlink));
        let own = self.message.stage;
        !self.has_ended && (agree(&own, &stage) || is_library(own) || is_library(stage))
    }

    /// The stage of the message, or the library or the link that ran it.
    fn stage(&self, is_of_link: bool) -> Option<Stage> {
        let is_clangs = self.origin == Some(Origin::Clang);
        match (self.message.stage, self.library) {
            (Some(Stage::Ptxas), _) | (None, _) if is_of_link && !is_clangs => Some(Stage::Nvlink),
            (Some(Stage::Ptxas | Stage::Nvvm), Some(Stage::Nvjitlink)) => self.library,
            (Some(Stage::Nvvm | Stage::Nvjitlink), _) => self.message.stage,
            _ if self.origin.is_some_and(Origin::uses_nvrtc) => Some(Stage::Nvrtc),
            (stage, _) => stage,
        }
    }

    fn says(&self, word: &str) -> bool {
        self.messages.iter().any(|message| message.contains(word))
    }

    pub fn absorb(&mut self, next: Message, line: u64) {
        if std::mem::take(&mut self.is_bare_status) {
            self.messages.clear();
            self.log_line = line;
            self.message.cause = next.cause;
        }
        let own = &mut self.message;
        if own.speaker == Speaker::Unknown || next.speaker == Speaker::Nvcc {
            own.speaker = next.speaker;
        }
        own.stage = own.stage.or(next.stage);
        own.signal = next.signal.or(own.signal);
        own.arch = own.arch.or(next.arch);
        own.kernel = own.kernel.take().or(next.kernel);
        own.place = own.place.take().or(next.place);
        own.file = own.file.take().or(next.file);
        if self.messages.len() < MAX_MESSAGES {
            self.messages.push(next.text);
        }
        self.last_line = line;
    }

    /// Whether this failure would make its job end with that status or signal.
    pub fn leads_to(&self, ending: Ending) -> bool {
        match (ending, self.message.signal) {
            (Ending::Status(status), Some(signal)) => signal.leads_to(status),
            (Ending::Status(status), None) => {
                status == 255 && matches!(self.message.stage, Some(Stage::Ptxas | Stage::Nvlink))
            }
            (Ending::Died(signal), own) => own == Some(signal),
            (Ending::Unknown, _) => false,
        }
    }

    /// A looser test than `leads_to`, since wrappers and `nvcc -t` replace the status.
    pub fn may_end(&self, ending: Ending) -> bool {
        let is_bare_death =
            self.message.speaker == Speaker::Unknown && self.message.signal.is_some();
        !(is_bare_death && matches!(ending, Ending::Status(2)))
    }

    /// ptxas names all of a file's errors at once, before the build reports the job.
    pub fn is_listed_after(&self, previous: &PendingFailure) -> bool {
        let are_limits =
            [self, previous].iter().all(|pending| pending.message.cause == Some(Cause::Limit));
        are_limits
            && self.log_line == previous.last_line + 1
            && agree(&self.message.file, &previous.message.file)
    }

    /// Accepts the job that the build reports as failed, unless the one already held is the same
    /// job in more detail.
    pub fn end_with(&mut self, job: &Rc<Job>) {
        let detail = |job: &Job| (job.command.is_some(), job.source.as_ref().map(String::len));
        let is_known =
            self.job.as_ref().is_some_and(|own| own.shares_stem(job) && detail(own) > detail(job));
        if job.is_identifiable() {
            if !is_known {
                self.job = Some(Rc::clone(job));
            }
            self.evidence = Evidence::Certain;
        }
        self.has_ended = true;
    }

    /// A file that the message names settles which job it came from.
    pub fn follow_file(&mut self, jobs: &Jobs) {
        let Some(file) = &self.message.file else { return };
        let own = self.job.as_ref().and_then(|job| job.source.as_deref());
        if own.is_some_and(|own| names::stem(own) == names::stem(file)) {
            self.evidence = Evidence::Certain;
        } else if self.evidence < Evidence::Certain {
            // A .cu file with an error may be one that another includes, so a known job is better
            // than its name.
            let named =
                || (names::is_source(file) && own.is_none()).then(|| Rc::new(Job::of_file(file)));
            if let Some(job) = jobs.find(file).or_else(named) {
                (self.job, self.evidence) = (Some(job), Evidence::Certain);
            }
        }
    }

    /// A failure of nvcc, or what else it was.
    pub fn verdict(&self) -> Result<Failure, NoteKind> {
        let message = &self.message;
        let cause = message.cause.ok_or(NoteKind::Interrupted)?;
        // A JIT compiler's failure belongs to no job of a build.
        let is_jits = self.origin.is_some_and(|origin| origin != Origin::Clang)
            && (message.speaker == Speaker::Nvcc || message.signal.is_none());
        let own_job = self.job.as_deref().filter(|_| !is_jits);
        let work = own_job.map_or(Work::Unknown, |job| job.work);
        let command = own_job.and_then(Job::command);
        let clang_command =
            own_job.and_then(|job| job.command.as_deref()).filter(|_| command.is_none());
        let is_clangs = clang_command.is_some() || message.stage == Some(Stage::Clang);
        match (message.speaker, work) {
            (Speaker::Nvcc, _) => {}
            _ if is_jits => {}
            (_, Work::Nvcc) if is_clangs => {}
            _ if is_clangs => return Err(NoteKind::OtherProgram),
            (Speaker::Other, _) | (_, Work::Program | Work::OtherTool) => {
                return Err(NoteKind::OtherProgram);
            }
            (_, Work::Nvcc)
                if self.evidence > Evidence::Stale
                    && !command.as_ref().is_some_and(|command| command.runs_program()) => {}
            (Speaker::HostCompiler, _) => return Err(NoteKind::OtherProgram),
            _ => return Err(NoteKind::Unattributed),
        }
        let trusts_job = work == Work::Nvcc || self.evidence >= Evidence::Reported;
        let job = if trusts_job { own_job } else { None };
        let in_path =
            command.as_ref().and_then(|command| toolkit::release_in_path(command.compiler));
        let release = match (in_path, self.release) {
            (Some(short), Some(full)) if full.without_build() == short => Some(full),
            _ => in_path
                .or(self.release)
                .or_else(|| toolkit::release_in_path(job?.command.as_deref()?)),
        };
        let named_source = message.file.clone().filter(|file| names::is_source(file));
        let has_several = command.as_ref().is_some_and(|command| command.has_several_sources());
        let own_source = job.and_then(|job| job.source.clone());
        let (flags, omitted_flags) = command.as_ref().and_then(|command| command.flags()).unzip();
        let linked = command.as_ref().and_then(|command| command.linked_sources());
        let ptxas = self.ptxas_command.as_deref().and_then(|line| loose_words(line).next());
        let clangs_arch = || {
            let named =
                pattern!(r"--(?:cuda-gpu|offload)-arch=(sm_\w+)").captures_iter(clang_command?);
            if let [only] = &named.collect::<Vec<_>>()[..] { only[1].parse().ok() } else { None }
        };
        let mut failure = Failure {
            has_copies: false,
            cause,
            stage: self.stage(linked.is_some() && message.speaker != Speaker::HostCompiler),
            origin: if is_clangs {
                Some(Origin::Clang)
            } else {
                self.origin.filter(|&it| is_jits || it == Origin::Clang)
            },
            linked,
            package: self.package.clone(),
            command: self.ptxas_command.clone().or_else(|| job?.command.clone()),
            signal: message.signal,
            source_is_guess: own_source.is_some()
                && (self.evidence <= Evidence::Latest || has_several)
                && named_source.is_none(),
            source: if has_several {
                named_source.or(own_source)
            } else {
                self.ptx_file.clone().or(own_source).or(named_source)
            },
            object: job.and_then(|job| job.object.clone()),
            folder: command
                .as_ref()
                .and_then(|command| command.folder())
                .or(job.and_then(|job| job.folder.as_deref()))
                .map(|folder| clipped(folder, 1 << 10)),
            place: message.place.clone(),
            kernel: message.kernel.clone(),
            arch: message.arch.or_else(clangs_arch),
            release: release.filter(|_| !is_jits),
            flags: flags.map(Arc::new),
            omitted_flags: omitted_flags.unwrap_or_default(),
            compiler: command
                .as_ref()
                .map(|command| command.compiler)
                .or(ptxas)
                .map(|path| clipped(path.trim_matches(['"', '\'']), 1 << 10)),
            culprit: None,
            messages: self.messages.clone(),
            log_line: self.log_line,
        };
        // The release is left out, since a default architecture may have been overridden where the
        // log does not show.
        failure.arch =
            failure.arch.or_else(|| only_arch(&Target { release: None, ..failure.target() }));
        failure.culprit = self
            .culprit(command.and_then(|command| command.value_of("-ccbin")).as_deref(), release);
        Ok(failure)
    }

    fn culprit(&self, host_compiler: Option<&str>, release: Option<Release>) -> Option<Culprit> {
        let message = &self.message;
        let is_host = |message: &String| {
            let tool = pattern!(r"([\w+.-]+?)(?:\.exe)?' died").captures(message);
            tool.is_some_and(|tool| is_host_compiler(&tool[1]))
        };
        if self.is_disk_full && message.cause == Some(Cause::Crash) {
            Some(Culprit::FullDisk)
        } else if message.speaker == Speaker::HostCompiler || self.messages.iter().any(is_host) {
            Some(Culprit::HostCompiler)
        } else if message.stage == Some(Stage::Cudafe)
            && matches!(message.signal, Some(Signal::Windows(_)))
        {
            let by_path =
                host_compiler.and_then(|path| toolkit::unfit_host_compiler(path, release));
            by_path.or_else(|| toolkit::unfit_toolset(self.msvc_toolset?, release))
        } else {
            None
        }
    }
}

/// Whether two values that may be unknown can be the same.
pub fn agree<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_none() || b.is_none() || a == b
}

fn only_arch(target: &Target) -> Option<Arch> {
    let mut archs = target.archs()?;
    if archs.is_empty() {
        archs = target.passes().iter().filter_map(|pass| Some(pass.code()?.ptx)).collect();
    }
    if let [only] = archs[..] { Some(only) } else { None }
}
