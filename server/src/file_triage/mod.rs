//! Triage of a workspace's file: from its targets to invocations, and from the result back to what
//! it shows of the real build.

mod confirm;
mod doubts;
mod link;
mod logged;
mod nvrtc;
mod ptx;
mod torch;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
pub use confirm::{confirm, unsettled};
pub use doubts::Doubt;
pub use logged::Logged;
pub use nvrtc::triage_with_nvrtc;
pub use ptx::triage_ptx;

use crate::check::Finding;
use crate::driver::{Cancel, Invocation, toolkits};
use crate::rule_tests;
use crate::rules::{Rule, RuleFolder};
use crate::text::Source;
use crate::toolchain::{Flag, Release, Target};
use crate::triage::{
    self, Build, Compiler, Listeners, Outputs, Request, Sources, Triage, Verdict, Written,
};
use crate::workspace::{SourceStore, Workspace};

#[derive(Clone)]
pub struct Options {
    /// Comes before the build's compiler and the user's own.
    pub nvcc: Option<PathBuf>,
    /// Whether the nvcc that the project's build names may run.
    pub trusts_build: bool,
    /// How that of the real build differs from deice's own.
    pub environment: BTreeMap<String, Option<OsString>>,
    pub search: triage::Options,
}

/// What a triage has, whichever compiler it is of.
pub struct Context<'a> {
    pub workspace: &'a Workspace,
    pub options: &'a Options,
    pub outputs: &'a Outputs,
    pub cancel: &'a Cancel,
    pub listeners: Listeners<'a, FileTriage>,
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

/// With the outputs, if any were asked for and there was a breakdown to reduce.
pub type Finished = (FileTriage, Option<Result<Written>>);

impl FileTriage {
    /// Such as "Debug, CUDA 12.4.131".
    pub fn build_name(&self) -> String {
        let configuration =
            self.target.configuration.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        let product = if self.triage.build.is_nvrtc() { "NVRTC" } else { "CUDA" };
        format!("{configuration}{product} {}", self.triage.build.release)
    }

