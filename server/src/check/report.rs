//! What checking one or more files gave.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::wrong_code::PtxQuestion;
use super::{Finding, Severity, missing_libraries};
use crate::syntax::{Gap, GapKind};
use crate::text::{Encoding, Source, Span};

#[derive(Clone, Default)]
pub struct Report {
    /// In order of file and place, each once.
    pub findings: Vec<Finding>,
    /// Those that a comment silences, without fixes. It means nothing after a merge.
    pub(super) suppressed: Vec<Finding>,
    /// What only the PTX can answer. It means nothing after a merge.
    pub(super) ptx_questions: Vec<PtxQuestion>,
    /// By file and line.
    gaps: BTreeMap<(PathBuf, usize), Vec<Gap>>,
    /// The start of the first file whose CUDA release is unknown.
    pub lacks_release: Option<Span>,
    /// Every file that was read, headers included.
    pub files: FxHashSet<PathBuf>,
    /// The files that the settings leave out.
    pub excluded: BTreeSet<PathBuf>,
    /// How many files were passed over because their flags make them plain C or C++.
    pub host_only: usize,
    /// The file or its headers mention `__constant__`. It means nothing after a merge.
    pub(crate) has_constant_memory: bool,
    /// The place and rule of each finding that a baseline hides.
    pub baselined: BTreeSet<(PathBuf, usize, String)>,
    /// For each header, the name in the checked file's `#include` that leads to it; for a
    /// source whose constant memory adds to the file's, no name. It means nothing after a merge.
    pub include_chains: FxHashMap<PathBuf, SmolStr>,
    /// Whether each kernel, by place, parsed with no error.
    kernels: BTreeMap<(PathBuf, usize), bool>,
}

impl Report {
    pub fn of_gap(gap: Gap) -> Self {
        let mut report = Self::default();
        report.add_gap(gap);
        report
    }

    pub fn of_panic(path: &Path) -> Self {
        let start = Span::new(&Source::new(path, "", Encoding::Utf8), 0..0);
        let gap = Gap::new(
            GapKind::Internal,
            start,
            "deice failed on this file, which is a bug; please report it",
        );
        Self::of_gap(gap)
    }

    pub fn ensure_no_panic(&self) -> anyhow::Result<()> {
        let panics: Vec<Gap> = self.gaps().filter(|gap| gap.kind == GapKind::Internal).collect();
        let [first, others @ ..] = &panics[..] else { return Ok(()) };
        let others =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        anyhow::bail!(
            "deice failed on {}{others}, which is a bug; please report it, and meanwhile list \
             the file under `exclude` in deice.toml",
            first.span.path().display()
        )
    }

    /// Adds a gap, unless its line already has one with the same reason.
    pub fn add_gap(&mut self, gap: Gap) {
        let on_line = self.gaps.entry((gap.span.path().to_owned(), gap.span.line())).or_default();
        // Sorted, so that the order in which threads finish does not show.
        if let Err(place) = on_line
            .binary_search_by_key(&(gap.kind, &gap.reason), |known| (known.kind, &known.reason))
        {
            on_line.insert(place, gap);
        }
    }

    pub fn retain_gaps(&mut self, is_wanted: impl Fn(&Gap) -> bool) {
        for on_line in self.gaps.values_mut() {
            on_line.retain(&is_wanted);
        }
    }

    pub(super) fn add_kernel(&mut self, at: &Span, has_parsed: bool) {
        *self.kernels.entry((at.path().to_owned(), at.range.start)).or_insert(true) &= has_parsed;
    }

    /// An unknown release comes first, and only once. A missing library comes once too.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let reason = "the CUDA release is unknown: no nvcc is on PATH or under CUDA_HOME or \
            CUDA_PATH; give it with --cuda or `cuda` in deice.toml";
        self.lacks_release
            .clone()
            .map(|span| Gap::new(GapKind::UnknownRelease, span, reason))
            .into_iter()
            .chain(missing_libraries::joined(self.gaps.values().flatten()))
    }

    /// How many kernels parsed with no error, and how many there are.
    pub fn kernels(&self) -> (usize, usize) {
        (self.kernels.values().filter(|&&has_parsed| has_parsed).count(), self.kernels.len())
    }

    /// Only the findings and gaps that lie in one file.
    pub fn within(&self, file: &Path) -> Report {
        let findings =
            self.findings.iter().filter(|finding| finding.span.path() == file).cloned().collect();
        let gaps = self.gaps.range((file.to_owned(), 0)..=(file.to_owned(), usize::MAX));
        Report {
            findings,
            gaps: gaps.map(|(place, gap)| (place.clone(), gap.clone())).collect(),
            ..Report::default()
        }
    }

    pub fn has_problems(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity() > Severity::Info)
    }

    /// Merges reports. Each finding appears once, and in order.
    pub fn of_all(reports: impl IntoIterator<Item = Report>) -> Report {
        let mut all = reports.into_iter().reduce(Self::joined).unwrap_or_default();
        all.finish();
        all
    }

    /// Joins two reports in a parallel fold, whose result must go through `of_all`. It does not
    /// sort, since sorting at each step would take quadratic time.
    pub fn joined(mut self, other: Report) -> Report {
        self.findings.extend(other.findings);
        for gap in other.gaps.into_values().flatten() {
            self.add_gap(gap);
        }
        self.lacks_release = self.lacks_release.take().or(other.lacks_release);
        self.files.extend(other.files);
        self.excluded.extend(other.excluded);
        self.host_only += other.host_only;
        self.baselined.extend(other.baselined);
        for (place, has_parsed) in other.kernels {
            *self.kernels.entry(place).or_insert(true) &= has_parsed;
        }
        self
    }

    pub(super) fn finish(&mut self) {
        self.findings
            .sort_by(|a, b| (a.span.key(), a.rule.name()).cmp(&(b.span.key(), b.rule.name())));
        self.findings.dedup_by(|later, earlier| {
            let is_same = later.span == earlier.span && later.rule.name() == earlier.rule.name();
            if is_same {
                earlier.absorb(later);
            }
            is_same
        });
    }
}
