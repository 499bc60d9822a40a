//! The message loop. It stands in for the library's, which reorders notifications and loses a reply
//! to a panic.

use std::panic::AssertUnwindSafe;

use anyhow::{Context, Result};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use super::client_process;
use super::frames::{self, Frames};
use super::spellings::Spellings;
use crate::terminal::note;

enum Incoming {
    Request(Request),
    Response(Response),
    /// With the reply that says so.
    Invalid(Response),
}

/// Returns whether the client asked for a shutdown before it left.
pub async fn run(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    client_process: Option<u32>,
) -> Result<bool> {
    let (tell_death, mut deaths) = mpsc::unbounded_channel();
    let watch_client = |id: Option<u32>| {
        let Some(id) = id else { return };
        let tell_death = tell_death.clone();
        client_process::watch(id, move || _ = tell_death.send(()));
    };
    watch_client(client_process);
    let mut frames = read_stdin()?;
    let (mut to_client, mut from_client) = socket.split();
    let (mut spellings, mut waiting, mut was_shut_down) =
        (Spellings::default(), FuturesUnordered::new(), false);
    loop {
        let reply = tokio::select! {
            Some(message) = to_client.next() => {
                send(&message, &spellings)?;
                None
            }
            Some(reply) = waiting.next() => reply,
            _ = deaths.recv() => return Ok(was_shut_down),
            frame = frames.recv() => match frame.map(|frame| classify(frame, &mut spellings)) {
                None => return Ok(was_shut_down),
                Some(Incoming::Request(request)) if request.method() == "exit" => {
                    return Ok(was_shut_down);
                }
                Some(Incoming::Request(request)) => {
                    if request.method() == "initialize" {
                        let id = request.params().and_then(|params| params["processId"].as_u64());
                        watch_client(id.and_then(|id| id.try_into().ok()));
                    }
                    let is_shutdown = request.method() == "shutdown";
                    let mut handler = Box::pin(call(&mut service, request));
                    // Each handler runs up to its first wait before the next starts, which keeps
                    // the client's order.
                    let reply = (&mut handler).now_or_never().unwrap_or_else(|| {
                        waiting.push(handler);
                        None
                    });
                    was_shut_down |= is_shutdown && reply.as_ref().is_some_and(Response::is_ok);
                    reply
                }
                Some(Incoming::Response(response)) => {
                    from_client.send(response).await?;
                    None
                }
                Some(Incoming::Invalid(reply)) => Some(reply),
            },
        };
        if let Some(reply) = reply {
            send(&reply, &spellings)?;
        }
    }
}

fn read_stdin() -> Result<mpsc::UnboundedReceiver<Result<Value, String>>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    let read = move || {
        for frame in Frames::new(std::io::stdin().lock()) {
            if sender.send(frame).is_err() {
                break;
            }
        }
    };
    std::thread::Builder::new()
        .name("stdin".into())
        .spawn(read)
        .context("cannot start the thread that reads stdin")?;
    Ok(receiver)
}

fn classify(frame: Result<Value, String>, spellings: &mut Spellings) -> Incoming {
    let invalid = |id, error, why: String| {
        note(format_args!("deice: a message was dropped: {why}"));
        Incoming::Invalid(Response::from_error(id, Error { message: why.into(), ..error }))
    };
    let mut message = match frame {
        Ok(message) => message,
        Err(why) => return invalid(Id::Null, Error::parse_error(), why),
    };
    spellings.repair(&mut message);
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    let method = message["method"].as_str().unwrap_or_default().to_owned();
    // Such a notification may be ignored, but a request must be refused; the library ignores both.
    if method.starts_with("$/") && id != Id::Null {
        return Incoming::Invalid(Response::from_error(id, Error::method_not_found()));
    }
    if let Some(params) = message.get_mut("params") {
        pare_down(&method, params);
    }
    let parsed = match message.get("method") {
        Some(_) => serde_json::from_value(message).map(Incoming::Request),
        None => serde_json::from_value(message).map(Incoming::Response),
    };
    parsed.unwrap_or_else(|why| {
        invalid(id, Error::invalid_request(), format!("the message is not JSON-RPC: {why}"))
    })
}

/// The library refuses a whole message for one value that it does not know, where the protocol asks
/// to pass over it. So it is not shown the parts that the server does not need from it.
fn pare_down(method: &str, params: &mut Value) {
    match (method, &mut *params) {
        // Some clients send `{}` where no parameters belong.
        ("shutdown" | "deice/releases" | "deice/toolkits", _) => *params = Value::Null,
        ("initialize", Value::Object(fields)) => {
            fields.remove("trace");
            // `Features` reads them from there.
            let capabilities = fields.remove("capabilities");
            fields.insert("capabilities".into(), json!({"experimental": capabilities}));
        }
        ("textDocument/codeAction", Value::Object(fields)) => {
            if let Some(Value::Object(context)) = fields.get_mut("context") {
                context.insert("diagnostics".into(), json!([]));
            }
        }
        _ => {}
    }
}

/// A panic in a handler becomes an error reply.
fn call<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = Option<Response>> + use<S> {
    let id = request.id().cloned();
    AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| match outcome {
        Ok(reply) => reply.ok().flatten(),
        Err(_) => id.map(|id| Response::from_error(id, internal_error())),
    })
}

pub fn internal_error() -> Error {
    let message =
        "deice failed on this request, which is a bug; please report it with the server's log";
    Error { message: message.into(), ..Error::internal_error() }
}

fn send(message: &impl Serialize, spellings: &Spellings) -> Result<()> {
    let mut message = serde_json::to_value(message)?;
    spellings.restore(&mut message);
    frames::write(&mut std::io::stdout().lock(), &message)
        .context("the editor no longer reads the server's output")
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::jsonrpc::Result;
    use tower_lsp_server::ls_types::{InitializeParams, InitializeResult};

    use super::*;

    struct Panicking;

    impl LanguageServer for Panicking {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            panic!("a bug in a handler")
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_panic_in_a_handler_is_answered_with_an_error() {
        let (mut service, _socket) = LspService::new(|_| Panicking);
        let request =
            Request::build("initialize").params(json!({"capabilities": {}})).id(7).finish();
        assert_eq!(
            call(&mut service, request).await,
            Some(Response::from_error(7.into(), internal_error()))
        );
    }
}
