//! What a triage found, and for how long it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Refutation, Remark};
use crate::facts::Witness;
use crate::fixes::Fix;
use crate::target::{Release, Target};
use crate::text::{Source, Span};
use crate::triage::{Incident, Remedy, Triage};
use crate::workspace::{Workspace, is_header};

const CODE: &str = "triage";

pub struct Trial {
    pub remarks: Vec<Remark>,
    pub refuted: Vec<Refutation>,
    /// For the user.
    pub summary: String,
    pub compiles: bool,
    pub is_partial: bool,
    release: Release,
    pub targets: Vec<Target>,
    /// The texts that were compiled.
    texts: BTreeMap<PathBuf, Arc<Source>>,
    /// The files that now have another text.
    changed: BTreeSet<PathBuf>,
}

impl Trial {
    /// `workspace` is the one that the triage read.
    pub fn of(triage: &Triage, unit: &Path, workspace: &Workspace) -> Result<Self> {
        let read = workspace.check(unit)?.entrances.into_keys().chain([unit.to_owned()]);
        let texts: BTreeMap<_, _> =
            read.filter_map(|path| Some((path.clone(), workspace.source(&path).ok()?))).collect();
        let failures = triage.incidents().filter(|incident| !incident.verdict.compiles());
        let remarks: Vec<Remark> = failures.filter_map(|it| Some(remark(triage, it, texts.get(unit)?))).collect();
        Ok(Self {
            summary: summary(triage, unit, &remarks),
            compiles: triage.first.verdict.compiles(),
            is_partial: triage.is_partial,
            release: triage.build.release,
            remarks,
            refuted: triage.refuted.iter().map(Refutation::of).collect(),
            targets: workspace.targets(unit)?,
            texts,
            changed: BTreeSet::new(),
        })
    }

    /// What another release does with the file says nothing of its build.
    pub fn ensure_builds_release(self) -> Result<Self> {
        let used = self.release.without_build();
        let may_be_used = |target: &Target| target.release().is_none_or(|it| it.without_build() == used);
        ensure!(
            self.targets.iter().any(may_be_used),
            "your nvcc is CUDA {used}, and the project is built with another release; name that one in the setting `nvcc`"
        );
        Ok(self)
    }

    pub fn is_dated(&self) -> bool {
        !self.changed.is_empty()
    }

    fn differs(&self, path: &Path, workspace: &Workspace) -> bool {
        self.texts.get(path).is_some_and(|compiled| !workspace.source(path).is_ok_and(|now| now.text == compiled.text))
    }

    /// Whether a file has left, or come back to, the text that was compiled since the last review.
    pub fn misjudges(&self, path: &Path, workspace: &Workspace) -> bool {
        self.differs(path, workspace) != self.changed.contains(path)
    }

    pub fn review(&mut self, workspace: &Workspace) {
        self.changed = self.texts.keys().filter(|path| self.differs(path, workspace)).cloned().collect();
    }
}

fn remark(triage: &Triage, incident: &Incident, unit: &Arc<Source>) -> Remark {
    let rate = match triage.rate.failures < triage.rate.runs {
        true => format!(", in {} of {} runs", triage.rate.failures, triage.rate.runs),
        false => String::new(),
    };
    let mut message =
        format!("{} ({}{rate}): {}", incident.headline(), triage.build_name(), incident.verdict.key_line());
    let (culprit, others) = incident.culprits.split_first().unzip();
    if incident.verdict.outcome.is_stall() {
        message += "\nThat limit is deice's own; `deice triage --help` has the options that raise it.";
    }
    if culprit.is_none() {
        message += "\nThe line is not known.";
    }
    for workaround in &triage.workarounds {
        let costs: String = workaround.costs.iter().map(|cost| format!("; {cost}")).collect();
        message += &format!("\nProven: {}{costs}", workaround.title());
    }
    let span = culprit.map_or_else(|| Span::new(unit, unit.line_at(0)), |culprit| culprit.span.clone());
    let mut remark = Remark::new(CODE, &span, Some(unit.path.clone()), message);
    remark.configuration = triage.configuration.clone();
    let involved = others.into_iter().flatten();
    remark.related.extend(involved.map(|it| Witness { span: it.span.clone(), message: "this is involved too".into() }));
    remark.related.extend(culprit.into_iter().flat_map(|it| it.calls.iter().chain(&it.macros)).cloned());
    for workaround in &triage.workarounds {
        match &workaround.remedy {
            Remedy::Fix(fix) => {
                remark.fixes.push(Fix { title: format!("Proven: {}", fix.title), ..fix.clone() });
            }
            Remedy::Toolkit { nvcc, title, .. } => {
                let advice = format!("{} compiles this file; make it the build's compiler.", nvcc.display());
                remark.advice.push((format!("Proven: {title}"), advice));
            }
        }
    }
    remark
}

fn summary(triage: &Triage, unit: &Path, remarks: &[Remark]) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let mut text = match remarks.first() {
        None => format!("{} compiles with CUDA {}.", name(unit), triage.build.release),
        Some(_) if triage.first.culprits.is_empty() => format!("{}: {}.", name(unit), triage.first.headline()),
        Some(Remark { span, .. }) => format!("{}:{}: {}.", name(span.path()), span.line(), triage.first.headline()),
    };
    if triage.first.verdict.is_breakdown() {
        text += &format!(" Proven workarounds: {}.", triage.workarounds.len());
    }
    if remarks.is_empty() && is_header(unit) {
        text += " It was compiled alone; triage a file that uses it.";
    }
    if triage.build.has_doubtful_flags() {
        text += " Only some of the build's flags are known; the setting `flags` gives them all.";
    }
    if !triage.refuted.is_empty() {
        text += &format!(" Predictions withdrawn until the file changes: {}.", triage.refuted.len());
    }
    if triage.is_partial { format!("The triage was cancelled. So far: {text}") } else { text }
}
