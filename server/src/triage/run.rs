//! A whole triage: confirm, locate, find workarounds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::copies::{Copies, Texts};
use super::lab::{Build, Lab};
use super::locate::{Culprit, locate, named_line};
use super::monitor::{Monitor, Progress};
use super::probe::{Confirmation, Probe, Rate, confirm};
use super::process::{Cancel, Limits};
use super::resources::{self, Resources};
use super::verdict::Verdict;
use super::workarounds::{Finder, Found, Trial, Workaround};
use super::{arguments, toolkits};
use crate::check::Finding;
use crate::rules::Stage;
use crate::target::Target;
use crate::text::Span;
use crate::workspace::Workspace;

/// This many find a crash that comes one run in ten, nine times in ten.
const ATTEMPTS: usize = 22;
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_FAILURES: usize = 3;

#[derive(Clone)]
pub struct Options {
    /// Comes before the build's compiler and the user's own.
    pub nvcc: Option<PathBuf>,
    /// Whether the nvcc that the project's build names may run.
    pub trusts_build: bool,
    /// One compile of each configuration, and no search.
    pub only_confirm: bool,
    /// How often a file that compiles is tried. Without it, that is bounded by time too.
    pub attempts: Option<usize>,
    /// Toolkits to try besides those that are found; `None` tries no other at all.
    pub toolkits: Option<Vec<PathBuf>>,
    pub uses_rules: bool,
    pub limits: Limits,
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            nvcc: None,
            trusts_build: true,
            only_confirm: false,
            attempts: None,
            toolkits: Some(Vec::new()),
            uses_rules: true,
            limits: Limits {
                cpu: Duration::from_secs(60),
                is_cpu_per_stage: true,
                wall: Duration::from_secs(3600),
                memory_bytes: 8 << 30,
            },
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

/// One failure of a file, and where it is.
pub struct Incident {
    pub verdict: Verdict,
    pub kernel: Option<String>,
    /// The likeliest first.
    pub culprits: Vec<Culprit>,
}

impl Incident {
    /// Such as "ptxas crashes on the kernel `blur` for sm_90".
    pub fn headline(&self) -> String {
        let what = match self.verdict.name() {
            "ok" => "compiles",
            "crash" => "crashes on",
            "hang" => "does not finish",
            "out-of-memory" => "runs out of memory on",
            "limit" => "meets a limit in",
            _ => "rejects",
        };
        let code = self.kernel.as_ref().map_or("this file".into(), |kernel| format!("the kernel `{kernel}`"));
        let arch = self.verdict.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
        format!("{} {what} {code}{arch}", self.verdict.tool.as_deref().unwrap_or("nvcc"))
    }
}

pub struct Triage {
    /// The failure that the build meets, or its success.
    pub first: Incident,
    /// What fails next, once the failures before are taken out.
    pub further: Vec<Incident>,
    pub build: Build,
    pub configuration: Option<String>,
    pub rate: Rate,
    pub workarounds: Vec<Workaround>,
    pub trials: Vec<Trial>,
    /// The findings of `Workspace::check` that the compiler got through.
    pub refuted: Vec<Finding>,
    pub compiler_runs: usize,
    /// It was cancelled, and holds what was known by then.
    pub is_partial: bool,
}

impl Triage {
    pub fn incidents(&self) -> impl Iterator<Item = &Incident> {
        std::iter::once(&self.first).chain(&self.further)
    }
}

/// A cancel before the first compile has ended is the error `Cancelled`. On return, no process or folder is left.
pub fn triage(
    workspace: &Workspace,
    path: &Path,
    options: &Options,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Triage> {
    triage_then(workspace, path, options, cancel, progress, |_, _| Ok(())).map(|(triage, _)| triage)
}

/// After a whole triage of a compiler's breakdown, `then` may go on with its probe.
pub fn triage_then<T>(
    workspace: &Workspace,
    path: &Path,
    options: &Options,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
    then: impl FnOnce(&Probe, &Triage) -> Result<T>,
) -> Result<(Triage, Option<T>)> {
    let monitor = Monitor::new(options.limits, options.jobs, cancel, progress);
    monitor.begin("Confirming");
    let targets = workspace.targets(path)?;
    let labs = labs(workspace, path, &targets, options, &monitor)?;
    let (index, confirmation) = first_failure(&labs, options)?;
    let (target, lab) = &labs[index];
    let findings =
        if options.uses_rules { workspace.check_for(path, &[lab.target(target)])?.findings } else { Vec::new() };
    let (verdict, clean_runs) = confirmation.summary();
    let failures = usize::from(!verdict.compiles());
    let mut triage = Triage {
        first: Incident { culprits: first_guesses(verdict, lab, &findings), verdict: verdict.clone(), kernel: None },
        further: Vec::new(),
        build: lab.build.clone(),
        configuration: target.configuration.clone(),
        rate: Rate { failures, runs: clean_runs + failures },
        workarounds: Vec::new(),
        trials: Vec::new(),
        refuted: Vec::new(),
        compiler_runs: 0,
        is_partial: false,
    };
    // A compiler can only refute what was predicted for it.
    let is_predicted_for = |it: &Target| {
        labs.iter().all(|(_, lab)| {
            it.release().is_none_or(|release| release.without_build() == lab.build.release.without_build())
        })
    };
    let refutable = || -> Result<Vec<Finding>> {
        let mut all = if options.uses_rules && targets.iter().all(is_predicted_for) {
            workspace.check(path)?.findings
        } else {
            Vec::new()
        };
        all.retain(|finding| finding.rule.manifest.stage != Stage::Nvlink);
        Ok(all)
    };
    let mut extra = None;
    match confirmation {
        Confirmation::Compiles { .. } => triage.refuted = refutable()?,
        Confirmation::Fails(failed) if failed.verdict.is_breakdown() && !options.only_confirm => {
            let investigated = Probe::new(lab, Texts::new(), *failed).and_then(|probe| {
                if let Some(cuts) = investigate(&probe, &findings, options, &mut triage)?.filter(|_| labs.len() == 1) {
                    triage.refuted = refutable()?;
                    let is_involved = |finding: &Finding| {
                        let mut places = finding.related.iter().map(|it| &it.span).chain([&finding.span]);
                        let culprits =
                            || triage.first.culprits.iter().chain(triage.further.iter().flat_map(|it| &it.culprits));
                        places.any(|place| cuts.iter().any(|cut| cut.contains(&place.start())))
                            || culprits().any(|it| it.span == finding.span)
                            || predicts(finding, &probe.failure)
                    };
                    triage.refuted.retain(|finding| !is_involved(finding));
                }
                triage.compiler_runs = monitor.runs();
                Ok(probe)
            });
            match investigated {
                Ok(probe) if !cancel.is_cancelled() => extra = Some(then(&probe, &triage)?),
                Err(error) if !cancel.is_cancelled() => return Err(error),
                _ => {}
            }
        }
        Confirmation::Fails(_) => {}
    }
    (triage.compiler_runs, triage.is_partial) = (monitor.runs(), cancel.is_cancelled());
    Ok((triage, extra))
}

/// One for each distinct way in which the file is built.
fn labs<'a>(
    workspace: &Workspace,
    path: &Path,
    targets: &'a [Target],
    options: &Options,
    monitor: &'a Monitor<'a>,
) -> Result<Vec<(&'a Target, Lab<'a>)>> {
    workspace.source(path).map_err(|why| anyhow::anyhow!("cannot read {}: {why}", path.display()))?;
    let mut labs: Vec<(&Target, Lab)> = Vec::new();
    for target in targets {
        let toolkit =
            toolkits::choose(options.nvcc.as_deref(), target.compiler.as_deref().filter(|_| options.trusts_build))?;
        let flags = target.flags().cloned().map_or_else(|| arguments::of_environment(path), Ok)?;
        let build = Build { nvcc: toolkit.nvcc, release: toolkit.release, flags };
        if labs.iter().all(|(_, lab)| lab.build != build) {
            labs.push((target, Lab::new(Copies::gather(workspace, path, &build.flags)?, build, monitor)));
        }
    }
    anyhow::ensure!(!labs.is_empty(), "no configuration builds {}; give nvcc's flags after `--`", path.display());
    Ok(labs)
}

/// The first lab where the compiler breaks down, else one with an ordinary error, else the last.
fn first_failure(labs: &[(&Target, Lab)], options: &Options) -> Result<(usize, Confirmation)> {
    let mut results: Vec<Confirmation> = Vec::new();
    for (index, (_, lab)) in labs.iter().enumerate() {
        match confirm(lab, &Texts::new())? {
            broken if broken.summary().0.is_breakdown() => return Ok((index, broken)),
            other => results.push(other),
        }
    }
    if let Some(index) = results.iter().position(|it| !it.summary().0.compiles()) {
        return Ok((index, results.swap_remove(index)));
    }
    let attempts = options.attempts.unwrap_or(if options.only_confirm { 1 } else { ATTEMPTS });
    let patience = options.attempts.map_or(PATIENCE / labs.len() as u32, |_| Duration::MAX);
    let mut last = None;
    for (index, result) in results.into_iter().enumerate() {
        if let (_, Confirmation::Fails(_)) = last.insert((index, result.retried(&labs[index].1, attempts, patience)?)) {
            break;
        }
    }
    last.context("there is a lab")
}

/// What the message and the rules say, before any probe.
fn first_guesses(verdict: &Verdict, lab: &Lab, findings: &[Finding]) -> Vec<Culprit> {
    let predicted = findings.iter().filter(|finding| predicts(finding, verdict));
    let mut guesses: Vec<Culprit> =
        predicted.map(|it| Culprit::unprobed(it.span.clone(), Some(it.rule.name().to_owned()))).collect();
    let is_new = |span: &Span| guesses.iter().all(|it| !span.contains(&it.span.start()));
    guesses.extend(named_line(verdict, &lab.copies).filter(is_new).map(|span| Culprit::unprobed(span, None)));
    guesses
}

/// Whether a finding's rule is about this kind of failure. A bug of the front end may show in either stage that has it.
fn predicts(finding: &Finding, verdict: &Verdict) -> bool {
    let manifest = &finding.rule.manifest;
    let is_in_ptxas = |stage: &str| stage == "ptxas";
    let is_stall = manifest.kind == crate::rules::Kind::Hang;
    verdict.is_breakdown()
        && is_stall == verdict.outcome.is_stall()
        && verdict.stage().is_none_or(|stage| is_stall || is_in_ptxas(stage) == is_in_ptxas(manifest.stage.name()))
}

/// If the file compiles once its culprits are taken out, this gives what was taken out.
fn investigate(
    probe: &Probe,
    findings: &[Finding],
    options: &Options,
    triage: &mut Triage,
) -> Result<Option<Vec<Span>>> {
    let lab = probe.lab;
    triage.rate = probe.rate;
    let (mut cuts, mut clean, mut next): (Vec<Span>, _, Option<Probe>) = (Vec::new(), None, None);
    for round in 0..MAX_FAILURES {
        lab.monitor.begin("Locating");
        let current = next.as_ref().unwrap_or(probe);
        let predicted: Vec<Finding> = findings.iter().filter(|it| predicts(it, &current.failure)).cloned().collect();
        let located = locate(current, &predicted)?;
        let (texts, new_cuts) = located.cut_out(&current.texts);
        let incident =
            Incident { verdict: current.failure.clone(), kernel: located.kernel, culprits: located.culprits };
        match round {
            0 if incident.culprits.is_empty() => triage.first.kernel = incident.kernel,
            0 => triage.first = incident,
            _ => triage.further.push(incident),
        }
        if new_cuts.is_empty() || round + 1 == MAX_FAILURES {
            break;
        }
        cuts.extend(new_cuts);
        lab.monitor.begin("Looking for a second failure");
        match confirm(lab, &texts)? {
            Confirmation::Compiles { verdict, .. } => clean = Some(verdict),
            Confirmation::Fails(failed) if failed.verdict.is_breakdown() => {
                next = Some(Probe::new(lab, texts, *failed)?);
                continue;
            }
            Confirmation::Fails(_) => {}
        }
        break;
    }

    lab.monitor.begin("Trying workarounds");
    // The other kernels' figures are those of the file without its culprits.
    let mut before: Resources = clean.as_ref().map(|it| resources::reported(&it.messages)).unwrap_or_default();
    before.retain(|name, _| triage.incidents().all(|it| it.kernel.as_ref() != Some(name)));
    before.extend(resources::reported(&probe.failure.messages));
    let mut relevant: Vec<&Finding> =
        findings.iter().filter(|finding| triage.incidents().any(|it| predicts(finding, &it.verdict))).collect();
    relevant.sort_by_key(|finding| !triage.incidents().flat_map(|it| &it.culprits).any(|it| it.span == finding.span));
    let toolkits = options.toolkits.as_ref().map(|given| toolkits::installed(&lab.build.nvcc, given)).transpose()?;
    let (finder, mut found) = (Finder { probe, kernel: triage.first.kernel.as_deref(), before }, Found::default());
    let ended = finder.find(&relevant, &toolkits.unwrap_or_default(), &mut found);
    (triage.workarounds, triage.trials) = (found.workarounds, found.trials);
    ended.map(|()| clean.filter(|_| probe.rate.repeats() == 1).map(|_| cuts))
}
