//! One `wgmma` needs more registers than its kernel's launch bounds leave to a thread.

use super::{Extension, UnitTrigger};
use crate::facts::{At, Found, Program, Reach, functions};
use crate::rules::vocabulary::{fact, number};
use crate::syntax::{InlinePtx, Item, MarkKind, Node};

/// What ptxas needs for a `wgmma` besides its accumulators.
const OVERHEAD: usize = 26;

pub const EXTENSION: Extension = Extension {
    unit_triggers: &[UnitTrigger { name: "<wgmma and launch bounds>", find: candidates }],
    measures: &[
        fact(
            "register-limit",
            "The registers that a kernel's `__launch_bounds__` or `__maxnreg__` leave to a thread.",
            |program, at| number(at, register_limit(program, at)),
        ),
        fact(
            "wgmma-registers",
            "The registers that an asm's widest `wgmma` needs.",
            |program, at| number(at, program.asm(at.node).and_then(|asm| registers_for(&asm))),
        ),
    ],
    links: &[fact(
        "oversized-wgmma",
        "Each asm, in a kernel or what it calls, whose `wgmma` passes its `register-limit`.",
        oversized_wgmmas,
    )],
    ..Extension::of("wgmma-over-register-limit")
};

/// A library has hundreds of `wgmma` wrappers, behind more templates than can be followed. Only
/// those that the file itself names are candidates.
fn candidates<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let unit = program.unit();
    let kernels = kernels_with_limits(program);
    if kernels.is_empty() {
        return Vec::new();
    }
    let has_wgmma = |item: &&Item| {
        unit.is_near_main_file(item)
            && item.inline_ptx().iter().any(|ptx| registers_for(ptx).is_some())
    };
    let wrappers: Vec<&Item> = unit.items_mentioning("asm").filter(has_wgmma).collect();
    if wrappers.is_empty() { Vec::new() } else { [kernels, wrappers].concat() }
}

pub fn kernels_with_limits<'a>(program: &Program<'a>) -> Vec<&'a Item> {
    let has_limit = |item: &&Item| {
        let mut kinds = item.marks.iter().map(|mark| &mark.kind);
        kinds.any(|kind| matches!(kind, MarkKind::LaunchBounds(_) | MarkKind::MaxRegisters(_)))
    };
    let unit = program.unit();
    let bounded = Vec::from_iter(unit.items_mentioning("__global__").filter(has_limit));
    let prototypes = bounded.iter().flat_map(|item| &*item.heads).filter(|it| it.body.is_empty());
    let definitions = Vec::from_iter(prototypes.flat_map(|head| unit.items_defining(head.name)));
    [bounded, definitions].concat()
}

fn registers_for(ptx: &InlinePtx) -> Option<usize> {
    let mut most = None;
    for statement in ptx.statements.iter().filter(|it| it.text.starts_with("wgmma.mma_async")) {
        let (accumulators, _) = statement.text.split_once('{')?.1.split_once('}')?;
        most = most.max(Some(accumulators.split(',').count() + OVERHEAD));
    }
    most
}

pub fn register_limit<'a>(program: &Program<'a>, kernel: At<'a>) -> Option<i128> {
    let prototypes = program.redeclarations(kernel.node).iter().map(|decl| decl.node);
    let declarations = std::iter::once(kernel.node).chain(prototypes);
    let marks = declarations.flat_map(|node| node.own_marks().map(move |mark| (node, mark)));
    for (declaration, mark) in marks.filter(|(_, mark)| !mark.doubtful) {
        // A template's prototype may give its parameters other names, so they stay unknown.
        let from = if declaration == kernel.node { kernel } else { At::new(declaration) };
        let constant = |name: &str| program.value_of_name(name, from);
        match &mark.kind {
            MarkKind::MaxRegisters(count) => return count.value(&constant),
            MarkKind::LaunchBounds(arguments) => {
                let threads = arguments.first()?.value(&constant)?;
                let blocks = arguments.get(1).and_then(|blocks| blocks.value(&constant));
                return registers_per_thread(threads, blocks.unwrap_or(1));
            }
            _ => {}
        }
    }
    None
}

/// On sm_90, each quarter of a multiprocessor has 512 registers for each lane, which its warps get
/// in steps of 8.
fn registers_per_thread(threads: i128, blocks: i128) -> Option<i128> {
    if !(1..=1024).contains(&threads) {
        return None;
    }
    let warps = (threads + 31) / 32;
    // ptxas ignores a number of blocks that no multiprocessor can hold.
    let blocks = if (1..=32).contains(&blocks) && blocks * warps <= 64 { blocks } else { 1 };
    let warps_per_quarter = (blocks * warps + 3) / 4;
    Some((512 / warps_per_quarter / 8 * 8).min(255))
}

fn oversized_wgmmas<'a>(program: &Program<'a>, kernel: At<'a>) -> Vec<Found<'a>> {
    let Some(limit) = register_limit(program, kernel) else { return Vec::new() };
    let mut found = Vec::new();
    let is_oversized = |node: &Node<'a>| {
        let needed = program.asm(*node).and_then(|asm| registers_for(&asm));
        needed.is_some_and(|needed| needed as i128 > limit)
    };
    let callees = program.graph(Reach::Emitted).with_callees(program, kernel);
    for (instance, _) in callees.into_iter().filter(|&(_, is_certain)| is_certain) {
        let dead = program.dead_code(instance, program.pruning(Reach::Emitted));
        for node in instance.function.descendants().filter(is_oversized) {
            let is_own = functions::owner(node) == Some(instance.function);
            if is_own && !dead.contains(node) && !program.is_unused_asm(instance.at(node)) {
                found.push(Found::new(instance.at(node)).doubted(node.is_doubtful()));
            }
        }
    }
    found
}
