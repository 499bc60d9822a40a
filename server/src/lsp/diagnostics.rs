//! The findings and gaps that one document shows.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range,
};

use super::compiler::CompilerDiagnostic;
use super::convert::Editor;
use super::hovers::Explained;
use super::pages::Pages;
use super::watched;
use crate::check::{Audience, Finding, Report, Severity};
use crate::syntax::Gap;
use crate::syntax::directives::DirectiveLine;
use crate::text::{Source, Span};

/// A finding, and where the document shows it: in place, or at the `#include` that leads to its
/// header.
pub struct Shown {
    pub at: Span,
    pub finding: Finding,
}

pub struct View<'a> {
    pub editor: Editor<'a>,
    pub source: &'a Arc<Source>,
    pub findings: Vec<Shown>,
    /// With where each is shown.
    compiler_diagnostics: Vec<(Span, CompilerDiagnostic)>,
    /// By where they are shown. One `#include` may stand for hundreds.
    gaps: BTreeMap<usize, (Span, Vec<Gap>)>,
    pages: &'a Pages,
}

impl<'a> View<'a> {
    /// `own` is the document's report, if it was checked itself; `report` is that and those of its
    /// includers.
    pub fn new(
        Presenter { editor, pages }: Presenter<'a>,
        source: &'a Arc<Source>,
        own: Option<&Report>,
        mut report: Report,
        compiler_diagnostics: Vec<CompilerDiagnostic>,
    ) -> Self {
        // An unknown release is not about any line; the status has it.
        report.lacks_release = None;
        let includes = LazyCell::new(|| includes(source));
        let place = |span: &Span| {
            if span.path() == source.path {
                return Some(span.clone());
            }
            let first_line = || Span::new(source, source.line_at(0));
            if watched::is_build_file(span.path()) {
                return own.map(|_| first_line());
            }
            let name = own?.include_chains.get(span.path())?;
            // No line names a header that comes from `-include` or through a macro.
            Some(includes.get(name.as_str()).cloned().unwrap_or_else(first_line))
        };
        let mut gaps: BTreeMap<usize, (Span, Vec<Gap>)> = BTreeMap::new();
        for (at, gap) in report.gaps().filter_map(|gap| Some((place(&gap.span)?, gap))) {
            gaps.entry(at.range.start).or_insert((at, Vec::new())).1.push(gap);
        }
        let shown = |finding: Finding| Some(Shown { at: place(&finding.span)?, finding });
        let findings = report.findings.into_iter().filter_map(shown).collect();
        let compiler_diagnostics = compiler_diagnostics
            .into_iter()
            .filter_map(|failure| Some((place(&failure.span)?, failure)))
            .collect();
        Self { editor, source, findings, compiler_diagnostics, gaps, pages }
    }

    /// A cursor at either end of a finding counts.
    fn is_touched(&self, range: Range) -> impl Fn(&Span) -> bool {
        let range = super::documents::offsets(self.source, range, self.editor.features.columns);
        move |at| at.range.start <= range.end && range.start <= at.range.end
    }

    pub fn touching(&self, range: Range) -> impl Iterator<Item = &Shown> {
        let is_touched = self.is_touched(range);
        self.findings.iter().filter(move |shown| is_touched(&shown.at))
    }

    pub fn compiler_diagnostics_touching(
        &self,
        range: Range,
    ) -> impl Iterator<Item = &(Span, CompilerDiagnostic)> {
        let is_touched = self.is_touched(range);
        self.compiler_diagnostics.iter().filter(move |(at, _)| is_touched(at))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let compiler_diagnostics = self
            .compiler_diagnostics
            .iter()
            .map(|(at, failure)| self.presenter().compiler_diagnostic(at, failure));
        let gaps = self.gaps.values().filter_map(|(at, gaps)| self.presenter().hint(at, gaps));
        compiler_diagnostics
            .chain(self.findings.iter().map(|shown| self.diagnostic(shown)))
            .chain(gaps)
            .collect()
    }

    pub fn diagnostic(&self, Shown { at, finding }: &Shown) -> Diagnostic {
        self.presenter().finding(at, finding)
    }

