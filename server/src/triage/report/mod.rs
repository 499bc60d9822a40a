//! The files that a reduction leads to: the reproducer, and a folder for NVIDIA's bug form.

mod draft;
mod observed;
mod privacy;
mod scripts;
mod secrets;
mod summary;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use privacy::{Censor, Censored};
pub use secrets::Secret;

use super::build::{Build, Compiler};
use super::probe::Probe;
use super::reduce::{Reduction, is_as_good, reduce};
use super::result::Triage;
use crate::disk::{Update, canonical, read_text, write_files};
use crate::rules::RuleFolder;
use crate::text::pattern;
use crate::toolchain::{Flag, Place, Stage};
use crate::triage::copies::Sources;

const REPRODUCER: &str = "repro.cu";
const PTX: &str = "repro.ptx";
const SUMMARY: &str = "README.md";
const DRAFT_RULE: &str = "draft-rule";
const NVRTC_DRIVER: &str = "repro.py";
/// Only some reports have each of these.
const OPTIONAL_FILES: [&str; 4] = [REPRODUCER, PTX, scripts::FOR_PTXAS, NVRTC_DRIVER];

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
    /// What the report's reproducer needs, and so still has, such as "the value of API_KEY".
    pub private: Vec<String>,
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
            ensure!(
                !file.is_dir(),
                "--reduce names the folder `{}`; give a file's name",
                file.display()
            );
            ensure!(
                !file.exists() || file.is_file(),
                "--reduce names `{}`, which is a FIFO or a device; give a file's name, such as \
                 repro.cu",
                file.display()
            );
            ensure!(
                !file.is_file()
                    || read_text(file).is_ok_and(|(text, _)| text.is_empty() || has_heading(&text)),
                "--reduce would replace `{}`, which is no earlier reduction; give a new name, \
                 such as repro.cu",
                file.display()
            );
            let folder =
                file.parent().filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."));
            ensure!(
                folder.is_dir(),
                "the folder `{}` for --reduce does not exist; create it first",
                folder.display()
            );
        }
        if let Some(folder) = &self.report {
            ensure_report_fits(folder, source)?;
        }
        Ok(())
    }

    /// Reduces, and writes what was asked for. After a cancel, that is the best result so far.
    pub fn write(
        &self,
        sources: &dyn Sources,
        probe: &Probe,
        triage: &Triage,
        is_sound: fn(&RuleFolder) -> bool,
    ) -> Result<Written> {
        let (copies, build) = (&probe.runner.copies, &probe.runner.build);
        if let Some(file) = &self.reproducer {
            let is_source = copies.sources().iter().any(|source| source.path == canonical(file));
            ensure!(
                !is_source,
                "--reduce names `{}`, which the source includes; give a new name",
                file.display()
            );
        }
        let main = &copies.main.path;
        let folders = [main.parent().unwrap_or(main), &build.flags.folder];
        let censor = Censor::new(&build.program, &folders, Secret::all_in_environment());
        let last_written = RefCell::new(None);
        let keep = |reduction: &Reduction| {
            let Some(file) = &self.reproducer else { return Ok(()) };
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            // Nothing compiles this command to check it, so only the values of macros lose their
            // secrets.
            let (flags, mut command) = (reduction.flags(), Vec::new());
            for flag in Flag::all(&flags) {
                let hide = if flag.name == "-D" { Censor::text } else { Censor::without_folders };
                command.extend(flag.words.iter().map(|word| hide(&censor, word)));
            }
            let text = heading(probe, &censor, &command, &name) + &reduction.code;
            // Minutes have passed since the file was looked at, and the user may be editing the
            // best so far.
            let update = match last_written.replace(Some(text.clone().into_bytes())) {
                None => self.validate(main).and_then(|()| Update::replacing(file, text.into()))?,
                old => Update { path: file.clone(), old, new: text.into() },
            };
            write_files(&[update])
        };
        let reduction = reduce(sources, probe, triage, &keep)?;
        let mut written =
            Written { reduction, report: Vec::new(), draft_rule: None, private: Vec::new() };
        if let Some(folder) = &self.report {
            probe.runner.monitor.begin("Writing the report");
            let report = Report::of(probe, triage, &censor, &written.reduction, is_sound)?;
            ensure_report_fits(folder, main)?;
            report.save(folder, &mut written)?;
        }
        Ok(written)
    }
}

fn ensure_report_fits(folder: &Path, source: &Path) -> Result<()> {
    ensure!(
        !folder.exists() || folder.is_dir(),
        "--report names the file `{}`; give a folder",
        folder.display()
    );
    ensure!(
        [REPRODUCER, PTX].iter().all(|name| canonical(&folder.join(name)) != source),
        "--report would replace the source file; give another folder"
    );
    let is_ours =
        read_text(&folder.join(SUMMARY)).is_ok_and(|(text, _)| text.contains(summary::SIGNATURE));
    let mut files = [SUMMARY, scripts::MAIN, DRAFT_RULE].into_iter().chain(OPTIONAL_FILES);
    if let Some(name) = files.find(|name| !is_ours && folder.join(name).exists()) {
        anyhow::bail!(
            "`{}` already has a {name} that is no report's; give --report a new folder",
            folder.display()
        );
    }
    Ok(())
}

