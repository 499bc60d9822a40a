//! A whole triage: confirm, locate, find workarounds.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::confirm::{Confirmation, confirm_first, with_true_lines};
use super::copies::{Copies, Sources, Texts};
use super::investigate::{first_guesses, investigate};
use super::monitor::{Monitor, Progress};
use super::options::Options;
use super::rate::Rate;
use super::report::{Outputs, Written};
use super::result::{Incident, Triage, WorkaroundSearch};
use super::runner::{Build, Runner};
use crate::check::Finding;
use crate::disk::canonical;
use crate::driver::{Cancel, Invocation};
use crate::rules::{RuleFolder, Rules};
use crate::triage::locate::calibrated_probe;

/// With this many compiles, a crash that comes in one run of ten is found nine times in ten.
const ATTEMPTS: usize = 22;
const PATIENCE: Duration = Duration::from_secs(30);

/// What to triage.
pub struct Request<'a> {
    /// The ways in which one file is compiled. The first that fails is investigated.
    pub invocations: &'a [Invocation],
    pub sources: &'a dyn Sources,
    /// For their signatures.
    pub rules: &'a Rules,
    /// What the rules predict for the invocation with this index.
    pub findings: &'a dyn Fn(usize, &Build) -> Result<Vec<Finding>>,
    /// What to write if the compiler breaks down.
    pub outputs: &'a Outputs,
    /// Of a report's drafts for a rule, the first that passes is written.
    pub passes_rule_tests: fn(&RuleFolder) -> bool,
}

/// Returns the triage, and the outputs if any were asked for and there was a breakdown to reduce.
///
/// A cancel before the first compile has ended is the error `Cancelled`. On return, no process or
/// folder is left.
pub fn triage(
    request: &Request,
    options: &Options,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(Triage, Option<Result<Written>>)> {
    ensure!(!request.invocations.is_empty(), "there is no invocation to triage");
    let monitor = Monitor::new(options.limits, options.jobs, cancel, progress);
    monitor.begin("Confirming");
    let mut runners = Vec::new();
    for invocation in request.invocations {
        let [input] = &invocation.inputs[..] else { bail!("a triage takes one source file") };
        let (build, path) = (Build::of(invocation)?, canonical(&invocation.folder.join(input)));
        runners.push(Runner::new(
            Copies::gather(request.sources, &path, &build.flags)?,
            build,
            &monitor,
            request.rules,
        ));
    }
    let (index, confirmation) = first_failure(request.sources, &mut runners, options)?;
    let runner = &runners[index];
    let findings =
        if options.uses_rules { (request.findings)(index, &runner.build)? } else { Vec::new() };
    let (verdict, clean_runs) = confirmation.summary();
    let mut triage = Triage {
        file: runner.copies.main.path.clone(),
        first: Incident { verdict: verdict.clone(), kernel: None, culprits: Vec::new() },
        further: Vec::new(),
        build: runner.build.clone(),
        invocation: index,
        findings: findings.clone(),
        rate: Rate::new(verdict, clean_runs),
        workarounds: Vec::new(),
        workaround_search: WorkaroundSearch::Unfinished,
        trials: Vec::new(),
        is_rest_clean: false,
        compiler_runs: 0,
        is_partial: false,
    };
    let mut written = None;
    if let Confirmation::Fails(failed) = confirmation {
        let (texts, failed) = if options.only_confirm {
            (Texts::new(), *failed)
        } else {
            with_true_lines(runner, *failed, ATTEMPTS, PATIENCE)?
        };
        triage.first.culprits = first_guesses(&failed.verdict, runner, &texts, &findings);
        if failed.verdict.is_breakdown() && !options.only_confirm {
            let investigated = calibrated_probe(runner, texts, failed).and_then(|probe| {
                triage.is_rest_clean = investigate(&probe, &findings, options, &mut triage)?;
                Ok(probe)
            });
            triage.compiler_runs = monitor.runs();
            // After a cancel, what was found by then is the result.
            if !cancel.is_cancelled() {
                let probe = investigated?;
                if !request.outputs.is_empty() {
                    written = Some(request.outputs.write(
                        request.sources,
                        &probe,
                        &triage,
                        request.passes_rule_tests,
                    ));
                }
            }
        }
    }
    (triage.compiler_runs, triage.is_partial) = (monitor.runs(), cancel.is_cancelled());
    Ok((triage, written))
}

/// The first runner whose compiler breaks down, else one with an ordinary error, else the last.
fn first_failure(
    sources: &dyn Sources,
    runners: &mut [Runner],
    options: &Options,
) -> Result<(usize, Confirmation)> {
    let mut results: Vec<Confirmation> = Vec::new();
    for (index, runner) in runners.iter_mut().enumerate() {
        match confirm_first(sources, runner)? {
            broken if broken.summary().0.is_breakdown() => return Ok((index, broken)),
            other => results.push(other),
        }
    }
    if let Some(index) =
        results.iter().position(|confirmation| !confirmation.summary().0.compiles())
    {
        return Ok((index, results.swap_remove(index)));
    }
    let attempts = options.attempts.unwrap_or(if options.only_confirm { 1 } else { ATTEMPTS });
    let patience = options.attempts.map_or(PATIENCE / runners.len() as u32, |_| Duration::MAX);
    let mut last = None;
    for (index, result) in results.into_iter().enumerate() {
        let result = result.retried(&runners[index], &Texts::new(), attempts, patience)?;
        if matches!(result, Confirmation::Fails(_)) {
            return Ok((index, result));
        }
        last = Some((index, result));
    }
    last.context("there is no invocation to triage")
}
