//! What a triage found, and for how long it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{CompilerDiagnostic, Refutation};
use crate::disk::canonical;
use crate::driver::toolkits;
use crate::facts::Witness;
use crate::file_triage::{Doubt, FileTriage};
use crate::rules::Rules;
use crate::rules::fixes::Fix;
use crate::text::{Source, Span, pattern};
use crate::toolchain::{Flags, Release, Sourced, Target};
use crate::triage::{Incident, Remedy};
use crate::workspace::Workspace;

const CODE: &str = "triage";

pub struct KeptTriage {
    pub diagnostics: Vec<CompilerDiagnostic>,
    pub refuted: Vec<Refutation>,
    /// For the user.
    pub summary: String,
    pub compiles: bool,
    pub is_partial: bool,
    /// The triage goes on, and will replace this.
    pub is_early: bool,
    pub release: Release,
    /// Whether the file is still built with the flags and the compiler that gave the diagnostics,
    /// and the refutations. They are hidden and not dropped, since a setting may be wrong for a
    /// moment while it is typed.
    pub diagnostics_hold: bool,
    pub refutations_hold: bool,
    /// Behind any links, which an upgrade may point elsewhere.
    nvcc: PathBuf,
    /// The setting `nvcc`, the target that gave the diagnostics, and all the targets, as they were.
    asked: Option<PathBuf>,
    target: Target,
    targets: Vec<Target>,
    /// The texts that were compiled.
    texts: BTreeMap<PathBuf, Arc<Source>>,
    /// The files that now have another text.
    changed: BTreeSet<PathBuf>,
}

impl KeptTriage {
    /// `workspace` is the one that the triage read, and `asked` the setting `nvcc`.
    pub fn of(
        result: &FileTriage,
        unit: &Path,
        workspace: &Workspace,
        asked: Option<PathBuf>,
    ) -> Result<Self> {
        let triage = &result.triage;
        let read = workspace.check(unit)?.include_chains.into_keys().chain([unit.to_owned()]);
        let texts: BTreeMap<_, _> = read
            .filter_map(|path| Some((path.clone(), workspace.sources.source(&path).ok()?)))
            .collect();
        let rules = &workspace.setups.setup(unit.parent().unwrap_or(unit))?.rules;
        let failures = triage.incidents().filter(|incident| !incident.verdict.compiles());
        let diagnostics: Vec<CompilerDiagnostic> = failures
            .filter_map(|incident| {
                Some(compiler_diagnostic(result, incident, texts.get(unit)?, rules))
            })
            .collect();
        Ok(Self {
            summary: summary(result, unit, &diagnostics),
            compiles: triage.first.verdict.compiles(),
            is_partial: triage.is_partial || triage.is_running,
            is_early: triage.is_running,
            release: triage.build.release,
            diagnostics,
            refuted: result.refuted.iter().map(Refutation::of).collect(),
            diagnostics_hold: true,
            refutations_hold: true,
            nvcc: canonical(&triage.build.program),
            asked,
            target: result.target.clone(),
            targets: workspace.project.targets(unit)?,
            texts,
            changed: BTreeSet::new(),
        })
    }

    /// Fails if the project is not built with the release that was used, since the result then says
    /// nothing of the real build.
    pub fn ensure_builds_release(self) -> Result<Self> {
        ensure!(
            self.targets.iter().any(|target| may_use(target, self.release)),
            "your nvcc is CUDA {}, and the project is built with another release; name that one \
             in the setting `deice.nvcc`",
            self.release.without_build()
        );
        Ok(self)
    }

    /// Whether the file was checked for no other release than the one that was used.
    pub fn is_of_every_release(&self) -> bool {
        self.targets.iter().all(|target| may_use(target, self.release))
    }

    /// The options of a logged build that the nearest of the compiled ones lacked. Folders differ
    /// between machines, and where the compile stops does not change the code.
    pub fn lacking(&self, logged: &Flags) -> Vec<String> {
        let matters = |option: &String| {
            !pattern!("^-(?:I|isystem|include|ccbin|c|cubin|fatbin)(?:=|$)").is_match(option)
        };
        let lacking = |target: &Target| {
            let own = target.flags().map(Flags::in_force).unwrap_or_default();
            logged
                .in_force()
                .into_iter()
                .filter(|option| matters(option) && !own.contains(option))
                .collect()
        };
        self.targets.iter().map(lacking).min_by_key(Vec::len).unwrap_or_default()
    }

    pub fn refutations(&self) -> &[Refutation] {
        if self.refutations_hold { &self.refuted } else { &[] }
    }

    /// Whether two targets have the same flags and compiler. Where a value comes from does not
    /// matter, nor does the release that the rules check for, since a real compiler gave the
    /// result.
    fn is_built_alike(&self, then: &Target, now: &Target, asked: Option<&Path>) -> bool {
        let essence = |target: &Target| {
            target.flags().map(|flags| (flags.arguments.clone(), flags.include_dirs.clone()))
        };
        let is_same = |nvcc: &Path| canonical(&toolkits::program_at(nvcc)) == self.nvcc;
        let is_same_compiler = match (asked, &now.compiler) {
            (Some(asked), _) => is_same(asked),
            (None, of_build)
                if self.asked.is_none() && (of_build.is_none() || *of_build == then.compiler) =>
            {
                true
            }
            (None, Some(of_build)) if of_build.is_file() => is_same(of_build),
            (None, _) => toolkits::users_own().is_none_or(|own| is_same(&own.nvcc)),
        };
        essence(then) == essence(now) && is_same_compiler
    }

    pub fn is_dated(&self) -> bool {
        !self.changed.is_empty()
    }

