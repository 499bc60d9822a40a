//! Makes as many changes as leave the failure in place, with few probes.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::preprocess::Start;
use super::prune::Pruner;
use super::{Check, Interestingness, simplify};
use crate::triage::outline::Outline;
use crate::triage::probe::Answer;
use crate::triage::splice::{Splice, spliced};

const MAX_ROUNDS: usize = 8;
/// A change that loses the failure is not tried again. One that breaks the code is tried once more,
/// since what depended on it may have gone.
const MAX_STRIKES: u8 = 2;

/// Splices that only make sense together.
pub type Change = Vec<Splice>;

pub struct Reducer<'a> {
    interestingness: &'a Interestingness<'a>,
    layout: Layout,
    /// Until the first pass has used its seeds.
    start: Option<&'a Start>,
    /// Each text that failed like the original, the smallest last.
    history: Vec<String>,
    /// Every step must pass these.
    checks: Vec<Check>,
    strikes: FxHashMap<u64, u8>,
    probes_left: usize,
    on_better: &'a dyn Fn(&str) -> Result<()>,
}

/// The changes of one pass, by number, over the text that the pass began with.
struct PassState<'a> {
    /// The text with some changes made.
    render: &'a dyn Fn(&[usize]) -> String,
    /// Tells a change from the others, in any later text too.
    key: &'a dyn Fn(usize) -> u64,
    made: Vec<usize>,
}

impl<'a> Reducer<'a> {
    pub fn new(
        interestingness: &'a Interestingness,
        start: &'a Start,
        probes: usize,
        on_better: &'a dyn Fn(&str) -> Result<()>,
    ) -> Result<Self> {
        let (layout, strikes) = (start.layout, FxHashMap::default());
        let history = vec![layout.of(&start.text)];
        on_better(&history[0])?;
        Ok(Self {
            interestingness,
            layout,
            start: Some(start),
            history,
            checks: Vec::new(),
            strikes,
            probes_left: probes,
            on_better,
        })
    }

    pub fn best(&self) -> &str {
        self.history.last().expect("the start is never dropped")
    }

    pub fn run(&mut self) -> Result<()> {
        if let Some(start) = self.start.take() {
            self.prune(&start.text, &start.seeds)?;
        }
        for _ in 0..MAX_ROUNDS {
            let steps = self.history.len();
            for pass in simplify::PASSES {
                let text = self.best().to_owned();
                self.change(&text, pass(&Outline::of(&text)))?;
                let changed = self.best().to_owned();
                self.prune(&changed, &[])?;
            }
            if self.history.len() == steps {
                break;
            }
        }
        Ok(())
    }

    /// Bisects the history for a late text that passes a check, goes back to it, and holds all
    /// further steps to that check. Returns false if not even the first text passes.
    pub fn go_back_for(&mut self, check: Check) -> Result<bool> {
        if !self.interestingness.passes(check, &self.history[0])? {
            return Ok(false);
        }
        self.checks.push(check);
        let (mut good, mut bad) = (0, self.history.len() - 1);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if self.is_valid(&self.history[middle])? {
                good = middle;
            } else {
                bad = middle;
            }
        }
        self.history.truncate(good + 1);
        (self.on_better)(self.best())?;
        Ok(true)
    }

    fn is_valid(&self, text: &str) -> Result<bool> {
        for &check in &self.checks {
            if !self.interestingness.passes(check, text)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn prune(&mut self, text: &str, seeds: &[usize]) -> Result<()> {
        let outline = Outline::of(text);
        let pruner = Pruner::new(&outline);
        let (render, key) = (|pieces: &[usize]| pruner.without(pieces), |piece| pruner.key(piece));
        let mut pass = PassState { render: &render, key: &key, made: Vec::new() };
        let mut pieces = pruner.candidates(seeds);
        pieces.retain(|&piece| self.is_worth_trying(key(piece)));
        self.bisect(&mut pass, &pieces)
    }

    fn change(&mut self, text: &str, changes: Vec<Change>) -> Result<()> {
        let render = |numbers: &[usize]| {
            let mut splices: Vec<Splice> = Vec::new();
            for change in numbers.iter().map(|&number| &changes[number]) {
                let overlaps = |(new, _): &Splice| {
                    splices.iter().any(|(old, _)| old.start < new.end && new.start < old.end)
                };
                if !change.iter().any(overlaps) {
                    splices.extend_from_slice(change);
                }
            }
            spliced(text, splices)
        };
        let key = |number: usize| {
            let (range, new) = &changes[number][0];
            let before = text[..range.start].rsplit('\n').next().unwrap_or_default().trim_start();
            let old: String = text[range.clone()].split_whitespace().collect();
            xxhash_rust::xxh3::xxh3_64(format!("{before}\0{old}\0{new}").as_bytes())
        };
        let numbers: Vec<usize> =
            (0..changes.len()).filter(|&number| self.is_worth_trying(key(number))).collect();
        self.bisect(&mut PassState { render: &render, key: &key, made: Vec::new() }, &numbers)
    }

    fn is_worth_trying(&self, key: u64) -> bool {
        self.strikes.get(&key).is_none_or(|&strikes| strikes < MAX_STRIKES)
    }

    /// Tries all the changes at once, and if that loses the failure, each half. The later half
    /// comes first, since code uses what comes before it.
    fn bisect(&mut self, pass: &mut PassState, changes: &[usize]) -> Result<()> {
        if changes.is_empty() || self.probes_left == 0 {
            return Ok(());
        }
        let all = [&pass.made, changes].concat();
        let text = self.layout.of(&(pass.render)(&all));
        if text == self.best() {
            return Ok(());
        }
        match (self.attempt(text)?, changes) {
            (Answer::Same, _) => pass.made = all,
            (answer, &[only]) => {
                let strikes = if answer == Answer::Invalid { 1 } else { MAX_STRIKES };
                *self.strikes.entry((pass.key)(only)).or_default() += strikes;
            }
            (_, [_, _, _]) => {
                for one in changes.chunks(1).rev() {
                    self.bisect(pass, one)?;
                }
            }
            _ => {
                let (earlier, later) = changes.split_at(changes.len() / 2);
                self.bisect(pass, later)?;
                self.bisect(pass, earlier)?;
            }
        }
        Ok(())
    }

    fn attempt(&mut self, text: String) -> Result<Answer> {
        let runs = self.interestingness.probe.runner.monitor.runs();
        let answer = self.interestingness.ask(&text)?;
        // An answer from the cache is free.
        if self.interestingness.probe.runner.monitor.runs() > runs {
            self.probes_left -= 1;
        }
        if answer != Answer::Same {
            return Ok(answer);
        }
        if !self.is_valid(&text)? {
            return Ok(Answer::Different);
        }
        (self.on_better)(&text)?;
        self.history.push(text);
        Ok(Answer::Same)
    }
}
