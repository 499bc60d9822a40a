//! `deice build` and `deice launch`.

mod report;

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use report::costliest;

use super::{Verdict, working_folder};
use crate::disk::write_file;
use crate::driver::ScratchFolder;
use crate::driver::attached::exit_like;
use crate::launch::{self, Finished, Record, Settings};
use crate::terminal::{note, note_styled};

#[derive(clap::Args)]
pub struct KeepAlive {
    /// Run a killed compile again alone; retry a crash, and then build that file with the mildest
    /// flag that works
    #[arg(long)]
    recover: bool,
    /// The memory that all compiles may take together [default: what the machine or the cgroup has
    /// free]
    #[arg(long, value_name = "N")]
    memory_mib: Option<NonZeroU64>,
}

#[derive(clap::Args)]
pub struct BuildOptions {
    #[command(flatten)]
    keep_alive: KeepAlive,
    /// Write this build's compiles and recoveries to a file, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Put no script on PATH, for a build that writes the folder of the nvcc it finds into its
    /// products
    #[arg(long)]
    keep_path: bool,
    /// The build, such as `make -j8` or `pip install .`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct LaunchOptions {
    #[command(flatten)]
    keep_alive: KeepAlive,
    /// nvcc and its arguments; ccache may come first
    #[arg(required = true, trailing_var_arg = true, value_name = "COMPILER")]
    command: Vec<OsString>,
}

impl KeepAlive {
    fn settings(&self) -> Settings {
        let memory_mib = self.memory_mib.map(NonZeroU64::get);
        Settings { recovers: self.recover, memory_mib, keeps_path: false }.or_of_environment()
    }
}

/// Returns only with an error; otherwise deice ends as the compiler did.
pub fn launch(options: &LaunchOptions) -> Result<Verdict> {
    let status = launch::launch(&options.command, options.keep_alive.settings());
    exit_like(status.with_context(|| cannot_start(&options.command))?)
}

/// Returns only with an error; otherwise deice ends as the build did.
pub fn build(options: &BuildOptions) -> Result<Verdict> {
    let here = working_folder()?;
    let settings = Settings { keeps_path: options.keep_path, ..options.keep_alive.settings() };
    let (mut record, mut scratch) = (Record::for_build_in(&here), None);
    if let Err(why) = record.create() {
        note(format_args!(
            "deice: this build is not recorded, since {} cannot be written: {why}",
            record.folder.display()
        ));
        // The launchers still need a place in which to share the memory.
        scratch = ScratchFolder::new().ok();
        record.folder = scratch.as_ref().map_or(record.folder, |it| it.path().to_owned());
    }
    let finished = launch::run_build(&options.command, settings, &record);
    let finished = finished.with_context(|| cannot_start(&options.command))?;
    let told = catch_unwind(AssertUnwindSafe(|| {
        let written = options.summary.as_ref().map(|file| write_summary(file, &finished, &here));
        let build = report::Build {
            finished: &finished,
            command: &options.command,
            settings,
            record: &record,
            here: &here,
        };
        note_styled(&build.report());
        written.transpose()
    }));
    if let Ok(Err(why)) = told {
        note(format_args!("deice: {why:#}"));
    }
    drop(scratch);
    exit_like(finished.status)
}

fn write_summary(file: &Path, finished: &Finished, here: &Path) -> Result<()> {
    let json = format!("{:#}\n", report::summary(&finished.entries, here));
    write_file(&here.join(file), json.as_bytes()).context("the summary was not written")
}

fn cannot_start(command: &[OsString]) -> String {
    format!("cannot start `{}`; give a program that is on PATH, or its path", command[0].display())
}
