//! What a build tool's line says of its jobs.

use super::jobs::{Job, Work};
use super::prefix::Line;
use super::{NoteKind, names};
use crate::text::{file_name, loose_words, pattern};
use crate::toolchain::{Signal, Speaker, is_disk_full, is_host_compiler, lacks_link_library};

pub enum Event<'a> {
    Start(Job),
    /// The output that follows is this job's alone, as ninja and Bazel print it.
    Heading(Job, Option<Ending>),
    EndOfBlock,
    /// A job failed, as make, CMake and MSBuild tell after its output. It may not be named.
    Exit(Option<Job>, Ending),
    /// make changed its folder.
    Folder(Option<&'a str>),
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Status(i64),
    /// The job's own process died, rather than a stage that it started.
    Died(Signal),
    Unknown,
}

impl Ending {
    fn of(text: &str) -> Self {
        let status = pattern!(r"-?[0-9]+").find(text).and_then(|found| found.as_str().parse().ok());
        match (Signal::leading(text), status) {
            (Some((signal, _)), _) => Self::Died(signal),
            // Python's way to say that a signal ended its child.
            (_, Some(status @ -31..-1)) => Self::Died(Signal::Unix(-status as u8)),
            (_, status) => status.map_or(Self::Unknown, Self::Status),
        }
    }

    pub fn signal(self) -> Option<Signal> {
        match self {
            Self::Status(status) => Signal::of_status(status),
            Self::Died(signal) => Some(signal),
            Self::Unknown => None,
        }
    }
}

impl<'a> Event<'a> {
    /// The lines that report a failed job.
    pub fn of_failure(text: &'a str) -> Option<Self> {
        let make = pattern!(r"\*\*\* \[(?:[^\]]*:[0-9]+: |<builtin>: )?([^\]]+)\] (.*)");
        let ninja = pattern!(r"^FAILED: (?:\[code=(-?[0-9]+)\] )?(\S+)");
        let bazel = pattern!(concat!(
            r"^ERROR: .*?(?:Compiling (\S+)(?: \[.*\])?|compilation of rule \S+) failed:?",
            r"(?: \((.*?)\))?"
        ));
        let find_cuda = pattern!(
            r"^CMake Error at (?:.*/)?[^/]*?_generated_(\S+?)\.o(?:bj)?(?:\.\w+)?\.cmake:"
        );
        let setuptools =
            pattern!(r"^error: [Cc]ommand '(.*)' failed with exit (?:code|status) (-?[0-9]+)");
        let cargo =
            pattern!(r"did not execute successfully \(status code exit \w+: ([0-9]+)\): (.*)");
        if let Some(found) = make.captures(text) {
            Some(Self::Exit(Some(make_target(&found[1])), Ending::of(&found[2])))
        } else if let Some(found) = ninja.captures(text) {
            Some(Self::Heading(
                Job::of_file(&found[2]),
                found.get(1).map(|code| Ending::of(code.as_str())),
            ))
        } else if let Some(found) = bazel.captures(text) {
            let job =
                found.get(1).map_or(Job::of(Work::Unknown), |file| Job::of_file(file.as_str()));
            Some(Self::Heading(job, found.get(2).map(|ending| Ending::of(ending.as_str()))))
        } else if let Some(found) = find_cuda.captures(text) {
            Some(Self::Exit(
                Some(Job { work: Work::Nvcc, ..Job::of_file(&found[1]) }),
                Ending::Unknown,
            ))
        } else if let Some(found) = setuptools.captures(text) {
            let (speaker, _) = Speaker::of_program(&found[1]);
            (speaker == Speaker::Nvcc).then(|| Self::Exit(None, Ending::of(&found[2])))
        } else if let Some(found) = cargo.captures(text) {
            let (_, [status, command]) = found.extract();
            Some(Self::Exit(Some(Job::of_nvcc(command)?), Ending::of(status)))
        } else if text.contains("MSB372") {
            // MSBuild translates the sentence around the command. The exit status is the first
            // number after the command.
            let (command, after) = text.rsplit_once('"')?;
            let command = if command.matches('"').count() % 2 == 0 {
                &text[..=command.len()]
            } else {
                command
            };
            Some(Self::Exit(Some(Job::of_nvcc(command)?), Ending::of(after)))
        } else {
            None
        }
    }

