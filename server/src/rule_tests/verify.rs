//! Compiles a rule's examples, to record its evidence or to check it.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Compiler;
use super::compiler::Input;
use crate::rules::evidence::{Evidence, Specimen};
use crate::rules::examples::file_name;
use crate::rules::{Basis, Kind, Rule};
use crate::toolchain::{Cause, Outcome, Release, Stage};

#[derive(Clone, Copy)]
pub enum Recompile {
    /// What has no current record.
    Missing,
    All,
    AllButStalls,
}

/// One run of a compiler.
pub struct Compile {
    /// Within the rule's folder.
    pub path: String,
    pub build: Release,
    pub outcome: Outcome,
    pub recorded: Option<Outcome>,
}

impl Compile {
    /// Key lines are not compared: the wording of a death depends on the machine's `/bin/sh`.
    pub fn agrees_with_record(&self) -> bool {
        let now = &self.outcome;
        self.recorded
            .as_ref()
            .is_some_and(|then| then.cause() == now.cause() || then.is_stall() && now.is_stall())
    }
}

pub struct Verified {
    /// The records that are still current, with the new ones.
    pub evidence: Evidence,
    pub compiles: Vec<Compile>,
    /// What stopped some compiles. The others still count.
    pub error: Option<anyhow::Error>,
}

/// Runs as many compilers at once as the current thread pool has threads.
pub fn verify(rule: &Rule, compilers: &[Compiler], recompile: Recompile) -> Result<Verified> {
    let pairs: Vec<_> = rule.examples()?.iter().map(|example| rule.specimens(example)).collect();
    let specimens = pairs.iter().flat_map(|(example, fixed)| [example].into_iter().chain(fixed));
    let recorded = rule.evidence()?.restricted_to(specimens);
    let headers = rule.example_headers().map(|(path, text)| (file_name(path), text)).collect();
    let verifier = Verifier { rule, recorded: &recorded, recompile, headers };

    let is_of_ptxas = rule.manifest.stage == Stage::Ptxas && rule.manifest.basis == Basis::Measured;
    let jobs: Vec<_> = pairs
        .iter()
        .flat_map(|pair| compilers.iter().map(move |compiler| (pair, compiler)))
        .filter(|(_, compiler)| !compiler.is_only_ptxas || is_of_ptxas)
        .collect();
    let results: Vec<_> = jobs
        .par_iter()
        .with_max_len(1)
        .map(|((example, fixed), compiler)| verifier.run(example, fixed, compiler))
        .collect();

    let mut verified = Verified { evidence: recorded.clone(), compiles: Vec::new(), error: None };
    for (result, (_, compiler)) in results.into_iter().zip(jobs) {
        let outcomes = match result {
            Ok(outcomes) => outcomes,
            Err(error) => {
                verified.error.get_or_insert(error);
                continue;
            }
        };
        for (specimen, outcome) in outcomes {
            let (path, build) = (specimen.path.clone(), compiler.build);
            verified.evidence.insert(specimen, build, &compiler.host_compiler, outcome.clone());
            verified.compiles.push(Compile {
                path,
                build,
                outcome,
                recorded: recorded.outcome(specimen, build).cloned(),
            });
        }
    }
    Ok(verified)
}

struct Verifier<'a> {
    rule: &'a Rule,
    recorded: &'a Evidence,
    recompile: Recompile,
    headers: Vec<Input<'a>>,
}

impl<'a> Verifier<'a> {
    /// The outcomes of the compiles that were due.
    fn run(
        &self,
        example: &'a Specimen,
        fixed: &'a Option<Specimen>,
        compiler: &Compiler,
    ) -> Result<Vec<(&'a Specimen<'a>, Outcome)>> {
        let of_example = self.compile_if_due(example, compiler)?;
        let cause = of_example
            .as_ref()
            .or(self.recorded.outcome(example, compiler.build))
            .and_then(Outcome::cause);
        let needs_fix = self.rule.manifest.basis == Basis::Reported
            || cause.is_some_and(|cause| cause != Cause::Rejected)
            || (cause.is_none() && self.may_be_wrong_on(compiler.build));
        let mut outcomes = Vec::from_iter(of_example.map(|outcome| (example, outcome)));
        if needs_fix && let Some(fixed) = fixed {
            outcomes.extend(self.compile_if_due(fixed, compiler)?.map(|outcome| (fixed, outcome)));
        }
        Ok(outcomes)
    }

    fn may_be_wrong_on(&self, build: Release) -> bool {
        let mut tables = self.rule.manifest.affected.iter();
        tables.any(|it| self.rule.kind_on(it) == Kind::WrongCode && it.releases.contains(build))
    }

    fn compile_if_due(&self, specimen: &Specimen, compiler: &Compiler) -> Result<Option<Outcome>> {
        let is_due = self.recorded.outcome(specimen, compiler.build).is_none_or(|recorded| {
            match self.recompile {
                Recompile::Missing => false,
                Recompile::All => true,
                Recompile::AllButStalls => !recorded.is_stall(),
            }
        });
        if !is_due {
            return Ok(None);
        }
        let source = (file_name(&specimen.path), specimen.text);
        let outcome = compiler
            .compile(source, &self.headers, &specimen.flags)
            .with_context(|| self.rule.folder.path_of(&specimen.path).display().to_string())?;
        Ok(Some(outcome.with_cause_from_rules(|line| self.rule.signed(line))))
    }
}
