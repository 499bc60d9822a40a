//! Triage of a file of PTX, with ptxas alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};

use super::{Attempt, Context, Finished, run};
use crate::disk::read_text_up_to;
use crate::driver::{Invocation, toolkits};
use crate::log::Origin;
use crate::ptx::{MAX_BYTES, Module};
use crate::text::{Source, pattern};
use crate::toolchain::{Flag, Flags, Role, Step, Target};
use crate::triage::{Compiler, Producer, Sources};

struct OnlyFile(Arc<Source>);

impl Sources for OnlyFile {
    fn source(&self, _: &Path) -> Result<Arc<Source>, String> {
        Ok(Arc::clone(&self.0))
    }
}

/// Without `ptxas`, it is that of the nvcc in the options, or of the user's own. `origin` is who ran
/// ptxas, if a log says so.
pub fn triage_ptx(
    context: &Context,
    path: &Path,
    ptxas: Option<&Path>,
    flags: &[String],
    origin: Option<Origin>,
) -> Result<Finished> {
    let (text, encoding) = read_text_up_to(path, MAX_BYTES).map_err(|why| {
        let is_large = path.metadata().is_ok_and(|it| it.len() > MAX_BYTES);
        let cure = if is_large { "; compile fewer kernels into it, or leave out -G" } else { "" };
        anyhow!("cannot read {}: {why}{cure}", path.display())
    })?;
    let program = match ptxas {
        Some(ptxas) => given_ptxas(ptxas)?,
        None => {
            let toolkit = toolkits::choose(context.options.nvcc.as_deref(), None)
                .context("a ptxas is needed; give one with --ptxas PATH")?;
            let ptxas = toolkit.ptxas().map(|ptxas| ptxas.nvcc);
            ptxas.context("there is no ptxas beside nvcc; give one with --ptxas PATH")?
        }
    };
    let mut arguments = for_ptxas(flags);
    let command = Step { words: [&["ptxas".to_owned()], &arguments[..]].concat() };
    if command.arch().is_none() {
        let target = Module::of(&text).target();
        let target = target
            .with_context(|| format!("{} has no `.target`, so it is no PTX", path.display()))?;
        arguments.push(format!("-arch={target}"));
    }
    let compiler = Compiler::Ptxas(match origin {
        Some(Origin::Triton | Origin::Inductor) => Producer::Triton,
        Some(Origin::Jax) => Producer::Xla,
        _ => producer(path, &text, &program),
    });
    let invocation =
        Invocation { inputs: vec![path.to_owned()], ..Invocation::new(program, arguments) };
    let attempt = Attempt { compiler, invocation, target: &Target::default() };
    run(context, &[attempt], &OnlyFile(Source::new(path, text, encoding)))
}

/// The program, or a toolkit's folder.
fn given_ptxas(path: &Path) -> Result<PathBuf> {
    let toolkit = toolkits::named(path).ok();
    let ptxas = if path.is_dir() { toolkit.and_then(|it| it.ptxas()) } else { toolkit };
    ptxas.map(|ptxas| ptxas.nvcc).with_context(|| {
        format!(
            "`{} --version` does not run or names no CUDA release; give a ptxas",
            path.display()
        )
    })
}

/// ptxas's own options, less its input and output. nvcc's are translated, since people copy them
/// from the command that made the PTX.
fn for_ptxas(given: &[String]) -> Vec<String> {
    /// What these do is in the PTX already.
    const BEFORE_PTXAS: [&str; 9] = [
        "-use_fast_math",
        "-ftz",
        "-prec-div",
        "-prec-sqrt",
        "-extended-lambda",
        "-expt-extended-lambda",
        "-expt-relaxed-constexpr",
        "-ccbin",
        "-x",
    ];
    let given: Vec<String> =
        given.iter().map(|word| word.replacen("--opt-level", "-O", 1)).collect();
    let mut words = Vec::new();
    for flag in Flag::all(&given) {
        match (flag.name, flag.value) {
            ("-Xptxas", _) => {
                let handed_on: Vec<String> =
                    flag.tool_words().into_iter().map(String::from).collect();
                words.extend(for_ptxas(&handed_on));
            }
            ("-O", Some(level)) => words.push(format!("-O{level}")),
            ("-gencode", _) => {
                let archs =
                    Flags::parse(flag.words, Path::new("")).ok().and_then(|it| it.listed_archs());
                words.extend(archs.unwrap_or_default().first().map(|arch| format!("-arch={arch}")));
            }
            // For a virtual architecture, ptxas only parses.
            ("-arch", Some(arch)) if arch.starts_with("compute_") => {
                words.push(format!("-arch={}", arch.replace("compute_", "sm_")));
            }
            ("-G", _) => words.push("-g".into()),
            ("-rdc", Some("true")) | ("-dc", _) => words.push("-c".into()),
            ("-o" | "-v" | "-rdc" | "-std", _) => {}
            _ if matches!(flag.role, Some(Role::Phase(_) | Role::Macro | Role::HeaderPath)) => {}
            _ if flag.is_for_tool() || BEFORE_PTXAS.contains(&flag.name) => {}
            _ if flag.name.ends_with(".ptx") => {}
            _ => words.extend_from_slice(flag.words),
        }
    }
    words
}

fn producer(path: &Path, text: &str, ptxas: &Path) -> Producer {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_llvms = text[..text.floor_char_boundary(1 << 10)].contains("LLVM NVPTX");
    let has_source = |file: &regex::Regex| file.is_match(text);
    if name.starts_with("module_") && is_llvms {
        Producer::Xla
    } else if ptxas.iter().any(|part| part == "triton")
        || (is_llvms && has_source(pattern!(r#"\.file.*\.py""#)))
    {
        Producer::Triton
    } else if is_llvms && has_source(pattern!(r#"\.file.*\.(?:cu|cpp|cc)""#)) {
        Producer::Clang
    } else {
        Producer::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nvccs_flags_become_ptxass_and_its_own_stay() {
        let translated = |line: &str| for_ptxas(&shlex::split(line).unwrap()).join(" ");
        assert_eq!(
            translated("-cubin -gencode arch=compute_90a,code=sm_90a -Xptxas -O2,-v -G -DA"),
            "-arch=sm_90a -O2 -g"
        );
        assert_eq!(
            translated("-arch=compute_90 --use_fast_math --expt-extended-lambda -Xcompiler -fPIC"),
            "-arch=sm_90"
        );
        assert_eq!(
            translated("-lineinfo --opt-level 1 --gpu-name sm_90 -c k.ptx -o k.o"),
            "-lineinfo -O1 --gpu-name sm_90 -c"
        );
    }
}
