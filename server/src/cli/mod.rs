//! The command line.

mod build;
mod check;
mod confirm;
mod fix_flags;
mod formats;
mod groups;
mod human;
mod json;
mod limits;
mod log;
mod nvrtc_child;
mod project;
mod releases;
mod rules;
mod targets;
mod trace;
mod triage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::disk::canonical;
use crate::lsp;
use crate::syntax::limits::STACK_BYTES;
use crate::terminal::{note, print, print_json, printable};
use crate::workspace::schema::of_settings;

/// Finds the code that crashes nvcc or that it compiles wrong, and fixes it.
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
    /// Say which CUDA releases can build a project safely, and which to use
    Releases(releases::Options),
    /// Show what each file is compiled for, and where that is written
    Targets(targets::Options),
    /// Change one source's nvcc flags in its build file
    FixFlags(fix_flags::Options),
    /// Run a build: record its compiles, keep them within memory, and explain or recover from failures
    Build(build::BuildOptions),
    /// Run one compile as `build` does; for CMAKE_CUDA_COMPILER_LAUNCHER and its like
    Launch(build::LaunchOptions),
    /// Explain the compiler crashes in a build log
    Log(log::Options),
    /// Compile a file with your compiler, prove workarounds, and find the line that breaks it
    Triage(Box<triage::Options>),
    #[command(name = crate::driver::nvrtc::COMMAND, hide = true)]
    NvrtcChild(nvrtc_child::Options),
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
        /// End when this process does
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process_id: Option<u32>,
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
    // A build starts thousands of launchers, which need no threads and must print nothing.
    if let Command::Launch(options) = &arguments.command {
        return ExitCode::from(exit_status(|| build::launch(options)));
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build()
        .context("cannot start threads");
    ExitCode::from(exit_status(|| pool?.install(|| dispatch(arguments.command))))
}

fn dispatch(command: Command) -> Result<Verdict> {
    trace::start()?;
    match command {
        Command::Check(options) => check::run(&options),
        Command::Releases(options) => releases::run(&options),
        Command::Targets(options) => targets::run(options),
        Command::FixFlags(options) => fix_flags::run(&options),
        Command::Build(options) => build::build(&options),
        Command::Launch(options) => build::launch(&options),
        Command::Log(options) => log::run(options),
        Command::Triage(options) => triage::run(*options),
        Command::NvrtcChild(options) => nvrtc_child::run(&options),
        Command::Rules(options) => rules::run(options),
        Command::Explain { rule } => rules::explain(&rule),
        Command::Schema => schema(),
        Command::Completions { shell } => completions(shell),
        Command::Server { client_process_id, .. } => {
            let was_shut_down = lsp::serve(client_process_id)?;
            Ok(Verdict::of(!was_shut_down))
        }
    }
}

fn exit_status(command: impl FnOnce() -> Result<Verdict>) -> u8 {
    let outcome = catch_unwind(AssertUnwindSafe(command));
    match outcome.unwrap_or_else(|_| {
        Err(anyhow!("deice failed, which is a bug; please report it with the lines above"))
    }) {
        Ok(Verdict::Clean) => 0,
        Ok(Verdict::Problems) => 1,
        Err(error) => {
            note(format_args!("error: {error:#}"));
            2
        }
    }
}

fn schema() -> Result<Verdict> {
    print_json(&of_settings(&rules::project_rules()?))?;
    Ok(Verdict::Clean)
}

fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "deice", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(Verdict::Clean)
}

fn working_folder() -> Result<PathBuf> {
    Ok(canonical(&std::env::current_dir().context("the working folder is gone")?))
}

/// Relative to the working folder where it can be.
fn shown(path: &Path, working_folder: &Path) -> String {
    path.strip_prefix(working_folder).unwrap_or(path).display().to_string()
}

/// For a line with colours, where a name must bring neither colours nor lines of its own.
fn shown_on_terminal(path: &Path, working_folder: &Path) -> String {
    printable(&shown(path, working_folder)).replace('\n', "\u{240A}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Report;

    #[test]
    fn a_panic_exits_with_2_even_if_it_cost_only_one_file() {
        assert_eq!(exit_status(|| panic!("a bug")), 2);
        let status = |report| {
            let results = formats::Results {
                report,
                unused: None,
                fixed: None,
                diff: None,
                here: PathBuf::new(),
            };
            exit_status(|| results.verdict())
        };
        assert_eq!(status(Report::default()), 0);
        assert_eq!(
            status(Report::of_all([Report::default(), Report::of_panic(Path::new("k.cu"))])),
            2
        );
    }
}
