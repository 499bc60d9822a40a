//! The ways out of a finding: edits to the source, and changes to the flags.

mod asm_operands;
mod asm_text;
mod atomics;
mod code_size;
mod gotos;
mod guards;
mod hoist;
mod pack_parameters;
mod rewrite;
mod storage;
mod template_parameters;
mod type_names;

use rewrite::{Draft, Refusal};
pub use rewrite::{Project, Rewrite};

use crate::rules::{FixSpec, TextEdit};
use crate::text::Edit;

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub change: Change,
    /// What may behave differently, or what it costs.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// `new_names` are declared by the edits: two fixes that share one cannot be made together.
    Source {
        edits: Vec<Edit>,
        new_names: Vec<String>,
    },
    Flags {
        add: Vec<String>,
        remove: Vec<String>,
    },
}

impl Fix {
    /// Whether it keeps behaviour, so that it may be made unasked. Flag changes never are.
    pub fn is_safe(&self) -> bool {
        self.caveat.is_none() && matches!(self.change, Change::Source { .. })
    }

    pub fn edits(&self) -> &[Edit] {
        if let Change::Source { edits, .. } = &self.change { edits } else { &[] }
    }
}

/// A fix that cannot be made soundly here.
#[derive(Clone, Debug, PartialEq)]
pub struct Withheld {
    pub title: String,
    pub reason: String,
}

type Rewriter = fn(&Rewrite) -> Result<Draft, Refusal>;

/// Name, what `@finding` must be, and the code.
pub const REWRITERS: &[(&str, &str, Rewriter)] = &[
    ("split-label", "A `goto`: gives it a label of its own.", gotos::split_label),
    ("pack-parameters", "A kernel's name: packs its parameters into a struct.", pack_parameters::pack),
    ("hoist-call", "A call that returns `float`: computes it before its statement.", hoist::hoist_call),
    ("number-asm-operands", "An asm: writes `%0` for `%[name]`.", asm_text::number_operands),
    (
        "name-auto-parameters",
        "A function's name: leaves at most nine `auto` parameters.",
        template_parameters::name_leading,
    ),
    ("wrap-try-body-in-lambda", "A jump, with `@block` the block to wrap.", guards::wrap_in_lambda),
    ("hide-try-from-device-pass", "A jump: puts its `try` under `#ifndef __CUDA_ARCH__`.", guards::hide_try),
    (
        "guard-by-architecture",
        "A statement's expression: puts it under `#if` and the value `condition`, with the value `otherwise` as `#else`.",
        guards::guard_by_architecture,
    ),
    (
        "name-constrained-parameter",
        "A `Concept auto`: makes it a named template parameter.",
        template_parameters::name_through_finding,
    ),
    ("brace-ptx", "An asm: puts its PTX in `{ }`.", asm_text::add_braces),
    ("add-ptx-sync", "An asm: gives `shfl` and `vote` their `.sync` form and a full mask.", asm_operands::add_sync),
    (
        "drop-last-ptx-operand",
        "An asm, after `#ptx?`: drops that instruction's last operand.",
        asm_operands::drop_last_operand,
    ),
    (
        "drop-ptx-cache-hint",
        "An asm, after `#ptx?`: drops `.L2::cache_hint` and its operand.",
        asm_operands::drop_cache_hint,
    ),
    ("store-as-bits", "An asm, after `#ptx?`: writes `.b64` for `.f64`.", asm_operands::store_as_bits),
    ("split-vector-atomic", "A call, with `@pointer` and `@value`: one call for each lane.", atomics::split_lanes),
    ("bound-unroll", "A loop: gives its `#pragma unroll` a small factor.", code_size::bound_unroll),
    (
        "stop-inlining-midway",
        "Anything, with `@function`: marks a function halfway down its calls `__noinline__`.",
        code_size::stop_inlining_midway,
    ),
    ("constant-to-device", "A variable's name: writes `__device__` for `__constant__`.", storage::constant_to_device),
    (
        "assign-leading-elements",
        "An array's name, with `@list` its initializer: zeroes it, then assigns.",
        storage::assign_leading_elements,
    ),
    ("pass-by-reference", "Anything, with `@parameter`: makes that a reference to const.", storage::pass_by_reference),
    ("remove-attribute", "Anything, with `@attribute`: removes that.", storage::remove_attribute),
    ("offset-by-arithmetic", "An `offsetof`, with `@index`: adds the index outside it.", storage::offset_by_arithmetic),
    ("tag-struct", "Anything, with `@class`: gives that its typedef's name as a tag.", type_names::tag_struct),
    (
        "name-aliased-class",
        "An alias's name, with `@aliased` its type: names the class.",
        type_names::name_aliased_class,
    ),
    ("use-half", "Anything: writes `__half` for `_Float16` throughout the unit.", type_names::use_half),
    (
        "alias-array-parameter",
        "A parameter of `@lambda`: names its type before the lambda.",
        type_names::alias_array_parameter,
    ),
];

pub fn has_rewriter(name: &str) -> bool {
    REWRITERS.iter().any(|(known, ..)| *known == name)
}

/// `None` when the fix is not meant for this match.
pub fn build(spec: &FixSpec, rewrite: &Rewrite) -> Option<Result<Fix, Withheld>> {
    let found = rewrite.found;
    if spec.when.as_ref().is_some_and(|capture| found.capture(capture).is_none()) {
        return None;
    }
    let (title, caveat) = (found.fill(&spec.title), spec.caveat.as_ref().map(|caveat| found.fill(caveat)));
    if !spec.changes_source() {
        let add = spec.add_flags.iter().map(|flag| found.fill(flag)).collect();
        return Some(Ok(Fix { title, change: Change::Flags { add, remove: spec.remove_flags.clone() }, caveat }));
    }
    let draft = match REWRITERS.iter().find(|(name, ..)| Some(*name) == spec.rewriter.as_deref()) {
        Some((.., rewriter)) => rewriter(rewrite),
        None => spec.edits.iter().map(|edit| replace_capture(edit, rewrite)).collect::<Result<_, _>>().map(Draft::new),
    };
    Some(match draft.and_then(Draft::checked).and_then(|draft| rewrite.keeping_bytes(draft)) {
        Ok(Draft { edits, new_names, caveat: own }) => {
            Ok(Fix { title, change: Change::Source { edits, new_names }, caveat: own.or(caveat) })
        }
        Err(Refusal(reason)) => Err(Withheld { title, reason }),
    })
}

fn replace_capture(edit: &TextEdit, rewrite: &Rewrite) -> Result<Edit, Refusal> {
    let node = rewrite.capture(&edit.replace)?.node;
    let text = edit.with.try_fill(|name| match rewrite.found.value(name) {
        Some(value) => Ok(value),
        None => Ok::<_, Refusal>(rewrite::written(rewrite.capture(name)?.node)?.text().to_owned()),
    })?;
    let span = rewrite::written(node)?;
    Ok(if text.is_empty() { rewrite::delete(span) } else { Edit::replace(span, text) })
}
