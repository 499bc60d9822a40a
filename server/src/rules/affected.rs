//! The targets that a rule hits, and whether a pass is among them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::Kind;
use super::query::Pattern;
use crate::toolchain::{
    Arch, ArchSet, Flag, Pass, PtxNeed, PtxTargets, Release, ReleaseSet, Side, Stage,
};

pub type Values = BTreeMap<String, Scalar>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a value is a whole number or a string")]
pub enum Scalar {
    Number(i64),
    Text(String),
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Affected {
    #[serde(skip, default = "next_id")]
    pub(super) id: usize,
    pub releases: ReleaseSet,
    /// Earlier releases that have the construct, and that could not be measured. They get an info.
    pub unmeasured: Option<ReleaseSet>,
    /// The stage that fails, if it is not the rule's own.
    pub stage: Option<Stage>,
    /// What happens, if it is not the rule's own kind.
    pub kind: Option<Kind>,
    /// The architecture that the PTX is written for: the `arch=` of `-gencode`.
    pub archs: Option<ArchSet>,
    /// The architecture of the machine code: the `code=` of `-gencode`.
    pub machine_archs: Option<ArchSet>,
    /// Only `asm` with this need is hit, and only on the targets whose ptxas rejects it.
    pub ptx_needs: Option<PtxNeed>,
    pub device_debug: Option<bool>,
    pub rdc: Option<bool>,
    pub min_standard: Option<u8>,
    #[serde(default, deserialize_with = "normalised")]
    pub flags: Vec<String>,
    #[serde(default, deserialize_with = "normalised")]
    pub without_flags: Vec<String>,
    /// ptxas fails even where it only checks PTX that is embedded.
    #[serde(default)]
    pub embedded_ptx: bool,
    /// The names of the patterns that fail here. Without it, all do.
    pub patterns: Option<Spanned<Vec<String>>>,
    /// Thresholds and regular expressions for the query and the message.
    #[serde(default)]
    pub values: Values,
}

/// What we would have to know to be sure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unsettled {
    pub release: bool,
    pub arch: bool,
    pub flags: bool,
    /// Whether the branch of `#if` around the code is on.
    pub branch: bool,
    /// Whether anything that is compiled uses the code.
    pub reach: bool,
    /// Whether this release fails as the nearest measured one does.
    pub unmeasured: bool,
}

impl Affected {
    pub(super) fn uses(&self, pattern: &Pattern) -> bool {
        self.uses_name(pattern.name.as_deref().unwrap_or_default())
    }

    pub fn uses_name(&self, pattern: &str) -> bool {
        self.patterns.as_ref().is_none_or(|names| names.get_ref().iter().any(|it| it == pattern))
    }

    /// `None` when the pass is certainly not hit.
    pub fn applies(&self, stage: Stage, pass: Pass) -> Option<Unsettled> {
        let stage = self.stage.unwrap_or(stage);
        if (stage == Stage::Cudafe) != (pass.side == Side::Host)
            || (stage != Stage::Ptxas && pass.target.is_built_by_clang())
        {
            return None;
        }
        let mut unsettled =
            Unsettled { release: pass.target.release.is_none(), ..Unsettled::default() };
        unsettled.unmeasured = self.is_unmeasured(pass);
        let mut is_hit = false;
        for release in self.releases_of(stage, pass) {
            let (some, all) = self.hits_archs(release, pass);
            is_hit |= some;
            unsettled.arch |= some && !all;
        }
        if !is_hit {
            return None;
        }
        let flags = pass.target.flags();
        // Each of these goes through the flags, and few tables ask.
        let debug = self.device_debug.and_then(|_| flags?.known_device_debug());
        let rdc = self.rdc.and_then(|_| flags?.known_rdc());
        let standard = self.min_standard.and_then(|_| Some(flags?.known_standard()?.unwrap_or(17)));
        let has = |flag: &String| flags.is_some_and(|flags| flags.has(flag));
        let may_have =
            |flag: &String| !has(flag) && flags.is_some_and(|flags| flags.doubts.names(flag));
        let has_flags = self.device_debug.zip(debug).is_none_or(|(wanted, given)| wanted == given)
            && self.rdc.zip(rdc).is_none_or(|(wanted, given)| wanted == given)
            && self.min_standard.zip(standard).is_none_or(|(least, given)| given >= least)
            && self.flags.iter().all(|flag| has(flag) || may_have(flag))
            && !self.without_flags.iter().any(has);
        // Every project has a build without -G, and few pass the unusual flags that rules name.
        unsettled.flags = (self.device_debug == Some(true) && debug.is_none())
            || (self.rdc.is_some() && rdc.is_none())
            || (self.min_standard.is_some() && standard.is_none())
            || self.flags.iter().chain(&self.without_flags).any(may_have);
        has_flags.then_some(unsettled)
    }

