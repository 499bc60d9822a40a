//! A whole triage: confirm, locate, find workarounds.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::build::{Build, Compiler};
use super::confirm::{Confirmation, confirm_first, with_true_lines};
use super::copies::{Copies, Sources, Texts};
use super::investigate::{first_guesses, investigate};
use super::locate::calibrated_probe;
use super::monitor::{Monitor, Progress};
use super::options::Options;
use super::rate::Rate;
use super::report::{Outputs, Written};
use super::result::{Incident, Results, Triage, WorkaroundSearch};
use super::runner::Runner;
use super::verdict::Verdict;
use crate::check::Finding;
use crate::disk::canonical;
use crate::driver::{Cancel, Invocation, ScratchFolder};
use crate::rules::{RuleFolder, Rules};

/// With this many compiles, a crash that comes in one run of ten is found nine times in ten.
const ATTEMPTS: usize = 22;
const PATIENCE: Duration = Duration::from_secs(30);

/// What to triage.
pub struct Request<'a> {
    /// The ways in which the files are compiled and linked. The first that fails is investigated.
    pub invocations: &'a [(Compiler, Invocation)],
    /// Whether a failed link lacked something that the real build has.
    pub is_link_incomplete: &'a dyn Fn(&Verdict) -> bool,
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

/// Who hears of a triage while it runs.
pub struct Listeners<'a, T> {
    pub progress: &'a (dyn Fn(Progress) + Sync),
    /// Is given what is known so far, once a search begins and then with each result.
    pub found: &'a (dyn Fn(&T) + Sync),
}

/// Returns the triage, and the outputs if any were asked for and there was a breakdown to reduce.
///
/// A cancel before the first compile has ended is the error `Cancelled`. On return, no process or
/// folder is left.
pub fn triage(
    request: &Request,
    options: &Options,
    cancel: &Cancel,
    listeners: &Listeners<Triage>,
) -> Result<(Triage, Option<Result<Written>>)> {
    ensure!(!request.invocations.is_empty(), "there is no invocation to triage");
    let monitor = Monitor::new(options.limits, options.jobs, cancel, listeners.progress);
    monitor.begin("Confirming");
    let scratch = ScratchFolder::new()?;
    let mut runners = Vec::new();
    for (compiler, invocation) in request.invocations {
        let mut runner = runner_of(compiler, invocation, request, &monitor)?;
        // What NVRTC reads in place is not known, and a link's objects are kept before it is known
        // to fail. Their work serves this triage alone.
        // So does a mere confirmation, which people ask for to see whether a cure has worked.
        let lasts =
            matches!(compiler, Compiler::Nvcc | Compiler::Ptxas(_)) && !options.only_confirm;
        runner.use_cache(options.cache.as_deref().filter(|_| lasts).unwrap_or(scratch.path()));
        runners.push(runner);
    }
    let mut unfinished_link = None;
    let (index, confirmation) =
        first_failure(request, &mut runners, options, &mut unfinished_link)?;
    let runner = &runners[index];
    let findings =
        if options.uses_rules { (request.findings)(index, &runner.build)? } else { Vec::new() };
    let (verdict, clean_runs) = confirmation.summary();
    let mut triage = Triage {
        file: runner.copies.main.path.clone(),
        first: Incident::new(verdict.clone()),
        further: Vec::new(),
        build: runner.build.clone(),
        invocation: index,
        findings: findings.clone(),
        rate: Rate::new(verdict, clean_runs),
        workarounds: Vec::new(),
        workaround_search: WorkaroundSearch::Unfinished,
        trials: Vec::new(),
        untried: BTreeSet::new(),
        unfinished_link,
        is_rest_clean: false,
        compiler_runs: 0,
        is_partial: false,
        is_running: false,
    };
    let mut written = None;
    if let Confirmation::Fails(failed) = confirmation {
        let (texts, failed) = if options.only_confirm || runner.build.is_of_ptx() {
            (Texts::new(), *failed)
        } else {
            with_true_lines(runner, *failed, ATTEMPTS, PATIENCE)?
        };
        triage.first.culprits = first_guesses(&failed.verdict, runner, &texts, &findings);
        if failed.verdict.is_breakdown() && !options.only_confirm {
            let results = Results::new(Triage { is_running: true, ..triage }, listeners.found);
            let investigated = calibrated_probe(runner, texts, failed).and_then(|probe| {
                investigate(&probe, &findings, options, &results)?;
                Ok(probe)
            });
            triage = Triage { is_running: false, ..results.read(Triage::clone) };
            // After a cancel, what was found by then is the result.
            if !cancel.is_cancelled() {
                let (probe, Request { outputs, sources, passes_rule_tests, .. }) =
                    (investigated?, request);
                if !outputs.is_empty() {
                    written = Some(outputs.write(*sources, &probe, &triage, *passes_rule_tests));
                }
            }
        }
    }
    (triage.compiler_runs, triage.is_partial) = (monitor.runs(), cancel.is_cancelled());
    Ok((triage, written))
}

fn runner_of<'a>(
    compiler: &Compiler,
    invocation: &Invocation,
    request: &Request<'a>,
    monitor: &'a Monitor<'a>,
) -> Result<Runner<'a>> {
    let build = Build::of(compiler, invocation)?;
    let inputs: Vec<PathBuf> =
        invocation.inputs.iter().map(|input| canonical(&invocation.folder.join(input))).collect();
    let copies = match &inputs[..] {
        [ptx] if build.is_of_ptx() => {
            let source = request.sources.source(ptx);
            Copies::of_ptx(source.map_err(|why| anyhow!("cannot read {}: {why}", ptx.display()))?)
        }
        _ => Copies::gather(request.sources, &inputs, &build.flags)?,
    };
    Ok(Runner::new(copies, build, monitor, request.rules))
}

/// The first runner whose compiler breaks down, else one with an ordinary error, else the last.
fn first_failure(
    request: &Request,
    runners: &mut [Runner],
    options: &Options,
    unfinished_link: &mut Option<Verdict>,
) -> Result<(usize, Confirmation)> {
    let (mut compiled, mut rejected) = (Vec::new(), None);
    for (index, runner) in runners.iter_mut().enumerate() {
        let is_link = runner.build.compiler == Compiler::DeviceLink;
        if is_link && rejected.is_some() {
            continue;
        }
        let confirmation = confirm_first(request.sources, runner)?;
        let (verdict, _) = confirmation.summary();
        if verdict.compiles() {
            compiled.push((index, confirmation));
        } else if is_link && (request.is_link_incomplete)(verdict) {
            *unfinished_link = Some(verdict.clone());
        } else if verdict.is_breakdown() {
            return Ok((index, confirmation));
        } else {
            rejected.get_or_insert((index, confirmation));
        }
    }
    if let Some(rejected) = rejected {
        return Ok(rejected);
    }
    let attempts = options.attempts.unwrap_or(if options.only_confirm { 1 } else { ATTEMPTS });
    let patience = options.attempts.map_or(PATIENCE / runners.len() as u32, |_| Duration::MAX);
    let mut last = None;
    for (index, result) in compiled {
        let result = result.retried(&runners[index], &Texts::new(), attempts, patience)?;
        if matches!(result, Confirmation::Fails(_)) {
            return Ok((index, result));
        }
        last = Some((index, result));
    }
    last.context("there is no invocation to triage")
}
