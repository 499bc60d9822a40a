//! From what a compiler printed to the rules that predict it.

use std::sync::{Arc, OnceLock};

use regex::Regex;

use super::Failure;
use crate::rules::{Kind, Rule, Rules};
use crate::toolchain::{Cause, Signal, Stage};

/// Wordings that many bugs share, so that a rule which has one is no more than a candidate.
const COMMON: &str = "Segmentation fault; Illegal instruction; Floating point exception; Aborted; Killed; out of memory; \
    'ptxas' died due to signal 11; 'cicc' died due to signal 11; 'cudafe++' died due to signal 11; \
    died due to signal 4; died due to signal 6; died due to signal 8; died due to signal 9; \
    (C7907) Internal compiler error; Internal Compiler Error (codegen)";

pub struct Signatures {
    rules: Rules,
    compiled: OnceLock<Vec<Signature>>,
}

struct Signature {
    rule: Arc<Rule>,
    pattern: Regex,
    is_common: bool,
}

#[derive(Clone)]
pub struct Link {
    pub rule: Arc<Rule>,
    /// The message is this rule's own, and not one that any crash may print.
    pub is_specific: bool,
}

impl Signatures {
    pub fn new(rules: Rules) -> Self {
        Self { rules, compiled: OnceLock::new() }
    }

    fn all(&self) -> &[Signature] {
        let of_rule = |rule: &Arc<Rule>| {
            let patterns = rule.manifest.signatures.iter().filter_map(|it| Regex::new(it.get_ref()).ok());
            let signature =
                |pattern: Regex| Signature { rule: Arc::clone(rule), is_common: pattern.is_match(COMMON), pattern };
            patterns.map(signature).collect::<Vec<_>>()
        };
        self.compiled.get_or_init(|| self.rules.iter().flat_map(of_rule).collect())
    }

    /// Valid C++ that a late stage refuses counts as a limit, unless its rule knows it for a compiler bug.
    pub(super) fn cause_of_late_error(&self, line: &str) -> Option<Cause> {
        let known = self.all().iter().find(|it| !it.is_common && it.pattern.is_match(line))?;
        Some(if known.rule.manifest.kind == Kind::Crash { Cause::Crash } else { Cause::Limit })
    }

    /// The rules with this failure's message that fit what the log says of the stage, the release and the flags.
    pub fn links(&self, failure: &Failure) -> Vec<Link> {
        if failure.culprit.is_some() {
            return Vec::new();
        }
        let target = failure.target();
        let passes = target.passes();
        let fits = |rule: &Rule| {
            rule.manifest.affected.iter().any(|affected| {
                failure.stage.is_none_or(|stage| stage == affected.stage.unwrap_or(rule.manifest.stage))
                    && passes.iter().any(|&pass| affected.applies(rule.manifest.stage, pass).is_some())
            })
        };
        let is_printed = |it: &&Signature| failure.messages.iter().any(|message| it.pattern.is_match(message));
        let specific: Vec<&Signature> = self.all().iter().filter(|it| !it.is_common).filter(is_printed).collect();
        let mut found: Vec<&Signature> = specific.iter().copied().filter(|it| fits(&it.rule)).collect();
        if found.is_empty() {
            // A bug's own message outweighs the range of releases in which it was measured.
            found = specific;
        }
        if found.is_empty() {
            let is_alike = |it: &&Signature| is_printed(it) || it.pattern.is_match(&other_wordings(failure, &it.rule));
            found = self.all().iter().filter(|it| it.is_common).filter(is_alike).filter(|it| fits(&it.rule)).collect();
        }
        found.dedup_by(|a, b| Arc::ptr_eq(&a.rule, &b.rule));
        found.into_iter().map(|it| Link { rule: Arc::clone(&it.rule), is_specific: !it.is_common }).collect()
    }
}

/// The same death as the other shell, or Linux, would have told it.
fn other_wordings(failure: &Failure, rule: &Rule) -> String {
    let stage: Stage = failure.stage.unwrap_or(rule.manifest.stage);
    let tell =
        |signal: Signal| format!("{}\n'{}' died due to {signal}", signal.name().unwrap_or_default(), stage.name());
    failure.signal.map(Signal::as_unix).map(tell).unwrap_or_default()
}
