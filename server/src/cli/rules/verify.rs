//! `deice rules verify`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::cli::human::counted;
use crate::cli::{Verdict, shown, working_folder};
use crate::disk::write_file;
use crate::driver::{Cancel, Limits, cancel_on_interrupt};
use crate::rule_tests::Compiler;
use crate::rule_tests::verify::{Compile, Recompile, verify};
use crate::rules::evidence::{self, Evidence};
use crate::rules::{Rule, Rules};
use crate::terminal::{note, print};
use crate::workspace::read_rule_folders;

#[derive(clap::Args)]
pub struct Options {
    /// Rule folders, or folders of them [default with --check: the built-in rules]
    #[arg(required_unless_present = "check")]
    folders: Vec<PathBuf>,
    /// The compilers to run. An example's flags reach them and can run programs, so verify only
    /// rules that you trust
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    nvcc: Vec<PathBuf>,
    /// Compile everything again and compare with the record; write nothing
    #[arg(long)]
    check: bool,
    /// With --check: leave out the compiles that are recorded as hanging or running out of memory
    #[arg(long, requires = "check")]
    skip_stalls: bool,
    /// How many compilers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The CPU time after which a compile is a hang
    #[arg(long, value_name = "N", default_value_t = 20)]
    cpu_seconds: u64,
    /// The time after which a compile is given up, with nothing recorded
    #[arg(long, value_name = "N", default_value_t = 600)]
    wall_seconds: u64,
    /// The memory above which a compile is out of memory
    #[arg(long, value_name = "N", default_value_t = 4096)]
    memory_mib: u32,
}

pub fn run(options: Options) -> Result<Verdict> {
    let rules = if options.folders.is_empty() {
        Rules::built_in()
    } else {
        Rules::load(read_rule_folders(&options.folders)?)?
    };
    let cancel = Cancel::default();
    cancel_on_interrupt(&cancel)?;
    let compilers = compilers(&options, &cancel)?;
    let recompile = match (options.check, options.skip_stalls) {
        (false, _) => Recompile::Missing,
        (true, false) => Recompile::All,
        (true, true) => Recompile::AllButStalls,
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, NonZeroUsize::get))
        .build()?;
    let here = working_folder()?;
    let (mut compiles, mut differences) = (0, 0);
    for (number, rule) in (1..).zip(rules.iter()) {
        note(format_args!("[{number}/{}] {}", rules.iter().len(), rule.name()));
        let verified = pool.install(|| verify(rule, &compilers, recompile))?;
        compiles += verified.compiles.len();
        if options.check {
            for compile in verified.compiles.iter().filter(|compile| !compile.agrees_with_record())
            {
                differences += 1;
                let recorded = compile
                    .recorded
                    .as_ref()
                    .map_or("no current record".into(), ToString::to_string);
                print(&format!("{}\n    recorded: {recorded}\n", describe(rule, compile, &here)))?;
            }
        } else {
            save(rule, &verified.evidence)?;
            print(
                &verified
                    .compiles
                    .iter()
                    .map(|compile| describe(rule, compile, &here) + "\n")
                    .collect::<String>(),
            )?;
        }
        if let Some(error) = verified.error {
            return Err(error);
        }
    }
    let result = if options.check {
        format!("{} from the record", counted(differences, "difference"))
    } else {
        "evidence is current".into()
    };
    print(&format!(
        "{}, {}: {result}\n",
        counted(rules.iter().len(), "rule"),
        counted(compiles, "compile")
    ))?;
    Ok(Verdict::of(differences > 0))
}

fn compilers(options: &Options, cancel: &Cancel) -> Result<Vec<Compiler>> {
    let limits = Limits {
        cpu: Duration::from_secs(options.cpu_seconds),
        is_cpu_per_stage: false,
        wall: Duration::from_secs(options.wall_seconds),
        memory_bytes: u64::from(options.memory_mib) << 20,
    };
    let mut compilers: Vec<Compiler> = Vec::new();
    for nvcc in &options.nvcc {
        let compiler = Compiler::at(nvcc, limits, cancel)?;
        let build = compiler.build;
        ensure!(
            compilers.iter().all(|compiler| compiler.build != build),
            "nvcc {build} is given twice; leave out {}",
            nvcc.display()
        );
        compilers.push(compiler);
    }
    compilers.sort_by_key(|compiler| compiler.build);
    Ok(compilers)
}

fn describe(rule: &Rule, compile: &Compile, here: &Path) -> String {
    format!(
        "{} on {}: {}",
        shown(&rule.folder.path_of(&compile.path), here),
        compile.build,
        compile.outcome
    )
}

fn save(rule: &Rule, evidence: &Evidence) -> Result<()> {
    if *evidence == rule.evidence()? {
        return Ok(());
    }
    write_file(&rule.folder.path_of(evidence::FILE_NAME), evidence.to_string().as_bytes())
}
