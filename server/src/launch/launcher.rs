//! `deice launch`: one compile, from its admission to its line in the record.

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::admission::{ALONE, Share, need_mib};
use super::attempt::Attempt;
use super::describe::entry_for;
use super::neighbours::{CACHES, is_behind_cache};
use super::recovery::{self, Retrier};
use super::store::Record;
use super::{BUILD_ID, LAUNCHED, RECORD_FOLDER, Settings, kept, shims};
use crate::disk::canonical;
use crate::driver::{Invocation, attached};
use crate::project::record::{Ended, Entry, Recovery};
use crate::signals;
use crate::terminal::note;

/// A launcher with no `deice build` around it tidies the record once a compile has this many lines.
const MAX_RUNS_KEPT: usize = 4;

/// Runs a compiler's command. An error means that it could not start.
pub fn launch(words: &[OsString], settings: Settings) -> io::Result<ExitStatus> {
    let words: Vec<OsString> = words.iter().map(|word| shims::real(word)).collect();
    // ccache caches nothing with a second launcher between it and the compiler.
    let words: Vec<OsString> =
        words.into_iter().filter(|it| !shims::is_shim(it.as_ref())).collect();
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
        signals::relay(|signal, _| {
            if !signals::send_to_jobs(signal) {
                signals::die(signal);
            }
        })?;
        // With no record there is no admission either, but a recovery still helps.
        let _ = self.record.create();
        let history = self.record.history(&self.entry);
        let previous = history.previous.as_ref();
        let may_recall = self.settings.recovers && !is_behind_cache();
        let remembered = previous.filter(|_| may_recall);
        let remembered =
            remembered.and_then(|it| Some((it, recovery::remembered(it, &self.entry)?)));
        let how = remembered.as_ref().map(|(_, recovery)| recovery);
        self.admit(how.is_some_and(|it| it.after == Ended::OutOfMemory));
        let mut attempt = self.attempt(how.map_or(&[], |it| &it.flags), true)?;
        *status = Some(attempt.compiled.status);
        if let Some((previous, recovery)) = remembered.filter(|_| attempt.ended == Ended::Ok) {
            self.entry.messages.clone_from(&previous.messages);
            self.entry.failed_stage.clone_from(&previous.failed_stage);
            self.entry.recovery = Some(recovery);
        } else if self.settings.recovers {
            attempt = self.recover(attempt);
            *status = Some(attempt.compiled.status);
        }
        attempt.note_in(&mut self.entry);
        let is_cache_hit = self.programs.len() > 1 && !attempt.compiled.usage.has_compiled();
        if is_cache_hit || matches!(attempt.ended, Ended::Rejected | Ended::Interrupted) {
            keep_cost(&mut self.entry, previous, is_cache_hit);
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

    /// Returns the run whose result stands.
    fn recover(&mut self, mut failed: Attempt) -> Attempt {
        let Some((how, flags, recovered)) = recovery::recover(self, &mut failed) else {
            return failed;
        };
        failed.note_in(&mut self.entry);
        let fingerprint = kept::fingerprint(&self.entry);
        self.entry.recovery = Some(Recovery { how, flags, after: failed.ended, fingerprint });
        recovered
    }
}

/// For a run that does not show what a whole compile takes. The next may be whole again.
fn keep_cost(entry: &mut Entry, previous: Option<&Entry>, is_cache_hit: bool) {
    match previous {
        Some(whole) if whole.peak_mib > entry.peak_mib => {
            (entry.peak_mib, entry.cpu_seconds) = (whole.peak_mib, whole.cpu_seconds);
            entry.slowest_stage.clone_from(&whole.slowest_stage);
            entry.hungriest_stage.clone_from(&whole.hungriest_stage);
        }
        _ if is_cache_hit => entry.peak_mib = 0,
        _ => {}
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
        let run = |arguments: &[String]| command(&[&self.programs[..], arguments].concat());
        if flags.is_empty() {
            return Attempt::run(run(&self.arguments), is_shown, &mut self.share);
        }
        let arguments = recovery::arguments_with(&self.entry, flags);
        let mut command = run(&arguments.ok_or(io::ErrorKind::InvalidInput)?);
        // Their flags are among the arguments now, where they no longer overrule the new ones.
        command.env_remove("NVCC_PREPEND_FLAGS").env_remove("NVCC_APPEND_FLAGS");
        Attempt::run(command, is_shown, &mut self.share)
    }
}

/// The position of nvcc, which may have any name. `None` if the compiler is clang.
fn compiler_among(words: &[String]) -> Option<usize> {
    let name = |word: &String| {
        Path::new(word).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    let mut programs = words.iter().take_while(|word| !word.starts_with('-'));
    let by_name = programs.position(|word| crate::project::is_nvcc(word));
    let is_wrapper = |name: &str| CACHES.contains(&name) || ["deice", "launch"].contains(&name);
    let at = by_name.or_else(|| words.iter().position(|word| !is_wrapper(&name(word))))?;
    (!crate::toolchain::is_host_compiler(&name(&words[at]))).then_some(at)
}
