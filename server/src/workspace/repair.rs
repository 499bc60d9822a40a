//! Makes fixes in memory, round after round, until none is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Workspace, is_header};
use crate::check::{Finding, Report, Severity};
use crate::disk::{Update, canonical, write_files};
use crate::rules::fixes::{Change, Fix, Withheld};
use crate::syntax::{Gap, GapKind};
use crate::text::{self, Edit, Source};
use crate::toolchain::Target;

/// Fixes that keep making work for each other are a bug in a rule, and must still end. A round is
/// idle if it leaves no fewer findings than some round before it.
const MAX_IDLE_ROUNDS: usize = 20;

pub struct Rewritten {
    pub before: Arc<Source>,
    pub after: String,
}

pub struct Repair {
    pub files: Vec<Rewritten>,
    pub fixes_made: usize,
    /// What is left afterwards.
    pub report: Report,
    /// The rules whose fixes were all left out, since they never came to an end.
    pub endless_rules: BTreeSet<String>,
}

impl Workspace {
    /// A header outside the project that comes by `-isystem` is somebody else's.
    pub(super) fn withhold_fixes_in_dependencies(&self, report: &mut Report, targets: &[Target]) {
        let is_dependency = |file: &Path| {
            let flags = targets.iter().filter_map(Target::flags);
            let mut folders = flags.flat_map(|flags| &flags.system_include_dirs);
            !self.setups.is_in_project(file)
                && folders.any(|folder| file.starts_with(canonical(folder)))
        };
        let edits_dependency =
            |fix: &mut Fix| fix.edits().iter().any(|edit| is_dependency(edit.span.path()));
        for finding in &mut report.findings {
            for fix in finding.fixes.extract_if(.., edits_dependency) {
                let reason = "it would edit a library's header, which comes by `-isystem`".into();
                finding.withheld.push(Withheld { title: fix.title, reason });
            }
        }
    }

    /// Fixes warnings and errors, never what is only an info. Nothing is written, and this
    /// workspace is unchanged.
    pub fn repair(&self, paths: &[PathBuf], allow_unsafe: bool) -> Result<Repair> {
        self.repair_where(paths, |_, fix| allow_unsafe || fix.is_safe())
    }

    /// Like `repair`, with only the fixes that are wanted.
    pub fn repair_where(
        &self,
        paths: &[PathBuf],
        is_wanted: impl Fn(&Finding, &Fix) -> bool,
    ) -> Result<Repair> {
        let mut endless_rules = BTreeSet::new();
        loop {
            let ends = |finding: &Finding| !endless_rules.contains(finding.rule.name());
            let mut repair =
                self.make_rounds(paths, &|finding, fix| ends(finding) && is_wanted(finding, fix))?;
            if repair.endless_rules.is_empty() {
                return Ok(Repair { endless_rules, ..repair });
            }
            endless_rules.append(&mut repair.endless_rules);
        }
    }

    /// Gives up, naming the rules, when the fixes make no headway.
    fn make_rounds(
        &self,
        paths: &[PathBuf],
        is_wanted: &dyn Fn(&Finding, &Fix) -> bool,
    ) -> Result<Repair> {
        let setups = Arc::clone(&self.setups);
        let project = Arc::clone(&self.project);
        let (sources, answers) = (Arc::new(self.sources.fork()), Arc::clone(&self.answers));
        let scratch = Workspace { setups, sources, project, answers };
        let mut files: BTreeMap<PathBuf, Rewritten> = BTreeMap::new();
        let mut report = scratch.check_all(paths)?;
        let mut fixes_made = 0;
        let (mut rejected, mut on_trial): (Vec<String>, Option<Vec<String>>) = (Vec::new(), None);
        let mut fewest_findings = report.findings.len();
        let mut idle_rounds = 0;
        let mut endless_rules = BTreeSet::new();
        loop {
            let mut chosen = compatible_fixes(&report, |finding, fix| {
                is_wanted(finding, fix) && !rejected.contains(&identity(fix))
            });
            if let Some(suspects) = on_trial.take() {
                chosen.retain(|(_, fix)| suspects.contains(&identity(fix)));
                if chosen.is_empty() {
                    continue;
                }
            }
            if idle_rounds == MAX_IDLE_ROUNDS || chosen.is_empty() {
                endless_rules
                    .extend(chosen.iter().map(|(finding, _)| finding.rule.name().to_owned()));
                break;
            }
            let fixes: Vec<&Fix> = chosen.into_iter().map(|(_, fix)| fix).collect();
            let round = rewrite(fixes.iter().flat_map(|fix| fix.edits()));
            for file in &round {
                scratch.sources.files.overlay(Source::new(
                    &file.before.path,
                    &*file.after,
                    file.before.encoding,
                ));
            }
            let next = scratch.check_all(paths)?;
            // A fix that makes code unreadable to deice is undone. It is found by bisection: the
            // next round tries only half of the suspects.
            if unread(&next).count() > unread(&report).count() {
                for file in round {
                    scratch.sources.files.overlay(file.before);
                }
                for mut group in suspects(&fixes, &report, &next) {
                    match group.len() {
                        1 => rejected.append(&mut group),
                        length => {
                            on_trial.get_or_insert_default().extend(group.drain(..length / 2))
                        }
                    }
                }
                continue;
            }
            fixes_made += fixes.len();
            for Rewritten { before, after } in round {
                files
                    .entry(before.path.clone())
                    .or_insert(Rewritten { before, after: String::new() })
                    .after = after;
            }
            report = next;
            idle_rounds = if report.findings.len() < fewest_findings { 0 } else { idle_rounds + 1 };
            fewest_findings = fewest_findings.min(report.findings.len());
        }
        Ok(Repair { files: files.into_values().collect(), fixes_made, report, endless_rules })
    }
}

