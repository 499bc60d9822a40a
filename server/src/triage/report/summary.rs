//! The report's page, to paste into NVIDIA's bug form.

use super::observed::Observed;
use super::privacy::Censor;
use super::scripts::{FOR_PTXAS, MAIN};
use super::{DRAFT_RULE, PTX, compiler_name, message, reproducer_name, whole_command};
use crate::text::command_line;
use crate::triage::probe::Probe;
use crate::triage::reduce::Reduction;
use crate::triage::result::Triage;

/// Marks a folder as a report, which a later one may replace.
pub const SIGNATURE: &str = "This report was made by deice";
const MAX_OUTPUT_LINES: usize = 40;

/// Indented, so that nothing in it is Markdown.
fn block(text: &str) -> String {
    text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}

pub fn of(
    probe: &Probe,
    triage: &Triage,
    reduction: &Reduction,
    flags: &[String],
    observed: &Observed,
    censor: &Censor,
) -> String {
    // Commands stand as they are: they were censored before they were seen to fail.
    let quote = |text: &str| block(&censor.text(text));
    let reproducer = reproducer_name(&reduction.build);
    let arch = probe.failure.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
    let mut page = format!(
        "# {} fails{arch}: {}\n\n{}\n",
        compiler_name(probe),
        probe.failure.name(),
        quote(message(probe))
    );
    page += &format!(
        "It failed in {} of {} runs. No GPU is needed to see it.\n\n",
        triage.rate.failures, triage.rate.runs
    );
    page += &format!(
        "## To reproduce\n\nRun `{MAIN}`, or:\n\n{}\n",
        block(&command_line(&whole_command(&reduction.build, flags, reproducer)))
    );
    page += &match observed.output.as_deref().map(|output| output.lines().collect::<Vec<_>>()) {
        Some(lines) if lines.is_empty() => "It prints nothing.\n\n".into(),
        Some(lines) => {
            format!(
                "It prints:\n\n{}\n",
                quote(&lines[lines.len().saturating_sub(MAX_OUTPUT_LINES)..].join("\n"))
            )
        }
        None => format!(
            "**`{reproducer}` was not seen to fail in its final form. Run the script before you \
             send this.**\n\n"
        ),
    };
    if let Some((arguments, _)) = &observed.ptxas {
        let command = block(&format!("ptxas {}", command_line(arguments)));
        page += &format!(
            "ptxas alone fails too, so `{PTX}` is enough if the source cannot be shared. Run \
             `{FOR_PTXAS}`, or:\n\n{command}\n"
        );
    }
    page += &match reduction.validated {
        _ if reduction.is_partial => {
            "The reduction was interrupted, so the file was not checked to be valid.\n\n".into()
        }
        (0, _) => "No flag or toolkit was seen to compile this file.\n\n".into(),
        (count, all) => format!(
            "Expected: it compiles, as it does with {count} of the {all} flags and toolkits \
             that compile the original.\n\n"
        ),
    };
    if reduction.build.is_of_ptx() {
        page += "The instructions that wrote its registers may have been taken out, so the file is \
            not meant to run.\n\n";
    }
    let system = format!(
        "{} on {}",
        sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into()),
        std::env::consts::ARCH
    );
    let versions = format!(
        "{}\n\n{}System: {system}",
        observed.version,
        observed
            .host_compiler
            .as_ref()
            .map(|it| format!("Host compiler: {it}\n"))
            .unwrap_or_default()
    );
    page += &format!("## Versions\n\n{}\n", quote(versions.trim_start()));
    if !triage.trials.is_empty() {
        let width = triage.trials.iter().map(|trial| trial.change.len()).max().unwrap_or(0);
        let rows: String = triage
            .trials
            .iter()
            .map(|trial| format!("{:width$}  {}\n", trial.change, trial.verdict.name()))
            .collect();
        page += &format!("## Flags and toolkits tried on the original file\n\n{}\n", block(&rows));
    }
    if !triage.workarounds.is_empty() {
        let titles: String = triage
            .workarounds
            .iter()
            .map(|workaround| format!("{}\n", workaround.title()))
            .collect();
        page +=
            &format!("## Workarounds, each proven on the original file\n\n{}\n", quote(&titles));
    }
    page + &format!(
        "{SIGNATURE} {}, for https://developer.nvidia.com/bugs. Any `{DRAFT_RULE}/` is for \
         deice, and need not be sent.\n",
        env!("CARGO_PKG_VERSION")
    )
}
