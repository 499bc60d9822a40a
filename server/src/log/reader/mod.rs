//! Follows a build's jobs through its log.

mod attribution;
mod surroundings;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::surroundings::{Surroundings, quoted_messages};
use super::event::{self, Ending, Event};
use super::jobs::{Job, Jobs, Work};
use super::kernels::{Progress, Table};
use super::ledger::Ledger;
use super::pending::{Evidence, PendingFailure};
use super::prefix::Line;
use super::{Log, NoteKind, Origin, Signatures, names, toolkit};
use crate::text::{clipped, pattern};
use crate::toolchain::{
    Arch, Message, Release, ScriptLine, Speaker, Stage, arch_in, compiled_file, is_disk_full,
    may_have_known_speaker,
};

const MAX_STREAMS: usize = 64;
const MAX_FOLDERS: usize = 16;
const MAX_COMMAND_BYTES: usize = 64 << 10;

/// Most lines have none of these, and need no closer look.
const SIGNS_OF_TROUBLE: &str = concat!(
    r"(?i-u:error|fatal|failed|killed|segmentation|illegal inst|floating point exc|abort",
    r"|interrupt|terminate|memory)",
    r"|died|dumped|\*\*\*|### |\^C|Trace/|Hangup|MSB372|Signal: |exceeded|No space|canceled",
    r"|code:? 137|exit status|received signal|fault"
);

/// The output of one numbered job, or all of it where jobs have no numbers.
#[derive(Default)]
struct Stream {
    /// What started last.
    job: Option<Rc<Job>>,
    last_nvcc: Option<Rc<Job>>,
    /// Jobs that started and whose end was not reported.
    started: u64,
    /// A heading such as ninja's `FAILED:` named `job`, so the output that follows is that job's.
    is_block: bool,
    /// The line that started `job` had ninja's counter. ninja prints that line together with the
    /// job's output.
    is_announced: bool,
    indent: usize,
    /// The line that started `job`, if the build prints such a line as a job starts and another
    /// before it ends.
    open_step: Option<(String, u64)>,
    /// Something that is no compiler has printed since `job` started.
    is_stale: bool,
    /// An ordinary compile error was printed. It explains the next job that fails.
    has_error: bool,
    /// The indentation of the last line, if the next may quote source code for it.
    diagnostic_indent: Option<usize>,
    /// The stage that `nvcc -v` last started.
    stage: Option<(Option<Stage>, Option<Arch>)>,
    /// A command so far, whose lines end in backslashes.
    continued: String,
    folders: Vec<Rc<str>>,
    release: Option<Release>,
    progress: Progress,
    last_line: u64,
}

pub struct Reader<'a> {
    signatures: &'a Signatures,
    streams: FxHashMap<u64, Box<Stream>>,
    stream: Box<Stream>,
    stream_id: u64,
    line: u64,
    jobs: Jobs,
    pending_failures: VecDeque<PendingFailure>,
    ledger: Ledger,
    table: Table,
    release: Option<Release>,
    disk_full_line: Option<u64>,
    around: Surroundings,
}

impl<'a> Reader<'a> {
    pub fn new(signatures: &'a Signatures) -> Self {
        Self {
            signatures,
            streams: FxHashMap::default(),
            stream: Box::default(),
            stream_id: 0,
            line: 0,
            jobs: Jobs::default(),
            pending_failures: VecDeque::new(),
            ledger: Ledger::default(),
            table: Table::default(),
            release: None,
            disk_full_line: None,
            around: Surroundings::default(),
        }
    }

    pub fn take(&mut self, number: u64, line: Line) {
        if line.text.is_empty() {
            return;
        }
        self.line = number;
        self.enter_stream(line.stream);
        let continued = &mut self.stream.continued;
        let is_command = || !continued.is_empty() || line.text.contains("nvcc");
        if line.text.ends_with(" \\")
            && is_command()
            && continued.len() + line.text.len() < MAX_COMMAND_BYTES
        {
            continued.push_str(line.text.trim_end_matches('\\'));
        } else if continued.is_empty() {
            self.interpret(&line);
        } else {
            let whole = std::mem::take(continued) + line.text;
            self.interpret(&Line { text: &whole, indent: self.stream.indent, ..line });
        }
    }

    pub fn finish(mut self) -> Log {
        self.note_silent_failure();
        self.note_unfinished_job();
        for pending in &self.pending_failures {
            self.ledger.record(pending);
        }
        let mut log = self.ledger.finish();
        // People who post a log often add `nvcc --version` after it.
        for failure in &mut log.failures {
            failure.release = failure.release.or(self.release);
        }
        for note in &mut log.notes {
            note.release = note.release.or(self.release);
        }
        Log { kernels: self.table.kernels, omitted_kernels: self.table.omitted, ..log }
    }

