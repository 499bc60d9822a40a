//! The mildest flags that get around a failure.

use anyhow::Result;

use super::{Finder, Found, Remedy, Trial};
use crate::check::Finding;
use crate::rules::fixes::{Change, Fix};
use crate::toolchain::{OptLevel, Stage};
use crate::triage::copies::Texts;
use crate::triage::probe::{Answer, Certainty};
use crate::triage::runner::Build;

fn fix(title: String, add: Vec<String>, remove: Vec<String>, caveat: String) -> Fix {
    Fix { title, change: Change::Flags { add, remove }, caveat: Some(caveat) }
}

impl Finder<'_> {
    pub(super) fn flags(&self, findings: &[&Finding], found: &mut Found) -> Result<()> {
        let (failure, flags) = (&self.probe.failure, &self.probe.runner.build.flags);
        let is_level = |flag: &String| OptLevel::of(flag).is_some() || flag == "-G";
        for fix in findings.iter().flat_map(|finding| &finding.fixes) {
            let Change::Flags { add, remove } = &fix.change else { continue };
            if !add.iter().chain(remove).any(is_level) {
                self.try_flags(fix.clone(), found)?;
            }
        }
        // A stage's level cannot change what an earlier stage does, and nvcc takes none together
        // with `-G`.
        if !failure.is_hard_limit()
            && !flags.device_debug()
            && failure.stage() != Some(Stage::Cudafe)
        {
            if failure.stage() != Some(Stage::Cicc) {
                self.lower_one(Stage::Ptxas, found)?;
            }
            self.lower_one(Stage::Cicc, found)?;
            if !self.behind.is_empty() && found.workarounds.is_empty() {
                self.lower_both(found)?;
            }
        }
        let debug = vec!["-G".to_owned()];
        if flags.has("-G") {
            let caveat = "the file's device code cannot be debugged";
            self.try_flags(
                fix("Build without `-G`".into(), Vec::new(), debug, caveat.into()),
                found,
            )?;
        } else if found.workarounds.is_empty() && !failure.is_hard_limit() {
            let caveat = "no device code of the file is optimised";
            self.try_flags(fix("Build with `-G`".into(), debug, Vec::new(), caveat.into()), found)?;
        }
        Ok(())
    }

    /// Goes down from the level in use, to the first that works.
    fn lower_one(&self, stage: Stage, found: &mut Found) -> Result<()> {
        for level in self.probe.runner.build.flags.opt_level(stage).lower() {
            // ptxas alone tells cheaply that a level does not help.
            if stage == Stage::Ptxas
                && self.probe.ask_ptxas(&[&format!("-O{}", level.level)], Certainty::Screening)?
                    == Answer::Same
            {
                found
                    .trials
                    .push(Trial { change: level.to_string(), verdict: self.probe.failure.clone() });
                continue;
            }
            let effect =
                if level.level == 0 { "not optimised by this stage" } else { "optimised less" };
            let caveat = format!(
                "all device code of the file is {effect}; `-O{}` still fails",
                level.level + 1
            );
            if self.try_flags(
                fix(format!("Build with `{level}`"), vec![level.flag()], Vec::new(), caveat),
                found,
            )? {
                break;
            }
        }
        Ok(())
    }

    /// Each of two failures may need the level of another stage. This finds the mildest of cicc's
    /// with ptxas at its lowest, and then the mildest of ptxas's with that.
    fn lower_both(&self, found: &mut Found) -> Result<()> {
        let works = |cicc: OptLevel, ptxas: &OptLevel, found: &mut Found| {
            let add = vec![cicc.flag(), ptxas.flag()];
            let title = format!("Build with `{cicc} {ptxas}`");
            let caveat = "all device code of the file is optimised less by both stages; neither \
                flag is enough alone";
            self.try_flags(fix(title, add, Vec::new(), caveat.into()), found)
        };
        let flags = &self.probe.runner.build.flags;
        let ptxas_levels = flags.opt_level(Stage::Ptxas).lower();
        let Some((lowest, milder)) = ptxas_levels.split_last() else { return Ok(()) };
        for cicc in flags.opt_level(Stage::Cicc).lower() {
            if !works(cicc, lowest, found)? {
                continue;
            }
            for ptxas in milder {
                if works(cicc, ptxas, found)? {
                    // The one with the lowest level is of no use now.
                    found.workarounds.remove(0);
                    break;
                }
            }
            break;
        }
        Ok(())
    }

    fn try_flags(&self, fix: Fix, found: &mut Found) -> Result<bool> {
        let Change::Flags { add, remove } = &fix.change else { return Ok(false) };
        let words = add
            .iter()
            .map(|flag| as_words(flag).join(" "))
            .chain(remove.iter().map(|flag| format!("without {flag}")));
        let change = words.collect::<Vec<_>>().join(" ");
        let own = &self.probe.runner.build;
        if found.trials.iter().any(|trial| trial.change == change) {
            return Ok(false);
        }
        let Ok(flags) = own.flags.changed(add, remove) else { return Ok(false) };
        let build = Build { flags, ..own.clone() };
        let verdict = match self.probe.screen(&build)? {
            Some(verdict) if verdict.is_like(&self.probe.failure) => verdict,
            _ => self.prove(&Texts::new(), &build)?,
        };
        let compiles = verdict.compiles();
        if compiles {
            found.workarounds.push(self.proven(Remedy::Fix(fix), build, Texts::new(), &verdict));
        }
        found.trials.push(Trial { change, verdict });
        Ok(compiles)
    }
}

/// `-Xptxas=-O0` as people write it.
pub fn as_words(flag: &str) -> Vec<&str> {
    match flag.split_once('=') {
        Some((name, value)) if flag.starts_with("-X") => vec![name, value],
        _ => vec![flag],
    }
}
