//! A confirmed failure, and the question whether other texts have it too.

mod proof;
mod ptx;

use std::hash::Hash;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
pub use proof::{Compile, Cut};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::build::Build;
use super::cache::{Key, key};
use super::confirm::{Failed, Replay};
use super::copies::Texts;
use super::rate::Rate;
use super::runner::{Runner, WorkDir};
use super::verdict::Verdict;
use crate::sync::lock;
use crate::toolchain::{Cause, Script, Stage, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It fails in the same way.
    Same,
    /// It gets through the stage that failed.
    Passes,
    /// It has an ordinary error.
    Invalid,
    /// It breaks the compiler in another way.
    Different,
}

/// How far a clean run is trusted.
#[derive(Clone, Copy)]
pub enum Certainty {
    /// The answer only steers a search, whose result is asked about again.
    Screening,
    /// The answer is built on.
    Settled,
}

/// The preprocessed text without the parts that the failure does not need.
pub struct Slim {
    pub text: Vec<u8>,
    /// Set if it lacks the libraries of this size and more.
    pub least_library_bytes: Option<usize>,
}

/// What a calibration found, as the cache keeps it.
#[derive(Serialize, Deserialize)]
struct Calibration {
    rate: Rate,
    can_replay: bool,
}

/// Answers are cached by content, and a clean run is repeated as the failure's rate requires.
/// Threads may share it.
pub struct Probe<'a> {
    pub runner: &'a Runner<'a>,
    pub failure: Verdict,
    pub rate: Rate,
    /// The texts that failed.
    pub texts: Texts,
    /// No `#line` makes the compiler name other places than the user's.
    pub has_true_lines: bool,
    /// Its headers make each compile slow, as Thrust's and CUTLASS's do.
    pub is_heavy: bool,
    /// Tells its answers from those of the other probes in the cache.
    identity: Key,
    replay: Option<Replay>,
    /// Set once such a text has been seen to fail too.
    pub slim: OnceLock<Slim>,
    /// By the hash of what was asked: the last verdict, and how many runs it took.
    verdicts: Mutex<FxHashMap<Key, (Verdict, usize)>>,
}

impl<'a> Probe<'a> {
    /// It has seen one failure; `calibrate` makes its answers reliable.
    pub fn new(runner: &'a Runner<'a>, texts: Texts, failed: Failed) -> Self {
        /// Of preprocessed text. The toolkit's own headers make 1 to 4 MB, and Thrust's 13.
        const HEAVY_BYTES: usize = 5 << 20;
        /// Less is as slow if it is a project's own templates, and not the toolkit's declarations.
        const HEAVY_PROJECT_BYTES: usize = 3 << 20;
        const OWN_BYTES: usize = 512 << 10;
        const HEAVY_TIME: Duration = Duration::from_secs(30);
        let Failed { verdict, clean_runs, replay } = failed;
        let own_bytes: usize = runner.copies.sources().iter().map(|it| it.text.len()).sum();
        let most = if own_bytes > OWN_BYTES { HEAVY_PROJECT_BYTES } else { HEAVY_BYTES };
        let is_heavy = replay.as_ref().is_some_and(|replay| replay.products[0].len() > most)
            || (verdict.time() > HEAVY_TIME && !verdict.outcome.is_stall());
        Self {
            runner,
            rate: Rate::new(&verdict, clean_runs),
            has_true_lines: runner.copies.has_true_lines(&texts),
            is_heavy,
            identity: key((&texts, &verdict.tool, verdict.arch)),
            failure: verdict,
            texts,
            replay,
            slim: OnceLock::new(),
            verdicts: Mutex::default(),
        }
    }

