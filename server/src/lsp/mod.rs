//! The language server.
//!
//! One thread reads frames; one runs the message loop (`transport`, `backend`) and never waits for
//! an analysis; one owns the `session` and takes its work from a queue, in the client's order
//! (`worker`); one checks the files that are not open (`project`). A triage, and the reading of a
//! log, each get one more (`compiler`).

mod actions;
mod backend;
mod client_process;
mod commands;
mod compiler;
mod configuration;
mod convert;
mod diagnostics;
mod documents;
mod edits;
mod features;
mod frames;
mod hovers;
mod outbox;
mod pages;
mod progress;
mod project;
mod session;
mod spellings;
mod status;
mod threads;
mod transport;
mod uri;
mod watched;
mod worker;

use anyhow::{Context, Result};
use backend::Backend;
use tower_lsp_server::LspService;

use crate::signals::on_interrupt;

/// Serves one client until it exits, closes stdin or dies. Returns whether it asked for a shutdown
/// first.
pub fn serve(client_process: Option<u32>) -> Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .context("cannot start the message loop")?;
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .custom_method("deice/releases", Backend::releases)
        .custom_method("deice/toolkits", Backend::toolkits)
        .finish();
    // Compilers run in groups of their own, which a signal to the server or to its terminal would
    // miss.
    let on_signal = || {
        compiler::run::stop_for_good();
        std::process::exit(1)
    };
    on_interrupt(on_signal)?;
    let ending = runtime.block_on(transport::run(service, socket, client_process));
    compiler::run::stop_for_good();
    ending
}
