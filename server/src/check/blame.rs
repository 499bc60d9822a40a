//! Finds the finding or the gap that a failure of the real compiler is due to.

use std::path::Path;
use std::sync::Arc;

use super::finding::Hit;
use super::suppression::Suppressions;
use super::{Finding, Report, Severity};
use crate::rules::{Rule, Rules, Unsettled};
use crate::syntax::{Gap, GapKind};
use crate::text::{Span, pattern};
use crate::toolchain::{Release, demangled, unqualified};

/// One message of a stage that failed.
pub struct Failure {
    pub message: String,
    /// The user's lines that it is about, the innermost first. Most crashes name none.
    pub places: Vec<Span>,
    /// The function that the message names.
    pub symbol: Option<String>,
    /// The lines of that function, if the user's code defines it.
    pub function: Option<Span>,
    /// The rules that may explain it, the likeliest first.
    pub rules: Vec<Arc<Rule>>,
    /// The first of them has this very message.
    pub is_signed: bool,
    /// It is no ordinary error.
    pub is_breakdown: bool,
}

pub(super) struct Blame<'a> {
    /// The start of the compiled file.
    pub unit: &'a Span,
    /// Those that are on.
    pub rules: &'a Rules,
    pub report: &'a mut Report,
    pub suppressions: Suppressions,
}

impl Blame<'_> {
    /// Makes an error of the finding or the gap that a failure is due to. A failure that nothing
    /// foresaw is shown too, or the file would pass for clean.
    pub fn assign(&mut self, failure: &Failure, release: Release) {
        let suspects = failure.suspects(&self.report.findings);
        let silenced = failure.suspects(&self.report.suppressed);
        let mut gaps: Vec<Gap> = self.report.gaps().collect();
        gaps.retain(|gap| failure.may_be_in(gap));
        let is_placed = !failure.places.is_empty();
        let has_rivals = !silenced.is_empty() || (!gaps.is_empty() && failure.function.is_none());
        let blamed = match suspects[..] {
            _ if is_placed => culprit(self.report, &suspects, &silenced),
            [only] if !has_rivals => Some(only),
            _ => None,
        };
        if let Some(index) = blamed {
            return confirm(&mut self.report.findings[index], release);
        }
        // It is one of these, and the user is told of each or has silenced it.
        let is_told = |&index: &usize| self.report.findings[index].severity() > Severity::Info;
        if suspects.iter().any(is_told) || (failure.is_signed && !silenced.is_empty()) {
            return;
        }
        let only_gap = if let [gap] = &gaps[..] { Some(gap.span.clone()) } else { None };
        let place = failure.places.first().cloned().or(only_gap);
        let place = place.or(failure.function.as_ref().map(Span::start));
        let place = place.unwrap_or_else(|| self.unit.clone());
        let of_gap =
            |rule: &&Arc<Rule>| gaps.iter().any(|gap| gap.rule.as_deref() == Some(rule.name()));
        let rule = failure.rules.iter().find(of_gap).or(failure.rules.first());
        let Some(rule) = rule.filter(|_| failure.is_signed) else {
            return self.report.add_gap(failure.unexplained(&place, self.unit.path()));
        };
        if self.rules.get(rule.name()).is_none()
            || self.suppressions.cover_in_file(rule.name(), &place)
        {
            return;
        }
        self.report.retain_gaps(|gap| {
            gap.rule.as_deref() != Some(rule.name()) || !shares_line(&gap.span, &place)
        });
        let (unit, statement) = (self.unit.path(), failure.statement());
        let mut finding = Finding::new(rule, unit, place, statement, Vec::new(), Vec::new());
        confirm(&mut finding, release);
        self.report.findings.push(finding);
    }
}

/// The finding to blame among those at a failure's line. That may be the first line of a macro's call,
/// whose other lines are not told apart.
fn culprit(report: &Report, suspects: &[usize], silenced: &[usize]) -> Option<usize> {
    let warning = suspects.iter().find(|&&it| report.findings[it].severity() > Severity::Info);
    if warning.is_some() {
        return warning.copied();
    }
    let first = *suspects.first()?;
    let infos = suspects.iter().map(|&it| &report.findings[it]);
    let mut all = infos.chain(silenced.iter().map(|&it| &report.suppressed[it]));
    all.all(|it| it.span.line() == report.findings[first].span.line()).then_some(first)
}

