//! From a confirmed failure to the places in the user's files that it needs.

mod blame;
mod clues;
mod cut;
mod from_ptx;
mod instance;
mod libraries;
mod listing;
mod ptx_search;
mod search;
mod slim;

use std::collections::BTreeSet;

use anyhow::Result;
use blame::Clues;
pub use clues::named_line;
pub use instance::{SlowInstance, slow_instance};
pub use libraries::compile_without_libraries;
use listing::Listing;
pub(super) use listing::lines_span;
pub use ptx_search::PtxSearch;
use search::Bisection;
pub use slim::calibrated_probe;

use super::outline::{Kind, Outline, Uses};
use super::probe::{Answer, Certainty, Probe};
use crate::check::Finding;
use crate::facts::Witness;
use crate::syntax::Lexer;
use crate::syntax::directives::DirectiveLine;
use crate::text::Span;
use crate::toolchain::Stage;

const MAX_CULPRITS: usize = 8;

#[derive(Clone)]
pub struct Culprit {
    /// Whole lines, or a rule's finding.
    pub span: Span,
    /// The function that holds it.
    pub function: Option<String>,
    /// The calls that lead to it, innermost first.
    pub calls: Vec<Witness>,
    /// The user's macros on its lines.
    pub macros: Vec<Witness>,
    /// The rule that predicted it.
    pub rule: Option<String>,
    /// The PTX that it leads to, if that is what was searched.
    pub instruction: Option<String>,
    /// Whether probes found it. Otherwise only a message or a rule names it.
    pub is_probed: bool,
}

impl Culprit {
    pub fn unprobed(span: Span, rule: Option<String>) -> Self {
        let (calls, macros) = Default::default();
        Self { span, function: None, calls, macros, rule, instruction: None, is_probed: false }
    }
}

#[derive(Default)]
pub struct Located {
    pub kernel: Option<String>,
    /// The likeliest first.
    pub culprits: Vec<Culprit>,
    /// A line in each function whose body the failure needs.
    bodies: Vec<Span>,
}

/// If it is cancelled, it gives what it has found so far.
pub fn locate(probe: &Probe, findings: &[Finding]) -> Result<Located> {
    let mut located = match from_ptx::locate(probe, findings)? {
        Some(located) => located,
        None if probe.runner.build.is_of_ptx() => Located::default(),
        None => locate_in_source(probe, findings)?,
    };
    // The code itself may stand in a macro.
    if let Some(first) = located.culprits.first().cloned() {
        let in_macro = |witness: &Witness| Culprit {
            span: witness.span.clone(),
            macros: Vec::new(),
            rule: None,
            ..first.clone()
        };
        located.culprits.splice(1..1, first.macros.iter().map(in_macro));
    }
    Ok(located)
}

fn locate_in_source(probe: &Probe, findings: &[Finding]) -> Result<Located> {
    if probe.ptxas().is_some() && !probe.is_heavy && !probe.failure.outcome.is_stall() {
        slim::slim_down(probe)?;
    }
    let unless_cancelled = |result: Result<()>| match result {
        Err(_) if probe.runner.monitor.cancel.is_cancelled() => Ok(()),
        result => result,
    };
    let listing = Listing::of(probe);
    let outline = Outline::of_regions(&listing.text, listing.users_parts());
    let map = LineMap { listing: &listing, outline: &outline };
    let function = match clues::named_function(probe) {
        None => clues::failing_kernel(probe)?,
        named => named,
    };
    let key_line = probe.failure.key_line();
    let named_place =
        if probe.has_true_lines { named_line(&probe.failure, &probe.runner.copies) } else { None };
    let clues = Clues {
        predicted: findings.iter().flat_map(|finding| map.pieces_on(&finding.span)).collect(),
        named: named_place.map(|span| map.pieces_on(&span)).unwrap_or_default(),
        message: key_line.split_once(": ").map_or(key_line, |(_, message)| message).to_owned(),
    };
    let is_named = |&piece: &usize| {
        outline.name(piece).is_some()
            && outline.name(piece) == function.as_deref().and_then(|name| name.rsplit("::").next())
    };
    let mut suspects: Vec<usize> =
        (0..outline.pieces.len()).filter(is_named).chain(clues.named.clone()).collect();
    if suspects.is_empty() {
        suspects.clone_from(&clues.predicted);
    }

    let uses = Uses::of(&outline);
    // With no clue, the file itself is likelier than the many bodies of its headers.
    let is_in_main = |&piece: &usize| {
        let place = listing.place(outline.pieces[piece].range.start);
        place.is_some_and(|(source, _)| source.path == probe.runner.copies.main.path)
    };
    let first_guess = if suspects.is_empty() {
        outline.of_kind(Kind::Body).filter(is_in_main).collect()
    } else {
        uses.around(&suspects)
    };
    let ask = |text: &str, certainty| listing.ask(probe, text, certainty);
    let width = probe.jobs().min(2);
    let mut search = Bisection {
        outline: &outline,
        uses: &uses,
        ask: &ask,
        width,
        gone: BTreeSet::new(),
        needed: Vec::new(),
    };
    unless_cancelled(search.run(&first_guess))?;
    let mut ranked = blame::ranked(&search, &clues);
    if listing.is_preprocessed() && probe.failure.stage() != Some(Stage::Cudafe) {
        unless_cancelled(demote_mere_uses(&search, &mut ranked))?;
    }

    let mut culprits: Vec<Culprit> = Vec::new();
    for &(piece, _) in &ranked {
        let Some(culprit) = map.culprit(piece, &search, probe, findings) else { continue };
        let is_new = culprits.iter().all(|other| {
            (other.span.path(), other.span.line()) != (culprit.span.path(), culprit.span.line())
        });
        if is_new && culprits.len() < MAX_CULPRITS {
            culprits.push(culprit);
        }
    }
    let first = ranked.iter().map(|&(piece, _)| piece).take(1);
    let involved = first
        .clone()
        .chain(first.flat_map(|piece| call_chain(piece, &search)))
        .chain(search.needed.iter().copied());
    let mut functions = involved.filter_map(|piece| outline.enclosing(piece, Kind::Function));
    let mut kernel = functions
        .find(|&function| outline.is_kernel(function))
        .and_then(|kernel| outline.qualified_name(kernel));
    // A library's kernel is in none of the user's files.
    if kernel.is_none() && !key_line.contains("extern function") {
        kernel = function;
    }
    let bodies = search.needed.iter().filter(|&&piece| outline.pieces[piece].kind == Kind::Body);
    Ok(Located {
        kernel,
        culprits,
        bodies: bodies.filter_map(|&body| map.span(body + 1)).collect(),
    })
}

