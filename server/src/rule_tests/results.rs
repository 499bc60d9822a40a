//! Compares a rule's warnings of wrong code with the results that its examples gave.

use anyhow::Result;

use super::example_check::ExampleCheck;
use crate::check::Severity;
use crate::rules::runs::{self, Runs};
use crate::rules::{Kind, LoadError};
use crate::toolchain::Release;

pub fn compare(case: &ExampleCheck, runs: &Runs) -> Result<Vec<LoadError>> {
    let (example, fixed) = case.rule.specimens(case.example);
    let Some(run) = runs.current(&example) else {
        let is_due =
            case.rule.manifest.kind == Kind::WrongCode || runs.files.contains_key(&example.path);
        let why = format!("this file has no current results in {}; run it again", runs::FILE_NAME);
        return Ok(Vec::from_iter(is_due.then(|| case.mistake(why))));
    };
    let (wrong, right) = (run.builds(true), run.builds(false));
    let (mut warned, mut fixable) = (Vec::new(), Vec::new());
    for &build in wrong.iter().chain(&right) {
        let findings = case.check(&[build])?.findings;
        if findings.iter().any(|it| it.is_wrong_code() && it.severity() > Severity::Info) {
            warned.push(build);
        }
        if wrong.contains(&build) && findings.iter().any(|it| !it.fixes.is_empty()) {
            fixable.push(build);
        }
    }
    let cured =
        fixed.as_ref().map(|it| runs.current(it).map(|run| run.builds(false)).unwrap_or_default());
    let without = |all: &[Release], others: &[Release]| -> Vec<String> {
        all.iter().filter(|it| !others.contains(it)).map(Release::to_string).collect()
    };
    let groups = [
        (without(&wrong, &warned), "the results are wrong, but the rule does not warn"),
        (without(&warned, &wrong), "the rule warns, but the results are right"),
        (
            without(&fixable, cured.as_ref().unwrap_or(&fixable)),
            "the fixed file is not shown to be right",
        ),
    ];
    let mistake = |(builds, complaint): &(Vec<String>, &str)| {
        (!builds.is_empty())
            .then(|| case.mistake(format!("{complaint} (nvcc {})", builds.join(", "))))
    };
    Ok(groups.iter().filter_map(mistake).collect())
}
