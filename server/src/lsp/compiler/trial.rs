//! What a triage found, and for how long it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Refutation, Remark};
use crate::facts::Witness;
use crate::fixes::Fix;
use crate::target::Target;
use crate::text::{Source, Span};
use crate::triage::{Incident, Remedy, Triage};
use crate::workspace::Workspace;

const CODE: &str = "triage";

pub struct Trial {
    pub remarks: Vec<Remark>,
    pub refuted: Vec<Refutation>,
    /// For the user.
    pub summary: String,
    pub compiles: bool,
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
            remarks,
            refuted: triage.refuted.iter().map(Refutation::of).collect(),
            targets: workspace.targets(unit)?,
            texts,
            changed: BTreeSet::new(),
        })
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

fn build_of(triage: &Triage) -> String {
    let configuration = triage.configuration.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
    format!("{configuration}CUDA {}", triage.build.release)
}

fn remark(triage: &Triage, incident: &Incident, unit: &Arc<Source>) -> Remark {
    let rate = match triage.rate.failures < triage.rate.runs {
        true => format!(", in {} of {} runs", triage.rate.failures, triage.rate.runs),
        false => String::new(),
    };
    let mut message = format!("{} ({}{rate}): {}", incident.headline(), build_of(triage), incident.verdict.key_line());
    let (culprit, others) = incident.culprits.split_first().unzip();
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
    if !triage.refuted.is_empty() {
        text += &format!(" Predictions withdrawn until the file changes: {}.", triage.refuted.len());
    }
    if triage.is_partial { format!("The triage was cancelled. So far: {text}") } else { text }
}
