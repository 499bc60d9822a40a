//! One nvcc, and compiles with it in scratch folders.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::driver::{Cancel, Invocation, Limits, Run, ScratchFolder, ensure_room, toolkits};
use crate::toolchain::{Outcome, Release, is_disk_full};

/// nvcc's profile adds these to its stages' commands. Evidence must not rest on flags that it does
/// not show.
const HIDDEN_FLAGS: [&str; 6] =
    ["CUDAFE_FLAGS", "NVVM_FLAGS", "PTXAS_FLAGS", "OCG_FLAGS", "INCLUDES", "SYSTEM_INCLUDES"];

const HOST_PROBE: &str = "\
#if defined __clang__
deice_host clang __clang_major__ __clang_minor__ __clang_patchlevel__
#elif defined _MSC_VER
deice_host msvc _MSC_FULL_VER
#else
deice_host gcc __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__
#endif
";

pub struct Compiler {
    nvcc: PathBuf,
    limits: Limits,
    cancel: Cancel,
    pub build: Release,
    /// Its ptxas is of another release than its nvcc, and `build` is that of ptxas.
    pub is_only_ptxas: bool,
    /// Such as `gcc 12.2.0`.
    pub host_compiler: String,
}

/// A file's name, with no folder, and its text.
pub type Input<'a> = (&'a str, &'a str);

impl Compiler {
    pub fn at(nvcc: &Path, limits: Limits, cancel: &Cancel) -> Result<Self> {
        let toolkit = toolkits::named(nvcc)?;
        let other_ptxas = toolkit
            .ptxas()
            .filter(|it| it.release.without_build() != toolkit.release.without_build());
        let toolkits::Toolkit { nvcc, release } = toolkit;
        let mut compiler = Self {
            nvcc,
            limits,
            cancel: cancel.clone(),
            build: other_ptxas.as_ref().map_or(release, |ptxas| ptxas.release),
            is_only_ptxas: other_ptxas.is_some(),
            host_compiler: String::new(),
        };
        let probed = compiler.run(("host.cpp", HOST_PROBE), &[], &["-E".into()])?;
        let nvcc = compiler.nvcc.display();
        anyhow::ensure!(
            !probed.outcome().is_stall(),
            "`{nvcc} -E` did not end within the limits; raise them"
        );
        compiler.host_compiler = host_compiler(&probed.messages).with_context(|| {
            format!(
                "{nvcc} cannot run its host compiler; install one that it supports:\n{}",
                probed.messages.trim()
            )
        })?;
        if compiler.is_only_ptxas {
            compiler.host_compiler += &format!("; only ptxas, on the PTX of nvcc {release}");
        }
        Ok(compiler)
    }

    pub fn compile(&self, source: Input, headers: &[Input], flags: &[String]) -> Result<Outcome> {
        Ok(self.run(source, headers, flags)?.outcome())
    }

    fn run(&self, source: Input, headers: &[Input], flags: &[String]) -> Result<Run> {
        let (scratch, files) = (ScratchFolder::new()?, [headers, &[source]].concat());
        for (name, text) in &files {
            std::fs::write(scratch.path().join(name), text)
                .with_context(|| format!("cannot write a copy of {name}"))?;
        }
        let invocation =
            Invocation { inputs: vec![source.0.into()], ..Invocation::new(&self.nvcc, flags) };
        let run = invocation
            .confined_to(scratch.path())
            .without_variables(&HIDDEN_FLAGS)
            .run(self.limits, &self.cancel)?;
        if !run.has_succeeded() {
            ensure_room(scratch.path(), &run.messages, || {
                files.iter().any(|(_, text)| is_disk_full(text))
            })?;
        }
        Ok(run)
    }
}

fn host_compiler(preprocessed_probe: &str) -> Option<String> {
    // gcc breaks the line around each macro that a system header defines.
    let lines = preprocessed_probe
        .split_once("deice_host ")?
        .1
        .lines()
        .filter(|line| !line.starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);
    let name = words.next()?;
    Some(format!(
        "{name} {}",
        words.take_while(|word| word.parse::<u64>().is_ok()).collect::<Vec<_>>().join(".")
    ))
}
