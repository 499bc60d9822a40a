//! The key `ptx_needs` of an `[[affected]]` table: the PTX itself decides which targets are hit.

use smol_str::ToSmolStr;

use super::{Affected, Match, RuleSearch};
use crate::facts::Program;
use crate::syntax::{InlinePtx, Node};
use crate::toolchain::{Pass, PtxForms};

/// What such a table gives to messages and fixes.
pub const VALUES: [&str; 4] = ["instruction", "needs", "chip", "condition"];

/// `None` unless the statement has the table's need.
pub fn forms(ptx: &InlinePtx, affected: &Affected) -> Option<PtxForms> {
    let forms = PtxForms::of(ptx.statements.iter().map(|statement| statement.text.as_str()));
    (forms.need() == affected.ptx_needs).then_some(forms)
}

/// Whether the table may hit a node on some target.
pub fn admits<'a>(program: &Program<'a>, node: Node<'a>, affected: &Affected) -> bool {
    affected.ptx_needs.is_none()
        || program.asm(node).is_some_and(|asm| forms(&asm, affected).is_some())
}

impl<'a> RuleSearch<'a> {
    /// Whether the table may hit a node on a target of this search.
    pub fn may_hit(&self, program: &Program<'a>, node: Node<'a>) -> bool {
        self.ptx_targets.is_none() || program.asm(node).is_some_and(|asm| self.may_match_ptx(&asm))
    }

    /// The match with its `VALUES`, and the passes whose ptxas rejects it. `None` if none does.
    pub fn rejected<'p>(
        &self,
        program: &Program<'a>,
        found: &Match<'a>,
        passes: &[Pass<'p>],
    ) -> Option<(Match<'a>, Vec<Pass<'p>>)> {
        let asm = program.asm(found.finding()?.node)?;
        let forms = forms(&asm, self.affected)?;
        let text_of = |place: usize| asm.statements[place].text.as_str();
        let rejection = forms.rejection(self.ptx_targets.as_ref()?, text_of)?;

        let mut found = found.clone();
        found.point_at(&asm, rejection.place, &rejection.instruction);
        let needs = rejection.advised.to_smolstr();
        let chip = needs.trim_start_matches("sm_").into();
        let values = [rejection.instruction.into(), needs, chip, rejection.condition.into()];
        found.measures.extend(VALUES.into_iter().zip(values));

        let is_rejecting = |&pass: &Pass| {
            let targets = self.affected.ptx_targets(self.rule.manifest.stage, &[pass]);
            targets.is_some_and(|targets| forms.is_rejected(&targets))
        };
        Some((found, passes.iter().copied().filter(is_rejecting).collect()))
    }
}
