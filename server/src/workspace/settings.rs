//! `deice.toml`, and the editor's settings, which have the same keys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;

use super::policy::{BaselineChoice, Policy, WrittenRule};
use crate::disk::read_text;
use crate::text::{Charset, Lines};
use crate::toolchain::{Flags, ReleaseSet, Sourced};

pub const FILE_NAME: &str = "deice.toml";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub cuda: Option<Sourced<ReleaseSet>>,
    pub flags: Option<Sourced<Arc<Flags>>>,
    pub configuration: Option<String>,
    /// Build files or their folders, in place of those that are found.
    pub build: Vec<PathBuf>,
    pub rule_folders: Vec<PathBuf>,
    pub policy: Policy,
    pub encoding: Option<Charset>,
    /// The chosen configuration for each build folder, which wins over `configuration`. Only an
    /// editor sets this field and those below.
    pub configurations: BTreeMap<PathBuf, String>,
    /// The user's own compiler, which may be run. It gives the release where nothing else does.
    pub nvcc: Option<PathBuf>,
    /// The release where the project names none.
    pub fallback_cuda: Option<Sourced<ReleaseSet>>,
}

/// The keys of `deice.toml`. Their comments are the descriptions of the JSON schema.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "deice.toml", description = "")]
pub(super) struct Written {
    /// The CUDA release: 12.4, a list (11.8,12.4), a range (>=11.8) or all.
    cuda: Option<Strings>,
    /// nvcc's flags, in place of the build's.
    flags: Option<Strings>,
    /// Check only this configuration of the build, such as Debug.
    configuration: Option<String>,
    /// Build files or build folders, in place of those that are found.
    build: Option<Strings>,
    /// Folders with rules of your own.
    rule_folders: Option<Vec<PathBuf>>,
    /// Files and folders to leave out, written as in .gitignore.
    exclude: Option<Strings>,
    /// For each rule, a level, or a table with `level` and `exclude`.
    #[serde(default)]
    rules: BTreeMap<String, WrittenRule>,
    /// The file of findings to hide. By default, the nearest deice-baseline.json.
    baseline: Option<PathBuf>,
    /// The encoding of the sources that are not Unicode, such as shift_jis or gbk.
    encoding: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string in quotes, or a list of them")]
pub(super) enum Strings {
    One(String),
    Many(Vec<String>),
}

impl From<Strings> for Vec<String> {
    fn from(strings: Strings) -> Self {
        match strings {
            Strings::One(one) => vec![one],
            Strings::Many(many) => many,
        }
    }
}

pub fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
}

impl Settings {
    /// Those of the `deice.toml` in a folder or above it.
    pub fn nearest(folder: &Path) -> Result<Self> {
        Ok(nearest(folder).as_deref().map(Self::read).transpose()?.unwrap_or_default())
    }

    pub fn read(file: &Path) -> Result<Self> {
        let (text, _) =
            read_text(file).map_err(|why| anyhow!("{} cannot be read: {why}", file.display()))?;
        let lines = Lines::of(&text);
        let place = |offset: usize| format!("{}:{}", file.display(), lines.line_of(offset) + 1);
        let error = |offset: usize, why: &str| anyhow!("{}: {why}", place(offset));
        let written: Written = toml::from_str(&text)
            .map_err(|why| error(why.span().map_or(0, |span| span.start), why.message()))?;
        let table = toml::de::DeTable::parse(&text).ok();
        let value_of = |key: &str| table.as_ref()?.get_ref().get(key);
        let mut settings =
            written.resolve(file.parent().unwrap_or(file), &file.display().to_string()).map_err(
                |(key, why)| error(value_of(key).map_or(0, |value| value.span().start), &why),
            )?;
        for (name, rule) in &mut settings.policy.rules {
            let offset = value_of("rules")
                .and_then(|rules| Some(rules.get_ref().get(name.as_str())?.span().start));
            rule.place = Some(place(offset.unwrap_or(0)));
        }
        Ok(settings)
    }

