//! One nvcc, and compiles with it in scratch folders.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::process::{self, Cancel, Ending, Limits};
use crate::toolchain::{Outcome, Release};

/// These would add flags that no record shows.
const HIDDEN_FLAGS: [&str; 8] = [
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "CUDAFE_FLAGS",
    "NVVM_FLAGS",
    "PTXAS_FLAGS",
    "OCG_FLAGS",
    "INCLUDES",
    "SYSTEM_INCLUDES",
];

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
    /// Such as `gcc 12.2.0`.
    pub host_compiler: String,
}

/// A file's name, with no folder, and its text.
pub type Input<'a> = (&'a str, &'a str);

impl Compiler {
    pub fn at(nvcc: &Path, limits: Limits, cancel: &Cancel) -> Result<Self> {
        // It will run in another folder. A bare name is left for `PATH` to find.
        let nvcc =
            if nvcc.components().count() > 1 || nvcc.is_file() { std::path::absolute(nvcc)? } else { nvcc.into() };
        let ask = |arguments: &[&str], inputs: &[Input]| match run_in_scratch(&nvcc, arguments, inputs, limits, cancel)?
        {
            (Ending::Exited { .. }, output) => Ok(output),
            _ => bail!("`{} {}` did not end within the limits; raise them", nvcc.display(), arguments.join(" ")),
        };
        let build = Release::from_banner(&ask(&["--version"], &[])?).with_context(|| {
            format!("`{} --version` names no CUDA release; give the path of an nvcc", nvcc.display())
        })?;
        let probed = ask(&["-E", "host.cpp"], &[("host.cpp", HOST_PROBE)])?;
        let host_compiler = host_compiler(&probed).with_context(|| {
            format!("{} cannot run its host compiler; install one that it supports:\n{}", nvcc.display(), probed.trim())
        })?;
        Ok(Self { nvcc, limits, cancel: cancel.clone(), build, host_compiler })
    }

    pub fn compile(&self, source: Input, headers: &[Input], flags: &[String]) -> Result<Outcome> {
        let arguments: Vec<&str> = flags.iter().map(String::as_str).chain([source.0]).collect();
        let inputs = [headers, &[source]].concat();
        let (ending, output) = run_in_scratch(&self.nvcc, &arguments, &inputs, self.limits, &self.cancel)?;
        Ok(ending.stoppage(self.limits)?.map_or_else(|| Outcome::of(ending.code(), &output), Outcome::Fails))
    }
}

fn run_in_scratch(
    nvcc: &Path,
    arguments: &[&str],
    inputs: &[Input],
    limits: Limits,
    cancel: &Cancel,
) -> Result<(Ending, String)> {
    let scratch = process::scratch_folder()?;
    for (name, text) in inputs {
        std::fs::write(scratch.path().join(name), text).with_context(|| format!("cannot write a copy of {name}"))?;
    }
    let mut command = Command::new(nvcc);
    process::confine(command.args(arguments), scratch.path());
    for name in HIDDEN_FLAGS {
        command.env_remove(name);
    }
    let (ending, output) = process::run(command, limits, cancel)?;
    if ending.code() != Some(0) {
        process::ensure_room(scratch.path(), &output, || {
            inputs.iter().any(|(_, text)| crate::log::is_disk_full(text))
        })?;
    }
    Ok((ending, output))
}

fn host_compiler(preprocessed_probe: &str) -> Option<String> {
    // gcc breaks the line around each macro that a system header defines.
    let lines = preprocessed_probe.split_once("deice_host ")?.1.lines().filter(|line| !line.starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);
    let name = words.next()?;
    Some(format!("{name} {}", words.take_while(|word| word.parse::<u64>().is_ok()).collect::<Vec<_>>().join(".")))
}
