//! Finds the instructions that a failure of ptxas needs, by taking out the others. ptxas accepts a
//! read of a register that nothing wrote, so nearly any part of a function is valid PTX.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::ptx::{Kind, Module};
use crate::triage::probe::{Answer, Certainty, Probe};

/// Some statements that stay or go together.
type Unit = Range<usize>;

const MAX_FUNCTIONS: usize = 6;

/// Nearly every kernel has these, so a compiler seldom breaks on them.
const EVERYDAY: &str = "mov ld st add sub mul mad fma neg shl shr and or xor not setp selp cvta bra \
    ret call bar barrier min max";

pub struct PtxSearch<'a> {
    pub module: &'a Module<'a>,
    probe: &'a Probe<'a>,
    /// For each statement. The PTX still fails with only these.
    pub is_kept: Vec<bool>,
    /// The debug sections could not go, and they name the functions' labels.
    keeps_labels: bool,
    /// The functions and then the instructions without which it did not fail, in the order found.
    pub functions: Vec<Unit>,
    pub instructions: Vec<usize>,
}

impl<'a> PtxSearch<'a> {
    /// `None` if the PTX does not fail as the probe's does.
    pub fn new(module: &'a Module<'a>, probe: &'a Probe<'a>) -> Result<Option<Self>> {
        for keeps_labels in [false, true] {
            let all = module.statements.iter();
            let is_kept = all.map(|it| keeps_labels || it.kind != Kind::Debug).collect();
            let (functions, instructions) = Default::default();
            let search = Self { module, probe, is_kept, keeps_labels, functions, instructions };
            if search.fails(&search.is_kept, Certainty::Settled)? {
                return Ok(Some(search));
            }
        }
        Ok(None)
    }

    pub fn fails(&self, is_kept: &[bool], certainty: Certainty) -> Result<bool> {
        let verdict = self.probe.verdict_on_ptx(&self.module.with_only(is_kept), certainty)?;
        Ok(self.probe.answer(&verdict) == Answer::Same)
    }

    /// Empties the kernels and functions that the failure does not need. Then it looks for up to
    /// `most` instructions in the rest, each at the cost of a bisection.
    pub fn run(&mut self, most: usize) -> Result<()> {
        let module = self.module;
        for is_kernel in [true, false] {
            let functions = module.functions.iter().filter(|it| it.is_kernel == is_kernel);
            let bodies: Vec<Unit> = functions.map(|function| function.body()).collect();
            let needed = self.minimise(&bodies, MAX_FUNCTIONS)?;
            self.functions.extend(needed);
        }
        let is_left =
            |&at: &usize| self.is_kept[at] && module.statements[at].kind == Kind::Instruction;
        let left: Vec<Unit> =
            (0..self.is_kept.len()).filter(is_left).map(|at| at..at + 1).collect();
        self.instructions =
            self.minimise(&left, most)?.into_iter().map(|unit| unit.start).collect();
        Ok(())
    }

    /// `is_kept` with only some of `units`.
    fn keeping(&self, units: &[Unit], kept: &[&[Unit]]) -> Vec<bool> {
        let mut is_kept = self.is_kept.clone();
        for statement in units.iter().cloned().flatten() {
            let is_instruction = self.module.statements[statement].kind == Kind::Instruction;
            is_kept[statement] &= self.keeps_labels && !is_instruction;
        }
        for unit in kept.iter().copied().flatten() {
            is_kept[unit.clone()].copy_from_slice(&self.is_kept[unit.clone()]);
        }
        is_kept
    }

    /// Returns up to `most` units that the failure needs, and takes out those that it does not.
    ///
    /// Each round bisects for the shortest prefix of the candidates that still fails, whose last
    /// unit is then needed.
    fn minimise(&mut self, units: &[Unit], most: usize) -> Result<Vec<Unit>> {
        let (mut needed, mut candidates) = (Vec::<Unit>::new(), units.to_vec());
        let fails = |needed: &[Unit], more: &[Unit], certainty| {
            self.fails(&self.keeping(units, &[needed, more]), certainty)
        };
        while needed.len() < most && !candidates.is_empty() {
            if fails(&needed, &[], Certainty::Settled)? {
                candidates.clear();
                break;
            }
            let feeding = self.feeding(&needed, &candidates);
            if !feeding.is_empty() && fails(&needed, &feeding, Certainty::Screening)? {
                candidates = feeding;
            }
            // Mostly one half fails alone, and each probe is then half the size of the last.
            while candidates.len() > 1 {
                let (earlier, later) = candidates.split_at(candidates.len() / 2);
                if fails(&needed, earlier, Certainty::Screening)? {
                    candidates = earlier.to_vec();
                } else if fails(&needed, later, Certainty::Screening)? {
                    candidates = later.to_vec();
                } else {
                    break;
                }
            }
            let (mut passing, mut failing) = (candidates.len() / 2, candidates.len());
            while failing - passing > 1 {
                let middle = passing.midpoint(failing);
                if fails(&needed, &candidates[..middle], Certainty::Screening)? {
                    failing = middle;
                } else {
                    passing = middle;
                }
            }
            candidates.truncate(failing);
            needed.extend(candidates.pop());
        }
        self.is_kept = self.keeping(units, &[&needed, &candidates]);
        Ok(needed)
    }

    /// The candidate instructions whose results the needed ones use, however indirectly.
    fn feeding(&self, needed: &[Unit], candidates: &[Unit]) -> Vec<Unit> {
        let operands = |unit: &Unit| self.module.operation(unit.start).1;
        let instructions = needed.iter().filter(|unit| unit.len() == 1);
        let mut wanted: FxHashSet<&str> =
            instructions.map(operands).flat_map(Module::names_in).collect();
        let mut feeding = Vec::new();
        for unit in candidates.iter().rev().filter(|unit| unit.len() == 1) {
            let all = operands(unit).trim_start();
            let results = all.split(if all.starts_with('{') { '}' } else { ',' }).next();
            let is_store = all.starts_with('[');
            if !is_store
                && results.into_iter().flat_map(Module::names_in).any(|it| wanted.contains(it))
            {
                wanted.extend(Module::names_in(all));
                feeding.push(unit.clone());
            }
        }
        feeding.reverse();
        feeding
    }

    /// How unusual an instruction is, up to 3. A failure also needs the everyday ones that feed the
    /// guilty instruction, and one that uses its result.
    pub fn oddity(&self, instruction: usize) -> usize {
        let (opcode, _) = self.module.operation(instruction);
        let base = opcode.split('.').next().unwrap_or_default();
        let is_everyday = EVERYDAY.split_whitespace().any(|word| word == base)
            || (base == "cvt" && opcode.matches('.').count() <= 3);
        2 * usize::from(!is_everyday)
            + usize::from(self.module.statements[instruction].is_inline_asm)
    }

    /// The needed instructions, the likeliest culprit first. Of two alike, the later comes first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut ranked = self.instructions.clone();
        ranked.sort_by_cached_key(|&at| std::cmp::Reverse((self.oddity(at), at)));
        ranked
    }
}
