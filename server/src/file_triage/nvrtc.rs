//! Triage of a file that NVRTC compiles.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::{Attempt, Context, Doubt, Finished, run};
use crate::driver::Invocation;
use crate::text::pattern;
use crate::toolchain::{Flags, Sourced, Target};
use crate::triage::Compiler;

/// `options` are NVRTC's, with paths that start in `folder`.
pub fn triage_with_nvrtc(
    context: &Context,
    path: &Path,
    library: &Path,
    name_expressions: &[String],
    (options, folder): (&[String], &Path),
) -> Result<Finished> {
    let sources = &*context.workspace.sources;
    let source =
        sources.source(path).map_err(|why| anyhow!("cannot read {}: {why}", path.display()))?;
    let flags = Flags::parse(options, folder).map_err(|why| anyhow!(why))?;
    let target = Target { flags: Some(Sourced::new(Arc::new(flags), "--")), ..Target::default() };
    let invocation = Invocation {
        folder: folder.to_owned(),
        inputs: vec![path.to_owned()],
        ..Invocation::new(folder.join(library), options)
    };
    let compiler = Compiler::Nvrtc { name_expressions: name_expressions.to_vec() };
    let attempt = Attempt { compiler, invocation, target: &target };
    let (mut result, written) = run(context, &[attempt], sources)?;
    let has_template_kernel = pattern!(r"template\s*<[^;{]+__global__").is_match(&source.text);
    if has_template_kernel && name_expressions.is_empty() {
        result.doubts.push(Doubt::NoNameExpressions);
    }
    Ok((result, written))
}
