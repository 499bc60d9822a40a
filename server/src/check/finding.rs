//! One predicted failure, and the targets that it hits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Owner;
use crate::facts::Witness;
use crate::rules::fixes::{Fix, Withheld};
use crate::rules::{Affected, Basis, Kind, Rule, Unsettled};
use crate::text::Span;
use crate::toolchain::{Arch, NEWEST_MEASURED, Pass, Release, ReleaseSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The construct is there, but the release or a needed fact is unknown.
    Info,
    /// A target of the file is in the rule's range.
    Warning,
    /// A hard limit is certainly exceeded.
    Error,
}

/// Who reads a message. Its advice names that reader's own options, settings and commands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Terminal,
    Editor,
}

/// More places than this help nobody.
const MAX_RELATED: usize = 200;

/// A pass that a rule hits, or may hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub configuration: Option<String>,
    pub release: Option<Release>,
    /// Only where the architecture matters to the rule, or the build has configurations to tell
    /// apart.
    pub arch: Option<Arch>,
    pub unsettled: Unsettled,
    /// A size rests on what the optimiser or a library usually does.
    pub is_estimate: bool,
    /// The build succeeds there, with wrong results.
    pub is_wrong_code: bool,
    /// The user's compiler has failed on it.
    pub is_confirmed: bool,
    /// What the rule needs besides the release, for the message of an unsettled hit.
    pub conditions: Vec<String>,
}

impl Hit {
    pub fn new(pass: Pass, rule: &Rule, affected: &Affected, unsettled: Unsettled) -> Self {
        let shows_arch = affected.names_archs() || pass.target.configuration.is_some();
        let code = if shows_arch { pass.code() } else { None };
        Self {
            configuration: pass.target.configuration.clone(),
            release: pass.target.release(),
            arch: code.map(|code| match code.machine {
                Some(machine) if affected.machine_archs.is_some() => machine,
                _ => code.ptx,
            }),
            unsettled,
            is_estimate: false,
            is_wrong_code: rule.kind_on(affected) == Kind::WrongCode,
            is_confirmed: false,
            conditions: if unsettled.arch || unsettled.flags {
                affected.conditions()
            } else {
                Vec::new()
            },
        }
    }

    pub fn is_certain(&self) -> bool {
        self.unsettled == Unsettled::default()
    }

    /// Whether all is known but that the code is compiled.
    pub(super) fn awaits_compiler(&self) -> bool {
        let rest = Unsettled { branch: false, reach: false, ..self.unsettled };
        !self.is_certain() && rest == Unsettled::default()
    }
}

#[derive(Clone)]
pub struct Finding {
    pub rule: Arc<Rule>,
    pub span: Span,
    pub related: Vec<Witness>,
    pub fixes: Vec<Fix>,
    pub withheld: Vec<Withheld>,
    pub owner: Option<Owner>,
    /// From the settings, in place of warning or error.
    pub level: Option<Severity>,
    /// The checked files that show it, each with the names of the configurations that are hit.
    pub units: BTreeMap<PathBuf, BTreeSet<String>>,
    /// The lines on which the compiler may report its code.
    pub(super) compiled_at: Span,
    pub(super) needs_emitted_code: bool,
    /// An `asm` or a call, which can fail only if its line leaves code in the PTX.
    pub(super) is_instruction: bool,
    pub(super) is_asm: bool,
    statement: String,
    pub(super) hits: Vec<Hit>,
}

impl Finding {
    pub(super) fn new(
        rule: &Arc<Rule>,
        unit: &Path,
        span: Span,
        statement: String,
        witnesses: Vec<Witness>,
        hits: Vec<Hit>,
    ) -> Self {
        let mut related: Vec<Witness> = Vec::new();
        for witness in witnesses {
            if related.len() < MAX_RELATED && !related.contains(&witness) {
                related.push(witness);
            }
        }
        Self {
            rule: Arc::clone(rule),
            compiled_at: span.clone(),
            span,
            related,
            fixes: Vec::new(),
            withheld: Vec::new(),
            owner: None,
            level: None,
            units: [(
                unit.to_owned(),
                hits.iter().filter_map(|hit| hit.configuration.clone()).collect(),
            )]
            .into(),
            needs_emitted_code: false,
            is_instruction: false,
            is_asm: false,
            statement,
            hits,
        }
    }

