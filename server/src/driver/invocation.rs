//! One command of a compiler, and what became of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::process::{self, Ending, Finished};
use super::{Cancel, Limits};
use crate::toolchain::{Outcome, Script, Signal, Step};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// Where it runs. If this is empty, it runs where deice does.
    pub folder: PathBuf,
    /// How its environment differs from deice's own. `None` unsets a variable.
    pub environment: BTreeMap<String, Option<OsString>>,
    /// The files to compile, which follow the arguments.
    pub inputs: Vec<PathBuf>,
}

pub struct Run {
    /// What the program printed, without the script.
    pub messages: String,
    /// What nvcc printed of its stages, with `-v` or `--dryrun`.
    pub script: Script,
    /// The script's steps; with no script, the program itself.
    pub steps: Vec<StepRun>,
    ending: Ending,
}

#[derive(Clone, Debug)]
pub struct StepRun {
    pub step: Step,
    /// nvcc stops at the first step that fails, so only the last step can be a failure.
    pub outcome: Outcome,
    /// Wall-clock time.
    pub time: Duration,
    /// The most that was seen in use, nvcc's own included. `None` for a step that began and ended
    /// between two measurements.
    pub peak_memory_bytes: Option<u64>,
}

impl Invocation {
    pub fn new(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { program: program.into(), arguments, ..Self::default() }
    }

    /// One step of a script, on its own.
    pub fn of_step(step: &Step, script: &Script) -> Self {
        let environment =
            script.environment.iter().map(|(name, value)| (name.clone(), Some(value.into())));
        Self { environment: environment.collect(), ..Self::new(&step.words[0], &step.words[1..]) }
    }

    pub fn variable(&self, name: &str) -> Option<OsString> {
        self.environment.get(name).cloned().unwrap_or_else(|| std::env::var_os(name))
    }

    pub fn without_variables(mut self, names: &[&str]) -> Self {
        self.environment.extend(names.iter().map(|&name| (name.to_owned(), None)));
        self
    }

    /// Makes it write only to `folder`, take its flags from its arguments alone, and speak English.
    pub fn confined_to(mut self, folder: &Path) -> Self {
        self.folder = folder.to_owned();
        // A killed nvcc cannot remove its temporary files, so they must go with the folder.
        for name in ["TMPDIR", "TEMP", "TMP"] {
            self.environment.insert(name.into(), Some(folder.into()));
        }
        self.environment.insert("LC_ALL".into(), Some("C".into()));
        // The last two make gcc write files.
        self.without_variables(&[
            "NVCC_PREPEND_FLAGS",
            "NVCC_APPEND_FLAGS",
            "DEPENDENCIES_OUTPUT",
            "SUNPRO_DEPENDENCIES",
        ])
    }

    /// An error means that the program could not run, timed out or was cancelled.
    pub fn run(&self, limits: Limits, cancel: &Cancel) -> Result<Run> {
        self.run_watched(limits, cancel, &|_, _| {})
    }

    /// Like `run`, and tells `watcher` twice a second which step runs, and for how long it has.
    pub fn run_watched(
        &self,
        limits: Limits,
        cancel: &Cancel,
        watcher: &dyn Fn(&Step, Duration),
    ) -> Result<Run> {
        let tick = |line: Option<&str>, time| {
            let mut script = Script::default();
            script.add_line(line.unwrap_or_default());
            watcher(&script.steps.pop().unwrap_or_else(|| self.as_step()), time);
        };
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args(&self.inputs);
        if !self.folder.as_os_str().is_empty() {
            command.current_dir(&self.folder);
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let run = self.interpret(process::run(command, limits, cancel, &tick)?);
        // Arguments stay out of the log, since a macro's value may be a secret.
        for StepRun { step, outcome, time, peak_memory_bytes } in &run.steps {
            let cause = outcome.cause();
            tracing::debug!(tool = step.tool(), ?cause, ?time, peak_memory_bytes, "ran");
        }
        Ok(run)
    }

    fn as_step(&self) -> Step {
        Step { words: [&[self.program.display().to_string()], &self.arguments[..]].concat() }
    }

    fn interpret(&self, Finished { ending, output, started, ended, memory }: Finished) -> Run {
        let mut script = Script::default();
        let mut starts = Vec::new();
        for (time, line) in &output.script {
            script.add_line(line);
            starts.resize(script.steps.len(), *time);
        }
        let mut steps = script.steps.clone();
        if steps.is_empty() {
            (steps, starts) = (vec![self.as_step()], vec![started]);
        }
        let mut run = Run { messages: output.messages, script, steps: Vec::new(), ending };
        for (index, step) in steps.into_iter().enumerate() {
            let next_start = starts.get(index + 1).copied();
            let during = starts[index]..next_start.unwrap_or(ended);
            let samples = memory.iter().filter(|(time, _)| during.contains(time));
            run.steps.push(StepRun {
                step,
                outcome: if next_start.is_some() { Outcome::Compiles } else { run.outcome() },
                time: during.end.saturating_sub(during.start),
                peak_memory_bytes: samples.map(|&(_, bytes)| bytes).max(),
            });
        }
        run
    }
}

impl Run {
    pub fn has_succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited { code: Some(0), .. })
    }

    pub fn outcome(&self) -> Outcome {
        match &self.ending {
            Ending::Exited { code, signal } => Outcome::of(*code, *signal, &self.messages),
            Ending::Stopped(failure) => Outcome::Fails(failure.clone()),
        }
    }

    /// The signal that ended the program itself. When a stage dies, nvcc survives and only prints
    /// the stage's signal.
    pub fn signal(&self) -> Option<Signal> {
        match self.ending {
            Ending::Exited { signal, .. } => signal,
            Ending::Stopped(_) => None,
        }
    }
}
