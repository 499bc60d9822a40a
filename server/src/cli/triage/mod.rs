//! `deice triage`.

mod human;
mod json;
mod live;
mod recorded;
mod reduction;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use live::Live;
use recorded::Recorded;

use super::{Format, Verdict, limits, project, shown, working_folder};
use crate::disk::canonical;
use crate::driver::{Cancel, cancel_on_interrupt};
use crate::file_triage::{
    self, Context, Finished, Logged, triage_files, triage_ptx, triage_with_nvrtc,
};
use crate::log::Origin;
use crate::terminal::{note, print_json, print_styled, printable};
use crate::text::{command_line, has_extension};
use crate::triage::{self, Listeners, Outputs};
use crate::workspace::{Settings, Workspace, is_header};

#[derive(clap::Args)]
pub struct Options {
    /// The source or the PTX that fails to compile, or the sources of a device link. Their
    /// project's flags reach nvcc and can run programs, as in a build [default: the failure that
    /// `deice build` last recorded here]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run the command of this build log's first failure, less whatever could start a program
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "flags", "nvrtc"])]
    log: Option<PathBuf>,
    /// The compiler [default: the one that the build names, or your own]
    #[arg(long, value_name = "PATH")]
    nvcc: Option<PathBuf>,
    /// The compiler of a file of PTX [default: the one beside nvcc]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Compile with this libnvrtc in place of nvcc
    #[arg(long, value_name = "LIBRARY", conflicts_with_all = ["nvcc", "ptxas"])]
    nvrtc: Option<PathBuf>,
    /// An instance of a template kernel for NVRTC to compile, such as 'blur<3>'
    #[arg(long, visible_alias = "name", value_name = "EXPRESSION", requires = "nvrtc")]
    name_expression: Vec<String>,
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
    /// Try every way out on a heavy file too, whatever it costs
    #[arg(long)]
    exhaustive: bool,
    /// Neither use nor keep the work of earlier triages
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    limits: limits::Options,
    /// The compiler's flags, in place of the project's
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
    /// That of the recorded build.
    #[arg(skip)]
    environment: BTreeMap<String, Option<OsString>>,
    /// Who ran the compiler in the log.
    #[arg(skip)]
    origin: Option<Origin>,
}

impl Options {
    fn for_triage(&self) -> file_triage::Options {
        let usual = self.limits.for_triage();
        let search = triage::Options {
            only_confirm: self.confirm_only,
            attempts: self.attempts.map(usize::from),
            toolkits: (!self.no_toolkits).then(|| self.toolkit.clone()),
            uses_rules: !self.no_rules,
            is_exhaustive: self.exhaustive,
            cache: usual.cache.clone().filter(|_| !self.no_cache),
            ..usual
        };
        // A log's project may be a stranger's too.
        file_triage::Options {
            nvcc: self.nvcc.clone(),
            trusts_build: self.log.is_none(),
            environment: self.environment.clone(),
            search,
        }
    }

    fn is_of_ptx(&self) -> bool {
        has_extension(&self.files[0], &["ptx"]) || (self.ptxas.is_some() && self.log.is_none())
    }

    /// Takes the files, the compiler and the flags from the log, and shows them.
    fn take_from_log(&mut self, log: &Path, here: &Path) -> Result<Logged> {
        let failed = || format!("cannot read the log `{}`", log.display());
        let mut folders = vec![here.to_owned()];
        let input: Box<dyn Read> = if log.as_os_str() == "-" {
            Box::new(std::io::stdin().lock())
        } else {
            folders.extend(canonical(log).parent().map(Path::to_owned));
            Box::new(std::fs::File::open(log).with_context(failed)?)
        };
        let workspace = Workspace::new(Settings::default(), vec![here.to_owned()]);
        let logged = Logged::read(input, &workspace, &folders)?;
        (self.files, self.flags) = (logged.files.clone(), logged.flags.clone());
        self.origin = logged.failure.origin;
        let (name, compiler) =
            if self.is_of_ptx() { ("ptxas", &mut self.ptxas) } else { ("nvcc", &mut self.nvcc) };
        *compiler = compiler.take().or(logged.compiler.clone());
        let program = compiler.clone().unwrap_or(name.into());
        self.show_command(&program, &logged.folder);
        for doubt in &logged.doubts {
            note(doubt);
        }
        Ok(logged)
    }