/// The gaps that say that code was not read. An undecided one is about code that was, and a good
/// fix may leave one.
fn unread(report: &Report) -> impl Iterator<Item = Gap> {
    report.gaps().filter(|gap| gap.kind != GapKind::Undecided)
}

/// For each file that has gained a gap, the fixes that edit it. If no fix does, all of them.
fn suspects(fixes: &[&Fix], before: &Report, after: &Report) -> Vec<Vec<String>> {
    let mut growth: BTreeMap<PathBuf, isize> = BTreeMap::new();
    for (gap, change) in
        unread(before).map(|gap| (gap, -1)).chain(unread(after).map(|gap| (gap, 1)))
    {
        *growth.entry(gap.span.path().to_owned()).or_default() += change;
    }
    let editing = |path: Option<&PathBuf>| {
        let edits_it = |fix: &&&Fix| {
            fix.edits().iter().any(|edit| path.is_none_or(|path| edit.span.path() == path))
        };
        Vec::from_iter(
            fixes.iter().filter(edits_it).map(|fix| identity(fix)).collect::<BTreeSet<_>>(),
        )
    };
    let grown =
        growth.iter().filter(|(_, growth)| **growth > 0).map(|(path, _)| editing(Some(path)));
    let groups: Vec<Vec<String>> = grown.filter(|group| !group.is_empty()).collect();
    if groups.is_empty() { vec![editing(None)] } else { groups }
}

/// A key for a fix that stays the same while other fixes move the code around.
fn identity(fix: &Fix) -> String {
    let describe =
        |edit: &Edit| format!("{}{}{}", edit.span.path().display(), edit.span.text(), edit.text);
    fix.edits().iter().map(describe).chain([fix.title.clone()]).collect()
}

/// One fix for each finding, a safe one if there is one, leaving for the next round those that
/// touch another.
fn compatible_fixes(
    report: &Report,
    is_allowed: impl Fn(&Finding, &Fix) -> bool,
) -> Vec<(&Finding, &Fix)> {
    let mut chosen = Vec::new();
    let mut edits: FxHashMap<&Path, Vec<&Edit>> = FxHashMap::default();
    let mut declared: FxHashMap<&String, Vec<Option<&Path>>> = FxHashMap::default();
    for finding in report.findings.iter().filter(|finding| finding.severity() > Severity::Info) {
        let allowed =
            finding.fixes.iter().filter(|fix| !fix.edits().is_empty() && is_allowed(finding, fix));
        let Some(fix) = allowed.min_by_key(|fix| !fix.is_safe()) else { continue };
        let Change::Source { new_names, .. } = &fix.change else { continue };
        let scope = private_source(finding, fix);
        let is_taken = |name| {
            declared
                .get(name)
                .into_iter()
                .flatten()
                .any(|&other| scope.zip(other).is_none_or(|(a, b)| a == b))
        };
        let collides = |edit: &Edit| {
            edits
                .get(edit.span.path())
                .into_iter()
                .flatten()
                .any(|other| edit.conflicts_with(other))
        };
        if new_names.iter().any(is_taken) || fix.edits().iter().any(collides) {
            continue;
        }
        for name in new_names {
            declared.entry(name).or_default().push(scope);
        }
        for edit in fix.edits() {
            edits.entry(edit.span.path()).or_default().push(edit);
        }
        chosen.push((finding, fix));
    }
    chosen
}

/// The one source that a fix edits, if no other file shows its finding. The names that it declares
/// there are its own.
fn private_source<'a>(finding: &'a Finding, fix: &Fix) -> Option<&'a Path> {
    let path = finding.span.path();
    let is_private = !is_header(path)
        && finding.units.keys().all(|unit| unit == path)
        && fix.edits().iter().all(|edit| edit.span.path() == path);
    is_private.then_some(path)
}

fn rewrite<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Rewritten> {
    let mut by_file: BTreeMap<&Path, Vec<&Edit>> = BTreeMap::new();
    for edit in edits {
        by_file.entry(edit.span.path()).or_default().push(edit);
    }
    let rewrite_file = |edits: Vec<&Edit>| {
        let before = Arc::clone(&edits[0].span.source);
        Rewritten { after: text::apply(&before.text, edits), before }
    };
    by_file.into_values().map(rewrite_file).collect()
}

impl Repair {
    pub fn of_edits(edits: &[Edit]) -> Self {
        Self {
            files: rewrite(edits),
            fixes_made: 1,
            report: Report::default(),
            endless_rules: BTreeSet::new(),
        }
    }

    /// A fix may span files, so all are written or none.
    pub fn save(&self) -> Result<()> {
        let updates =
            self.files.iter().map(|Rewritten { before, after }| Update::of_text(before, after));
        write_files(&updates.collect::<Result<Vec<_>>>()?)
    }
}
