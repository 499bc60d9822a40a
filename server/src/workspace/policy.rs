//! Which findings a project wants to hear of, and how loudly: levels, excludes and the baseline.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::Workspace;
use super::settings::Strings;
use crate::check::{Report, Severity};
use crate::rules::Rules;
use crate::syntax::GapKind;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub exclude: Vec<Patterns>,
    pub rules: BTreeMap<String, RulePolicy>,
    /// When unset, the nearest file of the usual name.
    pub baseline: Option<BaselineChoice>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BaselineChoice {
    Off,
    File(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RulePolicy {
    level: Option<Level>,
    exclude: Vec<Patterns>,
    /// The file and line that name the rule. An editor's settings have none, and may name another
    /// project's rules.
    pub(super) place: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Level {
    Off,
    On(Severity),
}

pub(super) const LEVELS: [(&str, Level); 4] = [
    ("off", Level::Off),
    ("info", Level::On(Severity::Info)),
    ("warning", Level::On(Severity::Warning)),
    ("error", Level::On(Severity::Error)),
];

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct WrittenLevel(Level);

fn level_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": LEVELS.map(|(name, _)| name)})
}

impl TryFrom<String> for WrittenLevel {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        let level = LEVELS.iter().find(|(name, _)| *name == word).map(|&(_, level)| Self(level));
        level.ok_or_else(|| {
            format!("`{word}` is not a level; write \"off\", \"info\", \"warning\" or \"error\"")
        })
    }
}

/// A level alone, or a table. Serde's untagged enums would lose the reason for a mistake in either.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(super) struct WrittenRule(RuleTable);

impl JsonSchema for WrittenRule {
    fn schema_name() -> Cow<'static, str> {
        "rule".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [level_schema(generator), RuleTable::json_schema(generator)]})
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    #[serde(default)]
    #[schemars(schema_with = "level_schema")]
    level: Option<WrittenLevel>,
    /// Files and folders where this rule is off, written as in .gitignore.
    exclude: Option<Strings>,
}

impl TryFrom<serde_json::Value> for WrittenRule {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        let table = match value {
            serde_json::Value::String(word) => {
                RuleTable { level: Some(word.try_into()?), exclude: None }
            }
            serde_json::Value::Object(_) => {
                serde_json::from_value(value).map_err(|why| why.to_string())?
            }
            _ => {
                return Err("expected a level in quotes, such as \"off\", or a table with \
                            `level` and `exclude`"
                    .into());
            }
        };
        Ok(Self(table))
    }
}

/// Lines as in a `.gitignore` that lies in `folder`.
#[derive(Clone, Debug)]
pub struct Patterns {
    folder: PathBuf,
    lines: Vec<String>,
    matcher: Gitignore,
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        (&self.folder, &self.lines) == (&other.folder, &other.lines)
    }
}

impl Patterns {
    fn parse(written: Option<Strings>, folder: &Path) -> Result<Vec<Self>, String> {
        let Some(lines) = written.map(Vec::from) else { return Ok(Vec::new()) };
        let mut builder = GitignoreBuilder::new(".");
        for line in &lines {
            if line.split('/').any(|part| part == "..") {
                return Err(format!(
                    "`{line}` leads out of the folder; put the settings in the folder above"
                ));
            }
            // People write `./lib` for what Git writes `/lib`.
            let pattern = if line.starts_with("./") { &line[1..] } else { line };
            builder.add_line(None, pattern).map_err(|why| why.to_string())?;
        }
        let matcher = builder.build().map_err(|why| why.to_string())?;
        Ok(vec![Self { folder: folder.to_owned(), lines, matcher }])
    }

    fn cover(&self, file: &Path) -> bool {
        file.strip_prefix(&self.folder)
            .is_ok_and(|path| self.matcher.matched_path_or_any_parents(path, false).is_ignore())
    }
}

