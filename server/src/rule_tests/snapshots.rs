//! `NAME.fixed.cu`: what a rule's fixes make of an example.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::example_check::ExampleCheck;
use super::marks;
use crate::check::Finding;
use crate::disk::write_file;
use crate::rules::examples::{self, Example, with_unix_line_ends};
use crate::rules::{LoadError, Rule};
use crate::toolchain::Release;
use crate::workspace::Repair;

pub fn compare(case: &ExampleCheck, release: Release) -> Result<Vec<LoadError>> {
    let repair = case.repair(release)?;
    let (file, made) =
        (case.rule.folder.path_of(&case.example.fixed_path()), fixed_text(case, &repair));
    let mut mistakes = Vec::new();
    match (case.example.fixed.map(with_unix_line_ends), made.map(with_unix_line_ends)) {
        (None, Some(_)) => {
            mistakes.push(case.mistake("its fix has no snapshot; write one with `--bless`".into()))
        }
        (Some(_), None) => {
            let message =
                "no fix changes the example; if that is right, remove this file with `--bless`"
                    .into();
            mistakes.push(LoadError { file, line: 1, message });
        }
        (Some(kept), Some(made)) if kept != made => {
            let line = 1 + kept.lines().zip(made.lines()).take_while(|(a, b)| a == b).count();
            let diff = crate::text::unified_diff(&kept, &made, 1);
            let message = format!(
                "the fix now differs; if it is right, accept it with `--bless`\n{}",
                diff.trim_end()
            );
            mistakes.push(LoadError { file, line, message });
        }
        _ => {}
    }
    // A fix whose result does not parse is undone, so it changes no file.
    let has_fix = |finding: &Finding| finding.fixes.iter().any(|fix| !fix.edits().is_empty());
    for left in
        repair.report.findings.iter().filter(|finding| has_fix(finding) || !repair.files.is_empty())
    {
        let why = if has_fix(left) {
            "; its fix does not cure it, or makes code that does not parse"
        } else {
            ""
        };
        mistakes
            .push(case.mistake(format!("after the fixes, this is left: {}{why}", left.message())));
    }
    if repair.files.iter().any(|file| file.before.path != case.path) {
        mistakes.push(
            case.mistake(
                "a fix edits a header, which no snapshot shows; move that code here".into(),
            ),
        );
    }
    Ok(mistakes)
}

/// The snapshots that belong to no marked example.
pub fn orphans<'a>(rule: &'a Rule, examples: &[Example]) -> impl Iterator<Item = &'a String> {
    let is_owned = |path: &str| {
        examples.iter().any(|example| !example.is_near_miss() && example.fixed_path() == path)
    };
    rule.folder.files.keys().filter(move |path| examples::is_snapshot(path) && !is_owned(path))
}

/// Makes the snapshots on disk what the fixes give now. Returns the files that it wrote or removed.
pub fn bless(rule: &Arc<Rule>) -> Result<Vec<PathBuf>> {
    let (examples, evidence) = (rule.examples()?, rule.evidence()?);
    let mut changes: Vec<(String, Option<String>)> =
        orphans(rule, &examples).map(|orphan| (orphan.clone(), None)).collect();
    for example in examples.iter().filter(|example| !example.is_near_miss()) {
        let case = ExampleCheck::new(rule, example, &evidence)?;
        // A snapshot of fixes for the wrong findings would be wrong too.
        let Ok(release) = marks::matching_release(&case)? else { continue };
        let repair = case.repair(release)?;
        let made = fixed_text(&case, &repair);
        if made.map(with_unix_line_ends) != example.fixed.map(with_unix_line_ends) {
            changes.push((example.fixed_path(), made.map(str::to_owned)));
        }
    }
    let mut changed = Vec::new();
    for (name, text) in changes {
        let path = rule.folder.path_of(&name);
        match text {
            Some(text) => write_file(&path, text.as_bytes())?,
            None => std::fs::remove_file(&path)
                .with_context(|| format!("cannot remove {}", path.display()))?,
        }
        changed.push(path);
    }
    Ok(changed)
}

fn fixed_text<'a>(case: &ExampleCheck, repair: &'a Repair) -> Option<&'a str> {
    repair.files.iter().find(|file| file.before.path == case.path).map(|file| file.after.as_str())
}
