//! A whole triage: confirm, locate, find workarounds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::arguments::with_search_paths;
use super::confirm::{Confirmation, confirm_first, with_true_lines};
use super::copies::{Copies, Texts};
use super::doubts::{Doubt, doubts, refutable};
use super::investigate::{first_guesses, investigate};
use super::lab::{Build, Lab};
use super::locate::Culprit;
use super::monitor::{Monitor, Progress};
use super::probe::Probe;
use super::process::{Cancel, Limits};
use super::rate::Rate;
use super::toolkits;
use super::verdict::Verdict;
use super::workarounds::{Trial, Workaround};
use crate::check::Finding;
use crate::toolchain::{Cause, Target};
use crate::workspace::Workspace;

/// This many find a crash that comes one run in ten, nine times in ten.
const ATTEMPTS: usize = 22;
const PATIENCE: Duration = Duration::from_secs(30);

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
        let what = match self.verdict.cause() {
            None => "compiles",
            Some(Cause::Crash) => "crashes on",
            Some(Cause::Hang) => "does not finish",
            Some(Cause::OutOfMemory) => "runs out of memory on",
            Some(Cause::Limit | Cause::LateError) => "meets a limit in",
            Some(Cause::Rejected) => "rejects",
        };
        let code = self.kernel.as_ref().map_or("this file".into(), |kernel| format!("the kernel `{kernel}`"));
        let arch = self.verdict.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
        format!("{} {what} {code}{arch}", self.verdict.tool.as_deref().unwrap_or("nvcc"))
    }
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkaroundSearch {
    /// It was not asked for, or was cancelled.
    Unfinished,
    /// No number of clean runs that can be afforded would show that the crash is gone.
    TooRare,
    Finished,
}

pub struct Triage {
    pub file: PathBuf,
    /// The failure that the build meets, or its success.
    pub first: Incident,
    /// What fails next, once the failures before are taken out.
    pub further: Vec<Incident>,
    pub build: Build,
    /// The one that the build stands for.
    pub target: Target,
    pub rate: Rate,
    /// Why a clean compile may not speak for the real build.
    pub doubts: Vec<Doubt>,
    pub workarounds: Vec<Workaround>,
    pub workaround_search: WorkaroundSearch,
    pub trials: Vec<Trial>,
    /// The findings of `Workspace::check` that the compiler got through.
    pub refuted: Vec<Finding>,
    pub compiler_runs: usize,
    /// It was cancelled, and holds what was known by then.
    pub is_partial: bool,
}

impl Triage {
    /// Such as "Debug, CUDA 12.4.131".
    pub fn build_name(&self) -> String {
        let configuration = self.target.configuration.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        format!("{configuration}CUDA {}", self.build.release)
    }

    /// Why there are no workarounds, or may be more.
    pub fn word_on_workarounds(&self) -> Option<&'static str> {
        match self.workaround_search {
            WorkaroundSearch::Finished if self.workarounds.is_empty() => Some("No workaround was found."),
            WorkaroundSearch::TooRare => {
                Some("It fails too rarely to prove a workaround; try the compile again when it does.")
            }
            WorkaroundSearch::Unfinished if self.is_partial && self.first.verdict.is_breakdown() => {
                Some("The search for workarounds did not finish, so untried ones may work.")
            }
            _ => None,
        }
    }

    pub fn incidents(&self) -> impl Iterator<Item = &Incident> {
        std::iter::once(&self.first).chain(&self.further)
    }

    /// Whether a finding's code was compiled as it stands when the culprits were taken out.
    fn is_in_other_kernel(&self, finding: &Finding) -> bool {
        let Some(owner) = finding.owner.as_ref().filter(|owner| owner.is_kernel) else { return false };
        let is_other = |kernel: &String| kernel.rsplit("::").next() != owner.name.rsplit("::").next();
        self.incidents().all(|it| it.kernel.as_ref().is_some_and(is_other))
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
    let mut labs = labs(workspace, path, &targets, options, &monitor)?;
    let (index, confirmation) = first_failure(workspace, &mut labs, options)?;
    let (target, lab) = &labs[index];
    let findings =
        if options.uses_rules { workspace.check_for(path, &[lab.target(target)])?.findings } else { Vec::new() };
    let (verdict, clean_runs) = confirmation.summary();
    let builds: Vec<&Build> = labs.iter().map(|(_, lab)| &lab.build).collect();
    let mut triage = Triage {
        file: path.to_owned(),
        first: Incident { verdict: verdict.clone(), kernel: None, culprits: Vec::new() },
        further: Vec::new(),
        build: lab.build.clone(),
        target: (*target).clone(),
        rate: Rate::new(verdict, clean_runs),
        doubts: doubts(path, &targets, &lab.build, &builds, &findings),
        workarounds: Vec::new(),
        workaround_search: WorkaroundSearch::Unfinished,
        trials: Vec::new(),
        refuted: Vec::new(),
        compiler_runs: 0,
        is_partial: false,
    };
    let refutable = || {
        if options.uses_rules { refutable(workspace, path, &targets, &builds) } else { Ok(Vec::new()) }
    };
    let mut extra = None;
    match confirmation {
        Confirmation::Compiles { .. } => triage.refuted = refutable()?,
        Confirmation::Fails(failed) => {
            let (texts, failed) = match options.only_confirm {
                true => (Texts::new(), *failed),
                false => with_true_lines(lab, *failed, ATTEMPTS, PATIENCE)?,
            };
            triage.first.culprits = first_guesses(&failed.verdict, lab, &texts, &findings);
            if failed.verdict.is_breakdown() && !options.only_confirm {
                let investigated = Probe::new(lab, texts, failed).and_then(|probe| {
                    if investigate(&probe, &findings, options, &mut triage)? && labs.len() == 1 {
                        triage.refuted = refutable()?.into_iter().filter(|it| triage.is_in_other_kernel(it)).collect();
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
        }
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
        let flags = with_search_paths(target.flags().cloned().unwrap_or_default());
        let build = Build { nvcc: toolkit.nvcc, release: toolkit.release, flags };
        if labs.iter().all(|(_, lab)| lab.build != build) {
            labs.push((target, Lab::new(Copies::gather(workspace, path, &build.flags)?, build, monitor)));
        }
    }
    anyhow::ensure!(!labs.is_empty(), "no configuration builds {}; give nvcc's flags after `--`", path.display());
    Ok(labs)
}

/// The first lab where the compiler breaks down, else one with an ordinary error, else the last.
fn first_failure(
    workspace: &Workspace,
    labs: &mut [(&Target, Lab)],
    options: &Options,
) -> Result<(usize, Confirmation)> {
    let mut results: Vec<Confirmation> = Vec::new();
    for (index, (_, lab)) in labs.iter_mut().enumerate() {
        match confirm_first(workspace, lab)? {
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
        if let (_, Confirmation::Fails(_)) =
            last.insert((index, result.retried(&labs[index].1, &Texts::new(), attempts, patience)?))
        {
            break;
        }
    }
    last.context("there is a lab")
}
