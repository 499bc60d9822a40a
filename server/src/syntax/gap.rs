//! Something that was not analysed. Gaps are shown, so that silence means clean.

use crate::text::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub kind: GapKind,
    pub span: Span,
    pub reason: String,
    /// Set if the other rules are not affected.
    pub rule: Option<String>,
    /// The name of a header that was not found.
    pub header: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// deice itself failed.
    Internal,
    Settings,
    /// A build file could not be understood.
    Build,
    UnknownRelease,
    /// A release that the file is checked for rejects one of its architectures.
    RejectedArchitecture,
    /// A source or a header is there, but cannot be read.
    Unreadable,
    MissingHeader,
    /// An `#if` could not be decided, or an `#error` is reached.
    Preprocessor,
    Parse,
    /// One rule's construct is here, with a value or by a way that was not worked out.
    Undecided,
    /// The compiler was asked, and failed in a way that no rule knows.
    Compiler,
    /// Any other limit on size, depth or steps.
    Limit,
}

impl Gap {
    pub fn new(kind: GapKind, span: Span, reason: impl Into<String>) -> Self {
        Self { kind, span, reason: reason.into(), rule: None, header: None }
    }

    /// Whether the real compiler can tell if anything was missed here.
    pub fn awaits_compiler(&self) -> bool {
        use GapKind::*;
        matches!(self.kind, MissingHeader | Preprocessor | Parse | Undecided | Limit)
    }
}
