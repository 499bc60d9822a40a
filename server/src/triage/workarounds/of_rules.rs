//! The source fixes of the rules that predict a failure.

use anyhow::Result;

use super::Finder;
use crate::check::Finding;
use crate::rules::fixes::{Change, Fix};
use crate::triage::remedy::Way;

const MAX_FIXES: usize = 6;

fn source_fixes_of<'a>(finding: &&'a Finding) -> impl Iterator<Item = &'a Fix> + use<'a> {
    finding.fixes.iter().filter(|fix| !fix.edits().is_empty())
}

impl Finder<'_> {
    /// Each fix alone; if none is enough, the first of each finding together.
    pub(super) fn rules_fixes(&self) -> Result<()> {
        let attempt = |fix: &Fix| -> Result<bool> {
            let name = format!("{} at {:?}", fix.title, fix.edits()[0].span);
            Ok(self.can_afford(Way::RulesFix, &name)
                && self.try_source_fix(Way::RulesFix, fix.clone())?)
        };
        let mut is_cured = false;
        for fix in self.findings.iter().flat_map(source_fixes_of).take(MAX_FIXES) {
            is_cured |= attempt(fix)?;
        }
        let mut firsts: Vec<&Fix> = Vec::new();
        for fix in self.findings.iter().filter_map(|finding| source_fixes_of(finding).next()) {
            let mut made = firsts.iter().flat_map(|first| first.edits());
            if !made.any(|made| fix.edits().iter().any(|edit| edit.conflicts_with(made))) {
                firsts.push(fix);
            }
        }
        if firsts.len() < 2 || is_cured {
            return Ok(());
        }
        let joined = |mut parts: Vec<&str>| {
            parts.dedup();
            parts.join("; ")
        };
        let titles = joined(firsts.iter().map(|fix| fix.title.as_str()).collect());
        let caveats = joined(firsts.iter().filter_map(|fix| fix.caveat.as_deref()).collect());
        let edits = firsts.iter().flat_map(|fix| fix.edits()).cloned().collect();
        attempt(&Fix {
            title: format!("Make {} fixes: {titles}", firsts.len()),
            change: Change::Source { edits, new_names: Vec::new() },
            caveat: Some(caveats).filter(|caveat| !caveat.is_empty()),
        })
        .map(drop)
    }
}
