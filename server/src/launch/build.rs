//! `deice build`: a whole build, with a launcher in front of nvcc wherever one can get in.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::time::SystemTime;

use super::attempt::rules_here;
use super::describe::digest;
use super::store::Record;
use super::watch::Watch;
use super::{BUILD_ID, MEMORY_MIB, RECORD_FOLDER, RECOVER, Settings, ways_in};
use crate::driver::attached;
use crate::driver::toolkits::Toolkit;
use crate::log::{self, Signatures};
use crate::project::record::Entry;
use crate::signals;

pub struct Finished {
    pub status: ExitStatus,
    /// This build's runs of nvcc, in the order in which they ended.
    pub entries: Vec<Entry>,
    /// The end of what it printed.
    pub output: Vec<u8>,
}

/// An error means that the build could not start.
pub fn run_build(words: &[OsString], settings: Settings, record: &Record) -> io::Result<Finished> {
    let id = digest(format!("{:?} {}", SystemTime::now(), std::process::id()));
    let mut command = ways_in::with_launcher(words, settings);
    command.env(BUILD_ID, &id).env(RECORD_FOLDER, &record.folder);
    if settings.recovers {
        command.env(RECOVER, "1");
    }
    if let Some(limit) = settings.memory_mib {
        command.env(MEMORY_MIB, limit.to_string());
    }
    let mut watch = Watch::new(record, &id);
    let (status, output) = attached::build(command, &mut |meter| watch.look(meter))?;
    let read_log = || {
        let log =
            rules_here().and_then(|rules| log::read(&output[..], &Signatures::new(rules)).ok());
        log.unwrap_or_default()
    };
    // The build's status stands, whatever goes wrong in deice.
    let entries = catch_unwind(AssertUnwindSafe(|| {
        watch.finish(read_log, status.success(), signals::has_relayed());
        tidy(record, &id)
    }));
    Ok(Finished { status, entries: entries.unwrap_or_default(), output })
}

/// Returns the entries of one build. Each compiler is asked for its exact release here, since a
/// launcher has no time for that.
fn tidy(record: &Record, build: &str) -> Vec<Entry> {
    let is_own = |entry: &Entry| entry.build.as_deref() == Some(build);
    let mut entries = record.entries();
    entries.retain(is_own);
    let mut releases = BTreeMap::new();
    for entry in &mut entries {
        let ask =
            |nvcc: &std::path::PathBuf| Toolkit::at(nvcc.clone()).map(|it| it.release.to_string());
        let release = releases.entry(entry.compiler.clone()).or_insert_with_key(ask);
        entry.release = release.clone().or(entry.release.take());
    }
    // This also dates the record, which a newer build file would overrule.
    if record.file().exists() {
        // If this fails, the record is only longer than it need be.
        let _ = record.compact(|entry| {
            if let Some(Some(release)) = releases.get(&entry.compiler).filter(|_| is_own(entry)) {
                entry.release = Some(release.clone());
            }
        });
    }
    entries
}
