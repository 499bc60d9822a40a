//! The flags that get around a failure. Each way is a list of changes, the mildest first.

use anyhow::Result;

use super::Finder;
use crate::rules::fixes::{Change, Fix};
use crate::toolchain::{Flag, OptLevel, Release, Stage, flags_named_by};
use crate::triage::build::{Build, Compiler, Producer};
use crate::triage::copies::Texts;
use crate::triage::probe::{Answer, Certainty};
use crate::triage::remedy::{Remedy, Way};

/// `-Xptxas=-O0` as people write it.
pub fn as_words(flag: &str) -> Vec<&str> {
    match flag.split_once('=') {
        Some((name, value)) if flag.starts_with("-X") && name != "-Xnvvm" => vec![name, value],
        _ => vec![flag],
    }
}

fn without(flags: &[&str], caveat: &str) -> Fix {
    let remove = flags.iter().map(|&flag| flag.to_owned()).collect();
    let title = format!("Build without `{}`", flags[0]);
    Fix { title, change: Change::Flags { add: Vec::new(), remove }, caveat: Some(caveat.into()) }
}

impl Finder<'_> {
    /// Goes down a way's list to the first change that works.
    pub(super) fn flags(&self, way: Way) -> Result<()> {
        let mut changes = self.changes(way);
        if self.probe.is_heavy && matches!(way, Way::CiccLevel | Way::FastCompile) {
            // If the strongest does not help, the milder ones are not worth their time.
            let strongest = changes.last().and_then(|fix| self.build_with(fix));
            if let Some((change, build)) = strongest {
                if !self.can_afford(way, &change) {
                    return Ok(());
                }
                let screened = self.screen(&self.probe.texts, &build)?;
                if screened.is_some_and(|verdict| verdict.is_like(&self.probe.failure)) {
                    changes.drain(..changes.len() - 1);
                }
            }
        }
        for fix in changes {
            // The flags that a message and the rules name are not each other's fallbacks.
            if self.try_flags(way, fix)? && way != Way::NamedFlag {
                break;
            }
        }
        Ok(())
    }

    fn changes(&self, way: Way) -> Vec<Fix> {
        let (failure, build) = (&self.probe.failure, &self.probe.runner.build);
        let (flags, is_of_ptx) = (&build.flags, build.is_of_ptx());
        let may_be = |stage| failure.tool.is_none() || failure.stage() == Some(stage);
        let is_optimised_link = may_be(Stage::Nvlink) && flags.optimises_at_link();
        // A stage's level cannot change what an earlier stage does.
        let is_late = may_be(Stage::Ptxas) || may_be(Stage::Nvlink);
        let is_after_front_end = is_late || may_be(Stage::Cicc) || may_be(Stage::Nvrtc);
        let may_be_optimiser = is_after_front_end && !failure.is_hard_limit();
        // nvcc takes no level together with `-G`.
        let has_levels = may_be_optimiser && !flags.device_debug();
        let is_debug_ptx = is_of_ptx && flags.arguments.iter().any(|word| word == "-g");
        match way {
            Way::NamedFlag => self.named_flags(),
            Way::PtxasLevel if has_levels && is_late => self.levels(Stage::Ptxas),
            Way::Registers if may_be_optimiser && (may_be(Stage::Ptxas) || is_optimised_link) => {
                let capped = |count| {
                    let caveat = format!(
                        "each kernel of the file may use {count} registers, which changes its \
                         spills and its occupancy"
                    );
                    self.with(&[format!("-maxrregcount={count}")], &caveat)
                };
                [255, 64].map(capped).into()
            }
            Way::WithoutDebug if is_debug_ptx => {
                vec![without(&["-g"], "the code cannot be debugged")]
            }
            _ if is_of_ptx => Vec::new(),
            Way::CiccLevel if has_levels => self.levels(Stage::Cicc),
            Way::FastCompile if has_levels && build.release >= Release::FIRST_WITH_FAST_COMPILE => {
                let levels = [("min", "a few"), ("mid", "many"), ("max", "nearly all")];
                let fast = |(level, how_many)| {
                    let caveat =
                        format!("all device code of the file loses {how_many} optimisations");
                    self.with(&[format!("-Ofc={level}")], &caveat)
                };
                levels.map(fast).into()
            }
            Way::WithoutDebug if flags.has("-G") => {
                vec![without(&["-G"], "the file's device code cannot be debugged")]
            }
            Way::WithDebug if may_be_optimiser && !flags.has("-G") => {
                vec![self.with(&["-G".into()], "no device code of the file is optimised")]
            }
            Way::WithoutLink => self.without_link(),
            Way::OlderStandard if !is_late && !failure.outcome.is_stall() => {
                let older =
                    [20, 17, 14].into_iter().filter(|&it| it < flags.standard.unwrap_or(17));
                let caveat = "the file cannot use newer C++, and its headers may differ from what \
                    other files see";
                older.take(2).map(|year| self.with(&[format!("-std=c++{year}")], caveat)).collect()
            }
            Way::WithoutArch => Vec::from_iter(failure.arch.and_then(|arch| {
                let (add, remove) = flags.leaving_out(arch)?;
                let caveat =
                    "such a GPU runs the file's kernels only from the machine code or the \
                    PTX of an older architecture, and the driver may fail on that PTX too"
                        .to_owned();
                let title = format!("Leave out {arch}");
                Some(Fix { title, change: Change::Flags { add, remove }, caveat: Some(caveat) })
            })),
            _ => Vec::new(),
        }
    }

    /// Adds some of nvcc's flags, in the spelling of the compiler at hand.
    fn with(&self, flags: &[String], caveat: &str) -> Fix {
        let build = &self.probe.runner.build;
        let spelled = |flag: &String| match build.compiler {
            Compiler::Ptxas(_) => flag.trim_start_matches("-Xptxas=").to_owned(),
            Compiler::Nvrtc { .. } => flag.replace("-Xcicc=-O", "-Xnvvm=-opt="),
            _ => flag.clone(),
        };
        let add: Vec<String> = flags.iter().map(spelled).collect();
        let words = add.iter().flat_map(|flag| as_words(flag)).collect::<Vec<_>>().join(" ");
        let is_linked_late =
            build.compiler == Compiler::DeviceLink && build.flags.optimises_at_link();
        let title = match build.compiler {
            Compiler::Ptxas(Producer::Clang) => format!("Give clang `-Xcuda-ptxas {words}`"),
            Compiler::Ptxas(_) => format!("Give ptxas `{words}`"),
            // It rejects an option with a space in it.
            Compiler::Nvrtc { .. } => format!("Give NVRTC the option `{}`", add.join("` and `")),
            _ if is_linked_late => format!("Build with `{words}`, on the device link's line too"),
            _ => format!("Build with `{words}`"),
        };
        Fix {
            title,
            change: Change::Flags { add, remove: Vec::new() },
            caveat: Some(caveat.into()),
        }
    }

    fn named_flags(&self) -> Vec<Fix> {
        let of_message = flags_named_by(self.probe.failure.key_line()).into_iter();
        let caveat = "the compiler's message names it; it applies to all device code of the file";
        let mut fixes: Vec<Fix> = of_message.map(|flag| self.with(&[flag], caveat)).collect();
        let is_level = |flag: &String| OptLevel::of(flag).is_some() || flag == "-G";
        for fix in self.findings.iter().flat_map(|finding| &finding.fixes) {
            if let Change::Flags { add, remove } = &fix.change
                && !add.iter().chain(remove).any(is_level)
            {
                fixes.push(fix.clone());
            }
        }
        fixes
    }

    /// Those below the level in use.
    fn lower_levels(&self, stage: Stage) -> Vec<OptLevel> {
        let build = &self.probe.runner.build;
        let own =
            Flag::all(&build.flags.arguments).filter(|it| build.is_of_ptx() && it.name == "-O");
        match own.last().and_then(|flag| flag.value?.parse().ok()) {
            Some(level) => OptLevel { stage, level }.lower(),
            None => build.flags.opt_level(stage).lower(),
        }
    }

    fn levels(&self, stage: Stage) -> Vec<Fix> {
        let fix = |level: OptLevel| {
            let effect =
                if level.level == 0 { "not optimised by this stage" } else { "optimised less" };
            let above = level.level + 1;
            let caveat =
                format!("all device code of the file is {effect}; `-O{above}` still fails");
            self.with(&[level.flag()], &caveat)
        };
        self.lower_levels(stage).into_iter().map(fix).collect()
    }

    fn without_link(&self) -> Vec<Fix> {
        let runner = self.probe.runner;
        let mut fixes = Vec::new();
        if runner.build.flags.has("-dlto") {
            let caveat = "no call between files is inlined";
            let change =
                Change::Flags { add: vec!["-rdc=true".into()], remove: vec!["-dlto".into()] };
            fixes.push(Fix { change, ..without(&["-dlto"], caveat) });
        }
        // Whether several files do without each other would take a compile of each.
        if runner.build.flags.rdc && runner.copies.inputs().len() == 1 {
            let caveat = "other files cannot use the file's device functions and variables";
            fixes.push(without(&["-rdc", "-dc", "-dlto"], caveat));
        }
        fixes
    }

    /// Each of two failures may need the level of another stage. This finds the mildest of cicc's
    /// with ptxas at its lowest, and then the mildest of ptxas's with that.
    pub(super) fn lower_both(&self) -> Result<()> {
        let ptxas_levels = self.lower_levels(Stage::Ptxas);
        let Some((&lowest, milder)) = ptxas_levels.split_last() else { return Ok(()) };
        if self.behind.is_empty() || self.changes(Way::CiccLevel).is_empty() {
            return Ok(());
        }
        let works = |cicc: OptLevel, ptxas: OptLevel| {
            let caveat = "all device code of the file is optimised less by both stages; neither \
                flag is enough alone";
            self.try_flags(Way::BothLevels, self.with(&[cicc.flag(), ptxas.flag()], caveat))
        };
        for cicc in self.lower_levels(Stage::Cicc) {
            if !works(cicc, lowest)? {
                continue;
            }
            for &ptxas in milder {
                if works(cicc, ptxas)? {
                    // The one with the lowest level is of no use now.
                    self.results.update(|triage| {
                        let first =
                            triage.workarounds.partition_point(|it| it.way < Way::BothLevels);
                        triage.workarounds.remove(first)
                    });
                    break;
                }
            }
            break;
        }
        Ok(())
    }

    /// The change in words, and the build with it, unless the compiler would refuse that.
    fn build_with(&self, fix: &Fix) -> Option<(String, Build)> {
        let Change::Flags { add, remove } = &fix.change else { return None };
        let added = add.iter().map(|flag| as_words(flag).join(" "));
        let words = added.chain(remove.first().map(|flag| format!("without {flag}")));
        let change = words.collect::<Vec<_>>().join(" ");
        Some((change, self.probe.runner.build.changed(add, remove)?))
    }

    fn try_flags(&self, way: Way, fix: Fix) -> Result<bool> {
        let (Change::Flags { add, .. }, Some((change, build))) =
            (&fix.change, self.build_with(&fix))
        else {
            return Ok(false);
        };
        if self.has_tried(&change) || !self.can_afford(way, &change) {
            return Ok(false);
        }
        // ptxas alone tells cheaply that one of its own options does not help.
        let is_for_ptxas = matches!(way, Way::PtxasLevel | Way::Registers);
        let for_ptxas: Vec<&str> =
            add.iter().map(|flag| flag.trim_start_matches("-Xptxas=")).collect();
        if is_for_ptxas && self.probe.ask_ptxas(&for_ptxas, Certainty::Screening)? == Answer::Same {
            self.note_trial(way, change, &self.probe.failure);
            return Ok(false);
        }
        let verdict = if is_for_ptxas {
            self.prove(&Texts::new(), &build)?
        } else {
            self.screen_and_prove(&Texts::new(), &build)?
        };
        self.note_trial(way, change, &verdict);
        if verdict.compiles() {
            self.add(way, Remedy::Fix(fix), build, Texts::new(), &verdict);
        }
        Ok(verdict.compiles())
    }
}
