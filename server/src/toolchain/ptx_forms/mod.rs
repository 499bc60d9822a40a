//! Which targets accept a PTX instruction, by what each release's ptxas said of the forms in
//! `forms.txt`. `scripts/ptx-table` records that in `table.txt`.

mod archs;
mod form;
mod table;
#[cfg(test)]
mod tests;

use archs::Archs;
use form::Instruction;
use table::{Row, TABLE};

use super::{Arch, Release};

/// What kind of target some PTX needs. PTX that needs both kinds counts as the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PtxNeed {
    /// Any from some architecture on.
    NewerArch,
    /// One of certain `a` and `f` targets.
    SpecificTarget,
}

/// The releases that read a file's PTX, with the architectures that it is written for.
#[derive(Default, Hash)]
pub struct PtxTargets(Vec<ReleaseTargets>);

#[derive(Hash)]
struct ReleaseTargets {
    release: Release,
    supported: Archs,
    built: Archs,
}

impl PtxTargets {
    /// An unknown architecture stands for all that the release has.
    pub fn add(&mut self, release: Release, arch: Option<Arch>) {
        let supported = Archs::matching(|arch| arch.is_supported_by(release));
        let built = arch.map_or(supported, |arch| Archs::matching(|known| known == arch));
        match self.0.iter_mut().find(|targets| targets.release == release) {
            Some(targets) => targets.built = targets.built.union(built),
            None => self.0.push(ReleaseTargets { release, supported, built }),
        }
    }
}

/// The forms that the instructions of one asm statement have.
pub struct PtxForms(Vec<Use>);

struct Use {
    /// The index of the instruction.
    place: usize,
    row: &'static Row,
}

/// Why ptxas rejects an asm statement for some target, and what it would accept.
pub struct PtxRejection {
    /// The index of the instruction that the fewest targets accept.
    pub place: usize,
    /// That instruction in words, such as "`max.f32` with 4 operands".
    pub instruction: String,
    /// A target that accepts the whole statement.
    pub advised: Arch,
    /// An `#if` condition that holds on just the targets that accept it.
    pub condition: String,
}

impl PtxForms {
    pub fn of<'a>(instructions: impl Iterator<Item = &'a str>) -> Self {
        let mut uses = Vec::new();
        for (place, text) in instructions.enumerate() {
            let instruction = Instruction::parse(text);
            uses.extend(TABLE.rows_of(&instruction).map(|row| Use { place, row }));
        }
        Self(uses)
    }

    /// `None` if no target is known to lack any of the forms.
    pub fn need(&self) -> Option<PtxNeed> {
        self.0.iter().filter_map(|it| it.row.history.need).max()
    }

    pub fn is_rejected(&self, targets: &PtxTargets) -> bool {
        targets.0.iter().any(|targets| !self.rejected(targets).is_empty())
    }

    /// `text_of` gives the instruction with an index.
    pub fn rejection<'a>(
        &self,
        targets: &PtxTargets,
        text_of: impl Fn(usize) -> &'a str,
    ) -> Option<PtxRejection> {
        // The advice must suit every release of the build, also one that does not fail yet.
        let (mut accepted, mut supported, mut rejected) = (Archs::ALL, Archs::ALL, Archs::NONE);
        let mut failing_release = None;
        for targets in &targets.0 {
            let Some(own) = self.accepted(targets) else { continue };
            accepted = accepted.intersection(own);
            if !self.rejected(targets).is_empty() {
                supported = supported.intersection(targets.supported);
                rejected = rejected.union(self.rejected(targets));
                failing_release.get_or_insert(targets.release);
            }
        }
        let release = failing_release?;
        let strictest = self.0.iter().min_by_key(|it| it.row.history.accepted(release).len())?;
        let advised = advice(accepted.intersection(supported), rejected);
        Some(PtxRejection {
            place: strictest.place,
            instruction: strictest.row.form.describe(&Instruction::parse(text_of(strictest.place))),
            advised: advised.or_else(|| advice(accepted, rejected))?,
            condition: accepted.condition(),
        })
    }

    /// `None` if no target of the release accepts the statement. It is then too new for the
    /// release, or simply wrong, and another target would be no cure.
    fn accepted(&self, targets: &ReleaseTargets) -> Option<Archs> {
        let mut accepted = Archs::ALL;
        for it in &self.0 {
            accepted = accepted.intersection(it.row.history.accepted(targets.release));
        }
        (!accepted.intersection(targets.supported).is_empty()).then_some(accepted)
    }

    fn rejected(&self, targets: &ReleaseTargets) -> Archs {
        self.accepted(targets).map_or(Archs::NONE, |accepted| targets.built.without(accepted))
    }
}

/// The oldest plain target. Failing that, the `a` target of a chip that the file is built for, or
/// else the oldest.
fn advice(accepted: Archs, rejected: Archs) -> Option<Arch> {
    let is_same_chip = |arch: &Arch| rejected.iter().any(|built| built.number == arch.number);
    let plain = accepted.iter().find(|arch| arch.suffix.is_none());
    plain.or_else(|| accepted.iter().find(is_same_chip)).or_else(|| accepted.iter().next())
}
