//! `deice triage`.

mod human;
mod json;
mod reduction;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Format, Verdict, limits, project, shown, working_folder};
use crate::disk::canonical;
use crate::driver::{Cancel, cancel_on_interrupt};
use crate::file_triage::{self, triage_file};
use crate::terminal::{note, print_json, print_styled, printable};
use crate::triage::{self, Outputs, Progress};
use crate::workspace::{Workspace, is_header};

#[derive(clap::Args)]
pub struct Options {
    /// The file that fails to compile. Its project's flags reach nvcc and can run programs, as in a
    /// build
    file: PathBuf,
    /// The compiler [default: the one that the build names, or your own]
    #[arg(long, value_name = "PATH")]
    nvcc: Option<PathBuf>,
    /// Only this configuration of the build, such as Debug [default: the first that fails]
    #[arg(long, value_name = "NAME")]
    configuration: Option<String>,
    /// A build file or build folder, in place of those that are found
    #[arg(long, value_name = "PATH")]
    build: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write one small, self-contained file that fails in the same way
    #[arg(long, value_name = "OUT.cu", conflicts_with = "confirm_only")]
    reduce: Option<PathBuf>,
    /// Also write a folder for NVIDIA's bug form, with a draft rule
    #[arg(long, value_name = "DIR", conflicts_with = "confirm_only")]
    report: Option<PathBuf>,
    /// Compile once and name the failure; search for nothing
    #[arg(long)]
    confirm_only: bool,
    /// How often to compile a file that does not fail [default: 22, or as many as fit in 30
    /// seconds]
    #[arg(long, value_name = "N")]
    attempts: Option<NonZeroUsize>,
    /// Another toolkit to try, besides those that are found
    #[arg(long, value_name = "PATH")]
    toolkit: Vec<PathBuf>,
    /// Try no other toolkit
    #[arg(long, conflicts_with = "toolkit")]
    no_toolkits: bool,
    /// Search without the rules' findings and fixes
    #[arg(long)]
    no_rules: bool,
    #[command(flatten)]
    limits: limits::Options,
    /// nvcc's flags, in place of the project's
    #[arg(last = true, value_name = "NVCC_FLAGS")]
    flags: Vec<String>,
}

impl Options {
    fn for_triage(&self) -> file_triage::Options {
        let search = triage::Options {
            only_confirm: self.confirm_only,
            attempts: self.attempts.map(usize::from),
            toolkits: (!self.no_toolkits).then(|| self.toolkit.clone()),
            uses_rules: !self.no_rules,
            ..self.limits.for_triage()
        };
        file_triage::Options { nvcc: self.nvcc.clone(), trusts_build: true, search }
    }
}

pub fn run(options: Options) -> Result<Verdict> {
    let here = working_folder()?;
    let project = project::Options {
        paths: vec![options.file.clone()],
        cuda: None,
        configuration: options.configuration.clone(),
        build: options.build.clone(),
        flags: options.flags.clone(),
    };
    let workspace = Workspace::new(project.overrides(&here)?, vec![here.clone()]);
    let path = canonical(&here.join(&options.file));
    let outputs = Outputs { reproducer: options.reduce.clone(), report: options.report.clone() };
    project.check_configuration(&workspace, std::slice::from_ref(&path))?;
    let path = includer(&workspace, &path, &here).unwrap_or(path);
    outputs.validate(&path)?;
    let cancel = Cancel::default();
    cancel_on_interrupt(&cancel)?;
    let bar = progress_bar()?;
    let show = |progress: Progress| {
        // A log has no bar, but should still tell what takes the time.
        if bar.is_hidden() && bar.message() != progress.step {
            note(format_args!("{} ({} compiler runs so far)", progress.step, progress.runs));
        }
        bar.set_message(progress.step);
        bar.set_position(progress.runs as u64);
    };
    // What the triage found is shown even if the reduction fails.
    let (result, written) =
        triage_file(&workspace, &path, &options.for_triage(), &outputs, &cancel, &show)?;
    let triage = &result.triage;
    let files = written.as_ref().and_then(|result| result.as_ref().ok());
    bar.finish_and_clear();
    match options.format {
        Format::Json => {
            print_json(&reduction::json(json::triage(&result, &here), &outputs, files))?
        }
        Format::Text => print_styled(
            &(human::triage(&result, &here) + &printable(&reduction::human(&outputs, files))),
        )?,
    }
    if !outputs.is_empty() && written.transpose()?.is_none() {
        let why = if triage.is_partial {
            "it was interrupted before the reduction began"
        } else {
            "the compiler does not break down"
        };
        note(format_args!("Nothing was written: {why}."));
    }
    Ok(Verdict::of(!triage.first.verdict.compiles()))
}

/// A header's templates and inline functions are compiled only where they are used.
fn includer(workspace: &Workspace, header: &Path, here: &Path) -> Option<PathBuf> {
    if !is_header(header) {
        return None;
    }
    let mut sources = workspace.project.discover(&[here.to_owned()]).ok()?;
    sources.retain(|source| !is_header(source));
    let source = workspace.project.first_includer(header, &sources)?;
    note(format_args!("Compiling {}, which includes this header", shown(&source, here)));
    Some(source)
}

fn progress_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {msg}: {pos} compiler runs, {elapsed}")?;
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}
