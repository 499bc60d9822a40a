//! From a failing file and its headers to one small file that fails in the same way, and is still
//! valid.

mod code;
mod flags;
mod flatten;
mod layout;
mod preprocess;
mod prune;
mod ptx;
mod search;
mod simplify;

use anyhow::{Result, bail};
use search::Reducer;

use super::build::Build;
use super::copies::Texts;
use super::monitor::in_parallel;
use super::probe::{Answer, Certainty, Probe};
use super::remedy::Workaround;
use super::result::Triage;
use crate::text::Span;
use crate::triage::copies::Sources;

/// What still fails may cost a whole time limit, so a stall gets few probes.
const MAX_PROBES: usize = 500;
const MAX_PROBES_OF_STALL: usize = 30;

#[derive(Clone)]
pub struct Reduction {
    pub code: String,
    /// Fails on `code`, with no flag that needs a file of the user's.
    pub build: Build,
    /// The line of `code` that is most like the first culprit, from 1.
    pub culprit_line: Option<usize>,
    /// Of the file with its headers.
    pub original_lines: usize,
    /// How many of the flags and toolkits that compile the original were seen to compile `code`,
    /// and how many there are.
    pub validated: (usize, usize),
    /// It was cancelled: `code` fails like the original, but is neither as small as it could be nor
    /// known to be valid.
    pub is_partial: bool,
}

impl Reduction {
    /// The compiler's flags, for any machine.
    pub fn flags(&self) -> Vec<String> {
        flags::for_sharing(&self.build)
    }
}

/// `keep` is given each better result, so that none is lost however the run ends.
pub fn reduce(
    sources: &dyn Sources,
    probe: &Probe,
    triage: &Triage,
    keep: &dyn Fn(&Reduction) -> Result<()>,
) -> Result<Reduction> {
    probe.runner.monitor.begin("Reducing");
    if probe.runner.build.is_of_ptx() {
        return ptx::reduce(&Interestingness::new(probe, triage), keep);
    }
    let culprits = &triage.first.culprits;
    let seeds: Vec<&Span> = culprits
        .iter()
        .flat_map(|culprit| {
            std::iter::once(&culprit.span).chain(culprit.calls.iter().map(|call| &call.span))
        })
        .collect();
    let flat = flatten::flatten(
        sources,
        &probe.runner.copies.inputs(),
        &probe.runner.build.flags,
        &seeds,
    )?;
    let interestingness = Interestingness::new(probe, triage);
    let start = preprocess::simplest_start(&flat, &interestingness)?;
    let describe = |code: &str| Reduction {
        code: code.to_owned(),
        build: flags::self_contained(&probe.runner.build, true),
        culprit_line: start.line_like_culprit(code),
        original_lines: flat.lines().filter(|line| !line.starts_with(flatten::SEED)).count(),
        validated: (0, interestingness.reference_builds.len()),
        is_partial: true,
    };
    let probes = if probe.failure.outcome.is_stall() { MAX_PROBES_OF_STALL } else { MAX_PROBES };
    let on_better = |code: &str| keep(&describe(code));
    let mut search = Reducer::new(&interestingness, &start, probes, &on_better)?;
    let finished = reduce_until_valid(&mut search, &interestingness)
        .and_then(|validated| Ok((validated, interestingness.fewest_flags(search.best())?)));
    let mut result = describe(search.best());
    match finished {
        Ok((validated, build)) => {
            result.validated.0 = validated;
            result.build = build;
            result.is_partial = false;
        }
        Err(_) if probe.runner.monitor.cancel.is_cancelled() => {}
        Err(error) => return Err(error),
    }
    keep(&result)?;
    Ok(result)
}

/// Whether a changed reproducer fails like the original, and compiles wherever the unchanged one
/// does.
pub fn is_as_good(
    probe: &Probe,
    triage: &Triage,
    unchanged: &Reduction,
    changed: &Reduction,
) -> Result<bool> {
    let interestingness = Interestingness::new(probe, triage);
    for check in (0..interestingness.reference_builds.len()).map(Check::Compiles) {
        if !interestingness.passes(check, &changed.code)?
            && interestingness.passes(check, &unchanged.code)?
        {
            return Ok(false);
        }
    }
    interestingness.fails_with(&changed.build, &changed.code)
}

