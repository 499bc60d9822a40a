//! What a triage found.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use super::build::Build;
use super::locate::{Culprit, SlowInstance};
use super::rate::Rate;
use super::remedy::{Trial, Way, Workaround};
use super::verdict::Verdict;
use crate::check::Finding;
use crate::sync::lock;
use crate::toolchain::Cause;

/// One failure of a file, and where it is.
#[derive(Clone)]
pub struct Incident {
    pub verdict: Verdict,
    pub kernel: Option<String>,
    /// Of that kernel, for a stall.
    pub instance: Option<SlowInstance>,
    /// The likeliest first.
    pub culprits: Vec<Culprit>,
}

impl Incident {
    pub fn new(verdict: Verdict) -> Self {
        Self { verdict, kernel: None, instance: None, culprits: Vec::new() }
    }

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
        if self.verdict.key_line().contains("nvcc internal error") {
            return "the host code that nvcc generates for this file does not compile".into();
        }
        let kernel = self.instance.as_ref().map(|instance| &instance.name).or(self.kernel.as_ref());
        let code = kernel.map_or("this file".into(), |kernel| format!("the kernel `{kernel}`"));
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

#[derive(Clone)]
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
    /// What would have taken too long on a heavy file.
    pub untried: BTreeSet<Way>,
    /// A device link that failed for no fault of the compiler's or of the code's.
    pub unfinished_link: Option<Verdict>,
    /// The file certainly compiles once its culprits are taken out.
    pub is_rest_clean: bool,
    pub compiler_runs: usize,
    /// It was cancelled, and holds what was known by then.
    pub is_partial: bool,
    /// The search goes on, and this is what is known so far.
    pub is_running: bool,
}

/// A triage while it is filled in. Threads may share it.
pub struct Results<'a> {
    triage: Mutex<Triage>,
    listener: &'a (dyn Fn(&Triage) + Sync),
}

impl<'a> Results<'a> {
    /// `listener` hears of the failure now, and later of each culprit and workaround.
    pub fn new(triage: Triage, listener: &'a (dyn Fn(&Triage) + Sync)) -> Self {
        listener(&triage);
        Self { triage: Mutex::new(triage), listener }
    }

    pub fn read<T>(&self, question: impl FnOnce(&Triage) -> T) -> T {
        question(&lock(&self.triage))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Triage) -> T) -> T {
        let news = |triage: &Triage| {
            let probed = triage.incidents().flat_map(|it| &it.culprits).filter(|it| it.is_probed);
            (triage.workarounds.len(), probed.count())
        };
        let mut triage = lock(&self.triage);
        let before = news(&triage);
        let result = change(&mut triage);
        if news(&triage) != before {
            (self.listener)(&triage);
        }
        result
    }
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
