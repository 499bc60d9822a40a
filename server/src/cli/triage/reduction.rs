//! What `--reduce` and `--report` wrote.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::text::shell_word;
use crate::triage::{Outputs, Written};

fn shown(path: &Path) -> String {
    path.display().to_string()
}

pub fn json(mut triage: Value, outputs: &Outputs, written: Option<&Written>) -> Value {
    let Some(Written { reduction, report, draft_rule, private }) = written else { return triage };
    triage["reduction"] = json!({
        "file": outputs.reproducer.as_deref().map(shown),
        "lines": reduction.code.lines().count(),
        "original_lines": reduction.original_lines,
        "flags": reduction.flags(),
        "compiles_with": reduction.validated.0,
        "original_compiles_with": reduction.validated.1,
        "interrupted": reduction.is_partial,
    });
    if let Some(folder) = &outputs.report {
        let files: Vec<String> = report.iter().map(PathBuf::as_path).map(shown).collect();
        triage["report"] = json!({
            "folder": shown(folder),
            "files": files,
            "draft_rule": draft_rule.as_deref().map(shown),
            "private": private,
        });
    }
    triage
}

pub fn human(outputs: &Outputs, written: Option<&Written>) -> String {
    let Some(Written { reduction, draft_rule, private, .. }) = written else {
        return String::new();
    };
    let place = outputs
        .reproducer
        .as_deref()
        .map(|file| format!(", in {}", shown(file)))
        .unwrap_or_default();
    let validity = match reduction.validated {
        _ if reduction.is_partial => {
            "It is the best so far: it fails in the same way, but was not checked to \
             be valid."
                .into()
        }
        (_, 0) => {
            "It fails in the same way. No flag or toolkit was seen to compile the original, so \
             none vouches for the result."
                .into()
        }
        (count, all) => format!(
            "It fails in the same way, and compiles with {count} of the {all} flags and \
             toolkits that compile the original."
        ),
    };
    let mut text = format!(
        "\nReduced {} lines to {}{place}. {validity}\n",
        reduction.original_lines,
        reduction.code.lines().count()
    );
    if let Some(folder) = &outputs.report {
        text += &format!("The report is in {}. Read it before you send it.\n", shown(folder));
    }
    for what in private {
        text += &format!(
            "Warning: the report still has {what}, since the reproducer does not work without it.\n"
        );
    }
    if let Some(folder) = draft_rule {
        text += &format!(
            "It has a draft rule; try `deice rules test {}`.\n",
            shell_word(&shown(folder))
        );
    }
    text
}
