//! `deice launch`: one compile, from its admission to its line in the record.

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::admission::{ALONE, Share, need_mib};
use super::attempt::Attempt;
use super::describe::entry_for;
use super::recovery::{self, Retrier};
use super::store::Record;
use super::{BUILD_ID, LAUNCHED, RECORD_FOLDER, Settings, kept, shims};
use crate::disk::canonical;
use crate::driver::{Invocation, attached};
use crate::project::record::{Ended, Entry, Recovery};
use crate::signals;
use crate::terminal::note;

/// The programs that may stand between a launcher and the compiler.
const WRAPPERS: [&str; 5] = ["ccache", "sccache", "buildcache", "deice", "launch"];
/// A launcher with no `deice build` around it tidies the record once a compile has this many lines.
const MAX_RUNS_KEPT: usize = 4;

/// Runs a compiler's command. An error means that it could not start.
pub fn launch(words: &[OsString], settings: Settings) -> io::Result<ExitStatus> {
    let words: Vec<OsString> = words.iter().map(|word| shims::real(word)).collect();
    // Whatever goes wrong in deice, the compile runs, and its status stands.
    let mut status = None;
    let launched =
        catch_unwind(AssertUnwindSafe(|| Launcher::new(&words, settings)?.run(&mut status).ok()));
    drop(launched);
    status.map_or_else(|| attached::hand_over(command(&words)), Ok)
}

fn command(words: &[impl AsRef<std::ffi::OsStr>]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env(LAUNCHED, "1");
    if let Some(path) = shims::path_without_shims() {
        command.env("PATH", path);
    }
    command
}

struct Launcher {
    /// Any compiler cache, and then the compiler.
    programs: Vec<String>,
    arguments: Vec<String>,
    entry: Entry,
    record: Record,
    settings: Settings,
    share: Option<Share>,
}

impl Launcher {
    /// `None` for a command that deice has no business with.
    fn new(words: &[OsString], settings: Settings) -> Option<Self> {
        if std::env::var_os(LAUNCHED).is_some() {
            return None;
        }
        let mut programs: Vec<String> =
            words.iter().map(|word| word.to_str().map(str::to_owned)).collect::<Option<_>>()?;
        let arguments = programs.split_off(compiler_among(&programs)? + 1);
        let folder = canonical(&std::env::current_dir().ok()?);
        let path = shims::path_without_shims();
        let compiler = which::which_in(programs.last()?, path.as_ref(), &folder).ok()?;
        let environment = [("PATH".to_owned(), path)].into();
        let nvcc = Invocation { folder, environment, ..Invocation::new(compiler, &arguments) };
        let entry = entry_for(&nvcc, std::env::var(BUILD_ID).ok())?;
        let record = match std::env::var_os(RECORD_FOLDER) {
            Some(folder) => Record { folder: folder.into() },
            None => Record::for_build_in(&nvcc.folder),
        };
        Some(Self { programs, arguments, entry, record, settings, share: None })
    }

    /// Sets `status` as soon as there is one.
    fn run(mut self, status: &mut Option<ExitStatus>) -> anyhow::Result<()> {
        signals::relay(|signal| {
            if !signals::send_to_jobs(signal) {
                signals::die(signal);
            }
        })?;
        // With no record there is no admission either, but a recovery still helps.
        let _ = self.record.create();
        let history = self.record.history(&self.entry);
        let previous = history.previous.as_ref().filter(|_| self.settings.recovers);
        let remembered = previous.and_then(|it| recovery::remembered(it, &self.entry));
        self.admit(remembered.as_ref().is_some_and(|it| it.after == Ended::OutOfMemory));
        let flags = remembered.as_ref().map(|it| it.flags.clone()).unwrap_or_default();
        let mut attempt = self.attempt(&flags, true)?;
        *status = Some(attempt.compiled.status);
        attempt.note_in(&mut self.entry);
        if let Some(previous) =
            previous.filter(|_| remembered.is_some() && attempt.ended == Ended::Ok)
        {
            self.entry.messages.clone_from(&previous.messages);
            self.entry.failed_stage.clone_from(&previous.failed_stage);
            self.entry.recovery = remembered;
        } else if self.settings.recovers
            && let Some((how, flags, recovered)) = recovery::recover(&mut self, &mut attempt)
        {
            *status = Some(recovered.compiled.status);
            attempt.note_in(&mut self.entry);
            recovered.note_in(&mut self.entry);
            let fingerprint = kept::fingerprint(&self.entry);
            self.entry.recovery = Some(Recovery { how, flags, after: attempt.ended, fingerprint });
        } else {
            *status = Some(attempt.compiled.status);
            attempt.note_in(&mut self.entry);
        }
        if let Some(text) = recovery::describe(&self.entry, &self.entry.folder) {
            note(format_args!("deice: {text}"));
        }
        if self.entry.outcome.breakdown().is_some() || self.entry.recovery.is_some() {
            self.entry.kept = kept::keep(&self.record, &self.entry);
        } else if self.entry.outcome == Ended::Ok {
            kept::discard(&self.record, &self.entry);
        }
        self.record.append(&self.entry)?;
        if history.runs >= MAX_RUNS_KEPT && self.entry.build.is_none() {
            self.record.compact(|_| {})?;
        }
        Ok(())
    }
}

impl Retrier for Launcher {
    fn entry(&self) -> &Entry {
        &self.entry
    }

    fn admit(&mut self, is_alone: bool) {
        self.share = None;
        let need = || {
            if is_alone { ALONE } else { need_mib(&self.entry, &self.record.history(&self.entry)) }
        };
        self.share = Share::take(&self.record, self.settings.memory_mib, need).ok();
    }

    fn attempt(&mut self, flags: &[String], is_shown: bool) -> io::Result<Attempt> {
        let arguments = if flags.is_empty() {
            self.arguments.clone()
        } else {
            recovery::arguments_with(&self.entry, flags).ok_or(io::ErrorKind::InvalidInput)?
        };
        let words = [self.programs.clone(), arguments].concat();
        Attempt::run(command(&words), is_shown, &mut self.share)
    }
}

/// The position of nvcc, which may have any name. `None` if the compiler is clang.
fn compiler_among(words: &[String]) -> Option<usize> {
    let name = |word: &String| {
        Path::new(word).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    let mut programs = words.iter().take_while(|word| !word.starts_with('-'));
    let by_name = programs.position(|word| crate::project::is_nvcc(word));
    let at = by_name.or_else(|| words.iter().position(|word| !WRAPPERS.contains(&&*name(word))))?;
    (!crate::toolchain::is_host_compiler(&name(&words[at]))).then_some(at)
}
