//! A confirmed failure, and the question whether other texts have it too.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::confirm::{Failed, Replay};
use super::copies::Texts;
use super::lab::{Bench, Build, Lab};
use super::locate::slimmed;
use super::lock;
use super::script::{Script, Step};
use super::verdict::Verdict;
use crate::failure::Cause;
use crate::rules::Stage;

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

/// How often the failure comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub failures: usize,
    pub runs: usize,
}

const MAX_REPEATS: usize = 60;
/// The chance, at most, that a probe misses a failure that is there.
const MISS: f64 = 0.01;

impl Rate {
    /// How many clean runs show that the failure is gone.
    pub fn repeats(self) -> usize {
        if self.failures >= self.runs {
            return 1;
        }
        // One more clean run is assumed, since a rate from few runs may be too high.
        let clean = 1.0 - self.failures as f64 / (self.runs + 1) as f64;
        ((MISS.ln() / clean.ln()).ceil() as usize).clamp(2, MAX_REPEATS)
    }
}

/// Answers are cached by content, and a clean run is repeated as the failure's rate requires. Threads may share it.
pub struct Probe<'a> {
    pub lab: &'a Lab<'a>,
    pub failure: Verdict,
    pub rate: Rate,
    /// The texts that failed.
    pub texts: Texts,
    replay: Option<Replay>,
    /// The preprocessed text without the unused parts of system headers, if that fails too.
    slim: Option<Vec<u8>>,
    verdicts: Mutex<FxHashMap<u128, Verdict>>,
}

impl<'a> Probe<'a> {
    /// Measures the rate, and checks that the failing stage fails alone too.
    pub fn new(lab: &'a Lab<'a>, texts: Texts, failed: Failed) -> Result<Self> {
        let Failed { verdict, clean_runs, replay } = failed;
        let rate = Rate { failures: 1, runs: 1 + clean_runs };
        let mut probe = Self { lab, failure: verdict, rate, texts, replay, slim: None, verdicts: Mutex::default() };
        // A stall is costly to repeat.
        if probe.failure.outcome.is_stall() {
            return Ok(probe);
        }
        if let Some(slim) = slimmed(&probe)? {
            probe.slim = Some(slim);
            probe.rate = Rate { failures: 2, runs: rate.runs + 1 };
        }
        probe.measure_rate()?;
        Ok(probe)
    }

    fn measure_rate(&mut self) -> Result<()> {
        // What the compiler refuses, it refuses every time.
        let (if_steady, if_not) = if self.failure.outcome.cause() == Some(Cause::Crash) { (4, 6) } else { (2, 2) };
        while self.rate.runs < MAX_REPEATS
            && self.rate.failures < if self.rate.repeats() == 1 { if_steady } else { if_not }
        {
            let whole = || self.run_whole(&self.texts, &self.lab.build, self.lab.monitor.limits.cpu);
            let verdict = match (&self.replay, self.ptxas(), self.front_end_input()) {
                (Some(replay), Some((_, ptx)), _) => self.run_from(replay, replay.chain.len() - 1, ptx, &[])?,
                (_, _, Some(input)) => self.run_front_end(input)?,
                _ => whole()?,
            };
            let is_same = verdict.is_like(&self.failure);
            // Either the crash is rare, or it needs something that only nvcc itself gives the stage.
            let is_never_alone = !is_same && self.replay.is_some() && self.rate.failures == 1;
            if is_never_alone
                && (self.rate.runs >= MAX_REPEATS / 2 || self.rate.runs == 1 && whole()?.is_like(&self.failure))
            {
                (self.replay, self.rate) = (None, Rate { failures: 1, runs: self.rate.runs.min(2) });
                continue;
            }
            self.rate = Rate { failures: self.rate.failures + usize::from(is_same), runs: self.rate.runs + 1 };
        }
        Ok(())
    }

    /// Runs only the failing stage and what feeds it. For one self-contained text, give it as the main file's.
    pub fn ask(&self, texts: &Texts) -> Result<Answer> {
        let verdict = self.settled(format!("stage {texts:?}").as_bytes(), || match &self.replay {
            Some(replay) => {
                self.lab.on_bench(texts, |bench| self.run_steps(bench, replay, &replay.script, &replay.chain))
            }
            None => {
                let mut quiet = self.lab.build.clone();
                quiet.flags.arguments.push("-w".into());
                self.run_whole(texts, &quiet, self.patience(6))
            }
        })?;
        Ok(self.answer(&verdict))
    }

    /// Compiles the whole file, with any compiler and flags.
    pub fn compile(&self, texts: &Texts, build: &Build) -> Result<Verdict> {
        let key = format!("whole {:?} {:?} {texts:?}", build.nvcc, build.flags.arguments);
        self.settled(key.as_bytes(), || self.run_whole(texts, build, self.patience(3)))
    }

