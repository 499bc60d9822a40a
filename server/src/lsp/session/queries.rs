//! Answers to requests, always from the documents' present text.

use std::path::PathBuf;

use tower_lsp_server::ls_types::{CodeAction, CodeActionParams, CodeActionTriggerKind, Uri};

use super::Session;
use crate::lsp::actions;
use crate::lsp::documents::Document;
use crate::syntax::budget;
use crate::workspace::{Repair, is_header};

impl Session {
    /// Checks files until the document's results are complete. `None` if it is not open, or the
    /// request is cancelled.
    pub(super) fn settle(&mut self, uri: &Uri) -> Option<()> {
        while !self.settled()(self.documents.get(uri)?) {
            if budget::is_cancelled() {
                return None;
            }
            self.check_next();
        }
        Some(())
    }

    pub fn code_actions(&mut self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        let uri = &params.text_document.uri;
        self.settle(uri)?;
        let view = self.view(self.documents.get(uri)?);
        let is_on_problem = view.touching(params.range).count()
            + view.compiler_diagnostics_touching(params.range).count()
            > 0;
        let is_unsettled = view.touches_unsettled(params.range);
        let mut offered = Vec::new();
        // Editors ask at every move of the cursor, so the usual answer must cost nothing.
        if is_on_problem || actions::wants_fix_all(&params.context) {
            self.forget_outdated_fixes(uri)?;
            self.settle(uri)?;
            let document = self.documents.get(uri)?;
            offered = actions::offer(
                &self.view(document),
                &self.workspace,
                params.range,
                &params.context,
                || self.repair(document),
            );
        }
        let document = self.documents.get(uri)?;
        let is_invoked = params.context.trigger_kind == Some(CodeActionTriggerKind::INVOKED);
        if actions::may_offer_compile(&params.context, is_on_problem || is_unsettled)
            && let Some(unit) = self.triage_offer(document, is_invoked)
        {
            if is_unsettled && !is_header(&unit) {
                offered.push(actions::confirm(document));
            }
            offered.push(actions::triage(document, &unit));
        }
        Some(offered)
    }

    /// A fix may edit, or depend on, files that its finding does not: in the editor or on disk.
    fn forget_outdated_fixes(&mut self, uri: &Uri) -> Option<()> {
        self.refresh_if_outdated();
        let (path, revision) = (self.documents.get(uri)?.path().to_owned(), self.revision);
        self.forget(|analysis| analysis.reads(&path) && analysis.revision != revision);
        Some(())
    }

    /// Only the document's own findings: a fix on save must not wander into every header.
    fn repair(&self, document: &Document) -> Option<Repair> {
        let units: Vec<PathBuf> =
            self.readers_of(document).map(|analysis| analysis.path.clone()).collect();
        self.workspace
            .repair_where(&units, |finding, fix| {
                fix.is_safe() && finding.span.path() == document.path()
            })
            .ok()
    }
}