    pub fn severity(&self) -> Severity {
        match (self.hits.iter().any(Hit::is_certain), self.rule.manifest.kind) {
            (false, _) => Severity::Info,
            _ if self.is_confirmed() => self.level.unwrap_or(Severity::Error),
            (true, Kind::Limit)
                if self.hits.iter().any(|hit| hit.is_certain() && !hit.is_estimate) =>
            {
                self.level.unwrap_or(Severity::Error)
            }
            (true, _) => self.level.unwrap_or(Severity::Warning),
        }
    }

    /// Whether the code that its message quotes has this name.
    pub(super) fn quotes(&self, name: &str) -> bool {
        let quoted = self.statement.split('`').skip(1).step_by(2);
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        quoted.flat_map(|code| code.split(is_separator)).any(|word| word == name)
    }

    /// Whether it predicts wrong results, of which a clean compile says nothing.
    pub fn is_wrong_code(&self) -> bool {
        self.hits.iter().any(|hit| hit.is_wrong_code)
    }

    fn is_confirmed(&self) -> bool {
        self.hits.iter().any(|hit| hit.is_confirmed)
    }

    /// Whether it is an info that a compile can settle.
    pub fn awaits_compiler(&self) -> bool {
        self.severity() == Severity::Info && self.hits.iter().any(Hit::awaits_compiler)
    }

    /// Whether it is an info for lack of knowledge, rather than by a level in the settings.
    pub fn is_unsettled(&self) -> bool {
        self.severity() == Severity::Info && !self.hits.iter().any(Hit::is_certain)
    }

    /// Whether it is an info because the way to its code was not followed.
    pub fn is_only_not_followed(&self) -> bool {
        self.is_unsettled() && self.hits.iter().all(|hit| hit.unsettled.reach)
    }

    /// Whether it is an info because nothing is known of the releases that it may hit.
    pub fn is_unmeasured(&self) -> bool {
        self.hits.iter().all(|hit| hit.unsettled.unmeasured)
    }

    pub fn hits_on(&self, release: Release) -> impl Iterator<Item = &Hit> {
        let is_on =
            move |hit: &&Hit| hit.release.is_some_and(|it| ReleaseSet::only(release).contains(it));
        self.hits.iter().filter(is_on)
    }

    /// Merges in the same finding from another pass or file.
    pub(super) fn absorb(&mut self, other: &mut Finding) {
        if other.severity() > self.severity() {
            std::mem::swap(self, other);
        }
        // One macro call can hold two constructs, each with a fix of its own.
        let is_same_pass = other.units.keys().all(|unit| self.units.contains_key(unit))
            && other.hits.iter().all(|hit| self.hits.contains(hit));
        if !is_same_pass && other.severity() == self.severity() {
            self.keep_fixes_that_suit(other);
        }
        for (unit, configurations) in std::mem::take(&mut other.units) {
            self.units.entry(unit).or_default().extend(configurations);
        }
        for hit in other.hits.drain(..) {
            if !self.hits.contains(&hit) {
                self.hits.push(hit);
            }
        }
    }

    /// The edits are made once, so a fix is only as safe as every pass and file finds it.
    fn keep_fixes_that_suit(&mut self, other: &Finding) {
        for withheld in &other.withheld {
            if self.fixes.extract_if(.., |fix| fix.title == withheld.title).count() > 0 {
                self.withheld.push(withheld.clone());
            }
        }
        for fix in self.fixes.iter_mut().filter(|fix| fix.is_safe()) {
            if let Some(twin) = other.fixes.iter().find(|twin| twin.title == fix.title) {
                fix.caveat = fix.caveat_beside(twin);
            } else if other.withheld.is_empty()
                && other.fixes.iter().all(|twin| twin.edits().is_empty())
            {
                fix.caveat = Some("it is no cure on some of the file's other targets".into());
            }
        }
    }

