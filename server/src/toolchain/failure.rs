//! What a compiler's output says became of a compile. Build logs and live runs share it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An ordinary error in the source, or flags that the release does not know.
    Rejected,
    /// A signal or an internal error.
    Crash,
    Hang,
    OutOfMemory,
    /// A size above a hard limit.
    Limit,
    /// Another error with no source line.
    LateError,
}

impl Cause {
    const ALL: [Self; 6] = [Self::Rejected, Self::Crash, Self::Hang, Self::OutOfMemory, Self::Limit, Self::LateError];

    pub fn name(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::OutOfMemory => "out-of-memory",
            Self::Limit => "limit",
            Self::LateError => "late-error",
        }
    }

    /// A compile that blows up meets whichever of the limits on time and memory comes first.
    pub fn is_stall(self) -> bool {
        matches!(self, Self::Hang | Self::OutOfMemory)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub cause: Cause,
    /// The line of the output that says most, free of folders and temporary names.
    pub key_line: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Compiles,
    Fails(Failure),
}

/// Gravest first, wherever it is in the output: a dying stage often makes nvcc print lesser errors too.
static PATTERNS: LazyLock<Vec<(Cause, Regex)>> = LazyLock::new(|| {
    let patterns = [
        (Cause::OutOfMemory, r"(?i:out of memory|memory allocation failure|memory exhausted)|std::bad_alloc"),
        (Cause::OutOfMemory, r"^Killed\b|died due to signal 9\b"),
        (Cause::Crash, r"(?i:internal (compiler )?error)|^LLVM ERROR|^### |Assertion .* failed"),
        (Cause::Crash, r"died (due to signal|with status)"),
        // With dash as /bin/sh, this is all that is said of a stage's death.
        (Cause::Crash, r"^(Segmentation fault|Illegal instruction|Floating point exception|Aborted|Bus error|Trace/)"),
        (Cause::Limit, r"uses too much|parameter space overflowed|parameter size larger than"),
        (Cause::Limit, r"Register allocation failed|with max regcount of"),
        (Cause::Rejected, r"^nvcc fatal|is not defined for option|Unknown option|Unsupported gpu architecture"),
        (Cause::Rejected, r"(\(\d+\)|:\d+) ?: (catastrophic |fatal )?error"),
        (Cause::LateError, r"^(ptxas|nvlink|fatbinary|tileiras)\b.*\b(error|fatal) *:|^(libnvvm : )?[Ee]rror\b"),
    ];
    patterns.into_iter().map(|(cause, pattern)| (cause, Regex::new(pattern).expect("a valid pattern"))).collect()
});

impl Cause {
    /// What one line says, given that a compiler printed it.
    pub fn of_line(line: &str) -> Option<Self> {
        PATTERNS
            .iter()
            .find(|(cause, pattern)| pattern.is_match(line) && cause.can_be_told_by(line))
            .map(|&(cause, _)| cause)
    }

    /// A warning is no failure, and the user's own words in an assertion or an `#error` may say anything.
    fn can_be_told_by(self, line: &str) -> bool {
        let worded = pattern!(concat!(
            r"(?:\(\d+\)|:\d+) ?: (?:(warning|remark|note)\b",
            r"|(?:catastrophic |fatal )?error(?: #\S+)?: (?:static assertion failed|#error))"
        ));
        worded.captures(line).is_none_or(|found| found.get(1).is_none() && self == Self::Rejected)
    }
}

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
        Self::NAMES.iter().find_map(|&(number, name)| Some((Self::Unix(number), text.strip_prefix(name)?)))
    }

    /// A shell reports a signal as 128 plus its number, and Windows an exception as a huge or negative status.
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

    /// `None` when somebody stopped the process: Ctrl-C, a closed terminal or pipe, or a limit on time.
    pub fn cause(self) -> Option<Cause> {
        match self {
            Self::Unix(1..=3 | 13..=15 | 24 | 25) | Self::Windows(0xC000_013A) => None,
            Self::Unix(9) | Self::Windows(0xC000_0017 | 0xC000_012D) => Some(Cause::OutOfMemory),
            _ => Some(Cause::Crash),
        }
    }

    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Unix(number) => Self::NAMES.iter().find(|it| it.0 == number).map(|it| it.1),
            Self::Windows(_) => None,
        }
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

