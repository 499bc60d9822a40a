//! Finds the pieces that a failure needs, by taking out the others.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::triage::monitor::in_parallel;
use crate::triage::outline::{Kind, Outline, Uses};
use crate::triage::probe::{Answer, Certainty};

/// Each piece that is found costs a bisection. Past these counts, the rest of a round's pieces just
/// stay.
const MAX_NEEDED: usize = 12;
const MAX_ONLY_FOR_VALIDITY: usize = 3;

pub struct Bisection<'a> {
    pub outline: &'a Outline<'a>,
    pub uses: &'a Uses<'a>,
    pub ask: &'a (dyn Fn(&str, Certainty) -> Result<Answer> + Sync),
    /// How many probes run at once. Each one more saves less time, at the same cost.
    pub width: usize,
    /// The text still fails without all of these.
    pub gone: BTreeSet<usize>,
    /// Without one of these, the text was valid and did not fail in the same way.
    pub needed: Vec<usize>,
}

impl Bisection<'_> {
    /// Takes out function bodies, then statements of the needed bodies, then declarations. After an
    /// error, what was found so far stays. `first_guess` has the pieces that may be enough to fail.
    pub fn run(&mut self, first_guess: &FxHashSet<usize>) -> Result<()> {
        let (outline, uses) = (self.outline, self.uses);
        let bodies: Vec<usize> = outline
            .of_kind(Kind::Body)
            .filter(|&body| !outline.pieces[body].own.is_empty() || self.has_children(body))
            .collect();
        let (plain, fixed): (Vec<usize>, Vec<usize>) =
            bodies.into_iter().partition(|&body| outline.can_empty(body));
        let likely = |kept: &[usize]| {
            if kept.is_empty() {
                first_guess.clone()
            } else {
                uses.reached_from(kept, &BTreeSet::new(), usize::MAX)
            }
        };
        self.minimise(&plain, false, &likely)?;

        let no_guess = |_: &[usize]| FxHashSet::default();
        let needed_bodies = self.needed.clone();
        for &body in needed_bodies.iter().rev() {
            self.minimise(&self.statements_of(body), true, &no_guess)?;
        }

        let around_needed: FxHashSet<usize> =
            self.needed.iter().flat_map(|&piece| outline.ancestors(piece)).collect();
        let is_optional = |&piece: &usize| match outline.pieces[piece].kind {
            _ if around_needed.contains(&piece) => false,
            Kind::Initializer => true,
            // What has no name may be used unseen.
            Kind::Record | Kind::Function | Kind::Declaration if outline.name(piece).is_none() => {
                needed_bodies.is_empty() && !outline.has(piece, &["using", "operator"])
            }
            Kind::Record | Kind::Function | Kind::Declaration => {
                !outline.has(piece, &["using"]) || outline.has(piece, &["="])
            }
            _ => false,
        };
        self.minimise(
            &(0..outline.pieces.len()).filter(is_optional).collect::<Vec<_>>(),
            false,
            &no_guess,
        )?;

        // The bodies that their users depend on can only lose statements.
        let reached = uses.reached_from(&self.needed, &self.gone, usize::MAX);
        let statements = fixed
            .iter()
            .filter(|body| reached.contains(body))
            .flat_map(|&body| self.statements_of(body));
        self.minimise(
            &statements.filter(|&statement| !self.holds_return(statement)).collect::<Vec<_>>(),
            false,
            &no_guess,
        )
    }

    fn has_children(&self, piece: usize) -> bool {
        self.outline.pieces[piece].end > piece + 1
    }

    fn holds_return(&self, piece: usize) -> bool {
        (piece..self.outline.pieces[piece].end).any(|inner| self.outline.has(inner, &["return"]))
    }

    fn statements_of(&self, body: usize) -> Vec<usize> {
        (body + 1..self.outline.pieces[body].end).collect()
    }

    /// Finds which of `units` the failure needs, and marks the others as gone.
    ///
    /// Each round bisects for the shortest prefix of the candidates that still fails. The last unit
    /// of that prefix is needed, so it is kept, and the next round searches the units before it.
    /// `likely` guesses which units go with those kept, and one probe tests the guess.
    /// `is_one_needed` saves the first probe, where the failure is known to need some unit.
    fn minimise(
        &mut self,
        units: &[usize],
        is_one_needed: bool,
        likely: &dyn Fn(&[usize]) -> FxHashSet<usize>,
    ) -> Result<()> {
        let (mut kept, mut candidates, mut only_for_validity) = (Vec::new(), units.to_vec(), 0);
        while kept.len() < MAX_NEEDED && only_for_validity < MAX_ONLY_FOR_VALIDITY {
            let removed = self.removal(units, &kept);
            candidates.retain(|unit| removed.contains(unit));
            if candidates.is_empty() {
                break;
            }
            let without = if is_one_needed && kept.is_empty() {
                Answer::Passes
            } else {
                self.try_keeping(units, &kept, &[], Certainty::Settled)?
            };
            if without == Answer::Same {
                candidates.clear();
                break;
            }
            let guess = likely(&kept);
            let guess: Vec<usize> =
                candidates.iter().copied().filter(|unit| guess.contains(unit)).collect();
            if !guess.is_empty()
                && guess.len() * 2 < candidates.len()
                && self.try_keeping(units, &kept, &guess, Certainty::Screening)? == Answer::Same
            {
                candidates = guess;
            }
            let (length, one_less) =
                self.shortest_failing_prefix(units, &kept, &candidates, without)?;
            let found = candidates[length - 1];
            candidates.truncate(length - 1);
            kept.push(found);
            if one_less == Answer::Invalid {
                only_for_validity += 1;
            } else {
                self.needed.push(found);
            }
        }
        self.gone.extend(self.removal(units, &[kept, candidates].concat()));
        Ok(())
    }

    /// Returns the prefix's length, and the answer for a prefix that is one shorter. The caller
    /// knows that the text fails with all the candidates, and that with none the answer is
    /// `for_none`.
    fn shortest_failing_prefix(
        &self,
        units: &[usize],
        kept: &[usize],
        candidates: &[usize],
        for_none: Answer,
    ) -> Result<(usize, Answer)> {
        let mut length = candidates.len();
        loop {
            length = self.bisect(units, kept, &candidates[..length])?;
            if length == 1 {
                return Ok((length, for_none));
            }
            // A flaky crash that did not show makes the bisection end on too long a prefix. If that
            // happened, the prefix that is one shorter fails too, so it gets more runs.
            match self.try_keeping(units, kept, &candidates[..length - 1], Certainty::Settled)? {
                Answer::Same => length -= 1,
                answer => return Ok((length, answer)),
            }
        }
    }

    /// The least number of candidates, from the first, with which the failure was seen.
    fn bisect(&self, units: &[usize], kept: &[usize], candidates: &[usize]) -> Result<usize> {
        let (mut low, mut high) = (0, candidates.len());
        while high - low > 1 {
            let parts = if high - low > 8 { self.width + 1 } else { 2 };
            let lengths: Vec<usize> =
                (1..parts).map(|part| low + (high - low) * part / parts).collect();
            let answers = in_parallel(self.width, &lengths, |&length| {
                self.try_keeping(units, kept, &candidates[..length], Certainty::Screening)
            })?;
            for (length, answer) in lengths.into_iter().zip(answers) {
                if answer == Answer::Same {
                    high = length;
                    break;
                }
                low = length;
            }
        }
        Ok(high)
    }

    fn try_keeping(
        &self,
        units: &[usize],
        kept: &[usize],
        more: &[usize],
        certainty: Certainty,
    ) -> Result<Answer> {
        let removed = self.removal(units, &[kept, more].concat());
        (self.ask)(&self.outline.without(removed.union(&self.gone).copied()), certainty)
    }

    /// The units that can go: not those kept, nor those around them, nor those that declare what
    /// the rest uses.
    fn removal(&self, units: &[usize], kept: &[usize]) -> BTreeSet<usize> {
        let kept: FxHashSet<usize> =
            kept.iter().flat_map(|&piece| self.outline.ancestors(piece)).collect();
        let units: Vec<usize> = units.iter().copied().filter(|unit| !kept.contains(unit)).collect();
        self.uses.unused(&units, &[], &self.gone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_that_hides_from_single_runs_is_still_traced_to_its_statement() {
        let outline = Outline::of(
            "void f() { a(); b(); } void g() { c(); crash(); d(); e(); } void h() { i(); }",
        );
        let ask = |text: &str, certainty| match certainty {
            Certainty::Settled if text.contains("crash") => Ok(Answer::Same),
            _ => Ok(Answer::Passes),
        };
        let uses = Uses::of(&outline);
        let mut search = Bisection {
            outline: &outline,
            uses: &uses,
            ask: &ask,
            width: 1,
            gone: BTreeSet::new(),
            needed: Vec::new(),
        };
        search.run(&FxHashSet::default()).unwrap();
        let statements =
            search.needed.iter().filter(|&&piece| outline.pieces[piece].kind == Kind::Statement);
        let blamed: Vec<bool> = statements.map(|&piece| outline.has(piece, &["crash"])).collect();
        assert_eq!(blamed, [true]);
    }
}
