//! What the real compiler made of a file, and how that settles the infos and gaps of its check.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finding::Hit;
use super::{Finding, Report, Severity};
use crate::rules::{Kind, Rule, Rules, Unsettled};
use crate::syntax::{Gap, GapKind};
use crate::text::Span;
use crate::toolchain::{Flags, Release};

/// One compile of a file's device code.
pub struct Answer {
    pub release: Release,
    pub flags: Flags,
    /// The lines, counted from 1, that left code in the PTX of any architecture.
    pub lines: BTreeSet<(PathBuf, usize)>,
    /// Whether the compile got as far as the PTX for every architecture.
    pub has_all_ptx: bool,
    pub failures: Vec<Failure>,
}

/// One message of a stage that failed.
pub struct Failure {
    pub message: String,
    /// The user's lines that it is about, the innermost first. Most crashes name none.
    pub places: Vec<Span>,
    /// The rules that may explain it, the likeliest first.
    pub rules: Vec<Arc<Rule>>,
    /// The first of them has this very message.
    pub is_signed: bool,
    /// It is no ordinary error.
    pub is_breakdown: bool,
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
    /// Whether it has an info or a gap that a compile can settle.
    pub fn awaits_compiler(&self) -> bool {
        self.findings.iter().any(Finding::awaits_compiler)
            || self.gaps().any(|gap| gap.awaits_compiler())
    }
}

impl Answers {
    /// Turns each info and gap of the file's own report into a warning, an error or nothing, as far
    /// as the compiles tell.
    pub fn settle(&self, report: &mut Report, rules: &Rules) {
        report.findings.retain_mut(|finding| self.settle_reach(finding));
        for compile in &self.compiles {
            for failure in &compile.failures {
                self.blame(failure, compile.release, report);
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
        self.are_clean() && !self.compiles.iter().any(|one| rule.is_left_to_link(&one.flags))
    }

    /// Returns whether the finding stays.
    fn settle_reach(&self, finding: &mut Finding) -> bool {
        if !finding.awaits_compiler() {
            return true;
        }
        let is_compiled = self.compiles.iter().any(|one| one.has_code_of(&finding.span));
        // One run may miss a crash, but not a limit.
        let may_be_missed = is_compiled && finding.rule.manifest.kind == Kind::Crash;
        if self.refute(&finding.rule) && !may_be_missed {
            return false;
        }
        if is_compiled {
            for hit in finding.hits.iter_mut().filter(|hit| hit.awaits_compiler()) {
                hit.unsettled = Unsettled::default();
            }
            return true;
        }
        // Another release takes the same branches, but for those of an `#if`.
        let is_same_code =
            self.is_of_every_target || finding.hits.iter().all(|hit| !hit.unsettled.branch);
        !(finding.is_instruction && is_same_code && self.compiles.iter().all(|one| one.has_all_ptx))
    }

    /// Makes an error of the finding or the gap that a failure is due to. A failure that nothing
    /// foresaw is shown too, or the file would pass for clean.
    fn blame(&self, failure: &Failure, release: Release, report: &mut Report) {
        let confirmed = Hit {
            configuration: None,
            release: Some(release.without_build()),
            arch: None,
            unsettled: Unsettled::default(),
            is_estimate: false,
            is_confirmed: true,
            conditions: Vec::new(),
        };
        let may_explain = |name: &str| failure.rules.iter().any(|rule| rule.name() == name);
        let mut suspects: Vec<&mut Finding> = report.findings.iter_mut().collect();
        suspects.retain(|finding| may_explain(finding.rule.name()));
        let is_at = |finding: &&mut Finding, place: &Span| shares_line(&finding.span, place);
        let placed = failure
            .places
            .iter()
            .find_map(|place| suspects.iter().position(|one| is_at(one, place)));
        let only = (failure.places.is_empty() && suspects.len() == 1).then_some(0);
        if let Some(index) = placed.or(only) {
            let hits = &mut suspects[index].hits;
            if !hits.contains(&confirmed) {
                hits.push(confirmed);
            }
            return;
        }
        // It is one of these, and the user is told of each.
        if failure.places.is_empty() && suspects.iter().any(|one| one.severity() > Severity::Info) {
            return;
        }
        let gaps: Vec<Gap> =
            report.gaps().filter(|gap| gap.rule.as_deref().is_some_and(may_explain)).collect();
        let only_gap = if let [gap] = &gaps[..] { Some(gap) } else { None };
        let place = failure.places.first().or(only_gap.map(|gap| &gap.span)).unwrap_or(&self.unit);
        let of_gap =
            |rule: &&Arc<Rule>| gaps.iter().any(|gap| gap.rule.as_deref() == Some(rule.name()));
        let rule = failure.rules.iter().find(of_gap).or(failure.rules.first());
        match rule.filter(|_| failure.is_signed) {
            Some(rule) => {
                let (unit, message) = (self.unit.path(), failure.message.clone());
                report.findings.push(Finding::new(
                    rule,
                    unit,
                    place.clone(),
                    message,
                    Vec::new(),
                    vec![confirmed],
                ));
                report.retain_gaps(|gap| {
                    gap.rule.as_deref() != Some(rule.name()) || !shares_line(&gap.span, place)
                });
            }
            None => report.add_gap(unexplained(failure, place, self.unit.path())),
        }
    }
}

impl Answer {
    fn has_code_of(&self, span: &Span) -> bool {
        let at = |line| (span.path().to_owned(), line);
        self.lines.range(at(span.line())..=at(span.end().line())).next().is_some()
    }
}

fn shares_line(span: &Span, place: &Span) -> bool {
    span.path() == place.path() && (span.line()..=span.end().line()).contains(&place.line())
}

fn unexplained(failure: &Failure, place: &Span, unit: &Path) -> Gap {
    let (name, message) = (unit.file_name().unwrap_or_default().display(), &failure.message);
    let reason = if failure.is_breakdown {
        format!("nvcc breaks down on {name} ({message}); a triage finds the line")
    } else {
        format!("nvcc rejects {name} ({message}); correct that, or the flags, and confirm again")
    };
    Gap::new(GapKind::Compiler, place.start(), reason)
}
