//! Progress bars in the editor.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::mpsc;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressEnd,
    WorkDoneProgressReport, notification,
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
        let token = ProgressToken::String(format!("deice/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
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
        let report = WorkDoneProgressReport { message: Some(message), percentage, cancellable: None };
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

/// A task for each bar, so that no diagnostic waits for the client to accept a token.
pub fn spawn_delivery(client: Client, token: ProgressToken) -> mpsc::UnboundedSender<WorkDoneProgress> {
    let (sender, mut steps) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        if client.create_work_done_progress(token.clone()).await.is_err() {
            return;
        }
        while let Some(step) = steps.recv().await {
            let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(step) };
            client.send_notification::<notification::Progress>(params).await;
        }
    });
    sender
}
