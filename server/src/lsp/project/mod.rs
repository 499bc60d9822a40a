//! Checks the files of the workspace folders as they are on disk. It has a thread and a `Workspace`
//! of its own, so an open file never waits for it.

mod check;
mod pass;
mod results;
mod snapshot;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use check::ProjectCheck;
use tower_lsp_server::ls_types::Diagnostic;

use super::compiler::Refutation;
use super::features::Features;
use super::outbox::Outbox;
use super::uri::Root;
use crate::lsp::threads::{contain, spawn_for_analysis};
use crate::workspace::{KeptAnswers, Override, Settings};

/// What to check. With no roots the check is off.
#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    pub settings: Settings,
    pub roots: Vec<Root>,
}

/// What the project's check knows of one file.
#[derive(Clone, Default, PartialEq)]
pub struct Summary {
    pub diagnostics: Vec<Diagnostic>,
    /// A few units that between them give all its findings.
    pub sample_units: Vec<PathBuf>,
    /// A source that includes it.
    pub includer: Option<PathBuf>,
}

enum Order {
    Follow(Box<Plan>),
    Look,
    Withdraw(PathBuf, Vec<Refutation>),
    TakeAnswers(Option<Arc<KeptAnswers>>),
}

/// What the project's check has to tell the session.
pub enum News {
    /// Files have come or gone.
    FilesChanged,
    Overrides(Vec<Override>),
    Summaries(Vec<(PathBuf, Summary)>),
    /// Its progress bar ends when this is dropped, which must be after the last diagnostic is sent.
    PassEnded(pass::Pass),
}

pub type Listener = Box<dyn Fn(News) + Send>;

/// The thread ends when this is dropped.
pub struct Project(mpsc::Sender<Order>);

impl Project {
    pub fn start(features: Features, outbox: Outbox, listener: Listener) -> Self {
        let (sender, orders) = mpsc::channel();
        let work = move || {
            run(
                ProjectCheck::new(features, outbox, listener),
                &orders,
                Pace::new(features.watches_files),
            )
        };
        spawn_for_analysis("project", work);
        Self(sender)
    }

    pub fn follow(&self, plan: Plan) {
        self.order(Order::Follow(Box::new(plan)));
    }

    /// Something on disk has probably changed.
    pub fn look(&self) {
        self.order(Order::Look);
    }

    /// Hides these findings of a unit, in place of those that were hidden before.
    pub fn withdraw(&self, unit: &Path, refuted: Vec<Refutation>) {
        self.order(Order::Withdraw(unit.to_owned(), refuted));
    }

    /// Settles a unit by what the compiler said. `None` forgets all that it has said.
    pub fn take_answers(&self, kept: Option<Arc<KeptAnswers>>) {
        self.order(Order::TakeAnswers(kept));
    }

    fn order(&self, order: Order) {
        // If the thread could not start, open files are still checked.
        let _ = self.0.send(order);
    }
}

fn run(mut check: ProjectCheck, orders: &Receiver<Order>, mut pace: Pace) {
    loop {
        let wait = if check.is_busy() { Duration::ZERO } else { pace.until_next_look() };
        match orders.recv_timeout(wait) {
            Ok(Order::Follow(plan)) => {
                contain(|| check.follow(*plan));
                pace.restart();
            }
            Ok(Order::Withdraw(unit, refuted)) => drop(contain(|| check.withdraw(&unit, refuted))),
            Ok(Order::TakeAnswers(kept)) => check.take_answers(kept),
            Ok(Order::Look) => pace.is_prompted = true,
            Err(RecvTimeoutError::Timeout) => {
                if pace.until_next_look().is_zero() {
                    let started = Instant::now();
                    contain(|| check.look());
                    pace.note_look(started.elapsed());
                }
                contain(|| check.step());
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// When to scan the disk for changes. A scan walks the whole project, so a large one is scanned
/// less often.
struct Pace {
    /// The pause after a look, as a multiple of its cost.
    rest: u32,
    last_look: Instant,
    /// Of the quickest look: the others were slowed by a cold disk or a busy machine.
    cost: Option<Duration>,
    is_prompted: bool,
}

impl Pace {
    const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
    const REST_WHEN_PROMPTED: u32 = 3;

    /// Even a client that watches files misses those outside its folders.
    fn new(client_watches: bool) -> Self {
        Self {
            rest: if client_watches { 300 } else { 50 },
            last_look: Instant::now(),
            cost: None,
            is_prompted: false,
        }
    }

    fn restart(&mut self) {
        (self.cost, self.is_prompted) = (None, true);
    }

    fn note_look(&mut self, cost: Duration) {
        self.cost = Some(self.cost.map_or(cost, |quickest| quickest.min(cost)));
        (self.last_look, self.is_prompted) = (Instant::now(), false);
    }

    fn until_next_look(&self) -> Duration {
        let cost = self.cost.unwrap_or_default();
        let pause = if self.is_prompted {
            cost * Self::REST_WHEN_PROMPTED
        } else {
            (cost * self.rest).max(Self::SHORTEST_PAUSE)
        };
        pause.saturating_sub(self.last_look.elapsed())
    }
}
