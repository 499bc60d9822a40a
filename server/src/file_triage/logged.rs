//! The first failure of a build log, as something to triage.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::Doubt;
use crate::check::Audience;
use crate::diagnosis::{Diagnosis, describe_note, diagnose, most_telling, paths};
use crate::disk::{canonical, read_text};
use crate::driver::toolkits;
use crate::log::rerun::{Rerun, words_of};
use crate::log::{Failure, Log};
use crate::text::{file_name, has_extension};
use crate::toolchain::{Flag, Flags, is_host_compiler, options_file_words};
use crate::workspace::Workspace;

pub struct Logged {
    /// Sources, or one file of PTX.
    pub files: Vec<PathBuf>,
    /// The nvcc or ptxas of this machine that stands for the log's. `None` leaves it to the user's.
    pub compiler: Option<PathBuf>,
    /// Those that are safe to run.
    pub flags: Vec<String>,
    /// Where the flags' paths start.
    pub folder: PathBuf,
    pub doubts: Vec<Doubt>,
    pub failure: Failure,
}

impl Logged {
    /// `folders` has the working folder, and then the log's.
    pub fn read(log: impl Read, workspace: &Workspace, folders: &[PathBuf]) -> Result<Self> {
        let (diagnoses, log) = diagnose(log, workspace, folders, Audience::Terminal)?;
        let Some(diagnosis) = diagnoses.into_iter().next() else { return Err(no_failure(&log)) };
        let Diagnosis { failure, file, linked_files, .. } = &diagnosis;
        let files = match &failure.linked {
            Some(linked) if linked_files.len() == linked.len() => linked_files.clone(),
            Some(_) => Vec::new(),
            None => Vec::from_iter(file.clone()),
        };
        let is_ptx = files.first().is_some_and(|file| has_extension(file, &["ptx"]));
        let (what, steps) = (&diagnosis.message, diagnosis.next_steps.join("\nnext: "));
        if failure.origin.is_some() && !is_ptx && !files.is_empty() {
            bail!("{what}, but only a command of nvcc or ptxas is run again.\nnext: {steps}");
        }
        if files.is_empty() {
            bail!(
                "{what}, but its input is not here. Run this in the folder of the sources, if you \
                 have them.\nnext: {steps}"
            );
        }

        let own_folder = own_folder(failure, &files[0], folders);
        // The project's flags stand in for a missing command. They may be a stranger's too.
        let stand_in = match &failure.command {
            None if !is_ptx => Some(flags_of_project(workspace, &files[0], failure)?),
            _ => None,
        };
        let folder = stand_in.as_ref().map(|flags| flags.folder.clone());
        let folder = folder.filter(|it| it.is_dir()).or(own_folder.clone());
        let folder = folder.unwrap_or_else(|| folders[0].clone());
        let foreign = [folders, std::slice::from_ref(&folder)].concat();
        let mut doubts = Vec::new();
        let mut words = match &failure.command {
            Some(line) => words_of(line).map_err(|why| anyhow!("in the log's command, {why}"))?,
            None => stand_in.map(|flags| flags.arguments).unwrap_or_default(),
        };
        let rerun = if is_ptx {
            Rerun::of_ptxas(&words)
        } else {
            words = with_options_files(&words, &folder);
            if own_folder.is_none() && failure.command.is_some() {
                words = paths::rebased(&words, failure, &files[0], &folder);
            }
            words.extend_from_slice(&diagnosis.compile_flags);
            Rerun::of_nvcc(&words, |host| is_own_host_compiler(host, &foreign))
        };
        let Rerun { mut flags, omitted } = rerun;
        if failure.linked.is_some() {
            flags.push("-dlink".into());
        }
        if failure.command.is_none() || failure.linked.is_some() {
            doubts.push(Doubt::NotInLog);
        }
        if !omitted.is_empty() {
            doubts.push(Doubt::LeftOut(omitted));
        }
        let compiler = compiler_for(failure, is_ptx, &foreign)?;
        Ok(Self { files, compiler, flags, folder, doubts, failure: diagnosis.failure })
    }

    /// Why the compiler that ran may not be the log's.
    pub fn doubt_of_compiler(&self, build: &crate::triage::Build) -> Option<Doubt> {
        let Failure { compiler, release, .. } = &self.failure;
        let is_same_file =
            compiler.as_ref().is_some_and(|it| canonical(it.as_ref()) == canonical(&build.program));
        let is_same =
            release.map_or(is_same_file, |it| it.without_build() == build.release.without_build());
        let logged = release.map(|it| format!("CUDA {it}")).or(compiler.clone());
        (!is_same && !is_same_file).then(|| Doubt::OtherCompiler(logged))
    }
}

