//! Puts one instruction between two that the compiler would merge wrongly.

use super::guards;
use super::macros::Reliance;
use super::rewrite::{Draft, Refusal, Rewrite, insert_after, insert_before, refuse, written};
use crate::facts::{At, Type, functions};
use crate::syntax::Qualifier;

/// `__usad(v, 0, 0)` is `v`, and neither cicc nor ptxas knows that.
pub fn opaque_copy<'a>(rewrite: &Rewrite<'a, '_>, value: At<'a>) -> Result<Draft, Refusal> {
    let (program, span) = (rewrite.program, written(value.node)?);
    let mut around = value.node.ancestors().filter(|it| functions::is_callable(*it));
    let may_run_on_host = around.any(|function| {
        program.is_qualified(function, Qualifier::Host) || function.has(Qualifier::Opaque)
    });
    if may_run_on_host || guards::may_be_constant_evaluated(program, value.node) {
        return refuse("`__usad` is only for device code, and this function may run on the host");
    }
    let is_unsigned =
        matches!(program.type_of(value).decayed(), Type::Scalar(it) if it.name == "unsigned");
    let (before, after) =
        if is_unsigned { ("__usad(", ", 0, 0)") } else { ("int(__usad(", ", 0, 0))") };
    Ok(Draft::new(vec![insert_before(&span, before), insert_after(&span, after)])
        .unsafe_if(
            program.is_dependent(value.node),
            "other instances of the template may have another type here",
        )
        .unsafe_for(guards::other_meaning(rewrite, value.node, Reliance::Form)))
}
