//! The files whose changes matter.

use std::path::Path;
use std::sync::LazyLock;

use globset::{Glob, GlobSet};

use crate::project::{self, System};
use crate::workspace::{BASELINE_FILE, SETTINGS_FILE, is_code};

const RULE_FILES: [&str; 2] = ["rule.toml", "query.scm"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Code,
    Build,
    Settings,
    Rule,
}

pub fn kind(path: &Path) -> Option<Kind> {
    match path.file_name()?.to_str() {
        Some(SETTINGS_FILE | BASELINE_FILE) => Some(Kind::Settings),
        Some(name) if RULE_FILES.contains(&name) => Some(Kind::Rule),
        _ if is_code(path) => Some(Kind::Code),
        _ => System::of(path).map(|_| Kind::Build),
    }
}

/// Also the parts that a build takes in, such as `*.cmake`.
pub fn is_build_file(path: &Path) -> bool {
    static PATTERNS: LazyLock<GlobSet> = LazyLock::new(|| {
        GlobSet::new(project::WATCHED.map(|pattern| Glob::new(pattern).expect("a valid pattern")))
            .expect("valid patterns")
    });
    !is_code(path) && PATTERNS.is_match(path)
}

/// For a client that watches files.
pub fn globs() -> impl Iterator<Item = &'static str> {
    [
        "**/*.{cu,cuh,c,cc,cpp,cxx,h,hh,hpp,hxx,inc,inl,ipp,tcc,def}",
        "**/{deice.toml,deice-baseline.json,rule.toml,query.scm,page.md,.gitignore,.ignore}",
    ]
    .into_iter()
    .chain(project::WATCHED)
}
