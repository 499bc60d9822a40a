//! `evidence.toml`: what real compilers did with a rule's examples.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::examples::{self, Example};
use super::{Basis, LoadError, Rule};
use crate::toolchain::{Outcome, Release};

pub const FILE_NAME: &str = "evidence.toml";

#[derive(Clone, Default, PartialEq)]
pub struct Evidence {
    /// For each build of nvcc, such as `gcc 12.2.0`.
    pub host_compilers: BTreeMap<Release, String>,
    /// By path within the rule's folder.
    pub files: BTreeMap<String, Record>,
}

#[derive(Clone, PartialEq)]
pub struct Record {
    flags: String,
    hash: String,
    pub outcomes: BTreeMap<Release, Outcome>,
}

impl Record {
    /// Oldest first.
    pub fn builds(&self, is_wanted: impl Fn(&Outcome) -> bool) -> Vec<Release> {
        self.outcomes
            .iter()
            .filter(|(_, outcome)| is_wanted(outcome))
            .map(|(&build, _)| build)
            .collect()
    }
}

/// An example or its fixed snapshot, as a compiler gets it.
pub struct Specimen<'a> {
    pub path: String,
    pub text: &'a str,
    pub flags: Vec<String>,
    pub(super) hash: String,
}

impl Specimen<'_> {
    fn blank_record(&self) -> Record {
        Record { flags: self.flags.join(" "), hash: self.hash.clone(), outcomes: BTreeMap::new() }
    }
}

impl Rule {
    /// The example, and its fixed snapshot if it has one.
    pub fn specimens<'a>(&self, example: &Example<'a>) -> (Specimen<'a>, Option<Specimen<'a>>) {
        // A reported rule's flags are for a release that can no longer be installed. Other releases
        // can only show that the code is valid, so they get plain flags.
        let dialect =
            example.flags.iter().filter(|flag| flag.ends_with("-extended-lambda")).cloned();
        let flags: Vec<String> = match self.manifest.basis {
            Basis::Reported => std::iter::once("-c".to_owned()).chain(dialect).collect(),
            Basis::Measured => example.flags.clone(),
        };
        let specimen = |path: String, text: &'a str| {
            let inputs: String =
                [text].into_iter().chain(self.example_headers().map(|(_, text)| text)).collect();
            let hash = format!(
                "{:016x}",
                xxhash_rust::xxh3::xxh3_64(examples::with_unix_line_ends(&inputs).as_bytes())
            );
            Specimen { path, text, flags: flags.clone(), hash }
        };
        (
            specimen(example.path.into(), example.text),
            example.fixed.map(|text| specimen(example.fixed_path(), text)),
        )
    }

    /// Empty for a rule that was never verified.
    pub fn evidence(&self) -> Result<Evidence, LoadError> {
        let mut evidence = Evidence::parse(self.folder.file(FILE_NAME).unwrap_or_default())
            .map_err(|(at, why)| {
                self.folder.error(
                    FILE_NAME,
                    at,
                    format!("{why}; delete this file, and run `deice rules verify`"),
                )
            })?;
        // The rule's kind, or the names of causes, may have changed since a compile was recorded.
        for outcome in evidence.files.values_mut().flat_map(|record| record.outcomes.values_mut()) {
            *outcome = outcome.clone().with_cause_from_rules(|line| self.signed(line));
        }
        Ok(evidence)
    }
}

type Table = BTreeMap<String, Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    host_compilers: Table,
    #[serde(default)]
    files: BTreeMap<String, Table>,
}

impl Evidence {
    /// `None` when the file has no record, or has changed since.
    pub fn current(&self, specimen: &Specimen) -> Option<&Record> {
        let record = self.files.get(&specimen.path)?;
        (record.hash == specimen.hash && record.flags == specimen.flags.join(" ")).then_some(record)
    }

    pub fn outcome(&self, specimen: &Specimen, build: Release) -> Option<&Outcome> {
        self.current(specimen)?.outcomes.get(&build)
    }

    pub fn insert(
        &mut self,
        specimen: &Specimen,
        build: Release,
        host_compiler: &str,
        outcome: Outcome,
    ) {
        self.host_compilers.entry(build).or_insert_with(|| host_compiler.into());
        let record =
            self.files.entry(specimen.path.clone()).or_insert_with(|| specimen.blank_record());
        record.outcomes.insert(build, outcome);
    }

    /// Without the records of files that have changed or gone, and the compilers that only they
    /// name.
    pub fn restricted_to<'a>(&self, specimens: impl IntoIterator<Item = &'a Specimen<'a>>) -> Self {
        let kept =
            |specimen: &Specimen| Some((specimen.path.clone(), self.current(specimen)?.clone()));
        let files: BTreeMap<String, Record> = specimens.into_iter().filter_map(kept).collect();
        let mut host_compilers = self.host_compilers.clone();
        host_compilers
            .retain(|build, _| files.values().any(|record| record.outcomes.contains_key(build)));
        Self { host_compilers, files }
    }

    /// Some of the recorded builds, with neighbours joined: `11.8.89, 12.4.131 to 13.5.37`.
    pub fn describe(&self, builds: &[Release]) -> String {
        let recorded: Vec<&Release> = self.host_compilers.keys().collect();
        let runs = recorded.split(|build| !builds.contains(build)).filter_map(|run| match run {
            [] => None,
            [only] => Some(only.to_string()),
            [first, .., last] => Some(format!("{first} to {last}")),
        });
        runs.reduce(|all, run| format!("{all}, {run}")).unwrap_or_else(|| "none".into())
    }

    /// An error comes with its offset in the text.
    fn parse(text: &str) -> Result<Self, (usize, String)> {
        fn by_build<T: std::str::FromStr<Err: ToString>>(
            table: Table,
        ) -> Result<BTreeMap<Release, T>, (usize, String)> {
            let entry = |(build, value): (String, Spanned<String>)| {
                let parsed = value.get_ref().parse().map_err(|why: T::Err| why.to_string());
                build
                    .parse()
                    .and_then(|build| Ok((build, parsed?)))
                    .map_err(|why| (value.span().start, why))
            };
            table.into_iter().map(entry).collect()
        }
        let written: Written = toml::from_str(text).map_err(|error| {
            (error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        let mut evidence =
            Self { host_compilers: by_build(written.host_compilers)?, files: BTreeMap::new() };
        for (path, mut table) in written.files {
            let [flags, hash] =
                ["flags", "hash"].map(|key| table.remove(key).map(Spanned::into_inner));
            let (flags, hash) = flags
                .zip(hash)
                .ok_or_else(|| (0, format!("`{path}` lacks its flags or its hash")))?;
            evidence.files.insert(path, Record { flags, hash, outcomes: by_build(table)? });
        }
        Ok(evidence)
    }
}

/// One line for each compile, in the order of the releases, so that a new release only adds lines.
impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let quoted = |text: &str| toml::Value::from(text);
        writeln!(
            f,
            "# Written by `deice rules verify`. The keys are builds of nvcc.\n\n[host_compilers]"
        )?;
        for (build, host_compiler) in &self.host_compilers {
            writeln!(f, "\"{build}\" = {}", quoted(host_compiler))?;
        }
        for (path, Record { flags, hash, outcomes }) in &self.files {
            writeln!(
                f,
                "\n[files.{}]\nflags = {}\nhash = \"{hash}\"",
                quoted(path),
                quoted(flags)
            )?;
            for (build, outcome) in outcomes {
                writeln!(f, "\"{build}\" = {}", quoted(&outcome.to_string()))?;
            }
        }
        Ok(())
    }
}
