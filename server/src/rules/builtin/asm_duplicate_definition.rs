//! Inline PTX defines a label or register outside `{ }`, and lands in one function twice.

use rustc_hash::FxHashMap;

use super::{Extension, Trigger};
use crate::facts::asm::Asm;
use crate::facts::{
    At, Doubt, Edge, Found, Graph, Instance, MAX_DEPTH, Program, Reach, Unroll, Witness, builtins,
    functions, jumps,
};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::asm_text::{locate, locate_end, statement};
use crate::rules::fixes::mentions::{place, ptx_words, written_ptx};
use crate::rules::fixes::rewrite::{Draft, Refusal, Rewrite, insert_after, insert_before, refuse};
use crate::rules::vocabulary::{fact, number, syntactic};
use crate::syntax::Node;
use crate::syntax::budget::Cut;
use crate::text::is_header;

/// How many functions one count visits.
const MAX_INSTANCES: usize = 5000;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<asm with definitions>",
        within: Some("asm"),
        test: |item| {
            item.inline_ptx()
                .iter()
                .flat_map(|ptx| &ptx.definitions)
                .any(|definition| definition.depth == 0)
        },
    }],
    measures: &[
        syntactic(
            "definitions",
            "How many labels and variables an asm defines outside its own `{ }`.",
            |program, at| {
                let count = program.asm(at.node).map(|asm| {
                    asm.definitions.iter().filter(|definition| definition.depth == 0).count()
                });
                number(at, count)
            },
        ),
        fact(
            "definition-copies",
            "How often one PTX function gets a name that an asm defines outside `{ }`.",
            |program, at| Vec::from_iter(definition_copies(program, at)),
        ),
    ],
    rewriters: &[Rewriter::new("brace-ptx", "An asm: puts its PTX in `{ }`.", add_braces)],
    ..Extension::of("asm-duplicate-definition")
};

/// How often one PTX function defines a name that this asm statement defines. Later statements are
/// not counted, since they get their own finding.
fn definition_copies<'a>(program: &Program<'a>, at: At<'a>) -> Option<Found<'a>> {
    let names = unscoped_names(program, at.node);
    let pruning = program.pruning(Reach::Emitted);
    let is_rival = |&other: &Node<'a>| {
        let is_earlier = || {
            other.is("gnu_asm_expression")
                && !other.is_doubtful()
                && (other.span().key(), other.range().start)
                    < (at.node.span().key(), at.node.range().start)
        };
        // We leave these two unexpanded, but each statement gets its own number.
        let is_shared = |name: &String| {
            names.contains(name) && !name.contains("__LINE__") && !name.contains("__COUNTER__")
        };
        is_earlier() && unscoped_names(program, other).iter().any(is_shared)
    };
    let copies_of = |instance: Instance<'a>, accept: &dyn Fn(&Node<'a>) -> bool| {
        let statements = program
            .live_nodes(instance, pruning)
            .filter(accept)
            .filter(|&node| !program.is_unused_asm(instance.at(node)));
        statements.map(|node| local_copies(program, instance.at(node))).sum()
    };
    if names.is_empty() {
        return None;
    }
    let own_weight = |instance: Instance<'a>| {
        if instance.function.contains(at.node) {
            copies_of(instance, &|&node| node == at.node)
        } else {
            0
        }
    };
    let rival_weight = |instance| copies_of(instance, &is_rival);
    let graph = program.graph_towards(at.node.item, Reach::Emitted);
    let counter = |weight| Counter { program, graph: &graph, weight, totals: FxHashMap::default() };
    let (mut own, mut rivals) = (counter(&own_weight), counter(&rival_weight));

    let mut copies = Vec::new();
    for visit in &graph.visits {
        let count = own.total(visit.instance, 0);
        if count > 0 {
            copies.push((count.saturating_add(rivals.total(visit.instance, 0)), visit));
        }
    }
    let (count, visit) = copies
        .into_iter()
        .max_by_key(|&(count, visit)| (count.min(2), visit.doubt() == Doubt::None))?;
    let mut witnesses = Vec::new();
    for edge in inlined_calls(program, &graph, visit.instance) {
        if own.total(edge.callee, 0) + rivals.total(edge.callee, 0) > 0 {
            witnesses.push(Witness::new(edge.site, "this call brings in a copy"));
        }
    }
    witnesses.extend(
        program
            .live_nodes(visit.instance, pruning)
            .filter(is_rival)
            .map(|node| Witness::new(node, "this defines the same name")),
    );
    let unrolled = at
        .node
        .ancestors()
        .find(|&ancestor| jumps::is_loop(ancestor) && loop_copies(program, at.with(ancestor)) > 1);
    if let Some(keyword) = unrolled.and_then(|node| node.all_children().next()) {
        witnesses.push(Witness::new(keyword, "this loop is unrolled"));
    }
    Some(Found::new(at).counting(count).in_doubt(visit.doubt()).shown_by(witnesses))
}

