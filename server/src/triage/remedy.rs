//! A proven way around a failure.

use std::path::PathBuf;

use super::build::{Build, Compiler, Producer};
use super::copies::Texts;
use super::resources::{Cost, Resources};
use super::verdict::Verdict;
use crate::rules::fixes::{Change, Fix};
use crate::toolchain::Release;

/// The kinds of workaround, in the order in which they are offered: what touches one function comes
/// before what slows the file, and that before what takes something away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    RulesFix,
    AtCulprit,
    /// One that the compiler's message or a rule names.
    NamedFlag,
    PtxasLevel,
    CiccLevel,
    BothLevels,
    Registers,
    FastCompile,
    WithoutDebug,
    WithoutLink,
    OlderStandard,
    WithDebug,
    NewerToolkit,
    OlderToolkit,
    WithoutArch,
}

impl Way {
    pub fn changes_optimiser(self) -> bool {
        (Self::NamedFlag..=Self::WithoutDebug).contains(&self)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::RulesFix => "the rules' fixes",
            Self::AtCulprit => "changes to the source",
            Self::NamedFlag => "the flags that are known for it",
            Self::PtxasLevel => "ptxas's levels",
            Self::CiccLevel => "cicc's levels",
            Self::BothLevels => "a level for each stage",
            Self::Registers => "-maxrregcount",
            Self::FastCompile => "-Ofc",
            Self::WithoutDebug => "no -G",
            Self::WithoutLink => "no -rdc or -dlto",
            Self::OlderStandard => "an older -std",
            Self::WithDebug => "-G",
            Self::NewerToolkit => "newer toolkits",
            Self::OlderToolkit => "older toolkits",
            Self::WithoutArch => "leaving out the architecture",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Remedy {
    /// Edits to the source, or a change of the flags.
    Fix(Fix),
    /// `nvcc` is a ptxas if the input is PTX.
    Toolkit { nvcc: PathBuf, release: Release, title: String },
}

#[derive(Clone, Debug)]
pub struct Workaround {
    pub way: Way,
    pub remedy: Remedy,
    /// What compiled: `Texts` holds the edited files.
    pub build: Build,
    pub texts: Texts,
    pub after: Resources,
    /// Known once the failing kernel is.
    pub costs: Vec<Cost>,
}

impl Workaround {
    pub fn title(&self) -> &str {
        match &self.remedy {
            Remedy::Fix(Fix { title, .. }) | Remedy::Toolkit { title, .. } => title,
        }
    }

    /// In its title, so that it is never offered without it.
    pub fn warn(&mut self, warning: &str) {
        let (Remedy::Fix(Fix { title, .. }) | Remedy::Toolkit { title, .. }) = &mut self.remedy;
        *title = format!("{title} ({warning})");
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.build == other.build && self.texts == other.texts
    }

    /// The environment variable, with its value, that makes a JIT compiler do this. `original` is
    /// the build that failed.
    pub fn variable(&self, original: &Build) -> Option<(&'static str, String)> {
        let Compiler::Ptxas(producer) = self.build.compiler else { return None };
        let added = match &self.remedy {
            Remedy::Fix(Fix { change: Change::Flags { add, .. }, .. }) => add.join(" "),
            Remedy::Toolkit { nvcc, .. } if producer == Producer::Triton => {
                let is_second = original.program.to_string_lossy().contains("ptxas-blackwell");
                let name =
                    if is_second { "TRITON_PTXAS_BLACKWELL_PATH" } else { "TRITON_PTXAS_PATH" };
                return Some((name, nvcc.display().to_string()));
            }
            _ => return None,
        };
        match (producer, added.as_str()) {
            (_, "") => None,
            (Producer::Triton, "-O0") => Some(("DISABLE_PTXAS_OPT", "1".into())),
            (Producer::Triton, _) => Some(("PTXAS_OPTIONS", added)),
            (Producer::Xla, "-O0") => {
                Some(("XLA_FLAGS", "--xla_gpu_disable_gpuasm_optimizations".into()))
            }
            (Producer::Xla, _) => Some(("XLA_FLAGS", format!("--xla_gpu_asm_extra_flags={added}"))),
            (Producer::Clang | Producer::Unknown, _) => None,
        }
    }
}

/// One flag or toolkit that was tried.
#[derive(Clone, Debug)]
pub struct Trial {
    pub way: Way,
    /// Such as `-Xptxas -O1`, `without -G` or `CUDA 12.4.131`.
    pub change: String,
    pub verdict: Verdict,
}