/// Moves the top statement to the end of the ranking if the failure stays when a dummy use of its
/// variables replaces it. Such a statement only keeps the real culprit from being dead code.
fn demote_mere_uses(search: &Bisection, ranked: &mut [(usize, i32)]) -> Result<()> {
    const CLOSE: i32 = 2;
    const MAX_TRIES: usize = 3;
    let Bisection { outline, uses, .. } = search;
    let is_statement = |piece: usize| outline.pieces[piece].kind == Kind::Statement;
    let mut stand_ins: Vec<(usize, String)> = Vec::new();
    for _ in 0..MAX_TRIES {
        let [(first, best), (_, second), ..] = *ranked else { break };
        let locals: BTreeSet<&str> = uses
            .used_by(first)
            .filter(|&piece| is_statement(piece))
            .filter_map(|piece| outline.name(piece))
            .collect();
        let is_plain = is_statement(first)
            && outline.name(first).is_none()
            && outline.children(Some(first)).next().is_none();
        if !is_plain
            || best - second > CLOSE
            || locals.is_empty()
            || stand_ins.iter().any(|(piece, _)| *piece == first)
        {
            break;
        }
        let escapes: String = locals
            .iter()
            .map(|name| format!(r#"asm volatile(""::"l"(&{name}):"memory");"#))
            .collect();
        stand_ins.push((first, format!("{{{escapes}}}")));
        stand_ins.sort();
        let mut text = outline
            .without(search.gone.iter().copied().chain(stand_ins.iter().map(|(piece, _)| *piece)));
        for (piece, stand_in) in stand_ins.iter().rev() {
            if let Some(filler) = outline.own(*piece).next() {
                text.replace_range(filler.at..=filler.at, stand_in);
            }
        }
        if (search.ask)(&text, Certainty::Screening)? != Answer::Same {
            break;
        }
        ranked.rotate_left(1);
    }
    Ok(())
}

/// Converts between pieces and the user's lines.
struct LineMap<'a> {
    listing: &'a Listing,
    outline: &'a Outline<'a>,
}

impl LineMap<'_> {
    /// The pieces with tokens of their own on a span's first line.
    fn pieces_on(&self, span: &Span) -> Vec<usize> {
        let wanted = span.line() - 1;
        let is_there = |at: usize| {
            self.listing
                .place(at)
                .is_some_and(|(source, line)| line == wanted && source.path == span.path())
        };
        let starts_there = |piece: usize| {
            is_there(self.outline.pieces[piece].range.start)
                && self.outline.pieces[piece].kind == Kind::Statement
        };
        (0..self.outline.pieces.len())
            .filter(|&piece| {
                starts_there(piece) || self.outline.own(piece).any(|token| is_there(token.at))
            })
            .collect()
    }

    /// A piece's lines, up to its first child.
    fn span(&self, piece: usize) -> Option<Span> {
        let Outline { pieces, .. } = self.outline;
        let end = self
            .outline
            .children(Some(piece))
            .next()
            .map_or(usize::MAX, |child| pieces[child].range.start);
        let mut head = self.outline.own(piece).filter(|token| token.at < end);
        let first = head.next()?;
        let pragma = if pieces[piece].kind == Kind::Statement { first.pragma } else { None };
        self.listing.span(pragma.unwrap_or(first.at), head.next_back().unwrap_or(first).at)
    }

    fn culprit(
        &self,
        piece: usize,
        search: &Bisection,
        probe: &Probe,
        findings: &[Finding],
    ) -> Option<Culprit> {
        let lines = self.span(piece)?;
        let finding = findings.iter().find(|finding| {
            finding.span.path() == lines.path() && lines.range.contains(&finding.span.range.start)
        });
        Some(Culprit {
            function: self
                .outline
                .enclosing(piece, Kind::Function)
                .and_then(|function| self.outline.qualified_name(function)),
            calls: self.calls(piece, search),
            macros: macros_in(&lines, probe),
            rule: finding.map(|finding| finding.rule.name().to_owned()),
            span: finding.map_or(lines, |finding| finding.span.clone()),
            instruction: None,
            is_probed: true,
        })
    }

    fn calls(&self, piece: usize, search: &Bisection) -> Vec<Witness> {
        let function_of = |piece| self.outline.enclosing(piece, Kind::Function);
        let name = |piece| {
            function_of(piece)
                .and_then(|function| self.outline.qualified_name(function))
                .unwrap_or("operator".into())
        };
        let chain = call_chain(piece, search);
        let describe = |(&call, callee): (&usize, usize)| {
            let verb =
                if function_of(callee).is_some_and(|function| self.outline.is_kernel(function)) {
                    "launches"
                } else {
                    "calls"
                };
            Some(Witness {
                span: self.span(call)?,
                message: format!("`{}` {verb} `{}`", name(call), name(callee)),
            })
        };
        chain
            .iter()
            .zip(std::iter::once(piece).chain(chain.iter().copied()))
            .filter_map(describe)
            .collect()
    }
}

