//! Whether a workaround gets past the failure: a cheap screening, and then the proof.

use anyhow::Result;

use super::Probe;
use crate::toolchain::{Script, Step};
use crate::triage::build::Build;
use crate::triage::copies::Texts;
use crate::triage::rate::Rate;
use crate::triage::runner::WorkDir;
use crate::triage::verdict::Verdict;

/// Runs the stages from the front end on a preprocessed text.
pub type Compile<'a> = dyn Fn(&[u8]) -> Result<Verdict> + 'a;

/// A preprocessed text with less in it, and what the compiler did with it.
pub struct Cut {
    pub text: Vec<u8>,
    pub verdict: Verdict,
}

impl Probe<'_> {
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
        let cpu = self.cpu_limit(6);
        let run = |work_dir: &WorkDir| {
            let input = chain[1].input().unwrap_or_default();
            let compile = |text: &[u8]| {
                work_dir.write(input, text)?;
                self.run_steps(work_dir, replay, &script, &chain[1..], cpu)
            };
            if chain[0] == replay.chain[0] && *texts == self.texts {
                return compile(self.front_end_input().unwrap_or_default());
            }
            let verdict = self.run_steps(work_dir, replay, &script, &chain[..1], cpu)?;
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
        self.least_library_bytes().is_some() && self.ptxas().is_none()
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
}
