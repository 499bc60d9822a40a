//! Which CUDA releases can build a project, and which of those is the one to use.

mod confirm;
mod knowledge;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::check::{Finding, Report};
use crate::rules::Rule;
use crate::text::Span;
use crate::toolchain::{Arch, Release, ReleaseSet, Sourced, Target};
use crate::workspace::{BaselineChoice, Settings, Workspace};

/// The best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Clear,
    Unmeasured,
    AtRisk,
    CannotBuild,
}

/// What stands between a project and a release.
#[derive(Clone)]
pub enum Reason {
    /// A rule's finding. Unless it is certain, it depends on something that is not known.
    Finding {
        rule: Arc<Rule>,
        at: Span,
        is_certain: bool,
        is_wrong_code: bool,
    },
    /// A later release fails on this construct, and this one could not be tried.
    UnmeasuredFinding {
        rule: Arc<Rule>,
        at: Span,
    },
    Unmeasured(&'static str),
    RejectsArch(Arch),
    /// The oldest release that has what a file uses.
    TooOld(PathBuf, Release),
    /// What the real compiler said of a file.
    Fails(PathBuf, String),
}

pub struct Assessment {
    /// Every release that was asked about, the gravest reason first.
    pub reasons: BTreeMap<Release, Vec<Reason>>,
    /// Those that the project is built with.
    pub in_use: BTreeSet<Release>,
    /// The builds of nvcc that have compiled the project.
    pub confirmed: Vec<Release>,
    /// How many places could not be checked.
    pub gaps: usize,
}

/// A project, as a command line names it.
pub struct Subject<'a> {
    /// The workspace that `settings` and `roots` make.
    pub own: &'a Workspace,
    pub settings: Settings,
    pub roots: Vec<PathBuf>,
    pub files: &'a [PathBuf],
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Finding { .. } => Verdict::AtRisk,
            Self::UnmeasuredFinding { .. } | Self::Unmeasured(_) => Verdict::Unmeasured,
            Self::RejectsArch(_) | Self::TooOld(..) | Self::Fails(..) => Verdict::CannotBuild,
        }
    }

    pub fn finding(&self) -> Option<(&Arc<Rule>, &Span)> {
        match self {
            Self::Finding { rule, at, .. } | Self::UnmeasuredFinding { rule, at } => {
                Some((rule, at))
            }
            _ => None,
        }
    }

    /// `shown` spells a path.
    pub fn describe(&self, shown: &dyn Fn(&Path) -> String) -> String {
        let place = |rule: &Rule, at: &Span| {
            format!("{} at {}:{}", rule.name(), shown(at.path()), at.line())
        };
        match self {
            Self::Finding { rule, at, is_certain, is_wrong_code } => {
                let what = if *is_wrong_code { "gives wrong results" } else { "fails" };
                let doubt = if *is_certain { "" } else { "perhaps " };
                format!("{doubt}{what}: {}", place(rule, at))
            }
            Self::UnmeasuredFinding { rule, at } => {
                format!("could not be tried, and later releases fail: {}", place(rule, at))
            }
            Self::Unmeasured(why) => (*why).to_owned(),
            Self::RejectsArch(arch) => format!("rejects {arch}"),
            Self::TooOld(file, oldest) => format!("{} needs CUDA {oldest} or later", shown(file)),
            Self::Fails(file, message) => format!("fails on {}: {message}", shown(file)),
        }
    }
}

impl Subject<'_> {
    /// Each file keeps its own flags.
    fn on(&self, releases: ReleaseSet) -> Workspace {
        let mut settings = self.settings.clone();
        settings.cuda = Some(Sourced::new(releases, "the releases that are compared"));
        // A finding in the baseline still fails the build.
        settings.policy.baseline = Some(BaselineChoice::Off);
        Workspace::new(settings, self.roots.clone())
    }

    fn included_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| !self.own.is_excluded(file))
    }
}

