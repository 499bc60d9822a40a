//! Progress bars in the editor.

use std::sync::atomic::{AtomicU64, Ordering};

use tower_lsp_server::ls_types::{
    ProgressToken, WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressEnd,
    WorkDoneProgressReport,
};

use super::outbox::{Notice, Outbox, without_links};

/// Ends when it is dropped.
pub struct Progress {
    pub token: ProgressToken,
    outbox: Outbox,
}

pub enum Style {
    /// Counts up to a known total.
    Percent,
    /// Has a button that cancels it.
    Cancellable,
}

impl Progress {
    pub fn begin(outbox: &Outbox, title: String, style: Style) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let token =
            ProgressToken::String(format!("deice/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        let progress = Self { token, outbox: outbox.clone() };
        progress.send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
            title: without_links(&title),
            cancellable: Some(matches!(style, Style::Cancellable)),
            percentage: matches!(style, Style::Percent).then_some(0),
            message: None,
        }));
        progress
    }

    pub fn report(&self, message: String, percentage: Option<u32>) {
        let report =
            WorkDoneProgressReport { message: Some(message), percentage, cancellable: None };
        self.send(WorkDoneProgress::Report(report));
    }

    fn send(&self, step: WorkDoneProgress) {
        self.outbox.send(Notice::Progress(self.token.clone(), step));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
