//! What a clean compile shows of the real build, and what it does not.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Compile, FileTriage, link};
use crate::check::Finding;
use crate::text::Span;
use crate::toolchain::{Flags, LINK_LIBRARY_CURE, Release, ReleaseSet, Sourced, Target};
use crate::triage::Triage;
use crate::workspace::{Workspace, is_header};

/// Why a clean compile may not speak for the real build.
pub enum Doubt {
    HeaderAlone,
    /// `is_grave` if architectures, or flags of any kind, may be missing.
    PartialFlags {
        is_grave: bool,
    },
    /// The link had only the files that were given. With the findings that it decides: each one's
    /// rule and place.
    PartlyLinked(Vec<(String, Span)>),
    /// The link lacked this name, which these other files mention.
    LinkLacks(String, Vec<PathBuf>),
    LinkLibrary,
    NoNameExpressions,
    /// The findings that predict wrong results, in words.
    WrongCode(String),
    /// A log does not show how the files were compiled.
    NotInLog,
    /// The compile has stopped at an ordinary error, short of a log's failure.
    OtherErrorThanLogs,
    /// A log's options that are not safe to run.
    LeftOut(Vec<String>),
    /// A log's compiler, if it names one.
    OtherCompiler(Option<String>),
    /// Those that the file is checked for, and that did not compile it.
    OtherReleases(Sourced<ReleaseSet>),
}

impl Doubt {
    /// Whether the compile that failed may never have been made.
    pub fn may_hide_failure(&self) -> bool {
        match self {
            Self::PartialFlags { is_grave } => *is_grave,
            Self::NoNameExpressions
            | Self::NotInLog
            | Self::OtherErrorThanLogs
            | Self::LeftOut(_)
            | Self::OtherCompiler(_) => true,
            _ => false,
        }
    }
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::HeaderAlone => f.write_str(
                "The header was compiled alone, so its templates were not used; triage a source \
                 that includes it.",
            ),
            Self::PartialFlags { .. } => f.write_str(
                "The build files show only some of its flags; give the whole \
                 command line after `--`.",
            ),
            Self::LinkLacks(name, files) => {
                write!(
                    f,
                    "The device link did not finish, since these files do not define `{name}`"
                )?;
                let names = files.iter().take(3).map(|file| file.display().to_string());
                match names.collect::<Vec<_>>().join(", ").as_str() {
                    "" => f.write_str("; give all of its files, and its libraries after `--`."),
                    names => write!(f, "; give its other files too, such as {names}."),
                }
            }
            Self::LinkLibrary => write!(f, "The device link could not run. {LINK_LIBRARY_CURE}"),
            Self::NoNameExpressions => f.write_str(
                "NVRTC compiles a template kernel only if it is asked for an instance; name each \
                 that the program does, as in --name-expression 'blur<3>'.",
            ),
            Self::WrongCode(findings) => write!(f, "It compiles, but may give wrong results: {findings}."),
            Self::NotInLog => f.write_str(
                "The log does not show the command that compiled the source, so the project's \
                 flags stood in for it.",
            ),
            Self::OtherErrorThanLogs => f.write_str(
                "The log's build got past this error, so its sources, headers or flags were others.",
            ),
            Self::LeftOut(options) => write!(
                f,
                "These options of the log could start a program, and were left out: {}. If you \
                 trust the log, give its file and flags on the command line.",
                options.join(", ")
            ),
            Self::OtherCompiler(logged) => write!(
                f,
                "The log's compiler is {}, and may be another than the one that ran; name yours \
                 with --nvcc or --ptxas.",
                logged.as_deref().unwrap_or("unknown")
            ),
            Self::PartlyLinked(findings) => {
                f.write_str(
                    "A device link with more files than were given may fail all the same.",
                )?;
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

pub(super) fn doubts(
    workspace: &Workspace,
    result: &FileTriage,
    targets: &[Target],
    compiles: &[Compile],
) -> Vec<Doubt> {
    let Triage { file, build, findings, unfinished_link, .. } = &result.triage;
    let mut doubts = Vec::new();
    if is_header(file) {
        doubts.push(Doubt::HeaderAlone);
    }
    if let Some(open) =
        result.target.flags().map(|it| &it.doubts).filter(|it| **it != Default::default())
    {
        doubts.push(Doubt::PartialFlags {
            is_grave: open.is_open || open.archs || open.default_arch,
        });
    }
    if let Some(verdict) = unfinished_link {
        doubts.push(match link::undefined_names(verdict).into_iter().next() {
            Some(name) => {
                let others = link::others_naming(workspace, &name, std::slice::from_ref(file));
                Doubt::LinkLacks(name, others)
            }
            None => Doubt::LinkLibrary,
        });
    }
    if build.flags.rdc || build.flags.optimises_at_link() {
        let undecided =
            findings.iter().filter(|finding| finding.rule.is_left_to_link(&build.flags));
        let place = |finding: &Finding| (finding.rule.name().to_owned(), finding.span.clone());
        doubts.push(Doubt::PartlyLinked(undecided.map(place).collect()));
    }
    doubts.extend(wrong_code_among(findings).map(Doubt::WrongCode));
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

/// Such as "some-rule at a.cu:3".
pub(super) fn wrong_code_among(findings: &[Finding]) -> Option<String> {
    let named = findings.iter().filter(|it| it.is_wrong_code()).map(|it| {
        let file = it.span.path().file_name().unwrap_or_default().display();
        format!("{} at {file}:{}", it.rule.name(), it.span.line())
    });
    named.reduce(|all, next| format!("{all}, {next}"))
}

/// The findings that clean compiles with these builds refute: they say nothing of other releases,
/// of the link, or of results.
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
    findings.retain(|finding| !finding.is_wrong_code());
    let default = Flags::default();
    for compile in compiles {
        findings.retain(|finding| {
            !finding.rule.is_left_to_link(compile.target.flags().unwrap_or(&default))
        });
    }
    Ok(findings)
}
