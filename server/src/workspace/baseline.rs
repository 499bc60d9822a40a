//! The findings that a project has decided to live with. An entry holds no line number, so code may
//! move.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{BaselineChoice, Workspace};
use crate::check::{Owner, Report};
use crate::disk::{Update, canonical};
use crate::sync::lock;
use crate::text::{Source, Span, relative_path};

pub const FILE_NAME: &str = "deice-baseline.json";
const VERSION: u64 = 1;
/// Enough to tell findings apart, and little enough to review.
const MAX_CODE_CHARACTERS: usize = 160;

pub type Cache = Mutex<BTreeMap<PathBuf, Arc<Baseline>>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Key {
    /// From the baseline's folder, with `/` between folders.
    pub file: String,
    pub rule: String,
    pub function: Option<String>,
    /// The start of the marked code, without its white space.
    pub code: String,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
struct Written {
    findings: Vec<Entry>,
}

#[derive(Clone)]
pub struct Baseline {
    pub file: PathBuf,
    pub counts: BTreeMap<Key, usize>,
}

/// Text without its white space and line continuations, which formatters change.
pub fn squeezed(text: &str) -> impl Iterator<Item = char> {
    text.lines()
        .flat_map(|line| line.trim_end_matches('\\').chars())
        .filter(|character| !character.is_whitespace())
}

impl Baseline {
    pub fn empty(file: PathBuf) -> Self {
        Self { file, counts: BTreeMap::new() }
    }

    fn parse(file: &Path, text: &str) -> Result<Self> {
        let mistake = |why: serde_json::Error| {
            let advice = "mend it, or delete it and run `deice check --write-baseline`";
            anyhow!(
                "{}:{}: this is no baseline: {why}; {advice}",
                file.display(),
                why.line().max(1)
            )
        };
        let Versioned { version } = serde_json::from_str(text).map_err(mistake)?;
        ensure!(
            version == VERSION,
            "{} has version {version}, not {VERSION}; update deice",
            file.display()
        );
        let mut baseline = Self::empty(file.to_owned());
        for Entry { key, count } in serde_json::from_str::<Written>(text).map_err(mistake)?.findings
        {
            // A merge of two branches may list an entry twice.
            let known = baseline.counts.entry(key).or_default();
            *known = count.max(*known);
        }
        Ok(baseline)
    }

    /// One entry a line, in order, so that diffs are small and merges easy. `old` is the file as it
    /// was read.
    pub fn update(&self, old: Option<&Source>) -> Result<Update> {
        let entries = self
            .counts
            .iter()
            .map(|(key, &count)| serde_json::to_string(&Entry { key: key.clone(), count }));
        let lines: Vec<String> =
            entries.map(|entry| Ok(format!("\n    {}", entry?))).collect::<Result<_>>()?;
        let text = format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            lines.join(",")
        );
        match old {
            Some(old) => Update::of_text(old, &text.replace('\n', old.newline_at(0))),
            None => Ok(Update { path: self.file.clone(), old: None, new: text.into() }),
        }
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub fn key(&self, rule: &str, span: &Span, owner: Option<&Owner>) -> Key {
        Key {
            file: relative_path(span.path(), self.folder()),
            rule: rule.to_owned(),
            function: owner.map(|owner| owner.name.clone()),
            code: squeezed(span.text()).take(MAX_CODE_CHARACTERS).collect(),
        }
    }

    /// The files that an entry may mean. A name that is not UTF-8 is listed with U+FFFD for its
    /// stray bytes.
    pub fn paths_of(&self, key: &Key) -> Vec<PathBuf> {
        let mut paths = vec![self.folder().to_owned()];
        for part in Path::new(&key.file) {
            if part.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
                let entries = paths
                    .iter()
                    .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
                let alike = entries
                    .filter(|entry| entry.file_name().to_string_lossy() == part.to_string_lossy());
                paths = alike.map(|entry| entry.path()).collect();
            } else {
                for path in &mut paths {
                    path.push(part);
                }
            }
        }
        paths.iter().map(|path| canonical(path)).collect()
    }

    /// Hides the listed findings. Where several have one key, those beyond the listed count stay.
    pub fn hide_in(&self, report: &mut Report) {
        let mut seen: BTreeMap<Key, usize> = BTreeMap::new();
        let hidden = report.findings.extract_if(.., |finding| {
            let key = self.key(finding.rule.name(), &finding.span, finding.owner.as_ref());
            let listed = self.counts.get(&key).copied().unwrap_or(0);
            let count = seen.entry(key).or_default();
            *count += 1;
            *count <= listed
        });
        report.baselined.extend(hidden.map(|finding| {
            (finding.span.path().into(), finding.span.range.start, finding.rule.name().into())
        }));
    }
}

impl Workspace {
    /// The baseline that governs a file: the one that the settings name, even if it is missing, or
    /// else the nearest.
    pub fn baseline_file(&self, path: &Path) -> Result<Option<PathBuf>> {
        Ok(match &self.setups.setup_of(path)?.policy.baseline {
            Some(BaselineChoice::Off) => None,
            Some(BaselineChoice::File(file)) => Some(canonical(file)),
            None => path
                .ancestors()
                .skip(1)
                .map(|folder| folder.join(FILE_NAME))
                .find(|file| file.is_file()),
        })
    }

    pub(super) fn baseline(&self, path: &Path) -> Result<Option<Arc<Baseline>>> {
        let Some(file) = self.baseline_file(path)? else { return Ok(None) };
        let setup = self.setups.setup_of(path)?;
        let mut known = lock(&setup.baselines);
        if !known.contains_key(&file) {
            known.insert(file.clone(), Arc::new(self.read_baseline(&file)?));
        }
        Ok(known.get(&file).cloned())
    }

    /// Reads through the `SourceStore`, which notices when the file changes.
    pub(super) fn read_baseline(&self, file: &Path) -> Result<Baseline> {
        let text = self.sources.read(file).map_err(|why| {
            anyhow!(
                "the baseline {} cannot be read: {why}; `deice check --write-baseline` makes one",
                file.display()
            )
        })?;
        Baseline::parse(file, &text.source.text)
    }
}
