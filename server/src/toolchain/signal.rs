//! The signals and exceptions that end a compiler.

use std::fmt;

use super::Cause;

/// What ended a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// By its number on Linux.
    Unix(u8),
    /// A Windows exception.
    Windows(u32),
}

impl Signal {
    /// As shells and make spell them.
    const NAMES: [(u8, &str); 13] = [
        (1, "Hangup"),
        (2, "Interrupt"),
        (4, "Illegal instruction"),
        (5, "Trace/breakpoint trap"),
        (6, "Aborted"),
        (6, "Abort trap"),
        (7, "Bus error"),
        (8, "Floating point exception"),
        (9, "Killed"),
        (11, "Segmentation fault"),
        (15, "Terminated"),
        (24, "CPU time limit exceeded"),
        (25, "File size limit exceeded"),
    ];

    /// The signal whose name starts a text, and the rest of the text.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        Self::NAMES
            .iter()
            .find_map(|&(number, name)| Some((Self::Unix(number), text.strip_prefix(name)?)))
    }

    /// A shell reports a signal as 128 plus its number, and Windows an exception as a huge or
    /// negative status.
    pub fn of_status(status: i64) -> Option<Self> {
        match status {
            129..=159 => Some(Self::Unix(status as u8 - 128)),
            _ => (status as u32 >> 16 == 0xC000).then_some(Self::Windows(status as u32)),
        }
    }

    /// Whether nvcc exits with this status when the signal ends one of its stages.
    pub fn leads_to(self, status: i64) -> bool {
        let passed_on = match self {
            Self::Unix(number) => number,
            Self::Windows(code) => code as u8,
        };
        Self::of_status(status) == Some(self) || status == i64::from(passed_on)
    }

    /// `None` when somebody stopped the process: Ctrl-C, a closed terminal or pipe, or a limit on
    /// time.
    pub fn cause(self) -> Option<Cause> {
        match self {
            Self::Unix(1..=3 | 13..=15 | 24 | 25) | Self::Windows(0xC000_013A) => None,
            Self::Unix(9) | Self::Windows(0xC000_0017 | 0xC000_012D) => Some(Cause::OutOfMemory),
            _ => Some(Cause::Crash),
        }
    }

    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Unix(number) => {
                Self::NAMES.iter().find(|(known, _)| *known == number).map(|&(_, name)| name)
            }
            Self::Windows(_) => None,
        }
    }

    /// What nvcc's shell prints when it ends a stage.
    pub fn notice(self) -> String {
        self.name().map_or_else(|| format!("died due to {self}"), str::to_owned)
    }

    /// The Unix signal that the same fault raises.
    pub fn as_unix(self) -> Self {
        match self {
            Self::Windows(0xC000_0005 | 0xC000_00FD) => Self::Unix(11),
            Self::Windows(0xC000_001D) => Self::Unix(4),
            Self::Windows(0xC000_0094) => Self::Unix(8),
            other => other,
        }
    }
}

/// `signal 11` or `status 0xC0000005`, as nvcc writes them.
impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(number) => write!(f, "signal {number}"),
            Self::Windows(code) => write!(f, "status 0x{code:08X}"),
        }
    }
}
