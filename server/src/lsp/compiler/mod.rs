//! What the compiler itself has said of the code, in a build log or a triage, as opposed to the
//! rules' predictions.

pub mod kept_triage;
pub mod log;
pub mod run;
mod tracker;

use std::path::PathBuf;
use std::sync::Arc;

use tower_lsp_server::ls_types::DiagnosticRelatedInformation;
pub use tracker::Tracker;

use crate::check::Finding;
use crate::facts::Witness;
use crate::rules::Rule;
use crate::rules::fixes::{Change, Fix};
use crate::text::Span;

/// A failure of the compiler, at its place in the code.
#[derive(Clone)]
pub struct CompilerDiagnostic {
    /// The diagnostic's code.
    pub origin: &'static str,
    pub span: Span,
    /// The file that was compiled.
    pub unit: Option<PathBuf>,
    /// The one in which it failed, if known.
    pub configuration: Option<String>,
    pub message: String,
    /// The one that explains it.
    pub rule: Option<Arc<Rule>>,
    /// The code has been edited since, so the failure may be gone.
    pub is_dated: bool,
    pub related: Vec<Witness>,
    /// Where the log has it.
    pub evidence: Option<DiagnosticRelatedInformation>,
    pub fixes: Vec<Fix>,
    /// Ways out that are no edit: a title, and what to do.
    pub advice: Vec<(String, String)>,
}

impl CompilerDiagnostic {
    pub fn new(origin: &'static str, span: &Span, unit: Option<PathBuf>, message: String) -> Self {
        let start = span.range.end - span.text().trim_start().len();
        let span = span.with_range(start..start + span.text().trim().len());
        let (related, fixes, advice) = Default::default();
        Self {
            origin,
            span,
            unit,
            configuration: None,
            message,
            rule: None,
            is_dated: false,
            related,
            evidence: None,
            fixes,
            advice,
        }
    }

    /// In the present text. `None` once its code is edited, or one of its fixes is made.
    pub fn followed(&self, tracker: &mut Tracker) -> Option<Self> {
        let mut now = Self { span: tracker.follow(&self.span)?, ..self.clone() };
        for fix in &mut now.fixes {
            let Change::Source { edits, .. } = &mut fix.change else { continue };
            for edit in edits {
                edit.span = tracker.follow(&edit.span)?;
            }
        }
        let follow = |witness: &Witness| {
            Some(Witness { span: tracker.follow(&witness.span)?, message: witness.message.clone() })
        };
        now.related = self.related.iter().filter_map(follow).collect();
        Some(now)
    }
}

/// A prediction that the compiler got through.
#[derive(Clone)]
pub struct Refutation {
    rule: String,
    pub span: Span,
}

impl Refutation {
    fn of(finding: &Finding) -> Self {
        Self { rule: finding.rule.name().to_owned(), span: finding.span.clone() }
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.span == finding.span
            && self.rule == finding.rule.name()
            && self.span.source.text == finding.span.source.text
    }
}
