//! Keeps a triage's finished work on disk, so that the next one of the same input goes on from
//! there. Nothing here fails: what cannot be written or read is only done again.

use std::hash::Hash;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3Default;

use super::verdict::Verdict;
use crate::disk::stamp;
use crate::driver::StepRun;
use crate::sync::lock;
use crate::toolchain::{Outcome, Signal, Step};

/// For one triage, and again for all the earlier ones together.
const MAX_BYTES: u64 = 512 << 20;
const MAX_EARLIER_TRIAGES: usize = 50;

/// Lists the headers and programs that were read in place, after a hash of their times and sizes.
const INPUTS: &str = "inputs";

pub type Key = u128;

pub fn key(content: impl Hash) -> Key {
    let mut hasher = Xxh3Default::new();
    content.hash(&mut hasher);
    hasher.digest128()
}

#[derive(Default)]
pub struct Cache {
    /// `None` keeps nothing.
    folder: Option<PathBuf>,
    /// `None` until the first write, which makes room.
    bytes: Mutex<Option<u64>>,
}

impl Cache {
    /// `identity` stands for the user's texts, the compiler, its flags and the limits.
    pub fn open(root: &Path, identity: Key) -> Self {
        let folder = root.join(format!("{identity:032x}"));
        let inputs = std::fs::read_to_string(folder.join(INPUTS)).unwrap_or_default();
        let paths: Vec<PathBuf> = inputs.lines().skip(1).map(PathBuf::from).collect();
        if inputs != describe(&paths) {
            let _ = std::fs::remove_dir_all(&folder);
        }
        Self { folder: Some(folder), bytes: Mutex::default() }
    }

    /// Until this is called, the next triage throws the work away. It does so too once one of these
    /// files has changed.
    pub fn depend_on(&self, paths: &[PathBuf]) {
        self.write_file(INPUTS, describe(paths).as_bytes());
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        std::fs::read(self.folder.as_ref()?.join(format!("{key:032x}"))).ok()
    }

    pub fn write(&self, key: Key, bytes: &[u8]) {
        self.write_file(&format!("{key:032x}"), bytes);
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Option<()> {
        let folder = self.folder.as_ref()?;
        let mut used = lock(&self.bytes);
        let total = used.get_or_insert_with(|| make_room(folder));
        if *total + bytes.len() as u64 > MAX_BYTES {
            return None;
        }
        *total += bytes.len() as u64;
        drop(used);
        // Only its owner can read such a file, and no reader ever sees half of it.
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(bytes).ok()?;
        file.persist(folder.join(name)).ok().map(drop)
    }

    /// A verdict, and how many runs it took.
    pub fn verdict(&self, key: Key) -> Option<(Verdict, usize)> {
        let (runs, outcome, tool, arch, signal, messages, steps): StoredVerdict =
            serde_json::from_slice(&self.read(key)?).ok()?;
        let outcome: Outcome = outcome.parse().ok()?;
        let step = |(words, time, peak_memory_bytes): StoredStep| StepRun {
            step: Step { words },
            outcome: Outcome::Compiles,
            time: Duration::from_secs_f64(time),
            peak_memory_bytes,
        };
        let mut steps: Vec<StepRun> = steps.into_iter().map(step).collect();
        if let Some(last) = steps.last_mut() {
            last.outcome = outcome.clone();
        }
        let signal =
            signal.map(|code| u8::try_from(code).map_or(Signal::Windows(code), Signal::Unix));
        let arch = arch.and_then(|arch| arch.parse().ok());
        Some((Verdict { outcome, tool, arch, signal, messages, steps }, runs))
    }

    pub fn keep_verdict(&self, key: Key, verdict: &Verdict, runs: usize) {
        let signal = match verdict.signal {
            // The system killed it, perhaps for what other programs did meanwhile.
            Some(Signal::Unix(9)) => return,
            Some(Signal::Unix(number)) => Some(number.into()),
            Some(Signal::Windows(code)) => Some(code),
            None => None,
        };
        let step =
            |run: &StepRun| (run.step.words.clone(), run.time.as_secs_f64(), run.peak_memory_bytes);
        let stored: StoredVerdict = (
            runs,
            verdict.outcome.to_string(),
            verdict.tool.clone(),
            verdict.arch.map(|arch| arch.to_string()),
            signal,
            verdict.messages.clone(),
            verdict.steps.iter().map(step).collect(),
        );
        self.write(key, &serde_json::to_vec(&stored).unwrap_or_default());
    }
}

/// The runs, the outcome, the tool, the architecture, the signal, the messages and the steps.
type StoredVerdict =
    (usize, String, Option<String>, Option<String>, Option<u32>, String, Vec<StoredStep>);
/// The words, the seconds and the peak memory.
type StoredStep = (Vec<String>, f64, Option<u64>);

fn describe(paths: &[PathBuf]) -> String {
    let stamps: Vec<_> = paths.iter().map(|path| stamp(path)).collect();
    let lines = paths.iter().map(|path| format!("{}\n", path.display()));
    format!("{:032x}\n{}", key(stamps), lines.collect::<String>())
}

fn size_of(folder: &Path) -> u64 {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
}

/// Creates a triage's folder and removes the oldest others. Returns the bytes that it has already.
fn make_room(folder: &Path) -> u64 {
    let _ = std::fs::create_dir_all(folder);
    let beside = folder.parent().and_then(|root| root.read_dir().ok()).into_iter().flatten();
    // The user may have named a folder that has other things in it.
    let is_triage = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) && path != folder
    };
    let mut others: Vec<PathBuf> = beside.flatten().map(|it| it.path()).filter(is_triage).collect();
    others.sort_by_cached_key(|path| std::cmp::Reverse(stamp(path)));
    let mut total = 0;
    for (index, other) in others.iter().enumerate() {
        total += size_of(other);
        if total > MAX_BYTES || index >= MAX_EARLIER_TRIAGES {
            let _ = std::fs::remove_dir_all(other);
        }
    }
    size_of(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_kept_until_a_file_that_was_read_in_place_changes() {
        let root = tempfile::tempdir().unwrap();
        let header = root.path().join("system.h");
        std::fs::write(&header, "old").unwrap();
        let cache = Cache::open(root.path(), 1);
        cache.write(7, b"done");
        cache.depend_on(std::slice::from_ref(&header));
        assert_eq!(Cache::open(root.path(), 1).read(7).unwrap(), b"done");
        assert_eq!(Cache::open(root.path(), 2).read(7), None);
        std::fs::write(&header, "newer").unwrap();
        assert_eq!(Cache::open(root.path(), 1).read(7), None);
    }

    #[test]
    fn old_triages_go_by_number_and_by_size_and_nothing_else_does() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("other")).unwrap();
        for identity in 0..60 {
            Cache::open(root.path(), identity).write(0, b"done");
        }
        let count = || root.path().read_dir().unwrap().count();
        assert_eq!(count(), MAX_EARLIER_TRIAGES + 2);
        let large = root.path().join(format!("{:032x}", 59));
        std::fs::File::create(large.join("sparse")).unwrap().set_len(MAX_BYTES).unwrap();
        Cache::open(root.path(), 60).write(0, b"done");
        assert!(!large.exists() && root.path().join("other").exists());
    }
}