/// The labels and variables that an asm statement defines outside any `{ }`, its own or an earlier
/// statement's.
fn unscoped_names<'a>(program: &Program<'a>, node: Node<'a>) -> Vec<String> {
    let Some(asm) = program
        .asm(node)
        .filter(|asm| asm.definitions.iter().any(|definition| definition.depth == 0))
    else {
        return Vec::new();
    };
    let earlier = functions::enclosing(node)
        .into_iter()
        .flat_map(Node::descendants)
        .take_while(|&other| other != node);
    let open: i32 = earlier.filter_map(|node| program.asm(node)).map(|asm| asm.balance).sum();
    asm.definitions
        .iter()
        .filter(|definition| definition.depth + open == 0 && !definition.has_operand)
        .map(|definition| definition.name.clone())
        .collect()
}

/// A lower bound on the copies that the loops and lambdas around a node make of it within its own
/// function.
fn local_copies<'a>(program: &Program<'a>, at: At<'a>) -> u64 {
    let function = functions::owner(at.node);
    let mut total: u64 = 1;
    for node in at.node.ancestors().take_while(|&ancestor| Some(ancestor) != function) {
        if !program.mode().optimises {
            continue;
        }
        let copies = match node.kind() {
            "lambda_expression" => {
                let name = node
                    .parent()
                    .and_then(|parent| parent.only("init_declarator")?.declarator_name());
                let variable = name.and_then(|name| program.variable(at.with(name)));
                variable.map_or(1, |entity| {
                    program.uses(entity.decl).filter(|node| node.fills("function")).count().max(1)
                        as u64
                })
            }
            _ if jumps::is_loop(node) => {
                let statement = at.with(node);
                let left_out = program.trips_without(statement, at.node) as i128;
                let kept = program.trip_count(statement).map(|trips| (trips - left_out).max(1));
                let most = kept.and_then(|trips| trips.try_into().ok()).unwrap_or(u64::MAX);
                loop_copies(program, statement).min(most)
            }
            _ => 1,
        };
        total = total.saturating_mul(copies);
    }
    total
}

fn loop_copies<'a>(program: &Program<'a>, statement: At<'a>) -> u64 {
    /// The optimiser unrolls a counted loop unasked if its body is about this small.
    const SMALL_BODY: usize = 80;
    let trips = program.trip_count(statement);
    let over_array = statement.field("right").and_then(|it| program.type_of(it).as_array());
    let is_counted = match trips.or(over_array.map(|(_, length)| length.into())) {
        Some(trips) => trips > 1,
        None => program.counter(statement).is_some(),
    };
    let is_small = || {
        let is_heavy = |node: Node| {
            jumps::is_loop(node)
                || jumps::is_jump(node)
                || functions::called_name(node)
                    .is_some_and(|name| builtins::is_math_function(&name.base_name()))
        };
        let mut nodes = statement
            .node
            .field("body")
            .into_iter()
            .flat_map(Node::descendants)
            .filter(|node| node.is_named());
        nodes.by_ref().take(SMALL_BODY).all(|node| !is_heavy(node)) && nodes.next().is_none()
    };
    match (program.requested_copies(statement), program.unroll(statement)) {
        (Some(copies), _) => copies.try_into().unwrap_or(1),
        (None, Unroll::Fully | Unroll::Unasked) if is_counted && is_small() => 2,
        _ => 1,
    }
}