    /// An editor's settings. It may send keys of its own, and sends empty values for what the user
    /// has not set.
    pub fn from_json(json: &serde_json::Value, folder: &Path) -> Result<Self> {
        let is_set = |value: &serde_json::Value| {
            !(value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty))
        };
        let known = super::schema::keys().into_iter().filter_map(|key| {
            let value = json.get(&key).filter(|value| is_set(value))?;
            Some((key, value.clone()))
        });
        let written: Written = serde_json::from_value(known.collect())
            .map_err(|why| anyhow!("the editor's settings: {why}"))?;
        written
            .resolve(folder, "the editor's settings")
            .map_err(|(key, why)| anyhow!("the editor's setting `{key}`: {why}"))
    }

    /// These settings, with what they leave open taken from others.
    pub fn over(self, base: Settings) -> Settings {
        let mut rule_folders = base.rule_folders;
        rule_folders.extend(
            self.rule_folders
                .into_iter()
                .filter(|path| !rule_folders.contains(path))
                .collect::<Vec<_>>(),
        );
        Settings {
            cuda: self.cuda.or(base.cuda),
            flags: self.flags.or(base.flags),
            configuration: self.configuration.or(base.configuration),
            build: if self.build.is_empty() { base.build } else { self.build },
            rule_folders,
            encoding: self.encoding.or(base.encoding),
            policy: self.policy.over(base.policy),
            ..self
        }
    }
}

impl Written {
    /// An error names the key at fault.
    fn resolve(self, folder: &Path, origin: &str) -> Result<Settings, (&'static str, String)> {
        let cuda = self.cuda.map(|cuda| Vec::from(cuda).join(",").parse());
        let flags = self.flags.map(|flags| match flags {
            Strings::One(line) => Flags::parse(
                &shlex::split(&line).ok_or("a quote in the flags is not closed")?,
                folder,
            ),
            Strings::Many(words) => Flags::parse(
                &words.iter().flat_map(|word| split_pair(word)).collect::<Vec<_>>(),
                folder,
            ),
        });
        Ok(Settings {
            cuda: cuda
                .transpose()
                .map_err(|why| ("cuda", why))?
                .map(|set| Sourced::new(set, origin)),
            flags: flags
                .transpose()
                .map_err(|why| ("flags", why))?
                .map(|flags| Sourced::new(Arc::new(flags), origin)),
            configuration: self.configuration,
            encoding: self
                .encoding
                .as_deref()
                .map(charset)
                .transpose()
                .map_err(|why| ("encoding", why))?,
            build: self
                .build
                .into_iter()
                .flat_map(Vec::from)
                .map(|path| super::spelled_build(&folder.join(path)))
                .collect(),
            rule_folders: self
                .rule_folders
                .into_iter()
                .flatten()
                .map(|path| folder.join(path))
                .collect(),
            policy: Policy {
                baseline: self.baseline.map(|path| BaselineChoice::File(folder.join(path))),
                ..Policy::new(self.exclude, self.rules, folder)?
            },
            ..Settings::default()
        })
    }
}

fn charset(label: &str) -> Result<Charset, String> {
    // UTF-16 needs no setting, and is known only by its byte-order mark.
    let charset = encoding_rs::Encoding::for_label(label.as_bytes())
        .filter(|charset| charset.is_ascii_compatible());
    charset.ok_or_else(|| {
        format!("`{label}` is not an encoding that can be named; write one like shift_jis, gbk or windows-1252")
    })
}

/// People write `"-arch sm_80"` and `"-G -O0"` as one entry. A space inside a value, as in
/// `-IMy Files`, stays.
fn split_pair(word: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, option) in word.trim().split(" -").enumerate() {
        let option = if index == 0 { option.to_owned() } else { format!("-{option}") };
        match option.trim().split_once(' ') {
            Some((name, value))
                if name.starts_with('-')
                    && !name.contains('=')
                    && (name.len() == 2 || !name.starts_with("-I") && !name.starts_with("-D")) =>
            {
                words.extend([name.to_owned(), value.trim().to_owned()]);
            }
            _ => words.push(option.trim().to_owned()),
        }
    }
    words
}