impl Assessment {
    /// With the build number of the toolkit that stood for the release, if one did.
    pub fn notes_on(&self, release: Release) -> impl Iterator<Item = &'static str> {
        knowledge::notes_on(self.confirmed_by(release).unwrap_or(release))
    }

    pub fn of(subject: &Subject, releases: &ReleaseSet) -> Result<Self> {
        let reasons =
            releases.releases().into_iter().map(|release| (release, Vec::new())).collect();
        let mut assessment =
            Self { reasons, in_use: BTreeSet::new(), confirmed: Vec::new(), gaps: 0 };
        for file in subject.included_files() {
            assessment.add_obstacles(subject.own, file)?;
        }
        let report = subject.on(releases.clone()).check_all(subject.files)?;
        report.ensure_no_panic()?;
        assessment.gaps = report.gaps().filter(|gap| gap.awaits_compiler()).count();
        assessment.add_findings(&report);
        for (&release, reasons) in &mut assessment.reasons {
            let is_too_old = reasons.iter().any(|it| it.verdict() == Verdict::CannotBuild);
            reasons.extend(
                knowledge::why_unmeasured(release).filter(|_| !is_too_old).map(Reason::Unmeasured),
            );
        }
        assessment.sort();
        Ok(assessment)
    }

    /// What keeps releases from building one file. Each obstacle is told once.
    fn add_obstacles(&mut self, own: &Workspace, file: &Path) -> Result<()> {
        let targets = own.project.targets(file)?;
        let stated = targets.iter().filter_map(Target::release).map(Release::without_build);
        self.in_use.extend(stated.clone());
        // A release that the file is said to be built with has what it uses.
        let oldest = stated.fold(own.project.oldest_release(file)?, Release::min);
        for (&release, reasons) in &mut self.reasons {
            let rejected: Vec<Arch> =
                targets.iter().flat_map(|it| it.archs_rejected_by(release)).collect();
            for &arch in &rejected {
                if !reasons
                    .iter()
                    .any(|it| matches!(it, Reason::RejectsArch(known) if *known == arch))
                {
                    reasons.push(Reason::RejectsArch(arch));
                }
            }
            if release < oldest && reasons.is_empty() {
                reasons.push(Reason::TooOld(file.to_owned(), oldest));
            }
        }
        Ok(())
    }

    fn add_findings(&mut self, report: &Report) {
        for finding in &report.findings {
            for (&release, reasons) in &mut self.reasons {
                // What a release cannot read, it cannot crash on.
                if !reasons.iter().any(|it| matches!(it, Reason::TooOld(..))) {
                    reasons.extend(reason_for(finding, release));
                }
            }
        }
    }

    fn sort(&mut self) {
        for reasons in self.reasons.values_mut() {
            reasons.sort_by_key(|reason| std::cmp::Reverse(reason.verdict()));
        }
    }

    pub fn verdict(&self, release: Release) -> Verdict {
        self.reasons[&release].first().map_or(Verdict::Clear, Reason::verdict)
    }

    /// The newest that is clear.
    pub fn recommended(&self) -> Option<Release> {
        self.reasons.keys().copied().rfind(|&release| self.verdict(release) == Verdict::Clear)
    }

    /// What the verdicts do not cover.
    pub fn caveats(&self) -> Vec<String> {
        let confirmed: ReleaseSet = self.confirmed.iter().map(|it| it.without_build()).collect();
        let mut caveats = vec![if self.confirmed.is_empty() {
            "Nothing was compiled, so removed APIs and other ordinary errors are not covered; \
             `deice releases --confirm` compiles with each installed toolkit."
                .to_owned()
        } else {
            format!(
                "Compiled with CUDA {confirmed}. On the other releases, removed APIs are not covered."
            )
        }];
        if self.gaps > 0 {
            caveats.push(
                "Some of the code could not be checked; `deice check` lists the gaps.".into(),
            );
        }
        caveats
    }
}

fn reason_for(finding: &Finding, release: Release) -> Option<Reason> {
    let hits = finding.hits_on(release);
    let hit = hits.min_by_key(|hit| (hit.unsettled.unmeasured, !hit.is_certain()))?;
    let (rule, at) = (Arc::clone(&finding.rule), finding.span.clone());
    Some(if hit.unsettled.unmeasured {
        Reason::UnmeasuredFinding { rule, at }
    } else {
        Reason::Finding { rule, at, is_certain: hit.is_certain(), is_wrong_code: hit.is_wrong_code }
    })
}
