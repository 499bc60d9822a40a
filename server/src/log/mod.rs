//! Finds the compiler's failures in a build log, which is read as a stream in bounded memory.

mod command;
mod event;
mod jobs;
mod kernels;
mod ledger;
mod lines;
mod names;
mod origin;
mod pending;
mod prefix;
mod reader;
mod repair;
pub mod rerun;
mod signatures;
#[cfg(test)]
mod tests;
mod toolkit;

use std::io::Read;
use std::sync::Arc;

pub use kernels::{Kernel, kernels};
pub use origin::Origin;
pub use signatures::{Link, Signatures};

use crate::toolchain::{Arch, Cause, Flags, Release, Signal, Sourced, Stage, Target};

#[derive(Default)]
pub struct Log {
    pub lines: u64,
    pub failures: Vec<Failure>,
    pub notes: Vec<Note>,
    pub kernels: Vec<Kernel>,
    /// How many were left out to bound memory.
    pub omitted_failures: u64,
    pub omitted_kernels: u64,
}

/// A crash, a lack of memory or a limit in one run of a compiler.
#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub stage: Option<Stage>,
    pub signal: Option<Signal>,
    /// `None` for a build with nvcc.
    pub origin: Option<Origin>,
    /// Set for a device link: the sources of its objects.
    pub linked: Option<Vec<String>>,
    /// What pip was building.
    pub package: Option<String>,
    /// `deice build` has kept its sources.
    pub has_copies: bool,
    /// The whole line that ran the compiler.
    pub command: Option<String>,
    /// The file being compiled, as the log spells it.
    pub source: Option<String>,
    /// Several compiles had started and nothing says which one failed, so `source` is the last.
    pub source_is_guess: bool,
    /// The build's name for what it was making.
    pub object: Option<String>,
    /// Where the command ran.
    pub folder: Option<String>,
    /// The file and line that the message itself names.
    pub place: Option<(String, usize)>,
    /// As the compiler spells it: mangled, unless it is `extern "C"`.
    pub kernel: Option<String>,
    pub arch: Option<Arch>,
    pub release: Option<Release>,
    /// The flags that bear on device code, if the log has the command.
    pub flags: Option<Arc<Flags>>,
    /// The names of the first few device-code flags that were left out of `flags`.
    pub omitted_flags: Vec<String>,
    /// nvcc or ptxas, as the command spells it.
    pub compiler: Option<String>,
    pub culprit: Option<Culprit>,
    /// What the compiler printed; the first line says most.
    pub messages: Vec<String>,
    /// Counted from 1; 0 for a failure that is from no log.
    pub log_line: u64,
}

/// What is to blame, where it is not the device code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// A cl.exe that makes 32-bit code.
    HostCompilerOf32Bits,
    /// An MSVC that is newer than the toolkit.
    HostCompilerTooNew,
    /// The host compiler itself died.
    HostCompiler,
    FullDisk,
}

/// Trouble that is no failure of nvcc, though it may look like one.
#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    /// The first of its kind.
    pub message: String,
    pub log_line: u64,
    pub count: u64,
    pub stage: Option<Stage>,
    pub arch: Option<Arch>,
    pub release: Option<Release>,
    pub source: Option<String>,
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    /// An ordinary error in the source or the flags.
    Error,
    /// nvcc refused its host compiler, or found none.
    HostCompiler,
    /// The compiler is older than the GPU or the PTX, or has dropped the architecture.
    UnknownArchitecture,
    /// nvlink cannot load the library that `-dlto` needs.
    LinkLibrary,
    /// nvJitLink or libNVVM was given code of another release.
    LibraryMismatch,
    /// A stage cannot find what the one before it wrote.
    TemporaryFile,
    /// A program says that ptxas failed, and ptxas's own words are not there.
    SilentFailure,
    /// The log ends inside a compile.
    Unfinished,
    Interrupted,
    FullDisk,
    /// A test, the user's program or another tool died.
    OtherProgram,
    /// Something died, and the log does not say what.
    Unattributed,
}

impl NoteKind {
    /// A compiler has stopped with an error for which no source is to blame.
    pub fn is_refusal_of_setup(self) -> bool {
        use NoteKind::*;
        matches!(self, UnknownArchitecture | LinkLibrary | LibraryMismatch | TemporaryFile)
    }
}

impl Failure {
    pub fn is_of_link(&self) -> bool {
        self.linked.is_some() || self.stage == Some(Stage::Nvlink)
    }

    /// How the log says that the file was built.
    pub fn target(&self) -> Target {
        Target {
            release: self.release.map(|release| Sourced::new(release, "the log")),
            flags: self.flags.clone().map(|flags| Sourced::new(flags, "the log")),
            ..Target::default()
        }
    }
}

pub fn read(input: impl Read, signatures: &Signatures) -> std::io::Result<Log> {
    let mut reader = reader::Reader::new(signatures);
    let mut take = |number, line: prefix::Line| reader.take(number, line);
    let mut repair = repair::Repair::default();
    let lines = lines::for_each(input, |number, text| repair.push(number, text, &mut take))?;
    repair.finish(&mut take);
    Ok(Log { lines, ..reader.finish() })
}
