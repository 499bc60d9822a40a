//! A queue of jobs for the one thread that owns some state.

use std::sync::{Arc, Weak, mpsc};

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::Result;

use super::transport::internal_error;

pub type Job<State> = Box<dyn FnOnce(&mut State) + Send>;

pub struct Worker<State>(Arc<mpsc::Sender<Job<State>>>);

/// How the session's own threads reach it. Unlike a `Worker`, it does not keep the session alive.
pub struct Reporter<State>(Weak<mpsc::Sender<Job<State>>>);

impl<State> Clone for Reporter<State> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

impl<State> Reporter<State> {
    pub fn tell(&self, job: impl FnOnce(&mut State) + Send + 'static) {
        if let Some(sender) = self.0.upgrade() {
            Worker(sender).tell(job);
        }
    }
}

pub type Queue<State> = mpsc::Receiver<Job<State>>;

impl<State> Worker<State> {
    pub fn new() -> (Self, Queue<State>) {
        let (sender, receiver) = mpsc::channel();
        (Self(Arc::new(sender)), receiver)
    }

    pub fn reporter(&self) -> Reporter<State> {
        Reporter(Arc::downgrade(&self.0))
    }

    pub fn tell(&self, job: impl FnOnce(&mut State) + Send + 'static) {
        // The thread ends only with the server.
        let _ = self.0.send(Box::new(job));
    }

    /// Queues the question at once. It is skipped if the answer is dropped, as that of a cancelled
    /// request is.
    pub fn ask<T: Send + 'static, Q: FnOnce(&mut State) -> T + Send + 'static>(
        &self,
        question: Q,
    ) -> impl Future<Output = Result<T>> + use<State, T, Q> {
        let (sender, answer) = oneshot::channel();
        self.tell(move |session| {
            if !sender.is_closed() {
                let _ = sender.send(question(session));
            }
        });
        async { answer.await.map_err(|_| internal_error()) }
    }
}
