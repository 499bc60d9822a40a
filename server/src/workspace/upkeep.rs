//! Keeps baselines and suppressions in step with the code: writes and prunes baselines, and finds
//! unused suppressions.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::baseline::{self, Baseline, Key, squeezed};
use super::discovery::project_files;
use super::{SETTINGS_FILE, Workspace, is_header};
use crate::check::{Report, Silenceable, Suppression, Survey};
use crate::disk::{Update, canonical, write_files};
use crate::text::Span;

pub struct BaselineChange {
    pub file: PathBuf,
    pub added: usize,
    pub removed: usize,
    pub total: usize,
}

pub struct UnusedSuppression {
    /// The rule's name in the comment.
    pub span: Span,
    pub message: String,
}

impl UnusedSuppression {
    pub const CODE: &str = "unused-suppression";
}

impl Workspace {
    /// Prunes the baseline of each file, and adds the files' findings if asked. `here` is the
    /// working folder.
    pub fn update_baselines(
        &self,
        paths: &[PathBuf],
        here: &Path,
        adds: bool,
    ) -> Result<Vec<BaselineChange>> {
        let mut governed: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for path in paths.iter().filter(|path| !self.is_excluded(path)) {
            if let Some(file) = self
                .baseline_file(path)?
                .or_else(|| adds.then(|| self.new_baseline_file(path, here)))
            {
                governed.entry(file).or_default().push(path.clone());
            }
        }
        // The last file that a baseline lists may be gone.
        if let Some(file) =
            self.baseline_file(&here.join(SETTINGS_FILE))?.filter(|file| file.is_file())
        {
            governed.entry(file).or_default();
        }
        ensure!(
            adds || !governed.is_empty(),
            "there is no baseline to prune; --write-baseline makes one"
        );
        let mut changes = Vec::new();
        let mut updates = Vec::new();
        for (file, paths) in governed {
            let (change, update) = self.plan_baseline(file, &paths, adds)?;
            changes.push(change);
            updates.extend(update);
        }
        write_files(&updates)?;
        for update in &updates {
            self.sources.files.forget(&update.path);
        }
        self.refresh();
        Ok(changes)
    }

    fn plan_baseline(
        &self,
        file: PathBuf,
        paths: &[PathBuf],
        adds: bool,
    ) -> Result<(BaselineChange, Option<Update>)> {
        let is_new = adds && !file.exists();
        let old = if is_new { Baseline::empty(file.clone()) } else { self.read_baseline(&file)? };
        let mut new = self.pruned(&old, paths)?;
        if adds {
            let report = self.check_each(paths, Self::check_without_baseline)?;
            report.ensure_no_panic().context("the baseline was left as it is")?;
            for (key, count) in
                tally(report.findings.iter().map(|finding| {
                    old.key(finding.rule.name(), &finding.span, finding.owner.as_ref())
                }))
            {
                let listed = new.counts.entry(key).or_default();
                *listed = count.max(*listed);
            }
        }
        let source = if is_new { None } else { self.sources.source(&file).ok() };
        let update = if is_new || new.counts != old.counts {
            Some(new.update(source.as_deref())?)
        } else {
            None
        };
        let excess = |a: &Baseline, b: &Baseline| {
            a.counts
                .iter()
                .map(|(key, count)| count.saturating_sub(b.counts.get(key).copied().unwrap_or(0)))
                .sum()
        };
        let added = excess(&new, &old);
        let removed = excess(&old, &new);
        let total = new.counts.values().sum();
        Ok((BaselineChange { file, added, removed, total }, update))
    }

    /// An entry stays while any release or target may need it, and while its file has not been
    /// looked at.
    fn pruned(&self, baseline: &Baseline, paths: &[PathBuf]) -> Result<Baseline> {
        let survey =
            self.survey(paths, &baseline.counts.keys().map(|key| key.rule.as_str()).collect())?;
        let mut by_file: BTreeMap<PathBuf, Vec<(&Key, usize)>> = BTreeMap::new();
        for (key, &count) in &baseline.counts {
            for path in baseline.paths_of(key) {
                by_file.entry(path).or_default().push((key, count));
            }
        }
        let judged = self.judged_files(&survey);
        let mut kept = Baseline::empty(baseline.file.clone());
        for (path, entries) in by_file.into_iter().filter(|(path, _)| path.exists()) {
            let Ok(file) = self.sources.read(&path) else {
                kept.counts.extend(entries.into_iter().map(|(key, count)| (key.clone(), count)));
                continue;
            };
            let found = tally(
                survey
                    .sites_in(&path)
                    .map(|site| baseline.key(site.rule.name(), &site.span, site.owner.as_ref())),
            );
            let doubts: Vec<String> = if judged.contains(&path) {
                survey.doubts(&file).iter().map(|code| squeezed(code.text()).collect()).collect()
            } else {
                vec![squeezed(&file.source.text).collect()]
            };
            for (key, count) in entries {
                let may_hide = doubts.iter().any(|code| code.contains(&key.code));
                let count =
                    if may_hide { count } else { count.min(found.get(key).copied().unwrap_or(0)) };
                if count > 0 {
                    let known = kept.counts.entry(key.clone()).or_default();
                    *known = count.max(*known);
                }
            }
        }
        Ok(kept)
    }