    /// The lines that start a job, or end its output.
    pub fn of_progress(line: &Line<'a>) -> Option<Self> {
        let text = line.text;
        let step = pattern!(concat!(
            r"^(?:Building (?:CUDA|NVCC \(\w+\)|NVCC intermediate link|CXX|C|Fortran) ",
            r"(?:object|file) ",
            r"|Compiling (?:CUDA source file|Cuda object|C\+\+ object|C object) ",
            r"|INFO: From Compiling ",
            r"|(?:\[(?:NVCC|nvcc)\]|NVCC|Compiling):? +)"
        ));
        if let Some(found) = step.find(text) {
            let (verb, file) = text.split_at(found.end());
            let file = if verb.starts_with("Building") { file } else { file.split(' ').next()? };
            let mut job = Job::of_file(file.trim_end_matches(['.', ':']));
            if ["CUDA", "NVCC", "Cuda", "nvcc"].iter().any(|word| verb.contains(word)) {
                job.work = Work::Nvcc;
            }
            return Some(if verb.starts_with("INFO") {
                Self::Heading(job, None)
            } else {
                Self::Start(job)
            });
        }
        if text.contains("nvcc")
            && let Some(job) = Job::of_nvcc(text)
        {
            return Some(Self::Start(job));
        }
        if text.contains("clang")
            && let Some(job) = Job::of_clang(text)
        {
            return Some(Self::Start(job));
        }
        if pattern!(r"^Linking CUDA (?:device code|.*cmake_device_link)").is_match(text) {
            return Some(Self::Start(Job::of(Work::Nvcc)));
        }
        if let Some(found) =
            pattern!(r"^(?:\S*make\S*|ninja): (?:Entering|Leaving) directory .").find(text)
        {
            let is_entered = found.as_str().contains("Entering");
            return Some(Self::Folder(
                is_entered.then(|| text[found.end()..].trim_end_matches(['\'', '"'])),
            ));
        }
        if pattern!(r"^(?:ninja: |(?:INFO|ERROR): |Target \S+ failed)").is_match(text) {
            return Some(Self::EndOfBlock);
        }
        match other_job(text) {
            Some(job) => Some(Self::Start(job)),
            None if line.is_step => Some(Self::Start(Job::of(Work::Unknown))),
            None => None,
        }
    }
}

fn make_target(target: &str) -> Job {
    let is_run = pattern!(r"(?:^|[-_/])(?:run|tests?|check|bench(?:mark)?)(?:$|[-_][\w-]*$)")
        .is_match(target);
    let job = Job::of_file(target);
    if is_run { Job { work: Work::Program, ..job } } else { job }
}

/// A command that is not nvcc's, or a test.
fn other_job(text: &str) -> Option<Job> {
    let prompt = pattern!(concat!(
        r"^(?:\([\w.-]+\) )?(?:(?:\S+@\S+)?[$%] |\S+@\S+# |\++ |(?:PS )?[A-Z]:\\[^>]*> ?",
        r"|Run |RUN )?(?:cd \S+ && )?"
    ));
    let start = prompt.find(text)?.end();
    let mut words = loose_words(&text[start..])
        .skip_while(|word| word.ends_with("ccache") || word.contains('='));
    let first = words.next()?;
    let name = file_name(first).trim_end_matches(".exe");
    let program = pattern!(concat!(
        r"^(?:\.[/\\][^:(]*$|(?:python[0-9.]*|pytest|ctest|mpirun|mpiexec|srun|torchrun",
        r"|compute-sanitizer|cuda-memcheck",
        r"|nvprof|nsys|ncu|gdb|cuda-gdb|valgrind)$)"
    ));
    if is_host_compiler(name) {
        let source = words.find(|word| names::is_source(word));
        Some(Job { work: Work::OtherTool, ..source.map_or(Job::of(Work::OtherTool), Job::of_file) })
    } else if first == "Linking" {
        Some(Job::of(Work::OtherTool))
    } else {
        let is_test =
            pattern!(r"^(?:Test project |Start +[0-9]+: |Running tests|=+ test session starts)")
                .is_match(text);
        (is_test || program.is_match(first)).then(|| Job::of(Work::Program))
    }
}

