//! What a compiler's output says became of a compile. Build logs and live runs share it.

use std::fmt;
use std::str::FromStr;

use super::{Signal, Signed, wordings};
use crate::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An ordinary error in the source, or flags that the release does not know.
    Rejected,
    /// A signal or an internal error.
    Crash,
    Hang,
    OutOfMemory,
    /// Valid C++ that the target cannot hold or run, such as a size above a hard limit.
    Limit,
}

impl Cause {
    const ALL: [Self; 5] =
        [Self::Rejected, Self::Crash, Self::Hang, Self::OutOfMemory, Self::Limit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::OutOfMemory => "out-of-memory",
            Self::Limit => "limit",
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

impl Failure {
    /// The gravest failure that some output names.
    pub fn in_output(output: &str) -> Option<Self> {
        // The front end indents the source lines that it quotes, and those may say anything.
        let lines: Vec<&str> =
            output.lines().filter(|line| !line.starts_with("  ")).map(str::trim).collect();
        let reading = wordings::gravest(&lines)?;
        Some(Self { cause: reading.cause, key_line: portable(reading.line) })
    }
}

impl Outcome {
    /// The outcome of a compiler that ended by itself, with an exit code or by a signal.
    pub fn of(exit_code: Option<i32>, signal: Option<Signal>, output: &str) -> Self {
        if exit_code == Some(0) {
            return Self::Compiles;
        }
        let told = Failure::in_output(output);
        let cause_of = |signal: Signal| signal.cause().unwrap_or(Cause::Crash);
        Self::Fails(match (told, signal) {
            // A compiler's own words say more than the signal that it then died of.
            (Some(told), Some(signal))
                if told.cause == Cause::OutOfMemory || told.cause == cause_of(signal) =>
            {
                told
            }
            (_, Some(signal)) => Failure { cause: cause_of(signal), key_line: signal.notice() },
            (Some(told), None) => told,
            (None, None) => {
                let code = exit_code.unwrap_or(-1);
                let otherwise = if code < 0 { Cause::Crash } else { Cause::Rejected };
                let first_line = output.lines().map(str::trim).find(|line| !line.is_empty());
                Failure {
                    cause: Signal::of_status(code.into()).map_or(otherwise, cause_of),
                    key_line: first_line.map_or_else(|| format!("exit status {code}"), portable),
                }
            }
        })
    }

    /// With the cause that a rule gives its own message, as in a log.
    pub fn with_cause_from_rules(mut self, of_rule: impl Fn(&str) -> Option<Signed>) -> Self {
        if let Self::Fails(Failure { cause, key_line }) = &mut self
            && !cause.is_stall()
            && let Some(signed) = of_rule(key_line)
        {
            *cause = wordings::cause_of(key_line, Some(signed.cause)).unwrap_or(*cause);
        }
        self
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

/// The file and line that a compiler's message starts with.
#[derive(Debug, PartialEq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: usize,
}

impl<'a> Place<'a> {
    /// The place, if there is one, and the rest of the message. Front ends write `a.cu(3):`, gcc
    /// `a.cu:3:9:`, and ptxas `ptxas a.ptx, line 3;`.
    pub fn split(message: &'a str) -> (Option<Self>, &'a str) {
        let place =
            pattern!(r"^(\S.*?)(?:\(([0-9]+)\) ?:|:([0-9]+)(?::[0-9]+)? ?:|, line ([0-9]+);) +");
        let split = place.captures(message).and_then(|found| {
            let file = found.get(1)?.as_str();
            let line = found.iter().skip(2).flatten().next()?.as_str().parse().ok()?;
            // A `: ` shows that the message has already begun, so the place is in the compiler's
            // own source.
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
            let cause = match name {
                // Stored evidence may have this name for what is now read as a crash or a limit.
                "late-error" => {
                    wordings::gravest(&[key_line]).map_or(Cause::Limit, |reading| reading.cause)
                }
                _ => Cause::ALL.into_iter().find(|cause| cause.name() == name)?,
            };
            Some(Failure { cause, key_line: key_line.into() })
        });
        failure.map(Self::Fails).ok_or_else(|| format!("`{text}` is not the outcome of a compile"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(exit_code: i32, output: &str) -> String {
        let outcome = Outcome::of(Some(exit_code), None, output);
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
            (
                "crash",
                "a.cu(3): error: Internal Compiler Error (codegen): \"unsupported float variant!\"",
            ),
            ("out-of-memory", "Killed"),
            ("out-of-memory", "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"),
            ("out-of-memory", "LLVM ERROR: out of memory"),
            (
                "limit",
                "ptxas error   : File uses too much global constant data (0x10001 bytes, 0x10000 \
                 max)",
            ),
            (
                "limit",
                "a.cu(2): Error: Formal parameter space overflowed (4097 bytes required, max \
                 4096 bytes allowed)",
            ),
            ("limit", "ptxas fatal   : Unresolved extern function '_Z1fi'"),
            ("crash", "error: Circular dependency found in global variable set"),
            ("rejected", "a.cu(2): error: identifier \"x\" is undefined"),
            (
                "rejected",
                "a.cu(2): error: static assertion failed with \"internal error: out of memory\"",
            ),
            ("rejected", "a.cu:2:2: error: #error this uses too much shared memory"),
            ("rejected", "a.cu:1:10: fatal error: b.h: No such file or directory"),
            ("rejected", "nvcc fatal   : Unknown option '-Xopencc'"),
            ("rejected", "ptxas fatal   : Value 'sm_20' is not defined for option 'gpu-name'"),
        ];
        for (cause, line) in cases {
            assert_eq!(
                outcome(1, &format!("nvcc warning : something else\n{line}\n")),
                format!("{cause}: {line}")
            );
        }
    }

    #[test]
    fn a_stored_late_error_is_read_as_a_new_compile_would_be() {
        for line in [
            "error: Empty parameter types are not supported",
            "ptxas fatal   : Unresolved extern function",
        ] {
            assert_eq!(format!("late-error: {line}").parse(), Ok(Outcome::of(Some(1), None, line)));
        }
    }

    #[test]
    fn the_gravest_line_wins_but_quoted_source_does_not_count() {
        let error = "a.cu(2): error: expected a \";\"";
        assert_eq!(outcome(134, &format!("{error}\nAborted\n")), "crash: Aborted");
        assert_eq!(
            outcome(2, &format!("{error}\n    puts(\"internal error\")\n")),
            format!("rejected: {error}")
        );
    }

    #[test]
    fn the_exit_status_decides_when_the_output_does_not() {
        assert_eq!(outcome(0, "error: noise from a stage that recovered"), "compiles");
        assert_eq!(outcome(139, ""), "crash: exit status 139");
        assert_eq!(outcome(137, ""), "out-of-memory: exit status 137");
        assert_eq!(outcome(255, ""), "rejected: exit status 255");
        assert_eq!(
            Outcome::of(None, Some(Signal::Unix(11)), "a.cu(1): error: x").to_string(),
            "crash: Segmentation fault"
        );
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
        assert_eq!(
            portable(r"ptxas C:\Temp/tmpxft_00003b2e_00000000-6_a.ptx, line 3"),
            "ptxas a.ptx, line 3"
        );
        assert_eq!(
            portable("/usr/include/c++/12/tuple(739): internal error"),
            "tuple(739): internal error"
        );
        assert_eq!(portable("Segmentation fault (core dumped)"), "Segmentation fault");
    }
}
