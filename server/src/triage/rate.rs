//! How often a failure comes, and how many clean runs show that it is gone.

use super::verdict::Verdict;
use crate::toolchain::Cause;

/// The chance, at most, that the runs of one probe or proof all miss a crash that is there.
const MISS: f64 = 0.01;
/// A few runs can make a rare crash look steady, so repeats go by a lower confidence bound of the
/// rate. A proof is what the user builds on. Probes are many, and their confidence is about the
/// least that keeps the whole chance of a miss, measuring included, below `MISS`.
const PROOF_CONFIDENCE: f64 = 0.99;
const PROBE_CONFIDENCE: f64 = 0.9;
const MAX_PROOF_RUNS: usize = 500;
const MAX_PROBE_RUNS: usize = 100;

const MAX_MEASURED_RUNS: usize = 100;
/// A crash is measured until it has come this often in a row, or else this often in all.
const STEADY_CRASHES: usize = 10;
const SCATTERED_CRASHES: usize = 6;
const LEAST_SCATTERED_RUNS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rate {
    pub failures: usize,
    pub runs: usize,
    /// What the compiler refuses, it refuses every time. A crash may depend on where memory happens
    /// to lie.
    pub may_be_rare: bool,
}

impl Rate {
    /// After some clean runs, and then a failure if the verdict is one.
    pub fn new(verdict: &Verdict, clean_runs: usize) -> Self {
        let failures = usize::from(!verdict.compiles());
        Self {
            failures,
            runs: clean_runs + failures,
            may_be_rare: verdict.outcome.cause() == Some(Cause::Crash),
        }
    }

    pub fn after(self, has_failed: bool) -> Self {
        Self { failures: self.failures + usize::from(has_failed), runs: self.runs + 1, ..self }
    }

    pub fn is_steady(self) -> bool {
        self.failures >= self.runs
    }

    pub fn is_measured(self) -> bool {
        match (self.may_be_rare, self.is_steady()) {
            _ if self.runs >= MAX_MEASURED_RUNS => true,
            (false, _) => self.failures >= 2,
            (true, true) => self.failures >= STEADY_CRASHES,
            (true, false) => {
                self.failures >= SCATTERED_CRASHES && self.runs >= LEAST_SCATTERED_RUNS
            }
        }
    }

    /// For a run that only picks what to prove next.
    pub fn screening_runs(self) -> usize {
        if self.is_steady() { 1 } else { self.probe_runs() }
    }

    pub fn probe_runs(self) -> usize {
        self.clean_runs(PROBE_CONFIDENCE).min(MAX_PROBE_RUNS)
    }

    pub fn proof_runs(self) -> usize {
        self.clean_runs(PROOF_CONFIDENCE).min(MAX_PROOF_RUNS)
    }

    pub fn is_provable(self) -> bool {
        self.clean_runs(PROOF_CONFIDENCE) <= MAX_PROOF_RUNS
    }

    fn clean_runs(self, confidence: f64) -> usize {
        if self.is_steady() && !self.may_be_rare {
            return 1;
        }
        (MISS.ln() / (1.0 - self.lower_bound(confidence)).ln()).ceil() as usize
    }

    /// The Clopper-Pearson lower bound of the rate: any lower rate gives fewer failures than were
    /// seen, with this confidence.
    fn lower_bound(self, confidence: f64) -> f64 {
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..30 {
            let middle = f64::midpoint(low, high);
            if self.chance_of_fewer_failures(middle) > confidence {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }

    fn chance_of_fewer_failures(self, rate: f64) -> f64 {
        let (mut chance, mut ways) = (0.0, 1.0);
        for count in 0..self.failures {
            chance +=
                ways * rate.powi(count as i32) * (1.0 - rate).powi((self.runs - count) as i32);
            ways *= (self.runs - count) as f64 / (count + 1) as f64;
        }
        chance
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Over every way in which measuring can go after a first crash.
    fn chance_of_a_miss(true_rate: f64, repeats: fn(Rate) -> usize) -> f64 {
        let (mut open, mut miss) = (BTreeMap::from([((1, 1), 1.0)]), 0.0);
        while let Some(((runs, failures), chance)) = open.pop_first() {
            let rate = Rate { failures, runs, may_be_rare: true };
            if rate.is_measured() {
                miss += chance * (1.0 - true_rate).powi(repeats(rate) as i32);
            } else {
                *open.entry((runs + 1, failures + 1)).or_default() += chance * true_rate;
                *open.entry((runs + 1, failures)).or_default() += chance * (1.0 - true_rate);
            }
        }
        miss
    }

    #[test]
    fn a_crash_of_any_rate_from_one_in_ten_hides_less_than_one_time_in_a_hundred() {
        for true_rate in (2..20).map(|twentieths| f64::from(twentieths) / 20.0) {
            let chances = [Rate::probe_runs, Rate::proof_runs]
                .map(|repeats| chance_of_a_miss(true_rate, repeats));
            assert!(chances.iter().all(|&chance| chance < MISS), "{true_rate}: {chances:?}");
        }
    }

    #[test]
    fn fewer_runs_and_rarer_crashes_need_more_clean_runs() {
        let crash = |failures, runs| Rate { failures, runs, may_be_rare: true };
        assert_eq!([crash(10, 10), crash(4, 4), crash(6, 60)].map(Rate::proof_runs), [5, 13, 149]);
        assert_eq!(crash(10, 10).probe_runs(), 3);
        assert!(!crash(2, 100).is_provable());
        assert_eq!(Rate { may_be_rare: false, ..crash(2, 2) }.proof_runs(), 1);
    }
}