/// Recognises trouble that can be reported without knowing which job it came from.
pub fn note(text: &str) -> Option<NoteKind> {
    let host_compiler = pattern!(concat!(
        r"#error +(?:-- )?unsupported (?:GNU|clang|Microsoft Visual Studio) version",
        r"|error STL1002|#error: +-- unsupported",
        r"|fatal +: (?:Cannot find compiler|Host compiler targets unsupported",
        r"|Failed to preprocess host compiler)"
    ));
    let error = pattern!(concat!(
        r"^[^ ].{0,400}(?:\([0-9]+(?:,[0-9]+)?\) ?|:[0-9]+): (?:catastrophic |fatal )?error\b",
        r"|^(?:nvcc|ptxas|nvlink|fatbinary)\b.* (?:error|fatal) *:"
    ));
    let interrupted = pattern!(
        r"^\^C|^ninja: build stopped: interrupted|^KeyboardInterrupt|^The operation was canceled"
    );
    let test = pattern!(concat!(
        r"\*\*\*Exception: (?:SegFault|Illegal|Numerical)|Subprocess aborted\*\*\*",
        r"|^Fatal Python error: "
    ));
    let unknown_architecture = pattern!(concat!(
        r"is not defined for option 'gpu-name'|Unsupported \.version|does not support \.target",
        r"|fatal +: Unsupported gpu architecture|invalid value for --gpu-architecture"
    ));
    let mismatch = pattern!(
        r"may need newer version of nvJitLink|NVVM_ERROR_IR_VERSION_MISMATCH|incompatible IR detected"
    );
    let temporary = pattern!(r"fatal +: Could not open (?:input|output) file .*tmpxft_");
    if host_compiler.is_match(text) {
        Some(NoteKind::HostCompiler)
    } else if unknown_architecture.is_match(text) {
        Some(NoteKind::UnknownArchitecture)
    } else if lacks_link_library(text) {
        Some(NoteKind::LinkLibrary)
    } else if mismatch.is_match(text) {
        Some(NoteKind::LibraryMismatch)
    } else if is_disk_full(text) {
        Some(NoteKind::FullDisk)
    } else if temporary.is_match(text) {
        Some(NoteKind::TemporaryFile)
    } else if error.is_match(text) {
        Some(NoteKind::Error)
    } else if interrupted.is_match(text) {
        Some(NoteKind::Interrupted)
    } else {
        test.is_match(text).then_some(NoteKind::OtherProgram)
    }
}

/// Whether Docker or a CI runner reports that a whole step was killed. No process in the step
/// survives to print a message of its own.
pub fn is_step_killed(text: &str) -> bool {
    let ending = pattern!(concat!(
        r"(?:did not complete successfully: exit code:|returned a non-zero code:",
        r"|^Process completed with exit code",
        r"|Job failed.*exit (?:code|status)) 137\b"
    ));
    ending.is_match(text)
}

/// Whether a compiler or a build tool may have printed a line that says nothing else to us.
pub fn is_build_chatter(text: &str) -> bool {
    let chatter = pattern!(concat!(
        r"(?i-u:warning|error|note|remark)",
        r"|^(?:In |from |detected during|instantiation of|-- |#|\^|[0-9]+ \||\S+\.cu$",
        r"|\S*make\S*: |ptxas|nvcc|nvlink|Stack dump|PLEASE submit|Compilation |what\(\)",
        r"|Scanning dep|Consolidate)|: In "
    ));
    text.is_empty() || chatter.is_match(text)
}
