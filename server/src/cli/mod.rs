//! The command line.

mod check;
mod fix_flags;
mod formats;
mod human;
mod json;
mod log;
mod project;
mod rules;
mod targets;
mod triage;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::syntax::limits::STACK_BYTES;

/// Finds the code that crashes nvcc, and fixes it.
///
/// Exit status: 0 clean, 1 a warning, an error or a failure was found, 2 could not run.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Check CUDA files and folders for known compiler crashes
    Check(check::Options),
    /// Show what each file is compiled for, and where that is written
    Targets(targets::Options),
    /// Change one source's nvcc flags in its build file
    FixFlags(fix_flags::Options),
    /// Explain the compiler crashes in a build log
    Log(log::Options),
    /// Compile a file with your nvcc, find the line that breaks it, and prove workarounds
    Triage(triage::Options),
    /// List the rules, or test them
    Rules(rules::Options),
    /// Show a rule's page
    Explain { rule: String },
    /// Print the JSON schema of deice.toml, with the project's own rules
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Run the language server, on stdin and stdout
    Server {
        /// Changes nothing; some editors always pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Whether a command found what makes it exit with 1.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Clean,
    Problems,
}

impl Verdict {
    fn of(has_problems: bool) -> Self {
        if has_problems { Self::Problems } else { Self::Clean }
    }
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.color {
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        clap::ColorChoice::Auto => {}
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().context("cannot start threads");
    let outcome = pool.and_then(|pool| {
        pool.install(|| match arguments.command {
            Command::Check(options) => check::run(options),
            Command::Targets(options) => targets::run(options),
            Command::FixFlags(options) => fix_flags::run(options),
            Command::Log(options) => log::run(options),
            Command::Triage(options) => triage::run(options),
            Command::Rules(options) => rules::run(options),
            Command::Explain { rule } => rules::explain(&rule),
            Command::Schema => schema(),
            Command::Completions { shell } => completions(shell),
            Command::Server { .. } => crate::lsp::serve().map(|was_shut_down| Verdict::of(!was_shut_down)),
        })
    });
    match outcome {
        Ok(Verdict::Clean) => ExitCode::SUCCESS,
        Ok(Verdict::Problems) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn schema() -> Result<Verdict> {
    print_json(&crate::workspace::schema::of_settings(&rules::project_rules()?)).map(|()| Verdict::Clean)
}

fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "deice", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Clean)
}

/// Takes out the colours where they are not wanted.
fn print(text: &str) -> Result<()> {
    written(anstream::stdout().write_all(text.as_bytes()))
}

/// For what programs read, which must keep every byte.
fn print_verbatim(bytes: &[u8]) -> Result<()> {
    written(std::io::stdout().write_all(bytes))
}

/// A reader that has stopped reading, such as `head`, is no error.
fn written(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

fn print_json(value: &serde_json::Value) -> Result<()> {
    print_verbatim(format!("{value:#}\n").as_bytes())
}

fn working_folder() -> Result<PathBuf> {
    Ok(crate::workspace::canonical(&std::env::current_dir().context("the working folder is gone")?))
}

/// Relative to the working folder where it can be.
fn shown(path: &Path, working_folder: &Path) -> String {
    path.strip_prefix(working_folder).unwrap_or(path).display().to_string()
}
