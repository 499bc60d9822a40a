//! Puts one instruction between two that the compiler would merge wrongly.

use super::macros::Reliance;
use super::rewrite::{Draft, Refusal, Rewrite, insert_after, insert_before, refuse, written};
use super::{guards, macros};
use crate::facts::{At, Type, functions};
use crate::syntax::{Node, Qualifier};

/// `__usad(v, 0, 0)` is `v`, and neither cicc nor ptxas knows that.
pub fn opaque_copy<'a>(rewrite: &Rewrite<'a, '_>, value: At<'a>) -> Result<Draft, Refusal> {
    let (program, span) = (rewrite.program, written(value.node)?);
    let around = || value.node.ancestors().filter(|it| functions::is_callable(*it));
    let may_run_on_host = around().any(|function| {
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
        .unsafe_for(guards::other_meaning(rewrite, value.node, Reliance::Form))
        .unsafe_for(around().find_map(|function| host_build(rewrite, function))))
}

/// A caveat, if other builds may compile a function for the host, which has no `__usad`.
fn host_build(rewrite: &Rewrite, function: Node) -> Option<String> {
    let declarator = function.field("declarator").or(function.field("body"))?;
    let head = guards::text_before(function, declarator);
    let keyword = if function.has(Qualifier::Global) { "__global__" } else { "__device__" };
    let first_mark = function
        .own_marks()
        .find(|mark| mark.is(Qualifier::Global) || mark.is(Qualifier::Device))
        .map(|mark| mark.span.range.start);
    let name = declarator.span();
    let marked = first_mark.and_then(|at| name.source.text.get(at..name.range.start));
    if marked.is_some_and(macros::leaves_branch) {
        return Some(format!("builds in which an `#if` drops `{keyword}` have no `__usad`"));
    }
    macros::gives_in_some_builds(rewrite, &head, keyword)
        .or_else(|| macros::gives_in_some_builds(rewrite, &head, "__host__"))
        .or_else(|| macros::missing_stand_in(rewrite, keyword, "__usad"))
}
