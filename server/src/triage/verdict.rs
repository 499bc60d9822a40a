//! What became of one run, and whether two runs failed in the same way.

use regex::Captures;

use super::copies::with_users_paths;
use super::script::Step;
use crate::text::pattern;
use crate::toolchain::{Arch, Cause, Failure, Outcome, Place, Signal, Stage};

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The program that failed: a stage, or the host compiler.
    pub tool: Option<String>,
    pub arch: Option<Arch>,
    /// What the compiler printed, with the user's paths.
    pub messages: String,
}

/// What nvcc's shell prints when a signal ends a stage.
pub fn death_notice(signal: i32) -> String {
    let name = u8::try_from(signal).ok().and_then(|number| Signal::Unix(number).name());
    name.map_or(format!("died due to signal {signal}"), str::to_owned)
}

impl Verdict {
    /// `stopped` is the limit that ended the run, if one did. `last` is the step that was running at the end.
    pub fn new(code: Option<i32>, stopped: Option<Failure>, output: &str, last: Option<&Step>) -> Self {
        let lines = output.lines().filter(|line| !line.starts_with("#$ ") && !line.starts_with("# --error"));
        let messages = with_users_paths(&lines.flat_map(|line| [line, "\n"]).collect::<String>());
        let outcome = stopped.map_or_else(|| Outcome::of(code, &messages), Outcome::Fails);
        let last = last.filter(|_| outcome != Outcome::Compiles);
        let blamed = pattern!(r#"(?m)(cudafe\+\+|cicc|ptxas|nvlink)"?' died|^(ptxas|nvlink) (?:fatal|error)"#);
        // A wrapper around nvcc may keep the steps to itself.
        let named = || Some(blamed.captures(&messages)?.iter().skip(1).flatten().next()?.as_str());
        let tool = last.map(Step::tool).or_else(named).map(str::to_owned);
        Self { outcome, tool, arch: last.and_then(Step::arch), messages }
    }

    pub fn compiles(&self) -> bool {
        self.outcome == Outcome::Compiles
    }

    /// Whether it failed, and not by an ordinary error.
    pub fn is_breakdown(&self) -> bool {
        self.outcome.cause().is_some_and(|cause| cause != Cause::Rejected)
    }

    /// As the user is told it. What the assembler or the linker refuses is a limit of the target; cicc's own late errors
    /// are its bugs.
    pub fn cause(&self) -> Option<Cause> {
        match self.outcome.cause() {
            Some(Cause::LateError) if self.stage() == Some(Stage::Cicc) => Some(Cause::Crash),
            Some(Cause::LateError) => Some(Cause::Limit),
            cause => cause,
        }
    }

    /// `ok`, `rejected`, `limit`, `crash`, `hang` or `out-of-memory`.
    pub fn name(&self) -> &'static str {
        self.cause().map_or("ok", Cause::name)
    }

    /// Whether it is a limit that holds however the code is optimised. Registers are the optimiser's choice, and so are
    /// the copies of an asm statement that define one name twice.
    pub fn is_hard_limit(&self) -> bool {
        self.cause() == Some(Cause::Limit)
            && !pattern!("Register allocation|regcount|Duplicate definition").is_match(self.key_line())
    }

    /// The tool, if it is one of NVIDIA's stages.
    pub fn stage(&self) -> Option<Stage> {
        Stage::named(self.tool.as_deref()?)
    }

    pub fn key_line(&self) -> &str {
        self.outcome.failure().map_or("", |failure| &failure.key_line)
    }

    pub fn signal(&self) -> Option<i32> {
        self.messages.lines().find_map(signal_in).filter(|_| !self.compiles())
    }

    /// Whether this is the failure of `original`: the same tool, cause and message, whatever the places and sizes.
    pub fn is_like(&self, original: &Verdict) -> bool {
        if self.tool != original.tool || original.outcome.is_stall() {
            return self.tool == original.tool && self.outcome.is_stall();
        }
        let wanted = gist(original.key_line());
        // ptxas may refuse several things at once, in any order.
        let mut lines = self.failures().map(|failure| failure.key_line).chain([self.key_line().to_owned()]);
        // A front end that trips over broken code has another bug.
        let is_broken = |verdict: &Verdict| verdict.failures().any(|failure| failure.cause == Cause::Rejected);
        self.is_breakdown() && lines.any(|line| gist(&line) == wanted) && (!is_broken(self) || is_broken(original))
    }

    fn failures(&self) -> impl Iterator<Item = Failure> {
        self.messages.lines().filter(|line| !line.starts_with("ptxas info")).filter_map(Failure::in_output)
    }
}

fn signal_in(line: &str) -> Option<i32> {
    let worded = Signal::leading(line)
        .and_then(|(signal, _)| if let Signal::Unix(number) = signal { Some(number.into()) } else { None });
    worded.or_else(|| line.split_once("died due to signal ")?.1.split(' ').next()?.parse().ok())
}

/// A key line, less what changes when code is taken out.
fn gist(key_line: &str) -> String {
    let varying = pattern!(r"\b0x[0-9a-f]+\b|\d+ bytes|(\b_Z\w+)|%\w+\d");
    let steady = |found: &Captures| found.get(1).map(|name| function_name(name.as_str())).unwrap_or_default();
    signal_in(key_line)
        .map_or_else(|| varying.replace_all(Place::split(key_line).1, steady).trim().to_owned(), death_notice)
}

/// A symbol's qualified name, without template arguments and parameters.
pub fn function_name(symbol: &str) -> String {
    crate::log::unqualified(symbol).join("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(tool: &str, output: &str) -> Verdict {
        Verdict::new(Some(1), None, output, Some(&Step { words: vec![tool.into()] }))
    }

    fn are_alike(original: &str, other: &str) -> bool {
        verdict("ptxas", other).is_like(&verdict("ptxas", original))
    }

    #[test]
    fn places_sizes_and_the_shells_wording_do_not_matter() {
        assert!(are_alike(
            "Segmentation fault",
            "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)"
        ));
        assert!(are_alike(
            "a.cu(3): internal error: at \"x.c\", line 7",
            "b.h(90): internal error: at \"x.c\", line 7"
        ));
        let shared = |name: &str, size: &str| {
            format!("ptxas error   : Entry function '{name}' uses too much shared data ({size} bytes, 0xc000 max)\n")
        };
        assert!(are_alike(&shared("_Z1av", "0xc004"), &(shared("_Z1bv", "0xc004") + &shared("_Z1av", "0xd000"))));
        assert!(!are_alike(&shared("_Z1av", "0xc004"), &shared("_Z1bv", "0xc004")));
    }

    #[test]
    fn a_different_failure_never_passes() {
        assert!(!are_alike("Segmentation fault", "Illegal instruction"));
        assert!(!are_alike(
            "a.cu(3): internal error: at \"x.c\", line 7",
            "a.cu(3): internal error: at \"x.c\", line 8"
        ));
        assert!(!are_alike("Segmentation fault", "a.cu(2): error: expected a \";\"\nSegmentation fault"));
        assert!(!are_alike("cicc: A.cpp:1: Assertion `x' failed.", "cicc: B.cpp:2: Assertion `x' failed."));
        assert!(!verdict("cicc", "Segmentation fault").is_like(&verdict("ptxas", "Segmentation fault")));
    }
}
