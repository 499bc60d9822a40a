//! Gets a compile through after its compiler was killed or has crashed.

use std::io::{self, Write};
use std::path::Path;

use super::admission::threads;
use super::attempt::{Attempt, is_of_script};
use super::kept::fingerprint;
use super::neighbours::is_behind_cache;
use crate::project::record::{Ended, Entry, How, Recovery};
use crate::terminal::note;
use crate::text::{command_line, shell_word};
use crate::toolchain::{Flags, Release, Stage, cost_of};
use crate::triage::as_words;

/// A flag that only seemed to cure a rare crash would be remembered.
const RETRIES: usize = 2;
const ONE_THREAD: &str = "--threads=1";

/// Runs the compile again.
pub trait Retrier {
    fn entry(&self) -> &Entry;
    /// Gives up its share of the memory, and waits for a new one.
    fn admit(&mut self, is_alone: bool);
    fn attempt(&mut self, flags: &[String], is_shown: bool) -> io::Result<Attempt>;
}

/// How the compile got through, with which flags, and that run. `failed` learns what the further
/// failures show, and is replaced by a run that is interrupted or meets an ordinary error.
pub fn recover(
    retrier: &mut impl Retrier,
    failed: &mut Attempt,
) -> Option<(How, Vec<String>, Attempt)> {
    let (mut is_alone, mut retries) = (false, 0);
    loop {
        match failed.ended {
            Ended::OutOfMemory if !is_alone => {
                retrier.admit(true);
                is_alone = true;
            }
            Ended::Crash if retries < RETRIES => retries += 1,
            Ended::OutOfMemory | Ended::Crash => break,
            _ => return None,
        }
        let again = retrier.attempt(&[], false).ok()?;
        if again.ended != failed.ended {
            show(&again.compiled.stderr, true);
        }
        if again.ended == Ended::Ok {
            return Some((if is_alone { How::Alone } else { How::Retry }, Vec::new(), again));
        }
        *failed = again;
    }
    let (flags, recovered) = with_flags(retrier, failed)?;
    Some((How::Flags, flags, recovered))
}

fn with_flags(retrier: &mut impl Retrier, failed: &mut Attempt) -> Option<(Vec<String>, Attempt)> {
    let entry = retrier.entry().clone();
    let own = Flags::parse(&entry.flags(|_, _| false), &entry.folder).ok()?;
    if entry.sources.len() > 1 && failed.ended == Ended::Crash {
        note("deice: no flag was tried, since it would reach every source of this command");
        return None;
    }
    if is_behind_cache() {
        note(
            "deice: no flag was tried, since the compiler cache would keep that object under the \
             old flags; put `deice launch` before the cache in the build's command",
        );
        return None;
    }
    let mut tried = Vec::new();
    while let Some(flag) =
        candidates(&entry, failed.ended, failed.stage).into_iter().find(|it| !tried.contains(it))
    {
        tried.push(flag.clone());
        // nvcc often does not say which stage died. With `-v` it does, which spares the flags of
        // the other stages. With threads, the last stage that it names may be another.
        let asks_stage = failed.stage.is_none() && threads(&entry) == 1 && !own.has("-v");
        let flags: Vec<String> =
            [flag.clone()].into_iter().chain(asks_stage.then(|| "-v".into())).collect();
        let Ok(attempt) = retrier.attempt(&flags, false) else { continue };
        match attempt.ended {
            Ended::Ok => {
                show(&attempt.compiled.stderr, !asks_stage);
                return Some((vec![flag], attempt));
            }
            Ended::Interrupted => {
                *failed = attempt;
                return None;
            }
            ended if ended == failed.ended => failed.stage = failed.stage.or(attempt.stage),
            _ => {}
        }
    }
    None
}

