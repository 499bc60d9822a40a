//! Compiles the whole file, and keeps what it takes to run the failing stage alone.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::cache::key;
use super::copies::Texts;
use super::monitor::in_parallel;
use super::runner::{Runner, WorkDir};
use super::verdict::Verdict;
use crate::signals::running_time;
use crate::toolchain::{Script, Step};
use crate::triage::copies::Sources;

/// A whole compile that failed, and the files that it left.
pub struct Failed {
    pub verdict: Verdict,
    /// The runs before it that compiled.
    pub clean_runs: usize,
    /// The failing stage and those that feed it, if they can run alone.
    pub replay: Option<Replay>,
}

pub struct Replay {
    pub script: Script,
    /// The preprocessor first.
    pub chain: Vec<Step>,
    /// What each step but the last wrote.
    pub products: Vec<Vec<u8>>,
    pub module_ids: Vec<(String, Vec<u8>)>,
    /// Where the products were made, which their debug information names.
    pub folder: PathBuf,
}

pub enum Confirmation {
    Compiles { verdict: Verdict, clean_runs: usize },
    Fails(Box<Failed>),
}

/// Compiles the whole file once, with the user's own build.
pub fn confirm(runner: &Runner, texts: &Texts) -> Result<Confirmation> {
    runner.in_work_dir(texts, |work_dir| {
        let key = key(("confirm", texts));
        let kept = runner.cache.verdict(key).map(|(verdict, _)| verdict);
        let verdict = match kept {
            Some(verdict) if verdict.compiles() || runner.restore_steps(work_dir, &verdict) => {
                verdict
            }
            _ => {
                let verdict = runner.compile(work_dir, &runner.build, runner.monitor.limits.cpu)?;
                if verdict.is_breakdown() {
                    runner.keep_steps(work_dir, &verdict);
                }
                // The user's code is compiled again if it compiles, since its crash may be rare.
                let is_users =
                    texts.is_empty() || *texts == runner.copies.texts_without_renumbering();
                if verdict.is_breakdown() || (verdict.compiles() && !is_users) {
                    runner.cache.keep_verdict(key, &verdict, 1);
                }
                verdict
            }
        };
        if verdict.compiles() {
            return Ok(Confirmation::Compiles { verdict, clean_runs: 1 });
        }
        let replay =
            if verdict.is_breakdown() { Replay::of(runner, work_dir, &verdict)? } else { None };
        Ok(Confirmation::Fails(Box::new(Failed { verdict, clean_runs: 0, replay })))
    })
}

/// Compiles the unedited file, with more copies for as long as the compiler asks for headers that
/// the user has.
pub fn confirm_first(sources: &dyn Sources, runner: &mut Runner) -> Result<Confirmation> {
    loop {
        let confirmation = confirm(runner, &Texts::new())?;
        match runner.copies.lacking(&confirmation.summary().0.messages) {
            Some(header) => runner.add_copy(sources, &header)?,
            None => return Ok(confirmation),
        }
    }
}

/// The same failure without the user's `#line` directives, so that the compiler's places are real
/// ones. If there are none, or the failure needs them, it is the failure as it was.
pub fn with_true_lines(
    runner: &Runner,
    failed: Failed,
    attempts: usize,
    patience: Duration,
) -> Result<(Texts, Failed)> {
    let texts = runner.copies.texts_without_renumbering();
    if texts.is_empty() {
        return Ok((texts, failed));
    }
    let is_same = |again: &Verdict| {
        if failed.verdict.is_breakdown() {
            again.is_like(&failed.verdict)
        } else {
            !again.is_breakdown()
        }
    };
    match confirm(runner, &texts)
        .and_then(|first| first.retried(runner, &texts, attempts, patience))
    {
        Ok(Confirmation::Fails(again)) if is_same(&again.verdict) => {
            Ok((texts, Failed { clean_runs: failed.clean_runs + again.clean_runs, ..*again }))
        }
        Err(error) if !runner.monitor.cancel.is_cancelled() => Err(error),
        _ => Ok((Texts::new(), failed)),
    }
}

impl Confirmation {
    /// The last run, and how many compiled.
    pub fn summary(&self) -> (&Verdict, usize) {
        match self {
            Self::Compiles { verdict, clean_runs } => (verdict, *clean_runs),
            Self::Fails(failed) => (&failed.verdict, failed.clean_runs),
        }
    }

    /// Compiles the file again until it fails, in case the crash is rare. A cancel only ends the
    /// trying.
    pub fn retried(
        self,
        runner: &Runner,
        texts: &Texts,
        attempts: usize,
        patience: Duration,
    ) -> Result<Self> {
        let Self::Compiles { verdict, mut clean_runs } = self else { return Ok(self) };
        let started = running_time();
        while clean_runs < attempts && running_time().saturating_sub(started) < patience {
            runner.monitor.begin("It compiles; trying again in case the crash is rare");
            let width = runner.monitor.jobs.min(attempts - clean_runs).min(4);
            let batch = match in_parallel(width, &vec![(); width], |()| confirm(runner, texts)) {
                Err(_) if runner.monitor.cancel.is_cancelled() => break,
                batch => batch?,
            };
            clean_runs += batch.iter().map(|confirmation| confirmation.summary().1).sum::<usize>();
            if let Some(Self::Fails(failed)) =
                batch.into_iter().find(|confirmation| matches!(confirmation, Self::Fails(_)))
            {
                return Ok(Self::Fails(Box::new(Failed { clean_runs, ..*failed })));
            }
        }
        Ok(Self::Compiles { verdict, clean_runs })
    }
}

impl Replay {
    fn of(runner: &Runner, work_dir: &WorkDir, verdict: &Verdict) -> Result<Option<Self>> {
        let Some(stage) = verdict.stage() else { return Ok(None) };
        let script = runner.script(&runner.build)?;
        let Some(chain) = script.chain_to(stage, verdict.arch) else { return Ok(None) };
        let products: Option<Vec<_>> =
            chain[1..].iter().map(|step| work_dir.read(step.input()?)).collect();
        let (module_ids, folder) = (work_dir.module_ids(), work_dir.folder().to_owned());
        Ok(products.map(|products| Self { script, chain, products, module_ids, folder }))
    }
}
