//! Runs a compiler, or single stages of nvcc, on copies of the user's files.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::arguments::{self, Places};
use super::build::{Build, Compiler};
use super::cache::{Cache, key};
use super::copies::{Copies, Sources, Texts};
use super::monitor::Monitor;
use super::verdict::Verdict;
use crate::disk::{canonical, stamp};
use crate::driver::{Invocation, Limits, Run, ScratchFolder, ensure_room, nvrtc};
use crate::rules::Rules;
use crate::sync::lock;
use crate::toolchain::{Flag, Flags, Role, Script, Stage, Step, is_disk_full};

/// Where nvcc's stages leave their files, within a `WorkDir`.
pub const OUTPUTS: &str = "out";
const RESULT: &str = "out/deice-result";
const CANNOT_WRITE: &str =
    "cannot write to the scratch folder; free some space, or point TMPDIR at a larger disk";

pub struct Runner<'a> {
    pub copies: Copies,
    pub monitor: &'a Monitor<'a>,
    /// Some messages are known only to a rule.
    pub rules: &'a Rules,
    /// The user's own build.
    pub build: Build,
    pub cache: Cache,
    cache_root: Option<&'a Path>,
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

    /// The edits that its copies have.
    pub fn texts(&self) -> &Texts {
        self.texts.as_ref().expect("it is lent only once it has its copies")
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
        let (cache, idle) = (Cache::default(), Mutex::default());
        Self { copies, monitor, rules, build, cache, cache_root: None, idle }
    }

    /// Takes up the work that was kept under `root` for the same texts and build.
    pub fn use_cache(&mut self, root: &'a Path) {
        // These lead to the host compiler and its headers.
        const VARIABLES: [&str; 6] =
            ["PATH", "CPATH", "CPLUS_INCLUDE_PATH", "INCLUDE", "NVCC_CCBIN", "PTXAS_FLAGS"];
        let Build { compiler, program, flags, environment, .. } = &self.build;
        let sources = self.copies.sources();
        let texts: Vec<_> = sources.iter().map(|source| (&source.path, &source.text)).collect();
        let Limits { cpu, memory_bytes, .. } = self.monitor.limits;
        let identity = key((
            (env!("CARGO_PKG_VERSION"), format!("{compiler:?}"), cpu, memory_bytes),
            crate::driver::inherited_limits(),
            (program, canonical(program), stamp(program), &flags.arguments, &flags.folder),
            (environment, VARIABLES.map(std::env::var_os), &self.copies.input_places, texts),
        ));
        (self.cache, self.cache_root) = (Cache::open(root, identity), Some(root));
    }

    pub fn add_copy(&mut self, sources: &dyn Sources, header: &Path) -> Result<()> {
        lock(&self.idle).clear();
        self.copies.add(sources, header)?;
        if let Some(root) = self.cache_root {
            self.use_cache(root);
        }
        Ok(())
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
        match &build.compiler {
            Compiler::Nvcc => {
                let own = ["-v", "--resource-usage", "-o", RESULT];
                self.verdict(work_dir, self.nvcc(build, &build.flags, 0, &own), cpu)
            }
            Compiler::DeviceLink => self.compile_and_link(work_dir, build, cpu),
            Compiler::Ptxas(_) => {
                let own = ["-v", "-o", RESULT].map(String::from);
                let ptxas =
                    Invocation::new(&build.program, [&build.flags.arguments, &own[..]].concat());
                let verdict = self.verdict(work_dir, self.on_input(build, ptxas, 0), cpu)?;
                Ok(verdict.blaming(Stage::Ptxas))
            }
            Compiler::Nvrtc { name_expressions } => {
                self.compile_with_nvrtc(work_dir, build, name_expressions, cpu)
            }
        }
    }

    /// An input is compiled again only if it or a header has been edited.
    fn compile_and_link(
        &self,
        work_dir: &WorkDir,
        build: &Build,
        cpu: Duration,
    ) -> Result<Verdict> {
        let (for_compile, for_link) = build.flags.around_link().map_err(|why| anyhow!(why))?;
        let (inputs, mut objects) = (self.copies.inputs(), Vec::new());
        for (index, input) in inputs.iter().enumerate() {
            let object =
                format!("{OUTPUTS}/{index}-deice.{}", if cfg!(windows) { "obj" } else { "o" });
            let is_read =
                |path: &Path| path == input.path || inputs.iter().all(|it| it.path != path);
            let edits: Vec<_> = work_dir.texts().iter().filter(|(path, _)| is_read(path)).collect();
            let key = key((&object, &build.program, &for_compile.arguments, edits));
            if let Some(bytes) = self.cache.read(key) {
                work_dir.write(&object, &bytes)?;
            } else {
                let compile = self.nvcc(build, &for_compile, index, &["-v", "-o", &object]);
                let verdict = self.verdict(work_dir, compile, cpu)?;
                if !verdict.compiles() {
                    return Ok(verdict);
                }
                self.cache.write(key, &work_dir.read(&object).unwrap_or_default());
            }
            objects.push(object.into());
        }
        let result = format!("{RESULT}.cubin");
        let own = ["-dlink", "-v", "--resource-usage", "-o", &result];
        let mut link = self.nvcc(build, &for_link, 0, &own);
        let kept = Flag::all(&link.arguments).filter(|flag| !matches!(flag.name, "-c" | "-x"));
        link.arguments = kept.flat_map(|flag| flag.words.to_vec()).collect();
        self.verdict(work_dir, Invocation { inputs: objects, ..link }, cpu)
    }

    fn compile_with_nvrtc(
        &self,
        work_dir: &WorkDir,
        build: &Build,
        names: &[String],
        cpu: Duration,
    ) -> Result<Verdict> {
        let run = |flags: &Flags| {
            let words = self.for_scratch(build, flags);
            let options = Flag::all(&words)
                .filter(|flag| flag.name != "-c" && !matches!(flag.role, Some(Role::Phase(_))));
            let options: Vec<String> = options.flat_map(|flag| flag.words.to_vec()).collect();
            let child = nvrtc::invocation(&build.program, names, &options)?;
            self.verdict(work_dir, self.on_input(build, child, 0), cpu)
        };
        let verdict = run(&build.flags)?;
        let mut is_ptxas = verdict.messages.lines().any(|line| line.starts_with("ptxas"));
        // A signal prints nothing. For a virtual architecture, all runs but ptxas.
        if let (Some(arch), Some(_)) = (verdict.arch, verdict.signal) {
            let virtual_arch = format!("-arch={arch}").replace("sm_", "compute_");
            if let Ok(flags) = build.flags.changed(&[virtual_arch], &[]) {
                is_ptxas = run(&flags)?.compiles();
            }
        }
        Ok(verdict.blaming(if is_ptxas { Stage::Ptxas } else { Stage::Nvrtc }))
    }

    /// The steps of a build, with warnings off: code that is cut down has many, and `-Werror` would
    /// stop at them. Only nvcc on one file has steps that can run alone.
    pub fn script(&self, build: &Build) -> Result<Script> {
        if build.compiler != Compiler::Nvcc {
            return Ok(Script::default());
        }
        self.in_work_dir(&Texts::new(), |work_dir| self.dry_run(work_dir, build, "-w"))
    }

    pub fn dry_run(&self, work_dir: &WorkDir, build: &Build, option: &str) -> Result<Script> {
        let dry_run = self.nvcc(build, &build.flags, 0, &["--dryrun", option, "-o", RESULT]);
        Ok(self.run(work_dir, dry_run, self.monitor.limits.cpu)?.script)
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

    fn for_scratch(&self, build: &Build, flags: &Flags) -> Vec<String> {
        let copy_of = |path: &Path| self.copies.copy_of(path);
        let keeps_toolkit_headers = build.program == self.build.program;
        arguments::for_scratch(flags, &Places { copy_of: &copy_of, keeps_toolkit_headers })
    }

    /// nvcc on the input with this index.
    fn nvcc(&self, build: &Build, flags: &Flags, input: usize, extra: &[&str]) -> Invocation {
        let mut own = [extra, &["--keep", "--keep-dir", OUTPUTS]].concat();
        let extension = self.copies.input_places[input].extension();
        if extension.is_none_or(|found| found != "cu") && !flags.is_host_only {
            own.extend(["-x", "cu"]);
        }
        let own = own.into_iter().map(String::from);
        let arguments = self.for_scratch(build, flags).into_iter().chain(own);
        self.on_input(build, Invocation::new(&build.program, arguments), input)
    }

    fn on_input(&self, build: &Build, invocation: Invocation, input: usize) -> Invocation {
        let inputs = vec![self.copies.input_places[input].clone()];
        Invocation { environment: build.environment.clone(), inputs, ..invocation }
    }

    fn verdict(
        &self,
        work_dir: &WorkDir,
        invocation: Invocation,
        cpu: Duration,
    ) -> Result<Verdict> {
        Ok(Verdict::of(self.run(work_dir, invocation, cpu)?, self.rules))
    }

    fn run(&self, work_dir: &WorkDir, invocation: Invocation, cpu: Duration) -> Result<Run> {
        let limits = Limits { cpu, ..self.monitor.limits };
        let watcher = |step: &Step, time| {
            let stage = if self.build.is_nvrtc() { "NVRTC".to_owned() } else { step.label() };
            self.monitor.note_stage(stage, time);
        };
        let invocation = invocation.confined_to(work_dir.folder());
        let run = invocation.run_watched(limits, &self.monitor.cancel, &watcher)?;
        self.monitor.spend(run.steps.iter().map(|step| step.time).sum());
        if !run.has_succeeded() {
            ensure_room(work_dir.folder(), &run.messages, || self.copies.mention(is_disk_full))?;
        }
        Ok(run)
    }
}

fn new_work_dir() -> Result<WorkDir> {
    Ok(WorkDir { folder: ScratchFolder::new()?, texts: None })
}