    /// The same from the record. Returns the folder in which the flags' paths start.
    fn take_from_record(&mut self, here: &Path) -> Result<PathBuf> {
        ensure!(
            self.flags.is_empty() && self.nvrtc.is_none() && self.ptxas.is_none(),
            "name the file that these flags or this compiler are for"
        );
        let Recorded { files, flags, compiler, folder, environment } = Recorded::last_near(here)?;
        // With no flags at all, those of the project would be taken.
        self.flags = if flags.is_empty() { vec!["-c".into()] } else { flags };
        (self.files, self.environment) = (files, environment);
        // pip deletes a compiler that it has installed for the build.
        self.nvcc = self.nvcc.take().or(Some(compiler).filter(|it| it.is_file()));
        self.show_command(self.nvcc.as_deref().unwrap_or("nvcc".as_ref()), &folder);
        Ok(folder)
    }

    fn show_command(&self, program: &Path, folder: &Path) {
        let files = self.files.iter().map(|file| shown(file, folder));
        let words =
            [program.display().to_string()].into_iter().chain(self.flags.clone()).chain(files);
        let command = command_line(&words.collect::<Vec<_>>());
        note(format_args!("In {}, on copies: {command}", folder.display()));
    }
}

pub fn run(mut options: Options) -> Result<Verdict> {
    let here = working_folder()?;
    let logged = options.log.clone().map(|log| options.take_from_log(&log, &here)).transpose()?;
    let folder = &match &logged {
        Some(logged) => logged.folder.clone(),
        None if options.files.is_empty() => options.take_from_record(&here)?,
        None => here.clone(),
    };
    let outputs = Outputs { reproducer: options.reduce.clone(), report: options.report.clone() };
    // What the triage found is shown even if the reduction fails.
    let (mut result, written) = triage(&options, &outputs, folder, &here)?;
    if let Some(logged) = logged {
        result.doubts.extend(logged.doubt_of_compiler(&result.triage.build));
        result.doubts.extend(logged.doubts);
        let verdict = &result.triage.first.verdict;
        if !verdict.compiles() && !verdict.is_breakdown() {
            result.doubts.push(file_triage::Doubt::OtherErrorThanLogs);
        }
    }
    let triage = &result.triage;
    let files = written.as_ref().and_then(|result| result.as_ref().ok());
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
    let is_lost = options.log.is_some() && result.is_not_reproduced();
    ensure!(!is_lost, "the log's failure was not reproduced, for the reasons above");
    Ok(Verdict::of(!triage.first.verdict.compiles()))
}

/// The flags' paths start in `folder`.
fn triage(options: &Options, outputs: &Outputs, folder: &Path, here: &Path) -> Result<Finished> {
    let is_for_nvcc = !options.is_of_ptx() && options.nvrtc.is_none();
    ensure!(
        is_for_nvcc || options.files.len() == 1,
        "only a device link takes several files; give one file for ptxas or NVRTC"
    );
    let project = project::Options {
        paths: options.files.clone(),
        cuda: None,
        configuration: options.configuration.clone(),
        build: options.build.clone(),
        flags: if is_for_nvcc { options.flags.clone() } else { Vec::new() },
    };
    let workspace = Workspace::new(project.overrides(folder)?, vec![here.to_owned()]);
    let mut paths: Vec<PathBuf> =
        options.files.iter().map(|it| canonical(&here.join(it))).collect();
    if is_for_nvcc {
        project.check_configuration(&workspace, &paths)?;
        paths = paths.into_iter().map(|it| includer(&workspace, &it, here).unwrap_or(it)).collect();
    }
    for path in &paths {
        outputs.validate(path)?;
    }
    let (cancel, live) = (Cancel::default(), Live::new(options.format, here)?);
    cancel_on_interrupt(&cancel)?;
    let context = Context {
        workspace: &workspace,
        options: &options.for_triage(),
        outputs,
        cancel: &cancel,
        listeners: Listeners {
            progress: &|progress| live.show_progress(progress),
            found: &|result| live.show_found(result),
        },
    };
    match &options.nvrtc {
        Some(library) => {
            let (names, flags) = (&options.name_expression, (&options.flags[..], folder));
            triage_with_nvrtc(&context, &paths[0], library, names, flags)
        }
        None if is_for_nvcc => triage_files(&context, &paths),
        None => triage_ptx(
            &context,
            &paths[0],
            options.ptxas.as_deref(),
            &options.flags,
            options.origin,
        ),
    }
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
