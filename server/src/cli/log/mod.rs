//! `deice log`.

pub mod human;
mod json;

use std::fs::File;
use std::io::{IsTerminal, Read, Stderr, Write};
use std::path::PathBuf;
use std::time::Duration;

use anstream::StripStream;
use anyhow::{Context, Result};

use super::{Format, Verdict, working_folder};
use crate::check::Audience;
use crate::diagnosis::diagnose;
use crate::disk::canonical;
use crate::signals::on_interrupt;
use crate::terminal::{note, print_styled};
use crate::workspace::{Settings, Workspace};

#[derive(clap::Args)]
pub struct Options {
    /// The output of a build, or `-` to read it from a pipe: make 2>&1 | deice log -
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Copy the log to stderr as it is read, to watch a build that is piped in
    #[arg(long)]
    echo: bool,
}

pub fn run(options: Options) -> Result<Verdict> {
    let here = working_folder()?;
    let mut folders = vec![here.clone()];
    let failed = || format!("cannot read the log `{}`", options.file.display());
    let mut input: Box<dyn Read> = if options.file.as_os_str() == "-" {
        outlive_the_build();
        Box::new(std::io::stdin().lock())
    } else {
        if let Some(folder) = canonical(&options.file).parent()
            && !folder.starts_with(&here)
        {
            folders.push(folder.to_owned());
        }
        Box::new(File::open(&options.file).with_context(failed)?)
    };
    if options.echo {
        input = Box::new(Echo(input, StripStream::new(std::io::stderr())));
    }
    let workspace = Workspace::new(Settings::default(), vec![here.clone()]);
    let (diagnoses, log) =
        diagnose(input, &workspace, &folders, Audience::Terminal).with_context(failed)?;
    match options.format {
        Format::Json => match json::write(std::io::stdout().lock(), &diagnoses, &log, &here) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => {}
            written => written.context("cannot write the output")?,
        },
        Format::Text => print_styled(&human::report(&diagnoses, &log, &here))?,
    }
    Ok(Verdict::of(!diagnoses.is_empty()))
}

/// Ctrl-C reaches the build and us alike. The build ends the pipe, and what it printed until then
/// is still explained.
fn outlive_the_build() {
    const GRACE: Duration = Duration::from_secs(3);
    if std::io::stdin().is_terminal() {
        return note(
            "Reading a log from the terminal: paste it, then end it with Ctrl-D (Ctrl-Z on \
             Windows).",
        );
    }
    // Without a handler Ctrl-C just ends us, which is no reason to stop now.
    let _ = on_interrupt(|| {
        std::thread::sleep(GRACE);
        std::process::exit(130);
    });
}

/// The copy has no terminal codes: a log may be a stranger's.
struct Echo<R>(R, StripStream<Stderr>);

impl<R: Read> Read for Echo<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(buffer)?;
        // Nobody watching is no reason to stop reading.
        let _ = self.1.write_all(&buffer[..count]);
        Ok(count)
    }
}
