//! A confirmed failure, and the question whether other texts have it too.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::copies::Texts;
use super::lab::{Bench, Build, Lab};
use super::lock;
use super::monitor::in_parallel;
use super::script::{Script, Step};
use super::verdict::Verdict;
use crate::failure::Cause;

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

/// A whole compile that failed, and the files that it left.
pub struct Failed {
    pub verdict: Verdict,
    /// The runs before it that compiled.
    pub clean_runs: usize,
    /// The failing stage and those that feed it, if they can run alone.
    replay: Option<Replay>,
}

struct Replay {
    script: Script,
    /// The preprocessor first.
    chain: Vec<Step>,
    /// What each step but the last wrote.
    products: Vec<Vec<u8>>,
    module_ids: Vec<(String, Vec<u8>)>,
}

pub enum Confirmation {
    Compiles { verdict: Verdict, clean_runs: usize },
    Fails(Box<Failed>),
}

/// Compiles the whole file once, with the user's own build.
pub fn confirm(lab: &Lab, texts: &Texts) -> Result<Confirmation> {
    lab.on_bench(texts, |bench| {
        let verdict = lab.compile(bench, &lab.build, lab.monitor.limits.cpu)?;
        if verdict.compiles() {
            return Ok(Confirmation::Compiles { verdict, clean_runs: 1 });
        }
        let replay = if verdict.is_breakdown() { Replay::of(lab, bench, &verdict)? } else { None };
        Ok(Confirmation::Fails(Box::new(Failed { verdict, clean_runs: 0, replay })))
    })
}

impl Confirmation {
    /// The last run, and how many compiled.
    pub fn summary(&self) -> (&Verdict, usize) {
        match self {
            Self::Compiles { verdict, clean_runs } => (verdict, *clean_runs),
            Self::Fails(failed) => (&failed.verdict, failed.clean_runs),
        }
    }

    /// Compiles the unedited file again until it fails, in case the crash is rare. A cancel only ends the trying.
    pub fn retried(self, lab: &Lab, attempts: usize, patience: Duration) -> Result<Self> {
        let Self::Compiles { verdict, mut clean_runs } = self else { return Ok(self) };
        let started = Instant::now();
        while clean_runs < attempts && started.elapsed() < patience {
            lab.monitor.begin("It compiles; trying again in case the crash is rare");
            let width = lab.monitor.jobs.min(attempts - clean_runs).min(4);
            let batch = match in_parallel(width, &vec![(); width], |()| confirm(lab, &Texts::new())) {
                Err(_) if lab.monitor.cancel.is_cancelled() => break,
                batch => batch?,
            };
            clean_runs += batch.iter().map(|it| it.summary().1).sum::<usize>();
            if let Some(Self::Fails(failed)) = batch.into_iter().find(|it| matches!(it, Self::Fails(_))) {
                return Ok(Self::Fails(Box::new(Failed { clean_runs, ..*failed })));
            }
        }
        Ok(Self::Compiles { verdict, clean_runs })
    }
}

impl Replay {
    fn of(lab: &Lab, bench: &Bench, verdict: &Verdict) -> Result<Option<Self>> {
        let Some(stage) = verdict.stage() else { return Ok(None) };
        let script = lab.script(&lab.build)?;
        let Some(chain) = script.chain_to(stage, verdict.arch) else { return Ok(None) };
        let products: Option<Vec<_>> = chain[1..].iter().map(|step| bench.read(step.input()?)).collect();
        Ok(products.map(|products| Self { script, chain, products, module_ids: bench.module_ids() }))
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
    verdicts: Mutex<FxHashMap<u128, Verdict>>,
}

impl<'a> Probe<'a> {
    /// Measures the rate, and checks that the failing stage fails alone too.
    pub fn new(lab: &'a Lab<'a>, texts: Texts, failed: Failed) -> Result<Self> {
        let Failed { verdict, clean_runs, replay } = failed;
        let rate = Rate { failures: 1, runs: 1 + clean_runs };
        let mut probe = Self { lab, failure: verdict, rate, texts, replay, verdicts: Mutex::default() };
        // A stall is costly to repeat, and what the compiler refuses it refuses every time.
        let is_crash = probe.failure.outcome.cause() == Some(Cause::Crash);
        if probe.failure.outcome.is_stall() {
            return Ok(probe);
        }
        let alone = |probe: &Self| match &probe.replay {
            Some(replay) => {
                probe.run_from(replay, replay.chain.len() - 1, &replay.products[replay.products.len() - 1], &[])
            }
            None => probe.run_whole(&probe.texts, &lab.build, lab.monitor.limits.cpu),
        };
        let (steady, enough) = if is_crash { (3, 5) } else { (2, 2) };
        while probe.rate.runs < MAX_REPEATS
            && probe.rate.failures < if probe.rate.repeats() == 1 { steady } else { enough }
        {
            let is_same = alone(&probe)?.is_like(&probe.failure);
            let is_first_miss = !is_same && probe.rate.repeats() == 1 && probe.rate.failures == 1;
            let whole = || probe.run_whole(&probe.texts, &lab.build, lab.monitor.limits.cpu);
            // Either the crash is rare, or it needs something that only nvcc itself gives the stage.
            if is_first_miss && probe.replay.is_some() && whole()?.is_like(&probe.failure) {
                probe.replay = None;
                continue;
            }
            probe.rate.failures += usize::from(is_same);
            probe.rate.runs += 1;
            if probe.rate.runs == MAX_REPEATS / 2 && probe.rate.failures == 1 {
                probe.replay = None;
            }
        }
        Ok(probe)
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

    /// Whether another build gets through the failing stage. For a front end, that saves most of a compile.
    pub fn screen(&self, build: &Build) -> Result<Verdict> {
        let script = self.replay.as_ref().map(|_| self.lab.script(build)).transpose()?.unwrap_or_default();
        let chain = self.failure.stage().and_then(|stage| script.chain_to(stage, self.failure.arch));
        let (Some(replay), Some(chain)) =
            (&self.replay, chain.filter(|chain| chain.len() == 2 && self.failure.arch.is_none()))
        else {
            return self.compile(&self.texts, build);
        };
        let run = || self.lab.on_bench(&self.texts, |bench| self.run_steps(bench, replay, &script, &chain));
        self.settled(format!("screen {:?} {:?}", build.nvcc, build.flags.arguments).as_bytes(), run)
    }

    /// How many probes may run at once.
    pub fn jobs(&self) -> usize {
        if self.failure.outcome.cause() == Some(Cause::OutOfMemory) { 1 } else { self.lab.monitor.jobs }
    }

    /// What the failing front end read.
    pub fn preprocessed(&self) -> Option<&[u8]> {
        Some(&self.replay.as_ref()?.products[0])
    }

    /// Like `ask`, for an edited `preprocessed`. It saves the preprocessor's run.
    pub fn ask_preprocessed(&self, bytes: &[u8]) -> Result<Answer> {
        let Some(replay) = &self.replay else { return Ok(Answer::Invalid) };
        Ok(self.answer(&self.settled(bytes, || self.run_from(replay, 1, bytes, &[]))?))
    }

    /// When ptxas failed: its command, and the PTX that it read.
    pub fn ptxas(&self) -> Option<(&Step, &[u8])> {
        let replay = self.replay.as_ref()?;
        Some((replay.chain.last().filter(|step| step.tool() == "ptxas")?, replay.products.last()?))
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