/// With the log's architecture, if they name none.
fn flags_of_project(workspace: &Workspace, file: &Path, failure: &Failure) -> Result<Flags> {
    let targets = workspace.project.targets(file)?;
    let mut flags = targets.iter().find_map(|target| target.flags().cloned()).unwrap_or_default();
    if flags.listed_archs().is_none_or(|archs| archs.is_empty()) {
        flags.arguments.extend(failure.arch.map(|arch| format!("-arch={arch}")));
    }
    Ok(flags)
}

fn no_failure(log: &Log) -> anyhow::Error {
    match most_telling(&log.notes).map(describe_note) {
        Some((what, cure)) => anyhow!("the log shows no failure of a compiler, but {what}. {cure}"),
        None => anyhow!("the log shows no failure of a compiler; save stderr in it too"),
    }
}

/// The folder of this machine in which the command ran, if the log is of this machine.
fn own_folder(failure: &Failure, file: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let named =
        failure.folder.iter().flat_map(|named| folders.iter().map(move |it| it.join(named)));
    let usual = folders.iter().flat_map(|folder| [folder.clone(), folder.join("build")]);
    let has_source = |folder: &PathBuf| {
        let source = failure.source.as_ref().map(|source| canonical(&folder.join(source)));
        paths::is_local(folder) && folder.is_dir() && source.is_none_or(|source| source == file)
    };
    let candidates: Vec<PathBuf> = named.chain(usual).filter(has_source).collect();
    let has_object = |folder: &&PathBuf| {
        let object = folder.join(failure.object.as_deref().unwrap_or("any"));
        paths::is_local(&object) && object.parent().is_some_and(Path::is_dir)
    };
    candidates.iter().find(has_object).or(candidates.first()).map(|folder| canonical(folder))
}

/// CMake puts the include folders in such a file. One that cannot be read stays an option.
fn with_options_files(words: &[String], folder: &Path) -> Vec<String> {
    let expanded = |flag: Flag| {
        let file = flag.value.filter(|_| flag.name == "-optf").map(|name| folder.join(name));
        let text = file
            .filter(|it| paths::is_local(it) && has_extension(it, &["rsp"]))
            .and_then(|it| read_text(&it).ok());
        let inside =
            text.and_then(|(text, _)| options_file_words(&text.replace(['\r', '\n'], " ")).ok());
        inside.unwrap_or_else(|| flag.words.to_vec())
    };
    Flag::all(words).flat_map(expanded).collect()
}

/// Whether a program was installed on this machine, rather than sent with the log: it is machine
/// code and no script, and it lies outside the `foreign` folders or in the active Python environment.
fn is_installed(program: &Path, foreign: &[PathBuf]) -> bool {
    if !program.is_absolute() || !paths::is_local(program) || !program.is_file() {
        return false;
    }
    let (real, mut start) = (canonical(program), [0; 4]);
    let _ = std::fs::File::open(&real).and_then(|mut file| file.read_exact(&mut start));
    let is_machine_code = start == *b"\x7FELF" || start.starts_with(b"MZ");
    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(std::env::var_os);
    let is_active =
        environments.iter().flatten().any(|it| real.starts_with(canonical(it.as_ref())));
    // Everything is under a folder that holds the home folder.
    let home = std::env::home_dir().map(|home| canonical(&home)).unwrap_or_default();
    let is_sent = |folder: &PathBuf| {
        !home.starts_with(folder) && (real.starts_with(folder) || program.starts_with(folder))
    };
    is_machine_code && (is_active || !foreign.iter().any(is_sent))
}

fn is_own_host_compiler(named: &str, foreign: &[PathBuf]) -> bool {
    let is_plain = named.chars().all(|it| it.is_alphanumeric() || "+-_./\\: ()".contains(it));
    // nvcc also takes a folder, and runs the `gcc` in it.
    let is_bare = file_name(named) == named && !foreign.iter().any(|it| it.join(named).exists());
    is_plain
        && is_host_compiler(file_name(named).trim_end_matches(".exe"))
        && (is_bare || is_installed(Path::new(named), foreign))
}

/// The log's own if this machine has installed it, and else one of the log's release.
fn compiler_for(failure: &Failure, is_ptx: bool, foreign: &[PathBuf]) -> Result<Option<PathBuf>> {
    let named = paths::local_compiler(failure).map(PathBuf::from);
    if let Some(own) = named.filter(|program| is_installed(program, foreign)) {
        return Ok(Some(own));
    }
    let Some(release) = failure.release.filter(|_| !is_ptx) else { return Ok(None) };
    let users = toolkits::users_own().map(|toolkit| toolkit.nvcc.as_path());
    let installed = toolkits::installed(users, &[]).context("cannot list the toolkits")?;
    let same =
        installed.into_iter().find(|it| it.release.without_build() == release.without_build());
    Ok(same.map(|toolkit| toolkit.nvcc))
}