/// The statements that lead to a piece's function, innermost first. Device code may fail with no
/// caller at all; then a function's only caller is taken.
fn call_chain(piece: usize, search: &Bisection) -> Vec<usize> {
    let Bisection { outline, uses, .. } = search;
    let function_of = |piece| outline.enclosing(piece, Kind::Function);
    let needed = uses.reached_from(&search.needed, &search.gone, 0);
    let (mut calls, mut functions) = (Vec::new(), Vec::from_iter(function_of(piece)));
    while let Some(&callee) = functions.last() {
        let is_call = |&statement: &usize| {
            uses.used_by(statement).any(|used| used == callee)
                && function_of(statement).is_some_and(|caller| !functions.contains(&caller))
        };
        let all: Vec<usize> = outline.of_kind(Kind::Statement).filter(is_call).collect();
        let is_only = |&call: &usize| {
            outline.has(callee, &["device", "__device__"])
                && all.iter().all(|&other| function_of(other) == function_of(call))
        };
        let Some(call) = all
            .iter()
            .copied()
            .find(|call| needed.contains(call))
            .or(all.first().copied().filter(is_only))
        else {
            break;
        };
        calls.push(call);
        functions.extend(function_of(call));
    }
    calls
}

/// The definitions of the user's function-like macros that some lines use, and that those use.
fn macros_in(lines: &Span, probe: &Probe) -> Vec<Witness> {
    const MAX_MACROS: usize = 4;
    let (mut found, mut waiting): (Vec<Witness>, _) = (Vec::new(), vec![lines.clone()]);
    while let Some(span) = waiting.pop() {
        let names: BTreeSet<&str> = Lexer::code(&span.source.text, span.range.clone())
            .map(|lexeme| &span.source.text[lexeme.range])
            .collect();
        for source in probe.runner.copies.sources() {
            for directive in
                DirectiveLine::all(&source.text).into_iter().filter(|line| line.name == "define")
            {
                let Some(name) = directive.words.first().filter(|name| names.contains(*name))
                else {
                    continue;
                };
                let mut body = Lexer::code(&source.text, directive.range.clone());
                let is_code = body.any(|token| matches!(&source.text[token.range], "(" | ";"));
                let span = Span::new(source, directive.range);
                if is_code
                    && found.len() < MAX_MACROS
                    && found.iter().all(|witness| witness.span != span)
                {
                    waiting.push(span.clone());
                    found.push(Witness { span, message: format!("the macro `{name}`") });
                }
            }
        }
    }
    found
}
