//! Notifications to the client, in one queue, so that none overtakes another.

use std::collections::HashMap;

use tokio::sync::mpsc;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{
    MessageType, ProgressParams, ProgressParamsValue, ProgressToken, PublishDiagnosticsParams,
    WorkDoneProgress, notification,
};

use super::status::Status;

#[derive(Debug)]
pub enum Notice {
    Diagnostics(PublishDiagnosticsParams),
    Status(Status),
    Show(MessageType, String),
    Log(MessageType, String),
    Progress(ProgressToken, WorkDoneProgress),
}

#[derive(Clone)]
pub struct Outbox(mpsc::UnboundedSender<Notice>);

impl Outbox {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Notice>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn send(&self, notice: Notice) {
        // The queue closes only when the client has left.
        let _ = self.0.send(notice);
    }
}

pub async fn deliver(
    mut notices: mpsc::UnboundedReceiver<Notice>,
    client: Client,
    shows_progress: bool,
) {
    let mut bars = HashMap::new();
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Diagnostics(params) => {
                client.send_notification::<PublishDiagnostics>(params).await
            }
            Notice::Status(status) => client.send_notification::<Status>(status).await,
            Notice::Show(level, text) => client.show_message(level, without_links(&text)).await,
            Notice::Log(level, text) => client.log_message(level, text).await,
            Notice::Progress(..) if !shows_progress => {}
            Notice::Progress(token, step) => {
                let bar = bars
                    .remove(&token)
                    .unwrap_or_else(|| spawn_progress_delivery(client.clone(), token.clone()));
                let goes_on = !matches!(step, WorkDoneProgress::End(_));
                // This fails if the client has refused the token.
                let _ = bar.send(step);
                if goes_on {
                    bars.insert(token, bar);
                }
            }
        }
    }
}

/// A message may quote a project's files, and VS Code would make a link of `[text](command:…)` in
/// it.
pub fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

/// A task for each bar, so that no diagnostic waits for the client to accept a token.
fn spawn_progress_delivery(
    client: Client,
    token: ProgressToken,
) -> mpsc::UnboundedSender<WorkDoneProgress> {
    let (sender, mut steps) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        if client.create_work_done_progress(token.clone()).await.is_err() {
            return;
        }
        while let Some(step) = steps.recv().await {
            let params =
                ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(step) };
            client.send_notification::<notification::Progress>(params).await;
        }
    });
    sender
}
