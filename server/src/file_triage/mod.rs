//! Triage of a workspace's file: from its targets to invocations, and from the result back to what
//! it shows of the real build.

mod confirm;
mod doubts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
pub use confirm::{confirm, unsettled};
pub use doubts::Doubt;

use crate::check::Finding;
use crate::driver::{Cancel, Invocation, toolkits};
use crate::rule_tests;
use crate::rules::{Rule, RuleFolder};
use crate::text::Source;
use crate::toolchain::{Release, Target};
use crate::triage::{self, Build, Outputs, Progress, Request, Sources, Triage, Written};
use crate::workspace::{SourceStore, Workspace};

#[derive(Clone)]
pub struct Options {
    /// Comes before the build's compiler and the user's own.
    pub nvcc: Option<PathBuf>,
    /// Whether the nvcc that the project's build names may run.
    pub trusts_build: bool,
    pub search: triage::Options,
}

pub struct FileTriage {
    pub triage: Triage,
    /// The one that was investigated.
    pub target: Target,
    /// Why a clean compile may not speak for the real build.
    pub doubts: Vec<Doubt>,
    /// The findings of `Workspace::check` that the compiler got through.
    pub refuted: Vec<Finding>,
}

impl FileTriage {
    /// Such as "Debug, CUDA 12.4.131".
    pub fn build_name(&self) -> String {
        let configuration =
            self.target.configuration.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        format!("{configuration}CUDA {}", self.triage.build.release)
    }
}

impl Sources for SourceStore {
    fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        self.source(path)
    }
}

/// One distinct way in which the file is compiled.
struct Compile<'a> {
    /// The first that is built this way.
    target: &'a Target,
    invocation: Invocation,
    /// Of the compiler that will run, which need not be the target's.
    release: Release,
}

/// See `triage::triage`.
pub fn triage_file(
    workspace: &Workspace,
    path: &Path,
    options: &Options,
    outputs: &Outputs,
    cancel: &Cancel,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(FileTriage, Option<Result<Written>>)> {
    workspace
        .sources
        .source(path)
        .map_err(|why| anyhow!("cannot read {}: {why}", path.display()))?;
    let targets = workspace.project.targets(path)?;
    let compiles = compiles(path, &targets, options)?;
    let findings = |index: usize, build: &Build| {
        let target = build.target(compiles[index].target);
        Ok(workspace.check_for(path, &[target])?.findings)
    };
    let invocations: Vec<Invocation> =
        compiles.iter().map(|compile| compile.invocation.clone()).collect();
    let setup = workspace.setups.setup(path.parent().unwrap_or(path))?;
    let request = Request {
        rules: &setup.rules,
        invocations: &invocations,
        sources: &*workspace.sources,
        findings: &findings,
        outputs,
        passes_rule_tests,
    };
    let (triage, written) = triage::triage(&request, &options.search, cancel, progress)?;

    let compiles_whole = triage.first.verdict.compiles();
    let mut refuted = Vec::new();
    if options.search.uses_rules
        && (compiles_whole || (triage.is_rest_clean && compiles.len() == 1))
    {
        refuted = doubts::refutable(workspace, path, &targets, &compiles)?;
        refuted.retain(|finding| compiles_whole || triage.is_in_other_kernel(finding));
    }
    let doubts = doubts::doubts(&triage, &targets, &compiles);
    let target = compiles[triage.invocation].target.clone();
    Ok((FileTriage { triage, target, doubts, refuted }, written))
}

fn compiles<'a>(path: &Path, targets: &'a [Target], options: &Options) -> Result<Vec<Compile<'a>>> {
    let mut compiles: Vec<Compile> = Vec::new();
    for target in targets {
        let of_build = if options.trusts_build { target.compiler.as_deref() } else { None };
        let toolkit = toolkits::choose(options.nvcc.as_deref(), of_build)?;
        let flags = target.flags().cloned().unwrap_or_default();
        let invocation = Invocation {
            folder: flags.folder,
            inputs: vec![path.to_owned()],
            ..Invocation::new(toolkit.nvcc, flags.arguments)
        };
        if !compiles
            .iter()
            .any(|known| known.invocation == invocation && known.target.flags() == target.flags())
        {
            compiles.push(Compile { target, invocation, release: toolkit.release });
        }
    }
    ensure!(
        !compiles.is_empty(),
        "no configuration builds {}; give nvcc's flags after `--`",
        path.display()
    );
    Ok(compiles)
}

fn passes_rule_tests(folder: &RuleFolder) -> bool {
    let Ok(rule) = Rule::load(folder.clone()) else { return false };
    rule_tests::mistakes(&Arc::new(rule)).is_ok_and(|mistakes| mistakes.is_empty())
}
