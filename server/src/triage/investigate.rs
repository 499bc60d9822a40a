//! From a confirmed failure to a first workaround, then to its culprits and the failures behind it,
//! and then to the other workarounds.

use anyhow::Result;

use super::confirm::{Confirmation, confirm};
use super::copies::Texts;
use super::locate::{Culprit, calibrated_probe, locate, named_line, slow_instance};
use super::options::Options;
use super::probe::Probe;
use super::resources::{self, Resources};
use super::result::{Incident, Results, Triage, WorkaroundSearch};
use super::runner::Runner;
use super::verdict::Verdict;
use super::workarounds::Finder;
use crate::check::Finding;
use crate::driver::toolkits::{self, Toolkit};
use crate::rules::Explanation;
use crate::text::Span;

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

/// Fills in the results. After an error or a cancel, they hold what was found by then.
pub fn investigate(
    probe: &Probe,
    findings: &[Finding],
    options: &Options,
    results: &Results,
) -> Result<()> {
    let monitor = probe.runner.monitor;
    results.update(|triage| triage.rate = probe.rate);
    let toolkits = other_toolkits(probe, options)?;
    let relevant: Vec<&Finding> =
        findings.iter().filter(|it| predicts(it, &probe.failure)).collect();
    let finder =
        Finder { probe, behind: &[], findings: &relevant, toolkits: &toolkits, options, results };
    let mut untried: &[_] = &[];
    if probe.rate.is_provable() {
        monitor.begin("Trying workarounds");
        untried = finder.find_one()?;
    }

    let (behind, clean) = locate_all(probe, findings, options, results)?;
    if std::iter::once(probe).chain(&behind).any(|probe| !probe.rate.is_provable()) {
        results.update(|triage| {
            triage.workarounds.clear();
            triage.workaround_search = WorkaroundSearch::TooRare;
        });
        return Ok(());
    }

    monitor.begin("Trying more workarounds");
    let is_relevant = |finding: &&Finding| {
        std::iter::once(probe).chain(&behind).any(|probe| predicts(finding, &probe.failure))
    };
    let relevant: Vec<&Finding> = findings.iter().filter(is_relevant).collect();
    let ended = Finder { behind: &behind, findings: &relevant, ..finder }.find_others(untried);
    results.update(|triage| {
        add_costs(triage, clean.as_ref());
        triage.is_rest_clean = clean.is_some() && probe.rate.is_steady();
        if ended.is_ok() {
            triage.workaround_search = WorkaroundSearch::Finished;
        }
    });
    ended
}

/// Each with the program that takes the place of the build's.
fn other_toolkits(probe: &Probe, options: &Options) -> Result<Vec<Toolkit>> {
    let build = &probe.runner.build;
    let Some(given) = options.toolkits.as_ref().filter(|_| !build.is_nvrtc()) else {
        return Ok(Vec::new());
    };
    let mut installed = toolkits::installed(Some(&build.program), given)?;
    if build.is_of_ptx() {
        installed = installed.iter().filter_map(Toolkit::ptxas).collect();
    }
    Ok(installed)
}

/// Locates the failure, takes its culprit out, and does the same with whatever fails then. Returns
/// the probes of those further failures, and the compile that had none left.
fn locate_all<'a>(
    first: &Probe<'a>,
    findings: &[Finding],
    options: &Options,
    results: &Results,
) -> Result<(Vec<Probe<'a>>, Option<Verdict>)> {
    let (runner, mut behind) = (first.runner, Vec::<Probe>::new());
    loop {
        runner.monitor.begin("Locating");
        let probe = behind.last().unwrap_or(first);
        let predicted: Vec<Finding> =
            findings.iter().filter(|finding| predicts(finding, &probe.failure)).cloned().collect();
        let located = locate(probe, &predicted)?;
        let texts =
            if runner.build.is_of_ptx() { Texts::new() } else { located.cut_out(&probe.texts) };
        let (kernel, culprits) = (located.kernel, located.culprits);
        let incident =
            Incident { kernel: kernel.clone(), culprits, ..Incident::new(probe.failure.clone()) };
        if !results.update(|triage| add_incident(triage, incident, behind.is_empty())) {
            behind.pop();
            return Ok((behind, None));
        }
        if let Some(kernel) = kernel.filter(|_| probe.failure.outcome.is_stall()) {
            runner.monitor.begin("Finding the instance");
            let instance = slow_instance(probe, &kernel)?;
            results.update(|triage| {
                triage.further.last_mut().unwrap_or(&mut triage.first).instance = instance;
            });
        }
        // That takes a whole compile. A proven workaround gets past whatever else is there.
        let is_spared = first.is_heavy && !options.is_exhaustive;
        if texts == probe.texts || behind.len() + 1 == MAX_FAILURES || is_spared {
            return Ok((behind, None));
        }
        runner.monitor.begin("Looking for a second failure");
        match confirm(runner, &texts)? {
            Confirmation::Compiles { verdict, .. } => return Ok((behind, Some(verdict))),
            // What is left of code that was too large is often only slow, and each probe of a
            // stall takes its whole limit.
            Confirmation::Fails(failed)
                if failed.verdict.outcome.is_stall()
                    && !first.failure.outcome.is_stall()
                    && !options.is_exhaustive =>
            {
                return Ok((behind, None));
            }
            Confirmation::Fails(failed) if failed.verdict.is_breakdown() => {
                behind.push(calibrated_probe(runner, texts, *failed)?);
            }
            Confirmation::Fails(_) => return Ok((behind, None)),
        }
    }
}

/// Returns false for a further one whose culprit is known already. Then what was taken out was only
/// one way to it, such as one of its callers.
fn add_incident(triage: &mut Triage, incident: Incident, is_first: bool) -> bool {
    let place_of = |incident: &Incident| incident.culprits.first().map(|it| it.span.clone());
    if is_first {
        // The verdict stays the one on the user's own text.
        triage.first.kernel = incident.kernel;
        if !incident.culprits.is_empty() {
            triage.first.culprits = incident.culprits;
        }
    } else if triage.incidents().any(|other| place_of(other) == place_of(&incident)) {
        return false;
    } else {
        triage.further.push(incident);
    }
    true
}

/// The other kernels' figures from before are those of `clean`, the file without its culprits.
fn add_costs(triage: &mut Triage, clean: Option<&Verdict>) {
    let mut before: Resources =
        clean.map(|it| resources::reported(&it.messages)).unwrap_or_default();
    before.retain(|name, _| triage.incidents().all(|it| it.kernel.as_ref() != Some(name)));
    before.extend(resources::reported(&triage.first.verdict.messages));
    for workaround in &mut triage.workarounds {
        workaround.costs =
            resources::costs(triage.first.kernel.as_deref(), &before, &workaround.after);
    }
}
