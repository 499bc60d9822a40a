//! Compiles the reproducer as its reader will: alone, under its own name. So what the compilers
//! write has none of the project's paths in it.

use anyhow::Result;

use super::privacy::Censor;
use super::{PTX, reproducer_name};
use crate::driver::{Invocation, toolkits};
use crate::text::{Encoding, Source};
use crate::toolchain::{Script, Stage, Step};
use crate::triage::build::Build;
use crate::triage::confirm::{Confirmation, confirm};
use crate::triage::copies::{Copies, Texts};
use crate::triage::locate::calibrated_probe;
use crate::triage::probe::Probe;
use crate::triage::runner::Runner;

#[derive(Default)]
pub struct Observed {
    /// What the compiler printed, if it failed like the original.
    pub output: Option<String>,
    pub version: String,
    pub host_compiler: Option<String>,
    /// If ptxas alone fails that way too: its arguments, and the PTX.
    pub ptxas: Option<(Vec<String>, String)>,
}

pub fn observe(
    original: &Probe,
    build: &Build,
    reproducer: &str,
    censor: &Censor,
) -> Result<Observed> {
    let copies = Copies::alone(Source::new(reproducer_name(build), reproducer, Encoding::Utf8));
    let runner = Runner::new(copies, build.clone(), original.runner.monitor, original.runner.rules);
    let script = runner.script(build)?;
    let version = |program: &str| {
        let question = Step { words: vec![program.into(), "--version".into()] };
        toolkits::version(Invocation::of_step(&question, &script)).unwrap_or_default()
    };
    let host = script.steps.iter().find(|step| step.is_preprocessor());
    let host_version = host.map(|step| version(&step.words[0]));
    let mut observed = Observed {
        version: if build.is_nvrtc() {
            format!("NVRTC {}", build.release)
        } else {
            version(&build.program.to_string_lossy())
        },
        host_compiler: host_version.and_then(|text| Some(text.lines().next()?.to_owned())),
        ..Observed::default()
    };
    let confirmation = confirm(&runner, &Texts::new())?.retried(
        &runner,
        &Texts::new(),
        original.rate.proof_runs(),
        std::time::Duration::MAX,
    )?;
    let Confirmation::Fails(failed) = confirmation else { return Ok(observed) };
    if !failed.verdict.is_like(&original.failure) {
        return Ok(observed);
    }
    let is_noise =
        |line: &&str| line.starts_with("ptxas info") || line.contains("bytes stack frame");
    let lines: Vec<&str> = failed.verdict.messages.lines().filter(|line| !is_noise(line)).collect();
    observed.output = Some(lines.join("\n").trim().to_owned());
    let scratch = failed.replay.as_ref().map(|replay| replay.folder.clone());
    if let Some(scratch) = scratch
        && failed.verdict.stage() == Some(Stage::Ptxas)
    {
        let probe = calibrated_probe(&runner, Texts::new(), *failed)?;
        if let Some((step, ptx)) = probe.ptxas() {
            observed.ptxas = ptxas_alone(
                &probe,
                &script,
                step,
                censor.ptx(&String::from_utf8_lossy(ptx), &scratch),
            )?;
        }
    }
    Ok(observed)
}

/// Runs the very command and the very PTX that the report will have.
fn ptxas_alone(
    probe: &Probe,
    script: &Script,
    step: &Step,
    ptx: String,
) -> Result<Option<(Vec<String>, String)>> {
    let renamed = |word: &String| match Some(word.as_str()) {
        name if name == step.input() => PTX.to_owned(),
        name if name == step.output() => "repro.cubin".to_owned(),
        _ => word.clone(),
    };
    // Triage added the options that silence warnings; the user's build does not need them.
    let step = Step {
        words: step
            .words
            .iter()
            .filter(|word| *word != "-w" && *word != "--disable-warnings")
            .map(renamed)
            .collect(),
    };
    for _ in 0..probe.rate.proof_runs() {
        let verdict = probe.runner.in_work_dir(&Texts::new(), |work_dir| {
            work_dir.write(PTX, ptx.as_bytes())?;
            probe.runner.replay(
                work_dir,
                script,
                std::slice::from_ref(&step),
                probe.runner.monitor.limits.cpu,
            )
        })?;
        if verdict.is_like(&probe.failure) {
            return Ok(Some((step.words[1..].to_vec(), ptx)));
        }
    }
    Ok(None)
}
