//! What is kept of each unit's check: its findings, and the names of the files that it read. No
//! trees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp_server::ls_types::Diagnostic;

use super::Summary;
use crate::check::{Finding, Report, Severity};
use crate::lsp::compiler::Refutation;
use crate::lsp::diagnostics::Presenter;
use crate::syntax::Gap;
use crate::workspace::is_header;

/// The limit is low because each of these units is checked at every edit of an open header.
const MAX_SAMPLE_UNITS: usize = 4;

/// Thousands of units may each read a thousand headers, so a path is stored once.
type FileId = u32;

#[derive(Default)]
pub struct Results {
    ids: FxHashMap<Arc<Path>, FileId>,
    files: Vec<File>,
    /// What each unit read, itself included, in order.
    units: BTreeMap<Arc<Path>, Vec<FileId>>,
    refuted: BTreeMap<PathBuf, Vec<Refutation>>,
    touched: FxHashSet<FileId>,
}

struct File {
    path: Arc<Path>,
    /// By the unit that gave them.
    findings: BTreeMap<Arc<Path>, Vec<Finding>>,
    gaps: BTreeMap<Arc<Path>, Arc<Diagnostic>>,
    told: Summary,
}

impl Results {
    fn id(&mut self, path: &Path) -> FileId {
        if let Some(&id) = self.ids.get(path) {
            return id;
        }
        let (id, path) = (self.files.len() as FileId, Arc::<Path>::from(path));
        self.ids.insert(Arc::clone(&path), id);
        self.files.push(File {
            path,
            findings: BTreeMap::new(),
            gaps: BTreeMap::new(),
            told: Summary::default(),
        });
        id
    }

    fn file(&mut self, path: &Path) -> &mut File {
        let id = self.id(path);
        &mut self.files[id as usize]
    }

    /// The unit must have been removed.
    pub fn insert(
        &mut self,
        unit: &Path,
        mut report: Report,
        baseline: Option<&Path>,
        presenter: Presenter,
    ) {
        let unit = Arc::clone(&self.file(unit).path);
        report.lacks_release = None;
        let mut gaps: BTreeMap<PathBuf, Vec<Gap>> = BTreeMap::new();
        for gap in report.gaps() {
            gaps.entry(gap.span.path().to_owned()).or_default().push(gap);
        }
        let read = report.include_chains.keys().chain(gaps.keys()).map(PathBuf::as_path);
        let read = read
            .chain(report.findings.iter().map(|finding| finding.span.path()))
            .chain([&*unit])
            .chain(baseline);
        let read: BTreeSet<FileId> = read.map(|path| self.id(path)).collect();
        for (path, gaps) in gaps {
            let Some(hint) = presenter.hint(&gaps[0].span, &gaps) else { continue };
            let known = &mut self.file(&path).gaps;
            // Most units see the same gaps in a header.
            let shared =
                known.values().next_back().filter(|diagnostic| ***diagnostic == hint).cloned();
            known.insert(Arc::clone(&unit), shared.unwrap_or_else(|| Arc::new(hint)));
        }
        for mut finding in report.findings {
            // Fixes are made for open files only.
            (finding.fixes, finding.withheld) = (Vec::new(), Vec::new());
            self.file(finding.span.path())
                .findings
                .entry(Arc::clone(&unit))
                .or_default()
                .push(finding);
        }
        self.touched.extend(&read);
        self.units.insert(unit, read.into_iter().collect());
    }

    /// Returns the files that the unit had read.
    pub fn remove(&mut self, unit: &Path) -> Vec<Arc<Path>> {
        let read = self.units.remove(unit).unwrap_or_default();
        self.touched.extend(&read);
        let forget = |id: FileId| {
            let file = &mut self.files[id as usize];
            file.findings.remove(unit);
            file.gaps.remove(unit);
            Arc::clone(&file.path)
        };
        read.into_iter().map(forget).collect()
    }

    pub fn withdraw(&mut self, unit: &Path, refuted: Vec<Refutation>) {
        self.touched.extend(self.units.get(unit).into_iter().flatten());
        self.refuted.insert(unit.to_owned(), refuted);
    }

    pub fn readers_of(&self, path: &Path) -> impl Iterator<Item = &Path> + use<'_> {
        let readers =
            move |id| self.units.iter().filter(move |(_, read)| read.binary_search(id).is_ok());
        self.ids.get(path).into_iter().flat_map(readers).map(|(unit, _)| &**unit)
    }

    pub fn includer_of(&self, path: &Path) -> Option<&Path> {
        self.readers_of(path).find(|&unit| unit != path && !is_header(unit))
    }

    /// Every file that a unit has read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.path)
    }

    /// The summaries that differ from those last taken.
    pub fn take_news(&mut self, presenter: Presenter) -> Vec<(PathBuf, Summary)> {
        let mut news = Vec::new();
        for id in std::mem::take(&mut self.touched) {
            let summary = self.summary(&self.files[id as usize], presenter);
            let file = &mut self.files[id as usize];
            if file.told != summary {
                file.told = summary.clone();
                news.push((file.path.to_path_buf(), summary));
            }
        }
        news
    }

    fn summary(&self, file: &File, presenter: Presenter) -> Summary {
        let (mut merged, mut sample_units) = (Report::default(), Vec::new());
        for (unit, findings) in &file.findings {
            let (mut report, before) = (Report::default(), severities(&merged));
            let refuted = self.refuted.get(&**unit).map_or(&[][..], Vec::as_slice);
            report.findings.extend(
                findings
                    .iter()
                    .filter(|finding| !refuted.iter().any(|by| by.covers(finding)))
                    .cloned(),
            );
            merged = Report::of_all([merged, report]);
            if severities(&merged) != before && sample_units.len() < MAX_SAMPLE_UNITS {
                sample_units.push(unit.to_path_buf());
            }
        }
        let findings =
            merged.findings.iter().map(|finding| presenter.finding(&finding.span, finding));
        Summary {
            diagnostics: findings
                .chain(file.gaps.values().next().map(|hint| Diagnostic::clone(hint)))
                .collect(),
            sample_units,
            includer: self.includer_of(&file.path).map(Path::to_owned),
        }
    }
}

fn severities(report: &Report) -> Vec<Severity> {
    report.findings.iter().map(Finding::severity).collect()
}
