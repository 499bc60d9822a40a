//! `deice check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::formats::{Format, Patch, Results};
use super::{Verdict, confirm, human, project, shown, working_folder};
use crate::disk::retrying;
use crate::releases::{Assessment, Subject};
use crate::terminal::note;
use crate::toolchain::Release;
use crate::workspace::{BaselineChange, BaselineChoice, Policy, Settings, Workspace};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").multiple(true))]
pub struct Options {
    #[command(flatten)]
    project: project::Options,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Make the safe fixes, then report what is left
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Show the fixes as a diff, and change nothing
    #[arg(long, group = "fixing")]
    diff: bool,
    /// With --fix or --diff: include the fixes that may change behaviour
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Hide the findings that this file lists [default: from deice.toml, or the nearest
    /// deice-baseline.json]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Show the findings that the baseline lists too
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline", "prune_baseline"])]
    no_baseline: bool,
    /// Add today's findings to the baseline, and prune it
    #[arg(long, conflicts_with = "fixing")]
    write_baseline: bool,
    /// Drop from the baseline what has been fixed, and add nothing
    #[arg(long, conflicts_with_all = ["diff", "write_baseline"])]
    prune_baseline: bool,
    /// Also report `deice: ignore` comments that silence nothing on any release or target
    #[arg(long)]
    unused_suppressions: bool,
    /// Exit with 1 if anything was not checked
    #[arg(long)]
    deny_gaps: bool,
    #[command(flatten)]
    confirm: confirm::Options,
}

/// Each takes a whole check, and a file that changes this often is being worked on.
const ATTEMPTS: usize = 5;

pub fn run(options: &Options) -> Result<Verdict> {
    retrying(ATTEMPTS, || attempt(options))
}

fn attempt(options: &Options) -> Result<Verdict> {
    let here = working_folder()?;
    ensure!(
        !options.diff || matches!(options.format, Format::Text | Format::Json),
        "this format cannot hold a diff; leave out --diff, or use --format text or json"
    );
    let baseline = options.baseline.as_ref().map(|file| BaselineChoice::File(here.join(file)));
    let overrides = Settings {
        policy: Policy {
            baseline: baseline.or(options.no_baseline.then_some(BaselineChoice::Off)),
            ..Policy::default()
        },
        nvcc: options.confirm.nvcc.clone(),
        ..options.project.overrides(&here)?
    };
    let roots = options.project.roots(&here);
    let workspace = Workspace::new(overrides.clone(), roots.clone());
    let files = options.project.files(&workspace)?;
    let has_broken_down = options.confirm.run(&workspace, &files)?;
    if options.write_baseline || options.prune_baseline {
        let changes = workspace.update_baselines(&files, &here, options.write_baseline)?;
        for change in &changes {
            note(describe(change, &here));
        }
    }
    let repair = if options.fix || options.diff {
        Some(workspace.repair(&files, options.unsafe_fixes)?)
    } else {
        None
    };
    for rule in repair.iter().flat_map(|repair| &repair.endless_rules) {
        note(format_args!(
            "note: the fixes of `{rule}` never come to an end, so none was made; that is a bug \
             in the rule"
        ));
    }
    let (report, fixed) = match &repair {
        Some(repair) if !options.diff => {
            repair.save()?;
            for file in repair
                .files
                .iter()
                .filter(|file| !workspace.setups.is_in_project(&file.before.path))
            {
                note(format_args!(
                    "note: fixed {}, which is outside the project",
                    file.before.path.display()
                ));
            }
            workspace.refresh();
            (repair.report.clone(), Some(repair.fixes_made))
        }
        _ => (workspace.check_all(&files)?, None),
    };
    let unused = if options.unused_suppressions {
        Some(workspace.unused_suppressions(&files, &report)?)
    } else {
        None
    };
    let diff = match repair {
        Some(repair) if options.diff => Some(Patch::of(&repair.files, &here)),
        _ => None,
    };
    let results = Results { unused, diff, report, fixed, here };
    let subject = Subject { own: &workspace, settings: overrides, roots, files: &files };
    results.print(options.format, || Assessment::of(&subject, &Release::all().collect()))?;
    // A process that is about to end need not take its trees apart.
    std::mem::forget(workspace);
    let verdict = results.verdict()?;
    let has_denied_gap = options.deny_gaps && results.report.gaps().next().is_some();
    Ok(if has_denied_gap || has_broken_down { Verdict::Problems } else { verdict })
}

fn describe(change: &BaselineChange, here: &Path) -> String {
    let BaselineChange { file, added, removed, total } = change;
    format!(
        "{} lists {}: {added} added, {removed} removed.",
        shown(file, here),
        human::counted(*total, "finding")
    )
}
