//! From what a compiler printed in a log to the rules that predict it.

use std::sync::{Arc, OnceLock};

use regex::RegexSet;

use super::Failure;
use crate::rules::{Explanation, Rule, Rules, Symptoms};

pub struct Signatures {
    pub(super) rules: Rules,
    /// The specific signatures of all rules, for one quick test of each line.
    any_specific: OnceLock<RegexSet>,
}

#[derive(Clone)]
pub struct Link {
    pub rule: Arc<Rule>,
    /// The message is this rule's own, and not one that any crash may print.
    pub is_specific: bool,
}

impl Signatures {
    pub fn new(rules: Rules) -> Self {
        Self { rules, any_specific: OnceLock::new() }
    }

    pub(super) fn has_specific(&self, line: &str) -> bool {
        let patterns = || {
            self.rules
                .iter()
                .flat_map(|rule| rule.specific_signatures())
                .map(|pattern| pattern.as_str())
        };
        self.any_specific
            .get_or_init(|| RegexSet::new(patterns()).unwrap_or_default())
            .is_match(line)
    }

    /// The rules that explain a failure, and fit what the log says of the stage, the release and
    /// the flags.
    pub fn links(&self, failure: &Failure) -> Vec<Link> {
        if failure.culprit.is_some() {
            return Vec::new();
        }
        let target = failure.target();
        let passes = target.passes();
        let fits = |link: &Link| {
            let manifest = &link.rule.manifest;
            manifest.affected.iter().any(|affected| {
                failure.stage.is_none_or(|stage| stage == affected.stage.unwrap_or(manifest.stage))
                    && passes.iter().any(|&pass| affected.applies(manifest.stage, pass).is_some())
            })
        };
        let symptoms = failure.symptoms();
        let explaining = |wanted: Explanation| -> Vec<Link> {
            let rules = self.rules.iter().filter(|rule| rule.explains(&symptoms) == wanted);
            rules
                .map(|rule| Link {
                    rule: Arc::clone(rule),
                    is_specific: wanted == Explanation::Specific,
                })
                .collect()
        };
        let specific = explaining(Explanation::Specific);
        // A message that only one bug prints is trusted even outside the releases measured for it.
        if !specific.is_empty() && !specific.iter().any(fits) {
            return specific;
        }
        let candidates =
            if specific.is_empty() { explaining(Explanation::Common) } else { specific };
        candidates.into_iter().filter(fits).collect()
    }
}

impl Failure {
    pub fn symptoms(&self) -> Symptoms<'_> {
        let lines = self.messages.iter().map(String::as_str).collect();
        Symptoms { cause: self.cause, stage: self.stage, signal: self.signal, lines }
    }
}