impl Failure {
    /// The gravest failure that some output names.
    pub fn in_output(output: &str) -> Option<Self> {
        // The front end indents the source lines that it quotes, and those may say anything.
        let lines = || output.lines().filter(|line| !line.starts_with("  ")).map(str::trim);
        PATTERNS.iter().find_map(|(cause, pattern)| {
            lines()
                .find(|line| pattern.is_match(line) && cause.can_be_told_by(line))
                .map(|line| Self { cause: *cause, key_line: portable(line) })
        })
    }
}

impl Outcome {
    /// Of a compiler that ended by itself. It has no exit code if a signal ended it.
    pub fn of(exit_code: Option<i32>, output: &str) -> Self {
        if exit_code == Some(0) {
            return Self::Compiles;
        }
        Self::Fails(Failure::in_output(output).unwrap_or_else(|| {
            let cause = match exit_code.and_then(|code| Signal::of_status(code.into())) {
                Some(signal) => signal.cause().unwrap_or(Cause::Crash),
                None if exit_code.is_none_or(i32::is_negative) => Cause::Crash,
                None => Cause::Rejected,
            };
            let status = exit_code.map_or("ended by a signal".into(), |code| format!("exit status {code}"));
            let first_line = output.lines().map(str::trim).find(|line| !line.is_empty());
            Failure { cause, key_line: first_line.map_or(status, portable) }
        }))
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Compiles => None,
            Self::Fails(failure) => Some(failure),
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        self.failure().map(|failure| failure.cause)
    }

    pub fn is_stall(&self) -> bool {
        self.cause().is_some_and(Cause::is_stall)
    }
}

/// Where a compiler's message starts by pointing.
#[derive(Debug, PartialEq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: usize,
}

impl<'a> Place<'a> {
    /// The place, if there is one, and the rest of the message. Front ends write `a.cu(3):`, gcc `a.cu:3:9:`, and ptxas
    /// `ptxas a.ptx, line 3;`.
    pub fn split(message: &'a str) -> (Option<Self>, &'a str) {
        let place = pattern!(r"^(\S.*?)(?:\(([0-9]+)\) ?:|:([0-9]+)(?::[0-9]+)? ?:|, line ([0-9]+);) +");
        let split = place.captures(message).and_then(|found| {
            let file = found.get(1)?.as_str();
            let line = found.iter().skip(2).flatten().next()?.as_str().parse().ok()?;
            // Otherwise the message has begun, and the place is one in the compiler's own source.
            (!file.contains(": ")).then(|| (Some(Self { file, line }), &message[found[0].len()..]))
        });
        split.unwrap_or((None, message))
    }
}

/// The line as any machine would print it.
pub fn portable(line: &str) -> String {
    let local = pattern!(concat!(
        r#"(^|[\s'"(])(?:[A-Za-z]:)?[/\\](?:[^\s'"/\\]+[/\\]+)+"#,
        r"|tmpxft_[0-9a-f]+_[0-9a-f]+(?:-\d+)?_?| \(core dumped\)"
    ));
    local.replace_all(line, "$1").into_owned()
}

/// `compiles`, or the cause and the key line, as in `crash: Segmentation fault`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiles => f.write_str("compiles"),
            Self::Fails(Failure { cause, key_line }) => write!(f, "{}: {key_line}", cause.name()),
        }
    }
}

