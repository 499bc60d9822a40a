//! The commands of `workspace/executeCommand`.

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::{ExecuteCommandParams, Uri};

use crate::driver::toolkits::NoCompiler;
use crate::driver::{Cancel, TimedOut};

/// Shows its one argument to the user.
pub const SHOW_ADVICE: &str = "deice.showAdvice";
pub const TRIAGE: &str = "deice.triage";
pub const CONFIRM: &str = "deice.confirm";
const CANCEL_TRIAGE: &str = "deice.cancelTriage";
const LOAD_LOG: &str = "deice.loadLog";
const CLEAR: &str = "deice.clear";

pub const ALL: [&str; 6] = [SHOW_ADVICE, TRIAGE, CANCEL_TRIAGE, LOAD_LOG, CLEAR, CONFIRM];

/// The protocol's `RequestFailed`, which the library lacks.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub enum Command {
    ShowAdvice(String),
    Triage(Uri),
    Confirm(Uri),
    CancelTriage,
    LoadLog(Uri),
    Clear,
}

impl Command {
    pub fn parse(
        ExecuteCommandParams { command, arguments, .. }: &ExecuteCommandParams,
    ) -> Result<Self> {
        let uri = |text: &str| {
            let valid = super::spellings::encoded(text);
            let uri = valid.as_deref().unwrap_or(text).parse();
            uri.map_err(|_| {
                Error::invalid_params(format!("`{command}` takes a URI, and `{text}` is none"))
            })
        };
        Ok(match (command.as_str(), &arguments[..]) {
            (SHOW_ADVICE, [Value::String(advice)]) => Self::ShowAdvice(advice.clone()),
            (TRIAGE, [Value::String(file)]) => Self::Triage(uri(file)?),
            (CONFIRM, [Value::String(file)]) => Self::Confirm(uri(file)?),
            (LOAD_LOG, [Value::String(file)]) => Self::LoadLog(uri(file)?),
            (CANCEL_TRIAGE, []) => Self::CancelTriage,
            (CLEAR, []) => Self::Clear,
            _ => {
                return Err(Error::invalid_params(format!(
                    "the commands are `{TRIAGE}`, `{CONFIRM}` and `{LOAD_LOG}` with a URI, \
                     `{SHOW_ADVICE}` with a string, `{CANCEL_TRIAGE}` and `{CLEAR}`"
                )));
            }
        })
    }
}

/// A command that goes on in the background. The client gets its reply when this is finished or
/// dropped.
pub struct PendingCommand {
    pub cancel: Cancel,
    reply: oneshot::Sender<Error>,
}

impl PendingCommand {
    /// Also returns the future of the reply. Dropping that, as the cancel of a request does,
    /// cancels the command.
    pub fn new() -> (Self, impl Future<Output = Result<()>>) {
        struct CancelOnDrop(Cancel);
        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let (cancel, (reply, failure)) = (Cancel::default(), oneshot::channel());
        let guard = CancelOnDrop(cancel.clone());
        let outcome = async move {
            let _guard = guard;
            failure.await.map_or(Ok(()), Err)
        };
        (Self { cancel, reply }, outcome)
    }

    pub fn fail(self, why: &anyhow::Error) {
        let message = super::outbox::without_links(&in_editors_words(why)).into();
        // It tells the client to offer the toolkits.
        let data = why.is::<NoCompiler>().then(|| json!({"needsCompiler": true}));
        // The client may have stopped waiting.
        let _ = self.reply.send(Error { code: REQUEST_FAILED, message, data });
    }
}

pub fn in_editors_words(why: &anyhow::Error) -> String {
    if let Some(TimedOut(limit)) = why.downcast_ref() {
        return format!(
            "The compiler neither ended nor used up its CPU time in {} s. Free the machine, \
             or run `deice triage --wall-seconds` in a terminal.",
            limit.as_secs()
        );
    }
    match why.downcast_ref() {
        Some(NoCompiler::NotFound { .. }) => {
            "No nvcc was found. Pick a toolkit, or set `deice.nvcc` to its path.".into()
        }
        Some(NoCompiler::DoesNotRun(path)) => {
            format!(
                "{} does not run as an nvcc. Pick a toolkit, or correct the setting `deice.nvcc`.",
                path.display()
            )
        }
        None => format!("{why:#}"),
    }
}
