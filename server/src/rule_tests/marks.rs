//! Compares an example's findings with its `//~ here` marks.

use anyhow::Result;

use super::example_check::ExampleCheck;
use crate::check::{Finding, Report, Severity};
use crate::rules::LoadError;
use crate::toolchain::Release;

/// A longer finding points at nothing in particular.
const MAX_LINES: usize = 6;

/// The newest release on which exactly the marked lines get a warning, or else what is wrong on the
/// closest one.
pub fn matching_release(case: &ExampleCheck) -> Result<Result<Release, Vec<LoadError>>> {
    let mut closest: Option<Vec<LoadError>> = None;
    for &release in case.releases.iter().rev() {
        let differences = differences(case, &case.check(&[release])?, release);
        if differences.is_empty() {
            return Ok(Ok(release));
        }
        if closest.as_ref().is_none_or(|known| differences.len() < known.len()) {
            closest = Some(differences);
        }
    }
    Ok(Err(closest.unwrap_or_default()))
}

pub fn in_near_miss(case: &ExampleCheck) -> Result<Vec<LoadError>> {
    let report = case.check(&case.releases)?;
    let noise = report.findings.iter().map(|finding| {
        case.mistake_at(
            &finding.span,
            format!("a file with no `//~ here` must get no finding: {}", finding.message()),
        )
    });
    Ok(noise.chain(gaps(case, &report)).collect())
}

fn differences(case: &ExampleCheck, report: &Report, release: Release) -> Vec<LoadError> {
    let covers = |finding: &Finding, line: usize| {
        let (first, count) = (finding.span.line(), finding.span.text().lines().count().max(1));
        finding.span.path() == case.path
            && count <= MAX_LINES
            && (first..first + count).contains(&line)
    };
    let marks = &case.example.marked_lines;
    let (warnings, infos): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|finding| finding.severity() > Severity::Info);
    let missed = marks
        .iter()
        .filter(|&&line| !warnings.iter().any(|finding| covers(finding, line)))
        .map(|&line| {
            let message = match infos.iter().find(|finding| covers(finding, line)) {
                Some(info) => {
                    format!("this line is marked, but gets only an info: {}", info.message())
                }
                None => format!(
                    "this line is marked, but gets no warning on CUDA {release}; \
                     check the query, `triggers`, and the example's flags against [[affected]]"
                ),
            };
            case.mistake_on(line, message)
        });
    let unmarked = warnings
        .iter()
        .filter(|finding| !marks.iter().any(|&line| covers(finding, line)))
        .map(|finding| {
            case.mistake_at(
                &finding.span,
                format!("this line has no `//~ here`, but gets: {}", finding.message()),
            )
        });
    missed.chain(unmarked).chain(gaps(case, report)).collect()
}

fn gaps(case: &ExampleCheck, report: &Report) -> impl Iterator<Item = LoadError> {
    report.gaps().map(|gap| {
        case.mistake_at(&gap.span, format!("an example must be analysed in full: {}", gap.reason))
    })
}