    /// Measures the rate, and checks that the failing stage fails alone too.
    pub fn calibrate(&mut self) -> Result<()> {
        /// After this many runs of the stage alone with no failure, it is taken to need nvcc around
        /// it.
        const MAX_RUNS_ALONE: usize = 30;
        let cache = &self.runner.cache;
        let key = key((self.identity, "rate"));
        let kept: Option<Calibration> =
            cache.read(key).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some(Calibration { rate, can_replay }) = kept {
            self.rate = rate;
            self.replay.take_if(|_| !can_replay);
        } else if self.slim.get().is_some() {
            self.rate = self.rate.after(true);
        }
        while !self.rate.is_measured() {
            let whole =
                || self.run_whole(&self.texts, &self.runner.build, self.runner.monitor.limits.cpu);
            let verdict = match (&self.replay, self.ptxas(), self.front_end_input()) {
                (Some(replay), Some((_, ptx)), _) => {
                    self.run_from(replay, replay.chain.len() - 1, ptx, &[])?
                }
                (_, _, Some(input)) => self.run_front_end(input)?,
                _ => whole()?,
            };
            let is_same = verdict.is_like(&self.failure);
            // Either the crash is rare, or it needs something that only nvcc itself gives the
            // stage.
            let is_never_alone = !is_same && self.replay.is_some() && self.rate.failures == 1;
            if is_never_alone
                && (self.rate.runs >= MAX_RUNS_ALONE
                    || self.rate.runs == 1 && whole()?.is_like(&self.failure))
            {
                self.replay = None;
                self.rate = Rate { failures: 1, runs: self.rate.runs.min(2), ..self.rate };
                continue;
            }
            self.rate = self.rate.after(is_same);
            // Where ten such runs would take much of a heavy file's allowance, two have to do.
            let cheap = self.failure.time() / if self.ptxas().is_some() { 10 } else { 4 };
            if self.is_heavy && self.rate.is_steady() && verdict.time() > cheap {
                self.rate.may_be_rare = false;
            }
            let measured = Calibration { rate: self.rate, can_replay: self.replay.is_some() };
            cache.write(key, &serde_json::to_vec(&measured)?);
        }
        Ok(())
    }

    /// Runs only the failing stage and what feeds it. For one self-contained text, give it as the
    /// main file's.
    pub fn ask(&self, texts: &Texts, certainty: Certainty) -> Result<Answer> {
        Ok(self.answer(&self.verdict_on(texts, certainty)?))
    }

    /// What `ask` goes by.
    pub fn verdict_on(&self, texts: &Texts, certainty: Certainty) -> Result<Verdict> {
        let run = || match &self.replay {
            Some(replay) => self.runner.in_work_dir(texts, |work_dir| {
                self.run_steps(work_dir, replay, &replay.script, &replay.chain, self.search_limit())
            }),
            None => {
                let mut quiet = self.runner.build.clone();
                quiet.flags.arguments.push("-w".into());
                self.run_whole(texts, &quiet, self.search_limit())
            }
        };
        self.cached(("stage", texts), self.runs(certainty), run)
    }

    /// How many probes may run at once.
    pub fn jobs(&self) -> usize {
        if self.failure.outcome.cause() == Some(Cause::OutOfMemory) {
            1
        } else {
            self.runner.monitor.jobs
        }
    }

    /// What the failing front end read, or less of it that fails too.
    pub fn front_end_input(&self) -> Option<&[u8]> {
        let whole = &self.replay.as_ref()?.products[0];
        Some(self.slim.get().map_or(whole, |slim| &slim.text))
    }

    pub fn least_library_bytes(&self) -> Option<usize> {
        self.slim.get()?.least_library_bytes
    }

    /// Like `ask`, for an edited `front_end_input`. It saves the preprocessor's run.
    pub fn ask_preprocessed(&self, bytes: &[u8], certainty: Certainty) -> Result<Answer> {
        Ok(self.answer(&self.verdict_on_preprocessed(bytes, certainty)?))
    }

    pub fn verdict_on_preprocessed(&self, bytes: &[u8], certainty: Certainty) -> Result<Verdict> {
        self.cached(bytes, self.runs(certainty), || self.run_front_end(bytes))
    }

    /// Runs the stages from the front end to the one that failed, once.
    fn run_front_end(&self, input: &[u8]) -> Result<Verdict> {
        let replay = self.replay.as_ref().context("the failing stage cannot run alone")?;
        self.run_from(replay, 1, input, &[])
    }

