//! A confirmed failure, and the question whether other texts have it too.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::confirm::{Failed, Replay};
use super::copies::Texts;
use super::rate::Rate;
use super::runner::{Build, Runner, WorkDir};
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
    replay: Option<Replay>,
    /// The preprocessed text without the unused parts of system headers, if that fails too.
    slim: Option<Vec<u8>>,
    /// By the hash of what was asked: the last verdict, and how many runs it took.
    verdicts: Mutex<FxHashMap<u128, (Verdict, usize)>>,
}

impl<'a> Probe<'a> {
    /// It has seen one failure; `calibrate` makes its answers reliable.
    pub fn new(runner: &'a Runner<'a>, texts: Texts, failed: Failed) -> Self {
        let Failed { verdict, clean_runs, replay } = failed;
        let rate = Rate::new(&verdict, clean_runs);
        let (has_true_lines, verdicts) = (runner.copies.has_true_lines(&texts), Mutex::default());
        Self { runner, failure: verdict, rate, texts, has_true_lines, replay, slim: None, verdicts }
    }

    /// Measures the rate, and checks that the failing stage fails alone too. `slim` is a smaller
    /// input for the front end that was seen to fail.
    pub fn calibrate(&mut self, slim: Option<Vec<u8>>) -> Result<()> {
        if slim.is_some() {
            self.slim = slim;
            self.rate = self.rate.after(true);
        }
        /// After this many runs of the stage alone with no failure, it is taken to need nvcc around
        /// it.
        const MAX_RUNS_ALONE: usize = 30;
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
        }
        Ok(())
    }

    /// Runs only the failing stage and what feeds it. For one self-contained text, give it as the
    /// main file's.
    pub fn ask(&self, texts: &Texts, certainty: Certainty) -> Result<Answer> {
        let run = || match &self.replay {
            Some(replay) => self.runner.in_work_dir(texts, |work_dir| {
                self.run_steps(work_dir, replay, &replay.script, &replay.chain)
            }),
            None => {
                let mut quiet = self.runner.build.clone();
                quiet.flags.arguments.push("-w".into());
                self.run_whole(texts, &quiet, self.cpu_limit(6))
            }
        };
        let key = format!("stage {texts:?}");
        let verdict = self.cached(key.as_bytes(), self.runs(certainty), run)?;
        Ok(self.answer(&verdict))
    }

    /// Compiles the whole file, with any compiler and flags. A success is repeated until it is a
    /// proof.
    pub fn compile(&self, texts: &Texts, build: &Build) -> Result<Verdict> {
        let key = format!("whole {:?} {:?} {texts:?}", build.nvcc, build.flags.arguments);
        self.cached(key.as_bytes(), 1, || {
            self.runner.in_work_dir(texts, |work_dir| self.prove(work_dir, build))
        })
    }

    /// Compiles the whole file, and repeats a success until it cannot be luck. The earlier stages
    /// have left the failing stage's input in the scratch folder, so only that one runs again.
    fn prove(&self, work_dir: &WorkDir, build: &Build) -> Result<Verdict> {
        let (cpu, runs) = (self.cpu_limit(3), self.rate.proof_runs());
        let whole = self.runner.compile(work_dir, build, cpu)?;
        if !whole.compiles() || runs == 1 {
            return Ok(whole);
        }
        let script = self.runner.script(build)?;
        let mut step = match self.failure.stage() {
            Some(stage) if self.replay.is_some() => {
                script.chain_to(stage, self.failure.arch).and_then(|mut chain| chain.pop())
            }
            _ => None,
        };
        let mut clean_runs = 1;
        while clean_runs < runs {
            let again = match &step {
                Some(step) => {
                    self.runner.replay(work_dir, &script, std::slice::from_ref(step), cpu)?
                }
                None => self.runner.compile(work_dir, build, cpu)?,
            };
            if again.compiles() {
                clean_runs += 1;
            } else if again.is_breakdown() || step.is_none() {
                return Ok(again);
            } else {
                // An ordinary error from the stage alone only shows that this build cannot run it
                // alone, so the remaining runs are whole compiles.
                step = None;
            }
        }
        Ok(whole)
    }

    /// A cheap test of whether another build gets through the failing stage. There is one only if
    /// cudafe++ is what fails, or if the build preprocesses as the user's does, so that the slim
    /// input serves. A build that passes has yet to be proven.
    pub fn screen(&self, build: &Build) -> Result<Option<Verdict>> {
        let (Some(replay), Some(stage)) = (&self.replay, self.failure.stage()) else {
            return Ok(None);
        };
        let script = self.runner.script(build)?;
        let Some(chain) = script.chain_to(stage, self.failure.arch) else { return Ok(None) };
        let slim = match &self.slim {
            Some(slim) if chain[0] == replay.chain[0] => Some(slim),
            _ => None,
        };
        if slim.is_none() && stage != Stage::Cudafe {
            return Ok(None);
        }
        let run = |work_dir: &WorkDir| {
            let mut steps = &chain[..];
            if let Some(slim) = slim {
                // The slim text takes the place of the preprocessor's output.
                work_dir.write(chain[1].input().unwrap_or_default(), slim)?;
                steps = &chain[1..];
            }
            self.run_steps(work_dir, replay, &script, steps)
        };
        repeated(self.rate.screening_runs(), || self.runner.in_work_dir(&self.texts, run)).map(Some)
    }

    /// Like `screen`, by a whole compile.
    pub fn screen_whole(&self, build: &Build) -> Result<Verdict> {
        if self.rate.proof_runs() == 1 {
            // That is the proof already, and is kept as one.
            return self.compile(&Texts::new(), build);
        }
        repeated(self.rate.screening_runs(), || {
            self.run_whole(&Texts::new(), build, self.cpu_limit(3))
        })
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
        Some(self.slim.as_ref().unwrap_or(&self.replay.as_ref()?.products[0]))
    }

    /// Like `ask`, for an edited `front_end_input`. It saves the preprocessor's run.
    pub fn ask_preprocessed(&self, bytes: &[u8], certainty: Certainty) -> Result<Answer> {
        let verdict = self.cached(bytes, self.runs(certainty), || self.run_front_end(bytes))?;
        Ok(self.answer(&verdict))
    }

    /// Runs the stages from the front end to the one that failed, once.
    pub fn run_front_end(&self, input: &[u8]) -> Result<Verdict> {
        let replay = self.replay.as_ref().context("the failing stage cannot run alone")?;
        self.run_from(replay, 1, input, &[])
    }

    /// When ptxas failed: its command, and the PTX that it read.
    pub fn ptxas(&self) -> Option<(&Step, &[u8])> {
        let replay = self.replay.as_ref()?;
        Some((replay.chain.last().filter(|step| step.is(Stage::Ptxas))?, replay.products.last()?))
    }

    /// Runs only the failing ptxas, with more options.
    pub fn ask_ptxas(&self, options: &[&str], certainty: Certainty) -> Result<Answer> {
        let (Some(replay), Some((_, ptx))) = (&self.replay, self.ptxas()) else {
            return Ok(Answer::Invalid);
        };
        let run = || self.run_from(replay, replay.chain.len() - 1, ptx, options);
        let key = format!("ptxas {options:?}");
        let verdict = self.cached(key.as_bytes(), self.runs(certainty), run)?;
        Ok(self.answer(&verdict))
    }

    fn answer(&self, verdict: &Verdict) -> Answer {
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

    fn runs(&self, certainty: Certainty) -> usize {
        match certainty {
            Certainty::Screening => self.rate.screening_runs(),
            Certainty::Settled => self.rate.probe_runs(),
        }
    }

    /// Like `repeated`, but earlier runs with the same content count.
    fn cached(
        &self,
        content: &[u8],
        runs: usize,
        run: impl Fn() -> Result<Verdict>,
    ) -> Result<Verdict> {
        let key = xxh3_128(content);
        let known = lock(&self.verdicts).get(&key).cloned();
        let verdict = match known {
            Some((verdict, done)) if done >= runs || !verdict.compiles() => return Ok(verdict),
            Some((_, done)) => repeated(runs - done, run)?,
            None => repeated(runs, run)?,
        };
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
            self.run_steps(work_dir, replay, &replay.script, &steps)
        })
    }

    fn run_steps(
        &self,
        work_dir: &WorkDir,
        replay: &Replay,
        script: &Script,
        steps: &[Step],
    ) -> Result<Verdict> {
        for (name, bytes) in &replay.module_ids {
            work_dir.write(name, bytes)?;
        }
        self.runner.replay(work_dir, script, steps, self.cpu_limit(6))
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
