//! Probes of ptxas alone, and the PTX that they are given.

use std::borrow::Cow;

use anyhow::Result;

use super::{Answer, Certainty, Probe};
use crate::toolchain::{Stage, Step};
use crate::triage::cache::key;
use crate::triage::copies::Texts;
use crate::triage::runner::WorkDir;
use crate::triage::verdict::Verdict;

impl Probe<'_> {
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
            let verdict =
                self.run_steps(work_dir, replay, &replay.script, steps, self.cpu_limit(6))?;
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
}
