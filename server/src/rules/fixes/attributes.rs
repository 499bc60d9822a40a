//! Takes an attribute off a declaration.

use super::rewrite::{Draft, OrRefuse, Refusal, Rewrite, delete, written};

/// Removes one attribute, and its brackets if it is alone in them.
pub fn remove_attribute(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let list = rewrite.capture("@attribute")?.node.parent().expected()?;
    if list.children().count() > 1 {
        return None.expected();
    }
    Ok(Draft::new(vec![delete(written(list)?)]))
}
