//! What `deice build` says once the build has ended.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};

use crate::check::Audience;
use crate::cli::human::counted;
use crate::cli::log::human::failure;
use crate::cli::{shown, shown_on_terminal};
use crate::diagnosis::{Diagnosis, diagnose, diagnose_recorded};
use crate::launch::{self, Censor, Finished, Record, Settings};
use crate::project::record::{Ended, Entry};
use crate::terminal::printable;
use crate::text::command_line;
use crate::workspace::{self, Workspace};

const MAX_FAILURES: usize = 10;
const MAX_COSTLY: usize = 3;

pub struct Build<'a> {
    pub finished: &'a Finished,
    pub command: &'a [OsString],
    pub settings: Settings,
    pub record: &'a Record,
    pub here: &'a Path,
}

impl Build<'_> {
    /// It ends with what to do next.
    pub fn report(&self) -> String {
        let Finished { entries, .. } = self.finished;
        let compiles: Vec<&Entry> = entries.iter().filter(|it| !it.sources.is_empty()).collect();
        let mut text = if compiles.is_empty() {
            "deice: this build compiled no CUDA file that deice could see.\n".to_owned()
        } else {
            let file = shown_on_terminal(&self.record.file(), self.here);
            format!(
                "\ndeice: recorded {} in {file}\n{}",
                counted(compiles.len(), "compile"),
                self.costs()
            )
        };
        let mut notes: Vec<String> =
            entries.iter().filter_map(|it| launch::describe_recovery(it, self.here)).collect();
        if let Some(watched) = compiles.iter().find(|entry| entry.is_watched) {
            notes.push(format!(
                "{} could only be watched, with no control of memory and no recovery. To let the \
                 launcher in, {}.",
                counted(compiles.iter().filter(|entry| entry.is_watched).count(), "compile"),
                launch::line_that_lets_in(watched)
            ));
        }
        for entry in entries {
            let file = shown(entry.file(), self.here);
            match entry.outcome {
                Ended::Rejected => {
                    notes.push(format!("{file} has an ordinary error, which is no fault of nvcc."))
                }
                Ended::Unknown => notes.push(format!(
                    "{file} failed for no reason that deice knows; see the build's own output."
                )),
                _ => {}
            }
        }
        for line in notes {
            text += &format!("deice: {}\n", printable(&line));
        }
        text + &self.failures()
    }

    fn costs(&self) -> String {
        let all = self.record.entries();
        let (slowest, hungriest) = costliest(&self.finished.entries, MAX_COSTLY);
        let line = |title: &str, amount: String, stage: &Option<String>, entry: &Entry| {
            let (stage, file) = (
                printable(stage.as_deref().unwrap_or("")),
                shown_on_terminal(entry.file(), self.here),
            );
            format!("  {title:<9} {amount:>10}  {stage:<9} {file}\n")
        };
        let mut text = String::new();
        for entry in slowest {
            text += &line(
                "slowest",
                format!("{:.1} s", entry.cpu_seconds),
                &entry.slowest_stage,
                entry,
            );
        }
        for entry in hungriest {
            text += &line(
                "hungriest",
                format!("{} MiB", entry.peak_mib),
                &entry.hungriest_stage,
                entry,
            );
        }
        if let Some((fit, budget)) = launch::jobs_that_fit(&all, self.settings.memory_mib) {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let jobs = cores.min(fit as usize);
            text += &format!(
                "  This machine can carry {} (-j{jobs}, MAX_JOBS={jobs}): it has {}, and {budget} MiB hold {fit}.\n",
                counted(jobs, "job"),
                counted(cores, "core")
            );
        }
        text
    }

    fn failures(&self) -> String {
        let diagnoses = self.diagnoses().unwrap_or_default();
        let mut text: String =
            diagnoses.iter().take(MAX_FAILURES).map(|it| failure(it, self.here)).collect();
        if let more @ 1.. = diagnoses.len().saturating_sub(MAX_FAILURES) {
            text += &format!("\nand {}\n", counted(more, "more failure"));
        }
        let may_recover = |it: &Entry| matches!(it.outcome, Ended::Crash | Ended::OutOfMemory);
        if !self.finished.entries.iter().any(may_recover) {
            return text;
        }
        if !self.settings.recovers {
            // This line may end up in a public log.
            let censor = Censor::new(&self.here.to_string_lossy());
            let words: Vec<String> =
                self.command.iter().map(|it| censor.word(&it.to_string_lossy())).collect();
            let command = printable(&command_line(&words));
            text += &format!(
                "next: To get the build through, run `deice build --recover -- {command}`.\n"
            );
        } else if self.finished.entries.iter().any(|it| may_recover(it) && !it.is_watched) {
            text += "note: --recover found no way through; `deice triage` also tries changes to the source, and other toolkits.\n";
        }
        text
    }

    fn diagnoses(&self) -> anyhow::Result<Vec<Diagnosis>> {
        let Finished { status, entries, output } = self.finished;
        let workspace =
            || Workspace::new(workspace::Settings::default(), vec![self.here.to_owned()]);
        if entries.iter().any(|entry| entry.outcome.breakdown().is_some()) {
            // A link's objects may be from an earlier build.
            let mut all = self.record.entries();
            all.retain(|it| it.outcome == Ended::Ok || it.build == entries[0].build);
            return diagnose_recorded(&all, &workspace(), self.here, Audience::Terminal);
        }
        if status.success() || entries.iter().any(|entry| entry.recovery.is_some()) {
            return Ok(Vec::new());
        }
        // A daemon or a container may have run the compiler, out of sight.
        Ok(diagnose(&output[..], &workspace(), &[self.here.to_owned()], Audience::Terminal)?.0)
    }
}

/// The compiles that took most CPU time, and those that took most memory.
pub fn costliest(entries: &[Entry], count: usize) -> (Vec<&Entry>, Vec<&Entry>) {
    let mut slowest: Vec<&Entry> = entries.iter().filter(|it| !it.sources.is_empty()).collect();
    let mut hungriest = slowest.clone();
    slowest.sort_by(|a, b| b.cpu_seconds.total_cmp(&a.cpu_seconds));
    hungriest.sort_by_key(|entry| std::cmp::Reverse(entry.peak_mib));
    slowest.truncate(count);
    hungriest.truncate(count);
    (slowest, hungriest)
}

pub fn summary(entries: &[Entry], here: &Path) -> Value {
    let (mut compiles, mut recoveries) = (Vec::new(), Vec::new());
    for entry in entries {
        let mut files: Vec<&Path> = entry.sources.iter().map(|it| it.as_path()).collect();
        // A link counts only where it gave trouble.
        if files.is_empty() && !entry.messages.is_empty() {
            files.push(entry.file());
        }
        for file in files.into_iter().map(|file| shown(file, here)) {
            compiles.push(json!({
                "file": file,
                "outcome": entry.outcome,
                "cpu_seconds": entry.cpu_seconds,
                "peak_mib": entry.peak_mib,
                "slowest_stage": entry.slowest_stage,
                "hungriest_stage": entry.hungriest_stage,
                "watched": entry.is_watched,
            }));
            if let Some(recovery) = &entry.recovery {
                recoveries
                    .push(json!({"file": file, "how": recovery.how, "flags": recovery.flags}));
            }
        }
    }
    json!({"compiles": compiles, "recoveries": recoveries})
}
