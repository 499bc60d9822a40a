//! Makes fixes in memory, round after round, until none is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Workspace, files, lock};
use crate::check::{Finding, Report, Severity};
use crate::fixes::{Change, Fix};
use crate::text::{self, Edit, Source};

/// Fixes that keep making work for each other are a bug in a rule, and must still end.
const MAX_ROUNDS: usize = 100;

pub struct Rewritten {
    pub before: Arc<Source>,
    pub after: String,
}

pub struct Repair {
    pub files: Vec<Rewritten>,
    pub fixes_made: usize,
    /// What is left afterwards.
    pub report: Report,
}

impl Workspace {
    /// Fixes warnings and errors, never what is only an info. Nothing is written, and this workspace is unchanged.
    pub fn repair(&self, paths: &[PathBuf], allow_unsafe: bool) -> Result<Repair> {
        self.repair_where(paths, |_, fix| allow_unsafe || fix.is_safe())
    }

    /// Like `repair`, with only the fixes that are wanted.
    pub fn repair_where(&self, paths: &[PathBuf], is_wanted: impl Fn(&Finding, &Fix) -> bool) -> Result<Repair> {
        let scratch = Workspace {
            overrides: self.overrides.clone(),
            roots: self.roots.clone(),
            only_rules: self.only_rules.clone(),
            files: self.files.clone(),
            folders: Arc::clone(&self.folders),
            includes: Default::default(),
            builds: Arc::clone(&self.builds),
            includers: Mutex::default(),
            known: Arc::clone(&self.known),
            setups: Mutex::new(lock(&self.setups).clone()),
        };
        let mut files: BTreeMap<PathBuf, Rewritten> = BTreeMap::new();
        let (mut report, mut fixes_made) = (scratch.check_all(paths)?, 0);
        let (mut rejected, mut on_trial): (Vec<String>, Option<Vec<String>>) = (Vec::new(), None);
        for _ in 0..MAX_ROUNDS {
            let mut fixes =
                compatible_fixes(&report, |finding, fix| is_wanted(finding, fix) && !rejected.contains(&identity(fix)));
            if let Some(chosen) = on_trial.take() {
                fixes.retain(|fix| chosen.contains(&identity(fix)));
            }
            if fixes.is_empty() {
                break;
            }
            let round = rewrite(fixes.iter().flat_map(|fix| fix.edits()));
            round.iter().for_each(|file| {
                scratch.files.overlay(Source::new(&file.before.path, &*file.after, file.before.encoding))
            });
            let next = scratch.check_all(paths)?;
            // A fix that makes code unreadable is undone. To find it, the suspects are halved.
            if next.gaps().count() > report.gaps().count() {
                round.into_iter().for_each(|file| scratch.files.overlay(file.before));
                for mut group in suspects(&fixes, &report, &next) {
                    match group.len() {
                        1 => rejected.append(&mut group),
                        length => on_trial.get_or_insert_default().extend(group.drain(..length / 2)),
                    }
                }
                continue;
            }
            fixes_made += fixes.len();
            for Rewritten { before, after } in round {
                files.entry(before.path.clone()).or_insert(Rewritten { before, after: String::new() }).after = after;
            }
            report = next;
        }
        Ok(Repair { files: files.into_values().collect(), fixes_made, report })
    }
}

/// For each file that has gained a gap, the fixes that edit it. If no fix does, all of them.
fn suspects(fixes: &[&Fix], before: &Report, after: &Report) -> Vec<Vec<String>> {
    let mut growth: BTreeMap<PathBuf, isize> = BTreeMap::new();
    for (gap, change) in before.gaps().map(|gap| (gap, -1)).chain(after.gaps().map(|gap| (gap, 1))) {
        *growth.entry(gap.span.path().to_owned()).or_default() += change;
    }
    let editing = |path: Option<&PathBuf>| {
        let edits_it = |fix: &&&Fix| fix.edits().iter().any(|edit| path.is_none_or(|path| edit.span.path() == path));
        Vec::from_iter(fixes.iter().filter(edits_it).map(|fix| identity(fix)).collect::<BTreeSet<_>>())
    };
    let grown = growth.iter().filter(|(_, growth)| **growth > 0).map(|(path, _)| editing(Some(path)));
    let groups: Vec<Vec<String>> = grown.filter(|group| !group.is_empty()).collect();
    if groups.is_empty() { vec![editing(None)] } else { groups }
}

/// Stays the same while other fixes move the code around.
fn identity(fix: &Fix) -> String {
    let describe = |edit: &Edit| format!("{}{}{}", edit.span.path().display(), edit.span.text(), edit.text);
    fix.edits().iter().map(describe).chain([fix.title.clone()]).collect()
}

/// One fix for each finding, a safe one if there is one, leaving for the next round those that touch another.
fn compatible_fixes(report: &Report, is_allowed: impl Fn(&Finding, &Fix) -> bool) -> Vec<&Fix> {
    let mut chosen: Vec<&Fix> = Vec::new();
    for finding in report.findings.iter().filter(|finding| finding.severity() > Severity::Info) {
        let allowed = finding.fixes.iter().filter(|fix| !fix.edits().is_empty() && is_allowed(finding, fix));
        let Some(fix) = allowed.min_by_key(|fix| !fix.is_safe()) else { continue };
        if !chosen.iter().any(|other| interfere(fix, other)) {
            chosen.push(fix);
        }
    }
    chosen
}

fn interfere(a: &Fix, b: &Fix) -> bool {
    let shares_name = match (&a.change, &b.change) {
        (Change::Source { new_names: a, .. }, Change::Source { new_names: b, .. }) => {
            a.iter().any(|name| b.contains(name))
        }
        _ => false,
    };
    shares_name || a.edits().iter().any(|a| b.edits().iter().any(|b| a.conflicts_with(b)))
}

fn rewrite<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Rewritten> {
    let mut by_file: BTreeMap<&std::path::Path, Vec<&Edit>> = BTreeMap::new();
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
        Self { files: rewrite(edits), fixes_made: 1, report: Report::default() }
    }

    /// Writes every file in its own encoding. A fix may span files, so all are vetted before any is written.
    pub fn save(&self) -> Result<()> {
        let mut ready = Vec::new();
        for Rewritten { before, after } in &self.files {
            let (path, shown) = (&before.path, before.path.display());
            let (now, _) =
                files::read_text(path).map_err(|why| anyhow!("nothing was changed: {shown} cannot be read: {why}"))?;
            ensure!(now == before.text, "nothing was changed: {shown} was edited meanwhile; run the command again");
            ensure!(
                !path.metadata()?.permissions().readonly(),
                "nothing was changed: {shown} is read-only; make it writable"
            );
            let bytes = before.encoding.encode(after);
            ready.push((
                path,
                bytes.with_context(|| {
                    format!("nothing was changed: the encoding of {shown} cannot hold the fix; save it as UTF-8")
                })?,
            ));
        }
        ready.iter().try_for_each(|(path, bytes)| {
            files::write_atomically(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        })
    }
}
