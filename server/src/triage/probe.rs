//! A confirmed failure, and the question whether other texts have it too.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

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

/// Runs the stages from the front end on a preprocessed text.
pub type Compile<'a> = dyn Fn(&[u8]) -> Result<Verdict> + 'a;

/// A preprocessed text with less in it, and what the compiler did with it.
pub struct Cut {
    pub text: Vec<u8>,
    pub verdict: Verdict,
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
    /// The preprocessed text without the parts that the failure does not need, if that fails too.
    pub slim: OnceLock<Vec<u8>>,
    /// Set if `slim` lacks the libraries of this size and more.
    pub least_library_bytes: Option<usize>,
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
            least_library_bytes: None,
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
        let kept: Option<[usize; 4]> =
            cache.read(key).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some([failures, runs, may_be_rare, can_replay]) = kept {
            self.rate = Rate { failures, runs, may_be_rare: may_be_rare == 1 };
            self.replay.take_if(|_| can_replay == 0);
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
            let Rate { failures, runs, may_be_rare } = self.rate;
            let measured = [failures, runs, may_be_rare.into(), self.replay.is_some().into()];
            cache.write(key, format!("{measured:?}").as_bytes());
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
                self.run_steps(work_dir, replay, &replay.script, &replay.chain)
            }),
            None => {
                let mut quiet = self.runner.build.clone();
                quiet.flags.arguments.push("-w".into());
                self.run_whole(texts, &quiet, self.cpu_limit(6))
            }
        };
        self.cached(("stage", texts), self.runs(certainty), run)
    }

    /// Compiles the whole file, with any compiler and flags. A success is repeated until it is a
    /// proof.
    pub fn compile(&self, texts: &Texts, build: &Build) -> Result<Verdict> {
        self.cached(("whole", &build.program, &build.flags.arguments, texts), 1, || {
            self.runner.in_work_dir(texts, |work_dir| self.prove(work_dir, build))
        })
    }

    /// Compiles the whole file, and repeats a success until it cannot be luck. The earlier stages
    /// have left the failing stage's input in the scratch folder, so only that one runs again.
    fn prove(&self, work_dir: &WorkDir, build: &Build) -> Result<Verdict> {
        let (cpu, runs) = (self.cpu_limit(3), self.rate.proof_runs());
        let whole = if self.is_heavy && self.replay.is_some() {
            self.runner.compile_stepwise(work_dir, build, cpu)?
        } else {
            self.runner.compile(work_dir, build, cpu)?
        };
        if !whole.compiles() || runs == 1 || self.repeats_screening() {
            return Ok(whole);
        }
        let script = self.runner.script(build)?;
        let mut step = self.failing_step(&script).filter(|_| self.replay.is_some()).cloned();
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

    /// A cheap test of whether other texts or another build get through the failing stage. What
    /// passes has yet to be proven. `None` if the stage cannot run alone.
    ///
    /// `cut` compiles a preprocessed text with less in it, if it can.
    pub fn screen(
        &self,
        texts: &Texts,
        build: &Build,
        cut: impl Fn(&[u8], &Compile) -> Result<Option<Cut>>,
    ) -> Result<Option<Verdict>> {
        let (Some(replay), Some(stage)) = (&self.replay, self.failure.stage()) else {
            return Ok(None);
        };
        let script = self.runner.script(build)?;
        let chain = self.failing_step(&script).and_then(|step| script.chain_to(stage, step.arch()));
        let Some(chain) = chain else { return Ok(None) };
        let run = |work_dir: &WorkDir| {
            let input = chain[1].input().unwrap_or_default();
            let compile = |text: &[u8]| {
                work_dir.write(input, text)?;
                self.run_steps(work_dir, replay, &script, &chain[1..])
            };
            if chain[0] == replay.chain[0] && *texts == self.texts {
                return compile(self.front_end_input().unwrap_or_default());
            }
            let verdict = self.run_steps(work_dir, replay, &script, &chain[..1])?;
            let Some(text) = work_dir.read(input).filter(|_| verdict.compiles()) else {
                return Ok(verdict);
            };
            match cut(&text, &compile)? {
                Some(cut) => Ok(cut.verdict),
                None => compile(&text),
            }
        };
        let question = ("screen", &build.program, &build.flags.arguments, texts);
        let run = || self.runner.in_work_dir(texts, run);
        let runs = if self.repeats_screening() { Rate::proof_runs } else { Rate::screening_runs };
        self.cached(question, runs(self.rate), run).map(Some)
    }

    /// Whether it is the screening that shows a success to be no luck, since the stage is far
    /// cheaper there than in the whole compile.
    pub fn repeats_screening(&self) -> bool {
        self.least_library_bytes.is_some() && self.ptxas().is_none()
    }

    /// The one that stands for it in another build, which may leave out its architecture.
    fn failing_step<'s>(&self, script: &'s Script) -> Option<&'s Step> {
        let stage = self.failure.stage()?;
        let of_stage = || script.steps.iter().filter(|step| step.is(stage));
        of_stage().find(|step| step.arch() == self.failure.arch).or(of_stage().next())
    }

    /// Like `screen`, by a whole compile.
    pub fn screen_whole(&self, build: &Build) -> Result<Verdict> {
        if self.rate.proof_runs() == 1 {
            // That is the proof already, and is kept as one.
            return self.compile(&Texts::new(), build);
        }
        let question = ("screen whole", &build.program, &build.flags.arguments);
        self.cached(question, self.rate.screening_runs(), || {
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
        Some(self.slim.get().unwrap_or(&self.replay.as_ref()?.products[0]))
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
        Ok(self.answer(&self.cached(("ptxas", options), self.runs(certainty), run)?))
    }

    /// Runs only the failing ptxas, on other PTX.
    pub fn verdict_on_ptx(&self, ptx: &str, certainty: Certainty) -> Result<Verdict> {
        let Some(replay) = &self.replay else {
            let texts = [(self.runner.copies.main.path.clone(), ptx.to_owned())];
            return self.verdict_on(&texts.into(), certainty);
        };
        let run = || self.run_from(replay, replay.chain.len() - 1, ptx.as_bytes(), &[]);
        self.cached(("ptx", ptx), self.runs(certainty), run)
    }

    /// When ptxas failed: its input, or else the same with line information.
    pub fn ptx_with_lines(&self) -> Result<Option<Cow<'_, str>>> {
        if self.runner.build.is_of_ptx() {
            return Ok(Some(self.runner.copies.main.text.as_str().into()));
        }
        let (Some(replay), Some((_, ptx))) = (&self.replay, self.ptxas()) else { return Ok(None) };
        let flags = &self.runner.build.flags;
        if flags.has("-lineinfo") || flags.has("-G") {
            return Ok(Some(String::from_utf8_lossy(ptx)));
        }
        let mut cicc = replay.chain[1].clone();
        cicc.words.push("-generate-line-info".into());
        let ptx = self.ptx_from(&self.texts, &[cicc], self.front_end_input())?;
        Ok(ptx.map(Cow::from))
    }

    /// The PTX of some texts for the failing architecture, if cicc gets through them.
    pub fn ptx_of(&self, texts: &Texts) -> Result<Option<String>> {
        match self.replay.as_ref().and_then(|replay| replay.chain.get(..2)) {
            Some(steps) if steps[1].is(Stage::Cicc) => self.ptx_from(texts, steps, None),
            _ => Ok(None),
        }
    }

    /// What the last of some steps writes. The first reads `input`, if there is one.
    fn ptx_from(
        &self,
        texts: &Texts,
        steps: &[Step],
        input: Option<&[u8]>,
    ) -> Result<Option<String>> {
        let (Some(replay), Some(last)) = (&self.replay, steps.last()) else { return Ok(None) };
        let key = key((self.identity, "output", texts, steps.len()));
        let run = |work_dir: &WorkDir| {
            if let Some(input) = input {
                work_dir.write(steps[0].input().unwrap_or_default(), input)?;
            }
            let verdict = self.run_steps(work_dir, replay, &replay.script, steps)?;
            let output = last.output().filter(|_| verdict.compiles());
            let ptx = output.and_then(|name| work_dir.read(name));
            Ok(ptx.inspect(|ptx| self.runner.cache.write(key, ptx)))
        };
        let ptx = match self.runner.cache.read(key) {
            None => self.runner.in_work_dir(texts, run)?,
            kept => kept,
        };
        Ok(ptx.map(|ptx| String::from_utf8_lossy(&ptx).into_owned()))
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