    pub fn message(&self) -> String {
        self.message_for(Audience::Terminal)
    }

    pub fn message_for(&self, audience: Audience) -> String {
        let certain: Vec<&Hit> = self.hits.iter().filter(|hit| hit.is_certain()).collect();
        if certain.is_empty() {
            self.unsettled_message(audience)
        } else {
            format!("{} ({})", self.statement, self.describe(&certain))
        }
    }

    fn describe(&self, hits: &[&Hit]) -> String {
        let configurations: BTreeSet<&String> =
            hits.iter().filter_map(|hit| hit.configuration.as_ref()).collect();
        let releases: ReleaseSet = hits.iter().filter_map(|hit| hit.release).collect();
        let archs: BTreeSet<Arch> = hits.iter().filter_map(|hit| hit.arch).collect();
        let mut parts = vec![format!("CUDA {releases}")];
        parts.extend(configurations.into_iter().cloned());
        parts.extend(archs.iter().map(Arch::to_string));
        let is_assumed = hits
            .iter()
            .filter_map(|hit| hit.release)
            .any(|release| release.without_build() > NEWEST_MEASURED);
        let note = match self.rule.manifest.basis {
            _ if self.is_confirmed() => "; your nvcc fails on it".to_owned(),
            Basis::Reported => "; reported, not reproduced".to_owned(),
            Basis::Measured if is_assumed => {
                format!("; assumed, since {NEWEST_MEASURED} still fails")
            }
            Basis::Measured => String::new(),
        };
        parts.join(", ") + &note
    }

    fn unsettled_message(&self, audience: Audience) -> String {
        let measured = self.hits.iter().find(|hit| !hit.unsettled.unmeasured);
        let Some(Hit { unsettled, conditions, .. }) = measured.or(self.hits.first()) else {
            return self.statement.clone();
        };
        if self.is_unmeasured() {
            let releases: ReleaseSet = self.hits.iter().filter_map(|hit| hit.release).collect();
            return format!(
                "{}. This hits CUDA {}, and CUDA {releases} could not be measured. To settle it, \
                 triage the file with that release",
                self.statement,
                self.rule.releases()
            );
        }
        let conditions: String =
            conditions.iter().map(|condition| format!(", {condition}")).collect();
        let (for_release, for_flags, for_reach) = match audience {
            Audience::Terminal => (
                "give the release with --cuda or `cuda` in deice.toml",
                "record the real build with `deice build -- COMMAND`, or give nvcc's flags after `--` \
                 or as `flags` in deice.toml",
                "run `deice check --confirm`, which asks the compiler whether it is compiled",
            ),
            Audience::Editor => (
                "give the release as `cuda` in deice.toml, or pick one (Pick a CUDA Release, or \
                 :Deice release)",
                "record the real build (Run a Build, or :Deice build), or give nvcc's flags as \
                 `flags` in deice.toml or in the setting `deice.flags`",
                "ask the compiler whether it is compiled (the quick-fix Confirm, or :Deice confirm)",
            ),
        };
        let for_reach = if self.is_wrong_code() {
            &for_reach.replace("whether it is compiled", "what it makes of it")
        } else {
            for_reach
        };
        let steps = [
            (unsettled.release, for_release),
            (unsettled.arch || unsettled.flags, for_flags),
            (unsettled.branch, "give the -D and -arch flags that decide the `#if` around it"),
            (unsettled.reach, for_reach),
        ];
        let steps: Vec<&str> =
            steps.iter().filter(|(is_needed, _)| *is_needed).map(|&(_, step)| step).collect();
        format!(
            "{}. This hits CUDA {}{conditions}. To settle it, {}",
            self.statement,
            self.rule.releases(),
            steps.join(", and ")
        )
    }
}