    /// The compiler did not break down, but perhaps it was not asked what the build asks.
    pub fn is_not_reproduced(&self) -> bool {
        let Triage { first, unfinished_link, build, .. } = &self.triage;
        if !first.verdict.compiles() {
            return self.doubts.iter().any(|doubt| matches!(doubt, Doubt::OtherErrorThanLogs));
        }
        // With `-dlto`, it is the link that optimises and assembles.
        (unfinished_link.is_some() && build.flags.optimises_at_link())
            || self.doubts.iter().any(Doubt::may_hide_failure)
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

/// One compile or link to try, with the target that it stands for.
struct Attempt<'a> {
    compiler: Compiler,
    invocation: Invocation,
    target: &'a Target,
}

/// Triages the first of some files that nvcc fails on, and else their device link, if their flags
/// have one. See `triage::triage`.
pub fn triage_files(context: &Context, paths: &[PathBuf]) -> Result<Finished> {
    let Context { workspace, options, .. } = context;
    let mut targets = Vec::new();
    for path in paths {
        workspace
            .sources
            .source(path)
            .map_err(|why| anyhow!("cannot read {}: {why}", path.display()))?;
        targets.push(workspace.project.targets(path)?);
    }
    let of_each =
        paths.iter().zip(&targets).map(|(path, targets)| compiles(path, targets, options));
    let compiles: Vec<Vec<Compile>> = of_each.collect::<Result<_>>()?;
    let mut attempts = Vec::new();
    for Compile { target, invocation, .. } in compiles.iter().flatten() {
        attempts.push(Attempt { compiler: Compiler::Nvcc, invocation: invocation.clone(), target });
    }
    attempts.extend(link::attempts(&compiles[0], paths));

    let (mut result, mut written) = run(context, &attempts, &*workspace.sources)?;
    if let Some(folders) = torch::lacking_folders(&result.triage)? {
        for attempt in &mut attempts {
            attempt.invocation.arguments.extend_from_slice(&folders);
        }
        (result, written) = run(context, &attempts, &*workspace.sources)?;
    }

    let triage = &result.triage;
    let index = paths.iter().position(|path| *path == triage.file).unwrap_or(0);
    let (targets, compiles) = (&targets[index], &compiles[index]);
    let compiles_whole = triage.first.verdict.compiles();
    if options.search.uses_rules
        && (compiles_whole || (triage.is_rest_clean && compiles.len() == 1))
    {
        result.refuted = doubts::refutable(workspace, &paths[index], targets, compiles)?;
        result.refuted.retain(|finding| compiles_whole || triage.is_in_other_kernel(finding));
    }
    result.doubts = doubts::doubts(workspace, &result, targets, compiles);
    Ok((result, written))
}

/// The result has no doubts or refutations yet.
fn run(context: &Context, attempts: &[Attempt], sources: &dyn Sources) -> Result<Finished> {
    let Context { workspace, options, outputs, cancel, listeners } = context;
    let findings = |index: usize, build: &Build| -> Result<Vec<Finding>> {
        let Attempt { invocation, target, .. } = &attempts[index];
        let mut findings = Vec::new();
        for input in invocation.inputs.iter().filter(|_| !build.is_of_ptx()) {
            findings.extend(workspace.check_for(input, &[build.target(target)])?.findings);
        }
        Ok(findings)
    };
    let of_files = |mut triage: Triage| {
        for workaround in &mut triage.workarounds {
            // An edit moves the lines, and leaves the build as it is.
            let changes_build = workaround.texts.is_empty();
            let there = changes_build.then(|| findings(triage.invocation, &workaround.build));
            if let Some(wrong) =
                there.and_then(Result::ok).and_then(|it| doubts::wrong_code_among(&it))
            {
                workaround.warn(&format!("but it may then give wrong results: {wrong}"));
            }
        }
        let target = attempts[triage.invocation].target.clone();
        FileTriage { triage, target, doubts: Vec::new(), refuted: Vec::new() }
    };
    let invocations: Vec<_> =
        attempts.iter().map(|it| (it.compiler.clone(), it.invocation.clone())).collect();
    let (main, linked) = (&attempts[0].invocation.inputs[0], &attempts[attempts.len() - 1]);
    let setup = workspace.setups.setup(main.parent().unwrap_or(main))?;
    let request = Request {
        rules: &setup.rules,
        invocations: &invocations,
        is_link_incomplete: &|verdict: &Verdict| link::is_incomplete(workspace, linked, verdict),
        sources,
        findings: &findings,
        outputs,
        passes_rule_tests,
    };
    let found = |triage: &Triage| (listeners.found)(&of_files(triage.clone()));
    let listeners = Listeners { progress: listeners.progress, found: &found };
    let (triage, written) = triage::triage(&request, &options.search, cancel, &listeners)?;
    Ok((of_files(triage), written))
}

fn compiles<'a>(path: &Path, targets: &'a [Target], options: &Options) -> Result<Vec<Compile<'a>>> {
    let mut compiles: Vec<Compile> = Vec::new();
    for target in targets {
        let of_build = if options.trusts_build { target.compiler.as_deref() } else { None };
        let toolkit = toolkits::choose(options.nvcc.as_deref(), of_build)?;
        let flags = target.flags().cloned().unwrap_or_default();
        // A link's flags may be ones that nvcc refuses in a compile.
        let is_for_link = Flag::all(&flags.arguments).any(|flag| flag.name == "-dlink")
            || (flags.has("-dlto") && flags.has("-gencode"));
        let own =
            if is_for_link { flags.around_link().map_err(|why| anyhow!(why))?.0 } else { flags };
        let invocation = Invocation {
            folder: own.folder,
            environment: options.environment.clone(),
            inputs: vec![path.to_owned()],
            ..Invocation::new(toolkit.nvcc, own.arguments)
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
