//! `runs.toml`: whether the code that compilers made of a rule's examples gives right results.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::evidence::Specimen;
use super::{LoadError, Rule};
use crate::toolchain::Release;

pub const FILE_NAME: &str = "runs.toml";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runs {
    /// By path within the rule's folder.
    pub files: BTreeMap<String, Run>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// The GPU that ran it, or "machine code" where that was read.
    pub judge: String,
    hash: String,
    /// For each build of nvcc: `right`, or `wrong: ` and what was.
    results: BTreeMap<String, String>,
}

impl Run {
    /// Oldest first.
    pub fn builds(&self, is_wrong: bool) -> Vec<Release> {
        let wanted = self.results.iter().filter(|(_, result)| (*result != "right") == is_wrong);
        let mut builds: Vec<Release> = wanted.filter_map(|(build, _)| build.parse().ok()).collect();
        builds.sort();
        builds
    }
}

impl Runs {
    /// `None` when the file has no record, or has changed since.
    pub fn current(&self, specimen: &Specimen) -> Option<&Run> {
        self.files.get(&specimen.path).filter(|run| run.hash == specimen.hash)
    }
}

impl Rule {
    pub fn runs(&self) -> Result<Runs, LoadError> {
        let Some(text) = self.folder.file(FILE_NAME) else { return Ok(Runs::default()) };
        toml::from_str(text).map_err(|why| {
            self.folder.error(FILE_NAME, why.span().map_or(0, |it| it.start), why.message())
        })
    }
}
