//! Asks the compiler about the sources whose check left something unsettled.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Compile, Options, compiles};
use crate::check::Answers;
use crate::driver::Cancel;
use crate::text::Span;
use crate::toolchain::Target;
use crate::triage::{Monitor, compile_device_code, in_parallel};
use crate::workspace::{KeptAnswers, Workspace, is_header};

/// The files that have an info or a gap which a compile can settle.
#[derive(Default)]
pub struct Unsettled {
    pub sources: Vec<PathBuf>,
    /// A header is compiled with the sources that include it, and none includes these.
    pub lone_headers: Vec<PathBuf>,
}

pub fn unsettled(workspace: &Workspace, files: &[PathBuf]) -> Result<Unsettled> {
    let (headers, sources): (Vec<&PathBuf>, Vec<_>) = files.iter().partition(|it| is_header(it));
    let check = |path: &&PathBuf| {
        let report = workspace.check(path)?;
        Ok((report.awaits_compiler(), report.files))
    };
    let checked: Vec<_> = sources.par_iter().map(check).collect::<Result<_>>()?;
    let mut unsettled = Unsettled::default();
    for (&source, _) in sources.iter().zip(&checked).filter(|(_, (awaits, _))| *awaits) {
        unsettled.sources.push(source.clone());
    }
    for header in headers {
        let is_included = checked.iter().any(|(_, read)| read.contains(header));
        if !is_included && workspace.check(header)?.awaits_compiler() {
            unsettled.lone_headers.push(header.clone());
        }
    }
    Ok(unsettled)
}

/// Compiles sources in parallel. `progress` is given how many are done.
pub fn confirm(
    workspace: &Workspace,
    sources: &[PathBuf],
    options: &Options,
    cancel: &Cancel,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Arc<KeptAnswers>>> {
    let monitor = Monitor::new(options.search.limits, options.search.jobs, cancel, &|_| {});
    let done = AtomicUsize::new(0);
    in_parallel(monitor.jobs, sources, |path| {
        let kept = ask(workspace, path, options, &monitor)
            .with_context(|| format!("cannot compile {}", path.display()))?;
        progress(done.fetch_add(1, Ordering::Relaxed) + 1);
        Ok(Arc::new(kept))
    })
}

fn ask(
    workspace: &Workspace,
    path: &Path,
    options: &Options,
    monitor: &Monitor,
) -> Result<KeptAnswers> {
    let targets = workspace.project.targets(path)?;
    let compiles = compiles(path, &targets, options)?;
    let setup = workspace.setups.setup(path.parent().unwrap_or(path))?;
    let run = |compile: &Compile| {
        compile_device_code(&compile.invocation, &*workspace.sources, &setup.rules, monitor)
    };
    let is_compiled = |target: &Target| {
        let is_its = |compile: &Compile| {
            compile.target.flags() == target.flags()
                && !compile.has_doubtful_flags()
                && target.release().is_some_and(|release| compile.is_by(release))
        };
        target.flags().is_some() && compiles.iter().any(is_its)
    };
    let answers = Answers {
        unit: Span::new(&workspace.sources.source(path).map_err(anyhow::Error::msg)?, 0..0),
        compiles: compiles.iter().map(run).collect::<Result<_>>()?,
        is_of_every_target: targets.iter().all(is_compiled),
    };
    let read = workspace.check(path)?.files;
    let texts = read.iter().filter_map(|file| workspace.sources.source(file).ok()).collect();
    Ok(KeptAnswers { answers, targets: targets.clone(), texts })
}
