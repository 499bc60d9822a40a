//! Runs nvcc, or single stages of it, on copies of the user's files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::arguments::{self, FLAG_VARIABLES, Places};
use super::copies::{Copies, Texts};
use super::monitor::Monitor;
use super::process::{self, Ending, LastWill, Limits};
use super::script::{Script, Step};
use super::verdict::{Verdict, death_notice};
use crate::sync::lock;
use crate::toolchain::{Failure, Flags, Release, Sourced, Target};
use crate::workspace::Workspace;

/// A compiler and its flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub nvcc: PathBuf,
    pub release: Release,
    /// As the user's build gives them.
    pub flags: Flags,
}

impl Build {
    /// Whether the build file showed only part of the command line.
    pub fn has_doubtful_flags(&self) -> bool {
        self.flags.doubts != Default::default()
    }
}

/// Where nvcc's stages leave their files, within a bench.
const OUTPUTS: &str = "out";
const CANNOT_WRITE: &str = "cannot write to the scratch folder; free some space, or point TMPDIR at a larger disk";

pub struct Lab<'a> {
    pub copies: Copies,
    pub monitor: &'a Monitor<'a>,
    /// The user's own build.
    pub build: Build,
    idle: Mutex<Vec<Bench>>,
}

/// A scratch folder, for one run at a time. All paths in it are relative, so a command works on any bench.
pub struct Bench {
    folder: TempDir,
    texts: Option<Texts>,
    _cleaner: LastWill,
}

impl Bench {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.path().join(name)).ok()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        std::fs::write(self.folder.path().join(name), bytes).context(CANNOT_WRITE)
    }

    /// One front end writes this file and the other reads it, so a stage that runs alone must be given it.
    pub fn module_ids(&self) -> Vec<(String, Vec<u8>)> {
        let entries = self.folder.path().join(OUTPUTS).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| format!("{OUTPUTS}/{}", entry.file_name().display()));
        let names = names.filter(|name| name.ends_with(".module_id"));
        names.filter_map(|name| self.read(&name).map(|bytes| (name, bytes))).collect()
    }
}

impl<'a> Lab<'a> {
    pub fn new(copies: Copies, build: Build, monitor: &'a Monitor<'a>) -> Self {
        Self { copies, monitor, build, idle: Mutex::default() }
    }

    pub fn add_copy(&mut self, workspace: &Workspace, header: &Path) -> Result<()> {
        lock(&self.idle).clear();
        self.copies.add(workspace, header)
    }

    /// A target of the file, as this compiler builds it.
    pub fn target(&self, planned: &Target) -> Target {
        let Build { nvcc, release, flags } = &self.build;
        let origin = nvcc.display().to_string();
        let (release, flags) = (Sourced::new(*release, &origin), Sourced::new(Arc::new(flags.clone()), &origin));
        Target { release: Some(release), flags: Some(flags), ..planned.clone() }
    }

    /// Lends a bench whose copies hold `texts`, with no outputs of earlier runs.
    pub fn on_bench<T>(&self, texts: &Texts, work: impl FnOnce(&Bench) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut bench = idle.map_or_else(new_bench, Ok)?;
        self.copies.write(bench.folder.path(), bench.texts.as_ref(), texts).context(CANNOT_WRITE)?;
        bench.texts = Some(texts.clone());
        let outputs = bench.folder.path().join(OUTPUTS);
        let _ = std::fs::remove_dir_all(&outputs);
        std::fs::create_dir_all(&outputs).context(CANNOT_WRITE)?;
        let result = work(&bench);
        lock(&self.idle).push(bench);
        result
    }

    /// Compiles the whole file, as the user's build would. A stage may take `cpu`.
    pub fn compile(&self, bench: &Bench, build: &Build, cpu: Duration) -> Result<Verdict> {
        self.monitor.count_run();
        let (code, stopped, output) = self.run(bench, self.nvcc(build, &["-v", "--resource-usage"]), cpu)?;
        Ok(Verdict::new(code, stopped, &output, Script::parse(&output).steps.last()))
    }

    /// The steps of a build, with warnings off: code that is cut down has many, and `-Werror` would stop at them.
    pub fn script(&self, build: &Build) -> Result<Script> {
        let command = || self.nvcc(build, &["--dryrun", "-w"]);
        self.on_bench(&Texts::new(), |bench| Ok(Script::parse(&self.run(bench, command(), self.monitor.limits.cpu)?.2)))
    }

    /// Runs steps of a script until one fails.
    pub fn replay(&self, bench: &Bench, script: &Script, steps: &[Step], cpu: Duration) -> Result<Verdict> {
        self.monitor.count_run();
        for step in steps {
            let mut command = Command::new(&step.words[0]);
            command.args(&step.words[1..]).envs(script.environment.iter().map(|(name, value)| (name, value)));
            let (code, stopped, output) = self.run(bench, command, cpu)?;
            if code != Some(0) {
                return Ok(Verdict::new(code, stopped, &output, Some(step)));
            }
        }
        Ok(Verdict::new(Some(0), None, "", None))
    }

    fn nvcc(&self, build: &Build, extra: &[&str]) -> Command {
        let copy_of = |path: &Path| self.copies.copy_of(path);
        let places = Places { copy_of: &copy_of, keeps_toolkit_headers: build.nvcc == self.build.nvcc };
        let mut command = Command::new(&build.nvcc);
        command.args(arguments::for_scratch(&build.flags, &places)).args(extra);
        command.args(["--keep", "--keep-dir", OUTPUTS, "-o", &format!("{OUTPUTS}/deice-result")]);
        let main = &self.copies.main.path;
        if main.extension().is_none_or(|it| it != "cu" && it != "ptx") && !build.flags.is_host_only {
            command.args(["-x", "cu"]);
        }
        command.arg(&self.copies.main_place);
        command
    }

    /// The exit code, the limit that stopped it, and its output.
    fn run(
        &self,
        bench: &Bench,
        mut command: Command,
        cpu: Duration,
    ) -> Result<(Option<i32>, Option<Failure>, String)> {
        process::confine(&mut command, bench.folder.path());
        // The first are in the flags already, and the others make gcc write files.
        for name in FLAG_VARIABLES.into_iter().chain(["DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"]) {
            command.env_remove(name);
        }
        let limits = Limits { cpu, ..self.monitor.limits };
        let (ending, output) = process::run(command, limits, &self.monitor.cancel)?;
        let output = match ending {
            Ending::Exited { signal, .. } => format!("{output}\n{}", signal.map(death_notice).unwrap_or_default()),
            _ => output,
        };
        if ending.code() != Some(0) {
            process::ensure_room(bench.folder.path(), &output, || self.copies.mention(crate::log::is_disk_full))?;
        }
        Ok((ending.code(), ending.stoppage(limits)?, output))
    }
}

fn new_bench() -> Result<Bench> {
    let folder = process::scratch_folder()?;
    // It waits for the compilers to be killed.
    let cleaner = LastWill::new(r#"sleep 1; rm -rf -- "$1""#, folder.path());
    Ok(Bench { folder, texts: None, _cleaner: cleaner })
}