    /// The suppressions that silence nothing on any release or target. `report` is that of `paths`.
    pub fn unused_suppressions(
        &self,
        paths: &[PathBuf],
        report: &Report,
    ) -> Result<Vec<UnusedSuppression>> {
        let named: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let is_ours = |path: &Path| {
            self.setups.roots.iter().any(|root| path.starts_with(root)) || named.contains(path)
        };
        let files = report.files.iter().filter_map(|path| self.sources.read(path).ok());
        let written: Vec<_> = files
            .map(|file| (Suppression::all_in(&file), file))
            .filter(|(all, file)| {
                !all.is_empty()
                    && is_ours(&file.source.path)
                    && !self.is_excluded(&file.source.path)
            })
            .collect();
        let survey = self.survey(
            paths,
            &written
                .iter()
                .flat_map(|(all, _)| all)
                .map(|suppression| suppression.name.text())
                .collect(),
        )?;
        let judged = self.judged_files(&survey);
        let mut unused = Vec::new();
        for (suppressions, file) in &written {
            let setup = self.setups.setup_of(&file.source.path)?;
            let mut code = Silenceable::new(&survey, file);
            let is_judged = judged.contains(&file.source.path);
            for suppression in suppressions {
                let name = suppression.name.text();
                let message = match setup.rules.get(name) {
                    None => format!("no rule is named `{name}`; `deice rules` lists them"),
                    Some(rule) if !is_judged || code.may_need(suppression, rule) => continue,
                    Some(_) => format!(
                        "`{name}` finds nothing here on any release or target; remove the \
                         suppression"
                    ),
                };
                unused.push(UnusedSuppression { span: suppression.name.clone(), message });
            }
        }
        Ok(unused)
    }

    /// The files whose findings are all known. A header's findings depend on what includes it, so a
    /// header counts only if all the sources of its project were surveyed.
    fn judged_files(&self, survey: &Survey) -> BTreeSet<PathBuf> {
        let is_source = |path: &PathBuf| {
            path.extension().is_some_and(|name| name == "cu") && !self.is_excluded(path)
        };
        let has_all_sources = |root: &PathBuf| {
            project_files(root)
                .into_iter()
                .filter(is_source)
                .all(|path| survey.files.contains(&canonical(&path)))
        };
        let mut is_complete: BTreeMap<PathBuf, bool> = BTreeMap::new();
        let is_judged = |path: &&PathBuf| {
            !is_header(path)
                || *is_complete
                    .entry(self.setups.project_root(path))
                    .or_insert_with_key(has_all_sources)
        };
        survey.files.iter().filter(is_judged).cloned().collect()
    }

    fn survey(&self, paths: &[PathBuf], rule_names: &BTreeSet<&str>) -> Result<Survey> {
        let of_file = |path: &PathBuf| {
            let setup = self.setups.setup_of(path)?;
            let targets = self.project.targets(path)?;
            let rules = setup.rules.filtered(|rule| rule_names.contains(rule.name()));
            let links = self.links_of(path, &targets)?;
            let Ok(file) = self.sources.read(path) else { return Ok(Survey::default()) };
            let survey = catch_unwind(AssertUnwindSafe(|| {
                let mut survey =
                    Survey::of(&file, &targets, rules.iter().as_slice(), &*self.sources);
                for overflow in self.overflows(path, &targets, &rules, &links) {
                    survey.add_finding(overflow.finding);
                }
                survey
            }));
            survey.map_err(|_| {
                anyhow!("deice failed on {}, which is a bug; please report it", path.display())
            })
        };
        let wanted =
            paths.par_iter().filter(|path| !rule_names.is_empty() && !self.is_excluded(path));
        wanted.map(of_file).try_reduce(Survey::default, |a, b| Ok(a.merged(b)))
    }

    /// At the top of the file's project; without a mark of one, in the working folder if that holds
    /// the file.
    fn new_baseline_file(&self, path: &Path, here: &Path) -> PathBuf {
        let folder = path.parent().unwrap_or(here);
        let unmarked = if folder.starts_with(here) { here } else { folder };
        self.setups
            .folders
            .marks(folder)
            .top
            .as_deref()
            .unwrap_or(unmarked)
            .join(baseline::FILE_NAME)
    }
}

fn tally(keys: impl Iterator<Item = Key>) -> BTreeMap<Key, usize> {
    let mut counts = BTreeMap::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    counts
}
