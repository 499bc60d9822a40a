//! Collects what a compiler prints, in bounded memory.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, PipeReader, Read};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::signals::running_time;
use crate::sync::lock;
use crate::toolchain::ScriptLine;

/// Only the end is kept: a failure is told last, after any number of warnings.
pub const MAX_BYTES: usize = 4 << 20;

/// stdout and stderr together.
pub struct Output {
    pub messages: String,
    /// The lines of `nvcc -v` or `--dryrun`, each with the `running_time` at which it came.
    pub script: Vec<(Duration, String)>,
}

#[derive(Default)]
struct Collected {
    messages: VecDeque<u8>,
    script: Vec<(Duration, String)>,
    script_bytes: usize,
}

impl Collected {
    fn add(&mut self, line: &[u8]) {
        let text = String::from_utf8_lossy(line);
        if ScriptLine::of(&text).is_some() && self.script_bytes < MAX_BYTES {
            self.script_bytes += line.len();
            self.script.push((running_time(), text.trim_end_matches(['\r', '\n']).to_owned()));
        } else if !text.starts_with("# --error") {
            self.messages.extend(line);
            self.messages.drain(..self.messages.len().saturating_sub(MAX_BYTES));
        }
    }
}

pub struct Collector {
    collected: Arc<Mutex<Collected>>,
    /// Closed when the pipe is.
    reading: mpsc::Receiver<()>,
}

impl Collector {
    pub fn start(pipe: PipeReader) -> Result<Self> {
        let collected = Arc::<Mutex<Collected>>::default();
        let (is_reading, reading) = mpsc::channel();
        let shared = Arc::clone(&collected);
        let read = move || {
            // Dropped when this thread ends, which wakes `finish`.
            let _is_reading = is_reading;
            let mut pipe = BufReader::new(pipe);
            let mut line = Vec::new();
            while let Ok(1..) = pipe.by_ref().take(MAX_BYTES as u64).read_until(b'\n', &mut line) {
                lock(&shared).add(&line);
                line.clear();
            }
        };
        std::thread::Builder::new()
            .name("output".into())
            .spawn(read)
            .context("cannot start a thread")?;
        Ok(Self { collected, reading })
    }

    /// The last line of the script so far, with the time at which it came.
    pub fn latest(&self) -> Option<(Duration, String)> {
        lock(&self.collected).script.last().cloned()
    }

    pub fn finish(self) -> Output {
        // A compiler cache's daemon may have left the group, and keep the pipe open for good.
        const TIMEOUT: Duration = Duration::from_secs(2);
        let _ = self.reading.recv_timeout(TIMEOUT);
        let Collected { mut messages, script, .. } = std::mem::take(&mut *lock(&self.collected));
        Output {
            messages: String::from_utf8_lossy(messages.make_contiguous()).into_owned(),
            script,
        }
    }
}
