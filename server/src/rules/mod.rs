//! The rule database: loading, validation and matching.

mod affected;
pub mod builtin;
pub mod evidence;
pub mod examples;
pub mod fixes;
mod folder;
mod manifest;
mod matcher;
mod page;
mod predicate;
mod prefilter;
mod ptx_needs;
mod query;
mod regexes;
pub mod runs;
mod search;
mod signatures;
mod template;
pub mod vocabulary;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

pub use affected::{Affected, Unsettled};
pub use folder::RuleFolder;
pub use manifest::{Basis, FixSpec, Kind, Manifest, TextEdit};
pub use matcher::{Match, Matches};
pub use search::{Candidates, RuleSearch, Selection, key_of, triggered_items};
pub use signatures::{Explanation, Symptoms};
pub use template::Template;

use crate::toolchain::ReleaseSet;

pub struct Rule {
    pub manifest: Manifest,
    pub folder: RuleFolder,
    query: query::Query,
    signatures: OnceLock<Vec<signatures::Signature>>,
}

/// A mistake in a rule's files.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadError {
    pub file: PathBuf,
    pub line: usize,
    pub message: String,
}

impl std::fmt::Display for LoadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file.display(), self.line, self.message)
    }
}

impl std::error::Error for LoadError {}

impl Rule {
    pub fn load(folder: RuleFolder) -> Result<Self, LoadError> {
        let rule = Self::load_trusted(folder)?;
        rule.validate()?;
        Ok(rule)
    }

    /// The built-in rules are validated by a test, not at every start.
    fn load_trusted(folder: RuleFolder) -> Result<Self, LoadError> {
        let manifest =
            toml::from_str(folder.required("rule.toml")?).map_err(|error: toml::de::Error| {
                folder.error(
                    "rule.toml",
                    error.span().map_or(0, |span| span.start),
                    error.message(),
                )
            })?;
        let query = query::parse(folder.required("query.scm")?)
            .map_err(|(at, why)| folder.error("query.scm", at, why))?;
        Ok(Self { manifest, folder, query, signatures: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        &self.folder.name
    }

    /// Every release that it hits under some flags.
    pub fn releases(&self) -> ReleaseSet {
        ReleaseSet::union(self.manifest.affected.iter().map(|affected| &affected.releases))
    }
}

#[derive(Clone)]
pub struct Rules(Vec<Arc<Rule>>);

static BUILT_IN: LazyLock<Rules> = LazyLock::new(|| {
    let load =
        |folder| Arc::new(Rule::load_trusted(folder).unwrap_or_else(|error| panic!("{error}")));
    Rules(RuleFolder::built_in().map(load).collect())
});

impl Rules {
    pub fn built_in() -> Self {
        BUILT_IN.clone()
    }

    pub fn load(folders: Vec<RuleFolder>) -> Result<Self, LoadError> {
        Self(Vec::new()).with(folders)
    }

    pub fn with(mut self, folders: Vec<RuleFolder>) -> Result<Self, LoadError> {
        for folder in folders {
            if self.get(&folder.name).is_some() {
                return Err(folder.error(
                    "rule.toml",
                    0,
                    format!("another rule is named `{}`; rename this folder", folder.name),
                ));
            }
            self.0.push(Arc::new(Rule::load(folder)?));
        }
        self.0.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(self)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Rule>> {
        self.0.iter().find(|rule| rule.name() == name)
    }

    pub fn filtered(&self, is_wanted: impl Fn(&Rule) -> bool) -> Self {
        Self(self.0.iter().filter(|rule| is_wanted(rule)).cloned().collect())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Arc<Rule>> {
        self.0.iter()
    }
}

impl From<Arc<Rule>> for Rules {
    fn from(rule: Arc<Rule>) -> Self {
        Self(vec![rule])
    }
}
