//! Runs nvcc's steps one by one, and leaves out those whose results are known. After a change of
//! ptxas's flags, no header is read again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Build;
use super::cache::{Key, key};
use super::copies::with_users_paths;
use super::runner::{OUTPUTS, Runner, WorkDir};
use super::verdict::Verdict;
use crate::text::pattern;
use crate::toolchain::{Script, Step};

/// What a step's results depend on, and the files that it is the first to name.
struct Plan {
    key: Key,
    outputs: Vec<String>,
}

/// The host compiler also reads the machine code, by an `#include` that no command shows. It is
/// mere data there, so the host's code counts as compiled whatever the device's flags are.
fn plans<'a>(work_dir: &WorkDir, steps: impl Iterator<Item = &'a Step>) -> Vec<Plan> {
    let file = pattern!(&format!(r#"(?:^|=)({OUTPUTS}[/\\][^,"]+)"#));
    let texts = key(work_dir.texts());
    let (mut plans, mut writers) = (Vec::new(), FxHashMap::<&str, Key>::default());
    for step in steps {
        let found = step.words.iter().filter_map(|word| file.captures(word)?.get(1));
        let (inputs, outputs): (Vec<&str>, Vec<&str>) =
            found.map(|name| name.as_str()).partition(|name| writers.contains_key(name));
        let inputs: Vec<Key> = inputs.iter().map(|name| writers[name]).collect();
        // The front ends are told the scratch folder's path, which differs from run to run.
        let words: Vec<String> = step.words.iter().map(|word| with_users_paths(word)).collect();
        let key = key((words, inputs, texts));
        writers.extend(outputs.iter().map(|&name| (name, key)));
        plans.push(Plan { key, outputs: outputs.into_iter().map(str::to_owned).collect() });
    }
    plans
}

impl Runner<'_> {
    /// Keeps what a failed compile wrote before its last step, and what it read in place.
    pub(super) fn keep_steps(&self, work_dir: &WorkDir, verdict: &Verdict) {
        let steps = || verdict.steps.iter().map(|run| &run.step);
        let mut plans = plans(work_dir, steps());
        plans.pop();
        for plan in &plans {
            self.keep_outputs(work_dir, plan, "");
        }
        if !work_dir.texts().is_empty() {
            return;
        }
        let preprocessed: Vec<Vec<u8>> = steps()
            .filter(|step| step.is_preprocessor())
            .filter_map(|step| work_dir.read(step.output()?))
            .collect();
        // A wrapper around nvcc may keep the steps to itself, and then its headers are unknown.
        if !preprocessed.is_empty() || self.build.is_of_ptx() {
            let headers = preprocessed.iter().flat_map(|text| headers_in(text));
            let mut inputs: FxHashSet<PathBuf> = headers.collect();
            inputs.extend(programs_beside(&self.build.program));
            self.cache.depend_on(&Vec::from_iter(inputs));
        }
    }

    /// Undoes `keep_steps`. Returns whether all was there.
    pub(super) fn restore_steps(&self, work_dir: &WorkDir, verdict: &Verdict) -> bool {
        let mut plans = plans(work_dir, verdict.steps.iter().map(|run| &run.step));
        plans.pop();
        plans.iter().all(|plan| self.restore_outputs(work_dir, plan).is_some())
    }

    /// Like `compile`, for nvcc.
    pub(super) fn compile_stepwise(
        &self,
        work_dir: &WorkDir,
        build: &Build,
        cpu: Duration,
    ) -> Result<Verdict> {
        let script: Script = self.dry_run(work_dir, build, "--resource-usage")?;
        let (mut messages, mut last) = (String::new(), None);
        for (step, plan) in script.steps.iter().zip(plans(work_dir, script.steps.iter())) {
            if let Some(printed) = self.restore_outputs(work_dir, &plan) {
                messages += &printed;
                continue;
            }
            let verdict = self.replay(work_dir, &script, std::slice::from_ref(step), cpu)?;
            if verdict.is_breakdown() {
                return Ok(verdict);
            }
            // The step may only need nvcc around it. A front end's error is about the code.
            if !verdict.compiles() {
                let is_about_code = verdict.stage().is_some() || step.is_preprocessor();
                return if is_about_code {
                    Ok(verdict)
                } else {
                    self.compile(work_dir, build, cpu)
                };
            }
            self.keep_outputs(work_dir, &plan, &verdict.messages);
            messages += &verdict.messages;
            last = Some(verdict);
        }
        match last {
            Some(verdict) => Ok(Verdict { messages, ..verdict }),
            None if !script.steps.is_empty() => Ok(Verdict::of_success(messages)),
            // nvcc plans no steps for flags that it rejects, and a whole run says why.
            None => self.compile(work_dir, build, cpu),
        }
    }

    fn keep_outputs(&self, work_dir: &WorkDir, plan: &Plan, messages: &str) {
        let mut written = Vec::new();
        for name in &plan.outputs {
            if let Some(bytes) = work_dir.read(name) {
                self.cache.write(key((plan.key, name)), &bytes);
                written.push(name.as_str());
            }
        }
        self.cache.write(plan.key, format!("{}\n{messages}", written.join(",")).as_bytes());
    }

    /// Returns what the step printed.
    fn restore_outputs(&self, work_dir: &WorkDir, plan: &Plan) -> Option<String> {
        let entry = String::from_utf8(self.cache.read(plan.key)?).ok()?;
        let (written, messages) = entry.split_once('\n')?;
        for name in plan.outputs.iter().filter(|name| written.split(',').any(|it| it == *name)) {
            work_dir.write(name, &self.cache.read(key((plan.key, name)))?).ok()?;
        }
        Some(messages.to_owned())
    }
}

/// The files outside the scratch folder that the line markers of a preprocessed text name.
fn headers_in(preprocessed: &[u8]) -> FxHashSet<PathBuf> {
    let text = String::from_utf8_lossy(preprocessed);
    let markers = text.lines().filter(|line| line.starts_with("# ") || line.starts_with("#line"));
    let names: FxHashSet<&str> = markers.filter_map(|line| line.split('"').nth(1)).collect();
    let outside = names.into_iter().filter(|name| with_users_paths(name) == *name);
    let paths = outside.map(|name| PathBuf::from(name.replace(r"\\", r"\")));
    // With `-g`, gcc also names its working folder.
    paths.filter(|path| path.is_absolute() && !path.is_dir()).collect()
}

/// People swap one stage of a toolkit for a newer one, and then triage again.
fn programs_beside(nvcc: &Path) -> Vec<PathBuf> {
    let folder = crate::disk::canonical(nvcc).with_file_name("");
    let names = ["cudafe++", "ptxas", "nvlink", "../nvvm/bin/cicc", "nvcc.profile"];
    let spellings = |name: &str| [folder.join(name), folder.join(name).with_extension("exe")];
    names.into_iter().flat_map(spellings).collect()
}
