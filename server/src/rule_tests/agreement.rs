//! Compares what a rule says of an example with what compilers did.

use anyhow::Result;

use super::example_check::ExampleCheck;
use crate::check::Severity;
use crate::rules::evidence::{self, Evidence, Record, Specimen};
use crate::rules::{Basis, LoadError, Rule};
use crate::toolchain::{Cause, Outcome, Release};

const VERIFY: &str = "run `deice rules verify`";

/// The records of files that are gone.
pub fn leftovers(rule: &Rule, evidence: &Evidence) -> impl Iterator<Item = LoadError> {
    evidence.files.keys().filter(|path| rule.folder.file(path).is_none()).map(|path| {
        let offset = rule
            .folder
            .file(evidence::FILE_NAME)
            .and_then(|text| text.find(path.as_str()))
            .unwrap_or(0);
        rule.folder.error(
            evidence::FILE_NAME,
            offset,
            format!("`{path}` no longer exists; {VERIFY}"),
        )
    })
}

pub fn compare(case: &ExampleCheck, evidence: &Evidence) -> Result<Vec<LoadError>> {
    let rule = case.rule;
    let (example, fixed) = rule.specimens(case.example);
    let Some(record) = evidence.current(&example) else {
        return Ok(vec![rule.folder.error(
            &example.path,
            0,
            format!("this file has no current evidence; {VERIFY}"),
        )]);
    };
    let is_reported = rule.manifest.basis == Basis::Reported;
    let compiling = record.builds(|outcome| *outcome == Outcome::Compiles);
    let failing = record.builds(|outcome| rule.predicts(outcome));

    let mut complaints = Vec::new();
    if is_reported || case.example.is_near_miss() {
        if compiling.is_empty() {
            complaints.extend(describe(
                record,
                &record.builds(|_| true),
                "no recorded compiler accepts this file",
            ));
        }
        if case.example.is_near_miss() {
            complaints.extend(describe(
                record,
                &failing,
                "a file with no `//~ here` must not fail in the rule's way",
            ));
        }
    } else {
        complaints.extend(compare_warnings(case, record)?);
    }
    let mut mistakes: Vec<LoadError> =
        complaints.into_iter().map(|complaint| case.mistake(complaint)).collect();
    if let Some(fixed) = fixed {
        let complaint =
            fixed_complaint(evidence, &fixed, if is_reported { &compiling } else { &failing });
        mistakes.extend(complaint.map(|complaint| rule.folder.error(&fixed.path, 0, complaint)));
    }
    Ok(mistakes)
}

/// The rule must warn for a build if and only if that build failed in the rule's way.
fn compare_warnings(case: &ExampleCheck, record: &Record) -> Result<Vec<String>> {
    let (mut confirmed, mut missed, mut compiling, mut otherwise, mut rejecting) =
        Default::default();
    for (&build, outcome) in &record.outcomes {
        let findings = case.check(&[build])?.findings;
        let warns = findings.iter().any(|it| it.severity() > Severity::Info && !it.is_wrong_code());
        let group: &mut Vec<Release> = match (warns, outcome.cause()) {
            (true, _) if case.rule.predicts(outcome) => &mut confirmed,
            (false, _) if case.rule.predicts(outcome) => &mut missed,
            (false, _) => continue,
            (true, None) => &mut compiling,
            (true, Some(Cause::Rejected)) => &mut rejecting,
            (true, Some(_)) => &mut otherwise,
        };
        group.push(build);
    }
    // A rejection says nothing about the rule, unless there is nothing else.
    if !confirmed.is_empty() {
        rejecting.clear();
    }
    let groups = [
        (missed, "the compiler fails, but the rule does not warn; widen [[affected]]"),
        (compiling, "the rule warns, but the compiler does not fail; narrow [[affected]]"),
        (
            otherwise,
            "the rule warns, but the failure is not the rule's; correct `signatures` or \
             [[affected]]",
        ),
        (
            rejecting,
            "no affected compiler gets as far as the failure; correct the example or its flags",
        ),
    ];
    Ok(groups
        .iter()
        .filter_map(|(builds, complaint)| describe(record, builds, complaint))
        .collect())
}

fn fixed_complaint(
    evidence: &Evidence,
    fixed: &Specimen,
    must_compile_on: &[Release],
) -> Option<String> {
    let is_outdated = evidence.files.contains_key(&fixed.path) && evidence.current(fixed).is_none();
    if is_outdated || must_compile_on.iter().any(|&build| evidence.outcome(fixed, build).is_none())
    {
        return Some(format!("this file has no current evidence; {VERIFY}"));
    }
    let record = evidence.current(fixed)?;
    let mut failing = record.builds(|outcome| *outcome != Outcome::Compiles);
    failing.retain(|build| must_compile_on.contains(build));
    describe(record, &failing, "the fixed file does not compile")
}

/// The complaint with the builds that it is about, and what the newest of them said. `None` if
/// there are none.
fn describe(record: &Record, builds: &[Release], complaint: &str) -> Option<String> {
    let outcome = &record.outcomes[builds.last()?];
    let builds: Vec<String> = builds.iter().map(Release::to_string).collect();
    Some(format!("{complaint} (nvcc {}: {outcome})", builds.join(", ")))
}
