//! The optimisation level of one stage, as in `-Xptxas -O1`.

use std::fmt;

use super::{Flags, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptLevel {
    pub stage: Stage,
    pub level: u8,
}

/// What a stage does when no flag says.
const DEFAULT_LEVEL: u8 = 3;

impl OptLevel {
    /// Parses a normalised flag, such as `-Xptxas=-O1`.
    pub fn of(flag: &str) -> Option<Self> {
        let (option, level) = flag.split_once("=-O")?;
        let stage = Stage::ALL.into_iter().find(|stage| stage.option() == option)?;
        Some(Self { stage, level: level.parse().ok()? })
    }

    /// The normalised flag.
    pub fn flag(self) -> String {
        format!("{}=-O{}", self.stage.option(), self.level)
    }

    /// The levels below this one, mildest first.
    pub fn lower(self) -> Vec<Self> {
        (0..self.level.min(DEFAULT_LEVEL)).rev().map(|level| Self { level, ..self }).collect()
    }

    pub fn is_refused_with_debug(self) -> bool {
        self.stage == Stage::Cicc || (self.stage == Stage::Ptxas && self.level > 0)
    }
}

/// Shows it as people write it: `-Xptxas -O1`.
impl fmt::Display for OptLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -O{}", self.stage.option(), self.level)
    }
}

impl Flags {
    /// The levels that the flags give a stage, in order.
    pub(super) fn given_levels(&self, stage: Stage) -> impl DoubleEndedIterator<Item = OptLevel> {
        self.levels.iter().copied().filter(move |level| level.stage == stage)
    }

    /// `None` when the flags leave it to the stage.
    pub fn chosen_level(&self, stage: Stage) -> Option<OptLevel> {
        // `-Ofc` skips the passes that these levels skip, as far as the rules' examples show.
        let implied = || match stage {
            Stage::Cicc | Stage::Ptxas if self.has("-Ofc=max") => {
                Some(OptLevel { stage, level: 0 })
            }
            Stage::Cicc if self.has("-Ofc=mid") => Some(OptLevel { stage, level: 1 }),
            _ => None,
        };
        self.given_levels(stage).next_back().or_else(implied)
    }

    pub fn opt_level(&self, stage: Stage) -> OptLevel {
        self.chosen_level(stage).unwrap_or(OptLevel { stage, level: DEFAULT_LEVEL })
    }
}