fn add_braces(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let asm = statement(rewrite)?;
    if asm.balance != 0 {
        return refuse("the PTX opens or closes a scope that another asm statement shares");
    }
    let uses = |other: &Asm, name: &str| {
        let mut words =
            other.template.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
        let is_name = |word: &str| {
            let (word, name) = (word.trim_start_matches('%'), name.trim_start_matches('%'));
            match word.split_once('%') {
                // An operand supplies the rest, as in `acc%1`.
                Some((start, _)) => name.starts_with(start),
                None => word
                    .strip_prefix(name)
                    .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit())),
            }
        };
        words.any(|word| !word.is_empty() && is_name(word))
            && other.definitions.iter().all(|definition| definition.name != name)
    };
    let nodes =
        rewrite.program.unit().items_mentioning("asm").flat_map(|item| item.root().descendants());
    let mut others = nodes.filter_map(|node| rewrite.program.asm(node));
    if others.any(|other| {
        asm.definitions
            .iter()
            .any(|definition| definition.depth == 0 && uses(&other, &definition.name))
    }) {
        return refuse("another asm statement uses a name that this one defines");
    }
    let first = asm.template.len() - asm.template.trim_start().len();
    let ends_in_comment =
        asm.template.trim_end().lines().last().is_some_and(|line| line.contains("//"));
    let (open, close) =
        (locate(&asm, first..first + 1)?, locate_end(&asm, asm.template.trim_end().len())?);
    let is_raw = asm.node.descendants().any(|descendant| descendant.is("raw_string_literal"));
    let gap = if !ends_in_comment {
        " "
    } else if is_raw {
        "\n"
    } else {
        "\\n"
    };
    let edits = vec![insert_before(&open, "{ "), insert_after(&close, format!("{gap}}}"))];
    Ok(Draft::new(edits).unsafe_for(unseen_user(rewrite, &asm)))
}

/// A caveat, if PTX that this build does not show may use a name that an asm defines.
fn unseen_user(rewrite: &Rewrite, asm: &Asm) -> Option<String> {
    let own = asm.node.span();
    let count = |ptx: &str, name: &str| ptx_words(ptx).filter(|&word| word == name).count();
    for definition in asm.definitions.iter().filter(|definition| definition.depth == 0) {
        let name = definition.name.trim_start_matches('%');
        if is_header(own.path()) && count(&asm.template, name) == 1 {
            return Some(format!("files that include this header can no longer use `{name}`"));
        }
        let defines = |part: &str| {
            let is_declaration = part.trim_start_matches(['{', ' ', '\n', '\t']).starts_with('.');
            part.contains(&format!("{name}:")) || (is_declaration && count(part, name) > 0)
        };
        let sources = rewrite.program.unit().files.iter().map(|file| &file.source);
        let written = sources.filter(|source| source.text.contains(name)).flat_map(written_ptx);
        for (span, ptx) in written.filter(|(span, _)| !own.contains(&span.start())) {
            if count(&ptx, name) > 0 && !ptx.split([';', '\n']).any(defines) {
                return Some(format!("the asm at {} can no longer use `{name}`", place(&span)));
            }
        }
    }
    None
}

fn inlined_calls<'a>(
    program: &Program<'a>,
    graph: &Graph<'a>,
    caller: Instance<'a>,
) -> Vec<Edge<'a>> {
    let calls = graph
        .calls_of(caller)
        .iter()
        .filter(|(edge, is_certain)| *is_certain && program.is_inlined(edge));
    calls.map(|&(edge, _)| edge).collect()
}

/// Sums a weight over an instance and all that is inlined into it.
struct Counter<'a, 'p> {
    program: &'p Program<'a>,
    graph: &'p Graph<'a>,
    weight: &'p dyn Fn(Instance<'a>) -> u64,
    totals: FxHashMap<Instance<'a>, u64>,
}

impl<'a> Counter<'a, '_> {
    fn total(&mut self, instance: Instance<'a>, depth: usize) -> u64 {
        if let Some(&known) = self.totals.get(&instance) {
            return known;
        }
        if depth > usize::from(MAX_DEPTH) || self.totals.len() > MAX_INSTANCES {
            Cut::Calls.note();
            return 0;
        }
        // Recursion is not inlined.
        self.totals.insert(instance, 0);
        let mut total = (self.weight)(instance);
        for edge in inlined_calls(self.program, self.graph, instance) {
            let below = self.total(edge.callee, depth + 1);
            let times =
                if below > 0 { local_copies(self.program, instance.at(edge.site)) } else { 1 };
            total = total.saturating_add(below.saturating_mul(times));
        }
        self.totals.insert(instance, total);
        total
    }
}
