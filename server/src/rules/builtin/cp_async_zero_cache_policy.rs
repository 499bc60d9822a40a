//! `cp.async` gets a cache policy that is a compile-time zero.

use super::Extension;
use crate::facts::{At, Entity, Program, functions};
use crate::rules::fixes::asm_text::{find, instruction, locate, statement, without_last_operand};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite};
use crate::rules::fixes::{Rewriter, guards};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{DeclKind, Node, Qualifier};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    properties: &[fact(
        "per-thread",
        "A value that may differ between the threads of a block.",
        |program, at| when(varies_by_thread(program, at), at),
    )],
    rewriters: &[Rewriter::new(
        "drop-ptx-cache-hint",
        "An asm, after `#ptx?`: drops `.L2::cache_hint` and its operand.",
        drop_cache_hint,
    )],
    ..Extension::of("cp-async-zero-cache-policy")
};

/// Whether threads of one block may get different values. In doubt, the answer is yes.
fn varies_by_thread<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    varies(program, at, &mut Vec::new())
}

fn varies<'a>(program: &Program<'a>, at: At<'a>, seen: &mut Vec<Entity<'a>>) -> bool {
    let answer = program.bounded(|| {
        Some(at.node.descendants().any(|node| {
            match (node.kind(), program.variable(at.with(node))) {
                ("identifier", _) if node.text() == "threadIdx" => true,
                ("identifier", Some(variable)) if !seen.contains(&variable) => {
                    seen.push(variable);
                    variable_varies(program, variable, seen)
                }
                ("call_expression", _) => {
                    match program.callee(at.with(node)).and_then(|callee| callee.definition) {
                        Some(definition) => definition.descendants().any(|descendant| {
                            descendant.text() == "threadIdx"
                                || descendant.text().contains("%laneid")
                                || descendant.text().contains("%tid")
                        }),
                        None => functions::called_name(node).is_some_and(|name| {
                            ["thread", "lane", "atomic"]
                                .iter()
                                .any(|word| name.text().contains(word))
                        }),
                    }
                }
                _ => false,
            }
        }))
    });
    answer.unwrap_or(true)
}

fn variable_varies<'a>(
    program: &Program<'a>,
    variable: Entity<'a>,
    seen: &mut Vec<Entity<'a>>,
) -> bool {
    let decl = variable.decl;
    if decl.is_global() || decl.node.has(Qualifier::Shared) {
        return false;
    }
    let changes = program
        .writes(decl)
        .iter()
        .filter_map(|&write| {
            write
                .ancestors()
                .find(|ancestor| ancestor.is_any(["assignment_expression", "gnu_asm_expression"]))
        })
        .collect::<Vec<_>>();
    let is_passed_varying = decl.kind == DeclKind::Parameter
        && !program.is_kernel(decl.scope)
        && program
            .passed_for(variable)
            .into_iter()
            .all(|at| varies(program, at, &mut seen.clone()));
    decl.is_member()
        || is_passed_varying
        || decl
            .initializer()
            .into_iter()
            .chain(changes)
            .any(|node| node.text().contains("%laneid") || varies(program, variable.at(node), seen))
}

fn drop_cache_hint(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    let instruction = instruction(rewrite, &asm)?;
    let hint = Edit::replace(locate(&asm, find(&asm, &instruction, ".L2::cache_hint")?)?, "");
    // Through a parameter or a macro, other callers may pass a real policy.
    let policy = rewrite.capture("@policy").ok().map(|policy| policy.node);
    let is_in_macro = |node: Node| node.item.written_in_macro(&node.range()).is_some();
    let is_shared = policy.is_some_and(|policy| {
        rewrite.program.value(At::new(policy)).known().is_none()
            || (is_in_macro(asm.node) && !is_in_macro(policy))
    });
    Ok(Draft::new(vec![hint, without_last_operand(&asm, &instruction)?])
        .unsafe_if(is_shared, "other callers lose their cache hint too")
        .unsafe_for(policy.and_then(|node| guards::other_meaning(rewrite, node, Reliance::Value))))
}
