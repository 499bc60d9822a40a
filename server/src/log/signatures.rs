//! From what a compiler printed in a log to the rules that predict it.

use std::sync::{Arc, OnceLock};

use regex::RegexSet;

use super::{Failure, Origin};
use crate::rules::{Explanation, Rule, Rules, Symptoms};
use crate::toolchain::Stage;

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
                let own = affected.stage.unwrap_or(manifest.stage);
                failure.inner_stage().is_none_or(|stage| stage.includes(own))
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
        // Rules are about CUDA C++, which most JIT compilers never see.
        let has_source = failure.origin.is_none_or(|it| it.uses_nvrtc() || it == Origin::Clang);
        let is_open = specific.is_empty() && has_source;
        let candidates = if is_open { explaining(Explanation::Common) } else { specific };
        candidates.into_iter().filter(fits).collect()
    }
}

impl Failure {
    /// ptxas, where it ran inside a library or a link.
    pub fn inner_stage(&self) -> Option<Stage> {
        if self.messages[0].starts_with("ptxas") { Some(Stage::Ptxas) } else { self.stage }
    }

    pub fn symptoms(&self) -> Symptoms<'_> {
        let lines = self.messages.iter().map(String::as_str).collect();
        Symptoms { cause: self.cause, stage: self.inner_stage(), signal: self.signal, lines }
    }
}
