//! The analysis thread. It does every queued job before it checks or publishes anything, so edits that arrive
//! during a check coalesce, and the results that they outdate are never sent.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::Result;

use super::session::Session;
use super::transport::internal_error;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Job = Box<dyn FnOnce(&mut Session) + Send>;

pub struct Worker(Arc<mpsc::Sender<Job>>);

/// How the session's own threads reach it. Unlike a `Worker`, it does not keep the session alive.
#[derive(Clone)]
pub struct Reporter(Weak<mpsc::Sender<Job>>);

impl Reporter {
    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        if let Some(sender) = self.0.upgrade() {
            Worker(sender).tell(job);
        }
    }
}

pub struct Queue(mpsc::Receiver<Job>);

impl Worker {
    pub fn new() -> (Self, Queue) {
        let (sender, receiver) = mpsc::channel();
        (Self(Arc::new(sender)), Queue(receiver))
    }

    pub fn reporter(&self) -> Reporter {
        Reporter(Arc::downgrade(&self.0))
    }

    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        // The thread ends only with the server.
        let _ = self.0.send(Box::new(job));
    }

    /// Queues the question at once. It is skipped if the answer is dropped, as that of a cancelled request is.
    pub fn ask<T: Send + 'static, Q: FnOnce(&mut Session) -> T + Send + 'static>(
        &self,
        question: Q,
    ) -> impl Future<Output = Result<T>> + use<T, Q> {
        let (sender, answer) = oneshot::channel();
        self.tell(move |session| {
            if !sender.is_closed() {
                let _ = sender.send(question(session));
            }
        });
        async { answer.await.map_err(|_| internal_error()) }
    }
}

impl Queue {
    /// Returns when the worker is dropped and nothing is left to do.
    pub fn run(self, mut session: Session) {
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        loop {
            for job in self.0.try_iter() {
                contain(|| job(&mut session));
            }
            contain(|| session.publish());
            if Instant::now() >= next_poll {
                contain(|| session.refresh_if_outdated());
                next_poll = Instant::now() + POLL_INTERVAL;
            }
            if contain(|| session.check_next()) == Some(true) {
                continue;
            }
            match self.0.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Ok(job) => drop(contain(|| job(&mut session))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}

/// `None` after a panic, whose message is on stderr, which editors log.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use serde_json::{Value, from_value, json};

    use super::super::features::Features;
    use super::super::outbox::{Notice, Outbox};
    use super::*;

    fn open(session: &mut Session) {
        session.open(from_value(json!({"uri": "untitled:1", "languageId": "cuda", "version": 1, "text": ""})).unwrap());
    }

    fn edit(session: &mut Session, version: i32) {
        let document = json!({"uri": "untitled:1", "version": version});
        session.change(from_value(json!({"textDocument": document, "contentChanges": [{"text": "int x;"}]})).unwrap());
    }

    fn published_versions(worker: Worker, queue: Queue) -> Vec<Value> {
        let reporter = worker.reporter();
        drop(worker);
        let (outbox, mut notices) = Outbox::new();
        queue.run(Session::new(
            Features::of(&Default::default()),
            outbox,
            reporter,
            Vec::new(),
            &json!({"cuda": "12.8"}),
        ));
        let version =
            |notice| if let Notice::Diagnostics(params) = notice { Some(json!(params.version)) } else { None };
        std::iter::from_fn(|| notices.try_recv().ok()).filter_map(version).collect()
    }

    #[test]
    fn edits_that_arrive_during_a_check_coalesce_and_outdate_it() {
        let (worker, queue) = Worker::new();
        worker.tell(open);
        worker.tell(|session| assert!(session.check_next()));
        (2..=9).for_each(|version| worker.tell(move |session| edit(session, version)));
        assert_eq!(published_versions(worker, queue), [9]);
    }

    #[test]
    fn a_panic_costs_one_job() {
        let (worker, queue) = Worker::new();
        let answer = worker.ask::<(), _>(|_| panic!("a bug in a request"));
        worker.tell(open);
        assert_eq!(published_versions(worker, queue), [1]);
        assert_eq!(answer.now_or_never(), Some(Err(internal_error())));
    }
}
