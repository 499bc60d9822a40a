//! What the real compiler made of a file, and how that settles the infos and gaps of its check.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::Blame;
use super::finding::Hit;
use super::{Failure, Finding, Ptx, Report};
use crate::rules::{Kind, Rule, Rules, Unsettled, builtin};
use crate::syntax::Gap;
use crate::text::Span;
use crate::toolchain::{Flags, Release};

/// One compile of a file's device code.
pub struct Answer {
    pub release: Release,
    pub flags: Flags,
    /// One for each architecture.
    pub ptx: Vec<Ptx>,
    /// Whether the compile got as far as the PTX for every architecture.
    pub has_all_ptx: bool,
    pub failures: Vec<Failure>,
}

/// The compiles of one file: one for each distinct way in which it is built.
pub struct Answers {
    /// The start of the file.
    pub unit: Span,
    pub compiles: Vec<Answer>,
    /// The compiles had the flags and the release of every target, so that their success says
    /// something.
    pub is_of_every_target: bool,
}

impl Report {
    /// Whether it has an info, a gap or a question that a compile can settle.
    pub fn awaits_compiler(&self) -> bool {
        self.findings.iter().any(Finding::awaits_compiler)
            || self.gaps().any(|gap| gap.awaits_compiler())
            || !self.ptx_questions.is_empty()
    }
}

impl Answers {
    /// Turns each info and gap of the file's own report into a warning, an error or nothing, as far
    /// as the compiles tell. `rules` are those that are on.
    pub fn settle(&self, report: &mut Report, rules: &Rules) {
        self.settle_wrong_code(report);
        let crowded = crowded_calls(report);
        report
            .findings
            .retain_mut(|finding| self.settle_reach(finding, crowded.contains(&call_of(finding))));
        let mut blame = Blame { unit: &self.unit, rules, report, suppressions: Default::default() };
        for compile in &self.compiles {
            for failure in &compile.failures {
                blame.assign(failure, compile.release);
            }
        }
        let is_refuted = |gap: &Gap| match &gap.rule {
            Some(name) => rules.iter().any(|rule| rule.name() == name && self.refute(rule)),
            // It may hide a fault of any rule, and the link decides some.
            None => {
                self.are_clean() && !self.compiles.iter().any(|one| one.flags.optimises_at_link())
            }
        };
        report.retain_gaps(|gap| !(gap.awaits_compiler() && is_refuted(gap)));
        report.finish();
    }

    /// Those that stop the build, and that are not the user's ordinary errors.
    pub fn breakdowns(&self) -> impl Iterator<Item = &Failure> {
        self.compiles.iter().flat_map(|one| &one.failures).filter(|failure| failure.is_breakdown)
    }

    fn are_clean(&self) -> bool {
        self.is_of_every_target && self.compiles.iter().all(|one| one.failures.is_empty())
    }

    fn refute(&self, rule: &Rule) -> bool {
        rule.manifest.kind != Kind::WrongCode
            && self.are_clean()
            && !self.compiles.iter().any(|one| rule.is_left_to_link(&one.flags))
    }

    /// Returns whether the finding stays.
    fn settle_reach(&self, finding: &mut Finding, has_rival: bool) -> bool {
        // That its line leaves code says nothing of a construct that the PTX was searched for.
        if !finding.awaits_compiler() || builtin::ptx_search(finding.rule.name()).is_some() {
            return true;
        }
        let is_hit = |hit: &Hit| hit.awaits_compiler() && self.has_code_for(hit, finding);
        let compiled: Vec<bool> = finding.hits.iter().map(is_hit).collect();
        let is_compiled = compiled.contains(&true);
        // One run may miss a crash, but not a limit.
        let may_be_missed = is_compiled && finding.rule.manifest.kind == Kind::Crash;
        if self.refute(&finding.rule) && !may_be_missed && !finding.is_wrong_code() {
            return false;
        }
        if is_compiled && has_rival {
            return true;
        }
        if is_compiled {
            for (hit, _) in finding.hits.iter_mut().zip(compiled).filter(|&(_, has_code)| has_code)
            {
                hit.unsettled = Unsettled::default();
            }
            return true;
        }
        // Another release takes the same branches, but for those of an `#if`.
        let is_same_code =
            self.is_of_every_target || finding.hits.iter().all(|hit| !hit.unsettled.branch);
        let is_absent = finding.is_instruction || self.ptx().all(|it| it.lacks_kernel_of(finding));
        !(is_absent && is_same_code && self.compiles.iter().all(|one| one.has_all_ptx))
    }

    pub(super) fn ptx(&self) -> impl Iterator<Item = &Ptx> {
        self.compiles.iter().flat_map(|one| &one.ptx)
    }

    /// Whether a finding's code is in the PTX of the architecture that it hits.
    fn has_code_for(&self, hit: &Hit, finding: &Finding) -> bool {
        // A hit may name a machine that is built from the PTX of another.
        let arch = hit.arch.filter(|&arch| self.ptx().any(|ptx| ptx.arch == Some(arch)));
        self.ptx().filter(|ptx| arch.is_none() || ptx.arch == arch).any(|ptx| {
            ptx.has_code_of(finding) && !(self.is_of_every_target && ptx.is_cleared_of(finding))
        })
    }
}

/// Where the macro's call that holds a finding starts, or else the finding itself.
fn call_of(finding: &Finding) -> (PathBuf, usize) {
    (finding.span.path().to_owned(), finding.compiled_at.range.start)
}

/// The calls of macros that have findings on several lines. Code on the first line of such a call
/// may be that of any.
fn crowded_calls(report: &Report) -> FxHashSet<(PathBuf, usize)> {
    let (mut first_lines, mut crowded) = (FxHashMap::default(), FxHashSet::default());
    for finding in report.findings.iter().chain(&report.suppressed) {
        let line = finding.span.line();
        if *first_lines.entry(call_of(finding)).or_insert(line) != line {
            crowded.insert(call_of(finding));
        }
    }
    crowded
}
