//! `deice rules test`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::cli::human::counted;
use crate::cli::{Verdict, shown, working_folder};
use crate::rule_tests;
use crate::rules::{LoadError, Rule, RuleFolder};
use crate::terminal::{note, print};
use crate::workspace::{Settings, read_rule_folders};

#[derive(clap::Args)]
pub struct Options {
    /// Rule folders, or folders of them [default: `rule_folders` of deice.toml, or else the
    /// built-in rules]
    folders: Vec<PathBuf>,
    /// First make each NAME.fixed.cu what the fixes give now
    #[arg(long)]
    bless: bool,
}

pub fn run(options: Options) -> Result<Verdict> {
    let here = working_folder()?;
    let paths = if options.folders.is_empty() {
        Settings::nearest(&here)?.rule_folders
    } else {
        options.folders
    };
    if options.bless {
        ensure!(
            !paths.is_empty(),
            "the built-in rules cannot be changed; name the folder of the rules to bless"
        );
        for changed in
            each_rule(read_rule_folders(&paths)?, rule_tests::bless)?.iter().flatten().flatten()
        {
            note(format_args!(
                "{} {}",
                if changed.exists() { "wrote" } else { "removed" },
                shown(changed, &here)
            ));
        }
    }
    let folders = if paths.is_empty() {
        RuleFolder::built_in().collect()
    } else {
        read_rule_folders(&paths)?
    };
    let tested = counted(folders.len(), "rule");
    let results = each_rule(folders, rule_tests::mistakes)?;
    let mistakes: Vec<LoadError> =
        results.into_iter().flat_map(|result| result.unwrap_or_else(|fatal| vec![fatal])).collect();
    for LoadError { file, line, message } in &mistakes {
        print(&format!("{}:{line}: {message}\n", shown(file, &here)))?;
    }
    print(&format!("{tested} tested: {}\n", counted(mistakes.len(), "mistake")))?;
    Ok(Verdict::of(!mistakes.is_empty()))
}

/// A mistake that stops the work on one rule does not stop the others.
fn each_rule<T: Send>(
    folders: Vec<RuleFolder>,
    work: fn(&Arc<Rule>) -> Result<T>,
) -> Result<Vec<Result<T, LoadError>>> {
    let load_and_work = |folder| work(&Rule::load(folder)?.into());
    folders
        .into_par_iter()
        .map(|folder| match load_and_work(folder) {
            Ok(result) => Ok(Ok(result)),
            Err(error) => error.downcast().map(Err),
        })
        .collect()
}
