//! A file, its headers and its targets in; findings and gaps out.

mod answer;
mod blame;
mod checker;
mod cleared;
mod compiled;
mod dating;
mod finding;
mod include_chains;
pub mod link;
mod missing_libraries;
mod owner;
mod report;
mod suppression;
mod survey;
mod wrong_code;

use std::sync::Arc;

pub use answer::{Answer, Answers};
pub use blame::Failure;
use bumpalo::Bump;
use checker::Checker;
pub use compiled::{Assembly, Lines, Ptx};
pub use dating::oldest_release;
pub use finding::{Audience, Finding, Severity};
use include_chains::IncludeChains;
pub use owner::Owner;
pub use report::Report;
use rustc_hash::FxHashSet;
pub use suppression::{Silenceable, Suppression};
pub use survey::Survey;
pub use wrong_code::Site;

use crate::facts::{MAX_VIEWS, Mode, Program, View};
use crate::rules::Rules;
use crate::rules::fixes::Project;
use crate::syntax::budget::Budget;
use crate::syntax::{Headers, SourceFile, Unit, limits};
use crate::text::Span;
use crate::toolchain::{Pass, Side, Target};

pub fn check(
    file: &Arc<SourceFile>,
    targets: &[Target],
    rules: &Rules,
    project: &(impl Headers + Project),
) -> Report {
    check_within(limits::ANALYSIS_STEPS, file, targets, rules, project)
}

fn check_within(
    steps: u32,
    file: &Arc<SourceFile>,
    targets: &[Target],
    rules: &Rules,
    project: &(impl Headers + Project),
) -> Report {
    let mut report = Report::default();
    let include_chains = IncludeChains::new(&file.source.path, project);
    let units = tracing::debug_span!("preprocess")
        .in_scope(|| distinct_units(file, targets, &include_chains));
    let files = units.iter().flat_map(|(unit, _)| &unit.files);
    let mut seen = FxHashSet::default();
    for file in files {
        if seen.insert(Arc::as_ptr(file)) {
            report.files.insert(file.source.path.clone());
        }
    }
    if units.is_empty() {
        report.host_only += 1;
    }
    report.has_constant_memory = units.iter().any(|(unit, _)| unit.mentions("__constant__"));
    let dated = dating::dated(targets, &units);
    let units = dating::with_targets(units, targets, &dated);
    let budget = Budget::new(steps);
    for chunk in units.chunks(MAX_VIEWS) {
        let arena = Bump::new();
        let views =
            chunk.iter().map(|(unit, passes)| View { unit, mode: Mode::of(passes[0].target) });
        let hosts = chunk.iter().map(|(_, passes)| host_units(passes, &units));
        let program = Program::new(views.collect(), &arena).with_host_units(hosts.collect());
        let mut checker = Checker::new(&program, project, &mut report);
        for (view, (_, passes)) in chunk.iter().enumerate() {
            program.set_view(view);
            checker.check_view(rules, passes, &budget);
        }
    }
    if targets.iter().any(|target| target.release.is_none()) {
        report.lacks_release = Some(Span::new(&file.source, 0..0));
    }
    report.include_chains = include_chains.into_names();
    report.finish();
    report
}

/// What the host compiler reads beside the stubs that some passes write. Nothing, unless each of
/// their targets has a host pass and takes its stub from them.
fn host_units<'a>(passes: &[Pass], units: &'a [(Unit, Vec<Pass>)]) -> Vec<&'a Unit> {
    let mut hosts: Vec<&Unit> = Vec::new();
    for pass in passes {
        let is_same_target = |other: &Pass| std::ptr::eq(other.target, pass.target);
        if !passes.iter().any(|other| is_same_target(other) && other.writes_host_stub()) {
            return Vec::new();
        }
        let is_its_host = |other: &Pass| other.side == Side::Host && is_same_target(other);
        let Some((host, _)) = units.iter().find(|(_, others)| others.iter().any(is_its_host))
        else {
            return Vec::new();
        };
        if !hosts.iter().any(|&known| std::ptr::eq(known, host)) {
            hosts.push(host);
        }
    }
    hosts
}

