//! `deice check --confirm`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::human::counted;
use super::{limits, shown, working_folder};
use crate::driver::{Cancel, cancel_on_interrupt, toolkits};
use crate::file_triage::{self, confirm, unsettled};
use crate::terminal::note;
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[group(id = "confirming")]
#[command(mut_group("limits", |group| group.requires("confirm")))]
pub struct Options {
    #[command(flatten)]
    limits: limits::Options,
    /// Compile the sources that have an info or a gap, to settle those. The project's flags reach
    /// nvcc and can run programs, as in a build
    #[arg(long)]
    confirm: bool,
    /// With --confirm: the compiler [default: the one that the build names, or your own]
    #[arg(long, value_name = "PATH", requires = "confirm")]
    pub nvcc: Option<PathBuf>,
}

impl Options {
    /// Leaves the compiler's answers with the workspace. Returns whether it broke down on a file in
    /// a way that no rule has words for.
    pub fn run(&self, workspace: &Workspace, files: &[PathBuf]) -> Result<bool> {
        if !self.confirm {
            return Ok(false);
        }
        // Without a compiler the release may be unknown, and then nothing would seem to need one.
        let targets = files.iter().filter_map(|file| workspace.project.targets(file).ok());
        let of_build = targets.flatten().find_map(|target| target.compiler);
        toolkits::choose(self.nvcc.as_deref(), of_build.as_deref())?;
        let unsettled = unsettled(workspace, files)?;
        if let [first, others @ ..] = &unsettled.lone_headers[..] {
            let more = match others.len() {
                0 => String::new(),
                count => format!(", nor {}", counted(count, "other header")),
            };
            note(format_args!(
                "note: no source that is checked includes {}{more}; a header is confirmed only \
                 with such a source",
                shown(first, &working_folder()?)
            ));
        }
        let sources = unsettled.sources;
        if sources.is_empty() {
            return Ok(false);
        }
        let cancel = Cancel::default();
        cancel_on_interrupt(&cancel)?;
        let style = ProgressStyle::with_template("{spinner} Compiled {pos} of {len}, {elapsed}")?;
        let bar = ProgressBar::new(sources.len() as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        note(format_args!("Compiling {} with infos or gaps", counted(sources.len(), "source")));
        bar.enable_steady_tick(Duration::from_millis(200));
        let show = |done: usize| {
            // A log has no bar.
            if bar.is_hidden() {
                note(format_args!("Compiled {done} of {}", sources.len()));
            }
            bar.set_position(done as u64);
        };
        let search = self.limits.for_triage();
        let options = file_triage::Options {
            nvcc: self.nvcc.clone(),
            trusts_build: true,
            environment: Default::default(),
            search,
        };
        let mut has_broken_down = false;
        for kept in confirm(workspace, &sources, &options, &cancel, &show)? {
            has_broken_down |= kept.answers.breakdowns().any(|failure| !failure.is_signed);
            workspace.answers.keep(kept);
        }
        Ok(has_broken_down)
    }
}