struct Report {
    files: Vec<(&'static str, String)>,
    /// Rules are about C++, so PTX has none.
    draft: Option<RuleFolder>,
    private: Vec<String>,
}

impl Report {
    fn of(
        probe: &Probe,
        triage: &Triage,
        censor: &Censor,
        original: &Reduction,
        is_sound: fn(&RuleFolder) -> bool,
    ) -> Result<Self> {
        let is_cancelled = || probe.runner.monitor.cancel.is_cancelled();
        let still_serves = |changed: &Reduction| match is_as_good(probe, triage, original, changed)
        {
            // With no compiler to ask, privacy comes first. The page then says that the file was
            // not seen to fail.
            Err(_) if is_cancelled() => Ok(true),
            answer => answer,
        };
        let Censored { reduction, kept } = censor.reproducer(original, still_serves)?;
        let command: Vec<String> =
            reduction.flags().iter().map(|word| censor.without_folders(word)).collect();
        let name = reproducer_name(&reduction.build);
        let reproducer = heading(probe, censor, &command, name) + &reduction.code;
        let facts = match observed::observe(probe, &reduction.build, &reproducer, censor) {
            Err(_) if is_cancelled() => observed::Observed::default(),
            observed => observed?,
        };
        let mut files = vec![
            (SUMMARY, summary::of(probe, triage, &reduction, &command, &facts, censor)),
            (name, reproducer),
            (scripts::MAIN, scripts::of(probe, &whole_command(&reduction.build, &command, name))),
        ];
        if reduction.build.is_nvrtc() {
            files.push((NVRTC_DRIVER, include_str!("nvrtc_driver.py").into()));
        }
        if let Some((arguments, ptx)) = &facts.ptxas {
            files.extend([
                (PTX, ptx.clone()),
                (
                    scripts::FOR_PTXAS,
                    scripts::of(probe, &[&["ptxas".to_owned()], &arguments[..]].concat()),
                ),
            ]);
        }
        let draft =
            || draft::rule(probe, &reduction, &command, &censor.text(message(probe)), is_sound);
        let has_rules_stage = probe.failure.stage().is_none_or(|it| Stage::ALL.contains(&it));
        let draft = (has_rules_stage && !reduction.build.is_of_ptx()).then(draft);
        Ok(Self { files, draft, private: kept })
    }

    fn save(self, folder: &Path, written: &mut Written) -> Result<()> {
        let rule_folder =
            self.draft.as_ref().map(|it| draft::free_place(&folder.join(DRAFT_RULE), it));
        let own = self.files.iter().map(|(name, text)| (folder.join(name), text.as_str()));
        let of_rule = self.draft.iter().zip(&rule_folder).flat_map(|(draft, rule_folder)| {
            draft.files.iter().map(|(name, text)| (rule_folder.join(name), &**text))
        });
        let mut updates = Vec::new();
        for (path, text) in own.chain(of_rule) {
            let parent = path.parent().unwrap_or(folder);
            std::fs::create_dir_all(parent)
                .with_context(|| format!("cannot create the folder `{}`", parent.display()))?;
            updates.push(Update::replacing(&path, text.into())?);
        }
        write_files(&updates)?;
        // An earlier report's would pass for this one's.
        for name in OPTIONAL_FILES.iter().filter(|name| self.files.iter().all(|it| it.0 != **name))
        {
            let stale = folder.join(name);
            if stale.is_file() {
                std::fs::remove_file(&stale)
                    .with_context(|| format!("cannot remove `{}`", stale.display()))?;
            }
        }
        scripts::make_executable(folder)?;
        written.report = self.files.iter().map(|(name, _)| folder.join(name)).collect();
        (written.draft_rule, written.private) = (rule_folder, self.private);
        Ok(())
    }
}

fn reproducer_name(build: &Build) -> &'static str {
    if build.is_of_ptx() { PTX } else { REPRODUCER }
}

/// The words that compile a file on any machine that has the compiler on its path.
fn whole_command(build: &Build, flags: &[String], file: &str) -> Vec<String> {
    let program = match &build.compiler {
        Compiler::Nvcc | Compiler::DeviceLink => vec!["nvcc".to_owned()],
        Compiler::Ptxas(_) => vec!["ptxas".to_owned()],
        Compiler::Nvrtc { name_expressions } => {
            let library = crate::text::file_name(&build.program.to_string_lossy()).to_owned();
            let names = name_expressions.iter().map(|name| format!("--name={name}"));
            ["python3".to_owned(), NVRTC_DRIVER.to_owned(), library]
                .into_iter()
                .chain(names)
                .collect()
        }
    };
    [&program, flags, &[file.to_owned()]].concat()
}

/// Such as "ptxas of CUDA 13.1.80".
fn compiler_name(probe: &Probe) -> String {
    format!(
        "{} of CUDA {}",
        probe.failure.tool.as_deref().unwrap_or("nvcc"),
        probe.runner.build.release
    )
}

/// The failure's message, without the place in the original that it starts with.
fn message<'a>(probe: &'a Probe) -> &'a str {
    Place::split(probe.failure.key_line()).1
}

/// Whether a text starts as `heading` makes it.
fn has_heading(text: &str) -> bool {
    pattern!(r"^// \S+ of CUDA [0-9.]+ fails:.*\r?\n// (?:nvcc|ptxas|python3) ").is_match(text)
}

/// The comment at the top of a reproducer.
fn heading(probe: &Probe, censor: &Censor, flags: &[String], file_name: &str) -> String {
    let words = whole_command(&probe.runner.build, flags, file_name);
    let lines = [
        format!("{} fails: {}", compiler_name(probe), censor.text(message(probe))),
        crate::text::command_line(&words),
    ];
    lines
        .map(|line| {
            format!("// {}\n", line.replace(['\n', '\r'], " ").trim_end_matches(['\\', ' ']))
        })
        .concat()
}
