//! Compiles a file's device code once, with line information, to learn which lines leave code and
//! which ones the compiler fails on.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::copies::{Copies, Sources};
use super::locate::lines_span;
use super::monitor::Monitor;
use super::runner::{Build, Runner, WorkDir};
use super::verdict::Verdict;
use crate::check::{Answer, Failure};
use crate::disk::canonical;
use crate::driver::Invocation;
use crate::ptx::LineTable;
use crate::rules::{Explanation, Rules, Symptoms};
use crate::text::Span;
use crate::toolchain::{self, Place, Script, Stage, portable};

/// With a flood of errors, the first ones say enough.
const MAX_FAILURES: usize = 2000;

pub fn compile_device_code(
    invocation: &Invocation,
    sources: &dyn Sources,
    rules: &Rules,
    monitor: &Monitor,
) -> Result<Answer> {
    let [input] = &invocation.inputs[..] else { bail!("a compile takes one source file") };
    let mut invocation = invocation.clone();
    invocation.arguments.push("-lineinfo".into());
    let (build, path) = (Build::of(&invocation)?, canonical(&invocation.folder.join(input)));
    let mut runner =
        Runner::new(Copies::gather(sources, &path, &build.flags)?, build, monitor, rules);
    let script = runner.script(&runner.build)?;
    loop {
        let texts = runner.copies.texts_without_renumbering();
        let (answer, lacking) =
            runner.in_work_dir(&texts, |work_dir| run_stages(&runner, work_dir, &script))?;
        match lacking {
            Some(header) => runner.add_copy(sources, &header)?,
            None => return Ok(answer),
        }
    }
}

/// Also returns a header of the user's that the compiler asked for, and that has no copy yet.
fn run_stages(
    runner: &Runner,
    work_dir: &WorkDir,
    script: &Script,
) -> Result<(Answer, Option<PathBuf>)> {
    let Build { release, flags, .. } = runner.build.clone();
    let mut answer =
        Answer { release, flags, lines: BTreeSet::new(), has_all_ptx: true, failures: Vec::new() };
    let cpu = runner.monitor.limits.cpu;
    // nvcc plans no steps for flags that it rejects, and a whole run says why.
    if !script.steps.iter().any(|step| step.is(Stage::Cicc)) {
        let verdict = runner.compile(work_dir, &runner.build, cpu)?;
        ensure!(!verdict.compiles(), "its flags compile no device code");
        answer.has_all_ptx = false;
        answer.failures = failures(runner, &verdict, None);
        return Ok((answer, None));
    }
    let is_needed = |step: &&toolchain::Step| {
        step.is_preprocessor()
            || [Stage::Cudafe, Stage::Cicc, Stage::Ptxas].iter().any(|&stage| step.is(stage))
    };
    for step in script.steps.iter().filter(is_needed) {
        let verdict = runner.replay(work_dir, script, std::slice::from_ref(step), cpu)?;
        let ptx_file = if step.is(Stage::Cicc) { step.output() } else { step.input() };
        let ptx =
            ptx_file.filter(|name| name.ends_with(".ptx")).and_then(|name| work_dir.read(name));
        let ptx = ptx.as_deref().map(String::from_utf8_lossy);
        let table = ptx.as_deref().map(LineTable::of);
        if step.is(Stage::Cicc) {
            // With `-dlto` alone there is no PTX.
            answer.has_all_ptx &= table.is_some();
            let places: BTreeSet<_> = table.iter().flat_map(LineTable::places).collect();
            let users = |(file, line)| Some((runner.copies.original_of(file)?.path.clone(), line));
            answer.lines.extend(places.into_iter().filter_map(users));
        }
        if !verdict.compiles() {
            answer.failures.extend(failures(runner, &verdict, table.as_ref()));
            // The other architectures do not depend on what ptxas makes.
            if !step.is(Stage::Ptxas) {
                answer.has_all_ptx = false;
                return Ok((answer, runner.copies.lacking(&verdict.messages)));
            }
        }
    }
    Ok((answer, None))
}

/// Each message that is a rule's own, or else the one that tells the cause.
fn failures(runner: &Runner, verdict: &Verdict, table: Option<&LineTable>) -> Vec<Failure> {
    let symptoms = verdict.symptoms();
    let printed = symptoms.iter().flat_map(|symptoms| &symptoms.lines).copied();
    let mut lines: Vec<&str> =
        printed.filter(|line| runner.rules.signed(line).is_some()).take(MAX_FAILURES).collect();
    if lines.is_empty() {
        // As it was printed, with its whole path.
        let is_key = |line: &&str| portable(line).trim() == portable(verdict.key_line());
        lines.push(verdict.messages.lines().find(is_key).unwrap_or(verdict.key_line()));
    }
    let failure = |line| {
        let mut rules = Vec::new();
        if let Some(symptoms) = &symptoms {
            let symptoms = Symptoms { lines: vec![line], ..*symptoms };
            rules.extend(runner.rules.iter().map(|rule| (rule.explains(&symptoms), rule)));
        }
        let best = rules.iter().map(|&(explanation, _)| explanation).max();
        rules.retain(|&(explanation, _)| {
            Some(explanation) == best && explanation >= Explanation::Common
        });
        let (place, message) = Place::split(line);
        Failure {
            message: portable(message).split_whitespace().collect::<Vec<_>>().join(" "),
            places: place.map(|place| users_places(runner, &place, table)).unwrap_or_default(),
            rules: rules.into_iter().map(|(_, rule)| Arc::clone(rule)).collect(),
            is_signed: best == Some(Explanation::Specific),
            is_breakdown: verdict.is_breakdown(),
        }
    };
    lines.into_iter().map(failure).collect()
}

fn users_places(runner: &Runner, place: &Place, table: Option<&LineTable>) -> Vec<Span> {
    let places = match table {
        Some(table) if place.file.ends_with(".ptx") => table.sources_of(place.line).collect(),
        _ => vec![(place.file, place.line)],
    };
    let span = |(file, line): (&str, usize)| {
        let index = line.checked_sub(1)?;
        Some(lines_span(runner.copies.original_of(file)?, index, index))
    };
    places.into_iter().filter_map(span).collect()
}
