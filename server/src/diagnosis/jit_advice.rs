//! Next steps where no build ran nvcc. The user has no command line to change, so each step is an
//! environment variable or an option of that program.

use std::path::Path;

use super::{Diagnosis, paths};
use crate::check::Finding;
use crate::log::Origin;
use crate::log::rerun::{Rerun, words_of};
use crate::text::{command_line, has_extension, pattern};
use crate::toolchain::{Cause, Stage};

/// For nvJitLink or libNVVM inside a program that the log does not name.
pub const FOR_ANY_LIBRARY: &str = "Try the program without its debug mode or link-time \
    optimisation, or with another release of the CUDA libraries. If it can save its PTX or its \
    source, give that to `deice triage`.";

/// How to make the program keep what it gave the compiler, and what to do with that.
pub fn how_to_get_input(origin: Origin) -> &'static str {
    match origin {
        Origin::Triton => {
            "Run it again with `TRITON_KERNEL_DUMP=1 TRITON_DUMP_DIR=dump`, and give the last .ptx \
             file under `dump` to `deice triage`."
        }
        Origin::Inductor => {
            "Run it again with `TORCHINDUCTOR_COMPILE_THREADS=1 TRITON_KERNEL_DUMP=1 \
             TRITON_DUMP_DIR=dump`, and give the last .ptx file under `dump` to `deice triage`."
        }
        Origin::Jax => {
            "Run it again with `XLA_FLAGS=--xla_dump_to=dump`, and give the last .ptx file under \
             `dump` to `deice triage`."
        }
        Origin::Julia => {
            "Put `@device_code dir=\"dump\"` before the launch, and give the PTX under `dump` to \
             `deice triage`, as a .ptx file."
        }
        Origin::Numba => {
            "Run it again with `NUMBA_DUMP_ASSEMBLY=1`, which prints the PTX: save that as a .ptx \
             file, and give it to `deice triage`. If it fails before that, `NUMBA_DUMP_LLVM=1` \
             prints what NVVM is given."
        }
        Origin::CuPy => {
            "Run it again with `CUPY_DUMP_CUDA_SOURCE_ON_ERROR=1`, which prints the source and the \
             options. Save the source, and give it to `deice triage` with `--nvrtc`, the path of \
             CuPy's libnvrtc, and the options after `--`."
        }
        Origin::Warp => {
            "Run it again with `WARP_CACHE_PATH=dump`, which leaves the module's .cu file under \
             `dump`. Give that to `deice triage` with `--nvrtc`, the path of a libnvrtc, and \
             Warp's options after `--`."
        }
        Origin::Nvrtc => {
            "Save the source and the options that the program gives NVRTC. Give the source to \
             `deice triage` with `--nvrtc`, the path of the program's libnvrtc, and the options \
             after `--`."
        }
        Origin::Clang => {
            "Run clang's command again with `--cuda-device-only -S -gline-tables-only`, one \
             architecture and `-o kernel.ptx`, and give that file to `deice triage`, with clang's \
             ptxas as `--ptxas`."
        }
    }
}

/// What often gets past a crash, before anything is proven.
fn way_out(origin: Origin, stage: Option<Stage>) -> &'static str {
    match (origin, stage) {
        (Origin::Triton | Origin::Inductor, _) => {
            "Try `DISABLE_PTXAS_OPT=1`, which slows every kernel, or set `TRITON_PTXAS_PATH` \
             (`TRITON_PTXAS_BLACKWELL_PATH` for `ptxas-blackwell`) to another release's ptxas."
        }
        (Origin::Jax, _) => {
            "Try `XLA_FLAGS=--xla_gpu_disable_gpuasm_optimizations`, which slows every kernel, or \
             another release of the package that has ptxas."
        }
        (Origin::Julia, _) => {
            "Try another release of the compiler, with `CUDA.set_runtime_version!`, or start Julia \
             without `-g2`."
        }
        (Origin::Numba, _) => {
            "Try the kernel with `opt=False`, or without `debug=True`, or another release of the \
             CUDA libraries."
        }
        (Origin::Warp, Some(Stage::Nvjitlink | Stage::Nvvm)) => {
            "Try it without Warp's debug mode, or with another release of Warp."
        }
        (Origin::Warp, _) => "Try `wp.config.mode = \"debug\"`, or another release of Warp.",
        (Origin::CuPy | Origin::Nvrtc, Some(Stage::Ptxas)) => {
            "Try NVRTC's option `-Xptxas=-O2`, then `-Xptxas=-O1`, then `-Xptxas=-O0`."
        }
        (Origin::CuPy | Origin::Nvrtc, _) => {
            "Try NVRTC's option `-Xnvvm=-opt=1`, then `-Xptxas=-O0`, or another release of NVRTC."
        }
        (Origin::Clang, Some(Stage::Ptxas)) => {
            "Try clang with `-Xcuda-ptxas -O0`, or without `-g`, or another release of clang or CUDA."
        }
        (Origin::Clang, _) => {
            "This is clang's own fault: try another `-O` level, or a newer clang."
        }
    }
}