    fn differs(&self, path: &Path, workspace: &Workspace) -> bool {
        self.texts.get(path).is_some_and(|compiled| {
            !workspace.sources.source(path).is_ok_and(|now| now.text == compiled.text)
        })
    }

    /// Whether, since the last `review`, a file has stopped or started to match the compiled text.
    pub fn needs_review(&self, path: &Path, workspace: &Workspace) -> bool {
        self.differs(path, workspace) != self.changed.contains(path)
    }

    /// `asked` is the setting `nvcc`.
    pub fn review(&mut self, unit: &Path, workspace: &Workspace, asked: Option<&Path>) {
        self.changed =
            self.texts.keys().filter(|path| self.differs(path, workspace)).cloned().collect();
        if self.is_dated() {
            self.refuted.clear();
        }
        let targets = workspace.project.targets(unit).unwrap_or_default();
        self.diagnostics_hold =
            targets.iter().any(|now| self.is_built_alike(&self.target, now, asked));
        // A prediction is for all of the file's targets, so each must be one that was compiled.
        self.refutations_hold = targets.iter().all(|now| {
            may_use(now, self.release)
                && self.targets.iter().any(|then| self.is_built_alike(then, now, asked))
        });
    }
}

fn may_use(target: &Target, release: Release) -> bool {
    target.release().is_none_or(|own| own.without_build() == release.without_build())
}

fn compiler_diagnostic(
    result: &FileTriage,
    incident: &Incident,
    unit: &Arc<Source>,
    rules: &Rules,
) -> CompilerDiagnostic {
    let triage = &result.triage;
    let rate = if triage.rate.failures < triage.rate.runs {
        format!(", in {} of {} runs", triage.rate.failures, triage.rate.runs)
    } else {
        String::new()
    };
    let mut message = format!(
        "{} ({}{rate}): {}",
        incident.headline(),
        result.build_name(),
        incident.verdict.key_line()
    );
    let (culprit, others) = incident.culprits.split_first().unzip();
    if incident.verdict.outcome.is_stall() {
        message += "\nThat limit is deice's own; only a triage from a terminal can raise it.";
    }
    if let Some(instance) = &incident.instance {
        message += &format!("\n{instance}.");
    }
    if triage.is_running {
        message += "\nThe triage goes on.";
    } else if culprit.is_none() {
        message += "\nThe line is not known.";
    }
    for workaround in &triage.workarounds {
        let costs: String = workaround.costs.iter().map(|cost| format!("; {cost}")).collect();
        message += &format!("\nProven: {}{costs}", workaround.title());
    }
    let span =
        culprit.map_or_else(|| Span::new(unit, unit.line_at(0)), |culprit| culprit.span.clone());
    let mut diagnostic = CompilerDiagnostic::new(CODE, &span, Some(unit.path.clone()), message);
    diagnostic.configuration = result.target.configuration.clone();
    diagnostic.rule = culprit.and_then(|culprit| rules.get(culprit.rule.as_ref()?)).cloned();
    let involved = others.into_iter().flatten();
    diagnostic.related.extend(involved.map(|culprit| Witness {
        span: culprit.span.clone(),
        message: "this is involved too".into(),
    }));
    if let Some(culprit) = culprit {
        diagnostic.related.extend(culprit.calls.iter().chain(&culprit.macros).cloned());
    }
    for workaround in &triage.workarounds {
        match &workaround.remedy {
            Remedy::Fix(fix) => {
                diagnostic
                    .fixes
                    .push(Fix { title: format!("Proven: {}", fix.title), ..fix.clone() });
            }
            Remedy::Toolkit { nvcc, title, .. } => {
                let advice =
                    format!("{} compiles this file; make it the build's compiler.", nvcc.display());
                diagnostic.advice.push((format!("Proven: {title}"), advice));
            }
        }
    }
    diagnostic
}

fn summary(result: &FileTriage, unit: &Path, diagnostics: &[CompilerDiagnostic]) -> String {
    let triage = &result.triage;
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let mut text = match diagnostics.first() {
        None => format!("{} compiles with CUDA {}.", name(unit), triage.build.release),
        Some(_) if triage.first.culprits.is_empty() => {
            format!("{}: {}.", name(unit), triage.first.headline())
        }
        Some(CompilerDiagnostic { span, .. }) => {
            format!("{}:{}: {}.", name(span.path()), span.line(), triage.first.headline())
        }
    };
    if !triage.workarounds.is_empty() {
        text += &format!(" Proven workarounds: {}.", triage.workarounds.len());
    }
    if !triage.untried.is_empty() {
        text += " More may be found by `deice triage --exhaustive` in a terminal.";
    }
    if let Some(word) = triage.word_on_workarounds() {
        text += &format!(" {word}");
    }
    for doubt in &result.doubts {
        match doubt {
            Doubt::PartialFlags { .. } => {
                text += " Only some of the build's flags are known; the setting `deice.flags` \
                    gives them all."
            }
            Doubt::OtherReleases(Sourced { value, origin }) => {
                text += &format!(
                    " But the triage used CUDA {}, and the file is checked for CUDA {value} \
                     (from {origin}); name that compiler in the setting `deice.nvcc`.",
                    triage.build.release.without_build()
                );
            }
            _ if diagnostics.is_empty() => text += &format!(" {doubt}"),
            _ => {}
        }
    }
    if !result.refuted.is_empty() {
        text +=
            &format!(" Predictions withdrawn until the file changes: {}.", result.refuted.len());
    }
    if triage.is_partial { format!("The triage was cancelled. So far: {text}") } else { text }
}
