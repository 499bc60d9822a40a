//! What deice knows of nvcc: releases, architectures, stages, options, predefined macros and
//! messages.

mod arch;
mod change;
mod doubts;
mod exit_report;
mod failure;
pub mod features;
mod flag;
mod flags;
mod host;
mod message;
#[cfg(all(test, unix))]
mod nvcc_tests;
mod opt_level;
mod option_table;
mod pass;
mod predefined;
mod ptx_forms;
mod release;
mod script;
mod signal;
mod stage;
mod symbols;
mod wordings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arch::{Arch, ArchSet};
pub use change::cost_of;
pub use doubts::{ComputedMacro, Doubts};
pub use failure::{Cause, Failure, Outcome, Place, portable};
pub use flag::{Flag, options_file_words, takes_value};
pub use flags::{Flags, Output};
pub use host::Host;
pub use message::{Message, Signed, Speaker, arch_in, compiled_file, is_host_compiler};
pub use opt_level::OptLevel;
pub use option_table::{NvccOption, Role};
pub use pass::{Pass, Side};
pub use predefined::{Predefined, may_be_predefined};
pub use ptx_forms::{PtxForms, PtxNeed, PtxTargets};
pub use release::{NEWEST_MEASURED, Release, ReleaseSet};
pub use script::{Script, ScriptLine, Step};
pub use signal::Signal;
pub use stage::Stage;
pub use symbols::{demangled, unqualified};
pub use wordings::{
    LINK_LIBRARY_CURE, depends_on_optimiser, flags_named_by, is_disk_full, lacks_link_library,
    may_have_known_speaker,
};

/// One way in which a file is built.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// The build's name for it, such as `Debug`.
    pub configuration: Option<String>,
    pub release: Option<Sourced<Release>>,
    /// While the release is unknown: the oldest that can build the project.
    pub oldest: Option<Release>,
    /// Known flags are the whole command line: what they neither say nor doubt is nvcc's default.
    pub flags: Option<Sourced<Arc<Flags>>>,
    /// The nvcc or clang that the build names. Only an explicit triage may run it.
    pub compiler: Option<PathBuf>,
    pub host: Host,
    /// The build compiles the file only as a part of other sources.
    pub is_included: bool,
}

/// A value, and where it came from in the user's words: `--cuda`, or a file's path.
#[derive(Clone, Debug, PartialEq)]
pub struct Sourced<T> {
    pub value: T,
    pub origin: String,
}

impl<T> Sourced<T> {
    pub fn new(value: T, origin: impl Into<String>) -> Self {
        Self { value, origin: origin.into() }
    }
}

pub fn is_clang(compiler: &Path) -> bool {
    let name = compiler.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.contains("clang") && is_host_compiler(name.trim_end_matches(".exe"))
}

impl Target {
    /// One target for each release of the set. Of several, those that are too old for one of the flags'
    /// architectures are left out, and those that have dropped them all.
    pub fn for_releases(
        releases: Option<&Sourced<ReleaseSet>>,
        flags: Option<Sourced<Arc<Flags>>>,
    ) -> Vec<Target> {
        let host = flags.as_ref().and_then(|flags| flags.value.host).unwrap_or_default();
        let base = Target { flags, host, ..Target::default() };
        let Some(set) = releases else { return vec![base] };
        let listed = set.value.releases();
        let mut usable: Vec<Release> =
            listed.iter().copied().filter(|&release| base.is_worth_checking_on(release)).collect();
        if usable.is_empty() {
            usable = listed;
        }
        let target =
            |release| Target { release: Some(Sourced::new(release, &set.origin)), ..base.clone() };
        usable.into_iter().map(target).collect()
    }

    pub fn release(&self) -> Option<Release> {
        self.release.as_ref().map(|release| release.value)
    }

    /// Of NVIDIA's stages, only ptxas sees such a file.
    pub fn is_built_by_clang(&self) -> bool {
        self.compiler.as_deref().is_some_and(is_clang)
    }

    pub fn flags(&self) -> Option<&Flags> {
        self.flags.as_ref().map(|flags| &*flags.value)
    }

    /// The release, or when it is unknown every release that accepts the flags and the project.
    pub fn possible_releases(&self) -> Vec<Release> {
        if let Some(release) = self.release() {
            return vec![release];
        }
        let standard = self.flags().and_then(|flags| flags.standard);
        let oldest = self.oldest.max(standard.map(features::first_with_standard));
        let mut releases: Vec<Release> =
            Release::all().filter(|&release| self.builds_with(release)).collect();
        // Where the clues contradict each other, the architectures are the surest.
        if releases.last().copied() >= oldest {
            releases.retain(|&release| Some(release) >= oldest);
        }
        releases
    }

    /// The machine-code architectures, if known.
    pub fn archs(&self) -> Option<Vec<Arch>> {
        if self.flags()?.doubts.archs {
            return None;
        }
        let codes: Vec<_> = self.device_code().into_iter().collect::<Option<_>>()?;
        let mut archs: Vec<Arch> = codes.iter().filter_map(|code| code.machine).collect();
        archs.sort();
        archs.dedup();
        Some(archs)
    }

    /// Those of the flags' architectures, whether for PTX or for machine code.
    pub fn archs_rejected_by(&self, release: Release) -> Vec<Arch> {
        let mut archs = self.listed_archs();
        archs.retain(|arch| !arch.is_supported_by(release) && !self.is_built_by_clang());
        archs
    }

    fn listed_archs(&self) -> Vec<Arch> {
        let listed = self.flags().and_then(Flags::listed_code).unwrap_or_default();
        let archs = listed.iter().flat_map(|code| code.machine.into_iter().chain([code.ptx]));
        std::collections::BTreeSet::from_iter(archs).into_iter().collect()
    }

    /// Whoever moves to a newer release drops the oldest architectures, and keeps the rest.
    fn is_worth_checking_on(&self, release: Release) -> bool {
        let newest = self.listed_archs().pop();
        self.builds_with(release) || newest.is_some_and(|arch| arch.is_supported_by(release))
    }

    fn builds_with(&self, release: Release) -> bool {
        let listed = self.flags().and_then(Flags::listed_code).unwrap_or_default();
        listed.iter().all(|code| code.ptx.is_supported_by(release))
    }
}
