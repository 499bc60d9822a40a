//! Compiles the project with an installed toolkit, and takes its word over the rules'.

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::Result;

use super::{Assessment, Reason, Subject, reason_for};
use crate::check::Report;
use crate::driver::Cancel;
use crate::driver::toolkits::Toolkit;
use crate::file_triage::{self, confirm};
use crate::toolchain::{Release, ReleaseSet};
use crate::triage;
use crate::workspace::is_header;

impl Assessment {
    /// Whether a compile with it could change a verdict.
    pub fn awaits(&self, toolkit: &Toolkit) -> bool {
        let mut own =
            self.reasons.iter().filter(|(it, _)| ReleaseSet::only(**it).contains(toolkit.release));
        own.any(|(_, reasons)| !reasons.iter().any(|it| matches!(it, Reason::RejectsArch(_))))
    }

    /// The build of nvcc that has compiled the project for a release, if one has.
    pub fn confirmed_by(&self, release: Release) -> Option<Release> {
        self.confirmed.iter().copied().rfind(|&it| ReleaseSet::only(release).contains(it))
    }

    pub fn confirm(
        &mut self,
        subject: &Subject,
        toolkit: &Toolkit,
        search: &triage::Options,
        cancel: &Cancel,
    ) -> Result<()> {
        let workspace = subject.on(ReleaseSet::only(toolkit.release));
        let is_device_code = |file: &&PathBuf| {
            let targets = workspace.project.targets(file);
            !is_header(file)
                && targets.is_ok_and(|all| all.iter().any(|it| !it.passes().is_empty()))
        };
        let sources: Vec<PathBuf> =
            subject.included_files().filter(is_device_code).cloned().collect();
        if sources.is_empty() {
            return Ok(());
        }
        let options = file_triage::Options {
            nvcc: Some(toolkit.nvcc.clone()),
            trusts_build: false,
            environment: Default::default(),
            search: search.clone(),
        };
        let all: ReleaseSet = self.reasons.keys().copied().collect();
        let (mut found, compared) = (Vec::new(), LazyCell::new(|| subject.on(all)));
        for kept in confirm(&workspace, &sources, &options, cancel, &|_| {})? {
            let failure = kept.answers.compiles.iter().flat_map(|it| &it.failures).next();
            let file = kept.answers.unit.path();
            found.extend(failure.map(|it| Reason::Fails(file.to_owned(), it.message.clone())));
            if kept.answers.have_sites() {
                let mut report = compared.check(file)?;
                kept.answers.settle_wrong_code(&mut report);
                self.add_wrong_code(&report);
            }
            workspace.answers.keep(kept);
        }
        let findings = workspace.check_all(subject.files)?.findings;
        found.extend(findings.iter().filter_map(|finding| reason_for(finding, toolkit.release)));
        found.retain(|reason| !matches!(reason, Reason::UnmeasuredFinding { .. }));
        for (&release, reasons) in &mut self.reasons {
            if ReleaseSet::only(release).contains(toolkit.release) {
                reasons.clone_from(&found);
            }
        }
        self.confirmed.push(toolkit.release);
        self.sort();
        Ok(())
    }

    /// What one toolkit's PTX shows is a risk on the releases that have not made their own.
    fn add_wrong_code(&mut self, report: &Report) {
        let unconfirmed: Vec<Release> =
            self.reasons.keys().copied().filter(|&it| self.confirmed_by(it).is_none()).collect();
        for (&release, reasons) in &mut self.reasons {
            if !unconfirmed.contains(&release)
                || reasons.iter().any(|it| matches!(it, Reason::TooOld(..)))
            {
                continue;
            }
            for finding in report.findings.iter().filter(|it| it.is_wrong_code()) {
                let is_its = |reason: &Reason| {
                    reason.finding().is_some_and(|(rule, at)| {
                        rule.name() == finding.rule.name() && *at == finding.span
                    })
                };
                match (reasons.iter().position(is_its), reason_for(finding, release)) {
                    (None, Some(new)) => reasons.push(new),
                    (Some(known), Some(new @ Reason::Finding { is_certain: true, .. })) => {
                        reasons[known] = new
                    }
                    _ => {}
                }
            }
        }
    }
}
