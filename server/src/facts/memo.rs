//! Caches answers, and shares them among the passes over one file.
//!
//! Passes mostly read the same declarations. Those that read the very same text form a view. Each
//! answer records the views that agree on everything it depends on, and those views reuse it.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::evaluation::Used;
use super::{Mode, Program};
use crate::syntax::budget::Cut;
use crate::syntax::{Unit, budget};

/// A bit for each view.
type ViewSet = u64;

/// What looking an answer up costs, in steps through a tree.
const RECALL_STEPS: usize = 8;

/// The most views that one program can have.
pub const MAX_VIEWS: usize = ViewSet::BITS as usize - 1;

/// The last bit is no view. An answer has it if it also holds after an edit to a declaration that
/// no names link it to; see `syntax::Ripple`.
const EDITED_ELSEWHERE: ViewSet = 1 << MAX_VIEWS;

/// A file as some of its passes see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub unit: &'a Unit,
    pub mode: Mode,
}

pub(super) struct Views<'a> {
    all: Vec<View<'a>>,
    /// For each view, if they were given: see `Program::host_units`.
    hosts: Vec<Vec<&'a Unit>>,
    current: Cell<usize>,
    /// The views that agree on everything that the current question has looked at so far.
    agreeing: Cell<ViewSet>,
}

impl<'a> Views<'a> {
    pub fn new(all: Vec<View<'a>>) -> Self {
        assert!((1..=MAX_VIEWS).contains(&all.len()));
        Self { all, hosts: Vec::new(), current: Cell::new(0), agreeing: Cell::new(ViewSet::MAX) }
    }

    fn narrow(&self, to: ViewSet) {
        self.agreeing.set(self.agreeing.get() & to);
    }
}

/// An answer keeps its index, so that its key is hashed once even when it has to be worked out.
pub(super) struct Memo<K, V>(RefCell<IndexMap<K, Answer<V>, FxBuildHasher>>);

#[derive(Default)]
struct Answer<V> {
    value: V,
    /// The views that it holds in.
    views: ViewSet,
    /// The limit that cut it short, and how much of the limits was used up when it was asked.
    cut: Option<(Cut, Used)>,
}

/// While an answer is computed, the default value stands in for it. This guard invalidates that
/// placeholder if the task is abandoned.
struct Pending<'a, K, V>(&'a Memo<K, V>, usize);

impl<K, V> Drop for Pending<'_, K, V> {
    fn drop(&mut self) {
        let Self(memo, place) = *self;
        memo.0.borrow_mut()[place].views = 0;
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<'a> Program<'a> {
    /// Later questions are about the view with this index.
    pub fn set_view(&self, view: usize) {
        self.views.current.set(view);
    }

    /// The current view's unit. An answer that uses it is shared with no other view, so prefer
    /// `ask_view`.
    pub fn unit(&self) -> &'a Unit {
        self.views.narrow(1 << self.views.current.get());
        self.views.all[self.views.current.get()].unit
    }

    /// Like `unit`, for code that goes through it only by the names that link its declarations.
    pub fn unit_by_names(&self) -> &'a Unit {
        self.views.narrow(1 << self.views.current.get() | EDITED_ELSEWHERE);
        self.views.all[self.views.current.get()].unit
    }

    /// Runs a task, and says whether it looked at the unit as a whole, through `unit` or `host_units`.
    pub fn watch_for_whole_unit<T>(&self, task: impl FnOnce() -> T) -> (T, bool) {
        self.views.agreeing.set(ViewSet::MAX);
        let value = task();
        (value, self.views.agreeing.get() & EDITED_ELSEWHERE == 0)
    }

    /// Gives each view its `host_units`.
    pub fn with_host_units(mut self, hosts: Vec<Vec<&'a Unit>>) -> Self {
        self.views.hosts = hosts;
        self
    }

    /// The file as the host compiler reads it, in the builds whose host code must agree with the
    /// current view. It is empty if some build has no host pass, or takes its stub from another
    /// architecture.
    pub fn host_units(&self) -> &[&'a Unit] {
        let current = self.views.current.get();
        self.views.narrow(1 << current);
        self.views.hosts.get(current).map_or(&[], Vec::as_slice)
    }

    pub fn mode(&self) -> Mode {
        self.ask_view(|view| view.mode)
    }

    /// Asks the current view, and stops sharing the current answer with the views that disagree.
    pub fn ask_view<T: PartialEq>(&self, question: impl Fn(View<'a>) -> T) -> T {
        let Views { all, current, agreeing, .. } = &self.views;
        let answer = question(all[current.get()]);
        for (index, &view) in all.iter().enumerate() {
            let has_agreed = index != current.get() && agreeing.get() & (1 << index) != 0;
            if has_agreed && question(view) != answer {
                self.views.narrow(!(1 << index));
            }
        }
        answer
    }

    /// Returns the cached answer, or computes it. A question that depends on itself gets the
    /// default answer.
    ///
    /// An answer that a limit cut short is not final: it is worked out again by a question that has
    /// more room.
    pub(super) fn recall<K: Hash + Eq, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        budget::spend(RECALL_STEPS);
        let (views, used) = (&self.views, self.evaluation.used());
        let mut answers = memo.0.borrow_mut();
        let entry = answers.entry(key);
        let place = entry.index();
        let known = entry.or_default();
        let is_for_this_view = known.views & (1 << views.current.get()) != 0;
        if is_for_this_view && known.cut.is_none_or(|(_, used_then)| used.is_at_least(used_then)) {
            views.narrow(known.views);
            if let Some((cut, _)) = known.cut {
                cut.note();
            }
            return known.value.clone();
        }
        *known = Answer { views: ViewSet::MAX, ..Answer::default() };
        drop(answers);

        let pending = Pending(memo, place);
        let outer = views.agreeing.replace(ViewSet::MAX);
        let frame = self.locals.new_frame();
        let (value, cut) = budget::watch_for_cuts(compute);
        drop(frame);
        drop(pending);
        if let Some(cut) = cut {
            cut.note();
        }
        let cut = cut.map(|cut| (cut, used));
        memo.0.borrow_mut()[place] =
            Answer { value: value.clone(), views: views.agreeing.get(), cut };
        views.narrow(outer);
        value
    }
}