/// The flags that may get past a failure, the mildest first. None changes what the code computes.
fn candidates(entry: &Entry, ended: Ended, stage: Option<Stage>) -> Vec<String> {
    if ended == Ended::OutOfMemory {
        return Vec::from_iter((threads(entry) > 1).then(|| ONE_THREAD.to_owned()));
    }
    let Ok(flags) = Flags::parse(&entry.flags(|_, _| false), &entry.folder) else {
        return Vec::new();
    };
    if stage == Some(Stage::Cudafe) || (entry.sources.is_empty() && !flags.optimises_at_link()) {
        return Vec::new();
    }
    if flags.device_debug() {
        return vec!["-dopt=on".into()];
    }
    // A stage's level cannot change what an earlier stage does.
    let stages =
        if stage == Some(Stage::Cicc) { &[Stage::Cicc][..] } else { &[Stage::Ptxas, Stage::Cicc] };
    let mut levels: Vec<_> = stages.iter().flat_map(|&it| flags.opt_level(it).lower()).collect();
    // Level 0 costs far more than the others of either stage.
    levels.sort_by_key(|level| level.level == 0);
    let mut all: Vec<String> = levels.iter().map(|level| level.flag()).collect();
    let release: Option<Release> = entry.release.as_ref().and_then(|it| it.parse().ok());
    if release >= Some(Release::FIRST_WITH_FAST_COMPILE) {
        all.push("-Ofc=max".into());
    }
    all.push("-G".into());
    all
}

/// The compile's arguments with more flags. `None` if nvcc would refuse them together.
pub fn arguments_with(entry: &Entry, flags: &[String]) -> Option<Vec<String>> {
    let own = Flags::parse(&entry.all_arguments(|_, _| false), &entry.folder).ok()?;
    Some(own.changed(flags, &[]).ok()?.arguments)
}

/// The last run's recovery, unless something has changed since.
pub fn remembered(previous: &Entry, entry: &Entry) -> Option<Recovery> {
    let recovery = previous.recovery.clone().filter(|it| it.how != How::Retry)?;
    // A record may have come with a stranger's project, and a flag can start a program.
    let possible = candidates(entry, recovery.after, None);
    let is_own = recovery.flags.iter().all(|flag| possible.contains(flag));
    (is_own && recovery.fingerprint == fingerprint(entry)).then_some(recovery)
}

/// Prints what a run said, as if it had been the only one.
fn show(stderr: &[u8], has_own_script: bool) {
    let lines = stderr.split_inclusive(|&byte| byte == b'\n');
    for line in lines.filter(|line| has_own_script || !is_of_script(line)) {
        let _ = io::stderr().write_all(line);
    }
}

/// What was done, what it costs, and how to make it permanent. Paths start in `here`.
pub fn describe(entry: &Entry, here: &Path) -> Option<String> {
    let Recovery { how, flags, after, .. } = entry.recovery.as_ref()?;
    let file = entry.file().strip_prefix(here).unwrap_or(entry.file()).display().to_string();
    let who = entry.failed_stage.as_deref().unwrap_or("nvcc");
    let what = if *after == Ended::OutOfMemory { "ran out of memory" } else { "crashed" };
    let start = format!("recovered {file}: {who} {what}, and");
    Some(match how {
        How::Retry => format!(
            "{start} the same command then worked. That cost only time, but the crash may come \
             back; `deice triage` looks for its cause."
        ),
        How::Alone => format!(
            "{start} it was compiled again alone, in {} MiB. That cost only time. To make it \
             permanent, run fewer jobs at once.",
            entry.peak_mib
        ),
        How::Flags => {
            let words: Vec<String> =
                flags.iter().flat_map(|it| as_words(it)).map(String::from).collect();
            let cost = cost_of(flags, &[]).unwrap_or("the file takes longer to compile");
            let permanent = if entry.sources.first().is_some_and(|source| source.exists()) {
                format!("run `deice fix-flags {} --add={}`", shell_word(&file), flags[0])
            } else {
                format!("set `NVCC_APPEND_FLAGS={}`, which reaches every file", flags[0])
            };
            format!(
                "{start} this file was built with `{}`: {cost}. To make it permanent, {permanent}.",
                command_line(&words)
            )
        }
    })
}