    /// With no release named, it is no news that old ones are unmeasured.
    fn is_unmeasured(&self, pass: Pass) -> bool {
        pass.target.release().is_some_and(|release| {
            !self.releases.contains(release)
                && self.unmeasured.as_ref().is_some_and(|it| it.contains(release))
        })
    }

    /// The table's releases that may run the stage for a pass.
    fn releases_of(&self, stage: Stage, pass: Pass) -> Vec<Release> {
        let runs_stage = |release| match stage {
            Stage::Ptxas if self.embedded_ptx => pass.is_checked_by_ptxas(release),
            Stage::Ptxas | Stage::Nvlink => pass.is_assembled(),
            _ => true,
        };
        let is_unmeasured = self.is_unmeasured(pass);
        let mut releases = pass.target.possible_releases();
        releases.retain(|&it| (is_unmeasured || self.releases.contains(it)) && runs_stage(it));
        releases
    }

    /// What the passes that the table applies to are built for. `None` without `ptx_needs`.
    pub fn ptx_targets(&self, stage: Stage, passes: &[Pass]) -> Option<PtxTargets> {
        self.ptx_needs?;
        let mut targets = PtxTargets::default();
        for &pass in passes.iter().filter(|&&pass| self.applies(stage, pass).is_some()) {
            for release in self.releases_of(self.stage.unwrap_or(stage), pass) {
                targets.add(release, pass.code().map(|code| code.ptx));
            }
        }
        Some(targets)
    }

    /// Whether some, and whether all, of the architectures that the pass may be for are hit.
    fn hits_archs(&self, release: Release, pass: Pass) -> (bool, bool) {
        let hits = |ptx: Arch, machine: Option<Arch>| {
            self.archs.as_ref().is_none_or(|set| set.contains(ptx))
                && self
                    .machine_archs
                    .as_ref()
                    .is_none_or(|set| machine.is_some_and(|arch| set.contains(arch)))
        };
        match pass.code() {
            Some(code) => (hits(code.ptx, code.machine), true),
            None if !self.names_archs() => (true, true),
            // Some target accepts the PTX, or it would be no finding.
            None if self.ptx_needs.is_some() => (true, false),
            None => {
                let is_hit = |arch| hits(arch, Some(arch));
                (Arch::all_of(release).any(is_hit), Arch::all_of(release).all(is_hit))
            }
        }
    }

    pub fn names_archs(&self) -> bool {
        self.archs.is_some() || self.machine_archs.is_some() || self.ptx_needs.is_some()
    }

    /// The conditions besides the release, in words.
    pub fn conditions(&self) -> Vec<String> {
        let switch = |value: Option<bool>, flag| {
            value.map(|on| format!("{} `{flag}`", if on { "with" } else { "without" }))
        };
        let mut conditions: Vec<String> = [
            self.archs.as_ref().map(|set| format!("PTX for `{set}`")),
            self.machine_archs.as_ref().map(|set| format!("machine code for `{set}`")),
            self.ptx_needs.map(|_| "PTX for a target that lacks the instruction".to_owned()),
            switch(self.device_debug, "-G"),
            switch(self.rdc, "-rdc=true"),
            self.min_standard.map(|standard| format!("C++{standard} or later")),
        ]
        .into_iter()
        .flatten()
        .collect();
        conditions.extend(self.flags.iter().map(|flag| format!("with `{flag}`")));
        conditions.extend(self.without_flags.iter().map(|flag| format!("without `{flag}`")));
        conditions
    }
}

/// So that any spelling of a flag counts.
fn normalised<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<String>, D::Error> {
    let words = Vec::<String>::deserialize(list)?;
    let flags = words.chunks(1).flat_map(Flag::all);
    Ok(flags.flat_map(|flag| flag.normalised()).collect())
}

fn next_id() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
