//! Compares an example's findings with its `//~ here` marks.

use anyhow::Result;

use super::trial::ExampleCheck;
use crate::check::{Finding, Report, Severity};
use crate::rules::LoadError;
use crate::toolchain::Release;

/// A longer finding points at nothing in particular.
const MAX_LINES: usize = 6;

/// The newest release on which exactly the marked lines get a warning, or else what is wrong on the closest one.
pub fn matching_release(trial: &ExampleCheck) -> Result<Result<Release, Vec<LoadError>>> {
    let mut closest: Option<Vec<LoadError>> = None;
    for &release in trial.releases.iter().rev() {
        let differences = differences(trial, &trial.check(&[release])?, release);
        if differences.is_empty() {
            return Ok(Ok(release));
        }
        if closest.as_ref().is_none_or(|known| differences.len() < known.len()) {
            closest = Some(differences);
        }
    }
    Ok(Err(closest.unwrap_or_default()))
}

pub fn in_near_miss(trial: &ExampleCheck) -> Result<Vec<LoadError>> {
    let report = trial.check(&trial.releases)?;
    let noise = report.findings.iter().map(|finding| {
        trial.mistake_at(
            &finding.span,
            format!("a file with no `//~ here` must get no finding: {}", finding.message()),
        )
    });
    Ok(noise.chain(gaps(trial, &report)).collect())
}

fn differences(trial: &ExampleCheck, report: &Report, release: Release) -> Vec<LoadError> {
    let covers = |finding: &Finding, line: usize| {
        let (first, count) = (finding.span.line(), finding.span.text().lines().count().max(1));
        finding.span.path() == trial.path
            && count <= MAX_LINES
            && (first..first + count).contains(&line)
    };
    let marks = &trial.example.marked_lines;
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
            trial.mistake_on(line, message)
        });
    let unmarked = warnings
        .iter()
        .filter(|finding| !marks.iter().any(|&line| covers(finding, line)))
        .map(|finding| {
            trial.mistake_at(
                &finding.span,
                format!("this line has no `//~ here`, but gets: {}", finding.message()),
            )
        });
    missed.chain(unmarked).chain(gaps(trial, report)).collect()
}

fn gaps(trial: &ExampleCheck, report: &Report) -> impl Iterator<Item = LoadError> {
    report.gaps().map(|gap| {
        trial.mistake_at(&gap.span, format!("an example must be analysed in full: {}", gap.reason))
    })
}
