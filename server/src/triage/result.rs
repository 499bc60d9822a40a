//! What a triage found.

use std::path::PathBuf;

use super::locate::Culprit;
use super::rate::Rate;
use super::runner::Build;
use super::verdict::Verdict;
use super::workarounds::{Trial, Workaround};
use crate::check::Finding;
use crate::toolchain::Cause;

/// One failure of a file, and where it is.
pub struct Incident {
    pub verdict: Verdict,
    pub kernel: Option<String>,
    /// The likeliest first.
    pub culprits: Vec<Culprit>,
}

impl Incident {
    /// Such as "ptxas crashes on the kernel `blur` for sm_90".
    pub fn headline(&self) -> String {
        let what = match self.verdict.cause() {
            None => "compiles",
            Some(Cause::Crash) => "crashes on",
            Some(Cause::Hang) => "does not finish",
            Some(Cause::OutOfMemory) => "runs out of memory on",
            Some(Cause::Limit) => "meets a limit in",
            Some(Cause::Rejected) => "rejects",
        };
        let code = self
            .kernel
            .as_ref()
            .map_or("this file".into(), |kernel| format!("the kernel `{kernel}`"));
        let arch = self.verdict.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
        format!("{} {what} {code}{arch}", self.verdict.tool.as_deref().unwrap_or("nvcc"))
    }
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkaroundSearch {
    /// It was not asked for, or was cancelled.
    Unfinished,
    /// No number of clean runs that can be afforded would show that the crash is gone.
    TooRare,
    Finished,
}

pub struct Triage {
    pub file: PathBuf,
    /// The failure that the build meets, or its success.
    pub first: Incident,
    /// What fails next, once the failures before are taken out.
    pub further: Vec<Incident>,
    pub build: Build,
    /// Which of the invocations that build is.
    pub invocation: usize,
    /// What the rules predict for it.
    pub findings: Vec<Finding>,
    pub rate: Rate,
    pub workarounds: Vec<Workaround>,
    pub workaround_search: WorkaroundSearch,
    pub trials: Vec<Trial>,
    /// The file certainly compiles once its culprits are taken out.
    pub is_rest_clean: bool,
    pub compiler_runs: usize,
    /// It was cancelled, and holds what was known by then.
    pub is_partial: bool,
}

impl Triage {
    /// Why there are no workarounds, or may be more.
    pub fn word_on_workarounds(&self) -> Option<&'static str> {
        match self.workaround_search {
            WorkaroundSearch::Finished if self.workarounds.is_empty() => {
                Some("No workaround was found.")
            }
            WorkaroundSearch::TooRare => Some(
                "It fails too rarely to prove a workaround; try the compile again when it does.",
            ),
            WorkaroundSearch::Unfinished
                if self.is_partial && self.first.verdict.is_breakdown() =>
            {
                Some("The search for workarounds did not finish, so untried ones may work.")
            }
            _ => None,
        }
    }

    pub fn incidents(&self) -> impl Iterator<Item = &Incident> {
        std::iter::once(&self.first).chain(&self.further)
    }

    /// Whether a finding's code was compiled as it stands when the culprits were taken out.
    pub fn is_in_other_kernel(&self, finding: &Finding) -> bool {
        let Some(owner) = finding.owner.as_ref().filter(|owner| owner.is_kernel) else {
            return false;
        };
        let is_other =
            |kernel: &String| kernel.rsplit("::").next() != owner.name.rsplit("::").next();
        self.incidents().all(|incident| incident.kernel.as_ref().is_some_and(is_other))
    }
}
