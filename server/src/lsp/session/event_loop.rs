//! The analysis thread. It does every queued job before it checks or publishes anything, so edits
//! that arrive during a check coalesce. They cancel that check, which starts again after them.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::Session;
use crate::lsp::edits::Edits;
use crate::lsp::threads::contain;
use crate::lsp::worker::Queue;
use crate::syntax::budget::cancellable;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

impl Session {
    /// Returns when the worker is dropped and nothing is left to do.
    pub fn run(mut self, queue: Queue<Self>, edits: &Arc<Edits>) {
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        loop {
            let (edits, started) = (Arc::clone(edits), edits.now());
            for job in queue.try_iter() {
                contain(|| job(&mut self));
            }
            contain(|| self.publish());
            if Instant::now() >= next_poll {
                contain(|| self.refresh_if_outdated());
                contain(|| self.look_at_records());
                next_poll = Instant::now() + POLL_INTERVAL;
            }
            let is_outdated = move || edits.now() != started;
            if contain(|| cancellable(is_outdated, || self.check_next())) == Some(true) {
                continue;
            }
            match queue.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Ok(job) => drop(contain(|| job(&mut self))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::lsp::features::Features;
    use crate::lsp::outbox::{Notice, Outbox};
    use crate::lsp::transport::internal_error;
    use crate::lsp::worker::Worker;

    fn open(session: &mut Session) {
        session.open(
            from_value(
                json!({"uri": "untitled:1", "languageId": "cuda", "version": 1, "text": ""}),
            )
            .unwrap(),
        );
    }

    fn edit(session: &mut Session, version: i32) {
        let document = json!({"uri": "untitled:1", "version": version});
        session.change(
            from_value(json!({"textDocument": document, "contentChanges": [{"text": "int x;"}]}))
                .unwrap(),
        );
    }

    fn published_versions(worker: Worker<Session>, queue: Queue<Session>) -> Vec<Value> {
        let reporter = worker.reporter();
        drop(worker);
        let (outbox, mut notices) = Outbox::new();
        Session::new(
            Features::of(&Default::default()),
            outbox,
            Arc::default(),
            reporter,
            Vec::new(),
            &json!({"cuda": "12.8"}),
        )
        .run(queue, &Arc::default());
        let version = |notice| {
            if let Notice::Diagnostics(params) = notice {
                Some(json!(params.version))
            } else {
                None
            }
        };
        std::iter::from_fn(|| notices.try_recv().ok()).filter_map(version).collect()
    }

    #[test]
    fn edits_that_arrive_during_a_check_coalesce_and_outdate_it() {
        let (worker, queue) = Worker::new();
        worker.tell(open);
        let has_checked = worker.ask(Session::check_next);
        for version in 2..=9 {
            worker.tell(move |session| edit(session, version));
        }
        assert_eq!(published_versions(worker, queue), [9]);
        assert_eq!(has_checked.now_or_never(), Some(Ok(true)));
    }

    #[test]
    fn a_cancelled_check_leaves_no_result_and_runs_again() {
        let (worker, queue) = Worker::new();
        worker.tell(open);
        let tries = worker.ask(|session| {
            let cancelled = cancellable(|| true, || session.check_next());
            [cancelled, session.check_next(), session.check_next()]
        });
        assert_eq!(published_versions(worker, queue), [1]);
        assert_eq!(tries.now_or_never(), Some(Ok([true, true, false])));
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