impl Policy {
    /// An error names the key at fault.
    pub(super) fn new(
        exclude: Option<Strings>,
        rules: BTreeMap<String, WrittenRule>,
        folder: &Path,
    ) -> Result<Self, (&'static str, String)> {
        let resolve = |(name, WrittenRule(rule))| {
            let exclude = Patterns::parse(rule.exclude, folder).map_err(|why| ("rules", why))?;
            Ok((name, RulePolicy { level: rule.level.map(|level| level.0), exclude, place: None }))
        };
        Ok(Self {
            exclude: Patterns::parse(exclude, folder).map_err(|why| ("exclude", why))?,
            rules: rules.into_iter().map(resolve).collect::<Result<_, _>>()?,
            baseline: None,
        })
    }

    pub(super) fn unfiltered() -> Self {
        Self { baseline: Some(BaselineChoice::Off), ..Self::default() }
    }

    /// Excludes add up; a level and the baseline replace those of `base`.
    pub(super) fn over(self, mut base: Policy) -> Policy {
        base.exclude.extend(self.exclude);
        for (name, rule) in self.rules {
            let merged = base.rules.entry(name).or_default();
            merged.level = rule.level.or(merged.level);
            merged.exclude.extend(rule.exclude);
        }
        Policy { baseline: self.baseline.or(base.baseline), ..base }
    }

    pub(super) fn validated(self, rules: &Rules) -> Result<Self> {
        for (name, rule) in &self.rules {
            if let (Some(place), None) = (&rule.place, rules.get(name)) {
                bail!("{place}: no rule is named `{name}`; `deice rules` lists them");
            }
        }
        Ok(self)
    }

    fn excludes(&self, file: &Path) -> bool {
        self.exclude.iter().any(|patterns| patterns.cover(file))
    }

    pub(super) fn is_off(&self, rule: &str) -> bool {
        self.rules.get(rule).is_some_and(|rule| rule.level == Some(Level::Off))
    }

    fn is_wanted(&self, rule: &str, file: &Path) -> bool {
        let leaves_out =
            |rule: &RulePolicy| rule.exclude.iter().any(|patterns| patterns.cover(file));
        !self.excludes(file) && !self.rules.get(rule).is_some_and(leaves_out)
    }

    fn apply(&self, report: &mut Report) {
        report.retain_gaps(|gap| match &gap.rule {
            Some(rule) => self.is_wanted(rule, gap.span.path()),
            None => gap.kind == GapKind::Internal || !self.excludes(gap.span.path()),
        });
        report.findings.retain(|finding| self.is_wanted(finding.rule.name(), finding.span.path()));
        for finding in &mut report.findings {
            if let Some(Level::On(severity)) =
                self.rules.get(finding.rule.name()).and_then(|rule| rule.level)
            {
                finding.level = Some(severity);
            }
        }
    }
}

impl Workspace {
    /// Checks one file as a translation unit, and keeps what the settings and the baseline let
    /// through.
    pub fn check(&self, path: &Path) -> Result<Report> {
        let mut report = self.check_without_baseline(path)?;
        if report.excluded.is_empty()
            && let Some(baseline) = self.baseline(path)?
        {
            baseline.hide_in(&mut report);
        }
        Ok(report)
    }

    pub(super) fn check_without_baseline(&self, path: &Path) -> Result<Report> {
        if self.is_excluded(path) {
            let mut report = Report::default();
            report.excluded.insert(path.to_owned());
            return Ok(report);
        }
        let mut report = self.check_unfiltered(path)?;
        self.setups.setup_of(path)?.policy.apply(&mut report);
        Ok(report)
    }

    /// Every `deice.toml` above a file has a say, so that a project can leave out another that it
    /// holds.
    pub fn is_excluded(&self, file: &Path) -> bool {
        let outer =
            |settings: &Arc<Path>| self.setups.folders.marks(settings.parent()?.parent()?).settings;
        let nearest = file.parent().and_then(|folder| self.setups.folders.marks(folder).settings);
        let others = std::iter::successors(nearest, outer).skip(1);
        let mut setups = std::iter::once(self.setups.setup_of(file))
            .chain(others.map(|path| self.setups.setup_of(&path)));
        setups.any(|setup| setup.is_ok_and(|setup| setup.policy.excludes(file)))
    }
}
