//! What a clean compile shows of the real build, and what it does not.

use std::path::Path;

use anyhow::Result;

use super::Compile;
use crate::check::Finding;
use crate::text::Span;
use crate::toolchain::{Flags, Release, ReleaseSet, Sourced, Target};
use crate::triage::Triage;
use crate::workspace::{Workspace, is_header};

/// Why a clean compile may not speak for the real build.
pub enum Doubt {
    HeaderAlone,
    PartialFlags,
    /// With the findings that the link decides: each one's rule and place.
    NotLinked(Vec<(String, Span)>),
    /// Those that the file is checked for, and that did not compile it.
    OtherReleases(Sourced<ReleaseSet>),
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::HeaderAlone => f.write_str(
                "The header was compiled alone, so its templates were not used; triage a source \
                 that includes it.",
            ),
            Self::PartialFlags => f.write_str(
                "The build files show only some of its flags; give the whole \
                 command line after `--`.",
            ),
            Self::NotLinked(findings) => {
                f.write_str("The device link was not run, so a failure of nvlink would not show.")?;
                for (rule, at) in findings {
                    let file = at.path().file_name().unwrap_or_default().display();
                    write!(f, " It decides {rule} at {file}:{}, which stands.", at.line())?;
                }
                Ok(())
            }
            Self::OtherReleases(Sourced { value, origin }) => {
                write!(f, "{origin} gives CUDA {value}; name its compiler with --nvcc.")
            }
        }
    }
}

impl Compile<'_> {
    /// Whether the build file showed only part of the command line.
    pub(super) fn has_doubtful_flags(&self) -> bool {
        self.target.flags().is_some_and(|flags| flags.doubts != Default::default())
    }

    pub(super) fn is_by(&self, release: Release) -> bool {
        self.release.without_build() == release.without_build()
    }
}

pub(super) fn doubts(triage: &Triage, targets: &[Target], compiles: &[Compile]) -> Vec<Doubt> {
    let Triage { build, findings, .. } = triage;
    let mut doubts = Vec::new();
    if is_header(&triage.file) {
        doubts.push(Doubt::HeaderAlone);
    }
    if compiles[triage.invocation].has_doubtful_flags() {
        doubts.push(Doubt::PartialFlags);
    }
    if build.flags.rdc || build.flags.optimises_at_link() {
        let undecided =
            findings.iter().filter(|finding| finding.rule.is_left_to_link(&build.flags));
        doubts.push(Doubt::NotLinked(
            undecided
                .map(|finding| (finding.rule.name().to_owned(), finding.span.clone()))
                .collect(),
        ));
    }
    let is_used = |release: Release| compiles.iter().any(|compile| compile.is_by(release));
    let others: Vec<_> = targets
        .iter()
        .filter_map(|target| target.release.as_ref())
        .filter(|release| !is_used(release.value))
        .collect();
    if let Some(first) = others.first() {
        let releases = others.iter().map(|other| other.value.without_build()).collect();
        doubts.push(Doubt::OtherReleases(Sourced::new(releases, &first.origin)));
    }
    doubts
}

/// The findings that clean compiles with these builds refute: they say nothing of other releases,
/// nor of the link.
pub(super) fn refutable(
    workspace: &Workspace,
    path: &Path,
    targets: &[Target],
    compiles: &[Compile],
) -> Result<Vec<Finding>> {
    let is_compiled = |release: Release| compiles.iter().all(|compile| compile.is_by(release));
    if is_header(path)
        || !targets.iter().filter_map(Target::release).all(is_compiled)
        || compiles.iter().any(Compile::has_doubtful_flags)
    {
        return Ok(Vec::new());
    }
    let mut findings = workspace.check(path)?.findings;
    let default = Flags::default();
    for compile in compiles {
        findings.retain(|finding| {
            !finding.rule.is_left_to_link(compile.target.flags().unwrap_or(&default))
        });
    }
    Ok(findings)
}