fn confirm(finding: &mut Finding, release: Release) {
    // As the other hits spell it, or 12.9 and 12.9.86 would read as a range.
    let mut known = finding.hits.iter().filter_map(|hit| hit.release);
    let spelled = known.find(|known| known.without_build() == release.without_build());
    let confirmed = Hit {
        configuration: None,
        release: spelled.or(Some(release.without_build())),
        arch: None,
        unsettled: Unsettled::default(),
        is_estimate: false,
        is_wrong_code: false,
        is_confirmed: true,
        conditions: Vec::new(),
    };
    if !finding.hits.contains(&confirmed) {
        finding.hits.push(confirmed);
    }
}

impl Failure {
    fn may_be_of(&self, rule: &str) -> bool {
        self.rules.iter().any(|own| own.name() == rule)
    }

    /// The indexes of the findings that fit its rules, and its line or its function.
    fn suspects(&self, findings: &[Finding]) -> Vec<usize> {
        let fitting = |fits: &dyn Fn(&Finding) -> bool| -> Vec<usize> {
            let is_suspect = |it: &Finding| self.may_be_of(it.rule.name()) && fits(it);
            (0..findings.len()).filter(|&index| is_suspect(&findings[index])).collect()
        };
        if !self.places.is_empty() {
            let at = |place| fitting(&|finding| shares_line(&finding.compiled_at, place));
            return self.places.iter().map(at).find(|all| !all.is_empty()).unwrap_or_default();
        }
        let name = self.symbol.as_deref().and_then(|symbol| unqualified(symbol).pop());
        let has_name = |finding: &Finding| name.as_ref().is_some_and(|name| finding.quotes(name));
        if let Some(function) = &self.function {
            // What a kernel uses may be declared outside it, but not in another kernel.
            return fitting(&|finding| {
                let is_in_kernel = finding.owner.as_ref().is_some_and(|owner| owner.is_kernel);
                is_in(&finding.span, function) || (!is_in_kernel && has_name(finding))
            });
        }
        let named = fitting(&has_name);
        if named.is_empty() { fitting(&|_| true) } else { named }
    }

    fn may_be_in(&self, gap: &Gap) -> bool {
        gap.rule.as_deref().is_some_and(|rule| self.may_be_of(rule))
            && self.function.as_ref().is_none_or(|function| is_in(&gap.span, function))
    }

    /// The message as that of a finding.
    fn statement(&self) -> String {
        let label = pattern!(r"^(?:\w+ )?(?i:error|fatal) ?: ");
        let mut text = label.replace(&self.message, "").into_owned();
        if let Some(symbol) = &self.symbol {
            text = text.replace(symbol, &demangled(symbol));
        }
        format!("the compiler says \"{text}\"")
    }

    fn unexplained(&self, place: &Span, unit: &Path) -> Gap {
        let (name, message) = (unit.file_name().unwrap_or_default().display(), &self.message);
        let reason = if self.is_breakdown {
            format!("nvcc breaks down on {name} ({message}); a triage finds the line")
        } else {
            format!(
                "nvcc rejects {name} ({message}); correct that, or the flags, and confirm again"
            )
        };
        Gap::new(GapKind::Compiler, place.start(), reason)
    }
}

pub(super) fn shares_line(span: &Span, place: &Span) -> bool {
    span.path() == place.path() && (span.line()..=span.end().line()).contains(&place.line())
}

/// A function's lines start with that of its name, and its specifiers may stand above that.
fn is_in(span: &Span, function: &Span) -> bool {
    let between = span.source.text.get(span.range.start..function.range.start);
    shares_line(function, span)
        || (span.path() == function.path()
            && between.is_some_and(|text| !text.contains([';', '{', '}'])))
}
