//! The files that a reduction leads to: the reproducer, and a folder for NVIDIA's bug form.

mod draft;
mod observed;
mod privacy;
mod scripts;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::probe::Probe;
use super::reduce::{Reduction, reduce};
use super::run::Triage;
use crate::failure::Place;
use crate::workspace::{Workspace, canonical, write_atomically};
use privacy::Censor;

use crate::text::pattern;

const REPRODUCER: &str = "repro.cu";
const PTX: &str = "repro.ptx";
const SUMMARY: &str = "README.md";
const DRAFT_RULE: &str = "draft-rule";
const FILES: [&str; 6] = [SUMMARY, REPRODUCER, PTX, scripts::FOR_NVCC, scripts::FOR_PTXAS, DRAFT_RULE];

/// What to write after a triage.
#[derive(Default)]
pub struct Outputs {
    pub reproducer: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

pub struct Written {
    pub reduction: Reduction,
    /// The report's files and folders.
    pub report: Vec<PathBuf>,
    pub draft_rule: Option<PathBuf>,
}

impl Outputs {
    pub fn is_empty(&self) -> bool {
        self.reproducer.is_none() && self.report.is_none()
    }

    /// Finds what would go wrong in writing, before minutes are spent on compiles.
    pub fn validate(&self, source: &Path) -> Result<()> {
        if let Some(file) = &self.reproducer {
            ensure!(
                canonical(file) != source,
                "--reduce names the source file itself; give a new name, such as repro.cu"
            );
            ensure!(!file.is_dir(), "--reduce names the folder `{}`; give a file's name", file.display());
            ensure!(
                !file.is_file() || std::fs::read_to_string(file).is_ok_and(|it| it.is_empty() || has_heading(&it)),
                "--reduce would replace `{}`, which is no earlier reduction; give a new name, such as repro.cu",
                file.display()
            );
            let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
            ensure!(folder.is_dir(), "the folder `{}` for --reduce does not exist; create it first", folder.display());
        }
        if let Some(folder) = &self.report {
            ensure!(
                !folder.exists() || folder.is_dir(),
                "--report names the file `{}`; give a folder",
                folder.display()
            );
            ensure!(
                canonical(&folder.join(REPRODUCER)) != source,
                "--report would replace the source file; give another folder"
            );
            let is_ours = std::fs::read_to_string(folder.join(SUMMARY)).is_ok_and(|it| it.contains(summary::SIGNATURE));
            if let Some(name) = FILES.iter().find(|name| !is_ours && folder.join(name).exists()) {
                anyhow::bail!(
                    "`{}` already has a {name} that is no report's; give --report a new folder",
                    folder.display()
                );
            }
        }
        Ok(())
    }

    /// Reduces, and writes what was asked for. After a cancel, that is the best result so far.
    pub fn write(&self, workspace: &Workspace, probe: &Probe, triage: &Triage) -> Result<Written> {
        let (copies, build) = (&probe.lab.copies, &probe.lab.build);
        if let Some(file) = &self.reproducer {
            let is_source = copies.sources().iter().any(|source| source.path == canonical(file));
            ensure!(!is_source, "--reduce names `{}`, which the source includes; give a new name", file.display());
        }
        let main = &copies.main.path;
        let censor = Censor::new(&build.nvcc, &[main.parent().unwrap_or(main), &build.flags.folder]);
        let keep = |reduction: &Reduction| {
            let Some(file) = &self.reproducer else { return Ok(()) };
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            save(file, &(censor.text(&heading(probe, reduction, &name)) + &reduction.code))
        };
        let mut written =
            Written { reduction: reduce(workspace, probe, triage, &keep)?, report: Vec::new(), draft_rule: None };
        if let Some(folder) = &self.report {
            probe.lab.monitor.begin("Writing the report");
            write_report(folder, probe, triage, &censor, &mut written)?;
        }
        Ok(written)
    }
}

fn write_report(folder: &Path, probe: &Probe, triage: &Triage, censor: &Censor, written: &mut Written) -> Result<()> {
    let reduction = &Reduction { code: censor.text(&written.reduction.code), ..written.reduction.clone() };
    let is_cancelled = || probe.lab.monitor.cancel.is_cancelled();
    let facts = match observed::observe(probe, reduction, censor) {
        Err(_) if is_cancelled() => observed::Observed::default(),
        observed => observed?,
    };
    let command: Vec<String> = reduction.flags().iter().map(|word| censor.text(word)).collect();
    let mut files = vec![
        (SUMMARY, censor.text(&summary::of(probe, triage, reduction, &command, &facts))),
        (REPRODUCER, censor.text(&heading(probe, reduction, REPRODUCER)) + &reduction.code),
        (scripts::FOR_NVCC, scripts::of(probe, "nvcc", &[command.as_slice(), &[REPRODUCER.into()]].concat())),
    ];
    if let Some((arguments, ptx)) = &facts.ptxas {
        files.extend([(PTX, ptx.clone()), (scripts::FOR_PTXAS, scripts::of(probe, "ptxas", arguments))]);
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder `{}`", folder.display()))?;
    for name in [PTX, scripts::FOR_PTXAS].iter().filter(|_| facts.ptxas.is_none()) {
        // An earlier report's would pass for this one's.
        let _ = std::fs::remove_file(folder.join(name));
    }
    for (name, text) in files {
        save(&folder.join(name), &text)?;
        written.report.push(folder.join(name));
    }
    scripts::make_executable(folder)?;
    let draft = draft::rule(probe, reduction, &command);
    let rule_folder = draft::free_place(&folder.join(DRAFT_RULE), &draft);
    for (name, text) in &draft.files {
        let path = rule_folder.join(name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).context("cannot create the draft rule's folder")?;
        save(&path, &censor.text(text))?;
    }
    written.draft_rule = Some(rule_folder);
    Ok(())
}

fn save(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, text.as_bytes()).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Such as "ptxas of CUDA 13.1.80".
fn compiler_name(probe: &Probe) -> String {
    format!("{} of CUDA {}", probe.failure.tool.as_deref().unwrap_or("nvcc"), probe.lab.build.release)
}

/// The failure's message, without the place in the original that it starts with.
fn message<'a>(probe: &'a Probe) -> &'a str {
    Place::split(probe.failure.key_line()).1
}

/// Whether a text starts as `heading` makes it.
fn has_heading(text: &str) -> bool {
    pattern!(r"^// \S+ of CUDA [0-9.]+ fails:.*\n// nvcc ").is_match(text)
}

/// The comment at the top of a reproducer.
fn heading(probe: &Probe, reduction: &Reduction, file_name: &str) -> String {
    let words = [vec!["nvcc".into()], reduction.flags(), vec![file_name.into()]].concat();
    let lines = [format!("{} fails: {}", compiler_name(probe), message(probe)), scripts::command_line(&words)];
    lines.map(|line| format!("// {}\n", line.replace(['\n', '\r'], " ").trim_end_matches(['\\', ' ']))).concat()
}