/// Passes that read the same text under the same flags share one analysis.
fn distinct_units<'a>(
    file: &Arc<SourceFile>,
    targets: &'a [Target],
    headers: &dyn Headers,
) -> Vec<(Unit, Vec<Pass<'a>>)> {
    // A release build beside a debug build then reads the same text, and is analysed with it.
    let has_asserts = |target: &Target| {
        target.flags().is_none_or(|flags| flags.defines.iter().all(|(name, _)| name != "NDEBUG"))
    };
    let is_mixed = targets.iter().any(has_asserts) && !targets.iter().all(has_asserts);
    let read = if is_mixed { Unit::with_asserts } else { Unit::new };
    let mut groups: Vec<(Unit, Vec<Pass>)> = Vec::new();
    for pass in targets.iter().flat_map(Target::passes) {
        if let Some((_, passes)) = groups.iter_mut().find(|(unit, _)| unit.serves(pass)) {
            passes.push(pass);
            continue;
        }
        let unit = read(file, pass, headers);
        let is_alike = |(known, passes): &&mut (Unit, Vec<Pass>)| {
            known.has_same_items(&unit)
                && known.error == unit.error
                && Mode::of(passes[0].target) == Mode::of(pass.target)
        };
        match groups.iter_mut().find(is_alike) {
            Some((_, passes)) => passes.push(pass),
            None => groups.push((unit, vec![pass])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::fuzzing::SingleFile;
    use crate::rules::Rule;
    use crate::rules::examples::Example;
    use crate::syntax::GapKind;
    use crate::toolchain::{Flags, ReleaseSet, Sourced};

    fn findings(report: &Report) -> Vec<String> {
        let describe = |finding: &Finding| {
            format!("{:?} with {} fixes", finding.span.range, finding.fixes.len())
        };
        report.findings.iter().map(describe).collect()
    }

    /// How many of the budgets were too small.
    fn starve(example: &Example, rule: &Arc<Rule>) -> usize {
        let project = SingleFile::new("k.cu", example.text.as_bytes()).unwrap();
        let flags = Sourced::new(
            Arc::new(Flags::parse(&example.flags, Path::new("/project")).unwrap()),
            "",
        );
        let targets_of =
            |releases| Target::for_releases(Some(&Sourced::new(releases, "")), Some(flags.clone()));
        let targets = targets_of(rule.releases());
        let rules = &Rules::from(Arc::clone(rule));
        let open = || SourceFile::new(Arc::clone(&project.0));
        let (expected, file) = (findings(&check(&open(), &targets, rules, &project)), open());
        // Releases may differ in their fixes, and the steps may last for only some of them.
        let is_true_of_a_release = |finding: &String| {
            rule.releases().releases().into_iter().any(|release| {
                findings(&check(&open(), &targets_of(ReleaseSet::only(release)), rules, &project))
                    .contains(finding)
            })
        };
        let is_starved = |&steps: &u32| {
            let report = check_within(steps, &file, &targets, rules, &project);
            let (found, has_gap) =
                (findings(&report), report.gaps().any(|gap| gap.kind == GapKind::Limit));
            assert!(
                found.iter().all(|it| expected.contains(it) || is_true_of_a_release(it)),
                "{} in {steps} steps: {found:?}",
                example.path
            );
            assert!(has_gap || found == expected, "{} in {steps} steps: {found:?}", example.path);
            has_gap
        };
        let count = (0..14).map(|power| 64 << power).filter(is_starved).count();
        assert_eq!(
            findings(&check(&file, &targets, rules, &project)),
            expected,
            "{}",
            example.path
        );
        count
    }

    #[test]
    fn running_out_of_steps_gives_a_gap_and_no_false_finding_then_or_later() {
        let rules = Rules::built_in();
        for rule in rules.iter() {
            let examples = rule.examples().unwrap();
            let small = examples.iter().filter(|example| example.text.len() < 4000);
            let starved: usize = small.map(|example| starve(example, rule)).sum();
            assert!(starved > 0, "{}", rule.name());
        }
    }
}