    /// Whether another build gets through the failing stage. It saves most of a compile where cudafe++ fails, or
    /// where the build preprocesses as the user's does.
    pub fn screen(&self, build: &Build) -> Result<Verdict> {
        let (Some(replay), Some(stage)) = (&self.replay, self.failure.stage()) else {
            return self.compile(&self.texts, build);
        };
        let script = self.lab.script(build)?;
        let Some(chain) = script.chain_to(stage, self.failure.arch) else { return self.compile(&self.texts, build) };
        let slim = self.slim.as_ref().filter(|_| chain[0] == replay.chain[0]);
        if slim.is_none() && stage != Stage::Cudafe {
            return self.compile(&self.texts, build);
        }
        let run = |bench: &Bench| {
            slim.map_or(Ok(()), |slim| bench.write(chain[1].input().unwrap_or_default(), slim))?;
            self.run_steps(bench, replay, &script, &chain[usize::from(slim.is_some())..])
        };
        let key = format!("screen {:?} {:?}", build.nvcc, build.flags.arguments);
        self.settled(key.as_bytes(), || self.lab.on_bench(&self.texts, run))
    }

    /// How many probes may run at once.
    pub fn jobs(&self) -> usize {
        if self.failure.outcome.cause() == Some(Cause::OutOfMemory) { 1 } else { self.lab.monitor.jobs }
    }

    /// What the failing front end read, or less of it that fails too.
    pub fn front_end_input(&self) -> Option<&[u8]> {
        Some(self.slim.as_ref().unwrap_or(&self.replay.as_ref()?.products[0]))
    }

    /// Like `ask`, for an edited `front_end_input`. It saves the preprocessor's run.
    pub fn ask_preprocessed(&self, bytes: &[u8]) -> Result<Answer> {
        Ok(self.answer(&self.settled(bytes, || self.run_front_end(bytes))?))
    }

    /// Runs the stages from the front end to the one that failed, once.
    pub fn run_front_end(&self, input: &[u8]) -> Result<Verdict> {
        self.run_from(self.replay.as_ref().context("the failing stage cannot run alone")?, 1, input, &[])
    }

    /// When ptxas failed: its command, and the PTX that it read.
    pub fn ptxas(&self) -> Option<(&Step, &[u8])> {
        let replay = self.replay.as_ref()?;
        Some((replay.chain.last().filter(|step| step.is(Stage::Ptxas))?, replay.products.last()?))
    }

    /// Runs only the failing ptxas, with more options.
    pub fn ask_ptxas(&self, options: &[&str]) -> Result<Answer> {
        let (Some(replay), Some((_, ptx))) = (&self.replay, self.ptxas()) else { return Ok(Answer::Invalid) };
        let run = || self.run_from(replay, replay.chain.len() - 1, ptx, options);
        Ok(self.answer(&self.settled(format!("ptxas {options:?}").as_bytes(), run)?))
    }

    fn answer(&self, verdict: &Verdict) -> Answer {
        match verdict {
            _ if verdict.compiles() => Answer::Passes,
            _ if verdict.is_like(&self.failure) => Answer::Same,
            _ if verdict.is_breakdown() => Answer::Different,
            _ => Answer::Invalid,
        }
    }

    /// The CPU time of a stage. Each probe that still hangs costs all of it, so it is cut by `divisor` then.
    fn patience(&self, divisor: u32) -> Duration {
        let cpu = self.lab.monitor.limits.cpu;
        let is_hang = self.failure.outcome.cause() == Some(Cause::Hang);
        if is_hang { (cpu / divisor).max(Duration::from_secs(3)).min(cpu) } else { cpu }
    }

    fn settled(&self, content: &[u8], run: impl Fn() -> Result<Verdict>) -> Result<Verdict> {
        let key = xxh3_128(content);
        if let Some(known) = lock(&self.verdicts).get(&key) {
            return Ok(known.clone());
        }
        let mut verdict = run()?;
        for _ in 1..self.rate.repeats() {
            if verdict.compiles() {
                verdict = run()?;
            }
        }
        lock(&self.verdicts).insert(key, verdict.clone());
        Ok(verdict)
    }

    fn run_whole(&self, texts: &Texts, build: &Build, cpu: Duration) -> Result<Verdict> {
        self.lab.on_bench(texts, |bench| self.lab.compile(bench, build, cpu))
    }

    /// Runs the chain from its step `first`, which reads `input`. The last step gets the `options`.
    fn run_from(&self, replay: &Replay, first: usize, input: &[u8], options: &[&str]) -> Result<Verdict> {
        let mut steps = replay.chain[first..].to_vec();
        steps.last_mut().into_iter().for_each(|last| last.words.extend(options.iter().map(|it| (*it).to_owned())));
        self.lab.on_bench(&self.texts, |bench| {
            bench.write(steps[0].input().unwrap_or_default(), input)?;
            self.run_steps(bench, replay, &replay.script, &steps)
        })
    }

    fn run_steps(&self, bench: &Bench, replay: &Replay, script: &Script, steps: &[Step]) -> Result<Verdict> {
        replay.module_ids.iter().try_for_each(|(name, bytes)| bench.write(name, bytes))?;
        self.lab.replay(bench, script, steps, self.patience(6))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rarer_failures_need_more_clean_runs() {
        let repeats = |failures, runs| Rate { failures, runs }.repeats();
        assert_eq!([repeats(3, 3), repeats(5, 6), repeats(5, 10), repeats(5, 50), repeats(1, 60)], [1, 4, 8, 45, 60]);
    }
}
