//! With `-rdc=true`, the `__constant__` variables of all the files that are linked share 64 KiB.

mod constants;
mod uses;

use std::path::Path;
use std::sync::Arc;

pub use constants::Constants;
use constants::Variable;
use rustc_hash::FxHashMap;
pub use uses::Uses;

use super::Finding;
use super::finding::Hit;
use crate::facts::Witness;
use crate::rules::{Rule, Unsettled};
use crate::toolchain::{Flags, Pass, Release, Target};

pub const RULE: &str = "constant-memory-overflow";
const LIMIT: u64 = 65536;
/// How many of the variables in a total are pointed out.
const MAX_SHOWN: usize = 8;
/// The last release whose nvlink is known to keep the variables that nothing uses.
const LAST_TO_KEEP_UNUSED: Release = Release::new(12, 2);

/// A variable, with the index of its file in the link.
type Linked<'a> = (usize, &'a Variable);

/// What a device link is given.
pub struct Inputs<'a> {
    pub files: &'a [Arc<Constants>],
    /// For each file, whether the build may leave it out.
    pub is_optional: Vec<bool>,
    /// With `-lcudart_static`, nvlink keeps the variables that nothing uses.
    pub has_static_runtime: bool,
}

pub struct Overflow {
    pub finding: Finding,
    /// A comment silences it.
    pub is_suppressed: bool,
}

/// The overflows of a link, on the targets of `unit`, which is one of its files. They stand
/// on the link's largest variable, so every file of the link gives the same ones. `uses` is costly,
/// and is called only if the total is too large.
pub fn overflows(
    rule: &Arc<Rule>,
    unit: &Path,
    targets: &[Target],
    inputs: &Inputs,
    uses: impl Fn() -> Arc<Uses>,
) -> Vec<Overflow> {
    let mut found = Vec::new();
    for pass in targets.iter().flat_map(Target::passes).filter(|&pass| is_linked(pass)) {
        let mut variables = all_variables(inputs.files, pass);
        if total(&variables) <= LIMIT {
            continue;
        }
        let is_estimate = may_drop_unused(pass);
        let is_lto = pass.target.flags().is_some_and(Flags::optimises_at_link);
        if is_estimate && (is_lto || !inputs.has_static_runtime) {
            let uses = uses();
            // nvlink drops nothing until it is told of a kernel that the host uses.
            if uses.has_launch || is_lto {
                variables.retain(|&(file, variable)| uses.has(file, variable));
            }
        }
        if total(&variables) > LIMIT {
            let mut certain = variables.clone();
            certain.retain(|&(file, _)| !inputs.is_optional[file]);
            let unsettled = Unsettled {
                release: pass.target.release.is_none(),
                flags: total(&certain) <= LIMIT,
                ..Unsettled::default()
            };
            let hit =
                Hit { is_estimate, ..Hit::new(pass, rule, &rule.manifest.affected[0], unsettled) };
            found.push(overflow(rule, unit, variables, hit));
        }
    }
    found
}

pub fn has_rdc(target: &Target) -> bool {
    target.flags().is_some_and(|flags| flags.rdc)
}

fn is_linked(pass: Pass) -> bool {
    let is_lto = pass.code().is_some() && pass.target.flags().is_some_and(Flags::optimises_at_link);
    has_rdc(pass.target) && (pass.is_assembled() || is_lto)
}

fn may_drop_unused(pass: Pass) -> bool {
    let is_new = |release: Release| release.without_build() > LAST_TO_KEEP_UNUSED;
    let has = |test: fn(&Flags) -> bool| pass.target.flags().is_some_and(test);
    has(Flags::optimises_at_link)
        || (pass.target.release().is_none_or(is_new) && !has(Flags::device_debug))
}

/// Empty if one file is too large by itself: that file has a finding of its own.
fn all_variables<'a>(files: &'a [Arc<Constants>], pass: Pass) -> Vec<Linked<'a>> {
    let mut all = Vec::new();
    // The first file to define each name that the link merges, such as an `inline` variable.
    let mut definers: FxHashMap<&str, usize> = FxHashMap::default();
    for (file, constants) in files.iter().enumerate() {
        let own = constants.linked_with(pass);
        if constants::bytes(own) > LIMIT {
            return Vec::new();
        }
        for variable in own {
            let is_first = match &variable.symbol {
                Some(symbol) => *definers.entry(symbol).or_insert(file) == file,
                None => true,
            };
            if is_first {
                all.push((file, variable));
            }
        }
    }
    all
}

fn total(variables: &[Linked]) -> u64 {
    variables.iter().map(|(_, variable)| variable.bytes).sum()
}

fn overflow(rule: &Arc<Rule>, unit: &Path, mut variables: Vec<Linked>, hit: Hit) -> Overflow {
    let files = variables.chunk_by(|a, b| a.0 == b.0).count();
    variables.sort_by_key(|(_, variable)| std::cmp::Reverse(variable.bytes));
    let largest = variables[0].1;
    let statement = format!(
        "with `-rdc=true`, the `__constant__` variables of {files} linked files take {} bytes \
         together, over the limit of {LIMIT}; `{}` is the largest, then `{}`",
        total(&variables),
        largest.name,
        variables[1].1.name,
    );
    let others = variables.iter().take(MAX_SHOWN).skip(1).map(|(_, variable)| {
        let copy = if variable.span == largest.span { " in another file too" } else { "" };
        let message = format!("`{}` takes {} bytes{copy}", variable.name, variable.bytes);
        Witness { span: variable.span.clone(), message }
    });
    let mut finding =
        Finding::new(rule, unit, largest.span.clone(), statement, others.collect(), vec![hit]);
    finding.owner = largest.owner.clone();
    Overflow { finding, is_suppressed: largest.is_suppressed }
}