/// A rule's other fixes are flags of nvcc, which these compilers refuse.
fn source_fixes(finding: &Finding) -> String {
    let in_source = finding.fixes.iter().filter(|fix| !fix.edits().is_empty());
    let titles: Vec<&str> = in_source.map(|fix| fix.title.as_str()).collect();
    let explain = format!("See `deice explain {}`.", finding.rule.name());
    if titles.is_empty() { explain } else { format!("{}. {explain}", titles.join("; or: ")) }
}

fn cure_for_clang(message: &str) -> Option<String> {
    let (_, [arch]) = pattern!(r"requires \.target (sm_[0-9]+[af]?)").captures(message)?.extract();
    Some(format!("Build for {arch} or later only, with `--cuda-gpu-arch={arch}`."))
}

pub fn next_steps(origin: Origin, diagnosis: &Diagnosis, here: &Path) -> Vec<String> {
    let failure = &diagnosis.failure;
    let mut steps = Vec::from_iter(diagnosis.findings.first().map(source_fixes));
    match failure.cause {
        Cause::OutOfMemory if origin == Origin::Inductor => steps.push(
            "Run fewer compiles at once, with `TORCHINDUCTOR_COMPILE_THREADS=1`, or give the \
             machine more memory."
                .into(),
        ),
        Cause::OutOfMemory => steps.push("Give the machine or its container more memory.".into()),
        Cause::Limit if origin == Origin::Clang => {
            steps.extend(cure_for_clang(&failure.messages[0]))
        }
        Cause::Limit if failure.messages[0].contains("requires .target") => steps.push(
            "This GPU lacks a feature that the kernel uses. Run the program with another type or \
             kernel, such as float16 in place of bfloat16."
                .into(),
        ),
        Cause::Limit if failure.messages[0].contains("register") => steps.push(
            "Each thread needs more registers than it may have: give the kernel smaller tiles, \
             fewer warps or a higher cap, such as Triton's `maxnreg`."
                .into(),
        ),
        Cause::Limit => {}
        _ => steps.push(way_out(origin, failure.inner_stage()).into()),
    }
    if failure.cause == Cause::Limit && !diagnosis.findings.is_empty() {
        return steps;
    }
    if let Some(file) = diagnosis.file.as_ref().filter(|file| has_extension(file, &["ptx"])) {
        let mut words = vec!["deice".into(), "triage".into(), paths::as_argument(file, here)];
        let ptxas = paths::local_compiler(failure);
        words.extend(ptxas.iter().flat_map(|ptxas| ["--ptxas".into(), (*ptxas).to_owned()]));
        let logged = failure.command.as_ref().and_then(|command| words_of(command).ok());
        let flags = match logged {
            Some(logged) => Rerun::of_ptxas(&logged).flags,
            None => Vec::from_iter(failure.arch.map(|arch| format!("-arch={arch}"))),
        };
        if !flags.is_empty() {
            words.push("--".into());
            words.extend(flags);
        }
        let command = command_line(&words);
        let elsewhere = failure.compiler.as_ref().filter(|it| ptxas.is_none() && *it != "ptxas");
        let elsewhere = elsewhere
            .map(|it| format!(" The log's ptxas, {it}, is not here; `--ptxas` names a copy."));
        steps.push(format!(
            "To find the line and prove a workaround, run `{command}`.{}",
            elsewhere.unwrap_or_default()
        ));
    } else if failure.stage != Some(Stage::Clang) {
        steps.push(how_to_get_input(origin).into());
    }
    steps
}