    pub fn presenter(&self) -> Presenter<'a> {
        Presenter { editor: self.editor, pages: self.pages }
    }

    pub fn explained(&self) -> Explained {
        let findings = self.findings.iter().map(|shown| (&shown.at, &shown.finding.rule));
        let failures = self.compiler_diagnostics.iter();
        let failures = failures.filter_map(|(at, failure)| Some((at, failure.rule.as_ref()?)));
        findings
            .chain(failures)
            .map(|(at, rule)| (self.editor.range(at), Arc::clone(rule)))
            .collect()
    }

    /// Whether there is an info or a gap here that a compile can settle.
    pub fn touches_unsettled(&self, range: Range) -> bool {
        let is_touched = self.is_touched(range);
        let is_open = |(at, gaps): &(Span, Vec<Gap>)| {
            // Most gaps are points, which nobody can aim at.
            let line = at.with_range(at.source.line_at(at.range.start));
            is_touched(&line) && gaps.iter().any(Gap::awaits_compiler)
        };
        self.gaps.values().any(is_open)
            || self.touching(range).any(|shown| shown.finding.awaits_compiler())
    }
}

/// Makes diagnostics. Each is shown `at` a place: its own, or the `#include` that leads to it.
#[derive(Clone, Copy)]
pub struct Presenter<'a> {
    pub editor: Editor<'a>,
    pub pages: &'a Pages,
}

impl Presenter<'_> {
    pub fn finding(&self, at: &Span, finding: &Finding) -> Diagnostic {
        let severity = match finding.severity() {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
        };
        let related =
            finding.related.iter().map(|witness| (&witness.span, witness.message.as_str()));
        Diagnostic {
            severity: Some(severity),
            code: Some(NumberOrString::String(finding.rule.name().to_owned())),
            code_description: self.pages.link(&finding.rule),
            ..self.located(at, &finding.span, finding.message_for(Audience::Editor), related)
        }
    }

    pub fn compiler_diagnostic(&self, at: &Span, failure: &CompilerDiagnostic) -> Diagnostic {
        let (severity, note) = if failure.is_dated {
            (DiagnosticSeverity::WARNING, "before the latest edits, ")
        } else {
            (DiagnosticSeverity::ERROR, "")
        };
        let related =
            failure.related.iter().map(|witness| (&witness.span, witness.message.as_str()));
        let mut diagnostic =
            self.located(at, &failure.span, format!("{note}{}", failure.message), related);
        if self.editor.features.related_information
            && let Some(evidence) = &failure.evidence
        {
            diagnostic.related_information.get_or_insert_default().push(evidence.clone());
        }
        Diagnostic {
            severity: Some(severity),
            code: Some(NumberOrString::String(failure.origin.into())),
            code_description: failure.rule.as_ref().and_then(|rule| self.pages.link(rule)),
            ..diagnostic
        }
    }

    pub fn hint(&self, at: &Span, gaps: &[Gap]) -> Option<Diagnostic> {
        const MAX_RELATED: usize = 10;
        let (first, others) = gaps.split_first()?;
        let more =
            if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        let related = others.iter().take(MAX_RELATED).map(|gap| (&gap.span, gap.reason.as_str()));
        // VS Code lists no hints, and nobody would open a build file to look for one.
        let is_listed = watched::is_build_file(at.path());
        Some(Diagnostic {
            severity: Some(if is_listed {
                DiagnosticSeverity::INFORMATION
            } else {
                DiagnosticSeverity::HINT
            }),
            code: Some(NumberOrString::String("gap".into())),
            ..self.located(at, &first.span, format!("not checked: {}{more}", first.reason), related)
        })
    }

    fn located<'s>(
        &self,
        at: &Span,
        real: &'s Span,
        message: String,
        related: impl Iterator<Item = (&'s Span, &'s str)>,
    ) -> Diagnostic {
        let is_in_header = real.path() != at.path();
        let related = is_in_header.then_some((real, "the code is here")).into_iter().chain(related);
        let related: Vec<_> = related
            .filter_map(|(span, message)| {
                Some(DiagnosticRelatedInformation {
                    location: self.editor.location(span)?,
                    message: message.into(),
                })
            })
            .collect();
        Diagnostic {
            range: self.editor.range(at),
            source: Some("deice".into()),
            message: if is_in_header {
                format!("in {}: {message}", self.editor.describe(real))
            } else {
                message
            },
            related_information: (self.editor.features.related_information && !related.is_empty())
                .then_some(related),
            ..Default::default()
        }
    }
}

/// The first `#include` of each name.
pub fn includes(source: &Arc<Source>) -> BTreeMap<String, Span> {
    let mut includes = BTreeMap::new();
    for directive in DirectiveLine::all(&source.text) {
        if let Some(header) = directive.included() {
            includes.entry(header.name).or_insert_with(|| Span::new(source, directive.range));
        }
    }
    includes
}
