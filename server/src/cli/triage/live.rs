//! What a triage shows while it runs: the stage that takes the time, and each result as it is found.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::human::title;
use crate::cli::{Format, shown};
use crate::file_triage::FileTriage;
use crate::sync::lock;
use crate::terminal::{note, print};
use crate::triage::Progress;

/// Where stderr is no terminal: the pause between two lines about stages, and about the same one.
const PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_SAME: Duration = Duration::from_secs(10);

pub struct Live<'a> {
    bar: ProgressBar,
    format: Format,
    here: &'a Path,
    told: Mutex<Told>,
}

#[derive(Default)]
struct Told {
    step: &'static str,
    stage: Option<(String, Instant)>,
    results: Vec<String>,
}

impl<'a> Live<'a> {
    pub fn new(format: Format, here: &'a Path) -> Result<Self> {
        let style =
            ProgressStyle::with_template("{spinner} {msg} ({pos} compiler runs, {elapsed})")?;
        let bar =
            ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Ok(Self { bar, format, here, told: Mutex::default() })
    }

    pub fn show_progress(&self, progress: Progress) {
        self.bar.set_message(progress.to_string());
        self.bar.set_position(progress.runs as u64);
        let mut told = lock(&self.told);
        let is_due = match (&progress.stage, &told.stage) {
            (Some((stage, _)), Some((last, at))) => {
                at.elapsed() > if stage == last { PAUSE_FOR_SAME } else { PAUSE }
            }
            (stage, _) => stage.is_some(),
        };
        // A log has no bar, but should still tell what takes the time.
        if self.bar.is_hidden() && (is_due || told.step != progress.step) {
            note(format_args!("{progress} ({} compiler runs so far)", progress.runs));
            told.step = progress.step;
            if let Some((stage, _)) = progress.stage {
                told.stage = Some((stage, Instant::now()));
            }
        }
    }

    /// Prints what is new. JSON keeps stdout to itself.
    pub fn show_found(&self, result: &FileTriage) {
        let (triage, mut told) = (&result.triage, lock(&self.told));
        let mut lines = Vec::new();
        if told.results.is_empty() {
            lines.push(format!("{}: {}", triage.first.headline(), triage.first.verdict.key_line()));
        }
        lines.extend(
            triage
                .workarounds
                .iter()
                .map(|it| format!("a workaround: {}", title(it, triage, self.here))),
        );
        for incident in triage.incidents() {
            if let Some(culprit) = incident.culprits.first().filter(|culprit| culprit.is_probed) {
                let file = shown(culprit.span.path(), self.here);
                lines.push(format!("a culprit: {file}:{}", culprit.span.line()));
            }
        }
        lines.retain(|line| !told.results.contains(line));
        for line in lines {
            self.bar.suspend(|| match self.format {
                // If stdout is closed, the last report will say so.
                Format::Text => drop(print(&format!("found: {line}\n"))),
                Format::Json => note(format_args!("found: {line}")),
            });
            told.results.push(line);
        }
    }
}
