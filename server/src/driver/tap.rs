//! Passes on what a child prints, byte for byte, and keeps the end of it.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::time::{Duration, Instant};

use super::output::MAX_BYTES;
use crate::sync::lock;

/// Where the bytes go on to.
#[derive(Clone, Copy, PartialEq)]
pub enum Echo {
    Stdout,
    Stderr,
    Nowhere,
}

#[derive(Default)]
pub struct Tap {
    tail: Arc<Mutex<VecDeque<u8>>>,
    readers: Vec<Reader>,
}

struct Reader {
    /// Gone once the thread has stopped reading.
    input: Weak<PipeReader>,
    echo: Echo,
    /// Closed when the child's end is.
    is_open: mpsc::Receiver<()>,
    /// `None` while it passes bytes on, which a pager may hold up for long.
    waiting_since: Arc<Mutex<Option<Instant>>>,
}

impl Tap {
    /// The end for a child to write to. It is a terminal if deice's own stream is one, so that the
    /// child keeps its colours and its progress line.
    pub fn open(&mut self, echo: Echo) -> io::Result<PipeWriter> {
        let terminal = match echo {
            Echo::Stdout if io::stdout().is_terminal() => terminal_like(io::stdout()),
            Echo::Stderr if io::stderr().is_terminal() => terminal_like(io::stderr()),
            _ => None,
        };
        let (input, writer) = terminal.map_or_else(io::pipe, Ok)?;
        let input = Arc::new(input);
        let (keeps_open, is_open) = mpsc::channel();
        let (tail, waiting_since) = (Arc::clone(&self.tail), Arc::<Mutex<_>>::default());
        self.readers.push(Reader {
            input: Arc::downgrade(&input),
            echo,
            is_open,
            waiting_since: Arc::clone(&waiting_since),
        });
        std::thread::Builder::new().name("tap".into()).spawn(move || {
            let (_keeps_open, mut buffer) = (keeps_open, [0; 16 << 10]);
            loop {
                *lock(&waiting_since) = Some(Instant::now());
                let Ok(count @ 1..) = (&*input).read(&mut buffer) else { return };
                *lock(&waiting_since) = None;
                keep(&mut lock(&tail), &buffer[..count]);
                // The child then finds its stream closed, as it would have without deice.
                if echo.write(&buffer[..count]).is_err() {
                    return;
                }
            }
        })?;
        Ok(writer)
    }

    /// Call it once the child has ended.
    pub fn finish(self) -> Vec<u8> {
        self.readers.iter().for_each(Reader::finish);
        std::mem::take(&mut *lock(&self.tail)).into()
    }
}

impl Reader {
    /// A daemon that the child has started may keep its end open for good, and write to it.
    fn finish(&self) {
        const QUIET: Duration = Duration::from_millis(200);
        const PATIENCE: Duration = Duration::from_secs(2);
        let started = Instant::now();
        while self.is_open.recv_timeout(QUIET) == Err(mpsc::RecvTimeoutError::Timeout) {
            let waiting = lock(&self.waiting_since).map(|since| since.elapsed());
            if waiting.is_some_and(|waiting| waiting > QUIET || started.elapsed() > PATIENCE) {
                // If this fails, the daemon finds its stream closed.
                let _ = self.hand_over();
                return;
            }
        }
    }

    /// Leaves the stream to a process that outlives deice.
    fn hand_over(&self) -> io::Result<()> {
        let input = self.input.upgrade().ok_or(io::ErrorKind::BrokenPipe)?.try_clone()?;
        let output = match self.echo {
            Echo::Stdout => io::stdout().into(),
            Echo::Stderr => io::stderr().into(),
            Echo::Nowhere => Stdio::null(),
        };
        Command::new("cat").stdin(input).stdout(output).stderr(Stdio::null()).spawn().map(drop)
    }
}

fn keep(tail: &mut VecDeque<u8>, bytes: &[u8]) {
    tail.extend(bytes);
    tail.drain(..tail.len().saturating_sub(MAX_BYTES));
}

impl Echo {
    fn write(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::Stderr => io::stderr().write_all(bytes),
            Self::Nowhere => Ok(()),
        }
    }
}

/// A new terminal of the same size, which changes no byte.
#[cfg(unix)]
fn terminal_like(own: impl std::os::fd::AsFd) -> Option<(PipeReader, PipeWriter)> {
    use rustix::fs::{Mode, OFlags};
    use rustix::{pty, termios};
    let outer = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).ok()?;
    rustix::io::fcntl_setfd(&outer, rustix::io::FdFlags::CLOEXEC).ok()?;
    pty::grantpt(&outer).and_then(|()| pty::unlockpt(&outer)).ok()?;
    let (name, flags) = (pty::ptsname(&outer, []).ok()?, OFlags::NOCTTY | OFlags::CLOEXEC);
    let inner = rustix::fs::open(name, flags | OFlags::RDWR, Mode::empty()).ok()?;
    let mut modes = termios::tcgetattr(&inner).ok()?;
    modes.make_raw();
    termios::tcsetattr(&inner, termios::OptionalActions::Now, &modes).ok()?;
    termios::tcsetwinsize(&inner, termios::tcgetwinsize(own).ok()?).ok()?;
    Some((outer.into(), inner.into()))
}

#[cfg(not(unix))]
fn terminal_like<T>(_: T) -> Option<(PipeReader, PipeWriter)> {
    None
}
