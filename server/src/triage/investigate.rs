//! From a confirmed failure to its culprits, the failures behind it, and workarounds.

use anyhow::Result;

use super::confirm::{Confirmation, confirm};
use super::copies::Texts;
use super::locate::{Culprit, locate, named_line};
use super::options::Options;
use super::probe::Probe;
use super::resources::{self, Resources};
use super::result::{Incident, Triage, WorkaroundSearch};
use super::runner::Runner;
use super::verdict::Verdict;
use super::workarounds::{Finder, Found};
use crate::check::Finding;
use crate::driver::toolkits;
use crate::rules::Explanation;
use crate::text::Span;
use crate::triage::locate::calibrated_probe;

const MAX_FAILURES: usize = 3;

/// What the message and the rules say, before any probe. `texts` are those that gave the verdict.
pub fn first_guesses(
    verdict: &Verdict,
    runner: &Runner,
    texts: &Texts,
    findings: &[Finding],
) -> Vec<Culprit> {
    let predicted = findings.iter().filter(|finding| predicts(finding, verdict));
    let mut guesses: Vec<Culprit> = predicted
        .map(|finding| {
            Culprit::unprobed(finding.span.clone(), Some(finding.rule.name().to_owned()))
        })
        .collect();
    let is_new = |span: &Span| guesses.iter().all(|culprit| !span.contains(&culprit.span.start()));
    if let Some(span) = named_line(verdict, &runner.copies)
        && is_new(&span)
        && runner.copies.has_true_lines(texts)
    {
        guesses.push(Culprit::unprobed(span, None));
    }
    guesses
}

fn predicts(finding: &Finding, verdict: &Verdict) -> bool {
    verdict.symptoms().is_some_and(|symptoms| finding.rule.explains(&symptoms) > Explanation::None)
}

/// Fills in the triage's culprits, further failures and workarounds. Returns whether the file
/// certainly compiles once its culprits are taken out.
pub fn investigate(
    probe: &Probe,
    findings: &[Finding],
    options: &Options,
    triage: &mut Triage,
) -> Result<bool> {
    let runner = probe.runner;
    triage.rate = probe.rate;
    let (mut clean, mut behind) = (None, Vec::<Probe>::new());
    for round in 0..MAX_FAILURES {
        runner.monitor.begin("Locating");
        let current = behind.last().unwrap_or(probe);
        let predicted: Vec<Finding> = findings
            .iter()
            .filter(|finding| predicts(finding, &current.failure))
            .cloned()
            .collect();
        let located = locate(current, &predicted)?;
        let texts = located.cut_out(&current.texts);
        let incident = Incident {
            verdict: current.failure.clone(),
            kernel: located.kernel,
            culprits: located.culprits,
        };
        let place_of =
            |incident: &Incident| incident.culprits.first().map(|culprit| culprit.span.clone());
        if round == 0 {
            // The verdict stays the one on the user's own text.
            triage.first.kernel = incident.kernel;
            if !incident.culprits.is_empty() {
                triage.first.culprits = incident.culprits;
            }
        } else if triage.incidents().any(|other| place_of(other) == place_of(&incident)) {
            // What was taken out was only one way to the same culprit, such as one of its callers.
            break;
        } else {
            triage.further.push(incident);
        }
        if texts == current.texts || round + 1 == MAX_FAILURES {
            break;
        }
        runner.monitor.begin("Looking for a second failure");
        match confirm(runner, &texts)? {
            Confirmation::Compiles { verdict, .. } => clean = Some(verdict),
            Confirmation::Fails(failed) if failed.verdict.is_breakdown() => {
                behind.push(calibrated_probe(runner, texts, *failed)?);
                continue;
            }
            Confirmation::Fails(_) => {}
        }
        break;
    }

    if std::iter::once(probe).chain(&behind).any(|probe| !probe.rate.is_provable()) {
        triage.workaround_search = WorkaroundSearch::TooRare;
        return Ok(false);
    }
    runner.monitor.begin("Trying workarounds");
    // The other kernels' figures are those of the file without its culprits.
    let mut before: Resources =
        clean.as_ref().map(|verdict| resources::reported(&verdict.messages)).unwrap_or_default();
    before.retain(|name, _| {
        triage.incidents().all(|incident| incident.kernel.as_ref() != Some(name))
    });
    before.extend(resources::reported(&probe.failure.messages));
    let mut relevant: Vec<&Finding> = findings
        .iter()
        .filter(|finding| triage.incidents().any(|incident| predicts(finding, &incident.verdict)))
        .collect();
    relevant.sort_by_key(|finding| {
        !triage
            .incidents()
            .flat_map(|incident| &incident.culprits)
            .any(|culprit| culprit.span == finding.span)
    });
    let toolkits = options
        .toolkits
        .as_ref()
        .map(|given| toolkits::installed(Some(&runner.build.nvcc), given))
        .transpose()?;
    let finder = Finder {
        probe,
        kernel: triage.first.kernel.as_deref(),
        behind: &behind[..triage.further.len()],
        before,
    };
    let mut found = Found::default();
    let ended = finder.find(&relevant, &toolkits.unwrap_or_default(), &mut found);
    (triage.workarounds, triage.trials) = (found.workarounds, found.trials);
    ended?;
    triage.workaround_search = WorkaroundSearch::Finished;
    Ok(clean.is_some() && probe.rate.is_steady())
}
