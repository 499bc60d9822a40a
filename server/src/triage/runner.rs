//! Runs nvcc, or single stages of it, on copies of the user's files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::arguments::{self, Places};
use super::copies::{Copies, Sources, Texts};
use super::monitor::Monitor;
use super::verdict::Verdict;
use crate::driver::{Invocation, Limits, Run, ScratchFolder, ensure_room, toolkits};
use crate::rules::Rules;
use crate::sync::lock;
use crate::toolchain::{Flags, Release, Script, Sourced, Step, Target, is_disk_full};

/// A compiler and its flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub nvcc: PathBuf,
    pub release: Release,
    /// As the user's build gives them.
    pub flags: Flags,
    pub environment: BTreeMap<String, Option<OsString>>,
}

impl Build {
    pub fn of(invocation: &Invocation) -> Result<Self> {
        let toolkits::Toolkit { nvcc, release } = toolkits::named(&invocation.program)?;
        let arguments =
            [invocation.arguments.clone(), arguments::of_search_paths(invocation)].concat();
        let flags = Flags::parse(&arguments, &invocation.folder).map_err(|why| anyhow!(why))?;
        Ok(Self { nvcc, release, flags, environment: invocation.environment.clone() })
    }

    /// A target of the file, as this compiler builds it.
    pub fn target(&self, planned: &Target) -> Target {
        let origin = self.nvcc.display().to_string();
        let mut flags = self.flags.clone();
        flags.doubts = planned.flags().map(|planned| planned.doubts.clone()).unwrap_or_default();
        let (release, flags) =
            (Sourced::new(self.release, &origin), Sourced::new(Arc::new(flags), &origin));
        Target { release: Some(release), flags: Some(flags), ..planned.clone() }
    }
}

/// Where nvcc's stages leave their files, within a `WorkDir`.
const OUTPUTS: &str = "out";
const CANNOT_WRITE: &str =
    "cannot write to the scratch folder; free some space, or point TMPDIR at a larger disk";

pub struct Runner<'a> {
    pub copies: Copies,
    pub monitor: &'a Monitor<'a>,
    /// Some messages are known only to a rule.
    pub rules: &'a Rules,
    /// The user's own build.
    pub build: Build,
    idle: Mutex<Vec<WorkDir>>,
}

/// A scratch folder, for one run at a time. All paths in commands are relative to it, so a command
/// works in any of them.
pub struct WorkDir {
    folder: ScratchFolder,
    texts: Option<Texts>,
}

impl WorkDir {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.path().join(name)).ok()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        std::fs::write(self.folder.path().join(name), bytes).context(CANNOT_WRITE)
    }

    /// One front end writes this file and the other reads it, so a stage that runs alone must be
    /// given it.
    pub fn module_ids(&self) -> Vec<(String, Vec<u8>)> {
        let entries = self.folder.path().join(OUTPUTS).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| format!("{OUTPUTS}/{}", entry.file_name().display()));
        let names = names.filter(|name| name.ends_with(".module_id"));
        names.filter_map(|name| self.read(&name).map(|bytes| (name, bytes))).collect()
    }
}

impl<'a> Runner<'a> {
    pub fn new(copies: Copies, build: Build, monitor: &'a Monitor<'a>, rules: &'a Rules) -> Self {
        Self { copies, monitor, rules, build, idle: Mutex::default() }
    }

    pub fn add_copy(&mut self, sources: &dyn Sources, header: &Path) -> Result<()> {
        lock(&self.idle).clear();
        self.copies.add(sources, header)
    }

    /// Lends a scratch folder whose copies hold `texts`, with no outputs of earlier runs.
    pub fn in_work_dir<T>(
        &self,
        texts: &Texts,
        work: impl FnOnce(&WorkDir) -> Result<T>,
    ) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut work_dir = match idle {
            Some(work_dir) => work_dir,
            None => new_work_dir()?,
        };
        self.copies
            .write(work_dir.folder.path(), work_dir.texts.as_ref(), texts)
            .context(CANNOT_WRITE)?;
        work_dir.texts = Some(texts.clone());
        let outputs = work_dir.folder.path().join(OUTPUTS);
        let _ = std::fs::remove_dir_all(&outputs);
        std::fs::create_dir_all(&outputs).context(CANNOT_WRITE)?;
        let result = work(&work_dir);
        lock(&self.idle).push(work_dir);
        result
    }

    /// Compiles the whole file, as the user's build would. A stage may take `cpu`.
    pub fn compile(&self, work_dir: &WorkDir, build: &Build, cpu: Duration) -> Result<Verdict> {
        self.monitor.count_run();
        Ok(Verdict::of(
            self.run(work_dir, self.nvcc(build, &["-v", "--resource-usage"]), cpu)?,
            self.rules,
        ))
    }

    /// The steps of a build, with warnings off: code that is cut down has many, and `-Werror` would
    /// stop at them.
    pub fn script(&self, build: &Build) -> Result<Script> {
        let dry_run = self.nvcc(build, &["--dryrun", "-w"]);
        self.in_work_dir(&Texts::new(), |work_dir| {
            Ok(self.run(work_dir, dry_run, self.monitor.limits.cpu)?.script)
        })
    }

    /// Runs steps of a script until one fails.
    pub fn replay(
        &self,
        work_dir: &WorkDir,
        script: &Script,
        steps: &[Step],
        cpu: Duration,
    ) -> Result<Verdict> {
        self.monitor.count_run();
        let mut last = None;
        for step in steps {
            let mut invocation = Invocation::of_step(step, script);
            for (name, value) in &self.build.environment {
                invocation.environment.entry(name.clone()).or_insert_with(|| value.clone());
            }
            let run = self.run(work_dir, invocation, cpu)?;
            if !run.has_succeeded() {
                return Ok(Verdict::of(run, self.rules));
            }
            last = Some(run);
        }
        last.map(|run| Verdict::of(run, self.rules)).context("there is no step to run")
    }

    fn nvcc(&self, build: &Build, extra: &[&str]) -> Invocation {
        let copy_of = |path: &Path| self.copies.copy_of(path);
        let places =
            Places { copy_of: &copy_of, keeps_toolkit_headers: build.nvcc == self.build.nvcc };
        let output = format!("{OUTPUTS}/deice-result");
        let mut own = [extra, &["--keep", "--keep-dir", OUTPUTS, "-o", &output]].concat();
        let is_known_to_nvcc =
            self.copies.main.path.extension().is_some_and(|found| found == "cu" || found == "ptx");
        if !is_known_to_nvcc && !build.flags.is_host_only {
            own.extend(["-x", "cu"]);
        }
        let arguments = arguments::for_scratch(&build.flags, &places)
            .into_iter()
            .chain(own.into_iter().map(String::from));
        Invocation {
            environment: build.environment.clone(),
            inputs: vec![self.copies.main_place.clone()],
            ..Invocation::new(&build.nvcc, arguments)
        }
    }

    fn run(&self, work_dir: &WorkDir, invocation: Invocation, cpu: Duration) -> Result<Run> {
        let limits = Limits { cpu, ..self.monitor.limits };
        let run = invocation.confined_to(work_dir.folder()).run(limits, &self.monitor.cancel)?;
        if !run.has_succeeded() {
            ensure_room(work_dir.folder(), &run.messages, || self.copies.mention(is_disk_full))?;
        }
        Ok(run)
    }
}

fn new_work_dir() -> Result<WorkDir> {
    Ok(WorkDir { folder: ScratchFolder::new()?, texts: None })
}
