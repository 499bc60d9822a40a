//! What the lines around a failure tell of it: who ran the compiler, on which file and with what.

use std::rc::Rc;

use super::Reader;
use super::attribution::NEAR_LINES;
use crate::log::jobs::{Job, Work};
use crate::log::pending::{Evidence, PendingFailure};
use crate::log::{NoteKind, Origin, toolkit};
use crate::text::{clipped, pattern};
use crate::toolchain::{Cause, Message, Release, Signal, Speaker, Stage, arch_in};

/// A traceback may be this long.
const TRACEBACK_LINES: u64 = 300;

/// Each value comes with the line that last showed it.
#[derive(Default)]
pub(super) struct Surroundings {
    origin: Option<(Origin, u64)>,
    /// The library that was being called.
    library: Option<(Stage, u64)>,
    /// A source that a stage's command names, or that MSVC's nvcc prints as it starts on it, and
    /// the stream that it was in.
    file: Option<((String, u64), u64)>,
    /// ptxas's last error that is no failure.
    ptxas_error: Option<(String, u64)>,
    /// A report that ptxas failed, for as long as ptxas's own words may follow.
    silent_failure: Option<(String, u64)>,
    /// A death that Python's fault handler has announced. Its innermost frame follows.
    fault: Option<(Signal, u64)>,
    last_ptxas_line: Option<u64>,
    /// The release in the path of one of the toolkit's programs.
    pub release: Option<Release>,
    /// 51 for MSVC 19.51.
    msvc_toolset: Option<u16>,
    /// What pip or uv is building.
    package: Option<String>,
}

