//! Whether a rule explains a failure. Evidence, logs and triage all ask here.

use regex::Regex;

use super::{Kind, Rule, Rules};
use crate::toolchain::{Cause, Flags, Message, Outcome, Signal, Signed, Stage};

/// Wordings that many bugs share.
const COMMON: &str = "Segmentation fault; Illegal instruction; Floating point exception; Aborted; \
    Killed; out of memory; 'ptxas' died due to signal 11; 'cicc' died due to signal 11; \
    'cudafe++' died due to signal 11; died due to signal 4; died due to signal 6; \
    died due to signal 8; died due to signal 9; (C7907) Internal compiler error; \
    Internal Compiler Error (codegen); Parsing error near 'st': syntax error; \
    Arguments mismatch for instruction 'add'; Register allocation failed with register count";

pub(super) struct Signature {
    pattern: Regex,
    is_common: bool,
}

/// What was seen of a failure.
pub struct Symptoms<'a> {
    pub cause: Cause,
    pub stage: Option<Stage>,
    pub signal: Option<Signal>,
    /// What the compiler printed.
    pub lines: Vec<&'a str>,
}

/// How well a rule explains a failure, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Explanation {
    None,
    /// The rule has no signatures, and nothing else speaks against it.
    Unsigned,
    /// It fails in the rule's way, but so do many other bugs.
    Common,
    /// The message is the rule's own.
    Specific,
}

impl Rules {
    /// Of the first rule whose own message the line is.
    pub fn signed(&self, line: &str) -> Option<Signed> {
        self.iter().find_map(|rule| rule.signed(line))
    }
}

impl Rule {
    fn signatures(&self) -> &[Signature] {
        self.signatures.get_or_init(|| {
            let patterns =
                self.manifest.signatures.iter().filter_map(|text| Regex::new(text.get_ref()).ok());
            patterns
                .map(|pattern| Signature { is_common: pattern.is_match(COMMON), pattern })
                .collect()
        })
    }

    /// The signatures that no unrelated crash would print.
    pub fn specific_signatures(&self) -> impl Iterator<Item = &Regex> {
        self.signatures()
            .iter()
            .filter(|signature| !signature.is_common)
            .map(|signature| &signature.pattern)
    }

    /// `None` unless the line is this rule's own message.
    pub fn signed(&self, line: &str) -> Option<Signed> {
        let found = self.specific_signatures().find_map(|pattern| pattern.find(line))?;
        let stage = self.manifest.stage;
        let cause = match self.manifest.kind {
            Kind::Limit => Cause::Limit,
            Kind::LateError if matches!(stage, Stage::Ptxas | Stage::Nvlink) => Cause::Limit,
            Kind::Crash | Kind::Hang | Kind::LateError => Cause::Crash,
            Kind::WrongCode => return None,
        };
        Some(Signed { cause, stage, starts_line: found.start() == 0 })
    }

    pub fn explains(&self, symptoms: &Symptoms) -> Explanation {
        if self.manifest.kind == Kind::WrongCode {
            return Explanation::None;
        }
        let is_printed = |pattern: &Regex| symptoms.lines.iter().any(|line| pattern.is_match(line));
        if self.specific_signatures().any(is_printed) {
            return Explanation::Specific;
        }
        // A compile that blows up stops in whichever stage meets a limit first.
        if self.manifest.kind == Kind::Hang && symptoms.cause.is_stall() {
            return Explanation::Common;
        }
        if symptoms.stage.is_some_and(|stage| !self.may_fail_in(stage)) {
            return Explanation::None;
        }
        // Each shell and platform reports the same signal in its own words.
        let stage = symptoms.stage.filter(|stage| Stage::ALL.contains(stage));
        let stage = stage.unwrap_or(self.manifest.stage).name();
        let death = symptoms.signal.map(Signal::as_unix);
        let other_words =
            death.map(|signal| format!("{}\n'{stage}' died due to {signal}", signal.notice()));
        let is_told = |pattern: &Regex| {
            is_printed(pattern) || other_words.iter().any(|words| pattern.is_match(words))
        };
        if self.signatures().iter().any(|signature| is_told(&signature.pattern)) {
            return Explanation::Common;
        }
        let is_same_kind = self.manifest.kind != Kind::Hang
            && matches!(symptoms.cause, Cause::Crash | Cause::Limit);
        if self.signatures().is_empty() && is_same_kind {
            Explanation::Unsigned
        } else {
            Explanation::None
        }
    }

    /// Whether a compile with these flags leaves the rule's failure to the device link.
    pub fn is_left_to_link(&self, flags: &Flags) -> bool {
        match self.manifest.stage {
            Stage::Nvlink => true,
            Stage::Cudafe => false,
            // The link runs the optimiser and ptxas.
            _ if flags.optimises_at_link() => true,
            // Memory is laid out only once all the files are known.
            stage => flags.rdc && stage == Stage::Ptxas && self.manifest.kind == Kind::Limit,
        }
    }

    fn may_fail_in(&self, stage: Stage) -> bool {
        let has_front_end = |stage| matches!(stage, Stage::Cudafe | Stage::Cicc);
        let mut stages = self
            .manifest
            .affected
            .iter()
            .filter(|affected| self.kind_on(affected) != Kind::WrongCode)
            .map(|affected| affected.stage.unwrap_or(self.manifest.stage));
        stages.any(|own| stage.includes(own) || (has_front_end(own) && has_front_end(stage)))
    }

    /// Whether a recorded outcome is the failure that the rule warns of.
    pub fn predicts(&self, outcome: &Outcome) -> bool {
        let Some(failure) = outcome.failure() else { return false };
        let signal = Message::of_dead_program(&failure.key_line).and_then(|death| death.signal);
        let symptoms =
            Symptoms { cause: failure.cause, stage: None, signal, lines: vec![&failure.key_line] };
        self.explains(&symptoms) >= Explanation::Common
    }
}
