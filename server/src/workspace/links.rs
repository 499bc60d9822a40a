//! Adds up the constant memory of the files that a build links with `-rdc=true`.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::check::Report;
use crate::check::link::{self, Constants, Inputs, Overflow, Uses};
use crate::project::Link;
use crate::rules::Rules;
use crate::sync::lock;
use crate::toolchain::Target;

/// Uses, with the constants that they were worked out for.
type KnownUses = (Vec<Arc<Constants>>, Arc<Uses>);

/// Every file of a link asks about all the others.
#[derive(Default)]
pub struct Cache {
    constants: Mutex<FxHashMap<PathBuf, Arc<Constants>>>,
    uses: Mutex<FxHashMap<Link, KnownUses>>,
}

impl Cache {
    pub fn clear(&self) {
        lock(&self.constants).clear();
        lock(&self.uses).clear();
    }
}

impl Workspace {
    /// `report` is that of `path` alone.
    pub(super) fn check_links(
        &self,
        path: &Path,
        targets: &[Target],
        rules: &Rules,
        mut report: Report,
    ) -> Result<Report> {
        if !report.has_constant_memory || rules.get(link::RULE).is_none() {
            return Ok(report);
        }
        let links = self.links_of(path, targets)?;
        if links.is_empty() {
            return Ok(report);
        }
        let overflows = AssertUnwindSafe(|| self.overflows(path, targets, rules, &links));
        let Ok(overflows) = catch_unwind(overflows) else {
            return Ok(report.joined(Report::of_panic(path)));
        };
        let shown = overflows.into_iter().filter(|overflow| !overflow.is_suppressed);
        report.findings.extend(shown.map(|overflow| overflow.finding));
        // So that an editor checks this file again when one of the others changes.
        for other in links.into_iter().flat_map(|link| link.sources).filter(|other| other != path) {
            report.include_chains.entry(other).or_default();
        }
        Ok(Report::of_all([report]))
    }

    /// The device links that have this source.
    pub(super) fn links_of(&self, path: &Path, targets: &[Target]) -> Result<BTreeSet<Link>> {
        if !targets.iter().any(link::has_rdc) {
            return Ok(BTreeSet::new());
        }
        let projects = self.project.projects_near(path)?;
        let all = projects.iter().flat_map(|project| &project.links);
        Ok(all.filter(|link| link.sources.contains(path)).cloned().collect())
    }

    pub(super) fn overflows(
        &self,
        path: &Path,
        targets: &[Target],
        rules: &Rules,
        links: &BTreeSet<Link>,
    ) -> Vec<Overflow> {
        let Some(rule) = rules.get(link::RULE) else { return Vec::new() };
        let mut found = Vec::new();
        for link in links {
            let files: Vec<_> = link.sources.iter().map(|source| self.constants(source)).collect();
            let inputs = Inputs {
                files: &files,
                is_optional: link.sources.iter().map(|it| link.optional.contains(it)).collect(),
                has_static_runtime: link.has_static_runtime,
            };
            found.extend(link::overflows(rule, path, targets, &inputs, || self.uses(link, &files)));
        }
        found
    }

    fn constants(&self, path: &Path) -> Arc<Constants> {
        let is_current = |constants: &Arc<Constants>| {
            constants.sources.iter().all(|read| {
                self.sources.source(&read.path).is_ok_and(|now| Arc::ptr_eq(&now, read))
            })
        };
        let known = lock(&self.sources.links.constants).get(path).cloned();
        if let Some(known) = known.filter(is_current) {
            return known;
        }
        // A file that cannot be read, or a mistake in its settings, is reported by its own check.
        let (Ok(file), Ok(targets)) = (self.sources.read(path), self.project.targets(path)) else {
            return Arc::default();
        };
        let constants = Arc::new(Constants::of(&file, &targets, &*self.sources));
        self.sources.files.release_after_check(path);
        lock(&self.sources.links.constants).insert(path.to_owned(), Arc::clone(&constants));
        constants
    }

    fn uses(&self, link: &Link, constants: &[Arc<Constants>]) -> Arc<Uses> {
        if let Some((earlier, uses)) = lock(&self.sources.links.uses).get(link)
            && earlier.iter().map(Arc::as_ptr).eq(constants.iter().map(Arc::as_ptr))
        {
            return Arc::clone(uses);
        }
        let with_target = |path: &PathBuf| {
            let target = self.project.targets(path).ok()?.into_iter().next()?;
            Some((self.sources.read(path).ok()?, target))
        };
        let Some(files) = link.sources.iter().map(with_target).collect::<Option<Vec<_>>>() else {
            return Arc::default();
        };
        let uses = Arc::new(Uses::of(&files, constants, &*self.sources));
        let known = (constants.to_vec(), Arc::clone(&uses));
        lock(&self.sources.links.uses).insert(link.clone(), known);
        uses
    }
}