impl FromStr for Outcome {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "compiles" {
            return Ok(Self::Compiles);
        }
        let failure = text.split_once(": ").and_then(|(name, key_line)| {
            Some(Failure { cause: Cause::ALL.into_iter().find(|it| it.name() == name)?, key_line: key_line.into() })
        });
        failure.map(Self::Fails).ok_or_else(|| format!("`{text}` is not the outcome of a compile"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(exit_code: i32, output: &str) -> String {
        let outcome = Outcome::of(Some(exit_code), output);
        assert_eq!(outcome.to_string().parse().as_ref(), Ok(&outcome));
        outcome.to_string()
    }

    #[test]
    fn each_wording_has_its_cause() {
        let cases = [
            ("crash", "Segmentation fault"),
            ("crash", "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)"),
            ("crash", "nvcc error   : 'cudafe++' died with status 0xC00000FD"),
            ("crash", "ptxas fatal   : (C7907) Internal compiler error."),
            ("crash", "a.cu(3): error: Internal Compiler Error (codegen): \"unsupported float variant!\""),
            ("out-of-memory", "Killed"),
            ("out-of-memory", "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"),
            ("out-of-memory", "LLVM ERROR: out of memory"),
            ("limit", "ptxas error   : File uses too much global constant data (0x10001 bytes, 0x10000 max)"),
            (
                "limit",
                "a.cu(2): Error: Formal parameter space overflowed (4097 bytes required, max 4096 bytes allowed)",
            ),
            ("late-error", "ptxas fatal   : Unresolved extern function '_Z1fi'"),
            ("late-error", "error: Circular dependency found in global variable set"),
            ("rejected", "a.cu(2): error: identifier \"x\" is undefined"),
            ("rejected", "a.cu(2): error: static assertion failed with \"internal error: out of memory\""),
            ("rejected", "a.cu:2:2: error: #error this uses too much shared memory"),
            ("rejected", "a.cu:1:10: fatal error: b.h: No such file or directory"),
            ("rejected", "nvcc fatal   : Unknown option '-Xopencc'"),
            ("rejected", "ptxas fatal   : Value 'sm_20' is not defined for option 'gpu-name'"),
        ];
        for (cause, line) in cases {
            assert_eq!(outcome(1, &format!("nvcc warning : something else\n{line}\n")), format!("{cause}: {line}"));
        }
    }

    #[test]
    fn the_gravest_line_wins_but_quoted_source_does_not_count() {
        let error = "a.cu(2): error: expected a \";\"";
        assert_eq!(outcome(134, &format!("{error}\nAborted\n")), "crash: Aborted");
        assert_eq!(outcome(2, &format!("{error}\n    puts(\"internal error\")\n")), format!("rejected: {error}"));
    }

    #[test]
    fn the_exit_status_decides_when_the_output_does_not() {
        assert_eq!(outcome(0, "error: noise from a stage that recovered"), "compiles");
        assert_eq!(outcome(139, ""), "crash: exit status 139");
        assert_eq!(outcome(137, ""), "out-of-memory: exit status 137");
        assert_eq!(outcome(255, ""), "rejected: exit status 255");
        assert_eq!(Outcome::of(None, "").cause(), Some(Cause::Crash));
    }

    #[test]
    fn each_tools_place_is_split_from_its_message() {
        let cases = [
            (
                r"C:\Program Files (x86)\a.h(3) : error: at b.c(4): x",
                r"C:\Program Files (x86)\a.h",
                "error: at b.c(4): x",
            ),
            ("é b.cu:3:10: fatal error: x", "é b.cu", "fatal error: x"),
            ("ptxas a.ptx, line 3; error   : x", "ptxas a.ptx", "error   : x"),
        ];
        for (line, file, rest) in cases {
            assert_eq!(Place::split(line), (Some(Place { file, line: 3 }), rest));
        }
        let own = "cicc: Lower.cpp:12: void f(): Assertion `x' failed.";
        assert_eq!(Place::split(own), (None, own));
    }

    #[test]
    fn key_lines_are_the_same_on_every_machine() {
        assert_eq!(
            portable("ptxas /tmp/x/tmpxft_00003b2e_00000000-6_a.ptx, line 3; error"),
            "ptxas a.ptx, line 3; error"
        );
        assert_eq!(portable(r"ptxas C:\Temp/tmpxft_00003b2e_00000000-6_a.ptx, line 3"), "ptxas a.ptx, line 3");
        assert_eq!(portable("/usr/include/c++/12/tuple(739): internal error"), "tuple(739): internal error");
        assert_eq!(portable("Segmentation fault (core dumped)"), "Segmentation fault");
    }
}
