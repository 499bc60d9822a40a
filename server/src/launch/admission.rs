//! Starts a compile only when there is memory for it.
//!
//! Each running compile has a file that says what it needs and uses, and holds a lock on it. The
//! system frees the lock when a launcher dies, and with it the share.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::neighbours::is_stopped;
use super::store::{History, Record};
use crate::driver::available_memory_bytes;
use crate::project::record::{Ended, Entry};
use crate::toolchain::Flag;

/// The need of a compile that must have the machine to itself.
pub const ALONE: u64 = u32::MAX as u64;

/// The guesses for a file that has never been compiled: before any other has, and the least after
/// that. A file on Thrust takes about 700 MiB.
const FIRST_GUESS_MIB: u64 = 2048;
const LEAST_GUESS_MIB: u64 = 1024;

const POLL: Duration = Duration::from_millis(50);

/// A running compile's part of the memory.
pub struct Share {
    file: File,
    path: PathBuf,
    need_mib: u64,
}

impl Share {
    /// Waits until the compile fits, or no other runs. `need_mib` is asked anew each time that
    /// another has ended, since that improves a guess.
    pub fn take(
        record: &Record,
        limit_mib: Option<u64>,
        need_mib: impl Fn() -> u64,
    ) -> io::Result<Self> {
        let folder = record.folder.join("running");
        std::fs::create_dir_all(&folder)?;
        // Only the first in line looks, so that small compiles cannot keep a large one out.
        let _first_in_line = first_in_line(record)?;
        let (mut need, mut count) = (0, usize::MAX);
        loop {
            let others = running(&folder)?;
            if others.len() != count {
                (need, count) = (need_mib(), others.len());
            }
            let promised: u64 =
                others.iter().map(|&(need, used)| need.max(with_margin(used))).sum();
            let used = others.iter().map(|(_, used)| used).sum();
            if others.is_empty() || promised + need <= budget_mib(limit_mib, used) {
                break;
            }
            std::thread::sleep(POLL);
        }
        let (file, path) = tempfile::Builder::new()
            .prefix(&format!("{}.", std::process::id()))
            .tempfile_in(folder)?
            .keep()?;
        let mut share = Self { file, path, need_mib: need };
        share.file.lock()?;
        share.note_use(0);
        Ok(share)
    }

    pub fn note_use(&mut self, bytes: u64) {
        // Of one width, so that a reader never meets the rest of a longer line.
        let line = format!("{:12} {:12}", self.need_mib, bytes >> 20);
        let _ = self.file.rewind().and_then(|()| self.file.write_all(line.as_bytes()));
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Waits for a lock. A line whose first is suspended is left for the next one.
fn first_in_line(record: &Record) -> io::Result<File> {
    let (mut line, mut pause) = (0, POLL / 32);
    loop {
        let path = record.folder.join(format!("queue-{line}"));
        let file = File::options().create(true).append(true).open(&path)?;
        match file.try_lock() {
            Ok(()) => return std::fs::write(path, std::process::id().to_string()).map(|()| file),
            Err(TryLockError::Error(why)) => return Err(why),
            Err(TryLockError::WouldBlock) => {}
        }
        if is_stopped(&std::fs::read_to_string(path).unwrap_or_default()) {
            line += 1;
        }
        std::thread::sleep(pause);
        pause = POLL.min(pause * 2);
    }
}

/// What each running compile needs and uses, in MiB.
fn running(folder: &Path) -> io::Result<Vec<(u64, u64)>> {
    let mut shares = Vec::new();
    for path in folder.read_dir()?.flatten().map(|entry| entry.path()) {
        let Ok(file) = File::open(&path) else { continue };
        if file.try_lock().is_ok() {
            let _ = std::fs::remove_file(&path);
            continue;
        }
        // A suspended build must not hold up another. What it uses is not counted as free.
        if is_stopped(&path.file_stem().unwrap_or_default().to_string_lossy()) {
            continue;
        }
        let text = io::read_to_string(file).unwrap_or_default();
        let mut numbers = text.split_whitespace().filter_map(|word| word.parse().ok());
        shares.push((numbers.next().unwrap_or(FIRST_GUESS_MIB), numbers.next().unwrap_or(0)));
    }
    Ok(shares)
}

/// For all compiles together, of which those that run now use `used_mib`.
fn budget_mib(limit_mib: Option<u64>, used_mib: u64) -> u64 {
    // The rest is for the build's other programs.
    let of_machine = available_memory_bytes().map(|bytes| ((bytes >> 20) + used_mib) * 9 / 10);
    limit_mib.into_iter().chain(of_machine).min().unwrap_or(ALONE - 1).min(ALONE - 1)
}

/// A peak is sampled, and a file grows between builds.
fn with_margin(mib: u64) -> u64 {
    mib.min(ALONE) * 9 / 8
}

pub fn need_mib(entry: &Entry, history: &History) -> u64 {
    let guess =
        history.largest_mib.map_or(FIRST_GUESS_MIB, |it| with_margin(it).max(LEAST_GUESS_MIB));
    let guess = guess.max(LEAST_GUESS_MIB * threads(entry));
    match &history.previous {
        // It wanted more than it got.
        Some(last) if last.outcome == Ended::OutOfMemory => guess.max(last.peak_mib.min(ALONE) * 2),
        Some(last) if last.outcome == Ended::Ok && last.peak_mib > 0 => {
            with_margin(last.peak_mib) * threads(entry).div_ceil(threads(last))
        }
        // It stopped before its later stages.
        Some(last) => guess.max(with_margin(last.peak_mib)),
        None => guess,
    }
}

/// How many stages nvcc may run at once. Each takes its own memory.
pub fn threads(entry: &Entry) -> u64 {
    let flags = entry.flags(|_, _| false);
    let given = Flag::all(&flags).filter(|flag| flag.name == "-t").last();
    let cores = || std::thread::available_parallelism().map_or(1, |it| it.get() as u64);
    let count = match given.and_then(|flag| flag.value?.parse().ok()) {
        Some(0) => cores(),
        count => count.unwrap_or(1),
    };
    // There is one for each architecture, and one for the host.
    count.min(Flag::all(&flags).filter(Flag::names_archs).count().max(1) as u64 + 1)
}

/// How many of these compiles fit in memory even if the hungriest meet, and the MiB that they have.
pub fn jobs_that_fit(entries: &[Entry], limit_mib: Option<u64>) -> Option<(u64, u64)> {
    let mut needs: Vec<u64> = entries.iter().map(|it| with_margin(it.peak_mib).max(1)).collect();
    needs.sort_by_key(|&need| std::cmp::Reverse(need));
    let budget = budget_mib(limit_mib, 0);
    let (mut jobs, mut left) = (0, budget);
    for &need in &needs {
        let Some(rest) = left.checked_sub(need) else { return Some((jobs.max(1), budget)) };
        (jobs, left) = (jobs + 1, rest);
    }
    Some((jobs + left / needs.first()?, budget))
}