    /// About what it takes to get to the failing stage for one architecture, and what a whole
    /// compile takes.
    pub fn estimated_times(&self) -> (Duration, Duration) {
        let (Some(replay), total) = (&self.replay, self.failure.time()) else {
            return (self.failure.time(), self.failure.time());
        };
        let latest = self.failure.steps.iter().rev().take(replay.chain.len());
        let chain: Duration = latest.map(|step| step.time).sum();
        let ciccs = replay.script.steps.iter().filter(|step| step.is(Stage::Cicc)).count();
        // The host's side costs about as much again as one and a half architectures.
        let has_host = replay.script.steps.iter().any(|step| step.is(Stage::Cudafe));
        (chain, total.max(chain.mul_f64(ciccs as f64 + if has_host { 1.5 } else { 0.0 })))
    }

    pub fn answer(&self, verdict: &Verdict) -> Answer {
        if verdict.compiles() {
            Answer::Passes
        } else if verdict.is_like(&self.failure) {
            Answer::Same
        } else if verdict.is_breakdown() {
            Answer::Different
        } else {
            Answer::Invalid
        }
    }

    /// The CPU time that a stage may take. When the failure is a hang, each probe that still hangs
    /// costs all of it, so it is divided by `divisor`.
    fn cpu_limit(&self, divisor: u32) -> Duration {
        let cpu = self.runner.monitor.limits.cpu;
        let is_hang = self.failure.outcome.cause() == Some(Cause::Hang);
        if is_hang { (cpu / divisor).max(Duration::from_secs(3)).min(cpu) } else { cpu }
    }

    /// The same for a probe that only looks for the failure. Code that crashes at once may take
    /// minutes to compile without its culprit, and by then the answer is long known.
    fn search_limit(&self) -> Duration {
        let limit = self.cpu_limit(6);
        if self.failure.outcome.is_stall() {
            return limit;
        }
        limit.min((self.failure.time() * 3).max(Duration::from_secs(5)))
    }

    fn runs(&self, certainty: Certainty) -> usize {
        match certainty {
            // No proof rests on a probe, so a heavy file risks a less exact line for the time.
            Certainty::Settled if !self.is_heavy => self.rate.probe_runs(),
            _ => self.rate.screening_runs(),
        }
    }

    /// Like `repeated`, but earlier runs for the same question count.
    fn cached(
        &self,
        question: impl Hash,
        runs: usize,
        run: impl Fn() -> Result<Verdict>,
    ) -> Result<Verdict> {
        let key = key((self.identity, question));
        let known = lock(&self.verdicts).get(&key).cloned();
        let verdict = match known.or_else(|| self.runner.cache.verdict(key)) {
            Some((verdict, done)) if done >= runs || !verdict.compiles() => return Ok(verdict),
            Some((_, done)) => repeated(runs - done, run)?,
            None => repeated(runs, run)?,
        };
        self.runner.cache.keep_verdict(key, &verdict, runs);
        lock(&self.verdicts).insert(key, (verdict.clone(), runs));
        Ok(verdict)
    }

    fn run_whole(&self, texts: &Texts, build: &Build, cpu: Duration) -> Result<Verdict> {
        self.runner.in_work_dir(texts, |work_dir| self.runner.compile(work_dir, build, cpu))
    }

    /// Runs the chain from its step `first`, which reads `input`. The last step gets the `options`.
    fn run_from(
        &self,
        replay: &Replay,
        first: usize,
        input: &[u8],
        options: &[&str],
    ) -> Result<Verdict> {
        let mut steps = replay.chain[first..].to_vec();
        if let Some(last) = steps.last_mut() {
            last.words.extend(options.iter().map(|option| (*option).to_owned()));
        }
        self.runner.in_work_dir(&self.texts, |work_dir| {
            work_dir.write(steps[0].input().unwrap_or_default(), input)?;
            self.run_steps(work_dir, replay, &replay.script, &steps, self.search_limit())
        })
    }

    fn run_steps(
        &self,
        work_dir: &WorkDir,
        replay: &Replay,
        script: &Script,
        steps: &[Step],
        cpu: Duration,
    ) -> Result<Verdict> {
        for (name, bytes) in &replay.module_ids {
            work_dir.write(name, bytes)?;
        }
        self.runner.replay(work_dir, script, steps, cpu)
    }
}

/// The first failure in so many runs, or else the last success.
fn repeated(runs: usize, run: impl Fn() -> Result<Verdict>) -> Result<Verdict> {
    let mut verdict = run()?;
    for _ in 1..runs {
        if verdict.compiles() {
            verdict = run()?;
        }
    }
    Ok(verdict)
}
