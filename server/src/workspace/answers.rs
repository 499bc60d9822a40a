//! Keeps what the compiler said of each file, and applies it for as long as it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::Workspace;
use crate::check::{Answers, Report};
use crate::sync::lock;
use crate::text::Source;
use crate::toolchain::Target;

/// Answers, with all that they depend on.
pub struct KeptAnswers {
    pub answers: Answers,
    pub targets: Vec<Target>,
    pub texts: Vec<Arc<Source>>,
}

#[derive(Default)]
pub struct AnswerStore(Mutex<BTreeMap<PathBuf, Arc<KeptAnswers>>>);

impl AnswerStore {
    pub fn keep(&self, kept: Arc<KeptAnswers>) {
        lock(&self.0).insert(kept.answers.unit.path().to_owned(), kept);
    }

    /// Returns the files that had answers.
    pub fn clear(&self) -> Vec<PathBuf> {
        std::mem::take(&mut *lock(&self.0)).into_keys().collect()
    }
}

impl Workspace {
    pub(super) fn settle(&self, path: &Path, report: &mut Report) -> Result<()> {
        let Some(kept) = lock(&self.answers.0).get(path).cloned() else { return Ok(()) };
        let is_unchanged = |then: &Arc<Source>| {
            self.sources.source(&then.path).is_ok_and(|now| now.text == then.text)
        };
        // Where a value comes from does not matter.
        let essence = |target: &Target| (target.release(), target.flags().cloned());
        let targets = self.project.targets(path)?;
        if kept.texts.iter().all(is_unchanged)
            && targets.iter().map(essence).eq(kept.targets.iter().map(essence))
        {
            kept.answers.settle(report, &self.setups.setup_of(path)?.rules_on);
        }
        Ok(())
    }
}
