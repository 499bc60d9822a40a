//! Cuts PTX down to the instructions that a failure needs, and what they name.

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::{Check, Interestingness, Reduction};
use crate::ptx::{Kind, Module};
use crate::triage::locate::PtxSearch;
use crate::triage::probe::Certainty;

/// Past this many the failure needs the bulk of the code, as one of register pressure does.
const MAX_INSTRUCTIONS: usize = 40;
const MAX_INSTRUCTIONS_OF_STALL: usize = 2;

pub(super) fn reduce(
    interestingness: &Interestingness,
    keep: &dyn Fn(&Reduction) -> Result<()>,
) -> Result<Reduction> {
    let probe = interestingness.probe;
    let text = &probe.runner.copies.main.text;
    let module = Module::of(text);
    let mut search = PtxSearch::new(&module, probe)?
        .context("the failure goes away once the comments are taken out of the PTX")?;
    let mut shrink = || {
        let is_stall = probe.failure.outcome.is_stall();
        search.run(if is_stall { MAX_INSTRUCTIONS_OF_STALL } else { MAX_INSTRUCTIONS })?;
        for pass in [unused_functions, unused_declarations, unused_functions, empty_blocks] {
            let mut is_kept = search.is_kept.clone();
            for statement in pass(&module, &search.is_kept) {
                is_kept[statement] = false;
            }
            if search.fails(&is_kept, Certainty::Settled)? {
                search.is_kept = is_kept;
            }
        }
        let (code, builds) = (module.with_only(&search.is_kept), &interestingness.reference_builds);
        let mut compiling = 0;
        for index in 0..builds.len() {
            compiling += usize::from(interestingness.passes(Check::Compiles(index), &code)?);
        }
        Ok(compiling)
    };
    let validated: Result<usize> = shrink();
    let is_partial = probe.runner.monitor.cancel.is_cancelled();
    let reduction = Reduction {
        code: module.with_only(&search.is_kept),
        build: probe.runner.build.clone(),
        culprit_line: None,
        original_lines: text.lines().count(),
        validated: (
            if is_partial { 0 } else { validated? },
            interestingness.reference_builds.len(),
        ),
        is_partial,
    };
    keep(&reduction)?;
    Ok(reduction)
}

/// What the kept instructions and initialisers name.
fn used_names<'a>(module: &Module<'a>, is_kept: &[bool]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for index in (0..is_kept.len()).filter(|&index| is_kept[index]) {
        let text = module.text_of(index);
        let used = match module.statements[index].kind {
            Kind::Instruction | Kind::Debug => text,
            _ => text.split_once('=').unwrap_or_default().1,
        };
        names.extend(Module::names_in(used));
    }
    names
}

fn unused_functions(module: &Module, is_kept: &[bool]) -> Vec<usize> {
    let used = used_names(module, is_kept);
    let unused = module.functions.iter().filter(|function| {
        !used.contains(function.symbol) && function.body().all(|statement| !is_kept[statement])
    });
    unused.flat_map(|function| function.statements.clone()).collect()
}

/// With the labels that nothing jumps to.
fn unused_declarations(module: &Module, is_kept: &[bool]) -> Vec<usize> {
    let used = used_names(module, is_kept);
    // `%r<9>` declares `%r0` to `%r8`.
    let stems: FxHashSet<&str> =
        used.iter().map(|name| name.trim_end_matches(|it: char| it.is_ascii_digit())).collect();
    let is_unused = |&index: &usize| {
        let text = module.text_of(index);
        let names = if text.contains('<') { &stems } else { &used };
        let is_head = module.function_of(index).is_some_and(|it| it.statements.start == index);
        matches!(module.statements[index].kind, Kind::Declaration | Kind::Label)
            && !is_head
            && !Module::names_in(text.split('=').next().unwrap_or(text))
                .any(|it| names.contains(it))
    };
    (0..is_kept.len()).filter(|&index| is_kept[index]).filter(is_unused).collect()
}

fn empty_blocks(module: &Module, is_kept: &[bool]) -> Vec<usize> {
    let mut empty = Vec::new();
    for function in &module.functions {
        let mut open: Vec<usize> = Vec::new();
        for index in function.body().filter(|&index| is_kept[index]) {
            match (module.text_of(index), open.last()) {
                ("}", Some(&last)) if module.text_of(last) == "{" => {
                    empty.extend([index, open.remove(open.len() - 1)])
                }
                _ => open.push(index),
            }
        }
    }
    empty
}
