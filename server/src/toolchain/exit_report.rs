//! What other programs print when a compiler that they ran has failed: JIT compilers, clang and
//! Python.

use super::{Cause, Message, Signal, Speaker, Stage};
use crate::text::{clipped, pattern};

impl Message {
    /// Its cause is `Rejected` if the line tells no more than that the compiler failed.
    pub fn of_exit_report(line: &str) -> Option<Self> {
        let mut message = of_status(line).or_else(|| of_library(line))?;
        message.text = clipped(line, 400);
        Some(message)
    }
}

fn of_status(line: &str) -> Option<Message> {
    let worded = pattern!(concat!(
        r"\b(ptxas|nvlink|fatbinary|clang frontend)`? (?:command )?",
        r"(?:(?:failed|exited) with (?:non-zero )?(?:error |exit )?code|received signal) (-?[0-9]+)"
    ));
    let of_python = pattern!(concat!(
        r"Command '\[?'?[^']*?\b(ptxas|nvlink|fatbinary)[\w.-]*[' ].*",
        r"(?:returned non-zero exit status|died with <Signals\.\w+:) (-?[0-9]+)"
    ));
    let unnumbered =
        pattern!(r"\b(ptxas|nvlink|fatbinary|clang frontend) command failed due to signal");
    // Triton has said both for a segmentation fault.
    let of_triton = pattern!(r"`ptxas` raised SIGSEGV|Please run `ptxas .*` to confirm that this");
    let (tool, signal, has_died) = match worded.captures(line).or_else(|| of_python.captures(line))
    {
        None if of_triton.is_match(line) => ("ptxas", Some(Signal::Unix(11)), true),
        Some(found) => {
            let (whole, [tool, number]) = found.extract();
            let signal = signal_of(number.parse().ok()?, whole);
            (tool, signal, signal.is_some())
        }
        None => (unnumbered.captures(line)?.extract::<1>().1[0], None, true),
    };
    let cause = match signal {
        Some(signal) => signal.cause(),
        None if has_died => Some(Cause::Crash),
        None => Some(Cause::Rejected),
    };
    // clang's own death is CUDA's only if its job is.
    let (speaker, stage) = match Stage::named(tool) {
        None => (Speaker::Unknown, Stage::Clang),
        Some(stage) => (Speaker::Nvcc, stage),
    };
    Some(Message { cause, speaker, stage: Some(stage), signal, ..Message::default() })
}

/// The signal that a number stands for in a report with this wording.
fn signal_of(number: i64, wording: &str) -> Option<Signal> {
    // XLA prints what `wait` gave: a signal as it is, and an exit status in the second byte.
    let is_raw = wording.contains("non-zero error code");
    let is_signal = wording.contains("signal") || wording.contains("Signals");
    match number {
        1..=31 if is_signal || (is_raw && number > 1) => Some(Signal::Unix(number as u8)),
        256..65536 if is_raw => Signal::of_status(number >> 8),
        // Python's way. -1 is ptxas's own status on Windows.
        -31..-1 => Some(Signal::Unix(-number as u8)),
        _ => Signal::of_status(number),
    }
}

/// The error codes of the libraries that compile inside another process.
fn of_library(line: &str) -> Option<Message> {
    let code = pattern!(concat!(
        r"\b(NVRTC|NVVM|NVJITLINK)_ERROR_(INTERNAL|OUT_OF_MEMORY)|\b(NVVM)_ERROR_(COMPILATION)",
        r"|\b(nvJitLink)Error: ERROR_(INTERNAL|NVVM_COMPILE)"
    ));
    let (_, [library, error]) = code.captures(line)?.extract();
    // A traceback quotes the source that compares with such a code.
    if pattern!(r"==|!=|\bcase\b|\bif\b").is_match(line) {
        return None;
    }
    let stage = match library {
        "NVRTC" => Stage::Nvrtc,
        "NVVM" => Stage::Nvvm,
        _ => Stage::Nvjitlink,
    };
    // NVVM is given generated code, so none of its errors is about a line of the user's.
    let cause = if error == "OUT_OF_MEMORY" { Cause::OutOfMemory } else { Cause::Crash };
    Some(Message {
        cause: Some(cause),
        speaker: Speaker::Nvcc,
        stage: Some(stage),
        ..Message::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_status_gives_its_signal() {
        let signal = |line: &str| Message::of_exit_report(line).unwrap().signal;
        let of_xla =
            |code| signal(&format!("INTERNAL: ptxas exited with non-zero error code {code}, "));
        assert_eq!([139, 11, 35584].map(of_xla), [Some(Signal::Unix(11)); 3]);
        assert_eq!([65280, 256, -1].map(of_xla), [None; 3]);
        let of_triton = |code: i64| signal(&format!("`ptxas` failed with error code {code}: "));
        assert_eq!([4294967295, 255, 2].map(of_triton), [None; 3]);
        assert_eq!(of_triton(-9), Some(Signal::Unix(9)));
        assert_eq!(signal("PTXAS error: `ptxas` raised SIGSEGV"), Some(Signal::Unix(11)));
        let violation = Some(Signal::Windows(0xC000_0005));
        assert_eq!([3221225477, -1073741819].map(of_triton), [violation; 2]);
        assert_eq!(
            signal("Failed to compile PTX code (ptxas received signal 8)"),
            Some(Signal::Unix(8))
        );
    }
}