    fn note_unfinished_job(&mut self) {
        let Stream { job: Some(job), open_step: Some((text, line)), is_stale: false, .. } =
            &*self.stream
        else {
            return;
        };
        if job.work == Work::Nvcc && job.source.is_some() {
            self.ledger.note(NoteKind::Unfinished, text, *line).source.clone_from(&job.source);
        }
    }

    fn enter_stream(&mut self, name: &str) {
        let id = if name.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(name.as_bytes()) };
        if id != self.stream_id {
            let entered = self.streams.remove(&id).unwrap_or_default();
            self.streams.insert(self.stream_id, std::mem::replace(&mut self.stream, entered));
            self.stream_id = id;
            if self.streams.len() > MAX_STREAMS {
                let idlest = self
                    .streams
                    .iter()
                    .min_by_key(|(_, stream)| stream.last_line)
                    .map_or(0, |(id, _)| *id);
                self.streams.remove(&idlest);
            }
        }
        self.stream.last_line = self.line;
    }

    fn interpret(&mut self, line: &Line) {
        let text = line.text;
        let is_quoted =
            self.stream.diagnostic_indent.take().is_some_and(|indent| line.indent > indent + 1);
        if pattern!(r"\([0-9]+\): (?:warning|error|remark|note)").is_match(text) {
            self.stream.diagnostic_indent = Some(line.indent);
        }
        if is_quoted {
            return;
        }
        self.look_around(text);
        let may_be_trouble = pattern!(SIGNS_OF_TROUBLE).is_match(text)
            || may_have_known_speaker(text)
            || self.signatures.has_specific(text);
        if may_be_trouble && self.take_trouble(line) {
            self.stream.open_step = None;
            return;
        }
        let stream = &mut *self.stream;
        let is_alone = stream.is_block || stream.is_announced || stream.started <= 1;
        let certain_job = if is_alone { stream.job.as_deref() } else { None };
        if stream.progress.read(text, certain_job, &mut self.table) {
            return;
        }
        if let Some(stage) = ScriptLine::of(text) {
            return self.take_stage(stage);
        }
        if let Some(event) = Event::of_progress(line) {
            return self.take_event(event, line);
        }
        if let Some(release) = toolkit::announced_release(text) {
            // CMake names the release twice, and the second time may leave out the build.
            let release =
                self.release.filter(|known| known.without_build() == release).unwrap_or(release);
            (self.stream.release, self.release) = (Some(release), Some(release));
        } else if !self.stream.is_stale && line.indent <= self.stream.indent + 1 {
            self.stream.is_stale = !event::is_build_chatter(text);
        }
    }

    fn take_trouble(&mut self, line: &Line) -> bool {
        if is_disk_full(line.text) {
            self.disk_full_line = Some(self.line);
        }
        let mut has_quotes = false;
        for text in quoted_messages(line.text) {
            has_quotes |= self.take_trouble(&Line { text, ..*line });
        }
        if let Some(event) = Event::of_failure(line.text) {
            self.take_event(event, line);
        } else if let Some(report) = Message::of_exit_report(line.text) {
            self.take_exit_report(report);
        } else if has_quotes {
            return true;
        } else if let Some(message) =
            Message::of(line.text, |text| self.signatures.rules.signed(text))
        {
            self.take_message(message);
        } else if event::is_step_killed(line.text) {
            self.take_killed_step(line.text);
        } else if let Some(kind) = event::note(line.text) {
            self.take_note(kind, line.text);
        } else if let Some(found) =
            pattern!(r#"detected in the compilation of "(.{1,1000})""#).captures(line.text)
        {
            if let Some(pending) = self.pending_failures.back_mut()
                && pending.stream == self.stream_id
                && !pending.has_ended
                && pending.message.stage.is_none()
                && line.text.contains("catastrophic")
            {
                pending.message.speaker = Speaker::Nvcc;
                pending.message.file = compiled_file(&found[1]).or(Some(found[1].to_owned()));
                pending.follow_file(&self.jobs);
            }
        } else {
            return false;
        }
        true
    }

    fn take_note(&mut self, kind: NoteKind, text: &str) {
        // ptxas and nvlink sum up the errors that have just been named.
        if text.contains("aborted due to errors") || text.contains("elfLink fatbinary error") {
            return;
        }
        if kind == NoteKind::LibraryMismatch {
            self.retract_failure_of_library();
        }
        let stage = Message::stage_named_by(text);
        if stage == Some(Stage::Ptxas) {
            self.take_ptxas_words(Some(text));
        }
        self.stream.has_error |= kind == NoteKind::Error || kind.is_refusal_of_setup();
        let flags = || self.stream.job.as_ref()?.command()?.flags();
        let only_arch = || flags()?.0.listed_archs().filter(|archs| archs.len() == 1)?.pop();
        let arch = arch_in(text).or_else(|| (kind == NoteKind::LinkLibrary).then(only_arch)?);
        let job = self.stream.job.as_ref();
        let is_clangs = job.is_some_and(|job| {
            job.command.is_some() && job.work == Work::Nvcc && job.command().is_none()
        });
        let origin = self.origin().or(is_clangs.then_some(Origin::Clang));
        let note = self.ledger.note(kind, text, self.line);
        if note.count == 1 {
            (note.stage, note.arch, note.origin) = (stage, arch, origin);
        }
    }

    fn take_stage(&mut self, line: ScriptLine) {
        if let ScriptLine::Variable("_HERE_", folder) = line {
            self.stream.release =
                toolkit::release_in_path(&format!("{folder}/nvcc")).or(self.stream.release);
        } else if let ScriptLine::Command(command) = line {
            let tool = command.split(' ').next().unwrap_or(command);
            self.stream.stage = Some((Speaker::of_program(tool).1, arch_in(command)));
            self.stream.is_stale = false;
            let is_unknown = self.stream.job.as_ref().is_none_or(|job| job.work != Work::Nvcc);
            if let Some(file) = compiled_file(command)
                && is_unknown
                && names::is_source(&file)
            {
                let job = Rc::new(Job { work: Work::Nvcc, ..Job::of_file(&file) });
                (self.stream.job, self.stream.last_nvcc) = (Some(Rc::clone(&job)), Some(job));
            }
        }
    }

    fn take_event(&mut self, event: Event, line: &Line) {
        if !matches!(event, Event::Start(_)) {
            self.stream.open_step = None;
        }
        match event {
            Event::Start(job) => self.start(job, line),
            Event::Heading(job, ending) => {
                self.end_block();
                let job = self.jobs.resolve(job);
                self.set_job(job, line);
                self.stream.is_block = true;
                if let Some(signal) = ending.and_then(Ending::signal) {
                    let message = Message {
                        text: clipped(line.text, 300),
                        ..Message::of_death(signal, Speaker::Unknown)
                    };
                    self.open(message).is_bare_status = true;
                }
            }
            Event::EndOfBlock => self.end_block(),
            Event::Exit(job, ending) => self.take_exit(job, ending, line.text),
            Event::Folder(Some(folder)) if self.stream.folders.len() < MAX_FOLDERS => {
                self.stream.folders.push(clipped(folder, 1 << 10).into())
            }
            Event::Folder(_) => {
                self.stream.folders.pop();
            }
        }
    }

    fn end_block(&mut self) {
        if std::mem::take(&mut self.stream.is_block) {
            self.stream.is_stale = true;
            for pending in &mut self.pending_failures {
                if pending.stream == self.stream_id && pending.evidence == Evidence::Certain {
                    pending.has_ended = true;
                }
            }
        }
    }

    fn start(&mut self, mut job: Job, line: &Line) {
        if line.is_step {
            self.end_block();
        }
        let current = self.stream.job.as_deref();
        // A step's name is followed by its command, which may be wrapped in others.
        let is_same = current.is_some_and(|other| {
            other.command.is_none() && job.command.is_some() && other.shares_stem(&job)
        });
        if self.stream.is_block
            && job.command.is_none()
            && current.is_some_and(|job| job.work == Work::Nvcc)
        {
            return;
        }
        if !is_same && !self.stream.is_block {
            self.stream.started += u64::from(job.work == Work::Nvcc);
            self.stream.is_announced = line.is_counted;
        }
        if !is_same {
            // ninja prints its line once the job has ended.
            let is_open = !line.is_counted && (line.is_step || !self.stream.folders.is_empty());
            self.stream.open_step = is_open.then(|| (clipped(line.text, 300), self.line));
        }
        if job.work == Work::Nvcc {
            self.forget_origin();
        }
        job.folder = self.stream.folders.last().cloned();
        let job = Rc::new(job);
        if job.source.is_some() || job.object.is_some() {
            self.jobs.add(&job);
        }
        if let Some(pending) = self.pending_failures.back_mut()
            && pending.is_bare_status
            && !pending.has_ended
            && pending.stream == self.stream_id
        {
            pending.job = Some(Rc::clone(&job));
        }
        self.set_job(job, line);
    }

    fn set_job(&mut self, job: Rc<Job>, line: &Line) {
        let stream = &mut *self.stream;
        if job.work == Work::Nvcc {
            stream.last_nvcc = Some(Rc::clone(&job));
        }
        stream.job = Some(job);
        stream.indent = line.indent;
        stream.is_stale = false;
        stream.stage = None;
    }
}
