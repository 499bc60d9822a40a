//! The steps of a build that started lately. Any of them may still be running.

use std::collections::VecDeque;
use std::rc::Rc;

use super::command::Command;
use super::names;
use crate::text::{clipped, components, loose_words, pattern};

const MAX_JOBS: usize = 4096;
const MAX_COMMAND_BYTES: usize = 8 << 20;
const MAX_PATH_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A compile or a link of CUDA, which clang may do too.
    Nvcc,
    /// A C++ compiler or a linker.
    OtherTool,
    /// A test, or what was built.
    Program,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub work: Work,
    pub source: Option<String>,
    pub object: Option<String>,
    /// The line that ran nvcc or clang.
    pub command: Option<String>,
    pub folder: Option<Rc<str>>,
}

impl Job {
    pub fn of(work: Work) -> Self {
        Self { work, source: None, object: None, command: None, folder: None }
    }

    pub fn of_nvcc(line: &str) -> Option<Self> {
        let (source, object) = Command::of_nvcc(line)?.files();
        let [source, object] =
            [source, object].map(|path| path.map(|path| clipped(&path, MAX_PATH_BYTES)));
        (source.is_some() || object.is_some()).then(|| Self {
            source,
            object,
            command: Some(line.to_owned()),
            ..Self::of(Work::Nvcc)
        })
    }

    /// A line that runs clang on CUDA.
    pub fn of_clang(line: &str) -> Option<Self> {
        let is_clang =
            pattern!(r"(?:^|[\s/\\])clang(?:\+\+)?(?:-[0-9]+)?(?:\.exe)? +-").is_match(line);
        let source =
            loose_words(line).find(|word| names::is_source(word) && !word.starts_with('-'))?;
        let is_cuda =
            names::is_cuda(source) || pattern!(r" -x ?cuda | --cuda-gpu-arch").is_match(line);
        let command = Some(line.to_owned());
        (is_clang && is_cuda).then(|| Self { work: Work::Nvcc, command, ..Self::of_file(source) })
    }

    /// Of a step that is known only by its source or by what it makes.
    pub fn of_file(path: &str) -> Self {
        let path = clipped(path.trim_matches(['"', '\'']), MAX_PATH_BYTES);
        let (source, object) = if names::is_source(&path) && !names::is_object(&path) {
            (Some(path), None)
        } else {
            (names::source_of_object(&path), Some(path))
        };
        let work = match &source {
            Some(source) if names::is_cuda(source) => Work::Nvcc,
            Some(_) => Work::OtherTool,
            None => Work::Unknown,
        };
        Self { source, object, ..Self::of(work) }
    }

    pub fn command(&self) -> Option<Command<'_>> {
        Command::of_nvcc(self.command.as_deref()?)
    }

    /// Whether the job stands for one command. A make target such as `all` does not.
    pub fn is_identifiable(&self) -> bool {
        self.work != Work::Unknown || self.object.as_deref().is_some_and(names::is_object)
    }

    pub fn shares_stem(&self, other: &Job) -> bool {
        self.stems().iter().any(|stem| *stem != 0 && other.stems().contains(stem))
    }

    fn stems(&self) -> [u64; 2] {
        [&self.object, &self.source].map(|path| path.as_deref().map_or(0, stem_hash))
    }

    /// How well a path fits its object or its source; 0 is not at all.
    fn likeness(&self, path: &str) -> usize {
        let shared = |own: &Option<String>| {
            let own = own.as_deref()?;
            let count = names::shared_ending(own, path);
            let is_whole = count == components(own).count().min(components(path).count());
            (count > 0).then_some(if is_whole { usize::MAX } else { 1 + count })
        };
        // Without `-o`, nvcc names the object after the source; so it does its temporary files.
        let by_stem = self.object.is_none() && names::is_object(path) || !path.contains('.');
        let has_stem = by_stem
            && self
                .source
                .as_deref()
                .is_some_and(|source| names::stem(source) == names::stem(path));
        shared(&self.object).max(shared(&self.source)).unwrap_or(usize::from(has_stem))
    }
}

fn stem_hash(path: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(names::stem(path).as_bytes())
}

#[derive(Default)]
pub struct Jobs {
    recent: VecDeque<([u64; 2], Rc<Job>)>,
    command_bytes: usize,
}

impl Jobs {
    pub fn add(&mut self, job: &Rc<Job>) {
        let size = |job: &Job| job.command.as_ref().map_or(0, String::len);
        self.command_bytes += size(job);
        self.recent.push_back((job.stems(), Rc::clone(job)));
        while self.recent.len() > MAX_JOBS || self.command_bytes > MAX_COMMAND_BYTES {
            if let Some((_, oldest)) = self.recent.pop_front() {
                self.command_bytes -= size(&oldest);
            }
        }
    }

    /// The job that makes or compiles a file. Of several that fit alike, the latest with a command.
    pub fn find(&self, path: &str) -> Option<Rc<Job>> {
        let stem = stem_hash(path);
        let named = self.recent.iter().rev().filter(|(stems, _)| stems.contains(&stem)).take(64);
        let rated =
            named.map(|(_, job)| (job.likeness(path), job)).filter(|(likeness, _)| *likeness > 0);
        let mut best = ((0, false), None);
        for (likeness, job) in rated {
            let rating = (likeness, job.command.is_some());
            if rating > best.0 {
                best = (rating, Some(job));
            }
            if rating == (usize::MAX, true) {
                break;
            }
        }
        best.1.cloned()
    }

    /// Finds the job as it was recorded when it started, which has more detail than its name.
    pub fn resolve(&self, job: Job) -> Rc<Job> {
        if job.command.is_none()
            && let Some(path) = job.object.as_deref().or(job.source.as_deref())
            && let Some(known) = self.find(path)
            && known.work != Work::Unknown
        {
            return known;
        }
        Rc::new(job)
    }
}