/// Reduces until the result passes every check. Returns how many reference builds compile it.
///
/// A whole compile costs several probes and few steps break validity, so only the end is checked.
/// If that fails, the search goes back to a text that passes, and from there on takes no step that
/// fails this check.
fn reduce_until_valid(search: &mut Reducer, interestingness: &Interestingness) -> Result<usize> {
    let mut checks: Vec<Check> = (0..interestingness.reference_builds.len())
        .map(Check::Compiles)
        .chain([Check::Fails])
        .collect();
    loop {
        interestingness.probe.runner.monitor.begin("Reducing");
        search.run()?;
        interestingness.probe.runner.monitor.begin("Checking that the result is valid");
        let best = search.best();
        let passes = in_parallel(interestingness.probe.jobs(), &checks, |&check| {
            interestingness.passes(check, best)
        })?;
        let Some(index) = passes.iter().position(|passes| !passes) else {
            return Ok(checks.len() - 1);
        };
        if !search.go_back_for(checks[index])? {
            if checks[index] == Check::Fails {
                bail!(
                    "the failure does not survive a whole compile of the file with its \
                     headers put in"
                );
            }
            checks.remove(index);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    /// The user's own build, as a whole, fails like the original.
    Fails,
    /// The reference build with this index compiles it.
    Compiles(usize),
}

/// The interestingness test, as in C-Reduce: it asks compilers about texts that stand for the main
/// file.
struct Interestingness<'a> {
    probe: &'a Probe<'a>,
    /// The builds that compile the original as it is.
    reference_builds: Vec<Build>,
}

impl<'a> Interestingness<'a> {
    fn new(probe: &'a Probe<'a>, triage: &Triage) -> Self {
        let unedited = triage.workarounds.iter().filter(|workaround| workaround.texts.is_empty());
        Self {
            probe,
            reference_builds: unedited
                .map(|workaround: &Workaround| flags::self_contained(&workaround.build, true))
                .collect(),
        }
    }

    /// The headers are emptied: the text has what it needs of them, and `-include` would bring that
    /// in twice.
    fn texts(&self, code: &str) -> Texts {
        let copies = &self.probe.runner.copies;
        let mut texts: Texts =
            copies.sources().iter().map(|source| (source.path.clone(), String::new())).collect();
        texts.insert(copies.main.path.clone(), code.to_owned());
        texts
    }

    fn ask(&self, code: &str) -> Result<Answer> {
        self.probe.ask(&self.texts(code), Certainty::Settled)
    }

    fn fails_with(&self, build: &Build, code: &str) -> Result<bool> {
        Ok(self.probe.compile(&self.texts(code), build)?.is_like(&self.probe.failure))
    }

    fn passes(&self, check: Check, code: &str) -> Result<bool> {
        match check {
            Check::Fails => {
                self.fails_with(&flags::self_contained(&self.probe.runner.build, true), code)
            }
            Check::Compiles(index) => {
                Ok(self.probe.compile(&self.texts(code), &self.reference_builds[index])?.compiles())
            }
        }
    }

    /// Without what the failure does not need: macros and host options may be anyone's secrets, and
    /// paths lead nowhere on the reader's machine.
    fn fewest_flags(&self, code: &str) -> Result<Build> {
        let arch = self.probe.failure.arch;
        let still_fails = |build: &Build| match self.fails_with(build, code) {
            // nvcc may have no host compiler but the build's.
            Err(_) if !self.probe.runner.monitor.cancel.is_cancelled() => Ok(false),
            answer => answer,
        };
        let mut best = flags::self_contained(&self.probe.runner.build, true);
        let barest = flags::CUTS.iter().fold(best.clone(), |build, cut| cut(&build, arch));
        if still_fails(&barest)? {
            return Ok(barest);
        }
        for cut in flags::CUTS {
            let build = cut(&best, arch);
            if build.flags.arguments != best.flags.arguments && still_fails(&build)? {
                best = build;
            }
        }
        Ok(best)
    }
}
