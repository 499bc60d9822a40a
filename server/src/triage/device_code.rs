//! Compiles a file's device code once, with line information, to learn which lines leave code and
//! which ones the compiler fails on.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::build::{Build, Compiler};
use super::copies::{Copies, Sources};
use super::locate::lines_span;
use super::monitor::Monitor;
use super::runner::{Runner, WorkDir};
use super::verdict::Verdict;
use crate::check::{Answer, Assembly, Failure, Lines, Ptx, Site};
use crate::disk::canonical;
use crate::driver::Invocation;
use crate::ptx::{Flow, Instruction, LineTable, Module};
use crate::rules::{Explanation, Kind, Rules, Symptoms, builtin};
use crate::text::{Span, pattern};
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
    let build = Build::of(&Compiler::Nvcc, &invocation)?;
    let inputs = [canonical(&invocation.folder.join(input))];
    let mut runner =
        Runner::new(Copies::gather(sources, &inputs, &build.flags)?, build, monitor, rules);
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
        Answer { release, flags, ptx: Vec::new(), has_all_ptx: true, failures: Vec::new() };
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
    // The file of each of `answer.ptx`.
    let mut ptx_files = Vec::new();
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
            if let Some((table, ptx)) = table.as_ref().zip(ptx.as_deref()) {
                ptx_files.push(ptx_file);
                answer.ptx.push(Ptx {
                    arch: step.arch(),
                    lines: users_lines(runner, table.places()),
                    asm_and_calls: users_lines(runner, table.places_of_asm_and_calls()),
                    symbols: table.symbols().map(str::to_owned).collect(),
                    assemblies: Vec::new(),
                    sites: sites(runner, ptx, table),
                });
            }
        }
        let failures = if verdict.compiles() {
            Vec::new()
        } else {
            failures(runner, &verdict, table.as_ref())
        };
        if step.is(Stage::Ptxas)
            && let Some(table) = &table
            && let Some(index) = ptx_files.iter().position(|&file| file == ptx_file)
        {
            let rejected = rejected_lines(runner, &verdict, table);
            answer.ptx[index]
                .assemblies
                .push(Assembly { rejected, ..assembly(&verdict, &failures) });
        }
        answer.failures.extend(failures);
        // The other architectures do not depend on what ptxas makes.
        if !verdict.compiles() && !step.is(Stage::Ptxas) {
            answer.has_all_ptx = false;
            return Ok((answer, runner.copies.lacking(&verdict.messages)));
        }
    }
    Ok((answer, None))
}

/// What the rules on wrong code find in the PTX.
fn sites(runner: &Runner, ptx: &str, table: &LineTable) -> Vec<Site> {
    let searches = runner.rules.iter().filter_map(|it| Some((it, builtin::ptx_search(it.name())?)));
    let (searches, module) = (Vec::from_iter(searches), Module::of(ptx));
    let places_of = |instruction: &Instruction| {
        let place = Place { file: ".ptx", line: module.line_of(instruction.statement) };
        users_places(runner, &place, Some(table))
    };
    let mut sites = Vec::new();
    for flow in Flow::all_of(&module) {
        for (index, instruction) in flow.instructions.iter().enumerate() {
            if sites.len() >= MAX_FAILURES {
                return sites;
            }
            for (rule, search) in &searches {
                let Some(pattern) = (search.pattern_at)(&flow, instruction) else { continue };
                // The optimiser gives line 0 to an instruction that it makes of several.
                let (before, after) = flow.instructions.split_at(index + 1);
                let mut nearest = before.iter().rev().chain(after).map(places_of);
                let places = nearest.find(|places| !places.is_empty()).unwrap_or_default();
                sites.push(Site { rule: rule.name().to_owned(), pattern, places });
            }
        }
    }
    sites
}

fn users_lines<'a>(runner: &Runner, places: impl Iterator<Item = (&'a str, usize)>) -> Lines {
    let places: BTreeSet<_> = places.collect();
    let users = |(file, line)| Some((runner.copies.original_of(file)?.path.clone(), line));
    Lines(places.into_iter().filter_map(users).collect())
}

/// How far a run of ptxas got. It lists all the instructions that it rejects, unless it cannot
/// parse one, and lays out memory only if there are none.
fn assembly(verdict: &Verdict, failures: &[Failure]) -> Assembly {
    let is_cut_short = failures.len() >= MAX_FAILURES
        || verdict.messages.lines().any(|line| {
            let (place, message) = Place::split(line);
            place.is_some() && message.starts_with("fatal")
        });
    let mut assembly = Assembly { passes_all: verdict.compiles(), ..Assembly::default() };
    for failure in failures.iter().filter(|failure| failure.is_signed && !is_cut_short) {
        if !failure.places.is_empty() {
            assembly.listed.extend(failure.rules.iter().map(|rule| rule.name().to_owned()));
        }
        assembly.passes_all |= !verdict.messages.contains("aborted due to errors")
            && failure.rules.iter().all(|rule| rule.manifest.kind == Kind::Limit);
    }
    assembly
}

/// The user's lines that the errors of ptxas are about.
fn rejected_lines(runner: &Runner, verdict: &Verdict, table: &LineTable) -> Lines {
    let errors = verdict.messages.lines().map(Place::split);
    let places = errors.filter_map(|(place, text)| place.filter(|_| !text.starts_with("warning")));
    users_lines(runner, places.flat_map(|place| table.sources_of(place.line)))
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
        let symbol = pattern!(r"function '([\w$]+)'").captures(message);
        let symbol = symbol.map(|found| found[1].to_owned());
        let function = symbol.as_ref().zip(table).and_then(|(symbol, table)| {
            let (file, first, last) = table.extent_of(symbol)?;
            Some(lines_span(runner.copies.original_of(file)?, first.checked_sub(1)?, last - 1))
        });
        Failure {
            message: portable(message).split_whitespace().collect::<Vec<_>>().join(" "),
            places: place.map(|place| users_places(runner, &place, table)).unwrap_or_default(),
            symbol,
            function,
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
