//! The record on disk, which many launchers share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::secrets;
use crate::disk::is_shared_folder;
use crate::project::record::{self, Entry, FILE_NAME, FOLDER, KEPT};
use crate::workspace::SETTINGS_FILE;

#[derive(Clone)]
pub struct Record {
    pub folder: PathBuf,
}

/// What earlier runs tell of a compile.
#[derive(Default)]
pub struct History {
    /// Its last run, or else that of a file with the same name, as after pip has unpacked it again.
    pub previous: Option<Entry>,
    /// Of all compiles.
    pub largest_mib: Option<u64>,
    /// How many lines it has.
    pub runs: usize,
}

impl Record {
    /// The one for a build that runs in a folder: at the top of its project, else at the top of
    /// CMake's build folder, else in the folder itself.
    pub fn for_build_in(folder: &Path) -> Self {
        let with = |marks: &[&str]| {
            let mut above = folder.ancestors().take_while(|it| !is_shared_folder(it));
            above.find(|it| marks.iter().any(|mark| it.join(mark).exists()))
        };
        let top = with(&[SETTINGS_FILE, ".git"]).or_else(|| with(&["CMakeCache.txt"]));
        Self { folder: top.unwrap_or(folder).join(FOLDER) }
    }

    /// Of those for a folder and for its subfolders, the one that was written last.
    pub fn latest_near(folder: &Path) -> Option<Self> {
        let below = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let below = below.filter(|_| !is_shared_folder(folder));
        let near = below.chain([folder.to_owned()]).map(|it| Self { folder: it.join(FOLDER) });
        let written =
            |record: Self| Some((record.file().metadata().ok()?.modified().ok()?, record));
        let all = near.chain([Self::for_build_in(folder)]).filter_map(written);
        all.max_by_key(|(time, _)| *time).map(|(_, record)| record)
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    /// Where the copies of a failed compile's files are.
    pub fn kept(&self, entry: &Entry) -> PathBuf {
        self.folder.join(KEPT).join(&entry.id)
    }

    pub fn create(&self) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        // It may be left from a build as root.
        File::options().create(true).append(true).open(self.folder.join("lock"))?;
        let ignore = self.folder.join(".gitignore");
        if ignore.exists() { Ok(()) } else { std::fs::write(ignore, "*\n") }
    }

    /// Waits for a lock, which lasts until the file is closed or its process dies.
    pub(super) fn lock(&self, name: &str) -> io::Result<File> {
        let file = File::options().create(true).append(true).open(self.folder.join(name))?;
        file.lock()?;
        Ok(file)
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.file()).unwrap_or_default()).into_owned()
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        record::current(&self.text(), Path::exists).into_iter().map(|(entry, _)| entry).collect()
    }

    /// The failure that came last; else the last that was recovered from.
    pub fn last_failure(&self) -> Option<Entry> {
        let entries = self.entries();
        let failed = entries.iter().rfind(|entry| entry.outcome.breakdown().is_some());
        failed.or_else(|| entries.iter().rfind(|entry| entry.recovery.is_some())).cloned()
    }

    /// Every launcher asks this, so only one line is parsed in full.
    pub(super) fn history(&self, entry: &Entry) -> History {
        let text = self.text();
        let name = entry.file().file_name().unwrap_or_default().to_string_lossy();
        let (id, name) = (format!("\"id\":\"{}\"", entry.id), format!("{name}\"],\"output\""));
        let lines_with = |part: &str| -> Vec<&str> {
            let finder = memchr::memmem::Finder::new(part);
            text.lines().filter(|line| finder.find(line.as_bytes()).is_some()).collect()
        };
        let peak = |line: &str| line.split_once("\"peak_mib\":")?.1.split(',').next()?.parse().ok();
        let own = lines_with(&id);
        let namesake = || {
            let mut entries = lines_with(&name).into_iter().rev().filter_map(Entry::parse);
            entries
                .find(|it| it.file().file_name() == entry.file().file_name() && !it.file().exists())
        };
        History {
            previous: own.iter().rev().find_map(|line| Entry::parse(line)).or_else(namesake),
            largest_mib: text.lines().filter_map(peak).max(),
            runs: own.len(),
        }
    }

    pub(super) fn append(&self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(&secrets::hidden_in(entry))?;
        let _lock = self.lock("lock")?;
        let mut file = File::options().create(true).read(true).append(true).open(self.file())?;
        // Half a line, as a full disk leaves it, would spoil this one too.
        let mut last = *b"\n";
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        let start = if last == *b"\n" { "" } else { "\n" };
        file.write_all(format!("{start}{line}\n").as_bytes())
    }

    /// Drops the lines that later ones have replaced, and lets `complete` change the others.
    pub(super) fn compact(&self, mut complete: impl FnMut(&mut Entry)) -> io::Result<()> {
        /// Those of deleted sources say how much memory the next `pip install` needs.
        const MAX_OF_DELETED: usize = 2000;
        let _lock = self.lock("lock")?;
        let text = self.text();
        let current = record::current(&text, Path::exists);
        let deleted = current.iter().filter(|(entry, _)| !entry.file().exists());
        let mut surplus = deleted.count().saturating_sub(MAX_OF_DELETED);
        let mut draft = io::BufWriter::new(File::create(self.folder.join("draft"))?);
        for line in text.lines().filter(|line| record::is_newer(line)) {
            writeln!(draft, "{line}")?;
        }
        for (mut entry, _) in current {
            if surplus > 0 && !entry.file().exists() {
                surplus -= 1;
                continue;
            }
            complete(&mut entry);
            writeln!(draft, "{}", serde_json::to_string(&entry)?)?;
        }
        drop(draft.into_inner()?);
        std::fs::rename(self.folder.join("draft"), self.file())
    }
}
