//! `deice triage` with no file: the failure that `deice build` last recorded.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::launch::{Record, is_for_tools};
use crate::project::record::{Entry, SECRET};
use crate::toolchain::Flags;

pub struct Recorded {
    pub files: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub compiler: PathBuf,
    /// Where the flags' paths start.
    pub folder: PathBuf,
    pub environment: BTreeMap<String, Option<OsString>>,
}

impl Recorded {
    pub fn last_near(here: &Path) -> Result<Self> {
        let record = Record::latest_near(here).context(
            "no build is recorded here; name a file, give --log FILE, or run the build with \
             `deice build -- COMMAND` first",
        )?;
        let entry = record.last_failure().with_context(|| {
            format!(
                "{} has no crash, lack of memory or limit; name a file to triage it anyway",
                record.file().display()
            )
        })?;
        let (mut files, mut flags) = (entry.sources.clone(), flags_of(&entry));
        if files.is_empty() {
            let all = record.entries();
            let linked = entry.linked(&all);
            let first = linked.first().context("a link failed, and the compiles of its objects are not recorded; build them again with `deice build`")?;
            files = linked.iter().flat_map(|it| it.sources.clone()).collect();
            flags = flags_of(first);
            flags.extend(flags_of(&entry).into_iter().filter(|it| it == "-dlto" || it == "-dlink"));
        }
        let folders = Flags::parse(&flags, &entry.folder)
            .map(|it| [it.include_dirs, it.system_include_dirs].concat());
        let needed =
            [files.clone(), vec![entry.folder.clone()], folders.unwrap_or_default()].concat();
        // A build may name a folder that never was, so a lack of one counts only where it was copied.
        let was_copied = |path: &Path| {
            let copy = record.kept(&entry).join(path.strip_prefix("/").unwrap_or(path));
            copy.read_dir().is_ok_and(|mut it| it.next().is_some()) || copy.is_file()
        };
        let kept = entry.kept.as_ref().filter(|kept| kept.sources.iter().all(|it| it.is_file()));
        let is_gone = |path: &PathBuf| {
            !path.exists() && (files.contains(path) || was_copied(&path_clean::clean(path)))
        };
        if let Some(kept) = kept.filter(|_| needed.iter().any(is_gone)) {
            (files, flags) = (kept.sources.clone(), kept.flags.clone());
        }
        ensure!(
            files.iter().all(|file| file.is_file()),
            "{} is gone, and no copy of it is left; run `deice build` again",
            entry.file().display()
        );
        let for_tools = entry
            .variables
            .iter()
            .filter(|(name, value)| is_for_tools(name) && !value.contains(SECRET));
        Ok(Self {
            files,
            flags,
            folder: if entry.folder.is_dir() { entry.folder.clone() } else { here.to_owned() },
            environment: for_tools
                .map(|(name, value)| (name.clone(), Some(value.into())))
                .collect(),
            compiler: entry.compiler,
        })
    }
}

/// A secret becomes a plain string, which serves most macros as well.
fn flags_of(entry: &Entry) -> Vec<String> {
    let flags = entry.flags(|name, value| std::env::var(name).is_ok_and(|own| own == value));
    flags
        .iter()
        .map(|flag| flag.replace(&format!("={SECRET}"), "=\"secret\"").replace(SECRET, "secret"))
        .collect()
}
