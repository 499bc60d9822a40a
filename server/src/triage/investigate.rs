//! From a confirmed failure to its culprits, the failures behind it, and workarounds.

use anyhow::Result;

use super::confirm::{Confirmation, confirm};
use super::copies::Texts;
use super::lab::Lab;
use super::locate::{Culprit, locate, named_line};
use super::options::Options;
use super::probe::Probe;
use super::resources::{self, Resources};
use super::result::{Incident, Triage, WorkaroundSearch};
use super::verdict::Verdict;
use super::workarounds::{Finder, Found};
use crate::check::Finding;
use crate::driver::toolkits;
use crate::rules::Explanation;
use crate::text::Span;
use crate::triage::locate::calibrated_probe;

const MAX_FAILURES: usize = 3;

/// What the message and the rules say, before any probe. `texts` are those that gave the verdict.
pub fn first_guesses(verdict: &Verdict, lab: &Lab, texts: &Texts, findings: &[Finding]) -> Vec<Culprit> {
    let predicted = findings.iter().filter(|finding| predicts(finding, verdict));
    let mut guesses: Vec<Culprit> =
        predicted.map(|it| Culprit::unprobed(it.span.clone(), Some(it.rule.name().to_owned()))).collect();
    let is_new = |span: &Span| guesses.iter().all(|it| !span.contains(&it.span.start()));
    let named = named_line(verdict, &lab.copies).filter(|span| is_new(span) && lab.copies.has_true_lines(texts));
    guesses.extend(named.map(|span| Culprit::unprobed(span, None)));
    guesses
}

fn predicts(finding: &Finding, verdict: &Verdict) -> bool {
    verdict.symptoms().is_some_and(|symptoms| finding.rule.explains(&symptoms) > Explanation::None)
}

/// Whether the file certainly compiles once its culprits are taken out.
pub fn investigate(probe: &Probe, findings: &[Finding], options: &Options, triage: &mut Triage) -> Result<bool> {
    let lab = probe.lab;
    triage.rate = probe.rate;
    let (mut clean, mut behind) = (None, Vec::<Probe>::new());
    for round in 0..MAX_FAILURES {
        lab.monitor.begin("Locating");
        let current = behind.last().unwrap_or(probe);
        let predicted: Vec<Finding> = findings.iter().filter(|it| predicts(it, &current.failure)).cloned().collect();
        let located = locate(current, &predicted)?;
        let texts = located.cut_out(&current.texts);
        let incident =
            Incident { verdict: current.failure.clone(), kernel: located.kernel, culprits: located.culprits };
        let seen = |it: &Incident| it.culprits.first().map(|culprit| culprit.span.clone());
        match round {
            // What was taken out was only one way to the same culprit, such as one of its callers.
            1.. if triage.incidents().any(|it| seen(it) == seen(&incident)) => break,
            0 if incident.culprits.is_empty() => triage.first.kernel = incident.kernel,
            // The verdict stays the one on the user's own text.
            0 => (triage.first.kernel, triage.first.culprits) = (incident.kernel, incident.culprits),
            _ => triage.further.push(incident),
        }
        if texts == current.texts || round + 1 == MAX_FAILURES {
            break;
        }
        lab.monitor.begin("Looking for a second failure");
        match confirm(lab, &texts)? {
            Confirmation::Compiles { verdict, .. } => clean = Some(verdict),
            Confirmation::Fails(failed) if failed.verdict.is_breakdown() => {
                behind.push(calibrated_probe(lab, texts, *failed)?);
                continue;
            }
            Confirmation::Fails(_) => {}
        }
        break;
    }

    if std::iter::once(probe).chain(&behind).any(|it| !it.rate.is_provable()) {
        triage.workaround_search = WorkaroundSearch::TooRare;
        return Ok(false);
    }
    lab.monitor.begin("Trying workarounds");
    // The other kernels' figures are those of the file without its culprits.
    let mut before: Resources = clean.as_ref().map(|it| resources::reported(&it.messages)).unwrap_or_default();
    before.retain(|name, _| triage.incidents().all(|it| it.kernel.as_ref() != Some(name)));
    before.extend(resources::reported(&probe.failure.messages));
    let mut relevant: Vec<&Finding> =
        findings.iter().filter(|finding| triage.incidents().any(|it| predicts(finding, &it.verdict))).collect();
    relevant.sort_by_key(|finding| !triage.incidents().flat_map(|it| &it.culprits).any(|it| it.span == finding.span));
    let toolkits =
        options.toolkits.as_ref().map(|given| toolkits::installed(Some(&lab.build.nvcc), given)).transpose()?;
    let finder =
        Finder { probe, kernel: triage.first.kernel.as_deref(), behind: &behind[..triage.further.len()], before };
    let mut found = Found::default();
    let ended = finder.find(&relevant, &toolkits.unwrap_or_default(), &mut found);
    (triage.workarounds, triage.trials) = (found.workarounds, found.trials);
    ended?;
    triage.workaround_search = WorkaroundSearch::Finished;
    Ok(clean.is_some() && probe.rate.is_steady())
}
