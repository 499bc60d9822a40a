//! What one architecture's PTX, and ptxas's verdict on it, show of a finding.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Finding, Site};
use crate::rules::Kind;
use crate::text::Span;
use crate::toolchain::{Arch, Stage};

/// Lines of the user's files, counted from 1. nvcc gives one column for all the statements of a
/// line, so columns tell nothing.
#[derive(Default)]
pub struct Lines(pub BTreeSet<(PathBuf, usize)>);

impl Lines {
    fn touch(&self, span: &Span) -> bool {
        let at = |line| (span.path().to_owned(), line);
        self.0.range(at(span.line())..=at(span.end().line())).next().is_some()
    }
}

pub struct Ptx {
    pub arch: Option<Arch>,
    /// Those that left code.
    pub lines: Lines,
    /// Those that left an inline asm statement or a call.
    pub asm_and_calls: Lines,
    /// Of its kernels and functions.
    pub symbols: Vec<String>,
    pub assemblies: Vec<Assembly>,
    pub sites: Vec<Site>,
}

/// One run of ptxas.
#[derive(Default)]
pub struct Assembly {
    /// It got past the check of each instruction.
    pub passes_all: bool,
    /// The rules of which it has listed every failure.
    pub listed: BTreeSet<String>,
    pub rejected: Lines,
}

impl Ptx {
    pub(super) fn has_code_of(&self, finding: &Finding) -> bool {
        // Other code beside it does not count, where the two can be told apart.
        if finding.is_instruction && is_late_error_of_ptxas(finding) {
            return self.asm_and_calls.touch(&finding.compiled_at)
                || self.assemblies.iter().any(|run| run.rejected.touch(&finding.compiled_at));
        }
        self.lines.touch(&finding.compiled_at)
    }

    /// Whether ptxas would have rejected an asm statement if it were there, and did not.
    pub(super) fn is_cleared_of(&self, finding: &Finding) -> bool {
        let clears = |run: &Assembly| {
            (run.passes_all || run.listed.contains(finding.rule.name()))
                && !run.rejected.touch(&finding.compiled_at)
        };
        finding.is_asm
            && is_late_error_of_ptxas(finding)
            && !self.assemblies.is_empty()
            && self.assemblies.iter().all(clears)
    }

    /// Whether a finding needs a kernel of which there is no instance.
    pub(super) fn lacks_kernel_of(&self, finding: &Finding) -> bool {
        let Some(kernel) = finding.owner.as_ref().filter(|owner| owner.is_kernel) else {
            return false;
        };
        let path = kernel.name.split('<').next().unwrap_or_default();
        let name = path.rsplit("::").next().unwrap_or_default();
        finding.needs_emitted_code && !self.symbols.iter().any(|it| it.contains(name))
    }
}

fn is_late_error_of_ptxas(finding: &Finding) -> bool {
    let manifest = &finding.rule.manifest;
    manifest.kind == Kind::LateError && manifest.stage == Stage::Ptxas
}