impl Reader<'_> {
    fn recent<T: Clone>(&self, seen: &Option<(T, u64)>, lines: u64) -> Option<T> {
        seen.as_ref().filter(|(_, line)| self.line - line < lines).map(|(value, _)| value.clone())
    }

    pub(super) fn origin(&self) -> Option<Origin> {
        self.recent(&self.around.origin, TRACEBACK_LINES)
    }

    /// A compile has started, so an earlier traceback is about something else.
    pub(super) fn forget_origin(&mut self) {
        (self.around.origin, self.around.library, self.around.file) = (None, None, None);
    }

    /// The last failure, if these lines may still be about it.
    fn latest_failure(&mut self, lines: u64) -> Option<&mut PendingFailure> {
        let (line, stream) = (self.line, self.stream_id);
        let latest = self.pending_failures.iter_mut().rfind(|pending| pending.stream == stream);
        latest.filter(|pending| line - pending.last_line < lines)
    }

    pub(super) fn look_around(&mut self, text: &str) {
        let line = self.line;
        if let Some(origin) = Origin::shown_by(text) {
            // No compiler that writes PTX itself has NVRTC under it.
            let known = self.origin().filter(|&it| !origin.uses_nvrtc() || it < Origin::Julia);
            let origin = known.map_or(origin, |known| known.max(origin));
            self.around.origin = Some((origin, line));
            // ptxas may print to the terminal before the traceback does.
            if let Some(pending) = self.latest_failure(NEAR_LINES)
                && (origin == Origin::Clang || !pending.is_of_nvcc_job())
            {
                pending.origin = pending.origin.max(Some(origin));
            }
        }
        if self.recent(&self.around.silent_failure, NEAR_LINES).is_none() {
            self.note_silent_failure();
        }
        if text.ends_with(".cu") && !text.contains([' ', ':']) {
            self.around.file = Some(((clipped(text, 1 << 10), self.stream_id), line));
        }
        let hint = pattern!(concat!(
            r"nvvmCompileProgram|nvrtcCompileProgram|(?i:nvJitLink)|Fatal Python error|fatal exception",
            r"|access violation|(?:nvvm|nvrtc|compiler)\.py|_src_file_name|microsoft_version=|MSVC 19\.",
            r"|Repro command: |Invocation arguments: |issue and attach |^In function: |Building wheel ",
            r"|Successfully |Failed to build |[/\\]bin[/\\](?:nvcc|cicc|ptxas|cudafe)"
        ));
        if hint.is_match(text) {
            self.take_hints(text);
            self.take_details(text);
            self.take_death_in_library(text);
        }
    }

    fn take_hints(&mut self, text: &str) {
        let (around, group) = (&mut self.around, |pattern: &regex::Regex| {
            pattern.captures(text).map(|found| clipped(found.extract::<1>().1[0], 1 << 10))
        });
        if let Some(file) = group(pattern!(r#"--orig_src_file_name "([^"]+)""#)) {
            around.file = Some(((file, self.stream_id), self.line));
        }
        if let Some(toolset) = group(pattern!(r"(?:--microsoft_version=19|is MSVC 19\.)([0-9]{2})"))
        {
            around.msvc_toolset = toolset.parse().ok();
        }
        if let Some(name) =
            group(pattern!(r"(?:Building wheel for|^\S? ?Failed to build) `?([\w.-]+)"))
        {
            around.package = Some(name);
        }
        if pattern!(r"^Successfully (?:built|installed) |^Building wheel .*\bdone'?$")
            .is_match(text)
        {
            around.package = None;
        }
        if let Some(path) = group(pattern!(r"(\S+[/\\]bin[/\\](?:nvcc|cicc|ptxas|cudafe))")) {
            around.release = toolkit::release_in_path(&path).or(around.release);
        }
    }

    /// What is said after a failure about its input.
    fn take_details(&mut self, text: &str) {
        let Some(pending) = self.latest_failure(NEAR_LINES) else { return };
        if let Some(symbol) = text.strip_prefix("In function: ") {
            pending.message.kernel.get_or_insert_with(|| clipped(symbol, 4 << 10));
        }
        if let Some(command) = text.strip_prefix("Repro command: ") {
            pending.ptxas_command = Some(clipped(command, 4 << 10));
            pending.origin = pending.origin.max(Some(Origin::Triton));
            pending.message.arch = pending.message.arch.or(arch_in(command));
        }
        if let Some(arguments) = text.strip_prefix("Invocation arguments: ") {
            pending.message.arch = pending.message.arch.or(arch_in(arguments));
            pending.ptxas_command = Some(format!("ptxas {}", clipped(arguments, 4 << 10)));
        }
        let kept = pattern!(
            r"^(?:Repro command: .*?|.*issue and attach|.*Please run `ptxas) (\S+\.ptx)\b"
        );
        if let Some(found) = kept.captures(text) {
            pending.ptx_file = Some(clipped(&found[1], 1 << 10));
        }
    }

    /// A library that crashes takes Python with it, and only the traceback says where.
    fn take_death_in_library(&mut self, text: &str) {
        let library = match text {
            _ if pattern!("(?i)nvJitLink").is_match(text) => Some(Stage::Nvjitlink),
            _ if pattern!(r"nvvmCompileProgram|nvvm\.py").is_match(text) => Some(Stage::Nvvm),
            _ if pattern!(r"nvrtcCompile|nvrtc\.py|cupy.cuda.compiler").is_match(text) => {
                Some(Stage::Nvrtc)
            }
            _ => None,
        };
        // nvJitLink reports the errors of the NVVM inside it.
        let is_inside_link = self.recent(&self.around.library, 3) == Some(Stage::Nvjitlink);
        if let Some(library) = library.filter(|_| !is_inside_link) {
            self.around.library = Some((library, self.line));
        }
        let violation = Signal::Windows(0xC000_0005);
        if let Some(name) = text.strip_prefix("Fatal Python error: ") {
            self.around.fault = Signal::leading(name).map(|(signal, _)| (signal, self.line));
        } else if text.starts_with("Windows fatal exception: access violation") {
            self.around.fault = Some((violation, self.line));
        }
        let death = if text.starts_with("OSError: exception: access violation") {
            self.recent(&self.around.library, 6).map(|library| (library, violation))
        } else {
            library.zip(self.recent(&self.around.fault, 4))
        };
        if let Some((stage, signal)) = death {
            self.around.fault = None;
            self.ledger.retract(NoteKind::OtherProgram);
            let death = Message::of_death(signal, Speaker::Nvcc);
            self.open(Message { stage: Some(stage), text: clipped(text, 300), ..death });
        }
    }

    /// Gives a new failure what the lines before it have shown.
    pub(super) fn surround(&self, pending: &mut PendingFailure) {
        pending.origin = self.origin();
        pending.library = self.recent(&self.around.library, 6);
        pending.msvc_toolset = self.around.msvc_toolset;
        pending.package.clone_from(&self.around.package);
        if pending.job.is_none()
            && pending.message.speaker == Speaker::Nvcc
            && let Some((file, stream)) = self.recent(&self.around.file, NEAR_LINES)
            && stream == self.stream_id
        {
            pending.job = Some(Rc::new(Job { work: Work::Nvcc, ..Job::of_file(&file) }));
            pending.evidence = Evidence::Only;
        }
    }

    /// ptxas has said why it failed.
    pub(super) fn take_ptxas_words(&mut self, error: Option<&str>) {
        (self.around.last_ptxas_line, self.around.silent_failure) = (Some(self.line), None);
        if let Some(error) = error {
            self.around.ptxas_error = Some((clipped(error, 2 << 10), self.line));
        }
    }

    pub(super) fn take_exit_report(&mut self, report: Message) {
        if report.cause != Some(Cause::Rejected) {
            // A traceback tells of one death several times.
            let is_known = |pending: &&mut PendingFailure| {
                pending.message.cause == report.cause && pending.may_be_of(report.stage)
            };
            let (line, text) = (self.line, report.text.clone());
            match self.latest_failure(NEAR_LINES).filter(is_known) {
                Some(pending) => pending.absorb(report, line),
                None => drop(self.open(report)),
            }
            self.take_details(&text);
            return;
        }
        // ptxas cannot parse what the compiler wrote. nvcc's users get here only by inline PTX.
        let error = self.recent(&self.around.ptxas_error, NEAR_LINES);
        if let Some(text) = error.filter(|error| error.contains("Parsing error")) {
            self.around.ptxas_error = None;
            self.ledger.retract(NoteKind::Error);
            self.open(Message { cause: Some(Cause::Crash), arch: arch_in(&text), text, ..report });
        } else if report.stage == Some(Stage::Ptxas)
            && self.around.last_ptxas_line.is_none_or(|line| self.line - line > NEAR_LINES)
        {
            self.around.silent_failure.get_or_insert((report.text, self.line));
        }
    }

    /// nvJitLink calls it an internal error, and only its next line says why.
    pub(super) fn retract_failure_of_library(&mut self) {
        let line = self.line;
        self.pending_failures.pop_back_if(|pending| {
            let is_of_library =
                matches!(pending.message.stage, Some(Stage::Nvjitlink | Stage::Nvvm));
            is_of_library && line - pending.last_line < 4
        });
    }

    pub(super) fn note_silent_failure(&mut self) {
        if let Some((text, line)) = self.around.silent_failure.take() {
            let origin = self.origin();
            let note = self.ledger.note(NoteKind::SilentFailure, &text, line);
            (note.stage, note.origin) = (Some(Stage::Ptxas), origin);
        }
    }
}

/// The messages of ptxas that an exception's text quotes.
pub(super) fn quoted_messages(text: &str) -> impl Iterator<Item = &str> {
    let quote = pattern!(concat!(
        r"(?:output|log|Error|Exception|stderr|ERROR):(?: +'?|\\n)",
        r"(ptxas(?:-\w+)? (?: *fatal| *error|.*, line [0-9]+;).*)"
    ));
    let found = quote.captures(text).and_then(|found| found.get(1));
    found.into_iter().flat_map(|found| found.as_str().split("\\n")).take(8)
}
