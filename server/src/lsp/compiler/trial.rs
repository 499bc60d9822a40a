//! What a triage found, and for how long it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Refutation, Remark};
use crate::facts::Witness;
use crate::fixes::Fix;
use crate::rules::Rules;
use crate::target::{Release, Sourced, Target};
use crate::text::{Source, Span};
use crate::triage::{Doubt, Incident, Remedy, Triage};
use crate::workspace::{Workspace, canonical, toolkit};

const CODE: &str = "triage";

pub struct Trial {
    pub remarks: Vec<Remark>,
    pub refuted: Vec<Refutation>,
    /// For the user.
    pub summary: String,
    pub compiles: bool,
    pub is_partial: bool,
    pub release: Release,
    /// The release that was used, if the project or a setting names it.
    pub stated_release: Option<Release>,
    /// Whether the file is checked for the release that was used, or for none.
    pub is_of_builds_release: bool,
    /// Whether the file is still built with the flags and the compiler that gave the remarks, and the refutations.
    /// Both come back when a setting does, which may be wrong for a moment while it is typed.
    pub remarks_hold: bool,
    pub refutations_hold: bool,
    nvcc: PathBuf,
    /// The setting `nvcc`, and the targets, as they were. The first target is the one that gave the remarks.
    asked: Option<PathBuf>,
    targets: Vec<Target>,
    /// The texts that were compiled.
    texts: BTreeMap<PathBuf, Arc<Source>>,
    /// The files that now have another text.
    changed: BTreeSet<PathBuf>,
}

impl Trial {
    /// `workspace` is the one that the triage read, and `asked` the setting `nvcc`.
    pub fn of(triage: &Triage, unit: &Path, workspace: &Workspace, asked: Option<PathBuf>) -> Result<Self> {
        let read = workspace.check(unit)?.entrances.into_keys().chain([unit.to_owned()]);
        let texts: BTreeMap<_, _> =
            read.filter_map(|path| Some((path.clone(), workspace.source(&path).ok()?))).collect();
        let rules = &workspace.setup(unit.parent().unwrap_or(unit))?.rules;
        let failures = triage.incidents().filter(|incident| !incident.verdict.compiles());
        let remarks: Vec<Remark> =
            failures.filter_map(|it| Some(remark(triage, it, texts.get(unit)?, rules))).collect();
        let (targets, release) = (workspace.targets(unit)?, triage.build.release);
        let is_of_builds_release = targets.iter().any(|target| may_use(target, release));
        let is_stated = is_of_builds_release && workspace.built(unit)?.is_release_stated;
        let expected = triage.target.release.as_ref().filter(|_| !is_of_builds_release);
        Ok(Self {
            summary: summary(triage, unit, &remarks, expected),
            compiles: triage.first.verdict.compiles(),
            is_partial: triage.is_partial,
            release,
            stated_release: is_stated.then(|| release.without_build()),
            is_of_builds_release,
            remarks,
            refuted: triage.refuted.iter().map(Refutation::of).collect(),
            remarks_hold: true,
            refutations_hold: true,
            nvcc: triage.build.nvcc.clone(),
            asked,
            targets: [triage.target.clone()].into_iter().chain(targets).collect(),
            texts,
            changed: BTreeSet::new(),
        })
    }

    /// What another release does with the file says nothing of its build.
    pub fn ensure_builds_release(self) -> Result<Self> {
        ensure!(
            self.is_of_builds_release,
            "your nvcc is CUDA {}, and the project is built with another release; name that one in the setting `deice.nvcc`",
            self.release.without_build()
        );
        Ok(self)
    }

    pub fn has_flags(&self) -> bool {
        self.targets[0].flags.is_some()
    }

    pub fn refutations(&self) -> &[Refutation] {
        if self.refutations_hold { &self.refuted } else { &[] }
    }

    /// Where a value comes from does not matter, nor does the release that the rules are asked about: the compiler
    /// has spoken for itself.
    fn is_built_alike(&self, then: &Target, now: &Target, asked: Option<&Path>) -> bool {
        let essence = |target: &Target| target.flags().map(|it| (it.arguments.clone(), it.include_dirs.clone()));
        let is_same = |nvcc: &Path| canonical(&toolkit::program_at(nvcc)) == canonical(&self.nvcc);
        let is_same_compiler = match (asked, &now.compiler) {
            (Some(asked), _) => is_same(asked),
            (None, of_build) if self.asked.is_none() && (of_build.is_none() || *of_build == then.compiler) => true,
            (None, Some(of_build)) if of_build.is_file() => is_same(of_build),
            (None, _) => toolkit::installed().is_none_or(|own| is_same(&own.nvcc)),
        };
        essence(then) == essence(now) && is_same_compiler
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

    /// `asked` is the setting `nvcc`.
    pub fn review(&mut self, unit: &Path, workspace: &Workspace, asked: Option<&Path>) {
        self.changed = self.texts.keys().filter(|path| self.differs(path, workspace)).cloned().collect();
        if self.is_dated() {
            self.refuted.clear();
        }
        let targets = workspace.targets(unit).unwrap_or_default();
        self.remarks_hold = targets.iter().any(|now| self.is_built_alike(&self.targets[0], now, asked));
        // A prediction is for all of the file's targets, so each must be one that was compiled.
        self.refutations_hold = targets.iter().all(|now| {
            may_use(now, self.release) && self.targets.iter().any(|then| self.is_built_alike(then, now, asked))
        });
    }
}

fn may_use(target: &Target, release: Release) -> bool {
    target.release().is_none_or(|own| own.without_build() == release.without_build())
}

fn remark(triage: &Triage, incident: &Incident, unit: &Arc<Source>, rules: &Rules) -> Remark {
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
    remark.configuration = triage.target.configuration.clone();
    remark.rule = culprit.and_then(|it| rules.get(it.rule.as_ref()?)).cloned();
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

/// `expected` is the release that the file is checked for, if the compiler was another.
fn summary(triage: &Triage, unit: &Path, remarks: &[Remark], expected: Option<&Sourced<Release>>) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let mut text = match remarks.first() {
        None => format!("{} compiles with CUDA {}.", name(unit), triage.build.release),
        Some(_) if triage.first.culprits.is_empty() => format!("{}: {}.", name(unit), triage.first.headline()),
        Some(Remark { span, .. }) => format!("{}:{}: {}.", name(span.path()), span.line(), triage.first.headline()),
    };
    if let Some(Sourced { value, origin }) = expected {
        let (used, value) = (triage.build.release.without_build(), value.without_build());
        text += &format!(
            " But the triage used CUDA {used}, and the file is checked for CUDA {value} (from {origin}); \
             name that release's compiler in the setting `deice.nvcc`."
        );
    }
    if !triage.workarounds.is_empty() {
        text += &format!(" Proven workarounds: {}.", triage.workarounds.len());
    }
    text.extend(triage.word_on_workarounds().map(|word| format!(" {word}")));
    for doubt in &triage.doubts {
        match doubt {
            Doubt::PartialFlags => {
                text += " Only some of the build's flags are known; the setting `deice.flags` gives them all."
            }
            Doubt::HeaderAlone | Doubt::NotLinked(_) if remarks.is_empty() => text += &format!(" {doubt}"),
            _ => {}
        }
    }
    if !triage.refuted.is_empty() {
        text += &format!(" Predictions withdrawn until the file changes: {}.", triage.refuted.len());
    }
    if triage.is_partial { format!("The triage was cancelled. So far: {text}") } else { text }
}
