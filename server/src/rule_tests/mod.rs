//! Tests a rule against its examples and its evidence, with no compiler.

mod agreement;
mod compiler;
mod example_check;
mod marks;
mod results;
mod snapshots;
pub mod verify;

use std::sync::Arc;

use anyhow::Result;
pub use compiler::Compiler;
use example_check::ExampleCheck;
pub use snapshots::bless;

use crate::rules::examples::Example;
use crate::rules::{LoadError, Rule};

/// Every way in which the rule, its examples and its evidence disagree.
pub fn mistakes(rule: &Arc<Rule>) -> Result<Vec<LoadError>> {
    let (examples, evidence, runs) = (rule.examples()?, rule.evidence()?, rule.runs()?);
    let mut mistakes = Vec::new();
    if examples.iter().all(Example::is_near_miss) {
        let why = "no example shows the failure; add examples/NAME.cu, with `//~ here` on the \
            line of the finding";
        mistakes.push(rule.folder.error("rule.toml", 0, why));
    }
    mistakes.extend(snapshots::orphans(rule, &examples).map(|path| {
        rule.folder.error(
            path,
            0,
            "this is the snapshot of no marked example; remove it with `--bless`",
        )
    }));
    mistakes.extend(agreement::leftovers(rule, &evidence));
    for example in &examples {
        let case = ExampleCheck::new(rule, example, &evidence)?;
        if example.is_near_miss() {
            mistakes.extend(marks::in_near_miss(&case)?);
        } else {
            match marks::matching_release(&case)? {
                Ok(release) => mistakes.extend(snapshots::compare(&case, release)?),
                Err(differences) => mistakes.extend(differences),
            }
        }
        if !evidence.files.is_empty() {
            mistakes.extend(agreement::compare(&case, &evidence)?);
            mistakes.extend(results::compare(&case, &runs)?);
        }
    }
    Ok(mistakes)
}
