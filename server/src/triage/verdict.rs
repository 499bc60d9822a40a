//! What became of one run, and whether two runs failed in the same way.

use std::time::Duration;

use regex::Captures;

use super::copies::with_users_paths;
use crate::driver::{Run, StepRun};
use crate::rules::{Rules, Symptoms};
use crate::text::pattern;
use crate::toolchain::{
    Arch, Cause, Failure, Message, Outcome, Place, Signal, Stage, depends_on_optimiser, unqualified,
};

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    /// The program that failed: a stage, or the host compiler.
    pub tool: Option<String>,
    pub arch: Option<Arch>,
    pub signal: Option<Signal>,
    /// What the compiler printed, with the user's paths.
    pub messages: String,
    pub steps: Vec<StepRun>,
}

impl Verdict {
    pub fn of(mut run: Run, rules: &Rules) -> Self {
        run.messages = with_users_paths(&run.messages);
        let (outcome, signal) =
            (run.outcome().with_cause_from_rules(|line| rules.signed(line)), run.signal());
        let mut verdict = Self {
            outcome,
            tool: None,
            arch: None,
            signal,
            messages: run.messages,
            steps: run.steps,
        };
        if verdict.compiles() {
            return verdict;
        }
        verdict.signal = signal.or_else(|| verdict.messages.lines().find_map(signal_in));
        let last = verdict.steps.last().map(|last| &last.step);
        if let Some(last) = last.filter(|last| {
            !run.script.steps.is_empty()
                || Stage::named(last.tool()).is_some()
                || last.is_preprocessor()
        }) {
            (verdict.tool, verdict.arch) = (Some(last.tool().to_owned()), last.arch());
        } else {
            // A wrapper around nvcc may keep the steps to itself.
            let stage = verdict.messages.lines().find_map(Message::stage_named_by);
            verdict.tool = stage.map(|stage| stage.name().to_owned());
            verdict.arch = last.and_then(|last| last.arch());
        }
        verdict
    }

    pub fn of_success(messages: String) -> Self {
        let outcome = Outcome::Compiles;
        Self { outcome, tool: None, arch: None, signal: None, messages, steps: Vec::new() }
    }

    /// For a program whose name does not tell the stage.
    pub fn blaming(mut self, stage: Stage) -> Self {
        if !self.compiles() {
            self.tool = Some(stage.name().to_owned());
        }
        self
    }

    /// What all its steps took.
    pub fn time(&self) -> Duration {
        self.steps.iter().map(|step| step.time).sum()
    }

    pub fn compiles(&self) -> bool {
        self.outcome == Outcome::Compiles
    }

    /// Whether it failed, and not by an ordinary error.
    pub fn is_breakdown(&self) -> bool {
        self.outcome.cause().is_some_and(|cause| cause != Cause::Rejected)
    }

    pub fn cause(&self) -> Option<Cause> {
        self.outcome.cause()
    }

    /// For the rules to explain. `None` unless it is a breakdown.
    pub fn symptoms(&self) -> Option<Symptoms<'_>> {
        if !self.is_breakdown() {
            return None;
        }
        let cause = self.cause()?;
        // The front end indents the source lines that it quotes.
        let lines = self.messages.lines().filter(|line| !line.starts_with("  ")).collect();
        Some(Symptoms { cause, stage: self.stage(), signal: self.signal, lines })
    }

    /// `ok`, `rejected`, `limit`, `crash`, `hang` or `out-of-memory`.
    pub fn name(&self) -> &'static str {
        self.cause().map_or("ok", Cause::name)
    }

    /// Whether it is a limit that holds however the code is optimised.
    pub fn is_hard_limit(&self) -> bool {
        self.cause() == Some(Cause::Limit) && !depends_on_optimiser(self.key_line())
    }

    /// The tool, if it is one of NVIDIA's stages.
    pub fn stage(&self) -> Option<Stage> {
        Stage::named(self.tool.as_deref()?)
    }

    pub fn key_line(&self) -> &str {
        self.outcome.failure().map_or("", |failure| &failure.key_line)
    }

    /// Whether this is the failure of `original`: the same tool, cause and message, whatever the
    /// places and sizes.
    pub fn is_like(&self, original: &Verdict) -> bool {
        if self.tool != original.tool || original.outcome.is_stall() {
            return self.tool == original.tool && self.outcome.is_stall();
        }
        let wanted = gist(original.key_line());
        // ptxas may refuse several things at once, in any order.
        let mut lines =
            self.failures().map(|failure| failure.key_line).chain([self.key_line().to_owned()]);
        // A front end that trips over broken code has another bug.
        let is_broken =
            |verdict: &Verdict| verdict.failures().any(|failure| failure.cause == Cause::Rejected);
        self.is_breakdown()
            && lines.any(|line| gist(&line) == wanted)
            && (!is_broken(self) || is_broken(original))
    }

    fn failures(&self) -> impl Iterator<Item = Failure> {
        self.messages
            .lines()
            .filter(|line| !line.starts_with("ptxas info"))
            .filter_map(Failure::in_output)
    }
}

fn signal_in(line: &str) -> Option<Signal> {
    Message::of_dead_program(line)?.signal
}

/// A key line, less what changes when code is taken out.
fn gist(key_line: &str) -> String {
    let varying = pattern!(r"\b0x[0-9a-f]+\b|\d+ bytes|(\b_Z\w+)|%\w+\d");
    let steady = |found: &Captures| {
        found.get(1).map(|name| function_name(name.as_str())).unwrap_or_default()
    };
    signal_in(key_line).map_or_else(
        || varying.replace_all(Place::split(key_line).1, steady).trim().to_owned(),
        Signal::notice,
    )
}

/// A symbol's qualified name, without template arguments and parameters.
pub fn function_name(symbol: &str) -> String {
    unqualified(symbol).join("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(tool: &str, output: &str) -> Verdict {
        let outcome = Outcome::of(Some(1), None, output);
        Verdict {
            outcome,
            tool: Some(tool.into()),
            arch: None,
            signal: None,
            messages: output.into(),
            steps: Vec::new(),
        }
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
            format!(
                "ptxas error   : Entry function '{name}' uses too much shared data ({size} \
                 bytes, 0xc000 max)\n"
            )
        };
        assert!(are_alike(
            &shared("_Z1av", "0xc004"),
            &(shared("_Z1bv", "0xc004") + &shared("_Z1av", "0xd000"))
        ));
        assert!(!are_alike(&shared("_Z1av", "0xc004"), &shared("_Z1bv", "0xc004")));
    }

    #[test]
    fn a_different_failure_never_passes() {
        assert!(!are_alike("Segmentation fault", "Illegal instruction"));
        assert!(!are_alike(
            "a.cu(3): internal error: at \"x.c\", line 7",
            "a.cu(3): internal error: at \"x.c\", line 8"
        ));
        assert!(!are_alike(
            "Segmentation fault",
            "a.cu(2): error: expected a \";\"\nSegmentation fault"
        ));
        assert!(!are_alike(
            "cicc: A.cpp:1: Assertion `x' failed.",
            "cicc: B.cpp:2: Assertion `x' failed."
        ));
        assert!(
            !verdict("cicc", "Segmentation fault").is_like(&verdict("ptxas", "Segmentation fault"))
        );
    }
}
